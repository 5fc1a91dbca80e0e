// A browser for the test of the HTML report. conda-forge has no Chromium, so it comes from the system.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { TOOLS } from "./locations.mjs";
import { progress, run } from "./run.mjs";
import { withLock } from "./step.mjs";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];
const ON_MACOS = "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome";
const ADVICE = "Install Chromium or Chrome, and put it on PATH or name it in CHROME_BIN.";

const onPath = (name) => (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, name));
const find = () =>
  [process.env.CHROME_BIN ?? [], ...NAMES.map(onPath), ON_MACOS].flat().find((path) => existsSync(path));

export function browserPath() {
  const path = find();
  if (!path) throw new Error(`There is no browser. ${ADVICE}`);
  return path;
}

/** Without a browser one test fails, which is no reason to keep the others from running. */
export async function installBrowser() {
  if (find()) return;
  try {
    if (process.getuid?.() !== 0) throw new Error("Only root can install Debian's chromium.");
    await withLock(join(TOOLS, "locks", "browser"), () => {
      progress("installing Debian's chromium");
      const options = { env: { ...process.env, DEBIAN_FRONTEND: "noninteractive" }, stdio: ["ignore", "ignore", 2] };
      run("apt-get", ["update", "-qq"], options);
      run("apt-get", ["install", "-qq", "--yes", "--no-install-recommends", "chromium", "fonts-dejavu-core"], options);
    });
  } catch (error) {
    progress(`warning: the test of the HTML report will fail. ${error.message} ${ADVICE}`);
  }
}
