rules:
  - resource: fixture_thing
    change: [zone, "tags.*"]
    if: old.name == "it"
    then: keep
