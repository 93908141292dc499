"""History, diff and notify."""
import fcntl
import json
import os
import re
import shutil
import sqlite3

import pytest
import yaml
from nights import HIGH, LOW, NEEDS_SM_80, RECORD, Nights, moved
from sweeping import KERNEL, ROOT


@pytest.mark.heavy
def test_a_week(project):
    week = Nights(project, ["sm_70", "sm_80"], notify=RECORD, toolchains={"cuda": {"12.4": "./toolkit"}})
    week.link_toolkit("12.4")

    def night():
        return project.run("--bisect")

    assert week.gate() == (3, {LOW: "missing", HIGH: "missing"})
    assert night().code == 0
    assert week.told() is None and week.gate() == (0, {})

    assert night().document["effort"]["builds"] == 0
    assert week.told() is None and week.gate() == (0, {}) and week.diff() == {}

    week.change()
    guilty = week.change("Sum with one instruction", files={"kernel.cu": NEEDS_SM_80})
    week.change()
    assert week.gate() == (3, {LOW: "missing", HIGH: "missing"})
    wednesday = night()
    document, summary = week.told()
    assert moved(document) == week.diff() == {"regressed": [LOW]}
    assert document["cells"][LOW]["new"] == {"verdict": "fail", "cause": "arch-feature-missing", "first_bad": {
        "commit": guilty, "subject": "Sum with one instruction"}}
    assert "1 cell regressed" in summary and "__reduce_add_sync" in summary and guilty[:10] in summary
    assert wednesday.code == 1 and week.gate() == (1, {LOW: "fail"})

    thursday = night()
    assert "bisect" not in thursday.stderr and thursday.cells[LOW]["first_bad"]["commit"] == guilty
    assert week.told() is None and week.gate() == (1, {LOW: "fail"})

    week.link_toolkit(None)
    week.change()
    assert night().code == 3
    assert moved(week.told()[0]) == week.diff() == {"errors": [LOW, HIGH]}
    assert week.gate() == (3, {LOW: "error", HIGH: "error"})

    week.link_toolkit("12.4")
    week.change("Sum without it", files={"kernel.cu": KERNEL})
    assert night().cells[LOW]["first_bad"] is None
    assert moved(week.told()[0]) == {"fixed": [LOW], "recovered": [HIGH]}
    assert week.gate() == (0, {})

    project.git("tag", "-a", "-m", "The first release", "v1.0")
    assert night().document["tags"] == ["v1.0"]
    assert week.told() is None and week.gate("--ref", "v1.0") == (0, {})
    assert week.gate("--ref", guilty) == (1, {LOW: "fail", HIGH: "missing"})
    assert week.diff(str(wednesday.document["run"]), "v1.0") == {"fixed": [LOW]}


def test_a_regression_behind_an_error_night_is_reported(project):
    nights = Nights(project, notify=RECORD)
    project.run()
    nights.change(add=["full"])
    project.run()
    assert moved(nights.told()[0]) == {"errors": [HIGH]}
    project.run()
    assert nights.told() is None
    nights.change(add=["broken"], remove=["full"])
    project.run()
    document, summary = nights.told()
    assert moved(document) == nights.diff() == {"regressed": [HIGH]}
    assert document["cells"][HIGH]["old"] == {"run": 1, "commit": nights.first, "verdict": "pass", "cause": None}
    assert "was pass in run 1" in summary and "was pass in run 1" in project.call("diff").stdout


def test_diff_names_the_toolchain_that_moved_and_keeps_matrices_apart(project):
    nights = Nights(project)
    nights.change(add=["broken"])
    pins = {"cuda": {"12": "./toolkit"}}

    def sweep(name, version, targets):
        nights.link_toolkit(version)
        project.matrix({"cuda": ["12"], "gencode": targets}, install=False, name=name, toolchains=pins, build={"command": "./build.sh"})
        return project.run().document

    first = sweep("nightly", "12.4", ["sm_70", "sm_80"])
    assert first["changes"] is None and nights.diff() == {}
    sweep("other", "12.4", ["sm_86"])
    changes = sweep("nightly", "12.9", ["sm_80", "sm_90"])["changes"]
    assert moved(changes) == nights.diff() == {"added": ["gcc12-cuda12-sm_90"], "gone": ["gcc12-cuda12-sm_70"]}
    (difference,) = changes["differences"]
    assert difference.startswith("CUDA 12 moved from 12.4.") and " to 12.9." in difference
    assert nights.ask("diff", "--name", "other")[1]["old"] is None
    for words, message in [(["--name", "nighty"], "nightly, other"), (["9"], "no run 9"), (["9", "1"], "no run 9"), (["v9"], "no run is at")]:
        done = project.call("diff", *words)
        assert done.returncode == 2 and message in done.stderr


def test_different_verdicts_on_the_same_inputs_are_flaky(project):
    nights = Nights(project)
    # The number of jobs is no input.
    nights.change(files={"build.sh": "#!/bin/sh -e\ntest $CUSWEEP_JOBS = 1\nnvcc -c kernel.cu\n"})
    assert project.run("-j2").cell["verdict"] == "fail"
    assert project.run("-j1").cell["reused_from"] == 1
    again = project.run("-j1", "--retry-failed").cell
    assert (again["verdict"], again["flaky"]) == ("pass", True)
    assert nights.diff() == {"fixed": [HIGH], "flaky": [HIGH]}
    assert project.run("--retry-failed").cell["reused_from"] == 3
    assert not project.results("--run", "1").cell["flaky"]
    assert project.run("-j2", "--rebuild").cell["verdict"] == "fail"


@pytest.mark.heavy
def test_a_notification_that_fails_is_repeated(project):
    nights = Nights(project, notify=RECORD)
    project.run()
    nights.change("Use <b>*this*</b> $(touch oops)", add=["broken"])
    nights.matrix(notify="echo the relay is down; exit 7")
    failed = project.run("--bisect")
    assert failed.code == 1 and "the relay is down" in failed.stderr and "notify failed: it exited with 7" in failed.stderr
    nights.matrix(notify={"command": "sleep 600", "timeout": "1s"})
    assert "notify failed" in project.run().stderr
    nights.matrix(notify=RECORD)
    project.run("--no-notify")
    project.run("--worktree")
    assert nights.told() is None
    project.run()
    document, summary = nights.told()
    assert document["regressed"] == [HIGH] and "touch oops" in summary and "<b>" not in summary
    project.run()
    assert nights.told() is None
    nights.matrix(notify={"command": RECORD + '; echo "$CUSWEEP_SUBJECT"; ls "$CUSWEEP_SITE/index.html"', "when": "always"})
    always = project.run()
    assert f"matrix, run {always.document['run']}: No cell changed." in always.stderr
    assert "notify failed" not in always.stderr and moved(nights.told()[0]) == {}


def test_a_first_run_is_told_when_it_does_not_pass(project):
    nights = Nights(project, notify=RECORD)
    nights.change(add=["broken"])
    project.run()
    document, summary = nights.told()
    assert document["old"] is None and document["findings"][0]["cells"] == [HIGH] and "does not pass" in summary


def test_the_manuals_slack_message_is_plain_text(project):
    if not shutil.which("jq"):
        pytest.skip("needs jq")
    example = re.search(r"(?s)Slack, with.*?```yaml\n(.*?)```", (ROOT / "docs/nightly.md").read_text())[1]
    # In the place of curl, so that nothing is sent.
    notify = "curl() { cat >sent.json; }\n" + yaml.safe_load(example)["notify"]
    nights = Nights(project, notify=notify, name="<!here>")
    nights.change(files={"build.sh": "#!/bin/sh\necho 'a.c:1:1: error: <!channel> *a_b*'; exit 1\n"})
    project.run()
    sent = json.loads((project.folder / "sent.json").read_text())
    (block,) = sent["blocks"]
    assert (block["type"], block["text"]["type"]) == ("section", "plain_text") and "<" not in sent["text"]
    assert "error: <!channel> *a_b*" in block["text"]["text"]


def test_an_interrupted_run_is_resumed_only_while_its_verdicts_stand(project):
    nights = Nights(project)
    nights.change(add=["broken"])
    project.matrix({"cuda": ["12"]}, install=False, toolchains={"cuda": {"12": "./toolkit"}},
                   build={"command": "./build.sh", "pass-env": ["FLAVOUR"]})

    def after_an_interruption(toolkit, *words, flavour="plain"):
        nights.link_toolkit(toolkit)
        run = project.run(*words, env={**os.environ, "FLAVOUR": flavour})
        with sqlite3.connect(project.state / "results.db") as database:
            database.execute("UPDATE runs SET finished_at = NULL")
        return run.document["run"], run.cell["resolved"]["cuda"][:4]

    assert [after_an_interruption("12.4") for _ in range(2)] == [(1, "12.4")] * 2
    assert after_an_interruption("12.9") == (2, "12.9")
    assert after_an_interruption("12.9", "--rebuild")[0] == 3
    assert after_an_interruption("12.9", flavour="other")[0] == 4


def test_a_second_run_refuses_or_waits(project):
    Nights(project).change(add=["broken"])
    project.run()
    with open(project.state / "lock") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        refused = project.call("run", "matrix.json")
        assert refused.returncode == 3 and "--wait" in refused.stderr
        waiting = project.start("run", "matrix.json", "--wait")
        assert "waiting for the run" in waiting.stderr.readline()
        assert project.results().document["run"] == 1
    waiting.communicate()
    assert waiting.returncode == 1 and project.results().document["run"] == 2
