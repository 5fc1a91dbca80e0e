// The action with `plans`: the check, the job's summary and annotations, and the comment.
import { mkdirSync, realpathSync } from "node:fs";
import { join, relative } from "node:path";
import * as core from "@actions/core";
import { context } from "@actions/github";
import * as glob from "@actions/glob";
import { warningsOf } from "../check/stacks.js";
import { renderStacksMarkdown } from "../check/stacks-markdown.js";
import { renderStacksText } from "../check/stacks-text.js";
import { checkStacks, statusOfStacks } from "../commands/check/check-stacks.js";
import { findPlans } from "../commands/check/find-plans.js";
import { optionsIn } from "../policy/options.js";
import { annotate, logAsText } from "./annotations.js";
import { cloneBranch, prefixOf } from "./base-branch.js";
import { keepComment } from "./comment.js";

/** A pattern that matches nothing stays as it is, and is then reported as a plan that does not exist. */
async function namesFor(patterns: readonly string[], top: string): Promise<string[]> {
  const names: string[] = [];
  for (const pattern of patterns) {
    const paths = await (await glob.create(pattern, { implicitDescendants: false })).glob();
    names.push(...(paths.length > 0 ? paths.map((path) => relative(top, path) || ".") : [pattern]));
  }
  return names;
}

/** Messages name a rule file from the working directory, so the check is run in the clone. */
async function enterBaseBranch(branch: string, top: string, scratch: string, token: string): Promise<string> {
  const clone = join(scratch, "base");
  await cloneBranch(branch, clone, token);
  const rulesTop = join(clone, await prefixOf(top));
  mkdirSync(rulesTop, { recursive: true });
  process.chdir(rulesTop);
  return rulesTop;
}

export async function checkPlans(patterns: readonly string[], scratch: string): Promise<number> {
  const [token, title] = [core.getInput("token"), core.getInput("title")];
  const pullRequest = context.payload.pull_request;
  const top = realpathSync(core.getInput("working_directory"));
  process.chdir(top);
  const names = await namesFor(patterns, top);
  const rulesTop = pullRequest ? await enterBaseBranch(pullRequest.base.ref, top, scratch, token) : top;
  const stacks = await checkStacks({
    plans: findPlans(names, top, rulesTop),
    top,
    rulesTop,
    rules: [],
    // An earlier step, which runs the pull request's code, can set any variable.
    options: optionsIn({}),
    workspace: core.getInput("workspace") || undefined,
    isAppliedThroughExec: core.getBooleanInput("applied_through_exec"),
  });

  const command = { before: ["spandrel", "check", ...patterns], after: [] };
  const warnings = warningsOf(stacks).map((warning) => `warning: ${warning}\n`);
  logAsText(warnings.join("") + renderStacksText(stacks, command));
  annotate(stacks);
  const markdown = renderStacksMarkdown(stacks, command, title);
  await core.summary.addRaw(markdown, true).write();
  if (pullRequest) await keepComment(token, pullRequest.number, title, markdown);
  return statusOfStacks(stacks);
}
