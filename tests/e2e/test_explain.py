"""`cusweep explain`, as a user calls it."""

import bz2
import csv
import gzip
import html
import io
import json
import lzma
import os
import random
import subprocess
import zipfile
from pathlib import Path

import pytest

LABELLED = Path(__file__).resolve().parents[2].parent / "shared" / "logs"
needs_labelled_logs = pytest.mark.skipif(
    not LABELLED.is_dir(), reason="the labelled logs are not in ../shared/logs"
)

LOG = """\
-- The CXX compiler identification is GNU 14.2.0
-- The CUDA compiler identification is NVIDIA 12.4.131
nvcc -gencode arch=compute_80,code=sm_80 -c tile.cu
host_config.h:143:2: error: #error -- unsupported GNU version! gcc versions later than 13 are not supported!
make: *** [Makefile:4: tile.o] Error 1
OSError: [Errno 28] No space left on device
"""


def each_line(form):
    return lambda text: "".join(
        form.format(n=n, line=line) for n, line in enumerate(text.split("\n"), 1)
    ).encode()


DAMAGES = {
    "one-line": lambda text: " ".join(text.split()).encode(),
    "literal-backslash-n": lambda text: text.replace("\n", "\\n").encode(),
    "numbered": each_line("{n:4}. {line}\n"),
    "quoted": each_line("> {line}\n"),
    "table": each_line("| {line} | |\n"),
    "ci-timestamps": each_line("2025-03-11T08:14:02.0000000Z {line}\n"),
    "docker-prefix": each_line("#12 3.45 {line}\n"),
    "pip-indent": each_line("      {line}\n"),
    "crlf": each_line("{line}\r\n"),
    "ansi": lambda text: text.replace("error", "\x1b[01;31m\x1b[Kerror\x1b[m\x1b[K").encode(),
    "html-entities": lambda text: html.escape(text).encode(),
    "curly-quotes": lambda text: text.replace("'", "’").replace('"', "”").encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "gzip": lambda text: gzip.compress(text.encode()),
}


def call(*arguments, stdin=b""):
    command = [os.environ["CUSWEEP"], "explain", *arguments]
    return subprocess.run(command, input=stdin, capture_output=True, timeout=60, check=False)


def explain(log):
    done = call("-", "--format", "json", stdin=log)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def labelled(folder):
    with open(LABELLED / folder / "labels.tsv", encoding="utf-8") as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    assert rows
    return [(row, (LABELLED / folder / row["file"]).read_bytes()) for row in rows]


def test_json_has_the_cause_and_what_the_log_reveals():
    answer = explain(LOG.encode())
    assert answer["cause"] == "host-compiler-too-new"
    assert answer["line"] == 4
    assert answer["evidence"] == LOG.splitlines()[3]
    assert "gcc 13" in answer["advice"]
    assert answer["also"] == ["disk-full"]
    assert (answer["gcc"], answer["cuda"], answer["torch"]) == ("14.2.0", "12.4.131", None)
    assert answer["targets"] == ["sm_80"]


def test_a_warning_of_cmakes_yields_to_its_error():
    log = (b"CMake Warning at CMakeLists.txt:3 (message):\n  CUDA error: CUDA driver is a stub library\n\n\n"
           b"CMake Error at CMakeLists.txt:8 (message):\n  Could NOT find CUDNN (missing: CUDNN_LIBRARY)\n"
           b"-- Configuring incomplete, errors occurred!\n")
    assert explain(log)["cause"] == "library-not-found"


def test_a_file_is_explained_in_words(tmp_path):
    path = tmp_path / "build.log"
    path.write_text(LOG)
    done = call(path)
    assert done.returncode == 0
    assert b"host-compiler-too-new" in done.stdout
    assert b"unsupported GNU version" in done.stdout


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
def test_a_good_build_has_no_cause(encoding):
    answer = explain("\x1b[32m[100%] Built target 工具\x1b[0m\r\n".encode(encoding))
    assert (answer["cause"], answer["line"], answer["also"]) == ("none", None, [])


def zipped(data):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("build.log", data)
    return packed.getvalue()


COMPRESSED = {"zip": zipped, "xz": lzma.compress, "bzip2": bz2.compress,
              "gzip twice": lambda data: gzip.compress(gzip.compress(data))}


@pytest.mark.parametrize("name", COMPRESSED)
def test_a_compressed_log_is_read(name):
    assert explain(COMPRESSED[name](LOG.encode())) == explain(LOG.encode())


NO_LOGS = {
    "without a byte order mark": LOG.encode("utf-16-le"),
    "cut short": gzip.compress(LOG.encode())[:100],
    "not text": random.Random(1).randbytes(2000),
    "is empty": b"",
    "empty;": "\n \r\n".encode("utf-16"),
}


@pytest.mark.parametrize("said", NO_LOGS)
def test_what_is_no_log_is_refused(said, tmp_path):
    (tmp_path / "build.log").write_bytes(NO_LOGS[said])
    done = call(tmp_path / "build.log")
    assert (done.returncode, done.stdout) == (2, b"")
    assert said in done.stderr.decode() and b"build.log is " in done.stderr


def test_bytes_that_are_not_utf8_still_give_json():
    assert explain(b"caf\xe9.cu(3): error: expected a \xff\n")["cause"] == "source-error"


def test_a_missing_file_is_named(tmp_path):
    done = call(tmp_path / "absent.log")
    assert done.returncode in (2, 3)
    assert b"absent.log" in done.stderr


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_log_comes_through_a_pipe(damage):
    answer = explain(DAMAGES[damage](LOG))
    assert (answer["cause"], answer["also"]) == ("host-compiler-too-new", ["disk-full"])


@needs_labelled_logs
def test_the_founding_reports_get_their_labels():
    for row, log in labelled("founding"):
        answer = explain(log)
        assert (answer["cause"], ",".join(answer["also"])) == (row["cause"], row["also"]), row


@needs_labelled_logs
@pytest.mark.parametrize("damage", [None, *DAMAGES])
def test_the_cases_get_their_labels(damage):
    cases = labelled("cases")
    if damage:
        cases = [
            (row, DAMAGES[damage](log.decode())) for row, log in cases if row["damage"] == "none"
        ]
    answers = [(row["file"], row["cause"], explain(log)["cause"]) for row, log in cases]
    wrong = [(name, label, cause) for name, label, cause in answers if cause != label]
    assert len(wrong) <= 0.05 * len(cases), wrong
    assert "none" not in [label for _, label, _ in wrong], wrong
