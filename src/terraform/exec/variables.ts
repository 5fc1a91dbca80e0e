// Input variables, where planning and applying in two processes would treat them otherwise than one does.

import { fstatSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { basename, resolve } from "node:path";
import { isJsonObject, jsonAt } from "../../check/json-input.js";
import { UserError } from "../../errors/user-error.js";
import { fileAt, filesOnDisk, settingsIn } from "../../hcl/modules.js";
import { descriptorsIn, isInherited } from "../../process/descriptors.js";
import { readLine } from "../../process/run.js";
import { isNamedAsSecret } from "../../text/secret-names.js";
import { isFalse, isSet, type Operation, option, optionValue } from "./command-line.js";
import type { EngineRun } from "./engine-run.js";
import { dataDir } from "./installed.js";
import { secretFile } from "./prepare.js";
import { GUARD_NAME } from "./session.js";

/** The arguments of each `variable` block of the root module that may be a secret. */
function secretVariables(run: EngineRun): Map<string, Map<string, string | undefined>> {
  const variables = new Map<string, Map<string, string | undefined>>();
  for (const { path, value } of settingsIn(filesOnDisk(run.dir, dataDir(run))(""), /ephemeral|sensitive/)) {
    const [block, name, argument] = path;
    if (block === "variable" && name && argument)
      variables.set(name, (variables.get(name) ?? new Map()).set(argument, value));
  }
  return new Map(
    [...variables].filter(([, given]) => [given.get("ephemeral"), given.get("sensitive")].includes("true")),
  );
}

/** Each `-var`, as its name and its value. */
const assignmentsIn = ({ options }: Operation): string[][] =>
  options.filter(({ name }) => name === "var").map(({ value }) => value.split(/=(.*)/s, 2));

function namesGiven(run: EngineRun, operation: Operation): Set<string | undefined> {
  const automatic = readdirSync(run.dir).filter((name) => /^(terraform|.*\.auto)\.tfvars(\.json)?$/.test(name));
  const named = operation.options.filter(({ name }) => name === "var-file").map(({ value }) => value);
  return new Set([
    GUARD_NAME,
    ...Object.keys(run.env).map((name) => /^TF_VAR_(.*)/.exec(name)?.[1]),
    ...assignmentsIn(operation).map(([name]) => name),
    ...settingsIn([...automatic, ...named].map((name) => fileAt(resolve(run.dir, name)))).map(({ path }) => path[0]),
  ]);
}

function missingEphemerals(run: EngineRun, operation: Operation): [name: string, description: string | undefined][] {
  try {
    const needed = [...secretVariables(run)].filter(
      ([, its]) => its.get("ephemeral") === "true" && !its.has("default"),
    );
    const given = needed.length > 0 ? namesGiven(run, operation) : undefined;
    return needed.filter(([name]) => !given?.has(name)).map(([name, its]) => [name, its.get("description")]);
  } catch (error) {
    // The engine has more to say of a file that cannot be read.
    if (error instanceof UserError) return [];
    throw error;
  }
}

/** A plan does not hold an ephemeral value, and the apply of a saved plan does not ask for one. So it is asked for here. */
export async function askForEphemerals(run: EngineRun, operation: Operation): Promise<NodeJS.ProcessEnv> {
  const answers: NodeJS.ProcessEnv = {};
  if (
    [optionValue(operation, "input"), run.env.TF_INPUT].some((value) => isFalse(value ?? "")) ||
    isSet(operation, "json")
  )
    return answers;
  for (const [name, description] of missingEphemerals(run, operation)) {
    const answer = await readLine(
      `var.${name}\n${description ? `  ${description}\n\n` : ""}  Enter a value: `,
      "hidden",
    );
    if (answer !== undefined) answers[`TF_VAR_${name}`] = answer;
  }
  return answers;
}

/** A pipe, as in `-var-file=<(command)`, can be read once only. So can any `/dev/fd/N` on macOS. */
export function withRereadableFiles(run: EngineRun, operation: Operation): Operation {
  const options = operation.options.map((each, index) => {
    if (each.name !== "var-file") return each;
    const path = resolve(run.dir, each.value);
    const [descriptor] = path === "/dev/stdin" ? [0] : descriptorsIn(path);
    const isOneOff =
      descriptor === undefined ? statSync(path, { throwIfNoEntry: false })?.isFIFO() : isInherited(descriptor);
    if (!isOneOff) return each;
    const copy = secretFile(run.stage, `${index}-${basename(path)}`);
    writeFileSync(
      copy,
      readFileSync(descriptor === 0 || (descriptor && fstatSync(descriptor).isSocket()) ? descriptor : path),
    );
    return option(each.name, copy);
  });
  return { ...operation, options };
}

/** Before these releases an engine refused variables beside a saved plan, and had no ephemeral ones. */
export function takesVariablesAtApply({ engine }: EngineRun, plan: unknown): boolean {
  const [major = 0, minor = 0] = String(jsonAt(plan, "terraform_version")).split(".").map(Number);
  return major > 1 || minor >= (engine === "tofu" ? 11 : 10);
}

/** An environment is small, and no longer value is a backend's setting. */
const MAX_VARIABLE = 4096;

/** The variables that a plan was made with, for the environment. JSON is also HCL, once templates are escaped. */
export const variablesOf = (plan: unknown): NodeJS.ProcessEnv =>
  Object.fromEntries(
    Object.entries(jsonAt(plan, "variables") ?? {}).flatMap(([name, variable]) => {
      const value = jsonAt(variable, "value") ?? null;
      const text = typeof value === "string" ? value : JSON.stringify(value).replace(/([$%])\{/g, "$1$1{");
      // A provisioner must not inherit the guard's value.
      const isLeftOut = name === GUARD_NAME || value === null || text.length > MAX_VARIABLE || text.includes("\0");
      return isLeftOut ? [] : [[`TF_VAR_${name}`, text]];
    }),
  );

/**
 * What the user may have been asked for while a plan was made, so that they are not asked again. The environment has the
 * lowest precedence, so a variable that was given in any other way keeps its value.
 */
export function answersIn(plan: unknown): NodeJS.ProcessEnv {
  const declared = jsonAt(jsonAt(jsonAt(plan, "configuration"), "root_module"), "variables");
  const isRequired = (name: string): boolean =>
    jsonAt(jsonAt(declared, name.slice("TF_VAR_".length)), "default") === undefined;
  return Object.fromEntries(Object.entries(variablesOf(plan)).filter(([name]) => isRequired(name)));
}

/** The keys and strings of a value in a plan, where `marks`, which has its shape, holds `true`. */
function sensitiveTexts(value: unknown, marks: unknown): string[] {
  if (!marks || value === null || value === undefined || value === "") return [];
  if (typeof value !== "object") return marks === true && typeof value === "string" ? [value] : [];
  return Object.entries(value).flatMap(([key, child]) => [
    ...(marks === true && isJsonObject(value) ? [key] : []),
    ...sensitiveTexts(child, marks === true || jsonAt(marks, key)),
  ]);
}

/** A text of this length is unlikely to lie inside another by chance. */
const TELLING_LENGTH = 6;
const holds = (a: string, b: string): boolean =>
  a === b || a.includes(`"${b}"`) || (b.length >= TELLING_LENGTH && a.includes(b));

/** Each `-var` and `TF_VAR_name` whose value may be a secret, as its name and value. Without a plan that says what is sensitive, all may. */
export function secretAssignments(run: EngineRun, operation: Operation, plan: unknown): string[][] {
  const inEnvironment = Object.entries(run.env).flatMap(([name, value]) =>
    name.startsWith("TF_VAR_") && value ? [[name.slice("TF_VAR_".length), value]] : [],
  );
  const assignments = [...assignmentsIn(operation), ...inEnvironment];
  if (plan === undefined || assignments.length === 0) return assignments;
  const declared = secretVariables(run);
  const changes = [
    ...Object.values(jsonAt(plan, "resource_changes") ?? []).map((each) => jsonAt(each, "change")),
    ...Object.values(jsonAt(plan, "output_changes") ?? {}),
  ];
  const secrets = changes.flatMap((change) =>
    ["before", "after"].flatMap((side) => sensitiveTexts(jsonAt(change, side), jsonAt(change, `${side}_sensitive`))),
  );
  return assignments.filter(
    ([name = "", value = ""]) =>
      declared.has(name) ||
      isNamedAsSecret(name, value) ||
      secrets.some((secret) => holds(value, secret) || holds(secret, value)),
  );
}
