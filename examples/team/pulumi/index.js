const pulumi = require("@pulumi/pulumi");
const { Store } = require("./store");

new Store("store", { folder: `out/${pulumi.getStack()}`, edition: new pulumi.Config().get("edition") ?? "1" });
