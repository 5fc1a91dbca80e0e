import { statSync } from "node:fs";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { UserError } from "../errors/user-error.js";
import { filesystemMirror } from "./filesystem-mirror.js";
import type { Http } from "./http.js";
import type { Origin } from "./origin.js";
import type { Report } from "./progress.js";
import { mirrorHosts, type Source } from "./source.js";

function folderOrigins(path: string, source: Source, report: Report): Origin[] {
  const root = resolve(path);
  if (!statSync(root, { throwIfNoEntry: false })?.isDirectory()) {
    throw new UserError(`SPANDREL_MIRROR names ${root}, which is not a folder.`);
  }
  return mirrorHosts(source).map((host) => filesystemMirror(root, host, source, report));
}

async function remoteOrigins(http: Http, mirror: string, source: Source, report: Report): Promise<Origin[]> {
  if (mirror === "") {
    const { remoteRegistry } = await import("./remote-registry.js");
    return [await remoteRegistry(http, source, report)];
  }
  // The text is not shown, as it may hold a password.
  if (!URL.canParse(mirror)) throw new UserError("SPANDREL_MIRROR is neither a folder nor a valid URL.");
  const { networkMirror } = await import("./network-mirror.js");
  return mirrorHosts(source).map((host) => networkMirror(http, new URL(mirror), host, source, report));
}

/** Runs `work` on the places where a provider may be, in the order to try them. Network code loads only if needed. */
export async function withOrigins<Result>(
  source: Source,
  report: Report,
  work: (origins: readonly Origin[]) => Promise<Result>,
): Promise<Result> {
  const mirror = process.env.SPANDREL_MIRROR ?? "";
  if (mirror.startsWith("file://")) return work(folderOrigins(fileURLToPath(mirror), source, report));
  if (mirror !== "" && !mirror.includes("://")) return work(folderOrigins(mirror, source, report));

  const { Http } = await import("./http.js");
  const redacting: Report = (event) =>
    report(event.kind === "warning" ? { ...event, message: http.redact(event.message) } : event);
  const http: Http = new Http(redacting);
  try {
    return await work(await remoteOrigins(http, mirror, source, redacting));
  } catch (error) {
    throw error instanceof UserError ? new UserError(http.redact(error.message)) : error;
  } finally {
    await http.close();
  }
}
