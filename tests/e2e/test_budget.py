"""--budget and --sample decide the most telling cells, and guess none."""
import itertools
import json

import pytest
from sweeping import KERNEL, need_sandbox

AXES = {"a": ["1", "2", "3"], "b": ["1", "2", "3"], "c": ["1", "2", "3"]}
# What proves nothing is `unproven`, and so a failure. A cubin takes least time.
PASSING = "nvcc -cubin kernel.cu"


def write(project, before="", axes=AXES, **keys):
    command = f'a=${{matrix.a}} b=${{matrix.b}} c=${{matrix.c}}\n{before}\n{PASSING}'
    return project.write({"kernel.cu": KERNEL}).matrix(axes, build={"command": command}, **keys)


def pairs(cells):
    return {pair for cell in cells for pair in itertools.combinations(sorted(cell["axes"].items()), 2)}


def decided(run):
    return [cell for cell in run.cells.values() if cell["verdict"] != "pending"]


def differences(one, other):
    return sum(one["axes"][axis] != value for axis, value in other["axes"].items())


def plan(project, *words):
    done = project.call("plan", "matrix.json", "--format", "json", *words)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_200_cells_are_covered_by_at_most_50(project):
    project.write({"kernel.cu": KERNEL}).matrix(
        {"gcc": ["7.1", "8.1", "9.1", "10.1", "11.1"], "cuda": ["11.1", "11.2", "11.3", "11.4", "11.5"],
         "gencode": [f"sm_{number}" for number in [50, 52, 60, 61, 70, 75, 80, 86]]}, install=False, build={"command": PASSING})
    everything, sample = plan(project)["cells"], plan(project, "--sample", "pairwise")["cells"]
    assert len(everything) == 200 and len(sample) <= 50 and pairs(sample) == pairs(everything)
    first = sorted(plan(project, "--budget", "20m")["cells"], key=lambda cell: cell["build"])[:len(sample)]
    assert pairs(first) == pairs(everything)


def test_a_sample_covers_every_pair_and_the_next_night_builds_nothing(project):
    write(project).commit()
    planned = {cell["id"] for cell in plan(project, "--sample", "pairwise")["cells"]}
    run = project.run("--sample", "pairwise")
    assert {cell["id"] for cell in decided(run)} == planned and len(planned) <= 11 and run.code == 0
    count = len(pairs(run.cells.values()))
    assert run.document["coverage"] == {"cells": 27, "left_out": 27 - len(planned), "pairs": count, "covered": count}
    assert f"Covered: {count} of {count} pairs of axis values; {27 - len(planned)} of 27 cells left out" in project.call("results").stdout
    assert project.call("gate", "matrix.json").returncode == 3
    assert project.run("--sample", "pairwise").document["effort"]["builds"] == 0


@pytest.mark.heavy
def test_a_sample_adds_the_neighbours_of_its_failures_and_no_others(project):
    write(project, '[ "$a$b" != 11 ]')
    cover = {cell["id"] for cell in plan(project, "--sample", "pairwise")["cells"]}
    run = project.run("--sample", "pairwise")
    failed = [run.cells[name] for name in cover if run.cells[name]["verdict"] == "fail"]
    near = {name for name, cell in run.cells.items() if any(differences(cell, bad) == 1 for bad in failed)}
    assert failed and {cell["id"] for cell in decided(run)} == cover | near and run.code == 1


@pytest.mark.heavy
def test_a_cell_that_the_toolchain_refuses_covers_no_pair(project):
    write(project, axes={"gcc": ["12", "14"], "cuda": ["12.4", "12.9"], "gencode": ["sm_80", "sm_90", "sm_120"],
                         "a": ["1"], "b": ["1"], "c": ["1"]})
    run = project.run("--sample", "pairwise")
    possible = [cell for cell in run.cells.values()
                if cell["axes"]["cuda"] == "12.9" or (cell["axes"]["gcc"] == "12" and cell["axes"]["gencode"] != "sm_120")]
    passed = [cell for cell in run.cells.values() if cell["verdict"] == "pass"]
    assert pairs(passed) == pairs(possible) and run.document["effort"]["builds"] == len(passed) < len(possible)
    assert run.document["coverage"]["covered"] == run.document["coverage"]["pairs"] == len(pairs(possible))


def test_a_budget_stops_cleanly_and_the_next_run_goes_on(project):
    need_sandbox()
    write(project, '[ "$c" = 1 ] || [ -n "$GO" ] || sleep 600', axes={"a": ["1"], "b": ["1"], "c": ["1", "2"]})
    project.run("--only", "c=1")
    cut = project.run("--budget", "3s")
    assert [cell["verdict"] for cell in cut.cells.values()] == ["pass", "pending"] and cut.code == 0
    assert cut.document["finished_at"] and cut.document["coverage"]["left_out"] == 1
    assert not list(project.state.glob("work/*/src"))
    assert [cell["build"] for cell in plan(project, "--budget", "1h")["cells"]] == [None, 1]


@pytest.mark.heavy
def test_the_order_of_a_budget(project):
    """Those that failed last time, the covering set, the neighbours of a new failure, the rest."""
    write(project, '[ "$a$b$c" != 333 ]; [ ! -e broken ] || [ "$a$b" != 11 ]').run("--only", "a=3,b=3,c=3")
    project.write({"broken": ""})
    cover = {cell["id"] for cell in plan(project, "--sample", "pairwise")["cells"]}
    run = project.run("--budget", "1h", "-j1")
    order = sorted(run.cells.values(), key=lambda cell: cell["build"])
    assert order[0]["id"].endswith("a=3-b=3-c=3")
    first = len(cover | {order[0]["id"]})
    assert {cell["id"] for cell in order[:first]} >= cover
    new = [cell for cell in order[1:] if cell["verdict"] == "fail"]
    near = [any(differences(cell, bad) == 1 for bad in new) for cell in order[first:]]
    assert len(new) == 3 and near == sorted(near, reverse=True) and not near[-1]


@pytest.mark.parametrize("words, message", [
    (["--budget", "20"], "such as 90s, 20m"), (["--budget", "0s"], "such as 90s, 20m"), (["--budget", "soon"], "such as 90s, 20m"),
    (["--sample", "random"], "takes pairwise")])
def test_bad_values_are_refused(project, words, message):
    done = write(project).call("run", "matrix.json", *words)
    assert done.returncode == 2 and message in done.stderr and not project.state.exists()
