"""The .deb, the relocatable archive, the man page and completion, as their users meet them."""
import os
import pathlib
import pty
import re
import shutil
import subprocess

import pytest
from sweeping import BINARY, PASS, PLAIN_BUILD, ROOT, SOURCES, Run, outcome

BUILD = pathlib.Path(BINARY).parent
HOSTS_OWN = re.compile(r"lib(c|m|dl|rt|pthread|resolv|util|gcc_s|stdc\+\+)\.so")


def output(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def need(*programs):
    for program in programs:
        if not shutil.which(program):
            pytest.skip(f"needs {program}")
    if not (BUILD / "CPackConfig.cmake").exists():
        pytest.skip("the binary under test is not in a CMake build folder")


def pack(generator, folder, pattern):
    output("cpack", "-G", generator, "-B", folder, cwd=BUILD)
    (package,) = folder.glob(pattern)
    return package


def helps():
    """The text of each command's help, and its options."""
    listed = output(BINARY, "--help").split("Commands:\n")[1].split("\n\n")[0]
    texts = {name: output(BINARY, name, "--help") for name in re.findall(r"^  (\S+)", listed, re.M)}
    return {name: (text, re.findall(r"^  (?:-\w, )?(--[\w-]+)", text.split("Options:\n")[1], re.M))
            for name, text in texts.items()}


def sweep_with(binary, project, **build):
    project.write(SOURCES).matrix(build={"command": PLAIN_BUILD, **build})
    return Run(subprocess.run([binary, "run", "matrix.json", "--format", "json"], cwd=project.folder,
                              capture_output=True, text=True))


@pytest.mark.heavy
def test_the_deb_has_its_files_and_dependencies_and_sweeps(project, tmp_path):
    need("dpkg-shlibdeps", "file")
    deb = pack("DEB", tmp_path / "made", "cusweep_*.deb")
    listing = [line.split(None, 5) for line in output("dpkg-deb", "--contents", deb).splitlines()]
    assert {(row[0], row[1]) for row in listing} == {(mode, "root/root") for mode in ["drwxr-xr-x", "-rwxr-xr-x", "-rw-r--r--"]}
    files = {row[5].removeprefix("./usr/") for row in listing}
    assert {"bin/cusweep", "share/man/man1/cusweep.1.gz", "share/bash-completion/completions/cusweep",
            "share/doc/cusweep/copyright", "share/doc/cusweep/matrix.md", "share/cusweep/matrices/demo.yaml",
            "share/cusweep/schemas/matrix.schema.json"} <= files
    assert not [name for name in files if name.startswith("lib") or ".cusweep" in name]
    assert output("dpkg-deb", "--field", deb, "Version") == output(BINARY, "--version").removeprefix("cusweep ")
    assert "bubblewrap, cmake" in output("dpkg-deb", "--field", deb, "Recommends")

    depends = output("dpkg-deb", "--field", deb, "Depends").strip()
    named = {item.split()[0] for item in depends.split(", ")}
    for library in re.findall(r"NEEDED.*\[(.*)\]", output("readelf", "-d", BINARY)):
        assert named & set(re.findall(r"^[^: ]+", output("dpkg-query", "-S", f"*/{library}"), re.M)), library
    assert "ca-certificates" in named
    output("dpkg-checkbuilddeps", "-I", "-d", depends, "/dev/null")

    output("dpkg-deb", "--extract", deb, tmp_path / "root")
    assert outcome(sweep_with(tmp_path / "root/usr/bin/cusweep", project).cell) == PASS


@pytest.mark.heavy
def test_the_archive_works_where_it_is_moved_with_its_own_libraries(project, tmp_path):
    need("bwrap")
    output("tar", "-xf", pack("TGZ", tmp_path / "made", "cusweep-*.tar.gz"), cwd=tmp_path)
    (unpacked,) = tmp_path.glob("cusweep-*")
    top = unpacked.rename(tmp_path / "moved here")
    binary = top / "bin/cusweep"
    decoys = {**os.environ, "LD_LIBRARY_PATH": "/usr/lib/" + output("gcc", "-print-multiarch").strip()}
    loaded = dict(re.findall(r"(\S+) => (.*) \(0x", output("ldd", binary, env=decoys)))
    carried = {name for name, path in loaded.items() if path.startswith(f"{top}/")}
    assert carried == {name for name in loaded if not HOSTS_OWN.match(name)}
    assert carried == {path.name for path in (top / "lib/cusweep").iterdir()}

    docs = top / "share/doc/cusweep"
    notices = dict(re.findall(r"^(\S+): (licences/[^,]+), source \S+=\S+$", (docs / "LIBRARIES").read_text(), re.M))
    if shutil.which("dpkg-query"):
        assert set(notices) == carried and all((docs / path).stat().st_size > 100 for path in notices.values())
        assert (docs / "licences/common-licenses/LGPL-3").exists()

    # A machine with nothing but the C library.
    bare = ["bwrap", "--ro-bind", top, "/opt/a b", "--ro-bind", project.folder.parent, "/work"]
    loader = re.search(r"^\s*(/\S+) \(0x", output("ldd", binary), re.M)[1]
    for path in [loader, *(loaded[name] for name in set(loaded) - carried)]:
        bare += ["--ro-bind", path, path]
    (tmp_path / "build.log").write_text("nvcc fatal   : Unsupported gpu architecture 'compute_35'\n")
    assert "arch-unsupported" in output(*bare, "--proc", "/proc", "/opt/a b/bin/cusweep", "explain", "/work/build.log")

    # In the sandbox, where the program is the compiler shim, this machine's libraries must not stand in.
    check = f"ldd '{binary}' | grep 'libgit2.*moved here'"
    assert outcome(sweep_with(binary, project, prepare=check).cell) == PASS


def test_the_man_page_renders_without_warnings_and_has_all_of_the_help():
    need("man", "groff")
    page = BUILD / "cusweep.1"
    settings = {**os.environ, "LC_ALL": "C.UTF-8", "MANWIDTH": "80", "MANPAGER": "cat"}
    done = subprocess.run(["man", "--warnings=w", "--local-file", page], capture_output=True, text=True, env=settings)
    assert (done.returncode, done.stderr) == (0, "")
    shown = output("groff", "-man", "-Tutf8", "-P-cbou", page)
    sections = {text.split()[0]: " ".join(text.split()) for text in re.split(r"^   cusweep ", shown, flags=re.M)[1:]}
    assert sections.keys() == helps().keys()
    for name, (text, _) in helps().items():
        for line in text.splitlines()[1:]:
            if line != "Options:" and "-h, --help" not in line:
                assert " ".join(line.split()) in sections[name]


def complete(folder, lines):
    """Types each line into an interactive bash, and returns what it has become."""
    ours, theirs = pty.openpty()
    settings = {**os.environ, "PATH": f"{BUILD}:{os.environ['PATH']}", "HOME": str(folder), "INPUTRC": "/dev/null",
                "HISTFILE": "/dev/null", "TERM": "dumb", "PS1": "ready>"}
    with subprocess.Popen(["bash", "--norc", "-i"], cwd=folder, env=settings, stdin=theirs, stdout=theirs,
                          stderr=theirs, start_new_session=True):
        os.close(theirs)
        # Control-T writes the line down, and Control-U clears it.
        setup = f"""source '{ROOT}/packaging/cusweep.bash'; bind -x '"\\C-t": echo "$READLINE_LINE" >>typed'\n"""
        for keys in [setup, *(line + "\x14\x15\n" for line in lines), "exit\n"]:
            shown = b""
            while not shown.endswith(b"\nready>") and shown != b"ready>":
                shown += os.read(ours, 4096)
            os.write(ours, keys.encode())
    os.close(ours)
    return (folder / "typed").read_text().splitlines()


def test_completion_completes_in_bash(project):
    absent = {"gcc": {"12": "./absent"}, "cuda": {"12.4": "./absent"}}
    project.write(SOURCES).matrix({"gencode": ["sm_80", "sm_90"], "std": ["17"]}, install=False,
                                  build={"command": "true ${matrix.std}"}, toolchains=absent).call("run", "matrix.json", "--state", "kept")
    (project.folder / "my matrix.yaml").touch()
    cell = "gcc12-cuda12.4-sm_90-std=17"
    cases = {
        "cusweep resu\t": "cusweep results ",
        "cusweep help doc\t": "cusweep help doctor ",
        "cusweep run my\t--iso\t": "cusweep run my\\ matrix.yaml --isolate ",
        "cusweep results --iso\t": "cusweep results --iso",
        "cusweep results --format js\t": "cusweep results --format json ",
        "cusweep results --format=js\t": "cusweep results --format=json ",
        "cusweep run --executor s\t": "cusweep run --executor slurm ",
        "cusweep run --ref my\t": "cusweep run --ref my",
        "cusweep results --state k\t": "cusweep results --state kept/",
        "cusweep toolchains i\tmy\t": "cusweep toolchains install my\\ matrix.yaml ",
        "cusweep log --state ~/kept g\t9\t": f"cusweep log --state ~/kept {cell} ",
        f"cusweep --state=kept log {cell[:-2]}\t": f"cusweep --state=kept log {cell} ",
        "cusweep log g\t": "cusweep log g",
    }
    assert complete(project.folder, cases) == list(cases.values())
    assert not project.state.exists()


def test_completion_offers_the_commands_and_options_of_the_help():
    def offered(line):
        return output(BINARY, "__complete", line, line.split(" ")[-1]).splitlines()[1:]

    described = helps()
    assert offered("cusweep ") == list(described)
    for name, (_, options) in described.items():
        assert offered(f"cusweep {name} -") == options
