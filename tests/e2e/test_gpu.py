"""check.gpu. Only the list of GPUs is faked: builds are real, and the checks are real commands."""
import json
import platform
import shutil
import signal

import pytest
from bundling import FORMAT_1, altered, archive, export, plain, records
from gpus import USE_GPU, gpus  # noqa: F401
from sweeping import KERNEL, MAIN, PASS, Project, Run, need_sandbox, outcome, processes_with, wait_until

BUILD = "nvcc -c kernel.cu"
CHECK = USE_GPU + 'test -s kernel.o; echo "on $CUDA_VISIBLE_DEVICES"; '
# What a check does is up to a file beside the project, so that one build serves for many checks.
STEERED = CHECK + '. "$(cat steer)"'


def prepare(project, targets, check=CHECK, build=BUILD, axes=None, **more):
    return project.write({"kernel.cu": KERNEL, "main.cpp": MAIN}).matrix(
        {"gencode": targets, **(axes or {})}, build={"command": build, **more}, check={"gpu": check})


def stages(run):
    return {cell["axes"]["gencode"]: cell["stage"] for cell in run.cells.values()}


def take(project, path):
    return Run(project.call("import", str(path), "--format", "json"))


@pytest.fixture(scope="module")
def built(tmp_path_factory, gpus):
    """A state with one cell that awaits its check, and its bundle."""
    home = Project(tmp_path_factory.mktemp("built"))
    prepare(home.write({"steer": str(home.folder / "steer.sh")}), ["sm_90"], STEERED)
    assert home.run("--no-sandbox", env=gpus()).cell["notes"][0] == "built, not run"
    export(home, home.folder / "built.bundle", "--artifacts")
    return home


def check(project, built, script, env, *words, bundle=None):
    (built.folder / "steer.sh").write_text(script)
    done = project.call("check", str(bundle or built.folder / "built.bundle"), "--out", "checked", "--format", "json",
                        "--no-sandbox", *words, env=env)
    assert done.stdout, done.stderr
    (cell,) = json.loads(done.stdout)["cells"]
    return done.returncode, cell


def test_each_target_is_checked_once_by_a_gpu_that_loads_it(project, gpus):
    prepare(project, ["sm_80", "sm_90", "compute_80"])
    first = project.run(env=gpus())
    assert (first.code, set(stages(first).values())) == (0, {"build"})
    assert all(outcome(cell) == PASS and "built, not run" in cell["notes"] for cell in first.cells.values())
    assert [cell["built_with"] for cell in first.cells.values()] == [["sm_80"], ["sm_90"], ["compute_80"]]
    assert project.call("gate", "matrix.json", env=gpus()).returncode == 3

    second = project.run(env=gpus(90))
    assert stages(second) == {"sm_80": "build", "sm_90": "gpu", "compute_80": "gpu"}
    assert second.cells["gcc12-cuda12.4-sm_80"]["notes"] == ["built, not run", "check.gpu: Fake 90 (9.0) cannot run sm_80"]
    assert second.cells["gcc12-cuda12.4-compute_80"]["notes"] == ["check.gpu: compute_80 on Fake 90 (9.0), driver for CUDA 13.0"]
    assert "\non GPU-" in project.log(second.cells["gcc12-cuda12.4-sm_90"])

    third = project.run(env=gpus(90, 86))
    assert set(stages(third).values()) == {"gpu"} and third.stderr.count("[gpu]") == 1
    shutil.rmtree(project.state / "artifacts")
    fourth = project.run(env=gpus(90, 86))
    assert set(stages(fourth).values()) == {"gpu"} and "[gpu]" not in fourth.stderr
    assert [run.document["effort"]["builds"] for run in (second, third, fourth)] == [0, 0, 0]
    assert project.call("gate", "matrix.json", env=gpus()).returncode == 0


def test_code_that_the_gpu_would_pass_over_is_not_vouched_for(project, gpus):
    prepare(project, ["compute_80"], build=BUILD + " -gencode arch=compute_80,code=compute_80 -gencode arch=compute_90,code=sm_90")
    cell = project.run(env=gpus(90)).cell
    assert cell["stage"] == "build" and "may load sm_90, which the project also builds, instead of compute_80" in cell["notes"][1]

    shutil.rmtree(project.state / "artifacts")
    old = project.run(env=gpus(80, driver=12030))
    assert (outcome(old.cell), old.code, old.cell["reused_from"]) == (("error", "driver-too-old"), 3, None)
    assert old.cell["evidence"] == "compute_80 needs a driver for CUDA 12.4, and this one is for CUDA 12.3"
    cell = project.run(env=gpus(80, driver=12040)).cell
    assert (outcome(cell), cell["stage"]) == (PASS, "gpu")


@pytest.mark.parametrize("script, code, expected", [
    ("true", 0, PASS),
    ("echo 'off by 0.3'; false", 1, ("fail", "check-failed")),
    ("echo 'CUDA error: no kernel image is available for execution on the device'; false", 1, ("fail", "no-kernel-image")),
    ("echo 'CUDA error: the provided PTX was compiled with an unsupported toolchain.'; false", 3, ("error", "driver-too-old")),
    ("no-such-tester", 3, ("error", "tool-missing")),
    ("echo \"ModuleNotFoundError: No module named 'pytest'\"; false", 3, ("error", "tool-missing")),
    ("echo \"./app: /lib/libc.so.6: version \\`GLIBC_2.38' not found (required by ./app)\"; false", 3, ("error", "toolchain-unavailable")),
    ("kill -9 $$", 3, ("error", "out-of-memory")),
])
def test_what_a_check_comes_to(project, built, gpus, script, code, expected):
    exited, cell = check(project, built, script, gpus(90))
    assert (exited, outcome(cell), cell["stage"]) == (code, expected, "gpu")
    assert outcome(take(project, "checked").cell) == expected


def test_without_a_fitting_gpu_check_has_no_answer(project, built, gpus):
    for env, words in [(gpus(), "the driver shows no GPU"), (gpus(100), "cannot run sm_90")]:
        code, cell = check(project, built, "false", env)
        assert (code, outcome(cell), cell["stage"]) == (3, PASS, "build") and words in cell["notes"][1]
    assert "has no build that awaits check.gpu" in project.call("check", "checked").stderr


def test_build_here_and_check_there(project, gpus):
    need_sandbox()
    library = "nvcc -cudart shared -shared -Xcompiler -fPIC kernel.cu -o lib/libk.so"
    prepare(project, ["sm_90"], USE_GPU + "./test.sh; test -L same; test $GREETING = hello",
            f"mkdir lib; {library}; g++ main.cpp -Llib -lk -Wl,-rpath,$PWD/lib -o app; ln -s $PWD/app same; "
            'echo "$PWD/same" >test.sh; chmod +x test.sh; echo "key=$TOKEN" >cache.txt; echo "$TOKEN"',
            env={"GREETING": "hello"}, secrets=["TOKEN"])
    env = {**gpus(), "TOKEN": "sesame-4711"}
    assert "cache.txt was not kept for check.gpu: it holds a secret" in project.run(env=env).cell["notes"]
    bundle = export(project, project.folder / "b", "--artifacts")
    carried = {record["path"]: record["data"] for record in records(bundle.read_bytes()) if "data" in record}
    assert [name.split("/")[2] for name in carried if name.startswith("libraries/")] == ["libcudart.so.12"]
    assert b"sesame" not in plain(bundle.read_bytes()) + plain(carried["artifacts/1/gcc12-cuda12.4-sm_90.pack"])

    host = Project(project.folder / "host")
    assert host.call("check", str(bundle), "--out", "sandboxed", env=gpus(90)).returncode == 0
    done = host.call("check", str(bundle), "--no-sandbox", env=gpus(90))
    assert done.returncode == 0 and "running the bundle's command: " in done.stderr and not host.state.exists()

    back = take(project, bundle)
    assert (back.document["run"], back.document["imported"], back.cell["stage"]) == (1, False, "gpu")
    assert "the check passed" in project.log(back.cell)
    assert "nothing new" in take(project, bundle).stderr
    night = project.run(env=env)
    assert (night.cell["stage"], night.cell["reused_from"]) == ("gpu", 1)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the fixture was built for x86_64")
def test_the_build_in_a_bundle_of_format_1_can_be_checked(project, gpus):
    done = project.call("check", str(FORMAT_1), "--out", "checked", env=gpus(90))
    assert (done.returncode, done.stdout) == (0, "1 pass, 0 fail, 0 error, 0 not run\n"), done.stderr
    assert stages(take(project, "checked"))["sm_90"] == "gpu"


def test_a_failure_on_any_host_outranks_a_pass(project, built, gpus):
    for name, script in [("good", "true"), ("bad", "false")]:
        check(project, built, script, gpus(90))
        (project.folder / "checked").rename(project.folder / name)
    for order in (["good", "bad"], ["bad", "good"]):
        state = Project(project.folder / "-".join(order))
        runs = [take(state, project.folder / name) for name in [built.folder / "built.bundle", *order]]
        assert (runs[-1].document["run"], outcome(runs[-1].cell)) == (1, ("fail", "check-failed"))


def test_a_check_of_another_build_does_not_count(project, built, gpus):
    check(project, built, "true", gpus(90))
    other = altered(project.folder / "checked", project.folder / "other", lambda found: found[1]["files"][0].update(sha256="0"))
    assert take(built, other).cell["stage"] == "build"


def test_one_check_on_a_gpu_at_a_time_and_a_signal_ends_it(project, built, gpus):
    busy, go = project.folder / "busy", project.folder / "go"
    (built.folder / "steer.sh").write_text(f"mkdir {busy}; sh -c 'until test -e {go}; do sleep 0.05; done'; rmdir {busy}")
    words = ["check", str(built.folder / "built.bundle"), "--no-sandbox", "--out"]
    scratch = project.folder / "tmp"
    scratch.mkdir()
    env = {**gpus(90), "TMPDIR": str(scratch)}

    stopped = project.start(*words, "0", env=env)
    wait_until(busy.exists, "the check runs")
    stopped.send_signal(signal.SIGINT)
    stopped.communicate()
    assert stopped.returncode == 130 and not list(scratch.iterdir())
    wait_until(lambda: not processes_with(str(go)), "the check has ended")
    busy.rmdir()

    both = [project.start(*words, name, env=env) for name in "12"]
    wait_until(lambda: any("waiting for Fake 90" in log.read_text() for log in scratch.glob("*/logs/0/check-gpu-0.log")),
               "one waits for the other")
    go.touch()
    assert [(process.communicate()[0], process.returncode) for process in both] == [("1 pass, 0 fail, 0 error, 0 not run\n", 0)] * 2


@pytest.mark.heavy
def test_a_sweep_that_is_stopped_in_its_checks_resumes(project, gpus):
    began, go = project.folder / "began", project.folder / "go"
    # A path that the matrix file names is an input, and the run would not be resumed once that has changed.
    project.write({"wait.sh": f"touch {began}; until test -e {go}; do sleep 0.05; done"})
    prepare(project, ["sm_90"], CHECK + "sh wait.sh")
    process = project.start("run", "matrix.json", "--no-sandbox", "--isolate", env=gpus(90))
    wait_until(began.exists, "the check runs")
    process.terminate()
    assert "the same command resumes run 1" in process.communicate()[1] and process.returncode == 143
    assert not project.results().document["finished_at"]
    go.touch()
    run = project.run("--no-sandbox", "--isolate", env=gpus(90))
    assert (run.document["run"], len(run.document["builds"]), run.cell["stage"]) == (1, 1, "gpu")
    assert run.document["finished_at"]


def with_pack(built, out, change):
    def repack(found):
        (pack,) = [record for record in found if record.get("path", "").endswith(".pack")]
        inner = records(pack["data"])
        change(inner)
        pack["data"] = archive(inner, "pack")

    return altered(built.folder / "built.bundle", out, repack)


def test_a_hostile_pack_reaches_nothing_outside(project, built, gpus):
    outside = project.folder / "outside"
    outside.mkdir()
    for entries in ([{"path": str(outside / "x"), "data": b""}],
                    [{"path": "src/" + "../" * 20 + str(outside / "x")[1:], "data": b""}],
                    [{"path": "src/door", "link": str(outside)}, {"path": "src/door/x", "data": b""}],
                    [{"path": "site", "link": "src"}]):
        bundle = with_pack(built, project.folder / "hostile", lambda inner: inner.extend(entries))
        code, cell = check(project, built, "true", gpus(90), bundle=bundle)
        assert (code, cell["verdict"]) == (3, "error") and "is damaged" in cell["evidence"]
    assert not list(outside.iterdir())

    def pry(inner):
        (outside / "private").write_text("mine")
        inner[0]["libraries"] = [str(outside / "private")]
        inner[0]["order"]["build"].update(pass_env=["MINE"], secrets=["MINE"])
        inner.append({"path": "src/door", "link": str(outside)})

    bundle = with_pack(built, project.folder / "prying", pry)
    assert check(project, built, 'test -z "$MINE"; test ! -e door', {**gpus(90), "MINE": "my-secret"}, bundle=bundle)[0] == 0
    check(project, built, "true", gpus(), "--artifacts", bundle=bundle)
    assert not any(record.get("data") == b"mine" for record in records((project.folder / "checked").read_bytes()))


def test_a_torch_extension_needs_its_python_and_torch(project, built, gpus):
    def extension(inner):
        inner[0]["order"]["tools"]["torch"] = {"kind": "torch", "version": "1.2.3", "python": "3.4.5", "cuda": "12.4"}

    code, cell = check(project, built, "true", gpus(90), bundle=with_pack(built, project.folder / "torch", extension))
    assert (code, cell["stage"]) == (3, "build")
    assert "it needs Python 3.4 with torch 1.2 for CUDA 12, and PATH has " in cell["notes"][1]
