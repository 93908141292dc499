// Whatever a project or its log says is text.
import { expect, facts, open, test } from "./site.js";

async function expectAsText(page, ...places) {
  for (const place of places) await expect(page.locator(place).first()).toContainText(facts().markup);
  await expect(page.locator("img, [onerror]")).toHaveCount(0);
}

test("in a branch, a tag, a commit message and a log", async ({ page }) => {
  await open(page, "markup/index.html");
  await expect(page.locator(".origin")).toContainText(`branch${facts().markup}`);
  await expectAsText(page, ".origin q", ".tag");
  await expect(page.locator("#findings pre")).toContainText("</script><img/src=x/onerror=alert(1)>");
  await page.locator("#grid a").click();
  await expectAsText(page, ".log [aria-current]");
  await expect(page.locator(".log")).toContainText("bold café");
  await expect(page.locator(".strip a")).toHaveAccessibleName(/<img/);
  await open(page, "markup/projects.html");
  await expectAsText(page, "tbody tr:last-child .source");
  await open(page, "markup/projects/marked/history.html");
  await expectAsText(page, "#runs .source", "#tags tbody th");
  await page.locator("#tags tbody th a").click();
  await expectAsText(page, ".tag");
});

test("in a name, an axis value, a version and a note", async ({ page }) => {
  await open(page, "altered/index.html");
  await expectAsText(page, "h1", "#grid caption", "#grid tbody th", "#grid a", "#findings .cells", "#setup-fields");
  await page.locator("#grid a").click();
  await expectAsText(page, "#cell-title", ".facts", "#cell .notice");
  await open(page, "altered/grid.svg");
  await expectAsText(page, "svg");
  await expect(page.locator("parsererror")).toHaveCount(0);
});

test("in the address", async ({ page }) => {
  const markup = encodeURIComponent(facts().markup);
  await open(page, `site/index.html#cell=${markup}&my.gpu=A100&my.cuda=12.4&my.gcc=${markup}`);
  await expectAsText(page, "#cell-title", "#setup-fields");
});

test("in a paste", async ({ page }) => {
  await open(page, "site/index.html");
  await page.getByText("Paste it instead").click();
  await page.locator("#pasted").fill(`GPU 0: ${facts().markup}`);
  await expectAsText(page, "#recognised", "#answer");
});
