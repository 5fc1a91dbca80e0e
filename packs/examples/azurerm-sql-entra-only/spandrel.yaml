# With the guard after it, to show which replacements the pack lets through.
include: [spandrel/packs/azurerm-sql-entra-only.yaml, spandrel/packs/protect-data.yaml]
