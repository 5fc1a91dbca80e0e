import { RESULT } from "../../projection/function-shape.js";
import { IGNORED_KEY } from "../../projection/ignored.js";
import { ESCAPED_PROTO_KEY } from "../../projection/property-value.js";
import { FOLLOWS_ID, TERRAFORM_ID } from "../../projection/terraform-id.js";
import { IGNORED_BY_PLUGIN } from "../../projection/twins.js";
import { CLASS_MEMBERS, PROVIDER_MEMBERS } from "./exports.js";
import { HEADER } from "./syntax.js";

/**
 * runtime.js, the same in every SDK. Node reads every export of a CommonJS module when it is imported, so lazy
 * exports would save nothing: classes are cheap shells instead, and read their member's file on first use.
 */
export const RUNTIME = `${HEADER}"use strict";
const { name: packageName, version } = require("./package.json");
const pkg = packageName.slice("@pulumi/".length);

function findPulumi() {
  try {
    return require.resolve("@pulumi/pulumi");
  } catch {
    // Node follows a link to this folder, which need not lie below the program's node_modules.
    return require.resolve("@pulumi/pulumi", { paths: [process.cwd(), ...(require.main?.paths ?? [])] });
  }
}
const pulumi = require(findPulumi());

function lazy(folder, name) {
  let member;
  return () => (member ??= require("./" + folder + "/" + name + ".json"));
}

const define = (object, key, value) =>
  Object.defineProperty(object, key, { value, enumerable: true, configurable: true, writable: true });

const isPlain = (value) =>
  typeof value === "object" && value !== null && [Object.prototype, null].includes(Object.getPrototypeOf(value));

// Pulumi drops a key named __proto__, so it travels under another name.
function escapeKeys(value) {
  if (Array.isArray(value)) return value.map(escapeKeys);
  if (value instanceof Promise) return value.then(escapeKeys);
  return isPlain(value) ? escapeEntries(value) : value;
}

function escapeEntries(object) {
  const copy = {};
  for (const [key, value] of Object.entries(object)) {
    copy[key === "__proto__" ? ${JSON.stringify(ESCAPED_PROTO_KEY)} : key] = escapeKeys(value);
  }
  return copy;
}

// Every key goes on, known or not: the plugin names a misspelt one.
function toInputs(label, args) {
  if (args === undefined || args === null) return {};
  if (typeof args !== "object" || Array.isArray(args) || args instanceof Promise || pulumi.Output.isInstance(args)) {
    throw new TypeError(label + ": the arguments must be a plain object. Its properties may be outputs.");
  }
  return escapeEntries(args);
}

// Pulumi turns each input into text for a debug label, which throws on a map with the key toString.
const isUnprintable = (value) =>
  Array.isArray(value) ? value.some(isUnprintable) : isPlain(value) && Object.hasOwn(value, "toString");

function toProps(member, name, args, opts) {
  const label = member.token + " " + JSON.stringify(name);
  const props = toInputs(label, args);
  for (const key of ["id", "urn"]) {
    // Pulumi would drop these two without a word.
    if (props[key] !== undefined && !opts?.id) {
      throw new TypeError(label + ": " + key + " is not an input. To adopt an object, use get or the import option.");
    }
  }
  for (const [key, value] of Object.entries(props)) {
    if (value === undefined || value === null) continue;
    if (member.secretInputs.includes(key)) props[key] = pulumi.secret(value);
    else if (isUnprintable(value)) props[key] = Promise.resolve(value);
  }
  for (const key of member.outputs) if (!Object.hasOwn(props, key)) props[key] = undefined;
  return props;
}

// Options name properties, and a field that went from one item to many, or back, has two names.
function forEitherName({ twins }, opts) {
  if (!twins || !opts) return opts;
  const both = (names) => names && [...new Set(names.flatMap((name) => twins.find((pair) => pair.includes(name)) ?? name))];
  return { ...opts, additionalSecretOutputs: both(opts.additionalSecretOutputs), replaceOnChanges: both(opts.replaceOnChanges) };
}

// The engine ignores a change by copying from the old inputs: by name, which may be the field's other one, and by
// position, which means nothing in a set (pulumi#20227). The plugin takes such paths over.
function ignoredByPlugin({ flipped = [] }, opts) {
  if (!opts?.ignoreChanges) return opts;
  const isFlipped = (path) => path.split(/\\W+/).some((step) => flipped.includes(step));
  const isInItem = (path) => /(\\[(\\*|\\d+)\\]|\\.\\*)[.[]/.test(path);
  const prefix = ${JSON.stringify(IGNORED_BY_PLUGIN)};
  const isTaken = (path) => /^\\w/.test(path) && !path.startsWith(prefix) && (isFlipped(path) || isInItem(path));
  return { ...opts, ignoreChanges: opts.ignoreChanges.map((path) => (isTaken(path) ? prefix + path : path)) };
}

// The engine cannot change an ID in an update. In a preview, an output that the state lacks counts as unknown.
function followId(resource) {
  const { id, ${FOLLOWS_ID}: follows } = resource;
  delete resource.${FOLLOWS_ID};
  const current = async (own) => ((await follows.isKnown) && (await follows.promise()) === true ? resource.${TERRAFORM_ID} : own);
  let shown;
  Object.defineProperty(resource, "id", {
    get: () => (shown ??= id.apply(current)),
    set: (value) => define(resource, "id", value),
  });
}

function toOptions({ secretOutputs }, opts) {
  if (secretOutputs.length === 0) return opts ?? {};
  return { ...opts, additionalSecretOutputs: [...new Set([...(opts?.additionalSecretOutputs ?? []), ...secretOutputs])] };
}

// Pulumi assigns an output for each property. One named like a member of the class must not hide that member.
function protectMembers({ prototype }, members, props) {
  for (const key of members) {
    if (!Object.hasOwn(props, key) || Object.getOwnPropertyDescriptor(prototype, key)?.set) continue;
    const member = prototype[key];
    Object.defineProperty(prototype, key, {
      get: () => member,
      set(value) {
        define(this, pulumi.Output.isInstance(value) ? key + "_" : key, value);
      },
    });
  }
}

// An absent output arrives as null, so that a preview knows it. Only those that are read pay for the conversion.
function hideNulls(resource, members, { outputs }) {
  for (const name of outputs) {
    const key = members.includes(name) ? name + "_" : name;
    const raw = resource[key];
    if (!pulumi.Output.isInstance(raw)) continue;
    let shown;
    Object.defineProperty(resource, key, {
      get: () => (shown ??= raw.apply((value) => value ?? undefined)),
      set: (value) => define(resource, key, value),
    });
  }
}

// Pulumi formats four stack traces for each output, through source-map-support, which is half of a program's time. It
// shows them only with PULUMI_DEBUG_PROMISE_LEAKS (runtime/debuggable.ts). Every other trace stays as it is.
function skipDebugTraces() {
  const format = Error.prepareStackTrace;
  if (!format || process.env.PULUMI_DEBUG_PROMISE_LEAKS) return () => {};
  const skipping = (error, frames) => (frames[0]?.getFunctionName() === "debuggablePromise" ? "" : format(error, frames));
  Error.prepareStackTrace = skipping;
  return () => {
    if (Error.prepareStackTrace === skipping) Error.prepareStackTrace = format;
  };
}

function defineClass(className, Base, members, describe) {
  const Class = {
    [className]: class extends Base {
      constructor(name, args, opts) {
        const member = describe();
        const props = toProps(member, name, args, opts);
        protectMembers(Class, members, props);
        const isProvider = Base === pulumi.ProviderResource;
        // A provider is not told that a part of a setting has become secret, so Pulumi would keep it in the clear.
        // An output is secret as a whole.
        for (const [key, value] of isProvider ? Object.entries(props) : []) {
          if (isPlain(value) || Array.isArray(value)) props[key] = pulumi.output(value);
        }
        // Older engines leave the option out when they ask whether a dependent must be deleted with its parent.
        if (!isProvider && !opts?.id && opts?.ignoreChanges?.length) props.${IGNORED_KEY} = opts.ignoreChanges.join("\\n");
        const hasId = !isProvider && !member.outputs.includes("${TERRAFORM_ID}") && props.${TERRAFORM_ID} === undefined;
        if (hasId) Object.assign(props, { ${TERRAFORM_ID}: undefined, ${FOLLOWS_ID}: undefined });
        const options = isProvider ? opts : ignoredByPlugin(member, forEitherName(member, opts));
        const restoreTraces = skipDebugTraces();
        try {
          super(isProvider ? pkg : member.token, name, props, toOptions(member, options));
        } finally {
          restoreTraces();
        }
        if (hasId) followId(this);
        hideNulls(this, members, member);
      }
      static get __pulumiType() {
        return Base === pulumi.ProviderResource ? pkg : describe().token;
      }
      static isInstance(object) {
        return object?.__pulumiType === describe().token;
      }
    },
  }[className];
  return Class;
}

const CLASS_MEMBERS = ${JSON.stringify(CLASS_MEMBERS)};
const PROVIDER_MEMBERS = ${JSON.stringify(PROVIDER_MEMBERS)};

exports.resource = (className, module) => {
  const Class = defineClass(className, pulumi.CustomResource, CLASS_MEMBERS, lazy("resources", className));
  Class.get = (name, id, state, opts) => {
    // Without an ID, Pulumi would create the object.
    if (!id) throw new TypeError(className + ".get(" + JSON.stringify(name) + ") needs the ID of the object to read.");
    return new Class(name, state, { ...opts, id });
  };
  pulumi.runtime.registerResourceModule(pkg, module, {
    version,
    construct: (name, _type, urn) => new Class(name, undefined, { urn }),
  });
  return Class;
};

exports.provider = () => {
  const Class = defineClass("Provider", pulumi.ProviderResource, PROVIDER_MEMBERS, lazy("resources", "Provider"));
  pulumi.runtime.registerResourcePackage(pkg, {
    version,
    constructProvider: (name, _type, urn) => new Class(name, undefined, { urn }),
  });
  return Class;
};

// A function takes its arguments by position, a data source as one object if it has any. The options come last.
function toRequest({ token, positions, takesArgs }, given) {
  if (positions) {
    const args = Object.fromEntries(positions.map((name, index) => [name, given[index]]));
    return [token, toInputs(token, args), { ...given[positions.length] }];
  }
  if (takesArgs || given.length > 1) return [token, toInputs(token, given[0]), { ...given[1] }];
  // What is no option was meant as an argument, and the plugin reports it.
  const entries = Object.entries(toInputs(token, given[0]));
  const args = entries.filter(([key]) => !INVOKE_OPTIONS.includes(key));
  return [token, Object.fromEntries(args), { ...given[0] }];
}
const INVOKE_OPTIONS = ["parent", "provider", "version", "pluginDownloadURL", "async", "dependsOn"];

function toResult(member, response) {
  if (member.wrapsResult) return response?.[${JSON.stringify(RESULT)}] ?? undefined;
  return Object.fromEntries(Object.entries(response ?? {}).filter(([, value]) => value !== null));
}

exports.promiseForm = (name) => {
  const describe = lazy("functions", name);
  return (...given) => {
    const member = describe();
    return pulumi.runtime.invoke(...toRequest(member, given)).then((response) => toResult(member, response));
  };
};

exports.outputForm = (name) => {
  const describe = lazy("functions", name);
  return (...given) => {
    const member = describe();
    const preview = pulumi.runtime.isDryRun();
    return pulumi.runtime.invokeOutput(...toRequest(member, given)).apply((response) => {
      // While a provider's settings are unknown, the engine answers for it with an empty object.
      if (preview && Object.keys(response ?? {}).length === 0) return pulumi.unknown;
      const result = toResult(member, response);
      return member.secretOutputs.some((key) => Object.hasOwn(result, key)) ? pulumi.secret(result) : result;
    });
  };
};

exports.config = (target, textSettings, otherSettings) => {
  const config = new pulumi.Config(pkg);
  const expose = (key, get) => Object.defineProperty(target, key, { get, enumerable: true });
  for (const key of textSettings) expose(key, () => config.get(key));
  for (const key of otherSettings) expose(key, () => config.getObject(key));
};
`;
