"""Sweeps on Slurm whose builds tell when they start, and then wait to be let through."""
import subprocess

from sweeping import SOURCES, Run, wait_until

SLURM = ["--executor", "slurm"]
# The gate lies outside the sandbox's reach.
GATED = [*SLURM, "--no-sandbox"]
QUICK = {"poll": "1s", "cores": 1}


class Gate:
    def __init__(self, project, env, modes="a", then="nvcc -c kernel.cu", axes=None, files=None, **slurm):
        self.project, self.env = project, env
        self.ledger, self.key = project.folder / "ledger", project.folder / "open"
        self.ledger.touch()
        # A file that a build has opened for writing is no input of it, so opening the gate makes nothing stale.
        script = (f'#!/bin/sh\necho "$1 $PWD" >>"{self.ledger}"\n: >>"{self.key}"; : >>"{self.key}-$1"\n'
                  f'until [ -s "{self.key}" ] || [ -s "{self.key}-$1" ]; do sleep 0.2; done\n{then}\n')
        project.write({**SOURCES, "build.sh": script, **(files or {})})
        project.matrix({"mode": list(modes), **(axes or {})}, build={"command": "./build.sh ${matrix.mode}"},
                       slurm={**QUICK, **slurm})

    def start(self, *words):
        return self.project.start("run", "matrix.json", "--format", "json", *GATED, *words, env=self.env)

    def run(self, *words):
        self.open()
        return self.project.run(*GATED, *words, env=self.env)

    def open(self, mode=None):
        self.key.with_name(f"open-{mode}" if mode else "open").write_text("open")

    @property
    def starts(self):
        return sorted(line.split()[0] for line in self.ledger.read_text().splitlines())

    @property
    def workspaces(self):
        return [line.split(" ", 1)[1] for line in self.ledger.read_text().splitlines()]

    def await_starts(self, count):
        wait_until(lambda: len(self.starts) >= count, f"{count} builds have started")


def finish(process):
    stdout, stderr = process.communicate(timeout=600)
    assert "Sanitizer" not in stderr and "runtime error:" not in stderr, stderr
    print(stderr)
    return Run(subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr))


def kill(process):
    process.kill()
    process.communicate()
