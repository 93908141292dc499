"""Runs the real cusweep under tests/faults/saboteur.c, once for each fault of a list."""
import collections
import contextlib
import errno
import fnmatch
import os
import random
import shutil
import signal
import sqlite3
import subprocess
import tempfile
import time

import pytest
from sweeping import BINARY, ROOT, SEED

TOOLS = ROOT / "build-test" / "tests"
LONG = os.environ.get("CUSWEEP_LONG") == "1"
CANNOT_WATCH = 125

ERRORS = {"write": [errno.ENOSPC, errno.EIO], "remove": [errno.EIO], "read": [errno.EIO],
          "spawn": [errno.EAGAIN, errno.ENOMEM], "database": [errno.EIO]}

# `call` is the Nth that matched `pattern` in an undisturbed run; `options` are the saboteur's.
Fault = collections.namedtuple("Fault", "pattern nth call options")
Attempt = collections.namedtuple("Attempt", "code stdout stderr calls struck")


def sizes(quick, heavy):
    """How many of its faults a test tries in each suite. The long form tries them all."""
    few = [pytest.param(quick, id="few")] if quick else []
    many = pytest.param(heavy, id="many", marks=pytest.mark.heavy)
    return pytest.mark.parametrize("size", [pytest.param(None, id="all")] if LONG else [*few, many])


def assert_no_report(text):
    assert "Sanitizer" not in text and "runtime error:" not in text, text


def attempt(project, words, fault, **variables):
    """Runs one command to the end of its last descendant."""
    if not (TOOLS / "saboteur").exists():
        pytest.skip(f"needs {TOOLS}/saboteur, which `./bootstrap test` builds")
    trace = project.folder / "trace"
    temporary = project.folder / "tmp"
    temporary.mkdir(exist_ok=True)
    if fault.call and fault.call.startswith("command spawn fork"):
        variables["LSAN_OPTIONS"] = f"suppressions='{ROOT}/tests/faults/threads.supp':print_suppressions=0"
    done = subprocess.run(
        [TOOLS / "saboteur", "-o", trace, "-m", fault.pattern, "-n", str(fault.nth), *map(str, fault.options),
         BINARY, *words], cwd=project.folder, capture_output=True, text=True, errors="replace", timeout=1800,
        env={**os.environ, "TMPDIR": str(temporary), "LD_PRELOAD": str(TOOLS / "libstatements.so"),
             "ASAN_OPTIONS": "verify_asan_link_order=0:malloc_context_size=4", **variables})
    if done.returncode == CANNOT_WATCH:
        pytest.skip(f"needs seccomp's user notification: {done.stderr}")
    lines = [line.split(" ", 1) for line in trace.read_text(errors="replace").splitlines()]
    assert [call for mark, call in lines if mark == "survivor"] == [], "these did not end"
    assert_no_report(done.stderr)
    return Attempt(done.returncode, done.stdout, done.stderr, [call for _, call in lines],
                   next((call for mark, call in lines if mark == "struck"), None))


def no_fault(pattern):
    return Fault(pattern, 0, None, [])


def failures(pattern, calls):
    """Each call fails alone, and one in five also together with all that follow it."""
    chance = random.Random(SEED)
    for nth, call in enumerate(calls, 1):
        errors = ERRORS[call.split()[1]]
        yield Fault(pattern, nth, call, ["-e", chance.choice(errors)])
        if chance.randrange(5) == 0:
            yield Fault(pattern, nth, call, ["-e", chance.choice(errors), "-p"])


def signals(pattern, calls, numbers=(signal.SIGKILL,), options=()):
    return [Fault(pattern, nth, call, ["-s", int(numbers[nth % len(numbers)]), *options])
            for nth, call in enumerate(calls, 1)]


def for_each(faults, size, trial):
    """Tries a seeded sample, and fails with all that went wrong. `trial` returns a word for what happened."""
    chosen = [fault for fault in faults if fnmatch.fnmatchcase(fault.call, os.environ.get("CUSWEEP_CALLS_LIKE", "*"))]
    if not chosen and "CUSWEEP_CALLS_LIKE" in os.environ:
        pytest.skip("no call is like CUSWEEP_CALLS_LIKE")
    if size is not None and size < len(chosen):
        chosen = random.Random(SEED).sample(chosen, size)
    tally, wrong, began = collections.Counter(), [], time.monotonic()
    for fault in chosen:
        try:
            tally[trial(fault)] += 1
        except AssertionError as problem:
            wrong.append(f"call {fault.nth}, {fault.call[:200]}, with {fault.options}:\n{str(problem)[:1500]}")
            print(wrong[-1], flush=True)
    print(f"{len(chosen)} faults in {time.monotonic() - began:.0f} s: {dict(tally)}")
    if wrong:
        pytest.fail(f"{len(wrong)} of {len(chosen)} faults went wrong:\n\n" + "\n\n".join(wrong[:5]), pytrace=False)
    assert set(tally) - {"missed"}, "no fault struck"


class Snapshot:
    """A copy of a folder, to start each trial from."""

    def __init__(self, folder):
        self.folder = folder
        self.copy = folder.with_name(folder.name + ".snapshot")
        shutil.rmtree(self.copy, ignore_errors=True)
        shutil.copytree(folder, self.copy, symlinks=True)

    def restore(self):
        shutil.rmtree(self.folder, ignore_errors=True)
        shutil.copytree(self.copy, self.folder, symlinks=True)


@contextlib.contextmanager
def whole_database(state):
    """Opens a copy, so that recovering the real one is left to cusweep, and checks it."""
    with tempfile.TemporaryDirectory() as folder:
        for path in state.glob("results.db*"):
            shutil.copy(path, folder)
        with contextlib.closing(sqlite3.connect(f"{folder}/results.db")) as database:
            database.row_factory = sqlite3.Row
            database.execute("PRAGMA synchronous = OFF")
            assert [tuple(row) for row in database.execute("PRAGMA integrity_check")] == [("ok",)]
            assert not database.execute("PRAGMA foreign_key_check").fetchall()
            yield database


def tables(database):
    return [row["name"] for row in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]


def assert_explained(done):
    """The last line names the fault, in the system's words or in SQLite's."""
    reasons = [os.strerror(code) for codes in ERRORS.values() for code in codes]
    reasons += ["disk is full", "disk I/O error", "unable to open database file", "unable to create thread",
                "readonly database", "interrupted", "SIGKILL"]
    last = "".join(done.stderr.splitlines()[-1:])
    assert done.code == 3 and last.startswith("cusweep: ") and any(
        reason.lower() in last.lower() for reason in reasons), f"exit {done.code}: {done.stderr}"
