"""A little project for each recipe, swept once. The tests paste what its page says into a shell."""
import os
import pathlib
import subprocess

from sweeping import KERNEL, MAIN, Project, conda_program, has_conda, toolchain
from test_torch import AXES, small

# It compiles only with its `prepare`, its `env`, its `args` and the right target.
PICKY = """#include "made.h"
#if FROM_ENV + FROM_ARGS != MADE || (defined __CUDA_ARCH__ && __CUDA_ARCH__ != 800)
#error not built as the matrix file says
#endif
""" + KERNEL
KEYS = {"prepare": "cd . # it's a comment\necho \"#define MADE $((${matrix.gencode.number} + 2))!\" | tr -d ! > made.h",
        "env": {"DEFINES": "-DFROM_ENV=${matrix.gencode.number} -DSPARE"}}
MAKE = "app:\n\tnvcc {} $(DEFINES) -DFROM_ARGS=$(TWO) kernel.cu main.cpp -o app\n\t$(CUDA_HOME)/bin/nvcc -ptx -arch=sm_80 plain.cu\n\tnvcc -dlto -dc plain.cu\n"
SETUP = """import os, subprocess, setuptools
subprocess.check_call("nvcc $DEFINES -DFROM_ARGS=2 -Xcompiler -fPIC -shared kernel.cu -o ops/libkernel.so.1", shell=True)
setuptools.setup(name="ops", version="1", packages=["ops"], package_data={"ops": ["*.so.1"]})
"""
RECIPES = {
    "make": ({"Makefile": MAKE.format("")}, {"args": ["TWO=2", "UNUSED=a b"]}, "app"),
    "forced": ({"Makefile": MAKE.format("-gencode arch=compute_30,code=sm_30 -ccbin g++")},
               {"args": "TWO=2", "force-targets": True}, "app"),
    "cmake": ({"CMakeLists.txt": "cmake_minimum_required(VERSION 3.18)\nproject(p CXX CUDA)\nadd_executable(app kernel.cu main.cpp)\n"
                                 "separate_arguments(flags UNIX_COMMAND $ENV{DEFINES})\nadd_definitions(${flags} -DFROM_ARGS=${TWO})\n"},
              {"args": "-DTWO=2"}, "build/app"),
    "command": ({"build.sh": '#!/bin/sh\n"$NVCC" $DEFINES "$1" -c kernel.cu && test -n "$CUSWEEP_TARGETS" -a "$API_TOKEN" = hunter2hunter2\n'},
                {"command": "./build.sh", "args": ["-DFROM_ARGS=2"], "env": {**KEYS["env"], "API_TOKEN": "hunter2hunter2"}}, "kernel.o"),
    "meson": ({"meson.build": "project('p', 'cpp', 'cuda')\nflags = run_command('sh', '-c', 'echo $DEFINES').stdout().split()\n"
                              "static_library('k', 'kernel.cu', cuda_args: flags)\n"},
              {"args": "-Dcuda_args=-DFROM_ARGS=2"}, "build/libk.a.p/kernel.cu.o"),
    "autotools": ({"configure": '#!/bin/sh\nprintf "all:\\n\\tnvcc $DEFINES -DFROM_ARGS=${1#*=} -c kernel.cu\\n" > Makefile\n'},
                  {"args": "--with-two=2"}, "kernel.o"),
    "python": ({"setup.py": SETUP, "ops/__init__.py": ""}, {"recipe": "python"}, "ops/libkernel.so.1"),
}


def publish(project, folder, **options):
    run = project.run(**options)
    assert run.code == 0, run.stderr
    assert project.call("report", "--out", folder).returncode == 0


def sweep_below(project, files, build, **options):
    """In a subfolder of a tag that is not the tip, with a submodule."""
    inner = project.folder / "inner"
    inner.mkdir()
    (inner / "picky.cuh").write_text(PICKY.replace('#include "made.h"\n', ""))
    project.commit(cwd=inner)
    sources = {"kernel.cu": '#include "made.h"\n#include "../inner/picky.cuh"\n', "plain.cu": KERNEL, "main.cpp": MAIN, **files}
    project.write({f"the part/{name}": text for name, text in sources.items()}).commit()
    project.git("submodule", "add", str(inner), "inner")
    project.commit()
    project.git("tag", "v1")
    project.write({"the part/kernel.cu": "#error too new\n"}).commit()
    project.matrix({"cuda": ["12.9"]}, source={"url": "source", "ref": "v1", "subdir": "the part"}, build={**KEYS, **build})
    publish(project, project.folder / "site", **options)


def sweep_torch(project):
    small(project).commit()
    project.matrix(AXES, build={"keep": "wheel"})
    publish(project, project.folder / "site")
    lines = project.call("toolchains", "install", "matrix.json").stdout.splitlines()
    return next(line for line in lines if line.startswith("torch ")).split("): ")[1]


def make_recipes(folder):
    """Returns the PATH of a visitor who has the tools, and the file that each project's lines must make."""
    if not has_conda():
        return None
    python = sweep_torch(Project(folder / "torch"))
    subprocess.run([python, "-m", "venv", "--system-site-packages", "--without-pip", folder / "venv"], check=True)
    meson = pathlib.Path(conda_program("meson")).parent
    env = {**os.environ, "PATH": f"{folder}/venv/bin:{os.environ['PATH']}:{meson}"}
    for name, (files, build, _) in RECIPES.items():
        show = {"show": [str(meson.parent), str(folder / "venv"), str(pathlib.Path(python).parents[1])]}
        sweep_below(Project(folder / name), files, {**build, **show}, env=env)
    return {"path": f"{folder}/venv/bin:{os.path.dirname(toolchain('cuda-12.9'))}:/usr/bin:/bin:{meson}",
            "made": {name: f"the part/{made}" for name, (_, _, made) in RECIPES.items()}}
