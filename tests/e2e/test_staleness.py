"""A verdict is reused, and satisfies gate, only while all that its build read is unchanged."""
import json
import os
import shutil
import signal
import sqlite3
import subprocess

import pytest
from sweeping import KERNEL, PASS, need_sandbox, outcome, toolchain, wait_until

BOTH_MODES = pytest.mark.parametrize("mode", [[], ["--no-sandbox"]], ids=["sandbox", "no-sandbox"])


def gate(project, **options):
    """The state and text of each cell, by the value of its last axis."""
    ruling = json.loads(project.call("gate", "matrix.json", "--format", "json", **options).stdout)
    return {cell["id"].split("=")[-1]: (cell["state"], cell["text"]) for cell in ruling["cells"]}


def rebuilt(run):
    return {cell["axes"]["case"] for cell in run.cells.values() if cell["reused_from"] is None}


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755 if text.startswith("#!") else 0o644)


def write_cases(project, cases):
    script = "".join(f"{name}) {command} ;;\n" for name, command in cases.items())
    project.write({"build.sh": f"#!/bin/sh -e\ncase $1 in\n{script}esac\n"})
    return project.matrix({"case": list(cases)}, build={"command": "./build.sh ${matrix.case}"})


@BOTH_MODES
def test_whatever_a_build_reads_outside_its_checkout_is_an_input(project, mode):
    """Nothing here is named by the matrix file, and each case reads its own file alone."""
    if not mode:
        need_sandbox()
    prefix = project.folder / "prefix"
    early, late, include = prefix / "early", prefix / "bin", prefix / "include"
    early.mkdir(parents=True)
    for name in ["content", "same-date", "removed", "linked", "relative", "bare", "one", "two", "touched", "list/first"]:
        put(include / name, "32\n")
    (include / "current").symlink_to("one")
    put(late / "generate", "#!/bin/sh\n")
    put(late / "shadowed", "#!/bin/sh\n")
    put(late / "interpreter", "#!/bin/sh\n")
    write_cases(project, {
        "content": 'cat "$CPATH/content"',
        "same-date": 'cat "$CPATH/same-date"',
        "removed": 'test -f "$CPATH/removed"',
        "absent": '! test -f "$CPATH/absent"',
        "listed": 'echo "$CPATH"/list/*',
        "linked": 'ln -s "$CPATH" third_party; cat third_party/linked',
        "relative": 'cd "$CPATH/list"; cat ../relative',
        "retargeted": 'cat "$CPATH/current"',
        "bare": 'env -i /bin/cat "$CPATH/bare"',
        "program": "generate",
        "shadowed": "shadowed",
        "interpreter": f"echo '#!{late}/interpreter' >script; chmod +x script; ./script",
        "touched": 'cat "$CPATH/touched"',
        "unrelated": 'mktemp; echo x >"$HOME/x"; cat "$HOME/x" /proc/uptime',
    })
    env = {**os.environ, "CPATH": str(include), "PATH": f"{early}:{late}:{os.environ['PATH']}"}
    first = project.run(*mode, env=env)
    assert set(first.outcomes.values()) == {("unproven", "no-device-code")}
    assert rebuilt(project.run(*mode, env=env)) == set()

    dated = (include / "same-date").stat()
    for name in ["content", "same-date", "linked", "relative", "bare", "absent", "list/second", "two"]:
        put(include / name, "64\n")
    os.utime(include / "same-date", ns=(dated.st_atime_ns, dated.st_mtime_ns))
    (include / "removed").unlink()
    (include / "current").unlink()
    (include / "current").symlink_to("two")
    for program in [late / "generate", early / "shadowed", late / "interpreter"]:
        put(program, "#!/bin/sh\nexit 1\n")
    put(include / "touched", "32\n")
    put(include / "never-read", "")
    expected = {cell["axes"]["case"] for cell in first.cells.values()} - {"touched", "unrelated"}
    ruling = gate(project, env=env)
    assert {name for name, (state, _) in ruling.items() if state == "stale"} == expected
    assert ruling["content"][1] == f"since run 2 {include}/content has changed"
    assert ruling["absent"][1].endswith("absent has appeared") and ruling["removed"][1].endswith("removed is gone")
    changed = project.run(*mode, env=env)
    assert rebuilt(changed) == expected
    assert not any(cell["flaky"] for cell in changed.cells.values())


def test_a_file_that_changes_during_the_build_is_not_trusted_but_may_be_linked_to(project):
    for name in ["linked", "changed"]:
        put(project.folder / name, "one\n")
    script = 'cat "$CPATH/$1"; mkdir "$CPATH/waits-$1"; until test -e "$CPATH/waits-$1/go"; do sleep 0.05; done'
    write_cases(project, {"linked": script, "changed": script})
    env = {**os.environ, "CPATH": str(project.folder)}
    process = project.start("run", "matrix.json", "--no-sandbox", "-j2", env=env)
    wait_until(lambda: len(list(project.folder.glob("waits-*"))) == 2, "both have read their file")
    os.link(project.folder / "linked", project.folder / "another-name")
    put(project.folder / "changed", "two\n")
    for folder in project.folder.glob("waits-*"):
        (folder / "go").touch()
    process.communicate()
    ruling = gate(project, env=env)
    assert ruling["linked"][0] == "unproven" and ruling["changed"][1].endswith("changed changed during the build")


def test_gate_follows_the_programs_of_another_path_and_the_search_paths(project):
    put(project.folder / "bin" / "cat", "#!/bin/sh\n")
    write_cases(project, {"cat": "cat build.sh", "nothing": ":"}).run()
    ruling = gate(project, env={**os.environ, "PATH": f"{project.folder}/bin:{os.environ['PATH']}"})
    assert (ruling["cat"], ruling["nothing"][0]) == (("stale", "since run 1 the program cat on PATH has changed"), "unproven")
    assert gate(project, env={**os.environ, "CPATH": "/opt/other"})["nothing"][0] == "stale"


@pytest.mark.heavy
def test_headers_that_change_or_appear_get_past_no_cache(project):
    need_sandbox()
    include = project.folder / "include"
    put(include / "tile.h", "#define TILE 32\n")
    source = '#include <tile.h>\nstatic_assert(TILE == 32, "");\n#if __has_include(<new.h>) && !defined(__CUDA_ARCH__)\n#error new\n#endif\n'
    project.write({"kernel.cu": source + KERNEL}).matrix(build={"command": "nvcc -c kernel.cu"})
    env = {**os.environ, "CPATH": str(include)}
    assert outcome(project.run(env=env).cell) == PASS
    # This pass comes from the cache, and must depend on the same files.
    cached = project.write({"README": ""}).run(env=env)
    assert outcome(cached.cell) == PASS and cached.document["effort"]["cache_hits"] == 1
    for name, text in [("new.h", ""), ("tile.h", "#define TILE 64\n")]:
        put(include / name, text)
        assert project.call("gate", "matrix.json", env=env).returncode == 3
        assert project.run(env=env).cell["verdict"] == "fail"
        (include / "new.h").unlink(missing_ok=True)
    put(include / "tile.h", "#define TILE 32\n")
    assert project.run(env=env).cell["reused_from"] == 2 and project.call("gate", "matrix.json", env=env).returncode == 0
    assert project.run("--rebuild", env=env).document["effort"]["cache_hits"] == 0


def test_the_commit_and_tags_are_inputs_where_the_build_asks_git(project):
    write_cases(project, {"describe": "! git describe --tags | grep rc || exit 1", "head": "cat .git/HEAD", "find": "find . -name '*.cu'"})
    project.commit()
    project.git("tag", "v1.0")
    project.run()
    assert rebuilt(project.run()) == set()
    project.git("commit", "--allow-empty", "-qm", "Nothing")
    assert rebuilt(project.run()) == {"describe", "head"}
    project.git("tag", "v1.1-rc1")
    assert {name: state for name, (state, _) in gate(project).items()} == {"describe": "stale", "head": "stale", "find": "unproven"}
    assert [cell["verdict"] for cell in project.run().cells.values()] == ["fail", "unproven", "unproven"]


def test_evidence_of_an_older_proof_is_stale(project):
    write_cases(project, {"one": ":"}).run()
    with sqlite3.connect(project.state / "results.db") as db:
        db.execute("UPDATE cells SET proof = proof - 1")
    db.close()
    assert gate(project) == {"one": ("stale", "since run 1 cusweep's proof has changed")}
    assert rebuilt(project.run()) == {"one"}


def test_an_interrupted_run_is_not_resumed_with_a_stale_verdict(project):
    header, go = project.folder / "header", project.folder / "go"
    header.write_text("good")
    write_cases(project, {"reads": f'grep good "{header}"', "other": ":", "waits": f'test -e "{go}" || {{ touch "{go}"; sleep 600; }}'})
    process = project.start("run", "matrix.json", "--no-sandbox", "-j1")
    wait_until(go.exists, "the last build has begun")
    process.send_signal(signal.SIGINT)
    process.communicate()
    header.write_text("bad")
    run = project.run("--no-sandbox")
    assert "starting run 2" in run.stderr and rebuilt(run) == {"reads", "waits"}
    assert [cell["verdict"] for cell in run.cells.values()] == ["fail", "unproven", "unproven"]


def test_a_build_that_traces_a_process_runs_unwatched_and_is_not_reused(project):
    if not shutil.which("strace") or subprocess.run(["strace", "-o", "/dev/null", "true"]).returncode != 0:
        pytest.skip("needs a working strace")
    write_cases(project, {"traces": "strace -o /dev/null true", "plain": ":"})
    assert set(project.run().outcomes.values()) == {("unproven", "no-device-code")}
    assert rebuilt(project.run()) == {"traces"}
    assert gate(project)["traces"][0] == "unproven"


def test_watching_changes_nothing_about_signals(project):
    """Children end while the shell looks for files, and a stopped one stays stopped."""
    write_cases(project, {
        "busy": "for i in $(seq 150); do true & test -f build.sh; : <build.sh; done; wait",
        "stopped": "sleep 30 & kill -STOP $!; until grep -qi '^State:.t' /proc/$!/status; do :; done; sleep 0.2; "
                   "grep -qi '^State:.t' /proc/$!/status; kill -CONT $!; kill $!; wait $! || [ $? = 143 ]",
    })
    assert set(project.run().outcomes.values()) == {("unproven", "no-device-code")}


@pytest.mark.heavy
def test_a_library_that_the_linker_finds_is_an_input(project):
    library = project.folder / "lib"
    library.mkdir()

    def make_library(symbol):
        subprocess.run([toolchain("gcc-12"), "-shared", "-fPIC", "-xc++", "-", "-o", library / "libtile.so"], check=True,
                       input=f"int {symbol}() {{ return 0; }}", text=True)

    make_library("tile")
    project.write({"app.cu": KERNEL + "int tile();\nint main() { return tile(); }\n"})
    project.matrix(build={"command": "nvcc app.cu -ltile -o app"})
    env = {**os.environ, "LIBRARY_PATH": str(library)}
    assert outcome(project.run(env=env).cell) == PASS and project.run(env=env).cell["reused_from"] == 1
    make_library("tale")
    assert outcome(project.run(env=env).cell) == ("fail", "link-error")
