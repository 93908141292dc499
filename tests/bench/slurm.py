#!/usr/bin/python3
"""What a sweep on Slurm costs besides compiling, on a two-node cluster with Slurm's default scheduling.

    tests/bench/slurm.py build/cusweep [CELLS]
"""
import json
import os
import pathlib
import re
import statistics
import subprocess
import sys
import tempfile
import time
from typing import Any, NamedTuple

sys.dont_write_bytecode = True
sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1] / "e2e"))
from cluster import Cluster, running_cluster  # noqa: E402
from sweeping import KERNEL  # noqa: E402

TARGETS = [50, 52, 60, 61, 70, 75, 80, 86, 89, 90]
COMPILE = "nvcc -c kernel.cu"


class Cost(NamedTuple):
    results: dict[str, Any]
    wall_s: float
    cpu_s: float  # the scheduler's own
    peak_mb: float


def own_cpu_s(pid: int) -> float:
    fields = pathlib.Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def prepare(folder: pathlib.Path, command: str, targets: list[int], builds: int, **slurm: int) -> pathlib.Path:
    (folder / "source").mkdir(parents=True)
    (folder / "source/kernel.cu").write_text(KERNEL)
    axes = {"gcc": 12, "cuda": "12.4", "gencode": targets, "mode": list(range(builds))}
    (folder / "matrix.json").write_text(
        json.dumps({"source": "source", "build": {"command": command, "env": {"MODE": "${matrix.mode}"}},
                    "matrix": axes, "slurm": slurm}))
    return folder


def sweep(binary: str, cluster: Cluster, folder: pathlib.Path) -> Cost:
    began, peak_kb = time.monotonic(), 0
    with open(folder / "output", "w") as output, open(folder / "progress", "w") as progress:
        process = subprocess.Popen([binary, "run", "matrix.json", "--executor", "slurm", "--format", "json"],
                                   cwd=folder, env=cluster.env, stdout=output, stderr=progress)
    # It is left unreaped, so that its own time can be told from its children's.
    while not os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT):
        found = re.search(r"VmHWM:\s*(\d+)", pathlib.Path(f"/proc/{process.pid}/status").read_text())
        peak_kb = int(found[1]) if found else peak_kb
        time.sleep(0.05)
    cpu_s = own_cpu_s(process.pid)
    if process.wait() > 1:
        sys.exit((folder / "progress").read_text())
    return Cost(json.loads((folder / "output").read_text()), time.monotonic() - began, cpu_s, peak_kb / 1024)


def calls(cluster: Cluster, request: str) -> int:
    return sum(map(int, re.findall(request + r"\s.*count:(\d+)", cluster.call("sdiag"))))


def measure_size(binary: str, cluster: Cluster, folder: pathlib.Path, cells: int) -> None:
    prepare(folder, COMPILE, TARGETS, cells // len(TARGETS), cores=1, jobs=200)
    controller = cluster.daemons["controller"].pid
    before = own_cpu_s(controller)
    cold = sweep(binary, cluster, folder)
    builds = cold.results["effort"]["builds"]
    print(f"{cold.results['summary']['text']}; {builds} builds in {cold.wall_s:.0f} s")
    print(f"scheduler: {1000 * cold.cpu_s / builds:.1f} ms of CPU a build, {cold.peak_mb:.0f} MB at most")
    print(f"slurmctld: {1000 * (own_cpu_s(controller) - before) / builds:.1f} ms of CPU a build; "
          f"{calls(cluster, 'REQUEST_SUBMIT_BATCH_JOB')} sbatch, {calls(cluster, 'REQUEST_JOB_(?:USER_)?INFO')} squeue")
    for name in ["results.db", "site/index.html"]:
        print(f"{name}: {(folder / '.cusweep' / name).stat().st_size / 1e6:.1f} MB")
    warm = sweep(binary, cluster, folder)
    print(f"again, {warm.results['effort']['reused']} cells reused: {warm.cpu_s:.1f} s of CPU, {warm.peak_mb:.0f} MB")


def measure_gap(binary: str, cluster: Cluster, folder: pathlib.Path, ending: str, jobs: int) -> float:
    """The mean time from the end of one recipe to the start of the next, on two workers."""
    stamp = "date +stamp=%s.%N"
    prepare(folder, f"{stamp}; sleep ${{matrix.mode}}; {COMPILE}; {stamp}; {ending}", [80], 10, cores=2, jobs=jobs)
    logs = [folder / ".cusweep" / cell["log"] for cell in sweep(binary, cluster, folder).results["cells"]]
    starts, ends = zip(*(map(float, re.findall(r"^stamp=(.*)", log.read_text(), re.M)) for log in logs))
    return statistics.mean(start - end for start, end in zip(sorted(starts)[2:], sorted(ends)))


def main(binary: str, cells: str = "10000") -> None:
    binary = str(pathlib.Path(binary).resolve())
    subprocess.run([binary, "toolchains", "install", "gcc-12", "cuda-12.4"], check=True, capture_output=True)
    with tempfile.TemporaryDirectory(prefix="bench-") as name, running_cluster(settings="") as cluster:
        measure_size(binary, cluster, pathlib.Path(name, "size"), int(cells))
        for ending, jobs in [("true", 10), ("true", 2), ("false", 2)]:
            gap = measure_gap(binary, cluster, pathlib.Path(name, f"{ending}-{jobs}"), ending, jobs)
            print(f"between builds that {'pass' if ending == 'true' else 'fail'}, {jobs} jobs for 2 workers: {gap:.1f} s")


if __name__ == "__main__":
    main(*sys.argv[1:])
