include: spandrel/packs/protect-data.yaml
