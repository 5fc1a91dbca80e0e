// What the upgrade tests share.
import { generateKeyPairSync } from "node:crypto";
import { appendFileSync, chmodSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { run } from "../support/cli.js";
import { fixtureBinary, ROOT } from "../support/tools.js";

export const PROJECT = { "Pulumi.yaml": "name: story\nruntime: nodejs\n" };

export const CERT = {
  privateKeyPem: generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({ type: "pkcs8", format: "pem" }),
  validityPeriodHours: 48,
  allowedUses: ["server_auth"],
};

export const lockOf = (dir, name) => parse(readFileSync(join(dir, "spandrel.lock"), "utf8")).providers[name];

export function editConfig(dir, from, to) {
  const path = join(dir, "spandrel.yaml");
  writeFileSync(path, readFileSync(path, "utf8").replace(from, to));
}

/** Gives the last provider in spandrel.yaml these `shapes`. */
export const addShapes = (dir, shapes) =>
  appendFileSync(join(dir, "spandrel.yaml"), `    shapes: ${JSON.stringify(shapes)}\n`);

/** What `tsc --strict` finds in a program, against the SDKs that the project has now. */
export async function typeErrors(dir, source) {
  writeFileSync(join(dir, "program.ts"), source);
  const options = ["--strict", "--noEmit", "--skipLibCheck", "--target", "es2020", "--module", "nodenext"];
  const nodeTypes = ["--typeRoots", join(ROOT, "node_modules", "@types"), "--types", "node"];
  const tsc = join(ROOT, "node_modules", "typescript", "bin", "tsc");
  const { stdout, stderr } = await run(dir, process.execPath, [tsc, ...options, ...nodeTypes, "program.ts"]);
  return stdout + stderr;
}

/** The same source as a program to run. It imports SDKs from `./sdks/NAME`, and exports its outputs. */
export async function programOf(source) {
  const { transform } = await import("esbuild");
  const { code } = await transform(source, { loader: "ts", format: "cjs" });
  return (sdks) => {
    const module = { exports: {} };
    new Function("module", "require", code)(module, (path) => sdks[path.split("/").at(-1)]);
    return { ...module.exports };
  };
}

/** Writes a version of the fixture provider `mimic` whose `mimic_thing` has these fields, and returns its path. */
export function mimicVersion(dir, version, fields) {
  const schema = join(dir, `mimic-${version}.json`);
  writeFileSync(schema, JSON.stringify({ protocol: 6, resources: [{ type: "mimic_thing", sdk: "bare", fields }] }));
  const binary = join(dir, `terraform-provider-mimic_v${version}`);
  writeFileSync(binary, `#!/bin/sh\nMIMIC_SCHEMA='${schema}' exec '${fixtureBinary("mimic")}'\n`);
  chmodSync(binary, 0o755);
  return binary;
}

/** How many of a run's messages have this phrase. The CLI prints each more than once. */
export const timesIn = ({ events }, phrase) =>
  events.filter(({ diagnosticEvent }) => diagnosticEvent?.message.includes(phrase)).length;
