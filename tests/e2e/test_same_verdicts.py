"""Speed never changes a verdict: over a series of commits, a normal run agrees with --isolate.

Each change is made to a project that has just passed, so every shortcut is warm when it comes.
The seed is new each day, and is printed; CUSWEEP_SEED repeats one.
"""
import os
import random

import pytest
from sweeping import ALLOW_GCC_15, KERNEL, MAIN, SEED, Project, Run, toolchain

# Both halves must shuffle alike, in whichever process they run.
TARGETS = ["sm_70", "sm_80", "sm_90"]
GUARD = "#if defined(BROKEN) || __has_include(<new.h>)\n#error broken on request\n#endif\n"
BASE = {
    "kernel.cu": '#include "own.h"\n#include "made.h"\n#include <lib.h>\n#include <tile.h>\n' + GUARD + KERNEL,
    "own.h": "",
    "first/README": "Searched before the submodule.\n",
    "main.cpp": MAIN,
    "flags.mk": "",
    "Makefile": "include flags.mk\nall:\n\tgenerate >made.h\n\t$(NVCC) $(FLAGS) -Ifirst -isystem lib -c kernel.cu\n\t$(CXX) -c main.cpp\n",
}


def for_target(number, text):
    return f"#if __CUDA_ARCH__ == {number}0\n{text}\n#endif\n"


def below_80(text):
    return f"#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800\n{text}\n#endif\n"


def appended(text, name="kernel.cu"):
    return lambda series: series.project.write({name: BASE[name] + text})


def break_submodule(series):
    (series.project.source / "lib" / "lib.h").write_text("#error from the submodule\n")
    series.project.commit(cwd=series.project.source / "lib")


def use_gcc_15(series, flags=""):
    series.replace_compiler("gcc-15")
    series.gcc = "15"
    series.project.write({"flags.mk": f"FLAGS = {flags}\n"})


P, F, U = "pass", "fail", "unsupported"
CHANGES = {
    "host-only code": (appended("#ifndef __CUDA_ARCH__\nint host_only = missing;\n#endif\n"), [F, F, F]),
    "a header": (appended("#error from the header\n", "own.h"), [F, F, F]),
    "a header that shadows another": (lambda series: series.project.write({"first/lib.h": "#error shadow\n"}), [F, F, F]),
    "a submodule": (break_submodule, [F, F, F]),
    "a flag": (appended("FLAGS = -DBROKEN\n", "flags.mk"), [F, F, F]),
    "an env value": (lambda series: series.env.update(NVCC_APPEND_FLAGS="-DBROKEN"), [F, F, F]),
    "a compiler replaced in place": (lambda series: series.replace_compiler("gcc-12", "*kernel.cu*) set -- -DBROKEN \"$@\" ;;"), [F, F, F]),
    "one target": (appended(for_target(80, "#error not this one")), [P, F, P]),
    "two targets, for two reasons": (appended(for_target(70, '#include "absent.h"') + for_target(90, "int x = y;")), [F, P, F]),
    "a kernel for the lower targets": (appended(below_80("__global__ void low() {}")), [F, P, P]),
    "the list of targets": (appended("#if (__CUDA_ARCH_LIST__) < 800\n#error no new target\n#endif\n"), [F, P, P]),
    "a define by the target": (appended("FLAGS = $(if $(findstring 90,$(CUDAARCHS)),-DBROKEN)\n", "flags.mk"), [P, P, F]),
    "a source by the target": (appended("ifeq ($(CUDAARCHS),80-real)\n\t$(CXX) -c absent.cpp\nendif\n", "Makefile"), [P, F, P]),
    "a header outside": (lambda series: series.write_outside("tile.h", "#error from outside\n"), [F, F, F]),
    "a header that appears outside": (lambda series: series.write_outside("new.h", ""), [F, F, F]),
    "a program on PATH": (lambda series: series.write_outside("generate", "#!/bin/sh\necho '#error made'\n"), [F, F, F]),
    "a variable for the lower targets": (appended(below_80("__device__ int low;")), [F, P, P]),
    "a plain C++ file": (appended("int x = y;\n", "main.cpp"), [F, F, F]),
    "a gcc that is refused": (use_gcc_15, [U, U, U]),
    "a gcc that is refused and allowed": (lambda series: use_gcc_15(series, ALLOW_GCC_15), [P, P, P]),
}


class Series:
    def __init__(self, folder):
        self.project = Project(folder / "project")
        self.wrapper = self.project.folder / "g++"
        self.outside = self.project.folder / "outside"
        self.outside.mkdir()
        self.variables = {**os.environ, "CPATH": str(self.outside), "PATH": f"{os.environ['PATH']}:{self.outside}"}
        library = self.project.folder / "lib"
        library.mkdir()
        (library / "lib.h").write_text("\n")
        self.project.commit(cwd=library)
        self.project.write(BASE).commit()
        self.project.git("submodule", "add", "../lib", "lib")
        self.base = self.project.commit()

    def replace_compiler(self, name, case=""):
        self.wrapper.write_text(f'#!/bin/sh\ncase "$*" in {case} esac\nexec {toolchain(name)} "$@"\n')
        self.wrapper.chmod(0o755)
        os.utime(self.wrapper, (0, 0))

    def write_outside(self, name, text):
        (self.outside / name).write_text(text)
        (self.outside / name).chmod(0o755)

    def restore(self):
        self.write_outside("tile.h", "")
        self.write_outside("generate", "#!/bin/sh\n")
        (self.outside / "new.h").unlink(missing_ok=True)
        self.project.git("read-tree", "-u", "--reset", self.base)
        self.project.git("submodule", "update", "--force")
        self.replace_compiler("gcc-12")
        self.gcc, self.env = "12", {}

    def sweep(self, message, *words):
        self.project.git("add", "-A")
        self.project.git("commit", "--allow-empty", "-qm", message)
        self.project.matrix({"gcc": [self.gcc], "cuda": ["12.9"], "gencode": TARGETS}, build={"env": self.env},
                            toolchains={"gcc": {self.gcc: str(self.wrapper)}})
        return self.project.run(*words, env=self.variables)


@pytest.mark.heavy
@pytest.mark.parametrize("half", [0, pytest.param(1, marks=pytest.mark.long)])
def test_normal_runs_agree_with_isolate(tmp_path, half):
    names = list(CHANGES)
    random.Random(SEED).shuffle(names)
    series = Series(tmp_path)
    for name in names[half::2]:
        series.restore()
        assert [cell["verdict"] for cell in series.sweep("Restore").cells.values()] == [P, P, P], name
        change, expected = CHANGES[name]
        change(series)
        fast = series.sweep(name)
        # The reference has a state folder of its own, so that the normal runs learn nothing from it.
        reference = series.project.call("run", "matrix.json", "--isolate", "--state", "reference", "--format", "json",
                                        env=series.variables)
        assert fast.outcomes == Run(reference).outcomes, name
        assert [cell["verdict"] for cell in fast.cells.values()] == expected, name
