"""`gc`. Most builds here fail at once: such a verdict is stored and reused like any other."""
import contextlib
import fcntl
import json
import os
import shutil
import sqlite3
import subprocess

import pytest

from sweeping import BINARY, PLAIN_BUILD, ROOT, SOURCES, Project

CELL = "gcc12-cuda12.4-sm_80"
THEIRS = ["notes.txt", "writer", "work/notes.txt", "work/2026-12/a", "logs/notes/mine.txt", "logs/1/mine.log", "logs/2026/run.json",
          f"logs/3/{CELL}.log.bak", "artifacts/7.tar", "artifacts/2", "artifacts/3/model.pack", "cache/ccache/0/old", "cache/mine",
          "mirrors/mine.git/HEAD", "mirrors/mine.removed", "slurm/task", "site/CNAME", "site/logs/1-mine.txt",
          "site/projects/matrix/notes.html"]
FAILING = "cat padding; echo \"a.c:1:1: error: $(cat night)\"; exit 1"


def sql(project, statement):
    with contextlib.closing(sqlite3.connect(project.state / "results.db")) as database, database:
        return database.execute(statement).fetchall()


def gc(project, *words):
    done = project.call("gc", "--format", "json", *words)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def numbers(runs):
    return [run["run"] for run in runs]


def live(project):
    return [run for run, in sql(project, "SELECT id FROM runs WHERE purpose != 'pruned'")]


def night(project, name, *words):
    project.write({"night": name}).commit(name)
    return project.run(*words)


def files(project):
    return {str(path.relative_to(project.state)): path.stat().st_size for path in project.state.rglob("*")
            if path.is_file() and not path.name.startswith("results.db-")}


def disk_usage(project):
    return int(subprocess.check_output(["du", "-sB1", project.state]).split()[0])


def assert_whole(project, runs):
    assert sql(project, "PRAGMA integrity_check") == [("ok",)] and sql(project, "PRAGMA foreign_key_check") == []
    for run in runs:
        document = project.results("--run", str(run)).document
        for cell in document["cells"]:
            assert cell["evidence"] in project.log(cell)
            assert cell["build"] in [build["id"] for build in document["builds"]]


@pytest.fixture(scope="module")
def week(tmp_path_factory):
    """Run 2 is of a tag, and runs 5 and 6 reuse run 4."""
    project = Project(tmp_path_factory.mktemp("gc") / "project")
    project.write({"padding": ("-" * 99 + "\n") * 2000}).matrix(build={"command": FAILING})
    night(project, "one")
    night(project, "two")
    project.git("tag", "first")
    night(project, "three")
    night(project, "four")
    assert [project.run().cell["reused_from"] for _ in range(2)] == [4, 4]
    shutil.copytree(project.state, project.folder / "saved")
    return project


def restore(project):
    shutil.rmtree(project.state)
    shutil.copytree(project.folder / "saved", project.state)
    return project


@pytest.fixture
def swept(week):
    return restore(week)


def test_without_a_limit_only_leftovers_go(swept):
    before = files(swept)
    junk = ["work/1-1.cusweep-work/w/src/big.o", f"logs/7/0123456789-{CELL}.log", f"artifacts/7/{CELL}.pack",
            "mirrors/gone-0123456789abcdef.git/HEAD"]
    theirs = [*THEIRS, f"artifacts/1/{CELL}.pack"]
    for name in junk + theirs:
        (swept.state / name).parent.mkdir(parents=True, exist_ok=True)
        (swept.state / name).write_text("x")
    assert gc(swept)["removed"] == []
    assert {name for name in files(swept) if not name.endswith(".lock")} == {
        name for name in [*before, *theirs] if not name.endswith(".lock")}
    assert live(swept) == [1, 2, 3, 4, 5, 6]


def test_the_users_files_stay_whatever_the_limits(swept):
    for name in THEIRS:
        (swept.state / name).parent.mkdir(parents=True, exist_ok=True)
        (swept.state / name).write_text("mine")
        os.utime(swept.state / name, (0, 0))
    swept.run()
    assert numbers(gc(swept, "--older-than", "0s", "--max-size", "1K")["removed"]) == [1, 3, 4, 5, 6]
    assert {name: (swept.state / name).read_text() for name in THEIRS} == dict.fromkeys(THEIRS, "mine")
    assert os.listdir(swept.state / "logs/1") == ["mine.log"]


def test_the_nights_of_a_tagged_commit_do_not_pile_up(project):
    project.write({"padding": ""}).matrix({"gencode": ["sm_80", "sm_90"]}, build={"command": FAILING})
    night(project, "one", "--isolate")
    project.git("tag", "v1")
    for words in [[], [], ["--only", CELL]]:
        project.run(*words)
    night(project, "two")
    gates = [["gate", "matrix.json", "--ref", "v1", *words] for words in [[], ["--isolate"]]]
    rulings = [project.call(*words).stdout for words in gates]
    assert numbers(gc(project, "--keep", "1")["removed"]) == [2]
    assert [project.call(*words).stdout for words in gates] == rulings and "fail" in rulings[0]


def test_tags_and_what_is_reused_outlive_the_count(swept):
    latest = swept.results().document
    before = files(swept)
    foreseen = gc(swept, "--keep", "1", "--dry-run")
    assert files(swept) == before and live(swept) == [1, 2, 3, 4, 5, 6]
    done = gc(swept, "--keep", "1")
    assert done["removed"] == foreseen["removed"] and numbers(done["removed"]) == [1, 3, 4, 5]
    assert [(run["run"], run["why"]) for run in done["kept"]] == [(2, "the tag first")]
    assert sorted(os.listdir(swept.state / "logs")) == ["2", "4", "6"]
    assert sorted(path.name for path in (swept.state / "site").rglob("run-*.html")) == ["run-2.html", "run-6.html"]
    assert {**swept.results().document, "changes": None} == {**latest, "changes": None}
    assert "removed by `cusweep gc`" in swept.call("results", "--run", "4").stderr
    assert_whole(swept, [2, 6])
    assert "error: four" in swept.call("repro", CELL, input="cusweep-build").stdout
    again = swept.run()
    assert (again.cell["reused_from"], again.document["effort"]["builds"]) == (4, 0)
    # Once nothing reuses it, the rest of run 4 goes too.
    swept.run("--rebuild")
    gc(swept, "--keep", "1")
    assert sql(swept, "SELECT id FROM runs") == [(2,), (8,)]
    assert sorted(os.listdir(swept.state / "logs")) == ["2", "8"]


def test_age_removes_bisect_runs_and_idle_cache_files_too(swept):
    sql(swept, "UPDATE runs SET started_at = strftime('%Y-%m-%dT%H:%M:%SZ', 'now', (id - 7) || ' days')")
    sql(swept, "UPDATE runs SET purpose = 'bisect' WHERE id = 3")
    cache = swept.state / "cache" / "0123456789abcdef" / "ccache"
    cache.mkdir(parents=True)
    for name in ["idle", "used"]:
        (cache / name).write_text("x")
    os.utime(cache / "idle", (0, 0))
    assert numbers(gc(swept, "--older-than", "3.5 days")["removed"]) == [1, 3]
    assert os.listdir(cache) == ["used"]
    assert numbers(gc(swept, "--older-than", "1h")["kept"]) == [2, 6] == live(swept)


def test_size_takes_the_cache_first_and_then_the_oldest_runs(swept):
    gc(swept)
    results = disk_usage(swept)
    cache = swept.state / "cache" / "0123456789abcdef"
    cache.mkdir(parents=True)
    for age, name in enumerate(["old", "new"]):
        (cache / name).write_bytes(os.urandom(1 << 20))
        os.utime(cache / name, (age, age))
    assert gc(swept, "--max-size", f"{results + (3 << 19)}B")["removed"] == []
    assert os.listdir(cache) == ["new"]
    limit = results - 150_000
    done = gc(swept, "--max-size", f"{limit}B")
    assert numbers(done["removed"]) == [1] and done["fits"] and disk_usage(swept) <= limit
    done = swept.call("gc", "--max-size", "1K")
    assert done.returncode == 0 and "more than --max-size" in done.stderr and live(swept) == [2, 3, 4, 5, 6]


def test_size_spares_an_older_run_that_frees_too_little_to_matter(swept):
    (swept.state / f"logs/3/{CELL}.log").write_bytes(os.urandom(4 << 20))
    gc(swept)
    done = gc(swept, "--max-size", f"{disk_usage(swept) - (2 << 20)}B")
    assert numbers(done["removed"]) == [3] and done["fits"]


def test_a_night_without_an_answer_does_not_cost_the_verdicts_before_it(swept):
    matrix = json.loads((swept.folder / "matrix.json").read_text())
    (swept.folder / "broken.json").write_text(json.dumps({**matrix, "name": "matrix", "toolchains": {"gcc": {"12": "/none"}}}))
    (swept.folder / "other.json").write_text(json.dumps(matrix))
    assert swept.run(matrix="broken.json").cell["verdict"] == "error"
    for _ in range(2):
        swept.run(matrix="other.json")
    assert numbers(gc(swept, "--keep", "1", "--name", "other")["removed"]) == [8]
    assert {run["run"]: run["why"] for run in gc(swept, "--keep", "1")["kept"]}[6] == "the last verdict of a cell"
    assert live(swept) == [2, 6, 7, 9]


def test_no_older_verdict_comes_back(project):
    """A pass that a later run refuted must not be recalled when that run is removed."""
    project.write({**SOURCES, "night": "one"}).commit()
    project.git("tag", "first")
    project.matrix(build={"command": f"[ $CUSWEEP_JOBS = 1 ] || exit 1; {PLAIN_BUILD}"})
    assert project.run("-j1").cell["verdict"] == "pass"
    project.git("commit", "--allow-empty", "-qm", "The same files")
    assert project.run("-j2", "--rebuild").cell["verdict"] == "fail"
    night(project, "two", "-j2")
    assert numbers(gc(project, "--keep", "1")["removed"]) == [2]
    again = project.run("--ref", "first").cell
    assert (again["verdict"], again["reused_from"], again["flaky"]) == ("fail", 2, True)


def test_a_removed_run_can_be_imported_again(swept, tmp_path):
    """Run 4 leaves rows behind, which later runs reuse, and the imported run leaves none."""
    bundle = str(tmp_path / "four.bundle")
    assert swept.call("export", "--run", "4", "--out", bundle).returncode == 0
    for number in [7, 9]:
        gc(swept, "--keep", "1")
        assert [run for run, in sql(swept, "SELECT run FROM parts ORDER BY run")] == live(swept)
        assert sorted(map(int, os.listdir(swept.state / "logs"))) == [2, 4, number - 1]
        assert "removed by" in swept.call("export", "--run", "4", "--out", bundle + "2").stderr
        done = swept.call("import", bundle)
        assert f"run {number}: 1 cell imported" in done.stderr
        assert_whole(swept, [number])
        assert f"run {number} was imported" in swept.call("repro", CELL).stderr
        assert "error: four" in swept.call("repro", CELL, "matrix.json", input="cusweep-build").stdout
        assert swept.run().cell["reused_from"] == 4


def on_a_full_disk(project, saved, *words):
    script = """mount -t tmpfs -o size=4m none .cusweep
                cp -a "$0"/. .cusweep && mkdir -p .cusweep/cache/0123456789abcdef
                cat /dev/zero >.cusweep/cache/0123456789abcdef/ballast || true
                TMPDIR=$PWD/.cusweep "$@" && du -sk .cusweep >&2"""
    private = ["unshare", "--mount", *(["--map-root-user"] if os.geteuid() else [])]
    if subprocess.run([*private, "mount", "-t", "tmpfs", "none", project.state], capture_output=True).returncode != 0:
        pytest.skip("needs the right to mount a tmpfs")
    return subprocess.run([*private, "sh", "-ec", script, saved, BINARY, *words], cwd=project.folder, capture_output=True, text=True)


def test_it_works_on_a_full_disk(swept):
    done = on_a_full_disk(swept, "saved", "gc", "--keep", "1", "--format", "json")
    assert done.returncode == 0 and "the disk is full" in done.stderr, done.stderr
    assert numbers(json.loads(done.stdout)["removed"]) == [1, 3, 4, 5] and int(done.stderr.split()[-2]) < 2048


def test_a_full_disk_can_be_read(swept):
    for words in [["results"], ["log", CELL], ["diff"], ["export", "--out", "full.bundle"], ["report", "--out", "full"]]:
        done = on_a_full_disk(swept, "saved", *words)
        assert (done.returncode, done.stdout) == (0, swept.call(*words).stdout), done.stderr
    done = on_a_full_disk(swept, ROOT / "tests/fixtures/state-1/state", "results", "--format", "json")
    assert done.returncode == 0 and json.loads(done.stdout)["run"] == 3, done.stderr


def test_it_may_be_killed_at_any_change(swept):
    if not shutil.which("strace"):
        pytest.skip("needs strace")
    gc(swept, "--keep", "1")
    expected = set(files(swept))
    step = 1 if os.environ.get("CUSWEEP_LONG") else 9
    kills = 0
    for calls in ["unlink,unlinkat", "fsync,fdatasync", "rename,renameat,renameat2"]:
        for nth in range(1, 1000, step):
            restore(swept)
            done = subprocess.run(["strace", "-o", "/dev/null", "-e", f"trace={calls}", "-e",
                                   f"inject={calls}:signal=KILL:when={nth}", BINARY, "gc", "--keep", "1"],
                                  cwd=swept.folder, capture_output=True, text=True,
                                  env={**os.environ, "ASAN_OPTIONS": "detect_leaks=0"})
            if "PTRACE" in done.stderr:
                pytest.skip("strace may not trace here")
            if done.returncode == 0:
                break
            assert done.returncode == -9, done.stderr
            kills += 1
            assert live(swept) in ([1, 2, 3, 4, 5, 6], [2, 6])
            assert_whole(swept, [live(swept)[0], 6])
            gc(swept, "--keep", "1")
            assert set(files(swept)) == expected
    assert kills >= 3


def test_bad_input_removes_nothing(swept, tmp_path):
    for words, complaint in [(["--older-than", "6m"], "such as 90d"), (["--older-than", "90"], "such as 90d"),
                             (["--older-than=-1d"], "such as 90d"), (["--max-size", "10"], "such as 10G"),
                             (["--max-size", "1.2.3G"], "such as 10G"), (["--keep", "0"], "from 1 up"),
                             (["--keep", "1", "--name", "none"], "the names are matrix")]:
        done = swept.call("gc", *words)
        assert done.returncode == 2 and complaint in done.stderr
    with open(swept.state / "lock") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        done = swept.call("gc", "--keep", "1")
        assert done.returncode == 3 and "--wait" in done.stderr
    assert live(swept) == [1, 2, 3, 4, 5, 6]
    (tmp_path / "work").mkdir()
    assert swept.call("gc", "--state", str(tmp_path)).returncode == 3 and os.listdir(tmp_path) == ["work"]
