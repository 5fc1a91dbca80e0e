rules:
  - resource: vault_mount
    then: deny
    because: All the secrets and keys under its path are deleted with it.

  - resource: vault_namespace
    then: deny
    because: All that is in it goes with it, also what no plan shows.

  - resource:
      - vault_generic_secret
      - vault_keymgmt_key
      - vault_kmip_secret_backend
      - vault_kv_secret
      - vault_kv_secret_v2
      - vault_pki_secret_backend_intermediate_cert_request
      - vault_pki_secret_backend_key
      - vault_pki_secret_backend_root_cert
      - vault_ssh_secret_backend_ca
      - vault_transform_transformation
      - vault_transit_secret_backend_key
    then: deny
    because: A key or secret cannot be made again, and what it protects is lost with it.

  - resource: vault_auth_backend
    then: deny
    because: The roles, users and tokens of the auth method are deleted with it.
