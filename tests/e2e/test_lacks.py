"""What this machine lacks is no failure of the project's, and what the project has lost is one."""
import os

import pytest
from sweeping import KERNEL, PASS, SOURCES, need_conda, need_sandbox, outcome, path_without

MISSING = ("error", "dependency-missing")
CMAKE = "cmake_minimum_required(VERSION 3.20)\nproject(f NONE)\n"
WITHOUT = "echo '-- Could NOT find %s (missing: LIBRARIES)'; g++ -c a.cpp"


@pytest.mark.parametrize("files, command, expected, line", [
    ({"a.cpp": '#include "nccl.h"\n'}, "g++ -c a.cpp", MISSING, "packages: [nccl]"),
    ({"a.cpp": "#include <frobnicate/core.h>\n"}, "g++ -c a.cpp", MISSING, "packages: [frobnicate]"),
    ({"a.cpp": '#include "frob.h"\n', "Makefile": "a:\n\tg++ a.cpp -lfrob\n"}, "make", MISSING, "packages: [frob]"),
    ({"a.cpp": '#include "frob_reader.h"\n', "CMakeLists.txt": CMAKE + "enable_language(CXX)\nadd_executable(a a.cpp)\n"
      "target_link_libraries(a m frob)\n"}, "cmake -B b && make -C b", MISSING, "packages: [frob_reader]"),
    ({"a.cpp": '#include "helper_cuda.h"\n'}, "g++ -c a.cpp", MISSING, "env: {CPATH: FOLDER/Common}"),
    ({"sub/a.cpp": '#include "../../frame.h"\n'}, "g++ -c sub/a.cpp", MISSING, "source.subdir"),
    ({"a.cpp": "int main() {}\n"}, "g++ a.cpp -lcudnn", MISSING, "packages: [cudnn]"),
    ({"CMakeLists.txt": CMAKE + "find_package(Frobnicate REQUIRED)\n"}, "cmake -B b", MISSING, "packages: [frobnicate]"),
    ({"CMakeLists.txt": CMAKE + "include(frob_rules)\n"}, "cmake -B b", MISSING, "lacks the CMake module frob_rules"),
    ({"CMakeLists.txt": CMAKE + "find_package(Frob QUIET)\nget_target_property(a Frob::core TYPE)\n"}, "cmake -B b", MISSING, "packages: [frob]"),
    ({"CMakeLists.txt": "set(CMAKE_TOOLCHAIN_FILE /scripts/buildsystems/vcpkg.cmake)\n" + CMAKE}, "cmake -B b", MISSING, "from vcpkg"),
    ({"CMakeLists.txt": CMAKE + "find_package(Frob 2.1 REQUIRED)\n"},
     "touch ~/FrobConfig.cmake; cmake -B b -DFrob_DIR=$HOME", MISSING, 'packages: ["frob=2"]'),
    ({}, "/usr/bin/python3 -c 'import os; os.environ[\"CUTLASS_PATH\"]'", MISSING, "packages: [cutlass]"),
    ({}, "/usr/bin/python3 -c 'import subprocess; subprocess.run(\"nvidia-smi\", env={\"PATH\": \".\"})'", ("error", "driver-too-old"), "a build sees none"),
    ({"Makefile": "a: /usr/lib/wsl/lib/libcuda.so\n"}, "make", ("error", "link-error"), "lib64/stubs"),
    ({"CMakeLists.txt": CMAKE + 'message(FATAL_ERROR "cuDNN was not found")\n'}, "cmake -B b", MISSING, "packages: [cudnn]"),
    ({"CMakeLists.txt": CMAKE + 'message(FATAL_ERROR "Bad value: NCCL_LIBRARY-NOTFOUND")\n'}, "cmake -B b", MISSING, "packages: [nccl]"),
    ({"CMakeLists.txt": CMAKE + 'message(FATAL_ERROR "Set CUDSS_INCLUDE_DIR/CUDSS_LIBRARY.")\n'}, "cmake -B b", MISSING, "packages: [libcudss-dev]"),
    ({"a.cpp": "void f() { ncclGroupStart(); }\n"}, WITHOUT % "NCCL", MISSING, "packages: [nccl]"),
    ({"CMakeLists.txt": CMAKE + "find_package(PkgConfig REQUIRED)\npkg_check_modules(F REQUIRED frob-2.0)\n"}, "cmake -B b", MISSING, "packages: [frob]"),
    ({"CMakeLists.txt": CMAKE + 'message(FATAL_ERROR "Xcursor headers not found")\n'}, "cmake -B b", MISSING, "xorg-libxcursor"),
    ({"CMakeLists.txt": "cmake_minimum_required(VERSION 99.1)\n"}, "cmake -B b", ("error", "tool-missing"), 'packages: ["cmake>=99.1"]'),
    ({}, "/usr/bin/python3 -c 'import scikit_build_core_x.build'", MISSING, "packages: [scikit_build_core_x]"),
    ({"Makefile": "all:\n\t/site/cuda/bin/nvcc -c a.cu\n"}, "make", ("error", "toolkit-not-found"), "/usr/local/cuda"),
    ({"Makefile": "all:\n\tfrobnicate x\n"}, "make", ("error", "tool-missing"), "packages: [frobnicate]"),
])
def test_a_lack_of_the_machines_is_an_error_with_the_line_to_add(project, files, command, expected, line):
    cell = project.sweep(command, files=files).cell
    assert outcome(cell) == expected and line in cell["advice"]


@pytest.mark.parametrize("files, command", [
    ({"a.cpp": '#include "tile.h"\n'}, "g++ -c a.cpp"),
    ({"sub/a.cpp": '#include "../tile.h"\n'}, "cd sub; g++ -c a.cpp"),
    ({"a.cpp": "#include <tile.h>\n", "include/tile.h": ""}, "g++ -c a.cpp"),
    ({"a.cpp": "#include <fill/tile.h>\n", "fill/other.h": ""}, "g++ -I. -c a.cpp"),
    ({"a.cu": "#include <texture_fetch_functions.hpp>\n"}, "nvcc -c a.cu"),
    ({"a.cpp": "int main() {}\n", "Makefile": "a:\n\tg++ a.cpp -ltile\nlibtile.a:\n"}, "make"),
    ({"a.cpp": '#include "tile.h"\n', "Makefile": "a:\n\tg++ a.cpp -ltile\nlibtile.a:\n"}, "make"),
    ({"a.cpp": "void f() { compile(); }\n"}, WITHOUT % "MPI"),
    ({"CMakeLists.txt": CMAKE + "include(tile_rules)\n", "cmake/tile_rules.cmake": ""}, "cmake -B b"),
    ({"CMakeLists.txt": CMAKE + "get_target_property(a Tile::core TYPE)\n"}, "cmake -B b"),
    ({"tools/gen.py": ""}, "/usr/bin/python3 -c 'import gen'"),
    ({"Makefile": "all:\n\tgenerate x\n", "tools/generate": "#!/bin/sh\n"}, "make"),
])
def test_what_is_the_projects_own_or_the_toolkits_stays_a_failure(project, files, command):
    assert project.sweep(command, files=files).cell["verdict"] == "fail"


def test_the_body_of_a_cmake_error_is_shown_though_it_looks_like_progress(project):
    cell = project.sweep("cmake -B b", files={"CMakeLists.txt": CMAKE + 'message(FATAL_ERROR "-- no such flavour")\n'}).cell
    assert cell["evidence"].endswith("(message): -- no such flavour")


def test_a_toolkit_of_packages_has_the_version_file_that_scripts_read(project):
    read = "import json, os; print('CUDA', json.load(open(os.environ['CUDA_HOME'] + '/version.json'))['cuda']['version'])"
    cell = project.sweep(f'/usr/bin/python3 -c "{read}"', files={}, axes={"cuda": ["12.9"]}).cell
    assert "\nCUDA 12.9." in project.log(cell)


def test_a_header_that_the_toolkit_has_is_not_taken_for_a_dropped_one(project):
    cell = project.sweep("g++ -c a.cpp", files={"a.cpp": "#include <thrust/detail/type_traits.h>\n"}).cell
    assert cell["cause"] == "missing-header" and "/usr/local/cuda/include" in cell["advice"]


@pytest.mark.heavy
@pytest.mark.parametrize("cuda, expected", [("12.4", ("error", "toolchain-unavailable")), ("12.9", ("fail", "api-removed"))])
@pytest.mark.parametrize("complaint", ['message(FATAL_ERROR "NvToolsExt not found, NVTOOLSEXT_DIR=.")\n',
                                       "enable_language(C)\nfind_library(CUDA_NVTX_LIBRARY nvToolsExt)\nadd_library(f a.c)\ntarget_link_libraries(f ${CUDA_NVTX_LIBRARY})\n"])
def test_the_first_nvtx_is_a_lack_until_the_toolkit_dropped_it(project, cuda, expected, complaint):
    assert outcome(project.sweep("cmake -B b", files={"CMakeLists.txt": CMAKE + complaint, "a.c": ""}, axes={"cuda": [cuda]}).cell) == expected


@pytest.mark.heavy
def test_a_gfortran_of_another_version_may_take_part(project):
    need_conda()
    lists = ("cmake_minimum_required(VERSION 3.20)\nproject(f C Fortran CUDA)\ninclude(FortranCInterface)\n"
             'if(NOT FortranCInterface_GLOBAL_FOUND)\nmessage(FATAL_ERROR "no mangling")\nendif()\nadd_library(f kernel.cu step.F90)\n')
    project.write({**SOURCES, "CMakeLists.txt": lists, "step.F90": "subroutine step\nend subroutine\n"})
    cell = project.matrix({"gcc": ["13"]}, build={"packages": ["gfortran>=14"]}).run().cell
    assert (cell["verdict"], cell["artifacts"]) == ("pass", ["build/libf.a"])


@pytest.mark.heavy
def test_c_code_that_such_a_gfortran_compiles_is_not_the_cells(project):
    need_conda()
    command = "gfortran -c part.c && nvcc -c kernel.cu && ar rc libf.a part.o kernel.o"
    project.write({**SOURCES, "part.c": "int part;\n"})
    cell = project.matrix({"gcc": ["13"]}, build={"packages": ["gfortran>=14"], "command": command}).run().cell
    assert outcome(cell) == ("unproven", "wrong-toolchain")


def test_a_complaint_about_pkg_config_is_a_lack_where_there_is_none(project, tmp_path):
    project.write({"CMakeLists.txt": CMAKE + 'message(FATAL_ERROR "Building is impossible with pkg-config missing")\n'})
    env = {**os.environ, "PATH": path_without(tmp_path / "bin", "pkg-config")}
    cell = project.matrix(build={"command": "cmake -B b"}).run(env=env).cell
    assert outcome(cell) == MISSING and "packages: [pkg-config]" in cell["advice"]


def test_a_header_that_a_commit_removed_is_the_projects(project):
    project.write({**SOURCES, "a.cpp": "#include <tile.h>\n", "tile.h": ""}).commit()
    (project.source / "tile.h").unlink()
    project.commit()
    assert outcome(project.matrix(build={"command": "g++ -I. -c a.cpp"}).run().cell) == ("fail", "missing-header")


@pytest.mark.heavy
def test_cmake_finds_the_drivers_library(project):
    lists = ("cmake_minimum_required(VERSION 3.20)\nproject(f CUDA)\nfind_library(DRIVER cuda REQUIRED)\n"
             "add_library(f SHARED kernel.cu)\ntarget_link_libraries(f ${DRIVER})\n")
    assert outcome(project.write({"kernel.cu": KERNEL, "CMakeLists.txt": lists}).matrix().run().cell) == PASS


def test_a_c_program_links_to_a_library_that_needs_the_cells_newer_libstdcxx(project):
    command = "nvcc -shared -Xcompiler -fPIC kernel.cu a.cpp -o liba.so && gcc m.c -L. -la -o m"
    files = {"a.cpp": '#include <iostream>\nextern "C" void hi() { std::cout << 1; }\n', "m.c": "void hi(void); int main() { hi(); }\n"}
    assert outcome(project.sweep(command, files=files, axes={"gcc": ["13"]}).cell) == PASS


def test_a_sentence_that_cmake_has_broken_is_quoted_to_its_end(project):
    lists = CMAKE + "add_subdirectory(a_folder_whose_long_name_fills_the_line)\n"
    assert project.sweep("cmake -B b", files={"CMakeLists.txt": lists}).cell["evidence"].endswith("is not an existing directory.")


def test_a_copy_of_a_toolkits_header_is_named(project):
    files = {"a.cu": '#include <cuda_bf16.h>\n', "old/cuda_fp16.h": "#define __CUDA_FP16_H__\n"}
    cell = project.sweep("nvcc -include old/cuda_fp16.h -c a.cu", files=files).cell
    assert cell["verdict"] == "fail" and any("old/cuda_fp16.h" in note for note in cell["notes"])


@pytest.mark.heavy
def test_a_cmake_that_drops_the_asked_standard_is_no_failure(project):
    need_conda()
    project.write({"kernel.cu": "template <class T> concept Any = true;\n" + KERNEL,
                   "CMakeLists.txt": "cmake_minimum_required(VERSION 3.20)\nproject(f CUDA)\nset(CMAKE_CUDA_STANDARD 20)\nadd_library(f kernel.cu)\n"})
    cell = project.matrix(build={"packages": ["cmake<3.25"]}).run().cell
    assert outcome(cell) == MISSING and "cmake>=3.26" in cell["advice"]


def test_the_body_of_a_cmake_error_is_its_evidence(project):
    cell = project.sweep("cmake -B b", files={"CMakeLists.txt": CMAKE + 'message(FATAL_ERROR "Pick a colour")\n'}).cell
    assert cell["evidence"] == "CMake Error at CMakeLists.txt:3 (message): Pick a colour" and "no reason" not in cell["advice"]


@pytest.mark.heavy
@pytest.mark.parametrize("after, verdict", [("", "error"), ("nvcc -c kernel.cu; ", "fail")])
def test_a_build_that_stops_for_want_of_a_gpu_is_no_failure(project, after, verdict):
    need_sandbox()
    files = {"ask.cu": "int main() { int count = 0; cudaGetDeviceCount(&count); return count == 0; }\n"}
    command = "nvcc ask.cu -o ask; ./ask || { %secho 'error: failed to determine a value'; exit 1; }" % after
    assert project.sweep(command, files=files).cell["verdict"] == verdict


def test_a_download_that_failed_without_a_word_is_no_failure(project):
    need_sandbox()
    lists = CMAKE + "file(DOWNLOAD http://cusweep.invalid/CPM.cmake CPM.cmake)\nCPMAddPackage(x)\n"
    assert outcome(project.sweep("cmake -B b", files={"CMakeLists.txt": lists}).cell) == ("error", "network-blocked")


@pytest.mark.parametrize("header, files", [
    ("tiles/tile.h", {".gitmodules": '[submodule "t"]\npath = ext/tiles\n'}),
    ("grid.h", {"Makefile": "INCLUDES = -Iext/tiles/src\n"})])
def test_a_file_of_a_submodule_without_an_address_is_no_failure(project, header, files):
    project.write({"a.cpp": f'#include "{header}"\n', **files}).commit()
    project.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},ext/tiles")
    project.git("commit", "-qm", "Add tiles")
    cell = project.matrix(build={"command": "g++ -Iext -c a.cpp"}).run().cell
    assert outcome(cell) == MISSING and "submodule ext/tiles" in cell["advice"]


def test_a_header_that_has_moved_into_an_empty_submodule_is_no_failure(project):
    project.write({"a.cpp": '#include "tile.h"\n', "tile.h": "", "Makefile": "a:\n\tg++ -Iext/tile-kit -c a.cpp\n"}).commit()
    project.git("rm", "-q", "tile.h")
    project.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},ext/tile-kit")
    project.git("commit", "-qm", "Move it")
    cell = project.matrix(build={"recipe": "make"}).run().cell
    assert outcome(cell) == MISSING and "submodule ext/tile-kit" in cell["advice"]


def test_of_several_empty_submodules_the_one_that_is_missed_is_named(project):
    project.write({"a.cpp": '#include "tiles/tile.h"\n', "Makefile": "PARTS = ext/rows ext/tiles\n"}).commit()
    for name in ["rows", "tiles"]:
        project.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},ext/{name}")
    project.git("commit", "-qm", "Add two")
    cell = project.matrix(build={"command": "g++ -Iext -c a.cpp"}).run().cell
    assert outcome(cell) == MISSING and "submodule ext/tiles, which" in cell["advice"]


@pytest.mark.heavy
@pytest.mark.parametrize("line", ["add_subdirectory(ext/tiles)", 'message(FATAL_ERROR "Clone the submodule first")'])
def test_a_configure_step_that_misses_a_submodule_is_no_failure(project, line):
    project.write({"CMakeLists.txt": CMAKE + line + "\n"}).commit()
    project.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},ext/tiles")
    project.git("commit", "-qm", "Add tiles")
    cell = project.matrix(build={"recipe": "cmake"}).run().cell
    assert outcome(cell) == MISSING and "submodule ext/tiles" in cell["advice"]


@pytest.mark.heavy
def test_a_package_that_a_newer_gcc_has_built_links(project):
    need_conda()
    files = {"a.cpp": '#include <unicode/ucal.h>\nint main() { return ucal_getNow() < 0; }\n'}
    run = project.sweep("nvcc kernel.cu a.cpp -licui18n -o app", files=files, axes={"gcc": ["13"]}, build={"packages": ["icu"]})
    assert outcome(run.cell) == PASS and "a libstdc++ of their own" in project.log(run.cell)
    assert "undefined reference" not in project.log(run.cell)


@pytest.mark.heavy
def test_a_package_that_keeps_its_headers_one_folder_down(project):
    need_conda()
    project.write({"kernel.cu": KERNEL, "sum.cpp": "#include <Eigen/Version>\n"})
    project.matrix(build={"command": "nvcc -c kernel.cu && g++ -c sum.cpp", "packages": ["eigen>=5"]})
    assert outcome(project.run().cell) == PASS


def test_a_build_without_a_driver_links_to_and_runs_what_needs_one(project):
    files = {"a.cpp": '#include <cuda.h>\nint start() { return cuInit(0); }\n', "m.cpp": "int start(); int main(int n, char **) { return n > 1 && start(); }\n"}
    command = "nvcc -shared -Xcompiler -fPIC kernel.cu a.cpp -lcuda -o liba.so && g++ m.cpp -L. -la -Wl,-rpath,$PWD -o m && ./m"
    assert outcome(project.sweep(command, files=files).cell) == PASS


@pytest.mark.heavy
def test_mpis_wrapper_as_nvccs_host_compiler_is_the_cells_gcc(project):
    need_conda()
    files = {"ranks.cu": "#include <mpi.h>\nint main() { return MPI_Init(0, 0); }\n"}
    command = "nvcc -ccbin mpic++ -c kernel.cu && nvcc -ccbin mpic++ ranks.cu kernel.o -o app"
    options = {"files": files, "axes": {"gcc": ["13"]}}
    cell = project.sweep(command, **options).cell
    assert outcome(cell) == ("error", "tool-missing") and "packages: [openmpi]" in cell["advice"]
    options["build"] = {"packages": ["openmpi"]}
    assert outcome(project.sweep(command, **options).cell) == PASS
    assert outcome(project.sweep("export OMPI_CXX=/usr/bin/g++; " + command, **options).cell) == ("unproven", "wrong-toolchain")
