"""Shards, and the bundles that carry them to one state."""
import json
import os
import sqlite3
import subprocess

import pytest
from bundling import FORMAT_1, altered, export, records
from sweeping import BINARY, KERNEL, PASS, Project, Run

AXES = {"gencode": ["sm_80", "sm_90"], "kind": ["bad", "good", "worse"]}
COMMAND = 'test ${matrix.kind} = good || { echo "a.cpp:1:1: error: ${matrix.kind}"; exit 1; }; nvcc -c kernel.cu'


def checkout(folder, axes=AXES, command=COMMAND, kernel=KERNEL):
    return Project(folder).write({"kernel.cu": kernel}).matrix(axes, build={"command": command})


@pytest.fixture(scope="module")
def parts(tmp_path_factory):
    """Three machines, each with the project at another path."""
    folder = tmp_path_factory.mktemp("parts")
    made = []
    for number in (1, 2, 3):
        machine = checkout(folder / f"machine {number}")
        run = machine.run("--shard", f"{number}/3")
        assert run.code == (0 if number == 2 else 1)
        made.append(export(machine, folder / f"{number}.bundle"))
    return made


def take(project, *words):
    done = project.call("import", "--format", "json", *map(str, words))
    assert done.returncode == 0, done.stderr
    return Run(done)


def refusal(project, *paths):
    before = everything(project)
    done = project.call("import", *map(str, paths))
    assert (done.returncode, done.stdout) == (2, ""), done.stderr
    assert everything(project) == before
    return done.stderr


def everything(project):
    if not project.state.exists():
        return None
    with sqlite3.connect(project.state / "results.db") as db:
        rows = list(db.iterdump())
    return rows, {path: path.is_file() and path.read_bytes() for path in (project.state / "logs").rglob("*")}


def planned(project, *words):
    return [cell["id"] for cell in json.loads(project.call("plan", "matrix.json", "--format", "json", *words).stdout)["cells"]]


def another_sweep(found):
    found[0]["parts"][0]["origin"] = "abc"


def test_three_shards_merged_equal_one_run(project, parts):
    whole = checkout(project.folder / "whole").run()
    merged = take(project, *parts)
    same = ["id", "axes", "resolved", "verdict", "cause", "basis", "stage", "evidence", "advice", "line", "fingerprints",
            "required", "selected", "built_with", "artifacts", "notes", "nearest_pass"]
    assert [{key: cell[key] for key in same} for cell in merged.cells.values()] == \
           [{key: cell[key] for key in same} for cell in whole.cells.values()]
    assert merged.document["summary"] == whole.document["summary"]
    assert merged.document["imported"] and merged.document["finished_at"]
    assert merged.cells["gcc12-cuda12.4-sm_80-kind=good"]["files"][0]["path"] == "kernel.o"
    assert "error: worse" in project.call("log", "gcc12-cuda12.4-sm_90-kind=worse").stdout
    assert all((project.state / build["log"]).exists() for build in merged.document["builds"])
    assert (project.state / "site" / "index.html").exists()


def test_parts_come_in_any_order_and_twice(project, parts):
    first = take(project, parts[2])
    assert [cell["verdict"] for cell in first.cells.values()] == ["pending", "pending", "fail"] * 2
    assert all(cell["selected"] for cell in first.cells.values()) and not first.document["finished_at"]
    assert "still missing: shards 1/3, 2/3" in first.stderr
    take(project, parts[0])
    last = take(project, parts[1])
    assert last.document["run"] == 1 and last.document["summary"]["counts"]["pending"] == 0

    before = everything(project)
    assert "nothing new" in take(project, *parts, parts[0]).stderr
    take(project, parts[1])
    take(project, export(project, project.folder / "merged.bundle"))
    assert everything(project) == before

    further = Project(project.folder / "further")
    assert take(further, project.folder / "merged.bundle").outcomes == last.outcomes


def test_a_shard_that_was_swept_again_replaces_the_first(project, parts):
    def fail(found):
        another_sweep(found)
        for cell in found[1:7]:
            if cell["verdict"] == "pass":
                cell.update(verdict="error", cause="timeout", evidence="slow", advice="Wait.")

    slow = altered(parts[1], project.folder / "slow.bundle", fail)
    assert "two sweeps of the same cells" in refusal(project, slow, parts[1])
    take(project, parts[0], slow, parts[2])
    assert take(project, *parts).outcomes["gcc12-cuda12.4-sm_80-kind=good"] == PASS
    run = take(project, slow)
    assert (run.document["run"], run.outcomes["gcc12-cuda12.4-sm_80-kind=good"]) == (1, PASS)


def test_a_run_that_gc_removed_can_be_imported_again(project, parts):
    take(project, *parts)
    take(project, *[altered(part, project.folder / part.name, lambda found: found[0]["parts"][0].update(origin=part.stem))
                    for part in parts])
    assert project.call("gc", "--keep", "1").returncode == 0
    assert project.call("export", "--run", "1", "--out", "x").returncode == 2
    run = take(project, *parts)
    assert (run.document["run"], run.document["summary"]["counts"]["pending"]) == (3, 0)


def test_runs_of_only_merge_too(project):
    machine = checkout(project.folder / "machine")
    made = []
    for kind in ["bad", "worse"]:
        machine.run("--only", f"kind={kind},gencode=sm_80")
        made.append(export(machine, project.folder / kind))
    run = take(project, *made)
    assert [name for name, cell in run.cells.items() if cell["selected"] and cell["verdict"] == "fail"] == \
           ["gcc12-cuda12.4-sm_80-kind=bad", "gcc12-cuda12.4-sm_80-kind=worse"]
    assert take(machine, made[0]).document["run"] == 1


@pytest.mark.parametrize("words, different", [
    ("different commits", {"kernel": KERNEL + "\n"}),
    ("different matrices", {"command": COMMAND + " -O2"}),
])
def test_parts_of_different_runs_are_refused(project, parts, words, different):
    machine = checkout(project.folder / "machine", **different)
    machine.run("--shard", "3/3")
    other = export(machine, project.folder / "other.bundle")
    assert words in refusal(project, parts[0], other)
    take(project, parts[0])
    assert words in refusal(project, other)
    assert take(project, other, "--allow-new").document["run"] == 2
    assert take(project, parts[1]).document["run"] == 1


def test_parts_with_different_versions_are_refused(project, parts):
    def newer(found):
        for cell in found[1:7]:
            cell["resolved"]["cuda"] = "12.4.999"

    other = altered(parts[2], project.folder / "other.bundle", newer)
    assert "cuda for cuda=12.4 is 12.4.999 and 12.4." in refusal(project, parts[0], other)
    take(project, parts[0])
    assert "resolved different versions" in refusal(project, other)


def test_a_sweep_reuses_no_imported_verdict(project, parts):
    def lie(found):
        for cell in found[1:7]:
            if cell["verdict"] == "fail":
                cell.update(verdict="pass", cause=None, inputs="0")

    machine = checkout(project.folder / "machine")
    take(machine, altered(parts[0], project.folder / "lie.bundle", lie))
    run = machine.run("--only", "kind=bad,gencode=sm_80")
    assert run.code == 1 and not any(cell["reused_from"] for cell in run.cells.values())


def test_shards_are_whole_groups_that_cover_the_matrix(project):
    project.matrix({"gencode": ["sm_75", "sm_80"], "kind": list("abcde"), "exclude": [{"kind": "b", "gencode": "sm_75"}]}, install=False, build={"command": COMMAND})
    for only in ([], ["--only", "*=[a-d]"]):
        shards = [planned(project, "--shard", f"{number}/3", *only) for number in (1, 2, 3)]
        assert sorted(sum(shards, [])) == sorted(planned(project, *only))
        assert sum(len({name[-1] for name in shard}) for shard in shards) == (4 if only else 5)
    assert [len(shard) for shard in shards] == [3, 2, 2]
    assert "shard 6/6 has no cell" in project.call("plan", "matrix.json", "--shard", "6/6").stderr
    for wrong in ["0/3", "4/3", "3", "a/b", "1/3x", "1/99999999999999999999"]:
        done = project.call("plan", "matrix.json", "--shard", wrong)
        assert done.returncode == 2 and "--shard takes K/N" in done.stderr


def test_the_github_matrix_has_no_empty_job_and_at_most_256(project):
    def shards(kinds, *words):
        project.matrix({"gencode": ["sm_75", "sm_80"], "kind": [f"k{i}" for i in range(kinds)]}, install=False, build={"command": COMMAND})
        (line,) = project.call("plan", "matrix.json", "--format", "github", *words).stdout.splitlines()
        return [job["shard"] for job in json.loads(line)["include"]]

    assert shards(3) == ["1/3", "2/3", "3/3"]
    assert shards(300, "-j", "2") == ["1/2", "2/2"]
    assert shards(300) == shards(300, "-j", "999") == [f"{number}/256" for number in range(1, 257)]


def test_a_damaged_bundle_changes_nothing(project, parts):
    take(project, parts[0])
    whole, path = parts[1].read_bytes(), project.folder / "damaged"
    middle = whole.index(b"records/0.jsonl") + 200
    for data, words in [(b"", "is not a cusweep bundle"), (whole[:middle], "cut short"), (whole[:-1], "cut short"),
                        (whole + b"x", "more than it says"),
                        (whole[:middle] + bytes([whole[middle] ^ 4]) + whole[middle + 1:], "is damaged"),
                        (whole.replace(b"bundle 2", b"bundle 3", 1), "has format 3, and this cusweep knows up to 2")]:
        path.write_bytes(data)
        assert words in refusal(project, parts[2], path)
    assert "is not a plain file" in refusal(project, project.source)
    assert "cannot read" in refusal(project, project.folder / "absent")


@pytest.mark.parametrize("change, totals, words", [
    (lambda found: found[-1].update(path="../outside"), {}, '"path" is wrong'),
    (lambda found: found[-1].update(path="logs/../outside"), {}, '"path" is wrong'),
    (lambda found: found[-1].update(path="/logs/1/outside"), {}, '"path" is wrong'),
    (lambda found: found.append({"path": "logs/1/link", "link": "/"}), {}, '"size" is wrong'),
    (lambda found: found[1].update(log="../../results.db"), {}, '"log" is wrong'),
    (lambda found: found[1].update(id="../x"), {}, '"id" is wrong'),
    (lambda found: found[1].update(verdict="pass"), {}, '"cause" is wrong'),
    (lambda found: found[1].update(evidence="x" * 600000), {}, "longer than the 512 KB"),
    (lambda found: found[0].update(cells=1000001), {}, "more than the 1000000 cells"),
    (lambda found: None, {"content": 65 << 30}, "more than the 64 GB"),
    (lambda found: None, {"records": 4000001}, "more than the 4000000"),
    (lambda found: None, {"content": 5}, "more than it says"),
])
def test_a_hostile_bundle_is_refused(project, parts, change, totals, words):
    assert words in refusal(project, altered(parts[0], project.folder / "hostile", change, **totals))


def test_control_characters_do_not_reach_the_terminal(project, parts):
    path = altered(parts[0], project.folder / "loud", lambda found: found[1].update(evidence="a\x1b[2Jb"))
    assert take(project, path).cells["gcc12-cuda12.4-sm_80-kind=bad"]["evidence"] == "a?[2Jb"


@pytest.mark.heavy
def test_memory_stays_flat_with_a_large_log(project, parts):
    def peak_kb(folder, *words):
        child = subprocess.Popen([BINARY, *words], cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, child.returncode, used = os.wait4(child.pid, 0)
        assert child.returncode == 0
        return used.ru_maxrss

    log = project.state / take(project, parts[0]).cells["gcc12-cuda12.4-sm_80-kind=bad"]["log"]
    peaks = []
    for size in (1 << 20, 300 << 20):
        os.truncate(log, size)
        peaks.append(max(peak_kb(project.folder, "export", "--out", "large"),
                         peak_kb(project.folder, "import", "large", "--state", str(size))))
        assert max(path.stat().st_size for path in (project.folder / str(size) / "logs").rglob("*.log")) == size
    subprocess.run(["rm", "-r", project.folder / str(size)], check=True)
    assert peaks[1] < peaks[0] + (50 << 10)


def test_export_says_what_it_lacks(project, parts):
    assert "there are no results" in project.call("export", "--out", "x").stderr
    take(project, parts[0])
    for words, message in [([], "export needs --out"), (["--out", "x", "--run", "7"], "there is no run 7"),
                           (["--out", "source"], "is not a plain file")]:
        done = project.call("export", *words)
        assert done.returncode == 2 and message in done.stderr
    assert sorted(path.name for path in project.folder.iterdir()) == [".cusweep", "source"]


def test_a_bundle_of_format_1_opens_whole(project):
    header, *rest = records(FORMAT_1.read_bytes())
    cells, files = rest[:header["cells"]], {record["path"]: record["data"] for record in rest[header["cells"]:]}
    run = take(project, FORMAT_1)
    assert {key: run.document[key] for key in ["name", "source", "axes", "started_at"]} == \
           {key: header[key] for key in ["name", "source", "axes", "started_at"]}
    assert {cell["verdict"] for cell in cells} == {"pass", "fail", "unsupported"} and len(run.cells) == len(cells)
    for cell in cells:
        now = run.cells[cell["id"]]
        for key in ["axes", "verdict", "cause", "basis", "stage", "resolved", "fingerprints", "evidence", "advice", "line",
                    "notes", "artifacts", "files", "decided_at"]:
            assert now[key] == cell[key]
        assert (project.state / now["log"]).read_bytes() == files[cell["log"]]
