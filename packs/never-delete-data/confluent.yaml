rules:
  - resource:
      - confluent_flink_materialized_table
      - confluent_kafka_cluster
      - confluent_kafka_mirror_topic
      - confluent_kafka_topic
      - confluent_ksql_cluster
    then: deny
    because: Its messages are deleted with it.

  - resource:
      - confluent_schema_registry_dek
      - confluent_schema_registry_kek
    then: deny
    because: A key or secret cannot be made again, and what it protects is lost with it.

  - resource: confluent_schema
    if: old.hard_delete == true
    then: deny
    because: Messages that were written with it can no longer be read.

  - resource: confluent_environment
    then: deny
    because: All that is in it goes with it, also what no plan shows.
