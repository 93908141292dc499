// What a Yes says to paste is pasted into a real shell.
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, facts, open, pathOf, test } from "./site.js";

const SETUP = "my.gpu=A100&my.cuda=12.9&my.gcc=12";

/** An interactive bash, where `!` and a failure are harder on a paste than in a script. Returns its folder. */
function paste(lines, env = {}) {
  const folder = mkdtempSync(pathOf("visitor-"));
  const { stdout, stderr } = spawnSync("setsid", ["-w", "bash", "--norc", "-i"],
    { input: `${lines}\n`, cwd: folder, encoding: "utf8", env: { PATH: facts().recipes.path, HOME: folder, ...env } });
  test.info().attach("shell", { body: (stdout + stderr).slice(-300) });
  return folder;
}

test.beforeEach(() => test.skip(!facts().recipes, "needs micromamba, mamba or conda"));

for (const recipe of ["make", "forced", "cmake", "command", "meson", "autotools", "python"]) {
  test(`the lines of ${recipe} build it`, async ({ page }) => {
    await open(page, `recipes/${recipe}/site/index.html#${SETUP}`);
    const variable = (await page.locator("#answer").textContent()).match(/reads (\w+) from your/)?.[1] ?? "UNUSED";
    const folder = paste(await page.locator("#answer pre").textContent(), { [variable]: "hunter2hunter2" });
    expect(readFileSync(join(folder, "source", facts().recipes.made[recipe]), "latin1")).toContain(".nv_fatbin");
    expect(await page.content()).not.toContain("hunter2");
  });
}

test("a torch extension is built, or its wheel installed", async ({ page }) => {
  await open(page, `recipes/torch/site/index.html#${SETUP}&my.torch=2.10`);
  const [wheel, lines] = await page.locator("#answer pre").allTextContents();
  expect(wheel).toMatch(/^pip install '?file:.*\/ops-1-.*\.whl#sha256=/);
  for (const text of [`python3 -m ${wheel}`, lines]) {
    const target = mkdtempSync(pathOf("target-"));
    paste(text, { PIP_TARGET: target, PIP_NO_INDEX: "1", PIP_DISABLE_PIP_VERSION_CHECK: "1" });
    expect(readdirSync(join(target, "ops")).join()).toMatch(/_C\..*\.so/);
  }
});

test("the lines stop at the first failure, and leave the shell alone", async ({ page }) => {
  await open(page, `recipes/make/site/index.html#${SETUP}`);
  const folder = paste(`mkdir -p source/mine\n${await page.locator("#answer pre").textContent()}\ntest -n "$CUDA_HOME" || touch alive`);
  expect([existsSync(join(folder, "alive")), readdirSync(join(folder, "source"))]).toEqual([true, ["mine"]]);
});
