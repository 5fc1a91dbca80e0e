rules:
  - resource:
      - keycloak_custom_user_federation
      - keycloak_ldap_user_federation
      - keycloak_realm
    then: deny
    because: Its users and their credentials are deleted with it.

  - resource: keycloak_user
    then: deny
    because: The user's credentials are deleted, and a new user gets another ID.

  - resource:
      - keycloak_realm_keystore_aes_generated
      - keycloak_realm_keystore_ecdsa_generated
      - keycloak_realm_keystore_hmac_generated
      - keycloak_realm_keystore_rsa_generated
    then: deny
    because: A key or secret cannot be made again, and what it protects is lost with it.
