// One change in a large set. The provider is built on neither SDK, so that its own time grows evenly with the set.
import { join } from "node:path";
import { folderWith } from "../folder.mjs";
import { PLUGIN, stackWith } from "../stack.mjs";
import { count } from "../table.mjs";

const MEMBER = [
  { name: "port", type: "number", required: true },
  { name: "note", type: "string", optional: true },
  { name: "serial", type: "string", computed: true },
];
const FIELDS = [
  { name: "id", type: "string", computed: true },
  { name: "rule", block: true, nesting: "set", fields: MEMBER },
];
const SCHEMA = { protocol: 6, resources: [{ type: "mimic_firewall", sdk: "bare", fields: FIELDS }] };

const PROGRAM = `const rules = Array.from({ length: size }, (_, port) => ({ port, note: "open" }));
rules[size >> 1].note = process.env.NOTE;
new (require("./sdks/mimic").Firewall)("wall", { rules });`;

const changeAmong = (size) => async () => {
  const stack = await stackWith({
    provider: ["spandrel/mimic"],
    program: PROGRAM,
    rule: `{ resource: mimic_firewall, change: rule, if: "new.rule.exists(r, r.note == 'shut')", then: deny }`,
    env: {
      MIMIC_SCHEMA: join(folderWith({ "schema.json": JSON.stringify(SCHEMA) }), "schema.json"),
      // Schemas are cached by the binary's hash, and this binary's schema comes from a file.
      SPANDREL_CACHE_DIR: folderWith(),
    },
  });
  await stack.up({ size, env: { NOTE: "open" } });
  return () => stack.preview({ size, env: { NOTE: "changed" }, proof: /~ 1 to update/, watch: PLUGIN });
};

export function set({ size }) {
  const row = { against: `of ${count(size)}`, sides: ["large", "small"], target: 15 };
  const work = `Preview of a change to one member of a set of ${count(10 * size)} blocks, with a rule`;
  return {
    sides: { large: changeAmong(10 * size), small: changeAmong(size) },
    rows: [
      { ...row, name: "set", work, figure: "seconds" },
      { ...row, name: "set-cpu", work: "The plugin's CPU time in that preview", figure: "cpu" },
    ],
  };
}
