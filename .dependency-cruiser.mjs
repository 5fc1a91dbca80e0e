// The layers of src/, lowest first. A folder imports only from the rows above its own, types included.
const LAYERS = [
  ["errors", "text", "distribution", "gen"],
  ["files", "process"],
  ["values", "yaml", "hcl"],
  ["schema", "rpc", "registry", "layout"],
  ["lifecycle"],
  ["plugin", "projection"],
  ["sdk"],
  ["rules"],
  ["policy"],
  ["planning", "check"],
  ["gate", "project"],
  ["terraform", "pulumi"],
  ["upgrade"],
  ["report"],
  ["commands"],
  ["api", "cli", "action"],
  ["bin"],
];

const anyOf = (folders) => `^src/(${folders.join("|")})/`;

export default {
  forbidden: [
    ...LAYERS.map((folders, index) => ({
      name: `layer-${folders.join("-")}`,
      comment: "A folder imports only from the layers below its own.",
      severity: "error",
      from: { path: anyOf(folders) },
      to: { path: "^src/", pathNot: anyOf(["$1", ...LAYERS.slice(0, index).flat()]) },
    })),
    {
      name: "folder-without-a-layer",
      comment: "Give the new folder a place in LAYERS.",
      severity: "error",
      from: { path: "^src/", pathNot: anyOf(LAYERS.flat()) },
      to: {},
    },
    {
      name: "gate-acts-through-the-engine",
      comment: "The gate prints nothing and starts no process, so that its sequences can be tested without an engine.",
      severity: "error",
      from: { path: anyOf(["gate", "check", "policy", "rules"]) },
      to: { path: ["^src/process/(terminal|run|capture)", "^child_process$"] },
    },
  ],
  options: {
    tsPreCompilationDeps: true,
    doNotFollow: "node_modules",
    tsConfig: { fileName: "tsconfig.json" },
    enhancedResolveOptions: { exportsFields: ["exports"], conditionNames: ["import", "require", "node", "default"] },
  },
};
