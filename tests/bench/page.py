#!/usr/bin/env python3
"""Times `cusweep report` on a year of nightly runs, and the page's filters in Chromium.

    tests/bench/page.py build/cusweep [--cells 5000] [--runs 365] [--keep FOLDER]

The verdicts are made up and written straight into the database, since only the report is measured.
The filters need what `tests/browser/run` installs.
"""
import argparse
import datetime
import hashlib
import json
import os
import pathlib
import shutil
import sqlite3
import subprocess
import tempfile
import time

BROWSER = pathlib.Path(__file__).resolve().parents[1] / "browser"
NEWEST_GCC = {"11.8": 11, "12.0": 12, "12.1": 12, "12.2": 12, "12.4": 13, "12.6": 13, "12.8": 14, "12.9": 14,
              "13.0": 15, "13.2": 15}
AXES = {"gcc": [str(major) for major in range(7, 17)], "cuda": list(NEWEST_GCC),
        "gencode": [f"sm_{number}" for number in [60, 70, 75, 80, 86, 89, 90, 100, 103, 120]]}
NIGHTS_PER_CHANGE, NIGHTS_PER_TAG, LOG_LINES = 7, 90, 400


def decide(axes, week):
    """Verdict, cause and evidence. Each week another toolkit is broken for one target."""
    gcc, cuda, sm = int(axes["gcc"]), float(axes["cuda"]), int(axes["gencode"][3:])
    if (sm < 75 and cuda >= 13) or (sm >= 100 and cuda < 12.8) or (sm == 103 and cuda < 12.9):
        return "unsupported", "arch-unsupported", f"nvcc fatal   : Unsupported gpu architecture 'compute_{sm}'"
    if gcc > NEWEST_GCC[axes["cuda"]]:
        return "unsupported", "host-compiler-too-new", f"gcc versions later than {NEWEST_GCC[axes['cuda']]} are not supported!"
    if gcc < 8:
        return "fail", "host-compiler-too-old", "src/io.cpp:3:10: fatal error: filesystem: No such file or directory"
    if sm < 70:
        return "fail", "arch-feature-missing", 'src/sum.cu(18): error: identifier "__match_any_sync" is undefined'
    if axes["cuda"] == AXES["cuda"][week % 10] and sm == 86:
        return "fail", "link-error", "scan.o: undefined reference to `scan_tile'"
    if gcc == 13 and cuda == 12.9 and sm == 120:
        return "error", "out-of-memory", "nvcc error   : 'cicc' died due to signal 9 (Kill signal)"
    return "pass", None, None


def first_run(binary, folder, variants):
    """A real run, whose compilers are absent, gives the database and the cells."""
    (folder / "source").mkdir()
    (folder / "source/Makefile").write_text("all:\n")
    further = {"tile": [str(16 << index) for index in range(variants)]} if variants > 1 else {}
    absent = {kind: dict.fromkeys(AXES[kind], "./absent") for kind in ["gcc", "cuda"]}
    (folder / "matrix.json").write_text(json.dumps(
        {"name": "fast-ops", "source": "source", "matrix": {**AXES, **further}, "toolchains": absent,
         "build": {"env": {axis: f"${{matrix.{axis}}}" for axis in further}}}))
    done = subprocess.run([binary, "run", "matrix.json"], cwd=folder, capture_output=True, text=True)
    if done.returncode != 3:
        raise SystemExit(done.stderr)
    shutil.rmtree(folder / ".cusweep/site")


def add_build(database, state, run, evidence, with_log):
    build = database.execute(
        "INSERT INTO builds (run, targets, log, wall_s, cpu_s, peak_kb, largest_kb, configure_s, build_s, load_s, "
        "starved_s, cache_hits, cache_misses) VALUES (?, ?, '', 41, 73, 910000, 600000, 3, 38, 0, 0, 2, 9)",
        [run, json.dumps(AXES["gencode"])]).lastrowid
    log = f"logs/{run}/{build}.log"
    if with_log:
        (state / log).parent.mkdir(parents=True, exist_ok=True)
        (state / log).write_text("".join(f"[{line}/{LOG_LINES}] nvcc -O3 -c src/part{line}.cu -o part{line}.o\n"
                                         for line in range(1, LOG_LINES)) + f"{evidence or 'done'}\n")
    return build, log


def change_week(database, state, run, cells, with_logs):
    """Fills the table `week` with the cells as this run decides them."""
    builds, rows = {}, []
    for position, name, text in cells:
        axes = json.loads(text)
        verdict, cause, evidence = decide(axes, run // NIGHTS_PER_CHANGE)
        key = (axes["gcc"], axes["cuda"], axes.get("tile"), cause)
        if key not in builds:
            builds[key] = add_build(database, state, run, evidence, with_logs)
        tools = json.dumps({"gcc": axes["gcc"] + ".3.0", "cuda": axes["cuda"] + ".89"})
        rows.append((position, name, text, verdict, cause, evidence, cause and "Use another toolchain, or adapt the line.",
                     hashlib.sha256(f"{run} {name}".encode()).hexdigest(), tools, *builds[key], run))
    database.execute("DELETE FROM week")
    database.executemany("INSERT INTO week VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)


def add_night(database, run):
    day = f"{datetime.date(2026, 1, 1) + datetime.timedelta(days=run - 1)}T03:00:00Z"
    week = run // NIGHTS_PER_CHANGE
    commit = hashlib.sha1(str(week).encode()).hexdigest()
    source = {"url": "https://example.org/fast-ops.git", "ref": "main", "kind": "commit", "commit": commit,
              "tree": commit, "subject": f"Tune the tiles of week {week}", "subdir": None}
    database.execute(
        "INSERT INTO runs (id, name, matrix, resume_key, source, axes, isolated, version, started_at, finished_at, wall_s) "
        "SELECT :run, name, matrix, :run, :source, axes, isolated, version, :day, :day, :wall FROM model",
        {"run": run, "source": json.dumps(source), "day": day, "wall": 40 if run % NIGHTS_PER_CHANGE else 3000 + 5 * run})
    if run % NIGHTS_PER_TAG == 0:
        database.execute("INSERT INTO tags VALUES ('fast-ops', ?, ?)", [f"v1.{run // NIGHTS_PER_TAG}", commit])


def add_nights(state, nights, last):
    """Only the last two months keep their logs, as after `cusweep gc`."""
    database = sqlite3.connect(state / "results.db")
    database.executescript("""
        PRAGMA synchronous = OFF; PRAGMA cache_size = -500000;
        CREATE TEMP TABLE model AS SELECT * FROM runs WHERE id = 1;
        CREATE TEMP TABLE week (position, id, axes, verdict, cause, evidence, advice, inputs, resolved, build, log, run)""")
    cells = database.execute("SELECT position, id, axes FROM cells WHERE run = 1").fetchall()
    if nights[0] == 1:
        database.executescript("DELETE FROM cells; DELETE FROM builds; DELETE FROM runs")
    for run in nights:
        add_night(database, run)
        if run == nights[0] or run % NIGHTS_PER_CHANGE == 0:
            change_week(database, state, run, cells, last - run < 60)
        database.execute(
            "INSERT INTO cells (run, position, id, axes, need, selected, verdict, cause, basis, stage, inputs, reused_from, "
            "resolved, evidence, advice, log, line, build) SELECT :run, position, id, axes, 'default', 1, verdict, cause, "
            "'grouped', 'build', inputs, nullif(run, :run), resolved, evidence, advice, log, iif(cause IS NULL, NULL, :line), "
            "build FROM week", {"run": run, "line": LOG_LINES})
    database.commit()
    database.close()


def time_report(label, binary, folder):
    began = time.monotonic()
    with subprocess.Popen([binary, "report"], cwd=folder, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit("cusweep report failed")
    print(f"{label:<36}{time.monotonic() - began:7.2f} s   ({usage.ru_utime + usage.ru_stime:.2f} s of CPU)")


def time_filters(page):
    if not (BROWSER / "node_modules").exists():
        print("filters: skipped; `tests/browser/run` installs Playwright")
        return
    times = json.loads(subprocess.check_output(["node", BROWSER / "time-filters.js", page.as_uri()]))
    for label, (first, whole) in times.items():
        print(f"{label:<36}{first:7.0f} ms  (to the last row: {whole:.0f} ms)")


def measure(binary, folder, cells, runs):
    first_run(binary, folder, cells // 1000)
    state, site = folder / ".cusweep", folder / ".cusweep/site"
    add_nights(state, range(1, runs), runs)
    print(f"{cells} cells, {runs} runs")
    time_report("report, into an empty folder", binary, folder)
    add_nights(state, [runs], runs)
    time_report("report, after one more night", binary, folder)
    first = sum((site / name).stat().st_size for name in ["index.html", "cusweep/site.css", "cusweep/site.js"])
    files = {path.stat().st_ino: path.stat().st_size for path in site.rglob("*") if path.is_file()}
    print(f"{'first page, with style and script':<36}{first / 1000:7.0f} kB")
    print(f"{'the whole site':<36}{sum(files.values()) / 1e6:7.0f} MB")
    time_filters(site / "index.html")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=lambda path: pathlib.Path(path).resolve())
    parser.add_argument("--cells", type=int, default=5000, choices=range(1000, 10001, 1000), metavar="THOUSANDS")
    parser.add_argument("--runs", type=int, default=365)
    parser.add_argument("--keep", type=pathlib.Path, help="a new folder, in which the state and its site stay")
    asked = parser.parse_args()
    if asked.runs < 2:
        parser.error("--runs must be 2 or more")
    with tempfile.TemporaryDirectory() as scratch:
        if asked.keep:
            asked.keep.mkdir()
        measure(asked.binary, (asked.keep or pathlib.Path(scratch)).resolve(), asked.cells, asked.runs)


if __name__ == "__main__":
    main()
