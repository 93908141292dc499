"""check.gpu on the machine's own GPU, with its own gcc and CUDA."""
import re
import shutil
import subprocess

import pytest
from sweeping import PASS, outcome

PROGRAM = r"""#include <cstdio>
__global__ void report(int *arch) {
#ifdef __CUDA_ARCH__
    *arch = __CUDA_ARCH__;
#endif
}
int main() {
    int *there = nullptr, here = 0;
    cudaMalloc(&there, sizeof here);
    report<<<1, 1>>>(there);
    cudaError_t failure = cudaGetLastError();
    if (!failure) failure = cudaMemcpy(&here, there, sizeof here, cudaMemcpyDeviceToHost);
    if (failure) std::printf("CUDA error: %s\n", cudaGetErrorString(failure));
    else std::printf("ran the code for %d\n", here);
    return failure != cudaSuccess;
}
"""


def ask(*words):
    return subprocess.run(words, capture_output=True, text=True).stdout if shutil.which(words[0]) else ""


@pytest.fixture
def machine(project):
    found = re.match(r"(\d+)\.(\d)", ask("nvidia-smi", "--query-gpu=compute_cap", "--format=csv,noheader"))
    cuda = re.search(r"release (\d+\.\d+)", ask("nvcc", "--version"))
    if not found or not cuda or int(found[1]) < 8:
        pytest.skip("needs an NVIDIA GPU of compute capability 8.0 or more, and nvcc on PATH")
    project.write({"main.cu": PROGRAM})
    return found[1] + found[2], {"gcc": [ask("gcc", "-dumpversion").strip().split(".")[0]], "cuda": [cuda[1]]}


def test_the_gpu_runs_the_very_code_that_the_cell_names(project, machine):
    number, axes = machine
    project.matrix({**axes, "gencode": ["sm_75", f"sm_{number}", "compute_75"]}, build={"command": "nvcc main.cu -o app"},
                   check={"gpu": "./app"})
    older, own, ptx = project.run().cells.values()
    assert [(outcome(cell), cell["stage"]) for cell in (older, own, ptx)] == [(PASS, "build"), (PASS, "gpu"), (PASS, "gpu")]
    assert f"ran the code for {number}0" in project.log(own) and "ran the code for 750" in project.log(ptx)


def test_a_missing_kernel_fails_and_an_idle_check_does_not_count(project, machine):
    number, axes = machine
    project.matrix({**axes, "gencode": [f"sm_{number}"], "run": ["old", "nothing"]}, check={"gpu": "./${matrix.run}"},
                   build={"command": "nvcc main.cu -o app; nvcc -gencode arch=compute_75,code=sm_75 main.cu -o old; cp /bin/true nothing",
                          "artifacts": ["app"]})
    with subprocess.Popen(["sh", "-c", "while sleep 0.01 </dev/nvidiactl; do :; done"]) as neighbour:
        try:
            old, idle = project.run().cells.values()
        finally:
            neighbour.kill()
    assert outcome(old) == ("fail", "no-kernel-image")
    assert (outcome(idle), idle["stage"]) == (PASS, "build") and "never used the GPU" in idle["notes"][1]
