import * as local from "@pulumi/local";
import * as pulumi from "@pulumi/pulumi";
import * as random from "@pulumi/random";

const length = new pulumi.Config().getNumber("passwordLength") ?? 24;

const user = new random.Pet("user", { separator: "_" });
const password = new random.Password("password", { length, special: false });

const settings = new local.SensitiveFile("settings", {
  filename: "out/database.env",
  content: pulumi.interpolate`PGUSER=${user.id}\nPGPASSWORD=${password.result}\n`,
  filePermission: "0600",
});

export const userName = user.id;
export const settingsFile = settings.filename;
