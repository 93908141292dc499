"""The commands that write are killed, and their calls fail, at every step. Each leaves the old state or the new."""
import hashlib
import json
import re
import shutil

import pytest
from sabotage import Snapshot, assert_explained, attempt, failures, for_each, no_fault, signals, sizes, tables, whole_database
from sweeping import KERNEL, ROOT, Project

CHANGES = "command @(write|remove|spawn) *"
CALLS = "command @(write *|remove *|spawn *|database *)"


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    """Three runs of two cells. The last reuses the verdicts of the second. A bundle holds another state's run."""
    project = Project(tmp_path_factory.mktemp("history") / "project")
    project.matrix({"gencode": ["sm_80", "sm_120"]}, build={"command": "cat night"})
    for night in ["one", "two"]:
        project.write({"night": night}).commit(night)
        project.run()
    project.run()
    project.write({"night": "three"}).commit("three")
    for words in [["run", "matrix.json"], ["export", "--out", "other.bundle"]]:
        project.call(*words, "--state", "other")
    return project


@pytest.fixture
def project(history, tmp_path):
    """A copy of the history's state and bundle."""
    project = Project(tmp_path / "project")
    shutil.copytree(history.state, project.state)
    shutil.copy(history.folder / "other.bundle", project.folder)
    return project


def digest(path):
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.exists() else "missing"


def files_in(folder):
    return {str(path.relative_to(folder)): digest(path) for path in folder.rglob("*") if path.is_file()}


def evidence(project):
    """Every row of the database, and every log that one of them names."""
    with whole_database(project.state) as database:
        rows = {name: [dict(row) for row in database.execute(f"SELECT * FROM {name}")] for name in tables(database)}
    for part in rows.get("parts", []):
        del part["origin"], part["outline"]  # drawn at random
    named = {row["log"] for table in rows.values() for row in table if row.get("log")}
    return {name: table for name, table in rows.items() if table}, {log: digest(project.state / log) for log in named}


def assert_site_is_whole(folder):
    """Pages may be old or new, but none is cut short or has a dead link."""
    paths = [path for path in folder.rglob("*") if ".cusweep-draft" not in path.parts]
    for page in (path for path in paths if path.suffix == ".html"):
        text = page.read_text()
        assert text.rstrip().endswith("</html>"), page
        for link in re.findall(r'(?:href|src)="([^"#?:]+)["#?]', re.sub(r"(?s)<script.*?</script>", "", text)):
            assert (page.parent / link).exists(), f"{page.name} links to {link}"
    for path in (path for path in paths if path.suffix == ".json"):
        json.loads(path.read_text())


def disturb(project, words, size, look=evidence, site=".cusweep/site"):
    """`look` gives what must be old or new after each fault, and new after the same command again."""
    site = project.folder / site
    (project.folder / "tmp").mkdir()
    start = Snapshot(project.folder)
    old = look(project)
    kills = signals(CHANGES, attempt(project, words, no_fault(CHANGES)).calls)
    start.restore()
    undisturbed = attempt(project, words, no_fault(CALLS))
    new, new_site = look(project), set(files_in(site))
    assert undisturbed.code == 0 and new != old, undisturbed.stderr

    def trial(fault):
        start.restore()
        done = attempt(project, words, fault)
        left = look(project)
        if done.code == 0:
            assert (left, done.stdout) == (new, undisturbed.stdout) or left == new and words[0] == "gc", "a false success"
        elif done.code != 137:
            assert_explained(done)
        assert left in (old, new), "neither the old state nor the new"
        assert_site_is_whole(site)
        again = project.call(*words)
        assert again.returncode == 0 and look(project) == new, again.stderr
        assert set(files_in(site)) == new_site
        return "missed" if not done.struck else "healed" if done.code == 0 else "old" if left == old else "new"

    for_each([*kills, *failures(CALLS, undisturbed.calls)], size, trial)


@sizes(quick=3, heavy=15)
def test_gc(project, size):
    disturb(project, ["gc", "--keep", "1"], size)


@sizes(quick=3, heavy=15)
def test_import(project, size):
    disturb(project, ["import", "other.bundle"], size)


@sizes(quick=2, heavy=8)
def test_export(project, size):
    disturb(project, ["export", "--out", "other.bundle"], size,
            lambda project: (evidence(project), digest(project.folder / "other.bundle")))


@sizes(quick=3, heavy=12)
def test_the_site(project, size):
    assert project.call("report", "--run", "1", "--out", "public").returncode == 0
    disturb(project, ["report", "--out", "public"], size, site="public",
            look=lambda project: (evidence(project), json.loads((project.folder / "public/results.json").read_text())))


@sizes(quick=3, heavy=12)
def test_the_migration_from_format_1(project, size):
    shutil.rmtree(project.state)
    shutil.copytree(ROOT / "tests/fixtures/state-1/state", project.state)

    def look(project):
        with whole_database(project.state) as database:
            return evidence(project), database.execute("PRAGMA user_version").fetchone()[0]

    # Not `results`, which reads an old format as it is when the disk is full.
    disturb(project, ["gc", "--dry-run", "--format", "json"], size, look)


@sizes(quick=0, heavy=4)
def test_a_regression_is_told_at_least_once_and_whole(tmp_path, size):
    project = Project(tmp_path / "project")
    told = project.folder / "told"
    project.write({"kernel.cu": KERNEL, "build.sh": "#!/bin/sh\nnvcc -c kernel.cu\n"}).commit()
    project.matrix(build={"command": "./build.sh"}, notify={"command": "cat > draft; mv draft told"}).run()
    project.write({"build.sh": "#!/bin/sh\n"}).commit()
    # The verdict is there to be reused, and has not been told.
    project.run("--no-notify")
    start = Snapshot(project.state)

    def calls(pattern):
        start.restore()
        return attempt(project, ["run", "matrix.json"], no_fault(pattern)).calls

    def after_the_sweep(faults):
        faults = list(faults)
        return faults[max(at for at, fault in enumerate(faults) if "/site/" in fault.call) + 1:]

    def trial(fault):
        start.restore()
        told.unlink(missing_ok=True)
        done = attempt(project, ["run", "matrix.json"], fault)
        at_once = told.exists()
        assert at_once or done.code == 137 or "notify" in done.stderr or done.code == 3, done.stderr
        assert project.call("run", "matrix.json").returncode == 1
        assert told.exists() and json.loads(told.read_text())["regressed"] == ["gcc12-cuda12.4-sm_80"]
        return "missed" if not done.struck else "told at once" if at_once else "told by the next run"

    for_each(after_the_sweep(signals(CHANGES, calls(CHANGES))) + after_the_sweep(failures(CALLS, calls(CALLS))), size, trial)
