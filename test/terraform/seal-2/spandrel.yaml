include: spandrel/packs/never-delete-data.yaml
rules:
  - resource: fixture_thing
    change: zone
    then: keep
  - address: fixture_thing.audit
    then: forget
