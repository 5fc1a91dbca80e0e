rules:
  - resource:
      - hcloud_storage_box
      - hcloud_volume
    then: deny
    because: It is a disk or file system, and its files are deleted with it.

  - resource:
      - hcloud_snapshot
      - hcloud_storage_box_snapshot
    then: deny
    because: It is or holds a backup, which cannot be taken again.

  - resource: hcloud_zone
    then: deny
    because: Its records are deleted with it, and a new zone may get other name servers.
