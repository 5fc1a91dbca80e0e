// An engine refuses a lock that no longer meets the modules' constraints, but not for a provider that is overridden.
import { basename } from "node:path";
import { UserError } from "../../errors/user-error.js";
import { filesOnDisk, type ModuleFile, type ModuleFiles, settingsIn } from "../../hcl/modules.js";
import { satisfies } from "../../registry/versions.js";
import { addressOf, dataDir, type Folder, type Installed, readLock } from "./installed.js";

interface Requirement {
  readonly file: string;
  readonly source: string;
  readonly constraint: string;
}

function readFile(file: ModuleFile): { requirements: Requirement[]; calls: string[] } {
  const settings = settingsIn([file], /required_providers|module"?\s*[":\w]/);
  const entries = new Map<string, Requirement>();
  for (const { path, value } of settings) {
    const [block, inner, name = "", argument = "version"] = path;
    if (block !== "terraform" || inner !== "required_providers" || value === undefined) continue;
    const entry = entries.get(name) ?? { file: basename(file.name), source: name, constraint: "" };
    if (argument === "source") entries.set(name, { ...entry, source: value });
    if (argument === "version") entries.set(name, { ...entry, constraint: value });
  }
  return {
    requirements: [...entries.values()].filter(({ constraint }) => constraint !== ""),
    calls: settings.flatMap(({ path: [block, name] }) => (block === "module" && name ? name : [])),
  };
}

/** Those of a module and of all below it. */
function requirementsOf(filesOf: ModuleFiles, key: string): Requirement[] {
  const files = filesOf(key);
  // Such files replace what others say, which only the engine can work out.
  if (files.some(({ name }) => /(^|_)override\.|\.tofu/.test(basename(name)))) return [];
  const read = files.map(readFile);
  const children = [...new Set(read.flatMap(({ calls }) => calls))].map((name) => (key ? `${key}.${name}` : name));
  return [
    ...read.flatMap(({ requirements }) => requirements.map((each) => ({ ...each, file: inModule(key, each.file) }))),
    ...children.flatMap((child) => requirementsOf(filesOf, child)),
  ];
}

const inModule = (key: string, file: string): string => (key ? `${file} of the module ${key}` : file);

/** The engine reports a file or a constraint that makes no sense. */
function unlessFaulty<T>(read: () => T, fallback: T): T {
  try {
    return read();
  } catch {
    return fallback;
  }
}

export function refuseStaleLock(folder: Folder, proxied: readonly Installed[]): void {
  const { dir, engine, overrides } = folder;
  if (proxied.length === 0) return;
  const locks = readLock(dir);
  for (const { file, source, constraint } of unlessFaulty(
    () => requirementsOf(filesOnDisk(dir, dataDir(folder)), ""),
    [],
  )) {
    const address = addressOf(source, engine);
    const version = locks.get(address)?.version;
    if (!version || overrides.has(address) || !proxied.some((provider) => provider.source === address)) continue;
    // The engine joins the constraints of all modules, and one of them named a prerelease exactly if the lock has one.
    if (!unlessFaulty(() => satisfies(version, `${constraint}, ${version}`), true))
      throw new UserError(
        `${file} requires ${address} ${constraint}, but the lock has ${version}. Run \`${engine} init -upgrade\`.`,
      );
  }
}
