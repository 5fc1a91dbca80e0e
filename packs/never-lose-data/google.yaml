rules:
  # --- The apply destroys data.

  - resource: google_bigtable_instance
    change: cluster
    if: removes(old, new, "cluster.cluster_id")
    then: forbid
    because: The cluster that is gone is deleted with its copy of the data.

  - resource: google_bigtable_table
    change: column_family
    if: removes(old, new, "column_family.family")
    then: forbid
    because: The column family that is gone is deleted with all its cells.

  # BigQuery ignores the case of a column's name.
  - resource: google_bigquery_table
    change: schema
    if: >-
      pluck(old, ["view", "materialized_view", "external_data_configuration"]) == [] &&
      parse(old.schema) != null && parse(new.schema) != null &&
      removes(parse(old.schema.lowerAscii()), parse(new.schema.lowerAscii()), "name")
    then: forbid
    because: The column that is gone is dropped with its values.

  # The word `COLUMN` may be left out.
  - resource: google_spanner_database
    change: ddl
    if: >-
      pluck(new, "ddl").exists(statement,
        statement.matches(
          r"(?i)^\s*(DROP\s+(TABLE|CHANGE\s+STREAM)\b|" +
          r"ALTER\s+TABLE\s+\S+\s+(DROP\s+COLUMN|(ADD|REPLACE)\s+ROW\s+DELETION|(ADD|ALTER)\s+TTL)\b|" +
          r"ALTER\s+TABLE\s+\S+\s+DROP\s+\S+\s*$)") && !statement.matches(r"(?i)\sDROP\s+(TTL|SYNONYM)\s*$") &&
        size(pluck(new, "ddl").filter(each, each == statement)) > size(pluck(old, "ddl").filter(each, each == statement)))
    then: forbid
    because: The new statement is run, and drops a table or a column, or has old rows deleted.

  - resource: google_sql_database_instance
    change: [restore_backup_context, backupdr_backup]
    if: >-
      removes(new, old, ["restore_backup_context.backup_run_id", "restore_backup_context.instance_id"]) ||
      has(new.backupdr_backup) && new.backupdr_backup != "" && new.backupdr_backup != old.backupdr_backup
    then: forbid
    because: A backup is restored over the instance, and all that was written since is lost.

  # --- An expiry is added or shortened.

  # A new rule `n` is harmless if an old rule `o` took the same objects as soon or sooner.
  - resource: google_storage_bucket
    change: lifecycle_rule
    if: >-
      pluck(new, "lifecycle_rule").exists(n, "Delete" in pluck(n, "action.type") &&
        !pluck(old, "lifecycle_rule").exists(o,
          "Delete" in pluck(o, "action.type") &&
          !lowers(o, n, ["condition.age", "condition.days_since_custom_time", "condition.days_since_noncurrent_time",
            "condition.num_newer_versions"]) &&
          !shortens(n, o, ["condition.created_before", "condition.custom_time_before", "condition.noncurrent_time_before"]) &&
          !widens(o, n, ["condition.matches_prefix", "condition.matches_suffix", "condition.matches_storage_class"]) &&
          pluck(o, "condition.with_state").all(state, state in ["", "ANY"] || state in pluck(n, "condition.with_state"))))
    then: forbid
    because: The objects that the rule newly covers are deleted.

  - resource: google_bigquery_table
    change: [expiration_time, time_partitioning.expiration_ms]
    if: shortens(old, new, ["expiration_time", "time_partitioning.expiration_ms"])
    then: forbid
    because: The table, or each partition that is older than the new period, is deleted when its time is up.

  - resource: google_bigquery_dataset
    change: [default_table_expiration_ms, default_partition_expiration_ms]
    if: shortens(old, new, ["default_table_expiration_ms", "default_partition_expiration_ms"])
    then: forbid
    because: Tables or partitions that are made from now on are deleted after the new period.

  - resource: google_artifact_registry_repository
    change: [cleanup_policies, cleanup_policy_dry_run]
    if: >-
      new.cleanup_policy_dry_run != true && "DELETE" in pluck(new, "cleanup_policies.action") && (
        old.cleanup_policy_dry_run == true ||
        pluck(new, "cleanup_policies").exists(n, n.action == "DELETE" && !pluck(old, "cleanup_policies").exists(o,
          o.action == "DELETE" && !lowers(o, n, "condition.older_than") && !shortens(n, o, "condition.newer_than") &&
          !widens(o, n, ["condition.tag_prefixes", "condition.package_name_prefixes", "condition.version_name_prefixes"]) &&
          pluck(o, "condition.tag_state").all(state, state in ["", "ANY"] || state in pluck(n, "condition.tag_state")))) ||
        pluck(old, "cleanup_policies").exists(o, o.action == "KEEP" && !pluck(new, "cleanup_policies").exists(n,
          n.action == "KEEP" && size(pluck(n, "condition")) == size(pluck(o, "condition")) &&
          !lowers(o, n, "most_recent_versions.keep_count") &&
          !lowers(n, o, "condition.older_than") && !shortens(o, n, "condition.newer_than") &&
          !widens(n, o, ["condition.tag_prefixes", "condition.package_name_prefixes", "condition.version_name_prefixes",
            "most_recent_versions.package_name_prefixes"]) &&
          pluck(n, "condition.tag_state").all(state, state in ["", "ANY"] || state in pluck(o, "condition.tag_state")))))
    then: forbid
    because: The versions that the policies newly cover, or no longer keep, are deleted.

  - resource: google_firestore_field
    change: ttl_config
    if: size(pluck(new, "ttl_config")) > size(pluck(old, "ttl_config"))
    then: forbid
    because: Every document whose field holds a time in the past is deleted.

  - resource: google_firestore_field
    create: true
    if: >-
      has(new.ttl_config) && size(new.ttl_config) > 0 &&
      !(new.?database.orValue("(default)") in created.google_firestore_database.name)
    then: forbid
    because: Every document whose field holds a time in the past is deleted.

  - resource: google_bigtable_gc_policy
    change: [max_age, max_version, mode, gc_rules]
    if: >-
      shortens(pluck(old, "max_age.duration") + pluck(parse(old.gc_rules), ["rules.max_age", "rules.rules.max_age"]),
        pluck(new, "max_age.duration") + pluck(parse(new.gc_rules), ["rules.max_age", "rules.rules.max_age"])) ||
      shortens(old, new, "max_age.days") && lowers(old, null, "max_age.days") ||
      shortens(pluck(old, "max_version.number") + pluck(parse(old.gc_rules), ["rules.max_version", "rules.rules.max_version"]),
        pluck(new, "max_version.number") + pluck(parse(new.gc_rules), ["rules.max_version", "rules.rules.max_version"])) ||
      old.mode == "INTERSECTION" && new.mode == "UNION" ||
      "intersection" in pluck(parse(old.gc_rules), "mode") && "union" in pluck(parse(new.gc_rules), "mode")
    then: forbid
    because: The cells that the policy newly covers are deleted.

  # A column family that the table does not have yet holds no cells.
  - resource: google_bigtable_gc_policy
    create: true
    if: >-
      has(new.table) && !(new.table in created.google_bigtable_table.name) &&
      !existing.google_bigtable_table.exists(table,
        table.name == new.table && table.instance_name == new.instance_name &&
        !(new.column_family in pluck(table, "column_family.family")))
    then: forbid
    because: The table exists already, and the cells in it that the policy covers are deleted.

  - resource: [google_secret_manager_secret, google_secret_manager_regional_secret]
    change: [ttl, expire_time]
    if: shortens(old, new, ["ttl", "expire_time"])
    then: forbid
    because: The secret is deleted with all its versions when its time is up.

  - resource: "google_logging_*_bucket_config"
    change: retention_days
    if: shortens(old.retention_days, new.retention_days)
    then: forbid
    because: Logs older than the new period are deleted.

  # A topic without a period keeps nothing.
  - resource: [google_pubsub_subscription, google_pubsub_topic]
    change: [message_retention_duration, retain_acked_messages]
    if: lowers(old, new, ["message_retention_duration", "retain_acked_messages"])
    then: forbid
    because: Messages that it has kept for longer than it now may are deleted.

  - resource: google_pubsub_subscription
    change: expiration_policy
    if: size(pluck(old, "expiration_policy")) > 0 && shortens(old, new, "expiration_policy.ttl")
    then: forbid
    because: The subscription is deleted with its messages once it has been idle for the new period.

  # Kafka's default is seven days.
  - resource: google_managed_kafka_topic
    change: configs
    if: shortens(old.?configs[?"retention.ms"].orValue(604800000), new.?configs[?"retention.ms"].orValue(604800000))
    then: forbid
    because: Messages older than the new period are deleted.

  # --- A safety net is taken away.

  - resource: google_sql_database_instance
    change:
      - settings.backup_configuration.enabled
      - settings.backup_configuration.point_in_time_recovery_enabled
      - settings.backup_configuration.binary_log_enabled
      - settings.backup_configuration.transaction_log_retention_days
      - settings.backup_configuration.backup_retention_settings.retained_backups
      - settings.final_backup_config.enabled
      - settings.retain_backups_on_delete
    if: >-
      lowers(old, new, ["settings.backup_configuration.enabled",
      "settings.backup_configuration.point_in_time_recovery_enabled",
      "settings.backup_configuration.binary_log_enabled",
      "settings.backup_configuration.transaction_log_retention_days",
      "settings.backup_configuration.backup_retention_settings.retained_backups",
      "settings.final_backup_config.enabled", "settings.retain_backups_on_delete"])
    then: forbid
    only-warn: true
    because: Fewer backups are kept, so there is less to restore from.

  - resource: google_alloydb_cluster
    change:
      - automated_backup_policy.enabled
      - automated_backup_policy.quantity_based_retention.count
      - automated_backup_policy.time_based_retention.retention_period
      - continuous_backup_config.enabled
      - continuous_backup_config.recovery_window_days
    if: >-
      lowers(old, new, ["automated_backup_policy.enabled", "automated_backup_policy.quantity_based_retention.count",
      "automated_backup_policy.time_based_retention.retention_period", "continuous_backup_config.enabled",
      "continuous_backup_config.recovery_window_days"])
    then: forbid
    only-warn: true
    because: Fewer backups are kept, so there is less to restore from.

  - resource: [google_bigtable_table, google_firestore_backup_schedule, google_spanner_backup_schedule]
    change: [automated_backup_policy.retention_period, retention, retention_duration]
    if: lowers(old, new, ["automated_backup_policy.retention_period", "retention", "retention_duration"])
    then: forbid
    only-warn: true
    because: Fewer backups are kept, so there is less to restore from.

  - resource: [google_bigquery_dataset, google_firestore_database, google_spanner_database]
    change: [max_time_travel_hours, point_in_time_recovery_enablement, version_retention_period]
    if: lowers(old, new, ["max_time_travel_hours", "point_in_time_recovery_enablement", "version_retention_period"])
    then: forbid
    only-warn: true
    because: It can no longer be restored to a point as far back in time.

  - resource: google_storage_bucket
    change: [versioning.enabled, soft_delete_policy.retention_duration_seconds, retention_policy.retention_period]
    if: >-
      lowers(old, new, ["versioning.enabled", "soft_delete_policy.retention_duration_seconds",
      "retention_policy.retention_period"])
    then: forbid
    only-warn: true
    because: What is overwritten or deleted can no longer be brought back, or not for as long.

  - resource: [google_secret_manager_secret, google_secret_manager_regional_secret]
    change: version_destroy_ttl
    if: lowers(old.version_destroy_ttl, new.version_destroy_ttl)
    then: forbid
    only-warn: true
    because: There will be less time in which to take back the delete of a version.

  - resource:
      - google_backup_dr_backup_vault
      - google_bigquery_dataset
      - google_bigtable_instance
      - google_dns_managed_zone
      - google_spanner_instance
      - google_storage_bucket
      - google_storage_folder
      - google_storage_managed_folder
      - google_vertex_ai_feature_online_store
      - google_vertex_ai_featurestore
    change: [force_destroy, force_delete, delete_contents_on_destroy]
    if: lowers(new, old, ["force_destroy", "force_delete", "delete_contents_on_destroy"])
    then: forbid
    only-warn: true
    because: A delete will no longer be refused while it holds data.

  - resource: "google_*"
    change: deletion_policy
    if: old.deletion_policy in ["PREVENT", "ABANDON"] && new.deletion_policy in ["DELETE", "FORCE"]
    then: forbid
    only-warn: true
    because: A delete will now be sent, where it was refused or left out.

  - resource: google_sql_database_instance
    change: settings.deletion_protection_enabled
    if: lowers(old, new, "settings.deletion_protection_enabled")
    then: forbid
    only-warn: true
    because: Its deletion protection is turned off, so Cloud SQL will no longer refuse to delete it.

  - resource: google_kms_crypto_key_version
    change: state
    if: old.state == "ENABLED" && new.state == "DISABLED"
    then: forbid
    only-warn: true
    because: Nothing that the version encrypted can be read while it is disabled.

  - resource:
      - google_backup_dr_backup_plan
      - google_backup_dr_backup_plan_association
      - google_firestore_backup_schedule
      - google_resource_manager_lien
      - google_spanner_backup_schedule
    then: warn
    because: The backups or the lock that it provides come to an end.

  - resource: [google_folder_iam_policy, google_organization_iam_policy, google_project_iam_policy]
    create: true
    if: has(new.folder) || has(new.org_id) || has(new.project) && !(new.project in created.google_project.project_id)
    then: forbid
    only-warn: true
    because: It takes every role away from all whom it does not list.
