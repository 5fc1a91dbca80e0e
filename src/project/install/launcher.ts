import { isAbsolute, posix, relative, sep } from "node:path";
import { type Entry, isSingleExecutable, selfCommand } from "../../distribution/self-command.js";
import { LOCAL_FOLDER } from "../../layout/names.js";
import { shellQuoted } from "../../text/shell.js";
import type { Change } from "../files/changes.js";

/** A plugin that runs Spandrel with `SCRIPT PROJECT_DIR NAME`, followed by the engine's arguments. */
export interface Launcher {
  readonly projectDir: string;
  /** Relative to the project, with forward slashes. */
  readonly folder: string;
  /** Must have passed `checkName`. */
  readonly name: string;
  /** Passed in place of the name. It must need no quotes. */
  readonly subject?: string;
  /** From `bundled`: a file for Node.js, or an option of the single executable. */
  readonly script: string;
  /** The command that writes this launcher again. */
  readonly remedy: string;
}

/** A launcher's `script`. */
export const bundled = (file: `${Entry}.js`): string => selfCommand(file.slice(0, -".js".length) as Entry)[1];

export const launcherPaths = (folder: string, name: string): [string, string] => [
  `${folder}/pulumi-resource-${name}`,
  `${folder}/pulumi-resource-${name}.cmd`,
];

/** A path inside the project as a relative one, which stays right when the project moves. */
export function withinProject(projectDir: string, path: string): string | undefined {
  const steps = relative(projectDir, path);
  return isAbsolute(steps) || steps.split(sep)[0] === ".." ? undefined : steps.replaceAll(sep, "/");
}

const upFrom = (folder: string): string => posix.relative(`/${folder}`, "/");

/** The file that is Spandrel, and is missed if Spandrel moves. */
const ownFile = (script: string): string => (isSingleExecutable ? process.execPath : script);

function shellScript({ projectDir, folder, name, subject = name, script, remedy }: Launcher): string {
  const inside = withinProject(projectDir, ownFile(script));
  const node = shellQuoted(process.execPath);
  const findNode = `node=${node}\n[ -x "$node" ] || node=$(command -v node) || moved Node.js ${node}\n`;
  return `#!/bin/sh
# Written by Spandrel for this machine.
moved() {
  printf 'error: %s is no longer at %s. Run \`%s\` in %s.\\n' "$1" "$2" ${shellQuoted(remedy)} "$project" >&2
  exit 2
}
case $0 in */*) here=\${0%/*} ;; *) here=. ;; esac
project=$(CDPATH= cd -- "$here/${upFrom(folder)}" && pwd) || exit 2
script=${inside === undefined ? shellQuoted(ownFile(script)) : `"$project"/${shellQuoted(inside)}`}
${isSingleExecutable ? "" : findNode}[ -f "$script" ] || moved Spandrel "$script"
exec ${isSingleExecutable ? `"$script" ${script}` : '"$node" "$script"'} "$project" ${subject} "$@"
`;
}

// Paths appear only inside quotes and never in a parenthesised block, where `&` or `)` would end them.
// As in npm's cmd-shim, the failing `goto` ends the batch file before the plugin starts. Otherwise the engine's
// Ctrl-Break would leave cmd.exe waiting at "Terminate batch job".
function batchScript({ projectDir, folder, name, subject = name, script, remedy }: Launcher): string {
  const literal = (text: string): string => text.replaceAll("%", "%%");
  const inside = withinProject(projectDir, ownFile(script))?.replaceAll("/", "\\");
  const ascii = /^[ -~]*$/.test((inside ?? script) + process.execPath);
  const findNode = `set "spandrel_node=${literal(process.execPath)}"
if not exist "%spandrel_node%" for %%N in (node.exe) do if not "%%~$PATH:N"=="" set "spandrel_node=%%~$PATH:N"
if not exist "%spandrel_node%" goto no_node
`;
  const command = isSingleExecutable ? `"%spandrel_script%" ${script}` : '"%spandrel_node%" "%spandrel_script%"';
  return `@echo off
rem Written by Spandrel for this machine.
setlocal DisableDelayedExpansion
${ascii ? "" : "chcp 65001 >nul\n"}for %%D in ("%~dp0${upFrom(folder).replaceAll("/", "\\")}") do set "spandrel_project=%%~fD"
set "spandrel_script=${inside === undefined ? literal(ownFile(script)) : `%spandrel_project%\\${literal(inside)}`}"
${isSingleExecutable ? "" : findNode}if not exist "%spandrel_script%" goto no_script
endlocal & goto #_undefined_# 2>nul || ${command} "%spandrel_project%\\." ${subject} %*
:no_node
>&2 echo error: Node.js is no longer at "%spandrel_node%". Run \`${remedy}\` in "%spandrel_project%".
exit /b 2
:no_script
>&2 echo error: Spandrel is no longer at "%spandrel_script%". Run \`${remedy}\` in "%spandrel_project%".
exit /b 2
`.replaceAll("\n", "\r\n");
}

/** The launchers for both kinds of system, and the file that keeps them out of git. */
export function launcherChanges(launcher: Launcher): Change[] {
  const [shell, batch] = launcherPaths(launcher.folder, launcher.name);
  return [
    { kind: "write", path: `${LOCAL_FOLDER}/.gitignore`, content: "*\n!*/\n!/plugins/*/pulumi-resource-*\n" },
    { kind: "write", path: shell, content: shellScript(launcher), mode: 0o755 },
    { kind: "write", path: batch, content: batchScript(launcher) },
  ];
}
