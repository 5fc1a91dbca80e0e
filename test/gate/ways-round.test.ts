// A wrapper that reaches Pulumi by another way than the PATH that it is given, and a Pulumi that is newer than Spandrel.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { gated } from "../support/gate.js";
import { CLI, currentPulumi, toolPath } from "../support/tools.js";
import { depotStack, server } from "../wrap/depot.js";

function script(stack, name, text) {
  writeFileSync(join(stack.dir, name), `#!/bin/sh\n${text}\n`, { mode: 0o755 });
  return join(stack.dir, name);
}

test.each([
  ["oldest", () => toolPath("pulumi")],
  ["current", currentPulumi],
])("a script that puts the %s Pulumi first on PATH deletes nothing, and is told the way", async (_, binary) => {
  const stack = await depotStack({ binary: binary() });
  await stack.up(() => [server("vault", {}), server("spare", {})].length);
  stack.rules("  - { address: vault, then: deny }");
  stack.writes();
  const run = (text) =>
    gated(stack, [], undefined, { binary: script(stack, "ci.sh", `PATH='${dirname(binary())}':$PATH\n${text}`) });

  const round = await run("pulumi stack ls && pulumi destroy --yes --skip-preview --continue-on-error");
  expect(round.ok).toBe(false);
  expect(round.stdout).toContain("test*");
  expect(round.text).toContain("put `spandrel exec --` in front of it");
  expect(round.text).not.toContain("panic");
  expect(stack.writes()).toEqual([]);
  expect(readdirSync(join(stack.dir, "backend"), { recursive: true }).join("\n")).not.toMatch(/locks.*\.json$/m);

  const { urn } = stack.resources().spare;
  const through = await run(`'${process.execPath}' '${CLI}' exec -- pulumi destroy --yes --target '${urn}'`);
  expect([through.status, stack.writes()], through.text).toEqual([0, ["delete spare"]]);
  expect(through.stderr).toBe("");
});

test("a flag that only a newer `up` has goes to the update alone", async () => {
  const stack = await depotStack();
  stack.rules("  - { address: vault, then: deny }");
  const binary = script(
    stack,
    "pulumi",
    `[ "$*" = "up --help" ] && echo '      --novel string   A new thing' && exit
echo "$*" >> calls
for word; do shift; [ "$word" = --novel=x ] || set -- "$@" "$word"; done
exec '${toolPath("pulumi")}' "$@"`,
  );
  const ran = await gated(stack, ["up", "--novel", "x", "--yes"], () => server("web", {}), { binary });
  expect([ran.status, stack.writes()], ran.text).toEqual([0, ["create web"]]);
  expect(readFileSync(join(stack.dir, "calls"), "utf8").match(/^\w+(?= .*--novel=x)/gm)).toEqual(["up"]);
});
