// What is done with the whole of aws outside a run.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { folderWith } from "../folder.mjs";
import { measure, spandrel } from "../measure.mjs";
import { moduleWith } from "../module.mjs";
import { peerSchema } from "../peer.mjs";
import { stackWith } from "../stack.mjs";

const VERSION = "6.46.0";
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
    peer: () => () => peerSchema(peer, ["aws", VERSION], "aws:index/s3Bucket:S3Bucket"),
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

export function sdk() {
  let adding;
  const loading = (construct) => async () => {
    adding ??= stackWith({ provider: ["hashicorp/aws", VERSION], program: "" });
    const { dir } = await adding;
    const script = `const pulumi = require("@pulumi/pulumi");\nconsole.log(${construct}.__pulumiType);\nprocess.exit();`;
    return () => measure([process.execPath, "-e", script], { cwd: dir, proof: /^aws:index\/s3Bucket:S3Bucket$/m });
  };
  return {
    // Each run is short, and the difference small.
    runsPerRepeat: 7,
    sides: {
      sdk: loading('new (require("./sdks/aws").S3Bucket)("one", {})'),
      alone: loading('new pulumi.CustomResource("aws:index/s3Bucket:S3Bucket", "one", {})'),
    },
    rows: [
      {
        name: "sdk",
        work: "Loading the aws SDK and using one class",
        against: "`@pulumi/pulumi` alone",
        sides: ["sdk", "alone"],
        figure: "seconds",
        target: 1.1,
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
