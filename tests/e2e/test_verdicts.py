"""Each verdict and exit code, from real compilers."""
import os
import uuid

import pytest
from sweeping import (ALLOW_GCC_15, KERNEL, PASS, PLAIN_BUILD, SOURCES, need_conda, outcome, path_without, processes_with, toolchain)

REFUSED_TARGET = ("unsupported", "arch-unsupported")
REFUSED_GCC = ("unsupported", "host-compiler-too-new")


@pytest.mark.heavy
def test_two_gcc_by_two_cuda_by_three_targets(project):
    run = project.sweep("nvcc -c kernel.cu", axes={"gcc": ["12", "14"], "cuda": ["12.4", "13.0"],
                                                   "gencode": ["sm_70", "sm_90", "sm_120"]})
    assert run.outcomes == {
        "gcc12-cuda12.4-sm_70": PASS, "gcc12-cuda12.4-sm_90": PASS, "gcc12-cuda12.4-sm_120": REFUSED_TARGET,
        "gcc12-cuda13.0-sm_70": REFUSED_TARGET, "gcc12-cuda13.0-sm_90": PASS, "gcc12-cuda13.0-sm_120": PASS,
        "gcc14-cuda12.4-sm_70": REFUSED_GCC, "gcc14-cuda12.4-sm_90": REFUSED_GCC,
        "gcc14-cuda12.4-sm_120": REFUSED_TARGET,
        "gcc14-cuda13.0-sm_70": REFUSED_TARGET, "gcc14-cuda13.0-sm_90": PASS, "gcc14-cuda13.0-sm_120": PASS,
    }
    assert run.code == 0
    passed = run.cells["gcc14-cuda13.0-sm_90"]
    assert (passed["basis"], passed["stage"], passed["artifacts"]) == ("built", "build", ["kernel.o"])
    assert passed["built_with"] == ["sm_90"]
    assert passed["resolved"]["gcc"].startswith("14.") and passed["resolved"]["cuda"].startswith("13.0.")
    assert {cell["basis"] for cell in run.cells.values() if cell["verdict"] == "unsupported"} == {"probed"}
    # Six that pass, and two with the refused gcc.
    assert len(run.document["builds"]) == 8
    used = next(build for build in run.document["builds"] if build["id"] == passed["build"])
    assert used["wall_s"] > 0 and used["cpu_s"] > 0.1 and used["peak_kb"] > 20_000


@pytest.mark.heavy
def test_a_project_may_override_the_refusal_of_its_gcc_for_one_target(project):
    run = project.sweep(f'[ "$CUSWEEP_TARGETS" = sm_80 ] || set -- {ALLOW_GCC_15}\nnvcc "$@" -c kernel.cu',
                        axes={"gcc": ["15"], "cuda": ["12.9"], "gencode": ["sm_80", "sm_90"]})
    assert list(run.outcomes.values()) == [REFUSED_GCC, PASS]


def test_a_refused_gcc_that_makes_a_build_skip_cuda_is_unsupported(project):
    run = project.sweep("nvcc -c kernel.cu 2>/dev/null || g++ -c main.cpp", axes={"gcc": ["14"]})
    assert outcome(run.cell) == REFUSED_GCC
    assert run.code == 3, "no cell is required"


def test_a_failure_quotes_its_line_of_the_log(project):
    run = project.sweep(PLAIN_BUILD, files={"kernel.cu": KERNEL + "int broken = no_such_name;\n"})
    assert (outcome(run.cell), run.code) == (("fail", "source-error"), 1)
    log = project.call("log", run.cell["id"]).stdout.splitlines()
    assert "no_such_name" in log[run.cell["line"] - 1]


def test_a_projects_own_target_that_the_toolkit_refuses_is_a_failure(project):
    run = project.sweep("nvcc -arch=sm_60 -c kernel.cu", axes={"cuda": ["13.0"]})
    assert outcome(run.cell) == ("fail", "arch-unsupported")


def test_an_error_that_an_earlier_step_survived_is_not_the_cause(project):
    run = project.sweep("exit 7", build={"prepare": "echo 'x.c:1:10: fatal error: gone.h: No such file or directory'"})
    assert outcome(run.cell) == ("fail", "unknown")


@pytest.mark.parametrize("keys, code", [
    ({}, 1),
    ({"allow-failure": [{"gencode": "sm_50"}]}, 0),
    ({"require": [{"gencode": "sm_80"}]}, 0),
    ({"require": [{"gencode": ["sm_80", "sm_120"]}]}, 1),
])
@pytest.mark.heavy
def test_the_required_cells_give_the_exit_code(project, keys, code):
    kernel = "__global__ void add(double *x) { atomicAdd(x, 1.0); }\n"
    run = project.sweep("nvcc -c kernel.cu", files={"kernel.cu": kernel},
                        axes={"gencode": ["sm_50", "sm_80", "sm_120"]}, **keys)
    assert list(run.outcomes.values()) == [("fail", "arch-feature-missing"), PASS, REFUSED_TARGET]
    assert run.code == code


def test_cells_left_out_are_pending_and_do_not_count(project):
    run = project.sweep("nvcc -c kernel.cu", "--only", "gencode=8.0", axes={"gencode": ["sm_80", "sm_90"]})
    assert (list(run.outcomes.values()), run.code) == ([PASS, ("pending", None)], 0)


def test_a_toolchain_that_cannot_be_had_costs_only_its_cells(project):
    toolchain("gcc-12"), toolchain("cuda-12.4")
    project.write(SOURCES).matrix({"gcc": ["3", "12"]}, install=False, build={"command": "nvcc -c kernel.cu"})
    run = project.run()
    assert (list(run.outcomes.values()), run.code) == ([("error", "toolchain-unavailable"), PASS], 3)
    assert "exclude: [{gcc: 3}]" in run.cells["gcc3-cuda12.4-sm_80"]["advice"]


def test_a_toolchain_that_cannot_build_an_empty_kernel_is_an_error(project):
    broken = project.folder / "g++"
    broken.write_text(f'#!/bin/sh\ncase "$*" in *cudafe1.cpp*) echo "out of order" >&2; exit 1 ;; esac\n'
                      f'exec {toolchain("gcc-12")} "$@"\n')
    broken.chmod(0o755)
    run = project.sweep(PLAIN_BUILD, toolchains={"gcc": {"12": str(broken)}})
    assert outcome(run.cell) == ("error", "toolchain-unavailable")
    assert "out of order" in project.log(run.cell)


@pytest.mark.parametrize("flags", [[], ["--no-sandbox"]])
def test_a_time_out_ends_every_process(project, flags):
    mark = f"mark-{uuid.uuid4()}"
    stubborn = f"#!/bin/sh\ntrap '' TERM\nsetsid sh -c 'while :; do sleep 1; done' {mark} &\necho started\nwait\n"
    run = project.sweep("./hang.sh", *flags, files={"hang.sh": stubborn}, build={"timeout": "2s"})
    assert (outcome(run.cell), run.code) == (("error", "timeout"), 3)
    assert run.document["summary"]["text"] == "No answer for the one required cell."
    assert "\nstarted\n" in project.log(run.cell)
    assert processes_with(mark) == []


@pytest.mark.parametrize("flags", [[], ["--no-sandbox"]])
def test_a_daemon_neither_holds_up_a_build_nor_outlives_it(project, flags):
    mark = f"mark-{uuid.uuid4()}"
    script = f"#!/bin/sh\nsetsid sh -c 'while :; do sleep 1; done' {mark} &\ncat\necho hello >/dev/stdout\nnvcc -c kernel.cu\n"
    run = project.sweep("./build.sh", *flags, files={"build.sh": script})
    assert outcome(run.cell) == PASS
    assert project.log(run.cell).startswith("cusweep: ") and "\nhello\n" in project.log(run.cell)
    assert processes_with(mark) == []


def test_a_compiler_that_sigkill_ends_is_out_of_memory(project):
    doomed = project.folder / "nvcc"
    doomed.write_text(f'#!/bin/sh\ncase "$*" in *kernel.cu*) kill -9 $$ ;; esac\nexec {toolchain("cuda-12.4")} "$@"\n')
    doomed.chmod(0o755)
    run = project.sweep("nvcc -c kernel.cu 2>/dev/null || exit 1", toolchains={"cuda": {"12.4": str(doomed)}})
    assert outcome(run.cell) == ("error", "out-of-memory")
    assert len(run.document["builds"]) == 2, "it was tried again with the machine to itself"


def test_a_full_disk_is_an_error(project):
    run = project.sweep("nvcc -E kernel.cu | cat >/dev/full")
    assert outcome(run.cell) == ("error", "disk-full")


def test_a_missing_build_tool_is_an_error(project):
    project.write({"CMakeLists.txt": "project(x)\n"}).matrix()
    run = project.run(env={**os.environ, "PATH": path_without(project.folder / "bin", "cmake")})
    assert outcome(run.cell) == ("error", "tool-missing")


@pytest.mark.heavy
@pytest.mark.parametrize("header", ["nvtx3/nvToolsExt.h", "nvToolsExt.h"])
def test_a_library_that_this_toolkit_lacks_is_an_error_with_a_remedy_that_works(project, header):
    need_conda()
    if "cuda-12.4" not in project.call("toolchains").stdout and toolchain("cuda-12.4").startswith("/usr/"):
        pytest.skip("needs conda-forge's CUDA 12.4, and the machine has NVIDIA's")
    files = {"kernel.cu": f"#include <{header}>\n" + KERNEL}
    run = project.sweep("nvcc -c kernel.cu", files=files)
    assert outcome(run.cell) == ("error", "toolchain-unavailable")
    assert "cuda-nvtx-dev" in run.cell["advice"]
    run = project.sweep("nvcc -c kernel.cu", files=files, build={"packages": ["cuda-nvtx-dev"]})
    assert outcome(run.cell) == PASS


def test_an_error_that_vanishes_with_a_newer_gcc_is_put_down_to_gcc(project):
    source = "#if __GNUC__ < 10\nint size = a_name_of_our_own;\n#endif\n"
    run = project.sweep("g++ -c new.cpp && nvcc -c kernel.cu", files={"new.cpp": source},
                        axes={"gcc": ["9", "12"], "gencode": ["sm_80", "sm_90"]})
    failed = run.cells["gcc9-cuda12.4-sm_90"]
    assert outcome(failed) == ("fail", "host-compiler-too-old")
    assert failed["nearest_pass"] == {"id": "gcc12-cuda12.4-sm_90", "text": "builds with gcc 12"}
    (finding,) = run.document["findings"]
    assert (finding["cells"], finding["extent"]) == (["gcc9-cuda12.4-sm_80", "gcc9-cuda12.4-sm_90"], "gcc 9")


@pytest.mark.heavy
@pytest.mark.long
def test_the_whole_grid_of_what_each_toolkit_accepts(project):
    newest_gcc = {"12.0": 12, "12.4": 13, "12.9": 14, "13.2": 15}
    refused = {"12.0": "sm_120", "12.4": "sm_120", "13.2": "sm_70"}
    run = project.sweep(PLAIN_BUILD, axes={"gcc": [str(major) for major in range(7, 17)], "cuda": list(newest_gcc),
                                           "gencode": ["sm_70", "sm_90", "sm_120"]})
    assert len(run.cells) == 120
    for cell in run.cells.values():
        gcc, cuda, target = cell["axes"].values()
        expected = REFUSED_TARGET if refused.get(cuda) == target else REFUSED_GCC if int(gcc) > newest_gcc[cuda] else PASS
        assert outcome(cell) == expected, cell["id"]
