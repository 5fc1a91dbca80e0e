rules:
  # A state has the rendered `manifest` only under the provider's experiment of that name. Otherwise the values must tell,
  # so a chart that makes a claim by default is not seen.
  - resource: helm_release
    if: >-
      pluck(old, "manifest").exists(text, text.contains("\"PersistentVolumeClaim\"")) ||
      pluck(old, "set").exists(item,
        item.value == "true" && item.name.matches(r"(^|\.)(persistence|persistentVolume)\.enabled$")) ||
      pluck(old, ["metadata.values", "values"]).exists(text,
        true in pluck(parse(text), [
          "persistence.enabled", "*.persistence.enabled", "*.*.persistence.enabled",
          "persistentVolume.enabled", "*.persistentVolume.enabled", "*.*.persistentVolume.enabled"]))
    then: deny
    because: The release keeps data on volumes, and an uninstall deletes the claims that its chart made.

  - resource: "kubernetes:helm.sh/v3:Release"
    if: >-
      pluck(old, "resourceNames").exists(names, "PersistentVolumeClaim/v1" in names) ||
      true in pluck(old, ["values.persistence.enabled", "values.*.persistence.enabled"])
    then: deny
    because: The release keeps data on volumes, and an uninstall deletes the claims that its chart made.
