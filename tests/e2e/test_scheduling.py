"""The recipes in packaging/scheduling, checked and run."""
import json
import os
import pathlib
import re
import shlex
import shutil
import subprocess
import xml.etree.ElementTree

import pytest
import yaml
from sweeping import BINARY, KERNEL, ROOT, Project, conda_program, need_sandbox, toolchain

# By the place that each one's first line says to copy it to.
FILES = {text.split()[3] if text.startswith("# Copy to ") else path.name: text
         for path in (ROOT / "packaging/scheduling").iterdir() for text in [path.read_text()]}
ACTION = ".github/actions/sweep/action.yml"
STEPS = yaml.safe_load((ROOT / ACTION).read_text())["runs"]["steps"]
UNITS = {pathlib.Path(name).name: text for name, text in FILES.items() if "systemd" in name}
GITLAB = yaml.safe_load(FILES[".gitlab-ci.yml"])
CACHED = [".cusweep/results.db*", ".cusweep/logs"]


def shell(script, folder, program="sh", **variables):
    """With no more of an environment than a scheduler gives."""
    toolchains = os.environ.get("CUSWEEP_TOOLCHAINS") or (
        pathlib.Path(os.environ.get("XDG_CACHE_HOME", pathlib.Path.home() / ".cache")) / "cusweep/toolchains")
    env = {"PATH": f"{pathlib.Path(BINARY).parent}:{variables.pop('PATH', '/usr/bin:/bin')}", "HOME": folder,
           "CUSWEEP_TOOLCHAINS": toolchains, **variables}
    done = subprocess.run([*program.split(), "-c", script], cwd=folder, env=env, capture_output=True, text=True)
    assert "Sanitizer" not in done.stderr, done.stderr
    return done


def make_project(folder, gcc):
    need_sandbox()
    for name in ["cuda-12.4", *(f"gcc-{version}" for version in gcc)]:
        toolchain(name)
    matrix = {"source": ".", "build": {"command": "nvcc -c kernel.cu"},
              "matrix": {"gcc": gcc, "cuda": "12.4", "gencode": "sm_80"}}
    project = Project(folder).write({"kernel.cu": KERNEL, "nightly.yaml": yaml.safe_dump(matrix), "cusweep.yaml": yaml.safe_dump(matrix),
                                      ".gitignore": "*.log"})
    project.commit()
    return project


def latest(folder):
    document = json.loads(shell("cusweep results --format json", folder).stdout)
    return document["run"], [cell["verdict"] for cell in document["cells"]]


def test_the_manual_links_to_each_recipe():
    linked = re.findall(r"\(\.\./packaging/scheduling/(.+?)\)", (ROOT / "docs/nightly.md").read_text())
    assert set(linked) == {pathlib.Path(name).name.lstrip(".") for name in FILES} and len(FILES) == 6


def test_no_cache_holds_the_source_or_what_was_built():
    steps = [step for name, text in FILES.items() if "workflows" in name
             for job in yaml.safe_load(text)["jobs"].values() for step in job["steps"]]
    paths = [step["with"]["path"].split() for step in steps + STEPS if "actions/cache" in step.get("uses", "")]
    assert [*paths, *(GITLAB[job]["cache"]["paths"] for job in ["cusweep-night", "cusweep-request"])] == [CACHED] * 6
    assert GITLAB["cusweep-request"]["cache"]["policy"] == "pull"


def test_gitlab_ends_the_sweep_in_time_to_save_it():
    job = GITLAB[".cusweep"]
    minutes = [int(job["variables"][f"RUNNER_{part}_TIMEOUT"].removesuffix("m")) for part in ["SCRIPT", "AFTER_SCRIPT"]]
    assert sum(minutes) < 60 * int(job["timeout"].removesuffix("h"))


def test_systemd_accepts_the_units(tmp_path):
    if not shutil.which("systemd-analyze"):
        pytest.skip("needs systemd-analyze")
    for name, text in UNITS.items():
        (tmp_path / name).write_text(text.replace("ExecStart=cusweep", f'ExecStart="{BINARY}"'))
    done = subprocess.run(["systemd-analyze", "--user", "verify", *(tmp_path / name for name in UNITS)], text=True,
                          capture_output=True, env={"XDG_RUNTIME_DIR": str(tmp_path), "HOME": str(tmp_path)})
    assert done.returncode == 0 and "cusweep" not in done.stdout + done.stderr, done.stderr


@pytest.mark.heavy
def test_actionlint_accepts_the_workflows(tmp_path):
    project = Project(tmp_path).write({"Makefile": "", "ci/README": ""})
    project.commit()
    tmp_path = project.source
    assert project.call("init", "source", "--no-try", "--ci", "github", "--out", "source/ci/gpu.yaml").returncode == 0
    assert "matrix: ci/gpu.yaml" in (tmp_path / ".github/workflows/cusweep.yml").read_text()
    (tmp_path / ".github/workflows/sharded.yml").write_text(FILES[".github/workflows/sharded.yml"])
    # actionlint reads an action's steps only as those of a workflow.
    inputs = {name: {"type": "string"} for name in yaml.safe_load((tmp_path / ACTION).read_text())["inputs"]}
    (tmp_path / ".github/workflows/steps.yml").write_text(yaml.safe_dump(
        {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"steps": {"runs-on": "ubuntu-24.04", "steps": STEPS}}}))
    done = subprocess.run([conda_program("actionlint"), "-verbose"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0 and "0 errors in 3 files" in done.stderr, done.stdout + done.stderr


@pytest.mark.heavy
def test_cron_and_systemd_speak_only_when_there_is_no_answer(tmp_path):
    project = make_project(tmp_path / "project", ["12"])
    sweeps = project.source
    (tmp_path / "sweeps").symlink_to(sweeps)
    path = re.search(r"^PATH=(.*)", FILES["crontab"], re.M)[1]
    jobs = re.findall(r"^(?:[\d*]+ ){5}(.*)", FILES["crontab"], re.M)
    service = UNITS["cusweep.service"]
    succeeds = {0, *map(int, re.search(r"^SuccessExitStatus=(.*)", service, re.M)[1].split())}
    folder = re.search(r"^WorkingDirectory=(.*)", service, re.M)[1].replace("%h", str(tmp_path))
    assert len(jobs) == 2 and "%" not in "".join(jobs)

    def mail():
        return "".join(done.stdout + done.stderr for done in (shell(job, tmp_path, PATH=path) for job in jobs))

    def unit_succeeds():
        return all(shell("exec " + shlex.join(shlex.split(line)), folder, PATH=path, HOME=tmp_path).returncode in succeeds
                   for line in re.findall(r"^ExecStart=(.*)", service, re.M))

    assert mail() == "" and unit_succeeds()
    assert latest(sweeps) == (2, ["pass"])
    project.write({"kernel.cu": "#error broken\n"}).commit()
    assert mail() == "" and unit_succeeds()
    assert latest(sweeps)[1] == ["fail"]
    (sweeps / ".git/HEAD").write_text("junk")
    assert "cannot" in mail() or "has no" in mail()
    assert not unit_succeeds()


def check_out(project, folder, cached=None):
    """A job's folder, with the state of an earlier job from the cache."""
    project.git("clone", "-q", project.source, folder)
    project.git("checkout", "-q", "--detach", cwd=folder)
    if cached:
        (folder / ".cusweep").mkdir()
        kept = [path for pattern in CACHED for path in cached.glob(pattern)]
        subprocess.run(["cp", "-a", *kept, folder / ".cusweep"], check=True)
    return folder


def run_steps(workflow, job, folder, **variables):
    for step in yaml.safe_load(FILES[f".github/workflows/{workflow}"])["jobs"][job]["steps"]:
        if "run" in step:
            done = shell(step["run"], folder, "bash -e", GITHUB_STEP_SUMMARY=folder / "summary",
                         GITHUB_OUTPUT=folder / "output", **variables)
            assert done.returncode == 0 and "--help" not in done.stderr, done.stderr
        elif step["uses"].startswith("actions/upload-pages-artifact"):
            assert (folder / step["with"]["path"] / "index.html").exists()


def evaluate(expression, event, base):
    """As much of GitHub's expressions as the action has."""
    inputs = {name: about.get("default", "") for name, about in yaml.safe_load((ROOT / ACTION).read_text())["inputs"].items()}
    known = {**{f"inputs.{name}": value for name, value in {**inputs, "token": "hunter2hunter2"}.items()}, "github.event_name": event,
             "github.event.pull_request.base.sha": base, "github.event.merge_group.base_sha": ""}
    code = re.sub(r"(inputs|github)\.[\w.]+", lambda name: repr(known[name[0]]), expression.strip("${} "))
    code = code.replace("&&", "and").replace("||", "or").replace("!cancelled()", "True")
    return eval(code, {"contains": lambda items, item: item in items, "fromJSON": json.loads})


def run_action(folder, event, base=""):
    """Returns the last step that ran, and whether the cache would be saved."""
    for step in STEPS:
        if "run" in step and evaluate(step.get("if", "True"), event, base):
            env = {name: evaluate(value, event, base) for name, value in step.get("env", {}).items()}
            assert event != "pull_request" or "hunter2" not in str(env)
            done = shell(step["run"], folder, "bash -eo pipefail", GITHUB_STEP_SUMMARY=folder / "summary", GITHUB_PATH=folder / "path",
                         RUNNER_TEMP=folder, GITHUB_ACTION_PATH=ROOT / ".github/actions/sweep", **env)
            if done.returncode != 0:
                break
    return done, evaluate(STEPS[-1]["if"], event, base)


def run_gitlab(job, folder, **variables):
    codes = [shell(line, folder, **variables).returncode for line in GITLAB[job]["script"] + GITLAB[job]["after_script"]]
    assert not any(codes[1:])
    return codes[0], xml.etree.ElementTree.parse(folder / GITLAB[job]["artifacts"]["reports"]["junit"])


@pytest.mark.heavy
def test_the_github_and_gitlab_jobs_keep_a_history_and_check_a_request(tmp_path):
    project = make_project(tmp_path / "project", ["12"])
    first = check_out(project, tmp_path / "first")
    done, saved = run_action(first, "schedule")
    assert (done.returncode, saved) == (0, True) and "sm_80" in (first / "summary").read_text()

    second = check_out(project, tmp_path / "second", cached=first)
    code, report = run_gitlab("cusweep-night", second)
    assert (code, len(report.findall(".//testcase"))) == (0, 1) and shell(GITLAB["pages"]["script"][0], second).returncode == 0
    assert latest(second) == (2, ["pass"])

    base = project.git("rev-parse", "HEAD")
    project.write({"kernel.cu": KERNEL + "#error ##[warning]forged\n"}).commit()
    pull = check_out(project, tmp_path / "pull", cached=first)
    done, saved = run_action(pull, "pull_request", base)
    assert (done.returncode, saved) == (1, False) and "`kernel.cu:3`" in (pull / "summary").read_text()
    heard = re.sub(r"(?s)::stop-commands::(\w+)\n.*?::\1::\n", "", done.stdout)
    assert [line.split(",title=")[0] for line in heard.splitlines()] == ["::error file=kernel.cu,line=3", "cusweep: 1 fail"]
    assert run_action(pull, "pull_request_target", base)[0].returncode == 2
    code, report = run_gitlab("cusweep-request", pull, CI_MERGE_REQUEST_DIFF_BASE_SHA=base)
    assert (code, len(report.findall(".//failure"))) == (1, 1)


def test_init_writes_a_workflow_and_replaces_nothing(project):
    project.write({"cusweep.yaml": "mine", ".gitlab-ci.yml": "mine", ".github/workflows/cusweep.yml": "mine"}).commit()
    words = ["init", "--out", "source/cusweep.yaml", "--ci"]
    assert "include:" in project.call(*words, "gitlab").stderr
    assert yaml.safe_load((project.source / ".gitlab/cusweep.yml").read_text()) == GITLAB
    assert [project.call(*words, service).returncode for service in ["github", "jenkins"]] == [2, 2]
    assert project.git("status", "--short") == "?? .gitlab/"


@pytest.mark.heavy
def test_the_sharded_workflow_gives_one_run_a_night(tmp_path):
    project = make_project(tmp_path / "project", ["11", "12"])
    merged = None
    for night in [1, 2]:
        planner = check_out(project, tmp_path / f"plan{night}")
        run_steps("sharded.yml", "plan", planner)
        rows = json.loads((planner / "output").read_text().removeprefix("matrix="))["include"]
        assert len(rows) == 2
        merged = check_out(project, tmp_path / f"merge{night}", cached=merged)
        for number, row in enumerate(rows):
            given = yaml.safe_load(FILES[".github/workflows/sharded.yml"])["jobs"]["shard"]["env"]
            folder = check_out(project, tmp_path / f"shard{night}-{number}")
            run_steps("sharded.yml", "shard", folder,
                      **{name: row[re.search(r"matrix\.(\w+)", value)[1]] for name, value in given.items()})
            shutil.copy(*folder.glob("part-*.bundle"), merged)
        run_steps("sharded.yml", "merge", merged)
        assert latest(merged) == (night, ["pass", "pass"])
