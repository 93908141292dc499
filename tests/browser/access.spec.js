// Other ways to read the page: assistive technology, a keyboard, a phone, paper, no script, a server.
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname } from "node:path";
import axe from "axe-core";
import { addressOf, chip, expect, gridRows, open, pathOf, test } from "./site.js";

const PHONE = { width: 360, height: 740 };
const VIEWS = [
  "site/index.html#my.gpu=V100&my.cuda=12.4&my.gcc=12",
  "site/index.html#my.gpu=A100&my.cuda=12.6&my.gcc=12&verdict=pass",
  "site/index.html#cell=gcc12-cuda12.4-sm_120",
  "large/.cusweep/site/index.html#only.gcc=13&only.tile=16",
  "site/index.html#my.gpu=RTX 5090&my.cuda=12.8&my.gcc=12",
  "site/index.html#project=gone",
  "site/projects/fast-ops/history.html#from=v1.0",
  "large/.cusweep/site/projects/fast-ops/history.html#run=1&only.gcc=13&only.tile=16",
  "shipped/.cusweep/site/index.html#my.gpu=3090&my.cuda=12.9&my.gcc=12",
  "shipped/.cusweep/site/index.html#cell=clang18-cuda12.9-sm_80",
  "markup/projects.html",
];

async function violationsOn(page) {
  await page.evaluate(axe.source);
  // Preloading would fetch the style sheet, which the page's policy forbids.
  const { violations } = await page.evaluate(() => axe.run({ resultTypes: ["violations"], preload: false }));
  return violations.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`);
}

for (const [look, options] of [["a light desktop", {}], ["a dark desktop", { colorScheme: "dark" }],
  ["a light phone", { viewport: PHONE }], ["a dark phone", { colorScheme: "dark", viewport: PHONE }]]) {
  test.describe(look, () => {
    test.use(options);
    test("axe-core finds nothing, and nothing sticks out", async ({ page }) => {
      for (const view of VIEWS) {
        await open(page, view);
        expect.soft(await violationsOn(page), view).toEqual([]);
        expect.soft(await page.evaluate(() => document.documentElement.scrollWidth - innerWidth), view).toBeLessThanOrEqual(0);
        expect.soft(await page.locator(".facet").evaluateAll((all) => all.filter((each) => each.scrollWidth > each.clientWidth + 1).length), view).toBe(0);
      }
      await open(page, "site/index.html");
      await page.getByRole("combobox", { name: "GPU" }).fill("rtx");
      await page.keyboard.press("ArrowDown");
      expect(await violationsOn(page)).toEqual([]);
    });
  });
}

test("each verdict has a sign of its own", async ({ page }) => {
  await open(page, "large/.cusweep/site/index.html#only.gcc=13&only.tile=16");
  const signs = await Promise.all(["pass", "fail", "unsupported", "error"].map((verdict) =>
    page.locator(`#grid .${verdict}`).first().evaluate((each) => getComputedStyle(each, "::before").content[1])));
  expect(signs).toEqual(["✓", "✕", "–", "!"]);
});

test("the keyboard reaches a cell and comes back", async ({ page }) => {
  await open(page, "site/index.html");
  await page.locator(".menu summary").last().focus();
  for (const key of ["Tab", "ArrowDown", "ArrowRight", "Enter"]) await page.keyboard.press(key);
  await expect(page.locator("#cell-title")).toHaveText("gcc 12 · CUDA 12.4 · sm_80+compute_80");
  await page.keyboard.press("Escape");
  await expect(chip(page, "gcc12-cuda12.4-sm_80+compute_80")).toBeFocused();
  await expect(page).toHaveURL(/index\.html$/);
});

test("paper has the grid and every finding, and no controls", async ({ page }) => {
  await open(page, "site/index.html");
  await page.emulateMedia({ media: "print", colorScheme: "dark" });
  await page.evaluate(() => dispatchEvent(new Event("beforeprint")));
  await expect(page.locator("#refusals pre").first()).toBeVisible();
  await expect(page.locator("#grid")).toBeVisible();
  await expect(page.locator("#controls")).toBeHidden();
  await expect(page.locator("body")).toHaveCSS("background-color", "rgb(255, 255, 255)");
});

test("the grid reads the same without JavaScript, and links to the logs", async ({ browser, page }) => {
  await page.setViewportSize({ width: 2000, height: 900 });
  const plain = await browser.newPage({ javaScriptEnabled: false });
  for (const name of ["large/.cusweep/site/index.html", "site/index.html"]) {
    await open(page, name);
    await plain.goto(addressOf(name));
    expect(await gridRows(plain)).toEqual(await gridRows(page));
  }
  await expect(plain.locator("#setup")).toBeHidden();
  await plain.getByRole("link", { name: "sm_70: fail" }).first().click();
  await expect(plain.locator("body")).toContainText("__reduce_add_sync");
  await plain.close();
});

test("it works below any path of a server", async ({ page }) => {
  const types = { ".html": "text/html", ".css": "text/css", ".js": "text/javascript" };
  const server = createServer(async (request, response) => {
    const [, name] = new URL(request.url, "http://127.0.0.1").pathname.split("/some/where/");
    const file = name === "" ? "index.html" : String(name);
    const body = await readFile(pathOf(`site/${file}`)).catch(() => null);
    response.writeHead(body ? 200 : 404, { "content-type": types[extname(file)] ?? "text/plain" }).end(body);
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  try {
    await page.goto(`http://127.0.0.1:${server.address().port}/some/where/`);
    await chip(page, "gcc12-cuda12.9-sm_80+compute_80").click();
    await expect(page.locator(".log")).toContainText("its code is in kernel.o");
    await page.locator(".strip a").first().click();
    await expect(page).toHaveURL(/some\/where\/projects\/fast-ops\/run-1\.html#cell=/);
    await expect(page.locator(".strip [aria-current]")).toHaveAccessibleName(/^Run 1,/);
  } finally {
    server.close();
    server.closeAllConnections();
  }
});
