tests:
  - name: a database is not replaced
    resource: aws_db_instance
    old: { storage_encrypted: false }
    new: { storage_encrypted: true }
    expect: deny
  - name: nor for a change inside a block
    resource: google_bigquery_table
    old: { time_partitioning: [{ field: created }] }
    new: { time_partitioning: [{ field: updated }] }
    forces: [time_partitioning.field]
    expect: deny
  - name: an update in place goes on
    resource: azurerm_managed_disk
    old: { disk_size_gb: 32 }
    new: { disk_size_gb: 64 }
    forces: []
    expect: none
  - name: a delete that no change leads to goes on
    resource: aws_db_instance
    old: { identifier: orders }
    expect: none
  - name: a bucket's policy is replaced
    resource: aws_s3_bucket_policy
    old: { bucket: a }
    new: { bucket: b }
    expect: none
