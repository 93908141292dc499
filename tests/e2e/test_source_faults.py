"""A remote that stalls, vanishes or garbles, a full disk, and kills: each heals, or is no answer."""
import json
import os
import random
import shutil
import signal
import subprocess
import time

import pytest
from remotes import Origin, assert_ran_at, assert_refused, remote  # noqa: F401
from sweeping import need_sandbox, processes_with, wait_until


def commit_noise(remote, text, size=400_000):
    """A commit whose pack takes many reads."""
    for number in range(20):
        (remote.folder / f"origin/noise{number}").write_bytes(random.Random(f"{text}{number}").randbytes(size // 20))
    return remote.commit(text)


def drafts(remote):
    return [path.name for path in remote.work.glob(".cusweep/mirrors/*/objects/pack/*") if "_git2_" in path.name]


def assert_only_run(remote, done, commit):
    assert_ran_at(done, commit)
    assert json.loads(done.stdout)["run"] == 1, "a failed fetch was stored"
    assert drafts(remote) == []


@pytest.mark.parametrize("fault, message", [
    ("silence", "no progress for 1 s; check the network, or raise CUSWEEP_FETCH_TIMEOUT"),
    ("half_then_stall", "no progress for 1 s"),
    ("half_then_close", "check the URL, the network"),
    ("garbled", "check the URL, the network"),
])
def test_a_broken_transfer_is_no_answer_and_heals(remote, fault, message):
    commit = commit_noise(remote, "one")
    remote.set("fault", fault)
    remote.env["CUSWEEP_FETCH_TIMEOUT"] = "1" if "no progress" in message else ""
    assert_refused(remote.run(), f"cannot fetch {remote.default_url}: ", message)
    assert drafts(remote) == []
    remote.set("fault", "")
    del remote.env["CUSWEEP_FETCH_TIMEOUT"]
    assert_only_run(remote, remote.run(), commit)


@pytest.mark.heavy
def test_a_slow_transfer_may_outlast_the_time_out(remote):
    commit = commit_noise(remote, "one", 2_000_000)
    remote.set("fault", "slowly")
    remote.env["CUSWEEP_FETCH_TIMEOUT"] = "5"
    began = time.monotonic()
    assert_ran_at(remote.run(), commit)
    assert time.monotonic() - began > 5


def test_the_time_out_must_be_a_number(remote):
    remote.env["CUSWEEP_FETCH_TIMEOUT"] = "2m"
    assert_refused(remote.run(), 'CUSWEEP_FETCH_TIMEOUT must be a number of seconds from 1 up, not "2m"', code=2)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_ends_a_stalled_fetch(remote, number):
    first = remote.commit("one")
    assert_ran_at(remote.run(), first)
    commit = commit_noise(remote, "two")
    remote.set("fault", "half_then_stall")
    remote.env["CUSWEEP_FETCH_TIMEOUT"] = "100000"
    state = str(remote.work / ".cusweep")
    # For a commit that the mirror has, any other failure would only be a warning.
    process = remote.start_run("--ref", first, "--state", state)
    wait_until(lambda: (remote.folder / "stalled").exists() and drafts(remote), "half of the pack is there")
    process.send_signal(number)
    assert_refused(remote.finish(process), code=-number if number == signal.SIGKILL else 128 + number)
    wait_until(lambda: not processes_with(state), "the fetch has ended too")
    remote.set("fault", "")
    assert_ran_at(remote.run("--wait"), commit)
    assert drafts(remote) == []


@pytest.mark.heavy
@pytest.mark.parametrize("url", [None, "origin"], ids=["remote", "local"])
def test_a_kill_at_any_moment_of_mirroring_heals(remote, url):
    commit = commit_noise(remote, "one", 3_000_000)
    remote.git("-C", "origin", "tag", "-am", "release", "v1")
    mirrors = remote.work / ".cusweep/mirrors"

    def start():
        shutil.rmtree(mirrors.parent, ignore_errors=True)
        process = remote.start_run(url=url)
        wait_until(mirrors.exists, "mirroring begins")
        return process

    process, began = start(), time.monotonic()
    wait_until(lambda: list(mirrors.glob("*/kept/*")), "mirroring ends")
    span = time.monotonic() - began
    remote.finish(process)
    moments = random.Random(8)
    for _ in range(100 if os.environ.get("CUSWEEP_LONG") else 10):
        process = start()
        time.sleep(moments.uniform(0, span))
        process.kill()
        remote.finish(process)
        assert_ran_at(remote.run("--wait", "--ref", "v1", url=url), commit)
        assert drafts(remote) == []
        remote.git("-C", *mirrors.glob("*.git"), "rev-list", "--objects", commit)


def test_a_vanished_remote_loses_nothing(remote):
    commit = remote.commit("one")
    before = remote.run()
    shutil.rmtree(remote.folder / "origin")
    assert_refused(remote.run(), "the repository is gone")
    remote.server.kill()
    remote.server.wait()
    assert_refused(remote.run(), "Connection refused")
    assert json.loads(remote.call("results", "--format", "json").stdout) == json.loads(before.stdout)
    offline = remote.run("--ref", commit)
    assert_ran_at(offline, commit)
    assert "using the mirror's copy" in offline.stderr


@pytest.mark.parametrize("url", [None, "origin"], ids=["remote", "local"])
def test_a_full_disk_is_named_and_heals(remote, url):
    need_sandbox()
    commit = commit_noise(remote, "one")
    mirrors = remote.work / ".cusweep/mirrors"
    mirrors.mkdir(parents=True)
    script = ('head -c 1800K /dev/zero >"$0/ballast"; "$@" 2>full; echo $? >>full; rm "$0/ballast"; exec "$@"')
    remote.prefix = ["bwrap", "--dev-bind", "/", "/", "--size", str(2 << 20), "--tmpfs", mirrors]
    if subprocess.run([*remote.prefix, "true"], capture_output=True).returncode != 0:
        pytest.skip("this bubblewrap cannot limit the size of a tmpfs")
    remote.prefix += ["sh", "-c", script, mirrors]
    assert_only_run(remote, remote.run(url=url), commit)
    full = (remote.work / "full").read_text()
    assert "No space left on device" in full and "network" not in full and full.endswith("\n3\n")


def test_a_ref_is_never_shell_code(tmp_path):
    origin = Origin(tmp_path)
    commit = origin.commit("$(touch marker) `touch marker`")
    for name in ["$(touch${IFS}marker)", "a';touch${IFS}marker;'", '"`touch${IFS}marker`"']:
        origin.git("-C", "origin", "tag", name)
        done = origin.run("--ref", name)
        assert_ran_at(done, commit)
        assert json.loads(done.stdout)["source"]["ref"] == name
    assert_refused(origin.run("--ref", "main; touch marker"), "has no branch, tag or commit", code=2)
    assert list(tmp_path.rglob("marker")) == []
