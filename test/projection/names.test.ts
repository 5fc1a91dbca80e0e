import { expect, test } from "vitest";
import { projectPackage } from "../../src/projection/package.js";
import { plural } from "../../src/projection/plural.js";
import { readSchema } from "../../src/schema/read-schema.js";
import { computed, optional } from "../support/values.js";

test("plurals are those of Pulumi's inflector", () => {
  const pairs = `rule:rules policy:policies key:keys ingress:ingresses status:statuses alias:aliases index:indices
    metadata:metadatas criterion:criterions medium:media child:children analysis:analyses half:halves tags:tags
    match:matches information:information user_information:user_informations radius:radii`;
  for (const [one, many] of pairs.split(/\s+/).map((pair) => pair.split(":"))) expect(plural(one)).toBe(many);
});

test("tokens and properties are named as in Pulumi's any-provider bridge", () => {
  const list = (max_items = 0) => ({ nesting_mode: "list", block: {}, max_items });
  const block = {
    attributes: {
      id: optional("string", { computed: true }),
      urn: computed(),
      sql_server_id: optional(),
      ip_4: optional(),
      ip4: optional(),
    },
    block_types: { rule: list(), identity: list(1), config: list(), configs: list() },
  };
  const schema = readSchema({
    resource_schemas: {
      cloud_sql_server: { block },
      cloud_provider: {},
      cloud_3d_model: { block: { attributes: { id: computed() } } },
      cloud_sqlserver: {},
    },
    data_source_schemas: { cloud_client_config: {}, cloud: {} },
    functions: { parse_id: { return_type: "string" } },
  });
  const pkg = projectPackage({ name: "sky", version: "1.0.0", schema });

  expect([...pkg.resources.keys(), ...pkg.dataSources.keys(), ...pkg.functions.keys()]).toEqual([
    "sky:index/threeDModel:ThreeDModel",
    "sky:index/skyProvider:SkyProvider",
    "sky:index/sqlServer:SqlServer",
    "sky:index/sqlserver2:Sqlserver2",
    "sky:index/getCloud:getCloud",
    "sky:index/getClientConfig:getClientConfig",
    "sky:index/parseId:parseId",
  ]);
  const [model, , server] = [...pkg.resources.values()].map(({ shape }) => [...shape.properties.keys()]);
  expect(model).toEqual([]);
  expect(server).toEqual([
    "config",
    "configs",
    "skySqlServerId",
    "identity",
    "ip4",
    "ip_4",
    "rules",
    "sqlServerId",
    "skyUrn",
  ]);
});
