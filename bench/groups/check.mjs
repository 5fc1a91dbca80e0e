// `spandrel check` of a large plan. An engine would take many minutes to make one, so it is written here.
import { folderWith } from "../folder.mjs";
import { spandrel } from "../measure.mjs";
import { count } from "../table.mjs";

const TYPE = "aws_db_instance";
const COMPUTED = ["id", "arn", "endpoint", "status"];
const SETTINGS = Array.from({ length: 12 }, (_, index) => [`setting_${index}`, index % 2 ? index : `value ${index}`]);

/** The benchmark measures only a command that succeeds, so nothing is denied. */
const RULES = `rules:
  - { address: "module.app*.${TYPE}.unchanged", then: deny }
  - { resource: ${TYPE}, change: engine, if: old.engine != new.engine, then: warn }
  - { resource: ${TYPE}, if: old.tags.team != "none", then: warn }
`;

const inputsOf = (name) => ({
  ...Object.fromEntries(SETTINGS),
  identifier: name,
  engine: "postgres",
  password: `secret of ${name}`,
  tags: { team: "orders", name },
  backup: [{ days: 7, window: "03:00" }],
});

/** Each module instance has five resources, of which one is unchanged. */
function changesOf(index) {
  const change = (name, actions, { edits, was = name, reason, ...more } = {}) => {
    const inputs = inputsOf(`${was}-${index}`);
    const stored = { ...inputs, ...Object.fromEntries(COMPUTED.map((key) => [key, `${key} of ${was}-${index}`])) };
    const isNew = actions.includes("create");
    return {
      address: `module.app[${index}].${TYPE}.${name}`,
      mode: "managed",
      type: TYPE,
      name,
      provider_name: "registry.terraform.io/hashicorp/aws",
      action_reason: reason,
      change: {
        actions,
        before: actions.join() === "create" ? null : stored,
        after: actions.join() === "delete" ? null : { ...(isNew ? inputs : stored), ...edits },
        after_unknown: Object.fromEntries(isNew ? COMPUTED.map((key) => [key, true]) : []),
        before_sensitive: { password: true, tags: {}, backup: [{}] },
        after_sensitive: { password: true, tags: {}, backup: [{}] },
        ...more,
      },
    };
  };
  const reason = "replace_because_cannot_update";
  return [
    change("unchanged", ["no-op"]),
    change("updated", ["update"], { edits: { setting_1: 0 } }),
    change("replaced", ["delete", "create"], { edits: { engine: "mysql" }, reason, replace_paths: [["engine"]] }),
    change("removed", ["delete"], { reason: "delete_because_no_resource_config" }),
    change("renamed", ["create"], { was: "removed" }),
  ];
}

function planOf(size) {
  const changes = Array.from({ length: Math.ceil(size / 5) }, (_, index) => changesOf(index)).flat();
  const state = (side) => ({
    root_module: {
      resources: changes
        .filter(({ change }) => change[side])
        .map(({ change, ...rest }) => ({ ...rest, values: change[side], depends_on: [`module.app.${TYPE}.replaced`] })),
    },
  });
  const expressions = Object.fromEntries(Object.keys(inputsOf("")).map((key) => [key, { references: [`var.${key}`] }]));
  const resources = changesOf(0).map(({ name }) => ({ address: `${TYPE}.${name}`, expressions }));
  return JSON.stringify({
    format_version: "1.2",
    planned_values: state("after"),
    resource_changes: changes,
    prior_state: { values: state("before") },
    configuration: { root_module: { module_calls: { app: { module: { resources } } } } },
  });
}

export function check({ size }) {
  const checking = (resources) => () => {
    const cwd = folderWith({ "plan.json": planOf(resources), "spandrel.yaml": RULES });
    const proof = new RegExp(`^At risk: ${count(2 * Math.ceil(resources / 5))} deletes `, "m");
    return () => spandrel(["check", "plan.json"], { cwd, proof });
  };
  return {
    sides: { small: checking(10 * size), large: checking(100 * size) },
    rows: [
      {
        name: "check",
        work: `\`spandrel check\` of ${count(10 * size)} resources, four in five of them changed`,
        sides: ["small"],
        figure: "seconds",
        target: 3,
      },
      {
        name: "check-growth",
        work: `That, of ${count(100 * size)}`,
        against: `of ${count(10 * size)}`,
        sides: ["large", "small"],
        figure: "seconds",
        target: 11,
      },
    ],
  };
}
