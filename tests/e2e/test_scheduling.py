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
from sweeping import BINARY, KERNEL, ROOT, Project, need_conda, need_sandbox, toolchain

# By the place that each one's first line says to copy it to.
FILES = {text.split()[3] if text.startswith("# Copy to ") else path.name: text
         for path in (ROOT / "packaging/scheduling").iterdir() for text in [path.read_text()]}
UNITS = {pathlib.Path(name).name: text for name, text in FILES.items() if "systemd" in name}
GITLAB = yaml.safe_load(FILES[".gitlab-ci.yml"])
CACHED = [".cusweep/results.db*", ".cusweep/logs"]


def actionlint():
    """From PATH, or else from conda-forge, once."""
    prefix = pathlib.Path(os.environ.get("XDG_CACHE_HOME", pathlib.Path.home() / ".cache")) / "cusweep-tests/actionlint"
    program = shutil.which("actionlint") or prefix / "bin/actionlint"
    if not os.path.exists(program):
        need_conda()
        tool = next(filter(None, map(shutil.which, ["micromamba", "mamba", "conda"])))
        shutil.rmtree(prefix, ignore_errors=True)
        subprocess.run([tool, "create", "-qy", "-p", prefix, "--override-channels", "-c", "conda-forge", "actionlint"],
                       check=True)
    return program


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
    project = Project(folder).write({"kernel.cu": KERNEL, "nightly.yaml": yaml.safe_dump(matrix), ".gitignore": "*.log"})
    project.commit()
    return project


def latest(folder):
    document = json.loads(shell("cusweep results --format json", folder).stdout)
    return document["run"], [cell["verdict"] for cell in document["cells"]]


def test_the_manual_links_to_each_recipe():
    linked = re.findall(r"\(\.\./packaging/scheduling/(.+?)\)", (ROOT / "docs/nightly.md").read_text())
    assert set(linked) == {pathlib.Path(name).name.lstrip(".") for name in FILES} and len(FILES) == 7


def test_no_cache_holds_the_source_or_what_was_built():
    steps = [step for name, text in FILES.items() if "workflows" in name
             for job in yaml.safe_load(text)["jobs"].values() for step in job["steps"]]
    paths = [step["with"]["path"].split() for step in steps if "actions/cache" in step.get("uses", "")]
    assert [*paths, GITLAB["sweep"]["cache"]["paths"]] == [CACHED] * 5


def test_gitlab_ends_the_sweep_in_time_to_save_it():
    job = GITLAB["sweep"]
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
    (tmp_path / ".git").mkdir()
    for name, text in FILES.items():
        if name.startswith(".github"):
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
    done = subprocess.run([actionlint(), "-verbose"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0 and "0 errors in 2 files" in done.stderr, done.stdout + done.stderr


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


@pytest.mark.heavy
def test_the_github_and_gitlab_jobs_keep_a_history(tmp_path):
    project = make_project(tmp_path / "project", ["12"])
    first = check_out(project, tmp_path / "first")
    run_steps("nightly.yml", "sweep", first)
    assert "sm_80" in (first / "summary").read_text()

    second = check_out(project, tmp_path / "second", cached=first)
    for line in GITLAB["sweep"]["script"] + GITLAB["sweep"]["after_script"] + GITLAB["pages"]["script"]:
        done = shell(line, second)
        assert done.returncode == 0, done.stderr
    report = xml.etree.ElementTree.parse(second / GITLAB["sweep"]["artifacts"]["reports"]["junit"])
    assert len(report.findall(".//testcase")) == 1
    assert latest(second) == (2, ["pass"])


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
