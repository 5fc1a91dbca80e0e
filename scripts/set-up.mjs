// Makes a fresh clone ready for the tests, the demo or the benchmark. It needs only Node.
import { installBrowser } from "./tools/browser.mjs";
import { build, installDependencies } from "./tools/checkout.mjs";
import { installPrograms, installProviders } from "./tools/conda.mjs";
import { downloadAll } from "./tools/downloads.mjs";
import { fixtureBuild } from "./tools/fixtures.mjs";
import { PROFILES } from "./tools/pins.mjs";
import { pulumiBuild } from "./tools/pulumi.mjs";
import { progress } from "./tools/run.mjs";

const [name, ...rest] = process.argv.slice(2);
if (!Object.hasOwn(PROFILES, name) || rest.length > 0) {
  console.error(`usage: node scripts/set-up.mjs ${Object.keys(PROFILES).join("|")}`);
  process.exit(2);
}

try {
  const { programs, providers, fixtures, pulumi } = PROFILES[name];
  const goBuilds = [...fixtures.map(fixtureBuild), ...pulumi.map(pulumiBuild)];
  await downloadAll([
    installDependencies,
    ...programs.map((group) => () => installPrograms(group)),
    () => installProviders(providers),
    ...goBuilds.map(({ download }) => download),
    ...(name === "test" ? [installBrowser] : []),
  ]);
  for (const { compile } of goBuilds) await compile();
  await build();
} catch (error) {
  progress(`error: ${error.message}`);
  process.exitCode = 2;
}
