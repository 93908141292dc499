"""Toolchains in an image. The heavy tests use real Podman; see imaging.py for the image."""
import os
import shutil
import signal
import subprocess
import uuid

import pytest
from imaging import IMAGE, NOBODY, Engine
from sweeping import BINARY, PASS, ROOT, SOURCES, Project, Run, outcome, path_without, processes_with, wait_until

UNAVAILABLE = ("error", "toolchain-unavailable")


@pytest.fixture(scope="module")
def engine():
    made = Engine()
    try:
        made.assemble()
        yield made
    finally:
        made.close()


def in_image(project, axes=None, image=IMAGE, **keys):
    return project.matrix({"gcc": ["7"], **(axes or {})}, install=False,
                          **{"toolchains": {"cuda": {"12.4": {"image": image}}}, **keys})


def test_without_an_engine_its_cells_are_errors(project):
    env = {**os.environ, "PATH": path_without(project.folder / "bin", "podman", "docker"), "CUSWEEP_ENGINE": ""}
    cell = in_image(project.write(SOURCES), build={"command": "true"}).run(env=env).cell
    assert outcome(cell) == UNAVAILABLE
    assert "neither Podman nor Docker" in cell["evidence"] and "Install Podman or Docker" in cell["advice"]


def test_doctor_names_the_engines_and_slurm(project):
    path = path_without(project.folder / "bin", "podman", "docker", "sbatch")
    said = project.call("doctor", env={**os.environ, "PATH": path, "CUSWEEP_ENGINE": ""}).stdout
    assert "LACKING  containers  neither Podman nor Docker" in said and "LACKING  slurm " in said


@pytest.mark.parametrize("name", ["--privileged", "-v/:/host", "a b", "a;b", "$(id)", "a\nb", ""])
def test_only_a_name_is_taken_for_an_image(project, name):
    done = in_image(project, image=name).call("plan", "matrix.json")
    assert done.returncode == 2 and "matrix.json:1:" in done.stderr


@pytest.mark.heavy
def test_the_example_is_proved_refused_and_failed_in_an_old_image(tmp_path, engine):
    project = Project(tmp_path / 'a "b", c:d')
    in_image(project, {"gencode": ["sm_52", "sm_60", "sm_80", "sm_120"]}, check={"load": "./tally; /lib64/libc.so.6"},
             source={"url": str(ROOT / "matrices" / "tally")})
    run = project.run(env=engine.env)
    assert list(run.outcomes.values()) == [("fail", "arch-feature-missing"), PASS, PASS,
                                           ("unsupported", "arch-unsupported")]
    cell = run.cells["gcc7-cuda12.4-sm_80"]
    assert (cell["basis"], cell["stage"], cell["artifacts"]) == ("built", "load", ["tally"])
    assert cell["resolved"]["gcc"].startswith("7.") and "release version 2.17" in project.log(cell)
    assert tuple(map(int, cell["files"][0]["glibc"].split("."))) <= (2, 17)
    assert engine.containers() == []
    assert "ok       containers  " + shutil.which("podman") in project.call("doctor", env=engine.env).stdout


@pytest.mark.heavy
def test_cells_are_reused_until_the_name_stands_for_another_image(project, engine):
    name = "localhost/cusweep-test:moving"
    engine.call("tag", IMAGE, name)
    # By its path, nvcc would know nothing of the cell's target.
    in_image(project.write(SOURCES), image=name, build={"command": "/usr/local/cuda/bin/nvcc -c kernel.cu"})
    first, second = project.run(env=engine.env).cell, project.run(env=engine.env).cell
    assert (outcome(first), first["reused_from"], outcome(second), second["reused_from"]) == (PASS, None, PASS, 1)

    engine.call("create", "--name", "draft", IMAGE, "true")
    engine.call("commit", "--quiet", "--change", "ENV NEWER=yes", "draft", name)
    engine.call("rm", "draft")
    third = project.run(env=engine.env).cell
    assert (outcome(third), third["reused_from"]) == (PASS, None)
    assert third["fingerprints"]["cuda"] != first["fingerprints"]["cuda"]


@pytest.mark.heavy
def test_an_old_cmake_builds_and_the_compiler_cache_serves(project, engine):
    lists = "cmake_minimum_required(VERSION 3.0)\nproject(p CXX)\nfind_package(CUDA REQUIRED)\n" \
            "cuda_add_executable(app kernel.cu main.cpp)\ntarget_link_libraries(app rt)\n"
    in_image(project.write({**SOURCES, "CMakeLists.txt": lists}))
    assert outcome(project.run(env=engine.env).cell) == PASS
    run = project.touch().run(env=engine.env)
    (build,) = run.document["builds"]
    assert outcome(run.cell) == PASS and build["cache_hits"] == 1 and build["cpu_s"] > 0.5


@pytest.mark.heavy
def test_what_a_build_sees(project, engine):
    (project.folder / "shown").write_text("a shown file\n")
    script = f"""
        echo "interfaces: $(cut -d: -f1 -s /proc/net/dev | xargs)"; env; cat {project.folder}/shown; echo $TOKEN
        test ! -e {project.state}/results.db
        test -d "$(cat .git/objects/info/alternates)"
        if touch /bin/new || touch {project.folder}/new || chown 1 kernel.cu; then exit 1; fi"""
    project.write(SOURCES).commit()
    in_image(project, build={"command": script, "secrets": ["TOKEN"], "show": ["."]})
    env = {**engine.env, "TOKEN": "a-secret-value", "http_proxy": "unlisted", "LD_LIBRARY_PATH": "/unlisted"}
    cell = project.run(env=env).cell
    log = project.log(cell)
    assert outcome(cell) == ("unproven", "no-device-code")
    assert "interfaces: lo\n" in log and "FROM_THE_IMAGE=yes" in log and "a shown file" in log and "\nTOKEN=" in log
    assert "unlisted" not in log and "a-secret-value" not in log and ".carried" not in log


@pytest.mark.heavy
def test_what_is_lacking_is_named(project, engine):
    pins = {"cuda": {"12.4": {"image": IMAGE}, "9.0": {"image": "localhost/cusweep-test:absent"}},
            "gcc": {"6": {"image": "localhost/cusweep-test:other"}}}
    in_image(project.write(SOURCES), {"gcc": ["4.8", "6"], "cuda": ["12.4", "9.0"]}, toolchains=pins,
             build={"command": "true"})
    run = project.run(env=engine.env)
    assert set(run.outcomes.values()) == {UNAVAILABLE} and run.code == 3
    lacking = run.cells["gcc4.8-cuda12.4-sm_80"]
    assert f"the image {IMAGE} has only gcc 7." in lacking["evidence"] and "exclude: [{gcc: 4.8}]" in lacking["advice"]
    assert f"but this cell is built in {IMAGE}" in run.cells["gcc6-cuda12.4-sm_80"]["evidence"]
    assert "`podman pull localhost/cusweep-test:absent`" in run.cells["gcc6-cuda9.0-sm_80"]["evidence"]

    cell = in_image(project, build={"command": "true", "packages": ["libcublas-dev"]}).run(env=engine.env).cell
    assert outcome(cell) == UNAVAILABLE and "Install them in the image" in cell["advice"]

    cell = in_image(project, build={"recipe": "torch"}).run(env=engine.env).cell
    assert outcome(cell) == UNAVAILABLE and f"the image {IMAGE} has no working torch" in cell["evidence"]

    run = project.run(matrix=str(ROOT / "matrices" / "cuda8-9.yaml"), env=engine.env)
    assert list(run.outcomes.values()) == [UNAVAILABLE] * 18
    assert "no image localhost/cusweep-cuda:8.0" in run.cells["gcc4.8-cuda8.0-sm_60"]["evidence"]


@pytest.mark.heavy
def test_an_engine_that_breaks_is_no_failure_of_the_project(project, engine):
    in_image(project.write(SOURCES), build={"command": "true"}).run(env=engine.env)
    broken = project.folder / "broken.conf"
    broken.write_text((engine.folder / "CONTAINERS_CONF").read_text() + '[engine.runtimes]\nrunc = ["/bin/false"]\n')
    cell = project.run("--rebuild", env={**engine.env, "CONTAINERS_CONF": str(broken)}).cell
    assert outcome(cell) == UNAVAILABLE and "podman could not run a container" in cell["evidence"]


@pytest.mark.heavy
def test_repro_builds_in_the_image_too(project, engine):
    in_image(project.write(SOURCES), build={"command": "nvcc -c kernel.cu"}, check={"load": "echo got $FROM_THE_IMAGE"})
    cell = project.run(env=engine.env).cell["id"]
    done = project.call("repro", cell, env=engine.env, input="cusweep-build && test -e kernel.o && exit 7\n")
    assert done.returncode == 7 and "got yes" in done.stdout

    (project.folder / "repro.sh").write_text(project.call("repro", cell, "--script").stdout)
    done = subprocess.run(["sh", "repro.sh", "by-script"], cwd=project.folder, env=engine.env, capture_output=True,
                          text=True)
    assert done.returncode == 0 and "got yes" in done.stdout
    assert engine.containers() == []


@pytest.mark.heavy
def test_an_ordinary_user_builds_in_a_rootless_engine(engine):
    if subprocess.run(["unshare", "--map-root-user", "--mount", "true"], cwd="/", **NOBODY).returncode != 0:
        pytest.skip("needs user namespaces")
    own = Engine(rootless=True)
    try:
        own.copy_image(engine)
        project = in_image(Project(own.folder / "project").write(SOURCES), build={"command": "nvcc -c kernel.cu"})
        os.chown(project.folder, NOBODY["user"], NOBODY["group"])
        run = Run(subprocess.run([shutil.copy(BINARY, own.folder), "run", "matrix.json", "--format", "json"],
                                 cwd=project.folder, capture_output=True, text=True, **own.options))
        assert outcome(run.cell) == PASS and own.containers() == []
        assert list(project.state.glob("work/*/*")) == []
    finally:
        own.close()


def stubborn(mark):
    """A build that ignores signals, and leaves a daemon."""
    return f"trap '' TERM INT HUP; setsid sh -c 'sleep 600; : {mark}' & echo begun; sleep 600; : {mark}"


@pytest.mark.heavy
def test_a_time_out_leaves_no_container(project, engine):
    mark = uuid.uuid4().hex
    cell = in_image(project.write(SOURCES), build={"command": stubborn(mark), "timeout": "3s"}).run(env=engine.env).cell
    assert outcome(cell) == ("error", "timeout")
    assert engine.containers() == [] and processes_with(mark) == []


@pytest.mark.heavy
@pytest.mark.parametrize("victim, how", [("scheduler", signal.SIGINT), ("scheduler", signal.SIGKILL),
                                         ("job", signal.SIGKILL)])
def test_an_interruption_leaves_no_container(project, engine, victim, how):
    mark = uuid.uuid4().hex
    sweep = in_image(project.write(SOURCES), build={"command": stubborn(mark)}).start("run", "matrix.json", env=engine.env)
    wait_until(lambda: any("\nbegun" in log.read_text() for log in project.state.glob("logs/1/*.log")), "it builds")
    assert len(engine.containers()) == 1
    with open(f"/proc/{sweep.pid}/task/{sweep.pid}/children") as children:
        os.kill(sweep.pid if victim == "scheduler" else int(children.read().split()[0]), how)
    sweep.communicate()
    wait_until(lambda: engine.containers() == [] and processes_with(mark) == [], "the container is gone")
    assert project.results().cell["verdict"] == ("pending" if victim == "scheduler" else "error")


@pytest.mark.heavy
def test_dockers_client_serves_too(project, engine):
    """No Docker daemon is started: the client talks to this test's Podman."""
    if not shutil.which("docker"):
        pytest.skip("needs Docker's client")
    socket = engine.folder / "api.sock"
    service = subprocess.Popen(["podman", "system", "service", "--time", "0", f"unix://{socket}"], env=engine.env)
    try:
        wait_until(socket.exists, "the service listens")
        env = {**engine.env, "CUSWEEP_ENGINE": "docker", "DOCKER_HOST": f"unix://{socket}",
               "DOCKER_CONFIG": str(project.folder), "DOCKER_CONTEXT": ""}
        cell = in_image(project.write(SOURCES), build={"command": "nvcc -c kernel.cu"}).run(env=env).cell
        assert outcome(cell) == PASS
        wait_until(lambda: engine.containers() == [], "the container is gone")
    finally:
        service.terminate()
        service.wait()
