"""Has `init` write the file for a small project, and sweeps it."""
import yaml
from sweeping import KERNEL, PASS, need_conda, need_sandbox, outcome, toolchain

CMAKE = "cmake_minimum_required(VERSION 3.20)\n"
LIBRARY = "add_library(fill SHARED kernel.cu)\n"


def make(flags, settings=""):
    return {"Makefile": f"{settings}\nlibfill.so: kernel.cu\n\t$(NVCC) -shared -Xcompiler -fPIC {flags} $< -o $@\n"}


def init(project, files, *words, **options):
    need_conda()
    need_sandbox()
    toolchain("gcc-13"), toolchain("cuda-12.9")
    project.write({"kernel.cu": KERNEL, "host.cpp": "int version() { return 1; }\n", **files}).commit()
    done = project.call("init", "source", *words, **options)
    assert done.returncode == 0, done.stderr
    print(done.stderr)
    return yaml.safe_load((project.folder / "cusweep.yaml").read_text()), done


def sweep(project, target="*_90"):
    """For another target than that of the trial."""
    run = project.run("--only", f"gcc13-cuda12.9-{target}*", matrix="cusweep.yaml")
    (cell,) = [cell for cell in run.cells.values() if cell["verdict"] != "pending"]
    return cell


def passes(project, done):
    """The last trial has swept the file, unless a busy machine cut it short."""
    return "it builds, and the proof holds" in done.stdout or outcome(sweep(project)) == PASS
