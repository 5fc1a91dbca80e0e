// The names under `resource` that match no resource type.
import { distance } from "fastest-levenshtein";
import { isFromPackage } from "../locate.js";
import { isObjectRule, type Rule } from "../rule.js";
import { type Context, isOwn, providerOf, type RuleDiagnostic } from "./known.js";

type Problem = Omit<RuleDiagnostic, "line"> | undefined;

const meant = (name: string | undefined): string => (name === undefined ? "" : ` Did you mean \`${name}\`?`);
const letters = (name: string): string => name.toLowerCase().replaceAll(/[^a-z\d*]/g, "");
const snakeCase = (name: string): string => name.replaceAll(/(?<=[a-z\d])(?=[A-Z])/g, "_").toLowerCase();

/** `tls:index/privateKey:PrivateKey` is `tls_private_key`, and `aws:s3/bucket:Bucket` is `aws_s3_bucket`. */
function terraformTypeOf(token: string, { names }: Context): string {
  const [pkg = "", module = "", name = module] = token.split(":");
  const parts = [[pkg, module.split("/")[0], name], [pkg, name], [name]].map((each) => snakeCase(each.join("_")));
  const types = [...names.all].filter((type) => !type.includes(":"));
  const same = parts.map((part) => types.find((type) => letters(type) === letters(part))).find(Boolean);
  // The package may have been given another name than its provider's.
  const renamed = types.find((type) => letters(type.slice(providerOf(type).length)) === letters(name));
  return same ?? renamed ?? snakeCase(snakeCase(name).startsWith(`${pkg}_`) ? name : `${pkg}_${name}`);
}

/** A token may be for a published plugin, wrapped or not, which only the run that has it can tell. */
function ofToken(rule: Rule, token: string, context: Context, rules: readonly Rule[]): Problem | "harmless" {
  const pkg = token.split(":")[0] ?? "";
  const isBridged = context.bridged.includes(pkg);
  const isTerraform = context.engines.has("terraform") && !context.engines.has("pulumi");
  if (!isBridged && !(isTerraform && (isOwn(rule) || context.names.byProvider.has(pkg)))) return undefined;
  const type = terraformTypeOf(token, context);
  // A file for several projects may have each rule in both spellings, and one rule may list both.
  const isTwin = ({ file, action, resources }: Rule): boolean =>
    file === rule.file && action === rule.action && resources.some(({ value }) => value === type);
  if (isOwn(rule) ? isTwin(rule) : rules.some(isTwin)) return "harmless";
  const where = isBridged ? `for the bridged provider ${pkg}` : "under Terraform and OpenTofu";
  return {
    text: `the rule names the Pulumi token \`${token}\`, but rules ${where} take Terraform's names. Write \`${type}\`.`,
    severity: isBridged || isOwn(rule) ? "error" : "warning",
  };
}

const BUILT_IN = "terraform_data";

function ofType(rule: Rule, type: string, { names, schemas, engines }: Context): Problem {
  const named = `the rule names \`${type}\`, which`;
  if (providerOf(type) === "terraform" && type.replace(/\*$/, "data") === BUILT_IN && !engines.has("pulumi")) {
    // The gate sees its deletes in the plan, though no proxy stands in front of it.
    if (isObjectRule(rule) && rule.action !== "forget") return undefined;
    const text = `${named} is built into the engine, where only a \`deny\` or \`warn\` without \`change\` can reach it.`;
    return { text, severity: "error" };
  }
  const lead = `${named} is no resource type of this project's providers.`;
  const siblings = names.byProvider.get(providerOf(type)) ?? [];
  // A wrapped plugin's tokens say nothing of Terraform's types, nor the other way round.
  const isForHere = siblings.some((name) => name.includes(":") === type.includes(":"));
  if (schemas.some(({ dataSources }) => dataSources.names.includes(type)))
    return { text: `${lead} It is a data source, which is never replaced.`, severity: "warning" };
  const prefixed = [...names.byProvider.keys()].map((each) => `${each}_${type}`).find((each) => names.all.has(each));
  if (prefixed && isOwn(rule)) return { text: lead + meant(prefixed), severity: "warning" };

  const nearest = names.nearest(type);
  const text = lead + (meant(nearest) || (names.all.size === 0 ? " No provider was found for this folder." : ""));
  if (nearest !== undefined && letters(nearest) === letters(type) && !type.includes(":"))
    return { text, severity: "error" };
  // A Pulumi plugin knows only its own types, and another may share its prefix, as google-beta does google's.
  const isSlip = nearest !== undefined && providerOf(nearest) === providerOf(type);
  if (isSlip && engines.has("terraform")) return { text, severity: "error" };
  if (isForHere || (nearest !== undefined && distance(type, nearest) <= 2)) return { text, severity: "warning" };
  const install = engines.has("pulumi") ? " If it is a published plugin's, run `pulumi install` first." : "";
  return isOwn(rule) ? { text: text + install } : undefined;
}

/** A package's rules are left alone: they may be written for other providers, and for other versions of these. */
export function typeDiagnostics(rule: Rule, context: Context, rules: readonly Rule[]): RuleDiagnostic[] {
  if (isFromPackage(rule.file)) return [];
  return rule.resources.flatMap(({ value, line }) => {
    if (context.names.matching(value).length > 0) return [];
    const problem =
      (value.includes(":") ? ofToken(rule, value, context, rules) : undefined) ?? ofType(rule, value, context);
    return typeof problem === "object" ? { ...problem, line } : [];
  });
}
