"""Each project and each branch has a history of its own. Every build fails at once, or leaves no device code."""
import json
import shutil
import sqlite3

import pytest
from nights import HIGH, RECORD, Nights, moved
from sweeping import ROOT, Project, toolchain

SCRIPT = "#!/bin/sh\ntest ! -e broken || { echo 'main.c:1:1: error: broken'; exit 1; }\n"
MATRIX = {"source": ".", "build": {"command": "./build.sh"}, "matrix": {"gcc": 12, "cuda": "12.4", "gencode": 80}}


class Shared(Project):
    """One state for the unnamed files of several checkouts."""

    def __init__(self, folder):
        super().__init__(folder)
        for name in ["gcc-12", "cuda-12.4"]:
            toolchain(name)

    def checkout(self, path, text, origin=None, repository=True):
        place = self.folder / path
        place.mkdir(parents=True)
        for name, content in {"cusweep.yaml": json.dumps(MATRIX), "build.sh": SCRIPT, "README": text}.items():
            (place / name).write_text(content)
        (place / "build.sh").chmod(0o755)
        if repository:
            self.commit(cwd=place)
        if origin:
            self.git("remote", "add", "origin", origin, cwd=place)
        return place

    def name_of(self, place, *words):
        done = self.call("run", str(place / "cusweep.yaml"), "--format", "json", *words)
        assert done.returncode == 1, done.stderr
        return json.loads(done.stdout)["name"]

    def collect(self):
        return [run["run"] for run in json.loads(self.call("gc", "--keep", "1", "--format", "json").stdout)["removed"]]

    def make_older(self):
        """The same runs in a database of format 5."""
        path = self.state / "results.db"
        path.rename(self.folder / "newer.db")
        database = sqlite3.connect(path)
        for script in sorted((ROOT / "schemas/migrations").iterdir())[:5]:
            database.executescript(script.read_text())
        database.execute("ATTACH ? AS newer", [str(self.folder / "newer.db")])
        for table in ["runs", "builds", "cells", "parts"]:
            columns = ", ".join(row[1] for row in database.execute(f"PRAGMA main.table_info({table})"))
            database.execute(f"INSERT INTO main.{table} ({columns}) SELECT {columns} FROM newer.{table}")
        database.executescript("UPDATE main.runs SET name = 'cusweep'; PRAGMA main.user_version = 5")
        database.close()


@pytest.fixture
def shared(tmp_path):
    return Shared(tmp_path / "sweeps")


def test_two_projects_keep_apart_and_each_keeps_its_history(shared):
    one, other = shared.checkout("a/ops", "one"), shared.checkout("b/ops", "other")
    assert [shared.name_of(one), shared.name_of(other)] == ["cusweep", "cusweep-ops"]
    assert shared.results().document["changes"] is None and shared.collect() == []
    shared.git("clone", "-q", str(one), str(shared.folder / "clone"))
    assert shared.name_of(shared.folder / "clone") == "cusweep"
    assert shared.name_of(other.rename(shared.folder / "moved")) == "cusweep-ops"
    assert shared.collect() == [1, 2]
    # A runner checks out a third project where one of those lay.
    shutil.rmtree(shared.folder / "moved")
    assert shared.name_of(shared.checkout("moved", "third")) == "cusweep-moved"


@pytest.mark.heavy
def test_runners_are_known_by_their_origin_and_folders_by_their_name(shared):
    places = [shared.checkout("job-1", "one", "https://ada:hunter2@example.org/ada/ops.git"),
              shared.checkout("job-2", "one, later", "git@example.org:ada/ops"),
              shared.checkout("job-3", "one", "https://example.org/fork/ops"),
              shared.checkout("plain", "", repository=False)]
    assert [shared.name_of(place) for place in places] == ["cusweep", "cusweep", "cusweep-ops", "cusweep-plain"]
    (shared.folder / "below").mkdir()
    assert shared.name_of(places[3].rename(shared.folder / "below/plain")) == "cusweep-plain"
    assert b"hunter2" not in (shared.state / "results.db").read_bytes()


def test_an_older_state_that_mixed_two_projects_is_sorted_out(shared):
    one, other = shared.checkout("one", "one"), shared.checkout("other", "other")
    for place in [one, other]:
        shared.name_of(place)
    shared.make_older()
    assert shared.collect() == []
    assert [shared.name_of(other), shared.name_of(one)] == ["cusweep", "cusweep-one"]
    assert shared.results().document["changes"]["old"]["run"] == 1
    assert shared.collect() == [1, 2]


@pytest.mark.heavy
def test_bundles_join_the_history_of_their_project_and_branch(shared):
    one, other = shared.checkout("one", "one"), shared.checkout("other", "other")
    shutil.copytree(other, shared.folder / "elsewhere")
    shared.git("checkout", "-qb", "topic", cwd=other)
    (other / "broken").touch()
    shared.commit(cwd=other)
    shared.git("checkout", "-q", "-", cwd=other)
    found = []
    for number, (place, words) in enumerate([(one, []), (other, []), (shared.folder / "elsewhere", []), (other, ["--ref", "topic"])]):
        assert shared.name_of(place, "--state", f"machine-{number}", *words) == "cusweep"
        shared.call("export", "--state", f"machine-{number}", "--out", "part.bundle")
        run = json.loads(shared.call("import", "part.bundle", "--format", "json").stdout)
        found.append((run["name"], run["branch"]))
    assert found == [("cusweep", None), ("cusweep-other", None), ("cusweep-other", None), ("cusweep-other", "topic")]
    assert json.loads((shared.state / "site/results.json").read_text())["run"] == 3


@pytest.mark.heavy
def test_an_older_state_learns_which_ref_is_the_files_own(shared):
    place = shared.checkout("ops", "one")
    (place / "cusweep.yaml").write_text(json.dumps({**MATRIX, "source": {"url": ".", "ref": "develop"}}))
    shared.git("branch", "develop", cwd=place)
    shared.commit(cwd=place)
    for words in [[], ["--ref", "HEAD"], ["--worktree"]]:
        shared.name_of(place, *words)
    shared.make_older()
    assert [shared.results("--run", run).document["branch"] for run in "123"] == ["develop", None, "working tree"]
    shared.name_of(place)
    assert [shared.results("--run", run).document["branch"] for run in "12"] == [None, "HEAD"]
    assert shared.results().document["changes"]["old"]["run"] == 1


def front(project):
    return json.loads((project.state / "site/results.json").read_text())["run"]


def test_another_ref_takes_over_nothing(project):
    nights = Nights(project, notify=RECORD)
    project.git("checkout", "-qb", "topic")
    nights.change(add=["broken"])
    project.git("checkout", "-q", nights.branch)
    assert project.run().code == 0
    badge = (project.state / "site/badge.svg").read_text()

    topic = project.run("--ref", "refs/heads/topic")
    assert (topic.document["branch"], moved(topic.document["changes"])) == ("topic", {"regressed": [HIGH]})
    assert "site/projects/matrix/run-2.html" in topic.stderr and (project.state / "site/projects/matrix/run-2.html").exists()
    assert moved(project.run("--ref", "topic").document["changes"]) == {}
    project.write({"broken": ""})
    assert project.run("--worktree").document["branch"] == "working tree"
    (project.source / "broken").unlink()
    assert nights.told() is None and nights.ask("diff")[1]["new"]["run"] == 1 and project.results().document["run"] == 4
    for words in [["report"], ["gc", "--keep", "1"]]:
        assert project.call(*words).returncode == 0
        assert front(project) == 1 and (project.state / "site/badge.svg").read_text() == badge

    tip = project.run("--ref", nights.first).document
    assert (tip["branch"], tip["changes"]["old"]["run"], moved(tip["changes"]), front(project)) == (None, 1, {}, 5)
    assert nights.told() is None


@pytest.mark.heavy
def test_a_first_bad_commit_stays_on_its_branch(project):
    nights = Nights(project)
    project.git("branch", "old")
    project.run()
    guilty = nights.change(add=["broken"])
    assert project.run("--bisect").cell["first_bad"]["commit"] == guilty
    assert project.run("--ref", "old").code == 0
    project.git("checkout", "-qb", "topic", "old")
    nights.change(files={"build.sh": "#!/bin/sh\nexit 1\n"})
    project.git("checkout", "-q", nights.branch)
    assert project.run("--ref", "topic").cell["first_bad"] is None
    assert project.run().cell["first_bad"]["commit"] == guilty


def test_every_change_of_a_verdict_is_told(project):
    """At first the file's own ref has no run, so the other stands for the matrix."""
    nights = Nights(project, ["sm_80", "sm_90"], notify=RECORD)
    nights.change(files={"build.sh": SCRIPT})
    nights.change(add=["broken"])
    project.run("--ref", "HEAD~1", "--only", HIGH)
    assert front(project) == 1 and nights.told()[0]["old"] is None
    assert project.run("--only", HIGH).cells[HIGH]["verdict"] == "fail" and nights.told()[0]["old"] is None
    nights.change(remove=["broken"])
    project.run()
    document, summary = nights.told()
    assert moved(document) == nights.diff() == {"changed": [HIGH, "gcc12-cuda12.4-sm_90"]}
    assert "was fail" in summary and "2 cells have another verdict" in summary
