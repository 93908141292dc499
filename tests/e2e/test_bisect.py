"""bisect and run --bisect, on real repositories."""
import pytest
from nights import HIGH, LOW, Nights


def bisect(nights, good, *words):
    return nights.ask("bisect", "matrix.json", HIGH, "--good", good, *words)


def built(answer):
    return [step["commit"] for step in answer["steps"] if not step["reused_from"]]


@pytest.mark.heavy
def test_stored_verdicts_are_used_and_history_is_left_alone(project):
    nights = Nights(project)
    project.run()
    [nights.change() for _ in range(6)]
    project.run()
    guilty = nights.change("Break it", add=["broken"])
    nights.change()
    project.run()
    code, answer = bisect(nights, nights.first)
    assert (code, answer["commit"], answer["subject"]) == (0, guilty, "Break it")
    assert built(answer) == [guilty]
    latest = project.results()
    assert latest.document["run"] == 3 and latest.cell["first_bad"]["commit"] == guilty
    assert nights.diff() == {"regressed": [HIGH]}
    assert built(bisect(nights, nights.first)[1]) == []
    project.write({"draft": ""})
    done = project.call("bisect", "matrix.json", HIGH, "--good", nights.first)
    assert done.stdout.startswith(guilty) and done.stderr.count("uncommitted changes") == 1


@pytest.mark.heavy
def test_undecidable_commits_are_skipped(project):
    nights = Nights(project)
    nights.change(add=["full"])
    nights.change()
    nights.change()
    nights.change(remove=["full"])
    guilty = nights.change(add=["broken"])
    last = nights.change()
    code, answer = bisect(nights, nights.first)
    assert (code, answer["commit"]) == (0, guilty) and "error" in [step["verdict"] for step in answer["steps"]]

    mended = nights.change(remove=["broken"])
    suspects = [nights.change(add=["full"]), nights.change(add=["broken"], remove=["full"])]
    code, answer = bisect(nights, mended)
    assert (code, answer["commit"], answer["suspects"]) == (3, None, suspects)

    for good, bad, code, message in [(nights.first, mended, 3, "nothing broke it"), (guilty, last, 3, "is fail at"),
                                     (last, guilty, 2, "does not come before"), ("v9", last, 2, "no branch, tag or commit")]:
        done = project.call("bisect", "matrix.json", HIGH, "--good", good, "--ref", bad)
        assert done.returncode == code and message in done.stderr
    assert "did you mean" in project.call("bisect", "matrix.json", "gcc12-cuda12.4-sm80", "--good", last).stderr
    assert project.call("bisect", "matrix.json", HIGH).returncode == 2


def merge(nights, branch):
    nights.project.git("checkout", "-q", nights.branch)
    nights.project.git("merge", "--no-ff", "-m", f"Merge {branch}", branch)
    return nights.project.git("rev-parse", "HEAD")


def test_a_merged_branch_is_searched(project):
    nights = Nights(project)
    good = nights.change()
    project.git("checkout", "-qb", "topic", nights.first)
    nights.change()
    guilty = nights.change(add=["broken"])
    nights.change()
    merge(nights, "topic")
    nights.change()
    assert bisect(nights, good)[1]["commit"] == guilty


@pytest.mark.heavy
def test_a_merge_of_two_good_branches_is_to_blame(project):
    nights = Nights(project)
    project.git("checkout", "-qb", "topic")
    nights.change(add=["conflicting"])
    project.git("checkout", "-q", nights.branch)
    nights.change(files={"build.sh": "#!/bin/sh -e\ntest ! -e conflicting\nnvcc -c kernel.cu\n"})
    guilty = merge(nights, "topic")
    nights.change()
    assert bisect(nights, nights.first)[1]["commit"] == guilty


def test_a_branch_that_began_broken_is_not_to_blame(project):
    nights = Nights(project)
    nights.change(add=["broken"])
    project.git("checkout", "-qb", "topic")
    nights.change()
    nights.change()
    project.git("checkout", "-q", nights.branch)
    good = nights.change(remove=["broken"])
    merge(nights, "topic")
    guilty = nights.change(add=["broken"])
    assert bisect(nights, good)[1]["commit"] == guilty


def test_run_bisects_each_finding_once(project):
    nights = Nights(project, ["sm_70", "sm_80"])
    project.run()
    guilty = nights.change(add=["broken"])
    nights.change()
    run = project.run("--bisect")
    assert run.stderr.count("passed at") == 1
    assert [run.cells[name]["first_bad"]["commit"] for name in [LOW, HIGH]] == [guilty, guilty]
    assert guilty[:10] in project.call("results").stdout
