rules:
  - resource: mysql_database
    then: deny
    because: It is a database, or part of one, and its data is deleted with it.
