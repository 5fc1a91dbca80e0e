// The one comment that the action keeps on a pull request.
import { createHash } from "node:crypto";
import * as core from "@actions/core";
import { context, getOctokit } from "@actions/github";
import { messageOf } from "../errors/user-error.js";

type Octokit = ReturnType<typeof getOctokit>;

const isForbidden = (error: unknown): boolean => error instanceof Error && "status" in error && error.status === 403;

/** Undefined for a workflow's own token or an app's, which belong to no user and may not ask. */
const loginOf = (octokit: Octokit): Promise<string | undefined> =>
  octokit.rest.users.getAuthenticated().then(
    ({ data }) => data.login,
    (error: unknown) => (isForbidden(error) ? undefined : Promise.reject(error)),
  );

async function write(octokit: Octokit, issue_number: number, marker: string, body: string): Promise<void> {
  const { issues } = octokit.rest;
  const login = await loginOf(octokit);
  const comments = await octokit.paginate(issues.listComments, { ...context.repo, issue_number, per_page: 100 });
  // Anybody can copy the marker into a comment, and could then rewrite the report in it.
  const own = comments.find(
    ({ body, user }) => body?.startsWith(marker) && (login ? user?.login === login : user?.type === "Bot"),
  );
  if (!own) await issues.createComment({ ...context.repo, issue_number, body });
  else if (own.body !== body) await issues.updateComment({ ...context.repo, comment_id: own.id, body });
}

/** The job's status does not depend on the comment, so a failure here is only a warning. */
export async function keepComment(token: string, pullRequest: number, title: string, markdown: string): Promise<void> {
  const marker = `<!-- spandrel ${createHash("sha256").update(title).digest("hex").slice(0, 12)} -->`;
  await write(getOctokit(token), pullRequest, marker, `${marker}\n${markdown}`).catch((error: unknown) => {
    const cause = isForbidden(error)
      ? "the token may not write one. A pull request from a fork gets such a token, and so does a job without `pull-requests: write`"
      : messageOf(error);
    core.warning(`There is no new comment: ${cause}. The report is in the job's summary.`);
  });
}
