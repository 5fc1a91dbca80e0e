rules:
  - resource:
      - digitalocean_database_cluster
      - digitalocean_database_db
      - digitalocean_vector_database
    then: deny
    because: It is a database, or part of one, and its data is deleted with it.

  - resource:
      - digitalocean_nfs
      - digitalocean_volume
    then: deny
    because: It is a disk or file system, and its files are deleted with it.

  - resource: digitalocean_spaces_bucket
    then: deny
    because: What it stores is deleted with it.

  - resource:
      - digitalocean_droplet_snapshot
      - digitalocean_nfs_snapshot
      - digitalocean_volume_snapshot
    then: deny
    because: It is or holds a backup, which cannot be taken again.

  - resource: digitalocean_database_kafka_topic
    then: deny
    because: Its messages are deleted with it.

  - resource: digitalocean_container_registry
    then: deny
    because: What was pushed to it is deleted with it.

  - resource: digitalocean_domain
    then: deny
    because: Its records are deleted with it, and a new zone may get other name servers.

  - resource: digitalocean_kubernetes_cluster
    then: deny
    because: All that is in it goes with it, also what no plan shows.
