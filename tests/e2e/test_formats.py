"""CSV, Markdown and JUnit, each read by a parser that is not ours."""
import csv
import io
import json
import re
import xml.etree.ElementTree

import pytest

from sweeping import PLAIN_BUILD, SOURCES, Project

HOSTILE = r"=1+1.c:1:1: error: <b>*x*</b> | ]]> & `a` \001\377\357\277\276 [y](z)"
SEEN = "=1+1.c:1:1: error: <b>*x*</b> | ]]> & `a`"
BRANCH = "@SUM(1)<i>|x"
GOOD, BAD, ALLOWED, LOST = (f"gcc12-cuda12.4-sm_80-stage={stage}" for stage in ["good", "bad", "allowed", "lost"])


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("formats") / "project").write(SOURCES)
    project.commit()
    project.git("branch", BRANCH)
    command = f"""case ${{matrix.stage}} in
        good) {PLAIN_BUILD} ;;
        lost) echo 'cc1plus: out of memory allocating 65536 bytes'; exit 1 ;;
        *) printf '{HOSTILE}\\n'; exit 1 ;;
        esac"""
    project.matrix({"gencode": ["sm_80"], "stage": ["good", "bad", "allowed", "lost"],
                    "include": [{"gencode": "sm_120", "stage": "good"}]},
                   build={"command": command}, **{"allow-failure": [{"stage": "allowed"}]})
    project.run_1 = project.run("--ref", BRANCH)
    assert SEEN in project.run_1.cells[BAD]["evidence"]
    return project


def output(project, form, *words):
    done = project.call("results", "--format", form, "--run", "1", *words)
    assert done.returncode == 0, done.stderr
    return done.stdout


def record_of(project):
    cell = project.run_1.cells[GOOD]
    (file,) = cell["files"]
    return {"gcc_version": cell["resolved"]["gcc"], "cuda_version": cell["resolved"]["cuda"],
            "gcc_fingerprint": cell["fingerprints"]["gcc"], "cuda_fingerprint": cell["fingerprints"]["cuda"],
            "artifacts": "app", "sha256": file["sha256"], "glibc": file["glibc"]}


def test_csv_has_the_record_and_no_formula(swept):
    rows = {row["id"]: row for row in csv.DictReader(io.StringIO(output(swept, "csv")), strict=True)}
    assert {name: row["verdict"] for name, row in rows.items()} == {
        name: cell["verdict"] for name, cell in swept.run_1.cells.items()}
    assert record_of(swept).items() <= rows[GOOD].items()
    assert (rows[GOOD]["stage"], rows[GOOD]["matrix.stage"]) == ("build", "good")
    assert rows[GOOD]["commit"] == swept.git("rev-parse", "HEAD")
    assert rows[BAD]["evidence"].startswith("'" + SEEN) and rows[BAD]["ref"] == "'" + BRANCH
    assert not [field for row in rows.values() for field in row.values() if re.match(r"[-=+@\t\r]", field)]


def test_junit_is_red_where_the_exit_code_is(swept):
    junit = pytest.importorskip("junitparser", reason="needs python3-junitparser")
    (suite,) = junit.JUnitXml.fromstring(output(swept, "junit").encode())
    cases = {case.name: case for case in suite}
    assert {name: [type(result) for result in case.result] for name, case in cases.items()} == {
        GOOD: [], BAD: [junit.Failure], LOST: [junit.Error], ALLOWED: [junit.Skipped],
        "gcc12-cuda12.4-sm_120-stage=good": [junit.Skipped]}
    assert (suite.tests, suite.failures, suite.errors, suite.skipped) == (5, 1, 1, 2)
    assert SEEN in cases[BAD].result[0].message and f"cusweep log {BAD} --run 1" in cases[BAD].result[0].text
    of_run = {item.name: item.value for item in suite.properties()}
    assert (of_run["ref"], of_run["commit"]) == (BRANCH, swept.git("rev-parse", "HEAD"))
    of_cell = dict(line.split("=", 1) for line in cases[GOOD].system_out.splitlines())
    assert record_of(swept).items() <= of_cell.items()


def test_junit_has_only_what_the_schema_of_jenkins_allows(swept):
    totals = {"name", "tests", "failures", "errors", "time"}
    allowed = {"testsuites": (totals, {"testsuite"}),
               "testsuite": (totals | {"skipped", "timestamp"}, {"properties", "testcase"}),
               "properties": (set(), {"property"}), "property": ({"name", "value"}, set()),
               "testcase": ({"name", "classname", "time"}, {"failure", "error", "skipped", "system-out"}),
               **dict.fromkeys(["failure", "error", "skipped"], ({"type", "message"}, set())),
               "system-out": (set(), set())}
    for element in xml.etree.ElementTree.fromstring(output(swept, "junit")).iter():
        attributes, children = allowed[element.tag]
        assert set(element.attrib) == attributes and {child.tag for child in element} <= children
        assert re.fullmatch(r"\d+\.\d{3}", element.get("time", "0.000"))


def test_markdown_shows_a_projects_words_as_text(swept):
    markdown = pytest.importorskip("markdown_it", reason="needs python3-markdown-it")
    tokens = markdown.MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(output(swept, "markdown"))
    inline = [token.children for token in tokens if token.type == "inline"]
    assert {child.type for children in inline for child in children} == {"text", "code_inline"}
    assert "html_block" not in {token.type for token in tokens}
    texts = ["".join(child.content for child in children) for children in inline]
    assert set(record_of(swept).values()) <= set(texts)
    assert BRANCH in texts[0] and f"commit: {swept.git('rev-parse', 'HEAD')}" in texts
    assert any(text.startswith("Evidence: " + SEEN) for text in texts)
    assert swept.run_1.document["support"]["sentences"] == texts[2:4] == [
        "Builds for sm_80 with CUDA 12.4, gcc 12 and stage=good.", "1 cell has no answer."]
    grid = texts.index("stage=good")
    assert texts[grid + 1:grid + 9] == ["CUDA", "gcc", "sm_80", "sm_120", "12.4", "12", "pass", "unsupported"]


def test_the_record_is_what_other_tools_say_of_the_artifact(project):
    project.write({**SOURCES, "words.cpp": "#include <string>\nstd::string words(const char *a) { return a; }\n"})
    commit = project.commit()
    project.matrix(build={"command": "nvcc *.cu *.cpp -o app; sha256sum app; readelf -V app; nvcc --version; g++ -v"})
    built = project.run()
    log = project.log(built.cell)
    needs = {name.lower(): max(re.findall(rf"Name: {name}_([\d.]+)", log), key=lambda v: list(map(int, v.split("."))))
             for name in ["GLIBC", "GLIBCXX", "CXXABI"]}
    expected = {"path": "app", "sha256": re.search(r"^(\w{64})  app$", log, re.M)[1], **needs}
    reused = project.run()
    assert reused.cell["reused_from"] == 1
    for run in [built, reused]:
        (file,) = run.cell["files"]
        assert expected.items() <= file.items() and run.document["source"]["commit"] == commit
        assert f"gcc version {run.cell['resolved']['gcc']} " in log and f", V{run.cell['resolved']['cuda']}\n" in log
        assert run.cell["fingerprints"] == built.cell["fingerprints"] and run.cell["fingerprints"].keys() == {"gcc", "cuda"}


def test_the_terminal_gets_no_control_byte(swept):
    assert not re.search("[\x00-\x09\x0b-\x1f]", output(swept, "table"))


def test_run_prints_the_same_and_a_name_picks_a_matrix(swept):
    other = json.loads((swept.folder / "matrix.json").read_text())
    other["build"]["command"] = "echo 'a.c:1:1: error: the other one' ${matrix.stage}; exit 1"
    (swept.folder / "other.json").write_text(json.dumps(other))
    done = swept.call("run", "other.json", "--only", BAD, "--format", "csv")
    assert (done.returncode, done.stdout) == (1, swept.call("results", "--format", "csv").stdout)
    assert swept.results("--name", "matrix").document["run"] == 1
    assert "the other one" in swept.call("log", BAD).stdout
    assert "the other one" in swept.call("repro", BAD, "--script").stdout
    assert "other one" not in swept.call("repro", BAD, "--script", "--name", "matrix").stdout
    for words, complaint in [(["--name", "none"], "the names are"), (["--name", "other", "--run", "1"], "no --run")]:
        done = swept.call("results", *words)
        assert done.returncode == 2 and complaint in done.stderr
