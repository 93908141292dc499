#!/usr/bin/env python3
"""Seconds from SIGINT or SIGTERM until a sweep has exited, in each of its phases.

    tests/bench/stop.py build/cusweep
"""
import contextlib
import json
import os
import pathlib
import select
import signal
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator

KERNEL = "#include <cub/cub.cuh>\n__global__ void fill(float *x) { x[threadIdx.x] = 1; }\n"
STALL = "touch reached; sleep 600"
MANY_FILES = "mkdir many; seq 200000 | (cd many; xargs touch)"

# Each phase adds to the matrix file, and says how to tell that the sweep has got there.
Phase = Iterator[tuple[dict, Callable[[], object]]]


def reached(folder: pathlib.Path) -> Callable[[], object]:
    return lambda: list(folder.glob(".cusweep/work/*/w/src/reached")) or (folder / "reached").exists()


def fetching(_: pathlib.Path) -> Phase:
    with socket.create_server(("127.0.0.1", 0)) as silent:
        yield ({"source": f"http://127.0.0.1:{silent.getsockname()[1]}/project.git"},
               lambda: select.select([silent], [], [], 0)[0])


def finding(folder: pathlib.Path) -> Phase:
    (folder / "g++").write_text(f"#!/bin/sh\ncd '{folder}'; {STALL}\n")
    (folder / "g++").chmod(0o755)
    yield {"toolchains": {"gcc": {"12": str(folder / "g++")}}}, reached(folder)


def building(command: str) -> Callable[[pathlib.Path], Phase]:
    def phase(folder: pathlib.Path) -> Phase:
        yield {"build": {"command": command}}, reached(folder)
    return phase


def locked(folder: pathlib.Path) -> Phase:
    with contextlib.ExitStack() as held:
        def lock() -> bool:
            if not reached(folder)():
                return False
            database = sqlite3.connect(folder / ".cusweep/results.db")
            held.enter_context(contextlib.closing(database)).execute("BEGIN IMMEDIATE")
            return True
        yield {"build": {"command": STALL}}, lock


def notifying(folder: pathlib.Path) -> Phase:
    yield {"notify": STALL}, reached(folder)


PHASES = {
    "fetching from a silent server": fetching,
    "asking a compiler that hangs": finding,
    "compiling": building("(sleep 0.5; touch reached) & nvcc -c kernel.cu"),
    "a build that ignores the signal": building(f"trap '' INT TERM; {STALL}"),
    "a build folder of 200,000 files": building(f"{MANY_FILES}; {STALL}"),
    "a locked database": locked,
    "a notify command that hangs": notifying,
}


def measure(binary: str, phase: Callable[[pathlib.Path], Phase], number: signal.Signals) -> float:
    with tempfile.TemporaryDirectory(prefix="bench-") as name:
        folder = pathlib.Path(name)
        (folder / "source").mkdir()
        (folder / "source/kernel.cu").write_text(KERNEL)
        with contextlib.contextmanager(phase)(folder) as (keys, ready):
            (folder / "matrix.json").write_text(json.dumps({
                "source": "source", "build": {"command": "true"},
                "matrix": {"gcc": 12, "cuda": "12.9", "gencode": 80}, **keys}))
            process = subprocess.Popen([binary, "run", "matrix.json"], cwd=folder, stderr=subprocess.DEVNULL,
                                       stdout=subprocess.DEVNULL, env={**os.environ, "TMPDIR": name},
                                       preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
            while not ready():
                if process.poll() is not None:
                    sys.exit(f"the sweep ended early, with {process.returncode}")
                time.sleep(0.02)
            began = time.monotonic()
            process.send_signal(number)
            if process.wait() not in (-number, 128 + number):
                sys.exit(f"the sweep exited with {process.returncode}")
            return time.monotonic() - began


def main(binary: str) -> None:
    binary = str(pathlib.Path(binary).resolve())
    subprocess.run([binary, "toolchains", "install", "gcc-12", "cuda-12.9"], check=True, capture_output=True)
    print(f"{'':34}SIGINT  SIGTERM")
    for name, phase in PHASES.items():
        seconds = [measure(binary, phase, number) for number in (signal.SIGINT, signal.SIGTERM)]
        print(f"{name:34}{seconds[0]:6.2f}{seconds[1]:9.2f}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
