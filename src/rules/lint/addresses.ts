// The patterns under `address` that an engine cannot honour, or that match nothing.
import { didYouMean } from "../../errors/suggest.js";
import { coversAddress } from "../../policy/address.js";
import { isObjectRule, type Rule } from "../rule.js";
import { type Context, isOwn, type RuleDiagnostic } from "./known.js";

const isUrn = (pattern: string): boolean => pattern.startsWith("urn:");

const isForPulumi = ({ addresses, resources }: Rule): boolean =>
  addresses.every(({ value }) => isUrn(value)) ||
  (resources.length > 0 && resources.every(({ value }) => value.includes(":")));

function underTerraform(rule: Rule): RuleDiagnostic[] {
  const { addresses, action } = rule;
  if (addresses[0] === undefined || (isForPulumi(rule) && !isOwn(rule))) return [];
  if (!isObjectRule(rule) && (action === "replace" || action === "keep" || action === "forget")) {
    const text =
      `under Terraform and OpenTofu, \`address\` cannot go with \`change\` and \`then: ${action}\`: providers are not ` +
      "told addresses. Tell the resource by its values, in `if`.";
    return [{ line: addresses[0].line, text, severity: "error" }];
  }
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

function unmatched(pattern: string, { engines, names, addresses }: Context): string | undefined {
  if (addresses?.some((address) => coversAddress(pattern, address))) return undefined;
  const [head = "", tail] = pattern.split(".");
  if (!engines.has("terraform") && engines.has("pulumi") && tail && (head === "module" || names.all.has(head)))
    return `\`${pattern}\` looks like a Terraform address. Under Pulumi, \`address\` is a resource's name or its URN.`;
  if (!addresses?.length) return undefined;
  const candidates = addresses.map((each) => (isUrn(each) && !isUrn(pattern) ? (each.split("::").at(-1) ?? "") : each));
  return `no resource here has the address \`${pattern}\`.${didYouMean(pattern, candidates)}`;
}

export function addressDiagnostics(rule: Rule, context: Context): RuleDiagnostic[] {
  const refused = context.engines.has("terraform") && !context.engines.has("pulumi") ? underTerraform(rule) : [];
  if (refused.length > 0 || !isOwn(rule)) return refused;
  return rule.addresses.flatMap(({ value, line }) => {
    const text = unmatched(value, context);
    return text === undefined ? [] : { line, text, severity: "warning" };
  });
}
