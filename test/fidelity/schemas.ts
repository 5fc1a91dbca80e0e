// Generates resource schemas, in the form that the fixture provider `mimic` reads.

/** Each has a plural in -s, so that the inputs can be named without Spandrel's help. */
const NAMES = ["alpha", "badge", "cidr_block", "disk", "entry_point", "flag", "gate", "host_key", "item", "label"];
const PRIMITIVES = ["string", "string", "string", "number", "bool"];
const MAX_NESTING = 3;

function plainType(dice, place, depth = 0) {
  const { sdk } = place;
  if (depth === 0 && place.allowsDynamic && dice.percent(12)) return "dynamic";
  if (depth === 2 || dice.percent(depth === 0 ? 62 : 70)) return dice.pick(PRIMITIVES);
  const inner = () => plainType(dice, place, depth + 1);
  // The older SDK cannot hash a map of booleans.
  if (sdk === "sdkv2")
    return dice.pick([
      ["map", dice.pick(["string", "number"])],
      ["list", dice.pick(PRIMITIVES)],
      ["set", dice.pick(PRIMITIVES)],
    ]);
  const kind = dice.pick(["list", "set", "map", "object", ...(sdk === "bare" ? ["tuple"] : [])]);
  if (kind === "object") return [kind, Object.fromEntries(dice.some(NAMES, 3).map((name) => [name, inner()]))];
  return [kind, kind === "tuple" ? [inner(), inner()] : inner()];
}

const MODES = {
  required: { required: true },
  optional: { optional: true },
  computed: { computed: true },
  both: { optional: true, computed: true },
};

function modeOf(dice, place) {
  if (place.isOutput) return MODES.computed;
  const mode = dice.pick(["required", "optional", "optional", "optional", "computed", "both", "both"]);
  return MODES[mode === "required" && place.mayBeAbsent ? "optional" : mode];
}

function attribute(dice, place) {
  const { sdk } = place;
  const type = plainType(dice, place);
  const field = { type, ...modeOf(dice, place), whole: dice.percent(50), sensitive: dice.percent(6) };
  // The older SDK refuses a null in a list or set.
  field.refusesNull = sdk === "sdkv2" && type[0] !== "map";
  const isPrimitive = PRIMITIVES.includes(type);
  if (sdk !== "bare" && isPrimitive && !field.computed && place.allowsWriteOnly && dice.percent(8))
    return { ...field, writeOnly: true };
  if (sdk === "framework" && field.optional && field.computed) field.default = isPrimitive && dice.percent(50);
  if (sdk === "sdkv2" && !field.computed && field.optional) field.default = isPrimitive && dice.percent(40);
  if (sdk === "sdkv2" && type === "string" && (field.optional || field.required))
    return { ...field, caseless: dice.percent(15), lowered: dice.percent(10) };
  return field;
}

const NESTINGS = {
  sdkv2: { block: ["list", "set"], attribute: ["list", "set"] },
  framework: { block: ["single", "list", "set"], attribute: ["single", "list", "set", "map"] },
  bare: { block: ["single", "group", "list", "set", "map"], attribute: ["single", "list", "set", "map"] },
};

function nested(dice, place) {
  const { sdk, protocol } = place;
  const mayBeAttribute = protocol === 6 || sdk === "sdkv2";
  const block = place.allowsBlocks && !(mayBeAttribute && dice.percent(sdk === "sdkv2" ? 20 : 55));
  const nesting = dice.pick(NESTINGS[sdk][block ? "block" : "attribute"]);
  const field = { block, nesting, ...(block && sdk !== "sdkv2" ? {} : modeOf(dice, place)) };
  if (sdk === "sdkv2" && field.computed && !field.optional) field.block = false;
  if (field.block && sdk !== "framework" && ["list", "set"].includes(nesting)) field.maxItems = dice.pick([0, 0, 1]);
  const isOne = nesting === "single" || nesting === "group";
  const fields = fieldsOf(dice, {
    ...place,
    depth: place.depth + 1,
    isOutput: !field.block && field.computed && !field.optional,
    // The framework demands a required attribute even of a single block that is absent.
    mayBeAbsent: sdk === "framework" && block && isOne,
    allowsBlocks: field.block,
    allowsDynamic: place.allowsDynamic && (isOne || (sdk === "bare" && block && nesting !== "set")),
    allowsWriteOnly: place.allowsWriteOnly && nesting !== "set" && !field.computed && (block || sdk !== "sdkv2"),
  });
  return { ...field, fields };
}

function fieldsOf(dice, place) {
  const { sdk, depth } = place;
  return dice.some(NAMES, depth === 0 ? 3 + dice.below(4) : 2 + dice.below(3)).map((name) => {
    const nests = depth < MAX_NESTING && dice.percent([45, 25, 15][depth]);
    const field = { name, ...(nests ? nested(dice, place) : attribute(dice, place)) };
    const isOutput = field.computed && !field.optional;
    const forceNew = !isOutput && !field.writeOnly && dice.percent(13);
    return { ...field, forceNew, stable: sdk === "framework" && field.computed && !field.default && dice.percent(40) };
  });
}

export function generateResource(dice, type, protocol) {
  const sdk = dice.pick(protocol === 5 ? ["sdkv2", "sdkv2", "sdkv2", "framework"] : ["framework", "framework", "bare"]);
  const allows = { allowsBlocks: true, allowsDynamic: sdk !== "sdkv2", allowsWriteOnly: true };
  const fields = fieldsOf(dice, { sdk, protocol, depth: 0, ...allows });
  // The older SDK refuses to serve a resource that has an update function and nothing to update.
  if (!fields.some((field) => isArgument(field) && !field.forceNew))
    fields.push({ name: "note", type: "string", optional: true });
  const id = { name: "id", type: "string", computed: true, stable: dice.percent(70) };
  return { type, sdk, protocol, fields: sdk !== "sdkv2" && dice.percent(80) ? [...fields, id] : fields };
}

export const isArgument = (field) => field.block || field.required || field.optional;

/** A field as a type, in which an object is `["fields", FIELDS]`. */
export function typeOf({ type, nesting, fields }) {
  if (!nesting) return type;
  return nesting === "single" || nesting === "group" ? ["fields", fields] : [nesting, ["fields", fields]];
}

/** The type of what a value of `type` holds at a key or position, and its field if it is one. */
export function inside(type, step) {
  if (typeof type === "string") return { type: "dynamic" };
  const [kind, inner] = type;
  if (kind !== "fields") return { type: kind === "object" || kind === "tuple" ? inner[step] : inner };
  const field = inner.find(({ name }) => name === step);
  return { type: typeOf(field), field };
}
