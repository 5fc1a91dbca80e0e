// Imports objects into a new stack with the current CLI, and previews the very code that it prints.
import { readFileSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { pulumiProgram } from "./tools.js";

/** `resources` are entries of an import file. YAML is the one language whose host the tests have. */
export async function importAndPreview(stack, resources, config = {}) {
  const [project, list, out] = ["Pulumi.yaml", "import.json", "printed.yaml"].map((name) => join(stack.dir, name));
  const original = readFileSync(project, "utf8");
  const env = { PATH: dirname(pulumiProgram("hosts", "pulumi-language-yaml")) + delimiter + stack.env.PATH };
  const pulumi = async (...args) => {
    const ran = await stack.pulumi(args, { env });
    if (ran.status !== 0) throw new Error(ran.text);
    return ran;
  };
  writeFileSync(project, original.replace("nodejs", "yaml"));
  writeFileSync(list, JSON.stringify({ resources }));
  await pulumi("stack", "init", "imported");
  const settings = Object.entries(config).flatMap(([key, value]) => ["--plaintext", `${key}=${value}`]);
  if (settings.length > 0) await pulumi("config", "set-all", ...settings);
  await pulumi("import", "--file", list, "--out", out, "--yes", "--skip-preview", "--protect=false");
  const code = readFileSync(out, "utf8");
  writeFileSync(project, `${readFileSync(project, "utf8")}\n${code}`);
  const { events, text } = await pulumi("preview", "--diff");
  writeFileSync(project, original);
  await pulumi("stack", "select", "test");
  const steps = events.flatMap(({ resourcePreEvent }) => resourcePreEvent?.metadata ?? []);
  return { code, text, changed: steps.filter(({ op }) => op !== "same").map(({ op, urn }) => `${op} ${urn}`) };
}
