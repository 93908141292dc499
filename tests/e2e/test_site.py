"""The site's files, and how they are replaced. tests/browser has what a visitor sees."""
import json
import re
import shutil
import sqlite3
import urllib.parse
import xml.etree.ElementTree

import pytest
from remotes import remote  # noqa: F401
from sweeping import KERNEL, Project


@pytest.fixture(scope="module")
def swept_once(tmp_path_factory):
    """Runs 1 and 2 are of `ops`, which passes and then fails. Run 3 is of `other`."""
    project = Project(tmp_path_factory.mktemp("site") / "project")
    project.write({"kernel.cu": KERNEL, "build.sh": "#!/bin/sh\nnvcc -c kernel.cu\n"}).commit()
    project.git("tag", "release/1")
    assert project.matrix(name="ops", build={"command": "./build.sh"}).run().code == 0
    project.write({"build.sh": "#!/bin/sh\necho 'a.c:1:1: error: broken'; exit 1\n"}).commit()
    assert project.run().code == 1
    assert project.matrix(name="other", build={"command": "./build.sh"}).run().code == 1
    return project


@pytest.fixture
def swept(swept_once, project):
    shutil.copytree(swept_once.state, project.state)
    return project


def report(project, *words):
    done = project.call("report", "--out", "public", *words)
    assert (done.returncode, done.stdout) == (0, f"{project.folder}/public/index.html\n"), done.stderr
    site = project.folder / "public"
    for page in site.rglob("*.html"):
        for link in re.findall(r'(?:href|src)="([^"#?:]+)["#?]', page.read_text()):
            assert (page.parent / urllib.parse.unquote(link)).is_file(), f"{page} links to {link}"
    return site


def contents(site):
    return {str(path.relative_to(site)): path.read_bytes() for path in site.rglob("*") if path.is_file()}


def test_the_exports_follow_the_run_that_is_asked_for(swept):
    for words, run, badge in [([], "3", "0/1 pass"), (["--run", "1"], "1", "1/1 pass"), (["--name", "ops"], "2", "0/1 pass")]:
        site = report(swept, *words)
        assert json.loads((site / "results.json").read_text()) == swept.results("--run", run).document
        assert badge in xml.etree.ElementTree.parse(site / "badge.svg").getroot().itertext()
        assert {"gcc 12", "CUDA 12.4"} <= set(xml.etree.ElementTree.parse(site / "grid.svg").getroot().itertext())
    assert [name for name, data in contents(site).items() if "other" in name or b"other/" in data] == []


def test_a_site_that_is_brought_up_to_date_equals_a_new_one(swept):
    site = report(swept, "--run", "1")
    kept = (site / "projects/ops/run-2.html").stat().st_ino
    with sqlite3.connect(swept.state / "results.db") as database:
        database.execute("UPDATE tags SET tag = 'v2'")
    updated = contents(report(swept))
    assert (site / "projects/ops/run-2.html").stat().st_ino == kept
    shutil.rmtree(site)
    assert updated == contents(report(swept))
    assert [name for name in updated if "tag-" in name] == ["projects/ops/tag-v2.html"]


def test_the_whole_folder_is_exchanged_and_nothing_is_left_beside_it(swept):
    site = report(swept, "--run", "1")
    before, neighbours = site.stat().st_ino, sorted(swept.folder.iterdir())
    assert report(swept).stat().st_ino != before
    assert sorted(swept.folder.iterdir()) == neighbours


def test_reports_at_the_same_time_leave_one_whole_site(swept):
    wanted = [contents(report(swept, "--run", run)) for run in "123"]
    for process in [swept.start("report", "--out", "public", "--run", run) for run in "123"]:
        assert (process.communicate()[1], process.returncode) == ("", 0)
    assert contents(swept.folder / "public") in wanted


def put(site, files):
    for name, data in files.items():
        (site / name).parent.mkdir(parents=True, exist_ok=True)
        (site / name).write_bytes(data)
    return files


@pytest.mark.parametrize("early, late", [([".git/HEAD", "CNAME", "logs/access.log"], []),
                                         ([], ["logs/1-notes.txt", "cusweep/theme.css", "projects/other/about.html"])])
def test_other_files_in_the_folder_stay(swept, early, late):
    site = swept.folder / "public"
    mine = put(site, dict.fromkeys(early, b"mine"))
    mine |= put(report(swept), dict.fromkeys(late, b"mine"))
    merged = contents(report(swept, "--name", "ops"))
    shutil.rmtree(site)
    assert merged == contents(report(swept, "--name", "ops")) | mine


@pytest.mark.parametrize("name", ["index.html", "projects.html", "projects/other/index.html"])
def test_a_file_that_the_user_adds_later_is_not_replaced_either(swept, name):
    site = report(swept, "--name", "ops")
    put(site, {name: b"mine"})
    before = contents(site)
    done = swept.call("report", "--out", "public")
    assert done.returncode == 2 and f"has its own {name}" in done.stderr and contents(site) == before


def test_a_site_without_a_manifest_is_known_by_its_names(swept):
    site = report(swept)
    (site / "cusweep/files.json").unlink()
    mine = put(site, {"logs/2026-notes.txt": b"mine"})
    merged = contents(report(swept, "--name", "ops"))
    shutil.rmtree(site)
    assert merged == contents(report(swept, "--name", "ops")) | mine


def test_export_replaces_only_a_bundle(swept):
    (swept.folder / "notes").write_text("mine")
    done = swept.call("export", "--out", "notes")
    assert done.returncode == 2 and "is not a bundle" in done.stderr and (swept.folder / "notes").read_text() == "mine"
    assert [swept.call("export", "--out", "part").returncode for _ in range(2)] == [0, 0]


@pytest.mark.parametrize("name", ["index.html", "badge.svg", "projects"])
def test_a_file_of_the_user_is_never_replaced(swept, name):
    (swept.source / name).write_text("mine")
    done = swept.call("report", "--out", "source")
    assert done.returncode == 2 and f"has its own {name}" in done.stderr
    assert contents(swept.source) == {name: b"mine"}


def test_the_site_of_the_first_release_is_replaced(swept):
    site = swept.folder / "public"
    (site / "logs").mkdir(parents=True)
    for name, text in {".cusweep-site": "", "index.html": "old", "results.json": "{}", "logs/1-gcc12-cuda12.4-sm_80.txt": "old"}.items():
        (site / name).write_text(text)
    assert b"old" not in contents(report(swept)).values()


def test_logs_that_are_gone_leave_no_dead_link(swept):
    report(swept)
    shutil.rmtree(swept.state / "logs")
    assert [path.name for path in (report(swept) / "logs").iterdir()] == ["index.js"]


def test_a_commit_links_to_its_forge(swept):
    with sqlite3.connect(swept.state / "results.db") as database:
        database.execute("UPDATE runs SET source = json_set(source, '$.url', 'https://codeberg.org/some/ops.git')")
    commit = swept.results().document["source"]["commit"]
    assert f'href="https://codeberg.org/some/ops/commit/{commit}"' in (report(swept) / "index.html").read_text()


def test_credentials_in_the_source_url_appear_nowhere(remote):  # noqa: F811
    remote.commit("one")
    remote.run(url=f"https://ada:top%2Fsecret@{remote.address}/private/origin")
    site = contents(remote.work / ".cusweep/site")
    assert remote.address.encode() in site["results.json"]
    assert [name for name, data in site.items() if re.search(rb"ada[:@]|top(%2F|/)secret", data)] == []


def test_the_lines_of_a_working_tree_copy_it_and_those_of_a_commit_clone_its_origin(project):
    project.write({"night": "one"}).commit()
    project.git("remote", "add", "origin", "git@github.com:example/ops.git")
    project.matrix(name="ops", build={"command": "true"}).run()
    project.write({"night": "two"}).run("--worktree")
    committed, working = ((project.state / f"site/projects/ops/run-{run}.grid.js").read_text() for run in [1, 2])
    assert "git clone https://github.com/example/ops.git ops" in committed
    assert f"cp -R {project.source}/. source" in working and "git clone" not in working
