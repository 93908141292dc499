"""The Slurm executor against faults that fake_slurm.sh injects. Tasks and compilers are real."""
import os
import pathlib
import signal
import time

import pytest
from gated import GATED, QUICK, SLURM, Gate, finish
from gpus import USE_GPU, gpus  # noqa: F401
from mounts import networked  # noqa: F401
from sweeping import PASS, SOURCES, Project, need_sandbox, outcome, path_without, toolchain, wait_until

# A build that needs no compiler, and has a verdict that only its outcome can give.
NOTHING = "true"
BUILT_NOTHING = ("unproven", "no-device-code")
LOST = ("error", "worker-lost")
OUTCOME = '"$folder/../outcomes/$(basename "$folder").$index"'


class Fake:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()
        for name in ["sbatch", "squeue", "scancel", "scontrol", "sinfo"]:
            (folder / name).symlink_to(pathlib.Path(__file__).with_name("fake_slurm.sh"))
        self.env = {**os.environ, "PATH": f"{folder}:{os.environ['PATH']}"}

    def hook(self, name, script):
        (self.folder / name).write_text(script + "\n")

    def calls(self, program):
        path = self.folder / f"{program}.calls"
        return path.read_text().splitlines() if path.exists() else []

    def asked(self, option):
        return [call.split(f"--{option}=")[1].split()[0] for call in self.calls("sbatch")]


@pytest.fixture
def fake(tmp_path):
    return Fake(tmp_path / "slurm")


def test_the_keys_reach_sbatch_and_are_in_no_digest(fake, project):
    fake.env.update(SQUEUE_PARTITION="another", SBATCH_WAIT="1", SLURM_RESTART_COUNT="7")
    for program in ["sbatch", "squeue"]:
        fake.hook(f"{program}.all", f'env | grep "^SQUEUE_\\|^SBATCH_WAIT" >>"{fake.folder}/leaked"')
    gate = Gate(project, fake.env, then=NOTHING, partition="main", account="team", time="90s", memory="1.5G", cores=2,
                args="--qos=low --comment 'two words'", scratch="$NODE_DISK/ours")
    fake.hook("before", f'export NODE_DISK="{fake.folder}"')
    assert outcome(gate.run().cell) == BUILT_NOTHING
    assert fake.calls("sbatch")[0].startswith(
        "--qos=low --comment two words --partition=main --account=team --cpus-per-task=2 --mem=1536M --time=2 ")
    assert gate.workspaces[0].startswith(f"{fake.folder}/ours/") and not list((fake.folder / "ours").iterdir())
    assert (fake.folder / "leaked").read_text() == "" and not fake.calls("scancel")
    assert Gate(project, fake.env, then=NOTHING).run().cell["reused_from"] == 1


def test_polling_is_gentle_and_no_more_than_jobs_are_queued(fake, project):
    began = time.monotonic()
    run = Gate(project, fake.env, "abcde", then=NOTHING, jobs=2).run()
    assert set(run.outcomes.values()) == {BUILT_NOTHING}
    assert set(fake.asked("array")) <= {"0-0", "0-1"} and fake.asked("array")[0] == "0-1"
    assert len(fake.calls("squeue")) <= time.monotonic() - began + 1


@pytest.mark.heavy
@pytest.mark.parametrize("after, cause, option, asked", [
    ("state=OUT_OF_MEMORY", "out-of-memory", "mem", ["3072M", "6144M", "8000M"] * 2),
    ('echo "error: Detected 1 oom_kill event" >>"$folder/$index.out"', "out-of-memory", "mem",
     ["3072M", "6144M", "8000M"] * 2),
    ("state=TIMEOUT", "timeout", "time", ["10", "20", "125"]),
    ("state=PREEMPTED", "worker-lost", "time", ["10"] * 3),
    (f"rm {OUTCOME}", "worker-lost", "time", ["10"] * 3),
    (f"echo '{{\"answer\": {{' >{OUTCOME}", "worker-lost", "time", ["10"] * 3),
    (f"rm {OUTCOME} $home/row-*; exit", "worker-lost", "time", ["10"] * 3),
])
def test_a_failure_that_slurm_may_have_caused_is_never_a_fail(fake, project, after, cause, option, asked):
    fake.hook("after", after)
    run = Gate(project, fake.env, then="exit 1", time="10m").run()
    assert (outcome(run.cell), run.code) == (("error", cause), 3)
    assert fake.asked(option) == asked, "a build that ran out of memory is also tried with one compiler at a time"


@pytest.mark.heavy
def test_a_killed_compiler_gets_more_memory_and_later_builds_start_with_it(fake, project):
    fake.hook("before", f'[ "$number" = 1 ] || touch "{fake.folder}/roomy"')
    run = Gate(project, fake.env, "ab", then=f'[ -e "{fake.folder}/roomy" ] || kill -9 $$\nnvcc -c kernel.cu', jobs=1).run()
    assert set(run.outcomes.values()) == {PASS}
    assert fake.asked("mem") == ["3072M", "6144M", "6144M"]


def test_a_pass_needs_no_word_from_slurm(fake, project):
    fake.hook("squeue.all", "echo 'Socket timed out on send/recv operation'; exit 1")
    assert outcome(Gate(project, fake.env).run().cell) == PASS


def test_a_silent_controller_loses_no_task(fake, project):
    for number in [1, 2]:
        fake.hook(f"squeue.{number}", "echo 'Unable to contact slurm controller'; exit 1")
    run = Gate(project, fake.env, then=NOTHING).run()
    assert (outcome(run.cell), len(fake.calls("sbatch"))) == (BUILT_NOTHING, 1)
    assert run.stderr.count("Unable to contact") == 1


def test_a_full_queue_is_waited_for_with_smaller_arrays(fake, project):
    fake.hook("sbatch.all", '[ "$last" = 0 ] || { echo "error: QOSMaxSubmitJobPerUserLimit"; exit 1; }')
    gate = Gate(project, fake.env, "ab", then=NOTHING, attempts=1)
    assert set(gate.run().outcomes.values()) == {BUILT_NOTHING}
    assert (fake.asked("array"), gate.starts) == (["0-1", "0-0", "0-0"], ["a", "b"])


def test_an_array_that_was_accepted_unseen_builds_nothing_and_is_cancelled(fake, project):
    fake.hook("before", f'[ "$number" != 1 ] || until [ -s "{fake.folder}/scancel.calls" ]; do sleep 0.1; done')
    fake.hook("sbatch.1", "submit; echo 'Socket timed out on send/recv operation'; exit 1")
    gate = Gate(project, fake.env, then=NOTHING)
    process = gate.start()
    wait_until(lambda: (fake.folder / "row-1-0").exists() and "FAILED" in (fake.folder / "row-1-0").read_text(),
               "the stray has given up")
    gate.open()
    assert (outcome(finish(process).cell), gate.starts) == (BUILT_NOTHING, ["a"])
    assert fake.calls("scancel")[0].endswith(" 1_0")


@pytest.mark.parametrize("hook, script, words", [
    ("sbatch.all", "echo 'sbatch: error: Invalid account'; exit 1", "Invalid account"),
    ("before", "state=PENDING reason=QOSMaxWallDurationPerJobLimit; show; exit", "cannot start: QOSMaxWall"),
])
def test_a_task_that_can_never_start_is_an_error_at_once(fake, project, hook, script, words):
    fake.hook(hook, script)
    run = Gate(project, fake.env, then=NOTHING).run()
    assert (outcome(run.cell), len(fake.calls("sbatch"))) == (LOST, 1)
    assert words in run.cell["evidence"] and words in project.log(run.cell)
    assert fake.calls("scancel")


def on_node(mounts):
    return f'wrap="bwrap --dev-bind / / --unshare-uts --hostname odd {mounts} -- ${{{{wrap#exec }}}}"'


@pytest.mark.heavy
@pytest.mark.parametrize("before, keys, cause, words", [
    (on_node("--ro-bind /bin/false {nvcc}"), {}, "toolchain-unavailable", "on node odd, cuda in"),
    (on_node("--tmpfs /usr/include/linux"), {}, "toolchain-unavailable", "linux/limits.h"),
    ("PATH=$home/bare", {}, "tool-missing", "bubblewrap is not installed"),
    ("", {"scratch": "/scratch/$NOT_SET"}, "worker-lost", "unset variable"),
    ("wrap=/not/shared/cusweep", {}, "worker-lost", "/not/shared/cusweep"),
])
def test_a_node_that_is_unfit_gives_an_error(fake, project, before, keys, cause, words):
    need_sandbox()
    path_without(fake.folder / "bare", "bwrap")
    fake.hook("before", before.format(nvcc=os.path.realpath(toolchain("cuda-12.4"))))
    project.write(SOURCES).matrix(build={"command": "nvcc -c kernel.cu"}, slurm={**QUICK, "attempts": 1, **keys})
    cell = project.run(*SLURM, env=fake.env).cell
    assert outcome(cell) == ("error", cause) and words in cell["evidence"]


def test_tasks_that_could_not_be_cancelled_are_taken_over(fake, project):
    fake.hook("scancel.1", "echo 'Unable to contact slurm controller'; exit 1")
    gate = Gate(project, fake.env, then=NOTHING)
    process = gate.start()
    gate.await_starts(1)
    wait_until(lambda: fake.calls("squeue"), "sbatch has answered")
    process.send_signal(signal.SIGINT)
    process.communicate()
    assert process.returncode == 130
    assert (outcome(gate.run().cell), gate.starts) == (BUILT_NOTHING, ["a"])


@pytest.mark.heavy
def test_an_outcome_that_a_network_shows_late_is_waited_for(fake, networked):
    fake.hook("after", f'mv {OUTCOME} "$home/late"; show; polls=$(wc -l <"$home/squeue.calls")\n'
                       'until [ "$(wc -l <"$home/squeue.calls")" -gt $((polls + 2)) ]; do sleep 0.1; done\n'
                       f'cp "$home/late" {OUTCOME}')
    (fake.folder / "squeue.calls").touch()
    gate = Gate(Project(networked / "project"), fake.env, then=NOTHING)
    assert (outcome(gate.run().cell), gate.starts) == (BUILT_NOTHING, ["a"])


def prepare_checks(project, axes, check, **slurm):
    project.write(SOURCES).matrix(axes, build={"command": "nvcc -c kernel.cu"}, check={"gpu": USE_GPU + check},
                                  slurm={**QUICK, **slurm})


@pytest.mark.heavy
def test_each_kind_of_gpu_gets_a_job_and_checks_what_it_fits(fake, project, gpus):
    fake.hook("before", 'case $(tail -n 1 "$home/sbatch.calls") in\n'
                        '*gpu:a100*) FAKE_GPUS="  80";;\n*gpu:h100*) FAKE_GPUS="  90";;\nesac')
    prepare_checks(project, {"gencode": ["sm_80", "sm_90"]}, "true", account="team",
                   gpu=[{"gres": "gpu:a100:1"}, {"gres": "gpu:h100:1", "time": "20m"}])
    run = project.run(*SLURM, env=gpus(env=fake.env))
    assert [(outcome(cell), cell["stage"]) for cell in run.cells.values()] == [(PASS, "gpu")] * 2
    build, a100, h100 = fake.calls("sbatch")
    assert "--gres" not in build and "--account=team --gres=gpu:a100:1" in a100 and "--time=20 " in h100


@pytest.mark.heavy
@pytest.mark.parametrize("attempts, second", [(2, PASS), (1, ("error", "timeout"))])
def test_a_check_that_slurm_ended_is_never_a_fail_and_passes_are_kept(fake, project, gpus, attempts, second):
    # In the first GPU job the second check fails, and Slurm then owns up to it, after a while.
    ledger = project.folder / "ledger"
    fake.hook("after", '[ "$number" != 2 ] || { sleep 2; state=TIMEOUT; }')
    prepare_checks(project, {"mode": ["a", "b"]}, f': ${{matrix.mode}}; echo >>"{ledger}"; [ "$(wc -l <"{ledger}")" != 2 ]', gpu={},
                   attempts=attempts)
    run = project.run(*GATED, env=gpus(80, env=fake.env))
    assert list(run.outcomes.values()) == [PASS, second]
    assert len(ledger.read_text()) == 1 + attempts


def test_a_secret_reaches_the_node_but_no_file_of_the_state(fake, project):
    fake.hook("before", f'cp "$folder/$index.json" "{fake.folder}/order"')
    project.write(SOURCES).matrix(build={"command": 'echo "is $TOKEN"', "secrets": ["TOKEN"]}, slurm=QUICK)
    cell = project.run(*SLURM, env={**fake.env, "TOKEN": "sesame-1234"}).cell
    assert "is ***" in project.log(cell)
    files = [fake.folder / "order", *(path for path in project.state.rglob("*") if path.is_file())]
    assert not [path for path in files if b"sesame-1234" in path.read_bytes()]


@pytest.mark.heavy
@pytest.mark.long
def test_a_controller_that_never_comes_back_ends_in_errors(fake, project):
    fake.hook("sbatch.all", "echo 'Unable to contact slurm controller'; exit 1")
    run = Gate(project, fake.env, "ab", then=NOTHING).run()
    assert (set(run.outcomes.values()), run.code) == ({LOST}, 3)


def test_without_slurm_it_says_so(project, tmp_path):
    project.write(SOURCES).matrix(build={"command": "true"})
    done = project.call("run", "matrix.json", *SLURM, env={**os.environ, "PATH": path_without(tmp_path / "bin", "sbatch")})
    assert done.returncode == 3 and "needs sbatch" in done.stderr


def test_a_state_folder_that_slurm_cannot_name_is_refused(fake, project):
    project.write(SOURCES).matrix(build={"command": "true"})
    done = project.call("run", "matrix.json", *SLURM, "--state", "back\\slash", env=fake.env)
    assert done.returncode == 2 and "has a backslash" in done.stderr
