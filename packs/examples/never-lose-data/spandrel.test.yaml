tests:
  - name: a log group's retention is not cut
    resource: aws_cloudwatch_log_group
    old: { retention_in_days: 0 }
    new: { retention_in_days: 1 }
    forces: []
    expect: forbid
  - name: it may grow
    resource: aws_cloudwatch_log_group
    old: { retention_in_days: 30 }
    new: { retention_in_days: 90 }
    forces: []
    expect: none
  - name: fewer backups are warned of
    resource: aws_db_instance
    old: { backup_retention_period: 14 }
    new: { backup_retention_period: 7 }
    forces: []
    expect: warn
  - name: a bucket that exists gets no expiry
    resource: aws_s3_bucket_lifecycle_configuration
    create: true
    new: &expiry { bucket: logs, rule: [{ status: Enabled, expiration: [{ days: 1 }] }] }
    expect: forbid
  - name: a new bucket may come with one
    resource: aws_s3_bucket_lifecycle_configuration
    create: true
    new: *expiry
    created: { aws_s3_bucket: [{ bucket: logs }] }
    expect: none
  - name: what its own provider protects is not deleted, whatever the provider
    resource: hcloud_server
    old: { delete_protection: true }
    expect: deny
  - name: without the protection it is
    resource: hcloud_server
    old: { delete_protection: false }
    expect: none
