"""What is recorded of each kernel, and when one counts as heavier."""
import json
import re
import sqlite3

import pytest
from sweeping import KERNEL, PASS, need_conda, outcome

CELL = "gcc12-cuda12.4-sm_80"
TILE = """template <int N> __global__ void __launch_bounds__(1024, 2) tile(float *x, int n) {
    float r[N];
#pragma unroll
    for (int i = 0; i < N; i++) r[i] = x[i * n + threadIdx.x];
    for (int k = 0; k < n; k++)
#pragma unroll
        for (int i = 0; i < N; i++) r[i] = r[i] * r[(i + 1) % N] + x[k];
#pragma unroll
    for (int i = 0; i < N; i++) x[i * n + threadIdx.x] = r[i];
}
template __global__ void tile<64>(float *, int);
"""
OTHERS = """__global__ void table(float *x, int n) { float a[100]; for (int i = 0; i < n; i++) a[i % 100] = x[i]; *x = a[n % 100]; }
extern "C" __global__ void staged(float *x, int n) { __shared__ float s[1000]; s[threadIdx.x] = *x; __syncthreads(); x[1] = s[n]; }
static __global__ void hidden(float *x) { *x = 1; }
void hide(float *x) { hidden<<<1, 1>>>(x); }
"""


def kernels(project, *words):
    done = project.call("kernels", *words, "--format", "json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["kernels"]


def weighing(size, bounds=""):
    return KERNEL + TILE.replace("template <int N>", f"constexpr int N = {size};").replace("__launch_bounds__(1024, 2)", bounds).split("template")[0]


@pytest.mark.heavy
@pytest.mark.parametrize("cuda, targets, flags", [("12.4", ["sm_70", "sm_90a"], ""), ("12.9", ["sm_120"], "-rdc=true"),
                                                  ("13.0", ["sm_80", "sm_100"], "")])
def test_the_figures_are_those_of_cuobjdump_and_ptxas(project, cuda, targets, flags):
    need_conda()
    run = project.sweep(f"nvcc {flags} -Xptxas -v kernel.cu main.cpp -o app 2>&1 | c++filt; cuobjdump -res-usage app | c++filt",
                        files={"kernel.cu": KERNEL + TILE + OTHERS}, axes={"cuda": [cuda], "gencode": targets},
                        build={"packages": ["cuda-cuobjdump"]})
    for cell in run.cells.values():
        ours = {each["name"]: each for each in kernels(project, cell["id"])}
        assert set(ours) == {"fill(float*)", "void tile<64>(float*, int)", "table(float*, int)", "staged", "hidden(float*)"}
        log = project.log(cell)
        for name in set(ours) - {"hidden(float*)"}:
            theirs = re.search(re.escape(f"Function {name}:") + r"\s+REG:(\d+) STACK:(\d+) SHARED:(\d+)", log).groups()
            spilled = re.search(re.escape(f"properties for {name}") + r"\s+\d+ bytes stack frame, (\d+) bytes spill stores", log)[1]
            assert [ours[name][key] for key in ["registers", "stack_bytes", "shared_bytes", "spill_bytes"]] == [*map(int, theirs), int(spilled)]
            assert ours[name]["code_bytes"] > 0
        assert ours["void tile<64>(float*, int)"]["spill_bytes"] > 0 == ours["table(float*, int)"]["spill_bytes"]


def test_a_kernel_that_grows_is_named_and_changes_no_exit_code(project):
    def night(source):
        assert project.sweep("nvcc -c kernel.cu", files={"kernel.cu": source}).code == 0
        done = project.call("diff", "--format", "json")
        assert done.returncode == 0
        return json.loads(done.stdout)

    night(weighing(4))
    changes = night(weighing(30))
    assert changes["heavier"] == [CELL] and changes["regressed"] == []
    (grown,) = changes["cells"][CELL]["heavier"]
    assert grown["name"] == "tile(float*, int)" and grown["text"].startswith("lost occupancy, from 100% to")
    assert "began to spill" in night(weighing(100, "__launch_bounds__(1024, 2)"))["cells"][CELL]["heavier"][0]["text"]
    assert "tile(float*, int) began to spill" in project.call("diff").stdout
    assert json.loads(project.call("diff", "3", "1", "--format", "json").stdout)["heavier"] == []

    # The last table is stored as what it changes in the earlier ones, and a reused verdict has it too.
    before = kernels(project, CELL)
    assert project.run().cell["reused_from"] == 3
    assert project.call("gc", "--keep", "1").returncode == 0
    assert project.call("export", "--out", "run.bundle").returncode == 0
    assert project.call("import", "run.bundle", "--state", "other").returncode == 0
    assert kernels(project, CELL) == kernels(project, CELL, "--state", "other") == before
    with sqlite3.connect(project.folder / "other/results.db") as database:
        assert database.execute("SELECT count(*) FROM kernel_tables").fetchone() == (1,)


@pytest.mark.heavy
def test_two_cells_are_compared_by_names_without_cubs_versions(project):
    source = KERNEL + '#include <cub/util_device.cuh>\nvoid ask(int &version) { cub::PtxVersion(version); }\n'
    run = project.sweep("nvcc -c kernel.cu", files={"kernel.cu": source}, axes={"gencode": ["sm_80", "sm_86", "compute_80", "sm_120"]})
    rows = kernels(project, CELL, "gcc12-cuda12.4-sm_86")
    assert any("cub::" in row["name"] for row in rows) and all(row["old"]["target"] == "sm_80" and row["new"]["target"] == "sm_86" for row in rows)
    assert "0 became heavier" in project.call("kernels", CELL, CELL).stdout
    assert outcome(run.cells["gcc12-cuda12.4-compute_80"]) == PASS and kernels(project, "gcc12-cuda12.4-compute_80") == []
    for words, code, said in [(["gcc12-cuda12.4-sm_120"], 3, "it is unsupported"), ([CELL, "gcc12-cuda12.4-sm_8"], 2, "did you mean")]:
        done = project.call("kernels", *words)
        assert (done.returncode, done.stdout) == (code, "") and said in done.stderr
