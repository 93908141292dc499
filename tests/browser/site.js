// What the tests share. Every test fails on a word in the console, or a request that leaves the site.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { test as base, expect } from "@playwright/test";

export { expect };
export const pathOf = (name) => join(process.env.CUSWEEP_SITES, name);
export const facts = () => JSON.parse(readFileSync(pathOf("facts.json"), "utf8"));
export const addressOf = (name) => `${pathToFileURL(process.env.CUSWEEP_SITES)}/${name}`;

export const test = base.extend({
  page: async ({ page }, use) => {
    const complaints = [];
    const inside = (address) => [addressOf(""), "data:", "http://127.0.0.1:"].some((start) => address.startsWith(start));
    page.on("console", (message) => complaints.push(message.text()));
    page.on("pageerror", (error) => complaints.push(error.stack));
    page.on("dialog", (dialog) => complaints.push("a script opened a dialog") && dialog.dismiss());
    page.on("request", (request) => inside(request.url()) || complaints.push(`requested ${request.url()}`));
    await use(page);
    expect(complaints).toEqual([]);
  },
});

/** Opens a page, and waits for all that its address asks to be loaded. */
export async function open(page, name) {
  await page.goto("about:blank");
  await page.goto(addressOf(name));
  await expect(page.locator("[aria-busy]")).toHaveCount(0);
}

export const chip = (page, id) => page.locator(`#grid a[href="#cell=${id}"]`);

/** A line for each row of the grid: its heading, then the name of each chip. */
export function gridRows(page) {
  return page.locator("#grid tbody tr").evaluateAll((rows) => rows.map((row) =>
    [row.cells[0].textContent, ...[...row.querySelectorAll("[aria-label]")].map((each) => each.ariaLabel)].join(" | ")));
}
