// Every pair of real versions that the cases name, against OpenTofu's view of both.
import { expect, test } from "vitest";
import { loadSchema } from "../../src/plugin/schema-cache.js";
import { keepNames } from "../../src/projection/carry-names.js";
import { projectPackage } from "../../src/projection/package.js";
import { keptNamesOf } from "../../src/projection/places.js";
import { objectIn } from "../../src/projection/shape.js";
import { packageSchema } from "../../src/sdk/package-schema.js";
import { listChanges } from "../../src/upgrade/changes.js";
import { providerBinary, TEST_ENV } from "../support/tools.js";
import { flipsBetween, survivors, tofuTypes } from "./oracle.js";

process.env.SPANDREL_CACHE_DIR = TEST_ENV.SPANDREL_CACHE_DIR;

/** With flips that the pair is known for, so that the oracle cannot pass by finding none. */
const PAIRS = [
  ["tls", "3.1.0", "4.0.4", "resource tls_cert_request subject narrowed"],
  ["tls", "4.0.4", "4.0.5", "resource tls_cert_request subject widened"],
  ["tls", "4.0.4", "4.3.0", "resource tls_self_signed_cert subject widened"],
  ["tls", "4.1.0", "4.2.0"],
  ["azurerm", "3.62.1", "4.74.0", "provider  features widened"],
  ["aws", "3.0.0", "3.74.1", "resource aws_efs_file_system lifecycle_policy widened"],
  ["aws", "3.0.0", "6.46.0", "resource aws_efs_file_system lifecycle_policy widened"],
  [
    "aws",
    "4.0.0",
    "4.67.0",
    "provider  assume_role widened",
    "resource aws_cognito_user_pool_client token_validity_units widened",
  ],
  ["aws", "4.40.0", "4.67.0", "resource aws_route53_record weighted_routing_policy narrowed"],
  ["aws", "5.16.0", "5.100.0", "resource aws_s3_bucket_lifecycle_configuration rule.filter.tag widened"],
  ["aws", "5.100.0", "6.0.0"],
];

const refIn = (property) => (property.items ?? property).$ref?.replace("#/types/", "");

/** Deeper down, equal structures share a type, whose name depends on which of them comes first. */
const OWN_TYPE_DEPTH = 3;

function outlineOf(property, depth) {
  const { type, $ref } = property.items ?? property;
  return [property.items && "array of", type, $ref && (depth > OWN_TYPE_DEPTH ? "object" : $ref)]
    .filter(Boolean)
    .join(" ");
}

/** A type's inputs and its outputs in a package schema. */
function sidesOf(schema, kind, token) {
  if (kind === "data") return ["inputs", "outputs"].map((side) => schema.functions[token][side]?.properties ?? {});
  const { inputProperties, properties } = kind === "resource" ? schema.resources[token] : schema.provider;
  return [inputProperties ?? {}, kind === "resource" ? properties : {}];
}

test.each(PAIRS.map(([name, from, to, ...known]) => [name, from, to, known]))(
  "%s %s → %s",
  async (name, from, to, known) => {
    const [oldTypes, newTypes] = [await tofuTypes(name, from), await tofuTypes(name, to)];
    const flips = flipsBetween(oldTypes, newTypes);
    expect(flips).toEqual(expect.arrayContaining(known));

    const [before, after] = [await loadSchema(providerBinary(name, from)), await loadSchema(providerBinary(name, to))];
    const reported = listChanges(before, after)
      .filter(({ change }) => change === "widened" || change === "narrowed")
      .map(({ kind, type, path, change }) => `${kind} ${type} ${path} ${change}`);
    expect(reported.sort()).toEqual(flips);

    const only = ["none", ...flips.map((flip) => flip.split(" ")[1])];
    const old = projectPackage({ name, version: from, schema: before, only });
    const names = keepNames(old, projectPackage({ name, version: to, schema: after }));
    const schemas = [old, projectPackage({ name, version: to, schema: after, only, kept: keptNamesOf(names, {}) })].map(
      packageSchema,
    );

    const [lost, checked] = [[], new Set()];
    function compare(place, shape, blocks, [was, is], inputs) {
      for (const [field, oldField, newField] of survivors(...blocks)) {
        const [form] = shape.forms.get(field);
        if (!form || !was[form.name]) continue;
        checked.add(place + field);
        // A field that can no longer be set is a change of its own, which `diff` reports.
        if (inputs && !is[form.name] && blocks[1].attributes?.[field]?.computed) continue;
        const [then, now] = [was, is].map((side) => outlineOf(side[form.name] ?? {}, place.split(".").length));
        if (then !== now) lost.push(`${place}${field} was ${then}, is ${now}`);
        else if (oldField.item === "object") {
          const inner = [was, is].map((side, index) => schemas[index].types[refIn(side[form.name])].properties ?? {});
          compare(`${place}${field}.`, objectIn(form.shape), [oldField.inner, newField.inner], inner, inputs);
        }
      }
    }
    for (const key of new Set(flips.map((flip) => flip.split(" ", 2).join(" ")))) {
      const [kind, type] = key.split(" ");
      const members = { resource: old.resources, data: old.dataSources }[kind];
      const { token, shape } = members ? [...members.values()].find((one) => one.type === type) : { shape: old.config };
      for (const side of [0, 1]) {
        const properties = schemas.map((schema) => sidesOf(schema, kind, token)[side]);
        compare(`${key} `, shape, [oldTypes.get(key), newTypes.get(key)], properties, side === 0);
      }
    }
    expect(lost.slice(0, 20)).toEqual([]);
    expect(flips.filter((flip) => !checked.has(flip.replace(/ \w+$/, "")))).toEqual([]);
  },
);
