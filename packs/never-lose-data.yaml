# All of never-delete-data.yaml, and the losses that a plan does not call a delete. It forbids an update or a create that
# destroys data, at once or by an expiry, and warns of one that only takes a safety net away. To let one change through,
# use `--allow-change ADDRESS`.
include:
  - spandrel/packs/never-lose-data/protection.yaml
  - spandrel/packs/never-delete-data.yaml
  - spandrel/packs/never-lose-data/aws.yaml
  - spandrel/packs/never-lose-data/azurerm.yaml
  - spandrel/packs/never-lose-data/google.yaml
  - spandrel/packs/never-lose-data/helm.yaml
