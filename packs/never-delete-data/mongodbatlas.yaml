rules:
  - resource:
      - mongodbatlas_advanced_cluster
      - mongodbatlas_cluster
      - mongodbatlas_flex_cluster
      - mongodbatlas_serverless_instance
    then: deny
    because: It is a database, or part of one, and its data is deleted with it.

  - resource: mongodbatlas_online_archive
    then: deny
    because: What it stores is deleted with it.

  - resource: mongodbatlas_cloud_backup_snapshot
    then: deny
    because: It is or holds a backup, which cannot be taken again.

  - resource:
      - mongodbatlas_organization
      - mongodbatlas_project
    then: deny
    because: All that is in it goes with it, also what no plan shows.
