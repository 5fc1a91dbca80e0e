tests:
  - name: a database is not deleted
    resource: aws_db_instance
    old: { identifier: orders }
    expect: deny
  - name: nor replaced
    resource: google_sql_database_instance
    old: { region: us-east1 }
    new: { region: us-west1 }
    expect: deny
  - name: an update in place goes on
    resource: aws_s3_bucket
    old: { tags: { team: a } }
    new: { tags: { team: b } }
    forces: []
    expect: none
  - name: a resource group would take its databases along
    resource: azurerm_resource_group
    expect: deny
  - name: a key takes what it encrypts
    resource: aws_kms_key
    expect: deny
  - name: its alias does not
    resource: aws_kms_alias
    expect: none
  - name: a cluster's data outlives its instances
    resource: aws_rds_cluster_instance
    expect: none
  - name: a table holds data
    resource: google_bigquery_table
    old: { type: TABLE }
    expect: deny
  - name: a view does not
    resource: google_bigquery_table
    old: { type: VIEW }
    expect: none
  - name: Redis holds data
    resource: aws_elasticache_cluster
    old: { engine: redis }
    expect: deny
  - name: Memcached does not
    resource: aws_elasticache_cluster
    old: { engine: memcached }
    expect: none
  - name: a secret parameter is guarded
    resource: aws_ssm_parameter
    old: { type: SecureString }
    expect: deny
  - name: a plain one is not
    resource: aws_ssm_parameter
    old: { type: String }
    expect: none
  - name: a folder that is emptied first is guarded
    resource: google_storage_folder
    old: { force_destroy: true }
    expect: deny
  - name: an exempt module's table goes
    resource: aws_dynamodb_table
    address: module.scratch.aws_dynamodb_table.this
    expect: allow
