rules:
  - resource: gitlab_project
    if: old.archive_on_destroy != true
    then: deny
    because: Its code, issues and history are deleted with it.

  - resource: gitlab_group
    then: deny
    because: All that is in it goes with it, also what no plan shows.

  - resource: gitlab_user
    then: deny
    because: The projects and snippets that the user owns are deleted too.
