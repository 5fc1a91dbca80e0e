providers:
  random:
    source: hashicorp/random
    version: "~> 3.9"
  local:
    source: hashicorp/local
    version: "~> 2.9"

rules:
  - resource: random_password
    change: "*"
    then: deny
    because: The database already uses this password.
