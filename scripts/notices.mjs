// The licences of the libraries in the bundle, which must travel with it.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const PACKAGE_FOLDER = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/;
const LEGAL_FILE = /^(licen[cs]e|copying|copyright|notice)/i;
const RULE = `\n${"-".repeat(80)}\n`;

/** For a package that has its terms only at the head of its source files. */
function headers(files) {
  const heads = files.map((file) => /^(?:\/\/.*\r?\n)+/.exec(readFileSync(file, "utf8"))?.[0] ?? "");
  return [...new Set(heads.filter((head) => head.includes("Copyright")))];
}

/** For a package that has its terms only at the end of its README. */
function readmeTerms(folder) {
  const readme = readdirSync(folder).find((entry) => /^readme/i.test(entry));
  return (readme && /^#+ licen[cs]e\s.*Copyright.*/ims.exec(readFileSync(join(folder, readme), "utf8"))) ?? [];
}

function noticeOf(folder, files) {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const own = readdirSync(folder).filter((entry) => LEGAL_FILE.test(entry));
  const texts =
    own.length > 0
      ? own.map((entry) => readFileSync(join(folder, entry), "utf8"))
      : [...headers(files), ...readmeTerms(folder)];
  if (texts.length === 0) throw new Error(`${name} is bundled, but its package holds no licence text.`);
  return `${name} ${version} (${license})\n\n${texts.join("\n")}`;
}

/** One text for all the packages that these files, given with forward slashes, belong to. */
export function notices(preamble, files) {
  const folderOf = (file) => PACKAGE_FOLDER.exec(file)?.[0];
  const folders = [...new Set(files.flatMap((file) => folderOf(file) ?? []))].sort();
  const filesIn = (folder) => files.filter((file) => folderOf(file) === folder);
  return [preamble, ...folders.map((folder) => noticeOf(folder, filesIn(folder)))].join(RULE);
}
