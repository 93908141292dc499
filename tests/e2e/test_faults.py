"""The Nth write, spawn and database call of a sweep fails, for every N, and no verdict goes wrong."""
import errno
import json
import os
import subprocess

import pytest
from disturbed import RUN, ColdSweep, Sweep, changes, mixed_cells, one_cell
from sabotage import Attempt, Fault, assert_explained, failures, for_each, signals, sizes
from sweeping import BINARY, PASS


@pytest.fixture(scope="module")
def single(tmp_path_factory):
    return one_cell(tmp_path_factory.mktemp("single") / "project")


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    return mixed_cells(tmp_path_factory.mktemp("mixed") / "project")


def fail_each(sweep, pattern, size):
    for_each(failures(pattern, sweep.calls(pattern)), size, sweep.survive_failure)


@sizes(quick=2, heavy=10)
def test_each_write_and_spawn_of_the_scheduler_fails(single, size):
    fail_each(single, changes("command"), size)


@sizes(quick=2, heavy=8)
def test_each_statement_and_each_read_of_the_database_fails(single, size):
    fail_each(single, "command @(database *|read read */results.db*)", size)


@sizes(quick=2, heavy=6)
def test_each_write_and_spawn_of_a_job_fails(single, size):
    fail_each(single, changes("job"), size)


@sizes(quick=0, heavy=3)
def test_a_job_or_a_shim_is_killed_before_each_change_that_it_makes(single, size):
    pattern = "@(job|shim) @(spawn *|write @(write|rename) *)"
    for_each(signals(pattern, single.calls(pattern), options=["-c"]), size, single.survive_failure)


@sizes(quick=0, heavy=2)
def test_each_write_and_spawn_of_the_shim_fails_among_other_builds(mixed, size):
    fail_each(mixed, changes("shim"), size)


@sizes(quick=1, heavy=3)
def test_a_record_that_the_shim_loses_never_makes_a_pass(tmp_path, size):
    """Only the shim knows that a source did not compile, and the build hides all that it says."""
    command = "nvcc -c broken.cu 2>/dev/null || true\nnvcc -c kernel.cu 2>/dev/null || true"
    sweep = Sweep(tmp_path / "project", command, {"sm_80": ("unproven", "no-device-code")})
    pattern = changes("shim") if size is None else "shim write * */calls.jsonl"
    fail_each(sweep, pattern, size)


@pytest.fixture(scope="module", params=["{}", "(exec {} >/dev/null 2>&1) || true"], ids=["heard", "hushed"])
def cold(tmp_path_factory, request):
    """A hushed build hides its compiler's output and exit code."""
    return ColdSweep(tmp_path_factory.mktemp("cold") / "project", request.param.format("nvcc -c kernel.cu"), {"sm_80": PASS})


@sizes(quick=0, heavy=2)
def test_each_process_of_a_compile_is_killed(cold, size):
    """As the kernel kills for memory: the sandbox, the shells, the shim, nvcc and each of its stages."""
    pattern = "@(tool|shim) exit *"
    for_each(signals(pattern, cold.calls(pattern), options=["-c"]), size, cold.survive_failure)


@sizes(quick=0, heavy=2)
def test_each_process_of_a_compile_cannot_be_started(cold, size):
    fail_each(cold, "@(tool|shim) spawn fork *", size)


@sizes(quick=0, heavy=2)
def test_a_quota_is_reached_at_each_file_of_a_compile(cold, size):
    """Unlike a full disk, a quota does not show in the free space."""
    pattern = "@(tool write write /cusweep/*|job write resize *)"
    first = {call: nth for nth, call in reversed(list(enumerate(cold.calls(pattern), 1)))}
    for_each([Fault(pattern, nth, call, ["-e", errno.EDQUOT, "-p"]) for call, nth in first.items()], size,
             cold.survive_failure)


def on_a_small_disk(sweep, limit):
    """Runs with the state on a tmpfs that only this run sees, and keeps what that held at the end."""
    script = """mount -t tmpfs -o "$1" none .cusweep || exit 125
                shift; "$@"; code=$?
                cp -a .cusweep kept && exit $code"""
    folder, state = sweep.project.folder, sweep.project.state
    subprocess.run(["rm", "-rf", state], check=True)
    state.mkdir()
    private = ["unshare", "--mount", *(["--map-root-user"] if os.geteuid() else [])]
    done = subprocess.run([*private, "sh", "-c", script, "sh", limit, BINARY, *RUN], cwd=folder, capture_output=True,
                          text=True, errors="replace")
    if not (folder / "kept").exists():
        pytest.skip(f"cannot mount a tmpfs: {done.stderr}")
    state.rmdir()
    (folder / "kept").rename(state)
    return Attempt(done.returncode, done.stdout, done.stderr, [], limit)


@sizes(quick=1, heavy=3)
def test_a_disk_that_really_is_full(single, size):
    """There is no compiler cache to begin with, so that nvcc and gcc meet the full disk too."""
    def trial(fault):
        done = on_a_small_disk(single, fault.call)
        cells = json.loads(done.stdout)["cells"] if done.stdout else []
        errors = {cell["cause"] for cell in cells if cell["verdict"] == "error"}
        assert errors <= {"disk-full"} and (not errors or done.code == 3), cells
        if done.code != 0 and not errors:
            assert_explained(done)
        single.assert_recovers(done.stderr)
        return "error" if errors else "exit 3" if done.code else "fitted"

    limits = [f"size={round(4 * 1.25 ** step)}k" for step in range(0, 36)] + [f"nr_inodes={n}" for n in range(2, 170, 8)]
    for_each([Fault(None, nth, limit, []) for nth, limit in enumerate(limits, 1)], size, trial)
