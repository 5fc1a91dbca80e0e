// One table of what the rules decide. All of it runs against the core, and `EVERYWHERE` also through every host.
//
// A resource has a `zone`, whose change forces a replacement, and `tags`, which are updated in place.
// A rule is "ACTION [PATH,PATH] [@ADDRESS] [+KEY=VALUE] [if CONDITION]". A decision is its kind, then its reasons.

const ZONE = { zone: "b" };
const TAG = { tags: { a: "2", b: "1" } };
const TAGS = { tags: { a: "2", b: "2" } };
export const STORED = { zone: "a", tags: { a: "1", b: "1" } };

/** `[name, rules, edit, decision, more]`. An edit of null is a delete. */
export const EVERYWHERE = [
  ["no rule", [], ZONE, "delete"],
  ["deny of a change in place", ["deny tags"], TAG, "update"],
  ["deny of a change that forces", ["deny zone"], ZONE, "deny: deny zone"],
  ["deny of a change beside the one that forces", ["deny tags"], { ...ZONE, ...TAG }, "delete"],
  ["deny whose condition is false", ['deny zone if new.zone == "c"'], ZONE, "delete"],
  ["replace", ["replace tags.a"], TAG, "delete: replace tags.a"],
  ["deny prevails over replace", ["replace tags", "deny zone"], { ...ZONE, ...TAG }, "deny: deny zone"],
  ["forbid in place", ["forbid tags.a"], TAG, "deny: forbid tags.a"],
  ["forbid of another path", ["forbid tags.b"], TAG, "update"],
  ["warn goes on to the later rules", ["warn zone", "deny zone"], ZONE, "deny: deny zone"],
  ["warn", ["warn zone"], ZONE, "delete: warn zone"],
  ["allow of a path", ["allow zone", "deny *"], ZONE, "delete: allow zone"],
  ["an object's deny lets an update through", ["deny"], TAG, "update"],
  ["an object's deny of a replacement", ["deny"], ZONE, "deny: deny"],
  ["an object's deny of a replacement by a rule", ["replace tags", "deny"], TAG, "deny: deny"],
  ["allow lifts later denials", ["allow", "deny zone", "deny"], ZONE, "delete: lifted zone; lifted"],
  ["allow does not lift forbid", ["allow", "forbid zone"], ZONE, "deny: forbid zone"],
  ["a condition that fails", ["deny zone if old.tags.none == 'x'"], ZONE, "deny: failed zone"],
];

const CHECK = { stage: "check" };
const AT_DELETE = { stage: "delete" };
const REQUESTED = { action: "requested" };
const DEPENDENT = {
  action: "dependent",
  changed: [["zone"], ["tags"]],
  forcing: [["zone"]],
  new: { zone: "?", tags: "?" },
};
const LATE = { zone: "b", later: "?" };
const WAITS = 'if new.later == "x"';
const MASKED = { old: { ...STORED, secret: "?" } };
const MOVED = { address: "thing.new", previousAddress: "thing.old" };
const PLACED = { defersDenials: true };
const GATED = { address: undefined, defersDenials: true };

export const CORE = [
  // Rules with `change`.
  ["keep", ["keep zone"], ZONE, "update: keep zone", { forcing: [] }],
  ["keep that the provider overrides", ["keep zone"], ZONE, "deny: failed zone"],
  ["forget", ["forget zone"], ZONE, "forget by change: forget zone"],
  ["forget leaves no delete to deny", ["forget zone", "deny"], ZONE, "forget by change: forget zone"],
  [
    "forget prevails over replace",
    ["replace tags", "forget zone"],
    { ...ZONE, ...TAG },
    "forget by change: forget zone",
  ],
  [
    "rules that disagree on the order",
    ["replace tags.a +order=delete-first", "replace tags.b +order=create-first"],
    TAGS,
    "delete create-first: replace tags.a; replace tags.b",
  ],
  [
    "a refusal may be about any change",
    ["replace tags.a", "deny tags.b"],
    TAGS,
    "deny: deny tags.b",
    { action: "refused" },
  ],
  ["deny hides no forbid", ["deny tags", "forbid tags"], TAG, "deny: forbid tags.a"],
  ["warn of a change in place", ["warn tags"], TAG, "update"],
  ["allow of a path ends the search", ["allow tags", "replace tags", "forbid tags"], TAG, "update"],
  ["allow of a path leaves the object rules", ["allow zone", "deny"], ZONE, "deny: deny"],
  ["a delete meets no rule with `change`", ["deny *", "forbid *", "forget *"], null, "delete"],

  // Object rules.
  ["deny", ["deny"], null, "deny: deny"],
  ["forget", ["forget"], null, "forget by object: forget"],
  ["forget of a replacement", ["forget"], ZONE, "forget by object: forget"],
  ["the first of deny and forget", ["forget", "deny"], null, "forget by object: forget"],
  ["the first of deny and forget", ["deny", "forget"], null, "deny: deny"],
  ["warn", ["warn", "forget"], null, "forget by object: warn; forget"],
  ["allow lifts nothing before it", ["deny", "allow"], null, "deny: deny"],
  ["allow does not lift forget", ["allow", "deny", "forget"], null, "forget by object: lifted; forget"],
  ["allow lifts warn", ["allow", "warn"], null, "delete: lifted"],
  ["an allow that fails", ["allow if old.tags.none == 'x'", "deny"], null, "deny: failed"],
  ["the workspace", ['allow if workspace.startsWith("dev")', "deny"], null, "delete: lifted", { workspace: "dev-2" }],
  ["the workspace", ['allow if workspace.startsWith("dev")', "deny"], null, "deny: deny", { workspace: "prod" }],

  // Values that are never given.
  ["allow without a workspace", ['allow if workspace == "dev"', "deny"], null, "deny: deny", { workspace: undefined }],
  ["deny without a workspace", ['deny if workspace == "prod"'], null, "deny: unknown", { workspace: undefined }],
  ["forget on a masked value", ['forget if old.secret == "x"'], null, "deny: unknown", MASKED],
  ["deny of a change on a masked value", ['deny zone if old.secret == "x"'], ZONE, "deny: unknown zone", MASKED],
  ["the same in place", ['deny tags if old.secret == "x"'], TAG, "update", MASKED],
  [
    "forbid on a masked value",
    [`forbid tags ${WAITS}`],
    { ...TAG, later: "?" },
    "deny: unknown tags.a",
    { masked: [["later"]] },
  ],

  // Values that arrive at apply.
  ["deny waits", [`deny zone ${WAITS}`], LATE, "undecided: undecided zone"],
  ["unless it may not", [`deny zone +unknown=deny ${WAITS}`], LATE, "deny: unknown zone"],
  ["forbid waits", [`forbid tags ${WAITS}`], { ...TAG, later: "?" }, "update: undecided tags.a"],
  ["forbid holds back a replacement", [`forbid tags ${WAITS}`], { ...TAG, ...LATE }, "undecided: undecided tags.a"],
  ["keep that may not wait", [`keep tags +unknown=deny ${WAITS}`], { ...TAG, later: "?" }, "deny: unknown tags.a"],
  ["an allow in doubt", [`allow zone ${WAITS}`, "deny zone"], LATE, "undecided: undecided zone"],

  // The engine replaces by itself.
  ["deny of any change", ["deny tags"], TAG, "deny: deny tags.a", REQUESTED],
  ["no change", ["deny *"], {}, "delete", REQUESTED],
  ["keep", ["keep tags"], TAG, "deny: unhonoured tags.a", REQUESTED],
  ["forget", ["forget tags"], TAG, "deny: unhonoured tags.a", REQUESTED],
  ["forget at the delete", ["forget tags"], TAG, "forget by change: forget tags.a", { ...REQUESTED, ...AT_DELETE }],
  ["an object's deny", ["deny"], {}, "deny: deny", REQUESTED],

  // A dependent, ahead of its turn.
  ["no guard", ["replace tags"], {}, "delete", DEPENDENT],
  ["deny", ["deny zone"], {}, "deny: deny zone", DEPENDENT],
  ["a guard on what else may change", ["forget tags"], {}, "undecided: forget tags", DEPENDENT],
  ["an object's deny", ["deny"], {}, "deny: deny", DEPENDENT],

  // A plan that is made already.
  ["a delete that should have been kept", ["keep zone"], ZONE, "deny: unhonoured zone", CHECK],
  ["or forgotten", ["forget zone"], ZONE, "deny: unhonoured zone", { ...CHECK, isBehindSpandrel: true }],
  ["an object's forget with nobody to honour it", ["forget"], null, "deny: unhonoured", CHECK],
  ["and with Spandrel", ["forget"], null, "forget by object: forget", { ...CHECK, isBehindSpandrel: true }],
  ["a delete cannot wait", [`deny zone ${WAITS}`], LATE, "deny: unknown zone", CHECK],
  ["a replace rule adds no delete", ["replace tags", "deny"], TAG, "update", CHECK],

  // Addresses and moves.
  ["an address", ["deny @thing.main"], null, "deny: deny"],
  ["another address", ["deny @thing.other"], null, "delete"],
  ["no address", ["deny @thing.other"], null, "deny: unknown", { address: undefined }],
  ["a move out of a guard", ["deny @thing.old"], {}, "deny: move", MOVED],
  ["a move out of forget", ["forget @thing.old"], {}, "deny: move", MOVED],
  ["a move to another type", ["deny"], {}, "deny: move", { ...MOVED, type: "other", previousType: "thing" }],
  ["a move out of warn", ["warn @thing.old"], {}, "update: warn", MOVED],
  ["a move within a guard", ["deny @thing.*"], {}, "update", MOVED],
  ["a move into a guard", ["deny @thing.new"], {}, "update", MOVED],
  ["a move into an exemption", ["allow @thing.new", "deny"], {}, "deny: move", MOVED],
  ["allow must match both addresses", ["allow @thing.old", "deny"], ZONE, "deny: deny", MOVED],
  ["an allowed move", ["deny @thing.old"], {}, "update: lifted", { ...MOVED, allowed: ["thing.new"] }],

  // --allow.
  ["lifts deny and forbid", ["forbid zone", "deny"], ZONE, "delete: lifted zone; lifted", { allowed: ["thing.main"] }],
  ["of another resource", ["deny"], null, "deny: deny", { allowed: ["thing.mai"] }],
  ["leaves forget", ["deny", "forget"], null, "forget by object: lifted; forget", { allowed: ["*"] }],
  ["brings on no replacement", ["deny tags", "replace tags"], TAG, "update", { allowed: ["*"] }],

  // The Terraform proxy under the gate.
  ["lets the check see a denied delete", ["deny zone", "forget tags", "deny"], { ...ZONE, ...TAG }, "delete", GATED],
  ["keeps what may be allowed", ["deny tags", "keep tags"], TAG, "update: keep tags.a", { ...GATED, allowed: ["a.b"] }],
  ["still forgets", ["deny zone @thing.other", "forget zone"], ZONE, "forget by change: forget zone", GATED],
  ["exempts the address that it has found", ["allow tags @thing.main", "replace tags"], TAG, "update", PLACED],
  ["replaces at another", ["allow tags @thing.other", "replace tags"], TAG, "delete: replace tags.a", PLACED],

  // Inherited rules.
  ["an allow overrules", ["allow", "deny +depth=1"], null, "delete: lifted over 2"],
  ["a keep overrules", ["keep zone", "deny zone +depth=1"], ZONE, "update: keep zone over 2", { forcing: [] }],
  ["the same action does not", ["deny", "deny +depth=1"], null, "deny: deny"],
];

/** A rule of the table, with the keys that it has in a file. */
export function entryOf(text: string) {
  const [head, condition] = text.split(" if ");
  const [action, ...words] = head.split(" ");
  const marked = (sign) => words.filter((word) => word.startsWith(sign)).map((word) => word.slice(1));
  return {
    // biome-ignore lint/suspicious/noThenProperty: the file's key
    then: action,
    change: words.find((word) => !/^[@+]/.test(word))?.split(","),
    address: marked("@")[0],
    if: condition,
    ...Object.fromEntries(marked("+").map((pair) => pair.split("="))),
  };
}
