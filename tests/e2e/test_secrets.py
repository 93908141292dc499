"""Which variables reach a build, and where secrets do not go."""
import os
import uuid

from misbehaving import RAN, mode, outcomes, sweep_cases, write_cases  # noqa: F401
from sweeping import outcome


def test_only_listed_variables_reach_a_build_and_their_values_are_inputs(project):
    write_cases(project, {"env": "env"}, build={"pass-env": ["FLAVOUR", "ABSENT"], "secrets": "TOKEN"})

    def run(**changed):
        return project.run(env={**os.environ, "FLAVOUR": "a b", "TOKEN": "first-token", "UNLISTED": "1", **changed}).cell

    log = project.log(run())
    assert "\nFLAVOUR=a b\n" in log and "\nTOKEN=***\n" in log and "UNLISTED" not in log and "ABSENT" not in log
    assert run(UNLISTED="2")["reused_from"] == 1
    assert [run(**change)["reused_from"] for change in [{"FLAVOUR": "c"}, {"TOKEN": "other-token"}, {"ABSENT": ""}]] == [None] * 3


def test_a_secret_is_masked_and_stored_nowhere(project, mode):
    secret = f"s3cret-{uuid.uuid4()}"
    halves = 'first=${TOKEN%%-*} second=${TOKEN#*-}\n'
    # Without the sandbox a build sees its job file, and the command lines of cusweep's processes.
    search = 'if printenv TOKEN | grep -aqf - /proc/[0-9]*/cmdline ../*.json ../../*.json 2>/dev/null; then exit 1; fi'
    cells = sweep_cases(project, {
        "plain": f'echo "token: $TOKEN."\n{search}',
        "pieces": halves + 'printf "token: $first-"\nsleep 0.3\necho "$second."',
        "evidence": 'echo "#error $TOKEN" >a.cpp\ng++ -c a.cpp 2>&1 | grep error:\nexit 1',
        "coloured": halves + 'printf "a.cpp:1:1: error: $first-\\033[1m$second\\n"\nexit 1',
    }, mode, env={"TOKEN": secret}, build={"secrets": ["TOKEN"]})
    failed = ("fail", "source-error")
    assert outcomes(cells) == {"plain": RAN, "pieces": RAN, "evidence": failed, "coloured": failed}
    assert all("\ntoken: ***.\n" in project.log(cells[name]) for name in ["plain", "pieces"])
    assert all(cells[name]["evidence"].endswith("***") for name in ["evidence", "coloured"])
    assert [path for path in project.state.rglob("*") if path.is_file() and secret.encode() in path.read_bytes()] == []


def test_a_secret_that_is_short_or_unset_is_reported(project):
    write_cases(project, {"nothing": "true"}, build={"secrets": ["TOKEN"]})
    done = project.call("run", "matrix.json", env={**os.environ, "TOKEN": "q7x"})
    assert done.returncode == 2 and "too few to mask" in done.stderr and "q7x" not in done.stderr
    run = project.run()
    assert outcome(run.cell) == RAN and run.stderr.count("the secret TOKEN is not set") == 1


def test_a_value_in_the_list_of_names_is_refused_and_not_repeated(project):
    for build, message in [({"secrets": ["TOKEN=hunter-two"]}, "lists only names"), ({"secrets": {"TOKEN": "hunter-two"}}, "lists only names"),
                           ({"pass-env": "A", "env": {"A": "1"}}, "under both env and pass-env")]:
        done = write_cases(project, {"nothing": "true"}, build=build).call("plan", "matrix.json")
        assert done.returncode == 2 and message in done.stderr and "hunter" not in done.stderr
