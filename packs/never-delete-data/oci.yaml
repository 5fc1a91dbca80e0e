rules:
  - resource:
      - oci_database_autonomous_container_database
      - oci_database_autonomous_database
      - oci_database_autonomous_vm_cluster
      - oci_database_cloud_autonomous_vm_cluster
      - oci_database_cloud_exadata_infrastructure
      - oci_database_cloud_vm_cluster
      - oci_database_database
      - oci_database_db_home
      - oci_database_db_system
      - oci_database_exadb_vm_cluster
      - oci_database_exascale_db_storage_vault
      - oci_database_pluggable_database
      - oci_database_vm_cluster
      - oci_mysql_mysql_db_system
      - oci_nosql_table
      - oci_opensearch_opensearch_cluster
      - oci_psql_db_system
      - oci_redis_redis_cluster
    then: deny
    because: It is a database, or part of one, and its data is deleted with it.

  - resource:
      - oci_core_boot_volume
      - oci_core_volume
      - oci_file_storage_file_system
      - oci_lustre_file_storage_lustre_file_system
    then: deny
    because: It is a disk or file system, and its files are deleted with it.

  - resource: oci_objectstorage_bucket
    then: deny
    because: What it stores is deleted with it.

  - resource:
      - oci_core_boot_volume_backup
      - oci_core_volume_backup
      - oci_core_volume_group_backup
      - oci_database_autonomous_database_backup
      - oci_database_backup
      - oci_file_storage_snapshot
      - oci_mysql_mysql_backup
      - oci_psql_backup
      - oci_recovery_protected_database
    then: deny
    because: It is or holds a backup, which cannot be taken again.

  - resource:
      - oci_managed_kafka_kafka_cluster
      - oci_queue_queue
      - oci_streaming_stream
      - oci_streaming_stream_pool
    then: deny
    because: Its messages are deleted with it.

  - resource:
      - oci_log_analytics_log_analytics_log_group
      - oci_logging_log
      - oci_logging_log_group
    then: deny
    because: Its logs or metrics are deleted with it.

  - resource:
      - oci_artifacts_container_repository
      - oci_artifacts_repository
      - oci_devops_repository
    then: deny
    because: What was pushed to it is deleted with it.

  - resource: oci_identity_domain
    then: deny
    because: Its users and their credentials are deleted with it.

  - resource: oci_dns_zone
    then: deny
    because: Its records are deleted with it, and a new zone may get other name servers.

  - resource:
      - oci_kms_key
      - oci_kms_vault
      - oci_vault_secret
    then: deny
    because: A key or secret cannot be made again, and what it protects is lost with it.

  - resource:
      - oci_bds_bds_instance
      - oci_containerengine_cluster
    then: deny
    because: All that is in it goes with it, also what no plan shows.
