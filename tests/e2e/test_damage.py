"""A database that is damaged, or from a newer cusweep, is refused by every command and left as it is."""
import random
import shutil
import sqlite3

import pytest
from sabotage import SEED, Fault, Snapshot, for_each, sizes
from sweeping import Project

CELL = "gcc12-cuda12.4-sm_80"
PAGE = 4096
WRITERS = [["run", "matrix.json"], ["gc", "--keep", "1"], ["import", "run.bundle"],
           ["bisect", "matrix.json", CELL, "--good", "HEAD~1"]]
READERS = [["results"], ["log", CELL], ["report"], ["diff"], ["gate", "matrix.json"], ["repro", CELL, "--script"],
           ["export", "--out", "other.bundle"], ["plan", "matrix.json"]]


@pytest.fixture(scope="module")
def start(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("damage") / "project")
    project.matrix(build={"command": "true"})
    for night in ["one", "two"]:
        project.write({"night": night}).commit(night)
        project.run()
    assert project.call("export", "--out", "run.bundle").returncode == 0
    return project, Snapshot(project.state)


@pytest.fixture
def project(start):
    start[1].restore()
    return start[0]


def change_and_crash(project, statement):
    """Leaves the change in the write-ahead log, which closing the database would copy into it."""
    path, log = project.state / "results.db", project.state / "results.db-wal"
    database = sqlite3.connect(path, isolation_level=None)
    database.execute(statement)
    kept = path.read_bytes(), log.read_bytes()
    database.close()
    path.write_bytes(kept[0])
    log.write_bytes(kept[1])


def overwrite(project, offset, data):
    with open(project.state / "results.db", "r+b") as file:
        file.seek(offset)
        file.write(data)


def contents(project):
    paths = [*project.state.glob("results.db"), *project.state.glob("results.db-wal"), *project.state.glob("logs/*/*")]
    return {path: path.read_bytes() for path in paths if path.stat().st_size}


def assert_refused(project, commands, message):
    before = contents(project)
    for words in commands:
        done = project.call(*words)
        assert done.returncode == 3 and "results.db" in done.stderr and message in done.stderr, (words, done.stderr)
        assert contents(project) == before, f"{words} changed it"


def test_a_newer_database(project):
    change_and_crash(project, "PRAGMA user_version = 999")
    assert_refused(project, WRITERS + READERS, "use a newer cusweep")


def test_a_damaged_page_beside_a_log_that_was_not_copied_back(project):
    with sqlite3.connect(project.state / "results.db") as database:
        (page,) = database.execute("SELECT rootpage FROM sqlite_master WHERE name = 'cells_by_build'").fetchone()
    database.close()
    change_and_crash(project, "UPDATE runs SET wall_s = 1")
    overwrite(project, (page - 1) * PAGE, b"\xff" * PAGE)
    assert_refused(project, WRITERS + READERS, "left as it is")


@sizes(quick=2, heavy=20)
def test_each_page_is_overwritten_and_the_file_is_cut_at_each(start, size):
    project, snapshot = start
    snapshot.restore()
    path = project.state / "results.db"
    pages = path.stat().st_size // PAGE
    chance = random.Random(SEED)

    def trial(fault):
        snapshot.restore()
        if fault.call == "cut":
            path.write_bytes(path.read_bytes()[:fault.nth * PAGE + 100])
        else:
            overwrite(project, fault.nth * PAGE, bytes(PAGE) if fault.call == "zeros" else b"\xff" + chance.randbytes(PAGE - 1))
        assert_refused(project, [chance.choice(WRITERS), chance.choice(READERS)], "left as it is")
        return "refused"

    # The page that ends a long value has no structure that SQLite could check; see the next test.
    whole = path.read_bytes()
    checked = [page for page in range(pages) if any(whole[page * PAGE:page * PAGE + 4])]
    faults = [Fault(None, page, how, []) for page in checked for how in ["zeros", "noise", "cut"]]
    # SQLite fills a short last page with zeros, so a cut that takes only those loses nothing.
    for_each([fault for fault in faults if fault.call != "cut" or any(whole[fault.nth * PAGE + 100:])], size, trial)


def test_a_verdict_is_not_reused_where_the_record_of_what_it_read_is_damaged(project):
    with sqlite3.connect(project.state / "results.db") as database:
        database.execute("UPDATE readings SET parts = substr(parts, 1, 200) || zeroblob(200)")
    database.close()
    assert project.run().cell["reused_from"] is None


def test_moving_it_aside_starts_afresh(project):
    overwrite(project, 0, b"not a database")
    assert_refused(project, WRITERS[:1], "move it aside")
    shutil.move(project.state / "results.db", project.folder / "damaged.db")
    assert project.run().cell["verdict"] == "unproven"
