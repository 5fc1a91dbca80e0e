rules:
  - resource: github_repository
    if: old.archive_on_destroy != true
    then: deny
    because: Its code, issues and history are deleted with it.

  - resource: github_enterprise_organization
    then: deny
    because: All that is in it goes with it, also what no plan shows.
