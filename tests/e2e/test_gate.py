"""gate: evidence for exactly this source, recipe and toolchain."""
import pytest
from nights import HIGH, LOW, NEEDS_SM_80, Nights

BOTH = ["sm_70", "sm_80"]


@pytest.mark.heavy
def test_each_block_is_settled_by_its_command(project):
    nights = Nights(project, BOTH)
    project.git("tag", "v1")
    nights.change(add=["broken"])
    project.run("--ref", "v1", "--only", LOW)
    assert nights.gate("--ref", "v1") == (3, {HIGH: "missing"})
    assert f"cusweep run matrix.json --ref v1 --only {HIGH}\n" in project.call("gate", "matrix.json", "--ref", "v1").stdout
    nights.settle()
    assert nights.gate("--ref", "v1") == nights.gate("--ref", "v1", "--isolate") == (0, {})

    nights.matrix(BOTH, build={"command": "./build.sh", "env": {"FAST": "1"}})
    assert nights.gate("--ref", "v1") == (3, {LOW: "stale", HIGH: "stale"})
    project.run("--ref", "v1")
    assert nights.gate("--ref", "v1") == (0, {})
    assert nights.gate("--ref", "v1", "--isolate") == (0, {})


def test_another_toolchain_makes_evidence_stale(project):
    nights = Nights(project)
    project.matrix({"cuda": ["12"]}, install=False, toolchains={"cuda": {"12": "./toolkit"}}, build={"command": "./build.sh"})
    cell = "gcc12-cuda12-sm_80"
    nights.link_toolkit("12.4")
    project.run()
    for version, reason in [("12.9", "now has 12.9"), (None, "not on this machine")]:
        nights.link_toolkit(version)
        assert nights.gate() == (3, {cell: "stale"}) and reason in nights.ruling["cells"][0]["text"]
    assert project.run().code == 3
    nights.link_toolkit("12.4")
    assert nights.gate() == (0, {})


@pytest.mark.heavy
def test_against_blocks_what_the_earlier_release_passed(project):
    nights = Nights(project, BOTH, **{"allow-failure": [{"gencode": "sm_70"}]})
    project.git("tag", "v1")
    nights.change(files={"kernel.cu": NEEDS_SM_80})
    project.run()
    assert nights.gate() == (0, {})
    unknown = project.call("gate", "matrix.json", "--against", "v1")
    assert unknown.returncode == 3 and "cusweep run matrix.json --ref v1" in unknown.stderr
    project.run("--ref", "v1", "--only", HIGH)
    assert nights.gate("--against", "v1") == (3, {LOW: "earlier"})
    nights.settle()
    assert nights.gate("--against", "v1") == (1, {LOW: "fail"})
    nights.matrix(["sm_80"])
    assert nights.gate() == (0, {}) and nights.gate("--against", "v1") == (3, {LOW: "gone"})


def test_refusals_proof_and_stage(project):
    nights = Nights(project)
    refused = "gcc12-cuda12.4-sm_120"
    keys = {"check": {"gpu": "true"}, "build": {"command": "./build.sh"}}
    nights.matrix(["sm_52", "sm_120"], **keys)
    project.run()
    old = "gcc12-cuda12.4-sm_52"
    assert nights.gate() == (3, {old: "stage"})
    assert nights.gate("--stage", "build") == nights.gate("--stage", "load") == (0, {})
    nights.matrix(["sm_52", "sm_120"], require=[{"gcc": "12"}], **keys)
    assert nights.gate("--stage", "build") == (1, {refused: "unsupported"})
    nights.matrix(["sm_120"], **keys)
    assert nights.gate() == (3, {}) and "no cell is required" in nights.ruling["text"]

    nights.matrix(build={"command": "true"})
    project.run()
    assert nights.gate() == (1, {HIGH: "unproven"})
    assert project.call("gate", "matrix.json", "--stage", "gpu").returncode == 2


def test_a_gate_before_the_first_run_leaves_a_state_that_a_run_takes(project):
    nights = Nights(project)
    nights.change(files={"Makefile": "all:\n\tnvcc -c kernel.cu\n"})
    nights.matrix(build={})
    assert nights.gate() == (3, {HIGH: "missing"})
    assert (project.state / ".gitignore").read_text() == "*\n"
    nights.settle()
    assert nights.gate() == (0, {})
