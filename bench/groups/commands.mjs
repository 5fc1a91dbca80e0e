// What is done with the whole of aws outside a run.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { folderWith } from "../folder.mjs";
import { measure, spandrel } from "../measure.mjs";
import { moduleWith } from "../module.mjs";
import { peerSchema } from "../peer.mjs";
import { stackWith } from "../stack.mjs";

const VERSION = "6.46.0";
const TOKEN = "aws:index/s3Bucket:S3Bucket";
const EARLIER = "5.100.0";

async function addWithEmptyCache() {
  const cwd = folderWith({ "Pulumi.yaml": "name: bench\nruntime: nodejs\n" });
  const added = await spandrel(["add", "hashicorp/aws", VERSION], { cwd, env: { SPANDREL_CACHE_DIR: folderWith() } });
  if (!existsSync(join(cwd, "sdks/aws/resources/S3Bucket.json"))) throw new Error("`spandrel add` wrote no SDK");
  return added;
}

async function initAndDump() {
  const module = moduleWith("aws", VERSION);
  const init = await module.init();
  const dump = await module.tofu(["providers", "schema", "-json"], { proof: /"aws_s3_bucket"/ });
  return { seconds: init.seconds + dump.seconds };
}

export const add = ({ peer }) => ({
  sides: {
    spandrel: () => addWithEmptyCache,
    tofu: () => initAndDump,
    peer: () => () => peerSchema(peer, ["aws", VERSION], TOKEN),
  },
  rows: [
    {
      name: "add",
      work: "`spandrel add` of the whole of aws, from a mirror, with an empty cache",
      against: "`tofu init` and `tofu providers schema -json`",
      sides: ["spandrel", "tofu", "peer"],
      figure: "seconds",
      target: 2,
    },
  ],
});

const BY_HAND = `const { outputs } = require("./sdks/aws/resources/S3Bucket.json");
return new pulumi.CustomResource("${TOKEN}", "one", Object.fromEntries(outputs.map((name) => [name, undefined]))).__pulumiType;`;

export function sdk() {
  let adding;
  const loading = (body) => async () => {
    adding ??= stackWith({ provider: ["hashicorp/aws", VERSION], program: "" });
    const { dir } = await adding;
    // Pulumi would object, on exit, that the resource was never registered.
    const script = `const pulumi = require("@pulumi/pulumi");
console.log((() => { ${body} })());
process.removeAllListeners("exit").exit();`;
    return () => measure([process.execPath, "-e", script], { cwd: dir, proof: new RegExp(`^${TOKEN}$`, "m") });
  };
  const row = { figure: "seconds", target: 1.1 };
  return {
    // Each run is short, and the difference small.
    runsPerRepeat: 5,
    sides: {
      loaded: loading('return require("./sdks/aws").S3Bucket.__pulumiType;'),
      alone: loading(`return "${TOKEN}";`),
      constructed: loading('return new (require("./sdks/aws").S3Bucket)("one", {}).__pulumiType;'),
      byHand: loading(BY_HAND),
    },
    rows: [
      {
        ...row,
        name: "sdk",
        work: "Loading the aws SDK and one class of it",
        against: "loading `@pulumi/pulumi` alone",
        sides: ["loaded", "alone"],
      },
      {
        ...row,
        name: "sdk-new",
        work: "That, and constructing a resource",
        against: "the same resource without an SDK",
        sides: ["constructed", "byHand"],
      },
    ],
  };
}

export const diff = () => ({
  sides: {
    async spandrel() {
      const args = ["diff", `hashicorp/aws@${EARLIER}`, `hashicorp/aws@${VERSION}`];
      const run = () => spandrel(args, { cwd: folderWith(), proof: /aws_opsworks_stack/ });
      // The first run fills the cache.
      await run();
      return run;
    },
  },
  rows: [
    {
      name: "diff",
      work: `\`spandrel diff\` of aws ${EARLIER} and ${VERSION}, schemas cached`,
      sides: ["spandrel"],
      figure: "seconds",
      target: 10,
    },
  ],
});
