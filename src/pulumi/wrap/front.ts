// A wrapper that the gate puts before a plugin for one run. Nobody has asked for it, so it does only what a rule says:
// it holds back no refusal for `replaceOnChanges`, and leaves the faults of rules to the gate, which sees the whole stack.
import { writeFileSync } from "node:fs";
import { UserError } from "../../errors/user-error.js";
import { copyFor, findCopies } from "../../project/wrap/search.js";
import { findRuleSet } from "../../rules/find.js";
import { remembered } from "../../rules/lint/known.js";
import { isAboutType, type Rule } from "../../rules/rule.js";
import type { RuleSet } from "../../rules/rule-set.js";
import { backstopFor } from "../gate/backstop.js";
import { startedFile, withoutFronts } from "../gate/fronts.js";
import { ownSession, type PluginUse, SESSION_VARIABLE } from "../gate/session.js";
import { mappingOf } from "../mapping/fetch.js";
import { Mapping } from "../mapping/mapping.js";
import { needsMapping } from "../mapping/translate.js";
import { orRefusal } from "../preview/plugins.js";
import { packageOf } from "../preview/preview.js";
import { mayMeanPackage } from "../preview/published.js";
import { PublishedPlugin } from "../published/plugin.js";
import { tokenOf } from "./edit.js";
import type { Front, Rules } from "./resources.js";
import { servePlugin } from "./serve.js";
import { TypeRules } from "./type-rules.js";

function rulesIn(ruleSet: RuleSet, plugin: PublishedPlugin): Rules {
  const byToken = new Map<string, Promise<TypeRules>>();
  let loading: Promise<Mapping> | undefined;

  function mapped(): Promise<Mapping> {
    loading ??= orRefusal(mappingOf(plugin, plugin.parameters)).then((found) =>
      found instanceof UserError ? new Mapping([]) : found,
    );
    return loading;
  }

  async function ofToken(token: string): Promise<TypeRules> {
    const mapping = needsMapping(ruleSet.rules) ? await mapped() : undefined;
    const type = mapping?.types.get(token);
    // Without a mapping, a rule that may be meant is kept, and stops the step that it could have denied.
    const isMeant = (rule: Rule): boolean =>
      type ? isAboutType(rule, type) : mapping?.types.size === 0 && mayMeanPackage(rule, packageOf(token));
    const list = ruleSet.rules.filter((rule) => isAboutType(rule, token) || isMeant(rule));
    return new TypeRules(list, mapping, "where-it-matters");
  }

  const forType = async (urn: string): Promise<TypeRules> =>
    backstopFor(urn) ? remembered(byToken, tokenOf(urn), () => ofToken(tokenOf(urn))) : new TypeRules([]);
  const shapeOf: Rules["shapeOf"] = async (urn) => (await mapped()).resource(tokenOf(urn))?.shape;
  return { ruleSet, forType, forChange: forType, forDelete: forType, shapeOf };
}

const frontOf = (uses: readonly PluginUse[]): Front => ({
  versionFor(name, version) {
    const named = uses.filter((use) => use.package?.name === name);
    return (named.find((use) => use.package?.version === version) ?? named.at(-1) ?? uses.at(-1))?.version;
  },
});

/** Stands in for a plugin until the engine ends it. */
export function serveFront(folder: string, name: string, engineArgs: readonly string[]): Promise<void> {
  Object.assign(process.env, withoutFronts(process.env), { [SESSION_VARIABLE]: folder });
  return servePlugin(engineArgs, async (_, willStop) => {
    const session = ownSession();
    if (!session) throw new UserError("the `spandrel exec` that this Pulumi was started under has ended.");
    writeFileSync(startedFile(folder, name), "");
    const uses = session.plugins.filter((use) => use.name === name);
    const serverOf = (version: string | undefined): string | undefined =>
      (uses.find((use) => use.version === version) ?? uses.at(-1))?.server;
    const copies = findCopies(session.dir, undefined, name, session.program);
    const plugin = willStop(new PublishedPlugin(copies, engineArgs, serverOf));
    const versions = [...new Set(uses.map(({ version }) => version))];
    // Before the preview, the program may ask for any version. A Pulumi that the program starts may have another home.
    const isKnown =
      session.step.kind === "update" && versions.length === 1 && copyFor(copies, versions[0]) !== undefined;
    const [ruleSet] = await Promise.all([
      findRuleSet(session.rulesDir, { engine: "pulumi" }),
      (isKnown || plugin.copies.list.length === 1) && plugin.serve(isKnown ? versions[0] : undefined),
    ]);
    return { plugin, rulebook: rulesIn(ruleSet, plugin), front: frontOf(uses) };
  });
}
