# Denies every delete of what holds data, and of the containers and keys that take it with them: a replacement, a removed
# block and a destroy alike. To let one delete through, use `--allow ADDRESS`. To exempt a resource for good, put a
# `then: allow` rule for it in spandrel.yaml.
#
# What the configuration can make again is not listed: a bucket's policy and objects, a key's alias, a secret's version,
# a cluster's instances, a DNS record. Nor are virtual machines, though their own disks go with them.
include:
  - spandrel/packs/never-delete-data/aws.yaml
  - spandrel/packs/never-delete-data/azurerm.yaml
  - spandrel/packs/never-delete-data/google.yaml
  - spandrel/packs/never-delete-data/aws-native.yaml
  - spandrel/packs/never-delete-data/azure-native.yaml
  - spandrel/packs/never-delete-data/cloudflare.yaml
  - spandrel/packs/never-delete-data/confluent.yaml
  - spandrel/packs/never-delete-data/databricks.yaml
  - spandrel/packs/never-delete-data/digitalocean.yaml
  - spandrel/packs/never-delete-data/github.yaml
  - spandrel/packs/never-delete-data/gitlab.yaml
  - spandrel/packs/never-delete-data/hcloud.yaml
  - spandrel/packs/never-delete-data/helm.yaml
  - spandrel/packs/never-delete-data/kafka.yaml
  - spandrel/packs/never-delete-data/keycloak.yaml
  - spandrel/packs/never-delete-data/kubernetes.yaml
  - spandrel/packs/never-delete-data/mongodbatlas.yaml
  - spandrel/packs/never-delete-data/mysql.yaml
  - spandrel/packs/never-delete-data/oci.yaml
  - spandrel/packs/never-delete-data/postgresql.yaml
  - spandrel/packs/never-delete-data/snowflake.yaml
  - spandrel/packs/never-delete-data/vault.yaml
