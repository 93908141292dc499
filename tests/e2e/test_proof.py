"""Builds that exit with 0 and must not pass, and unusual ones that must."""
import os
import re
import subprocess

import pytest
from misbehaving import by_case, outcomes, sweep_cases, write_cases
from sweeping import BINARY, KERNEL, MAIN, PASS, PLAIN_BUILD, SOURCES, Run, need_conda, need_sandbox, outcome, toolchain

NO_CODE = ("unproven", "no-device-code")
WRONG_TARGET = ("unproven", "wrong-target")
WRONG_TOOLCHAIN = ("unproven", "wrong-toolchain")

CPU_ONLY = {"cpu.cpp": "int main() {}\n"}
SECOND = {"second.cu": "__global__ void second(int *x) { *x = 2; }\nvoid other(int *x) { second<<<1, 1>>>(x); }\n"}


def prebuild(project, *flags):
    """A library with device code for the cell's target, which the project then brings along."""
    project.write(SOURCES)
    subprocess.run([toolchain("cuda-12.4"), "-ccbin", toolchain("gcc-12"), "-arch=sm_80", *flags, "kernel.cu"],
                   cwd=project.source, check=True)


def test_a_silent_cpu_only_build(project):
    run = project.sweep("g++ cpu.cpp -o app", files=CPU_ONLY)
    assert (outcome(run.cell), run.code) == (NO_CODE, 1)
    assert run.document["summary"]["text"] == "The one required cell does not pass."
    assert "build.args" in run.cell["advice"]


@pytest.mark.heavy
def test_cmakes_own_compiler_tests_prove_nothing(project):
    project.write({**CPU_ONLY, "try.cu": KERNEL + MAIN, "CMakeLists.txt": """
        cmake_minimum_required(VERSION 3.18)
        project(x LANGUAGES CXX CUDA)
        try_compile(works ${CMAKE_BINARY_DIR}/try ${CMAKE_SOURCE_DIR}/try.cu COPY_FILE ${CMAKE_BINARY_DIR}/tried)
        add_executable(app cpu.cpp)"""})
    assert outcome(project.matrix().run().cell) == NO_CODE
    # The same where cusweep cannot tell the configure step from the build.
    project.matrix(build={"command": "cmake -B build && cmake --build build"})
    assert outcome(project.run().cell) == NO_CODE


def test_a_scripts_own_test_of_nvcc_proves_nothing(project):
    run = project.sweep("echo '__global__ void t() {} int main() {}' >t.cu && nvcc t.cu -o t && g++ cpu.cpp -o app",
                        files=CPU_ONLY)
    assert outcome(run.cell) == NO_CODE


PROBE = {"has_gpu.cu": "__global__ void ping() {}\nint main() { int n = 0; cudaGetDeviceCount(&n); return !n; }\n"}
HOST_LIBRARY = "g++ -shared -fPIC cpu.cpp -o libcpu.so"


def test_a_committed_test_of_nvcc_that_is_left_behind_proves_nothing(project):
    project.write({**SOURCES, **PROBE, **CPU_ONLY, "Makefile": (
        "GPU := $(shell nvcc has_gpu.cu -o has_gpu && test -e /dev/no-gpu && echo yes)\n"
        f"all: $(if $(GPU),kernel.o)\n\t{HOST_LIBRARY}\n")})
    cell = project.matrix().run().cell
    assert outcome(cell) == NO_CODE and "has_gpu" in cell["evidence"]


@pytest.mark.heavy
def test_what_tells_a_test_of_the_gpu_from_a_product(project):
    tests = {"then_host": f"if nvcc has_gpu.cu -o has_gpu && ./has_gpu; then {PLAIN_BUILD}; else {HOST_LIBRARY}; fi",
             "then_nothing": f"nvcc has_gpu.cu\nif ./a.out; then {PLAIN_BUILD}; fi"}
    products = {"example": f"{HOST_LIBRARY}\n{PLAIN_BUILD}",
                "tried": f"{PLAIN_BUILD}\n./app\n{HOST_LIBRARY}",
                "logged": f"({PLAIN_BUILD}; {HOST_LIBRARY}) >log 2>&1",
                "beside": f"nvcc has_gpu.cu\n./a.out || {PLAIN_BUILD}"}
    cells = sweep_cases(project.write({**PROBE, **CPU_ONLY}), {**tests, **products})
    assert outcomes(cells) == {**dict.fromkeys(tests, NO_CODE), **dict.fromkeys(products, PASS)}


def test_a_pass_says_how_many_sources_it_left_out(project):
    project.write({"all.cu": '#include "kernel.cu"\n', **{f"old/{name}.cu": "" for name in "abcd"}})
    (cell,) = sweep_cases(project, {"some": "nvcc -cubin all.cu"}).values()
    assert (outcome(cell), cell["notes"]) == (
        PASS, ["compiled 2 of 6 .cu files; not old/a.cu, old/b.cu, old/c.cu and 1 more"])


@pytest.mark.heavy
@pytest.mark.parametrize("prepare, command, expected", [
    ("nvcc -arch=sm_60 -c second.cu", f"{PLAIN_BUILD} second.o", WRONG_TARGET),
    ("nvcc -arch=sm_60 -shared -Xcompiler -fPIC second.cu -o libsecond.so", PLAIN_BUILD, WRONG_TARGET),
    ("{cuda13} -arch=sm_80 -c second.cu", "nvcc -c kernel.cu && ar r liball.a *.o", WRONG_TOOLCHAIN),
    ("nvcc -lib second.cu -o libsecond.a", f"{PLAIN_BUILD} libsecond.a", PASS),
])
def test_what_prepare_compiles_must_fit_the_cell_too(project, prepare, command, expected):
    run = project.sweep(command, files=SECOND, build={"prepare": prepare.format(cuda13=toolchain("cuda-13.0"))})
    assert outcome(run.cell) == expected


@pytest.mark.parametrize("build", [
    {"prepare": "cp kernel.cu made.cu", "command": "nvcc made.cu main.cpp -o app"},
    {"command": "cp kernel.cu made.cu && nvcc made.cu main.cpp -o app", "artifacts": ["app"]},
])
def test_generated_sources_count_where_the_file_vouches_for_them(project, build):
    assert outcome(project.write(SOURCES).matrix(build=build).run().cell) == PASS


@pytest.mark.heavy
@pytest.mark.parametrize("command", [
    "nvcc main.cpp libold.a -o app",
    "cp main.cpp host.cu && nvcc host.cu libold.a -o app",
    "nvcc -DUNUSED -c second.cu && nvcc main.cpp libold.a -o app",
])
def test_a_prebuilt_library_proves_nothing(project, command):
    prebuild(project, "-lib", "-o", "libold.a")
    assert outcome(project.sweep(command, files=SECOND).cell) == NO_CODE


def test_a_prebuilt_library_that_is_device_linked_proves_nothing(project):
    prebuild(project, "-rdc=true", "-lib", "-o", "libold.a")
    run = project.sweep("nvcc -rdc=true host.cu libold.a -o app", files={"host.cu": MAIN})
    assert outcome(run.cell) == NO_CODE


def test_a_used_build_tree_that_is_up_to_date_proves_nothing(project):
    prebuild(project, "-c")
    run = project.write({"Makefile": "kernel.o: kernel.cu\n\tnvcc -c kernel.cu\n"}).matrix().run()
    assert "up to date" in project.log(run.cell)
    assert outcome(run.cell) == NO_CODE


def test_an_old_object_does_not_stand_in_for_its_source(project):
    prebuild(project, "-c")
    run = project.sweep("nvcc second.cu kernel.o main.cpp -o app", files=SECOND)
    assert outcome(run.cell) == NO_CODE and "kernel.cu was not compiled" in run.cell["evidence"]


def test_a_failed_compile_that_the_build_passes_over(project):
    files = {"new.cu": "__global__ void sum(int *x) { *x = __reduce_add_sync(~0u, *x); }\n"}
    run = project.sweep("for name in new kernel; do nvcc -c $name.cu || true; done", files=files,
                        axes={"gencode": ["sm_70", "sm_80"]})
    assert list(run.outcomes.values()) == [NO_CODE, PASS]


@pytest.mark.heavy
def test_a_source_is_cuda_by_its_option_too(project):
    project.write({"broken.cpp": "__global__ void k() { undeclared(); }\n", "second.cpp": SECOND["second.cu"]})
    cells = sweep_cases(project, {"compile": f"{PLAIN_BUILD}; nvcc -x cu -c broken.cpp || true",
                                  "link": f"{PLAIN_BUILD}; nvcc --x=cu second.cpp -o other || true"})
    assert set(outcomes(cells).values()) == {NO_CODE}
    assert "broken.cpp did not compile" in cells["compile"]["evidence"]
    assert "second.cpp did not link" in cells["link"]["evidence"]


def test_a_failed_link_that_the_build_passes_over(project):
    cell = project.sweep("nvcc -c kernel.cu && g++ kernel.o main.cpp -o app || true").cell
    assert outcome(cell) == NO_CODE and "kernel.cu did not link" in cell["evidence"]


@pytest.mark.heavy
def test_which_failed_links_count(project):
    project.write({**SECOND, **CPU_ONLY, "alone.cu": "__device__ int lost();\n__global__ void k(int *x) { *x = lost(); }\n"})
    counting = {
        "one_of_two": f"{PLAIN_BUILD}; nvcc second.cu -o other || true",
        "object_removed": f"{PLAIN_BUILD}; nvcc -c second.cu; nvcc second.o -o other || rm second.o",
        "device_link": "nvcc -dc alone.cu; nvcc -dlink alone.o -o linked.o || true",
    }
    harmless = {
        "second_try": "nvcc -c kernel.cu; g++ kernel.o main.cpp -o app || nvcc kernel.o main.cpp -o app",
        "host_only": "nvcc -c kernel.cu; g++ cpu.cpp -lnone -o test || true",
        "archived": "nvcc -c kernel.cu; ar rc libk.a kernel.o; g++ kernel.o -o test || true",
    }
    assert outcomes(sweep_cases(project, {**counting, **harmless})) == {
        **dict.fromkeys(counting, NO_CODE), **dict.fromkeys(harmless, PASS)}
    assert outcome(project.sweep(counting["one_of_two"], build={"artifacts": ["app"]}).cell) == PASS


@pytest.mark.heavy
def test_a_link_that_fails_for_one_target_of_several(project):
    late = """__device__ int lost();
        __global__ void late(int *x) {
        #if __CUDA_ARCH__ < 800
            *x = lost();
        #endif
        }
        int main() {}"""
    run = project.sweep(f"{PLAIN_BUILD}; nvcc -rdc=true late.cu -o late || true", files={"late.cu": late},
                        axes={"gencode": ["sm_70", "sm_80"]})
    assert list(run.outcomes.values()) == [NO_CODE, PASS]


@pytest.mark.heavy
@pytest.mark.parametrize("command", [
    "nvcc -arch=sm_60 -Xcompiler -fPIC -shared kernel.cu -o libk.so && " + PLAIN_BUILD,
    "cp second.cu made.cu && nvcc -arch=sm_60 -lib made.cu -o libmade.a && " + PLAIN_BUILD,
])
def test_a_test_program_does_not_vouch_for_a_library(project, command):
    assert outcome(project.sweep(command, files=SECOND).cell) == WRONG_TARGET


def test_a_kernel_that_the_target_leaves_out(project):
    guarded = "#if __CUDA_ARCH__ >= 900\n__global__ void late() {}\n#endif\n"
    assert outcome(project.sweep("nvcc -c guarded.cu", files={"guarded.cu": guarded}).cell) == NO_CODE


def test_a_fixed_gencode_and_the_remedy_for_it(project):
    project.write({**SOURCES, "Makefile": "app:\n\tnvcc -gencode arch=compute_60,code=sm_60 kernel.cu main.cpp -o app\n"})
    cell = project.matrix().run().cell
    assert outcome(cell) == WRONG_TARGET
    assert "sm_60" in cell["evidence"] and "force-targets" in cell["advice"]
    cell = project.matrix(build={"force-targets": True}).run().cell
    assert outcome(cell) == PASS
    assert cell["notes"] == ["force-targets dropped -gencode=arch=compute_60,code=sm_60"]


@pytest.mark.heavy
@pytest.mark.parametrize("command", [
    "echo -arch=sm_60 >flags && nvcc --options-file flags -c kernel.cu",
    "NVCC_APPEND_FLAGS=-arch=sm_60 nvcc -c kernel.cu",
    "nvcc -arch=native -c kernel.cu",
    """echo "-DOWNER=it's -arch=sm_60" >flags && nvcc --options-file '"flags"' -c kernel.cu""",
    """NVCC_APPEND_FLAGS="-DOWNER=it's -arch=sm_60" nvcc -c kernel.cu""",
])
def test_targets_that_arrive_by_other_ways(project, command):
    assert outcome(project.sweep(command).cell) == WRONG_TARGET
    assert outcome(project.sweep(command, build={"force-targets": True}).cell) == PASS


def test_one_source_with_a_fixed_target_is_enough(project):
    run = project.sweep("nvcc -arch=sm_60 -c second.cu && nvcc kernel.cu main.cpp second.o -o app", files=SECOND)
    assert outcome(run.cell) == WRONG_TARGET
    assert "second.cu" in run.cell["evidence"]


def test_a_source_for_one_gpu_alone_does_no_harm(project):
    run = project.sweep("nvcc -gencode arch=compute_90a,code=sm_90a -c second.cu && nvcc kernel.cu main.cpp second.o -o app",
                        files=SECOND)
    assert (outcome(run.cell), run.cell["notes"]) == (PASS, ["second.cu is built for sm_90a only"])


def test_a_link_stub_for_the_target_proves_nothing(project):
    run = project.sweep("nvcc -arch=sm_80 -c kernel.cu && nvcc kernel.o main.cpp -o app", axes={"gencode": ["sm_90"]})
    assert outcome(run.cell) == WRONG_TARGET


@pytest.mark.heavy
def test_relocatable_code_must_be_device_linked_for_the_target(project):
    run = project.sweep("nvcc -gencode arch=compute_80,code=sm_80 -gencode arch=compute_70,code=sm_70 -dc kernel.cu && "
                        "ar r libk.a kernel.o && nvcc -arch=sm_70 kernel.o main.cpp -o app",
                        axes={"gencode": ["sm_70", "sm_80"]})
    assert list(run.outcomes.values()) == [PASS, WRONG_TARGET]


@pytest.mark.heavy
def test_cubin_ptx_and_suffixes_are_told_apart(project):
    run = project.sweep("nvcc -gencode arch=compute_100f,code=sm_100f -gencode arch=compute_90a,code=sm_90a "
                        "-gencode arch=compute_80,code=compute_80 -c kernel.cu",
                        axes={"cuda": ["13.0"], "gencode": ["sm_100f", "sm_90a", "compute_80", "sm_100", "sm_90",
                                                            "sm_80", "9.0a+PTX"]})
    assert list(run.outcomes.values()) == [PASS] * 3 + [WRONG_TARGET] * 4


@pytest.mark.heavy
@pytest.mark.parametrize("command, targets", [
    (PLAIN_BUILD, ["9.0+PTX", "compute_80", ["7.5", "8.6"], "sm_90a"]),
    ("nvcc -dc kernel.cu && nvcc kernel.o main.cpp -o app && strip app", ["sm_80", "9.0+PTX"]),
    ("nvcc -dlto -dc kernel.cu && nvcc -dlto kernel.o main.cpp -o app", ["sm_80"]),
    ("nvcc -lto -dc kernel.cu && nvcc --lto kernel.o main.cpp -o app", ["sm_80"]),
    ("nvcc -Xfatbin -compress-all -Xcompiler -fPIC -shared kernel.cu -o libk.so", ["sm_80"]),
    ("nvcc -c kernel.cu && ar rT libthin.a kernel.o", ["sm_80"]),
    ("nvcc -cubin kernel.cu", ["sm_80", "sm_90a"]),
    ("nvcc -fatbin kernel.cu -o k.bin && g++ -c main.cpp", ["9.0+PTX"]),
    ("nvcc -ptx kernel.cu", ["compute_80"]),
    ("nvcc -M kernel.cu >deps && nvcc -x cu -c kernel.cu", [["7.5", "8.6"]]),
    ('env -i PATH="$PATH" nvcc -ccbin g++ -c kernel.cu', ["sm_80"]),
])
def test_ways_of_building_that_do_prove_a_cell(project, command, targets):
    assert set(project.sweep(command, axes={"gencode": targets}).outcomes.values()) == {PASS}


def test_device_functions_in_a_source_of_their_own(project):
    files = {"twice.cu": "__device__ float twice(float x) { return 2 * x; }\n",
             "kernel.cu": "__device__ float twice(float);\n" + KERNEL.replace("= 1", "= twice(*x)")}
    assert outcome(project.sweep("nvcc -rdc=true twice.cu kernel.cu main.cpp -o app", files=files).cell) == PASS


def test_code_that_is_compiled_but_not_linked(project):
    assert outcome(project.sweep("nvcc -c kernel.cu && g++ cpu.cpp -o app", files=CPU_ONLY).cell) == NO_CODE


@pytest.mark.parametrize("patterns, expected", [
    (["out/**/*.so"], PASS), (["out/deep/libk.so", "app"], NO_CODE), (["*.whl"], NO_CODE)])
@pytest.mark.heavy
def test_each_named_artifact_must_hold_the_code(project, patterns, expected):
    run = project.sweep("mkdir -p out/deep && nvcc -Xcompiler -fPIC -shared kernel.cu -o out/deep/libk.so.1 && "
                        "ln -s libk.so.1 out/deep/libk.so && g++ cpu.cpp -o app",
                        files=CPU_ONLY, build={"artifacts": patterns})
    assert outcome(run.cell) == expected


@pytest.mark.heavy
@pytest.mark.parametrize("command", [
    "nvcc -ccbin {gcc12} -c kernel.cu",
    "{gcc12} -c main.cpp && nvcc kernel.cu main.o -o app",
    "{cuda13} -arch=sm_80 -c kernel.cu",
    "{cuda13} -ccbin {gcc12} -arch=sm_80 -c second.cu && nvcc -c kernel.cu",
])
def test_a_compiler_called_by_its_absolute_path(project, command):
    run = project.sweep(command.format(gcc12=toolchain("gcc-12"), cuda13=toolchain("cuda-13.0")), files=SECOND,
                        axes={"gcc": ["9"]})
    assert outcome(run.cell) == WRONG_TOOLCHAIN
    assert "$CXX" in run.cell["advice"]


def test_another_gcc_that_leaves_no_object_behind(project):
    if subprocess.check_output(["/usr/bin/g++", "-dumpversion"], text=True).strip() == "9":
        pytest.skip("the machine's g++ must not be the cell's")
    run = project.sweep('nvcc -c kernel.cu && /usr/bin/g++ -no-pie main.cpp kernel.o -L"$CUDA_HOME/lib64" -lcudart -o app',
                        axes={"gcc": ["9"]})
    assert outcome(run.cell) == WRONG_TOOLCHAIN


def test_a_gcc_with_its_own_assembler_that_leaves_no_object_behind(project):
    run = project.sweep(f"nvcc -cubin kernel.cu && {toolchain('gcc-9')} cpu.cpp -o app", files=CPU_ONLY)
    assert outcome(run.cell) == WRONG_TOOLCHAIN


def test_the_cells_own_gcc_by_its_absolute_path_is_no_stranger(project):
    run = project.sweep(f"nvcc -ccbin {toolchain('gcc-9')} -c kernel.cu", axes={"gcc": ["9"]})
    assert outcome(run.cell) == PASS


def folder_with(name, cuda):
    root = os.path.dirname(os.path.dirname(toolchain(cuda)))
    (found,) = {os.path.realpath(folder) for folder, _, names in os.walk(root)
                if name in names and not os.path.islink(f"{folder}/{name}")}
    return found


@pytest.mark.heavy
def test_the_headers_of_another_toolkit(project):
    """Each source asserts which headers gcc really took."""
    other, ours = folder_with("cuda_runtime.h", "cuda-12.9"), "$CUDA_HOME/include"
    theirs = {
        "plain": f"g++ -I{other} -c theirs.cpp",
        "linked": f"g++ -I{other} theirs.cpp -o helper",
        "nested": f"echo @inner >outer; echo -I{other} >inner; g++ @outer -c theirs.cpp",
        "ahead": f"g++ -isystem {ours} -I {other} -c theirs.cpp",
        "demoted": f"g++ -I{ours} -isystem {other} -isystem {ours} -c theirs.cpp",
        "late": f"g++ -idirafter {other} -c theirs.cpp",
        "passed": f"g++ -Wp,-DX,-I,{other} -c theirs.cpp",
        "cpath": f"CPATH={other} g++ -isystem {ours} -c theirs.cpp",
        "cplus": f"CPLUS_INCLUDE_PATH={other} g++ -c theirs.cpp",
        "quoted": f"sed 's/[<>]/\"/g' theirs.cpp >quoted.cpp; g++ -MMD -iquote {other} -I{ours} -c quoted.cpp",
        "full": f"echo '#include \"{other}/cuda.h\"' >full.cu; nvcc -cubin full.cu",
    }
    behind = {"behind": f"CPATH={other} g++ -isystem {other} -I{ours} -c ours.cpp && g++ -I{other} main.cpp -c"}
    project.write({f"{name}.cpp": f'#include <cuda_runtime.h>\nstatic_assert(CUDART_VERSION == {version}, "");\nint main() {{}}\n'
                   for name, version in [("theirs", 12090), ("ours", 12040)]})
    scripts = {name: f"{command}\nnvcc -fatbin kernel.cu" for name, command in {**theirs, **behind}.items()}
    cells = sweep_cases(project, scripts)
    assert outcomes(cells) == {**dict.fromkeys(theirs, WRONG_TOOLCHAIN), "behind": PASS}
    assert all(other in cells[name]["evidence"] for name in theirs)


def test_a_toolkit_that_shares_a_folder_which_gcc_searches_unasked(project):
    need_sandbox()
    folder = project.folder / "include"
    folder.mkdir()
    for name, text in {"cuda_runtime_api.h": "#define CUDART_VERSION 11080\n", "cublas_v2.h": "", "other.h": ""}.items():
        (folder / name).write_text(text)
    write_cases(project, {name: f"echo '#include <{name}.h>' >>kernel.cu; nvcc -cubin kernel.cu"
                          for name in ["cublas_v2", "other"]})
    done = subprocess.run(["bwrap", "--dev-bind", "/", "/", "--bind", folder, "/usr/local/include", BINARY, "run",
                           "matrix.json", "--format", "json", "--no-sandbox"], cwd=project.folder, capture_output=True,
                          text=True, check=False)
    assert outcomes(by_case(Run(done))) == {"cublas_v2": WRONG_TOOLCHAIN, "other": PASS}


def test_a_folder_with_only_the_shared_runtime_of_another_toolkit(project):
    theirs = f"mkdir lib; cp -L {folder_with('libcudart_static.a', 'cuda-12.9')}/libcudart.so lib"
    link = "g++ cpu.cpp -Llib -L$CUDA_HOME/lib64 -lcudart\nnvcc -cubin kernel.cu"
    cells = sweep_cases(project.write(CPU_ONLY), {"alone": f"{theirs}\n{link}", "torch": f"{theirs}; touch lib/libc10.so\n{link}"})
    assert outcomes(cells) == {"alone": WRONG_TOOLCHAIN, "torch": PASS}


def test_the_runtime_of_another_toolkit(project):
    other = folder_with("libcudart_static.a", "cuda-12.9")
    link = "g++ cpu.cpp -lcudart_static"
    theirs = {"plain": f"{link} -L{other}", "passed": f"{link} -Wl,-L,{other}", "single": f"{link} -Xlinker -L{other}",
              "variable": f"LIBRARY_PATH={other} {link}"}
    behind = {"behind": f"LIBRARY_PATH={other} {link} -L$CUDA_HOME/lib64"}
    scripts = {name: f"{command}\nnvcc -fatbin kernel.cu" for name, command in {**theirs, **behind}.items()}
    cells = sweep_cases(project.write(CPU_ONLY), scripts)
    assert outcomes(cells) == {**dict.fromkeys(theirs, WRONG_TOOLCHAIN), "behind": PASS}
    assert all(other in cells[name]["evidence"] for name in theirs)


def test_a_fixed_usr_local_cuda_is_the_cells_toolkit(project):
    need_sandbox()
    project.write({**SOURCES,
                   "main.cpp": '#include <cuda_runtime.h>\nstatic_assert(CUDART_VERSION == 12040 && __GNUC__ == 9, "");\n' + MAIN,
                   "Makefile": "CUDA = /usr/local/cuda\napp:\n\t$(CUDA)/bin/nvcc -c kernel.cu\n"
                               "\tg++ -I$(CUDA)/include main.cpp kernel.o -L$(CUDA)/lib64 -lcudart -o app\n"})
    assert outcome(project.matrix({"gcc": ["9"]}).run().cell) == PASS


def test_the_users_own_variables_and_caches_do_not_reach_a_build(project):
    project.write(SOURCES).matrix(build={"command": 'test "$CCACHE_DISABLE" = 1 && test -z "$SECRET" && nvcc -c kernel.cu'})
    run = project.run(env={**os.environ, "NVCC_APPEND_FLAGS": "-arch=sm_60", "CXX": "false", "SECRET": "x"})
    assert outcome(run.cell) == PASS


def test_the_users_search_paths_reach_a_build_without_another_toolkit(project):
    project.write({**SOURCES, "mine/dep.h": "", "other/cuda_runtime_api.h": "#error another toolkit\n",
                   "host.cpp": "#include <dep.h>\n#include <cuda_runtime_api.h>\n"})
    project.matrix(build={"command": 'g++ -isystem "$CUDA_HOME/include" -c host.cpp && nvcc -c kernel.cu'})
    run = project.run("--no-sandbox", env={**os.environ, "CPATH": f"{project.source}/other:{project.source}/mine"})
    assert outcome(run.cell) == PASS


@pytest.mark.heavy
@pytest.mark.parametrize("cuda, flags", [
    ("12.4", "-gencode arch=compute_90a,code=[sm_90a,compute_90a] -gencode arch=compute_70,code=[sm_70,compute_70]"),
    ("12.4", "-arch=sm_86 -Xfatbin -compress-all"),
    ("13.0", "-gencode arch=compute_100f,code=[sm_100f,compute_100f] -gencode arch=compute_120,code=sm_120"),
    ("13.0", "-arch=sm_89 --compress-mode=size"),
])
def test_we_see_the_images_that_cuobjdump_sees(project, cuda, flags):
    need_conda()
    # A command that reads the cell's targets is not ended at its first compile for others.
    run = project.sweep(f"set -f; : $CUSWEEP_TARGETS; nvcc {flags} -c kernel.cu && cuobjdump -all -symbols -ptx kernel.o",
                        axes={"cuda": [cuda]}, build={"packages": ["cuda-cuobjdump"]})
    blocks = re.findall(r"Fatbin (elf|ptx) code:\n=+\narch = sm_(\w+)", project.log(run.cell))
    theirs = {("sm_" if kind == "elf" else "compute_") + number for kind, number in blocks}
    ours = set(re.search(r"kernel.cu for (.*), not for", run.cell["evidence"]).group(1).split(", "))
    assert len(theirs) > 1 and ours == theirs
