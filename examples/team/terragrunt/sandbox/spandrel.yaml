rules:
  - resource: local_sensitive_file
    then: allow
    because: The sandbox holds only made-up records.
