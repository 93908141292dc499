// Makes the sites once for all tests. CUSWEEP_SITES may name a folder that make_sites.py has filled.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export default function setup() {
  if (process.env.CUSWEEP_SITES) return undefined;
  const folder = mkdtempSync(join(tmpdir(), "cusweep-sites-"));
  const script = fileURLToPath(new URL("make_sites.py", import.meta.url));
  execFileSync("/usr/bin/python3", ["-B", script, folder], { encoding: "utf8", maxBuffer: Infinity });
  process.env.CUSWEEP_SITES = folder;
  return () => rmSync(folder, { recursive: true });
}
