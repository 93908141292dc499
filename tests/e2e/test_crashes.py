"""A sweep is killed or stopped at every moment, and the same command finishes it."""
import contextlib
import os
import pathlib
import random
import signal
import sqlite3
import uuid

import pytest
from disturbed import RUN, changes, mixed_cells
from sabotage import SEED, Fault, attempt, for_each, signals, sizes
from sweeping import SOURCES, outcome, processes_with, toolchain, wait_until

STOPS = (signal.SIGINT, signal.SIGTERM)


@pytest.fixture(scope="module")
def sweep(tmp_path_factory):
    return mixed_cells(tmp_path_factory.mktemp("crashes") / "project")


@sizes(quick=2, heavy=7)
def test_the_scheduler_is_killed_before_each_change_that_it_makes(sweep, size):
    pattern = changes("command")
    for_each(signals(pattern, sweep.calls(pattern)), size, sweep.survive_signal)


@sizes(quick=1, heavy=6)
def test_the_scheduler_is_killed_at_random_moments(sweep, size):
    """A moment is a short time after a call of any process, so the machine's load does not move it far."""
    pattern = "* @(write|spawn|exit) *"
    calls = list(enumerate(sweep.calls(pattern), 1))
    chance = random.Random(SEED)
    moments = [Fault(pattern, nth, call, ["-s", int(signal.SIGKILL), "-d", chance.randrange(1, 10000)])
               for nth, call in chance.choices(calls[:-1], k=200)]
    for_each(moments, size, sweep.survive_signal)


@sizes(quick=1, heavy=4)
def test_a_signal_stops_every_phase_though_no_tool_will_ever_end(sweep, size):
    pattern = "@(* spawn *|command write @(sync|rename) *|job write rename *.json|tool exit *)"
    for_each(signals(pattern, sweep.calls(pattern), STOPS), size, sweep.survive_signal)


def test_a_state_folder_whose_making_was_cut_short_is_still_hidden_from_git(project):
    project.write(SOURCES).matrix({"gencode": ["sm_120"]}, build={"command": "true"})
    assert attempt(project, RUN, Fault("command write rename */.gitignore", 1, None, ["-s", 9])).struck
    project.run()
    assert (project.state / ".gitignore").read_text() == "*\n"


@pytest.mark.parametrize("number", [signal.SIGKILL, pytest.param(signal.SIGTERM, marks=pytest.mark.heavy)])
def test_the_compilers_of_a_probe_end_with_the_scheduler(project, number):
    pins = {"gcc": {"12": toolchain("gcc-12")}, "cuda": {"12.4": toolchain("cuda-12.4")}}
    project.write(SOURCES).matrix(build={"command": "true"}, toolchains=pins)
    # nvcc has gcc start cc1plus, so it is no child of any process of cusweep's.
    fault = Fault("tool write write */work/*.ii", 2, None, ["-s", int(number)])
    done = attempt(project, RUN, fault, CUSWEEP_TOOLCHAINS=str(project.folder / "shelf"))
    assert done.struck and done.code == 128 + number, done.stderr


def children_of(process):
    return set(pathlib.Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split())


def start_stalled(project, *flags, **options):
    """Starts a sweep whose build waits until the file `go` is in its folder."""
    mark = f"mark-{uuid.uuid4()}"
    script = f'#!/bin/sh\nsh -c "until [ -e go ]; do sleep 0.1; done; :" {mark}\nexit 0\n'
    project.write({"build.sh": script}).matrix(build={"command": "./build.sh"})
    process = project.start(*RUN, *flags, **options)
    wait_until(lambda: processes_with(mark), "the build has started")
    return process, mark


@pytest.mark.parametrize("flags", [[], ["--no-sandbox"]])
def test_a_killed_job_takes_its_build_with_it_and_gives_an_error(project, flags):
    process, mark = start_stalled(project, *flags)
    (job,) = set(processes_with(f"__job\0{project.state}")) & children_of(process)
    os.kill(int(job), signal.SIGKILL)
    process.communicate()
    wait_until(lambda: not processes_with(mark), "the build has ended")
    assert (process.returncode, outcome(project.results().cell)) == (3, ("error", "worker-lost"))
    assert not (project.state / "work").exists()


def test_a_signal_stops_a_scheduler_that_waits_for_the_database(project):
    """Without the guard it would wait on, and then exit with 3 because the database is locked."""
    process, _ = start_stalled(project)
    with contextlib.closing(sqlite3.connect(project.state / "results.db", isolation_level=None)) as database:
        database.execute("BEGIN IMMEDIATE")
        process.send_signal(signal.SIGINT)
        _, stderr = process.communicate()
    assert process.returncode == 130 and "the same command resumes run 1" in stderr


def test_a_signal_stops_a_scheduler_whose_output_nobody_reads(project):
    process, _ = start_stalled(project)
    # Opened anew, so that only this end does not block.
    filler = os.open(f"/proc/{process.pid}/fd/2", os.O_WRONLY | os.O_NONBLOCK)
    with contextlib.suppress(BlockingIOError):
        while os.write(filler, b" "):
            pass
    os.close(filler)
    (build,) = project.state.glob("work/*/w/src")
    (build / "go").touch()
    wait_until(lambda: project.results().cell["verdict"] != "pending", "the verdict is stored and to be shown")
    process.terminate()
    try:
        assert process.wait(timeout=180) == 143
    finally:
        process.kill()
        process.communicate()
