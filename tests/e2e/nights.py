"""A repository that is swept night after night, for the tests of history, bisect and gate."""
import json
import pathlib
import shlex

import jsonschema
from sweeping import KERNEL, ROOT, toolchain

DIFF_SCHEMA = json.loads((ROOT / "schemas" / "diff.schema.json").read_text())
LOW, HIGH = "gcc12-cuda12.4-sm_70", "gcc12-cuda12.4-sm_80"
NEEDS_SM_80 = KERNEL + "__global__ void total(unsigned *x) { *x = __reduce_add_sync(~0u, *x); }\n"
BUILD = "#!/bin/sh -e\ntest ! -e broken || { echo 'main.c:1:1: error: broken'; exit 1; }\ntest ! -e full || { echo 'No space left on device'; exit 1; }\nnvcc -c kernel.cu\n"
RECORD = 'cat > "told-$CUSWEEP_RUN.json"; cp "$CUSWEEP_SUMMARY" "told-$CUSWEEP_RUN.md"'


class Nights:
    """The file `broken` makes a commit fail, and `full` makes it undecidable."""

    def __init__(self, project, targets=("sm_80",), **keys):
        self.project, self.count = project, 0
        project.write({"kernel.cu": KERNEL, "build.sh": BUILD, "NEWS.md": ""})
        self.first = project.commit("Begin")
        self.branch = project.git("branch", "--show-current")
        self.matrix(targets, **keys)

    def matrix(self, targets=("sm_80",), **keys):
        self.project.matrix({"gencode": list(targets)}, **{"build": {"command": "./build.sh"}, **keys})

    def change(self, message="Write the news", add=(), remove=(), files=None):
        self.count += 1
        self.project.write({f"news/{self.count}.md": message, **dict.fromkeys(add, ""), **(files or {})})
        for name in remove:
            (self.project.source / name).unlink()
        return self.project.commit(message)

    def link_toolkit(self, version):
        link = self.project.folder / "toolkit"
        link.unlink(missing_ok=True)
        if version:
            link.symlink_to(pathlib.Path(toolchain(f"cuda-{version}")).parents[1])

    def told(self):
        """What `notify` was given since this was last asked, as (document, Markdown), or None."""
        paths = list(self.project.folder.glob("told-*.json"))
        if not paths:
            return None
        (path,) = paths
        document = json.loads(path.read_text())
        jsonschema.validate(document, DIFF_SCHEMA)
        path.unlink()
        return document, path.with_suffix(".md").read_text()

    def ask(self, *words):
        done = self.project.call(*words, "--format", "json")
        assert done.stdout, done.stderr
        return done.returncode, json.loads(done.stdout)

    def diff(self, *words):
        code, document = self.ask("diff", *words)
        jsonschema.validate(document, DIFF_SCHEMA)
        assert code == (1 if document["regressed"] else 0)
        return moved(document)

    def gate(self, *words):
        code, self.ruling = self.ask("gate", "matrix.json", *words)
        assert code == self.ruling["status"] and self.ruling["passes"] == (code == 0)
        return code, {cell["id"]: cell["state"] for cell in self.ruling["cells"] if cell["id"] in self.ruling["blocked"]}

    def settle(self):
        """Runs the commands that the last gate listed."""
        for cell in self.ruling["cells"]:
            if cell["command"]:
                self.project.call(*shlex.split(cell["command"])[1:])


def moved(document):
    kinds = ["regressed", "fixed", "changed", "errors", "recovered", "added", "gone", "flaky"]
    return {kind: document[kind] for kind in kinds if document[kind]}
