rules:
  - resource:
      - google_alloydb_cluster
      - google_bigquery_dataset
      - google_bigtable_instance
      - google_bigtable_table
      - google_dataproc_metastore_service
      - google_firebase_database_instance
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
    if: old.type != "VIEW" && pluck(old, "view") == []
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
      - google_compute_machine_image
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
      - google_container_cluster
      - google_deployment_manager_deployment
      - google_project
      - google_vmwareengine_private_cloud
    then: deny
    because: All that is in it goes with it, also what no plan shows.
