rules:
  - resource: postgresql_database
    then: deny
    because: It is a database, or part of one, and its data is deleted with it.

  - resource:
      - postgresql_extension
      - postgresql_schema
    if: old.drop_cascade == true
    then: deny
    because: With `drop_cascade`, the tables and columns that depend on it are dropped with it.

  - resource:
      - postgresql_physical_replication_slot
      - postgresql_replication_slot
    then: deny
    because: The changes that its consumer has not read yet are lost with it.
