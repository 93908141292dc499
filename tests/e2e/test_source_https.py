"""`cusweep run` on a repository that a server on this machine offers over HTTPS."""
import pytest
from remotes import assert_ran_at, assert_refused, remote  # noqa: F401


def test_a_run_follows_a_force_push(remote):
    first = remote.commit("one")
    remote.git("-C", "origin", "tag", "-am", "release", "v1")
    assert_ran_at(remote.run(), first)
    forced = remote.commit("two", "--amend")
    assert_ran_at(remote.run(), forced)
    assert_ran_at(remote.run("--ref", "v1"), first)


def test_an_unknown_ref_is_bad_usage(remote):
    remote.commit("one")
    done = remote.run("--ref", "mian")
    assert done.returncode == 2
    assert 'did you mean "main"?' in done.stderr


def test_an_untrusted_server_is_no_answer(remote):
    remote.commit("one")
    del remote.env["SSL_CERT_FILE"]
    done = remote.run()
    assert done.returncode == 3
    assert "GIT_SSL_CAINFO" in done.stderr


@pytest.mark.parametrize("variables, first", [
    ({"https_proxy": "http://{}"}, "CONNECT"),
    ({"HTTPS_PROXY": "{}", "NO_PROXY": "example.org"}, "CONNECT"),
    ({"all_proxy": "http://{}/"}, "CONNECT"),
    ({"https_proxy": "http://{}", "no_proxy": "example.org, 127.0.0.0/8"}, "GET"),
])
def test_the_proxy_is_used_unless_no_proxy_says_otherwise(remote, variables, first):
    commit = remote.commit("one")
    remote.env |= {name: value.format(remote.proxy) for name, value in variables.items()}
    assert_ran_at(remote.run(), commit)
    assert remote.read("requests").split()[0] == first


def test_a_proxy_with_a_password(remote):
    commit = remote.commit("one")
    remote.set("proxy-login", "ada:open sesame")
    remote.env["https_proxy"] = f"http://ada:shut%20sesame@{remote.proxy}"
    assert_refused(remote.run(), f"the proxy http://{remote.proxy} and its password")
    remote.env["https_proxy"] = f"socks5://ada:open%20sesame@{remote.proxy}"
    assert_refused(remote.run(), "is no HTTP proxy")
    remote.env |= {"https_proxy": f"http://ada:open%20sesame@{remote.proxy}", "CUSWEEP_GIT_TOKEN": "a-token"}
    assert_ran_at(remote.run(url=remote.url("private/origin")), commit)
    assert remote.traces("sesame") == []


def test_credentials_in_the_url_are_used_and_never_shown(remote):
    commit = remote.commit("one")
    assert_ran_at(remote.run(url=f"https://ada:top%2Fsecret@{remote.address}/private/origin"), commit)
    assert_refused(remote.run(url=f"https://ada:wrong-Fsecret@{remote.address}/private/origin"), "those given in the URL")
    assert remote.traces("Fsecret") == remote.traces("p/secret") == []


@pytest.mark.heavy
def test_a_token_is_used_and_never_shown(remote):
    commit = remote.commit("one")
    url = remote.url("private/origin")
    assert_refused(remote.run(url=url), "put a token in the variable CUSWEEP_GIT_TOKEN")
    remote.env["CUSWEEP_GIT_TOKEN"] = "not-a-token"
    assert_refused(remote.run(url=url), "refused those given in CUSWEEP_GIT_TOKEN")
    for token in ["a-token\n", "ada:top/secret"]:
        remote.env["CUSWEEP_GIT_TOKEN"] = token
        assert_ran_at(remote.run(url=url), commit)
    assert remote.call("init", url).returncode == 0
    assert remote.traces("a-token") == remote.traces("top/secret") == []


def test_no_process_that_cusweep_starts_can_read_the_token(remote):
    remote.commit("one")
    spy = remote.folder / "g++"
    spy.write_text(f"#!/bin/sh\ncat /proc/$$/environ /proc/$PPID/environ /proc/$(cat {remote.folder}/id)/environ"
                   f" >>{remote.work}/seen\n")
    spy.chmod(0o755)
    remote.gcc = str(spy)
    remote.env["CUSWEEP_GIT_TOKEN"] = "a-token"
    remote.prefix = ["sh", "-c", f'echo $$ >{remote.folder}/id; exec "$@"', "sh"]
    assert remote.run(url=remote.url("private/origin")).stdout
    assert b"CUSWEEP_GIT_TOKEN=\0" in (remote.work / "seen").read_bytes()
    assert remote.traces("a-token") == []


def test_the_token_reaches_submodules_on_its_own_host_only(remote):
    remote.commit("one")
    remote.env["CUSWEEP_GIT_TOKEN"] = "a-token"
    commit = remote.add_submodule("own", remote.url("private/own"))
    assert_ran_at(remote.run(), commit)
    # As in CI, where the clone is there already and its submodules are not.
    remote.git("clone", "-q", "origin", "clone")
    remote.git("-C", "clone", "remote", "set-url", "origin", remote.url("private/origin"))
    assert_ran_at(remote.run("--state", "fresh", url="clone"), commit)

    commit = remote.add_submodule("foreign", f"https://{remote.other}/private/foreign")
    assert_refused(remote.run(), "submodule foreign: ", "only to the source's own host", "source.skip-submodules")
    assert_ran_at(remote.run(source={"skip-submodules": "foreign/"}), commit)
    assert set(remote.read("credentials").splitlines()) == {"127.0.0.1 x-access-token:a-token"}


@pytest.mark.parametrize("login", ["", "ada:top%2Fsecret@"])
def test_credentials_do_not_follow_a_redirect_to_another_host(remote, login):
    commit = remote.commit("one")
    remote.env["CUSWEEP_GIT_TOKEN"] = "a-token"
    for path in ["moved/origin", "private/moved/origin"]:
        url = f"https://{login}{remote.address}/{path}"
        remote.set("redirect", remote.url("private"))
        assert_ran_at(remote.run(url=url), commit)
        remote.set("redirect", f"https://{remote.other}/private")
        assert_refused(remote.run(url=url), "it redirects to 127.0.0.2, and credentials go to 127.0.0.1 only")
    remote.set("redirect", f"https://{remote.other}")
    assert_ran_at(remote.run(url=f"https://{login}{remote.address}/moved/origin"), commit)
    assert {line.split()[0] for line in remote.read("credentials").splitlines()} == {"127.0.0.1"}


def test_the_token_is_not_sent_unencrypted_or_to_where_git_rewrites_the_url(remote):
    commit = remote.commit("one")
    remote.env["CUSWEEP_GIT_TOKEN"] = "a-token"
    assert_refused(remote.run(url=f"http://{remote.proxy}/private/origin"), "is never sent unencrypted")
    remote.git("config", "--global", f"url.https://{remote.other}/.insteadOf", remote.url(""))
    assert_refused(remote.run(url=remote.url("private/origin")), "only to the source's own host")
    assert not (remote.folder / "credentials").exists()
    remote.git("config", "--global", f"url.https://ada:top%2Fsecret@{remote.other}/private.insteadOf", remote.url("private"))
    assert_ran_at(remote.run(url=remote.url("private/origin")), commit)
    assert set(remote.read("credentials").splitlines()) == {"127.0.0.2 ada:top/secret"}
    assert remote.traces("Fsecret") == []
