#!/usr/bin/python3
"""Sweeps little projects with real compilers, and leaves in FOLDER the sites that the tests open.

    tests/browser/make_sites.py FOLDER

site/     fast-ops, swept at the tag v1.0 and after a commit that broke sm_70, which was bisected
markup/   the same and a second project, with markup wherever its authors can write
altered/  that second project, with markup where only an altered database can have it
shipped/  gcc and clang at four tags, of which v2 fails on sm_86 and has a heavier kernel; it keeps files
gathered/ the same, imported from bundles
recipes/  see make_recipes.py
large/    a state with the benchmark's made-up verdicts: 2,000 cells, 7 runs
"""
import json
import pathlib
import shutil
import sqlite3
import sys

sys.path[:0] = [str(pathlib.Path(__file__).resolve().parents[1] / name) for name in ["e2e", "bench"]]

import page as bench  # noqa: E402
from make_recipes import make_recipes  # noqa: E402
from sweeping import BINARY, KERNEL, Project  # noqa: E402
from test_kernels import weighing  # noqa: E402

# git takes it as the name of a branch or a tag too.
MARKUP = "\"'></script><img/src=x/onerror=alert(1)>&amp;{{name}}"
NEEDS_SM_80 = KERNEL + "__global__ void total(unsigned *x) { *x = __reduce_add_sync(~0u, *x); }\n"
LONG_BUILD = """#!/bin/sh
seq -f 'checking step %g' 5000
nvcc -c kernel.cu
status=$?
seq -f 'cleaning step %g' 3000
exit $status
"""


def sweep_fast_ops(project):
    project.write({"kernel.cu": KERNEL, "build.sh": LONG_BUILD})
    project.git("init", "-q", "-b", "main")
    project.commit("Begin")
    project.git("tag", "v1.0")
    project.matrix({"gcc": ["11", "12"], "cuda": ["12.4", "12.9"], "gencode": ["sm_70", "8.0+PTX", "sm_120"]},
                   name="fast-ops", build={"command": "./build.sh"})
    assert project.run().code == 0
    guilty = project.write({"kernel.cu": NEEDS_SM_80}).commit("Sum each warp in one instruction")
    head = project.write({"NEWS.md": "Faster sums.\n"}).commit("Write the news")
    run = project.run("--ref", "main")
    assert run.code == 1
    done = project.call("bisect", "matrix.json", "gcc12-cuda12.4-sm_70", "--good", "v1.0")
    assert guilty in done.stdout, done.stdout + done.stderr
    return {"guilty": guilty, "head": head, "run": run.document["run"]}


def sweep_shipped(project, gatherer):
    project.matrix({"clang": ["18"], "cuda": ["12.9"], "gencode": ["sm_70", "sm_80", "sm_86"]}, name="shipped",
                   build={"command": "nvcc -c kernel.cu", "keep": ["*.o"]})
    newer = "#if __CUDA_ARCH__ == 700 || __CUDA_ARCH__ == 860\n#error not for this GPU\n#endif\n"
    project.git("init", "-q", "-b", "main")
    for tags, text in [(["v1.9", "v1.10", "v1.11-rc1"], weighing(4)), (["v2"], newer + weighing(64))]:
        project.write({"kernel.cu": text}).commit(f"Release {tags[0]}")
        for tag in tags:
            project.git("tag", tag)
        project.run()
        assert project.call("export", "--out", "run.bundle").returncode == 0
        assert gatherer.call("import", project.folder / "run.bundle").returncode in [0, 1]


def sweep_markup(project):
    project.write({"said": f"\033[1mbold\033[0m caf\u00e9 \u2028\nmain.c:1:1: error: {MARKUP}\n"})
    project.commit(f"Say {MARKUP}")
    project.git("checkout", "-qb", f"branch{MARKUP}")
    project.git("tag", f"tag{MARKUP}")
    project.matrix({"std": ["17"]}, name="marked", build={"command": "cat said; exit 1", "env": {"STD": "${matrix.std}"}})
    assert project.run("--ref", f"branch{MARKUP}").code == 1


def alter(state):
    with sqlite3.connect(state / "results.db") as database:
        database.execute("UPDATE cells SET axes = json_set(axes, '$.std', :m, '$.gcc', :m, '$.gencode', :m), id = "
                         "'gcc' || :m || '-cuda12.4-' || :m || '-std=' || :m, notes = json_array(:m), advice = :m, "
                         "resolved = json_set(resolved, '$.cuda', :m)", {"m": MARKUP})
        database.execute("UPDATE runs SET name = ? WHERE name = 'marked'", [MARKUP])
    database.close()


def report(project, folder, *words):
    done = project.call("report", "--out", folder, *words)
    assert done.returncode == 0, done.stderr


def make_large(project):
    project.source.rmdir()
    bench.first_run(BINARY, project.folder, variants=2)
    bench.add_nights(project.state, range(1, 8), 7)
    report(project, project.state / "site")


def main(folder):
    fast = Project(folder / "fast-ops")
    facts = sweep_fast_ops(fast)
    report(fast, folder / "site")
    marked = Project(folder / "marked")
    shutil.copytree(fast.state, marked.state)
    sweep_markup(marked)
    report(marked, folder / "markup")
    alter(marked.state)
    report(marked, folder / "altered", "--name", MARKUP)
    sweep_shipped(Project(folder / "shipped"), Project(folder / "gathered"))
    make_large(Project(folder / "large"))
    facts["recipes"] = make_recipes(folder / "recipes")
    (folder / "facts.json").write_text(json.dumps({**facts, "markup": MARKUP}))


if __name__ == "__main__":
    main(pathlib.Path(sys.argv[1]).resolve())
