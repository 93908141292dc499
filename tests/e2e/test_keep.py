"""build.keep, and `artifacts`."""
import hashlib
import re
import subprocess

import pytest
from sweeping import PASS, PLAIN_BUILD, outcome

SM_80, SM_86 = "gcc12-cuda12.4-sm_80", "gcc12-cuda12.4-sm_86"


def written(folder):
    subprocess.run(["sha256sum", "--quiet", "-c", "SHA256SUMS"], cwd=folder, check=True)
    return {str(path.relative_to(folder)): hashlib.sha256(path.read_bytes()).hexdigest()
            for path in folder.rglob("*") if path.is_file() and path.name != "SHA256SUMS"}


def cubin_targets(path):
    """Until CUDA 12.8, the lowest byte of the flags in the header of a cubin."""
    return {flags[0] for flags in re.findall(rb"\x7fELF.{14}\xbe\x00.{28}(.)", path.read_bytes(), re.S)}


def test_kept_files_survive_reuse_and_bundles_and_obey_gc(project):
    run = project.sweep(f"mkdir out && {PLAIN_BUILD} && mv app out && ln -s app out/link && ln -s /etc/passwd out/outside",
                        axes={"gencode": ["sm_80", "sm_86", "sm_120"]}, build={"keep": ["out"]})
    assert project.run().cells[SM_80]["reused_from"] == 1 and project.call("gc", "--keep", "1").returncode == 0
    assert project.call("artifacts", "--out", "dist").returncode == 0
    files = written(project.folder / "dist")
    assert set(files) == {f"{cell}/out/{name}" for cell in [SM_80, SM_86] for name in ["app", "link"]}
    for cell, target in [(SM_80, 80), (SM_86, 86)]:
        assert files[f"{cell}/out/app"] == run.cells[cell]["files"][0]["sha256"]
        assert cubin_targets(project.folder / "dist" / cell / "out/app") == {target}
        subprocess.run([project.folder / "dist" / cell / "out/app"], check=True)

    project.call("export", "--out", "run.bundle")
    assert project.call("import", "run.bundle", "--state", "other").returncode == 0
    assert project.call("artifacts", "--out", "one", "--state", "other", "--only", "gencode=8.6").returncode == 0
    assert written(project.folder / "one") == {name: digest for name, digest in files.items() if SM_86 in name}

    (project.folder / "dist" / SM_86 / "out/app").write_text("mine")
    done = project.call("artifacts", "--out", "dist")
    assert done.returncode == 2 and (project.folder / "dist" / SM_86 / "out/app").read_text() == "mine"

    project.call("gc", "--max-size", "1K")
    done = project.call("artifacts", "--out", "gone")
    assert done.returncode == 3 and "is gone" in done.stderr and not list(project.state.glob("artifacts/kept/*"))
    assert project.run("--only", SM_80).cells[SM_80]["reused_from"] is None
    assert project.call("artifacts", "--out", "again").returncode == 0


@pytest.mark.heavy
def test_what_is_not_kept_is_said(project):
    run = project.sweep('nvcc -c kernel.cu -gencode arch=compute_80,code=[sm_80,sm_86] && echo "$API_TOKEN" >settings',
                        build={"keep": ["*.o", "settings", "lib*.so"], "env": {"API_TOKEN": "hunter2hunter2"}})
    assert outcome(run.cell) == PASS and [file["path"] for file in run.cell["kept"]] == ["kernel.o"]
    assert "the kept kernel.o has code for sm_86, which the cell does not name" in run.cell["notes"]
    done = project.call("artifacts", "--out", "dist")
    assert done.returncode == 3 and "settings holds a secret" in done.stderr and 'no file matches "lib*.so"' in done.stderr
    assert set(written(project.folder / "dist")) == {f"{SM_80}/kernel.o"}
    for words, code in [([], 2), (["--out", "matrix.json"], 2), (["--out", "d", "--only", "gcc=9"], 2), (["--out", "d", "--index"], 3)]:
        assert project.call("artifacts", *words).returncode == code


@pytest.mark.heavy
def test_wheels_and_archives_are_searched_for_targets_and_secrets(project):
    run = project.sweep("""nvcc -c kernel.cu -o own.o -gencode arch=compute_80,code=sm_80
                           nvcc -c kernel.cu -o fat.o -gencode arch=compute_80,code=[sm_80,sm_86]
                           for n in $(seq 99); do echo "token $n is $API_TOKEN"; done >settings
                           mkdir out && : >out/empty
                           for name in own.o fat.o settings; do
                               python3 -c 'import sys, zipfile; zipfile.ZipFile(sys.argv[1], "w", 8).write(sys.argv[2])' out/$name.whl $name
                               tar -czf out/$name.tgz $name
                               gzip -c $name >out/$name.gz
                           done
                           head -c 300 out/own.o.tgz >out/cut.tgz""",
                        build={"keep": ["out"], "env": {"API_TOKEN": "hunter2hunter2"}})
    endings = ["whl", "tgz", "gz"]
    assert outcome(run.cell) == PASS
    assert {file["path"] for file in run.cell["kept"]} == {"out/empty", *(f"out/{name}.o.{end}" for name in ["own", "fat"] for end in endings)}
    assert {note for note in run.cell["notes"] if "has code for" in note} == {
        f"the kept out/fat.o.{end} has code for sm_86, which the cell does not name" for end in endings}
    said = project.call("artifacts", "--out", "dist").stderr
    assert all(f"out/settings.{end} holds a secret" in said for end in endings) and "out/cut.tgz cannot be unpacked" in said


@pytest.mark.heavy
def test_a_secret_is_found_in_an_archive_within_another(project):
    run = project.sweep("""nvcc -c kernel.cu
                           for n in $(seq 99); do echo "token $n is $API_TOKEN"; done >settings
                           mkdir out && gzip settings && gzip -c kernel.o >1
                           tar -czf out/secret.tgz settings.gz
                           for n in 1 2 3 4; do tar -czf $((n + 1)) $n; done
                           mv 4 5 out""",
                        build={"keep": ["out"], "env": {"API_TOKEN": "hunter2hunter2"}})
    assert outcome(run.cell) == PASS and [file["path"] for file in run.cell["kept"]] == ["out/4"]
    said = project.call("artifacts", "--out", "dist").stderr
    assert "out/secret.tgz holds a secret" in said and "out/5 cannot be unpacked" in said
