"""Which variables reach a build, and where secrets do not go."""
import json
import os
import sqlite3
import subprocess
import uuid

from bundling import export, plain, records
from gated import QUICK, SLURM
from gpus import USE_GPU, gpus  # noqa: F401
from misbehaving import RAN, mode, outcomes, sweep_cases, write_cases  # noqa: F401
from sweeping import KERNEL, PASS, Project, outcome
from test_slurm_faults import Fake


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


def opened(data):
    """An archive's content, and that of the packs in it."""
    return plain(data) + b"".join(plain(r["data"]) for r in records(data) if r.get("path", "").endswith(".pack"))


def holders(word, *folders):
    files = [path for folder in folders for path in [folder, *folder.rglob("*")] if path.is_file()]
    return [path for path in files
            if word.encode() in (opened if path.suffix in [".pack", ".bundle"] else bytes)(path.read_bytes())]


def said(project, *words, **options):
    done = project.call(*words, **options)
    assert done.stdout or done.returncode == 0, done.stderr
    return done.stdout + done.stderr


def all_that_is_published(project, cell):
    export(project, project.folder / "run.bundle", "--artifacts")
    outputs = [said(project, "results", "--format", form) for form in ["table", "json", "csv", "markdown", "junit"]]
    outputs += [said(project, "report", "--out", "public"), said(project, "log", cell), said(project, "repro", cell, "--script")]
    (project.folder / "public/outputs").write_text("".join(outputs))
    return project.folder / "public", project.folder / "run.bundle"


def test_credentials_in_the_file_reach_the_build_and_nothing_else(project):
    env = {**os.environ, "MY_PASSWORD": "hunter2-passed"}
    project.write({"Makefile": "all:\n\t@sh show $(API_TOKEN) $(DB_SECRET)\n",
                   "show": 'echo "seen $* $HF_TOKEN $MY_PASSWORD" | tr a-z A-Z\ncat ../../job.json ../job.json 2>/dev/null; echo\n'
                           'echo "a.cu:1:1: error: $* $HF_TOKEN $MY_PASSWORD https://me:hunter$((1+1))-own@example.org"\nexit 1'})

    def run(token="hunter2-env"):
        return project.matrix(build={
            "prepare": "echo would fetch 'https://deploy:hunter2-url@example.org/data.tar?token=hunter2-query'",
            "args": ["API_TOKEN=hunter2-arg", "DB_SECRET=qz7"], "pass-env": ["MY_PASSWORD"],
            "env": {"HF_TOKEN": token, "TOKENIZERS_PARALLELISM": "false"}},
            notify="echo told https://me:hunter2-notify@example.org").run("--no-sandbox", env=env)

    first = run()
    cell = first.cell
    assert outcome(cell) == ("fail", "source-error")
    assert cell["evidence"].endswith("error: *** qz7 *** *** https://me:***@example.org")
    log = project.log(cell)
    assert "SEEN HUNTER2-ARG QZ7 HUNTER2-ENV HUNTER2-PASSED" in log and "DB_SECRET=***" in log
    assert "https://${secret.URL_CREDENTIALS}@" in log
    assert "told https://me:***@" in first.stderr and "hunter2" not in first.stderr
    assert "hunter2" not in said(project, "plan", "matrix.json", "--format", "json", env=env)
    assert holders("hunter2", project.state, *all_that_is_published(project, cell["id"])) == []

    assert run().cell["reused_from"] == 1
    file = project.folder / "matrix.json"
    file.write_text(file.read_text().replace("hunter2-env", "hunter2-rotated"))
    assert "HF_TOKEN has changed" in said(project, "gate", "matrix.json", env=env)
    assert run("hunter2-rotated").cell["reused_from"] is None
    shell = said(project, "repro", cell["id"], input="cusweep-build", env=env)
    assert "deploy:hunter2-url@" in shell and "SEEN HUNTER2-ARG QZ7 HUNTER2-ROTATED HUNTER2-PASSED" in shell
    file.write_text(file.read_text().replace("hunter2-url@example.org", "other@example.net"))
    shell = said(project, "repro", cell["id"], input="cusweep-build", env=env)
    assert "https://***@example.org" in shell and "set CUSWEEP_SECRET_URL_CREDENTIALS" in shell and "HUNTER2-ARG" in shell


def test_a_slurm_task_gets_a_credential_that_is_not_in_the_spool(project):
    slurm, spool = Fake(project.folder / "slurm"), project.folder / "spool"
    slurm.hook("before", f'cp -r "$folder" "{spool}"')
    cell = write_cases(project, {"show": "echo $HF_TOKEN | tr a-z A-Z"}, build={"env": {"HF_TOKEN": "hunter2-${matrix.case}"}},
                       slurm=QUICK).run(*SLURM, env=slurm.env).cell
    assert "\nHUNTER2-SHOW\n" in project.log(cell)
    assert holders("${secret.HF_TOKEN}show", spool) and holders("hunter2", spool, project.state) == []


def test_a_mistake_in_the_file_is_quoted_without_its_password(project):
    for build in [{"packages": [f"https://me:{'hunter2' * 20}@example.org/a.conda"]}, {"timeout": "TOKEN=hunter2"}]:
        done = project.matrix(install=False, build=build).call("plan", "matrix.json")
        assert done.returncode == 2 and "hunter2" not in done.stderr


def test_a_compiled_token_is_neither_cached_nor_kept_and_the_check_has_it(project, gpus):
    project.write({"kernel.cu": KERNEL + 'extern const char token[] = API_TOKEN;'}).matrix(
        {"gencode": ["sm_90"]}, build={"command": "nvcc -c kernel.cu -DAPI_TOKEN='\"hunter2-compiled\"'",
                                       "env": {"HF_TOKEN": "hunter2-env"}, "secrets": ["DEPLOY"]},
        check={"gpu": USE_GPU + 'echo $HF_TOKEN ${DEPLOY:?}; test ! -e own.json; grep -q "hunte[r]2-compiled" kernel.o; echo $HF_TOKEN | grep -q "r2-env"'})
    project.write({"own.json": (project.folder / "matrix.json").read_text()})
    home = {**os.environ, "DEPLOY": "hunter2-listed"}
    assert outcome(project.run(env=gpus(env=home)).cell) == PASS
    bundle = export(project, project.folder / "run.bundle", "--artifacts")
    memos = [path for path in project.state.glob("cache/*/*") if path.stat().st_size]
    assert not any(b"hunter2" in subprocess.check_output(["zstd", "-dc", path]) for path in memos)

    host = Project(project.folder / "host")

    def check(**values):
        done = host.call("check", str(bundle), "--out", "checked.bundle", "--format", "json", env={**gpus(90), **values})
        return json.loads(done.stdout)["cells"][0]

    lacking = check()
    assert lacking["verdict"] == "error" and "CUSWEEP_SECRET_HF_TOKEN, CUSWEEP_SECRET_DEPLOY, CUSWEEP_SECRET_API_TOKEN" in lacking["advice"]
    assert outcome(check(CUSWEEP_SECRET_HF_TOKEN="hunter2-env", CUSWEEP_SECRET_API_TOKEN="hunter2-compiled",
                         CUSWEEP_SECRET_DEPLOY="hunter2-there")) == PASS
    cell = project.run(env=gpus(90, env=home)).cell
    assert (outcome(cell), cell["stage"], cell["reused_from"]) == (PASS, "gpu", 1)
    assert holders("hunter2", project.state, bundle, host.folder) == []


def test_what_an_earlier_release_stored_stays_and_is_not_published(project):
    cell = write_cases(project, {"fails": "exit 1"}).run().cell
    kept = project.state / "logs/1/run.json"
    recipe = json.loads(kept.read_text())
    recipe["build"]["env"] = ["HF_TOKEN=hunter2-env"]
    kept.write_text(json.dumps(recipe))
    old = "cusweep: prepare: sh -ec 'get --password hunter2-arg'\nhunter2-arg hunter2-env https://me:hunter2@example.org\n"
    (project.state / cell["log"]).unlink()
    (project.state / cell["log"]).write_text(old)
    with sqlite3.connect(project.state / "results.db") as database:
        database.execute("UPDATE cells SET evidence = 'bad hunter2-env', notes = '[\"see https://me:hunter2@h\"]'")
    database.close()

    assert holders("hunter2", *all_that_is_published(project, cell["id"])) == []
    assert project.results().cell["evidence"] == "bad ***"
    assert project.log(cell) == old and holders("bad hunter2-env", project.state)
