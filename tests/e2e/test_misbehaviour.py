"""Builds that misbehave, and machines that fail under them."""
import os
import pathlib
import random
import signal
import subprocess
import uuid

import pytest
from misbehaving import RAN, by_case, mode, outcomes, quoted_line, sweep_cases, write_cases  # noqa: F401
from sweeping import BINARY, PASS, Run, need_sandbox, outcome, processes_with, toolchain, wait_until

MIB = 1 << 20
BROKEN = "echo 'int size = no_such_name;' >broken.cpp\ng++ -c broken.cpp"
SOURCE_ERROR = ("fail", "source-error")


def test_what_a_build_leaves_running_or_waiting_ends_with_it(project, mode):
    mark = f"mark-{uuid.uuid4()}"
    deaf = f"sh -c 'trap \"\" TERM HUP INT; while :; do sleep 1; done' {mark}"
    cells = sweep_cases(project, {
        "daemon": f"(setsid {deaf} &) &\n{deaf} >/dev/null 2>&1 &\nsleep 0.2",
        "stopped": f"{deaf} &\nkill -STOP $!",
        "input": "cat\nif read answer; then exit 1; fi\nif read answer </dev/tty; then exit 1; fi",
        "group": f"{deaf} &\ntrap '' TERM\nkill -TERM $!",
        "closed": "exec >&- 2>&-\nsleep 0.3",
        "binary": f"printf '\\0\\377\\376\\033]0;'\nhead -c 300000 {toolchain('gcc-12')}\n{BROKEN}",
    }, mode)
    assert outcomes(cells) == {**dict.fromkeys(cells, RAN), "binary": SOURCE_ERROR}
    assert "no_such_name" in quoted_line(project, cells["binary"])
    assert processes_with(mark) == []


def test_a_build_that_prints_for_ever_and_ignores_sigterm_times_out(project, mode):
    mark = f"mark-{uuid.uuid4()}"
    (cell,) = sweep_cases(project, {"yes": f"trap '' TERM\nyes {mark}"}, mode, build={"timeout": "1s"}).values()
    assert outcome(cell) == ("error", "timeout")
    assert (project.state / cell["log"]).stat().st_size < 16 * MIB + 4096
    assert processes_with(mark) == []


def flood(project, mode, size):
    """Sweeps a build whose error lies amid `size` bytes. tests/bench/output.py shows the memory that this takes."""
    noise = f"yes '[ 42%] a line that goes on for a while, and says nothing at all' | head -c {size // 2}\necho"
    script = f"echo the first line\n{noise}\n{BROKEN} || true\n{noise}\necho the last line\nexit 1"
    cell = write_cases(project, {"flood": script}).run(mode).cell
    assert outcome(cell) == SOURCE_ERROR
    assert "no_such_name" in quoted_line(project, cell) and "no_such_name" in cell["evidence"]
    log = project.log(cell)
    assert len(log) < 16 * MIB + 4096 and log.count("bytes) are left out here\n") == 2
    assert "\nthe first line\n" in log[:4096] and "\nthe last line\n" in log[-4096:]
    return cell


def test_long_output_keeps_its_head_its_tail_and_its_cause(project):
    cell = flood(project, "--no-sandbox", 26 * MIB)
    assert f"line {cell['line']}" in project.call("explain", project.state / cell["log"]).stdout


@pytest.mark.heavy
@pytest.mark.long
def test_five_gigabytes_of_output(project):
    need_sandbox()
    flood(project, "--require-sandbox", 5000 * MIB)


@pytest.mark.parametrize("victim", ["job", "reaper", "group"])
def test_sigkill_of_a_builds_own_process_leaves_no_compiler(project, mode, victim):
    # The compiler waits for a source that never comes.
    source = f"mark-{uuid.uuid4()}.cpp"
    write_cases(project, {"stuck": f"mkfifo {source}\nsetsid g++ -c {source} &\nwait"})
    process = project.start("run", "matrix.json", "--format", "json", mode)

    def named(name, word):
        found = []
        for pid in processes_with(word):
            try:
                found += [int(pid)] * (pathlib.Path(f"/proc/{pid}/comm").read_text().strip() == name)
            except OSError:
                pass
        return found

    wait_until(lambda: named("cc1plus", source), "the compiler runs")
    (pid,) = named("build-reaper" if victim == "reaper" else os.path.basename(BINARY)[:15], f"__job\0{project.state}/work")
    (os.killpg if victim == "group" else os.kill)(pid, signal.SIGKILL)
    first = named("cc1plus", source)
    wait_until(lambda: not set(first) & set(named("cc1plus", source)), "the compiler has ended")
    # After a killed reaper the build is tried again, as after a lack of memory.
    process.terminate() if victim == "reaper" else None
    process.communicate()
    wait_until(lambda: not processes_with(source), "all of the build has ended")
    assert project.results().cell["verdict"] == ("pending" if victim == "reaper" else "error")


@pytest.mark.heavy
def test_a_compiler_that_is_killed_is_never_an_incompatibility(project, mode):
    doomed = project.folder / "g++"
    doomed.write_text(f'#!/bin/sh\ncase "$*" in *doomed.cpp*) kill -9 $$ ;; esac\nexec {toolchain("gcc-12")} "$@"\n')
    doomed.chmod(0o755)
    test = "touch doomed.cpp\ng++ -c doomed.cpp 2>/dev/null"
    cells = sweep_cases(project, {"skips": f"{test} || echo building without CUDA",
                                  "misleads": f"{test} || true\n{BROKEN}"}, mode, toolchains={"gcc": {"12": str(doomed)}})
    assert set(outcomes(cells).values()) == {("error", "out-of-memory")}


@pytest.fixture
def few_processes():
    """The options that start a program in a new cgroup, below the test's own, with room for 100 processes."""
    for line in pathlib.Path("/proc/self/cgroup").read_text().splitlines():
        _, controllers, own = line.split(":", 2)
        parent = pathlib.Path("/sys/fs/cgroup", controllers, own[1:])
        if controllers in ("pids", "") and (parent / "cgroup.procs").exists() and os.access(parent, os.W_OK):
            break
    else:
        pytest.skip("needs the right to make a cgroup")
    group = parent / f"cusweep-test-{uuid.uuid4()}"
    group.mkdir()
    try:
        if not (group / "pids.max").exists():
            pytest.skip("needs a cgroup that passes on the pids controller")
        (group / "pids.max").write_text("100")
        yield {"preexec_fn": lambda: (group / "cgroup.procs").write_text("0")}
    finally:
        wait_until(lambda: not (group / "cgroup.procs").read_text(), "the cgroup is empty")
        group.rmdir()


@pytest.mark.heavy
def test_a_shell_that_gets_no_process_and_hides_it_is_never_an_incompatibility(project, mode, few_processes):
    crowd = "deeper() { (deeper) && :; }\n(deeper) 2>/dev/null"
    write_cases(project, {"skips": f"{crowd} || echo building without CUDA", "misleads": f"{crowd} || true\n{BROKEN}",
                          "survives": f"{crowd} || true\nnvcc -c kernel.cu", "later": BROKEN})
    starved = ("error", "out-of-memory")
    # One at a time, since they share the limit.
    for case, expected in {"skips": starved, "misleads": starved, "survives": PASS, "later": SOURCE_ERROR}.items():
        assert outcome(by_case(project.run("--only", f"case={case}", mode, **few_processes))[case]) == expected, case


@pytest.mark.heavy
def test_a_disk_that_fills_during_a_build_is_an_error_and_heals(project, mode):
    disk = project.folder / "disk"
    disk.mkdir()
    if subprocess.run(["unshare", "-m", "mount", "-t", "tmpfs", "none", disk], capture_output=True).returncode != 0:
        pytest.skip("needs the right to mount a tmpfs")
    # nvcc removes its temporary files, so the disk has room again when that build ends.
    write_cases(project, {"silent": "head -c 9M /dev/zero >big 2>&-", "tidy": "nvcc -c kernel.cu 2>/dev/null || true"})
    # Only the builds' folders are on the small disk, so that the verdicts can be stored.
    project.run("--only", "case=silent", mode, "--isolate")
    script = ('mkdir -p .cusweep/work && mount -t tmpfs -o size=1500k none .cusweep/work && '
              'exec "$0" run matrix.json --format json -j1 --rebuild "$1"')
    full = by_case(Run(subprocess.run(["unshare", "-m", "sh", "-c", script, BINARY, mode], cwd=project.folder,
                                      capture_output=True, text=True)))
    assert outcomes(full) == dict.fromkeys(full, ("error", "disk-full"))
    assert outcome(by_case(project.run("--only", "case=silent", "--rebuild", mode))["silent"]) == RAN


@pytest.mark.heavy
def test_a_damaged_compiler_cache_heals(project):
    need_sandbox()
    detect = "mkdir -p CMakeFiles/3.25.1 && cd CMakeFiles/3.25.1\necho 'int main() {}' >CMakeCXXCompilerId.cpp\n"
    write_cases(project, {"cached": f"({detect}g++ CMakeCXXCompilerId.cpp && ./a.out)\nnvcc -c kernel.cu"})
    assert outcome(project.run().cell) == PASS
    (cache,) = (project.state / "cache").iterdir()

    def rebuilt():
        run = project.touch().run()
        assert outcome(run.cell) == PASS
        return run.document["effort"]["cache_hits"]

    chance = random.Random(1)
    for path in cache.iterdir():
        content = path.read_bytes()
        path.write_bytes(content[:len(content) // 2] + chance.randbytes(20))
    assert (rebuilt(), rebuilt()) == (0, 1)
    for path in list(cache.iterdir()):
        path.unlink()
        path.mkdir()
    assert rebuilt() == 0
