"""`build.fetch`, against a server on loopback."""
import functools
import http.server
import shutil
import subprocess
import threading

import pytest
import yaml
from sweeping import KERNEL, PASS, Project, need_conda, need_sandbox, outcome, toolchain

USES_IT = {"kernel.cu": '#include "tile.h"\nstatic_assert(TILE == 32, "");\n' + KERNEL}
TWO = {"gencode": ["sm_75", "sm_80"]}


@pytest.fixture
def server(tmp_path):
    folder = tmp_path / "served"
    folder.mkdir()
    (folder / "tile.h").write_text("#define TILE 32\n")
    asked = []

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_request(self, *_):
            asked.append(self.path)

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=folder)) as made:
        threading.Thread(target=made.serve_forever, daemon=True).start()
        made.folder, made.asked, made.url = folder, asked, f"http://127.0.0.1:{made.server_port}"
        yield made
        made.shutdown()


def download(server, name="tile.h"):
    return f"/usr/bin/python3 -c \"import urllib.request as r; r.urlretrieve('{server.url}/{name}', '{name}')\""


def test_it_runs_once_is_an_input_and_builds_stay_offline(project, server):
    need_sandbox()
    fetch = f"{download(server)}\nrm main.cpp; ln -s tile.h link.h; echo kept >$HOME/note"
    command = f"test ! -e main.cpp; test -L link.h; grep kept $HOME/note; if {download(server)} 2>/dev/null; then exit 1; fi; nvcc -c kernel.cu"
    first = project.sweep(command, files=USES_IT, axes=TWO, build={"fetch": fetch})
    assert set(first.outcomes.values()) == {PASS} and server.asked == ["/tile.h"]
    assert [cell["reused_from"] for cell in project.run().cells.values()] == [1, 1]
    assert project.call("repro", "gcc12-cuda12.4-sm_80", input="cusweep-build\n").returncode == 0
    assert len(server.asked) == 1

    (server.folder / "tile.h").write_text("#define TILE 64\n")
    shutil.rmtree(project.state / "cache")
    assert project.call("gate", "matrix.json").returncode == 0
    project.run("--rebuild", "--only", "gencode=sm_75")
    assert "stale gcc12-cuda12.4-sm_80" in project.call("gate", "matrix.json").stdout
    assert {cell["verdict"] for cell in project.run().cells.values()} == {"fail"}


@pytest.mark.parametrize("compiler", ["nvcc -c kernel.cu", "g++ -c main.cpp", "/usr/bin/g++ -c main.cpp"])
def test_it_has_no_compiler(project, compiler):
    cell = project.sweep("nvcc -c kernel.cu", build={"fetch": compiler}).cell
    assert cell["verdict"] == "error" and "build.fetch has no compiler" in project.log(cell)


def test_a_failure_is_an_error_and_is_tried_once_a_run(project, server):
    run = project.sweep("nvcc -c kernel.cu", axes=TWO, build={"fetch": download(server, "absent.h")})
    assert set(run.outcomes.values()) == {("error", "network-blocked")} and server.asked == ["/absent.h"]
    (server.folder / "absent.h").write_text("")
    assert set(project.run().outcomes.values()) == {PASS}


def test_a_password_reaches_the_builds_but_not_the_state(project):
    run = project.sweep("grep -q 'hunter[2]hunter2' address; nvcc -c kernel.cu",
                        build={"fetch": "echo https://me:hunter2hunter2@example.org/ >address"})
    assert outcome(run.cell) == PASS
    (pack,) = project.state.glob("cache/*/fetched.pack")
    unpacked = subprocess.run(["/usr/bin/python3", "-m", "zipfile", "-e", pack, project.state / "unpacked"])
    assert unpacked.returncode == 0
    assert not [path for path in project.state.rglob("*") if path.is_file() and b"hunter2hunter2" in path.read_bytes()]


def test_it_is_the_same_for_all_cells(project):
    done = project.matrix(build={"fetch": "echo ${matrix.gcc}", "command": "make"}, install=False).call("plan", "matrix.json")
    assert done.returncode == 2 and "the same for all cells" in done.stderr


@pytest.mark.heavy
def test_cmake_fetch_gets_nested_downloads_without_a_compiler(project, server, tmp_path):
    def declare(name):
        return f"include(FetchContent)\nFetchContent_Declare({name} URL {server.url}/{name}.tar.gz)\nFetchContent_MakeAvailable({name})\n"

    head = "cmake_minimum_required(VERSION 3.20)\n"
    for name, files in {
        "inner": {"tile.h": "#define TILE 32\n",
                  "CMakeLists.txt": head + "project(inner VERSION 1.2 LANGUAGES CXX)\nadd_library(inner INTERFACE)\n"
                                           "target_include_directories(inner INTERFACE .)\n"},
        "outer": {"CMakeLists.txt": head + "project(outer C)\nfind_package(Threads)\n"
                  "set_property(TARGET Threads::Threads\nPROPERTY X 1)\nget_property(x TARGET Threads::Threads PROPERTY X)\n"
                  "if(NOT x)\nset(lost 1)\nendif()\nif(lost AND CMAKE_C_COMPILER_WORKS)\nmessage(FATAL_ERROR changed)\nendif()\n" + declare("inner")},
    }.items():
        (tmp_path / name).mkdir()
        for file, text in files.items():
            (tmp_path / name / file).write_text(text)
        shutil.make_archive(server.folder / name, "gztar", tmp_path, name)
    lists = (head + "project(f CXX CUDA)\nfind_package(CUDAToolkit REQUIRED)\ninclude(CheckCXXCompilerFlag)\n"
             'check_cxx_compiler_flag(-O2 FAST)\nif(NOT FAST)\nmessage(FATAL_ERROR "slow")\nendif()\n'
             "if(${CMAKE_CXX_SIZEOF_DATA_PTR} LESS 8)\nreturn()\nendif()\n"
             "get_property(kind TARGET CUDA::cudart PROPERTY TYPE)\n"
             "add_library(f SHARED kernel.cu)\ntarget_link_libraries(f CUDA::cudart inner)\n" + declare("outer"))
    project.write({**USES_IT, "CMakeLists.txt": lists})
    project.matrix(TWO, build={"fetch": "cmake_fetch", "args": ["-DFETCHCONTENT_FULLY_DISCONNECTED=ON"]})
    assert set(project.run().outcomes.values()) == {PASS}
    assert server.asked == ["/outer.tar.gz", "/inner.tar.gz"]

    (server.folder / "inner.tar.gz").unlink()
    assert set(project.touch().run().outcomes.values()) == {("error", "network-blocked")}


def test_a_download_that_it_did_not_bring_is_no_failure_of_the_projects(project):
    lists = ("cmake_minimum_required(VERSION 3.20)\nproject(f NONE)\ninclude(FetchContent)\n"
             "FetchContent_Declare(Tiles URL http://127.0.0.1:9/a.tar)\nFetchContent_MakeAvailable(Tiles)\ntiles_setup()\n")
    project.write({"CMakeLists.txt": lists})
    for fetch, expected in [("true", "error"), ("mkdir -p build/_deps/tiles-src; touch build/_deps/tiles-src/README", "fail")]:
        cell = project.matrix(build={"fetch": fetch, "args": ["-DFETCHCONTENT_FULLY_DISCONNECTED=ON"]}).run().cell
        assert cell["verdict"] == expected and ("build/_deps/tiles-src" in cell["advice"]) == (expected == "error")


def publish(server, name, files, submodule=None):
    """A repository that git's plain HTTP protocol can clone."""
    work = Project(server.folder.parent / f"work-{name}").write(files)
    work.git("init", "-b", "master")
    if submodule:
        work.git("submodule", "add", submodule, "inner")
    work.commit()
    work.git("clone", "--bare", ".", server.folder / f"{name}.git")
    work.git("update-server-info", cwd=server.folder / f"{name}.git")
    return f"{server.url}/{name}.git"


def test_a_build_clones_from_what_git_fetch_has_copied(project, server):
    need_sandbox()
    outer = publish(server, "outer", {"README": ""}, publish(server, "inner", {"tile.h": "#define TILE 32\n"}))
    command = f"git clone --depth 1 --recursive {outer} && nvcc -Iouter/inner -c kernel.cu"
    project.write(USES_IT).matrix(TWO, build={"fetch": f"git_fetch {outer}", "command": command})
    server.asked.clear()
    assert set(project.run().outcomes.values()) == {PASS}
    assert sum(path.startswith("/outer.git/info/refs") for path in server.asked) == 1

    shutil.rmtree(server.folder / "outer.git")
    assert set(project.touch().run().outcomes.values()) == {("error", "network-blocked")}


def test_a_password_in_its_address_names_no_folder(project, server):
    need_sandbox()
    url = publish(server, "tiles", {"tile.h": "#define TILE 32\n"}).replace("://", "://me:hunter2secret@")
    command = f"git clone {url} && nvcc -Itiles -c kernel.cu && ! find $HOME | grep hunter2"
    assert outcome(project.write(USES_IT).matrix(build={"fetch": f"git_fetch {url}", "command": command}).run().cell) == PASS


@pytest.mark.heavy
@pytest.mark.parametrize("packages", [[], ["cmake"]], ids=["the machine's CMake", "the newest"])
def test_cmake_fetch_gets_what_external_project_names(project, server, packages):
    need_sandbox()
    if packages:
        need_conda()
    shutil.make_archive(server.folder / "tiles", "gztar", server.folder, "tile.h")
    cloned = publish(server, "sizes", {"size.h": "#define SIZE 4\n"})
    nothing = 'CONFIGURE_COMMAND "" BUILD_COMMAND "" INSTALL_COMMAND ""'
    lists = ("cmake_minimum_required(VERSION 3.20)\nproject(f CUDA)\ninclude(ExternalProject)\n"
             f"ExternalProject_Add(tiles URL {server.url}/tiles.tar.gz SOURCE_DIR ${{CMAKE_BINARY_DIR}}/tiles {nothing})\n"
             f"ExternalProject_Add(sizes GIT_REPOSITORY {cloned} SOURCE_DIR ${{CMAKE_BINARY_DIR}}/sizes {nothing})\n"
             "include_directories(${CMAKE_BINARY_DIR}/tiles ${CMAKE_BINARY_DIR}/sizes)\n"
             "add_library(f SHARED kernel.cu)\nadd_dependencies(f tiles sizes)\n")
    project.write({"kernel.cu": '#include "size.h"\n' + USES_IT["kernel.cu"], "CMakeLists.txt": lists})
    project.matrix(TWO, build={"fetch": "cmake_fetch", "packages": packages})
    assert set(project.run().outcomes.values()) == {PASS}
    assert server.asked.count("/tiles.tar.gz") == 1


@pytest.mark.heavy
def test_init_goes_on_past_the_downloads_only_when_it_is_told_to(project, server):
    need_sandbox(), need_conda(), toolchain("gcc-13"), toolchain("cuda-12.9")
    first = publish(server, "first", {"CMakeLists.txt": 'option(F_FASTER "" OFF)\nset(F_SM 70 CACHE STRING "")\n'})
    second = publish(server, "second", {"tile.h": "#define TILE 32\n"})
    get = "FetchContent_Declare({0} GIT_REPOSITORY {1})\nFetchContent_MakeAvailable({0})\n".format
    lists = ("cmake_minimum_required(VERSION 3.20)\nproject(f CXX)\ninclude(FetchContent)\n" + get("first", first) +
             "if(F_FASTER)\nenable_language(CUDA)\n" + get("second", second) + "set(CMAKE_CUDA_ARCHITECTURES ${F_SM})\n"
             "include_directories(${second_SOURCE_DIR})\nadd_library(f SHARED kernel.cu)\nendif()\n")
    project.write({**USES_IT, "CMakeLists.txt": lists}).commit()
    done = project.call("init", "source", "--out", "-")
    assert "init --fetch" in done.stderr and server.asked == []

    done = project.call("init", "source", "--fetch")
    build = yaml.safe_load(done.stdout)["build"]
    assert build["fetch"].endswith("cmake_fetch -DF_FASTER=ON\n"), done.stderr
    assert "-DF_SM=${matrix.gencode.number}" in build["args"]
    assert PASS in project.run("--only", "gcc13-cuda12.9-sm_90", matrix="cusweep.yaml").outcomes.values()
