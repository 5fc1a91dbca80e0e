// The patterns under `address` that an engine cannot honour. Only a plan can tell which of the others match nothing.
import { isUrn } from "../../text/urn.js";
import type { Rule } from "../rule.js";
import { type Context, isOwn, type RuleDiagnostic } from "./known.js";

const isForPulumi = ({ addresses, resources }: Rule): boolean =>
  addresses.every(({ value }) => isUrn(value)) ||
  (resources.length > 0 && resources.every(({ value }) => value.includes(":")));

function underTerraform(rule: Rule): RuleDiagnostic[] {
  const { addresses } = rule;
  if (addresses[0] === undefined || (isForPulumi(rule) && !isOwn(rule))) return [];
  return addresses.flatMap(({ value, line }): RuleDiagnostic[] => {
    if (isUrn(value))
      return isOwn(rule)
        ? [{ line, text: `\`${value}\` is a URN, which no Terraform address is.`, severity: "error" }]
        : [];
    const quoted = value.replace(/\["(?:[^"\\]|\\.)*"\]|\['?([^\]"'*]*[^\]"'*\d][^\]"'*]*)'?\]/g, (all, key) =>
      key ? `["${key}"]` : all,
    );
    if (quoted === value) return [];
    const text = `Terraform writes the key in \`${value}\` in double quotes. Write \`${quoted}\`.`;
    return [{ line, text, severity: isOwn(rule) ? "error" : "warning" }];
  });
}

function underPulumi(rule: Rule, { names }: Context): RuleDiagnostic[] {
  return (isOwn(rule) ? rule.addresses : []).flatMap(({ value, line }) => {
    const [head = "", tail] = value.split(".");
    const text = `\`${value}\` looks like a Terraform address. Under Pulumi, \`address\` is a resource's name or its URN.`;
    return tail && (head === "module" || names.all.has(head)) ? { line, text, severity: "warning" } : [];
  });
}

export function addressDiagnostics(rule: Rule, context: Context): RuleDiagnostic[] {
  if (context.engines.size !== 1) return [];
  return context.engines.has("terraform") ? underTerraform(rule) : underPulumi(rule, context);
}
