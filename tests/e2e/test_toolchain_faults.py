"""A toolchain that is damaged heals or gives `error`. Each test has a shelf of its own."""
import json
import os
import pathlib
import shutil
import subprocess

import pytest
from sweeping import BINARY, PASS, SOURCES, need_sandbox, outcome, toolchain, wait_until

UNAVAILABLE = ("error", "toolchain-unavailable")
HEADER = "targets/x86_64-linux/include/cuda_fp16.h"
NEEDS_HEADER = {"kernel.cu": "#include <cuda_fp16.h>\n" + SOURCES["kernel.cu"]}


class Shelf:
    """Its cuda-12.4 is made of hard links, so files are removed or replaced, and never written to."""

    def __init__(self, project):
        self.folder = project.folder / "shelf"
        self.entry = self.folder / "cuda-12.4"
        self.env = {**os.environ, "CUSWEEP_TOOLCHAINS": str(self.folder)}
        self.whole = pathlib.Path(toolchain("cuda-12.4")).parents[1]
        if not (self.whole / ".cusweep-complete").exists():
            pytest.skip("needs a machine without a CUDA 12.4 of its own")
        self.folder.mkdir()
        if subprocess.run(["cp", "-al", self.whole, self.entry], capture_output=True).returncode != 0:
            shutil.rmtree(self.entry, ignore_errors=True)
            subprocess.run(["cp", "-a", self.whole, self.entry], check=True)

    def without_installer(self):
        """An environment in which nothing can be installed."""
        tool = self.folder / "bin" / "micromamba"
        tool.parent.mkdir(exist_ok=True)
        tool.write_text("#!/bin/sh\necho 'Download error (6) Could not resolve hostname'\nexit 1\n")
        tool.chmod(0o755)
        return {**self.env, "PATH": f"{tool.parent}:{os.environ['PATH']}"}


@pytest.fixture
def shelf(project):
    made = Shelf(project)
    project.write({**SOURCES, **NEEDS_HEADER}).matrix(build={"command": "nvcc -c kernel.cu"})
    yield made
    shutil.rmtree(made.folder)


def versions(project, env):
    listing = json.loads(project.call("toolchains", "list", "--format", "json", env=env).stdout)
    return {row["name"]: row["version"] for row in listing["toolchains"] if row["name"]}


def shorten(path):
    text = path.read_bytes()
    path.unlink()
    path.write_bytes(text[:100])


def overwrite(path):
    size = path.stat().st_size
    path.unlink()
    path.write_bytes(b"?" * size)


def lose_with_the_list(path):
    path.unlink()
    shorten(path.parents[3] / ".cusweep-files")


@pytest.mark.parametrize("damage", [os.unlink, shorten, overwrite, lose_with_the_list])
def test_a_damaged_toolchain_that_cannot_be_installed_is_an_error(project, shelf, damage):
    damage(shelf.entry / HEADER)
    assert versions(project, shelf.env) == {"cuda-12.4": "damaged"}
    assert "cuda-12.4 is damaged" in project.call("doctor", env=shelf.env).stdout
    run = project.run(env=shelf.without_installer())
    assert (outcome(run.cell), run.code) == (UNAVAILABLE, 3)
    assert f"cuda-12.4 is damaged ({HEADER} " in project.log(run.cell)


def test_a_file_that_was_only_copied_is_no_damage(project, shelf):
    text = (shelf.entry / HEADER).read_bytes()
    (shelf.entry / HEADER).unlink()
    (shelf.entry / HEADER).write_bytes(text)
    assert versions(project, shelf.env)["cuda-12.4"].startswith("12.4.")


def test_half_an_installation_is_not_used(project, shelf):
    (shelf.entry / ".cusweep-complete").unlink()
    assert versions(project, shelf.env) == {}
    assert outcome(project.run(env=shelf.without_installer()).cell) == UNAVAILABLE
    assert not shelf.entry.exists()


@pytest.mark.heavy
def test_a_damaged_toolchain_is_installed_again(project, shelf):
    (shelf.entry / HEADER).unlink()
    assert outcome(project.run(env=shelf.env).cell) == PASS
    assert (shelf.entry / HEADER).exists()


@pytest.mark.heavy
def test_damage_that_has_reached_the_installers_cache_heals(project):
    """The package cache is this test's own too, so a file may be written to."""
    if not shutil.which("micromamba"):
        pytest.skip("needs micromamba")
    shelf, cache = project.folder / "shelf", project.folder / "packages"
    usual = json.loads(subprocess.check_output(["micromamba", "info", "--json"]))["package cache"][0]
    if os.path.isdir(f"{usual}/cache"):
        shutil.copytree(f"{usual}/cache", cache / "cache")  # the index, which is slow to fetch
    env = {**os.environ, "CUSWEEP_TOOLCHAINS": str(shelf), "CONDA_PKGS_DIRS": str(cache)}
    project.write(SOURCES).matrix(build={"command": "true", "packages": ["nlohmann_json=3.11"]},
                                  toolchains={kind: {version: toolchain(f"{kind}-{version}")}
                                              for kind, version in [("gcc", "12"), ("cuda", "12.4")]})
    assert project.call("toolchains", "install", "matrix.json", env=env).returncode == 0
    (header,) = shelf.glob("packages-*/include/nlohmann/json.hpp")
    (cached,) = cache.glob("**/include/nlohmann/json.hpp")
    assert header.samefile(cached) and header.stat().st_nlink == 2
    whole = header.read_bytes()
    header.write_bytes(b"?" * len(whole))

    done = project.call("toolchains", "install", "matrix.json", env=env)
    assert done.returncode == 0 and "is damaged (include/nlohmann/json.hpp has changed)" in done.stderr
    assert header.read_bytes() == whole


def test_damage_during_a_build_is_no_verdict_on_the_project(project, shelf):
    # A build that waits for a file outside it could not see that file from the sandbox.
    gate = project.folder / "gate"
    project.matrix(build={"command": f"touch {gate}; while [ -e {gate} ]; do sleep 0.1; done; nvcc -c kernel.cu"})
    sweep = project.start("run", "matrix.json", "--no-sandbox", env=shelf.env)
    wait_until(gate.exists, "the build has begun")
    (shelf.entry / HEADER).unlink()
    gate.unlink()
    sweep.communicate()
    cell = project.results().cell
    assert "cuda_fp16.h: No such file" in project.log(cell)
    assert outcome(cell) == UNAVAILABLE and f"{HEADER} is missing" in cell["evidence"]


@pytest.mark.heavy
def test_what_a_damaged_toolchain_compiled_is_not_taken_from_the_cache(project, shelf):
    need_sandbox()
    hold, header = shelf.folder / "hold", shelf.entry / HEADER
    hold.touch()
    project.matrix(build={"command": f"echo begun; while [ -e {hold} ]; do sleep 0.1; done; nvcc -c kernel.cu; nm kernel.o"})
    sweep = project.start("run", "matrix.json", env=shelf.env)
    wait_until(lambda: any("\nbegun" in log.read_text() for log in project.state.glob("logs/1/gcc*.log")), "the build has begun")
    header.rename(shelf.folder / "whole")
    header.write_text("int tampered;\n")
    hold.unlink()
    sweep.communicate()
    cell = project.results().cell
    assert outcome(cell) == UNAVAILABLE and "tampered" in project.log(cell)
    (shelf.folder / "whole").rename(header)
    cell = project.run(env=shelf.env).cell
    assert outcome(cell) == PASS and "tampered" not in project.log(cell)


@pytest.mark.heavy
def test_neither_a_failed_probe_nor_a_damaged_note_is_believed_later(project, shelf):
    # A named toolkit is not cusweep's to mend.
    project.matrix(build={"command": "nvcc -c kernel.cu"}, toolchains={"cuda": {"12.4": str(shelf.entry)}})
    cicc = shelf.entry / "nvvm" / "bin" / "cicc"
    aside = cicc.rename(shelf.folder / "cicc")
    assert outcome(project.run(env=shelf.env).cell) == UNAVAILABLE
    aside.rename(cicc)
    for note in (shelf.folder / ".notes").iterdir():
        note.write_text(note.read_text()[:70] + "Unsupported gpu architecture")
    assert outcome(project.run(env=shelf.env).cell) == PASS


def test_nothing_is_installed_on_a_disk_without_room(project):
    need_sandbox()
    small = project.folder / "small"
    small.mkdir()
    project.write(SOURCES).matrix({"gcc": ["3"]}, install=False, build={"command": "true"},
                                  toolchains={"cuda": {"12.4": toolchain("cuda-12.4")}})
    subprocess.run(["bwrap", "--dev-bind", "/", "/", "--size", "200000000", "--tmpfs", small, "--setenv",
                    "CUSWEEP_TOOLCHAINS", small, BINARY, "run", "matrix.json"], cwd=project.folder)
    cell = project.results().cell
    assert outcome(cell) == ("error", "disk-full")
    assert f"needs about 1 GB, and {small} has 0.2 GB free" in cell["evidence"]
