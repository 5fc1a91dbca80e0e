// Each engine as the random stories drive it. `run` resolves with `{ ok, text, writes }`, a write being `[operation, id]`.
import { appendFileSync, existsSync } from "node:fs";
import { join } from "node:path";
import { gated } from "../support/gate.js";
import { FAILING } from "../support/stack.js";
import { APPLY, INIT, moduleWith, ok, requiring, said } from "../support/terraform.js";
import { currentPulumi, toolPath } from "../support/tools.js";
import { guardsFor, tagsOf } from "./programs.js";
import { HOSTS } from "./pulumi-hosts.js";

const addressOf = (label) => `fixture_thing.${label}`;

export function blockOf(resource, program) {
  const { label, name, zone, parent, createFirst, movedFrom } = resource;
  const above = program.find((each) => each.name === parent);
  const place = above ? `join("-", ["${zone}", ${addressOf(above.label)}.id])` : `"${zone}"`;
  const moved = movedFrom ? `moved {\n from = ${addressOf(movedFrom)}\n to = ${addressOf(label)}\n}\n` : "";
  return `resource "fixture_thing" "${label}" {
  name = "${name}"
  zone = ${place}
  tags = ${JSON.stringify(tagsOf(resource))}
  lifecycle { create_before_destroy = ${createFirst} }
}\n${moved}`;
}

async function terraform(engine, dice) {
  const files = { "main.tf": requiring("fixture"), "spandrel.yaml": guardsFor("fixture_thing") };
  const module = moduleWith(engine, files, { FIXTURE_IDS: "" });
  ok(await module.plain(INIT));
  const objects = () =>
    (existsSync(join(module.dir, "terraform.tfstate"))
      ? JSON.parse(module.read("terraform.tfstate")).resources
      : []
    ).flatMap(({ name, instances }) =>
      instances.map(({ attributes }) => ({ label: name, id: attributes.id, side: attributes.tags.side })),
    );

  async function run(program, allowed, more = {}) {
    module.write("main.tf", requiring("fixture") + program.map((each) => blockOf(each, program)).join(""));
    const some = () => addressOf(dice.pick(program).label);
    if (objects().length > 0 && dice.percent(10)) await module.plain(["taint", addressOf(dice.pick(objects()).label)]);
    const flags =
      program.length === 0
        ? []
        : dice.pick([[], [], [], [`-replace=${some()}`], [`-target=${some()}`], ["-refresh=false"], ["-destroy"]]);
    const env = { SPANDREL_ALLOW: allowed.map(addressOf).join("\n"), ...more };
    const viaFile = async (plan) => {
      const planned = await plan(["plan", "-out=saved", ...flags], env);
      return planned.status === 0 ? module.exec(["apply", "saved", "-no-color"], env) : planned;
    };
    const ran = await dice.pick([
      () => module.exec([...APPLY, ...flags], env),
      () => module.exec(APPLY, { ...env, TF_CLI_ARGS_apply: flags.join(" ") }),
      () => viaFile(module.plain),
      () => viaFile(module.exec),
    ])();
    const writes = module.takeLog().map(({ operation, values }) => [operation, values.id]);
    return { ok: ran.status === 0, isGated: true, text: said(ran), writes };
  }
  return { objects, run };
}

async function pulumi(host, dice) {
  const { open, type, declare, takeWrites } = HOSTS[host];
  const binary = host === "bridge" ? currentPulumi() : toolPath("pulumi");
  const stack = await open(binary);
  appendFileSync(join(stack.dir, "spandrel.yaml"), `\n${guardsFor(type)}`);
  const stored = () =>
    (JSON.parse(stack.stateText()).checkpoint.latest?.resources ?? []).filter((each) => each.outputs?.tags);
  const objects = () =>
    stored().map(({ urn, id, outputs }) => ({ label: urn.split("::").at(-1), id, side: outputs.tags.side }));

  async function run(program, allowed, more?) {
    const inline = (sdks) => {
      const made = new Map();
      for (const resource of program) {
        const { label, name, zone, parent, createFirst, movedFrom } = resource;
        const place = made.get(parent)?.id.apply((id) => `${zone}-${id}`) ?? zone;
        const options = { deleteBeforeReplace: !createFirst, aliases: movedFrom ? [{ name: movedFrom }] : [] };
        made.set(
          name,
          declare(sdks, label, { ...(host === "bridge" && { name }), zone: place, tags: tagsOf(resource) }, options),
        );
      }
    };
    const some = () => dice.pick(stored()).urn;
    const args =
      stored().length === 0 ? [] : dice.pick([[], [], [], ["--replace", some()], ["--refresh"], ["destroy"]]);
    const isDestroy = args[0] === "destroy";
    // A wrapped plugin is not told of an alias, so only the gate sees that move.
    const isGated =
      more !== undefined || dice.percent(50) || (host === "wrap" && program.some(({ movedFrom }) => movedFrom));
    const plain = { ...FAILING, env: { SPANDREL_ALLOW: allowed.join("\n") } };
    const ran = await (isGated
      ? gated(stack, [...(isDestroy ? [] : ["up"]), ...args, "--yes"], isDestroy ? undefined : inline, {
          binary,
          allow: allowed,
          env: more,
        })
      : isDestroy
        ? stack.destroy(plain)
        : stack.up(inline, { ...plain, args }));
    return {
      ok: ran.ok,
      isGated,
      text: ran.text,
      writes: takeWrites(stack).map(([operation, , id]) => [operation, id]),
    };
  }
  return { objects, run };
}

export const ENGINES = {
  tofu: (dice) => terraform("tofu", dice),
  terraform: (dice) => terraform("terraform", dice),
  bridge: (dice) => pulumi("bridge", dice),
  wrap: (dice) => pulumi("wrap", dice),
};
