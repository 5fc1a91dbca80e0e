# The policy of the whole repository.
inherited: true
rules:
  - resource: local_sensitive_file
    then: warn # to enforce it, write `deny`
    because: It holds a team's records.
