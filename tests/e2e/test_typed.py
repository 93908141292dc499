"""Matrix files as people type and save them."""
import json

import pytest

CLEAN = """source: source
matrix:
  gcc: [12]
  cuda: [12.4]
  gencode: [sm_75, sm_80, sm_90+compute_90]
"""
TARGETS = "[sm_75, sm_80, sm_90+compute_90]"


def typed(old, new):
    assert old in CLEAN
    return CLEAN.replace(old, new).encode()


def plan(project, content):
    (project.folder / "m.yaml").write_bytes(content)
    return project.call("plan", "m.yaml", "--format", "json")


def cells(project, content):
    done = plan(project, content)
    assert done.returncode == 0, done.stderr
    return [(cell["id"], cell["axes"]) for cell in json.loads(done.stdout)["cells"]]


SAME = {
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 from Notepad": ("\ufeff" + CLEAN.replace("\n", "\r\n")).encode("utf-16-be"),
    "crlf": typed("\n", "\r\n"),
    "anchor and merge key": typed("  gcc: [12]\n  cuda: [12.4]\n", "  <<: &tools {gcc: [&v 12, *v], cuda: [12.4]}\n"),
    "a scalar for a list": typed("[12]", "12"),
    "gcc-12": typed("[12]", "[gcc-12]"),
    "v12.4": typed("12.4", "v12.4"),
    "12.4.1": typed("12.4", "12.4.1"),
    "cu124": typed("12.4", "cu124"),
    "torch's list": typed(TARGETS, '"7.5;8.0 9.0+PTX"'),
    "letter case": typed(TARGETS, "[SM_75, Sm_80, 9.0+ptx]").replace(b"cuda:", b"CUDA:").replace(b"matrix", b"Matrix"),
    "repeated values": typed(TARGETS, "[75, 7.5, 80, sm_75, 9.0+PTX]").replace(b"[12]", b"[12, g++-12]"),
}


@pytest.mark.parametrize("name", SAME)
def test_it_means_what_the_clean_file_does(project, name):
    expected = [f"gcc12-cuda12.4-{target}" for target in ["sm_75", "sm_80", "sm_90+compute_90"]]
    assert [cell for cell, _ in cells(project, SAME[name])] == expected


def test_a_family_stands_for_its_targets(project):
    assert cells(project, typed(TARGETS, "Ampere")) == cells(project, typed(TARGETS, "[8.0, 8.6]"))


@pytest.mark.parametrize("old, new, message", [
    ("  cuda: [12.4]\n", "\tcuda: [12.4]\n", "a tab indents this line"),
    ("  cuda: [12.4]\n", "  cuda: [12.4]\n  cuda: [12.9]\n", 'duplicate key "cuda"'),
    ("[12.4]", "12,4", "12.4"),
    ("[12.4]", "[12,4]", "12.4"),
])
def test_what_is_ambiguous_is_named(project, old, new, message):
    done = plan(project, typed(old, new))
    assert done.returncode == 2 and done.stderr.startswith("m.yaml:") and message in done.stderr
