"""A sweep whose right grid is known, and what must hold of it however it is disturbed."""
import json
import os
import re
import shutil

from sabotage import Snapshot, assert_explained, assert_no_report, attempt, no_fault, tables, whole_database
from sweeping import KERNEL, PASS, Project, need_sandbox, outcome

RUN = ["run", "matrix.json", "-j1", "--format", "json"]
MACHINE_CAUSES = {"disk-full", "out-of-memory", "worker-lost", "toolchain-unavailable", "tool-missing"}

# Removing a build's folder is a hundred calls of one kind, of which the first and the last will do.
NOT_EACH_REMOVAL = "!(*/work/*/*/*)"


def changes(who):
    return f"{who} @(write *|spawn *|remove {NOT_EACH_REMOVAL})"


class Sweep:
    """Real nvcc builds it once. Each trial starts from a state that has only that compiler cache."""

    def __init__(self, folder, command, grid, axes=None, **keys):
        need_sandbox()
        self.project = Project(folder)
        (folder / "tmp").mkdir()
        self.grid = {f"gcc12-cuda12.4-{name}": result for name, result in grid.items()}
        self.project.write({"kernel.cu": KERNEL, "broken.cu": "#error not for this compiler\n"}).commit()
        self.project.matrix(axes, build={"command": command}, **keys)
        self.warm_cache()

    def warm_cache(self):
        self.headers = os.listdir("/usr/include")
        shutil.rmtree(self.project.state, ignore_errors=True)
        first = self.project.run("-j1")
        assert first.outcomes == self.grid
        self.code = first.code
        for entry in self.project.state.iterdir():
            if entry.name != "cache":
                shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
        self.start = Snapshot(self.project.state)

    def calls(self, pattern):
        """What an undisturbed run does."""
        done = self.disturb(no_fault(pattern))
        assert done.code == self.code, done.stderr
        return done.calls

    def disturb(self, fault):
        # A package that is installed meanwhile outdates the cache.
        if self.headers != os.listdir("/usr/include"):
            self.warm_cache()
        self.start.restore()
        return attempt(self.project, RUN, fault)

    def stored(self):
        with whole_database(self.project.state) as database:
            rows = database.execute("SELECT * FROM cells ORDER BY run") if "cells" in tables(database) else []
            return {(row["run"], row["id"]): dict(row) for row in rows}

    def assert_nothing_wrong_is_stored(self, stderr):
        """Returns the cells that were decided."""
        cells = self.stored()
        for (_, name), cell in cells.items():
            if cell["verdict"] == "error":
                assert cell["cause"] in MACHINE_CAUSES and cell["evidence"] and cell["advice"], cell
                assert cell["inputs"] is None, "an error is never reused"
            elif cell["verdict"] != "pending":
                assert outcome(cell) == self.grid[name], (name, outcome(cell), cell["evidence"])
        shown = re.findall(r"^\[ *\d+/\d+\] (\w+) +(\S+)", stderr, re.MULTILINE)
        assert set(shown) <= {(cell["verdict"], name) for (_, name), cell in cells.items()}, "shown, but not stored"
        for log in self.project.state.glob("logs/*/*.log"):
            assert_no_report(log.read_text(errors="replace"))
        return {key: cell for key, cell in cells.items() if cell["verdict"] not in ("pending", "error")}

    def assert_recovers(self, stderr):
        """The same command keeps what was decided, finishes the grid, and leaves nothing lying."""
        decided = self.assert_nothing_wrong_is_stored(stderr)
        # The disturbed run has looked for leaks, which takes as long as the rest.
        again = self.project.call(*RUN, env={**os.environ, "ASAN_OPTIONS": "detect_leaks=0:malloc_context_size=0",
                                             "TMPDIR": str(self.project.folder / "tmp")})
        assert again.returncode == self.code, again.stderr
        document = json.loads(again.stdout)
        assert {cell["id"]: outcome(cell) for cell in document["cells"]} == self.grid
        after = self.stored()
        assert {key: after[key] for key in decided} == decided, "a committed verdict has changed"
        for (run, name), cell in decided.items():
            now = after[document["run"], name]
            assert run in (now["run"], now["reused_from"]) or now["inputs"] != cell["inputs"], f"{name} was redone"
        state = self.project.state
        assert all((state / cell["log"]).exists() for cell in document["cells"])
        assert (state / "site" / "index.html").read_text().rstrip().endswith("</html>")
        assert not (state / "work").exists()

    def survive_signal(self, fault):
        done = self.disturb(fault)
        number = fault.options[1]
        # A signal that is sent after a delay, or at the last call, may find the command ended.
        stopped = done.code != self.code
        assert not stopped or done.code == 128 + number, f"exit {done.code}: {done.stderr}"
        self.assert_recovers(done.stderr)
        return "stopped" if stopped else "missed"

    def survive_failure(self, fault):
        done = self.disturb(fault)
        assert "--require-sandbox" not in done.stderr, f"it gave up the sandbox: {done.stderr}"
        errors = any(cell["verdict"] == "error" for cell in self.stored().values())
        if done.code != self.code and not (errors and done.code == 3):
            assert_explained(done)
        elif not errors:
            assert {cell["id"]: outcome(cell) for cell in json.loads(done.stdout)["cells"]} == self.grid
        self.assert_recovers(done.stderr)
        return "missed" if not done.struck else "error" if errors else "healed" if done.code == self.code else "exit 3"


class ColdSweep(Sweep):
    """Each trial starts with no compiler cache, so that the compilers run."""

    def disturb(self, fault):
        shutil.rmtree(self.project.state)
        self.project.state.mkdir()
        done = attempt(self.project, RUN, fault)
        # Whatever the trial has put into the cache stays; the rest spares the next run its compile.
        shutil.copytree(self.start.copy, self.project.state, dirs_exist_ok=True,
                        copy_function=lambda old, new: os.path.exists(new) or shutil.copy(old, new))
        return done


def one_cell(folder):
    return Sweep(folder, "nvcc -c kernel.cu", {"sm_80": PASS})


def mixed_cells(folder):
    """Two cells that pass, a refused target and a build that fails. Its exit code is 0."""
    command = "[ ${matrix.mode} = good ] || { echo 'kernel.cu(1): error: expected a name'; exit 1; }\nnvcc -c kernel.cu"
    grid = {"sm_80-mode=good": PASS, "sm_86-mode=good": PASS, "sm_120-mode=good": ("unsupported", "arch-unsupported"),
            "sm_80-mode=bad": ("fail", "source-error")}
    axes = {"gencode": ["sm_80", "sm_86", "sm_120"], "mode": ["good", "bad"],
            "exclude": [{"mode": "bad", "gencode": ["sm_86", "sm_120"]}]}
    return Sweep(folder, command, grid, axes, **{"allow-failure": [{"mode": "bad"}]})
