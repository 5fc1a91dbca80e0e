import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { expect, onTestFinished, test } from "vitest";
import { browserPath } from "../../scripts/tools/browser.mjs";
import { spandrel } from "../support/cli.js";
import { folderWithBoth } from "./schemas.js";

/** The browser calls its makers unless it is kept from finding any host. */
const OFFLINE = ["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server"];

test("the page stands alone, filters, fits a phone, and shows a provider's words as text", async () => {
  const dir = folderWithBoth();
  const file = join(dir, "report.html");
  writeFileSync(file, (await spandrel(dir, ["diff", "old.json", "new.json", "--format", "html"])).stdout);
  const browser = await chromium.launch({ executablePath: browserPath(), args: OFFLINE });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  page.setDefaultTimeout(120_000);
  const [requests, complaints] = [[], []];
  page.on("request", (request) => requests.push(request.url()));
  page.on("console", (message) => complaints.push(message.text()));
  page.on("pageerror", (error) => complaints.push(error.message));
  await page.goto(pathToFileURL(file).href);
  const shown = () => page.locator("tbody tr:visible code").allInnerTexts();

  expect(await page.locator("dd").allInnerTexts()).toEqual(["15", "7", "9", "5"]);
  expect(await page.locator("h2").first().innerText()).toBe("Breaks Terraform and Pulumi 5");
  expect(await page.getByText("<script>window.ran=1</script>").count()).toBe(2);
  expect(await page.evaluate("[window.ran, document.images.length, document.links.length]")).toEqual([undefined, 0, 0]);

  await page.getByLabel("Change", { exact: true }).selectOption("widened");
  expect(await shown()).toEqual(["provider.role", "p_thing.rule", "p_tree.end", "data.p_thing.outer.inner"]);
  await page.getByLabel("Kind").selectOption("resource");
  await page.getByLabel("Search").fill("not.not");
  expect(await shown()).toEqual(["p_tree.end"]);
  await page.getByText("in 6 places").click();
  expect(await page.locator("li:visible").count()).toBe(6);
  await page.getByLabel("Whom it breaks").selectOption("terraform");
  expect(await page.getByText("No change matches").isVisible()).toBe(true);
  expect({ requests, complaints }).toEqual({ requests: [page.url()], complaints: [] });

  await page.goto(pathToFileURL(file).href);
  await page.setViewportSize({ width: 360, height: 640 });
  expect(await page.evaluate("document.documentElement.scrollWidth")).toBeLessThanOrEqual(360);
});
