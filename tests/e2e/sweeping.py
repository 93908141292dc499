"""Drives the real cusweep, as a user does, on little projects that the tests write."""
import functools
import json
import os
import pathlib
import shutil
import subprocess
import time

import jsonschema
import pytest

ROOT = pathlib.Path(__file__).resolve().parents[2]
BINARY = os.environ.get("CUSWEEP", str(ROOT / "build-test" / "cusweep"))
# New each day, and the same for all of a suite's processes; conftest.py prints it.
SEED = int(os.environ.setdefault("CUSWEEP_SEED", time.strftime("%Y%m%d")))
RESULTS_SCHEMA = json.loads((ROOT / "schemas" / "results.schema.json").read_text())

KERNEL = "__global__ void fill(float *x) { x[threadIdx.x] = 1; }\nvoid launch(float *x) { fill<<<1, 1>>>(x); }\n"
MAIN = "void launch(float *);\nint main(int argc, char **) { if (argc > 5) launch(nullptr); }\n"
SOURCES = {"kernel.cu": KERNEL, "main.cpp": MAIN}
PLAIN_BUILD = "nvcc kernel.cu main.cpp -o app"
# CUDA 12.9 refuses gcc 15, and does not know the built-ins that its library would use.
ALLOW_GCC_15 = "-allow-unsupported-compiler -D_GLIBCXX_DO_NOT_USE_BUILTIN_TRAITS"


def has_conda():
    return any(map(shutil.which, ["micromamba", "mamba", "conda"]))


def need_conda():
    if not has_conda():
        pytest.skip("needs micromamba, mamba or conda")


@functools.lru_cache(maxsize=None)
def toolchain(name):
    """The program of a toolchain such as gcc-12, which is installed if need be."""
    done = subprocess.run([BINARY, "toolchains", "install", name], capture_output=True, text=True)
    if done.returncode != 0 and not has_conda():
        pytest.skip(f"needs {name}, or micromamba, mamba or conda to install it")
    assert done.returncode == 0, done.stderr
    return done.stdout.strip().split("): ", 1)[1]


def conda_program(name):
    """From PATH, or else from conda-forge, once."""
    prefix = pathlib.Path(os.environ.get("XDG_CACHE_HOME", pathlib.Path.home() / ".cache")) / "cusweep-tests" / name
    program = shutil.which(name) or prefix / "bin" / name
    if not os.path.exists(program):
        need_conda()
        tool = next(filter(None, map(shutil.which, ["micromamba", "mamba", "conda"])))
        shutil.rmtree(prefix, ignore_errors=True)
        subprocess.run([tool, "create", "-qy", "-p", prefix, "--override-channels", "-c", "conda-forge", name], check=True)
    return program


@functools.lru_cache(maxsize=None)
def lack_of_sandbox():
    """Why bubblewrap cannot run here, or None."""
    checks = json.loads(subprocess.check_output([BINARY, "doctor", "--format", "json"]))["checks"]
    sandbox = next(check for check in checks if check["name"] == "sandbox")
    return None if sandbox["ok"] else sandbox["detail"].splitlines()[0]


def need_sandbox():
    if lack_of_sandbox():
        pytest.skip(lack_of_sandbox())


def without_sandbox(words):
    """The command line with --no-sandbox, if it is one on which cusweep runs a project's code."""
    words = [os.fspath(word) for word in words]
    for at, word in enumerate(words[:-1]):
        runs_code = os.path.basename(word) == "cusweep" and words[at + 1] in ["run", "bisect", "check", "repro"]
        if runs_code and "--require-sandbox" not in words:
            return [*words[:at + 2], "--no-sandbox", *words[at + 2:]]
    return words


def wait_until(condition, what):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting until {what}"
        time.sleep(0.05)


def processes_with(word):
    found = []
    for pid in filter(str.isdigit, os.listdir("/proc")):
        try:
            if word.encode() in pathlib.Path("/proc", pid, "cmdline").read_bytes():
                found.append(pid)
        except OSError:
            pass
    return found


def path_without(folder, *programs):
    """A PATH that has everything but these programs."""
    folder.mkdir()
    for place in ["/usr/bin", "/bin"]:
        for program in pathlib.Path(place).iterdir():
            if program.name not in programs and not os.path.lexists(folder / program.name):
                (folder / program.name).symlink_to(program)
    return str(folder)


class Run:
    def __init__(self, done):
        assert done.stdout, done.stderr
        self.code = done.returncode
        self.stderr = done.stderr
        self.document = json.loads(done.stdout)
        jsonschema.validate(self.document, RESULTS_SCHEMA)
        self.cells = {cell["id"]: cell for cell in self.document["cells"]}

    @property
    def cell(self):
        (only,) = self.cells.values()
        return only

    @property
    def outcomes(self):
        return {name: (cell["verdict"], cell["cause"]) for name, cell in self.cells.items()}


class Project:
    """A folder with a project in `source`, its matrix file, and its state."""

    def __init__(self, folder):
        self.folder = folder
        self.source = folder / "source"
        self.state = folder / ".cusweep"
        self.source.mkdir(parents=True)

    def write(self, files):
        for name, text in files.items():
            path = self.source / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
            if text.startswith("#!"):
                path.chmod(0o755)
        return self

    def touch(self):
        """A change that no compile reads: the next run builds again, from the compiler cache."""
        return self.write({"NEWS": f"{time.monotonic_ns()}\n"})

    def git(self, *words, cwd=None):
        settings = ["-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "protocol.file.allow=always"]
        return subprocess.check_output(["git", *settings, *words], cwd=cwd or self.source, text=True,
                                       stderr=subprocess.STDOUT).strip()

    def commit(self, message="A change", cwd=None):
        self.git("init", "-q", cwd=cwd)
        self.git("add", "-A", cwd=cwd)
        self.git("commit", "-qm", message, cwd=cwd)
        return self.git("rev-parse", "HEAD", cwd=cwd)

    def matrix(self, axes=None, install=True, **keys):
        axes = {"gcc": ["12"], "cuda": ["12.4"], "gencode": ["sm_80"], **(axes or {})}
        axes = {name: values for name, values in axes.items() if values is not None}
        for kind in ["gcc", "clang", "cuda"] if install else []:
            for version in axes.get(kind, []):
                toolchain(f"{kind}-{version}")
        (self.folder / "matrix.json").write_text(json.dumps({"source": {"url": "source"}, "matrix": axes, **keys}))
        return self

    def call(self, *words, **options):
        done = subprocess.run([BINARY, *words], cwd=self.folder, capture_output=True, text=True, timeout=1800,
                              **options)
        assert "Sanitizer" not in done.stderr and "runtime error:" not in done.stderr, done.stderr
        return done

    def start(self, *words, **options):
        return subprocess.Popen([BINARY, *words], cwd=self.folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                                text=True, **options)

    def run(self, *words, matrix="matrix.json", **options):
        run = Run(self.call("run", matrix, "--format", "json", *words, **options))
        # pytest shows this when a test fails.
        for log in sorted({cell["log"] for cell in run.cells.values() if cell["log"]})[:4]:
            text = (self.state / log).read_text(errors="replace")
            assert "Sanitizer" not in text, text
            print(text[-3000:])
        return run

    def results(self, *words):
        return Run(self.call("results", "--format", "json", *words))

    def log(self, cell):
        return (self.state / cell["log"]).read_text(errors="replace")

    def sweep(self, command, *words, files=None, axes=None, build=None, **keys):
        """Builds the usual two sources, and `files`, with a shell command."""
        self.write({**SOURCES, **(files or {})})
        return self.matrix(axes, build={"command": command, **(build or {})}, **keys).run(*words)


def outcome(cell):
    return cell["verdict"], cell["cause"]


PASS = ("pass", None)
