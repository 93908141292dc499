"""`repro`: the shell, and the script that does without cusweep."""
import os
import pty
import select
import shutil
import signal
import subprocess
import time

import pytest

from sweeping import BINARY, KERNEL, PLAIN_BUILD, ROOT, SOURCES, Project, need_conda, toolchain

OLD, NEW = (f"gcc12-cuda12.4-{target}" for target in ["sm_70", "sm_80"])
NEEDS_80 = KERNEL + "#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ != 800\n#error this needs Ampere\n#endif\n"
CHECKS = '[ "$WORDS" = "it\'s \\$5 \\"on\\" sm_80" ] && [ -z "${STRAY:-}" ] && [ -e "$HERE/made" ] && ./app && echo loaded'


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    """Run 2 reuses both cells, and the source has moved on since."""
    project = Project(tmp_path_factory.mktemp("repro") / "project")
    project.write({"sub dir/kernel.cu": NEEDS_80, "sub dir/main.cpp": SOURCES["main.cpp"]}).commit()
    project.matrix({"gencode": ["sm_70", "sm_80"]}, source={"url": "source", "subdir": "sub dir"},
                   build={"prepare": "touch made", "command": PLAIN_BUILD, "env": {"WORDS": 'it\'s $5 "on" ${matrix.gencode}',
                                                                           "HERE": "${folder.project}"}},
                   check={"load": CHECKS})
    project.run()
    project.run_2 = project.run()
    assert [(cell["verdict"], cell["reused_from"]) for cell in project.run_2.cells.values()] == [("fail", 1), ("pass", 1)]
    project.write({"sub dir/kernel.cu": "#error a later commit"}).commit()
    return project


def script_of(project, *words, **options):
    done = project.call("repro", "--script", *words, **options)
    assert done.returncode == 0, done.stderr
    if shutil.which("shellcheck"):
        lint = subprocess.run(["shellcheck", "-"], input=done.stdout, capture_output=True, text=True)
        assert lint.returncode == 0, lint.stdout
    return done.stdout


def run_script(script, folder, named=("gcc-12", "cuda-12.4"), **variables):
    (folder / "repro.sh").write_text(script)
    tools = {{"gcc": "REPRO_GXX", "cuda": "REPRO_NVCC", "torch": "REPRO_PYTHON"}[name.split("-")[0]]: toolchain(name)
             for name in named}
    assert "__shim" not in script
    done = subprocess.run(["sh", folder / "repro.sh", folder / "work"], cwd=folder, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, text=True, env={**os.environ, **tools, **variables})
    print(done.stdout[-4000:])
    return done


def test_the_script_gives_the_same_error_and_the_same_success(swept, tmp_path):
    assert "this needs Ampere" in swept.run_2.cells[OLD]["evidence"]
    failed = run_script(script_of(swept, OLD), tmp_path)
    assert failed.returncode == 1 and "error: #error this needs Ampere" in failed.stdout
    passed = run_script(script_of(swept, NEW), tmp_path, STRAY="1", NVCC_APPEND_FLAGS="-arch=sm_70")
    assert passed.returncode == 0 and passed.stdout.endswith("loaded\n") and "warning" not in passed.stdout


def test_a_script_that_cannot_start_says_so_and_harms_nothing(swept, tmp_path):
    script = script_of(swept, NEW)
    assert run_script(script, tmp_path, REPRO_SOURCE=str(tmp_path / "none")).returncode == 125
    (tmp_path / "work/.repro").unlink()
    (tmp_path / "work/cuda").mkdir()
    done = run_script(script, tmp_path)
    assert done.returncode == 125 and "is not empty" in done.stdout and (tmp_path / "work/cuda").exists()


def test_the_shell_has_the_cells_commit_and_tools(swept, tmp_path):
    done = swept.call("repro", OLD, "--out", str(tmp_path / "kept"), input="nvcc --version; touch mine; cusweep-build")
    assert done.returncode == 1 and "release 12.4" in done.stdout and "warning" not in done.stderr
    assert "error: #error this needs Ampere" in done.stderr.split("== build")[1]
    assert (tmp_path / "kept/cell/src/sub dir/mine").exists()
    assert "is no empty folder" in swept.call("repro", OLD, "--out", str(tmp_path / "kept")).stderr
    (tmp_path / "tmp").mkdir()
    done = swept.call("repro", NEW, "--no-sandbox", input="pwd; exit 7", env={**os.environ, "TMPDIR": str(tmp_path / "tmp")})
    assert done.returncode == 7 and done.stdout.startswith(str(tmp_path)) and os.listdir(tmp_path / "tmp") == []


def test_ctrl_c_ends_a_command_and_not_the_shell(swept):
    ours, theirs = pty.openpty()
    shell = subprocess.Popen([BINARY, "repro", NEW], cwd=swept.folder, stdin=theirs,
                             stdout=theirs, stderr=theirs, start_new_session=True,
                             # A job in the background inherits SIGINT as ignored, unlike one at a terminal.
                             preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))

    def answer(typed, expected):
        os.write(ours, typed)
        seen, deadline = b"", time.monotonic() + 120
        while expected not in seen:
            assert select.select([ours], [], [], deadline - time.monotonic())[0], seen
            seen += os.read(ours, 4096)

    try:
        answer(b"", f"({NEW}) ".encode())
        answer(b"sh -c 'echo $((6 * 7)); exec sleep 600'\n", b"42\r")
        answer(b"\x03", f"({NEW}) ".encode())
        os.write(ours, b"exit 5\n")
        assert shell.wait(120) == 5
    finally:
        shell.kill()
        os.close(ours)
        os.close(theirs)


def test_a_lost_mirror_is_fetched_again_with_the_matrix_file(swept):
    shutil.rmtree(swept.state / "mirrors")
    done = swept.call("repro", OLD, input="cat kernel.cu")
    assert done.returncode == 3 and "name the matrix file" in done.stderr
    assert swept.call("repro", OLD, "matrix.json", input="cat kernel.cu").stdout == NEEDS_80


def test_a_run_that_kept_no_recipe_takes_a_matrix_file(swept):
    (swept.state / "logs/1/run.json").unlink()
    done = swept.call("repro", OLD, "--run", "1")
    assert done.returncode == 2 and f"cusweep repro {OLD} MATRIX --run 1" in done.stderr
    assert swept.call("repro", OLD, "matrix.json", "--run", "1", "--script").stdout == swept.call("repro", OLD, "--script").stdout
    done = swept.call("repro", "gcc12-cuda12.4-sm_8")
    assert done.returncode == 2 and "did you mean" in done.stderr


def test_no_credential_gets_into_a_script(project, tmp_path):
    values = {"DEPLOY": "value-of-secret", "PLAIN": "value-of-passed", "https_proxy": "http://me:value-of-proxy@localhost:1"}
    env = {**os.environ, **values}
    project.write(SOURCES).matrix(build={
        "command": 'echo "a.c:1:1: error: $DEPLOY $PLAIN $API_TOKEN $INDEX" | sed s/passed/p/; false', "network": True,
        "secrets": ["DEPLOY"], "pass-env": ["PLAIN"], "args": ["-DDB_PASSWORD=value-of 'arg'", "MAX_TOKENS=1000000"],
        "env": {"API_TOKEN": "value-of-token", "INDEX": "https://me:value-of-url@example.org/x"}}).run(env=env)
    script = script_of(project, NEW, env=env)
    assert "value-of-p " in script and "value-of" not in script.replace("value-of-p ", "") and "MAX_TOKENS=1000000" in script
    assert "set API_TOKEN" in run_script(script, tmp_path).stdout
    done = run_script(script, tmp_path, DEPLOY="a", PLAIN="b", API_TOKEN="c", URL_CREDENTIALS="d:e", DB_PASSWORD="f")
    assert "error: a b c https://d:e@example.org/x" in done.stdout


def test_the_script_takes_the_submodules_that_the_run_took(project, tmp_path):
    inner, outer = Project(tmp_path / "inner"), Project(tmp_path / "outer")
    inner.write({"word": "nested"}).commit()
    for parent, child, paths in [(outer, inner, ["an inner", "docs"]), (project, outer, ["lib", "big/data"])]:
        parent.write({"file": ""}).commit()
        for path in paths:
            parent.git("submodule", "add", str(child.source), path)
        parent.commit()
    project.matrix(source={"url": "source", "skip-submodules": ["big", "*/docs"]},
                   build={"command": "echo a.c:1:1: error: $(find . -name word) is all; false"})
    evidence = project.run().cell["evidence"]
    assert evidence == "a.c:1:1: error: ./lib/an inner/word is all"
    assert evidence in run_script(script_of(project, NEW), tmp_path).stdout


@pytest.mark.parametrize("force, built_for", [(False, "sm_90"), (True, "sm_80")])
def test_a_projects_own_targets_stay_unless_forced(project, tmp_path, force, built_for):
    command = "nvcc --dryrun -gencode arch=compute_90,code=sm_90 -c kernel.cu 2>&1 | grep '^#. ptxas'"
    run = project.sweep(command, build={"force-targets": force})
    done = run_script(script_of(project, NEW), tmp_path)
    for said in [project.log(run.cell), done.stdout]:
        assert [word for word in said.split() if word.startswith("-arch=")] == [f"-arch={built_for}"]


@pytest.mark.heavy
def test_the_script_installs_the_same_compilers(project, tmp_path):
    need_conda()
    shutil.copytree(ROOT / "matrices/binner", project.source, dirs_exist_ok=True)
    project.commit()
    cell = project.matrix({"gcc": ["13"], "cuda": ["12.9"]}).run().cell
    assert cell["verdict"] == "pass"
    done = run_script(script_of(project, cell["id"]), tmp_path, named=[])
    shutil.rmtree(tmp_path / "work/tools", ignore_errors=True)
    assert done.returncode == 0
    assert f"CXX compiler identification is GNU {cell['resolved']['gcc']}" in done.stdout
    assert f"CUDA compiler identification is NVIDIA {cell['resolved']['cuda']}" in done.stdout


@pytest.mark.heavy
def test_the_script_builds_a_torch_extension(project, tmp_path):
    need_conda()
    setup = ("from setuptools import setup\nfrom torch.utils.cpp_extension import BuildExtension, CUDAExtension\n"
             "setup(name='fill', ext_modules=[CUDAExtension('fill', ['kernel.cu'])], cmdclass={'build_ext': BuildExtension})\n")
    project.write({"setup.py": setup, "kernel.cu": "#include <cublas_v2.h>\n#include <pybind11/detail/common.h>\n" + KERNEL})
    cell = project.matrix({"cuda": ["12.9"], "torch": ["2.10"]}).run().cell
    assert cell["verdict"] == "pass"
    python = next(line.split(": ")[-1] for line in project.log(cell).splitlines() if f"torch {cell['resolved']['torch']}: " in line)
    done = run_script(script_of(project, cell["id"]), tmp_path, named=["gcc-12", "cuda-12.9"], REPRO_PYTHON=python)
    shutil.rmtree(tmp_path / "work/tools", ignore_errors=True)
    assert done.returncode == 0 and "loaded fill." in done.stdout
