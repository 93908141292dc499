"""A state folder that several hosts reach, or that cannot be written."""
import contextlib
import json
import os
import pathlib
import shutil
import signal
import sqlite3
import subprocess
import tempfile
import time

import pytest
from mounts import fuse_view, networked  # noqa: F401
from sweeping import BINARY, ROOT, SOURCES, Project, need_sandbox, wait_until


def prepare(project):
    """Its build waits for the file `go`."""
    script = f'#!/bin/sh\ntouch "{project.folder}/started"\nuntil [ -e "{project.folder}/go" ]; do sleep 0.1; done\n'
    return project.write({**SOURCES, "build.sh": script}).matrix(build={"command": "./build.sh"})


def sweep(project, *words):
    (project.folder / "go").touch()
    return project.run("--no-sandbox", *words)


def journal_mode(state):
    with contextlib.closing(sqlite3.connect(state / "results.db")) as database:
        return database.execute("PRAGMA journal_mode").fetchone()[0]


def snapshot(folder):
    return {path.name: path.read_bytes() for path in folder.glob("results.db*") if not path.name.endswith("-shm")}


def on_host(name, *words):
    need_sandbox()
    return ["bwrap", "--dev-bind", "/", "/", "--unshare-uts", "--hostname", name, "--", BINARY, *words]


def read_only(state, *words):
    need_sandbox()
    return subprocess.run(["bwrap", "--ro-bind", "/", "/", "--dev", "/dev", "--", BINARY, *words, "--state", state],
                          capture_output=True, text=True)


def test_the_journal_follows_the_file_system(networked, tmp_path):
    project = prepare(Project(tmp_path / "server" / "project"))
    sweep(project)
    assert journal_mode(project.state) == "wal"
    assert sweep(project, "--state", networked / "project" / ".cusweep").document["run"] == 2
    assert journal_mode(project.state) == "delete"
    assert {path.name for path in project.state.iterdir()}.isdisjoint({"results.db-wal", "results.db-shm", "writer"})


def test_one_host_writes_even_where_locks_do_not_reach(networked, tmp_path):
    project = prepare(Project(tmp_path / "server" / "project"))
    run = ["run", "matrix.json", "--no-sandbox"]
    first = project.start(*run, "--state", networked / "project" / ".cusweep")
    wait_until((project.folder / "started").exists, "the build has started")
    with fuse_view(tmp_path / "server", tmp_path / "second") as second:
        def elsewhere(*words):
            return subprocess.Popen(on_host("login2", *words), cwd=second / "project", stdout=subprocess.PIPE,
                                    stderr=subprocess.PIPE, text=True)

        refused = elsewhere(*run)
        assert f"a run on {os.uname().nodename} is using" in refused.communicate()[1] and refused.returncode == 3
        assert json.loads(elsewhere("results", "--format", "json").communicate()[0])["cells"][0]["verdict"] == "pending"
        patient = elsewhere(*run, "--wait", "--format", "json")
        assert "waiting for the run" in patient.stderr.readline()
        (project.folder / "go").touch()
        first.communicate()
        assert json.loads(patient.communicate()[0])["run"] == 2


def test_the_lease_of_a_silent_host_is_taken_over_and_that_host_then_stops(networked, tmp_path):
    project = prepare(Project(networked / "project"))
    sleeper = project.start("run", "matrix.json", "--no-sandbox")
    wait_until((project.folder / "started").exists, "the build has started")
    sleeper.send_signal(signal.SIGSTOP)
    try:
        os.utime(project.state / "writer", (time.time() - 600,) * 2)
        with fuse_view(tmp_path / "server", tmp_path / "second") as second:
            (project.folder / "other.json").write_text(json.dumps(
                {"source": "source", "build": {"command": "true"}, "matrix": {"gcc": 12, "cuda": "12.4", "gencode": 80}}))
            done = subprocess.run(on_host("login2", "run", "other.json", "--no-sandbox"), cwd=second / "project",
                                  capture_output=True, text=True)
        assert done.returncode == 1, done.stderr
    finally:
        sleeper.send_signal(signal.SIGCONT)
    assert "another host has taken over" in sleeper.communicate()[1] and sleeper.returncode == 3


def crash_after(state, script):
    """Leaves the script's changes in the WAL."""
    subprocess.run(["/usr/bin/python3", "-c", "import os, sqlite3, sys; db = sqlite3.connect(sys.argv[1]); "
                    "db.executescript(sys.argv[2]); os._exit(0)", state / "results.db", script], check=True)


@pytest.mark.parametrize("left", ["nothing", "wal", "wal and shm"])
def test_a_read_only_folder_can_be_read(tmp_path, left):
    project = prepare(Project(tmp_path / "what? 100%41 #1"))
    sweep(project)
    if left != "nothing":
        crash_after(project.state, "UPDATE runs SET name = 'renamed'")
    if left == "wal":
        (project.state / "results.db-shm").unlink()
    done = read_only(project.state, "results", "--format", "json")
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["name"] == ("matrix" if left == "nothing" else "renamed")
    assert "cusweep: build:" in read_only(project.state, "log", "gcc12-cuda12.4-sm_80").stdout


def as_user(number, state, *words):
    """The folders above pytest's own, and above the program, may be closed to that user."""
    if os.geteuid() != 0:
        pytest.skip("needs root, to be two users")
    with open(BINARY) as program:
        return subprocess.run([f"/proc/self/fd/{program.fileno()}", *words, "--state", state], user=number, group=number,
                              pass_fds=[program.fileno()], cwd="/", capture_output=True, text=True,
                              env={**os.environ, "ASAN_OPTIONS": "detect_leaks=0"})


@pytest.mark.parametrize("mode", [0o644, 0o666])
def test_another_users_reading_never_locks_the_owner_out(mode):
    owner, other = 60001, 60002
    with tempfile.TemporaryDirectory() as name:
        state = pathlib.Path(shutil.copytree(ROOT / "tests/fixtures/state-5/state", name, dirs_exist_ok=True))
        as_user(other, state, "--version")
        for path in [state, *state.rglob("*")]:
            os.chown(path, owner, owner)
        state.chmod(0o777)
        (state / "results.db").chmod(mode)
        for _ in ["in the older format", "in this one"]:
            before = snapshot(state), sorted(os.listdir(state))
            assert as_user(other, state, "results").returncode == 0
            assert (snapshot(state), sorted(os.listdir(state))) == before
            assert as_user(owner, state, "gc").returncode == 0
        with contextlib.closing(sqlite3.connect(state / "results.db")) as writer, writer:
            writer.executescript("UPDATE runs SET name = 'renamed'")
            assert "renamed" in as_user(other, state, "results").stdout
        # As the reader of another program leaves them.
        for ending in ["wal", "shm"]:
            (state / f"results.db-{ending}").touch(0o644)
            os.chown(state / f"results.db-{ending}", other, other)
        done = as_user(owner, state, "gc")
        assert done.returncode == 0, done.stderr


def test_a_read_only_folder_of_the_first_format_can_be_read(tmp_path):
    with contextlib.closing(sqlite3.connect(tmp_path / "results.db")) as database:
        database.executescript((ROOT / "schemas/migrations/0001_runs.sql").read_text() + """
            INSERT INTO runs (name, matrix, resume_key, source, axes, isolated, version)
            VALUES ('old', '', '', '{"url": "/x", "ref": "HEAD", "kind": "folder", "tree": "1"}',
                    '["gcc", "cuda", "gencode"]', 0, '0.1');
            INSERT INTO cells (run, position, id, axes, need, selected)
            VALUES (1, 0, 'gcc12-cuda12.4-sm_80', '{"gcc": "12", "cuda": "12.4", "gencode": "sm_80"}', 'default', 1);
            PRAGMA user_version = 1; PRAGMA journal_mode = WAL;""")
    done = read_only(tmp_path, "results", "--format", "json")
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["name"] == "old"


@pytest.mark.parametrize("fault, words", [("newer", "newer cusweep"), ("damaged", "left as it is")])
def test_a_refused_database_keeps_every_byte_and_its_wal(project, fault, words):
    sweep(prepare(project))
    with contextlib.closing(sqlite3.connect(project.state / "results.db")) as database:
        (offset,) = database.execute("SELECT (rootpage - 1) * page_size FROM sqlite_master, pragma_page_size "
                                     "WHERE name = 'cells_by_build'").fetchone()
    crash_after(project.state, "PRAGMA user_version = 999" if fault == "newer" else "UPDATE runs SET name = 'x'")
    if fault == "damaged":
        with open(project.state / "results.db", "r+b") as file:
            file.seek(offset)
            file.write(b"\xff" * 64)
    before = snapshot(project.state)
    assert before["results.db-wal"]
    for command in [("run", "matrix.json"), ("results",)]:
        done = project.call(*command)
        assert done.returncode == 3 and words in done.stderr
    assert snapshot(project.state) == before
