import { describe, expect, test } from "vitest";
import { APPLY, appliedModule, ENGINES, ok, refused, requiring, said } from "../support/terraform.js";

const action = (name, type, more = "") => `
resource "azapi_resource_action" "${name}" {
  type        = ${type}
  resource_id = format("%s%s", var.prefix, ${name === "each" ? "each.key" : `"${name}"`})
  method      = "DELETE"
  when        = "destroy"
  ${more}
}`;
const VARIABLE = 'variable "api" { default = "1" }\nvariable "prefix" { default = "" }\n';
const TYPE = 'format("widgets@%s", var.api)';
const FILES = {
  "main.tf": `${requiring("azapi")}${VARIABLE}
    resource "terraform_data" "late" { input = ${TYPE} }
    module "inner" {
      source = "./inner"
      api    = var.api
      prefix = var.prefix
    }
    ${action("each", TYPE, 'for_each = toset(["a", "b"])')}
    ${action("first", TYPE, "lifecycle { create_before_destroy = true }")}
    ${action("unknown", "terraform_data.late.output")}`,
  "inner/main.tf": requiring("azapi") + VARIABLE + action("inner", TYPE),
};
const NAMES = ["a", "b", "first", "inner", "unknown"];
const SAME_KIND = 'old.type.split("@")[0] == new.type.split("@")[0]';
const rule = (then, condition = SAME_KIND) =>
  `rules:\n  - resource: azapi_resource_action\n    change: type\n    if: ${condition}\n    then: ${then}\n    because: It cannot be undone.\n`;

/** The same module twice, under a rule each. */
const KEPT_AND_FORGOTTEN = {
  ...Object.fromEntries(Object.entries(FILES).map(([name, text]) => [`each/${name}`, text])),
  "main.tf": `${VARIABLE}
    module "each" {
      for_each = toset(["keep-", "forget-"])
      source   = "./each"
      api      = var.api
      prefix   = each.key
    }`,
  "spandrel.yaml":
    rule("keep", `${SAME_KIND} && old.resource_id.startsWith("keep")`) + rule("forget").replace("rules:\n", ""),
};

const calls = (module) =>
  module
    .takeLog()
    .map((line) =>
      line.operation === "action"
        ? `${line.method} ${line.resource_id}@${line.api_version}`
        : `${line.operation} ${line.values.resource_id}`,
    )
    .sort();
const TO_2 = "-var=api=2";

describe.each(ENGINES)("%s", (engine) => {
  test("keep and forget send no DELETE, from a saved plan or directly", async () => {
    const module = await appliedModule(engine, KEPT_AND_FORGOTTEN);
    const lock = module.read(".terraform.lock.hcl");
    const creates = NAMES.map((name) => `create forget-${name}`);

    const plan = said(ok(await module.exec(["plan", TO_2, "-out=saved"])));
    for (const text of ["Kept by a rule (spandrel.yaml:2)", "Forgotten by a rule (spandrel.yaml:7)"])
      expect(plan).toContain(text);
    for (const text of ["Because: It cannot be undone.", "Undecided", "0 to destroy"]) expect(plan).toContain(text);
    expect(ok(await module.plain(["show", "-json", "saved"])).stdout).toContain("widgets@2");
    refused(await module.plain(["apply", "saved"]), "Inconsistent dependency lock file");
    expect(calls(module)).toEqual([]);

    ok(await module.exec(["apply", "saved"]));
    expect(calls(module)).toEqual(creates);
    ok(await module.exec([...APPLY, "-var=api=3"]));
    expect(calls(module)).toEqual(creates);

    ok(await module.plain(["plan", "-var=api=3", "-detailed-exitcode"]));
    expect(module.read(".terraform.lock.hcl")).toBe(lock);
    ok(await module.exec(["destroy", "-auto-approve", "-var=api=3"]));
    const all = ["forget", "keep"].flatMap((then) => NAMES.map((name) => `${then}-${name}`));
    expect(calls(module)).toEqual([...all.map((id) => `DELETE ${id}@3`), ...all.map((id) => `delete ${id}`)]);
  });

  test("deny stops the plan, and a late value is denied at the apply or replaced by a plan that shows it", async () => {
    const module = await appliedModule(engine, { ...FILES, "spandrel.yaml": rule("deny") });
    const before = module.read("terraform.tfstate");
    const denied = await module.exec([...APPLY, TO_2]);
    refused(denied, /Replacement denied by a rule.*Because: It cannot be undone\./);
    for (const address of ['each["a"]', 'each["b"]', "first", "inner"])
      expect(said(denied)).toContain(`azapi_resource_action.${address}`);

    const late = await module.exec([...APPLY, TO_2, "-target=azapi_resource_action.unknown"]);
    refused(late, /Undecided.*Replacement denied by a rule/);
    expect(calls(module)).toEqual([]);

    module.write("terraform.tfstate", before);
    module.write("spandrel.yaml", rule("keep", 'new.type == "other@1"'));
    const apply = [...APPLY, TO_2, "-target=azapi_resource_action.unknown"];
    refused(await module.exec(apply), /the value was not known|inconsistent final plan/);
    expect(calls(module)).toEqual([]);
    ok(await module.exec(apply));
    expect(calls(module)).toEqual(["DELETE unknown@1", "create unknown", "delete unknown"]);
  });

  test("a replacement that the engine imposes is refused while a rule protects the object", async () => {
    const module = await appliedModule(engine, FILES);
    const replace = [...APPLY, "-replace=azapi_resource_action.first", "-target=azapi_resource_action.first"];
    module.write("spandrel.yaml", rule(engine === "tofu" ? "keep" : "forget"));
    refused(await module.exec([...replace, TO_2]), "`-replace` or `replace_triggered_by` would delete it");
    expect(calls(module)).toEqual([]);

    ok(await module.plain(["plan", TO_2, "-out=unruled"]));
    refused(
      await module.exec(["apply", "unruled"]),
      "was planned without the rules as they are now, and replaces azapi_resource_action",
    );
    expect(calls(module)).toEqual([]);

    ok(await module.exec(replace));
    expect(calls(module)).toEqual(["DELETE first@1", "create first", "delete first"]);
  });
});
