"""The commands around a sweep, its output, and its page."""
import html.parser
import os
import pathlib
import pty
import subprocess

import pytest
import yaml
from sweeping import BINARY, KERNEL, ROOT, SOURCES, toolchain

COMMANDS = ["init", "plan", "run", "results", "log", "repro", "explain", "report", "diff", "gate", "bisect", "export",
            "import", "check", "toolchains", "doctor", "gc"]


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help_with_examples(project, command):
    assert f"\n  {command} " in project.call("--help").stdout
    done = project.call(command, "--help")
    assert done.returncode == 0 and f"cusweep {command}" in done.stdout.split("Examples:")[1]


@pytest.mark.parametrize("words, code, message", [
    ([], 2, "usage: cusweep COMMAND"),
    (["rnu"], 2, 'did you mean "run"?'),
    (["run"], 2, "usage: cusweep run MATRIX"),
    (["run", "m.yaml", "--isolat"], 2, 'did you mean "--isolate"?'),
    (["run", "m.yaml", "-j", "0"], 2, "a number from 1 up"),
    (["run", "m.yaml", "--ref"], 2, "needs a value"),
    (["run", "absent.yaml"], 2, "cannot read absent.yaml"),
    (["run", "source"], 2, "cusweep init"),
    (["results", "--isolate"], 2, "does not take --isolate"),
    (["results", "--format", "xml"], 2, "markdown, junit or github"),
    (["results"], 3, "there are no results"),
    (["toolchains", "install", "msvc-9"], 2, "such as gcc-13"),
])
def test_bad_usage(project, words, code, message):
    done = project.call(*words)
    assert (done.returncode, done.stdout) == (code, "") and message in done.stderr
    assert not project.state.exists()


def test_a_mistake_in_the_matrix_file_gives_its_place(project):
    (project.folder / "m.yaml").write_text("source: source\nmatrix:\n  gcc: [12]\n  cuda: [12.4]\n  gencodes: [80]\n")
    done = project.call("run", "m.yaml")
    assert done.returncode == 2
    assert done.stderr.startswith("m.yaml:5:3: ") and 'did you mean "gencode"?' in done.stderr


@pytest.mark.parametrize("text, message", [
    ("```yaml\nsource: .\n```\n", "Markdown fence"), ("name:\u00a0x\nsource: .\n", "no-break space")])
def test_a_matrix_file_pasted_from_a_page(project, text, message):
    (project.folder / "m.yaml").write_text(text, encoding="utf-8")
    done = project.call("plan", "m.yaml")
    assert done.returncode == 2 and message in done.stderr


@pytest.mark.parametrize("path", sorted((ROOT / "matrices").glob("*.yaml")), ids=lambda path: path.name)
def test_the_ready_matrix_files_plan(project, path):
    toolchain("cuda-12.4")
    done = project.call("plan", str(path))
    assert done.returncode == 0 and done.stdout.startswith("gcc")


def test_init_writes_a_file_that_fits_and_never_overwrites(project):
    project.write({"docs/Makefile": "html:\n", "gpu/Makefile": "all:\n\tnvcc -arch=sm_60 -c src/kernel.cu\n",
                   "gpu/src/kernel.cu": "#include <cublas_v2.h>\n" + KERNEL}).commit()
    assert project.call("init", "source", "--no-try").returncode == 0
    text = (project.folder / "cusweep.yaml").read_text()
    written = yaml.safe_load(text)
    assert written["source"] == {"url": "source", "subdir": "gpu"}
    assert written["build"] == {"recipe": "make", "draft": True, "packages": ["libcublas-dev"], "force-targets": True}
    assert project.call("plan", "cusweep.yaml").returncode == 0
    assert project.call("init", "source").returncode == 2
    assert (project.folder / "cusweep.yaml").read_text() == text


def on_a_terminal(project, **env):
    ours, theirs = pty.openpty()
    inherited = {name: value for name, value in os.environ.items() if name != "NO_COLOR"}
    process = subprocess.Popen([BINARY, "run", "matrix.json", "-j1"], cwd=project.folder, stdout=theirs, stderr=theirs,
                               env={**inherited, "TERM": "xterm", **env})
    os.close(theirs)
    shown = b""
    try:
        while chunk := os.read(ours, 65536):
            shown += chunk
    except OSError:
        pass
    os.close(ours)
    process.wait()
    return shown.decode()


def test_progress_is_live_on_a_terminal_and_plain_elsewhere(project):
    project.write(SOURCES).matrix({"gencode": ["sm_75", "sm_80", "sm_90"]}, build={"command": "sleep 0.6 # ${matrix.gencode}"})
    shown = on_a_terminal(project)
    assert "\r[1/3] " in shown and " left" in shown and "\033[33m" in shown
    assert "\033[33m" not in on_a_terminal(project, NO_COLOR="1")
    plain = project.call("run", "matrix.json")
    assert "\033" not in plain.stdout + plain.stderr and "\r" not in plain.stderr
    assert "[3/3] unproven" in plain.stderr
    assert "gcc 12   UNPROVEN UNPROVEN UNPROVEN\n" in plain.stdout
    assert project.call("results").stdout == plain.stdout


class Page(html.parser.HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(path.read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [dict(attributes)["href"]] if tag == "a" else []

    def handle_data(self, data):
        self.text += data


def test_the_page_links_each_cell_to_its_log_and_shows_markup_as_text(project):
    project.write({"kernel.cu": "#if __CUDA_ARCH__ == 900\n#error <script>{{name}}</script>\n#endif\n" + KERNEL})
    project.commit("<blink>a subject</blink>")
    project.matrix({"gencode": ["sm_80", "sm_90", "sm_120"]}, build={"command": "nvcc -c kernel.cu"})
    run = project.run()
    assert f"{project.state}/site/index.html" in run.stderr
    index = pathlib.Path(project.call("report", "--out", "public").stdout.strip())
    page = Page(index)
    logs = [link for link in page.links if link.startswith("logs/")][:3]
    assert [(index.parent / link).read_text() for link in logs] == [project.log(cell) for cell in run.cells.values()]
    assert "blink" not in page.tags and "<script>" not in index.read_text()
    assert "<script>{{name}}</script>" in page.text and "<blink>a subject</blink>" in page.text

    assert project.call("report", "--out", "public").returncode == 0
    (project.source / "index.html").write_text("mine")
    assert project.call("report", "--out", "source").returncode == 2
    assert (project.source / "index.html").read_text() == "mine"


def test_log_and_results_say_what_they_do_not_have(project):
    project.sweep("true", "--only", "*80", axes={"gencode": ["sm_80", "sm_90"]})
    assert 'did you mean "gcc12-cuda12.4-sm_80"?' in project.call("log", "gcc12-cuda12.4-sm80").stderr
    assert project.call("log", "gcc12-cuda12.4-sm_90").returncode == 3
    assert "the latest is 1" in project.call("results", "--run", "9").stderr


@pytest.mark.heavy
def test_an_installed_cusweep_works_away_from_the_checkout(project):
    build = pathlib.Path(BINARY).parent
    if not (build / "cmake_install.cmake").exists():
        pytest.skip("the binary under test is not in a CMake build folder")
    prefix = project.folder / "prefix"
    subprocess.run(["cmake", "--install", build, "--prefix", prefix], check=True, capture_output=True)
    toolchain("gcc-12"), toolchain("cuda-12.4")
    done = subprocess.run([prefix / "bin" / "cusweep", "run", prefix / "share/cusweep/matrices/demo.yaml", "--only",
                           "gcc12-cuda12.4-sm_75"], cwd=project.folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "<table>" in (project.state / "site" / "index.html").read_text()
