"""Many little builds in one sweep: each script is a value of the axis `case`."""
import os

import pytest
from sweeping import SOURCES, need_sandbox

# A script that exits with 0 and compiles nothing.
RAN = ("unproven", "no-device-code")
BLOCKED = ("error", "path-blocked")


@pytest.fixture(params=["sandbox", "no-sandbox"])
def mode(request):
    """The flag for a sweep with the sandbox, or without."""
    if request.param == "sandbox":
        need_sandbox()
        return "--require-sandbox"
    return "--no-sandbox"


def write_cases(project, scripts, axes=None, build=None, **keys):
    project.write({**SOURCES, **{f"{name}.sh": script for name, script in scripts.items()}})
    return project.matrix({"case": list(scripts), **(axes or {})},
                          build={"command": "sh -e ${matrix.case}.sh", **(build or {})}, **keys)


def by_case(run):
    return {cell["axes"]["case"]: cell for cell in run.cells.values()}


def sweep_cases(project, scripts, *flags, env=None, **keys):
    """The cell of each script. `env` is added to cusweep's own variables."""
    return by_case(write_cases(project, scripts, **keys).run(*flags, env={**os.environ, **(env or {})}))


def outcomes(cells):
    return {name: (cell["verdict"], cell["cause"]) for name, cell in cells.items()}


def quoted_line(project, cell):
    """The line of the stored log that the cell's `line` names."""
    return (project.state / cell["log"]).read_bytes().split(b"\n")[cell["line"] - 1].decode(errors="replace")
