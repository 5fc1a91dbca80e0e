# azapi keeps an API version in `type`, after the `@`. Changing it replaces an azapi_resource_action, and an action
# with `when = "destroy"` runs when its resource is deleted.
rules:
  - resource: azapi_resource_action
    change: type
    # Azure ignores the case of a resource type.
    if: >-
      old.when == "destroy" && new.when == "destroy" &&
      old.type.split("@")[0].lowerAscii() == new.type.split("@")[0].lowerAscii()
    then: keep
    because: Only the API version moved, and the action has not run yet.
