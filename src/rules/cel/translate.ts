// From the syntax tree to CEL's own form of an expression, with a check of the types that are known without a state.
import { type Constant, type Expr, ExprSchema } from "@bufbuild/cel-spec/cel/expr/syntax_pb.js";
import { create, type MessageInitShape } from "@bufbuild/protobuf";
import type { ASTNode } from "@marcbachmann/cel-js";
import { UserError } from "../../errors/user-error.js";
import { ENVIRONMENT } from "./functions.js";
import { textOf } from "./syntax.js";

type Kind = NonNullable<MessageInitShape<typeof ExprSchema>["exprKind"]>;

/** `type` is the name of a CEL type, `optional`, or `dyn` where only the state can tell. */
interface Typed {
  readonly expr: Expr;
  readonly type: string;
}

/** The type of each variable. */
type Scope = ReadonlyMap<string, string>;

const VARIABLES: Scope = new Map(
  Object.entries({ old: "dyn", new: "dyn", workspace: "string", created: "dyn", existing: "dyn" }),
);
const TYPE_NAME =
  /^(int|uint|double|bool|string|bytes|list|map|null_type|type|google\.protobuf\.(Timestamp|Duration))$/;
const NUMERIC = /^(int|uint|double)$/;
const RESULT = "@result";

function constantOf(value: unknown): [Constant["constantKind"], string] {
  if (typeof value === "string") return [{ case: "stringValue", value }, "string"];
  if (typeof value === "bigint") return [{ case: "int64Value", value }, "int"];
  if (typeof value === "number") return [{ case: "doubleValue", value }, "double"];
  if (typeof value === "boolean") return [{ case: "boolValue", value }, "bool"];
  if (value instanceof Uint8Array) return [{ case: "bytesValue", value }, "bytes"];
  if (value === null) return [{ case: "nullValue", value: 0 }, "null_type"];
  return [{ case: "uint64Value", value: BigInt(String(value)) }, "uint"];
}

const commonType = (types: readonly string[]): string => (new Set(types).size === 1 && types[0]) || "dyn";

/** `a.b.c` as one name, unless it starts with a variable. */
function qualifiedName(node: ASTNode, scope: Scope): string | undefined {
  if (node.op === "id") return scope.has(node.args) ? undefined : node.args;
  const above = node.op === "." && qualifiedName(node.args[0], scope);
  return above ? `${above}.${node.args[1]}` : undefined;
}

/** Builds the expressions for one node. Each has the node's place in `nodes` as its ID, which an error gives back. */
class Builder {
  readonly #id: bigint;

  constructor(
    readonly node: ASTNode,
    readonly scope: Scope,
    readonly nodes: ASTNode[],
  ) {
    this.#id = BigInt(nodes.push(node) - 1);
  }

  build(): Typed {
    const { node, scope } = this;
    const name = qualifiedName(node, scope);
    if (name && TYPE_NAME.test(name)) return this.#ident(name, "type");
    switch (node.op) {
      case "value":
        // cel-js would take such a character for one byte.
        if (node.args instanceof Uint8Array && /\P{ASCII}/u.test(textOf(node)))
          this.#refuse("must be ASCII", ' Write `bytes("TEXT")`.');
        return this.#constant(node.args);
      case "id":
        if (name) this.#refuse("is not a variable", " An attribute is read as `old.NAME` or `new.NAME`.");
        return this.#read(node.args, scope.get(node.args));
      case ".":
      case ".?":
      case "[]":
      case "[?]": {
        const [container, key] = [this.#child(node.args[0]), node.args[1]];
        const isOptional = node.op.includes("?");
        if (!isOptional) this.#expect(container, "list", "map", "optional");
        const args = [container, typeof key === "string" ? this.#constant(key) : this.#child(key)];
        const type = isOptional || container.type === "optional" ? "optional" : "dyn";
        return this.#call(isOptional ? "@optional" : "@select", args, type);
      }
      case "list":
        return this.#list(node.args.map((item) => this.#child(item)));
      case "map": {
        const entries = node.args.map(([key, value]) => ({
          keyKind: { case: "mapKey" as const, value: this.#child(key).expr },
          value: this.#child(value).expr,
        }));
        return this.#expr({ case: "structExpr", value: { entries } }, "map");
      }
      case "?:": {
        const [test, yes, no] = node.args;
        return this.#choice(this.#test(test), this.#child(yes), this.#child(no));
      }
      case "&&":
      case "||":
        return this.#call(`_${node.op}_`, [this.#test(node.args[0]), this.#test(node.args[1])], "bool");
      case "!_":
        return this.#function(node.op, [this.#child(node.args)]);
      case "-_":
        if (node.args.op === "value" && typeof node.args.args === "bigint") return this.#constant(-node.args.args);
        return this.#function(node.op, [this.#child(node.args)]);
      case "call":
        return this.#global(...node.args);
      case "rcall":
        return this.#method(...node.args);
      default: {
        const [left, right] = [this.#child(node.args[0]), this.#child(node.args[1])];
        if (node.op === "==" || node.op === "!=") this.#expectComparable(left, right);
        if (node.op === "in" && node.args[1].op === "list") this.#expectAmong(left, node.args[1].args);
        return this.#function(node.op === "in" ? "@in" : `_${node.op}_`, [left, right]);
      }
    }
  }

  #global(name: string, args: readonly ASTNode[]): Typed {
    const [field] = args;
    if (name !== "has") return this.#function(name, this.#children(args));
    if (args.length > 1 || field?.op !== ".") this.#refuse("must name one field, as `has(new.zone)` does");
    return this.#call("@has", [this.#child(field.args[0]), this.#constant(field.args[1])], "bool");
  }

  #method(name: string, receiver: ASTNode, args: readonly ASTNode[]): Typed {
    const qualified = `${qualifiedName(receiver, this.scope)}.${name}`;
    const [first, second, third] = args;
    if (qualified === "cel.bind" && first?.op === "id" && second && third && args.length === 3) {
      const value = this.#child(second);
      return this.#bind(first.args, value, this.#child(third, new Map(this.scope).set(first.args, value.type)));
    }
    if (ENVIRONMENT.funcs.find(qualified)) {
      const call = this.#function(qualified, this.#children(args));
      return qualified.startsWith("optional.") ? { ...call, type: "optional" } : call;
    }
    const target = this.#child(receiver);
    if (["or", "orValue", "value", "hasValue"].includes(name)) this.#expect(target, "optional");
    if ((name === "or" || name === "orValue") && first && args.length === 1) {
      const [held, otherwise] = [this.#read(RESULT, "optional"), this.#child(first)];
      if (name === "or") this.#expect(otherwise, "optional");
      const value = name === "or" ? held : this.#function("value", [], held);
      return this.#bind(RESULT, target, this.#choice(this.#function("hasValue", [], held), value, otherwise));
    }
    const loop = first?.op === "id" && second && args.length <= (name === "map" ? 3 : 2);
    return (
      (loop && this.#loop(name, target, first, second, third)) || this.#function(name, this.#children(args), target)
    );
  }

  /** CEL's macros, as its specification expands them. */
  #loop(
    name: string,
    range: Typed,
    variable: ASTNode & { op: "id" },
    body: ASTNode,
    last?: ASTNode,
  ): Typed | undefined {
    const scope = new Map(this.scope).set(variable.args, "dyn");
    const [result, always] = [this.#ident(RESULT, "dyn"), this.#constant(true)];
    const fold = (start: Typed, goesOn: Typed, step: Typed): Typed => {
      const iterRange = this.#call("@variables", [this.#expect(range, "list", "map")]).expr;
      const loopCondition = this.#call("@round", [this.#call("@not_strictly_false", [goesOn])]).expr;
      const loop = { iterVar: variable.args, iterRange, loopCondition, loopStep: step.expr };
      const value = { ...loop, accuVar: RESULT, accuInit: start.expr, result: result.expr };
      return this.#expr({ case: "comprehensionExpr", value }, start.type);
    };
    const gather = (test: Typed, item: Typed): Typed =>
      fold(this.#list([]), always, this.#choice(test, this.#call("@append", [result, item]), result));
    const test = (): Typed => this.#test(body, scope);
    switch (name) {
      case "all":
        return fold(always, result, this.#call("_&&_", [result, test()]));
      case "exists":
        return fold(this.#constant(false), this.#call("!_", [result]), this.#call("_||_", [result, test()]));
      case "exists_one":
        return this.#call("_==_", [this.#call("size", [gather(test(), always)]), this.#constant(1n)], "bool");
      case "filter":
        return gather(test(), this.#child(variable, scope));
      case "map":
        return gather(last ? test() : always, this.#child(last ?? body, scope));
      default:
        return undefined;
    }
  }

  /** A loop over nothing, whose result sees the variable. */
  #bind(name: string, value: Typed, body: Typed): Typed {
    const never = this.#constant(false).expr;
    const loop = { iterVar: "@", iterRange: this.#list([]).expr, loopCondition: never, loopStep: never };
    const bound = { accuVar: name, accuInit: this.#list([value]).expr, result: body.expr };
    return this.#expr({ case: "comprehensionExpr", value: { ...loop, ...bound } }, body.type);
  }

  #function(name: string, args: readonly Typed[], target?: Typed): Typed {
    const given = target ? [target, ...args] : args;
    const all = [...(ENVIRONMENT.funcs.find(name) ?? [])];
    if (all.length === 0) this.#refuse("calls a function that does not exist");
    const fitting = all.filter((overload) => {
      const taken = overload.target ? [overload.target, ...overload.arguments] : overload.arguments;
      const fits = ({ type }: Typed, index: number): boolean =>
        [type, "dyn"].includes(taken[index]?.name ?? "") || type === "dyn";
      return !overload.target === !target && taken.length === given.length && given.every(fits);
    });
    if (fitting.length === 0) this.#refuse(`cannot be given (${given.map(({ type }) => type).join(", ")})`);
    const value = { function: name, args: args.map(({ expr }) => expr), ...(target && { target: target.expr }) };
    return this.#expr({ case: "callExpr", value }, commonType(fitting.map(({ result }) => result.name)));
  }

  /** Values of different types are never equal, so such a comparison would guard nothing. */
  #expectComparable({ type: a }: Typed, { type: b }: Typed): void {
    if (a === b || (NUMERIC.test(a) && NUMERIC.test(b))) return;
    if (a === "optional" || b === "optional") this.#refuse("compares an optional", " Add `.orValue(DEFAULT)` to it.");
    if (![a, b].some((type) => type === "dyn" || type === "null_type")) this.#refuse(`compares ${a} with ${b}`);
  }

  #expectAmong(value: Typed, items: readonly ASTNode[]): void {
    const types = items.map((item) => (item.op === "value" ? constantOf(item.args)[1] : "dyn"));
    this.#expectComparable(value, { ...value, type: commonType(types) });
  }

  #expect(operand: Typed, ...types: string[]): Typed {
    if (operand.type === "dyn" || types.includes(operand.type)) return operand;
    return this.#refuse(`is given ${operand.type}, where it needs ${types.join(" or ")}`);
  }

  #refuse(problem: string, hint = ""): never {
    const { node } = this;
    throw new UserError(`is not valid CEL: \`${textOf(node)}\` ${problem} (at character ${node.start + 1}).${hint}`);
  }

  #child(node: ASTNode, scope = this.scope): Typed {
    return new Builder(node, scope, this.nodes).build();
  }

  #children(nodes: readonly ASTNode[]): Typed[] {
    return nodes.map((node) => this.#child(node));
  }

  #test(node: ASTNode, scope = this.scope): Typed {
    return this.#expect(this.#child(node, scope), "bool");
  }

  #choice(test: Typed, yes: Typed, no: Typed): Typed {
    return this.#call("_?_:_", [test, yes, no], commonType([yes.type, no.type]));
  }

  #read(variable: string, type = "dyn"): Typed {
    return this.#call("@read", [this.#ident(variable, "list")], type);
  }

  #call(name: string, args: readonly Typed[], type = "dyn"): Typed {
    return this.#expr({ case: "callExpr", value: { function: name, args: args.map(({ expr }) => expr) } }, type);
  }

  #list(items: readonly Typed[]): Typed {
    return this.#expr({ case: "listExpr", value: { elements: items.map(({ expr }) => expr) } }, "list");
  }

  #ident(name: string, type: string): Typed {
    return this.#expr({ case: "identExpr", value: { name } }, type);
  }

  #constant(value: unknown): Typed {
    const [constantKind, type] = constantOf(value);
    return this.#expr({ case: "constExpr", value: { constantKind } }, type);
  }

  #expr(exprKind: Kind, type: string): Typed {
    return { expr: create(ExprSchema, { id: this.#id, exprKind }), type };
  }
}

export interface Translation extends Typed {
  /** By the ID of an expression, the node that it was made from. */
  readonly nodes: readonly ASTNode[];
}

/** Throws a `UserError` that ends the sentence "the condition ...". */
export function translate(root: ASTNode): Translation {
  const nodes: ASTNode[] = [];
  return { ...new Builder(root, VARIABLES, nodes).build(), nodes };
}
