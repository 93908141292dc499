"""clang as nvcc's host compiler."""
import csv
import json
import subprocess

import pytest
from sweeping import KERNEL, PASS, PLAIN_BUILD, SOURCES, need_conda, outcome, toolchain

CLANG = {"gcc": None, "clang": ["18"], "cuda": ["12.9"]}
CMAKE = "cmake_minimum_required(VERSION 3.18)\nproject(p CXX CUDA)\nadd_executable(app kernel.cu main.cpp)\n"


def planned(project, *words, **keys):
    project.matrix({"gcc": ["12", "13"], "clang": ["15", "18"], **keys.pop("axes", {})}, install=False, **keys)
    return project.call("plan", "matrix.json", "--format", "json", *words)


@pytest.mark.parametrize("words, axes, expected", [
    ([], {}, "gcc12 gcc13 clang15 clang18"),
    ([], {"gcc": None, "clang": ["clang++-18"]}, "clang18"),
    (["--only", "gcc=>=13"], {}, "gcc13"),
    (["--only", "clang>15"], {}, "clang18"),
    ([], {"exclude": [{"gcc": "!=12"}, {"clang": 15}], "include": [{"clang": 19}]}, "gcc12 clang18 clang19"),
])
def test_a_cell_has_one_compiler_or_the_other(project, words, axes, expected):
    cells = json.loads(planned(project, *words, axes=axes).stdout)["cells"]
    assert [cell["id"].split("-")[0] for cell in cells] == expected.split()
    assert ["".join(next(iter(cell["axes"].items()))) for cell in cells] == expected.split()


def test_a_selector_for_both_matches_nothing(project):
    done = planned(project, axes={"exclude": [{"gcc": 12, "clang": 15}]})
    assert done.returncode == 2 and "{gcc: 12, clang: 15} matches no cell" in done.stderr


@pytest.mark.heavy
def test_it_is_probed_proved_and_shown_beside_gcc(project):
    need_conda()
    source = "#include <functional>\n#ifdef __clang__\n#pragma message \"by clang\"\n#endif\n" + KERNEL
    project.write({**SOURCES, "kernel.cu": source, "CMakeLists.txt": CMAKE})
    run = project.matrix({"clang": ["18"], "cuda": ["12.4", "12.9"], "gencode": ["sm_80", "sm_90"]}, build={"keep": ["build/app"]}).run()
    cell = run.cells["clang18-cuda12.9-sm_90"]
    assert outcome(cell) == PASS and "by clang" in project.log(cell) and run.code == 0
    machine = subprocess.check_output(["/usr/bin/g++", "-dumpversion"], text=True).strip()
    assert cell["axes"]["clang"] == "18" and cell["resolved"]["libstdc++"] == machine and "gcc" not in cell["resolved"]
    assert run.outcomes["clang18-cuda12.4-sm_80"] == ("unsupported", "host-compiler-too-new")
    assert "gcc 12 or clang 18" in run.document["support"]["sentences"][0] and "\nclang 18 " in project.call("results").stdout
    rows = list(csv.DictReader(project.call("results", "--format", "csv").stdout.splitlines()))
    assert (rows[-1]["gcc"], rows[-1]["clang"], rows[0]["gcc"]) == ("", "18", "12")

    assert project.call("gate", "matrix.json").returncode == 0
    project.call("export", "--out", "run.bundle")
    assert project.call("import", "run.bundle", "--state", "other").returncode == 0
    assert project.results("--state", "other").outcomes == run.outcomes
    alone = project.run("--isolate", "--only", cell["id"]).cells[cell["id"]]
    assert outcome(alone) == PASS and project.call("kernels", cell["id"], "--run", "1").stdout.replace("run 1", "run 2") == project.call("kernels", cell["id"]).stdout
    (project.folder / "repro.sh").write_text(project.call("repro", cell["id"], "--script").stdout)
    env = {"PATH": "/usr/bin:/bin", "REPRO_GXX": toolchain("clang-18"), "REPRO_NVCC": toolchain("cuda-12.9")}
    done = subprocess.run(["sh", "repro.sh", "work"], cwd=project.folder, env=env, capture_output=True, text=True)
    assert done.returncode == 0 and "by clang" in done.stderr + done.stdout, done.stderr


@pytest.mark.heavy
@pytest.mark.parametrize("command, files, expected", [
    ("nvcc -ccbin /usr/bin/g++ -c kernel.cu", {}, ("unproven", "wrong-toolchain")),
    ("nvcc -c kernel.cu && /usr/bin/g++ -c main.cpp && nvcc *.o -o app", {}, ("unproven", "wrong-toolchain")),
    (PLAIN_BUILD, {"main.cpp": "int main() { return y; }\n"}, ("fail", "source-error")),
    (PLAIN_BUILD, {"main.cpp": "#include <mpi.h>\n"}, ("error", "dependency-missing")),
    (PLAIN_BUILD, {"main.cpp": "void absent();\nint main() { absent(); }\n"}, ("fail", "link-error")),
])
def test_its_failures_are_explained(project, command, files, expected):
    need_conda()
    assert outcome(project.sweep(command, files=files, axes=CLANG).cell) == expected
