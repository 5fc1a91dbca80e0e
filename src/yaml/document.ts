import {
  type Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  parseDocument,
  visit,
  type YAMLError,
} from "yaml";
import { messageOf, UserError } from "../errors/user-error.js";
import type { TextFile } from "./text.js";

export type YamlPath = readonly (string | number)[];

/** How often the aliases of one anchor may repeat it, nested aliases multiplied out. */
export const MOST_ALIASES = 10_000;
export const DEEPEST_NESTING = 100;

const TOO_DEEP = `this is nested deeper than ${DEEPEST_NESTING} levels.`;
const TAGGED = "YAML reads a value that starts with `!` as a tag. Put the value in quotes.";

export interface ParsedYaml {
  readonly document: Document.Parsed;
  /** Plain data, with numbers as the text that spelt them. An empty file is an empty mapping. */
  readonly data: unknown;
  /** The line of the key or item at a path, or else of the nearest one above it. */
  lineOf(path: YamlPath): number;
}

/** To YAML and to Pulumi a lone carriage return ends a line, but the parser would let a comment run on past it. */
export const withoutLoneReturns = (text: string): string => text.replaceAll(/\r(?!\n)/g, "\n");

const lineAround = (text: string, offset: number): string =>
  text.slice(text.lastIndexOf("\n", offset) + 1).split("\n", 1)[0] ?? "";

function explain(error: YAMLError, text: string): string {
  const line = lineAround(text, error.pos[0]);
  if (/^ *\u00a0|[:-]\u00a0/.test(line)) return "this line has a no-break space. Type a plain space in its place.";
  if (line.startsWith("```")) return "this is a Markdown fence, not YAML. Remove the lines that start with ```.";
  if (error.message.startsWith("Block scalar header")) return "a value that starts with `>` or `|` needs quotes.";
  switch (error.code) {
    case "RESOURCE_EXHAUSTION":
      return TOO_DEEP;
    case "DUPLICATE_KEY":
      return `the key \`${/^[^:\r\n]{0,200}/.exec(text.slice(error.pos[0]))?.[0]}\` appears twice. Keep one.`;
    case "MULTIPLE_DOCS":
      return "a second YAML document starts here. Remove the `---` and join the two.";
    case "TAG_RESOLVE_FAILED":
      return TAGGED;
    case "TAB_AS_INDENT":
      return "YAML does not allow tabs as indentation. Use spaces.";
    case "BLOCK_AS_IMPLICIT_KEY":
      return "this is not valid YAML. Check the indentation, and put a value that contains `: ` in quotes.";
    default:
      return `this is not valid YAML: ${error.message}.`;
  }
}

function offsetOf(document: Document.Parsed, path: YamlPath): number {
  let node: unknown = document.contents;
  let offset = document.contents?.range[0] ?? 0;
  for (const step of path) {
    if (isAlias(node)) node = node.resolve(document);
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && key.source === String(step)) : undefined;
    const marker = isSeq(node) ? node.items[Number(step)] : pair?.key;
    if (!isNode(marker)) break;
    offset = marker.range?.[0] ?? offset;
    node = pair ? pair.value : marker;
  }
  return offset;
}

/** Parses one YAML document, or says on which line it is broken. */
export function parseYaml({ name, text: saved }: Pick<TextFile, "name" | "text">): ParsedYaml {
  const text = withoutLoneReturns(saved);
  const lineCounter = new LineCounter();
  const lineAt = (offset: number): number => Math.max(1, lineCounter.linePos(offset).line);
  const refuse = (offset: number | undefined, message: string): never => {
    throw new UserError(`${name}:${lineAt(offset ?? 0)}: ${message}`);
  };
  const document = parseDocument(text, { lineCounter, merge: true, prettyErrors: false, logLevel: "error" });
  // An unknown tag is only a warning to the parser, which then drops that part of the value.
  const fault = document.errors[0] ?? document.warnings.find(({ code }) => code === "TAG_RESOLVE_FAILED");
  if (fault) refuse(fault.pos[0], explain(fault, text));

  visit(document, {
    Node(_, node, ancestors) {
      const at = node.range?.[0];
      if (ancestors.filter(isNode).length > DEEPEST_NESTING) refuse(at, TOO_DEEP);
      if (node.tag === "!") refuse(at, TAGGED);
      if (isScalar(node) && typeof node.value === "number") node.value = node.source;
      if (!isAlias(node)) return;
      const target = node.resolve(document);
      if (target === undefined) refuse(at, `\`*${node.source}\` names no anchor. If it is text, put it in quotes.`);
      else if (ancestors.includes(target)) refuse(at, `\`*${node.source}\` is inside the value that it stands for.`);
    },
  });
  try {
    const data: unknown = document.toJS({ maxAliasCount: MOST_ALIASES }) ?? {};
    return { document, data, lineOf: (path) => lineAt(offsetOf(document, path)) };
  } catch (error) {
    const excessive = error instanceof ReferenceError;
    return refuse(0, excessive ? `aliases repeat a value more than ${MOST_ALIASES} times.` : messageOf(error));
  }
}
