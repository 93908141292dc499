// "Will this build on my machine?"
import { cpSync, rmSync } from "node:fs";
import { expect, open, pathOf, test } from "./site.js";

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

const smi = (heading, gpu) => `+---------------------------------------------+
| NVIDIA-SMI ${heading} |
| GPU  Name        Persistence-M | Bus-Id          Disp.A | Volatile Uncorr. ECC |
|   0  ${gpu}     Off |   00000000:01:00.0 Off |                  N/A |
| 30%   34C    P4     12W / 285W |      1MiB /  24564MiB |      0%      Default |`;

const field = (page, name) => page.locator("#setup").getByRole("combobox", { name });
const answer = (page) => page.locator("#answer strong");

async function choose(page, gpu, cuda, gcc) {
  await field(page, "GPU").fill(gpu);
  await field(page, "CUDA").selectOption(cuda);
  await field(page, "gcc").selectOption(gcc);
}

async function paste(page, text) {
  await page.getByText("Paste it instead").click();
  await page.locator("#pasted").fill(text);
}

test.beforeEach(({ page }) => open(page, "site/index.html"));

test("a set-up that works gets a yes and its lines, and has its own URL", async ({ page }) => {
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
  await expect(page.locator("#answer")).not.toContainText(/\bno\b|fail/i);
  await choose(page, "RTX 5090", "12.8", "12");
  await expect(answer(page)).toHaveText("Not tested");
  await expect(page.locator("#nearest")).toHaveText("The nearest set-up that works has CUDA 12.9.");
  await expect(page.locator("#answer pre")).toContainText('CUDAARCHS="120-real"');
});

test("the output of nvcc and gcc fills the form", async ({ page }) => {
  await paste(page, `${NVCC}\n${GCC}`);
  await expect(page.locator("#answer")).toContainText("Choose your GPU.");
  await field(page, "GPU").fill("A100");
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

test("a pasted driver holds until it is changed itself", async ({ page }) => {
  await paste(page, smi("470.57.02    Driver Version: 470.57.02    CUDA Version: 11.4", "NVIDIA A100-SXM4-80GB"));
  for (const [gpu, cuda] of [["A100", "12.4"], ["RTX 4090", "12.9"]]) {
    await choose(page, gpu, cuda, "12");
    await expect(page.locator(".reply")).toContainText(`No With CUDA ${cuda} it needs a newer driver: driver 525 or later`);
  }
  await expect(field(page, "Driver")).toHaveValue("11.4");
  await field(page, "Driver").selectOption("12.0");
  await expect(answer(page)).toHaveText("Yes");
});

test("a GPU that the page does not know gets no answer", async ({ page }) => {
  await page.getByText("Paste it instead").click();
  for (const [name, said] of [["NVIDIA GeForce RTX 7090", "does not know the GPU"], ["NVIDIA GeForce ...", "several fit"]]) {
    await choose(page, "A100", "12.4", "12");
    await page.locator("#pasted").fill(smi("610.43.02    KMD Version: 610.43.02    CUDA UMD Version: 13.3", name));
    await expect(page.locator("#answer")).toContainText(said);
    await expect(answer(page)).toHaveCount(0);
  }
  await field(page, "GPU").fill("8.6");
  await expect(answer(page)).toHaveText("Yes");
});

test("a GPU is found by typing, from a keyboard and with a pointer", async ({ page }) => {
  await field(page, "GPU").pressSequentially("3060 lap");
  await expect(page.locator("#gpus").getByRole("option")).toHaveText(["GeForce RTX 3060 Laptop GPU 8.6"]);
  for (const key of ["ArrowDown", "Enter"]) await page.keyboard.press(key);
  await expect(page.locator("#answer")).toContainText("CUDA 12.4 and 12.9 build for your GeForce RTX 3060 Laptop GPU");
  await field(page, "GPU").fill("rtx 6000");
  await page.getByRole("option", { name: "RTX 6000 Ada" }).click();
  await expect(page).toHaveURL(/my\.gpu=RTX%206000%20Ada/);
});

test("a No names the newest release that works, and its page has the same question", async ({ page }) => {
  await open(page, "gathered/.cusweep/site/index.html#my.gpu=V100&my.cuda=12.9&my.clang=18");
  await expect(page.locator(".reply")).toHaveText(/^No With clang 18 and CUDA 12.9, the build for your Tesla V100 fails: [^.]*\.$/);
  await page.locator("#release").getByRole("link", { name: "v1.10" }).click();
  await expect(answer(page)).toHaveText("Yes");
  await expect(page.locator("#answer pre")).toContainText(/git clone [^]*clang\+\+-18[^]*nvcc -c kernel.cu/);
});

test("where the GPU's own target fails, it says which to ask for", async ({ page }) => {
  await open(page, "shipped/.cusweep/site/index.html#my.gpu=RTX 3090&my.cuda=12.9&my.gcc=12");
  await expect(answer(page)).toHaveText("Only with another target");
  await expect(page.locator(".reply")).toContainText(/usual build .* sm_86, fails\. Ask for sm_80/);
  await expect(page.locator("#answer pre")).toContainText("-arch=sm_80");
  await expect(page.locator("#setup")).not.toContainText(/cell|basis|unproven/);
});

test("a shared link opens on its own project's answer, on a phone too", async ({ page }) => {
  const publish = (site) => {
    rmSync(pathOf("moving"), { recursive: true, force: true });
    cpSync(pathOf(site), pathOf("moving"), { recursive: true });
  };
  await page.setViewportSize({ width: 360, height: 560 });
  publish("site");
  await open(page, "moving/index.html");
  await choose(page, "A100", "12.4", "12");
  const link = page.url().split("/").at(-1);
  publish("markup");
  for (const address of [link, link.replace(/&project=.*/, "")]) {
    await open(page, `moving/${address}`);
    await expect(page.getByRole("heading", { level: 1 })).toHaveText("fast-ops");
    await expect(page.locator(".reply")).toBeInViewport({ ratio: 1 });
  }
  publish("shipped/.cusweep/site");
  await open(page, `moving/${link}`);
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("This link is to another project");
  await expect(page.locator("#answer")).toBeEmpty();
});
