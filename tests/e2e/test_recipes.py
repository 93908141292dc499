"""Ordinary projects, unmodified, with a gcc and a CUDA that are not the machine's."""
import glob
import os
import socket
import subprocess

import pytest
from sweeping import (KERNEL, PASS, PLAIN_BUILD, SOURCES, Project, need_conda, need_sandbox, outcome, path_without,
                      toolchain)

GCC_9 = {"gcc": ["9"]}
CHECKED = {**SOURCES, "kernel.cu": 'static_assert(__GNUC__ == 9 && __CUDACC_VER_MINOR__ == 4, "");\n' + KERNEL}
HEAD = "cmake_minimum_required(VERSION 3.18)\n"


@pytest.mark.heavy
@pytest.mark.parametrize("flags", [[], ["--no-sandbox"]])
def test_cmake_with_separable_compilation(project, flags):
    project.write({**CHECKED, "CMakeLists.txt": HEAD + """
        project(x LANGUAGES CXX CUDA)
        find_package(CUDAToolkit 12.4 REQUIRED)
        add_library(k STATIC kernel.cu)
        set_target_properties(k PROPERTIES CUDA_SEPARABLE_COMPILATION ON CUDA_RESOLVE_DEVICE_SYMBOLS ON)
        add_executable(app main.cpp)
        target_link_libraries(app k CUDA::cudart)"""})
    cell = project.matrix(GCC_9, check={"load": "build/app"}).run(*flags).cell
    assert (outcome(cell), cell["stage"]) == (PASS, "load")
    assert "build/app" in cell["artifacts"]


@pytest.mark.heavy
def test_cmake_takes_its_programs_from_the_toolkit_that_it_found(project):
    project.write({**CHECKED, "CMakeLists.txt": HEAD + """
        project(x CXX)
        find_package(CUDAToolkit REQUIRED)
        set(CMAKE_CUDA_COMPILER ${CUDAToolkit_BIN_DIR}/nvcc)
        enable_language(CUDA)
        add_library(k SHARED kernel.cu)
        add_custom_target(text ALL ${CUDAToolkit_BIN_DIR}/bin2c ${CMAKE_SOURCE_DIR}/kernel.cu >kernel.h)"""})
    assert outcome(project.matrix(GCC_9).run().cell) == PASS


@pytest.mark.heavy
def test_cmake_with_a_family_target_and_a_used_build_tree(project):
    project.write({**SOURCES, "build/CMakeCache.txt": "CMAKE_CACHEFILE_DIR:INTERNAL=/elsewhere\n",
                   "CMakeLists.txt": HEAD + "project(x CUDA)\nadd_library(k kernel.cu)\n"})
    assert outcome(project.matrix({"cuda": ["13.0"], "gencode": ["sm_100f"]}).run().cell) == PASS
    assert (project.source / "build" / "CMakeCache.txt").exists()


@pytest.mark.heavy
@pytest.mark.parametrize("build", [{}, {"args": ["-DCMAKE_TOOLCHAIN_FILE=own.cmake"]},
                                   {"command": "cmake -B build && cmake --build build"}])
def test_cmake_is_told_a_family_target(project, build):
    project.write({**SOURCES, "own.cmake": "", "CMakeLists.txt": HEAD + """
        project(x NONE)
        include(CheckLanguage)
        check_language(CUDA)
        enable_language(CUDA)
        if(NOT CMAKE_CUDA_ARCHITECTURES STREQUAL 100f-real)
          message(FATAL_ERROR "told ${CMAKE_CUDA_ARCHITECTURES}")
        endif()
        add_library(k kernel.cu)"""})
    assert outcome(project.matrix({"cuda": ["12.9"], "gencode": ["sm_100f"]}, build=build).run().cell) == PASS


@pytest.mark.parametrize("targets, build, expected", [
    ("native", {"force-targets": True}, PASS),
    *(pytest.param(*case, marks=pytest.mark.heavy) for case in [
        ("native", {}, ("unproven", "wrong-target")),
        ("native", {"force-targets": True, "command": "cmake -B build && cmake --build build"}, PASS),
        ("all", {"force-targets": True}, PASS),
        ("all-major", {"force-targets": True}, PASS)])])
def test_cmakes_words_for_targets(project, targets, build, expected):
    """The kernel does not build for nvcc's default target."""
    project.write({"sum.cu": "__global__ void sum(int *x) { *x = __reduce_add_sync(~0u, *x); }\n",
                   "CMakeLists.txt": HEAD + f"""
        project(x CUDA)
        add_library(k sum.cu)
        set_property(TARGET k PROPERTY CUDA_ARCHITECTURES {targets})"""})
    assert outcome(project.matrix(build=build).run().cell) == expected


@pytest.mark.heavy
@pytest.mark.parametrize("command", [
    "nvcc kernel.cu main.cpp -lnvidia-ml -lcuda -o app",
    "g++ -shared -fPIC -Dmain=start main.cpp -lnvidia-ml -o libm1.so && echo 'int start(); int main() { start(); }' >m.cpp"
    " && nvcc kernel.cu m.cpp -L. -lm1 -Xlinker -rpath=. -o app",
    "nvcc -c kernel.cu && g++ main.cpp kernel.o -L$CUDA_HOME/lib64 -L$CUDA_HOME/lib64/stubs -lcudart -lnvidia-ml -o app",
    "cmake -B . && cmake --build .",
])
def test_the_stub_of_a_package_links_and_loads(project, command):
    need_conda()
    files = {"main.cpp": "#include <nvml.h>\nvoid *volatile used = (void *)nvmlShutdown;\nint main() { return 0; }\n",
             "CMakeLists.txt": HEAD + """
        project(x CXX CUDA)
        find_package(CUDAToolkit REQUIRED)
        add_executable(app kernel.cu main.cpp)
        target_link_libraries(app CUDA::nvml CUDA::cuda_driver)"""}
    run = project.sweep(command, files=files, axes={"cuda": ["12.9"]}, build={"packages": ["cuda-nvml-dev"]},
                        check={"load": "./app"})
    assert (outcome(run.cell), run.cell["stage"]) == (PASS, "load")


@pytest.mark.heavy
def test_cmake_with_the_older_findcuda(project):
    project.write({**CHECKED, "CMakeLists.txt": HEAD + """
        project(x C CXX)
        find_package(CUDA REQUIRED)
        cuda_add_executable(app kernel.cu main.cpp)"""})
    assert outcome(project.matrix(GCC_9).run().cell) == PASS


@pytest.mark.heavy
def test_a_system_library_with_condas_gcc(project):
    project.write({**CHECKED, "main.cpp": "#include <zlib.h>\nint main() { return !zlibVersion(); }\n",
                   "CMakeLists.txt": HEAD + """
        project(x LANGUAGES CXX CUDA)
        find_package(ZLIB REQUIRED)
        find_package(Threads REQUIRED)
        find_package(OpenMP REQUIRED)
        add_executable(app kernel.cu main.cpp)
        target_link_libraries(app ZLIB::ZLIB Threads::Threads OpenMP::OpenMP_CXX)"""})
    assert outcome(project.matrix(GCC_9, check={"load": "build/app"}).run().cell) == PASS


def test_a_library_from_build_packages(project):
    need_conda()
    run = project.sweep("nvcc kernel.cu main.cpp -lyaml-cpp -o app",
                        files={"main.cpp": '#include <yaml-cpp/null.h>\nint main() { return !YAML::IsNullString; }\n'},
                        build={"packages": ["yaml-cpp"]}, check={"load": "./app"})
    assert outcome(run.cell) == PASS


def test_calls_that_keep_files_of_one_name_take_turns(project):
    calls = "".join(f"nvcc -keep -DNAME=fill{'x' * 40 * n} -c kernel.cu -o {n}.o & " for n in range(3))
    names = "".join(f"; grep -q 'fill{'x' * 40 * n}Pf' {n}.o" for n in range(3))
    files = {"kernel.cu": "__global__ void NAME(float *x) { *x = 0; }\n"}
    assert outcome(project.sweep(calls + "wait" + names, files=files).cell) == PASS


def test_make_takes_arguments_and_variables_from_the_users_axes(project):
    project.write({"sub/kernel.cu": "#if FAST && __cplusplus > 201402\n#error not both\n#endif\n" + KERNEL,
                   "sub/Makefile": "all:\n\t$(NVCC) -std=c++$(STD) -DFAST=$(FAST) -c kernel.cu\n"})
    project.matrix({"std": ["14", "17"], "fast": ["1"]}, source={"url": "source", "subdir": "sub"},
                   build={"args": ["STD=${matrix.std}"], "env": {"FAST": "${matrix.fast}"}})
    verdicts = {name: cell["verdict"] for name, cell in project.run().cells.items()}
    assert verdicts == {"gcc12-cuda12.4-sm_80-fast=1-std=14": "pass", "gcc12-cuda12.4-sm_80-fast=1-std=17": "fail"}


def test_the_recipe_is_detected_after_prepare(project):
    project.write({**SOURCES, "configure": "#!/bin/sh\nprintf 'all:\\n\\tnvcc -c kernel.cu\\n' >Makefile\n"})
    assert outcome(project.matrix(build={"prepare": "./configure"}).run().cell) == PASS


def test_a_project_that_no_recipe_fits_is_refused_before_the_run(project):
    done = project.write(SOURCES).matrix().call("run", "matrix.json")
    assert done.returncode == 2 and "build.command" in done.stderr


def test_a_load_check_that_fails(project):
    run = project.sweep(PLAIN_BUILD, check={"load": "./app\nfalse\n./app"})
    assert (outcome(run.cell), run.cell["stage"]) == (("fail", "check-failed"), "load")


def test_a_program_that_links_the_driver_loads_without_one(project):
    run = project.sweep("nvcc kernel.cu main.cpp -Xlinker --no-as-needed -lcuda -o app", check={"load": "./app"})
    assert outcome(run.cell) == PASS


def test_a_libstdcxx_newer_than_the_machines_serves_the_build_but_fails_the_load(project):
    machine = subprocess.check_output(["/usr/bin/g++", "-print-file-name=libstdc++.so"], text=True).strip()
    with open(machine, "rb") as library:
        if b"GLIBCXX_3.4.32" in library.read():
            pytest.skip("needs a machine whose libstdc++ is older than gcc 14's")
    run = project.sweep(PLAIN_BUILD + " && ./app", files={"main.cpp": "#include <iostream>\nint main() { std::cout << 1; }\n"},
                        axes={"gcc": ["14"], "cuda": ["12.9"]}, check={"load": "./app"})
    assert (outcome(run.cell), run.cell["stage"]) == (("fail", "abi-mismatch"), "load")
    assert "GLIBCXX" in run.cell["evidence"]


@pytest.mark.heavy
def test_a_commit_a_tag_and_the_worktree(project):
    project.write({**SOURCES, "Makefile": "all:\n\tgit describe --tags\n\ttouch litter\n\tnvcc -c kernel.cu\n"})
    first = project.commit()
    project.git("tag", "v1.0")
    project.write({"kernel.cu": "broken"}).commit()
    project.write(SOURCES).matrix()

    run = project.run()
    assert run.cell["verdict"] == "fail" and "uncommitted" in run.stderr
    assert project.run("--worktree").cell["verdict"] == "pass"
    run = project.run("--ref", "v1.0", "--rebuild")
    assert (run.cell["verdict"], run.document["source"]["commit"]) == ("pass", first)
    assert "\nv1.0\n" in project.log(run.cell)
    assert project.git("status", "--porcelain") == "M kernel.cu"


@pytest.mark.heavy
def test_paths_with_spaces(tmp_path):
    project = Project(tmp_path / "my project")
    project.write({**SOURCES, "CMakeLists.txt": HEAD + "project(x CUDA)\nadd_library(k kernel.cu)\n"}).matrix(GCC_9)
    assert outcome(project.run().cell) == PASS


def test_odd_characters_in_the_states_path_without_the_sandbox(tmp_path):
    project = Project(tmp_path / "it's a $tate, (1):#2")
    project.write({**SOURCES, "Makefile": "all:\n\t$(NVCC) -I$(CURDIR) -c kernel.cu\n\t$(CXX) -c main.cpp\n"})
    assert outcome(project.matrix().run("--no-sandbox").cell) == PASS


def test_the_sandbox_keeps_a_build_from_writing_outside_and_from_the_network(project):
    need_sandbox()
    with socket.create_server(("127.0.0.1", 0)) as server:
        connect = f"/usr/bin/python3 -c \"import socket; socket.create_connection({server.getsockname()})\""
        escape = project.folder / "escaped"
        command = f"touch {escape} 2>/dev/null || true\nif {connect} 2>/dev/null; then echo reached; fi\nnvcc -c kernel.cu"
        closed = project.sweep(command).cell
        assert outcome(closed) == PASS and "\nreached\n" not in project.log(closed) and not escape.exists()
        assert "\nreached\n" in project.log(project.sweep(command, build={"network": True}).cell)


def test_no_sandbox_needs_no_bubblewrap(project):
    project.write(SOURCES).matrix({"gencode": ["sm_80", "sm_90"]}, build={"command": "nvcc -c kernel.cu"},
                                  toolchains={"cuda": {"12.4": toolchain("cuda-12.4")}})
    run = project.run("--no-sandbox", env={**os.environ, "PATH": path_without(project.folder / "bin", "bwrap")})
    assert set(run.outcomes.values()) == {PASS}
    assert "bubblewrap" not in run.stderr


@pytest.mark.heavy
def test_code_that_cargo_builds_with_cc_is_proved(project):
    if not os.path.exists("/usr/bin/cargo") or not glob.glob("/usr/share/cargo/registry/cc-*"):
        pytest.skip("needs Debian's cargo and librust-cc-dev")
    project.write({
        "Cargo.toml": '[package]\nname = "fill"\nversion = "0.1.0"\n[build-dependencies]\ncc = "1"\n',
        ".cargo/config.toml": '[source.crates-io]\nreplace-with = "debian"\n[source.debian]\ndirectory = "/usr/share/cargo/registry"\n',
        "build.rs": 'fn main() { cc::Build::new().cuda(true).file("kernel.cu").compile("fill"); }\n',
        "kernel.cu": KERNEL.replace("void launch", 'extern "C" void launch'), "unused.cu": KERNEL,
        "src/main.rs": 'extern "C" { fn launch(x: *mut f32); }\nfn main() { unsafe { launch(std::ptr::null_mut()) } }\n'})
    cell = project.matrix(build={"command": "RUSTC=/usr/bin/rustc /usr/bin/cargo build --offline"}).run().cell
    assert outcome(cell) == PASS and "target/debug/fill" in cell["artifacts"]


@pytest.mark.heavy
@pytest.mark.parametrize("making, include, link, name", [
    ("touch made.h", '#include "made.h"\n', "", "made.h"),
    ("ar rc libmade.a", "", "target_link_libraries(b made)\n", "libmade")])
def test_a_project_that_counts_on_the_order_of_its_targets_passes(project, making, include, link, name):
    lists = ("cmake_minimum_required(VERSION 3.20)\nproject(f CUDA)\n"
             f"add_custom_target(a ALL COMMAND sh ${{CMAKE_SOURCE_DIR}}/late {making})\n"
             "include_directories(${CMAKE_BINARY_DIR})\nlink_directories(${CMAKE_BINARY_DIR})\nadd_library(b SHARED kernel.cu)\n" + link)
    loses_every_race = 'case $MAKEFLAGS in *jobserver*) ;; *) "$@" ;; esac\n'
    cell = project.write({"kernel.cu": include + KERNEL, "CMakeLists.txt": lists, "late": loses_every_race}).matrix().run("-j", "2").cell
    assert outcome(cell) == PASS and any(name in note for note in cell["notes"])
