"""Each piece of compiler work is done once, and gives what it would have given."""
import re
import subprocess

import pytest
from sweeping import KERNEL, MAIN, PASS, need_sandbox, outcome, toolchain

TWO = {"gencode": ["sm_80", "sm_86"]}
# Each tool that runs leaves a line, by a library that is loaded into it.
SPY = r"""
#define _GNU_SOURCE
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
static int is_whole_cicc;
__attribute__((constructor)) static void note(int count, char **words)
{
    const char *kind = "";
    for (int i = 1; i < count; i++) {
        if (!strcmp(words[i], "-E") || !strcmp(words[i], "-lto")) kind = words[i];
    }
    FILE *to = fopen("/cusweep/cache/ran", "a");
    fprintf(to, "%s%s\n", program_invocation_short_name, kind);
    fclose(to);
    is_whole_cicc = !strcmp(program_invocation_short_name, "cicc") && !*kind;
}
/* A cicc that is slow may be stopped and started again, so its starts can outnumber its ends. */
__attribute__((destructor)) static void note_end(void) {
    if (!is_whole_cicc) return;
    FILE *to = fopen("/cusweep/cache/ran", "a");
    fputs("cicc-ended\n", to);
    fclose(to);
}
"""
# The optimiser takes many times as long over this as the front end.
HEAVY = """
#include <cuda_fp16.h>
__global__ void mix(const half2 *in, half2 *out, int count) {
    __shared__ half2 tile[32][32];
    #pragma unroll
    for (int shift = 0; shift < 32; shift++) {
        #pragma unroll
        for (int i = 0; i < 32; i++) {
            if (i + shift < count) tile[i][threadIdx.x] = __hfma2(in[i], tile[(i + shift) % 32][threadIdx.x], in[shift]);
        }
    }
    *out = tile[count][0];
}
"""
LAMBDA = """
template <class F> __device__ void twice(const F &f) { f(0); f(1); }
__global__ void each(int *out, int value) { auto set = [&](int i) { out[i] = value; }; twice(set); }
"""


@pytest.fixture(autouse=True)
def sandboxed():
    need_sandbox()


class Spied:
    def __init__(self, project):
        self.project = project
        library = self.library = project.folder / "spy.so"
        subprocess.run(["cc", "-shared", "-fPIC", "-xc", "-", "-o", library], input=SPY, text=True, check=True)
        self.prefix = f"export LD_PRELOAD={library} ASAN_OPTIONS=verify_asan_link_order=0; "

    def sweep(self, command, *words, **keys):
        """The run, and how often each tool ran."""
        run = self.project.sweep(self.prefix + command, *words, build={"show": [str(self.library)]}, **keys)
        (ran,) = self.project.state.glob("cache/*/ran")
        lines = ran.read_text().split()
        ran.unlink()
        return run, lines.count


def digests(project, run):
    return {name: re.findall(r"^[0-9a-f]{32}\b", project.log(cell), re.M) for name, cell in run.cells.items()}


def sections(path):
    """A command that prints the digests of an object's device code, host code and symbols."""
    return (f"for s in .nv_fatbin __nv_relfatbin .text .rodata; do objcopy -O binary -j $s {path} part; md5sum part; done; "
            f"nm {path} | md5sum")


def test_the_host_side_is_compiled_once_for_all_targets_that_run_together(project):
    run, ran = Spied(project).sweep("nvcc -c kernel.cu && g++ -c main.cpp && nvcc kernel.o main.o -o app", "-j2", axes=TWO)
    assert set(run.outcomes.values()) == {PASS}
    # Each link compiles a stub of its own.
    assert (ran("cudafe++"), ran("cc1plus"), ran("cicc-ended"), ran("ptxas")) == (1, 2 + 2, 2, 2)


@pytest.mark.heavy
@pytest.mark.parametrize("cuda, flags", [("12.4", "-dc"), ("12.9", "-O3"), ("13.0", ""),
                                         *(pytest.param(*each, marks=pytest.mark.long) for each in [("12.0", "-O2"), ("12.6", "-g")])])
def test_a_shared_object_has_the_code_of_the_cell_alone(project, cuda, flags):
    """Thrust has the target in its namespace, and so in the names of these functions."""
    text = "#include <thrust/complex.h>\nthrust::complex<float> twice(thrust::complex<float> x) { return x + x; }\n"
    files = {"kernel.cu": KERNEL + text + "__global__ void own(int *x) {\n#ifdef __CUDA_ARCH__\n*x = __CUDA_ARCH__;\n#endif\n}\n"}
    command = f"nvcc {flags} -c kernel.cu; {sections('kernel.o')}; nvcc kernel.o main.cpp -o app"
    run, ran = Spied(project).sweep(command, files=files, axes={**TWO, "cuda": [cuda]})
    alone = project.sweep(command, "--isolate", files=files, axes={**TWO, "cuda": [cuda]})
    assert set(run.outcomes.values()) == {PASS} and ran("cudafe++") == 1
    first, second = digests(project, run).values()
    assert digests(project, run) == digests(project, alone) and len(first) == 5 and first != second


@pytest.mark.parametrize("flags, targets", [("", "__CUDA_ARCH_LIST__"), ("-DTARGETS=__CUDA_ARCH_LIST__", "TARGETS")])
def test_host_code_that_reads_the_targets_is_each_cells_own(project, flags, targets):
    files = {"kernel.cu": KERNEL + f"int built_for() {{ return {targets}; }}\n",
             "main.cpp": '#include <cstdio>\nint built_for();\nint main() { printf("for %d\\n", built_for()); }\n'}
    run = project.sweep(f"nvcc {flags} -c kernel.cu && nvcc kernel.o main.cpp -o app && ./app", files=files, axes=TWO)
    assert [re.findall(r"^for (\d+)", project.log(cell), re.M) for cell in run.cells.values()] == [["800"], ["860"]]


@pytest.mark.heavy
def test_the_optimiser_runs_once_for_all_gcc_versions_and_not_after_an_edit_to_host_code(project):
    spied = Spied(project)
    command = f"nvcc -c kernel.cu; {sections('kernel.o')}"
    # Where the machine has gcc 12 and CUDA 13.0, its own tools and installed ones are mixed.
    keys = {"axes": {"gcc": ["12", "13"], "cuda": ["13.0"]}}
    files = {"kernel.cu": '#include "host.h"\n' + HEAVY + '#include "each.h"\n', "host.h": "int zero();\n", "each.h": LAMBDA}
    cold, ran = spied.sweep(command, "-j1", files=files, **keys)
    # The first is given up once it has shown that the source is a heavy one.
    assert (ran("cicc"), ran("ptxas")) == (2, 1)
    more = "inline int more()\n{\n    return 1;\n}\n"
    edited = {**files, "host.h": "int zero();\n" + more, "kernel.cu": files["kernel.cu"].replace("__global__", "int one();\n\n__global__")}
    warm, ran = spied.sweep(command, files=edited, **keys)
    assert (ran("cicc"), ran("ptxas")) == (0, 0)
    assert set(cold.outcomes.values()) == set(warm.outcomes.values()) == {PASS}
    assert digests(project, warm) == digests(project, project.sweep(command, "--isolate", files=edited, **keys))


@pytest.mark.heavy
@pytest.mark.parametrize("flags, text", [
    ("", "__global__ void where(int *x) { *x = __builtin_LINE(); }"),
    pytest.param("-lineinfo", "", marks=pytest.mark.long),
    ("", "__global__ void idle() { int unused; }"),
], ids=["the line", "line information", "a warning"])
def test_a_heavy_source_that_has_moved_has_its_new_lines(project, flags, text):
    command = f"nvcc {flags} -gencode arch=compute_80,code=compute_80 -Xfatbin -compress=false -c kernel.cu; {sections('kernel.o')}"
    keys = {"axes": {"cuda": ["12.9"], "gencode": ["compute_80"]}}
    project.sweep(command, files={"kernel.cu": HEAVY + text}, **keys)
    shared, alone = (project.sweep(command, *words, files={"kernel.cu": "\n\n" + HEAVY + text}, **keys) for words in [[], ["--isolate"]])
    assert outcome(shared.cell) == PASS and project.log(shared.cell) == project.log(alone.cell)


@pytest.mark.heavy
def test_a_new_or_removed_file_recompiles_only_what_would_find_it(project):
    files = {"late/tile.h": "", "early/README": "", "kernel.cu": "#include <tile.h>\n" + KERNEL,
             "main.cpp": "#if __has_include(<extra.h>)\nint extra;\n#endif\n" + MAIN}

    def misses():
        run = project.run()
        assert outcome(run.cell) == PASS
        return run.document["effort"]["cache_misses"]

    project.sweep("nvcc -Iearly -Ilate -c kernel.cu && g++ -Iearly -Ilate -c main.cpp", files=files)
    project.write({"early/unused.h": "", "other.cu": ""})
    assert misses() == 0
    project.write({"early/tile.h": ""})
    assert misses() == 1
    project.write({"late/extra.h": ""})
    assert misses() == 1
    (project.source / "early/tile.h").unlink()
    (project.source / "early/unused.h").rename(project.source / "early/renamed.h")
    assert misses() == 1


def test_a_hit_says_and_leaves_all_that_the_compile_did(project):
    files = {"kernel.cu": "__global__ void idle() { int unused; }\n" + KERNEL}
    command = ("nvcc -Xptxas -v -MD -MF kernel.deps -c kernel.cu && g++ -MMD -fstack-usage -c main.cpp && "
               "grep -q cuda_runtime.h kernel.deps && grep -q main.cpp main.d && grep -q main main.su")
    cold = project.sweep(command, files=files)
    warm = project.touch().run()
    assert outcome(warm.cell) == PASS and warm.document["effort"]["cache_hits"] == 2
    for run in [cold, warm]:
        assert [project.log(run.cell).count(words) for words in ['"unused" was declared', "entry function '_Z4idlev'"]] == [1, 1]


@pytest.mark.heavy
@pytest.mark.parametrize("before, after, command", [
    ({"blob": "1", "main.cpp": 'asm(".incbin \\"blob\\"");\n'}, {"blob": "2"}, "g++ -c main.cpp && md5sum main.o"),
    ({"blob": "1", "kernel.cu": 'asm(".text\\n.incbin \\"blob\\"");\n' + KERNEL}, {"blob": "2"},
     "nvcc -c kernel.cu && objcopy -O binary -j .text kernel.o part && md5sum part"),
    ({"flags": "-DX=1", "main.cpp": "int x = X;\n"}, {"flags": "-DX=2"}, "g++ @flags -c main.cpp && md5sum main.o"),
    ({"value": "int x = 1;", "main.cpp": "#include <top.h>\n"}, {"value": "int x = 2;"},
     "cp value ../top.h; g++ -I$(dirname $PWD) -c main.cpp && md5sum main.o"),
    ({"main.cpp": "const char *at = __TIME__;\n"}, {"NEWS": ""}, "sleep 1; g++ -c main.cpp && md5sum main.o"),
], ids=["incbin", "incbin in CUDA", "a response file", "a file above the checkout", "the time"])
def test_all_that_a_compile_takes_counts(project, before, after, command):
    first = digests(project, project.sweep(command, files=before))
    assert digests(project, project.write(after).run()) != first


@pytest.mark.heavy
def test_a_script_around_the_compiler_may_read_any_variable(project):
    wrapper = project.folder / "g++"
    wrapper.write_text(f'#!/bin/sh\nexec {toolchain("gcc-12")} $EXTRA "$@"\n')
    wrapper.chmod(0o755)
    run = project.sweep("nvcc -c kernel.cu; EXTRA=-D${matrix.mode} g++ -c main.cpp", "-j1", axes={"mode": ["GOOD", "WRONG"]},
                        files={"main.cpp": "#ifdef WRONG\n#error as asked\n#endif\n"}, toolchains={"gcc": {"12": str(wrapper)}})
    assert [cell["verdict"] for cell in run.cells.values()] == ["pass", "fail"]


def test_a_failed_compile_is_reported_once_and_is_not_kept(project):
    files = {"kernel.cu": KERNEL + "#if __CUDA_ARCH__ == 860\nint x = absent;\n#endif\n"}
    run = project.sweep("nvcc -c kernel.cu", files=files, axes=TWO)
    assert list(run.outcomes.values()) == [PASS, ("fail", "source-error")]
    assert project.log(run.cells["gcc12-cuda12.4-sm_86"]).count('kernel.cu(4): error: identifier "absent" is undefined\n  ') == 1


@pytest.mark.heavy
def test_a_link_that_fails_over_a_shared_object_is_confirmed_without_it(project):
    run = project.sweep("nvcc -c kernel.cu && nvcc kernel.o -o app", "-j1", axes=TWO)
    assert set(run.outcomes.values()) == {("fail", "link-error")}
    assert sorted(project.log(cell).count("starting again") for cell in run.cells.values()) == [0, 1]


@pytest.mark.heavy
def test_a_serial_make_gets_idle_cores_and_stays_serial(project):
    """Its first compile ends only once the second has begun, which a serial make would never do."""
    wrapper = project.folder / "g++"
    wrapper.write_text('#!/bin/sh\ncase "$*" in\n*" -M "*) ;;\n*first.cpp*) until [ -e /cusweep/cache/begun ]; do sleep 0.1; done ;;\n'
                       f'*second.cpp*) : >/cusweep/cache/begun ;;\nesac\nexec {toolchain("gcc-12")} "$@"\n')
    wrapper.chmod(0o755)
    makefile = 'all: first.o second.o\n\tnvcc -c kernel.cu\n\t@echo "flags: [$(MAKEFLAGS)]"\n'
    project.write({"Makefile": makefile, "first.cpp": "", "second.cpp": "int x;\n", "kernel.cu": KERNEL})
    run = project.matrix(toolchains={"gcc": {"12": str(wrapper)}}, build={"timeout": "2m"}).run("-j2")
    assert outcome(run.cell) == PASS and "flags: []" in project.log(run.cell)
    assert len(run.document["builds"]) == 1 and not list(project.state.glob("work/*/src"))
