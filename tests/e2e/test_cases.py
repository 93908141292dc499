"""The small projects of ../shared/cases, where that folder is there."""
import shutil

import pytest
from sweeping import PASS, ROOT, Project, need_conda

CASES = ROOT.parent / "shared" / "cases"
pytestmark = [pytest.mark.heavy, pytest.mark.skipif(not CASES.is_dir(), reason="needs ../shared/cases")]


def copy_of(name, folder):
    need_conda()
    project = Project(folder / "project")
    shutil.copytree(CASES / name, project.source, dirs_exist_ok=True, copy_function=shutil.copyfile)
    project.commit()
    return project


@pytest.mark.parametrize("name, target, expected", [
    ("source-by-target", "sm_80", ("fail", "link-error")),
    ("arch-list", "sm_75", ("fail", "arch-feature-missing")),
    ("probe-left", "sm_80", ("unproven", "no-device-code")),
    ("options-file", "sm_80", ("unproven", "wrong-target")),
    ("family-target", "sm_100f", ("fail", "source-error")),
    ("native", "sm_80", PASS),
    ("driver-stub", "sm_80", PASS),
])
def test_the_verdict_and_the_gate(tmp_path, name, target, expected):
    project = copy_of(name, tmp_path)
    outcomes = project.run(matrix="source/cusweep.yaml").outcomes
    assert [found for cell, found in outcomes.items() if cell.endswith(target)] == [expected]
    assert project.call("gate", "source/cusweep.yaml").returncode == (0 if expected == PASS else 1)
