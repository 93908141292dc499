// "What broke, and why?"
import { chip, expect, facts, gridRows, open, test } from "./site.js";

const BROKEN = "gcc12-cuda12.4-sm_70";
const EVIDENCE = 'identifier "__reduce_add_sync" is undefined';
const fact = (page, name) => page.locator(".facts div", { has: page.getByText(name, { exact: true }) }).locator("dd");

test("the top says what broke, and one click says why", async ({ page }) => {
  await open(page, "site/index.html");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("fast-ops");
  await expect(page.locator(".origin")).toContainText(`main at ${facts().head.slice(0, 10)}`);
  await expect(page.locator("#status")).toHaveText("4 of 10 required cells do not pass.");
  await expect(page.locator("#support")).toContainText("Builds for");
  await expect(page.locator("#changes")).toContainText("4 cells regressed");
  await expect(page.locator("#findings")).toContainText(EVIDENCE);
  await expect(page.locator("#findings")).toContainText(`First bad commit: ${facts().guilty.slice(0, 10)}`);
  await page.locator("#changes").getByRole("link", { name: "The code needs a newer GPU" }).click();
  await expect(page.locator(".log [aria-current]")).toContainText(EVIDENCE);
  await expect(page.locator(".log [aria-current]")).toBeInViewport();
});

test("a cell has its facts, history and command, and its own URL", async ({ page }) => {
  await open(page, "site/index.html");
  await chip(page, BROKEN).click();
  await page.reload();
  await expect(page.locator("#first-bad")).toContainText("Sum each warp in one instruction");
  await expect(fact(page, "CUDA")).toHaveText("12.4.131");
  await expect(fact(page, "Basis")).toHaveText("built alone");
  await expect(fact(page, "Stage reached")).toHaveText("build");
  await expect(fact(page, "Time")).toContainText("of CPU");
  await expect(fact(page, "Peak memory")).toContainText("iB");
  await expect(page.locator("#cell .copyable pre")).toHaveText(`cusweep repro ${BROKEN} --run ${facts().run}`);
  await page.goBack();
  await expect(page.locator("#cell")).toBeHidden();
  await page.goForward();
  await page.locator(".strip").getByRole("link", { name: /^Run 1,.*: pass$/ }).click();
  await expect(page.locator(".cell-head .chip")).toHaveText("pass");
});

test("a long log comes piece by piece", async ({ page }) => {
  const pieces = [];
  page.on("request", (request) => /logs\/.*\.\d+\.js/.test(request.url()) && pieces.push(request.url()));
  await open(page, "site/index.html");
  expect(pieces).toEqual([]);
  await chip(page, BROKEN).click();
  await expect(page.locator(".log [aria-current]")).toHaveCount(1);
  expect(pieces.length).toBeLessThanOrEqual(2);
  await expect(page.getByText("checking step 3500", { exact: true })).toHaveCount(0);
  await page.getByRole("button", { name: "Show earlier lines" }).click();
  await page.getByText("checking step 3500", { exact: true }).click({ position: { x: 30, y: 5 } });
  await page.reload();
  await expect(page.locator(".log [aria-current]")).toHaveText("checking step 3500");
});

test("filters and axes are part of the URL", async ({ page }) => {
  await open(page, "site/index.html");
  await page.locator("#findings").getByRole("link", { name: "Show in the grid" }).click();
  await expect(page.locator("#shown")).toHaveText("4 of 12 cells: arch-feature-missing");
  await page.getByRole("button", { name: "Show all" }).click();
  await page.locator(".menu summary", { hasText: "gcc" }).click();
  await page.getByRole("checkbox", { name: "gcc 11" }).check();
  await page.locator(".menu summary", { hasText: "Axes" }).click();
  await page.getByRole("button", { name: "Swap down and across" }).click();
  await page.reload();
  expect(await gridRows(page)).toEqual([
    "CUDA 12.4 | sm_70: fail | sm_80+PTX: pass | sm_120: unsupported",
    "CUDA 12.9 | sm_70: fail | sm_80+PTX: pass | sm_120: pass",
  ]);
});

test("an address that means nothing says so", async ({ page }) => {
  await open(page, "site/index.html#cell=nothing&verdict=odd&rows=none&my.gpu=abacus&line=%");
  await expect(page.locator("#cell")).toContainText("has no such cell");
  await expect(page.locator("#grid")).toHaveText("No cell matches.");
  await open(page, "site/projects/fast-ops/history.html#run=99");
  await expect(page.locator("#outline")).toHaveText("The site has no such run.");
});

test("the history has the runs, the plots and a page for the tag", async ({ page }) => {
  await open(page, "site/index.html");
  await page.getByRole("link", { name: "History" }).click();
  await expect(page.locator("#runs tbody tr")).toHaveText([/failing.*6 of 12.*4 regressed/, /passing.*10 of 12/]);
  await expect(page.locator(".plot figcaption")).toContainText(["Passing cells", "Sweep time"]);
  await page.getByRole("link", { name: "v1.0" }).click();
  await expect(page).toHaveURL(/tag-v1\.0\.html$/);
  await expect(page.locator("#status")).toHaveText("All 10 required cells pass.");
});

test("several projects have an index", async ({ page }) => {
  await open(page, "markup/index.html");
  await page.getByRole("link", { name: "Projects" }).click();
  await expect(page.locator("tbody th")).toHaveText(["fast-ops", "marked"]);
  await page.getByRole("link", { name: "fast-ops" }).click();
  await expect(page.locator("#status")).toHaveText("4 of 10 required cells do not pass.");
});

test("a large grid is drawn to its last row, and an old run from its verdicts", async ({ page }) => {
  await open(page, "large/.cusweep/site/index.html#rows=tile");
  await expect(page.locator("#grid a")).toHaveCount(2000);
  await expect(page.locator("#grid caption")).toHaveText(Array.from({ length: 10 }, (_, at) => `gcc ${at + 7}`));
  await page.getByRole("link", { name: "History" }).click();
  await page.locator("#runs").getByRole("link", { name: "1", exact: true }).click();
  await expect(page.locator("#outline")).toContainText("cusweep report --run 1");
  await expect(page.locator("#grid [role=img]")).toHaveCount(2000);
});

test("the marked line is in sight on a phone, and Back returns to it", async ({ page }) => {
  await page.setViewportSize({ width: 360, height: 600 });
  await open(page, `site/index.html#cell=${BROKEN}`);
  const marked = page.locator(".log [aria-current]");
  await expect(marked).toBeInViewport();
  await page.getByLabel("Go to line").fill("20");
  await page.keyboard.press("Enter");
  await expect(marked).toHaveAttribute("data-line", "20");
  await page.goBack();
  await expect(marked).toContainText(EVIDENCE);
  await expect(marked).toBeInViewport();
});

test("what regressed is shown alone, and filters go along to other views", async ({ page }) => {
  await open(page, "site/index.html#only.gcc=12");
  await page.getByRole("link", { name: "Show what regressed" }).click();
  await expect(page.locator("#grid a")).toHaveClass([/regressed/, /regressed/]);
  await page.getByRole("link", { name: "History" }).click();
  await page.getByRole("link", { name: "v1.0" }).click();
  await expect(page).toHaveURL(/tag-v1\.0\.html#only\.gcc=12&flag\.regressed=yes$/);
  await expect(page.locator("#grid")).toHaveText("No cell matches.");
});

test("any two runs, tags or branches are compared", async ({ page }) => {
  await open(page, "site/index.html");
  await page.getByRole("link", { name: "Compare runs" }).click();
  await expect(page.locator("#compared h3")).toHaveText(["Regressed (4)"]);
  await page.getByLabel("From").selectOption({ label: "main" });
  await page.getByRole("combobox", { name: "To", exact: true }).selectOption({ label: "v1.0" });
  await page.reload();
  await expect(page.locator("#compared h3")).toHaveText(["Fixed (4)"]);
  await page.locator("#compared tr", { hasText: BROKEN }).getByRole("link", { name: "fail" }).click();
  await expect(page.locator(".log [aria-current]")).toContainText(EVIDENCE);
  await open(page, "large/.cusweep/site/projects/fast-ops/history.html#from=1&to=7");
  await expect(page.locator("#compared")).toContainText(/of 2000 cells changed/);
  await open(page, "site/projects/fast-ops/history.html#from=v9");
  await expect(page.locator("#compared")).toContainText("no run, tag or branch v9");
});

test("clang rows, heavier kernels and kept files", async ({ page }) => {
  await open(page, "shipped/.cusweep/site/index.html");
  await expect(page.locator("#grid tbody th")).toHaveText(["gcc 12", "clang 18"]);
  await page.getByRole("link", { name: "Heavier kernels" }).click();
  await expect(page.locator("#grid a")).toHaveCount(2);
  await chip(page, "clang18-cuda12.9-sm_80").click();
  await expect(page.locator("#heavier")).toContainText(/tile\(float\*, int\) for sm_80 lost occupancy/);
  await expect(page.locator("#kept")).toContainText(/kernel\.o .* SHA-256 [0-9a-f]{64}/);
});

test("the headline counts the cells without an answer", async ({ page }) => {
  await open(page, "large/.cusweep/site/index.html");
  const [all, failing, unanswered] = (await page.locator("#status").textContent()).match(/^(\d+) of .*: (\d+) fail, and (\d+) ha/).slice(1).map(Number);
  expect([all, unanswered]).toEqual([failing + unanswered, await page.locator("#grid .error").count()]);
});
