rules:
  - resource:
      - aws_cloudsearch_domain
      - aws_db_instance
      - aws_docdb_cluster
      - aws_docdb_global_cluster
      - aws_docdbelastic_cluster
      - aws_dsql_cluster
      - aws_dynamodb_global_table
      - aws_dynamodb_table
      - aws_dynamodb_table_replica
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
      - aws_simpledb_domain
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
      - aws_ami
      - aws_ami_copy
      - aws_ami_from_instance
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
      - aws_eks_cluster
      - aws_emr_cluster
      - aws_organizations_account
      - aws_servicecatalog_provisioned_product
    then: deny
    because: All that is in it goes with it, also what no plan shows.

  - resource: aws_sns_topic
    then: deny
    because: Its subscriptions and its archive of messages are deleted with it.

  - resource: aws_route53domains_domain
    then: deny
    because: The domain's registration is deleted, and anyone may take the name.

  # Without `force_destroy`, only an empty database is deleted.
  - resource: aws_athena_database
    if: old.force_destroy == true
    then: deny
    because: What it stores is deleted with it.

  - resource: aws_fsx_data_repository_association
    if: old.delete_data_in_filesystem == true
    then: deny
    because: It is a disk or file system, and its files are deleted with it.
