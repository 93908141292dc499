"""What a build in the sandbox can reach, and what cusweep says when it is kept from something."""
import json
import os
import pathlib
import shutil
import socket
import subprocess
import tempfile

import pytest
from misbehaving import BLOCKED, RAN, by_case, mode, outcomes, quoted_line, sweep_cases, write_cases  # noqa: F401
from sweeping import BINARY, PASS, SOURCES, Project, Run, need_sandbox, outcome, path_without, toolchain

SHELF = os.environ.get("CUSWEEP_TOOLCHAINS") or os.path.join(
    os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "cusweep", "toolchains")


def put(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
        (folder / name).chmod(0o755 if text.startswith("#!") else 0o644)


def unseen(*paths):
    return "".join(f"if test -e '{path}'; then echo sees '{path}'; exit 1; fi\n" for path in paths)


@pytest.fixture
def home(tmp_path):
    need_sandbox()
    (tmp_path / "my home").mkdir()
    return tmp_path / "my home"


@pytest.fixture
def at_home(home):
    """A project that lies in the home folder."""
    return Project(home / "code" / "my project")


def living_in(home, *programs, **more):
    return {"HOME": str(home), "CUSWEEP_TOOLCHAINS": SHELF, "PATH": ":".join([*map(str, programs), os.environ["PATH"]]), **more}


def test_a_build_sees_what_it_needs_of_the_home_folder_and_no_more(at_home, home):
    tool = "#!/bin/sh\ncat \"$(dirname \"$(readlink -f \"$0\")\")/../share/data\"\n"
    put(home, {"diary": "", ".ssh/key": "", "code/neighbour/file": "", "bin/own": "#!/bin/sh\n",
               "opt/kit/bin/kit": tool, "opt/kit/share/data": "", ".cargo/bin/crate": "#!/bin/sh\n", ".cargo/credentials": "",
               ".local/share/venvs/far/bin/far": tool, ".local/share/venvs/far/share/data": "", ".local/share/history": "",
               ".local/lib/library": "", "headers/a.h": "", "named dep/b.h": "", "passed/c.h": "", "real/shown/d.h": ""})
    (home / ".local/bin").mkdir()
    (home / ".local/bin/far").symlink_to("../share/venvs/far/bin/far")
    (home / "link").symlink_to("real")
    other = Project(home / "other").write(SOURCES)
    other.commit()
    other.state = at_home.state
    other.matrix(build={"command": "true"}).run("--state", other.state)
    (foreign,) = [path for path in (at_home.state / "mirrors").iterdir() if path.is_dir()]

    hidden = [home / name for name in ["diary", ".ssh", "code/neighbour", ".cargo/credentials", ".local/share/history", "other"]]
    state = [at_home.state / name for name in ["results.db", "logs", "work", "cache", "site"]]
    scripts = {"needs": f"own; kit; crate; far; git log -1\ncat '{home}/headers/a.h' \"$DEP/b.h\" \"$PASSED/c.h\" '{home}/link/shown/d.h'",
               "private": unseen(*hidden, *state, foreign, at_home.source) + 'test -z "$(ls -A /run)"'}
    write_cases(at_home, scripts, build={"show": ["~/link/shown"], "pass-env": ["PASSED"], "env": {
        "DEP": f"{home}/named dep", "NOT_ENOUGH": f"{home}:{home}/.ssh/key:{at_home.state}/results.db"}})
    at_home.commit()
    programs = [home / name for name in ["bin", "opt/kit/bin", ".cargo/bin", ".local/bin"]]
    cells = by_case(at_home.run(env={**os.environ, **living_in(home, *programs, CPATH=f"{home}/headers", PASSED=f"{home}/passed")}))
    assert outcomes(cells) == {"needs": RAN, "private": RAN}
    assert f"cusweep: the sandbox shows {home}/named dep," in at_home.log(cells["needs"])


def test_showing_the_whole_home_shows_no_state_key_or_socket(at_home, home):
    put(home, {"diary": "", ".ssh/key": ""})
    connect = f"import socket; socket.socket(socket.AF_UNIX).connect('{home}/s')"
    with socket.socket(socket.AF_UNIX) as server:
        server.bind(str(home / "s"))
        server.listen()
        cells = sweep_cases(at_home, {"all": f"cat '{home}/diary'\n" + unseen(home / ".ssh/key", at_home.state / "results.db") +
                                      f'if /usr/bin/python3 -c "{connect}"; then exit 1; fi'},
                            env=living_in(home), build={"show": "~/"})
    assert outcomes(cells) == {"all": RAN} and "ConnectionRefused" in at_home.log(cells["all"])


def test_the_users_temporary_folder_is_hidden_even_where_it_is_shown(at_home, home):
    put(home, {"diary": "", "scratch/ticket": ""})
    cells = sweep_cases(at_home, {"all": f"cat '{home}/diary'\n" + unseen(home / "scratch/ticket")},
                        env=living_in(home, TMPDIR=str(home / "scratch")), build={"show": "~/"})
    assert outcomes(cells) == {"all": RAN}


def test_a_failure_over_a_hidden_path_or_a_write_outside_is_not_the_projects(at_home, home):
    put(home, {"dep/include/dep.h": "", "data/table": "", "bin/tool": ""})
    at_home.write({"uses.cpp": "#include <dep.h>\n", "lacks.cpp": "#include <absent.h>\n", "broken.cpp": "int x = y;\n"})
    scripts = {"header": f"g++ '-I{home}/dep/include' -c uses.cpp", "file": f"cat '{home}/data/table'",
               "home": f"touch '{home}/data/new'", "write": f"mkdir '{home}/bin/new'",
               "lacks": f"g++ '-I{home}/dep/include' -c lacks.cpp",
               "survives": f"cat '{home}/data/table' || mkdir '{home}/bin/new' || g++ -c broken.cpp"}
    cells = sweep_cases(at_home, scripts, env=living_in(home, home / "bin"))
    assert outcomes(cells) == {**dict.fromkeys(scripts, BLOCKED), "lacks": ("error", "dependency-missing"),
                               "survives": ("fail", "source-error")}
    assert f"hides {home}/dep/include," in cells["header"]["advice"] and "build.show" in cells["header"]["advice"]
    assert f"hides {home}/data/table," in cells["file"]["advice"]
    assert all("write outside" in cells[name]["advice"] for name in ["home", "write"])
    assert "Read-only file system" in quoted_line(at_home, cells["write"])
    assert not (home / "data/new").exists()

    remedied = sweep_cases(at_home, {name: scripts[name] for name in ["header", "file"]}, env=living_in(home),
                           build={"show": ["~/dep", "../../data/table"]})
    assert outcomes(remedied) == {"header": RAN, "file": RAN}


def test_a_library_program_or_package_that_is_hidden_is_traced_to_its_folder(at_home, home):
    put(home, {"libs/libdep.so": "", "kit/bin/generate": "#!/bin/sh\n", "linked/far.h": "", "outer/CMakeLists.txt": "",
               "package/lib/cmake/Dep/DepConfig.cmake": "", "aside/file": ""})
    head = "cmake_minimum_required(VERSION 3.18)\nproject(x NONE)\n"
    at_home.write({"far.cpp": '#include "third/far.h"\n', "outer/CMakeLists.txt": head + f'add_subdirectory("{home}/outer" o)\n',
                   "find/CMakeLists.txt": head + f'set(CMAKE_PREFIX_PATH "{home}/package")\nfind_package(Dep REQUIRED)\n'})
    (at_home.source / "third").symlink_to(home / "linked")
    hidden = {"library": (f"g++ -shared '-L{home}/libs' -ldep", "libs"), "link": ("g++ -c far.cpp", "linked"),
              "program": (f'PATH="{home}/kit/bin:$PATH"\ngenerate', "kit/bin"),
              "folder": ("cmake -S outer -B b", "outer"), "package": ("cmake -S find -B b", "package")}
    own = {"aside": f"echo 'using {home}/aside'\nexit 1", "script": "touch run\n./run", "slip": "touch /tmp/absent/file"}
    cells = sweep_cases(at_home, {**{name: script for name, (script, _) in hidden.items()}, **own}, env=living_in(home))
    assert outcomes(cells) == {**dict.fromkeys(hidden, BLOCKED), **dict.fromkeys(own, ("fail", "unknown"))}
    assert [name for name, (_, path) in hidden.items() if f"hides {home}/{path}," not in cells[name]["advice"]] == []
    assert cells["aside"]["notes"] == [f"the log names {home}/aside, which the sandbox hides"]


@pytest.mark.parametrize("kind", ["folder", "repository"])
def test_a_link_in_the_source_leads_cusweep_nowhere(project, kind):
    outside = project.folder / "outside"
    put(outside, {"build/CMakeCache.txt": "", "inner/Makefile": "", "setup.py": "import torch"})
    for name, destination in {"far": outside, "near": "../outside", "build": outside / "build", "setup.py": outside / "setup.py"}.items():
        (project.source / name).symlink_to(destination)
    project.write({"CMakeLists.txt": "cmake_minimum_required(VERSION 3.18)\nproject(x NONE)\n"})
    if kind == "repository":
        project.commit()
    for subdir in ["near", "far/inner", "../outside"]:
        done = project.matrix(source={"url": "source", "subdir": subdir}).call("run", "matrix.json", "--no-sandbox")
        assert done.returncode == 2 and "subdir must" in done.stderr
    assert outcome(project.matrix().run("--no-sandbox").cell) == RAN
    assert sorted(path.name for path in outside.rglob("*")) == ["CMakeCache.txt", "Makefile", "build", "inner", "setup.py"]


def test_a_build_has_no_capability_terminal_or_inherited_descriptor(project):
    need_sandbox()
    write_cases(project, {"bare": "test $(grep -cE '^Cap(Eff|Prm):.0{16}$' /proc/self/status) = 2\n"
                                  "test $(cut -d' ' -f7 /proc/self/stat) = 0\n"
                                  f"if ls -l /proc/[0-9]*/fd/ | grep '{project.folder}'; then exit 1; fi\n"
                                  "touch file && tar --owner=1234 -cf a.tar file && tar -xf a.tar"})
    inherited = os.open(project.folder, os.O_RDONLY)
    run = project.run(pass_fds=[inherited])
    os.close(inherited)
    assert outcome(run.cell) == RAN


def test_links_and_fifos_that_a_step_leaves_lead_cusweep_nowhere(project, mode):
    outside = project.folder / "outside"
    put(outside, {"file": "precious", "build/CMakeCache.txt": "", "CMakeLists.txt": ""})
    shutil.copy(toolchain("gcc-12"), outside / "program")

    def replace(name, by):
        return f"top=${{PWD%/src/sub}}\ncd /\ntest ! -e $top/{name} || mv $top/{name} $top/moved\n" + (f"ln -s {by} $top/{name}" if by else f"mkfifo $top/{name}")

    scripts = {"calls": replace("calls.jsonl", outside / "file"), "fifo": replace("calls.jsonl", None),
               "project": replace("src/sub", outside), "source": replace("src", outside),
               "tmp": replace("tmp", outside), "shim": replace("shim.json", outside / "file"),
               "stats": replace("cache.log", None), "zero": replace("cache.log", "/dev/zero"),
               "slots": replace("slots.socket", outside / "file"),
               "products": f"mkfifo pipe.so setup.py\nln -s {outside} folder\nln -s {outside}/program link.so"}
    project.write({f"sub/{name}.sh": script for name, script in scripts.items()})
    project.write({"sub/Makefile": "all:\n\ttouch $(TMPDIR)/litter\n"})
    project.matrix({"case": list(scripts)}, source={"url": "source", "subdir": "sub"},
                   build={"prepare": "sh -e ${matrix.case}.sh", "recipe": "make", "artifacts": ["**/*"]})
    cells = by_case(project.run(mode))
    assert outcomes(cells) == {**dict.fromkeys(scripts, RAN), **dict.fromkeys(["calls", "fifo", "project", "source"], BLOCKED)}
    assert "replaced" in cells["calls"]["evidence"]
    assert sorted(path.name for path in outside.rglob("*")) == ["CMakeCache.txt", "CMakeLists.txt", "build", "file", "program"]
    assert (outside / "file").read_text() == "precious"


def test_an_artifact_that_is_a_link_out_of_the_build_proves_nothing(project):
    outside = project.folder / "outside"
    outside.mkdir()
    run = project.sweep(f"nvcc -c kernel.cu -o {outside}/k.o\nln -s {outside}/k.o .\nln -s {outside} out", "--no-sandbox",
                        build={"artifacts": ["**/k.o"]})
    assert outcome(run.cell) == RAN and "no file that matches" in run.cell["evidence"]
    for pattern in ["../outside/k.o", "a/../../k.o", str(outside / "k.o")]:
        done = project.matrix(build={"command": "true", "artifacts": [pattern]}).call("plan", "matrix.json")
        assert done.returncode == 2 and "must stay inside the source" in done.stderr


def test_a_build_cannot_write_its_outcome_or_another_matrixs_cache(project):
    need_sandbox()
    answer = json.dumps({"results": [{"verdict": "pass"}]})
    forge = f"for to in .. ../.. {project.state}/work/*; do echo '{answer}' >$to/answer.json || true; done"
    write_cases(project, {"plant": f"if test -e ../cache/planted; then exit 1; fi\ntouch ../cache/planted\n{forge}"}, name="first")
    project.git("update-ref", "refs/pull/7/head", project.commit())
    assert outcome(project.run().cell) == RAN
    project.touch().commit()
    assert outcome(project.run().cell) == ("fail", "unknown"), "one matrix has one cache"
    project.git("update-ref", "refs/pull/7/head", project.touch().commit())
    assert outcome(project.run("--ref", "refs/pull/7/head").cell) == RAN
    project.git("branch", "topic", project.touch().commit())
    project.touch().commit()
    assert outcome(project.run("--ref", "topic").cell) == RAN
    assert outcome(write_cases(project, {"plant": "true"}, name="second").run().cell) == RAN


@pytest.mark.heavy
def test_a_build_that_keeps_every_slot_times_out_and_the_others_go_on(project):
    need_sandbox()
    project.write({"hog.py": "import socket, time\nends = [socket.socket(socket.AF_UNIX) for _ in range(5)]\n"
                             "for end in ends: end.connect('../slots.socket')\nfor end in ends[:2]: end.recv(4)\n"
                             "open('../cache/taken', 'w')\ntime.sleep(600)\n"})
    run = write_cases(project, {"hog": "/usr/bin/python3 hog.py",
                                "other": "until test -e ../cache/taken; do sleep 0.1; done\ng++ -c main.cpp"},
                      build={"timeout": "20s"}).run("-j2")
    assert outcomes(by_case(run)) == {"hog": ("error", "timeout"), "other": RAN}
    assert max(build["starved_s"] for build in run.document["builds"]) > 1


def test_refs_and_axis_values_never_become_shell_code(project):
    ref = "v1;touch${IFS}injected;$(touch${IFS}injected)`touch${IFS}injected`"
    write_cases(project, {"quiet": "test ! -e injected"}, build={"args": ["; touch injected", "$(touch injected)"]}).commit()
    project.git("tag", ref)
    assert outcome(project.run("--ref", ref, "--no-sandbox").cell) == RAN
    assert list(project.folder.rglob("injected")) == []
    for value in ["a;b", "$(id)", "`id`", "a|b", "a'b", "a>b", "..", "a/b"]:
        done = project.matrix({"case": [value]}, build={"command": "echo ${matrix.case}"}).call("plan", "matrix.json")
        assert done.returncode == 2, value


def broken_bubblewrap(project):
    put(project.folder, {"broken/bwrap": "#!/bin/sh\necho 'bwrap: No permissions to create a namespace' >&2\nexit 1\n"})
    return {**os.environ, "PATH": f"{project.folder}/broken:{os.environ['PATH']}"}


def test_nothing_is_built_where_bubblewrap_cannot_run(project):
    need_sandbox()
    mark = project.folder / "built"
    write_cases(project, {"mark": f"touch {mark}"}).commit()
    broken = broken_bubblewrap(project)
    absent = {**os.environ, "PATH": path_without(project.folder / "bin", "bwrap")}
    (cell,) = [row["id"] for row in json.loads(project.call("plan", "matrix.json", "--format", "json").stdout)["cells"]]
    for words, env, reason in [(["run", "matrix.json"], absent, "not installed"),
                               (["run", "matrix.json"], broken, "No permissions"),
                               (["run", "matrix.json", "--require-sandbox"], broken, "No permissions"),
                               (["bisect", "matrix.json", cell, "--good", "HEAD"], broken, "No permissions")]:
        done = project.call(*words, env=env)
        assert done.returncode == 3, done.stderr
        assert all(text in done.stderr for text in [reason, "apparmor_parser", "--privileged", "--no-sandbox"])
    assert "apparmor_parser" in project.call("doctor", env=broken).stdout
    assert not (project.state / "logs").exists() and not mark.exists()
    assert project.call("run", "matrix.json", "--require-sandbox", "--no-sandbox").returncode == 2

    project.run()
    done = project.call("repro", cell, input="cusweep-build", env=broken)
    assert done.returncode == 3 and "--no-sandbox" in done.stderr and not mark.exists()
    assert outcome(project.run("--no-sandbox", env=broken).cell) == RAN and mark.exists()


@pytest.mark.parametrize("more", [{}, {"fetch": "true"}], ids=["in a build", "in its fetch"])
def test_a_mount_that_ends_as_the_sandbox_starts_costs_no_cell(project, more):
    need_sandbox()
    said = "bwrap: Can't bind mount /var on /var: Unable to apply mount flags: remount: No such file or directory"
    put(project.folder, {"flaky/bwrap": f"""#!/bin/sh
case "$*" in *--chdir*) kind=build ;; *) kind=trial ;; esac
mkdir {project.folder}/failed-$kind 2>/dev/null || exec {shutil.which("bwrap")} "$@"
echo "{said}" >&2; exit 1
"""})
    run = project.write(SOURCES).matrix(build={"command": "nvcc -c kernel.cu", **more}).run(
        env={**os.environ, "PATH": f"{project.folder}/flaky:{os.environ['PATH']}"})
    assert outcome(run.cell) == PASS and len(list(project.folder.glob("failed-*"))) == 2


def test_only_cells_in_containers_do_without_bubblewrap(project):
    need_sandbox()
    env = {**broken_bubblewrap(project), "CUSWEEP_ENGINE": "false"}

    def is_refused(*words, **keys):
        write_cases(project, {"nothing": "true"}, {"cuda": ["9.0", "12.4"]}, install=False,
                    toolchains={"cuda": {"9.0": {"image": "old-cuda"}}}, **keys)
        return "No permissions" in project.call("run", "matrix.json", *words, env=env).stderr

    assert is_refused() and not is_refused("--only", "cuda=9.0")
    assert is_refused("--only", "cuda=9.0", check={"gpu": "true"})


@pytest.fixture(scope="module")
def account():
    """An ordinary user's home, with spaces in its path, that holds cusweep and the toolchains. Yields it, and a function that sweeps."""
    with tempfile.TemporaryDirectory() as top:
        home = pathlib.Path(top) / "a user's home"
        put(home, {"diary": "", "tool chains/g++": '#!/bin/sh\nexec /usr/bin/g++ "$@"\n'})
        (home / "closed").mkdir(0o555)
        shutil.copy(BINARY, home / "tool chains" / "cusweep")
        nvcc = shutil.which("nvcc") or pytest.skip("needs a CUDA toolkit on PATH")
        put(home, {"tool chains/nvcc": f'#!/bin/sh\nexec {os.path.realpath(nvcc)} "$@"\n'})
        gcc = subprocess.check_output(["/usr/bin/g++", "-dumpversion"], text=True).strip()
        cuda = subprocess.check_output([nvcc, "--version"], text=True).split("release ")[1].split(",")[0]
        user = {"user": 65534, "group": 65534, "extra_groups": []} if os.geteuid() == 0 else {}

        def sweep(project, scripts, flag):
            write_cases(project, scripts, {"gcc": [gcc], "cuda": [cuda]}, install=False,
                        toolchains={"gcc": {gcc: "~/tool chains/g++"}, "cuda": {cuda: "~/tool chains/nvcc"}})
            if user:
                subprocess.check_call(["chown", "-R", "65534:65534", top])
            done = subprocess.run([home / "tool chains" / "cusweep", "run", "matrix.json", "--format", "json", flag], **user,
                                  cwd=project.folder, env={"HOME": str(home), "PATH": "/usr/bin:/bin"}, capture_output=True, text=True)
            if "Nothing was run" in done.stderr:
                pytest.skip("bubblewrap does not run for an ordinary user here")
            return by_case(Run(done))

        yield home, sweep


@pytest.mark.heavy
def test_an_ordinary_user_with_spaces_in_every_path(account, mode):
    home, sweep = account
    project = Project(home / f"my project {mode}")
    sandboxed = mode == "--require-sandbox"
    cells = sweep(project, {
        "builds": "nvcc -c kernel.cu\n" + f'test {"!" * sandboxed} -e "{home}/diary"',
        "write": f'mkdir "{home}/closed/new"',
        "closed": "mkdir -p a/b/c ../tmp/d\ntouch a/b/c/file\nchmod 000 a/b/c a/b a ../tmp/d ../tmp ../home ../calls.jsonl ..",
        "deep": "for n in 1 2 3; do mkdir -p top/$(printf 'd/%.0s' $(seq 500)); test ! -e old || mv old top/$(printf 'd/%.0s' $(seq 500)); mv top old; done",
    }, mode)
    assert outcomes(cells) == {"builds": PASS, "write": BLOCKED, "closed": RAN, "deep": RAN}
    assert "outside its folder" in cells["write"]["advice"]
    assert not (project.state / "work").exists()
