# The provider replaces an action for `type`, `resource_id` and `action`.
tests:
  - name: an API version bump is kept
    resource: azapi_resource_action
    old: &action { type: Microsoft.Sql/servers@2022-05-01, resource_id: /servers/a, method: DELETE, when: destroy }
    new: { <<: *action, type: Microsoft.Sql/servers@2023-08-01 }
    expect: keep
  - name: so is another letter case of the type, beside an edit in place
    resource: azapi_resource_action
    old: *action
    new: { <<: *action, type: microsoft.sql/SERVERS@2022-05-01, method: POST }
    forces: [type, resource_id, action]
    expect: keep
  - name: another type is left to the provider
    resource: azapi_resource_action
    old: *action
    new: { <<: *action, type: Microsoft.Web/sites@2022-05-01 }
    expect: none
  - name: another resource is left to the provider, even with a bump
    resource: azapi_resource_action
    old: *action
    new: { <<: *action, type: Microsoft.Sql/servers@2023-08-01, resource_id: /servers/b }
    expect: none
  - name: another action is left to the provider
    resource: azapi_resource_action
    old: *action
    new: { <<: *action, action: stop }
    expect: none
  - name: an action that ran at apply runs again
    resource: azapi_resource_action
    old: { <<: *action, when: apply }
    new: { <<: *action, when: apply, type: Microsoft.Sql/servers@2023-08-01 }
    expect: none
  - name: a destroy still runs the action
    resource: azapi_resource_action
    old: *action
    expect: none
