"""Sweeps with real nvcc on a real Slurm."""
import collections
import pathlib
import shlex
import signal
import subprocess

import pytest
from cluster import ARRAY_SIZE, cluster  # noqa: F401
from gated import GATED, QUICK, SLURM, Gate, finish, kill
from gpus import USE_GPU, gpus  # noqa: F401
from sweeping import BINARY, KERNEL, PASS, SOURCES, Project, outcome, wait_until

pytestmark = pytest.mark.heavy

NEEDS_SM_80 = KERNEL + "#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800\n#error too old a GPU\n#endif\n"


@pytest.fixture(autouse=True)
def empty_queue(cluster):
    yield
    cluster.drain()


def task_id(row):
    return f"{row['array']}_{row['index']}"


def in_state(cluster, project, *states):
    return [row for row in cluster.tasks(project.state) if row["state"] in states]


def leftovers(project):
    files = [*project.state.glob("slurm"), *project.state.glob("logs/*/*.log.*")]
    return [path.name for path in files]


def test_the_verdicts_are_the_local_ones(cluster, tmp_path):
    # Slurm expands % in the names of files, and a shell reads the task's command.
    project = Project(tmp_path / "it's 100%a")
    script = '#!/bin/sh\ncase $1 in\nkernel) nvcc -c kernel.cu;;\nhost) g++ -c main.cpp;;\nesac\n'
    project.write({**SOURCES, "kernel.cu": NEEDS_SM_80, "build.sh": script})
    project.matrix({"gencode": ["sm_70", "sm_80", "sm_90", "sm_120"], "mode": ["kernel", "host"]},
                   build={"command": "./build.sh ${matrix.mode}", "keep": ["*.o"]}, slurm=QUICK)
    remote = project.run(*SLURM, env=cluster.env)
    assert project.call("artifacts", "--out", "dist").returncode == 0 and len(list(project.folder.glob("dist/*/kernel.o"))) == 2
    assert "fill(float*)" in project.call("kernels", "gcc12-cuda12.4-sm_90-mode=kernel").stdout
    assert not leftovers(project)
    local = project.run("--rebuild")

    def facts(run):
        return {name: [cell[key] for key in ["verdict", "cause", "basis", "stage", "line", "built_with", "resolved"]]
                for name, cell in run.cells.items()}

    assert (facts(remote), remote.code) == (facts(local), local.code)
    assert {cell["verdict"] for cell in remote.cells.values()} == {"pass", "fail", "unproven", "unsupported"}
    failed = remote.cells["gcc12-cuda12.4-sm_70-mode=kernel"]
    assert "too old a GPU" in project.log(failed).splitlines()[failed["line"] - 1]
    assert len(cluster.tasks(project.state)) == len(remote.document["builds"])
    assert project.run(*SLURM, env=cluster.env).cells[failed["id"]]["reused_from"] == 2


def test_arrays_respect_the_size_limit_and_later_runs_ask_for_recorded_peaks(cluster, project):
    gate = Gate(project, cluster.env, "abcde")
    process = gate.start()
    gate.await_starts(4)
    gate.open()
    assert set(finish(process).outcomes.values()) == {PASS}
    first = cluster.tasks(project.state)
    assert list(collections.Counter(row["array"] for row in first).values()) == [ARRAY_SIZE, 5 - ARRAY_SIZE]
    assert {row["node"] for row in first} == {"n1", "n2"}
    assert {(row["memory"], row["time"]) for row in first} == {("3G", "1:00:00")}, "the partition's longest"
    assert not any(path.startswith(str(project.state)) or pathlib.Path(path).exists() for path in gate.workspaces)

    gate.run("--rebuild", "--only", "mode=a")
    assert [(row["memory"], row["time"]) for row in cluster.tasks(project.state)[5:]] == [("1G", "10:00")]


def cancel(cluster, task):
    cluster.call("scancel", task_id(task))


def requeue(cluster, task):
    cluster.call("scontrol", "requeue", task_id(task))


def preempt(cluster, task):
    cluster.call("sbatch", "-purgent", "-w", task["node"], "-c2", "-o/dev/null", "--wrap=sleep 2")


def lose_node(cluster, task):
    cluster.call("scontrol", "update", f"NodeName={task['node']}", "State=DOWN", "Reason=test")
    # This is refused where the node has just come back by itself.
    subprocess.run(["scontrol", "update", f"NodeName={task['node']}", "State=RESUME"], env=cluster.env)


@pytest.mark.parametrize("mishap", [cancel, requeue, preempt, lose_node])
def test_a_task_that_is_ended_is_tried_again(cluster, project, mishap):
    gate = Gate(project, cluster.env)
    process = gate.start()
    gate.await_starts(1)
    mishap(cluster, *in_state(cluster, project, "RUNNING"))
    gate.await_starts(2)
    gate.open()
    run = finish(process)
    assert (outcome(run.cell), run.code) == (PASS, 0)
    assert len(set(gate.workspaces)) == 2
    assert project.log(run.cell).count("cusweep: build:") == 1 and "attempt 2" in project.log(run.cell)
    assert not leftovers(project)


@pytest.mark.parametrize("mishap", [cancel, requeue])
def test_a_task_that_is_ended_every_time_is_an_error(cluster, project, mishap):
    gate = Gate(project, cluster.env, attempts=2)
    process = gate.start()
    for count in [1, 2]:
        gate.await_starts(count)
        mishap(cluster, *in_state(cluster, project, "RUNNING"))
    run = finish(process)
    assert (outcome(run.cell), run.code, len(gate.starts)) == (("error", "worker-lost"), 3, 2)


def test_a_killed_scheduler_reattaches_and_repeats_no_build(cluster, project):
    gate = Gate(project, cluster.env, "abcde", jobs=3)
    process = gate.start()
    gate.await_starts(3)
    gate.open("a")
    gate.await_starts(4)
    kill(process)
    # Now one is stored, one ends unwatched, two are running, and one was never submitted.
    gate.open("b")
    wait_until(lambda: len(in_state(cluster, project, "COMPLETED")) == 2, "the second build has ended")
    process = gate.start()
    gate.await_starts(5)
    gate.open()
    run = finish(process)
    assert "reattaching to 3 tasks" in run.stderr
    assert (run.document["run"], set(run.outcomes.values()), run.code) == (1, {PASS}, 0)
    assert gate.starts == list("abcde")
    assert len(cluster.tasks(project.state)) == len(run.document["builds"]) == 5
    assert not leftovers(project)


def test_ctrl_c_cancels_our_tasks_and_no_others(cluster, project, tmp_path):
    stranger = cluster.call("sbatch", "--parsable", "-Jcusweep", "-o/dev/null", "--wrap=sleep 600")
    neighbour = Gate(Project(tmp_path / "neighbour"), cluster.env)
    other = neighbour.start()
    neighbour.await_starts(1)
    gate = Gate(project, cluster.env, "abc")
    process = gate.start()
    gate.await_starts(2)
    process.send_signal(signal.SIGINT)
    process.communicate()
    assert process.returncode == 130
    wait_until(lambda: len(in_state(cluster, project, "CANCELLED")) == 3, "our tasks have ended, the waiting one too")
    assert cluster.call("squeue", "-h", "-j", stranger, "-o%T") == "RUNNING"
    assert set(project.results().outcomes.values()) == {("pending", None)}
    assert not any(pathlib.Path(path).exists() for path in gate.workspaces)
    neighbour.open()
    assert (outcome(finish(other).cell), neighbour.starts) == (PASS, ["a"])
    resumed = gate.run()
    assert (resumed.document["run"], resumed.code) == (1, 0)


def test_the_scheduler_can_be_a_job_itself(cluster, project):
    project.write(SOURCES).matrix(build={"command": "nvcc -c kernel.cu"}, slurm=QUICK)
    cluster.call("sbatch", "--wait", "--mem=2G", "-D", project.folder, "--wrap",
                 shlex.join([BINARY, "run", "matrix.json", *SLURM]))
    assert (outcome(project.results().cell), len(cluster.tasks(project.state))) == (PASS, 1)


def test_fail_fast_cancels_the_other_tasks(cluster, project):
    gate = Gate(project, cluster.env, "ab", then="exit 1")
    process = gate.start("--fail-fast")
    gate.await_starts(2)
    gate.open("a")
    run = finish(process)
    assert ([cell["verdict"] for cell in run.cells.values()], run.code) == (["fail", "pending"], 1)
    wait_until(lambda: in_state(cluster, project, "CANCELLED"), "the other task has ended")


def test_tasks_of_another_run_are_cancelled(cluster, project):
    gate = Gate(project, cluster.env, "ab")
    process = gate.start("--only", "mode=a")
    gate.await_starts(1)
    kill(process)
    process = gate.start("--only", "mode=b")
    wait_until(lambda: in_state(cluster, project, "CANCELLED"), "the old task is cancelled")
    gate.open()
    run = finish(process)
    assert (run.document["run"], run.code, gate.starts) == (2, 0, ["a", "b"])


def test_check_gpu_is_a_job_on_the_node_with_the_gpu_and_outlasts_a_cancel(cluster, project, gpus):
    ledger = project.folder / "ledger"
    check = f'{USE_GPU} test -s kernel.o; test -e "{ledger}" || {{ touch "{ledger}"; sleep 600; }}'
    project.write(SOURCES).matrix({"gencode": ["sm_80", "sm_90"]}, build={"command": "nvcc -c kernel.cu"},
                                  check={"gpu": check}, slurm={**QUICK, "gpu": {"cores": 1}})
    process = project.start("run", "matrix.json", "--format", "json", *GATED, env=gpus(90, env=cluster.env))
    wait_until(ledger.exists, "the check has started")
    cancel(cluster, cluster.tasks(project.state)[-1])
    run = finish(process)
    assert [(outcome(cell), cell["stage"]) for cell in run.cells.values()] == [(PASS, "build"), (PASS, "gpu")]
    assert [(row["node"], row["gres"][-5:]) for row in cluster.tasks(project.state)[2:]] == [("n2", "gpu:1")] * 2
    assert not leftovers(project)


def test_a_task_that_hits_its_memory_limit_gets_more(cluster, project):
    hog = "/usr/bin/python3 -c 'import time; held = b\"x\" * (700 << 20); time.sleep(5)' && nvcc -c kernel.cu"
    run = Gate(project, cluster.env, then=hog, memory="600M").run()
    assert outcome(run.cell) == PASS
    assert [row["memory"] for row in cluster.tasks(project.state)] == ["600M", "1200M"]


def test_a_task_that_hits_its_time_limit_gets_more(cluster, project):
    gate = Gate(project, cluster.env, time="1m")
    process = gate.start()
    gate.await_starts(2)
    gate.open()
    assert outcome(finish(process).cell) == PASS
    first, second = cluster.tasks(project.state)
    assert (first["state"], first["time"], second["time"]) == ("TIMEOUT", "1:00", "2:00")


def test_a_sweep_outlasts_a_restart_of_the_controller(cluster, project):
    gate = Gate(project, cluster.env)
    process = gate.start()
    gate.await_starts(1)
    cluster.end("controller")
    try:
        assert any("waiting for it" in line for line in process.stderr)
    finally:
        cluster.start_controller()
    gate.open()
    assert (outcome(finish(process).cell), gate.starts) == (PASS, ["a"])


@pytest.mark.parametrize("keys, words", [
    ({"partition": "nowhere"}, "nvalid partition"),
    ({"time": "2h"}, "slurm.time is more than the partition's 1h"),
    ({"memory": "1T"}, "node configuration is not available"),
    ({"args": ["--no-such-option"]}, "no-such-option"),
    ({"gpu": {"gres": "gpu:8"}}, "slurm.gpu"),
])
def test_what_the_cluster_cannot_give_is_refused_before_the_run(cluster, project, keys, words):
    project.write(SOURCES).matrix(build={"command": "true"}, slurm=keys)
    done = project.call("run", "matrix.json", *SLURM, env=cluster.env)
    assert done.returncode == 2 and words in done.stderr, done.stderr
    assert not cluster.tasks(project.state)
