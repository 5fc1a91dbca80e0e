// The project's rules in a running wrapper: read, and refused if one of them would not do what it says.

import { bridgedIn } from "../../project/files/config.js";
import { wrappedNames } from "../../project/wrap/entries.js";
import { findRuleSet } from "../../rules/find.js";
import { isOwn, type Known, remembered } from "../../rules/lint/known.js";
import { lintForRun } from "../../rules/lint/run.js";
import { isDefaultPack } from "../../rules/locate.js";
import { isAboutType, isObjectRule, type Rule } from "../../rules/rule.js";
import type { RuleSet } from "../../rules/rule-set.js";
import type { TextFile } from "../../yaml/text.js";
import { isGated, rulesDirFor } from "../gate/session.js";
import { loadMapping, mappingOf } from "../mapping/fetch.js";
import type { Mapping, Shape } from "../mapping/mapping.js";
import { assertCarried, assertMapped, needsMapping } from "../mapping/translate.js";
import { warningsForRun } from "../protocol/advice.js";
import type { PublishedPlugin } from "../published/plugin.js";
import { tokenOf } from "./edit.js";
import { isAbout, packagesServed, strayNames } from "./lint.js";
import { schemaDiagnostics } from "./package-schema.js";
import type { Tell } from "./resources.js";
import { TypeRules } from "./type-rules.js";

/** What is worked out here is kept for the life of the process, whose plugin and rules do not change. */
export class Rulebook {
  readonly #bridged: readonly string[];
  readonly #lints = new Map<string, Promise<void>>();
  readonly #byToken = new Map<string, Promise<TypeRules>>();
  #mapping: Promise<Mapping> | undefined;

  private constructor(
    readonly ruleSet: RuleSet,
    private readonly pulumi: TextFile,
    private readonly plugin: PublishedPlugin,
    private readonly tell: Tell,
  ) {
    this.#bridged = bridgedIn(plugin.copies.projectDir);
    // What needs no plugin stops the run before it starts. The warnings come with the first resource.
    lintForRun(ruleSet, { engine: "pulumi", bridged: this.#bridged });
  }

  static async read(pulumi: TextFile, plugin: PublishedPlugin, tell: Tell): Promise<Rulebook> {
    return new Rulebook(
      await findRuleSet(rulesDirFor(plugin.copies.projectDir), { engine: "pulumi" }),
      pulumi,
      plugin,
      tell,
    );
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
      return new TypeRules(about, mapping);
    });
  }

  /** A resource's type in Terraform. Undefined for a native plugin. */
  async shapeOf(urn: string): Promise<Shape | undefined> {
    return (await this.#mapped()).resource(tokenOf(urn))?.shape;
  }

  #mapped(): Promise<Mapping> {
    this.#mapping ??= mappingOf(this.plugin, this.plugin.parameters);
    return this.#mapping;
  }

  async #loadMapping(): Promise<Mapping | undefined> {
    return needsMapping(this.ruleSet.rules) ? this.#mapped() : undefined;
  }

  #lintOnce(urn: string, which: string, rules: readonly Rule[]): Promise<void> {
    const [pkg = ""] = tokenOf(urn).split(":");
    return remembered(this.#lints, `${which} for ${pkg}`, async () => {
      const linted = rules.filter(({ file }) => !isDefaultPack(file));
      const warnings = [...(await this.#lint(urn, pkg, linted)), ...warningsForRun(this.ruleSet, urn)];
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
    const isAlone = !isGated() && bridged.length === 0;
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
        const strays = isOwn(rule) && !isGated() ? strayNames({ ...rule, resources }, packages, all) : [];
        return [...strays, ...(ofSchema.get(rule) ?? [])];
      },
    };
    return [
      ...lintForRun({ ...this.ruleSet, rules }, known),
      ...(others ? idleFiles(all) : []).map((file) => `No rule of ${file} applies to a wrapped plugin.`),
    ];
  }
}
