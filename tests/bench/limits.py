#!/usr/bin/env python3
"""What a matrix file past each limit costs before it is refused, and how the cost grows below them.

    tests/bench/limits.py build/cusweep
"""
import json
import pathlib
import subprocess
import sys
import tempfile
from typing import Dict, Iterable, List, Tuple


def reading(axes: Iterable[str]) -> str:
    return " ".join(["true", *(f"${{matrix.{axis}}}" for axis in axes)])


AXES = "source: source\nmatrix:\n  gcc: [12]\n  cuda: [12.9]\n  gencode: [80]\n"
REFUSED = {
    "size": AXES + "#" * (200 << 20),
    "nesting": "source: " + "[" * 500_000,
    "aliases": "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 30)),
    "values": AXES + "  mode: [" + ",".join(["1"] * 400_000) + "]\n",
    "cells": AXES + "".join(f"  axis{n}: {list(range(100))}\n" for n in range(10))
             + f"build:\n  command: {reading(f'axis{n}' for n in range(10))}\n",
}


def measure(binary: str, folder: pathlib.Path, *words: str) -> Tuple[int, float, float, str]:
    """The exit code, CPU seconds, peak MB, and the last that it said. GNU time keeps Python's memory out."""
    report = folder / "time"
    done = subprocess.run(["time", "-q", "-f", "%U %S %M", "-o", report, binary, *words], cwd=folder,
                          stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    user, system, peak_kb = map(float, report.read_text().split())
    return done.returncode, user + system, peak_kb / 1024, done.stderr.strip().rpartition("\n")[2]


def grow(binary: str, folder: pathlib.Path, label: str, command: str, axes: Dict[str, List[object]], sizes: List[int]) -> None:
    for size in sizes:
        modes = size // len(axes["gencode"])
        matrix = {"source": "source", "matrix": {**axes, **{f"m{n}": list(range(10)) for n in range(len(str(modes)) - 1)}}}
        (folder / "m.json").write_text(json.dumps({**matrix, "build": {"command": reading(matrix["matrix"])}}))
        code, cpu, peak, said = measure(binary, folder, command, "m.json", "--format", "json", "--state", f"state{command}{size}")
        assert code != 2, said
        print(f"{label} {size:,} cells: {cpu:.2f} s of CPU, {peak:.0f} MB", flush=True)


def main(binary: str) -> None:
    binary = str(pathlib.Path(binary).resolve())
    with tempfile.TemporaryDirectory(prefix="bench-") as name:
        folder = pathlib.Path(name)
        (folder / "source").mkdir()
        (folder / "source/README").write_text("Nothing to build.\n")
        for limit, text in REFUSED.items():
            (folder / "m.yaml").write_text(text)
            code, cpu, peak, said = measure(binary, folder, "plan", "m.yaml")
            assert code == 2, said
            print(f"past the limit on {limit}: {cpu:.2f} s of CPU, {peak:.0f} MB; {said}", flush=True)
        subprocess.run([binary, "toolchains", "install", "gcc-12", "cuda-12.4"], check=True, capture_output=True)
        # CUDA 12.4 refuses these targets, so the sweep is all cusweep's own work.
        axes: Dict[str, List[object]] = {"gcc": [12], "cuda": ["12.4"], "gencode": [100, "100a", 101, 103, "103a", 110, 120, "120a", 121, "121a"]}
        grow(binary, folder, "planning", "plan", axes, [100_000, 1_000_000])
        grow(binary, folder, "sweeping, storing and reporting", "run", axes, [1_000, 10_000])


if __name__ == "__main__":
    main(*sys.argv[1:])
