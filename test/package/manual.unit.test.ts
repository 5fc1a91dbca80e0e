// The manual's links lead somewhere, and its guides stay short.
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { PAGES } from "../support/manual.js";
import { ROOT } from "../support/tools.js";

const textOf = (page) => readFileSync(join(ROOT, page), "utf8");
const proseOf = (page) => textOf(page).replaceAll(/^(`{3,}).*?^\1/gms, "");

/** As GitHub makes them: "## `spandrel diff OLD NEW`" is `#spandrel-diff-old-new`. */
const anchorsOf = (page) =>
  [...proseOf(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replaceAll(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

function leadsSomewhere(page, link) {
  const [path, anchor] = link.split("#");
  const target = path ? join(dirname(page), path) : page;
  return existsSync(join(ROOT, target)) && (anchor === undefined || anchorsOf(target).includes(anchor));
}

test("every relative link and anchor resolves", () => {
  const links = [...PAGES, "CHANGELOG.md", "examples/team/README.md", "examples/typescript/README.md"].flatMap((page) =>
    [...proseOf(page).matchAll(/\]\((?!https?:)([^)\s]+)\)/g)].map(([, link]) => [page, link]),
  );
  expect(links.length).toBeGreaterThan(100);
  expect(links.filter(([page, link]) => !leadsSomewhere(page, link)).map((each) => each.join(": "))).toEqual([]);
});

test("the guides have under 7,000 words in all", () => {
  const guides = PAGES.filter((page) => dirname(page) === join("docs", "guides"));
  expect(guides.length).toBeGreaterThan(0);
  expect(guides.flatMap((page) => textOf(page).match(/\S+/g)).length).toBeLessThan(7000);
});
