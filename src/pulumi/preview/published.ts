// Holds the rules that are written in Terraform's names against the resources of a published plugin, or stops the run.

import type { PlannedResource } from "../../check/plan.js";
import { UserError } from "../../errors/user-error.js";
import { cite } from "../../lifecycle/reason.js";
import { couldStop } from "../../policy/possible.js";
import { isDefaultPack } from "../../rules/locate.js";
import { isObjectRule, type Rule } from "../../rules/rule.js";
import { matchesGlob } from "../../schema/glob.js";
import type { Mapping } from "../mapping/mapping.js";
import { listsTypeOf, withTerraformNames } from "../mapping/translate.js";
import { packageOf, type State } from "./preview.js";
import { hasProperty } from "./properties.js";

/** What Pulumi's Go bridge leaves in a state. */
const isFromTerraform = ({ inputs, outputs }: State): boolean =>
  hasProperty(inputs, "__defaults") || ["__meta", "__pulumi_raw_state_delta"].some((key) => hasProperty(outputs, key));

/** Such as `azurerm` and `azure`, `bigip` and `f5bigip`. `aws-native` and `azure-native` are other providers. */
function isNamedAlike(prefix: string, pkg: string): boolean {
  if (pkg.endsWith("-native") || pkg.startsWith("pulumi-")) return false;
  const name = pkg === "gcp" ? "google" : pkg.replaceAll("-", "");
  return prefix.includes("*") ? matchesGlob(prefix, name) : name.includes(prefix) || prefix.startsWith(name);
}

/** Whether a rule is in Terraform's names and, by the look of them, about this package. */
export function mayMeanPackage(rule: Rule, pkg: string): boolean {
  const { resources, changes, file } = rule;
  if (isDefaultPack(file)) return listsTypeOf(rule, pkg);
  const types = resources.map(({ value }) => value).filter((type) => type !== "*" && !type.includes(":"));
  if (types.length > 0) return types.some((type) => isNamedAlike(type.split("_")[0] ?? "", pkg));
  const isForAll = resources.every(({ value }) => value === "*");
  return isForAll && isNamedAlike("*", pkg) && changes.some(({ value }) => String(value[0]).includes("_"));
}

export interface Published {
  readonly resource: PlannedResource;
  readonly warning?: string;
}

export function withMapping(
  resource: PlannedResource,
  state: State,
  mapping: Mapping | UserError,
  { rules, allowed }: { readonly rules: readonly Rule[]; readonly allowed: readonly string[] },
): Published {
  const pkg = packageOf(state.type);
  const { address } = resource.change;
  const fate = { isDeleted: resource.cause !== undefined, allowed };
  // A default pack names the resources of a native package by their tokens, and has no word for a package that it lacks.
  const stopping = rules.filter(
    (rule) => (!isDefaultPack(rule.file) || listsTypeOf(rule, pkg)) && couldStop(rule, resource.change, fate),
  );
  if (mapping instanceof UserError || (!mapping.types.has(state.type) && isFromTerraform(state))) {
    const cause = mapping instanceof UserError ? mapping.message : `its mapping lacks ${state.type}.`;
    const rule = stopping.find(
      (each) => mayMeanPackage(each, pkg) && (isObjectRule(each) || !isDefaultPack(each.file)),
    );
    if (rule) {
      throw new UserError(
        `${cite(rule)} is in Terraform's names, and may be about ${address}. The plugin ${pkg} must say which ` +
          `Terraform type that is, and cannot: ${cause}\n` +
          "  Run this in the project's folder with the plugin installed, or name the resource by its Pulumi token in the rule.",
      );
    }
    const isNamed = stopping.some((each) => mayMeanPackage(each, pkg));
    const isInDoubt = isNamed || (stopping.length > 0 && (isFromTerraform(state) || pkg.endsWith("-native")));
    const warning = `rules in Terraform's names were not held against the resources of ${pkg}, as ${isNamed ? "" : "none names it and "}its plugin does not give their types: ${cause}`;
    return isInDoubt ? { resource, warning } : { resource };
  }
  const change = { ...resource.change, stage: "check" } as const;
  // A rule that could stop nothing here need not fit the mapping.
  const { terraform } = withTerraformNames(stopping, mapping, change);
  const family = pkg.replace(/-native$/, "");
  if (family !== pkg && !terraform && stopping.some((rule) => mayMeanPackage(rule, family))) {
    const warning = `${pkg} has no Terraform types, so rules in those do not guard its resources. Name them by their tokens, such as \`${state.type}\`.`;
    return { resource, warning };
  }
  return { resource: { ...resource, change: { ...resource.change, terraform } } };
}
