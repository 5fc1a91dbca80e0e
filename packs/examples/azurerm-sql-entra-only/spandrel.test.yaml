tests:
  - name: an Entra-only server is replaced to get a SQL login
    resource: azurerm_mssql_server
    old: &entra
      administrator_login: CloudSA1
      azuread_administrator: [{ azuread_authentication_only: true }]
    new: &login
      administrator_login: sadmin
      administrator_login_password: example
      azuread_administrator: []
    forces: &forces [name, location, resource_group_name, version, administrator_login]
    expect: replace
  - name: the opposite switch is an update
    resource: azurerm_mssql_server
    old: *login
    new: { <<: *entra, administrator_login: sadmin }
    forces: *forces
    expect: none
  - name: a new password on a server with a login is an update
    resource: azurerm_mssql_server
    old: *login
    new: { <<: *login, administrator_login_password: another }
    forces: *forces
    expect: none
  - name: with the password unchanged the provider plans it, so the guard has the last word
    resource: azurerm_mssql_server
    old: { <<: *entra, administrator_login_password: example }
    new: *login
    forces: *forces
    expect: deny
  - name: the switch does not get a new name past the guard
    resource: azurerm_mssql_server
    old: *entra
    new: { <<: *login, name: other }
    forces: *forces
    expect: deny
  - name: the switch does not get a new location past the guard
    resource: azurerm_mssql_server
    old: *entra
    new: { <<: *login, location: westus }
    forces: *forces
    expect: deny
  - name: the switch does not get a new resource_group_name past the guard
    resource: azurerm_mssql_server
    old: *entra
    new: { <<: *login, resource_group_name: other }
    forces: *forces
    expect: deny
  - name: the switch does not get a new version past the guard
    resource: azurerm_mssql_server
    old: *entra
    new: { <<: *login, version: "2.0" }
    forces: *forces
    expect: deny
