import os
import subprocess

import pytest

pytest.register_assert_rewrite("sweeping")

from sweeping import SEED, Project, lack_of_sandbox, without_sandbox  # noqa: E402


def pytest_report_header():
    return f"CUSWEEP_SEED={SEED}"


def pytest_runtest_setup(item):
    if item.get_closest_marker("long") and os.environ.get("CUSWEEP_LONG") != "1":
        pytest.skip("a long form: set CUSWEEP_LONG=1")


@pytest.fixture(scope="session", autouse=True)
def own_code_needs_no_sandbox():
    """Where bubblewrap cannot run, every test gives --no-sandbox, however it starts cusweep."""

    class Unsandboxed(subprocess.Popen):
        def __init__(self, args, *more, **options):
            super().__init__(without_sandbox(args) if isinstance(args, (list, tuple)) else args, *more, **options)

    with pytest.MonkeyPatch.context() as patch:
        if lack_of_sandbox():
            patch.setattr(subprocess, "Popen", Unsandboxed)
        yield


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "project")
