// Has a real provider plan every case of a table at once, from a written state, and holds the pack against each.

import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { check } from "../../src/check/check.js";
import { checked } from "../../src/lifecycle/diagnostics.js";
import { planChange, planCreate } from "../../src/lifecycle/plan.js";
import { NO_INSTANCE } from "../../src/lifecycle/provider.js";
import { withRules } from "../../src/planning/with-rules.js";
import { openProvider } from "../../src/plugin/open.js";
import { readRuleSet } from "../../src/rules/load.js";
import { isConfigurable } from "../../src/schema/model.js";
import { childType } from "../../src/values/dynamic.js";
import { setOf } from "../../src/values/equality.js";
import { toJson } from "../../src/values/json.js";
import { mapChildren } from "../../src/values/transform.js";
import { isUnknown, listOf, objectOf } from "../../src/values/value.js";
import { read } from "../check/plans.js";
import { folderWith, run } from "../support/cli.js";
import { INIT, ok, sourceOf } from "../support/terraform.js";
import { providerBinary, TEST_ENV } from "../support/tools.js";
import { literal } from "../support/values.js";

/** In the place of an edit: the block is removed. */
export const DELETE = "delete";
/** A value that arrives only at apply, as the ID of a new parent does. */
// biome-ignore lint/suspicious/noTemplateCurlyInString: it is Terraform's template
export const UNKNOWN = "${terraform_data.parent.id}";

/**
 * A resource type, its arguments, and the edits of those by what the pack must say. With `isNew`, there is no object
 * yet. `stored` is what only an apply or a refresh would have put in the state.
 */
export const on = (type, base, { isNew = false, stored = {}, ...edits }) =>
  Object.entries(edits).flatMap(([expected, list]) =>
    list.map((edit) => ({ type, base, isNew, stored, edit, expected })),
  );

/** One argument, with values that the pack must forbid, warn of or let by. Null takes the line out. */
export const amounts = (type, base, name, from, { stored, ...values }) =>
  on(
    type,
    { ...base, ...(from !== null && { [name]: from }) },
    {
      stored,
      ...Object.fromEntries(
        Object.entries(values).map(([verdict, list]) => [verdict, list.map((to) => ({ [name]: to }))]),
      ),
    },
  );

/** A block's value, in which a block that is left out is empty at every depth. */
const configOf = (block, plain) =>
  objectOf(
    [...block.fields.values()].map(({ name, kind, type, nested }) => {
      // Older versions have some numbers as text, and the engine would convert them.
      if (type.kind === "string" && typeof plain[name] === "number") return [name, String(plain[name])];
      if (kind === "attribute" || !["list", "set"].includes(nested.nesting)) return [name, literal(plain[name], type)];
      const items = (plain[name] ?? []).map((item) => configOf(nested.block, item));
      return [name, nested.nesting === "set" ? setOf(items) : listOf(items)];
    }),
  );

const ZEROS = { string: "", number: 0, bool: false, list: [], set: [], map: {} };
const applied = (value, type) =>
  isUnknown(value)
    ? literal(ZEROS[type.kind], type)
    : mapChildren(value, (child, step) => applied(child, childType(type, step)));

const silent = () => {};
const edited = ({ base, edit }) =>
  Object.fromEntries(Object.entries({ ...base, ...edit }).filter(([, value]) => value !== null));

/** The provider's plan of the create, with an ID and nothing unknown. */
async function storedBy(provider, { type, base, stored }, id) {
  const { block } = provider.schema.resources.get(type);
  const { planned } = await planCreate(provider, type, configOf(block, base), silent);
  const given = Object.entries({ id, ...stored }).filter(([name]) => block.fields.has(name));
  const extra = given.map(([name, value]) => [name, literal(value, block.fields.get(name).type)]);
  return objectOf([...applied(planned.state, block.type).entries, ...extra]);
}

const verdictOf = (reasons) =>
  reasons.map(({ kind, isInDoubt }) => (isInDoubt ? "doubt" : kind)).find((kind) => kind !== "forced") ?? "pass";

/** What the rules say where Spandrel makes the plan, as in the bridge and in the proxy. */
function verdictInPlanner(provider, rules, each, state) {
  const config = configOf(provider.schema.resources.get(each.type).block, edited(each));
  const wanted = { type: each.type, config, ignore: [] };
  return planChange(withRules(provider, { rules }), { ...NO_INSTANCE, state }, wanted, silent).then(
    ({ step }) => verdictOf(step.reasons ?? []),
    (error) =>
      /forbidden by a rule/.test(error.message)
        ? "forbid"
        : /denied by a rule/.test(error.message)
          ? "deny"
          : error.message,
  );
}

const packRules = () =>
  readRuleSet(join(folderWith({ "a.yaml": "include: spandrel/packs/never-lose-data.yaml" }), "a.yaml"));

/** A cloud that has nothing, on loopback. It is the proxy too, so a call that ignores the endpoints ends there as well. */
export async function startEmptyCloud() {
  const server = createServer(({ headers }, response) => {
    // aws asks for a table's indexes while it plans.
    const isTable = headers["x-amz-target"]?.endsWith(".DescribeTable");
    response.writeHead(isTable ? 200 : 404).end(isTable ? '{"Table":{}}' : "{}");
  });
  server.on("connect", (_, socket) => socket.on("error", silent).end("HTTP/1.1 403 Forbidden\r\n\r\n"));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}`;
  const env = {
    ...Object.fromEntries(["HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"].map((name) => [name, url])),
    NO_PROXY: "127.0.0.1/32",
    no_proxy: "127.0.0.1/32",
    AWS_ENDPOINT_URL: url,
    AWS_CA_BUNDLE: undefined,
    AWS_CONFIG_FILE: "/dev/null",
    AWS_SHARED_CREDENTIALS_FILE: "/dev/null",
    // Much of a large provider's start goes into collecting the garbage of its schema.
    GOGC: "off",
    GOMEMLIMIT: "1GiB",
  };
  return { url, env };
}

async function configured(name, version, settings, env) {
  process.env.SPANDREL_CACHE_DIR = TEST_ENV.SPANDREL_CACHE_DIR;
  const running = await openProvider(providerBinary(name, version), {
    cwd: folderWith({}),
    env: { ...TEST_ENV, ...env },
  });
  onTestFinished(running.close);
  checked(await running.provider.configure(configOf(running.provider.schema.config, settings)), silent);
  return running;
}

const labelOf = ({ type, edit, isNew }) => `${isNew ? "new " : ""}${type} ${JSON.stringify(edit)}`;

/** Gives the cases that come out otherwise than they say, and the provider's rules that no case meets. */
export async function faultsIn({ name, version, settings, env, cases }) {
  const ruleSet = await packRules();
  const faults = [];
  const [resources, blocks] = [[], { terraform_data: { parent: {} } }];
  const { provider, close } = await configured(name, version, settings, env);
  try {
    for (const [index, each] of cases.entries()) {
      const { type, edit, isNew, expected } = each;
      if (edit !== DELETE) blocks[type] = { ...blocks[type], [`case${index}`]: edited(each) };
      if (isNew) continue;
      const state = await storedBy(provider, each, `case${index}`).catch((error) => {
        faults.push(`${labelOf(each)}: ${error.message}`);
      });
      if (!state) continue;
      const { block, version: schema_version } = provider.schema.resources.get(type);
      const instances = [{ schema_version, attributes: JSON.parse(toJson(state, block.type)) }];
      resources.push({
        mode: "managed",
        type,
        name: `case${index}`,
        provider: `provider["${sourceOf(name)}"]`,
        instances,
      });
      const verdict = edit === DELETE ? expected : await verdictInPlanner(provider, ruleSet.rules, each, state);
      if (verdict !== expected) faults.push(`planner: ${labelOf(each)}: ${verdict}, not ${expected}`);
    }
  } finally {
    await close();
  }

  if (faults.length > 0) return faults;

  const terraform = { required_providers: { [name]: { source: sourceOf(name), version } } };
  const dir = folderWith({
    "main.tf.json": JSON.stringify({ terraform, provider: { [name]: settings }, resource: blocks }),
  });
  const tofu = async (...args) => ok(await run(dir, "tofu", args, env)).stdout;
  await tofu(...INIT);
  writeFileSync(join(dir, "terraform.tfstate"), JSON.stringify({ version: 4, serial: 1, lineage: "a", resources }));
  await tofu("plan", "-refresh=false", "-no-color", "-concise", "-out=plan");
  const plan = read(await tofu("show", "-json", "plan"));
  const { denials, changes, deletes, warnings } = check(plan, { ruleSets: [ruleSet] });

  const said = [...denials, ...changes, ...deletes];
  for (const [index, each] of cases.entries()) {
    const isIt = ({ change }) => change.address === `${each.type}.case${index}`;
    const verdict = verdictOf(said.find(({ resource }) => isIt(resource))?.reasons ?? []);
    if (verdict !== each.expected) faults.push(`check: ${labelOf(each)}: ${verdict}, not ${each.expected}`);
    // An edit that the provider overlooks would pass under any rule.
    if (!each.isNew && each.edit !== DELETE && plan.resources.find(isIt).change.changed.length === 0)
      faults.push(`${labelOf(each)} changes nothing`);
  }
  const met = new Set(said.flatMap(({ reasons }) => reasons.map(({ rule }) => rule)));
  const unmet = ruleSet.rules.filter((rule) => rule.file.endsWith(`never-lose-data/${name}.yaml`) && !met.has(rule));
  return [...faults, ...warnings, ...unmet.map(({ file, line }) => `no case meets ${file}:${line}`)];
}

const fits = (block, plain) =>
  Object.entries(plain).every(([name, value]) => {
    const field = block.fields.get(name);
    if (value === null || value === undefined) return true;
    if (field?.kind !== "block") return field && isConfigurable(field);
    return value.every((item) => fits(field.nested.block, item));
  });

/** The same, of only the edits that an older version can express and plan, and with no engine. */
export async function faultsInOlder({ name, version, settings, env, cases }) {
  const { rules } = await packRules();
  const { provider, close } = await configured(name, version, settings, env);
  const found = { planned: 0, faults: [] };
  try {
    for (const each of cases.filter(({ isNew, edit }) => !isNew && edit !== DELETE)) {
      const block = provider.schema.resources.get(each.type)?.block;
      if (!block || !fits(block, each.base) || !fits(block, each.edit)) continue;
      const verdict = await verdictInPlanner(provider, rules, each, await storedBy(provider, each, "a"));
      found.planned++;
      if (verdict !== each.expected) found.faults.push(`${labelOf(each)}: ${verdict}, not ${each.expected}`);
    }
  } finally {
    await close();
  }
  return found;
}
