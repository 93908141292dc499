"""What earlier releases offered and wrote. Add to these fixtures; never change what is in them."""
import json
import re
import shutil
import sqlite3

import pytest
from nights import HIGH, Nights
from sweeping import ROOT

FIXTURES = ROOT / "tests" / "fixtures"
INTERFACE = json.loads((FIXTURES / "interface.json").read_text())


def assert_holds(new, old, where):
    if isinstance(old, dict):
        for key in old:
            assert key in new, f"{where}.{key} is gone"
            assert_holds(new[key], old[key], f"{where}.{key}")
    elif isinstance(old, list):
        assert len(new) == len(old), where
        for index, item in enumerate(old):
            assert_holds(new[index], item, f"{where}[{index}]")
    else:
        assert new == old, where


@pytest.mark.parametrize("fixture", sorted(FIXTURES.glob("state-*")), ids=lambda path: path.name)
def test_an_older_state_opens_whole(project, fixture):
    shutil.copytree(fixture / "state", project.state)
    printed = sorted(fixture.glob("run-*.json"))
    for path in printed:
        old = json.loads(path.read_text())
        assert_holds(project.results("--run", str(old["run"])).document, old, path.name)
        for cell in filter(lambda cell: cell["log"], old["cells"]):
            assert project.call("log", cell["id"], "--run", str(old["run"])).stdout == (fixture / "state" / cell["log"]).read_text()
    assert json.loads(project.call("diff", "1", "2", "--format", "json").stdout)["regressed"] == ["gcc12-cuda13.0-sm_75"]
    for words in [["report"], ["export", "--out", "old.bundle"], ["gc"], ["results", "--format", "junit"]]:
        done = project.call(*words)
        assert done.returncode == 0, done.stderr
    Nights(project).change(add=["broken"])
    assert project.run().document["run"] > len(printed)
    with sqlite3.connect(project.state / "results.db") as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert database.execute("PRAGMA foreign_key_check").fetchall() == []


@pytest.mark.parametrize("command", INTERFACE["commands"])
def test_commands_keep_their_flags(project, command):
    done = project.call(command, "--help")
    options = done.stdout.split("Options:")[1].split("Examples:")[0]
    assert done.returncode == 0 and set(INTERFACE["commands"][command]) <= set(re.findall(r"[\w-]+", options))


def keys_of(value, path=""):
    if isinstance(value, dict):
        return {f"{path}.{key}" for key in value}.union(*(keys_of(item, f"{path}.{key}") for key, item in value.items()))
    return set().union(*(keys_of(item, f"{path}[]") for item in value)) if isinstance(value, list) else set()


def documents(project):
    nights = Nights(project)
    project.run()
    passed = project.results().document
    nights.change(add=["broken"])
    calls = [["run", "matrix.json"], ["plan", "matrix.json"], ["diff"], ["gate", "matrix.json"], ["gc", "--dry-run"], ["doctor"],
             ["bisect", "matrix.json", HIGH, "--good", nights.first], ["toolchains", "list"]]
    printed = {words[0]: nights.ask(*words)[1] for words in calls}
    printed["explain"] = nights.ask("explain", str(project.state / printed["run"]["cells"][0]["log"]))[1]
    return {**printed, "results": passed}


def test_documents_keep_their_keys(project):
    printed = documents(project)
    for command, keys in INTERFACE["json"].items():
        assert set(keys) - keys_of(printed[command]) == set(), command


def test_matrix_files_keep_their_keys(project):
    (project.folder / "m.json").write_text(json.dumps(INTERFACE["matrix"]))
    done = project.call("plan", "m.json")
    assert done.returncode == 0, done.stderr
