// The rules behind "My set-up", on cells that no small sweep would give.
import { readdirSync, readFileSync } from "node:fs";
import { runInNewContext } from "node:vm";
import { expect, test } from "@playwright/test";

const folder = new URL("../../web/script/", import.meta.url);
const source = readdirSync(folder).sort().map((name) => readFileSync(new URL(name, folder), "utf8")).join("");
const { judge, capabilityOf, readPasted, variablesFor } =
  runInNewContext(`${source}; ({ judge, capabilityOf, readPasted, variablesFor })`, { document: { addEventListener() {} } });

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

test("torch refuses another major CUDA, and takes its targets in its own spelling", () => {
  const cells = [cell("sm_80+sm_90+compute_90", "pass", { tools: { torch: "2.10.0" } })];
  expect(ask(cells, "A100", { torch: "2.10.0", torch_cuda: "12.6" }).answer).toBe("yes");
  expect(ask(cells, "A100", { torch: "2.10.0", torch_cuda: "13.0" }).reason).toBe("torch");
  expect(ask(cells, "A100", { torch: "2.1.0" }).answer).toBe("not tested");
  expect(variablesFor(cells[0])).toContain('TORCH_CUDA_ARCH_LIST="8.0;9.0+PTX"');
});

test("a project's own axis may be called driver", () => {
  const cells = [cell("sm_80", "pass", { more: { driver: "1" } }), cell("sm_80", "fail", { more: { driver: "2" } })];
  expect(["1", "2"].map((value) => ask(cells, "A100", { "option.driver": value }).answer)).toEqual(["yes", "no"]);
});

test("nvidia-smi names the driver's CUDA, not the toolkit's", () => {
  const found = readPasted(`| NVIDIA-SMI 570.86.10    Driver Version: 570.86.10    CUDA Version: 12.8 |
|   0  NVIDIA GeForce RTX 4070 Ti     Off |\n|  0%   34C    P4    12W /  285W |`);
  expect({ ...found }).toEqual({ gpu: "RTX 4070", driver: "12.8" });
  expect(capabilityOf(found.gpu)).toBe(89);
});
