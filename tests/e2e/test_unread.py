"""An axis that nothing reads is refused before anything is built or published."""
import pytest

ABSENT = {"gcc": {"12": "./absent"}, "cuda": {"12.4": "./absent"}}
PLAIN = {"Makefile": "all:\n", "README.md": "It needs no PyTorch.\n"}


@pytest.mark.parametrize("axes", [{"std": [26]}, {"python": ["3.12"]}, {"torch": ["2.5"]}], ids=str)
def test_an_unread_axis_is_refused(project, axes):
    project.write(PLAIN).matrix(axes, install=False, toolchains=ABSENT)
    done = project.call("run", "matrix.json")
    assert done.returncode == 2
    assert "matrix.json:1:" in done.stderr and f'nothing reads the axis "{next(iter(axes))}"' in done.stderr
    assert not (project.state / "site").exists()


def test_a_project_that_names_torch_reads_that_axis(project):
    project.write({**PLAIN, "src/op.cu": "#include <ATen/ATen.h>\n"})
    run = project.matrix({"torch": ["2.5"], "python": ["3.12"]}, install=False, toolchains=ABSENT).run()
    assert run.cell["cause"] == "toolchain-unavailable"
