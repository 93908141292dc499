// "Will this build on my machine?"
import { expect, open, test } from "./site.js";

const NVCC = `nvcc: NVIDIA (R) Cuda compiler driver
Cuda compilation tools, release 12.9, V12.9.86
Build cuda_12.9.r12.9/compiler.36037853_0`;
const GCC = "gcc (Ubuntu 11.4.0-1ubuntu1~22.04) 11.4.0";
const COLLECT_ENV = `PyTorch version: 2.5.1+cu121
CUDA used to build PyTorch: 12.1
GCC version: (Debian 12.2.0-14) 12.2.0
Python version: 3.11.9 (main, Apr 19 2024, 16:48:06) [GCC 11.2.0] (64-bit runtime)
CUDA runtime version: 12.9.86
GPU models and configuration: GPU 0: NVIDIA H100 80GB HBM3
Nvidia driver version: 550.54.15`;

const field = (page, name) => page.locator("#setup").getByRole("combobox", { name });
const answer = (page) => page.locator("#answer strong");

async function choose(page, gpu, cuda, gcc) {
  await field(page, "GPU").selectOption(gpu);
  await field(page, "CUDA").selectOption(cuda);
  await field(page, "gcc").selectOption(gcc);
}

async function paste(page, text) {
  await page.getByText("Paste it instead").click();
  await page.locator("#pasted").fill(text);
}

test.beforeEach(({ page }) => open(page, "site/index.html"));

test("a set-up that works gets a yes and its variables, and has its own URL", async ({ page }) => {
  await choose(page, "RTX 4090", "12.4", "12");
  await page.reload();
  await expect(answer(page)).toHaveText("Yes");
  await expect(page.locator("#answer")).toContainText("CUDA 12.4.131; built, not run");
  await expect(page.locator("#answer pre")).toContainText("CUDA_HOME=/usr/local/cuda-12.4");
  await expect(page.locator("#answer pre")).toContainText('CUDAARCHS="80-real;80-virtual"');
  await page.getByRole("link", { name: "The build for sm_80+compute_80" }).click();
  await expect(page.locator("#cell-title")).toHaveText("gcc 12 · CUDA 12.4 · sm_80+compute_80");
});

test("a failing cell is a no, and what the grid lacks is not tested", async ({ page }) => {
  await choose(page, "V100", "12.4", "12");
  await expect(answer(page)).toHaveText("No");
  await expect(page.locator("#answer")).toContainText("No tested set-up works on this GPU");
  await choose(page, "P100", "12.4", "12");
  await expect(answer(page)).toHaveText("Not tested");
  await choose(page, "RTX 5090", "12.8", "12");
  await expect(answer(page)).toHaveText("Not tested");
  await expect(page.locator("#nearest")).toHaveText("The nearest set-up that works has CUDA 12.9.");
  await expect(page.locator("#answer pre")).toContainText('CUDAARCHS="120-real"');
});

test("the output of nvcc and gcc fills the form", async ({ page }) => {
  await paste(page, `${NVCC}\n${GCC}`);
  await expect(page.locator("#answer")).toContainText("Choose your GPU.");
  await field(page, "GPU").selectOption("A100");
  await expect(answer(page)).toHaveText("Yes");
  await expect(field(page, "gcc")).toHaveValue("11.4.0");
  await page.locator("#pasted").fill("command not found");
  await expect(page.locator("#recognised")).toContainText("Found no version");
});

test("collect_env shows a driver that is too old for the PTX", async ({ page }) => {
  await paste(page, COLLECT_ENV);
  await expect(field(page, "GPU")).toHaveValue("H100");
  await expect(field(page, "gcc")).toHaveValue("12.2.0");
  await expect(answer(page)).toHaveText("No");
  await expect(page.locator("#answer")).toContainText("needs a newer driver");
  await expect(page.locator("#nearest")).toContainText("CUDA 12.4");
});
