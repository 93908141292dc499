"""Finding, installing and removing toolchains."""
import json
import os
import shutil

import pytest
from sweeping import PASS, SOURCES, need_conda, outcome, path_without, toolchain, wait_until


@pytest.fixture
def shelf(project):
    """An environment with an empty shelf of its own."""
    need_conda()
    if toolchain("gcc-9").startswith("/usr/"):
        pytest.skip("needs a machine without a gcc 9 of its own")
    folder = project.folder / "shelf"
    yield {**os.environ, "CUSWEEP_TOOLCHAINS": str(folder)}
    shutil.rmtree(folder, ignore_errors=True)


def installed(project, env):
    listing = json.loads(project.call("toolchains", "list", "--format", "json", env=env).stdout)
    return [row["name"] for row in listing["toolchains"] if row["name"]]


def test_two_at_once_install_it_once(project, shelf):
    both = [project.start("toolchains", "install", *words, env=shelf) for words in [["gcc-9"], ["gcc", "9"]]]
    said = [process.communicate() for process in both]
    assert [process.returncode for process in both] == [0, 0]
    assert said[0][0] == said[1][0] and said[0][0].startswith("gcc 9.")
    assert "".join(stderr for _, stderr in said).count("installed ") == 1

    assert project.call("toolchains", "remove", "gcc-9", env=shelf).returncode == 0
    assert installed(project, shelf) == []
    assert project.call("toolchains", "remove", "gcc-9", env=shelf).returncode == 2


def test_an_installation_that_was_killed_is_done_again(project, shelf):
    prefix = project.folder / "shelf" / "gcc-9"
    process = project.start("toolchains", "install", "gcc-9", env=shelf)
    wait_until(prefix.exists, "the installer has begun")
    process.kill()
    process.communicate()
    assert installed(project, shelf) == []
    (prefix / "debris").touch()
    assert project.call("toolchains", "install", "gcc-9", env=shelf).returncode == 0
    assert installed(project, shelf) == ["gcc-9"] and not (prefix / "debris").exists()


@pytest.mark.heavy
def test_plan_installs_nothing(project, shelf):
    project.matrix({"gcc": ["9", "latest"], "cuda": ["all"]}, install=False)
    ids = project.call("plan", "matrix.json", env=shelf).stdout.split()
    assert {"gcc9-cuda12.4-sm_80", "gcclatest-cuda13.0-sm_80"} <= set(ids)
    assert installed(project, shelf) == [] and not project.state.exists()


def test_all_targets_are_those_that_the_toolkits_list(project):
    project.matrix({"cuda": ["12.4", "13.0"], "gencode": "all"})
    cells = json.loads(project.call("plan", "matrix.json", "--format", "json").stdout)["cells"]
    targets = [cell["axes"]["gencode"] for cell in cells if cell["axes"]["cuda"] == "12.4"]
    assert (targets[0], targets[-1]) == ("sm_50", "sm_121") and "sm_90" in targets


@pytest.mark.heavy
def test_a_major_and_latest_keep_their_ids_and_store_exact_versions(project):
    need_conda()
    project.write(SOURCES).matrix({"cuda": ["12", "latest"]}, install=False, build={"command": "nvcc -c kernel.cu"})
    run = project.run()
    assert run.outcomes == {"gcc12-cuda12-sm_80": PASS, "gcc12-cudalatest-sm_80": PASS}
    twelve, latest = (tuple(map(int, cell["resolved"]["cuda"].split("."))) for cell in run.cells.values())
    assert twelve[0] == 12 and latest >= (13, 2)


def test_a_named_toolchain_is_asked_what_it_is(project):
    toolchain("cuda-12.4")
    project.write(SOURCES).matrix({"gcc": ["9", "11"]}, install=False, build={"command": "nvcc -c kernel.cu"},
                                  toolchains={"gcc": {"9": toolchain("gcc-9"), "11": toolchain("gcc-9")}})
    honest, false = project.run().cells.values()
    assert outcome(honest) == PASS
    assert outcome(false) == ("error", "toolchain-unavailable") and "is gcc 9." in false["evidence"]


@pytest.mark.heavy
def test_a_compiler_replaced_in_place_gets_a_new_fingerprint(project):
    wrapper = project.folder / "my-g++"
    fingerprints = []
    for flag in ["-O1", "-O2"]:
        wrapper.write_text(f'#!/bin/sh\nexec {toolchain("gcc-12")} {flag} "$@"\n')
        wrapper.chmod(0o755)
        os.utime(wrapper, (0, 0))
        cell = project.sweep("nvcc -c kernel.cu", toolchains={"gcc": {"12": str(wrapper)}}).cell
        assert outcome(cell) == PASS
        fingerprints.append(cell["fingerprints"])
    assert fingerprints[0]["gcc"] != fingerprints[1]["gcc"] and fingerprints[0]["cuda"] == fingerprints[1]["cuda"]


def test_without_a_conda_tool_the_error_says_how_to_get_more(project):
    env = {**os.environ, "PATH": path_without(project.folder / "bin", "micromamba", "mamba", "conda")}
    project.write(SOURCES).matrix({"gcc": ["3"]}, install=False, build={"command": "true"})
    cell = project.run(env=env).cell
    assert outcome(cell) == ("error", "toolchain-unavailable") and "micromamba" in cell["advice"]
    assert "LACKING  conda" in project.call("doctor", env=env).stdout
