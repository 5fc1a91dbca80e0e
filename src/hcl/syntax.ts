/** What Spandrel takes from a Terraform CLI configuration file. */
export interface CliConfig {
  /** By host, as spelt in the file. */
  readonly tokens: ReadonlyMap<string, string>;
  readonly helper: { readonly name: string; readonly args: readonly string[] } | undefined;
}

/** A scalar, under the names of all the blocks, labels and attributes that lead to it. */
export interface Setting {
  /** Of the `to` of an `import` or `moved` block: the address without its keys, which may be computed. */
  readonly reference?: string;
  readonly path: readonly string[];
  readonly value: string | undefined;
}

const DEEPEST = 32;
const WORD = /\s+|(?:#|\/\/).*|\/\*[\s\S]*?\*\/|("(?:[^"\\\n]|\\.)*"|[\w.+-]+|[{}[\]=:,])/y;

// Errors give a line and never the text, which may be a token.
export function wordsOf(text: string): string[] {
  const words: string[] = [];
  for (let at = 0; at < text.length; at = WORD.lastIndex) {
    WORD.lastIndex = at;
    const match = WORD.exec(text);
    if (match === null) throw new Error(`line ${text.slice(0, at).split("\n").length} is not understood`);
    if (match[1] !== undefined) words.push(match[1]);
  }
  return words;
}

export function textOf(word: string | undefined): string {
  if (word === undefined || /^[{}[\]=:,]$/.test(word)) throw new Error("a block or a value is incomplete");
  try {
    return word.startsWith('"') ? JSON.parse(word) : word;
  } catch {
    return word.slice(1, -1);
  }
}

/** The CLI configuration is in HCL 1, which has no expressions, and of which JSON is nearly a subset: one reader does both. */
export function settingsOf(text: string, deepest = DEEPEST): Setting[] {
  const words = wordsOf(text).reverse();
  const settings: Setting[] = [];
  const take = (word: string | undefined): boolean => {
    if (words.at(-1) !== word) return false;
    words.pop();
    return true;
  };
  const readItems = (end: string | undefined, readItem: () => void): void => {
    while (!take(end)) {
      readItem();
      take(",");
    }
  };
  const readMember = (path: readonly string[], depth: number): void => {
    const names = [...path];
    do names.push(textOf(words.pop()));
    while (!take("=") && !take(":") && words.at(-1) !== "{");
    readValue(names, depth + 1);
  };
  const readValue = (path: readonly string[], depth: number): void => {
    if (depth > deepest) throw new Error(`it is more than ${deepest} deep`);
    if (take("{")) {
      settings.push({ path, value: undefined });
      readItems("}", () => readMember(path, depth));
    } else if (take("[")) readItems("]", () => readValue(path, depth + 1));
    else settings.push({ path, value: take("null") ? undefined : textOf(words.pop()) });
  };
  if (words.at(-1) === "{") readValue([], 0);
  else readItems(undefined, () => readMember([], 0));
  return settings;
}

/** Reads the `credentials` and `credentials_helper` blocks of a file in either syntax. */
export function parseCliConfig(text: string): CliConfig {
  const tokens = new Map<string, string>();
  let helper: { name: string; args: string[] } | undefined;
  for (const { path, value } of settingsOf(text)) {
    const [block, label, attribute] = path;
    if (label === undefined || path.length > 3) continue;
    if (block === "credentials" && attribute === "token" && value) tokens.set(label, value);
    if (block === "credentials_helper") {
      helper ??= { name: label, args: [] };
      if (label === helper.name && attribute === "args" && value !== undefined) helper.args.push(value);
    }
  }
  return { tokens, helper };
}

/** The `services` of each `host` block, such as `providers.v1`, by the host as it is spelt. */
export function parseHosts(text: string): Map<string, Map<string, string>> {
  const hosts = new Map<string, Map<string, string>>();
  for (const { path, value } of settingsOf(text)) {
    const [block, host, attribute, service] = path;
    if (block !== "host" || host === undefined) continue;
    const services = hosts.get(host) ?? new Map<string, string>();
    hosts.set(host, services);
    if (attribute === "services" && service !== undefined && value !== undefined) services.set(service, value);
  }
  return hosts;
}
