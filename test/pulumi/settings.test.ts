import { expect, test } from "vitest";
import { FAILING, stackWith } from "../support/stack.js";

test("stack configuration reaches the default provider, and changing it replaces nothing", async () => {
  const stack = await stackWith({ providers: ["spandrel/fixture"] });
  const set = (...args) => stack.pulumi(["config", "set", ...args]);
  await set("fixture:endpoint", "one");
  await set("fixture:retries", "3");
  await set("fixture:token", "hush-token");
  await set("--path", "fixture:assumeRole.roleName", "hush-role", "--secret");
  const program = ({ fixture }) => {
    new fixture.Thing("it", { name: "it" });
    return fixture.getSettings();
  };

  const { outputs } = await stack.up(program);
  expect(outputs).toMatchObject({
    endpoint: "one",
    retries: 3,
    token: "hush-token",
    assumeRole: { roleName: "hush-role" },
  });
  expect(stack.stateText()).not.toContain("hush-");

  await set("fixture:endpoint", "two");
  expect((await stack.up(program)).actions).toEqual({ it: "same" });
  await stack.destroy();
  expect(stack.takeCalls().map(({ operation, endpoint }) => `${operation} ${endpoint}`)).toEqual([
    "create one",
    "delete two",
  ]);
});

test("explicit providers stay apart, and may take a setting that a preview does not know", async () => {
  const stack = await stackWith({ providers: ["spandrel/fixture"] });
  const program =
    (endpoint) =>
    ({ fixture }) => {
      const first = new fixture.Thing(
        "first",
        { name: "first" },
        { provider: new fixture.Provider("a", { endpoint, retries: 2 }) },
      );
      new fixture.Thing("second", { name: "second" }, { provider: new fixture.Provider("b", { endpoint: first.id }) });
      return first.id;
    };

  expect((await stack.preview(program("here"))).actions).toEqual({ first: "create", second: "create" });
  const { outputs: id } = await stack.up(program("here"));
  expect(stack.takeCalls().map(({ endpoint }) => endpoint)).toEqual(["here", id]);
  expect((await stack.up(program("there"))).actions).toEqual({ first: "same", second: "same" });
});

test("a misspelt name or a wrong type is an error in the program's names, and changes nothing", async () => {
  const stack = await stackWith({ providers: ["spandrel/legacy"] });
  const args = {
    name: "it",
    enabeld: true,
    size: "big",
    settings: [{}],
    rules: [{ port: 1, ruleId: "x" }, { descripton: "d" }],
  };
  const { ok, text } = await stack.up(({ legacy }) => void new legacy.Thing("it", args), FAILING);
  expect(ok).toBe(false);
  for (const line of [
    "enabeld: unknown property. Did you mean `enabled`?",
    "size: expected a number, but got a string",
    "settings: expected an object, but got an array",
    "rules[0].ruleId: this is an output",
    "rules[1].descripton: unknown property. Did you mean `description`?",
    "rules[1].port: missing required property",
  ]) {
    expect(text).toContain(line);
  }

  const settings = await stack.up(({ legacy }) => void new legacy.Provider("p", { endpoint: "x" }), FAILING);
  expect(settings.text).toContain("endpoint: unknown property");
  expect([stack.resources(), stack.takeCalls()]).toEqual([{}, []]);
});
