rules:
  # --- The apply destroys data.

  - resource: [aws_dynamodb_table, aws_dynamodb_global_table]
    change: replica
    if: removes(old, new, "replica.region_name")
    then: forbid
    because: The table is deleted in the region whose replica is gone.

  - resource: aws_db_instance
    change: backup_retention_period
    if: new.backup_retention_period == 0 && lowers(old.backup_retention_period, 0)
    then: forbid
    because: With a period of 0, all its automated backups are deleted.

  - resource: aws_cloudformation_stack
    change: template_body
    if: >-
      pluck(parse(old.template_body), "Resources").map(before, before.filter(name,
        !pluck(before[name], "DeletionPolicy").exists(policy, policy in ["Retain", "RetainExceptOnCreate"]) &&
        pluck(before[name], "Type").exists(kind, string(kind).matches(
          "::(DBInstance|DBCluster|GlobalCluster|Table|GlobalTable|SimpleTable|Keyspace|Database|Ledger|Domain|Collection|" +
          "CacheCluster|ReplicationGroup|ServerlessCache|Bucket|DirectoryBucket|Volume|FileSystem|BackupVault|Stream|Queue|" +
          "LogGroup|Repository|UserPool|HostedZone|Key|Secret|Stack|Organizations::Account|" +
          "(EKS|EMR|MSK|MemoryDB|Redshift)::Cluster)$"))))
      .exists(holders, size(holders) > 0 &&
        pluck(parse(new.template_body), "Resources").exists(kept, holders.exists(name, !(name in kept))))
    then: forbid
    because: A resource that holds data has left the template, and CloudFormation deletes it.

  # --- An expiry is added or shortened.

  - resource: aws_cloudwatch_log_group
    change: retention_in_days
    if: shortens(old.retention_in_days, new.retention_in_days)
    then: forbid
    because: Logs older than the new period are deleted.

  - resource: [aws_cloudtrail_event_data_store, aws_cloudwatch_event_archive]
    change: [retention_period, retention_days]
    if: shortens(old, new, ["retention_period", "retention_days"])
    then: forbid
    because: Events older than the new period are deleted.

  - resource: [aws_prometheus_workspace_configuration, aws_config_retention_configuration]
    change: retention_period_in_days
    if: shortens(old.retention_period_in_days, new.retention_period_in_days)
    then: forbid
    because: What was recorded before the new period is deleted.

  - resource: aws_securitylake_data_lake
    change: configuration.lifecycle_configuration.expiration
    if: >-
      pluck(new, "configuration").exists(n, pluck(old, "configuration").exists(o,
        o.region == n.region && shortens(o, n, "lifecycle_configuration.expiration.days")))
    then: forbid
    because: Logs older than the new period are deleted.

  - resource: [aws_sqs_queue, aws_kinesis_stream]
    change: [message_retention_seconds, retention_period]
    if: shortens(old, new, ["message_retention_seconds", "retention_period"])
    then: forbid
    because: Messages older than the new period are deleted.

  # Here 0 means that nothing is kept.
  - resource: aws_kinesis_video_stream
    change: data_retention_in_hours
    if: lowers(old.data_retention_in_hours, new.data_retention_in_hours)
    then: forbid
    because: Video older than the new period is deleted.

  - resource: aws_sns_topic
    change: archive_policy
    if: lowers(parse(old.archive_policy), parse(new.archive_policy), "MessageRetentionPeriod")
    then: forbid
    because: Archived messages older than the new period are deleted.

  # Kafka's default is seven days.
  - resource: aws_msk_topic
    change: configs
    if: >-
      shortens(parse(old.configs)[?"retention.ms"].orValue(604800000),
      parse(new.configs)[?"retention.ms"].orValue(604800000))
    then: forbid
    because: Messages older than the new period are deleted.

  - resource: aws_dynamodb_table
    change: ttl
    if: >-
      true in pluck(new, "ttl.enabled") &&
      (lowers(new, old, "ttl.enabled") || removes(new, old, "ttl.attribute_name"))
    then: forbid
    because: Every item whose attribute holds a time in the past is deleted.

  - resource: aws_keyspaces_table
    change: default_time_to_live
    if: shortens(old.default_time_to_live, new.default_time_to_live)
    then: forbid
    because: Rows that are written from now on are deleted after the new period.

  - resource: aws_timestreamwrite_table
    change: retention_properties.magnetic_store_retention_period_in_days
    if: shortens(old, new, "retention_properties.magnetic_store_retention_period_in_days")
    then: forbid
    because: Records older than the new period are deleted.

  - resource: [aws_redshift_cluster_snapshot, aws_redshiftserverless_snapshot]
    change: [manual_snapshot_retention_period, retention_period]
    if: shortens(old, new, ["manual_snapshot_retention_period", "retention_period"])
    then: forbid
    because: The snapshot is deleted once it is older than the new period.

  # A new rule `n` is harmless if, for each of its expiries, an old rule `o` took the same objects as soon or sooner.
  - resource: [aws_s3_bucket_lifecycle_configuration, aws_s3control_bucket_lifecycle_configuration]
    change: rule
    if: >-
      pluck(new, "rule").exists(n, n.status == "Enabled" &&
        ["expiration.days", "expiration.date", "noncurrent_version_expiration.noncurrent_days"].exists(age,
          shortens(null, n, age) && !pluck(old, "rule").exists(o,
            o.status == "Enabled" && !shortens(o, n, age) &&
            !(age.startsWith("noncurrent") && lowers(o, n, "noncurrent_version_expiration.newer_noncurrent_versions")) &&
            !widens(pluck(o, ["prefix", "filter.prefix", "filter.and.prefix"]),
              pluck(n, ["prefix", "filter.prefix", "filter.and.prefix"])) &&
            !lowers(pluck(o, ["filter.object_size_greater_than", "filter.and.object_size_greater_than"]),
              pluck(n, ["filter.object_size_greater_than", "filter.and.object_size_greater_than"])) &&
            !shortens(pluck(n, ["filter.object_size_less_than", "filter.and.object_size_less_than"]),
              pluck(o, ["filter.object_size_less_than", "filter.and.object_size_less_than"])) &&
            pluck(o, "filter.tag").all(tag,
              tag in pluck(n, "filter.tag") || pluck(n, "filter.and.tags")[?0][?tag.key].orValue(null) == tag.value) &&
            pluck(o, ["filter.and.tags", "filter.tags"])[?0].orValue({}).all(key,
              {"key": key, "value": pluck(o, ["filter.and.tags", "filter.tags"])[0][key]} in pluck(n, "filter.tag") ||
              pluck(n, ["filter.and.tags", "filter.tags"])[?0][?key].orValue(null) ==
                pluck(o, ["filter.and.tags", "filter.tags"])[0][key]))))
    then: forbid
    because: The objects or old versions that the rule newly covers are deleted once they reach its age.

  # The bucket's own `lifecycle_rule` shows the expiries that it has, wherever they are configured. So one that only moves,
  # as in a module's upgrade, is harmless. That block lacks sizes and counts, which the former resource must tell.
  - resource: [aws_s3_bucket_lifecycle_configuration, aws_s3control_bucket_lifecycle_configuration]
    create: true
    if: >-
      !(new.bucket in created.aws_s3_bucket.bucket || new.bucket in created.aws_s3_directory_bucket.bucket) &&
      has(new.rule) && new.rule.exists(n, n.status == "Enabled" &&
        ["expiration.days", "expiration.date", "noncurrent_version_expiration.noncurrent_days"].exists(age,
          shortens(null, n, age) && (
            !pluck(existing.aws_s3_bucket.filter(b, b.bucket == new.bucket), "lifecycle_rule").exists(o,
              o.enabled == true && !shortens(pluck(o, age.replace("noncurrent_days", "days")), pluck(n, age)) &&
              (o.?prefix.orValue("") == "" || !widens(o.prefix, pluck(n, ["filter.prefix", "filter.and.prefix"]))) &&
              o.?tags.orValue({}).all(key, {"key": key, "value": o.tags[key]} in pluck(n, "filter.tag") ||
                pluck(n, "filter.and.tags")[?0][?key].orValue(null) == o.tags[key])) ||
            existing.aws_s3_bucket_lifecycle_configuration.exists(former, former.bucket == new.bucket &&
              ["noncurrent_version_expiration.newer_noncurrent_versions", "filter.object_size_greater_than",
                "filter.object_size_less_than", "filter.and.object_size_greater_than",
                "filter.and.object_size_less_than"].exists(limit,
                lowers(former.rule, null, limit) && pluck(former.rule, limit) != pluck(new.rule, limit))))))
    then: forbid
    because: >-
      The bucket exists already, and the objects or old versions in it are deleted once they reach the rule's age.

  - resource: aws_s3_bucket
    change: lifecycle_rule
    if: >-
      pluck(new, "lifecycle_rule").exists(n, n.enabled == true &&
        ["expiration.days", "expiration.date", "noncurrent_version_expiration.days"].exists(age,
          shortens(null, n, age) && !pluck(old, "lifecycle_rule").exists(o,
            o.enabled == true && !shortens(o, n, age) && !widens(o, n, "prefix") &&
            o.?tags.orValue({}).all(key, n.?tags[?key].orValue(null) == o.tags[key]))))
    then: forbid
    because: The objects or old versions that the rule newly covers are deleted once they reach its age.

  # A rule for some tags also shields their images from a later rule for `any`, so to take it out deletes too.
  - resource: aws_ecr_lifecycle_policy
    change: policy
    if: >-
      pluck(parse(new.policy), "rules").exists(n, "expire" in pluck(n, "action.type") &&
        !pluck(parse(old.policy), "rules").exists(o,
          "expire" in pluck(o, "action.type") &&
          !removes(o, n, ["selection.countType", "selection.tagPrefixList", "selection.tagPatternList"]) &&
          !lowers(o, n, "selection.countNumber") &&
          ("any" in pluck(o, "selection.tagStatus") || !removes(o, n, "selection.tagStatus")))) ||
      "any" in pluck(parse(new.policy), "rules.selection.tagStatus") &&
      removes(parse(old.policy), parse(new.policy), ["rules.selection.tagPrefixList", "rules.selection.tagPatternList"])
    then: forbid
    because: The images that the policy newly covers are deleted.

  - resource: aws_ecr_lifecycle_policy
    create: true
    if: >-
      !(new.repository in created.aws_ecr_repository.name) && "expire" in pluck(parse(new.policy), "rules.action.type") &&
      !existing.aws_ecr_lifecycle_policy.exists(former,
        former.repository == new.repository && parse(former.policy) == parse(new.policy))
    then: forbid
    because: The repository exists already, and the images in it that the policy covers are deleted.

  # --- A safety net is taken away.

  - resource:
      - aws_db_instance
      - aws_db_instance_automated_backups_replication
      - aws_docdb_cluster
      - aws_docdbelastic_cluster
      - aws_elasticache_cluster
      - aws_elasticache_replication_group
      - aws_elasticache_serverless_cache
      - "aws_fsx_*_file_system"
      - aws_lightsail_database
      - aws_memorydb_cluster
      - aws_neptune_cluster
      - aws_rds_cluster
      - aws_redshift_cluster
      - aws_redshift_snapshot_copy
    change:
      - backup_retention_period
      - backup_retention_enabled
      - snapshot_retention_limit
      - automatic_backup_retention_days
      - automated_snapshot_retention_period
      - retention_period
    if: >-
      lowers(old, new, ["backup_retention_period", "backup_retention_enabled", "snapshot_retention_limit",
      "automatic_backup_retention_days", "automated_snapshot_retention_period", "retention_period"])
    then: forbid
    only-warn: true
    because: Fewer backups are kept, so there is less to restore from.

  - resource: aws_efs_backup_policy
    change: backup_policy.status
    if: lowers(old, new, "backup_policy.status")
    then: forbid
    only-warn: true
    because: No more backups are taken.

  - resource: aws_backup_plan
    change: rule
    if: >-
      size(pluck(new, "rule")) < size(pluck(old, "rule")) ||
      pluck(new, "rule").exists(n, pluck(old, "rule").exists(o,
        o.rule_name == n.rule_name && shortens(o, n, "lifecycle.delete_after")))
    then: forbid
    only-warn: true
    because: Fewer backups are kept, so there is less to restore from.

  - resource: [aws_dynamodb_table, aws_keyspaces_table]
    change: point_in_time_recovery
    if: >-
      lowers(old, new, ["point_in_time_recovery.enabled", "point_in_time_recovery.status"]) ||
      lowers(new, null, "point_in_time_recovery.recovery_period_in_days") &&
      lowers(old, new, "point_in_time_recovery.recovery_period_in_days")
    then: forbid
    only-warn: true
    because: It can no longer be restored to a point as far back in time.

  - resource: [aws_s3_bucket_versioning, aws_s3_bucket]
    change: [versioning_configuration.status, versioning.enabled]
    if: lowers(old, new, ["versioning_configuration.status", "versioning.enabled"])
    then: forbid
    only-warn: true
    because: An object that is overwritten or deleted can no longer be brought back.

  - resource: aws_s3_bucket_versioning
    if: >-
      "Enabled" in pluck(old, "versioning_configuration.status")
    then: warn
    because: Its delete suspends versioning. An object that is overwritten or deleted can no longer be brought back.

  - resource:
      - aws_athena_database
      - aws_backup_vault
      - aws_dsql_cluster
      - aws_ecr_repository
      - aws_ecrpublic_repository
      - aws_lightsail_bucket
      - aws_rds_global_cluster
      - aws_route53_zone
      - aws_s3_bucket
      - aws_s3_directory_bucket
      - aws_s3tables_table_bucket
      - aws_s3vectors_vector_bucket
    change: [force_destroy, force_delete]
    if: lowers(new, old, ["force_destroy", "force_delete"])
    then: forbid
    only-warn: true
    because: A delete will no longer be refused while it holds data.

  # A provider's upgrade takes the last two from null to their default, which may be true.
  - resource:
      - aws_db_instance
      - aws_docdb_cluster
      - "aws_fsx_*"
      - aws_lightsail_database
      - aws_neptune_cluster
      - aws_rds_cluster
      - aws_redshift_cluster
    change: [skip_final_snapshot, skip_final_backup, delete_automated_backups]
    if: >-
      lowers(new, old, "skip_final_snapshot") ||
      ["skip_final_backup", "delete_automated_backups"].exists(name, false in pluck(old, name) && true in pluck(new, name))
    then: forbid
    only-warn: true
    because: A delete will leave no last copy of its data behind.

  - resource: [aws_kms_key, aws_kms_external_key, aws_kms_replica_key, aws_kms_replica_external_key]
    change: [is_enabled, enabled]
    if: lowers(old, new, ["is_enabled", "enabled"])
    then: forbid
    only-warn: true
    because: Nothing that the key encrypted can be read while it is disabled.

  - resource:
      - aws_kms_key
      - aws_kms_external_key
      - aws_kms_replica_key
      - aws_kms_replica_external_key
      - aws_secretsmanager_secret
    change: [deletion_window_in_days, recovery_window_in_days]
    if: >-
      lowers(old.?deletion_window_in_days.orValue(30), new.?deletion_window_in_days.orValue(30)) ||
      lowers(old.?recovery_window_in_days.orValue(30), new.?recovery_window_in_days.orValue(30))
    then: forbid
    only-warn: true
    because: There will be less time in which to take back a delete.

  - resource:
      - aws_backup_plan
      - aws_backup_selection
      - aws_backup_vault_lock_configuration
      - aws_db_instance_automated_backups_replication
      - aws_dlm_lifecycle_policy
      - aws_rbin_rule
      - aws_s3_bucket_object_lock_configuration
      - aws_s3_bucket_replication_configuration
    then: warn
    because: The backups, copies or locks that it provides come to an end.

  - resource: aws_backup_selection
    change: [resources, selection_tag]
    if: removes(old, new, ["resources", "selection_tag.key", "selection_tag.value"]) && !("*" in pluck(new, "resources"))
    then: forbid
    only-warn: true
    because: No more backups are taken of what it no longer selects.

  - resource: aws_iam_policy_attachment
    create: true
    if: has(new.policy_arn) && !(new.policy_arn in created.aws_iam_policy.arn)
    then: forbid
    only-warn: true
    because: It takes the policy away from every user, role and group that it does not list.
