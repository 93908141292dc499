"""The manual's commands run as written, and its links lead somewhere."""
import os
import pathlib
import re
import subprocess

import pytest
import yaml
from cluster import cluster  # noqa: F401
from gpus import USE_GPU, gpus  # noqa: F401
from sweeping import BINARY, KERNEL, ROOT, SOURCES, need_sandbox, toolchain

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
# In the order in which a user meets them, which leaves each the runs that it speaks of.
TOUR = ["README.md", "docs/install.md", "docs/commands.md", "docs/matrix.md", "docs/builds.md", "docs/results.md",
        "docs/nightly.md", "docs/machines.md", "docs/security.md", "docs/performance.md", "docs/architecture.md"]
# These make cusweep itself: .ci/run and test_packages.py do what they do. A benchmark is no test.
MAKING = ("./bootstrap ", "sudo cmake --install ", "tests/bench/")
# The project's second release breaks sm_70, which the first built.
REGRESSED = ("cusweep diff v1.1.0 v1.2.0", "cusweep gate cusweep.yaml --ref v1.2.0 --against")


def commands(page):
    blocks = re.findall(r"^```sh\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)
    return [line for block in blocks for line in block.splitlines() if not line.startswith(MAKING)]


def two_releases(project):
    need_sandbox()
    toolchain("gcc-12"), toolchain("cuda-12.4")
    project.write({**SOURCES, "Makefile": "app:\n\tnvcc kernel.cu main.cpp -o app\n", "build.log": "a.c:1:1: error: no\n"})
    project.commit()
    project.git("tag", "v1.1.0")
    project.write({"kernel.cu": KERNEL + "#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800\n#error too old\n#endif\n"}).commit()
    project.git("tag", "v1.2.0")
    return yaml.safe_dump({
        "source": ".", "check": {"gpu": USE_GPU + "./app"}, "allow-failure": {"gencode": "sm_70"}, "slurm": {"poll": "1s"},
        "toolchains": {"cuda": {"12.4": toolchain("cuda-12.4")}},
        "matrix": {"gcc": "12", "cuda": "12.4", "gencode": ["sm_70", "sm_80"]}})


def type_in(line, project, env):
    env = {**env, "PATH": f"{pathlib.Path(BINARY).parent}:{env['PATH']}", "REPRO_NVCC": toolchain("cuda-12.4")}
    done = subprocess.run(["sh", "-c", line], cwd=project.source, env=env, capture_output=True, text=True)
    expected = [1] if line.startswith(REGRESSED) else [0, 3] if line.startswith("cusweep doctor") else [0]
    assert done.returncode in expected and "Sanitizer" not in done.stderr, f"{line}\n{done.stdout}{done.stderr}"


@pytest.mark.heavy
def test_every_command_runs_as_written(project, gpus, cluster):
    assert {ROOT / page for page in TOUR} == set(PAGES) - {ROOT / "CHANGELOG.md"}
    ours = two_releases(project)
    matrix = project.source / "cusweep.yaml"
    env = gpus(70, 80, env=cluster.env)
    matrix.write_text(ours)
    type_in("cusweep run cusweep.yaml --ref v1.1.0", project, env)
    for line in [line for page in TOUR for line in commands(page)]:
        if line.startswith("cusweep init"):
            matrix.unlink()
            type_in(line, project, env)
            assert matrix.exists()
            # The rest of the manual speaks of these cells.
            matrix.write_text(ours)
        elif line.startswith("cusweep export --artifacts"):
            type_in("cusweep run cusweep.yaml --rebuild", project, gpus(env=cluster.env))
            type_in(line, project, env)
        else:
            type_in(line, project, env)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    text = re.sub(r"(?s)```.*?```", "", page.read_text())
    for target, _, anchor in (link.partition("#") for link in re.findall(r"\]\((?!https?:)([^)]+)\)", text)):
        path = pathlib.Path(os.path.normpath(page.parent / target)) if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
