import { expect, test } from "vitest";
import { startPostgres } from "../support/postgres.js";
import { stackWith } from "../support/stack.js";
import { adoptInNewStack, changed, idsOf } from "./real-objects.js";
import { tofuWith } from "./tofu.js";

const PRIVILEGES = `select privilege_type from information_schema.role_table_grants where grantee = 'readers' order by 1`;
const ROLES = `select rolname, rolconnlimit from pg_roles where rolname in ('app', 'readers', 'writers') order by 1`;

const programOf =
  (port, edition) =>
  ({ postgresql }, optionsFor = (_name) => ({})) => {
    const settings = { host: "127.0.0.1", port, username: "postgres", sslmode: "disable" };
    const provider = new postgresql.Provider("local", settings);
    const by = (...values) => values[edition];
    const make = (Class, name, args) => new Class(name, args, { provider, ...optionsFor(name) });
    const readers = make(postgresql.Role, "readers", { name: "readers" });
    const writers = make(postgresql.Role, "writers", { name: "writers" });
    const roles = by([readers.name], [writers.name, readers.name]);
    make(postgresql.Role, "app", {
      name: "app",
      login: true,
      connectionLimit: by(5, 10),
      roles,
      searchPaths: ["b", "a"],
    });
    const grant = { database: "postgres", schema: "public", role: readers.name };
    make(postgresql.Grant, "usage", { ...grant, objectType: "schema", privileges: ["USAGE"] });
    make(postgresql.Grant, "tables", {
      ...grant,
      objectType: "table",
      privileges: by(["SELECT"], ["UPDATE", "SELECT"]),
    });
  };

/** The same roles in their second edition. A grant cannot be imported. */
const ROLES_IN_HCL = {
  readers: ["postgresql_role", 'name = "readers"'],
  writers: ["postgresql_role", 'name = "writers"'],
  app: [
    "postgresql_role",
    'name = "app"\nlogin = true\nconnection_limit = 10\nroles = ["writers", "readers"]\nsearch_path = ["b", "a"]',
  ],
};

test("roles and grants on PostgreSQL are created, updated, refreshed, imported and destroyed with no lasting diff", async () => {
  const { port, sql } = await startPostgres();
  sql("create table orders (id int)");
  const stack = await stackWith({ providers: ["hashicorp/postgresql"] });
  const [first, second] = [0, 1].map((edition) => programOf(port, edition));

  await stack.up(first);
  expect(sql(PRIVILEGES)).toEqual(["SELECT"]);
  expect(changed((await stack.preview(first)).actions)).toEqual({});

  expect(changed((await stack.up(second)).actions)).toEqual({ app: "update", tables: "update" });
  expect(sql(PRIVILEGES)).toEqual(["SELECT", "UPDATE"]);

  sql("revoke update on orders from readers; alter role app connection limit 1");
  expect(changed((await stack.refresh()).actions)).toEqual({ app: "update", tables: "update" });
  expect(changed((await stack.up(second)).actions)).toEqual({ app: "update", tables: "update" });
  expect([...sql(PRIVILEGES), ...sql(ROLES)]).toEqual(["SELECT", "UPDATE", "app|10", "readers|-1", "writers|-1"]);

  const { usage, tables, ...ids } = idsOf(stack);
  const tofu = await tofuWith({ postgresql: ["hashicorp/postgresql", "1.26.0"] });
  tofu.write(
    "provider.tf",
    `provider "postgresql" {\nhost = "127.0.0.1"\nport = ${port}\nusername = "postgres"\nsslmode = "disable"\n}\n`,
  );
  expect(await adoptInNewStack(stack, second, ids)).toEqual(await tofu.changedByImport(ROLES_IN_HCL, ids));

  await stack.destroy();
  expect([...sql(PRIVILEGES), ...sql(ROLES)]).toEqual([]);
});
