#!/usr/bin/env python3
"""Sweeps the same cells with cusweep and with what a CI matrix does, side by side in one run.

    tests/bench/sweep.py build/cusweep [pixels] [fused] [tiles]

Each peer builds every cell alone in a clean folder, as many at once as there are cores. ccache and
sccache are taken from PATH; a peer whose tool is missing is reported as skipped. Installing and
probing the toolchains, which happens once on a machine, is in no one's time.
"""
import argparse
import csv
import itertools
import json
import os
import pathlib
import re
import shlex
import shutil
import subprocess
import tempfile
import time

HERE = pathlib.Path(__file__).resolve().parent
CORES = len(os.sched_getaffinity(0))
TARGETS = ["75", "80", "86", "87", "89", "90"]
# Each case after the cold one adds a text to a file, which may be new.
WORKLOADS = {
    "pixels": {"gcc": ["11", "13"], "cuda": ["12.9"], "profile": "src/blur.cu", "cases": {
        "one .cu file changed": {"src/blur.cu": "__global__ void added(float *x) { *x = 0; }\n"},
        "a file added": {"src/new.cpp": "int added() { return 0; }\n", "CMakeLists.txt": "target_sources(pixels PRIVATE src/new.cpp)\n"}}},
    "fused": {"gcc": ["11", "13"], "cuda": ["12.6"], "torch": "2.5", "cases": {}},
    "tiles": {"gcc": ["11", "13"], "cuda": ["12.9"], "profile": "convolution.cu", "cases": {
        "a host function added to the common header": {"common.cuh": "inline int added() { return 0; }\n"}}},
}


def timed(command, **options):
    """Wall seconds, and the share of the cores that the whole machine kept busy meanwhile."""
    def ticks():
        numbers = [int(word) for word in pathlib.Path("/proc/stat").read_text().split()[1:9]]
        return sum(numbers), numbers[3] + numbers[4]

    before, began = ticks(), time.monotonic()
    done = subprocess.run(command, capture_output=True, text=True, **options)
    wall, after = time.monotonic() - began, ticks()
    if done.returncode != 0:
        raise SystemExit(f"{command} failed:\n{done.stdout[-3000:]}{done.stderr[-3000:]}")
    return wall, 1 - (after[1] - before[1]) / max(after[0] - before[0], 1), done.stdout


class Bench:
    def __init__(self, binary, name, workload, folder):
        self.binary, self.workload, self.folder = binary, workload, folder
        self.source = folder / "source"
        shutil.copytree(HERE / "workloads" / name, self.source)
        axes = {name: workload[name] for name in ["gcc", "cuda", "torch"] if name in workload}
        pins = {"torch": {workload["torch"]: workload["python"]}} if workload.get("python") else {}
        keys = {"matrix": {**axes, "gencode": TARGETS}, "toolchains": pins}
        (folder / "matrix.json").write_text(json.dumps({"source": "source", **keys}))
        self.tools = {}
        for line in timed([binary, "toolchains", "install", "matrix.json"], cwd=folder)[2].splitlines():
            self.tools[tuple(line.split(" ")[:2])] = pathlib.Path(line.split("): ")[1])
        self.warm_up(keys)

    def warm_up(self, keys):
        """Another project, so that the toolchains are probed and their files known."""
        (self.folder / "empty").mkdir()
        (self.folder / "empty/k.cu").write_text("__global__ void k() {}\n")
        build = {"command": "nvcc -c k.cu" + (" && python -c 'import torch'" if "torch" in self.workload else "")}
        (self.folder / "empty.json").write_text(json.dumps({"source": "empty", "build": build, **keys}))
        timed([self.binary, "run", "empty.json", "--state", "empty-state"], cwd=self.folder)

    def tool(self, kind, version=""):
        return next(path for (has, exact), path in self.tools.items() if has == kind and exact.startswith(version))

    def cusweep(self):
        wall, busy, output = timed([self.binary, "run", "matrix.json", "--format", "json"], cwd=self.folder)
        run = json.loads(output)
        assert {cell["verdict"] for cell in run["cells"]} == {"pass"}
        return wall, busy, run["effort"]

    def cmake_cell(self, gcc, nvcc, target, launcher):
        options = [f"-DCMAKE_CXX_COMPILER={gcc}", f"-DCMAKE_CUDA_HOST_COMPILER={gcc}", f"-DCMAKE_CUDA_COMPILER={nvcc}",
                   f"-DCMAKE_CUDA_ARCHITECTURES={target}-real"]
        options += [f"-DCMAKE_{language}_COMPILER_LAUNCHER={launcher}" for language in ["CXX", "CUDA"] if launcher]
        return f"cmake -G Ninja -B build {shlex.join(options)} && cmake --build build -j1"

    def torch_cell(self, gcc, nvcc, target, launcher):
        """conda's parts are put into one toolkit folder, as torch expects."""
        python, packages = self.tool("torch"), [path for (kind, _), path in self.tools.items() if kind == "packages"]
        home = nvcc.parents[1] if (nvcc.parents[1] / "lib64").exists() else self.folder / "toolkit"
        if not home.exists():
            platform = next((nvcc.parents[1] / "targets").iterdir())
            (home / "bin").mkdir(parents=True)
            (home / "include").symlink_to(platform / "include")
            (home / "lib64").symlink_to(platform / "lib")
            (home / "bin/nvcc").write_text(f'#!/bin/sh\nexec {nvcc} "$@"\n')
            (home / "bin/nvcc").chmod(0o755)
        headers = [*(path for root in packages for path in root.glob("targets/*/include")), python.parents[1] / "include"]
        env = {"PATH": f"{python.parent}:{os.environ['PATH']}", "CUDA_HOME": home, "MAX_JOBS": 1,
               "CC": gcc.with_name(gcc.name.replace("g++", "gcc")), "CXX": self.launched(gcc, launcher),
               "CPLUS_INCLUDE_PATH": ":".join(map(str, headers)),
               "TORCH_CUDA_ARCH_LIST": f"{target[:-1]}.{target[-1]}"}
        # ccache does not know torch's spelling of -MD, and would not cache the call.
        if launcher:
            env["PYTORCH_NVCC"] = self.launched(nvcc, launcher, "s/--generate-dependencies-with-compile/-MD/; s/--dependency-output/-MF/")
        words = " ".join(f"{name}={shlex.quote(str(value))}" for name, value in env.items())
        return (f"env {words} python -m pip install --no-build-isolation --no-deps --no-index --target site . && "
                f"cd site && {python} -c 'import torch, fused'")

    def launched(self, program, launcher, renames=""):
        """torch takes one word as its compiler."""
        if not launcher:
            return program
        script = self.folder / "launchers" / launcher / program.parents[1].name / program.name
        script.parent.mkdir(parents=True, exist_ok=True)
        rename = f'for word; do shift; set -- "$@" "$(printf %s "$word" | sed {shlex.quote(renames)})"; done\n' if renames else ""
        script.write_text(f'#!/bin/sh\n{rename}exec {launcher} {program} "$@"\n')
        script.chmod(0o755)
        return script

    def peer(self, launcher):
        """Each worker of xargs always builds in the same folder, as a CI runner does, so caches hit."""
        build = self.torch_cell if "torch" in self.workload else self.cmake_cell
        cells = itertools.product(self.workload["cuda"], TARGETS, self.workload["gcc"])
        place = f"{self.folder}/peer$SLOT"
        scripts = [f"rm -rf {place} && cp -rp {self.source} {place} && cd {place} && export CCACHE_BASEDIR={place} && "
                   + build(self.tool("gcc", gcc), self.tool("cuda", cuda), target, launcher) for cuda, target, gcc in cells]
        env = {**os.environ, "CCACHE_DIR": str(self.folder / "ccache"), "CCACHE_DEPEND": "1", "CCACHE_NOHASHDIR": "1",
               "CCACHE_SLOPPINESS": "include_file_ctime,include_file_mtime", "SCCACHE_DIR": str(self.folder / "sccache"),
               "SCCACHE_SERVER_UDS": str(self.folder / "sccache.socket")}
        if launcher == "sccache":
            # It has no base folder, so a cell must come to the same worker in every run.
            scripts = [f"SLOT={lane}; " + " && ".join(f"({script})" for script in scripts[lane::CORES])
                       for lane in range(min(CORES, len(scripts)))]
            subprocess.run(["sccache", "--start-server"], env=env, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        try:
            return timed(["xargs", "-0", "-n1", f"-P{CORES}", "--process-slot-var=SLOT", "sh", "-c"],
                         input="\0".join(scripts), env=env)[0]
        finally:
            if launcher == "sccache":
                subprocess.run(["sccache", "--stop-server"], env=env, capture_output=True)


def profile(bench, source):
    """Where one compile spends its time."""
    timed([bench.tool("cuda"), "-ccbin", bench.tool("gcc", bench.workload["gcc"][-1]), "-std=c++17", "-c", f"-arch=sm_{TARGETS[0]}",
           "--time", "phases.csv", bench.source / source], cwd=bench.folder)
    rows = list(csv.reader((bench.folder / "phases.csv").open()))[1:]
    phases = ", ".join(f"{re.sub(r'^[^ ]*g[+][+][^ ]*', 'g++', row[1].strip())} {float(row[6]) / 1000:.2f} s" for row in rows)
    print(f"  {source}: {phases}", flush=True)


def report(case, ours, peers):
    fastest = min(peers.values())
    times = ", ".join(f"{name or 'plain'} {wall:.1f} s" for name, wall in peers.items())
    print(f"{case}: cusweep {ours:.2f} s; {times}; {peers[''] / ours:.2f}x the plain loop, {fastest / ours:.2f}x the fastest peer",
          flush=True)


def measure(name, bench, launchers):
    ours, busy, effort = bench.cusweep()
    cold = {launcher: bench.peer(launcher) for launcher in [*launchers[::-1], ""]}
    report(f"{name}, cold", ours, cold)
    print(f"  cores kept busy by cusweep: {busy:.1%}; {effort['builds']} builds, {effort['cpu_s']:.0f} s of CPU", flush=True)
    if "profile" in bench.workload:
        profile(bench, bench.workload["profile"])
    ours, _, effort = bench.cusweep()
    assert effort["builds"] == 0
    # The plain loop keeps nothing, so its time is the same in every case.
    report(f"{name}, nothing changed", ours, {"": cold[""]})
    for case, additions in bench.workload["cases"].items():
        for path, text in additions.items():
            with open(bench.source / path, "a") as edited:
                edited.write(text)
        ours, _, effort = bench.cusweep()
        report(f"{name}, {case}", ours, {"": cold[""], **{launcher: bench.peer(launcher) for launcher in launchers}})
        print(f"  {effort['cpu_s'] / effort['builds']:.2f} s of CPU for each cell", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=lambda text: str(pathlib.Path(text).resolve()))
    parser.add_argument("workloads", nargs="*", default=list(WORKLOADS))
    parser.add_argument("--peers", default="ccache,sccache", help="the caches to compare with")
    parser.add_argument("--targets", default=",".join(TARGETS), help="other targets")
    parser.add_argument("--gcc", help="other versions, such as 12,13")
    parser.add_argument("--cuda", help="other versions")
    parser.add_argument("--torch", help="another version")
    parser.add_argument("--python", help="one that has this torch already")
    asked = parser.parse_args()
    chosen = {axis: getattr(asked, axis).split(",") for axis in ["gcc", "cuda"] if getattr(asked, axis)}
    TARGETS[:] = asked.targets.split(",")
    launchers = []
    for launcher in filter(None, asked.peers.split(",")):
        found = shutil.which(launcher)
        launchers += [launcher] if found else []
        print(timed([found, "--version"])[2].splitlines()[0] if found else f"{launcher}: skipped, it is not on PATH")
    print(f"{CORES} cores", flush=True)
    for name in asked.workloads:
        with tempfile.TemporaryDirectory(prefix="bench-") as folder:
            torch = {"torch": asked.torch, "python": asked.python} if asked.torch and "torch" in WORKLOADS[name] else {}
            measure(name, Bench(asked.binary, name, {**WORKLOADS[name], **chosen, **torch}, pathlib.Path(folder)), launchers)


if __name__ == "__main__":
    main()
