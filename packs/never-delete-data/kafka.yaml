rules:
  - resource: kafka_topic
    then: deny
    because: Its messages are deleted with it.
