// Pulumi stops at a missing plugin folder before it starts any plugin (`parsePluginOpts` in plugin/host.go), and says
// only "no folder at path". So each folder holds a stub that is the same on every machine, and is committed.

import { pluginFolder } from "../../layout/names.js";
import type { Change } from "../files/changes.js";
import { bundled, launcherChanges, launcherPaths } from "./launcher.js";

const HEADER = "Written by Spandrel. Commit this file.";
const launcherFolder = (name: string): string => `${pluginFolder(name)}/local`;
const notInstalled = (name: string): string =>
  `error: ${name} is not installed on this machine. Run \`spandrel install\`.`;

const shellStub = (name: string): string => `#!/bin/sh
# ${HEADER}
case $0 in */*) here=\${0%/*} ;; *) here=. ;; esac
[ -x "$here/local/pulumi-resource-${name}" ] && exec "$here/local/pulumi-resource-${name}" "$@"
echo '${notInstalled(name)}' >&2
exit 2
`;

// Without `call`, one batch file hands over to another for good.
const batchStub = (name: string): string =>
  `@echo off
rem ${HEADER}
if exist "%~dp0local\\pulumi-resource-${name}.cmd" "%~dp0local\\pulumi-resource-${name}.cmd" %*
>&2 echo ${notInstalled(name)}
exit /b 2
`.replaceAll("\n", "\r\n");

/** The stubs that Pulumi starts, and this machine's launchers, which they run. */
export function pluginLaunchers(projectDir: string, name: string): Change[] {
  const [shell, batch] = launcherPaths(pluginFolder(name), name);
  const script = bundled("pulumi-plugin.js");
  return [
    ...launcherChanges({ projectDir, folder: launcherFolder(name), name, script, remedy: "spandrel install" }),
    { kind: "write", path: shell, content: shellStub(name), mode: 0o755 },
    { kind: "write", path: batch, content: batchStub(name) },
  ];
}

export const pluginLauncherPaths = (name: string): string[] =>
  [launcherFolder(name), pluginFolder(name)].flatMap((folder) => launcherPaths(folder, name));
