providers:
  local:
    source: hashicorp/local
    version: "~> 2.9"

rules:
  - resource: local_sensitive_file
    if: workspace == "sandbox"
    then: allow
    because: The sandbox holds only made-up records.
