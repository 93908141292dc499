"""pip's torch from an index on loopback, and the wheels that a sweep ships."""
import functools
import http.server
import os
import subprocess
import threading
import zipfile

import pytest
from sweeping import PASS, need_conda, outcome
from test_torch import AXES, shelved_python, small

# The real torch of conda-forge under another version. Its libraries are too large to copy.
FORWARD = """import ctypes, os, sys
for _name in ["libtorch_global_deps.so", "libtorch.so"]:
    ctypes.CDLL({home!r} + "/../../../" + _name)
_own = os.path.dirname(__file__)
__path__, __file__ = [_own, {home!r}], {home!r} + "/__init__.py"
sys.path.append(os.path.dirname({home!r}))
exec(compile(open(__file__).read(), __file__, "exec"))
"""


def add_wheel(index, name, version, files, tag="py3-none-any", requires=()):
    path = index / name / f"{name}-{version}-{tag}.whl"
    path.parent.mkdir(parents=True, exist_ok=True)
    about = {"METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n" + "".join(f"Requires-Dist: {each}\n" for each in requires),
             "WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n"}
    files = {**files, **{f"{name}-{version}.dist-info/{key}": text for key, text in about.items()}}
    record = f"{name}-{version}.dist-info/RECORD"
    with zipfile.ZipFile(path, "w") as wheel:
        for key, text in {**files, record: "".join(f"{key},,\n" for key in [*files, record])}.items():
            wheel.writestr(key, text)


def add_torch(index, python, version):
    (home,) = {path.resolve() for path in python.parents[1].glob("lib/python3.*/site-packages/torch")}
    tag = "cp" + home.parents[1].name.removeprefix("python").replace(".", "")
    own = (home / "version.py").read_text() + f"\n__version__ = {version!r}\n"
    add_wheel(index, "torch", version, {"torch/__init__.py": FORWARD.format(home=str(home)), "torch/version.py": own},
              tag=f"{tag}-none-any")


class Quiet(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture
def served(tmp_path):
    (tmp_path / "served").mkdir()
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Quiet, directory=tmp_path / "served")) as server:
        threading.Thread(target=server.serve_forever).start()
        yield tmp_path / "served", f"127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.heavy
def test_pips_torch_builds_a_wheel_that_pip_installs(project, served, tmp_path):
    need_conda()
    index, host = served
    python = shelved_python(project)
    add_torch(index / "whl/cu129", python, "2.10.0+cu129")
    add_torch(index / "whl/nightly/cu128", python, "2.11.0.dev20260101+cu128")
    add_torch(index / "whl/nightly/cu129", python, "2.11.0.dev20250101+cu129")
    add_wheel(index / "whl", "helper", "1", {"helper.py": ""}, requires=["torch"])
    env = {**os.environ, "UV_DEFAULT_INDEX": f"http://{host}/none", "UV_CACHE_DIR": str(tmp_path / "uv"),
           "UV_PYTHON_INSTALL_MIRROR": f"http://{host}/none"}
    small(project).write({"setup.py": "import helper\n" + (project.source / "setup.py").read_text()})
    project.matrix({**AXES, "torch": ["2.10.0+cu129", "nightly", "2.4.0+cu129"]},
                   build={"keep": ["wheel"], "pip": ["helper>=1"]}, toolchains={"torch-index": f"http://me:hunter2hunter2@{host}/whl"})
    shelf = python.parents[2]
    before = set(shelf.glob("*-pip*"))
    try:
        run = project.run(env=env)
        release, nightly, absent = run.cells.values()
        assert [outcome(cell) for cell in [release, nightly, absent]] == [PASS, PASS, ("error", "toolchain-unavailable")]
        assert (release["id"], release["resolved"]["torch"]) == ("gcc12-cuda12.9-sm_80-torch2.10.0+cu129", "2.10.0+cu129")
        assert nightly["resolved"]["torch"] == "2.11.0.dev20260101+cu128" and "has no wheel of it" in absent["evidence"]
        assert subprocess.run(["grep", "-r", "hunter2", project.state, "--exclude-dir=mirrors"]).returncode == 1
        assert project.run("--only", "torch>2.10", env=env).cells[nightly["id"]]["reused_from"] == 1
    finally:
        subprocess.run(["rm", "-rf", *set(shelf.glob("*-pip*")) - before], check=True)

    done = project.call("artifacts", "--run", "1", "--out", index / "dist", "--index")
    assert done.returncode == 0, done.stderr
    for cell in [release, nightly]:
        target = tmp_path / cell["id"]
        subprocess.run([python, "-m", "pip", "--isolated", "install", "-q", "--no-cache-dir", "--disable-pip-version-check", "--target", target, "ops",
                        "--index-url", f"http://{host}/dist/index/cuda12.9-torch{cell['axes']['torch']}/"], check=True)
        (module,) = target.glob("ops/_C*.so")
        assert subprocess.check_output(["sha256sum", module], text=True).split()[0] == cell["files"][0]["sha256"]


@pytest.mark.heavy
def test_each_target_has_an_index_unless_one_wheel_serves_them_all(project):
    need_conda()
    small(project).matrix({**AXES, "gencode": ["sm_80", "sm_80+sm_90"]}, build={"keep": "wheel", "args": ["-q"]})
    narrow, fat = project.run().cells.values()
    assert project.call("artifacts", "--out", "dist", "--index").returncode == 0
    pages = {path.parents[1].name: path.read_text() for path in project.folder.glob("dist/index/*/ops/index.html")}
    assert {name: [cell["kept"][0]["sha256"] in text for cell in [narrow, fat]] for name, text in pages.items()} == {
        "cuda12.9-torch2.10": [False, True], "cuda12.9-torch2.10-sm_80": [True, False], "cuda12.9-torch2.10-sm_80+sm_90": [False, True]}


@pytest.mark.parametrize("keys, said", [
    ({"axes": {"torch": ["2.5.1+cpu"]}}, "2.5.1+cu124 or nightly"),
    ({"build": {"pip": ["--index-url=x"]}}, "is not a name with versions"),
    ({"build": {"pip": ["git+https://me:hunter2hunter2@example.org/x"]}}, "is not a name with versions"),
    ({"build": {"keep": ["../x"]}}, "a pattern under keep"),
    ({"toolchains": {"torch-index": "wheels"}}, "must be the URL"),
])
def test_a_mistake_in_the_file_is_named(project, keys, said):
    done = project.matrix(install=False, **keys).call("plan", "matrix.json")
    assert done.returncode == 2 and said in done.stderr and "hunter2" not in done.stderr
