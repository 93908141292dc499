#!/usr/bin/env python3
"""What cusweep itself costs: planning 100,000 cells, and 2,000 builds that do next to nothing.

    tests/bench/scale.py build/cusweep [BUILDS]
"""
import json
import os
import pathlib
import subprocess
import sys
import tempfile
import time


def run(binary, folder, command, axes):
    """Wall seconds, the CPU seconds of it and all that it started, and its own peak memory in MB."""
    (folder / "matrix.json").write_text(json.dumps({"source": "source", "build": {"command": "true ${matrix.mode}"}, "matrix": axes}))
    began, peak_kb = time.monotonic(), 0
    with open(folder / "output", "w") as output:
        process = subprocess.Popen([binary, *command, "matrix.json"], cwd=folder, stdout=output, stderr=subprocess.DEVNULL)
    # The figure from wait4 would include its children, and this Python before the exec.
    while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
        status = pathlib.Path(f"/proc/{process.pid}/status").read_text()
        if "VmHWM:" in status and "python" not in status.splitlines()[0]:
            peak_kb = int(status.split("VmHWM:")[1].split()[0])
        time.sleep(0.005)
    process.returncode = ended[1]
    return time.monotonic() - began, ended[2].ru_utime + ended[2].ru_stime, peak_kb / 1024


def main(binary, builds="2000"):
    binary = str(pathlib.Path(binary).resolve())
    with tempfile.TemporaryDirectory(prefix="bench-") as name:
        folder = pathlib.Path(name)
        (folder / "source").mkdir()
        (folder / "source/README").write_text("Nothing to build.\n")
        axes = {"gcc": list(range(7, 17)), "cuda": [f"12.{minor}" for minor in range(10)],
                "gencode": [50, 60, 61, 70, 75, 80, 86, 87, 89, 90], "mode": list(range(100))}
        wall, _, peak = run(binary, folder, ["plan", "--format", "json"], axes)
        cells = len(json.loads((folder / "output").read_text())["cells"])
        print(f"planning {cells} cells: {wall:.2f} s, {peak:.0f} MB")

        subprocess.run([binary, "toolchains", "install", "gcc-12", "cuda-12.9"], check=True, capture_output=True)
        axes = {"gcc": 12, "cuda": "12.9", "gencode": 80, "mode": list(range(int(builds)))}
        wall, cpu, peak = run(binary, folder, ["run", "--format", "json"], axes)
        count = json.loads((folder / "output").read_text())["effort"]["builds"]
        print(f"{count} builds of nothing: {wall:.0f} s; {1000 * cpu / count:.1f} ms of CPU each, sandbox included; "
              f"scheduler {peak:.0f} MB")


if __name__ == "__main__":
    main(*sys.argv[1:])
