import { tmpdir } from "node:os";
import { join } from "node:path";
import { defineConfig } from "@playwright/test";
import { launchOptions } from "./chromium.js";

export default defineConfig({
  testDir: ".",
  globalSetup: "./setup.js",
  outputDir: join(tmpdir(), `cusweep-playwright-${process.getuid()}`),
  reporter: "list",
  workers: 1,
  // No test is about speed, and the machine may be busy.
  timeout: 300_000,
  expect: { timeout: 60_000 },
  use: { launchOptions, viewport: { width: 1360, height: 860 }, actionTimeout: 60_000 },
});
