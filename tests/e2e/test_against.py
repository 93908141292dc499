"""A pull request's check: run --against, its comment and its annotations."""
import json

import pytest
from markdown_it import MarkdownIt
from sweeping import KERNEL, SOURCES, toolchain

TARGETS = {"gencode": ["sm_70", "sm_80", "sm_90"]}
SM_70, SM_80, SM_90 = (f"gcc12-cuda12.4-{target}" for target in TARGETS["gencode"])
PULL = ["--ref", "pull", "--against", "main"]


def refusing(*numbers):
    return KERNEL + "".join(f"#if __CUDA_ARCH__ == {number}0\n#error no\n#endif\n" for number in numbers)


def request(project, base, change, **keys):
    project.write({**SOURCES, **base})
    project.git("init", "-q", "-b", "main")
    project.commit()
    project.git("checkout", "-qb", "pull")
    project.write(change).commit()
    project.git("checkout", "-q", "main")
    return project.matrix(**{"axes": TARGETS, "build": {"command": "nvcc -c kernel.cu"}, **keys})


def test_only_what_the_request_breaks_fails_it(project):
    request(project, {"kernel.cu": refusing(70)}, {"kernel.cu": refusing(70) + "#if __CUDA_ARCH__ == 900\nint x = y;\n#endif\n"})
    run = project.run(*PULL)
    assert (run.code, run.document["regressed"], run.document["fixed"]) == (1, [SM_90], [])
    assert set(project.results("--run", "2").cells) == {SM_70, SM_90}
    assert (run.cells[SM_90]["file"], run.cells[SM_90]["file_line"]) == ("kernel.cu", 7)

    comment = project.call("results", "--format", "markdown").stdout
    assert "Broke" in comment and "`kernel.cu:7`" in comment and "gcc 12; CUDA 12.4; sm_90" in comment
    assert "Fails at the base too: gcc 12; CUDA 12.4; sm_70" in comment and len(comment.splitlines()) < 15
    annotation, _ = project.call("results", "--format", "github").stdout.splitlines()
    assert annotation.startswith("::error file=kernel.cu,line=7,title=")
    assert project.call("results", "--format", "junit").stdout.count("<failure") == 1

    again = project.run(*PULL, "--only", "gencode=sm_70,sm_80", "--sample", "pairwise", "--budget", "1h")
    assert (again.code, again.document["regressed"]) == (0, [])
    assert again.document["builds"] and project.results("--run", "4").document["effort"]["builds"] == 0


@pytest.mark.heavy
def test_a_fix_is_seen_and_the_main_history_stays(project):
    request(project, {"kernel.cu": refusing(70)}, {"kernel.cu": KERNEL}, notify="touch told")
    assert project.run("--no-notify").code == 1
    badge = (project.state / "site/badge.svg").read_text()
    run = project.run(*PULL)
    assert (run.code, run.document["regressed"], run.document["fixed"]) == (0, [], [SM_70])
    assert project.run("--against", "main").document["branch"] == "against main"
    assert (project.state / "site/badge.svg").read_text() == badge and not (project.folder / "told").exists()
    assert json.loads(project.call("diff", "--format", "json").stdout)["new"]["run"] == 1
    assert project.run().document["changes"]["old"]["run"] == 1


@pytest.mark.heavy
def test_a_committed_matrix_file_is_part_of_the_change(project):
    def matrix(command, *targets):
        return {"cusweep.yaml": json.dumps({"source": ".", "build": {"command": command},
                                            "matrix": {"gcc": "12", "cuda": "12.4", "gencode": targets}})}

    toolchain("cuda-12.4")
    request(project, {"kernel.cu": refusing(70, 90), **matrix("nvcc -c kernel.cu", "sm_70", "sm_80")},
            matrix("nvcc -c kernel.cu", "sm_70", "sm_80", "sm_90"))
    project.git("checkout", "-q", "pull")
    run = project.run("--against", "main", matrix="source/cusweep.yaml")
    assert (run.code, run.document["regressed"], run.document["added"]) == (1, [], [SM_90])
    project.write(matrix("nvcc -c kernel.cu -Dfill=1", "sm_70", "sm_80")).commit()
    run = project.run("--against", "main", matrix="source/cusweep.yaml")
    assert (run.code, run.document["regressed"]) == (1, [SM_80])


@pytest.mark.heavy
def test_a_base_without_an_answer_gives_none(project):
    request(project, {"build.sh": "#!/bin/sh\nabsent-generator\n"}, {"build.sh": "#!/bin/sh\nnvcc -c kernel.cu -Dfill=1\n"},
            axes={}, build={"command": "./build.sh"})
    run = project.run(*PULL)
    assert (run.cell["verdict"], run.code, run.document["regressed"]) == ("fail", 3, [])


@pytest.mark.heavy
@pytest.mark.parametrize("source, line", [
    ("#error @all <img src=x> 100% `x` ::error::", 1),
    ("#include <vector>\nstruct odd { odd() = delete; };\nstd::vector<odd> all(3);", 3),
])
def test_the_place_is_the_projects_and_a_logs_text_stays_text(project, source, line):
    name = "ops/my dir/a,b.cpp"
    request(project, {name: "", "ops/kernel.cu": KERNEL}, {name: source + "\n"}, axes={}, source={"url": "source", "subdir": "ops"},
            build={"command": "mkdir build && cd build && nvcc -c ../kernel.cu && g++ -c '../my dir/a,b.cpp'"})
    annotation, _ = project.call("run", "matrix.json", *PULL, "--format", "github").stdout.splitlines()
    assert annotation.startswith(f"::error file=ops/my dir/a%2Cb.cpp,line={line},title=") and "100% " not in annotation
    page = MarkdownIt().render(project.call("results", "--format", "markdown").stdout)
    assert "<img" not in page and page.count("<code>") == 2


def test_bad_input_costs_no_build(project):
    request(project, {}, {"NEWS": "x"})
    for words, said in [(["--against", "mian"], "--against: "), (["--against", "main", "--fail-fast"], "--fail-fast")]:
        done = project.call("run", "matrix.json", *words)
        assert done.returncode == 2 and said in done.stderr
    assert not (project.state / "logs").exists()
