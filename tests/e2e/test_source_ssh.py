"""Fetching from a real sshd on loopback, through the ssh program and through libgit2's own client."""
import getpass
import os
import pathlib
import shutil
import socket
import subprocess
import tempfile
import threading

import pytest
from remotes import Origin, assert_ran_at, assert_refused
from sweeping import path_without, processes_with, wait_until

SSHD = shutil.which("sshd", path="/usr/sbin:/usr/local/sbin:/usr/bin")
pytestmark = pytest.mark.skipif(not SSHD or not shutil.which("ssh"), reason="needs OpenSSH's server and client")


class Host(Origin):
    def __init__(self, folder, listener):
        super().__init__(folder)
        self.port = listener.getsockname()[1]
        self.default_url = f"ssh://{getpass.getuser()}@127.0.0.1:{self.port}{folder}/origin"
        self.ssh = folder / ".ssh"
        self.ssh.mkdir()
        self.processes = []
        self.host_key = self.make_key(folder / "host_key")
        self.know(self.host_key)
        self.configure()
        (folder / "sshd_config").write_text(
            f"HostKey {folder}/host_key\nAuthorizedKeysFile {folder}/authorized\nStrictModes no\nUsePAM no\n"
            f"PasswordAuthentication no\nKbdInteractiveAuthentication no\nPermitUserRC no\nSetEnv HOME={folder}\n")
        threading.Thread(target=self.serve, args=[listener], daemon=True).start()

    def serve(self, listener):
        """As inetd would, so that the port is never anyone else's."""
        while True:
            try:
                connection, _ = listener.accept()
            except OSError:
                return
            with connection, open(self.folder / "sshd.log", "a") as log:
                self.processes.append(subprocess.Popen([SSHD, "-ief", self.folder / "sshd_config"], stdin=connection,
                                                       stdout=connection, stderr=log))

    def make_key(self, path, kind="ed25519"):
        size = ["-b", "2048"] if kind == "rsa" else []
        subprocess.run(["ssh-keygen", "-q", "-t", kind, *size, "-N", "", "-C", "", "-f", path], check=True)
        return pathlib.Path(f"{path}.pub").read_text().strip()

    def authorise(self, path, kind="ed25519", options=""):
        (self.folder / "authorized").write_text(f"{options} {self.make_key(path, kind)}\n")
        return path

    def know(self, key, more=""):
        (self.ssh / "known_hosts").write_text((f"[127.0.0.1]:{self.port} {key}\n" if key else "") + more)

    def configure(self, text=""):
        """Nothing of the real account's takes part."""
        (self.ssh / "config").write_text(f"IdentityFile {self.ssh}/absent\nGlobalKnownHostsFile /dev/null\n{text}")

    def start_agent(self, folder, key):
        path = self.env["SSH_AUTH_SOCK"] = f"{folder}/agent"
        self.processes.append(subprocess.Popen(["ssh-agent", "-D", "-a", path], stdout=subprocess.DEVNULL))
        wait_until(lambda: subprocess.run(["ssh-add", key], env=self.env, capture_output=True).returncode == 0,
                   "the agent has the key")
        key.unlink()

    def logins(self):
        return (self.folder / "sshd.log").read_text().count("Accepted publickey")


@pytest.fixture
def host(tmp_path):
    if os.geteuid() == 0:
        os.makedirs("/run/sshd", exist_ok=True)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        made = Host(tmp_path, listener)
        yield made
        listener.shutdown(socket.SHUT_RDWR)
    for process in made.processes:
        process.kill()
        process.wait()


def test_without_the_program_it_says_to_install_one(host):
    host.commit("one")
    host.env["PATH"] = path_without(host.folder / "bin", "ssh")
    assert_refused(host.run(), "ssh is not on PATH")


def test_the_agent_logs_in(host):
    commit = host.commit("one")
    key = host.authorise(host.folder / "key")
    assert_refused(host.run(), "to the SSH agent")
    with tempfile.TemporaryDirectory() as short:
        host.start_agent(short, key)
        assert_ran_at(host.run(), commit)
        commit = host.commit("two")
        assert_ran_at(host.run(), commit)


def test_an_unknown_or_changed_host_key_is_refused_before_logging_in(host):
    commit = host.commit("one")
    host.authorise(host.ssh / "id_ed25519")
    host.configure("StrictHostKeyChecking no\n")
    for known in [None, host.make_key(host.folder / "old_key")]:
        host.know(known)
        before = (host.ssh / "known_hosts").read_text()
        assert_refused(host.run(), "Host key verification failed", "known_hosts")
        assert (host.ssh / "known_hosts").read_text() == before
    assert host.logins() == 0
    host.know(host.host_key)
    subprocess.run(["ssh-keygen", "-Hf", host.ssh / "known_hosts"], check=True, capture_output=True)
    assert_ran_at(host.run(), commit)


def test_a_revoked_host_key_is_refused(host):
    host.commit("one")
    host.authorise(host.ssh / "id_ed25519")
    host.know(host.host_key, f"@revoked * {host.host_key}\n")
    assert_refused(host.run(), "Host key verification failed")


def test_the_users_configuration_and_rsa_keys_work(host):
    commit = host.commit("one")
    key = host.authorise(host.folder / "deploy", "rsa", r'command="git-shell -c \"$SSH_ORIGINAL_COMMAND\""')
    host.configure(f"Host forge\nHostName 127.0.0.1\nPort {host.port}\n")
    host.env["GIT_SSH_COMMAND"] = f"ssh -F {host.ssh}/config -i {key}"
    odd = host.folder / "it's $(touch marker)!"
    (host.folder / "origin").rename(odd)
    assert_ran_at(host.run(url=f"forge:{odd}"), commit)
    assert_refused(host.run(url=f"forge:{host.folder}/absent"), "does not appear to be a git repository")


def test_a_submodules_url_is_never_an_option_or_a_command(host):
    host.commit("one")
    host.authorise(host.ssh / "id_ed25519")
    host.add_submodule("lib", "../lib")
    assert host.run().stdout
    # Were the guard to fail, this would stand in for ssh, and nothing would be contacted.
    host.env["GIT_SSH_COMMAND"] = f"touch {host.folder}/marker; false"
    for url in ["ssh://-oProxyCommand=true/lib", "ssh://a%60true%60@127.0.0.1/lib", "127.0.0.1:--help"]:
        host.git("config", "-f", "origin/.gitmodules", "submodule.lib.url", url)
        host.commit(url)
        host.git("clone", "-q", "origin", "clone")
        assert_refused(host.run(url="clone"), "submodule lib: ", "could be taken for an option")
        shutil.rmtree(host.folder / "clone")
    assert not (host.folder / "marker").exists()


def test_a_stalled_ssh_is_ended(host):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        host.env["CUSWEEP_FETCH_TIMEOUT"] = "1"
        path = f"{host.folder}/never"
        assert_refused(host.run(url=f"ssh://127.0.0.1:{silent.getsockname()[1]}{path}"), "no progress for 1 s")
        wait_until(lambda: not processes_with(path), "ssh has ended")
