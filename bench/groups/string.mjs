// One resource with a very large value.
import { PLUGIN, stackWith } from "../stack.mjs";
import { count } from "../table.mjs";

const BYTES_PER_SIZE = (50 * 1024 ** 2) / 1000;

export function string({ size }) {
  const bytes = Math.round(size * BYTES_PER_SIZE);
  const megabytes = bytes / 1024 ** 2;
  const program = `new (require("./sdks/random").Id)("r0", { byteLength: 8, keepers: { text: "x".repeat(${bytes}) } });`;
  return {
    runsPerRepeat: 1 / 3,
    sides: {
      spandrel: () => async () => {
        const stack = await stackWith({ provider: ["hashicorp/random", "3.9.0"], program });
        const created = await stack.up({ watch: PLUGIN, proof: /2 created/ });
        const previewed = await stack.unchanged(2, { watch: PLUGIN });
        return {
          seconds: created.seconds + previewed.seconds,
          megabytes: Math.max(created.megabytes, previewed.megabytes),
        };
      },
      string: () => () => ({ seconds: 0, megabytes }),
    },
    rows: [
      {
        name: "string-memory",
        work: `The plugin's peak memory in a create and a no-change preview, with a string of ${count(megabytes)} MB`,
        against: "the string",
        sides: ["spandrel", "string"],
        figure: "megabytes",
        target: 15,
      },
    ],
  };
}
