import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, sep } from "node:path";
import { codeOf, messageOf, UserError } from "../../errors/user-error.js";
import { capture } from "../../process/capture.js";

/** By path within the SDK's folder, with forward slashes. */
export type Files = ReadonlyMap<string, string>;

/** How much of a failed generator's output is shown, in characters. */
const SHOWN_OUTPUT = 4000;

async function runPulumi(args: readonly string[], cwd: string, language: string): Promise<void> {
  const env = { ...process.env, PULUMI_SKIP_UPDATE_CHECK: "true" };
  const words = [...args, "--non-interactive", "--color=never"];
  const { ok, stdout, stderr, ending } = await capture({ program: "pulumi", args: words, cwd, env });
  if (ending instanceof Error) {
    const cause = codeOf(ending) === "ENOENT" ? "is not on PATH" : `cannot be started (${messageOf(ending)})`;
    throw new UserError(
      `an SDK for ${language} is written by \`pulumi package gen-sdk\`, and \`pulumi\` ${cause}.\n` +
        "  Install Pulumi 3.125 or later and run this again. Nothing was changed.",
    );
  }
  if (ok) return;
  const output = (stdout + stderr).slice(-SHOWN_OUTPUT);
  const host = `pulumi-language-${language}`;
  const advice = /no language plugin/.test(output)
    ? `Pulumi's own downloads include ${host}. Put it beside \`pulumi\` or on PATH, and run this again. `
    : "";
  throw new UserError(
    `\`pulumi package gen-sdk\` could not write an SDK for ${language} (${ending}):\n` +
      `${output.trim().replace(/^/gm, "    ")}\n  ${advice}Nothing was changed.`,
  );
}

function filesIn(folder: string): Files {
  const paths = readdirSync(folder, { recursive: true, encoding: "utf8" }).sort();
  return new Map(
    paths
      .filter((path) => statSync(join(folder, path)).isFile())
      .map((path) => [path.replaceAll(sep, "/"), readFileSync(join(folder, path), "utf8")]),
  );
}

/** What Pulumi's own generator makes of a package schema. It runs outside the project, whose plugins it would load. */
export async function genSdk(language: string, schema: object): Promise<Files> {
  const folder = mkdtempSync(join(tmpdir(), "spandrel-sdk-"));
  try {
    writeFileSync(join(folder, "schema.json"), JSON.stringify(schema));
    await runPulumi(["package", "gen-sdk", "./schema.json", "--language", language, "--out", "."], folder, language);
    return filesIn(join(folder, language));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
