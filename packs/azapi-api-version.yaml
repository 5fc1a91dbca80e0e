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

  # `resource_id` and `action` replace it too, also when they are only unknown at plan time and come out the same.
  - resource: azapi_resource_action
    change: resource_id
    if: old.when == "destroy" && new.when == "destroy" && old.resource_id == new.resource_id
    then: keep
    because: It is still about the same resource, and the action has not run yet.

  - resource: azapi_resource_action
    change: action
    if: old.when == "destroy" && new.when == "destroy" && old.action == new.action
    then: keep
    because: It is still the same action, and it has not run yet.
