// What most users run: the gate on aws, under the rules that `spandrel init` writes.
import { startMockLambda } from "../../test/cases/destroy-action/mock-lambda.mjs";
import { DEFAULT_PACK, moduleWith, NO_CHANGES } from "../module.mjs";

const VERSION = "6.46.0";
const APPLY = ["apply", "-auto-approve", "-no-color"];

async function appliedModule({ providerConfig: { endpoints, ...settings } }) {
  // The provider takes seconds to check an `endpoints` block. Users have none, and it would flatter every ratio.
  const [{ lambda: url }] = endpoints;
  // As the proxy too, so that no call can leave this machine.
  const env = { AWS_ENDPOINT_URL: url, HTTP_PROXY: url, HTTPS_PROXY: url, NO_PROXY: "127.0.0.1" };
  // biome-ignore lint/suspicious/noTemplateCurlyInString: Terraform's own template
  const one = { function_name: "greet", input: '{"edition":${var.edition}}', lifecycle_scope: "CRUD" };
  const config = {
    variable: { edition: {} },
    provider: { aws: settings },
    resource: { aws_lambda_invocation: { one } },
  };
  const module = moduleWith("aws", VERSION, { config, include: DEFAULT_PACK, env });
  let edition = 0;
  const run = (how, args, proof) => module[how]([...args, `-var=edition=${edition}`], { proof });
  await module.init();
  // This also fills the caches.
  await run("exec", APPLY, /1 added/);
  return {
    idle: (how) => run(how, APPLY, /0 added, 0 changed, 0 destroyed/),
    plan: (how) => run(how, ["plan", "-no-color"], NO_CHANGES),
    update(how) {
      edition++;
      return run(how, APPLY, /0 added, 1 changed, 0 destroyed/);
    },
  };
}

const ROWS = [
  ["idle", `Gated apply of one aws ${VERSION} resource under the default pack, with nothing to do`, "apply", 1.2],
  ["update", "That apply, with one update", "apply", 1.3],
  ["plan", "Gated plan of the same, with nothing to do", "plan", 1.1],
];

export function gatedAws() {
  let starting;
  let applying;
  const side = (work, how) => async () => {
    starting ??= startMockLambda();
    applying ??= starting.then(appliedModule);
    const module = await applying;
    return () => module[work](how);
  };
  return {
    close: async () => (await starting)?.close(),
    sides: Object.fromEntries(
      ROWS.flatMap(([work]) => ["exec", "tofu"].map((how) => [`${how} ${work}`, side(work, how)])),
    ),
    rows: ROWS.map(([name, work, command, target]) => ({
      name: `gate-${name}`,
      work,
      against: `the plain ${command}`,
      sides: [`exec ${name}`, `tofu ${name}`],
      figure: "seconds",
      target,
    })),
  };
}
