// Pulumi's command line, as pkg/cmd/pulumi has it from 3.125 to 3.281.

const words = (text: string): string[] => text.trim().split(/\s+/);

/** A flag that ends in `=` needs a value. Any other takes one only after an `=`. */
const GLOBAL_FLAGS = words(`
  cwd= color= tracing= tracing-header= otel-traces= profiling= memprofilerate= verbose= emoji help version
  fully-qualify-stack-names disable-integrity-checking logflow logtostderr non-interactive
`);

/** Those of `up`, `preview`, `refresh` and `destroy` together. Pulumi itself refuses one that a command lacks. */
const OPERATION_FLAGS = words(`
  stack= config-file= config= secrets-provider= client= message= target= exclude= replace= target-replace= parallel=
  policy-pack= policy-pack-config= output= plan= save-plan= import-file= event-log= exec-kind= exec-agent=
  debug expect-no-changes config-path target-dependents exclude-dependents exclude-protected diff json refresh
  run-program skip-config-validation show-config show-policy-remediations show-replacement-steps show-sames show-secrets
  show-reads show-full-output urns skip-preview preview-only suppress-outputs suppress-progress suppress-permalink yes
  continue-on-error attach-debugger strict skip-plugin-pre-install neo neo-task-on-failure copilot remove remote
  skip-pending-creates override-env= coherence-window= ignore-protect show-policy-exceptions
`);

const NEEDS_VALUE = new Map(
  [...GLOBAL_FLAGS, ...OPERATION_FLAGS].map((flag) => [flag.replace(/=$/, ""), flag.endsWith("=")]),
);

const SHORT_FLAGS = new Map(
  words(`
    C:cwd e:emoji Q:fully-qualify-stack-names v:verbose h:help d:debug s:stack c:config m:message t:target x:exclude
    j:json p:parallel r:refresh f:skip-preview y:yes
  `).map((pair) => pair.split(":") as [string, string]),
);

export type Operation = "up" | "preview" | "refresh" | "destroy";

const OPERATIONS = new Map<string, Operation>([
  ["up", "up"],
  ["update", "up"],
  ["preview", "preview"],
  ["pre", "preview"],
  ["destroy", "destroy"],
  ["down", "destroy"],
  ["dn", "destroy"],
]);

/** These have no provider delete anything. `stack rm` and `state delete` only drop what is stored. */
const HARMLESS = new Set(
  words(`
    new config stack console import refresh state install cancel env login logout whoami org project deployment insights
    policy plugin schema package version about gen-completion completion convert logs template help ai events
    replay-events view-trace convert-trace gen-markdown generate-cli-spec notifications skill __complete __completeNoDesc
  `),
);

const ELSEWHERE = "runs the program on Pulumi's servers, where Spandrel cannot stop it";

/** By the words of a command. */
const UNCHECKABLE: readonly (readonly [readonly string[], string])[] = [
  [["watch"], "updates the stack again and again without a preview. Use `pulumi up`"],
  [["do"], "calls providers without a preview"],
  [["neo"], "runs commands of its own"],
  [["agent"], "can have an agent run commands on Pulumi's servers"],
  [["api"], "can start a deployment on Pulumi's servers"],
  [["delivery"], ELSEWHERE],
  [["deployment", "run"], ELSEWHERE],
  ...words("new create setup edit update modify").map((verb) => [["stack", "schedule", verb], ELSEWHERE] as const),
  [["env", "run"], "runs a command of its own. Put `spandrel exec --` in front of that command"],
];

/** These are harmless whatever their flags, unless one of `WORDS_THAT_RUN` follows. */
export const PLAIN_COMMANDS = [...HARMLESS].filter((name) => name !== "refresh");
export const WORDS_THAT_RUN = [...new Set(UNCHECKABLE.flatMap(([[, second]]) => second ?? []))];

/** What `--help` says of a flag that is newer than the lists above. */
export interface DescribedFlag {
  readonly name: string;
  readonly short: string | undefined;
  readonly needsValue: boolean;
}

/** From lines such as `  -p, --parallel int32   Allow…`. A value in brackets, as in `--refresh string[="true"]`, is optional. */
export const flagsInHelp = (help: string): DescribedFlag[] =>
  [...help.matchAll(/^ +(?:-(\w), )?--([\w-]+)( \S+)?(?: {2}|\r?$)/gm)].map(([, short, name = "", value]) => ({
    name,
    short,
    needsValue: value !== undefined && !value.includes("[="),
  }));

export interface Flag {
  readonly name: string;
  readonly value?: string | undefined;
  /** Only of a flag that nothing describes: its words, to be passed on as they came. */
  readonly typed?: readonly string[] | undefined;
}

export type CommandLine = { readonly flags: readonly Flag[] } & (
  | { readonly kind: "harmless" }
  /** It may delete, and `reason` says why the gate cannot check it. */
  | { readonly kind: "uncheckable"; readonly reason: string }
  | { readonly kind: Operation }
);

export const flagValue = (flags: readonly Flag[], name: string): string | undefined =>
  flags.findLast((flag) => flag.name === name)?.value;

/** As Go's strconv.ParseBool reads it. */
const isTrue = (text: string | undefined): boolean => /^(1|t|true)$/i.test(text ?? "");

export function isSet(flags: readonly Flag[], name: string): boolean {
  const flag = flags.findLast((each) => each.name === name);
  return flag !== undefined && isTrue(flag.value ?? "true");
}

export const without = (flags: readonly Flag[], ...names: string[]): Flag[] =>
  flags.filter(({ name }) => !names.includes(name));

export const toArgs = (flags: readonly Flag[]): string[] =>
  flags.flatMap(({ name, value, typed }) => typed ?? (value === undefined ? `--${name}` : `--${name}=${value}`));

export const isUndescribed = ({ typed }: Flag): boolean => typed !== undefined;

/** The flags that the gate reads or changes. Any other has the same effect on both steps from the environment. */
const STEERING = words(`
  cwd stack yes skip-preview preview-only plan save-plan event-log json output strict remove remote expect-no-changes
  show-secrets non-interactive
`);

const variableOf = (flag: string): string => `PULUMI_OPTION_${flag.toUpperCase().replaceAll("-", "_")}`;

/** For the commands that are given the flags which `parseCommandLine` took from the environment. */
export const withoutOptions = (env: NodeJS.ProcessEnv): NodeJS.ProcessEnv => ({
  ...env,
  ...Object.fromEntries(STEERING.map((flag) => [variableOf(flag), undefined])),
});

/** The steering flags that a command lacks, and so does not take from the environment. */
const LACKS: Readonly<Record<Operation, readonly string[]>> = {
  up: words("preview-only save-plan remove"),
  preview: words("yes skip-preview preview-only plan strict remove"),
  refresh: words("plan save-plan strict show-secrets remove"),
  destroy: words("plan save-plan strict expect-no-changes show-secrets"),
};

/** declareFlagsAsEnvironmentVariables in pulumi.go. The command line comes later, and so prevails. */
function flagsIn(env: NodeJS.ProcessEnv, operation: Operation | undefined): Flag[] {
  const names = operation ? STEERING.filter((name) => !LACKS[operation].includes(name)) : ["cwd"];
  return names.flatMap((name): Flag[] => {
    const value = env[variableOf(name)];
    if (NEEDS_VALUE.get(name)) return value ? [{ name, value }] : [];
    return /^(1|true)$/i.test(value ?? "") ? [{ name }] : [];
  });
}

interface Words {
  readonly flags: Flag[];
  readonly positionals: string[];
  /** A flag stands before the command, and may take the command for its value. */
  isLed: boolean;
  /** The last flag, if the line ends where its value should be. */
  lacksValue?: string | undefined;
}

/** As spf13/pflag splits them. */
function split(args: readonly string[], described: readonly DescribedFlag[]): Words {
  const needsValue = new Map([...described.map((flag) => [flag.name, flag.needsValue] as const), ...NEEDS_VALUE]);
  const longNames = new Map([...described.map(({ short, name }) => [short, name] as const), ...SHORT_FLAGS]);
  const found: Words = { flags: [], positionals: [], isLed: false };
  const { flags, positionals } = found;
  const rest = [...args];
  const add = (typed: string, name: string, given: string | undefined): void => {
    const isKnown = needsValue.has(name);
    // In `up --novel x`, the `x` stays beside the flag, and Pulumi makes of it what it would have.
    const mayBeValue = positionals.length > 0 && !rest[0]?.startsWith("-");
    const next = given === undefined && (isKnown ? needsValue.get(name) : mayBeValue) ? rest.shift() : undefined;
    const value = given ?? next;
    if (needsValue.get(name) && value === undefined) found.lacksValue = typed;
    // Cobra looks for the command before it knows that command's flags, and gives each of those the next word.
    found.isLed ||= positionals.length === 0 && value === undefined && !GLOBAL_FLAGS.includes(name);
    flags.push(isKnown ? { name, value } : { name, value, typed: next === undefined ? [typed] : [typed, next] });
  };
  for (let arg = rest.shift(); arg !== undefined; arg = rest.shift()) {
    const long = /^--([^=]+)(?:=(.*))?$/s.exec(arg);
    if (arg === "--") positionals.push(...rest.splice(0));
    else if (long) add(arg, long[1] ?? "", long[2]);
    else if (!/^-./s.test(arg)) positionals.push(arg);
    else {
      for (let at = 1; at < arg.length; at++) {
        const name = longNames.get(arg.charAt(at)) ?? "";
        const tail = arg.slice(at + 1);
        const given = /^=./s.test(tail) ? tail.slice(1) : (needsValue.get(name) !== false && tail) || undefined;
        add(`-${arg.slice(at)}`, name, given);
        if (given !== undefined) break;
      }
    }
  }
  return found;
}

/** A refresh that runs the program stores each resource under the name that an alias gives it. */
function runsProgram(flags: readonly Flag[], env: NodeJS.ProcessEnv): boolean {
  const isByDefault = [env.PULUMI_RUN_PROGRAM, env[variableOf("run-program")]].some(isTrue);
  return isSet([{ name: "run-program", value: String(isByDefault) }, ...flags], "run-program");
}

export function parseCommandLine(
  args: readonly string[],
  env: NodeJS.ProcessEnv,
  described: readonly DescribedFlag[] = [],
): CommandLine {
  const { positionals, lacksValue, isLed, ...typed } = split(args, described);
  const [command, ...others] = positionals;
  const operation = command === "refresh" && runsProgram(typed.flags, env) ? command : OPERATIONS.get(command ?? "");
  const flags = [...flagsIn(env, operation), ...typed.flags];
  const uncheckable = (reason: string): CommandLine => ({ kind: "uncheckable", reason, flags });

  // In `up --novel --help`, the last word may be a value.
  if (command === undefined || (isSet(flags, "help") && !flags.some(isUndescribed) && !isLed))
    return { kind: "harmless", flags };
  if (isLed) return uncheckable("it is not clear which word is Pulumi's command. Put the command before its flags");
  if (!operation) {
    const [found, reason] =
      UNCHECKABLE.find(([[first, ...more]]) => first === command && more.every((word) => args.includes(word))) ?? [];
    if (found) return uncheckable(`\`pulumi ${found.join(" ")}\` ${reason}`);
    if (HARMLESS.has(command)) return { kind: "harmless", flags };
    return uncheckable(`Spandrel does not know what \`pulumi ${command}\` does`);
  }
  if (isSet(flags, "remote")) return uncheckable(`\`--remote\` ${ELSEWHERE}`);
  if (flags.some(({ name }) => /^(clear|import)-pending-creates$/.test(name)))
    return uncheckable("it settles pending creates before any preview. Do that in a refresh without `--run-program`");
  if (lacksValue) return uncheckable(`\`${lacksValue}\` needs a value`);
  if (others.length > 0)
    return uncheckable(`\`pulumi ${command}\` is given an argument, and the gate runs only the project in a folder`);
  return { kind: operation, flags };
}

/** Whether Pulumi would go ahead without asking. */
export const isApproved = (flags: readonly Flag[], env: NodeJS.ProcessEnv): boolean =>
  isSet(flags, "yes") || isSet(flags, "skip-preview") || isTrue(env.PULUMI_SKIP_CONFIRMATIONS);

/** Interactive in sdk/go/common/util/cmdutil/console.go, which knows more signs of a CI system. */
export const isInteractive = (flags: readonly Flag[], env: NodeJS.ProcessEnv): boolean =>
  process.stdin.isTTY && process.stdout.isTTY && !isSet(flags, "non-interactive") && env.TERM !== "dumb" && !env.CI;
