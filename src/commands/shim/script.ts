// The text of a shim. Node.js takes longer to start than `tofu fmt` takes to run, so the shell itself becomes the engine
// where `exec` would have nothing to do. In any doubt it leaves the command to `exec`.
import { isSingleExecutable, selfCommand } from "../../distribution/self-command.js";
import { CONFIG_FILE } from "../../layout/names.js";
import { OPTION_VARIABLES } from "../../policy/options.js";
import { STEP_VARIABLE } from "../../process/hand-on.js";
import { SHIM_MARK, type Shimmed } from "../../process/locate.js";
import { SHELL } from "../../process/shell.js";
import { PLAIN_COMMANDS as PLAIN_IN_PULUMI, WORDS_THAT_RUN } from "../../pulumi/gate/command-line.js";
import { SESSION_VARIABLE as PULUMI_SESSION } from "../../pulumi/gate/session.js";
import { PLAIN_COMMANDS } from "../../terraform/exec/command-line.js";
import { SESSION_VARIABLE, SHIM_VARIABLE } from "../../terraform/exec/session.js";
import { shellQuoted } from "../../text/shell.js";

/** The most shims that one command may pass through. Only a program that keeps starting itself gets there. */
const DEEPEST = 16;

/** A shell's status for that. Under `-detailed-exitcode`, Spandrel's usual 2 would be a good plan. */
const CANNOT_RUN = 126;

const anyOf = (variables: readonly string[]): string => `"${variables.map((name) => `$${name}`).join("")}"`;

/** It matches all that `isLikeRuleFile` does. */
const RULE_FILE_GLOB = `${[..."spandrel.y"].map((char) => (char === "." ? char : `[${char}${char.toUpperCase()}]`)).join("")}*`;

/**
 * Node.js runs this first. `exec` takes the variable away as it begins, so one that is left means that it never has, as
 * when a file of Spandrel's is damaged. A file that is cut short could even end with the status 0.
 */
const REPORT_BROKEN = `process.on("exit", () => {
  if (!process.env.${SHIM_VARIABLE}) return;
  console.error("error: Spandrel is broken, so nothing was run. Install it again, and run \`spandrel shim\`.");
  process.exitCode = ${CANNOT_RUN};
});`;

const NODE_ARGS = isSingleExecutable ? [] : ["--import", `data:text/javascript,${encodeURI(REPORT_BROKEN)}`];

function findSpandrel(): string {
  const [program, entry] = selfCommand("cli");
  const gone = (what: string, path: string): string =>
    `stop ${CANNOT_RUN} ${shellQuoted(`${what} is no longer at ${path}, so nothing was run. Run \`spandrel shim\` again for`)}" \${0%/*}."`;
  const found = `spandrel_program=${shellQuoted(program)}\n[ -x "$spandrel_program" ] && [ -s "$spandrel_program" ] ||`;
  if (isSingleExecutable) return `${found} ${gone("Spandrel", program)}`;
  return `${found} spandrel_program=$(command -v node) ||
  ${gone("Spandrel's Node.js", program)}
[ -s ${shellQuoted(entry)} ] ||
  ${gone("Spandrel", entry)}`;
}

/** Each sets `spandrel_command`, and `spandrel_work` to the folder that the engine will work in, or empty if that is unsure. */
const READ_ENGINE_LINE = `case $1 in
-chdir=/*) spandrel_work=\${1#*=} spandrel_command=$2 ;;
-chdir=?*) spandrel_work=$PWD/\${1#*=} spandrel_command=$2 ;;
*) spandrel_work=$PWD spandrel_command=$1 ;;
esac
case $spandrel_command in
${PLAIN_COMMANDS.join("|")}) become "$@" ;;
-v|-version|--version|-h|-help|--help) [ $# -gt 1 ] || become "$@"; spandrel_work= ;;
-*) spandrel_work= ;;
esac
case " $* " in *" --chdir"*|*?" -chdir"*) spandrel_work= ;; esac
# Terragrunt works in a copy, whose rules are those of the original.
case $PWD in *terragrunt-*) spandrel_work= ;; esac
[ ! -e "$spandrel_work/.terragrunt-module-manifest" ] || spandrel_work=`;

const READ_PULUMI_LINE = `spandrel_work=$PWD spandrel_command=$1
case " $* " in
${WORDS_THAT_RUN.map((word) => `*" ${word} "*`).join("|")}) ;;
*) case $1 in ${PLAIN_IN_PULUMI.join("|")}) become "$@" ;; esac ;;
esac
for spandrel_word; do
  case $spandrel_word in --cwd*|-C*|-[!-]*C*|*auto.inline) spandrel_work= ;; esac
done
[ -z "$PULUMI_OPTION_CWD" ] || spandrel_work=`;

/** Each variable's name starts with `spandrel_`, since to set one that the user has exported would change it for the engine. */
export function shimScript(name: Shimmed): string {
  return `#!${SHELL.join(" ")}
${SHIM_MARK}
# It runs the next ${name} on PATH, with the rules of its folder in force. \`spandrel shim\` writes it again.
stop() {
  printf 'error: %s\\n' "$2" >&2
  exit "$1"
}

${findSpandrel()}

SPANDREL_SHIM_DEPTH=$((\${SPANDREL_SHIM_DEPTH:-0} + 1))
export SPANDREL_SHIM_DEPTH
[ "$SPANDREL_SHIM_DEPTH" -le ${DEEPEST} ] ||
  stop ${CANNOT_RUN} "${name} has started itself ${DEEPEST} times through Spandrel's shim. Give it the engine's full path."

is_script() {
  IFS= read -r spandrel_line 2>/dev/null <"$1" && [ "\${spandrel_line#?!}" != "$spandrel_line" ]
}

is_shim() {
  is_script "$1" && { IFS= read -r spandrel_line && IFS= read -r spandrel_line; } <"$1" &&
    [ "$spandrel_line" = ${shellQuoted(SHIM_MARK)} ]
}

# Sets spandrel_next to the first ${name} on PATH that is no shim, and is not in the list $1.
find_next() {
  spandrel_rest=$PATH:
  while [ -n "$spandrel_rest" ]; do
    spandrel_next=\${spandrel_rest%%:*} spandrel_rest=\${spandrel_rest#*:}
    spandrel_next=\${spandrel_next:-.}/${name}
    case $1 in *":$spandrel_next:"*) continue ;; esac
    [ -f "$spandrel_next" ] && [ -x "$spandrel_next" ] && ! is_shim "$spandrel_next" && return
  done
  return 1
}

not_installed() {
  stop 127 "${name} is not installed: PATH has only Spandrel's shim of it."
}

through_spandrel() {
  find_next || not_installed
  export ${SHIM_VARIABLE}=1
  exec "$spandrel_program" ${[...NODE_ARGS, selfCommand("cli")[1]].map(shellQuoted).join(" ")} exec -- ${name} "$@"
}

# A version manager may hand the command back to this shim. It then goes on to the next program, if there is one.
become() {
  spandrel_step="$PWD $spandrel_work $spandrel_command"
  case $SPANDREL_SHIM_TRIED in "$spandrel_step:"*) ;; *) SPANDREL_SHIM_TRIED=$spandrel_step: ;; esac
  find_next "$SPANDREL_SHIM_TRIED" || find_next || not_installed
  if [ -L "$spandrel_next" ] || is_script "$spandrel_next"; then
    export SPANDREL_SHIM_TRIED="$SPANDREL_SHIM_TRIED$spandrel_next:"
  fi
  exec "$spandrel_next" "$@"
}

has_rule_file() {
  for spandrel_file in "$1/${CONFIG_FILE}" "$1"/${RULE_FILE_GLOB} "$1"/.${RULE_FILE_GLOB}; do
    [ -e "$spandrel_file" ] || [ -L "$spandrel_file" ] && return
  done
  return 1
}

# Looks upwards from a folder, by its real path and then by the one that is given.
may_have_rules() {
  spandrel_dir=$1
  until [ "$spandrel_dir" -ef / ]; do
    [ ! -d "$spandrel_dir" ] || has_rule_file "$spandrel_dir" && return
    spandrel_dir=$spandrel_dir/..
  done
  spandrel_dir=$1
  until has_rule_file "$spandrel_dir"; do
    case $spandrel_dir in */*) spandrel_dir=\${spandrel_dir%/*} ;; *) return 1 ;; esac
  done
}

[ -z ${anyOf([SESSION_VARIABLE, PULUMI_SESSION, STEP_VARIABLE])} ] || through_spandrel "$@"
${name === "pulumi" ? READ_PULUMI_LINE : READ_ENGINE_LINE}
if [ -z ${anyOf(OPTION_VARIABLES)} ] &&
  [ -n "$spandrel_work" ] && ! may_have_rules "$PWD" && ! may_have_rules "$spandrel_work"; then
  become "$@"
fi
through_spandrel "$@"
`;
}
