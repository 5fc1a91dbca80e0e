// Runs that no rule objects to, in surroundings that `exec` could spoil. test/guarded/harmless.test.ts has random ones.
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { folderWith, run } from "../support/cli.js";
import { EXEC, startJob } from "../support/shell.js";
import { APPLY, appliedModule, INIT, moduleWith, ok, refused, requiring, SLOWLY, said } from "../support/terraform.js";
import { MIRROR, scratchDir, TEST_ENV, toolPath } from "../support/tools.js";

const GATED = 'rules: [{ resource: fixture_thing, if: old.name == "guarded", then: deny }]';
const UNGATED = 'rules: [{ resource: fixture_thing, change: zone, if: old.name == "guarded", then: deny }]';

const things = (...names: string[]) =>
  requiring("fixture") + names.map((name) => `resource "fixture_thing" "${name}" { name = "${name}" }\n`).join("");

const writes = (module) => module.takeLog().map(({ operation, values }) => `${operation} ${values.name}`);

/** The variables with which this script stands in for a release of OpenTofu. `$real` is the one that the tests have. */
function standIn(module, script: string) {
  mkdirSync(join(module.dir, "bin"), { recursive: true });
  module.write("bin/tofu", `#!/bin/bash\nreal='${toolPath("tofu")}'\n${script}\n`);
  return { PATH: `${join(module.dir, "bin")}:${TEST_ENV.PATH}` };
}

test("a workspace that is selected while the prompt waits is left alone", async () => {
  const module = moduleWith("tofu", { "main.tf": things("a"), "spandrel.yaml": GATED });
  for (const args of [INIT, ["workspace", "new", "prod"], ["workspace", "new", "dev"]]) ok(await module.plain(args));
  const { child, output, ended } = module.start(["tofu", "apply"]);
  await expect.poll(() => output.text, SLOWLY).toContain("Enter a value");
  ok(await module.plain(["workspace", "select", "prod"]));
  child.stdin.end("yes\n");

  expect(await ended, output.text).toEqual([0, null]);
  expect(module.read("terraform.tfstate.d/dev/terraform.tfstate")).toContain("fixture_thing");
  expect(readdirSync(join(module.dir, "terraform.tfstate.d/prod"))).toEqual([]);
});

test("closing the terminal at the prompt applies nothing, and is no crash", async () => {
  const module = moduleWith("tofu", { "main.tf": things("a"), "spandrel.yaml": GATED });
  ok(await module.plain(INIT));
  const TMPDIR = scratchDir();
  const line = `trap '' HUP; '${EXEC.join("' '")}' tofu apply; echo $? > status`;
  const { child, output } = startJob(module.dir, ["script", "-qec", line, "/dev/null"], { ...module.env, TMPDIR });
  await expect.poll(() => output.text, SLOWLY).toContain("Enter a value");
  child.kill("SIGKILL");

  await expect.poll(() => existsSync(join(module.dir, "status")) && module.read("status"), SLOWLY).toMatch(/\n/);
  expect([module.read("status"), writes(module), readdirSync(TMPDIR)]).toEqual(["1\n", [], []]);
});

test("a script that ignores a hang-up finishes its apply when its terminal is closed", async () => {
  const objects = folderWith({ pause: "" });
  const env = { FIXTURE_DIR: objects, FIXTURE_PAUSE: "create" };
  const module = moduleWith("tofu", { "main.tf": things("a"), "spandrel.yaml": UNGATED }, env);
  ok(await module.plain(INIT));
  const line = `trap '' HUP; echo $$ > group; '${EXEC.join("' '")}' tofu apply -auto-approve; echo $? > status`;
  const { child, ended } = startJob(module.dir, ["script", "-qec", line, "/dev/null"], module.env);
  await expect.poll(() => existsSync(module.env.FIXTURE_LOG), SLOWLY).toBe(true);
  child.kill("SIGKILL");
  await ended;
  process.kill(-Number(module.read("group")), "SIGHUP");
  rmSync(join(objects, "pause"));

  await expect.poll(() => existsSync(join(module.dir, "status")) && module.read("status"), SLOWLY).toMatch(/\n/);
  expect([module.read("status"), module.read("terraform.tfstate")]).toEqual([
    "0\n",
    expect.stringContaining('"id":"a"'),
  ]);
});

test("a variable with a dash in its name reaches a wrapper's engine", async () => {
  const main = 'variable "my-name" { default = "lost" }\noutput "it" { value = var.my-name }';
  const module = moduleWith("tofu", { "main.tf": main, "spandrel.yaml": "max-deletes: 1" });
  ok(await module.wrapped(["env", "TF_VAR_my-name=kept", "tofu", ...APPLY]));
  expect(JSON.parse(module.read("terraform.tfstate")).outputs.it.value).toBe("kept");
});

test.each(["/dev/fd/3", "/proc/self/fd/11"])("%s reaches -backend-config and -var-file", async (path) => {
  const main = `${things()}terraform {\n backend "local" {}\n}\nvariable "a" {}\noutput "a" { value = var.a }\n`;
  const module = moduleWith("tofu", { "main.tf": main, "spandrel.yaml": path.endsWith("3") ? GATED : UNGATED });
  const given = (text, args) =>
    run(module.dir, "bash", [
      "-c",
      `exec "$@" ${path.split("/").at(-1)}< <(echo '${text}')`,
      "-",
      ...EXEC,
      "tofu",
      ...args,
    ]);
  ok(await given('path = "own.tfstate"', [...INIT, `-backend-config=${path}`]));
  ok(await given('a = "piped"', [...APPLY, `-var-file=${path}`]));
  expect(JSON.parse(module.read("own.tfstate")).outputs.a.value).toBe("piped");
});

test.each(["tofu", toolPath("tofu")])("a provisioner's own `%s init` has the user's mirror", async (program) => {
  const provisioner = `provisioner "local-exec" { command = "${program} -chdir=inner init" }`;
  const module = moduleWith("tofu", {
    "main.tf": `${things("a")}resource "terraform_data" "it" {\n ${provisioner}\n}\n`,
    "inner/main.tf": requiring("legacy"),
    "spandrel.yaml": UNGATED,
    "own.tfrc": `provider_installation {\n filesystem_mirror { path = "${MIRROR}" }\n}\n`,
  });
  ok(await module.plain(INIT));
  // If the mirror were lost, the engine would turn to a registry. This proxy keeps that on this machine.
  const proxy = createServer((socket) => socket.destroy()).listen(0, "127.0.0.1");
  onTestFinished(() => void proxy.close());
  await once(proxy, "listening");
  const offline = { HTTPS_PROXY: `http://127.0.0.1:${proxy.address().port}`, NO_PROXY: "", no_proxy: "" };
  ok(await module.exec(APPLY, { ...offline, TF_CLI_CONFIG_FILE: join(module.dir, "own.tfrc") }));
  expect(module.read("inner/.terraform.lock.hcl")).toContain("spandrel/legacy");
});

test("an option that is newer than Spandrel goes to the plan, and an unknown command runs where no gate is needed", async () => {
  const module = await appliedModule("tofu", { "main.tf": things("a", "guarded"), "spandrel.yaml": GATED });
  const newer = standIn(
    module,
    `echo "$*" >> calls; words=(); for word; do [[ $word = -new-* ]] || words+=("\${word/#roll-out/apply}"); done
    exec "$real" "\${words[@]}"`,
  );
  module.write("main.tf", things("guarded"));
  ok(await module.exec(["apply", "-new-switch", "-auto-approve", "-new-value=1"], newer));
  expect(writes(module)).toEqual(["delete a"]);
  expect(module.read("calls").match(/.*-new-.*/g)).toEqual([
    expect.stringMatching(/^plan -new-value=1 .* -new-switch$/),
  ]);

  module.write("main.tf", things("guarded", "b"));
  refused(await module.exec(["roll-out", "-auto-approve"], newer), "does not know `tofu roll-out`");
  module.write("spandrel.yaml", UNGATED);
  ok(await module.exec(["roll-out", "-auto-approve"], newer));
  module.write("main.tf", things("guarded", "b").replace('name = "guarded"', '\n name = "guarded"\n zone = "z"\n'));
  refused(await module.exec(["roll-out", "-auto-approve"], newer), /denied/i);
  expect(writes(module)).toEqual(["create b"]);
});

test("an object is forgotten where `show` starts no provider, as in OpenTofu 1.13", async () => {
  const rules = "rules: [{ address: fixture_thing.a, then: forget }]";
  const module = await appliedModule("tofu", { "main.tf": things("a"), "spandrel.yaml": rules });
  const unproxied = `TF_CLI_CONFIG_FILE='${TEST_ENV.TF_CLI_CONFIG_FILE}' exec "$real" "$@"`;
  module.write("main.tf", things());
  refused(await module.exec(APPLY, standIn(module, unproxied)), "does not reach its provider through Spandrel");
  ok(await module.exec(APPLY, standIn(module, `[ "$1" = show ] && ${unproxied}\nexec "$real" "$@"`)));
  expect([writes(module), JSON.parse(module.read("terraform.tfstate")).resources]).toEqual([[], []]);
});

test("the file of -json-into has the events of both steps, or the denial", async () => {
  const module = await appliedModule("tofu", { "main.tf": things("a", "guarded"), "spandrel.yaml": GATED });
  // The option came with OpenTofu 1.12.
  const newer = standIn(
    module,
    `words=(); for word; do [[ $word = -json-into=* ]] && into=\${word#*=} || words+=("$word"); done
    [ "$into" ] && exec "$real" "$1" -json "\${words[@]:1}" > "$into"
    exec "$real" "$@"`,
  );
  const events = () =>
    module
      .read("events")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
  const denial = { "@level": "error", diagnostic: { detail: expect.stringContaining("fixture_thing.guarded") } };
  module.write("main.tf", things());
  refused(await module.exec([...APPLY, "-json-into=events"], newer), "deny this plan");
  expect([events()[0], events().at(-1)]).toMatchObject([{ type: "version" }, denial]);
  ok(await module.plain(["plan", "-out=saved"]));
  refused(await module.exec(["apply", "-json-into=events", "saved"], newer), "deny");
  expect(events()).toMatchObject([denial]);

  module.write("main.tf", things("guarded"));
  ok(await run(module.dir, "mkfifo", ["pipe"]));
  const reader = run(module.dir, "sh", ["-c", "cat pipe > events"]);
  ok(await module.exec([...APPLY, "-json-into=pipe"], newer));
  await reader;
  const types = events().map(({ type }) => type);
  expect(types.filter((type) => /^(version|planned_change|apply_complete)$/.test(type))).toEqual([
    "version",
    "planned_change",
    "apply_complete",
  ]);
});

test("a plan that is longer than the longest string is checked", async () => {
  const module = await appliedModule("tofu", { "main.tf": things("guarded"), "spandrel.yaml": GATED });
  const padded = standIn(
    module,
    `[ "$1" = show ] || exec "$real" "$@"
    printf '{"padding": ['; yes "\\"$(printf %0100000d 0)\\"," | head -n 6000; printf '0],'; "$real" "$@" | cut -c 2-`,
  );
  module.write("main.tf", things());
  const ran = await module.exec(APPLY, padded);
  expect([ran.status, said(ran), writes(module)]).toEqual([
    1,
    expect.stringContaining("--allow fixture_thing.guarded"),
    [],
  ]);
});
