"""`init` writes a file that gives a true verdict with no edit."""
import os
import shutil
import subprocess

import pytest
import yaml
from drafting import CMAKE, LIBRARY, init, make, passes, sweep
from sweeping import KERNEL, PASS, ROOT, Project, need_conda, need_sandbox, outcome, path_without, toolchain

OPTIONAL = "add_library(host host.cpp)\nif(%s)\nenable_language(CUDA)\n" + LIBRARY + "endif()\n"

MENDED = {
    "an option": ({"CMakeLists.txt": CMAKE + 'project(f CXX)\noption(F_USE_CUDA "" OFF)\n' + OPTIONAL % "F_USE_CUDA"},
                  {"args": ["-DF_USE_CUDA=ON"]}),
    "a back end": ({"CMakeLists.txt": CMAKE + 'project(f CXX)\nset(BACKEND cpu CACHE STRING "")\n' + OPTIONAL % 'BACKEND STREQUAL "cuda"'},
                   {"args": ["-DBACKEND=cuda"]}),
    "a switch of make's": ({"Makefile": "GPU = no\nall:\n\tg++ -c host.cpp\nifeq ($(GPU),yes)\n\tnvcc -c kernel.cu\nendif\n"},
                           {"args": ["GPU=yes"]}),
    "a goal of make's": ({"Makefile": "host.o:\n\tg++ -c host.cpp\n\nlibfill.so: kernel.cu\n\tnvcc -shared -Xcompiler -fPIC $< -o $@\n"},
                         {"args": ["libfill.so"]}),
    "a goal that enters a folder": ({"Makefile": "host.o:\n\tg++ -c host.cpp\n\nprograms:\n\tcd gpu && $(MAKE) -f rules\n",
                                     "gpu/k.cu": KERNEL, "gpu/rules": "all:\n\tnvcc -c k.cu\n"}, {"args": ["programs"]}),
    "a switch by any name": ({"CMakeLists.txt": CMAKE + "project(f CXX)\n" + OPTIONAL % "FASTER"}, {"args": ["-DFASTER=ON"]}),
    "one of make's by any name": ({"Makefile": "all:\n\tg++ -c host.cpp\nifdef FASTER\n\tnvcc -c kernel.cu\nendif\n"},
                                  {"args": ["FASTER=1"]}),
    "an option that it asks for": ({"CMakeLists.txt": CMAKE + 'project(f CUDA)\noption(F_PLAIN "" OFF)\nif(NOT F_PLAIN)\n'
                                    'message(FATAL_ERROR "Please turn on F_PLAIN.")\nendif()\n' + LIBRARY}, {"args": ["-DF_PLAIN=ON"]}),
    "another vendor's that is on": (
        {"CMakeLists.txt": CMAKE + 'project(f CXX)\noption(F_AMD_BACKEND "" ON)\noption(F_NVIDIA_BACKEND "" OFF)\nif(F_AMD_BACKEND)\n'
         'message(FATAL_ERROR "Failed to find ROCm root directory.")\nendif()\n' + OPTIONAL % "F_NVIDIA_BACKEND"},
        {"args": ["-DF_AMD_BACKEND=OFF", "-DF_NVIDIA_BACKEND=ON"]}),
    "bare numbers, for a setting that takes CMake's over": (
        {"CMakeLists.txt": CMAKE + 'project(f CUDA)\nset(F_CUDA_ARCH "${CMAKE_CUDA_ARCHITECTURES}" CACHE STRING "")\nif(F_CUDA_ARCH MATCHES real)\n'
         'message(FATAL_ERROR "Unknown CUDA Architecture Name ERROR.ERROR in CUDA_SELECT_NVCC_ARCH_FLAGS")\nendif()\n' + LIBRARY},
        {"args": ["-DCMAKE_CUDA_ARCHITECTURES=${matrix.gencode.number}"]}),
    "a setting that a complaint quotes": (
        make("-arch=$(strip $(GPU_TARGET))", "ifeq ($(GPU_TARGET),)\n$(error unknown GPU_TARGET=. Choose from sm_XX)\nendif"),
        {"args": ["GPU_TARGET=${matrix.gencode}"]}),
    "a back end that is off": ({"CMakeLists.txt": CMAKE + 'project(f CXX)\nset(F_GPU_BACKEND OFF CACHE STRING "")\n'
                                + OPTIONAL % 'F_GPU_BACKEND STREQUAL "CUDA"'}, {"args": ["-DF_GPU_BACKEND=CUDA"]}),
    "a back end whose default lacks its library": (
        {"CMakeLists.txt": CMAKE + 'project(f CXX)\nset(F_BACKEND 0 CACHE STRING "0 - SYCL, 1 - CUDA")\nif(F_BACKEND EQUAL 0)\n'
         "find_package(SYCL REQUIRED)\nendif()\n" + OPTIONAL % "F_BACKEND EQUAL 1"}, {"args": ["-DF_BACKEND=1"]}),
    "a list of targets that is empty": (
        {"CMakeLists.txt": CMAKE + 'project(f CUDA)\nset(CUDA_ARCH "" CACHE STRING "")\n'
         'string(REGEX REPLACE " " ";" CMAKE_CUDA_ARCHITECTURES ${CUDA_ARCH})\n' + LIBRARY}, {"args": ["-DCUDA_ARCH=${matrix.gencode.number}"]}),
    "a target that it asks for": ({"Makefile": "ifeq ($(TARGET_ARCH),)\n$(error You must specify TARGET_ARCH for CUDA builds)\nendif\n"
                                   "SM = $(addprefix sm_,$(TARGET_ARCH))\nall:\n\tnvcc -arch $(firstword $(SM)) -c kernel.cu\n"},
                                  {"args": ["TARGET_ARCH=${matrix.gencode.number}"]}),
    "a setting of the README's": ({"CMakeLists.txt": CMAKE + 'project(f CXX)\nset(FLAVOUR plain CACHE STRING "")\n'
                                   + OPTIONAL % "FLAVOUR MATCHES ^c", "README.md": "    cmake -DFLAVOUR=cuda ..\n"},
                                  {"args": ["-DFLAVOUR=cuda"]}),
    "a variable that the README has exported": (
        {**make("-DSLOTS=$(SLOTS) -DLANES=$(LANES)", "LANES = 2"), "kernel.cu": "int slots[SLOTS * LANES];\n" + KERNEL,
         "README.md": "```\nexport SLOTS=74\nexport SLOTS=8\nmake LANES=4 UNUSED=1\n```\n"}, {"args": ["SLOTS=74"]}),
    "one that it gives to CMake": (
        {"CMakeLists.txt": CMAKE + "project(f CUDA)\nadd_compile_definitions(REAL=${PRECISION})\n" + LIBRARY,
         "kernel.cu": "REAL *scale;\n" + KERNEL, "README.md": "    cmake -DPRECISION=double ..\n"}, {"args": ["-DPRECISION=double"]}),
    "a part that stops the rest": ({"CMakeLists.txt": CMAKE + 'project(f CUDA)\noption(WITH_TILEKIT9 "" ON)\nif(WITH_TILEKIT9)\n'
                                    'message(FATAL_ERROR "TileKit9 wants a licence")\nendif()\n' + LIBRARY},
                                   {"args": ["-DWITH_TILEKIT9=OFF"]}),
    "a library that it offers to do without": ({"CMakeLists.txt": CMAKE + 'project(f CUDA)\noption(F_HTTP "" ON)\nif(F_HTTP)\n'
                                                'message(FATAL_ERROR "hwloc NOT found: use -DF_HTTP=OFF")\nendif()\n' + LIBRARY}, {"args": ["-DF_HTTP=OFF"]}),
    "a look for a GPU": ({"CMakeLists.txt": CMAKE + 'project(f CXX)\noption(CHECK_GPU "" ON)\n' + OPTIONAL % "NOT CHECK_GPU"},
                         {"args": ["-DCHECK_GPU=OFF"]}),
    "a goal of the README's": ({"Makefile": "old: gone.cpp\nexe: kernel.o\n%.o: %.cu\n\tnvcc -c $<\n", "README": "1. make exe\n"},
                               {"args": ["exe"]}),
    "one beside a first goal that is broken": ({"Makefile": "all: cpu\ncpu: gone.cpp\ngpu:\n\tnvcc -c kernel.cu\n"}, {"args": ["gpu"]}),
    "one that only sounds like running": ({"Makefile": "run:\nwin64:\n\tfalse\nruncuda:\n\tnvcc -c kernel.cu\n",
                                           "README": "make win64\nmake runcuda\n"}, {"args": ["runcuda"]}),
    "a package that it would download": (
        {"CMakeLists.txt": CMAKE + "project(f CXX CUDA)\nfind_package(cxxopts QUIET)\nif(NOT cxxopts_FOUND)\ninclude(ExternalProject)\n"
         "ExternalProject_Add(own_cxxopts URL http://127.0.0.1:9/a.tar)\nendif()\n" + LIBRARY}, {"packages": ["cxxopts"]}),
    "one whose fallback does not work": (
        {"CMakeLists.txt": CMAKE + "project(f CXX CUDA)\nfind_package(cxxopts QUIET)\nif(NOT cxxopts_FOUND)\ninclude(ExternalProject)\n"
         'ExternalProject_Add(own_cxxopts URL http://127.0.0.1:9/a.tar)\nmessage(FATAL_ERROR "bad path external/include")\nendif()\n' + LIBRARY},
        {"packages": ["cxxopts"]}),
    "a first goal that runs the program": (
        {"Makefile": "all: app run\napp:\n\tnvcc kernel.cu main.cu -o app\nrun:\n\t./app\n",
         "main.cu": "#include <cstdio>\nint main() { return puts(cudaGetErrorString(cudaSetDevice(0))) >= 0; }\n"}, {"args": ["app"]}),
    "one that builds many things first": (
        {"Makefile": "all: app2 app a b run\napp2 a b:\n\ttrue\napp:\n\tnvcc kernel.cu main.cu -o app\nrun:\n\t./app\n",
         "main.cu": "#include <cstdio>\nint main() { return puts(cudaGetErrorString(cudaSetDevice(0))) >= 0; }\n"},
        {"args": ["app2", "app", "a", "b"]}),
    "another vendor's compiler": ({"Makefile": "HOSTCC = clang++\nall:\n\t$(HOSTCC) -c host.cpp\n\tnvcc -c kernel.cu\n"}, {"args": ["HOSTCC=g++"]}),
    "another vendor's flags": ({"Makefile": "COMPILER = INTEL\nFLAGS_INTEL = -qopenmp\nFLAGS_GCC = -fopenmp\nall:\n"
                                "\tg++ $(FLAGS_$(COMPILER)) -c host.cpp\n\tnvcc -c kernel.cu\n"}, {"args": ["COMPILER=GCC"]}),
    "a committed product": ({**make(""), "libfill.so": ""}, {"args": ["--always-make"]}),
    "a Makefile for CUDA": ({"Makefile": "all:\n\tg++ -c host.cpp\n", "Makefile.cuda": make("")["Makefile"]},
                            {"args": ["--file=Makefile.cuda"]}),
    "a Makefile that the README names": (
        {"Makefile": "all: gone.cu\n", "rules/linux": make("")["Makefile"], "README.md": "Run `make -f rules/linux`.\n"},
        {"args": ["--file=rules/linux"]}),
    "a Makefile that a plain README names": (
        {"Makefile": "all: gone.cu\n", "rules/linux": make("")["Makefile"], "Readme.txt": "make -f rules/linux\n"},
        {"args": ["--file=rules/linux"]}),
    "a file for each machine": ({**make("", "HOST = nowhere\ninclude hosts/$(HOST).mk"), "hosts/amd.mk": "NVCC = hipcc\n$(error no)\n",
                                 "hosts/linux.mk": "NVCC = nvcc\n"}, {"args": ["HOST=linux"]}),
    "a toolkit in a home folder": (make("", "CUDAHOME = $(HOME)/cuda-12.1\nNVCC = $(CUDAHOME)/bin/nvcc"),
                                   {"args": ["CUDAHOME=/usr/local/cuda"]}),
    "one that only the top makefile has": ({"makefile": make("", "CUDAHOME = $(HOME)/cuda\nNVCC = $(CUDAHOME)/bin/nvcc")["Makefile"],
                                            "a/makefile": "CUDAHOME = /usr/local/cuda\n"}, {"args": ["CUDAHOME=/usr/local/cuda"]}),
    "a prefix that it asks for": ({"CMakeLists.txt": CMAKE + "project(f CUDA)\nif(CMAKE_INSTALL_PREFIX_INITIALIZED_TO_DEFAULT)\n"
                                   'message(FATAL_ERROR "No installation prefix was given.")\nendif()\n' + LIBRARY},
                                  {"args": ["-DCMAKE_INSTALL_PREFIX=installed"]}),
    "a static library of NVIDIA's": (make("-lnvrtc_static"), {"packages": ["cuda-nvrtc-dev", "cuda-nvrtc-static"]}),
    "a number": (make("-gencode arch=compute_$(SM),code=sm_$(SM)", "SM ?= 75"), {"args": ["SM=${matrix.gencode.number}"]}),
    "a number without a default": (make("-arch=sm_$(CUDA_ARCH)", "ifndef CUDA_ARCH\n$(error Set CUDA_ARCH)\nendif"),
                                   {"args": ["CUDA_ARCH=${matrix.gencode.number}"]}),
    "the headers of numpy": ({**make(""), "kernel.cu": "#include <numpy/numpyconfig.h>\n" + KERNEL}, {"packages": ["numpy"]}),
    "a default that is the usual target": (make("-arch=$(ARCH)", "ARCH = sm_80"), {"args": ["ARCH=${matrix.gencode}"]}),
    "flags that nvcc refuses": (make("$(GENCODE)", "GENCODE = -gencode arch=compute_30,code=sm_30"),
                                {"args": ["GENCODE=${matrix.gencode.flags}"]}),
    "no setting": (make("-arch=sm_70"), {"force-targets": True}),
    "its own nvcc": (make("", "NVCC = /usr/local/cuda-9.0/bin/nvcc"), {"args": ["NVCC=nvcc"]}),
    "folders that are left to the user": (
        {"Makefile": "app:\n\tnvcc -c kernel.cu\n\tg++ -shared -fPIC -I$(GPU_INC) host.cpp -L$(CUDA_TOP)/lib64 -lcudart -o host\n\trm host\n",
         "host.cpp": "#include <cuda.h>\n"}, {"env": {"GPU_INC": "/usr/local/cuda/include", "CUDA_TOP": "/usr/local/cuda"}}),
    "a toolkit in /usr": ({"Makefile": "app:\n\tg++ -E host.cpp\n\tnvcc -c kernel.cu\n", "host.cpp": "#include <cuda.h>\n"},
                          {"env": {"CPATH": "/usr/local/cuda/include", "LIBRARY_PATH": "/usr/local/cuda/lib64"}}),
    "headers of its own that it does not find": (
        {**make(""), "kernel.cu": '#include "size.h"\n#include <tiles/shape.h>\n' + KERNEL, "inc/size.h": "", "lib/tiles/shape.h": "",
         "win32/size.h": "#error"}, {"env": {"CPATH": "${folder.project}/inc:${folder.project}/lib"}}),
    "a package whose place it asks for": (
        make("", "ifeq ($(wildcard $(CXXOPTS_ROOT)/include/cxxopts.hpp),)\n$(error Please set CXXOPTS_ROOT)\nendif"),
        {"packages": ["cxxopts"], "args": ["CXXOPTS_ROOT=${folder.packages}"]}),
    "a choice that cannot be had": (
        {"CMakeLists.txt": CMAKE + 'project(f CUDA)\nset(SOLVER Tilekit9 CACHE STRING "")\nif(SOLVER STREQUAL "Tilekit9")\n'
         'message(FATAL_ERROR "Could NOT find Tilekit9")\nelseif(SOLVER STREQUAL "Own")\n' + LIBRARY + "endif()\n"}, {"args": ["-DSOLVER=Own"]}),
    "tests that no option declares": ({"CMakeLists.txt": CMAKE + "project(f CXX)\nif(WITH_TESTS)\ninclude(more.cmake)\nendif()\n",
                                       "more.cmake": "enable_language(CUDA)\n" + LIBRARY}, {"args": ["-DWITH_TESTS=ON"]}),
    "a second way, where the first does not link": (
        {**make(""), "CMakeLists.txt": CMAKE + "project(f CUDA)\nadd_executable(fill kernel.cu)\n"}, {}),
    "one that a script does not name": (
        make("-lcurand", "ifeq ($(wildcard $(CUDA_HOME)/lib64/libcurand.so),)\n$(error This CUDA is incomplete)\nendif"),
        {"packages": ["libcurand-dev"]}),
    "a build type": ({"CMakeLists.txt": CMAKE + 'project(f CUDA)\nif(NOT CMAKE_BUILD_TYPE)\nmessage(FATAL_ERROR "Choose a CMAKE_BUILD_TYPE")\n'
                      "endif()\n" + LIBRARY}, {"args": ["-DCMAKE_BUILD_TYPE=Release"]}),
    "a linter": ({"CMakeLists.txt": CMAKE + 'project(f CXX CUDA)\noption(F_CPPCHECK "" ON)\nif(F_CPPCHECK)\n'
                  "set(CMAKE_CXX_CPPCHECK cppcheck-0)\nendif()\nadd_library(host host.cpp)\n" + LIBRARY + "add_dependencies(fill host)\n"},
                 {"args": ["-DF_CPPCHECK=OFF"]}),
    "AMD's compiler by default": ({"Makefile": "GPU ?= AMD\nall:\nifeq ($(GPU),AMD)\n\thipcc -c kernel.cu\nelse\n\tnvcc -c kernel.cu\nendif\n",
                                   "README": "make GPU=AMD\nmake GPU=NV\n"}, {"args": ["GPU=NV"]}),
    "a goal that does without a program": ({"Makefile": "all: k.o k.mex\nlib_gpu: k.o\nk.o:\n\tnvcc -c kernel.cu -o $@\nk.mex:\n\ttilemex9 k.o\n"},
                                           {"args": ["lib_gpu"]}),
    "a look for submodules": ({"CMakeLists.txt": CMAKE + 'project(f CUDA)\noption(GIT_SUBMODULE "" ON)\nif(GIT_SUBMODULE)\n'
                               'message(FATAL_ERROR "git submodule update failed")\nendif()\n' + LIBRARY}, {"args": ["-DGIT_SUBMODULE=OFF"]}),
    "a switch without which its host code fails": (
        {"Makefile": "all:\nifneq ($(F_USE_GPU),)\n\tnvcc -x cu -c host.cpp kernel.cu\nelse\n\tg++ -c host.cpp\nendif\n",
         "host.cpp": "__host__ int version() { return 1; }\n", "config/make.inc.gpu": "F_USE_GPU = 1\n"}, {"args": ["F_USE_GPU=1"]}),
    "targets that only the README names": (
        {"CMakeLists.txt": CMAKE + 'project(f CUDA)\nfunction(choose_archs first)\nendfunction()\nchoose_archs(${F_ARCHS})\n' + LIBRARY,
         "README.md": 'cmake .. -DF_ARCHS="70;75"\n'}, {"args": ["-DF_ARCHS=${matrix.gencode.number}"]}),
    "a part that it has left out, and then misses": (
        {"CMakeLists.txt": CMAKE + 'project(f CUDA)\noption(BUILD_python "" ON)\n' + LIBRARY + "if(BUILD_python)\nadd_dependencies(fill pyfill)\nendif()\n"},
        {"args": ["-DBUILD_python=OFF"]}),
    "a first goal that is one object": ({"Makefile": "kernel.o:\n\tnvcc -c kernel.cu\nall: kernel.o\n\tar rc libf.a kernel.o\n"}, {"args": ["all"]}),
    "a back end that a macro declares": (
        {"CMakeLists.txt": CMAKE + 'project(f CXX)\nmacro(f_option name text default)\nset(${name} ${default} CACHE STRING ${text})\nendmacro()\n'
         'f_option(F_GPU "Kind" OFF\n OFF CUDA HIP)\nif(F_GPU_CUDA)\nmessage(FATAL_ERROR "internal")\nendif()\nset(kind ${F_GPU})\n'
         + OPTIONAL % 'kind MATCHES ^C'}, {"args": ["-DF_GPU=CUDA"]}),
    "a library that wants its paths": (
        {"CMakeLists.txt": CMAKE + 'project(f CUDA)\noption(ENABLE_TILEKIT9LIB "" ON)\noption(TILEKIT9_LIBRARIES "" OFF)\n'
         'if(ENABLE_TILEKIT9LIB AND NOT TILEKIT9_LIBRARIES)\nmessage(FATAL_ERROR "TILEKIT9_LIBRARIES is for TILEKIT9 support")\nendif()\n' + LIBRARY},
        {"args": ["-DENABLE_TILEKIT9LIB=OFF"]}),
    "a spelling that it does not tell": (
        {"CMakeLists.txt": CMAKE + 'project(f CUDA)\nset(CUDA_ARCH ALL CACHE STRING "")\nif(CUDA_ARCH STREQUAL ALL)\n'
         'set(CMAKE_CUDA_ARCHITECTURES 70)\nelseif(CUDA_ARCH MATCHES "^(.)[.](.)$")\nset(CMAKE_CUDA_ARCHITECTURES ${CMAKE_MATCH_1}${CMAKE_MATCH_2})\n'
         'else()\nmessage(FATAL_ERROR "-- not recognised")\nendif()\n' + LIBRARY}, {"args": ["-DCUDA_ARCH=${matrix.gencode.dotted}"]}),
    "a library without which it leaves CUDA out": (
        {"CMakeLists.txt": CMAKE + "project(f CXX)\nfind_path(RANDOM curand.h PATHS /usr/local/cuda/include)\nif(NOT RANDOM)\n"
         'message(STATUS "DID NOT FIND CURAND")\nendif()\n' + OPTIONAL % "RANDOM"}, {"packages": ["libcurand-dev"]}),
    "a library of NVIDIA's": ({**make("-lcurand"), "kernel.cu": "#include <curand.h>\n" + KERNEL}, {"packages": ["libcurand-dev"]}),
}


def marks_of(name, files):
    """A trial with CMake takes five times as long, so most such cases are long forms."""
    usual = ["a back end", "an option that it asks for", "a list of targets that is empty", "a part that stops the rest",
             "a library without which it leaves CUDA out", "a spelling that it does not tell"]
    if name in ["an option", "a number"]:
        return []
    return [pytest.mark.heavy, *([pytest.mark.long] if "CMakeLists.txt" in files and name not in usual else [])]


@pytest.mark.parametrize("files, build", [pytest.param(*case, id=name, marks=marks_of(name, case[0])) for name, case in MENDED.items()])
def test_the_file_is_mended_until_it_passes(project, files, build):
    written, done = init(project, files)
    assert {key: value for key, value in written["build"].items() if key != "recipe"} == build
    text = (project.folder / "cusweep.yaml").read_text().partition("build:\n")[2].partition("matrix:\n")[0]
    assert all(" # " in line for line in text.splitlines() if line.startswith("    ") or "force" in line)
    if "gencode" in text or "force-targets" in text:
        assert outcome(sweep(project, "sm_75")) == PASS
    else:
        assert passes(project, done)


@pytest.mark.heavy
@pytest.mark.long
def test_a_static_library_that_cannot_be_had_gives_way_to_the_shared_one(project):
    _, done = init(project, make("-lcublas_static"))
    assert passes(project, done)


@pytest.mark.heavy
def test_a_requirement_that_conda_forge_lacks_is_asked_of_pip(project):
    files = {"setup.py": "from setuptools import Extension\n",
             "pyproject.toml": '[build-system]\nrequires = ["setuptools", "tilekit9", "tomli"]\nbuild-backend = "setuptools.build_meta"\n'}
    written, done = init(project, files, env={**os.environ, "UV_OFFLINE": "1"})
    assert (written["build"]["pip"], written["build"]["packages"]) == (["tilekit9"], ["tomli", "setuptools"])
    assert "no package by the name tilekit9\n" in done.stderr


@pytest.mark.heavy
@pytest.mark.long
def test_a_gcc_that_a_makefile_looks_up_gives_way_to_the_cells(project):
    rules = "CC := $(shell ls /usr/bin/gcc)\nall:\n\t$(CC) -c host.cpp\n\tnvcc -c kernel.cu\n\tar rc libf.a host.o kernel.o\n"
    if subprocess.check_output(["/usr/bin/gcc", "-dumpversion"]).startswith(b"13"):
        pytest.skip("the machine's gcc is the trial's")
    written, done = init(project, {"Makefile": rules})
    assert written["build"]["args"] == ["CC=gcc"] and passes(project, done)


def test_a_project_that_makes_only_ptx_gets_such_targets(project):
    written, _ = init(project, {"Makefile": "COMPUTE ?= 50\nk.ptx:\n\tnvcc -arch=compute_$(COMPUTE) -ptx kernel.cu -o $@\n"})
    assert written["matrix"]["gencode"] == ["compute_75", "compute_80", "compute_90"]
    assert outcome(sweep(project)) == PASS


@pytest.mark.heavy
def test_a_trial_says_that_it_leaves_the_other_targets_out(project):
    written, done = init(project, make(" ".join(f"-gencode arch=compute_{n},code=sm_{n}" for n in [75, 80, 90])))
    assert written["build"] == {"recipe": "make"} and "for sm_80, without the project's other targets:" in done.stdout


@pytest.mark.heavy
def test_a_project_for_one_gpu_alone_gets_that_target(project):
    written, _ = init(project, make("-gencode arch=compute_90a,code=sm_90a"))
    assert written["matrix"]["gencode"] == ["sm_90a"] and written["build"] == {"recipe": "make"}
    assert outcome(sweep(project, "sm_90a")) == PASS


@pytest.mark.heavy
@pytest.mark.long
def test_a_project_for_two_gpus_alone_gets_both(project):
    written, _ = init(project, make("-gencode arch=compute_90a,code=sm_90a -gencode arch=compute_100f,code=sm_100f"))
    assert written["matrix"]["gencode"] == ["sm_90a", "sm_100f"] and written["build"] == {"recipe": "make"}
    assert outcome(sweep(project, "sm_100f")) == PASS


@pytest.mark.heavy
def test_an_option_for_each_gpu_is_chosen_by_the_cell(project):
    options = "".join(f'option(F_ARCH_GPU{n} "" OFF)\nif(F_ARCH_GPU{n})\nset(CMAKE_CUDA_ARCHITECTURES {n})\nset(set 1)\nendif()\n'
                      for n in [75, 80, 90])
    init(project, {"CMakeLists.txt": CMAKE + "project(f CUDA)\n" + options
                   + 'if(NOT set)\nmessage(FATAL_ERROR "choose a GPU architecture")\nendif()\n' + LIBRARY})
    assert outcome(sweep(project)) == PASS


@pytest.mark.heavy
def test_a_switch_that_is_meant_to_be_edited_is_patched(project):
    init(project, {"CMakeLists.txt": CMAKE + "project(f CXX)\nSET(F_ENABLE_CUDA FALSE)\n" + OPTIONAL % "F_ENABLE_CUDA"})
    assert outcome(sweep(project)) == PASS


@pytest.mark.heavy
@pytest.mark.parametrize("files, line", [
    pytest.param({"CMakeLists.txt": CMAKE + "project(f CUDA)\nadd_library(fill SHARED EXCLUDE_FROM_ALL kernel.cu)\n"},
                 "EXCLUDE_FROM_ALL", id="targets outside all"),
    pytest.param({**make("", "include config.mk"), "config.mk.example": "NVCC = nvcc\n"}, "cp config.mk.example config.mk", id="settings"),
    pytest.param({"Makefile": "all:\n\t$(MAKE) -C sub -f rules\n", "sub/rules": "include ../make.defs\nall:\n\tnvcc -c ../kernel.cu\n",
                  "make.defs.gcc": ""}, "cp make.defs.gcc make.defs", id="settings for each compiler"),
    pytest.param({**make("-I/usr/include/python2.4"), "kernel.cu": "#include <Python.h>\n" + KERNEL}, "sysconfig", id="Python's headers"),
    pytest.param(make("$(FLAGS)", "FLAGS = -O3 -ccbin /usr/local/gcc-0.2/bin -m64"), "g++", id="a host compiler's folder"),
    pytest.param({"Makefile.lab": make("", "NVCC = nvcc")["Makefile"]}, "cp -- Makefile.lab Makefile", id="a Makefile by another name"),
    pytest.param({"Makefile": "all:\n\tnvcc -Xcompiler -fPIC -c kernel.cu -o obj/kernel.o\n\tnvcc -shared obj/kernel.o -o out/lib/fill.so\n"},
                 "mkdir -p out/lib", id="folders"),
    pytest.param({"Makefile": "all:\n\tnvcc -c kernel.cu\n\tcp kernel.o host.cpp $(CURDIR)/bin/gpu/ || cp kernel.o $(CURDIR)/bin/gpu\n"},
                 "mkdir -p bin/gpu", id="a folder to copy to"),
    pytest.param({"kernel.cu": "int none;\n", "parts/fill.cu": KERNEL}, "./parts/fill.cu", id="kernels further down"),
    pytest.param({"Makefile": "SHELL = /bin/bash\nall:\n\tchmod +x gen.py; ./gen.py && nvcc -c kernel.cu\n", "gen.py": "#!/usr/bin/python2.3\n"},
                 "env python3", id="a Python that is gone"),
    pytest.param(make("", "TOP = $(HOME)/tools\nNVCC = $(TOP)/nv/bin/nvcc"), "~/tools/nv", id="a toolkit below the home folder"),
    pytest.param({"Makefile": "all:\n\t/site/apps/cuda/9.2/bin/nvcc -c kernel.cu\n"}, "s,/site/apps/cuda/9.2,", id="one of a cluster's"),
    pytest.param({**make(""), "kernel.cu": '#include "parts/Size.h"\n' + KERNEL, "Parts/size.h": ""},
                 "ln -sr -- Parts/size.h parts/Size.h", id="a header with other capitals"),
    pytest.param({"CMakeLists.txt": CMAKE + "project(f CUDA)\nadd_library(fill SHARED Kernel.cu)\n"},
                 "ln -sr -- kernel.cu Kernel.cu", id="a source with other capitals", marks=pytest.mark.long),
    pytest.param({"CMakeLists.txt": CMAKE + 'set(TOP /site/gcc)\nset(ENV{CUDAHOSTCXX} "${TOP}/bin/g++")\nproject(f CUDA)\n' + LIBRARY},
                 "on another machine", id="compilers of a cluster's", marks=pytest.mark.long),
    pytest.param(make("", "TMPDIR = /run/user/7/"), "TMPDIR=/tmp", id="a folder for temporary files", marks=pytest.mark.long),
    pytest.param({"kernel.cu": "__device__ int other();\n__global__ void k(int *x) { *x = other(); }\n"}, "-rdc=true",
                 id="device code that calls another file's", marks=pytest.mark.long),
    pytest.param({"CMakeLists.txt": CMAKE + 'project(f CXX)\noption(ENABLE_CUDA_MPI "" OFF)\nif(ENABLE_CUDA_MPI)\nadd_subdirectory(gpu)\nendif()\n',
                  "gpu/CMakeLists.txt": "enable_language(CUDA)\nadd_library(fill SHARED ../kernel.cu)\n"},
                 "-DENABLE_CUDA_MPI=ON", id="CUDA only with MPI", marks=pytest.mark.long),
    pytest.param({"CMakeLists.txt": CMAKE + "project(f CXX CUDA)\nfind_package(pybind11)\npybind11_add_module(fill kernel.cu)\n"},
                 "- pybind11", id="a command of a package that was not required", marks=pytest.mark.long),
    pytest.param({"CMakeLists.txt": CMAKE + "project(f CUDA)\nadd_library(fill SHARED ${F_TOP}/kernel.cu)\n"},
                 "-DF_TOP=${folder.project}", id="its own folder", marks=pytest.mark.long),
    pytest.param({**make("", "include $(F_HOME)/rules/gpu.mk"), "rules/gpu.mk": ""}, "F_HOME: ", id="its own folder, for make"),
    pytest.param({"CMakeLists.txt": CMAKE + "project(f CXX CUDA)\nfind_path(GLM glm/glm.hpp)\nif(NOT GLM)\n"
                  'message(FATAL_ERROR "f requires GLM for its vectors.")\nendif()\n' + LIBRARY},
                 "- glm", id="a package that it says it requires", marks=pytest.mark.long),
    pytest.param({"compile.sh": "nvcc -c kernel.cu\n"}, "bash ./compile.sh", id="a script"),
    pytest.param({"kernel.cu": "int size = SIZE;\n" + KERNEL, "README.md": "`nvcc -O2 -DSIZE=4 kernel.cu`\n"}, " -DSIZE=4 ", id="flags"),
])
def test_what_no_tool_builds_by_itself(project, files, line):
    _, done = init(project, files)
    assert line in done.stdout and passes(project, done)


@pytest.mark.heavy
def test_a_package_is_of_the_version_that_the_project_was_written_for(project):
    written, _ = init(project, {"CMakeLists.txt": CMAKE + "project(f CUDA CXX)\nfind_package(Eigen3 3.3 REQUIRED)\n" + LIBRARY})
    assert written["build"].get("packages", ["eigen<5"]) == ["eigen<5"] and outcome(sweep(project)) == PASS


@pytest.mark.heavy
def test_a_reason_does_not_name_the_users_folders(project):
    init(project, make("-lcurand"))
    (line,) = [line for line in (project.folder / "cusweep.yaml").read_text().splitlines() if "- libcurand-dev" in line]
    assert "cannot find -lcurand" in line and " /" not in line


@pytest.mark.heavy
def test_all_that_a_configure_step_requires_is_added_at_once(project):
    lists = (CMAKE + "project(f CUDA CXX)\nfind_package(cxxopts REQUIRED)\nfind_package(CLI11 QUIET)\nif(NO_SUCH_PART)\n"
             "find_package(fmt REQUIRED)\nendif()\nfind_package(glm REQUIRED)\nfind_path(JSON nlohmann/json.hpp)\nif(NOT JSON)\n"
             'message(FATAL_ERROR "Please install nlohmann_json")\nendif()\n')
    written, done = init(project, {"CMakeLists.txt": lists + LIBRARY})
    assert written["build"]["packages"] == ["cxxopts", "glm", "nlohmann_json"] and "trial 3" not in done.stderr and passes(project, done)


@pytest.mark.heavy
def test_all_that_cannot_be_had_is_named_at_once_and_the_rest_is_added(project):
    lists = CMAKE + "project(f CUDA CXX)\n" + "".join(f"find_package({name} REQUIRED)\n" for name in ["TileKit9", "cxxopts", "RowKit9"])
    written, done = init(project, {"CMakeLists.txt": lists + LIBRARY})
    assert written["build"]["packages"] == ["cxxopts"] and "lacks the package TileKit9," in done.stdout
    assert "It goes on to require RowKit9, which" in done.stdout
    assert '"TileKit9" with any of the following names: TileKit9Config.cmake' in done.stdout


@pytest.mark.heavy
@pytest.mark.long
def test_the_projects_own_option_takes_a_package_in_place_of_a_download(project):
    lists = (CMAKE + 'project(f CUDA CXX)\noption(FETCH_CXXOPTS "" ON)\nif(FETCH_CXXOPTS)\ninclude(FetchContent)\n'
             "FetchContent_Declare(cxxopts GIT_REPOSITORY http://127.0.0.1:9/a.git)\nFetchContent_MakeAvailable(cxxopts)\n"
             "else()\nfind_package(cxxopts REQUIRED)\nendif()\n")
    written, done = init(project, {"CMakeLists.txt": lists + LIBRARY})
    assert written["build"] == {"recipe": "cmake", "packages": ["cxxopts"], "args": ["-DFETCH_CXXOPTS=OFF"]} and passes(project, done)


@pytest.mark.heavy
@pytest.mark.long
def test_the_projects_own_option_takes_a_shared_library_where_the_package_has_no_static_one(project):
    lists = (CMAKE + "project(f CUDA CXX)\nset(name nccl_static)\nif(WITH_SHARED_NCCL)\nset(name nccl)\nendif()\n"
             'find_library(NCCL_LIBRARY ${name})\nif(NOT NCCL_LIBRARY)\nmessage(FATAL_ERROR "Could NOT find NCCL (missing: NCCL_LIBRARY)")\nendif()\n')
    written, done = init(project, {"CMakeLists.txt": lists + LIBRARY})
    assert written["build"] == {"recipe": "cmake", "packages": ["nccl"], "args": ["-DWITH_SHARED_NCCL=ON"]} and passes(project, done)


@pytest.mark.heavy
@pytest.mark.long
@pytest.mark.parametrize("place, words", [("$ENV{TILEKIT9_ROOT}", "the TILEKIT9_ROOT env. variable"), ("${TILEKIT9_ROOT}", "TILEKIT9_ROOT")])
def test_the_line_for_a_person_has_the_variable_that_the_project_asks_for(project, tmp_path, place, words):
    lists = (CMAKE + f'project(f CUDA)\nif(NOT EXISTS "{place}/tiles.h")\nmessage(FATAL_ERROR "Please set {words}")\nendif()\n')
    written, done = init(project, {"CMakeLists.txt": lists + LIBRARY})
    (tmp_path / "installed").mkdir()
    (tmp_path / "installed/tiles.h").write_text("")
    line = yaml.safe_load(done.stdout.split("`")[-2].replace("FOLDER", str(tmp_path / "installed")))
    assert "TILEKIT9_ROOT" in str(line)
    written["build"].update(line, show=[str(tmp_path / "installed")])  # a path in /tmp is not shown for being named
    (project.folder / "cusweep.yaml").write_text(yaml.safe_dump(written))
    assert outcome(sweep(project)) == PASS


@pytest.mark.heavy
def test_a_package_that_breaks_the_code_is_taken_back(project):
    old = "#include <glog/logging.h>\nint quiet() { return FLAGS_minloglevel; }\n"
    written, _ = init(project, {"Makefile": "all:\n\tg++ -c host.cpp\n\tnvcc -c kernel.cu\n", "host.cpp": old})
    assert written["build"].get("packages", ["glog<0.7"])[0] == "glog<0.7" and outcome(sweep(project)) == PASS


@pytest.mark.heavy
def test_a_makefile_that_downloads_gets_the_line_that_lets_it(project):
    written, done = init(project, {"Makefile": "all:\n\t@echo 'curl: (6) Could not resolve host: example.invalid'; false\n"})
    assert "network" not in written["build"] and "`network: true`" in done.stdout


def test_one_that_clones_gets_copies(project):
    rules = "all:\n\tgit clone http://127.0.0.1:9/a.git\n\tgit clone -q http://127.0.0.1:9/b deps/b\n\tnvcc -c kernel.cu\n"
    written, _ = init(project, {"Makefile": rules})
    assert written["build"]["fetch"].endswith("\ngit_fetch http://127.0.0.1:9/a.git http://127.0.0.1:9/b\n")


def test_the_helpers_of_the_samples_are_fetched_for_the_cells_cuda(project, tmp_path):
    written, _ = init(project, {**make(""), "kernel.cu": "#include <helper_cuda.h>\nstatic_assert(MAJOR == 12);\n" + KERNEL})
    samples = Project(tmp_path / "samples")
    for version in "12.9", "13.0":
        samples.write({"Common/helper_cuda.h": f"#define MAJOR {version[:2]}\n"}).commit()
        samples.git("tag", f"v{version}")
    build = written["build"]
    build["fetch"] = build["fetch"].replace("https://github.com/NVIDIA/cuda-samples", str(samples.source))
    build["show"] = [str(samples.source)]
    assert "://" not in build["fetch"]
    (project.folder / "cusweep.yaml").write_text(yaml.safe_dump(written))
    assert outcome(sweep(project)) == PASS


@pytest.mark.heavy
@pytest.mark.parametrize("guard, env", [
    ('LOUD = os.getenv("F_LOUD", "0") == "1"\nif LOUD:\n    print(1)\nFAST = os.environ.get("F_PYBIND", "0") == "1"\nif FAST:\n', {"F_PYBIND": "1"}),
    pytest.param('if __name__ == "__main__":\n  wanted = os.getenv("F_EXT")\n  if wanted == "True":\n', {"F_EXT": "True"}, marks=pytest.mark.long),
], ids=["with a default", "compared with a word"])
def test_a_variable_of_any_name_that_guards_the_extension_is_set(project, guard, env):
    setup = (f'import os, setuptools\n{guard}    os.system("nvcc -shared -Xcompiler -fPIC kernel.cu -o f/libk.so")\n'
             'setuptools.setup(name="f", packages=["f"], package_data={"f": ["*.so"]}, ext_modules=[])\n')
    written, done = init(project, {"setup.py": setup, "f/__init__.py": ""})
    assert written["build"]["env"] == env and passes(project, done)


@pytest.mark.heavy
@pytest.mark.parametrize("test, readme, key", [
    ('any(os.environ.get(name) == "1" for name in ["F_CUDA_EXT"])', "Run `F_CUDA_EXT=1 pip install .`\n", "env"),
    ('"--cuda_ext" in sys.argv and not sys.argv.remove("--cuda_ext")', "", "prepare"),
], ids=["a variable from a table", "a flag"])
def test_a_switch_of_setup_py_that_is_not_declared_is_set(project, test, readme, key):
    setup = (f'from __future__ import annotations\nimport os, sys, setuptools\nif {test}:\n'
             '    os.system("nvcc -shared -Xcompiler -fPIC kernel.cu -o f/libk.so")\n'
             'setuptools.setup(name="f", packages=["f"], package_data={"f": ["*.so"]}, ext_modules=[])\n')
    written, done = init(project, {"setup.py": setup, "f/__init__.py": "", "README.md": readme})
    assert set(written["build"]) - {"packages"} == {"recipe", key} and passes(project, done)


@pytest.mark.heavy
def test_a_setup_py_for_an_older_setuptools_gets_one(project):
    setup = ('import os, setuptools\nfrom distutils import msvccompiler\nos.system("nvcc -shared -Xcompiler -fPIC kernel.cu -o f/libk.so")\n'
             'setuptools.setup(name="f", packages=["f"], package_data={"f": ["*.so"]}, ext_modules=[])\n')
    written, done = init(project, {"setup.py": setup, "f/__init__.py": "", "pyproject.toml": '[build-system]\nrequires = ["packaging"]\n'})
    assert "setuptools<72" in written["build"]["packages"] and passes(project, done)


def test_a_guess_that_only_brings_its_own_trouble_is_taken_back(project):
    lists = (CMAKE + 'project(f NONE)\nif(USE_FROB)\nfind_package(Frob REQUIRED)\nset(more kernel.cu)\nendif()\n'
             'message(FATAL_ERROR "Choose a machine")\n')
    written, done = init(project, {"CMakeLists.txt": lists})
    assert "-DUSE_FROB=ON" in done.stderr and "args" not in written["build"]


@pytest.mark.heavy
def test_a_switch_stays_on_where_host_code_fails_before_the_cuda_code(project):
    lists = CMAKE + "project(f CXX)\n" + OPTIONAL.replace("endif", "add_dependencies(fill host)\nendif") % "FASTER"
    written, _ = init(project, {"CMakeLists.txt": lists, "host.cpp": "int a = b;\n"})
    assert written["build"]["args"] == ["-DFASTER=ON"]


def test_the_builds_that_a_file_leaves_out_are_named(project):
    _, done = init(project, {f"{folder}/{name}": text for folder in ["blur", "sort"] for name, text in {**make(""), "kernel.cu": KERNEL}.items()})
    assert "This file builds blur alone. For sort, give" in done.stdout


@pytest.mark.heavy
def test_builds_without_cuda_code_do_not_use_up_the_search(project):
    idle = {f"{folder}/{name}": text for folder in "abcde" for name, text in {"Makefile": "all:\n", "unused.cu": KERNEL}.items()}
    written, _ = init(project, {**idle, "x/ops/kernel.cu": KERNEL, "x/ops/Makefile": make("")["Makefile"]})
    assert written["source"]["subdir"] == "x/ops"


def test_a_part_that_is_built_for_want_of_the_whole_is_named_as_such(project):
    stop = CMAKE + 'project(f NONE)\nmessage(FATAL_ERROR "Accept the licence first")\n'
    written, done = init(project, {"CMakeLists.txt": stop, "part/kernel.cu": KERNEL, "part/Makefile": make("")["Makefile"]})
    assert written["source"]["subdir"] == "part" and "builds only part" in done.stdout and "Accept the licence" in done.stdout


def test_a_project_that_compiles_as_it_runs_is_told_so(project):
    need_conda()
    need_sandbox()
    project.write({"jit.cpp": "#if 0\n#include <nvrtc.h>\n#endif\n", "Makefile": "all:\n\tg++ -c jit.cpp\n"}).commit()
    assert "uses NVRTC" in project.call("init", "source").stdout


def test_a_look_for_cuda_in_torchs_version_is_answered(project):
    setup = "import torch.utils.cpp_extension\nif 'cu' in torch.__version__ and HOME:\n    ext_modules = []\n"
    written, _ = init(project, {"setup.py": setup}, "--no-try")
    subprocess.run(["sh", "-ec", written["build"]["prepare"]], cwd=project.source, check=True)
    assert "\nif True and HOME:\n" in (project.source / "setup.py").read_text()


def test_a_makefile_that_only_runs_tests_is_not_taken_for_the_build(project):
    written, _ = init(project, {"CMakeLists.txt": CMAKE + "project(f NONE)\n", "Makefile": "test:\n\t/usr/bin/python3 -c 'import x'\n"})
    assert written["build"] == {"recipe": "cmake", "draft": True}


def test_a_setup_py_that_names_its_sources_from_the_top_is_run_there(project):
    setup = 'from torch.utils.cpp_extension import CUDAExtension\next_modules = [CUDAExtension("f", ["ops/k.cu"])]\n'
    written, _ = init(project, {"ops/setup.py": setup, "ops/k.cu": KERNEL}, "--no-try")
    assert "subdir" not in written["source"] and "cp -- ops/setup.py setup.py" in written["build"]["prepare"]


def test_a_makefile_that_only_formats_is_not_tried(project):
    written, done = init(project, {"Makefile": "format:\n\tblack .\n", "ops/kernel.cu": KERNEL, "ops/Makefile": make("")["Makefile"]})
    assert written["source"]["subdir"] == "ops" and "black" not in done.stderr


@pytest.mark.heavy
def test_mends_stay_when_the_code_fails_behind_them_and_none_is_tried_twice(project):
    lists = (CMAKE + 'project(f CXX CUDA)\noption(BUILD_TESTS "" ON)\nfind_package(cxxopts REQUIRED)\nfind_package(CLI11 REQUIRED)\n'
             "add_library(host host.cpp)\n" + LIBRARY + "add_dependencies(fill host)\n")
    written, done = init(project, {"CMakeLists.txt": lists, "host.cpp": "#include <cuda.h>\nint a = b;\n"})
    assert written["build"]["packages"] == ["cxxopts", "cli11"] and "CPATH" in written["build"]["env"]
    assert done.stderr.count("-DBUILD_TESTS=OFF") == 1


def test_a_folder_that_only_a_person_knows_gets_its_line(project):
    _, done = init(project, {"CMakeLists.txt": CMAKE + "project(f CUDA)\nadd_library(f kernel.cu ${TILE_SDK}/src/tile.cu)\n"})
    assert "`args: [-DTILE_SDK=FOLDER]`" in done.stdout


def test_a_project_without_kernels_is_told_so(project):
    need_conda()
    need_sandbox()
    project.write({"host.cpp": "", "Makefile": "all:\n\tg++ -c host.cpp\n"}).commit()
    assert "only calls CUDA's libraries" in project.call("init", "source").stdout


def test_what_a_person_must_decide_is_said_and_stays_a_comment(project):
    stop = 'message(FATAL_ERROR "Accept the licence first\\nbuild: {network: true}")\n'
    written, done = init(project, {"CMakeLists.txt": CMAKE + "project(f NONE)\n" + stop})
    assert written["build"] == {"recipe": "cmake", "draft": True}
    assert "A person must decide" in done.stderr and "Accept the licence first" in done.stdout
    assert sweep(project)["verdict"] == "error"


@pytest.mark.heavy
def test_a_compile_that_takes_long_is_not_waited_for(project):
    # The compiler waits for ever to read a pipe.
    written, done = init(project, {"kernel.cu": '#include "pipe"\n', "Makefile": "all:\n\tmkfifo pipe\n\tnvcc -c kernel.cu\n"})
    assert written["build"] == {"recipe": "make"} and "was not waited for" in done.stderr


@pytest.mark.heavy
def test_nor_is_the_host_code_that_comes_first(project):
    lists = (CMAKE + "project(f CUDA)\nadd_custom_target(slow COMMAND sleep 1000)\n" + LIBRARY + "add_dependencies(fill slow)\n"
             "add_library(abandoned EXCLUDE_FROM_ALL broken.cu)\n")
    _, done = init(project, {"CMakeLists.txt": lists, "broken.cu": "#error\n"})
    assert "its first CUDA sources compile" in done.stdout


@pytest.mark.heavy
@pytest.mark.parametrize("rest, said", [
    pytest.param("\tnvcc -c kernel.cu\n\tg++ slow.o kernel.o -o app\n", "its first CUDA sources compile", id="to the CUDA code"),
    pytest.param("\tg++ -c lacking.cpp\n", "lacks the header inhouse9/api.h", id="to a lack", marks=pytest.mark.long),
])
def test_host_sources_that_take_long_are_skimmed(project, rest, said):
    # The assembler waits for ever to read a pipe.
    _, done = init(project, {"Makefile": "all:\n\tmkfifo pipe\n\tsleep 43\n\tg++ -c slow.cpp\n" + rest,
                             "slow.cpp": 'asm(".include \\"pipe\\"");\nint main() {}\n', "lacking.cpp": "#include <inhouse9/api.h>\n"})
    assert said in done.stdout


@pytest.mark.heavy
@pytest.mark.parametrize("rest, said", [
    pytest.param("nvcc -c kernel.cu\n\tnvcc slow.o kernel.cu -o app -lm\n\tnvcc -c lacking.cu", "lacks the header inhouse9/api.h", id="a header"),
    pytest.param("g++ slow.o -o app -linhouse9", "lacks the library inhouse9", id="a library", marks=pytest.mark.long),
    pytest.param("nvcc -arch=sm_75 -c kernel.cu", "force-targets", id="other targets", marks=pytest.mark.long),
    pytest.param("test -e /etc/resolv.conf || true\n\tg++ slow.o -o tool\n\t./tool", "was not waited for", id="no fault of empty objects", marks=pytest.mark.long),
])
def test_what_comes_after_a_slow_compile_is_glanced_at(project, rest, said):
    # The assembler waits for ever to read a pipe.
    _, done = init(project, {"Makefile": f"all:\n\ttest -p pipe || mkfifo pipe\n\tnvcc -c slow.cu\n\t{rest}\n",
                             "slow.cu": '#ifndef __CUDA_ARCH__\nasm(".include \\"pipe\\"");\n#endif\nint main() {}\n',
                             "lacking.cu": "#include <inhouse9/api.h>\n"})
    assert said in done.stdout + done.stderr


@pytest.mark.heavy
@pytest.mark.long
def test_a_build_that_needs_its_host_code_is_tried_again_whole(project):
    _, done = init(project, {"Makefile": "all:\n\tsleep 43\n\tg++ -c tool.cpp\n\tg++ tool.o -o tool\n\t./tool\n"
                                         "\tnvcc -shared -Xcompiler -fPIC kernel.cu -o libfill.so\n",
                             "tool.cpp": "int main() {}\n"})
    assert "Tried with" in done.stdout and "draft" not in done.stdout


@pytest.mark.heavy
def test_a_library_that_no_package_has_gets_a_line_that_works(project, tmp_path):
    written, done = init(project, {**make(""), "kernel.cu": "#include <inhouse9/api.h>\n" + KERNEL})
    assert written["build"] == {"recipe": "make", "draft": True} and "packages:" not in done.stdout
    folder = tmp_path / "installed"
    (folder / "include/inhouse9").mkdir(parents=True)
    (folder / "include/inhouse9/api.h").write_text("")
    written["build"].update(yaml.safe_load(done.stdout.split("`")[-2].replace("FOLDER", str(folder))))
    (project.folder / "cusweep.yaml").write_text(yaml.safe_dump(written))
    assert outcome(sweep(project)) == PASS


@pytest.mark.heavy
@pytest.mark.long
def test_other_ways_past_a_lack_end_once_two_meet_the_same_error(project):
    asks = "".join(f'option(F_{name} "" ON)\nfind_path(AT_{name} {header})\nif(F_{name} AND NOT AT_{name})\n'
                   f'message(FATAL_ERROR "{name} NOT found: use -DF_{name}=OFF")\nendif()\n'
                   for name, header in [("cxxopts", "cxxopts.hpp"), ("glm", "glm/glm.hpp")])
    _, done = init(project, {"CMakeLists.txt": CMAKE + "project(f CUDA)\n" + asks + LIBRARY, "kernel.cu": "int a = gone;\n"})
    assert "again with glm" in done.stderr and "again with cxxopts" not in done.stderr and '"gone"' in done.stdout


def test_a_likely_switch_is_set_where_it_cannot_be_tried(project):
    lists = CMAKE + 'project(f NONE)\noption(F_CORE_WITH_CUDA "" OFF)\nfile(DOWNLOAD http://127.0.0.1:9/a a)\ninclude(a)\n'
    assert "-DF_CORE_WITH_CUDA=ON" in init(project, {"CMakeLists.txt": lists}, "--no-try")[0]["build"]["args"]


def test_a_download_goes_into_fetch_and_init_has_no_network(project):
    files = {"CMakeLists.txt": CMAKE + "project(f NONE)\ninclude(FetchContent)\n"
             "FetchContent_Declare(dep GIT_REPOSITORY http://127.0.0.1:9/dep.git)\nFetchContent_MakeAvailable(dep)\n"}
    written, done = init(project, files)
    assert written["build"]["fetch"].endswith("cmake_fetch\n") and "network" not in written["build"]
    assert "Not tried beyond its downloads" in done.stderr


@pytest.mark.heavy
def test_a_package_stands_in_for_a_download_only_in_the_trials(project):
    lists = (CMAKE + "project(f CXX CUDA)\ninclude(FetchContent)\nFetchContent_Declare(opts GIT_REPOSITORY http://127.0.0.1:9/cxxopts.git)\n"
             'FetchContent_MakeAvailable(opts)\nset(F_SM 70 CACHE STRING "")\nset(CMAKE_CUDA_ARCHITECTURES ${F_SM})\n'
             + LIBRARY + "target_link_libraries(fill cxxopts::cxxopts)\n")
    written, done = init(project, {"CMakeLists.txt": lists})
    assert written["build"].pop("fetch").endswith("\ncmake_fetch\n") and "CUDA sources compile" in done.stdout
    assert written["build"] == {"recipe": "cmake", "draft": True, "args": ["-DF_SM=${matrix.gencode.number}", "-DFETCHCONTENT_FULLY_DISCONNECTED=ON"]}


@pytest.mark.heavy
def test_what_a_trial_with_stand_ins_lacked_is_kept_and_named(project):
    lists = (CMAKE + "project(f CXX)\ninclude(FetchContent)\nFetchContent_Declare(dep GIT_REPOSITORY http://127.0.0.1:9/dep.git)\n"
             "FetchContent_MakeAvailable(dep)\nfind_package(cxxopts REQUIRED)\nfind_package(Frobnicate REQUIRED)\n")
    written, done = init(project, {"CMakeLists.txt": lists})
    assert written["build"]["packages"] == ["cxxopts"] and "fetch" in written["build"] and "Frobnicate" in done.stdout


@pytest.mark.heavy
def test_code_for_a_newer_cuda_is_mended_with_the_newest(project):
    toolchain("cuda-13.0")
    lists = (CMAKE + 'project(f CUDA)\nif(CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 13)\nmessage(FATAL_ERROR "f requires CUDA 13.0 or later")\n'
             "endif()\nset(CMAKE_CUDA_ARCHITECTURES 75)\n" + LIBRARY)
    written, done = init(project, {"CMakeLists.txt": lists})
    assert written["build"] == {"recipe": "cmake", "force-targets": True} and "CUDA 13.0 for" in done.stdout


@pytest.mark.parametrize("how", ["--no-try", "no sandbox"])
def test_without_a_trial_nothing_of_the_projects_runs(project, tmp_path, how):
    files = make("-arch=sm_$(SM) -lcublas", f"SM = 60\nX := $(shell touch {tmp_path}/ran)")
    words, options = ([how], {}) if how == "--no-try" else ([], {"env": {**os.environ, "PATH": path_without(tmp_path / "bin", "bwrap")}})
    written, done = init(project, files, *words, **options)
    assert written["build"] == {"recipe": "make", "draft": True, "packages": ["libcublas-dev"], "args": ["SM=${matrix.gencode.number}"]}
    assert "not tried" in done.stderr and "trial" not in done.stderr and not (tmp_path / "ran").exists()


def test_without_build_files_no_command_is_made_up(project):
    project.write({"README": "nothing\n"}).commit()
    done = project.call("init", "source")
    assert done.returncode == 0 and "build" not in yaml.safe_load(done.stdout) and "A person must say" in done.stderr
    assert project.call("run", "cusweep.yaml").returncode == 2


@pytest.mark.heavy
def test_without_build_files_only_the_topmost_sources_are_compiled(project):
    init(project, {"kernel.cu": '#include "size.h"\n' + KERNEL, "include/size.h": "", "parts/part.cu": "not by itself\n"})
    assert outcome(sweep(project)) == PASS


@pytest.mark.heavy
def test_a_guessed_command_that_fails_is_only_shown(project):
    written, done = init(project, {"kernel.cu": "int size = FROM_A_FLAG;\n"})
    assert "build" not in written and "for source in ./kernel.cu" in done.stdout and "FROM_A_FLAG" in done.stdout


@pytest.mark.heavy
def test_so_is_one_that_compiles_only_its_first_source(project):
    written, done = init(project, {"part.cu": "__global__ void part() { declared_elsewhere(); }\n"})
    assert "build" not in written and "A person must say how to build" in done.stdout


def test_a_build_file_that_may_not_be_the_projects_is_only_shown_when_it_fails(project):
    written, done = init(project, {"tools/old/Makefile": "all: gone.cu\n\tnvcc gone.cu\n"})
    assert "build" not in written and "tools/old" in done.stdout and "gone.cu" in done.stdout
    assert project.call("run", "cusweep.yaml").returncode == 2


def test_so_is_one_that_is_a_part_of_another(project):
    written, done = init(project, {"gpu/CMakeLists.txt": CMAKE + "project(f NONE)\nadd_kernels(k.cu)\n", "gpu/k.cu": KERNEL})
    assert "build" not in written and "add_kernels" in done.stdout


def test_it_works_from_a_subfolder_and_without_a_submodule_and_warns_of_no_change(project):
    project.write({"gpu/kernel.cu": KERNEL, "gpu/src/notes": "", "gpu/Makefile": "all:\n\tnvcc -c kernel.cu\n",
                   ".gitmodules": '[submodule "theme"]\npath = theme\nurl = http://127.0.0.1:9/theme.git\n'}).commit()
    project.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},theme")
    project.git("commit", "-qm", "Add a theme")
    (project.source / "theme").mkdir()
    project.folder = project.source / "gpu/src"
    project.state = project.folder / ".cusweep"
    assert project.call("init", "--no-try").returncode == 0
    written = yaml.safe_load((project.folder / "cusweep.yaml").read_text())
    assert written["source"] == {"url": "../..", "subdir": "gpu", "skip-submodules": ["theme"]}
    written["matrix"] = {"gcc": "12", "cuda": "12.4", "gencode": "sm_80"}
    (project.folder / "cusweep.yaml").write_text(yaml.safe_dump(written))
    toolchain("cuda-12.4")
    run = project.run(matrix="cusweep.yaml")
    assert outcome(run.cell) == PASS and "uncommitted" not in run.stderr


@pytest.mark.heavy
@pytest.mark.parametrize("case", ["needs-library", "meson"])
def test_the_shared_cases_that_install_packages(project, case):
    folder = ROOT.parent / "shared/cases" / case
    if not folder.is_dir():
        pytest.skip("needs ../shared/cases")
    shutil.copytree(folder, project.source, dirs_exist_ok=True)
    init(project, {})
    assert outcome(sweep(project)) == PASS


@pytest.mark.heavy
def test_an_autotools_project_gets_its_tools_and_its_switch(project):
    written, _ = init(project, {
        "configure.ac": "AC_INIT([f],[1])\nAM_INIT_AUTOMAKE([foreign])\nAC_PROG_CXX\nAC_ARG_ENABLE([cuda],[  --enable-cuda])\n"
                        'AM_CONDITIONAL([CUDA],[test "$enable_cuda" = yes])\nAC_CONFIG_FILES([Makefile])\nAC_OUTPUT\n',
        "Makefile.am": "if CUDA\nall-local:\n\tnvcc -shared -Xcompiler -fPIC kernel.cu -o libfill.so\nendif\n"})
    assert (written["build"]["recipe"], written["build"]["args"]) == ("autotools", ["--enable-cuda"])
    assert outcome(sweep(project)) == PASS


@pytest.mark.heavy
def test_a_scikit_build_project_needs_no_torch(project):
    module = ('#include <Python.h>\nstatic PyModuleDef def = {PyModuleDef_HEAD_INIT, "fill"};\n'
              "PyMODINIT_FUNC PyInit_fill() { return PyModule_Create(&def); }\n")
    written, _ = init(project, {
        "pyproject.toml": '[build-system]\nrequires = ["scikit-build-core>=0.5"]\nbuild-backend = "scikit_build_core.build"\n'
                          '[project]\nname = "fill"\nversion = "1"\n',
        "module.cpp": module,
        "CMakeLists.txt": CMAKE + "project(${SKBUILD_PROJECT_NAME} CXX CUDA)\nfind_package(Python COMPONENTS Development.Module REQUIRED)\n"
                          "Python_add_library(fill MODULE WITH_SOABI module.cpp kernel.cu)\ninstall(TARGETS fill DESTINATION .)\n"})
    assert written["build"] == {"recipe": "python", "packages": ["scikit-build-core"]} and "torch" not in written["matrix"]
    cell = sweep(project)
    assert outcome(cell) == PASS and cell["stage"] == "load" and cell["artifacts"][0].startswith("fill.")


@pytest.mark.heavy
def test_other_targets_are_seen_in_what_cmake_has_planned(project):
    lists = (CMAKE + 'project(f CXX CUDA)\nadd_library(host host.cpp)\n' + LIBRARY
             + "add_dependencies(fill host)\nset_target_properties(fill PROPERTIES CUDA_ARCHITECTURES 70)\n")
    written, done = init(project, {"CMakeLists.txt": lists})
    assert "wrong-target: the configured build is compiled for compute_70, sm_70" in done.stderr
    assert written["build"]["force-targets"]
