// Loaded at every plugin start.
import type { Choice, Count, Form, KeptNames, NameTree, TypeKind } from "./kept-names.js";

/** A field, or with an empty path a whole type. */
export interface Place {
  readonly kind: TypeKind;
  readonly type: string;
  readonly path: readonly string[];
}

/** As `spandrel.lock` holds them: by place, each name with its count, the oldest first. */
export type LockedNames = Readonly<Record<string, Readonly<Record<string, Count>>>>;

// The members of an object type may have any name.
const escapeStep = (step: string): string => step.replaceAll("%", "%25").replaceAll(".", "%2E");
const unescapeStep = (step: string): string => step.replaceAll("%2E", ".").replaceAll("%25", "%");

/** `TYPE.PATH`, `data.TYPE.PATH` or `provider.PATH`. */
export function formatPlace({ kind, type, path }: Place): string {
  return [...{ resource: [type], data: [kind, type], provider: [kind] }[kind], ...path].map(escapeStep).join(".");
}

export function parsePlace(text: string): Place {
  const [first = "", ...rest] = text.split(".").map(unescapeStep);
  if (first === "provider") return { kind: first, type: "", path: rest };
  if (first === "data") return { kind: first, type: rest[0] ?? "", path: rest.slice(1) };
  return { kind: "resource", type: first, path: rest };
}

interface Node {
  forms?: readonly Form[];
  choice?: Choice;
  readonly fields: Map<string, Node>;
}

/** Makes equal trees one object, so that a structure that a schema repeats still has one shape and one SDK type. */
function interner(): (node: Node) => NameTree {
  const known = new Map<string, { readonly tree: NameTree; readonly id: number }>();
  function intern(node: Node): { readonly tree: NameTree; readonly id: number } {
    const below = [...node.fields].map(([name, inner]) => [name, intern(inner)] as const);
    const key = JSON.stringify([node.forms, node.choice, below.map(([name, { id }]) => [name, id])]);
    const fields = new Map(below.map(([name, { tree }]) => [name, tree]));
    const found = known.get(key) ?? { tree: { ...node, fields }, id: known.size };
    known.set(key, found);
    return found;
  }
  return (node) => intern(node).tree;
}

/** The lock's names and the choices under `shapes:`, arranged for the projection. */
export function keptNamesOf(names: LockedNames, shapes: Readonly<Record<string, Choice>>): KeptNames {
  const root: Node = { fields: new Map() };
  function nodeAt(text: string): Node {
    const { kind, type, path } = parsePlace(text);
    return [kind, type, ...path].reduce((parent, step) => {
      const node = parent.fields.get(step) ?? { fields: new Map() };
      parent.fields.set(step, node);
      return node;
    }, root);
  }
  for (const [place, forms] of Object.entries(names)) {
    nodeAt(place).forms = Object.entries(forms)
      .map(([name, shape]) => ({ name, shape }))
      .reverse();
  }
  for (const [place, choice] of Object.entries(shapes)) nodeAt(place).choice = choice;
  const tree = interner()(root);
  return (kind, type) => tree.fields?.get(kind)?.fields?.get(type);
}
