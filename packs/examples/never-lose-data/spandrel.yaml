include: spandrel/packs/never-lose-data.yaml
