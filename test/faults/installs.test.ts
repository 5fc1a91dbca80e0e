import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith, run, snapshot, spandrel } from "../support/cli.js";
import { realRelease, writePackedMirror } from "../support/registry.js";
import { CLI, scratchDir } from "../support/tools.js";

const PROJECT = {
  "Pulumi.yaml": "name: story\nruntime: nodejs\n",
  "spandrel.yaml": "providers:\n  time:\n    source: hashicorp/time\n",
};

async function emptyCache() {
  const mirror = scratchDir();
  writePackedMirror(mirror, [await realRelease("time")]);
  return { SPANDREL_MIRROR: mirror, SPANDREL_CACHE_DIR: scratchDir() };
}

/** A limit on the size of files makes writes fail partway, as a full disk does, and needs no root. */
const installWithin = (blocks, dir, env) =>
  run(dir, "sh", ["-c", `ulimit -f ${blocks}; exec "$@"`, "sh", process.execPath, CLI, "install"], env);

test("an install that runs out of room says where, leaves nothing, and works once there is room", async () => {
  const [dir, other, env] = [folderWith(PROJECT), folderWith(PROJECT), await emptyCache()];
  const before = snapshot(dir);

  expect(await installWithin(2000, dir, env)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(`no room left for the cache ${env.SPANDREL_CACHE_DIR}`),
  });
  expect(readdirSync(join(env.SPANDREL_CACHE_DIR, "staging"))).toEqual([]);
  expect(snapshot(dir)).toEqual(before);

  // With the cache filled, it is the project that has no room.
  expect((await spandrel(other, ["install"], env)).status).toBe(0);
  expect(await installWithin(2, dir, env)).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/cannot write .*Nothing was changed/s),
  });
  expect(snapshot(dir)).toEqual(before);

  expect((await spandrel(dir, ["install"], env)).status).toBe(0);
  expect(snapshot(dir)).toEqual(snapshot(other));
});

test("installs at once, in one project and in another, leave what a single one would", async () => {
  const [dir, other, env] = [folderWith(PROJECT), folderWith(PROJECT), await emptyCache()];
  const runs = await Promise.all([dir, dir, dir, other].map((cwd) => spandrel(cwd, ["install"], env)));
  expect(runs.map(({ status, stderr }) => status && stderr)).toEqual([0, 0, 0, 0]);
  expect(snapshot(dir)).toEqual(snapshot(other));
});
