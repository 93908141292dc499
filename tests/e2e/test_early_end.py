"""The spellings of a target, builds that cannot pass, and builds that run out of time."""
import pytest
from sweeping import PASS, outcome

SPIN = "while :; do :; done"


@pytest.mark.parametrize("target, words", [
    ("sm_80", "80|8.0|80-real|-gencode=arch=compute_80,code=sm_80"),
    ("sm_90a", "90a|9.0a|90a-real|-gencode=arch=compute_90a,code=sm_90a"),
    ("sm_75+compute_86", "75 86|7.5;8.6|75-real;86-virtual|-gencode=arch=compute_75,code=sm_75 -gencode=arch=compute_86,code=compute_86"),
])
def test_a_target_has_the_spellings_that_projects_want(project, target, words):
    said = "|".join(f"${{matrix.gencode.{name}}}" for name in ["number", "dotted", "cmake", "flags"])
    run = project.sweep(f"echo '<{said}>'", axes={"gencode": [target]})
    assert f"\n<{words}>\n" in project.log(run.cell)


@pytest.mark.parametrize("placeholder, message", [("gencode.numbr", 'did you mean "number"'), ("gcc.number", "only gencode")])
def test_an_unknown_spelling_is_a_mistake(project, placeholder, message):
    done = project.matrix(build={"command": f"make ${{matrix.{placeholder}}}"}, install=False).call("plan", "matrix.json")
    assert done.returncode == 2 and message in done.stderr


def test_a_build_for_other_targets_ends_at_its_first_compile(project):
    cell = project.sweep("nvcc -arch=sm_70 -c kernel.cu; sleep 1000", build={"timeout": "5m"}).cell
    assert outcome(cell) == ("unproven", "wrong-target") and "kernel.cu is compiled for" in cell["evidence"]


@pytest.mark.parametrize("command", [
    "for n in 70 80; do nvcc -arch=sm_$n -c kernel.cu -o $n.o; sleep 1; done",
    "nvcc -arch=sm_70 -c kernel.cu -o old.o; sleep 1; nvcc -c kernel.cu",
])
@pytest.mark.heavy
def test_a_build_that_may_yet_come_to_the_target_goes_on(project, command):
    assert outcome(project.sweep(command).cell) == PASS


@pytest.mark.parametrize("command, words", [(SPIN, "no CUDA source had been compiled"),
                                            (f"nvcc -c kernel.cu; {SPIN}", "1 CUDA source had been compiled")])
@pytest.mark.heavy
def test_a_time_out_says_what_was_compiled_and_the_cpu_time(project, command, words):
    run = project.sweep(command, build={"timeout": "3s" if command == SPIN else "15s"})
    assert outcome(run.cell) == ("error", "timeout") and words in run.cell["evidence"]
    assert run.document["builds"][0]["cpu_s"] > 0.5
