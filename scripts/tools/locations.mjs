// Where set-up puts things, and the environment to run them in. Plain Node can import this.
import { existsSync, realpathSync } from "node:fs";
import { delimiter, dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { FIXTURE_VERSION, PROGRAMS, PROVIDERS } from "./pins.mjs";

export const ROOT = dirname(dirname(dirname(fileURLToPath(import.meta.url))));
export const CLI = join(ROOT, "dist", "cli.js");

// Conda writes a prefix's own path into its files, so checkouts that share .tools by a link must agree on that path.
const tools = join(ROOT, ".tools");
export const TOOLS = existsSync(tools) ? realpathSync(tools) : tools;
export const MIRROR = join(TOOLS, "mirror");

/** This machine as Terraform names it, such as linux_amd64. */
export const PLATFORM = `${process.platform}_${process.arch === "x64" ? "amd64" : process.arch}`;

export const prefixOf = (group) => join(TOOLS, "programs", group);

/** `TEST_PULUMI` names the folder of a Pulumi CLI to run in place of the oldest. */
const BIN_FOLDERS = [
  ...(process.env.TEST_PULUMI ? [resolve(ROOT, process.env.TEST_PULUMI)] : []),
  ...Object.keys(PROGRAMS).map((group) => join(prefixOf(group), "bin")),
];

/** The place of a binary in an unpacked filesystem mirror, whether or not it is there. */
export function mirrorPath(mirror, source, version) {
  const file = `terraform-provider-${source.split("/")[1]}_v${version}`;
  return join(mirror, "registry.terraform.io", source, version, PLATFORM, file);
}

function firstInstalled(what, paths) {
  const path = paths.find((candidate) => existsSync(candidate));
  if (!path) throw new Error(`${what} is not in ${TOOLS}. Run \`npm test\`, which installs the pinned tools.`);
  return path;
}

export function toolPath(name) {
  const candidates = BIN_FOLDERS.map((folder) => join(folder, name));
  return firstInstalled(name, candidates);
}

/** The binary of a real provider, by its short name. Without a version, the newest that is pinned. */
export function providerBinary(name, version) {
  const source = Object.keys(PROVIDERS).find((key) => key.endsWith(`/${name}`));
  const wanted = version ?? PROVIDERS[source]?.[0];
  if (!PROVIDERS[source]?.includes(wanted)) {
    const what = version ? `${name} ${version}` : name;
    throw new Error(`Provider ${what} is not pinned. Add it to scripts/tools/pins.mjs and run \`npm test\`.`);
  }
  return firstInstalled(`Provider ${name} ${wanted}`, [mirrorPath(MIRROR, source, wanted)]);
}

export function fixtureBinary(name) {
  return firstInstalled(`Fixture provider ${name}`, [mirrorPath(MIRROR, `spandrel/${name}`, FIXTURE_VERSION)]);
}

export const PULUMI_MODULE = join(ROOT, "test", "fixtures", "pulumi");
export const pulumiFolder = (group) => join(TOOLS, "pulumi", group);

/** A program that set-up builds from Pulumi's Go modules. */
export const pulumiProgram = (group, name) => firstInstalled(`${name} (${group})`, [join(pulumiFolder(group), name)]);

/** The current CLI. The `pulumi` on the tests' PATH is the oldest that Spandrel supports. */
export const currentPulumi = () => pulumiProgram("current", "pulumi");

/** Pulumi's Node SDK for inline programs. One process can hold only one, so a variable chooses it before any import. */
export const NODE_SDK = join(ROOT, "node_modules", process.env.TEST_NODE_SDK ?? "@pulumi/pulumi");

/**
 * Whatever compiles against Pulumi's modules uses this, and so shares one build. Optimizing all of it would double its
 * time. The standard library is optimized: it is small, and holds the runtime and the passphrase's key derivation.
 */
export const PULUMI_GO_ENV = {
  GOROOT: "",
  // The current Pulumi needs a newer Go than conda-forge has. Go fetches the one that go.mod names, as a module.
  GOTOOLCHAIN: "auto",
  GOWORK: "off",
  CGO_ENABLED: "0",
  GOFLAGS: "-trimpath -buildvcs=false '-gcflags=all=-N -l -dwarf=false' -gcflags=std=-dwarf=false",
};

/** The caller's environment with the tools first on PATH, and nothing that would look beyond loopback. */
export const TEST_ENV = {
  ...process.env,
  PATH: [...BIN_FOLDERS, process.env.PATH].join(delimiter),
  // Node would read these at each of the many starts, and loopback needs none.
  NODE_EXTRA_CA_CERTS: undefined,
  SPANDREL_MIRROR: MIRROR,
  SPANDREL_CACHE_DIR: join(TOOLS, "cache"),
  PULUMI_CONFIG_PASSPHRASE: "spandrel",
  TF_CLI_CONFIG_FILE: join(ROOT, "test", "fixtures", "empty.tfrc"),
  CHECKPOINT_DISABLE: "1",
  PULUMI_SKIP_UPDATE_CHECK: "true",
  PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION: "true",
  PULUMI_DISABLE_REGISTRY_RESOLVE: "true",
  AWS_EC2_METADATA_DISABLED: "true",
  ARM_USE_MSI: "false",
  ARM_USE_CLI: "false",
};
