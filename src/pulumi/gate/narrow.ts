// The flags with which Pulumi runs the same again, but for some resources (pkg/resource/deploy/step_generator.go).
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { groupBy } from "../../check/group.js";
import { parseJson } from "../../check/json-input.js";
import { UserError } from "../../errors/user-error.js";
import type { Obstacle } from "../../gate/engine.js";
import { HeldOutput } from "../../process/held-output.js";
import { readDigest } from "../preview/digest.js";
import { orRefusal } from "../preview/plugins.js";
import type { State } from "../preview/preview.js";
import { LISTING } from "./backstop.js";
import { type Flag, flagValue, isSet, without } from "./command-line.js";
import { flagsOf } from "./newer-flags.js";
import { type Previewed, type Run, runPulumi } from "./run.js";

/** No targets would mean everything. Pulumi wants each URN to exist, but not each pattern to match. */
const NOTHING = "urn:spandrel:nothing*";

const needsOf = ({ dependencies, parent, provider, deletedWith }: State): string[] =>
  [...(dependencies ?? []), parent, provider?.slice(0, provider.lastIndexOf("::")), deletedWith].flatMap(
    (urn) => urn || [],
  );

/** All that `next` leads to from `start`, in any number of steps. */
function reachable(start: Iterable<string>, next: (urn: string) => readonly string[]): Set<string> {
  const found = new Set([...start].flatMap(next));
  for (const urn of found) for (const each of next(urn)) found.add(each);
  return found;
}

/**
 * What the program has built on the new state of a resource that is left. It would be given outputs that are old, or
 * missing. Events do not say what a new state depends on, so this takes one more preview, as JSON.
 */
async function followersOf(
  run: Run,
  flags: readonly Flag[],
  whole: Previewed,
  left: ReadonlySet<string>,
): Promise<string[] | Obstacle> {
  const written = whole.preview.steps.filter((step) => step.new && step.op !== "same" && step.op !== "refresh");
  const changed = written.map(({ urn }) => urn).filter((urn) => left.has(urn));
  if (run.operation === "destroy" || changed.length === 0 || changed.length === written.length) return [];
  const path = join(run.scratch, "digest.json");
  const quiet = without(flags, "json", "output", "diff", "save-plan", "import-file", "attach-debugger", "show-secrets");
  const call = { flags: [{ name: "json" }, { name: "show-sames" }, ...quiet], name: "digest", isFollowed: false };
  await new HeldOutput(path).during((stdio) => runPulumi(run, { ...call, operation: "preview", env: LISTING, stdio }));
  const digest = await orRefusal((async () => readDigest(parseJson(readFileSync(path, "utf8")), "the preview"))());
  if (digest instanceof UserError)
    return { obstacle: "Pulumi did not say what depends on the resources that are denied." };
  const states = digest.steps.flatMap((step) => step.new ?? []);
  const dependents = groupBy(states, needsOf);
  const followers = reachable(changed, (urn) => dependents.get(urn)?.map((each) => each.urn) ?? []);
  return written.map(({ urn }) => urn).filter((urn) => followers.has(urn));
}

/** A target brings along the delete of all that depends on it, so nothing that a removed resource needs may be one. */
function targetsOf({ flags, operation }: Run, { preview, stored }: Previewed, left: ReadonlySet<string>): string[] {
  const byUrn = groupBy(stored, ({ urn }) => [urn]);
  const needed = (urns: readonly string[]): Set<string> =>
    reachable(urns, (urn) => byUrn.get(urn)?.flatMap(needsOf) ?? []);
  const staying = preview.steps.filter(({ op, urn }) => op.startsWith("delete") && left.has(urn));
  const removed = staying.filter(({ op, old }) => op === "delete" || old?.delete);
  const [held, used] = [needed(removed.map(({ urn }) => urn)), needed([...left])];
  // A resource whose inputs are the same may still have new options to store, unless the user has left it out.
  const takesSames = operation !== "destroy" && !flags.some(({ name }) => /^(target|exclude)/.test(name));
  return preview.steps
    .filter(({ op, urn }) => !left.has(urn) && !held.has(urn) && !(op === "delete" && used.has(urn)))
    .filter(({ op }) => op !== "refresh" && (op !== "same" || takesSames))
    .map(({ urn }) => urn);
}

/** `previewFlags` are those of the whole preview. */
export async function narrowed(
  run: Run,
  previewFlags: readonly Flag[],
  whole: Previewed,
  denied: ReadonlySet<string>,
): Promise<Run | Obstacle> {
  if (flagValue(run.flags, "plan"))
    return { obstacle: "an update plan is carried out whole. Make it with `--skip-denied`." };
  const followers = await followersOf(run, previewFlags, whole, denied);
  if ("obstacle" in followers) return followers;
  const left = new Set([...denied, ...followers]);
  const stored = new Set(whole.stored.map(({ urn }) => urn));
  /** `--refresh` wants each URN to be in the state. A star where nothing else can stand makes it a pattern for that one. */
  const flagFor = (name: string, urn: string): Flag => ({
    name,
    value: stored.has(urn) ? urn : urn.replace("urn:pulumi:", "urn:pulumi*:"),
  });
  // The stack is not empty afterwards.
  const flags = without(run.flags, "remove");
  const isTargeted =
    flags.some(({ name }) => name === "target" || name === "target-replace") || isSet(flags, "exclude-protected");
  if (!isTargeted && (await flagsOf(run.command, run.operation)).some(({ name }) => name === "exclude"))
    return { ...run, flags: [...Array.from(left, (urn) => flagFor("exclude", urn)), ...flags] };

  const targets = [...new Set(targetsOf(run, whole, left))];
  const others = without(flags, "target", "target-dependents", "exclude-protected").map((flag) =>
    flag.name === "target-replace" ? { ...flag, name: "replace" } : flag,
  );
  return {
    ...run,
    flags: [...(targets.length > 0 ? targets : [NOTHING]).map((urn) => flagFor("target", urn)), ...others],
  };
}
