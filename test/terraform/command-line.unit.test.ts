import { expect, test } from "vitest";
import {
  argsOf,
  mayPlan,
  optionsFor,
  optionValue,
  parseCommandLine,
  parseOperation,
  purposeOf,
} from "../../src/terraform/exec/command-line.js";

const wordsOf = (line) => (typeof line === "string" ? line.split(" ") : line);
const operationOf = (line, env = {}) => parseOperation(parseCommandLine(wordsOf(line), env), env);

test.each([
  ["-chdir=a apply", "a"],
  ["--chdir=a apply", "a"],
  ["-chdir a apply", "a"],
  ["--chdir init apply", "init"],
  ["-chdir=a -chdir=b apply", "b"],
  ["apply", "."],
])("`%s` applies in %s", (line, chdir) => {
  expect(parseCommandLine(wordsOf(line), {})).toMatchObject({ chdir, subcommand: "apply" });
});

test.each([
  ["apply p", {}, "p"],
  ["apply p -no-color", {}, "p"],
  ["apply p --lock-timeout 5s", {}, "p"],
  ["apply -var p=1 -backup - -state s", {}, undefined],
  ["apply -lock p", {}, "p"],
  ["apply -- p", {}, "p"],
  [["apply", ""], {}, undefined],
  ["apply -no-color", { TF_CLI_ARGS_apply: "'my plan'" }, "my plan"],
  ["apply", { TF_CLI_ARGS: "my\\ plan" }, "my plan"],
  ["apply p", { TF_CLI_ARGS: "-var-file" }, undefined],
  ["apply", { TF_CLI_ARGS_plan: "p" }, undefined],
])("the saved plan of `%s` with %j is %s", (line, env, plan) => {
  expect(optionValue(operationOf(line, env), "")).toBe(plan);
});

test.each([
  ["destroy", {}, "destroy"],
  ["apply --destroy=T", {}, "destroy"],
  ["apply -destroy -destroy=0", {}, "change"],
  ["plan", { TF_CLI_ARGS: "-destroy" }, "destroy"],
  ["plan", { TF_CLI_ARGS_plan: "-destroy", TF_CLI_ARGS: "-destroy=false" }, "change"],
  ["apply -var a=-destroy", {}, "change"],
  ["apply -destroy p", {}, "change"],
  ["apply p", { TF_CLI_ARGS_apply: "-destroy" }, "change"],
])("`%s` with %j is a %s", (line, env, purpose) => {
  expect(purposeOf(operationOf(line, env))).toBe(purpose);
});

test("a variable is split as the engines split it", () => {
  const TF_CLI_ARGS = String.raw`-var "a=\"b c\"" -var='d=\e;f' -var g=h\ i""${"\n\t"}-var="j=\t"`;
  expect(argsOf(operationOf("apply", { TF_CLI_ARGS }))).toEqual([
    "apply",
    "-var",
    'a="b c"',
    "-var=d=\\e;f",
    "-var",
    "g=h i",
    "-var=j=\t",
  ]);
});

test.each([
  ["apply -new-flag secret", {}, "`-new-flag` is no known option"],
  ["apply secret", { TF_CLI_ARGS: "-new-flag" }, "`-new-flag` is no known option"],
  ["apply -out=p", {}, "`-out` is no known option"],
  ["-new-flag init apply", {}, "before the subcommand"],
  [["", "apply"], {}, "before the subcommand"],
  [[" apply"], {}, "before the subcommand"],
  ["apply -chdir=a", {}, "does not stand before"],
  ["plan", { TF_CLI_ARGS: "-chdir=a" }, "does not stand before"],
  [[], { TF_CLI_ARGS: "destroy -auto-approve -var a=secret" }, "the subcommand is in TF_CLI_ARGS,"],
  ["-chdir=a -auto-approve", { TF_CLI_ARGS_: "'apply'" }, "the subcommand is in TF_CLI_ARGS_,"],
  ["apply p q", {}, "2 words"],
  ["destroy p", {}, "takes no saved plan"],
  [["apply", " -destroy"], {}, "neither an option"],
  ["apply -- -destroy", {}, "neither an option"],
  ["apply -var -no-color secret", {}, "has no value"],
  ["apply -destroy=", {}, "neither true nor false"],
  ["apply", { TF_CLI_ARGS: "-var 'a=secret" }, "TF_CLI_ARGS has a `'`"],
  ["apply", { TF_CLI_ARGS_apply: "-var a=secret;b -destroy" }, "TF_CLI_ARGS_apply has a `;`"],
])("`%s` with %j is refused", (line, env, text) => {
  expect(() => operationOf(line, env)).toThrow(text);
  expect(() => operationOf(line, env)).not.toThrow("secret");
});

test("what cannot apply is left alone", () => {
  for (const line of ["-version", "-new-flag init", "state rm apply", "-chdir=plan fmt"])
    expect(mayPlan(parseCommandLine(wordsOf(line), { TF_CLI_ARGS: "-no-color" })), line).toBe(false);
  for (const line of ["apply -help", "-h apply", "destroy -v", "test"]) expect(operationOf(line), line).toBeUndefined();
  expect(argsOf(operationOf("plan -new-flag"))).toEqual(["plan", "-new-flag"]);
});

test.each([
  ["stacks validate", false],
  ["stacks -help", false],
  ["stacks deployment-run list", false],
  ["stacks deployment-run approve-all-plans", true],
  ["stacks configuration upload", true],
  ["roll-out validate", true],
])("`%s` may plan: %s", (line, expected) => {
  expect(mayPlan(parseCommandLine(wordsOf(line), {}))).toBe(expected);
});

test("an unknown option of a clear shape goes to the plan step alone, and hides no saved plan", () => {
  const operation = operationOf("destroy -new-switch -auto-approve --new-value=a -minimal-refresh -policies p -last");
  const namesFor = (step) => optionsFor(operation, step).map(({ name }) => name);
  expect(namesFor("plan")).toEqual(["new-switch", "new-value", "minimal-refresh", "policies", "last"]);
  expect(namesFor("apply")).toEqual(["auto-approve", "policies"]);
  for (const line of ["apply -new=1 p", "apply p -new", "apply -minimal-refresh p"])
    expect(optionValue(operationOf(line), ""), line).toBe("p");
});

test("each step of the gate gets the options that it takes", () => {
  const operation = operationOf("apply -auto-approve -replace a.b -var x=1 -state-out=s", {
    TF_CLI_ARGS_apply: "-json -target=c.d",
  });
  const namesFor = (step) => optionsFor(operation, step).map(({ name }) => name);
  expect(namesFor("plan")).toEqual(["json", "target", "replace", "var"]);
  expect(namesFor("apply")).toEqual(["json", "auto-approve", "var", "state-out"]);
});
