// The bridge and wrap behind one face. Each resource has a `zone`, whose change replaces it, and `tags`.
import { pulumi, stackWith } from "../support/stack.js";
import { depotStack, server } from "../wrap/depot.js";

const isWrite = (operation) => ["create", "update", "delete"].includes(operation);

/** `takeWrites` gives `[operation, name, id]` for each call that changed something since the last look. */
export const HOSTS = {
  bridge: {
    open: (binary?) => stackWith({ providers: ["spandrel/fixture"], binary }),
    type: "fixture_thing",
    declare: ({ fixture }, name, inputs, options?) => new fixture.Thing(name, { name, ...inputs }, options),
    provider: ({ fixture }, name) => new fixture.Provider(name, {}),
    takeWrites: (stack) =>
      stack
        .takeCalls()
        .flatMap(({ operation, values }) => (isWrite(operation) ? [[operation, values.name, values.id]] : [])),
  },
  wrap: {
    async open(binary?) {
      const stack = await depotStack({ binary });
      await stack.spandrel("wrap", "depot");
      return stack;
    },
    type: "depot_server",
    declare: (_, name, inputs, options?) => server(name, inputs, options),
    provider: (_, name) => new pulumi.ProviderResource("depot", name, {}, { version: "1.0.0" }),
    takeWrites: (stack) =>
      stack
        .takeCalls()
        .flatMap(({ method, name, id, preview }) => (isWrite(method) && !preview ? [[method, name, id]] : [])),
  },
};
