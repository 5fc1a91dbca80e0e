// Makes a fresh clone ready for the tests, the demo or the benchmark. It needs only Node.
import { installBrowser } from "./tools/browser.mjs";
import { build, installDependencies } from "./tools/checkout.mjs";
import { installPrograms, installProviders } from "./tools/conda.mjs";
import { buildFixture } from "./tools/fixtures.mjs";
import { PROFILES } from "./tools/pins.mjs";
import { buildPulumi } from "./tools/pulumi.mjs";
import { progress } from "./tools/run.mjs";

const [name, ...rest] = process.argv.slice(2);
if (!Object.hasOwn(PROFILES, name) || rest.length > 0) {
  console.error(`usage: node scripts/set-up.mjs ${Object.keys(PROFILES).join("|")}`);
  process.exit(2);
}

try {
  const { programs, providers, fixtures, pulumi } = PROFILES[name];
  await installDependencies();
  for (const group of programs) await installPrograms(group);
  await installProviders(providers);
  for (const fixture of fixtures) await buildFixture(fixture);
  for (const group of pulumi) await buildPulumi(group);
  if (name === "test") await installBrowser();
  await build();
} catch (error) {
  progress(`error: ${error.message}`);
  process.exitCode = 2;
}
