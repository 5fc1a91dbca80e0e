import { open, stat } from "node:fs/promises";
import { codeOf, messageOf, UserError } from "../errors/user-error.js";
import { loadSchema } from "../plugin/schema-cache.js";
import { obtain } from "../registry/obtain.js";
import type { Report } from "../registry/progress.js";
import { formatSource, parseSource } from "../registry/source.js";
import { readDumpFile } from "../schema/dump-file.js";
import type { ProviderSchema } from "../schema/model.js";

/** One side of a comparison. */
export interface Side {
  readonly label: string;
  readonly schema: ProviderSchema;
}

/** What an argument of `diff` names: a schema file may hold several providers. A binary's source is empty. */
interface Offer {
  readonly label: string;
  readonly providers: ReadonlyMap<string, () => ProviderSchema>;
}

/** ELF, a script, Windows, and the Mach-O kinds. Anything else is read as a schema file, whatever its mode. */
const PROGRAM = /^(7f454c46|2321|4d5a|cffaedfe|cefaedfe|cafebabe)/;

async function isProgram(path: string): Promise<boolean> {
  const file = await open(path);
  try {
    return PROGRAM.test((await file.read(Buffer.alloc(4), 0, 4)).buffer.toString("hex"));
  } finally {
    await file.close();
  }
}

async function fromSource(argument: string, report: Report): Promise<Offer> {
  const at = argument.lastIndexOf("@");
  if (at < 0 || /^[./~]|\.json$/.test(argument)) {
    throw new UserError(
      `there is no file \`${argument}\`.\n` +
        "  Give SOURCE@VERSION (such as hashicorp/tls@4.0.5), a provider binary, or a `providers schema -json` file.",
    );
  }
  const source = parseSource(argument.slice(0, at));
  const { version, binary } = await obtain({ source, constraint: argument.slice(at + 1) }, report);
  const schema = await loadSchema(binary);
  const name = formatSource(source);
  return { label: `${name} ${version}`, providers: new Map([[name, () => schema]]) };
}

async function offerOf(argument: string, report: Report): Promise<Offer> {
  const entry = await stat(argument).catch(() => undefined);
  if (!entry) return fromSource(argument, report);
  if (entry.isDirectory())
    throw new UserError(`${argument} is a folder. Name the provider binary or schema file in it.`);
  try {
    // A pipe, as from `<(tofu providers schema -json)`, can be read only once.
    if (!entry.isFile() || !(await isProgram(argument)))
      return { label: argument, providers: await readDumpFile(argument) };
  } catch (error) {
    throw codeOf(error) === undefined ? error : new UserError(`cannot read ${argument}: ${messageOf(error)}`);
  }
  const schema = await loadSchema(argument);
  return { label: argument, providers: new Map([["", () => schema]]) };
}

const named = ({ providers }: Offer, name: string): string[] =>
  [...providers.keys()].filter((source) => `/${source}`.endsWith(`/${name.toLowerCase()}`));

function choose(offer: Offer, other: Offer, wanted: string | undefined): Side {
  const sources = [...offer.providers.keys()];
  const hint = other.providers.size === 1 ? [...other.providers.keys()][0]?.split("/").at(-1) : undefined;
  const name = wanted ?? (sources.length > 1 ? hint : undefined);
  const [source, second] = name && sources[0] !== "" ? named(offer, name) : sources;
  const read = source === undefined || second !== undefined ? undefined : offer.providers.get(source);
  if (!read) {
    const problem = source === undefined ? `has no provider \`${name}\`` : "holds several providers";
    throw new UserError(`${offer.label} ${problem}. Choose one with --provider: ${sources.join(", ")}`);
  }
  return { label: sources.length > 1 ? `${offer.label} (${source})` : offer.label, schema: read() };
}

/** Loads both sides, each a `SOURCE@VERSION`, a binary or a schema file. `provider` picks one out of a file. */
export async function loadSides(
  [from, to]: readonly [string, string],
  provider: string | undefined,
  report: Report,
): Promise<[Side, Side]> {
  const before = await offerOf(from, report);
  const after = await offerOf(to, report);
  return [choose(before, after, provider), choose(after, before, provider)];
}

/** Loads one side. Out of a file with several providers, it takes the one of this source's type. */
export async function loadSide(argument: string, source: string, report: Report): Promise<Side> {
  const offer = await offerOf(argument, report);
  return choose(offer, offer, offer.providers.size > 1 ? source.split("/").at(-1) : undefined);
}

/** Loads a provider that is compared with nothing. `provider` picks one out of a file. */
export async function loadProvider(argument: string, provider: string | undefined, report: Report): Promise<Side> {
  const offer = await offerOf(argument, report);
  return choose(offer, offer, provider);
}
