// The project's rules in a running wrapper: read, and refused if one of them would not do what it says.
import { bridgedIn, readConfig } from "../../project/files/config.js";
import { wrappedNames } from "../../project/wrap/entries.js";
import { findRuleSet } from "../../rules/find.js";
import { isOwn, type Known, remembered } from "../../rules/lint/known.js";
import { lintForRun } from "../../rules/lint/run.js";
import { located } from "../../rules/read-rule.js";
import { isAboutType, isObjectRule, type Rule } from "../../rules/rule.js";
import type { RuleSet } from "../../rules/rule-set.js";
import type { TextFile } from "../../yaml/text.js";
import { isGated } from "../gate/variable.js";
import { loadMapping, mappingOf } from "../mapping/fetch.js";
import type { Mapping } from "../mapping/mapping.js";
import { assertCarried, assertMapped, isReadInTerraformNames, needsMapping } from "../mapping/translate.js";
import { warningsForRun } from "../protocol/advice.js";
import type { PublishedPlugin } from "../published/plugin.js";
import { tokenOf } from "./edit.js";
import { idleReplace, isAbout, packagesServed, strayNames } from "./lint.js";
import { schemaDiagnostics } from "./package-schema.js";
import type { Tell } from "./resources.js";
import { TypeRules } from "./type-rules.js";

/** What is worked out here is kept for the life of the process, whose plugin and rules do not change. */
export class Rulebook {
  readonly #bridged: readonly string[];
  readonly #isOptedIn: boolean;
  readonly #lints = new Map<string, Promise<void>>();
  readonly #byToken = new Map<string, Promise<TypeRules>>();
  #mapping: Promise<Mapping> | undefined;

  private constructor(
    readonly ruleSet: RuleSet,
    private readonly pulumi: TextFile,
    private readonly plugin: PublishedPlugin,
    private readonly tell: Tell,
  ) {
    const { projectDir, name } = plugin.copies;
    this.#bridged = bridgedIn(projectDir);
    this.#isOptedIn = readConfig(projectDir).replaceWrapped.includes(name);
    // What needs no plugin stops the run before it starts. The warnings come with the first resource.
    lintForRun(ruleSet, { engine: "pulumi", bridged: this.#bridged });
  }

  static async read(pulumi: TextFile, plugin: PublishedPlugin, tell: Tell): Promise<Rulebook> {
    return new Rulebook(await findRuleSet(plugin.copies.projectDir, { engine: "pulumi" }), pulumi, plugin, tell);
  }

  /** For a resource of the program. It rejects if any rule does not fit the plugin. */
  async forChange(urn: string): Promise<TypeRules> {
    await this.#lintOnce(urn, "every rule", this.ruleSet.rules);
    const [rules, mapping] = [await this.forType(urn), await this.#loadMapping()];
    if (mapping) assertCarried(rules.list, mapping, tokenOf(urn));
    return rules;
  }

  /** A plugin that only deletes may be an old version, which the rules with `change` need not fit. */
  async forDelete(urn: string): Promise<TypeRules> {
    await this.#lintOnce(urn, "object rules", this.ruleSet.rules.filter(isObjectRule));
    return this.forType(urn);
  }

  forType(urn: string): Promise<TypeRules> {
    const token = tokenOf(urn);
    return remembered(this.#byToken, token, async () => {
      const mapping = await this.#loadMapping();
      const type = mapping?.types.get(token);
      const about = this.ruleSet.rules.filter((rule) => isAboutType(rule, token) || (type && isAboutType(rule, type)));
      return new TypeRules(type ? await this.#live(about, token, type) : about, mapping);
    });
  }

  async #loadMapping(): Promise<Mapping | undefined> {
    if (needsMapping(this.ruleSet.rules)) this.#mapping ??= mappingOf(this.plugin, this.plugin.parameters);
    return this.#mapping;
  }

  /**
   * Spandrel 0.1 let some rules in Terraform's names lie idle in front of a plugin. Until the user opts in, they cause
   * no delete: a `replace` stays idle, and a `keep` or `forget` does not get in front of a `deny` that held then.
   */
  async #live(rules: readonly Rule[], token: string, type: string): Promise<readonly Rule[]> {
    const { name } = this.plugin.copies;
    if (this.#isOptedIn) return rules;
    const wasIdle = (rule: Rule): boolean =>
      !isObjectRule(rule) &&
      isReadInTerraformNames(rule, token, type) &&
      (!isOwn(rule) || this.#bridged.length > 0 || isAboutType(rule, token));
    const idle = rules.filter((rule) => rule.action === "replace" && wasIdle(rule));
    for (const { file, line } of idle) await this.tell("warn", located(file, line, idleReplace(name)), "");
    const live = rules.filter((rule) => !idle.includes(rule));
    const isOldDenial = (rule: Rule): boolean =>
      rule.action === "deny" && !isObjectRule(rule) && !isReadInTerraformNames(rule, token, type);
    const front = live.slice(0, live.findLastIndex(isOldDenial) + 1);
    const moved = front.filter((rule) => (rule.action === "keep" || rule.action === "forget") && wasIdle(rule));
    return [...front.filter((rule) => !moved.includes(rule)), ...moved, ...live.slice(front.length)];
  }

  #lintOnce(urn: string, which: string, rules: readonly Rule[]): Promise<void> {
    const [pkg = ""] = tokenOf(urn).split(":");
    return remembered(this.#lints, `${which} for ${pkg}`, async () => {
      const warnings = [...(await this.#lint(urn, pkg, rules)), ...warningsForRun(this.ruleSet, urn)];
      for (const message of warnings) await this.tell("warn", message, "");
    });
  }

  /** The Terraform types of the other wrapped plugins. Undefined if there may be more than can be known here. */
  async #otherTypes(): Promise<string[] | undefined> {
    const { name, projectDir } = this.plugin.copies;
    const names = wrappedNames(this.pulumi);
    if (names.some((each) => packagesServed(this.pulumi, each).length > 1 && this.#isParameterized(each)))
      return undefined;
    const others = names.filter((each) => each !== name).map((each) => loadMapping(projectDir, { name: each }));
    return Promise.all(others).then(
      (mappings) => mappings.flatMap(({ types }) => [...types.values()]),
      () => undefined,
    );
  }

  #isParameterized(name: string): boolean {
    return name !== this.plugin.copies.name || this.plugin.parameters !== undefined;
  }

  async #lint(urn: string, pkg: string, rules: readonly Rule[]): Promise<string[]> {
    const bridged = this.#bridged;
    const mapping = rules.length > 0 ? await this.#loadMapping() : undefined;
    const types = [...new Set(mapping?.types.values())];
    if (mapping) assertMapped(rules, mapping, tokenOf(urn));

    const packages = wrappedNames(this.pulumi).flatMap((name) => packagesServed(this.pulumi, name));
    const isUsed = (rule: Rule, among: readonly string[]): boolean =>
      isAbout(rule, packages) || among.some((type) => isAboutType(rule, type));
    const idleFiles = (among: readonly string[]): string[] => {
      const used = new Set(rules.filter((rule) => isUsed(rule, among)).map(({ file }) => file));
      return [...new Set(rules.filter(({ included }) => included).map(({ file }) => file))].filter(
        (file) => !used.has(file),
      );
    };
    // The gate guards the plugins that are not wrapped, and a bridged provider checks its own types.
    const isAlone = !isGated(process.env) && bridged.length === 0;
    const hasStray = (rule: Rule): boolean => isOwn(rule) && strayNames(rule, packages, types).length > 0;
    const others =
      isAlone && (rules.some(hasStray) || idleFiles(types).length > 0) ? await this.#otherTypes() : undefined;
    const all = [...types, ...(others ?? [])];
    const ofSchema = await schemaDiagnostics(this.plugin, pkg, rules);
    const known: Known = {
      engine: "pulumi",
      bridged,
      types: all,
      diagnostics(rule) {
        const isToken = (value: string): boolean => value.includes(":") && !bridged.includes(value.split(":")[0] ?? "");
        const resources = rule.resources.filter(({ value }) => others !== undefined || isToken(value));
        const strays = isOwn(rule) && !isGated(process.env) ? strayNames({ ...rule, resources }, packages, all) : [];
        return [...strays, ...(ofSchema.get(rule) ?? [])];
      },
    };
    return [
      ...lintForRun({ ...this.ruleSet, rules }, known),
      ...(others ? idleFiles(all) : []).map((file) => `No rule of ${file} applies to a wrapped plugin.`),
    ];
  }
}
