// A pull request can edit any rule file, so the rules that count are those of the branch that it is to be merged into.
import { getExecOutput } from "@actions/exec";
import { context } from "@actions/github";
import { UserError } from "../errors/user-error.js";

async function git(what: string, args: readonly string[], env: Record<string, string> = {}): Promise<string> {
  const options = { silent: true, ignoreReturnCode: true, env: { ...(process.env as Record<string, string>), ...env } };
  const { exitCode, stdout, stderr } = await getExecOutput("git", [...args], options);
  if (exitCode !== 0) throw new UserError(`cannot ${what}: ${stderr.trim()}`);
  return stdout.trimEnd();
}

/** Where a folder lies in its checkout, such as `infra/`. */
export const prefixOf = (dir: string): Promise<string> =>
  git("find the checkout that `working-directory` lies in", ["-C", dir, "rev-parse", "--show-prefix"]);

/** The branch as it is now, and not as it was at the last push, so that a rerun sees an exception merged since. */
export async function cloneBranch(branch: string, into: string, token: string): Promise<void> {
  const { serverUrl, repo } = context;
  const url = `${serverUrl}/${repo.owner}/${repo.repo}`;
  await git(`read the rules of ${branch}`, ["clone", "--quiet", "--depth=1", `--branch=${branch}`, "--", url, into], {
    // In the environment, the token is neither in the list of processes nor in the clone.
    GIT_CONFIG_COUNT: "1",
    GIT_CONFIG_KEY_0: `http.${serverUrl}/.extraheader`,
    GIT_CONFIG_VALUE_0: `Authorization: Basic ${btoa(`x-access-token:${token}`)}`,
    GIT_LFS_SKIP_SMUDGE: "1",
    GIT_TERMINAL_PROMPT: "0",
  });
}
