import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { TEST_ENV } from "../support/tools.js";
import { putDepot } from "./depot.js";
import { projectWith } from "./engine.js";

const ACQUIRING = { PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION: "false" };

test("after an SDK upgrade the wrapper installs the plugin from its server, unless that is switched off", async () => {
  const project = projectWith();
  await project.spandrel("wrap depot");
  putDepot(join(project.dir, "release"), "1.5.0");
  const archive = execFileSync("tar", ["-cz", "pulumi-resource-depot"], { cwd: join(project.dir, "release") });
  const server = createServer(({ url }, response) =>
    url.includes("v1.5.0") ? response.end(archive) : response.writeHead(404).end(),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const configure = async (version, env) =>
    (await project.launch("depot", env)).configure({
      version,
      pluginDownloadURL: `http://127.0.0.1:${server.address().port}`,
    });

  await expect(configure("1.5.0")).rejects.toThrow("Run `pulumi plugin install resource depot 1.5.0`");
  await expect(configure("1.6.0", ACQUIRING)).rejects.toThrow(/`pulumi plugin install` failed: .*404/s);
  await configure("1.5.0", ACQUIRING);
  expect(project.calls().filter(({ method }) => method === "configure")).toMatchObject([{ version: "1.5.0" }]);
});

test("without a server it lets the CLI ask the SDKs, and then names the plugin", async () => {
  const project = projectWith();
  await project.spandrel("wrap depot");
  const bin = join(project.dir, "bin");
  putDepot(join(bin, "release"), "0.9.0");
  const cli = `#!/bin/sh
echo "$@" >> ${bin}/log
case "$*" in *depot*) cp -R ${bin}/release "$PULUMI_HOME/plugins/resource-depot-v0.9.0";; *) exit 1;; esac
`;
  writeFileSync(join(bin, "pulumi"), cli, { mode: 0o755 });
  const plugin = await project.launch("depot", { ...ACQUIRING, PATH: `${bin}:${TEST_ENV.PATH}` });
  await plugin.configure({ version: "0.9.0" });
  expect(project.calls().at(-1)).toMatchObject({ method: "configure", version: "0.9.0" });
  expect(readFileSync(join(bin, "log"), "utf8")).toBe(
    "plugin install --exact --non-interactive\nplugin install --exact resource depot 0.9.0 --non-interactive\n",
  );
});
