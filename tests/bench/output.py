#!/usr/bin/env python3
"""What a build's output costs as it grows a hundredfold: memory, the size of the log, and CPU time.

    tests/bench/output.py build/cusweep [MEGABYTES]

The largest output has 5000 MB unless another size is given. Its one error lies in the middle.
"""
import json
import pathlib
import subprocess
import sys
import tempfile
from typing import NamedTuple

NOISE = "yes '[ 42%] a line that goes on for a while, and says nothing at all' | head -c {}; echo"
ERROR = "echo \"a.cpp:1:12: error: 'no_such_name' was not declared in this scope\""


class Cost(NamedTuple):
    peak_mb: float
    log_mb: float
    cpu_s: float


def measure(binary: str, folder: pathlib.Path, megabytes: int) -> Cost:
    """The peak is that of the largest process: the one that copies the output."""
    noise = NOISE.format(megabytes * 500_000)
    (folder / "m.json").write_text(json.dumps({
        "source": "source", "matrix": {"gcc": 12, "cuda": "12.4", "gencode": 80},
        "build": {"command": f"{noise}; {ERROR}; {noise}; exit 1"}}))
    done = subprocess.run(["time", "-q", "-f", "%U %S %M", "-o", "time", binary, "run", "m.json", "--format", "json"],
                          cwd=folder, capture_output=True, text=True)
    (cell,) = json.loads(done.stdout)["cells"]
    assert cell["cause"] == "source-error" and "no_such_name" in cell["evidence"], cell
    user, system, peak_kb = map(float, (folder / "time").read_text().split())
    return Cost(peak_kb / 1024, (folder / ".cusweep" / cell["log"]).stat().st_size / 1e6, user + system)


def main(binary: str, largest: str = "5000") -> None:
    binary = str(pathlib.Path(binary).resolve())
    with tempfile.TemporaryDirectory(prefix="bench-") as name:
        folder = pathlib.Path(name)
        (folder / "source").mkdir()
        (folder / "source/README").write_text("Nothing to build.\n")
        # The first sweep also probes the toolchain, and the compiler would be the largest process.
        measure(binary, folder, 0)
        costs = []
        for megabytes in [int(largest) // 100, int(largest) // 10, int(largest)]:
            costs.append(cost := measure(binary, folder, megabytes))
            print(f"{megabytes:,} MB of output: {cost.peak_mb:.0f} MB of memory, a log of {cost.log_mb:.1f} MB, "
                  f"{cost.cpu_s:.1f} s of CPU; the cause is found", flush=True)
        print(f"100 times the output takes {costs[-1].peak_mb / costs[0].peak_mb:.2f} times the memory")


if __name__ == "__main__":
    main(*sys.argv[1:])
