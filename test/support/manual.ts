// The code blocks of the manual, wherever its pages lie.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./tools.js";

export const PAGES = [
  "README.md",
  ...readdirSync(join(ROOT, "docs"), { recursive: true }).flatMap((name) =>
    name.endsWith(".md") ? join("docs", name) : [],
  ),
];

export const blocksIn = (language: string): { page: string; text: string }[] =>
  PAGES.flatMap((page) =>
    [...readFileSync(join(ROOT, page), "utf8").matchAll(/^```(\w*)\n(.*?)^```/gms)].flatMap(([, name, text]) =>
      name === language ? { page, text } : [],
    ),
  );

/** Each rule file that the manual shows with rules of its own. */
export const RECIPES = blocksIn("yaml").filter(({ text }) => /^rules:/m.test(text) && /\bthen:/.test(text));
