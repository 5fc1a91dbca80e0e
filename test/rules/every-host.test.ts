// A rule file that would guard nothing is refused in the same words by every way in.
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { spandrel } from "../support/cli.js";
import { FAILING, stackWith } from "../support/stack.js";
import { INIT, moduleWith, ok, requiring, said } from "../support/terraform.js";
import { projectWith } from "../wrap/engine.js";

const PROVIDERS = "providers:\n  random:\n    source: hashicorp/random\n    version: 3.9.0\n";
const file = (resource, more = "") =>
  `${PROVIDERS}rules:\n  - resource: ${resource}\n    change: length\n    then: deny\n${more}`;
const SOUND = file("random_pet");

/** The files, what is said of them, and the hosts that cannot know. */
const CASES = [
  [
    { "spandrel.yaml": SOUND.replaceAll(/^(rules| {2}- | {4}change| {4}then)/gm, "  $1") },
    ":5: `providers.rules` is indented under",
  ],
  [{ "spandrel.yaml": file("random_pet, random_id") }, "Write `resource: [random_pet, random_id]`"],
  [{ "spandrel.yaml": file("random:index/pet:Pet") }, "Write `random_pet`"],
  [{ "spandrel.yaml": SOUND, "spandrel.yml": SOUND }, "read from spandrel.yaml. Move what"],
  // A wrapper does not start the bridged provider, whose own plugin refuses the same run.
  [{ "spandrel.yaml": file("random_pet", '    if: old.length == "2"\n') }, "Write `old.length == 2`", "wrap"],
];

test("exec, the bridge, wrap, rules check and doctor refuse alike", async () => {
  const module = moduleWith("tofu", { "main.tf": `${requiring("random")}resource "random_pet" "it" {}` });
  ok(await module.plain(INIT));
  const stack = await stackWith({ providers: ["hashicorp/random 3.9.0"] });
  const wrapped = projectWith();
  ok(await wrapped.spandrel("wrap depot"));

  const failure = (ran) => (ran.status === 0 ? "it passed" : said(ran));
  const hosts = {
    exec: async () => failure(await module.exec(["plan"])),
    check: async () => failure(await spandrel(stack.dir, ["rules", "check"])),
    doctor: async () => failure(await spandrel(module.dir, ["doctor"])),
    bridge: async () => {
      const { ok, text } = await stack.preview(({ random }) => void new random.Pet("it"), FAILING);
      return ok ? "it passed" : text;
    },
    wrap: async () =>
      (await wrapped.launch()).configure().then(
        () => "it passed",
        ({ message }) => message,
      ),
  };
  const dirs = [module.dir, stack.dir, wrapped.dir];
  for (const [files, message, exempt] of CASES) {
    for (const dir of dirs) {
      rmSync(join(dir, "spandrel.yml"), { force: true });
      for (const [name, text] of Object.entries(files)) writeFileSync(join(dir, name), text);
    }
    for (const [host, run] of Object.entries(hosts))
      if (host !== exempt) expect.soft(await run(), host).toContain(message);
  }
});
