# Denies any change that would replace a common database, disk, bucket or key of aws, azurerm or google. Updates in
# place and `destroy` go on as before. To let one replacement through, use `--allow ADDRESS`. To exempt a resource for
# good, put a `then: allow` rule for it in spandrel.yaml.
rules:
  - resource:
      - aws_db_instance
      - aws_rds_cluster
      - aws_rds_global_cluster
      - aws_docdb_cluster
      - aws_neptune_cluster
      - aws_redshift_cluster
      - aws_dynamodb_table
      - aws_elasticache_replication_group
      - aws_opensearch_domain
    change: "*"
    then: deny
    because: A new database starts empty, and the old one's data is deleted.

  - resource:
      - aws_ebs_volume
      - aws_efs_file_system
    change: "*"
    then: deny
    because: A new disk or file system starts empty, and the old one's files are deleted.

  - resource:
      - aws_s3_bucket
      - aws_backup_vault
    change: "*"
    then: deny
    because: New storage starts empty, and what the old one holds is deleted.

  - resource:
      - aws_kms_key
      - aws_secretsmanager_secret
    change: "*"
    then: deny
    because: A key or secret cannot be made again, and what it protects is lost with it.

  - resource:
      - azurerm_mssql_server
      - azurerm_mssql_database
      - azurerm_mssql_managed_instance
      - azurerm_mssql_managed_database
      - azurerm_postgresql_flexible_server
      - azurerm_postgresql_flexible_server_database
      - azurerm_mysql_flexible_server
      - azurerm_mysql_flexible_database
      - azurerm_cosmosdb_account
      - azurerm_cosmosdb_sql_database
      - azurerm_cosmosdb_sql_container
    change: "*"
    then: deny
    because: A new database starts empty, and the old one's data is deleted.

  - resource:
      - azurerm_managed_disk
      - azurerm_storage_share
    change: "*"
    then: deny
    because: A new disk or file system starts empty, and the old one's files are deleted.

  - resource:
      - azurerm_storage_account
      - azurerm_storage_container
    change: "*"
    then: deny
    because: New storage starts empty, and what the old one holds is deleted.

  - resource:
      - azurerm_key_vault
      - azurerm_key_vault_key
    change: "*"
    then: deny
    because: A key or secret cannot be made again, and what it protects is lost with it.

  - resource:
      - google_sql_database_instance
      - google_sql_database
      - google_alloydb_cluster
      - google_spanner_instance
      - google_spanner_database
      - google_bigtable_instance
      - google_bigtable_table
      - google_firestore_database
      - google_bigquery_dataset
      - google_bigquery_table
    change: "*"
    then: deny
    because: A new database starts empty, and the old one's data is deleted.

  - resource:
      - google_compute_disk
      - google_compute_region_disk
      - google_filestore_instance
    change: "*"
    then: deny
    because: A new disk or file system starts empty, and the old one's files are deleted.

  - resource:
      - google_storage_bucket
    change: "*"
    then: deny
    because: New storage starts empty, and what the old one holds is deleted.

  - resource:
      - google_kms_key_ring
      - google_kms_crypto_key
      - google_secret_manager_secret
    change: "*"
    then: deny
    because: A key or secret cannot be made again, and what it protects is lost with it.
