// GitHub, as far as the action meets it: a runner for its steps, and the REST API's comments on loopback.
// The API is as in https://docs.github.com/rest/issues/comments and /rest/using-the-rest-api/using-pagination-in-the-rest-api.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { parse } from "yaml";
import { folderWith, run } from "../support/cli.js";
import { commitAll, git } from "../support/git.js";
import { ROOT } from "../support/tools.js";

export const BOT = { login: "github-actions[bot]", type: "Bot" };
const USERS = { "workflow-token": BOT, "fork-token": BOT, "personal-token": { login: "ci-user", type: "User" } };
const FORBIDDEN = [403, { message: "Resource not accessible by integration" }];

async function startApi() {
  const comments = [];
  function respond(method, url, token, { body }) {
    const user = USERS[token];
    if (!user) return [401, { message: "Bad credentials" }];
    if (url.pathname === "/user") return user === BOT ? FORBIDDEN : [200, user];
    if (method !== "GET" && token === "fork-token") return FORBIDDEN;
    if (body?.length > 65_536) return [422, { message: "Validation Failed" }];
    const edited = comments.find(({ id }) => url.pathname === `/repos/team/infra/issues/comments/${id}`);
    if (method === "PATCH" && edited) return [200, Object.assign(edited, { body })];
    if (url.pathname !== "/repos/team/infra/issues/7/comments") return [404, { message: "Not Found" }];
    if (method === "POST") return [201, comments[comments.push({ id: comments.length + 1, user, body }) - 1]];
    const size = Math.min(100, Number(url.searchParams.get("per_page") ?? 30));
    const page = Number(url.searchParams.get("page") ?? 1);
    url.searchParams.set("page", page + 1);
    const link = page * size < comments.length ? { link: `<${url}>; rel="next"` } : {};
    return [200, comments.slice((page - 1) * size, page * size), link];
  }
  const server = createServer(async (request, response) => {
    const { method, headers } = request;
    const url = new URL(request.url, `http://${headers.host}`);
    const given = method === "GET" ? {} : await json(request);
    const [status, body, more] = respond(method, url, headers.authorization?.split(" ")[1], given);
    response
      .writeHead(status, { "content-type": "application/json; charset=utf-8", ...more })
      .end(JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return { comments, url: `http://127.0.0.1:${server.address().port}` };
}

/** The lines that the runner would take for commands, but for the toolkit's debugging: none between `stop-commands` and its token. */
function commandsIn(stdout) {
  const heard = stdout.replace(/^::stop-commands::(.+)\n[\s\S]*?^::\1::$/gm, "");
  return heard.split(/[\r\n]/).filter((line) => /^\s*::(?!debug::)/.test(line) || line.includes("##["));
}

/** The repository `team/infra` with these files on `main`, and the checkout of its pull request 7. */
export async function pullRequestOn(files) {
  const server = folderWith(
    Object.fromEntries(Object.entries(files).map(([path, text]) => [`team/infra/${path}`, text])),
  );
  const [base, checkout] = [join(server, "team/infra"), folderWith({})];
  await git(base, "init");
  await commitAll(base);
  await git(checkout, "clone", base, ".");
  const api = await startApi();

  /** Runs the steps of action.yml until one fails. */
  async function action(given = {}, moreEnv = {}) {
    const event = JSON.stringify({ pull_request: { number: 7, base: { ref: "main" } } });
    const temp = folderWith({ event, path: "", summary: "" });
    const { inputs, runs } = parse(readFileSync(join(ROOT, "action.yml"), "utf8"));
    const inputOf = (_, name) => given[name] ?? (name === "token" ? "workflow-token" : (inputs[name].default ?? ""));
    const runner = {
      GITHUB_ACTION_PATH: ROOT,
      GITHUB_API_URL: api.url,
      GITHUB_SERVER_URL: `file://${server}`,
      GITHUB_REPOSITORY: "team/infra",
      GITHUB_EVENT_PATH: join(temp, "event"),
      GITHUB_PATH: join(temp, "path"),
      GITHUB_STEP_SUMMARY: join(temp, "summary"),
      RUNNER_TEMP: temp,
    };
    let ran = { status: 0, stdout: "" };
    for (const step of runs.steps) {
      const own = Object.entries(step.env ?? {}).map(([name, text]) => [
        name,
        text.replace(/\$\{\{ inputs\.(\S+) }}/, inputOf),
      ]);
      const env = { ...runner, ...moreEnv, ...Object.fromEntries(own) };
      ran = await run(checkout, step.shell, ["--noprofile", "--norc", "-eo", "pipefail", "-c", step.run], env);
      if (ran.status !== 0) break;
    }
    const [path, summary] = ["path", "summary"].map((name) => readFileSync(join(temp, name), "utf8"));
    return { ...ran, commands: commandsIn(ran.stdout), summary, path: path.trim().split("\n").reverse() };
  }
  return { base, checkout, comments: api.comments, action };
}
