// The one reader of the engines' command lines. It takes what any of their parsers takes: Go's `flag` under
// mitchellh/cli (Terraform, and OpenTofu up to 1.12), and urfave/cli (OpenTofu 1.13, cmd/tofu/command_main.go).
// Where they would read a line differently, it is refused. An option that is newer than Spandrel goes to the plan step.
import { UserError } from "../../errors/user-error.js";

/** The commands that plan no change to a resource. Any other, even one newer than Spandrel, gets the rules. */
const WITHOUT_PLANS = new Set(
  (
    "completion console env fmt force-unlock get graph help import init login logout metadata modules output " +
    "providers show state taint untaint validate version workspace"
  ).split(" "),
);

/** Those of them that need no value for the guard either, and so nothing at all of Spandrel. */
export const PLAIN_COMMANDS = [...WITHOUT_PLANS].filter((name) => !["console", "import"].includes(name));

/** Which of the gate's two steps takes an option. */
export type Step = "plan" | "apply" | "both";

const kinds = (step: Step, switches: string, valued: string): [string, { step: Step; hasValue: boolean }][] =>
  [switches, valued].flatMap((names, index) =>
    names.split(" ").map((name): [string, { step: Step; hasValue: boolean }] => [name, { step, hasValue: index > 0 }]),
  );

/** The options of `plan`, `apply` and `destroy` in either engine (internal/command/arguments). */
const OPTIONS = new Map([
  ...kinds(
    "plan",
    "destroy refresh refresh-only minimal-refresh detailed-exitcode allow-deferral",
    "target target-file exclude exclude-file replace invoke out generate-config-out",
  ),
  ...kinds("apply", "auto-approve suppress-forget-errors", "state-out backup"),
  ...kinds(
    "both",
    "lock input json no-color compact-warnings consolidate-warnings consolidate-errors concise show-sensitive",
    "var var-file state lock-timeout parallelism deprecation json-into policies",
  ),
]);

const INQUIRIES = new Set(["-h", "-help", "--help", "-v", "-version", "--version"]);

/** As Go's strconv.ParseBool reads them. */
export const isTrue = (text: string): boolean => /^(1|t|T|true|True|TRUE)$/.test(text);
export const isFalse = (text: string): boolean => /^(0|f|F|false|False|FALSE)$/.test(text);

export interface CommandLine {
  /** The words before the subcommand. */
  readonly globals: readonly string[];
  /** The root module's folder, as `-chdir` gives it. */
  readonly chdir: string;
  readonly subcommand: string | undefined;
  readonly rest: readonly string[];
}

export interface Option {
  /** Without dashes. Empty for a word that is no option, which `apply` takes for a saved plan. */
  readonly name: string;
  /** `true` for a switch that stands alone. */
  readonly value: string;
  /** As they were typed. */
  readonly words: readonly string[];
}

/** A `plan`, `apply` or `destroy`, with all that the environment adds to it. */
export interface Operation {
  readonly globals: readonly string[];
  readonly subcommand: "plan" | "apply" | "destroy";
  readonly options: readonly Option[];
}

/** A value may be a secret, so only a name is ever quoted. */
const notUnderstood = (cause: string): UserError =>
  new UserError(`${cause}, so Spandrel cannot tell what the command would apply. Nothing was run.`);

const optionIn = (word: string): (string | undefined)[] =>
  /^--?([A-Za-z][\w-]*)(?:=(.*))?$/s.exec(word)?.slice(1) ?? [];

const isPlanning = (word: string): boolean => /^(plan|apply|destroy|refresh|test)$/.test(word.trim());

export function parseCommandLine(args: readonly string[], env: NodeJS.ProcessEnv): CommandLine {
  let [at, chdir] = [0, "."];
  for (; at < args.length; at++) {
    const word = args[at] ?? "";
    const [name, value] = optionIn(word);
    if (name === "chdir") chdir = (value ?? args[++at]) || ".";
    else if (/^[^\s-](.*\S)?$/.test(word)) break;
    else if (!INQUIRIES.has(word) && args.slice(at).some(isPlanning))
      throw notUnderstood(`${name ? `\`-${name}\`` : "a word"} before the subcommand is not \`-chdir=DIR\``);
  }
  // With no subcommand on the line, mergeEnvArgs (cmd/tofu/main.go) puts these words first, so they can give one.
  for (const name of at < args.length ? [] : ["TF_CLI_ARGS", "TF_CLI_ARGS_"])
    if (wordsIn(env, name).some(isPlanning)) throw notUnderstood(`the subcommand is in ${name}`);
  return { globals: args.slice(0, at), chdir, subcommand: args[at], rest: args.slice(at + 1) };
}

/** `terraform stacks` can also start and approve a deployment, on another machine. */
function isStacksInquiry({ subcommand, rest }: CommandLine): boolean {
  const [first, second = ""] = rest.filter((word) => !word.startsWith("-"));
  const isLocal = /^(create|diagnostics|fmt|init|list|providers-lock|validate|version)$/.test(first ?? "version");
  return subcommand === "stacks" && (isLocal || /^(artifacts|fetch|list|show|watch)$/.test(second));
}

export const mayPlan = (line: CommandLine): boolean =>
  line.subcommand !== undefined && !WITHOUT_PLANS.has(line.subcommand) && !isStacksInquiry(line);

const QUOTED = /'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)/gs;
const WORD = /(?:'[^']*'|"(?:[^"\\]|\\.)*"|\\.|[^ \t\r\n'"\\`()<>;&|])+/gs;

/** Splits a variable as mattn/go-shellwords does. That stops without a word at `;`, `&`, `|`, `<` and `>`. */
function wordsIn(env: NodeJS.ProcessEnv, name: string): string[] {
  const text = env[name] ?? "";
  const [stray] = text.replace(WORD, "").trim();
  if (stray) throw notUnderstood(`${name} has a \`${stray}\` that is not quoted or not closed`);
  const unescaped = (char: string): string => ({ n: "\n", t: "\t" })[char] ?? char;
  return (text.match(WORD) ?? []).map((word) =>
    word.replace(
      QUOTED,
      (_, single?: string, double?: string, char = "") =>
        single ?? double?.replace(/\\(.)/gs, (_, escaped) => unescaped(escaped)) ?? unescaped(char),
    ),
  );
}

/** All after the subcommand. mergeEnvArgs (cmd/tofu/main.go) puts each variable's words straight after that. */
export const wordsOf = ({ subcommand, rest }: CommandLine, env: NodeJS.ProcessEnv): string[] => [
  ...wordsIn(env, `TF_CLI_ARGS_${subcommand}`),
  ...wordsIn(env, "TF_CLI_ARGS"),
  ...rest,
];

export const isInquiry = (word: string): boolean => INQUIRIES.has(word);

function readOptions(subcommand: Operation["subcommand"], words: readonly string[]): Option[] | undefined {
  const options: Option[] = [];
  for (let at = 0; at < words.length; at++) {
    const [word = "", next] = words.slice(at, at + 2);
    const [name, value] = optionIn(word);
    const known = OPTIONS.get(name ?? "");
    if (INQUIRIES.has(word) && !words.slice(0, at).includes("--")) return undefined;
    if (word === "--" && !words.slice(at + 1).some((each) => each.startsWith("-")))
      options.push({ name: "--", value: "", words: [word] });
    else if (name === undefined) {
      // urfave/cli trims each word, and Go's `flag` does not.
      if (/^[\s-]|\s$/.test(word)) throw notUnderstood("an argument is neither an option nor the name of a plan");
      options.push({ name: "", value: word, words: [word] });
    } else if (name === "chdir") throw notUnderstood("`-chdir` does not stand before the subcommand");
    // In `apply -new word`, the word is the option's value or else a saved plan.
    else if (!known && subcommand !== "plan" && value === undefined && next !== undefined && !/^-./.test(next))
      throw notUnderstood(
        `\`-${name}\` is no known option, and is written neither as \`-${name}=VALUE\` nor as \`-${name}=true\``,
      );
    else if (known?.hasValue && value === undefined) {
      // ParseView (arguments/view.go) takes `-no-color` and its like out of the line first, even from a value's place.
      if (next === undefined || /^-./.test(next)) throw notUnderstood(`\`-${name}\` has no value`);
      options.push({ name, value: next, words: [word, next] });
      at++;
    } else if (known && !known.hasValue && value !== undefined && !isTrue(value) && !isFalse(value))
      throw notUnderstood(`\`-${name}\` is neither true nor false`);
    else options.push({ name, value: value ?? "true", words: [word] });
  }
  return options;
}

/** Undefined for any other subcommand, and for a line that only asks for help or the version. */
export function parseOperation(line: CommandLine, env: NodeJS.ProcessEnv): Operation | undefined {
  const { globals, subcommand } = line;
  if (subcommand !== "plan" && subcommand !== "apply" && subcommand !== "destroy") return undefined;
  if (globals.some((word) => INQUIRIES.has(word))) return undefined;
  const words = wordsOf(line, env);
  const options = readOptions(subcommand, words);
  if (!options) return undefined;
  if (subcommand !== "plan") {
    const plans = options.filter(({ name }) => name === "");
    if (plans.length > 1) throw notUnderstood(`\`${subcommand}\` is given ${plans.length} words that are no options`);
    if (subcommand === "destroy" && plans[0]?.value) throw notUnderstood("`destroy` takes no saved plan");
    const stray = options.find(({ name }) => ["out", "generate-config-out", "detailed-exitcode"].includes(name));
    if (stray) throw notUnderstood(`\`-${stray.name}\` is no known option of \`${subcommand}\``);
  }
  return { globals, subcommand, options };
}

/** `refresh` stores each pending move, with no plan to check. Both engines document it as this `apply`. */
export function refreshAsApply(line: CommandLine, env: NodeJS.ProcessEnv): Operation | undefined {
  const asApply = { ...line, subcommand: "apply", rest: ["-refresh-only", "-auto-approve", ...line.rest] };
  const operation = parseOperation(asApply, { ...env, TF_CLI_ARGS_apply: env.TF_CLI_ARGS_refresh });
  const stray = operation?.options.filter(({ name }) => ["", "refresh-only", "destroy"].includes(name)) ?? [];
  if (stray.length > 1) throw notUnderstood("`refresh` takes neither a saved plan nor a planning mode");
  return operation;
}

/** The last one counts. The name `""` gives the saved plan. */
export const optionValue = ({ options }: Operation, name: string): string | undefined =>
  options.findLast((option) => option.name === name)?.value || undefined;

export const isSet = (operation: Operation, name: string): boolean => isTrue(optionValue(operation, name) ?? "");

export type Purpose = "change" | "destroy";

/** The apply of a saved plan ignores `-destroy`, and does whatever the plan holds. */
export function purposeOf(operation: Operation): Purpose {
  if (operation.subcommand === "apply" && optionValue(operation, "")) return "change";
  return operation.subcommand === "destroy" || isSet(operation, "destroy") ? "destroy" : "change";
}

export const option = (name: string, value: string): Option => ({
  name,
  value,
  words: [name === "" ? value : `-${name}=${value}`],
});

/** The options that one of the gate's steps takes. Only the checked plan is applied, so the plan step can take any other. */
export const optionsFor = ({ options }: Operation, step: Step): Option[] =>
  options.filter(
    ({ name }) => !["", "--"].includes(name) && [step, "both"].includes(OPTIONS.get(name)?.step ?? "plan"),
  );

/** An unknown option with no `=`. If it needs a value after all, the engine takes the next word for that. */
export const mayTakeNextWord = ({ name, words }: Option): boolean =>
  !OPTIONS.has(name) && /^--?[\w-]+$/.test(words[0] ?? "");

export const argsOf = ({ globals, subcommand, options }: Operation): string[] => [
  ...globals,
  subcommand,
  ...options.flatMap(({ words }) => words),
];

/** For a run of `argsOf`, which has the words of these variables already, or must not have them. */
export const withoutCliArgs = (env: NodeJS.ProcessEnv): NodeJS.ProcessEnv =>
  Object.fromEntries(Object.entries(env).filter(([name]) => !/^TF_CLI_ARGS(_plan|_apply|_destroy)?$/.test(name)));

/** Where a wrapper that passes its arguments on would send the engine. The proxy looks again where it really is. */
export const chdirAmong = (args: readonly string[]): string =>
  args.map(optionIn).findLast(([name, value]) => name === "chdir" && value)?.[1] ?? ".";
