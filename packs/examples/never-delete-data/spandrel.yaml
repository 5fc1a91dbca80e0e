rules:
  # A project's own rules come first, so this one exempts from the pack.
  - address: module.scratch
    then: allow
include: spandrel/packs/never-delete-data.yaml
