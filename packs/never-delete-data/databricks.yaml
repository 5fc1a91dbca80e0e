rules:
  - resource:
      - databricks_catalog
      - databricks_database_instance
      - databricks_metastore
      - databricks_postgres_branch
      - databricks_postgres_database
      - databricks_postgres_project
      - databricks_schema
    then: deny
    because: It is a database, or part of one, and its data is deleted with it.

  - resource: databricks_sql_table
    if: >-
      !(old.table_type in ["VIEW", "EXTERNAL"])
    then: deny
    because: It is a database, or part of one, and its data is deleted with it.

  - resource: databricks_volume
    if: old.volume_type != "EXTERNAL"
    then: deny
    because: It is a disk or file system, and its files are deleted with it.

  - resource: databricks_pipeline
    then: deny
    because: The tables that it fills are deleted with it.

  - resource:
      - databricks_mlflow_experiment
      - databricks_mlflow_model
      - databricks_registered_model
    then: deny
    because: Its runs or versions are deleted with it.

  - resource: databricks_secret_scope
    then: deny
    because: A key or secret cannot be made again, and what it protects is lost with it.

  - resource: databricks_mws_workspaces
    then: deny
    because: All that is in it goes with it, also what no plan shows.
