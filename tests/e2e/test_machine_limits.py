"""What a machine lacks or forbids is `error`, and an ordinary failure beside it stays `fail`."""
import os
import pathlib
import resource
import shutil
import subprocess
import tempfile

import pytest
from misbehaving import RAN, by_case, outcomes, sweep_cases, write_cases
from sweeping import BINARY, PASS, Project, Run, outcome, toolchain

BROKEN = "echo 'int size = no_such_name;' >broken.cpp\ng++ -c broken.cpp"
SOURCE_ERROR = ("fail", "source-error")
DISK_FULL = ("error", "disk-full")
STARVED = ("error", "out-of-memory")


def linked_copy(root, place):
    """Its files may be removed, and never written to."""
    if subprocess.run(["cp", "-al", root, place], capture_output=True, check=False).returncode != 0:
        shutil.rmtree(place, ignore_errors=True)
        subprocess.run(["cp", "-a", root, place], check=True)
    return place


def whole_toolkit():
    root = pathlib.Path(toolchain("cuda-12.4")).parents[1]
    if not (root / "conda-meta").exists():
        pytest.skip("needs conda-forge's CUDA 12.4")
    return root


def run_with_mount(project, place, options, *flags):
    """A sweep for which a small disk is mounted at `place`."""
    place.mkdir(parents=True, exist_ok=True)
    if subprocess.run(["unshare", "-m", "mount", "-t", "tmpfs", "none", place], capture_output=True, check=False).returncode:
        pytest.skip("needs the right to mount a tmpfs")
    script = 'mount -t tmpfs -o "$1" none "$2" && shift 2 && exec "$@"'
    return by_case(Run(subprocess.run(
        ["unshare", "-m", "sh", "-c", script, "sh", options, place, BINARY, "run", "matrix.json", "--format", "json",
         "-j1", "--no-sandbox", *flags], cwd=project.folder, capture_output=True, text=True, check=False)))


def test_a_part_of_the_toolkit_that_only_some_builds_need(project):
    toolkit = linked_copy(whole_toolkit(), project.folder / "toolkit")
    shutil.rmtree(toolkit / "nvvm" / "lib64")
    (toolkit / "targets/x86_64-linux/include/mma.h").unlink()
    optimised = "nvcc -dlto kernel.cu main.cpp -o app"
    lacking = {"hidden": f"{optimised} 2>/dev/null", "header": "echo '#include <mma.h>' >a.cu\nnvcc -M a.cu",
               "tool": "$CUDA_HOME/bin/nvprune --version", "stub": "g++ main.cpp -lnvidia-ml"}
    cells = sweep_cases(project, {**lacking, "own": "g++ main.cpp"},
                        toolchains={"cuda": {"12.4": str(toolkit)}})
    assert outcomes(cells) == {**dict.fromkeys(lacking, ("error", "toolchain-unavailable")),
                               "own": ("fail", "link-error")}
    assert "libnvvm.so" in cells["hidden"]["evidence"]


def test_a_file_that_git_lfs_has_not_fetched(project):
    project.write({"data.tar": f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 10240\n"})
    cells = sweep_cases(project, {"needed": "tar xf data.tar", "copied": f"cp data.tar copy\n{BROKEN}", "unread": "false"})
    assert outcomes(cells) == {"needed": ("error", "network-blocked"), "copied": SOURCE_ERROR, "unread": ("fail", "unknown")}


@pytest.mark.heavy
@pytest.mark.parametrize("part", ["bin/fatbinary", "bin/nvlink", "targets/x86_64-linux/lib/libcudadevrt.a"])
def test_a_toolkit_without_a_part_is_never_an_incompatibility(project, part):
    toolkit = linked_copy(whole_toolkit(), project.folder / "toolkit")
    (toolkit / part).unlink()
    run = project.write({"wave.cu": "__global__ void wave(float *x) { *x = sinf(*x); }\nint main() {}\n"}).matrix(
        build={"command": "nvcc -rdc=true wave.cu -o app"}, toolchains={"cuda": {"12.4": str(toolkit)}}).run()
    assert run.cell["verdict"] == "error"


def test_a_state_folder_in_which_nothing_can_run(project):
    write_cases(project, {"plain": "nvcc -c kernel.cu"})
    (cell,) = run_with_mount(project, project.state / "work", "noexec").values()
    assert cell["verdict"] == "error" and "noexec" in cell["evidence"]


def test_a_program_on_a_disk_on_which_nothing_can_run(project):
    tools = project.folder / "tools"
    write_cases(project, {"mount": f"cp /bin/true {tools}/generate\n{tools}/generate",
                          "mode": "touch generate\n./generate"})
    cells = run_with_mount(project, tools, "noexec")
    assert (outcome(cells["mount"]), cells["mode"]["verdict"]) == (("error", "path-blocked"), "fail")


def test_a_disk_that_is_full_for_a_moment(project):
    archive = project.folder / "big.tar.gz"
    subprocess.run(f"head -c 80M /dev/zero >big && tar czf {archive} big && rm big", shell=True, check=True,
                   cwd=project.folder)
    full = {"tar": f"tar xf {archive} || {{ rm -f big; exit 1; }}",
            "silent": f"tar xf {archive} 2>&- || rm -f big\n{BROKEN}",
            "files": "mkdir many\n(cd many; seq 4000 | xargs touch 2>&-) || { rm -r many; exit 1; }"}
    write_cases(project, {**full, "ordinary": f"head -c 5M /dev/zero >small\n{BROKEN}"})
    cells = run_with_mount(project, project.state / "work", "size=64m,nr_inodes=3000")
    assert outcomes(cells) == {**dict.fromkeys(full, DISK_FULL), "ordinary": SOURCE_ERROR}


@pytest.mark.heavy
@pytest.mark.parametrize("limit, value, script, expected", [
    (resource.RLIMIT_FSIZE, 32 << 20, "(head -c 33M /dev/zero >big) 2>/dev/null || { rm big; exit 1; }", DISK_FULL),
    (resource.RLIMIT_CPU, 5, "(sh -c 'while :; do :; done') 2>/dev/null || exit 1", ("error", "timeout")),
])
def test_a_limit_of_the_users_that_a_build_meets_in_silence(project, limit, value, script, expected):
    write_cases(project, {"meets": script, "ordinary": BROKEN})
    run = project.run(preexec_fn=lambda: resource.setrlimit(limit, (value, resource.getrlimit(limit)[1])))
    assert outcomes(by_case(run)) == {"meets": expected, "ordinary": SOURCE_ERROR}


@pytest.mark.heavy
def test_the_limit_on_a_users_processes(request):
    if os.geteuid() != 0 or not toolchain("gcc-12").startswith("/usr/"):
        pytest.skip("needs root, to be a user who has no other processes, and a gcc 12 that every user can read")
    user = 61234
    folder = pathlib.Path(tempfile.mkdtemp(dir="/var/tmp"))
    request.addfinalizer(lambda: shutil.rmtree(folder))
    toolkit = linked_copy(whole_toolkit(), folder / "toolkit")
    project = Project(folder / "project")
    crowd = "deeper() { (deeper) && :; }\n(deeper) 2>/dev/null"
    write_cases(project, {"skips": f"{crowd} || echo building without CUDA", "misleads": f"{crowd} || true\n{BROKEN}",
                          "survives": f"{crowd} || true\nnvcc -c kernel.cu", "idle": "true",
                          "busy": f"for i in $(seq 1000); do /bin/true; done\n{BROKEN}"},
                toolchains={"cuda": {"12.4": str(toolkit)}})
    subprocess.run(["chown", "-R", str(user), project.folder], check=True)
    folder.chmod(0o755)
    binary = shutil.copy(BINARY, folder)
    for case, expected in {"skips": STARVED, "misleads": STARVED, "survives": PASS, "idle": RAN,
                           "busy": SOURCE_ERROR}.items():
        done = subprocess.run(
            ["prlimit", "--nproc=300", binary, "run", "matrix.json", "--format", "json", "--no-sandbox", "--only",
             f"case={case}"], cwd=project.folder, capture_output=True, text=True, check=False, user=user, group=user,
            extra_groups=[], env={"PATH": "/usr/bin:/bin", "HOME": str(project.folder)})
        assert outcome(by_case(Run(done))[case]) == expected, case


@pytest.mark.heavy
@pytest.mark.parametrize("options", ["ro", "size=4k"])
def test_a_temporary_folder_that_takes_nothing_is_never_an_incompatibility(project, options, monkeypatch):
    write_cases(project, {"plain": "nvcc -c kernel.cu"})
    monkeypatch.setenv("TMPDIR", str(project.folder / "temporary"))
    (cell,) = run_with_mount(project, project.folder / "temporary", options).values()
    assert cell["verdict"] in ["pass", "error"]
