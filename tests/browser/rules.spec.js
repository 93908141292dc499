// The rules behind the answer, on cells that no small sweep would give.
import { readdirSync, readFileSync } from "node:fs";
import { runInNewContext } from "node:vm";
import { expect, test } from "@playwright/test";

const folder = new URL("../../web/script/", import.meta.url);
const source = readdirSync(folder).sort().map((name) => readFileSync(new URL(name, folder), "utf8")).join("");
const { judge, gpuNamed, readPasted, searchGpus, newestFirst, GPUS } = runInNewContext(
  `${source}; ({ judge, gpuNamed, readPasted, searchGpus, newestFirst, GPUS })`, { document: { addEventListener() {} } });
const capabilityOf = (name) => gpuNamed(name)?.capability;

function cell(gencode, verdict = "pass", { gcc = "12", cuda = "12.9", more = {}, tools = {}, ...rest } = {}) {
  return { id: `${gcc} ${cuda} ${gencode}`, verdict, stage: "build", axes: { gcc, cuda, gencode, ...more }, tools, ...rest };
}

const ask = (cells, gpu, setup) => judge(cells, { gcc: "12", cuda: "12.9", ...setup }, capabilityOf(gpu));

test("which GPU runs which code", () => {
  const gpus = ["T4", "A100", "A10", "Jetson Orin", "RTX 4090", "H100", "B200", "B300", "RTX 5090"];
  const runs = (target) => gpus.filter((gpu) => ask([cell(target)], gpu).answer === "yes").join(", ");
  expect(runs("sm_80")).toBe("A100, A10, RTX 4090");
  expect(runs("sm_86")).toBe("A10, RTX 4090");
  expect(runs("sm_87")).toBe("Jetson Orin");
  expect(runs("sm_75+sm_90")).toBe("T4, H100");
  expect(runs("compute_90")).toBe("H100, B200, B300, RTX 5090");
  expect(runs("sm_90a+compute_90a")).toBe("H100");
  expect(runs("sm_100a")).toBe("B200");
  expect(runs("sm_100f+compute_100f")).toBe("B200, B300");
});

test("only a pass gives a yes, and only a fault of the project or a refusal a no", () => {
  const verdicts = ["pass", "fail", "unsupported", "unproven", "error", "pending"];
  expect(verdicts.map((verdict) => ask([cell("sm_80", verdict)], "A100").answer))
    .toEqual(["yes", "no", "no", "not tested", "not tested", "not tested"]);
  expect(ask([cell("sm_80", "fail", { cause: "arch-feature-missing" })], "A10").answer).toBe("not tested");
  expect(ask([cell("sm_70", "unsupported", { cause: "host-compiler-too-new" })], "H100").answer).toBe("no");
});

test("a failure on a GPU outranks a build that never ran", () => {
  expect(ask([cell("compute_80"), cell("sm_90", "fail", { stage: "gpu", cause: "check-failed" })], "H100").answer).toBe("no");
});

test("a cell speaks for the release that it used", () => {
  const cells = [cell("sm_80", "pass", { cuda: "latest", tools: { cuda: "13.1.80" } })];
  expect(["13.1", "13.1.115", "13.0", "13.10"].map((cuda) => ask(cells, "A100", { cuda }).answer))
    .toEqual(["yes", "yes", "not tested", "not tested"]);
});

test("a cubin needs a driver of its major version", () => {
  expect(["12.0", "11.8"].map((driver) => ask([cell("sm_80")], "A100", { driver }).answer)).toEqual(["yes", "no"]);
});

test("the nearest set-up changes gcc before CUDA, and keeps the GPU", () => {
  const cells = [cell("sm_80", "fail"), cell("sm_90"), cell("sm_80", "pass", { cuda: "12.8" }),
    cell("sm_80", "pass", { gcc: "9" }), cell("sm_80", "pass", { gcc: "13" })];
  expect(ask(cells, "A100").nearest.id).toBe("13 12.9 sm_80");
});

test("torch refuses another major CUDA", () => {
  const cells = [cell("sm_80+sm_90+compute_90", "pass", { tools: { torch: "2.10.0" } })];
  expect(ask(cells, "A100", { torch: "2.10.0", torch_cuda: "12.6" }).answer).toBe("yes");
  expect(ask(cells, "A100", { torch: "2.10.0", torch_cuda: "13.0" }).reason).toBe("torch");
  expect(ask(cells, "A100", { torch: "2.1.0" }).answer).toBe("not tested");
});

test("a project's own axis may be called driver", () => {
  const cells = [cell("sm_80", "pass", { more: { driver: "1" } }), cell("sm_80", "fail", { more: { driver: "2" } })];
  expect(["1", "2"].map((value) => ask(cells, "A100", { "option.driver": value }).answer)).toEqual(["yes", "no"]);
});

test("nvidia-smi names the driver's CUDA, not the toolkit's", () => {
  const found = readPasted(`| NVIDIA-SMI 570.86.10    Driver Version: 570.86.10    CUDA Version: 12.8 |
|   0  NVIDIA GeForce RTX 4070 Ti     Off | 00000000:01:00.0 Off |\n|  0%   34C    P4    12W /  285W |`);
  expect({ ...found }).toEqual({ gpu: "GeForce RTX 4070 Ti", driver: "12.8" });
  expect(capabilityOf(found.gpu)).toBe(89);
});

test("every name leads back to its own capability", () => {
  expect(GPUS.filter(({ name, capability }) => capabilityOf(name) !== capability).map(({ name }) => name).join()).toBe("");
});

test("names as people type them and as nvidia-smi prints them", () => {
  const known = {
    4090: 89, "rtx a6000": 86, "3060 laptop": 86, RTX4070Ti: 89, a10: 86, "NVIDIA A100-SXM4-80GB": 80, "Tesla V100S-PCIE-32GB": 70,
    "NVIDIA RTX 6000 Ada Gene...": 89, "NVIDIA RTX PRO 6000 Blac...": 120, "Quadro RTX 6000": 75, "Orin (nvgpu)": 87, "NVIDIA Thor": 110,
    "NVIDIA GeForce GTX TITAN X": 52, "NVIDIA TITAN X (Pascal)": 61, "GeForce GTX TITAN Black": 35, "Quadro M2000M": 50, sm_86: 86,
    "NVIDIA GH200 480GB": 90, "NVIDIA GeForce RTX 2050": 86, "Jetson Orin Nano": 87, "Jetson Xavier": 72, "RTX PRO 6000": 120,
  };
  expect(Object.fromEntries(Object.keys(known).map((name) => [name, capabilityOf(name)]))).toEqual(known);
  const open = ["rtx 6000", "titan x", "NVIDIA RTX 4000 ...", "NVIDIA GeForce ...", "Quadro 4000", "RTX PRO 6000 Rubin", "Tesla K80", "A", ""];
  expect(open.filter(capabilityOf)).toEqual([]);
  expect(["4090", "a10", "t4"].map((text) => searchGpus(text)[0].name)).toEqual(["GeForce RTX 4090", "A10", "T4"]);
});

test("a driver is read from each output that names it, however it was copied", () => {
  const drivers = {
    "| NVIDIA-SMI 610.43.02   KMD Version: 610.43.02   CUDA UMD Version: 13.3 |": "13.3",
    "Nvidia driver version: 590.48.01": "13.1", "Nvidia driver version: 595.58\r\n": "13.2", "Nvidia driver version: 700.1": "13.4+",
    "Driver Version: 418.67   CUDA Version: N/A": "10.1", "> CUDA\u00a0Version      : 12.2": "12.2",
    "NVRM version: NVIDIA UNIX x86_64 Kernel Module  535.54.03": "12.2",
  };
  expect(Object.fromEntries(Object.keys(drivers).map((text) => [text, readPasted(text).driver]))).toEqual(drivers);
  expect(["12.8", "12.9", "13.4+"].map((driver) => ask([cell("compute_80")], "H100", { driver }).answer)).toEqual(["no", "yes", "yes"]);
});

test("the first GPU of a paste counts, known or not", () => {
  expect(readPasted("GPU 0: NVIDIA X900 (UUID: GPU-1)\nGPU 1: NVIDIA A100 (UUID: GPU-2)").gpu).toBe("NVIDIA X900");
  expect(readPasted("name, compute_cap\nNVIDIA X900, 13.0").gpu).toBe("13.0");
  expect(readPasted("GPU models and configuration: Could not collect").gpu).toBe("");
  expect(readPasted("| NVIDIA-SMI 550.1    Driver Version: 550.1 |").gpu).toBe("");
});

test("clang is not gcc, and a nightly torch is no release", () => {
  const clang = [cell("sm_80", "pass", { gcc: "clang15", tools: { clang: "15.0.7" } })];
  expect(["15", readPasted("Debian clang version 15.0.6").gcc].map((gcc) => ask(clang, "A100", { gcc }).answer)).toEqual(["not tested", "yes"]);
  const nightly = [cell("sm_80", "pass", { more: { torch: "nightly" }, tools: { torch: "2.11.0.dev20260101+cu129" } })];
  expect(["2.11.0", "2.11.0.dev20260202+cu129"].map((version) => ask(nightly, "A100", readPasted(`PyTorch version: ${version}`)).answer))
    .toEqual(["not tested", "yes"]);
});

test("a pass of another target does not hide that the usual one fails", () => {
  const usual = (...cells) => ask(cells, "H100").usual?.axes.gencode;
  expect(usual(cell("sm_90", "unsupported"), cell("compute_80"))).toBe("sm_90");
  expect(usual(cell("sm_90", "fail"), cell("sm_90a"))).toBe("sm_90");
  expect(usual(cell("sm_90a", "fail"), cell("sm_90"))).toBeUndefined();
  expect(usual(cell("sm_90", "error"), cell("compute_80"))).toBeUndefined();
});

test("releases are ordered as versions", () => {
  const tags = ["v1.9", "nightly", "v2.0-rc1", "v1.10", "release-1.10.1"].map((name) => ({ name }));
  expect(newestFirst(tags).map(({ name }) => name).join(" ")).toBe("release-1.10.1 v1.10 v1.9 v2.0-rc1");
});
