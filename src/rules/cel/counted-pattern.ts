// Matches those of JavaScript's patterns that RE2 cannot, such as `^(?!dev)`, in steps that can be counted. The runtime's
// own matcher can only be timed, and takes for ever on `^(?=(a+)+$)`. This one backtracks too, but never tries the same
// choice at the same place twice.
import { type AST, visitRegExpAST } from "@eslint-community/regexpp";
import { spend } from "./steps.js";

/** What the groups have captured, and where the open ones began. It stays empty unless the pattern has a backreference. */
type Groups = Readonly<Record<string, string | number | undefined>>;

/** One point in the pattern. It tells the search where matching can go on from this place in the text. */
type Point = (search: Search, at: number, groups: Groups) => void;

const NO_GROUPS: Groups = {};

class Search {
  readonly #pending: [Point, number, Groups][] = [];
  readonly #tried = new Map<Point, Set<number | string>>();
  found: Groups | undefined;

  constructor(readonly text: string) {}

  /** The last one that is added is tried first. */
  add(point: Point, at: number, groups: Groups): void {
    this.#pending.push([point, at, groups]);
  }

  isNew(point: Point, at: number, groups: Groups): boolean {
    const tried = this.#tried.get(point) ?? new Set();
    this.#tried.set(point, tried);
    const key = groups === NO_GROUPS ? at : JSON.stringify([at, groups]);
    if (typeof key === "string") spend(key.length);
    return tried.size < tried.add(key).size;
  }

  from(start: Point, at: number, groups: Groups): Groups | undefined {
    this.add(start, at, groups);
    for (let next = this.#pending.pop(); next && !this.found; next = this.#pending.pop()) {
      spend(1);
      next[0](this, next[1], next[2]);
    }
    return this.found;
  }
}

const MATCHED: Point = (search, _, groups) => {
  search.found = groups;
};

function choice(points: readonly Point[]): Point {
  const reversed = points.toReversed();
  const point: Point = (search, at, groups) => {
    if (search.isNew(point, at, groups)) for (const each of reversed) search.add(each, at, groups);
  };
  return point;
}

/** A repetition refers to itself, and `a{1000000}` must not be spelt out before it is needed. */
function lazily(make: () => Point): Point {
  let point: Point | undefined;
  return (search, at, groups) => {
    point ??= make();
    point(search, at, groups);
  };
}

/** Gives each part of a pattern the point that follows it. */
class Compiler {
  constructor(
    readonly isUnicode: boolean,
    readonly keepsGroups: boolean,
    /** Inside a lookbehind the text is read from right to left. */
    readonly isBackward = false,
  ) {}

  alternatives({ alternatives }: { alternatives: readonly AST.Alternative[] }, next: Point): Point {
    const points = alternatives.map(({ elements }) =>
      (this.isBackward ? elements : elements.toReversed()).reduce((after, each) => this.#element(each, after), next),
    );
    return (points.length === 1 && points[0]) || choice(points);
  }

  #element(node: AST.Element, next: Point): Point {
    if (node.type === "Quantifier") return this.#repetition(node, 0, next);
    if (node.type === "CapturingGroup" && this.keepsGroups) return this.#capture(node, next);
    if (node.type === "CapturingGroup" || node.type === "Group") return this.alternatives(node, next);
    if (node.type === "Backreference")
      return this.#literal((groups) => groups[[node.resolved].flat()[0]?.start ?? ""], next);
    if (node.type === "Assertion" && "alternatives" in node) return this.#lookaround(node, next);
    // What is left is one character or one boundary, on which the runtime's matcher cannot be slow.
    const code = node.type === "Character" ? node.value.toString(16).padStart(4, "0") : undefined;
    const source = code === undefined ? node.raw : this.isUnicode ? `\\u{${code}}` : `\\u${code}`;
    const own = new RegExp(this.isBackward ? `(?<=(${source}))` : source, this.isUnicode ? "uy" : "y");
    return (search, at, groups) => {
      own.lastIndex = at;
      if (this.isBackward) {
        const before = own.exec(search.text)?.[1];
        if (before !== undefined) search.add(next, at - before.length, groups);
      } else if (own.test(search.text)) search.add(next, own.lastIndex, groups);
    };
  }

  #literal(textOf: (groups: Groups) => unknown, next: Point): Point {
    return (search, at, groups) => {
      const text = String(textOf(groups) ?? "");
      if (this.isBackward ? search.text.endsWith(text, at) : search.text.startsWith(text, at))
        search.add(next, at + (this.isBackward ? -text.length : text.length), groups);
    };
  }

  #capture(node: AST.CapturingGroup, next: Point): Point {
    const opened = `group ${node.start}`;
    const inside = this.alternatives(node, (search, at, { [opened]: start, ...groups }) => {
      // `substring` takes its ends in either order.
      const text = search.text.substring(Number(start), at);
      spend(text.length);
      search.add(next, at, { ...groups, [node.start]: text });
    });
    return (search, at, groups) => search.add(inside, at, { ...groups, [opened]: at });
  }

  #lookaround(node: AST.LookaroundAssertion, next: Point): Point {
    const inside = new Compiler(this.isUnicode, this.keepsGroups, node.kind === "lookbehind").alternatives(
      node,
      MATCHED,
    );
    return (search, at, groups) => {
      const found = new Search(search.text).from(inside, at, groups);
      if (node.negate === !found) search.add(next, at, found ?? groups);
    };
  }

  /** The point at which the element has matched `count` times. */
  #repetition(node: AST.Quantifier, count: number, next: Point): Point {
    if (count === node.max) return next;
    const isOptional = count >= node.min;
    const isLoop = isOptional && node.max === Number.POSITIVE_INFINITY;
    const round = lazily(() => this.#round(node, isOptional, isLoop ? point : this.#repetition(node, count + 1, next)));
    const point: Point = isOptional ? choice(node.greedy ? [round, next] : [next, round]) : round;
    return point;
  }

  /** Each round forgets what the groups inside it captured, and an optional one may not be empty (ECMA-262, RepeatMatcher). */
  #round({ element, start, end }: AST.Quantifier, isOptional: boolean, next: Point): Point {
    if (!this.keepsGroups) return this.#element(element, (search, at, groups) => search.add(next, at, groups));
    const opened = `round ${start}`;
    const inside = this.#element(element, (search, at, { [opened]: began, ...groups }) => {
      if (!isOptional || began !== at) search.add(next, at, groups);
    });
    return (search, at, groups) => {
      const outside = Object.entries(groups).filter(([key]) => !(Number(key) >= start && Number(key) < end));
      search.add(inside, at, { ...Object.fromEntries(outside), [opened]: at });
    };
  }
}

export function countedPattern(pattern: AST.Pattern, flags: "u" | ""): { test(text: string): boolean } {
  const unicode = flags === "u";
  let keepsGroups = false;
  visitRegExpAST(pattern, { onBackreferenceEnter: () => (keepsGroups = true) });
  const start = new Compiler(unicode, keepsGroups).alternatives(pattern, MATCHED);
  const isAnchored = pattern.alternatives.every(({ elements }) => elements[0]?.raw === "^");
  return {
    test(text) {
      const search = new Search(text);
      for (
        let at = 0;
        at <= (isAnchored ? 0 : text.length);
        at += unicode && (text.codePointAt(at) ?? 0) > 0xffff ? 2 : 1
      )
        if (search.from(start, at, NO_GROUPS)) return true;
      return false;
    },
  };
}
