"""A repository on a server of this machine, and `cusweep run` on it.

The matrix names compilers that do not exist, so a run ends as soon as it has pinned its source.
"""
import json
import os
import shutil
import subprocess
import sys

import pytest
from sweeping import BINARY, ROOT

SERVER = ROOT / "tests/unit/source/server.py"


class Origin:
    """The repository `origin`, in a folder that is also HOME."""

    def __init__(self, folder):
        self.folder = folder
        self.work = folder / "work"
        self.default_url = "origin"
        self.gcc = "./absent"
        self.prefix = []
        self.printed = ""
        self.env = {name: value for name, value in os.environ.items()
                    if not name.lower().endswith("_proxy") and not name.startswith(("GIT_", "SSH_", "SSL_", "XDG_"))}
        self.env |= {"HOME": str(folder), "CUSWEEP_TOOLCHAINS": str(folder / "toolchains")}
        self.work.mkdir()
        self.git("init", "-q", "-b", "main", "origin")

    def git(self, *words):
        command = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.org", *words]
        return subprocess.check_output(command, cwd=self.folder, env=self.env, text=True).strip()

    def commit(self, text, *options):
        (self.folder / "origin/Makefile").write_text(f"# {text}\n")
        self.git("-C", "origin", "add", "-A")
        self.git("-C", "origin", "commit", "-qm", text, *options)
        return self.git("-C", "origin", "rev-parse", "HEAD")

    def add_submodule(self, name, url):
        self.git("init", "-q", name)
        self.git("-C", name, "commit", "-qm", name, "--allow-empty")
        self.git("-C", "origin", "-c", "protocol.file.allow=always", "submodule", "-q", "add", f"../{name}")
        self.git("config", "-f", "origin/.gitmodules", f"submodule.{name}.url", url)
        return self.commit(f"Add {name}")

    def start(self, *words):
        return subprocess.Popen([*self.prefix, BINARY, *words], cwd=self.work, env=self.env, text=True,
                                stdout=subprocess.PIPE, stderr=subprocess.PIPE)

    def finish(self, process):
        stdout, stderr = process.communicate(timeout=300)
        assert "Sanitizer" not in stderr and "runtime error:" not in stderr, stderr
        self.printed += stdout + stderr
        return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)

    def call(self, *words):
        return self.finish(self.start(*words))

    def start_run(self, *options, url=None, source=None):
        matrix = {
            "source": {"url": url or self.default_url, **(source or {})},
            "matrix": {"gcc": 12, "cuda": "12.9", "gencode": "sm_80"},
            "toolchains": {"gcc": {"12": self.gcc}, "cuda": {"12.9": "./absent"}},
        }
        (self.folder / "matrix.json").write_text(json.dumps(matrix))
        return self.start("run", "../matrix.json", "--format", "json", *options)

    def run(self, *options, **keys):
        return self.finish(self.start_run(*options, **keys))

    def traces(self, secret):
        """The places in which cusweep has printed or stored it."""
        places = {path: bytes(path) + path.read_bytes() for path in self.work.rglob("*") if path.is_file()}
        assert places and self.printed
        return [place for place, data in {**places, "output": self.printed.encode()}.items() if secret.encode() in data]


class Remote(Origin):
    def __init__(self, folder, port, proxy_port, other_port):
        super().__init__(folder)
        self.address = f"127.0.0.1:{port}"
        self.proxy = f"127.0.0.1:{proxy_port}"
        self.other = f"127.0.0.2:{other_port}"
        self.default_url = self.url("origin")
        self.env["SSL_CERT_FILE"] = str(folder / "certificate.pem")

    def url(self, path):
        return f"https://{self.address}/{path}"

    def set(self, name, text):
        """One of the server's settings."""
        (self.folder / name).write_text(text)

    def read(self, name):
        return (self.folder / name).read_text()


@pytest.fixture
def remote(tmp_path):
    if not shutil.which("openssl"):
        pytest.skip("the server's certificate is made with openssl")
    with subprocess.Popen([sys.executable, SERVER, tmp_path], stdout=subprocess.PIPE, text=True) as server:
        try:
            made = Remote(tmp_path, *server.stdout.readline().split())
            made.server = server
            yield made
        finally:
            server.kill()


def assert_ran_at(done, commit):
    assert commit in done.stdout, done.stderr
    causes = [cell["cause"] for cell in json.loads(done.stdout)["cells"]]
    assert causes == ["toolchain-unavailable"], causes


def assert_refused(done, *messages, code=3):
    assert (done.returncode, done.stdout) == (code, ""), (done.returncode, done.stderr)
    assert all(message in done.stderr for message in messages), done.stderr
