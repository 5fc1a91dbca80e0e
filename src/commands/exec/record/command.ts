// A command line as the record may hold it. Any value may be a secret, so only those known to be none are kept.
import { basename } from "node:path";

const HIDDEN = "...";

const names = (text: string): Set<string> => new Set(text.split(/\s+/));

/** The options of tofu, terraform and pulumi whose value is an address, a name, a path or a number. */
const PLAIN = names(`chdir target target-file exclude exclude-file replace target-replace out var-file state state-out
  parallelism lock lock-timeout input refresh stack s t cwd C config-file plan save-plan parallel p color`);

/** What follows one of these is not its value. */
const SWITCHES = names("auto-approve destroy json no-color refresh-only compact-warnings yes y non-interactive");

const optionIn = (word: string): (string | undefined)[] => /^(--?([\w-]+))(=)?/.exec(word)?.slice(1) ?? [];

/** `tofu apply -var password=hush -target=a.b` gives `tofu apply -var ... -target=a.b`. */
export function withoutSecrets([program = "", ...args]: readonly string[]): string[] {
  // Nothing tells which of a wrapper's arguments is a secret, as in `deploy.sh TOKEN`.
  if (!/^(tofu|terraform|pulumi)(\.exe)?$/.test(basename(program)))
    return [program, ...(args.length > 0 ? [HIDDEN] : [])];
  // An engine's only argument is a saved plan. Pulumi's may hold a secret, as in `up https://TOKEN@host/repo`.
  let wordsLeft = basename(program).startsWith("pulumi") ? 1 : args.length;
  const end = args.includes("--") ? args.indexOf("--") : args.length;
  return [
    program,
    ...args.map((word, at) => {
      if (at >= end) return at === end ? word : HIDDEN;
      const [before, nameBefore = "", hasValueBefore] = optionIn(args[at - 1] ?? "");
      const mayBeValue = before !== undefined && !hasValueBefore && !SWITCHES.has(nameBefore);
      const [option, name = "", hasValue] = optionIn(word);
      if (option === undefined) {
        const isPlain = mayBeValue ? PLAIN.has(nameBefore) : wordsLeft-- > 0;
        return isPlain && !word.includes("=") ? word : HIDDEN;
      }
      if (PLAIN.has(name)) return word;
      return hasValue || option !== word ? `${option}=${HIDDEN}` : word;
    }),
  ];
}
