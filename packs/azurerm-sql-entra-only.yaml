# azurerm refuses to plan a password for a SQL server that is Entra-only, even where the same edit ends that. This
# replaces the server instead, WHICH DELETES ITS DATABASES. The opposite switch stays an ordinary update.
rules:
  - resource: azurerm_mssql_server
    # The login replaces in any case. Naming it keeps a later `deny` from standing in the way.
    change: [administrator_login_password, administrator_login]
    if: >-
      old.azuread_administrator.exists(admin, admin.azuread_authentication_only == true) &&
      !new.azuread_administrator.exists(admin, admin.azuread_authentication_only == true) &&
      has(new.administrator_login_password) && new.administrator_login_password != old.administrator_login_password
    then: replace
    because: The provider cannot move an Entra-only server to a SQL login in place.
