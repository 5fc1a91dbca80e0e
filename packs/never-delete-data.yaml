# Denies every delete of what holds data in aws, azurerm and google, and of the containers and keys that take it with
# them: a replacement, a removed block and a destroy alike. To let one delete through, use `--allow ADDRESS`. To exempt
# a resource for good, put a `then: allow` rule for it in spandrel.yaml.
#
# What the configuration can make again is not listed: a bucket's policy and objects, a key's alias, a secret's version,
# a cluster's instances, a DNS record. Nor are virtual machines, though their own disks go with them.
rules:
  - resource:
      - aws_cloudsearch_domain
      - aws_db_instance
      - aws_docdb_cluster
      - aws_docdb_global_cluster
      - aws_docdbelastic_cluster
      - aws_dsql_cluster
      - aws_dynamodb_table
      - aws_elasticache_replication_group
      - aws_elasticache_serverless_cache
      - aws_elasticsearch_domain
      - aws_finspace_kx_database
      - aws_finspace_kx_environment
      - aws_keyspaces_keyspace
      - aws_keyspaces_table
      - aws_lightsail_database
      - aws_memorydb_cluster
      - aws_memorydb_multi_region_cluster
      - aws_neptune_cluster
      - aws_neptune_global_cluster
      - aws_neptunegraph_graph
      - aws_odb_cloud_autonomous_vm_cluster
      - aws_odb_cloud_exadata_infrastructure
      - aws_odb_cloud_vm_cluster
      - aws_opensearch_domain
      - aws_opensearchserverless_collection
      - aws_qldb_ledger
      - aws_rds_cluster
      - aws_rds_global_cluster
      - aws_redshift_cluster
      - aws_redshiftserverless_namespace
      - aws_timestreaminfluxdb_db_cluster
      - aws_timestreaminfluxdb_db_instance
      - aws_timestreamwrite_database
      - aws_timestreamwrite_table
    then: deny
    because: It is a database, or part of one, and its data is deleted with it.

  - resource: aws_elasticache_cluster
    if: old.engine != "memcached"
    then: deny
    because: It is a database, or part of one, and its data is deleted with it.

  - resource:
      - aws_ebs_volume
      - aws_ebs_volume_copy
      - aws_efs_file_system
      - aws_finspace_kx_volume
      - aws_fsx_lustre_file_system
      - aws_fsx_ontap_file_system
      - aws_fsx_ontap_storage_virtual_machine
      - aws_fsx_ontap_volume
      - aws_fsx_openzfs_file_system
      - aws_fsx_openzfs_volume
      - aws_fsx_windows_file_system
      - aws_lightsail_disk
      - aws_s3files_file_system
      - aws_sagemaker_notebook_instance
      - aws_sagemaker_space
      - aws_storagegateway_cached_iscsi_volume
      - aws_storagegateway_stored_iscsi_volume
      - aws_workspaces_workspace
    then: deny
    because: It is a disk or file system, and its files are deleted with it.

  - resource:
      - aws_bedrockagentcore_memory
      - aws_cloudfront_key_value_store
      - aws_customerprofiles_domain
      - aws_glacier_vault
      - aws_kendra_index
      - aws_lightsail_bucket
      - aws_location_tracker
      - aws_media_store_container
      - aws_rekognition_collection
      - aws_s3_bucket
      - aws_s3_directory_bucket
      - aws_s3control_bucket
      - aws_s3tables_namespace
      - aws_s3tables_table
      - aws_s3tables_table_bucket
      - aws_s3vectors_index
      - aws_s3vectors_vector_bucket
      - aws_sagemaker_feature_group
      - aws_sesv2_contact_list
    then: deny
    because: What it stores is deleted with it.

  - resource:
      - aws_backup_logically_air_gapped_vault
      - aws_backup_vault
      - aws_db_cluster_snapshot
      - aws_db_snapshot
      - aws_db_snapshot_copy
      - aws_docdb_cluster_snapshot
      - aws_ebs_snapshot
      - aws_ebs_snapshot_copy
      - aws_ebs_snapshot_import
      - aws_fsx_backup
      - aws_fsx_openzfs_snapshot
      - aws_memorydb_snapshot
      - aws_neptune_cluster_snapshot
      - aws_rds_cluster_snapshot_copy
      - aws_redshift_cluster_snapshot
      - aws_redshiftserverless_snapshot
    then: deny
    because: It is or holds a backup, which cannot be taken again.

  - resource:
      - aws_cloudwatch_event_archive
      - aws_kinesis_stream
      - aws_kinesis_video_stream
      - aws_mq_broker
      - aws_msk_cluster
      - aws_msk_serverless_cluster
      - aws_msk_topic
      - aws_sqs_queue
    then: deny
    because: Its messages are deleted with it.

  - resource:
      - aws_cloudtrail_event_data_store
      - aws_cloudwatch_log_group
      - aws_cloudwatch_log_stream
      - aws_prometheus_workspace
      - aws_securitylake_data_lake
    then: deny
    because: Its logs or metrics are deleted with it.

  - resource:
      - aws_codeartifact_domain
      - aws_codeartifact_repository
      - aws_codecatalyst_project
      - aws_codecatalyst_source_repository
      - aws_codecommit_repository
      - aws_ecr_repository
      - aws_ecrpublic_repository
    then: deny
    because: What was pushed to it is deleted with it.

  - resource:
      - aws_cognito_identity_pool
      - aws_cognito_user_pool
      - aws_directory_service_directory
      - aws_workmail_organization
    then: deny
    because: Its users and their credentials are deleted with it.

  - resource:
      - aws_lightsail_domain
      - aws_route53_zone
    then: deny
    because: Its records are deleted with it, and a new zone may get other name servers.

  - resource:
      - aws_acmpca_certificate_authority
      - aws_cloudhsm_v2_cluster
      - aws_kms_external_key
      - aws_kms_key
      - aws_kms_replica_external_key
      - aws_kms_replica_key
      - aws_paymentcryptography_key
      - aws_secretsmanager_secret
    then: deny
    because: A key or secret cannot be made again, and what it protects is lost with it.

  - resource: aws_ssm_parameter
    if: old.type == "SecureString"
    then: deny
    because: A key or secret cannot be made again, and what it protects is lost with it.

  - resource:
      - aws_cloudformation_stack
      - aws_cloudformation_stack_instances
      - aws_cloudformation_stack_set_instance
      - aws_organizations_account
      - aws_servicecatalog_provisioned_product
    then: deny
    because: All that is in it goes with it, also what no plan shows.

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
      - azurerm_app_configuration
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
      - azurerm_kubernetes_cluster
      - azurerm_managed_application
      - azurerm_resource_group
      - azurerm_resource_group_template_deployment
      - azurerm_subscription
      - azurerm_vmware_private_cloud
    then: deny
    because: All that is in it goes with it, also what no plan shows.

  - resource:
      - google_alloydb_cluster
      - google_bigquery_dataset
      - google_bigtable_instance
      - google_bigtable_table
      - google_dataproc_metastore_service
      - google_firestore_database
      - google_memorystore_instance
      - google_oracle_database_autonomous_database
      - google_oracle_database_cloud_exadata_infrastructure
      - google_oracle_database_cloud_vm_cluster
      - google_oracle_database_db_system
      - google_oracle_database_exadb_vm_cluster
      - google_oracle_database_exascale_db_storage_vault
      - google_redis_cluster
      - google_redis_instance
      - google_spanner_database
      - google_spanner_instance
      - google_sql_database
      - google_sql_database_instance
    then: deny
    because: It is a database, or part of one, and its data is deleted with it.

  - resource: google_bigquery_table
    if: old.type != "VIEW"
    then: deny
    because: It is a database, or part of one, and its data is deleted with it.

  - resource:
      - google_compute_disk
      - google_compute_region_disk
      - google_compute_storage_pool
      - google_filestore_instance
      - google_lustre_instance
      - google_netapp_storage_pool
      - google_netapp_volume
      - google_notebooks_instance
      - google_parallelstore_instance
      - google_workbench_instance
      - google_workstations_workstation
    then: deny
    because: It is a disk or file system, and its files are deleted with it.

  - resource:
      - google_discovery_engine_data_store
      - google_healthcare_consent_store
      - google_healthcare_dataset
      - google_healthcare_dicom_store
      - google_healthcare_fhir_store
      - google_healthcare_hl7_v2_store
      - google_looker_instance
      - google_storage_bucket
      - google_vector_search_collection
      - google_vertex_ai_dataset
      - google_vertex_ai_feature_online_store
      - google_vertex_ai_featurestore
      - google_vertex_ai_featurestore_entitytype
      - google_vertex_ai_index
    then: deny
    because: What it stores is deleted with it.

  # Without `force_destroy`, only an empty folder is deleted.
  - resource: google_storage_folder
    if: old.force_destroy == true
    then: deny
    because: What it stores is deleted with it.

  - resource:
      - google_alloydb_backup
      - google_backup_dr_backup_vault
      - google_compute_instant_snapshot
      - google_compute_region_instant_snapshot
      - google_compute_snapshot
      - google_filestore_backup
      - google_filestore_snapshot
      - google_gke_backup_backup_plan
      - google_netapp_backup
      - google_netapp_backup_vault
      - google_netapp_volume_snapshot
    then: deny
    because: It is or holds a backup, which cannot be taken again.

  - resource:
      - google_cloud_tasks_queue
      - google_managed_kafka_cluster
      - google_managed_kafka_topic
      - google_pubsub_lite_topic
      - google_pubsub_subscription
      - google_pubsub_topic
    then: deny
    because: Its messages are deleted with it.

  - resource:
      - google_logging_billing_account_bucket_config
      - google_logging_folder_bucket_config
      - google_logging_organization_bucket_config
      - google_logging_project_bucket_config
    then: deny
    because: Its logs or metrics are deleted with it.

  - resource:
      - google_artifact_registry_repository
      - google_secure_source_manager_instance
      - google_secure_source_manager_repository
      - google_sourcerepo_repository
    then: deny
    because: What was pushed to it is deleted with it.

  - resource:
      - google_active_directory_domain
      - google_identity_platform_tenant
    then: deny
    because: Its users and their credentials are deleted with it.

  - resource: google_dns_managed_zone
    then: deny
    because: Its records are deleted with it, and a new zone may get other name servers.

  - resource:
      - google_kms_crypto_key
      - google_kms_crypto_key_version
      - google_kms_key_ring
      - google_privateca_ca_pool
      - google_privateca_certificate_authority
      - google_secret_manager_regional_secret
      - google_secret_manager_secret
    then: deny
    because: A key or secret cannot be made again, and what it protects is lost with it.

  - resource:
      - google_apigee_organization
      - google_deployment_manager_deployment
      - google_project
      - google_vmwareengine_private_cloud
    then: deny
    because: All that is in it goes with it, also what no plan shows.
