// For tests/bench/page.py: prints how long each control takes, from the click to the first frame that
// shows the new grid, and to the frame with its last row.
import { chromium } from "@playwright/test";
import { launchOptions } from "./chromium.js";

const REPEATS = 7;
const CONTROLS = [
  ["filter by verdict", '[aria-label="Verdict"] [value="pass"]'],
  ["filter by CUDA", '[aria-label="CUDA"] [value="12.9"]'],
  ["swap the axes", '[aria-label="Axes"] button'],
];

const browser = await chromium.launch(launchOptions);
const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
await page.goto(process.argv[2]);
await page.evaluate(() => document.getElementById("matrix").scrollIntoView());

async function timeClick(selector) {
  await page.locator("#grid:not([aria-busy])").waitFor();
  await page.waitForTimeout(200);
  return page.evaluate(async (control) => {
    const painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    const began = performance.now();
    document.querySelector(control).click();
    await painted();
    const first = performance.now() - began;
    while (document.getElementById("grid").hasAttribute("aria-busy")) await painted();
    return { first, whole: performance.now() - began };
  }, selector);
}

function medians(clicks) {
  return ["first", "whole"].map((key) => clicks.map((click) => click[key]).sort((a, b) => a - b)[clicks.length >> 1]);
}

const times = {};
for (const [label, selector] of CONTROLS) {
  const [there, back] = [[], []];
  while (back.length < REPEATS) {
    there.push(await timeClick(selector));
    back.push(await timeClick(selector));
  }
  Object.assign(times, { [label]: medians(there), [`${label}, and back`]: medians(back) });
}
console.log(JSON.stringify(times));
await browser.close();
