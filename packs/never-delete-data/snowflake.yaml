rules:
  - resource:
      - snowflake_database
      - snowflake_hybrid_table
      - snowflake_iceberg_table
      - snowflake_postgres_instance
      - snowflake_schema
      - snowflake_table
    then: deny
    because: It is a database, or part of one, and its data is deleted with it.

  - resource: snowflake_stage_internal
    then: deny
    because: What it stores is deleted with it.

  # A stage with a URL only points at files elsewhere.
  - resource: snowflake_stage
    if: pluck(old, "url").all(url, url == "")
    then: deny
    because: What it stores is deleted with it.

  - resource: snowflake_image_repository
    then: deny
    because: What was pushed to it is deleted with it.

  - resource:
      - snowflake_account
      - snowflake_managed_account
    then: deny
    because: All that is in it goes with it, also what no plan shows.
