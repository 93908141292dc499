"""`init` mends what holds only on the machine of a project's author."""
import json

import pytest
from drafting import CMAKE, LIBRARY, init, make, passes
from sweeping import KERNEL

PROJECT = "project(f CXX CUDA)\n"
pytestmark = pytest.mark.heavy


def rules(*commands, before=""):
    return {"Makefile": before + "all:\n" + "".join(f"\t{command}\n" for command in commands)}


def lists(before="", after=""):
    return {"CMakeLists.txt": CMAKE + before + PROJECT + LIBRARY + after}


def including(header):
    return {"kernel.cu": f"#include <{header}>\n" + KERNEL}


COMPILE = "nvcc -c kernel.cu"
NEEDS_GPU = {"kernel.cu": KERNEL + "int main() { int count; return cudaGetDeviceCount(&count); }\n"}
NEEDS_SIZE = {"kernel.cu": "int sizes[N];\n" + KERNEL}
TILE = CMAKE + ("project(tile CXX)\nadd_library(tile ../../host.cpp)\ninstall(TARGETS tile EXPORT tileConfig)\n"
                "install(EXPORT tileConfig DESTINATION lib/cmake/tile)\n")
WITH_MAKE = {
    "a version of gcc": (make("-ccbin g++-4.9"), "name a version of gcc"),
    "a cluster's modules": (rules("module load cuda/11.8 && " + COMPILE), "tools of one site"),
    "a script that cannot run": ({**rules("./tables.sh", COMPILE), "tables.sh": "true\n"}, "chmod +x"),
    "a script from Windows": ({"build.sh": f"#!/bin/sh\r\n{COMPILE}\r\n"}, "line endings"),
    "rules for bash": ({**rules("source ./flags && " + COMPILE), "flags": "true\n"}, "SHELL=/bin/bash"),
    "Intel's options": (rules("$(CXX) -qopenmp -xHost -c host.cpp", COMPILE, before="CXX = icpc\n"), "Intel's compiler"),
    "a conda environment": (rules("$(CONDA_PREFIX)/bin/" + COMPILE), "CONDA_PREFIX: /usr/local/cuda"),
    "the driver of WSL": (make("/usr/lib/wsl/lib/libcuda.so"), "stubs/libcuda.so"),
    "the author's folder": (rules("nvcc -c /home/ada/work/fill/kernel.cu"), "where its author keeps it"),
    "a folder in the author's home": (rules("nvcc -c $(HOME)/work/fill/kernel.cu"), "~/work/fill"),
    "a product in the author's home": (rules("nvcc -shared -Xcompiler -fPIC kernel.cu -o $(HOME)/lib/libfill.so"), "~/lib"),
    "a first goal that installs": ({"Makefile": f"all: fill install\nfill:\n\t{COMPILE}\ninstall:\n\tcp kernel.o /usr/local/lib/\n"}, "- fill "),
    "a first goal that only helps": ({"Makefile": "help:\n\t@true\nlinux-gpu: kernel.o\n%.o: %.cu\n\tnvcc -c $<\n"}, "- linux-gpu "),
    "a committed list of headers": ({"Makefile": f"-include kernel.d\nkernel.o:\n\t{COMPILE}\n",
                                     "kernel.d": "kernel.o: /usr/local/cuda-9.0/include/cuda.h\n"}, "-delete"),
    "an example of a header": ({**make(""), "kernel.cu": '#include "sizes.h"\n' + KERNEL, "sizes.example.h": ""}, "cp sizes.example.h sizes.h"),
    "a library that is built first": ({**make("-Llib -ltile"), "lib/Makefile": "libtile.a:\n\tg++ -c ../host.cpp\n\tar rc $@ host.o\n"},
                                      "make -C lib"),
    "a question to nvidia-smi": (
        rules("nvcc -arch=sm_$(ASKED) -c kernel.cu", before="override ASKED = $(shell nvidia-smi --query-gpu=compute_cap --format=csv | sed '1d;s/[.]//')\n"),
        "asks nvidia-smi"),
    "a variable for its own folder": (rules("nvcc -c $(TILE_ROOT)/kernel.cu", before="ifndef TILE_ROOT\n$(error Please set TILE_ROOT)\nendif\n"),
                                      'TILE_ROOT: "${folder.project}"'),
    "one for the toolkit's": ({"configure": '#!/bin/sh\ntest -d "$CUDA_DIR" || { echo configure: error: CUDA_DIR must be set; exit 1; }\n'
                               f'printf "all:\\n\\t{COMPILE}\\n" >Makefile\n'},
                              "CUDA_DIR: /usr/local/cuda"),
    "a configure script's own flag": ({"configure": f'#!/bin/sh\necho all: >Makefile\ntest "$1" != --gpu || printf "\\t{COMPILE}\\n" >>Makefile\n'}, "- --gpu "),
    "the README's call of nvcc": ({"kernel.cu": "#error outdated\n", "app/new.cu": "int sizes[N];\n" + KERNEL,
                                   "README.md": "    nvcc gone.cu\n    $ nvcc -arch sm_XY -D N=3 -c app/*.cu\n"}, "nvcc -D N=3 -c app/*.cu"),
    "a step of the README's": ({**make("", "include config.mk"), "configure.sh": 'test "$1" = --fast && touch config.mk\n',
                                "get_data.sh": "wget http://127.0.0.1:9/data || exit\n",
                                "README.md": "```\n$ ./get_data.sh\n$ ./configure.sh --fast\n$ make\n```\n"}, "bash configure.sh --fast"),
    "variables of the README's script": (
        {**make("-I$(TILE_INC)"), **including("tile.h"), "one/tile.h": "", "two/tile.h": "#error\n", "three/tile.h": "#error\n",
         "env.sh": 'export TILE_INC="$PWD/one"\nexport PATH=/opt/tile/bin:$PATH\n', "README": "source env.sh\nmake\n"},
        'TILE_INC: "${folder.project}/one"'),
    "a rule that runs its program": ({**rules("nvcc kernel.cu -o fill", "./fill 3"), **NEEDS_GPU}, "runs what it has built"),
    "a clang for nvcc": (make("-ccbin=clang++-3.8"), "give nvcc a clang"),
    "a gcc below another folder": (make("-ccbin=/opt/rh/tools/root/usr/bin/gcc"), "paths on another machine"),
    "a folder by its whole path": (rules("g++ -c host.cpp -o $(CURDIR)/obj/host.o", COMPILE), "mkdir -p obj"),
    "a version from a tag": (make("", "ifeq ($(shell git describe),)\n$(error no version)\nendif"), "from a tag"),
    "capitals, among namesakes": ({**make(""), "kernel.cu": '#include "lib/all.h"\n' + KERNEL, "lib/all.h": '#include "sizes.h"\n',
                                   **{f"{folder}/Sizes.h": "" for folder in ("lib", "one", "two")}}, "lib/Sizes.h lib/sizes.h"),
    "a generator beside that program": (
        {**rules("g++ host.cpp -o sizes", "./sizes >sizes.h", "nvcc -include sizes.h kernel.cu -o fill", "./fill"),
         "host.cpp": '#include <cstdio>\nint main() { puts("#define N 3"); }\n', **NEEDS_GPU},
        "which may fail where a build sees no GPU"),
    "a copy that the README makes": ({**make("", "include make.inc"), "sites/plain": "A = 1\n", "README": "cp sites/plain make.inc\n"},
                                     "cp sites/plain make.inc"),
    "a setting in a Dockerfile": ({**make("", "ifndef KIND\n$(error choose)\nendif"), "Dockerfile": "RUN make KIND=plain\n"}, "KIND=plain"),
    "a call in a batch file": ({**NEEDS_SIZE, "build.bat": "nvcc -DN=3 kernel.cu -o fill.exe\r\n"}, "-DN=3"),
    "a call in a comment": ({"kernel.cu": "/* nvcc -DN=3 kernel.cu */\n" + NEEDS_SIZE["kernel.cu"]}, "-DN=3"),
    "a source that is included": ({"kernel.cu": '#define N 3\n#include "a.cu"\n' + KERNEL, "a.cu": "int sizes[N];\n"}, "in ./kernel.cu; do"),
    "a header of the toolkit's": ({**rules("g++ -I/opt/gone/include -c host.cpp", COMPILE), "host.cpp": "#include <cuComplex.h>\n"},
                                  "CPATH: /usr/local/cuda/include"),
}
WITH_CMAKE = {
    "compilers of its own": (lists("set(CMAKE_CUDA_COMPILER $ENV{GPU_DIR}/bin/nvcc)\nset(CMAKE_CXX_COMPILER tilec++)\n"), "compilers of their own"),
    "vcpkg": (lists('set(CMAKE_TOOLCHAIN_FILE "$ENV{VCPKG_ROOT}/scripts/buildsystems/vcpkg.cmake")\n'), "does without vcpkg"),
    "Conan": (lists(after="include(${CMAKE_BINARY_DIR}/conanbuildinfo.cmake)\nconan_basic_setup(TARGETS)\n"), "does without Conan"),
    "Hunter": (lists('option(HUNTER_ENABLED "" ON)\nmacro(HunterGate)\nif(HUNTER_ENABLED)\nfile(DOWNLOAD http://tiles.invalid/a a)\n'
                     'message(FATAL_ERROR "Hunter was not downloaded")\nendif()\nendmacro()\nHunterGate(URL a)\n'), "-DHUNTER_ENABLED=OFF"),
    "a preset": ({**lists(after='if(NOT SCALAR)\nmessage(FATAL_ERROR "Use a preset")\nendif()\n'), "CMakePresets.json": json.dumps(
        {"version": 3, "configurePresets": [{"name": "usual", "cacheVariables": {"SCALAR": {"value": "float"}}}]})}, "-DSCALAR=float"),
    "Ninja": (lists(after='if(NOT CMAKE_GENERATOR MATCHES Ninja)\nmessage(FATAL_ERROR "Use the Ninja generator")\nendif()\n'), "-GNinja"),
    "an option around a lack": (lists(after='option(TRACE "" ON)\nif(TRACE)\nfind_package(Zorblax REQUIRED)\nendif()\n'), "-DTRACE=OFF"),
    "an option for its own copy": (lists(after='option(OWN "" OFF)\nif(OWN)\nelse()\nfind_package(Zorblax REQUIRED)\nendif()\n'), "-DOWN=ON"),
    "an option around a folder": ({**lists(after='option(VIEWER "" ON)\nif(VIEWER)\nadd_subdirectory(apps/gui)\nendif()\n'),
                                   "apps/gui/CMakeLists.txt": "add_library(gui gui.cpp)\n", "apps/gui/gui.cpp": "#include <zorblax/z.h>\n"},
                                  "-DVIEWER=OFF"),
    "a choice around its CUDA source": (
        {"CMakeLists.txt": CMAKE + PROJECT + f'set(FFT plain CACHE STRING "")\nif(FFT STREQUAL "fast")\n{LIBRARY}endif()\n'}, "-DFFT=fast"),
    "a folder that is left out": ({"CMakeLists.txt": CMAKE + PROJECT, "cuda/CMakeLists.txt": "add_library(fill ../kernel.cu)\n"},
                                  "add_subdirectory(cuda)"),
    "CUDA as its only language": ({"CMakeLists.txt": CMAKE + "project(f CUDA)\nfind_package(Threads REQUIRED)\n" + LIBRARY}, "needs C++ among"),
    "a package that is built first": ({**lists(after="find_package(tile REQUIRED)\n"), "libs/tile/CMakeLists.txt": TILE}, "cmake --install"),
    "a setting in a workflow": ({**lists(after='if(NOT KIND)\nmessage(FATAL_ERROR "choose")\nendif()\n'),
                                 ".github/workflows/ci.yml": "- run: cmake -B out -DKIND=plain\n"}, "-DKIND=plain"),
    "a newer gcc": (lists(after='if(CMAKE_CXX_COMPILER_VERSION VERSION_LESS 14)\nmessage(FATAL_ERROR "GCC 14 or newer is required")\nendif()\n'),
                    "gcc: [11, 13, 14]"),
}
WITH_PACKAGES = {
    "sccache": (rules("sccache " + COMPILE), "recipe: make"),
    "SCons": ({"SConstruct": f"import os\nEnvironment(ENV=os.environ).Command('kernel.o', 'kernel.cu', '{COMPILE}')\n"}, "scons -j"),
    "Debian's names for HDF5": ({**make("-lhdf5_serial"), **including("hdf5/serial/hdf5.h")}, ".include/hdf5/serial"),
    "a library by its path": ({**make("/opt/fftw/lib/libfftw3.so"), **including("fftw3.h")}, "/lib/libfftw3.so"),
    "MPI's dropped library": ({**make("-lmpi -lmpi_cxx"), **including("mpi.h")}, "MPI has dropped"),
    "folders of its own choice": (lists(after="find_package(fmt REQUIRED PATHS /home/ada NO_DEFAULT_PATH)\n"), "NO_DEFAULT_PATH"),
    "an older major version": (lists(after="find_package(Catch2 2.13 REQUIRED)\n"), "catch2=2"),
    "CUPTI": (lists(after="find_package(CUDAToolkit REQUIRED)\ntarget_link_libraries(fill CUDA::cupti)\n"), "cuda-cupti-dev"),
    "the first NVTX": ({**make(""), **including("nvToolsExt.h")}, "cuda-nvtx-dev"),
    "another linker": (lists(after="target_link_options(fill PRIVATE -fuse-ld=mold)\n"), "- mold "),
    "an optional package around all CUDA code": (
        {"CMakeLists.txt": CMAKE + PROJECT + f"find_package(Eigen3)\nif(Eigen3_FOUND)\n{LIBRARY}endif()\n"}, "leaves a part out"),
    "tests that are listed by running them": (
        {**lists(after="add_executable(check kernel.cu)\ninclude(GoogleTest)\ngtest_discover_tests(check)\n"), **NEEDS_GPU}, "MODE=PRE_TEST"),
    "a stray copy of a header": ({**make(""), **including("fftw3.h"), "libs/tile/LICENSE": "", "libs/tile/misc/fftw3.h": "#error\n"}, "- fftw "),
    "Boost's static libraries": (lists(after="set(Boost_USE_STATIC_LIBS ON)\nfind_package(Boost REQUIRED COMPONENTS filesystem system)\n"),
                                 "no static libraries"),
}


@pytest.mark.parametrize("files, line", [
    *(pytest.param(*case, id=name) for name, case in WITH_MAKE.items()),
    *(pytest.param(*case, id=name, marks=pytest.mark.long) for name, case in {**WITH_CMAKE, **WITH_PACKAGES}.items())])
def test_a_habit_is_mended(project, files, line):
    _, done = init(project, files)
    assert line in done.stdout and passes(project, done)


def test_a_step_of_the_readme_that_fails_is_left_out(project):
    files = {**make(""), "kernel.cu": "int broken = ;\n", "prepare.sh": "exit 3\n", "README": "./prepare.sh\nmake\n"}
    written, done = init(project, files)
    assert "again with bash prepare.sh" in done.stderr
    assert "prepare" not in written["build"] and "kernel.cu(1): error" in done.stdout


def test_the_build_of_a_copied_library_does_not_stand_for_the_projects(project):
    copy = {"libs/tile/LICENSE": "", "libs/tile/Makefile": f"all:\n\t{COMPILE}\n", "libs/tile/kernel.cu": KERNEL}
    written, done = init(project, {**make("", "$(error stopped)"), **copy})
    assert "subdir" not in written["source"] and "libs/tile" not in done.stderr
