rules:
  - resource:
      - azurerm_confidential_ledger
      - azurerm_cosmosdb_account
      - azurerm_cosmosdb_cassandra_cluster
      - azurerm_cosmosdb_cassandra_datacenter
      - azurerm_cosmosdb_cassandra_keyspace
      - azurerm_cosmosdb_cassandra_table
      - azurerm_cosmosdb_gremlin_database
      - azurerm_cosmosdb_gremlin_graph
      - azurerm_cosmosdb_mongo_collection
      - azurerm_cosmosdb_mongo_database
      - azurerm_cosmosdb_postgresql_cluster
      - azurerm_cosmosdb_sql_container
      - azurerm_cosmosdb_sql_database
      - azurerm_cosmosdb_table
      - azurerm_elastic_cloud_elasticsearch
      - azurerm_kusto_cluster
      - azurerm_kusto_database
      - azurerm_managed_redis
      - azurerm_mongo_cluster
      - azurerm_mssql_database
      - azurerm_mssql_managed_database
      - azurerm_mssql_managed_instance
      - azurerm_mssql_server
      - azurerm_mysql_flexible_database
      - azurerm_mysql_flexible_server
      - azurerm_oracle_autonomous_database
      - azurerm_oracle_autonomous_database_clone_from_backup
      - azurerm_oracle_autonomous_database_clone_from_database
      - azurerm_oracle_cloud_vm_cluster
      - azurerm_oracle_exadata_infrastructure
      - azurerm_oracle_exascale_database_storage_vault
      - azurerm_postgresql_database
      - azurerm_postgresql_flexible_server
      - azurerm_postgresql_flexible_server_database
      - azurerm_postgresql_server
      - azurerm_redis_cache
      - azurerm_redis_enterprise_cluster
      - azurerm_redis_enterprise_database
      - azurerm_search_service
      - azurerm_synapse_sql_pool
      - azurerm_synapse_workspace
    then: deny
    because: It is a database, or part of one, and its data is deleted with it.

  # Types of azurerm 3.
  - resource:
      - azurerm_mariadb_database
      - azurerm_mariadb_server
      - azurerm_mysql_database
      - azurerm_mysql_server
      - azurerm_sql_database
      - azurerm_sql_managed_database
      - azurerm_sql_managed_instance
      - azurerm_sql_server
    then: deny
    because: It is a database, or part of one, and its data is deleted with it.

  - resource:
      - azurerm_elastic_san
      - azurerm_elastic_san_volume
      - azurerm_elastic_san_volume_group
      - azurerm_managed_disk
      - azurerm_managed_lustre_file_system
      - azurerm_netapp_account
      - azurerm_netapp_pool
      - azurerm_netapp_volume
      - azurerm_netapp_volume_group_oracle
      - azurerm_netapp_volume_group_sap_hana
      - azurerm_qumulo_file_system
      - azurerm_stack_hci_virtual_hard_disk
      - azurerm_storage_share
      - azurerm_virtual_machine_implicit_data_disk_from_source
    then: deny
    because: It is a disk or file system, and its files are deleted with it.

  - resource:
      - azurerm_api_management
      - azurerm_app_configuration
      - azurerm_cognitive_account
      - azurerm_digital_twins_instance
      - azurerm_healthcare_dicom_service
      - azurerm_healthcare_fhir_service
      - azurerm_healthcare_service
      - azurerm_healthcare_workspace
      - azurerm_machine_learning_workspace
      - azurerm_purview_account
      - azurerm_storage_account
      - azurerm_storage_container
      - azurerm_storage_data_lake_gen2_filesystem
      - azurerm_storage_data_lake_gen2_path
      - azurerm_storage_table
    then: deny
    because: What it stores is deleted with it.

  - resource:
      - azurerm_backup_protected_file_share
      - azurerm_backup_protected_vm
      - azurerm_data_protection_backup_instance_*
      - azurerm_data_protection_backup_vault
      - azurerm_netapp_backup_vault
      - azurerm_netapp_snapshot
      - azurerm_oracle_autonomous_database_backup
      - azurerm_postgresql_flexible_server_backup
      - azurerm_recovery_services_vault
      - azurerm_restore_point_collection
      - azurerm_snapshot
      - azurerm_virtual_machine_restore_point
      - azurerm_virtual_machine_restore_point_collection
    then: deny
    because: It is or holds a backup, which cannot be taken again.

  - resource:
      - azurerm_eventhub
      - azurerm_eventhub_cluster
      - azurerm_eventhub_namespace
      - azurerm_hdinsight_kafka_cluster
      - azurerm_iothub
      - azurerm_servicebus_namespace
      - azurerm_servicebus_queue
      - azurerm_servicebus_subscription
      - azurerm_servicebus_topic
      - azurerm_storage_queue
    then: deny
    because: Its messages are deleted with it.

  - resource:
      - azurerm_application_insights
      - azurerm_log_analytics_workspace
      - azurerm_log_analytics_workspace_table_custom_log
      - azurerm_monitor_workspace
    then: deny
    because: Its logs or metrics are deleted with it.

  - resource: azurerm_container_registry
    then: deny
    because: What was pushed to it is deleted with it.

  - resource:
      - azurerm_aadb2c_directory
      - azurerm_active_directory_domain_service
    then: deny
    because: Its users and their credentials are deleted with it.

  - resource:
      - azurerm_dns_zone
      - azurerm_private_dns_zone
    then: deny
    because: Its records are deleted with it, and a new zone may get other name servers.

  - resource:
      - azurerm_dedicated_hardware_security_module
      - azurerm_key_vault
      - azurerm_key_vault_certificate
      - azurerm_key_vault_key
      - azurerm_key_vault_managed_hardware_security_module
      - azurerm_key_vault_managed_hardware_security_module_key
      - azurerm_key_vault_secret
    then: deny
    because: A key or secret cannot be made again, and what it protects is lost with it.

  # A Databricks workspace and an AKS cluster each own a resource group, which has their storage and volumes.
  - resource:
      - azurerm_databricks_workspace
      - azurerm_kubernetes_automatic_cluster
      - azurerm_kubernetes_cluster
      - azurerm_managed_application
      - azurerm_resource_group
      - azurerm_resource_group_template_deployment
      - azurerm_subscription
      - azurerm_vmware_private_cloud
    then: deny
    because: All that is in it goes with it, also what no plan shows.
