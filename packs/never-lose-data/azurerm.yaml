rules:
  # --- The apply destroys data.

  - resource: azurerm_managed_redis
    change: default_database
    if: >-
      pluck(old, "default_database").exists(o, pluck(new, "default_database").all(n,
        ["clustering_policy", "geo_replication_group_name", "module.name", "module.args"].exists(path,
          pluck(o, path).filter(each, each != "") != pluck(n, path).filter(each, each != ""))))
    then: forbid
    because: The provider deletes the database with all its keys, and makes an empty one if any.

  - resource: azurerm_resource_group_template_deployment
    change: [deployment_mode, template_content, template_spec_version_id, parameters_content, debug_level, tags]
    if: new.deployment_mode == "Complete"
    then: forbid
    because: In this mode, every resource in the group that the template does not list is deleted.

  - resource: azurerm_resource_group_template_deployment
    create: true
    if: new.deployment_mode == "Complete" && !(new.resource_group_name in created.azurerm_resource_group.name)
    then: forbid
    because: In this mode, every resource in the group that the template does not list is deleted.

  # `West Europe` and `westeurope` are one region.
  - resource: azurerm_cosmosdb_account
    change: geo_location
    if: >-
      removes(pluck(old, "geo_location.location").map(name, name.lowerAscii().replace(" ", "")),
        pluck(new, "geo_location.location").map(name, name.lowerAscii().replace(" ", "")))
    then: forbid
    because: The copy of the data in the region that is gone is deleted.

  # --- An expiry is added or shortened.

  # Here -1 is never, and 0 is at once.
  - resource: azurerm_storage_management_policy
    change: rule
    if: >-
      ["base_blob.delete_after_days_since_modification_greater_than",
        "base_blob.delete_after_days_since_creation_greater_than",
        "base_blob.delete_after_days_since_last_access_time_greater_than",
        "snapshot.delete_after_days_since_creation_greater_than",
        "version.delete_after_days_since_creation"].exists(age,
        pluck(new, "rule").exists(n, n.enabled == true && pluck(n, "actions." + age).exists(days, days >= 0) &&
          !pluck(old, "rule").exists(o,
            o.enabled == true && pluck(o, "actions." + age).exists(days, days >= 0) && !lowers(o, n, "actions." + age) &&
            !widens(o, n, "filters.prefix_match") && !removes(n, o, "filters.blob_types") &&
            pluck(o, "filters.match_blob_index_tag").all(tag, tag in pluck(n, "filters.match_blob_index_tag")))))
    then: forbid
    because: The blobs, versions or snapshots that the rule newly covers are deleted once they reach its age.

  # The ID of a new account is not known yet, so the rule does not match there.
  - resource: azurerm_storage_management_policy
    create: true
    if: >-
      has(new.storage_account_id) && has(new.rule) &&
      ["base_blob.delete_after_days_since_modification_greater_than",
        "base_blob.delete_after_days_since_creation_greater_than",
        "base_blob.delete_after_days_since_last_access_time_greater_than",
        "snapshot.delete_after_days_since_creation_greater_than",
        "version.delete_after_days_since_creation"].exists(age,
        new.rule.exists(n, n.enabled == true && pluck(n, "actions." + age).exists(days, days >= 0)))
    then: forbid
    because: >-
      The account exists already, and the blobs, versions or snapshots in it are deleted once they reach the rule's age.

  - resource: [azurerm_log_analytics_workspace, azurerm_application_insights]
    change: retention_in_days
    if: shortens(old.retention_in_days, new.retention_in_days)
    then: forbid
    because: Logs older than the new period are deleted.

  # The longer of the two periods says when data goes.
  - resource: [azurerm_log_analytics_workspace_table, azurerm_log_analytics_workspace_table_custom_log]
    change: [retention_in_days, total_retention_in_days]
    if: >-
      lowers(pluck(old, ["retention_in_days", "total_retention_in_days"]),
        pluck(new, ["retention_in_days", "total_retention_in_days"]))
    then: forbid
    because: Logs older than the new period, or than the workspace's if the table has none, are deleted.

  - resource: azurerm_kusto_database
    change: soft_delete_period
    if: shortens(old.soft_delete_period, new.soft_delete_period)
    then: forbid
    because: Rows older than the new period are deleted.

  - resource:
      - azurerm_cosmosdb_cassandra_table
      - azurerm_cosmosdb_gremlin_graph
      - azurerm_cosmosdb_mongo_collection
      - azurerm_cosmosdb_sql_container
    change: [default_ttl, default_ttl_seconds]
    if: shortens(old, new, ["default_ttl", "default_ttl_seconds"])
    then: forbid
    because: Items that were last written before the new period are deleted.

  # Without a period there was no analytical store.
  - resource:
      - azurerm_cosmosdb_cassandra_table
      - azurerm_cosmosdb_gremlin_graph
      - azurerm_cosmosdb_mongo_collection
      - azurerm_cosmosdb_sql_container
    change: analytical_storage_ttl
    if: >-
      !(old.analytical_storage_ttl in [null, 0, -2]) && shortens(old.analytical_storage_ttl, new.analytical_storage_ttl)
    then: forbid
    because: Items older than the new period are deleted from the analytical store.

  - resource: [azurerm_eventhub, azurerm_iothub, azurerm_eventgrid_namespace_topic]
    change:
      - message_retention
      - retention_description.retention_time_in_hours
      - event_hub_retention_in_days
      - event_retention_in_days
    if: >-
      ["message_retention", "retention_description.retention_time_in_hours", "event_hub_retention_in_days",
        "event_retention_in_days"].exists(path, lowers(new, null, path) && lowers(old, new, path))
    then: forbid
    because: Messages older than the new period are deleted.

  - resource: [azurerm_servicebus_queue, azurerm_servicebus_subscription, azurerm_servicebus_topic]
    change: default_message_ttl
    if: new.dead_lettering_on_message_expiration != true && shortens(old.default_message_ttl, new.default_message_ttl)
    then: forbid
    because: A message that waits for longer than the new period is dropped.

  - resource: [azurerm_servicebus_queue, azurerm_servicebus_subscription, azurerm_servicebus_topic]
    change: auto_delete_on_idle
    if: shortens(old.auto_delete_on_idle, new.auto_delete_on_idle)
    then: forbid
    because: It is deleted with its messages once it has been idle for the new period.

  - resource: azurerm_container_registry
    change: retention_policy_in_days
    if: shortens(old.retention_policy_in_days, new.retention_policy_in_days)
    then: forbid
    because: Untagged images are deleted after the new period.

  # --- A safety net is taken away.

  - resource: [azurerm_mssql_database, azurerm_mssql_managed_database]
    change:
      - short_term_retention_policy.retention_days
      - short_term_retention_days
      - long_term_retention_policy.weekly_retention
      - long_term_retention_policy.monthly_retention
      - long_term_retention_policy.yearly_retention
    if: >-
      lowers(old, new, ["short_term_retention_policy.retention_days", "short_term_retention_days",
      "long_term_retention_policy.weekly_retention", "long_term_retention_policy.monthly_retention",
      "long_term_retention_policy.yearly_retention"])
    then: forbid
    only-warn: true
    because: Fewer backups are kept, so there is less to restore from.

  - resource:
      - azurerm_mysql_flexible_server
      - azurerm_postgresql_flexible_server
      - azurerm_postgresql_server
      - azurerm_cosmosdb_account
      - azurerm_oracle_autonomous_database
    change: [backup_retention_days, backup_retention_period_in_days, backup.retention_in_hours]
    if: >-
      lowers(old, new, ["backup_retention_days", "backup_retention_period_in_days"]) ||
      "Periodic" in pluck(new, "backup.type") && lowers(old, new, "backup.retention_in_hours")
    then: forbid
    only-warn: true
    because: Fewer backups are kept, so there is less to restore from.

  - resource: [azurerm_backup_policy_vm, azurerm_backup_policy_file_share, azurerm_netapp_backup_policy]
    change:
      - retention_daily.count
      - retention_weekly.count
      - retention_monthly.count
      - retention_yearly.count
      - daily_backups_to_keep
      - weekly_backups_to_keep
      - monthly_backups_to_keep
    if: >-
      lowers(old, new, ["retention_daily.count", "retention_weekly.count", "retention_monthly.count",
      "retention_yearly.count", "daily_backups_to_keep", "weekly_backups_to_keep", "monthly_backups_to_keep"])
    then: forbid
    only-warn: true
    because: Fewer backups are kept, so there is less to restore from.

  - resource: azurerm_storage_account
    change:
      - blob_properties.versioning_enabled
      - blob_properties.delete_retention_policy.days
      - blob_properties.container_delete_retention_policy.days
      - blob_properties.restore_policy.days
      - share_properties.retention_policy.days
    if: >-
      lowers(old, new, ["blob_properties.versioning_enabled", "blob_properties.delete_retention_policy.days",
      "blob_properties.container_delete_retention_policy.days", "blob_properties.restore_policy.days",
      "share_properties.retention_policy.days"])
    then: forbid
    only-warn: true
    because: What is overwritten or deleted can no longer be brought back, or not for as long.

  - resource: [azurerm_recovery_services_vault, azurerm_data_protection_backup_vault]
    change: [soft_delete_enabled, soft_delete, immutability]
    if: >-
      lowers(old.soft_delete_enabled, new.soft_delete_enabled) || old.soft_delete == "On" && new.soft_delete == "Off" ||
      old.immutability == "Unlocked" && new.immutability == "Disabled"
    then: forbid
    only-warn: true
    because: Its backups can now be deleted for good.

  - resource: [azurerm_management_lock, azurerm_storage_container_immutability_policy]
    then: warn
    because: What it locks can now be changed or deleted.

  - resource: azurerm_management_lock
    change: scope
    if: old.scope != new.scope
    then: forbid
    only-warn: true
    because: What it locked until now can be changed or deleted.
