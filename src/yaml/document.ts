import {
  type Alias,
  type Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  Lexer,
  LineCounter,
  type Node,
  parseDocument,
  visit,
  type YAMLError,
} from "yaml";
import { messageOf, UserError } from "../errors/user-error.js";
import { LARGEST_FILE_MIB, type TextFile } from "./text.js";

export type YamlPath = readonly (string | number)[];

/** How often the aliases of one anchor may repeat it, nested aliases multiplied out. */
export const MOST_ALIASES = 10_000;
export const DEEPEST_NESTING = 100;
/** Keys, values and punctuation. */
export const MOST_TOKENS = 1_000_000;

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

type Refuse = (offset: number | undefined, message: string) => never;

/** An alias, with the anchored nodes that it is inside. */
interface Use {
  readonly alias: Alias;
  readonly target: Node;
  readonly within: readonly Node[];
}

/** Refuses what the parser lets by, and gives the aliases. Its own test for duplicate keys is quadratic. */
function checkNodes(document: Document.Parsed, refuse: Refuse): Use[] {
  const anchors = new Map<string, Node>();
  const uses: Use[] = [];
  visit(document, {
    Node(_, node, ancestors) {
      const at = node.range?.[0];
      if (ancestors.length > DEEPEST_NESTING && ancestors.filter(isNode).length > DEEPEST_NESTING) refuse(at, TOO_DEEP);
      if (node.tag === "!") refuse(at, TAGGED);
      if (isScalar(node) && typeof node.value === "number") node.value = node.source;
      if (isMap(node)) {
        const seen = new Set<unknown>();
        for (const key of node.items.flatMap(({ key }) => (isScalar(key) && key.source !== "<<" ? key : []))) {
          if (seen.has(key.source))
            refuse(key.range?.[0], `the key \`${key.source?.slice(0, 200)}\` appears twice. Keep one.`);
          seen.add(key.source);
        }
      }
      if (!isAlias(node)) return void (node.anchor && anchors.set(node.anchor, node));
      const target =
        anchors.get(node.source) ?? refuse(at, `\`*${node.source}\` names no anchor. If it is text, put it in quotes.`);
      if (ancestors.includes(target)) refuse(at, `\`*${node.source}\` is inside the value that it stands for.`);
      uses.push({ alias: node, target, within: ancestors.filter(isNode).filter(({ anchor }) => anchor) });
    },
  });
  return uses;
}

/** `Alias.resolve` in yaml 2.9 searches the whole document each time. So each alias is told its target, and counted here. */
function bindAliases(uses: readonly Use[], refuse: Refuse): void {
  const repeats = new Map<Node, number>();
  let characters = 0;
  // Backwards, since every alias of a node comes after the aliases inside it.
  for (const { alias, target, within } of uses.toReversed()) {
    const copies = within.reduce((sum, node) => sum + (repeats.get(node) ?? 0), 1);
    const total = (repeats.get(target) ?? 0) + copies;
    repeats.set(target, total);
    characters += copies * ((target.range?.[1] ?? 0) - (target.range?.[0] ?? 0));
    if (total > MOST_ALIASES) refuse(target.range?.[0], `aliases repeat a value more than ${MOST_ALIASES} times.`);
    if (characters > LARGEST_FILE_MIB * 2 ** 20)
      refuse(target.range?.[0], `with its aliases written out, the file is larger than ${LARGEST_FILE_MIB} MiB.`);
    Object.assign(alias, { resolve: () => target, toJSON: target.toJSON.bind(target) });
  }
}

/** What is cheap to see, and would cost the parser much time or get a poor message from it. */
function checkText({ name, text }: Pick<TextFile, "name" | "text">): void {
  const marker = /^(<{7}|={7}|>{7}|\|{7})( |\r?$)/m.exec(text);
  if (marker && /^(<{7}|>{7}) /m.test(text)) {
    const line = text.slice(0, marker.index).split("\n").length;
    throw new UserError(
      `${name}:${line}: this is a Git conflict marker. Resolve the merge conflict, and remove the markers.`,
    );
  }
  let tokens = 0;
  for (const token of text.length > MOST_TOKENS ? new Lexer().lex(text) : [])
    if (token > " " && ++tokens > MOST_TOKENS)
      throw new UserError(`${name} is too large: it has more than ${MOST_TOKENS} keys, values and marks.`);
}

/** Parses one YAML document, or says on which line it is broken. */
export function parseYaml({ name, text: saved }: Pick<TextFile, "name" | "text">): ParsedYaml {
  const text = withoutLoneReturns(saved);
  checkText({ name, text });
  const lineCounter = new LineCounter();
  const lineAt = (offset: number): number => Math.max(1, lineCounter.linePos(offset).line);
  const refuse: Refuse = (offset, message) => {
    throw new UserError(`${name}:${lineAt(offset ?? 0)}: ${message}`);
  };
  const options = { lineCounter, merge: true, uniqueKeys: false, prettyErrors: false, logLevel: "error" } as const;
  const document = parseDocument(text, options);
  // An unknown tag is only a warning to the parser, which then drops that part of the value.
  const error = document.errors[0] ?? document.warnings.find(({ code }) => code === "TAG_RESOLVE_FAILED");
  if (error) refuse(error.pos[0], explain(error, text));

  bindAliases(checkNodes(document, refuse), refuse);
  try {
    const data: unknown = document.toJS() ?? {};
    return { document, data, lineOf: (path) => lineAt(offsetOf(document, path)) };
  } catch (error) {
    return refuse(0, messageOf(error));
  }
}
