// The same as ../modules/store, as a component.
const { basename } = require("node:path");
const local = require("@pulumi/local");
const pulumi = require("@pulumi/pulumi");

exports.Store = class extends pulumi.ComponentResource {
  constructor(name, { folder, edition }) {
    super("team:index:Store", name);
    const records = new local.SensitiveFile(
      `${name}-records`,
      { filename: `${folder}/records-${edition}`, content: "confidential" },
      { parent: this },
    );
    new local.File(
      `${name}-settings`,
      { filename: `${folder}/settings`, content: records.filename.apply(basename) },
      { parent: this, deleteBeforeReplace: true },
    );
    this.registerOutputs();
  }
};
