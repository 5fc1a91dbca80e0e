rules:
  - resource: helm_release
    change: [set, values]
    if: >-
      pluck(old, "set").exists(o,
        o.value == "true" && o.name.matches(r"(^|\.)(persistence|persistentVolume)\.enabled$") &&
        pluck(new, "set").exists(n, n.name == o.name && n.value == "false")) ||
      ["persistence.enabled", "*.persistence.enabled", "persistentVolume.enabled", "*.persistentVolume.enabled"].exists(path,
        true in pluck(pluck(old, "values").map(text, parse(text)), path) &&
        size(pluck(pluck(new, "values").map(text, parse(text)), path).filter(on, on == false)) >
          size(pluck(pluck(old, "values").map(text, parse(text)), path).filter(on, on == false)) &&
        size(pluck(pluck(new, "values").map(text, parse(text)), path).filter(on, on == true)) <
          size(pluck(pluck(old, "values").map(text, parse(text)), path).filter(on, on == true)))
    then: forbid
    because: Persistence is turned off, and the upgrade deletes the claims that the chart no longer makes.
