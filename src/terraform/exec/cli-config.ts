// The engines read one CLI configuration file when told of one, so it must hold all of the user's own as well.
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { codeOf, messageOf, UserError } from "../../errors/user-error.js";
import { parseCliConfig, settingsOf, textOf, wordsOf } from "../../hcl/syntax.js";
import { LIMITS } from "../../registry/limits.js";
import { formatLimit } from "../../text/numbers.js";
import type { EngineName } from "./programs.js";

export interface UserConfig {
  readonly files: readonly string[];
  /** Folders by provider source, as the user spelt them. */
  readonly overrides: ReadonlyMap<string, string>;
  /** In HCL: the rest of `provider_installation`, if there is such a block. */
  readonly methods: string | undefined;
  /** The tokens of the `credentials` blocks, as the variables that can stand in for them. */
  readonly tokens: Readonly<Record<string, string>>;
  /** In HCL: everything else that is no secret. */
  readonly others: string;
}

function configFiles(engine: EngineName, env: NodeJS.ProcessEnv): string[] {
  const chosen = env.TF_CLI_CONFIG_FILE || env.TERRAFORM_CONFIG;
  if (chosen) return [chosen].filter(existsSync);
  const home = env.HOME || homedir();
  const xdg = engine === "tofu" && env.XDG_CONFIG_HOME ? [join(env.XDG_CONFIG_HOME, "opentofu")] : [];
  const names = engine === "tofu" ? [".tofurc", ".terraformrc"] : [".terraformrc"];
  const main = [...names.map((name) => join(home, name)), ...xdg.map((dir) => join(dir, "tofurc"))].find(existsSync);
  const folder = [join(home, ".terraform.d"), ...xdg].find(existsSync);
  const more = folder && statSync(folder).isDirectory() ? readdirSync(folder).sort() : [];
  return [
    ...(main ? [main] : []),
    ...more.filter((name) => /\.tfrc(\.json)?$/.test(name)).map((name) => join(folder ?? "", name)),
  ];
}

/** HCL 1 leaves what is inside `${…}` as it is, quotes and all, so that must not be opened. */
export const quoted = (text: string): string => JSON.stringify(text).replaceAll("${", "\\u0024{");

const isObject = (value: unknown): value is object =>
  typeof value === "object" && value !== null && !Array.isArray(value);

function hclOf(object: object): string {
  const member = ([key, value]: [string, unknown]): string[] => {
    const blocks = [value].flat().filter(isObject);
    if (blocks.length > 0) return blocks.map((block) => `${quoted(key)} { ${hclOf(block)} }`);
    return value === null ? [] : [`${quoted(key)} = ${JSON.stringify(value)}`];
  };
  return Object.entries(object).flatMap(member).join("\n");
}

/** The blocks and attributes among these words, each as its own words. */
function itemsOf(words: readonly string[]): string[][] {
  const items: string[][] = [];
  let item: string[] = [];
  let depth = 0;
  for (const word of words) {
    if (word === "," && item.length === 0) continue;
    item.push(word);
    if (word === "{" || word === "[") depth++;
    if (word === "}" || word === "]") depth--;
    if (depth === 0 && (word === "}" || word === "]" || item.at(-2) === "=")) {
      items.push(item);
      item = [];
    }
  }
  return items;
}

function readItems(path: string): string[][] {
  try {
    if (statSync(path).size > LIMITS.configBytes) throw new Error(`it is over ${formatLimit(LIMITS.configBytes)}`);
    const text = readFileSync(path, "utf8");
    // This refuses a file that is incomplete or too deep.
    settingsOf(text);
    return itemsOf(wordsOf(text.trimStart().startsWith("{") ? hclOf(JSON.parse(text)) : text));
  } catch (error) {
    // JSON's own message quotes the text, which may be a token.
    const cause = error instanceof SyntaxError ? "it is not valid JSON" : (codeOf(error) ?? messageOf(error));
    throw new UserError(`cannot add the rules to the CLI configuration in ${path}: ${cause}.`);
  }
}

const named = (name: string) => (item: readonly string[]) => textOf(item[0]) === name;
const textOfItems = (items: readonly string[][]): string => items.map((item) => item.join(" ")).join("\n");

const hostOf = (variable: string): string =>
  variable.slice("TF_TOKEN_".length).replaceAll("__", "-").replaceAll("_", ".").toLowerCase();

/** collectCredentialsFromEnv (internal/command/cliconfig/credentials.go) reads these, and prefers them to any file. */
function tokenVariables(credentials: readonly string[][], env: NodeJS.ProcessEnv): Record<string, string> {
  const given = Object.keys(env)
    .filter((name) => name.startsWith("TF_TOKEN_") && env[name] !== undefined)
    .map(hostOf);
  return Object.fromEntries(
    [...parseCliConfig(textOfItems(credentials)).tokens]
      .filter(([host]) => !given.includes(host.toLowerCase()))
      .map(([host, token]) => [`TF_TOKEN_${host.toLowerCase().replaceAll("-", "__").replaceAll(".", "_")}`, token]),
  );
}

export function readUserConfig(engine: EngineName, env: NodeJS.ProcessEnv): UserConfig {
  const files = configFiles(engine, env);
  const items = files.flatMap(readItems);
  const installation = items.find(named("provider_installation"));
  const inside = itemsOf(installation?.slice(installation.indexOf("{") + 1, -1) ?? []);
  const overrides = inside.filter(named("dev_overrides"));
  const entries = settingsOf(textOfItems(overrides)).flatMap(({ path: [, source], value }): [string, string][] =>
    source === undefined || value === undefined ? [] : [[source, value]],
  );
  // Of several cache folders the first file's counts, but within one file the last would.
  const spareCaches = items.filter(named("plugin_cache_dir")).slice(1);
  // The copy must hold no secret: a killed process cannot remove it. Only `init` uses `oci_credentials`.
  const credentials = items.filter(named("credentials"));
  const leftOut = [installation, ...spareCaches, ...credentials, ...items.filter(named("oci_credentials"))];
  return {
    files,
    tokens: tokenVariables(credentials, env),
    overrides: new Map(entries),
    methods: installation && textOfItems(inside.filter((item) => !overrides.includes(item))),
    others: textOfItems(items.filter((item) => !leftOut.includes(item))),
  };
}

/** The user's configuration with these overrides added, and these ways to install. */
export function configText(user: UserConfig, overrides: ReadonlyMap<string, string>, methods: string): string {
  const lines = [...new Map([...user.overrides, ...overrides])].map(([key, dir]) => `${quoted(key)} = ${quoted(dir)}`);
  return `provider_installation {\ndev_overrides {\n${lines.join("\n")}\n}\n${methods}\n}\n${user.others}\n`;
}
