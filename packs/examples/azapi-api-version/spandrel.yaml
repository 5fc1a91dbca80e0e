include: spandrel/packs/azapi-api-version.yaml
