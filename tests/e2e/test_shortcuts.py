"""Reuse, the compiler cache and shared slots do save work."""
import json
import os

import pytest
from sweeping import PASS, PLAIN_BUILD, SOURCES, need_sandbox, outcome, toolchain

CMAKE = "cmake_minimum_required(VERSION 3.18)\nproject(x CXX CUDA)\nadd_executable(app kernel.cu second.cu main.cpp)\n"


def plan(project):
    return json.loads(project.call("plan", "matrix.json", "--format", "json").stdout)


def test_an_unchanged_night_compiles_nothing_and_plan_says_so(project):
    half = "#include <cuda_fp16.h>\n__global__ void add(__half *x) { atomicAdd(x, *x); }\n"
    project.write({"kernel.cu": half}).matrix({"gencode": ["sm_60", "sm_80", "sm_90", "sm_120"]},
                                              build={"command": "nvcc -c kernel.cu"})
    assert (plan(project)["builds"], plan(project)["expected_s"]) == (3, None)
    first = project.run()
    project.write({"README": "Changed.\n"})
    ahead = plan(project)
    *built, refused = (cell["build"] for cell in ahead["cells"])
    assert (sorted(built), refused) == ([1, 2, 3], None) and ahead["expected_s"] > 0
    (project.source / "README").unlink()
    assert [cell["reused_from"] for cell in plan(project)["cells"]] == [1] * 4

    for _ in range(2):
        again = project.run()
        assert (again.outcomes, again.code, again.document["effort"]["builds"]) == (first.outcomes, 1, 0)
        for name, cell in again.cells.items():
            assert (cell["reused_from"], cell["basis"], cell["log"]) == (1, first.cells[name]["basis"], first.cells[name]["log"])
    assert not [log for log in (project.state / "logs" / "3").glob("*.log") if log.stat().st_size], "nothing was even probed"
    assert "Saved: 4 cells reused" in project.call("results").stdout
    assert project.run("--rebuild").document["effort"]["reused"] == 0


def test_a_header_that_the_recipe_names_outside_the_source_is_an_input(project):
    header = project.folder / "dependency" / "dep.h"
    header.parent.mkdir()
    header.write_text("")
    run = project.sweep(f"nvcc -I{header.parent} -include dep.h -c kernel.cu", "--no-sandbox")
    assert outcome(run.cell) == PASS and project.run("--no-sandbox").cell["reused_from"] == 1
    header.write_text("#error changed\n")
    assert project.run("--no-sandbox").cell["verdict"] == "fail"


@pytest.mark.heavy
@pytest.mark.parametrize("flags", ["-G", "-Werror all-warnings -Xptxas -O1 -Xcompiler -Wall,-O2", "-dc -lineinfo -MMD -MF deps"])
def test_unusual_flags_are_cached_too(project, flags):
    need_sandbox()
    runs = [project.sweep(f"nvcc {flags} -c kernel.cu"), project.touch().run()]
    assert [(outcome(run.cell), run.document["effort"]["cache_hits"]) for run in runs] == [(PASS, 0), (PASS, 1)]


def test_a_build_with_the_network_is_never_reused(project):
    project.sweep("true", build={"network": True})
    assert project.run().cell["reused_from"] is None


def test_a_module_is_compiled_for_each_target_alone(project):
    run = project.sweep("nvcc -cubin only.cu && " + PLAIN_BUILD, axes={"gencode": ["sm_90a", "sm_80"]},
                        files={"only.cu": "#if __CUDA_ARCH__ < 900\n#error too old\n#endif\n__global__ void m() {}\n"})
    assert [cell["verdict"] for cell in run.cells.values()] == ["pass", "fail"]


@pytest.mark.heavy
def test_only_a_changed_file_is_compiled_and_cmake_detects_nothing_again(project):
    need_sandbox()
    spy = project.folder / "nvcc"
    spy.write_text(f'#!/bin/sh\ncase "$*" in *CMakeCUDACompiler*) echo "ran for $$-$(date +%N)" >&2 ;; esac\n'
                   f'exec {toolchain("cuda-12.4")} "$@"\n')
    spy.chmod(0o755)
    project.write({**SOURCES, "second.cu": "__global__ void second() {}\n", "CMakeLists.txt": CMAKE})
    project.matrix(toolchains={"cuda": {"12.4": str(spy)}},
                   check={"load": "grep -rhoa 'ran for [0-9-]*' build/CMakeFiles/CMake*.* | sort -u"})
    runs = [project.run()]
    runs.append(project.write({"second.cu": "__global__ void changed() {}\n"}).run())
    assert [set(run.outcomes.values()) for run in runs] == [{PASS}] * 2
    assert [(run.document["effort"]["cache_hits"], run.document["effort"]["cache_misses"]) for run in runs] == [(0, 3), (2, 1)]
    cold, warm = ([line for line in project.log(run.cells["gcc12-cuda12.4-sm_80"]).splitlines() if line.startswith("ran for")]
                  for run in runs)
    assert cold and cold == warm


def test_cmakes_detection_is_not_remembered_where_it_reads_a_file_of_the_users(project):
    need_sandbox()
    header = project.folder / "forced.h"
    header.write_text("")
    detect = f"mkdir -p CMakeFiles/3.25.1 && cd CMakeFiles/3.25.1 && echo 'int main() {{}}' >CMakeCXXCompilerId.cpp && g++ -include {header} CMakeCXXCompilerId.cpp"
    assert project.sweep(detect, build={"show": [str(header)]}).cell["verdict"] == "unproven"
    header.write_text("#error changed\n")
    assert project.run().cell["verdict"] == "fail"


def test_a_cached_object_still_shows_another_toolkits_headers(project):
    need_sandbox()
    root = os.path.dirname(os.path.dirname(toolchain("cuda-12.6")))
    (include,) = {os.path.realpath(folder) for folder, _, names in os.walk(root) if "cuda_runtime.h" in names}
    project.sweep(f"nvcc -I{include} -c kernel.cu")
    again = project.touch().run()
    assert (outcome(again.cell), again.document["effort"]["cache_hits"]) == (("unproven", "wrong-toolchain"), 1)


def slow_gcc(project, seconds):
    """A g++ that notes in the file `events` when each compile of a slow*.cpp begins and ends."""
    events = project.folder / "events"
    wrapper = project.folder / "slow-g++"
    wrapper.write_text(f'#!/bin/sh\ncase "$*" in *" -M "*) ;; *slow*.cpp*) echo 1 >>{events}; sleep {seconds}; echo -1 >>{events} ;; esac\n'
                       f'exec {toolchain("gcc-12")} "$@"\n')
    wrapper.chmod(0o755)
    return events, {"gcc": {"12": str(wrapper)}}


def test_slots_are_shared_whatever_j_a_project_passes(project):
    events, toolchains = slow_gcc(project, 0.4)
    project.write({"Makefile": "all: slow1.o slow2.o slow3.o slow4.o\n", **{f"slow{n}.cpp": "" for n in range(1, 5)}})
    project.matrix({"mode": ["a", "b"]}, build={"args": ["-j16", "MODE=${matrix.mode}"]}, toolchains=toolchains).run("-j2", "--no-sandbox")
    steps = [int(line) for line in events.read_text().split()]
    assert len(steps) == 16 and max(sum(steps[:n]) for n in range(17)) == 2


@pytest.mark.heavy
def test_waiting_for_a_slot_is_no_part_of_the_time_out(project):
    """One build's two compiles hold both slots for 8 s, and the other build then needs 8 s of its own."""
    events, toolchains = slow_gcc(project, 8)
    script = (f'#!/bin/sh\n[ "$1" = a ] || until [ "$(grep -c ^1 {events})" = 2 ]; do sleep 0.1; done 2>/dev/null\n'
              "g++ -c slow1.cpp &\ng++ -c slow2.cpp\nwait\n")
    project.write({"build.sh": script, "slow1.cpp": "", "slow2.cpp": ""})
    project.matrix({"mode": ["a", "b"]}, build={"command": "./build.sh ${matrix.mode}", "timeout": "15s"}, toolchains=toolchains)
    run = project.run("-j2", "--no-sandbox")
    assert set(run.outcomes.values()) == {("unproven", "no-device-code")}
    assert max(build["starved_s"] for build in run.document["builds"]) > 1


def test_fail_fast(project):
    run = project.sweep("false ${matrix.mode}", "--fail-fast", "-j1", axes={"mode": ["a", "b"]})
    assert ([cell["verdict"] for cell in run.cells.values()], run.code) == (["fail", "pending"], 1)
