"""The default load check of a Python project: loads each library in the folder that it is given,
after torch if a further argument says so.

Modules are loaded by their files. A package's own __init__.py is not run, because it may want a
GPU or other packages, which says nothing about the build.
"""
import gc
import importlib.util
import pathlib
import sys
from typing import List, Optional

# Importing torch makes a million objects that all stay; collecting among them only takes time.
gc.disable()
torch = importlib.import_module("torch") if sys.argv[2:] else None
gc.freeze()


def load(path: pathlib.Path, site: pathlib.Path) -> Optional[Exception]:
    stem = path.name.split(".")[0]
    try:
        if b"PyInit_" + stem.encode() in path.read_bytes():
            name = ".".join([*path.relative_to(site).parent.parts, stem])
            spec = importlib.util.spec_from_file_location(name, path)
            spec.loader.exec_module(importlib.util.module_from_spec(spec))
        elif torch:
            torch.ops.load_library(str(path))
        else:
            return None
    except (ImportError, OSError) as failure:
        return failure
    print("loaded", path.relative_to(site), flush=True)
    return None


def main(site: pathlib.Path) -> None:
    waiting: List[pathlib.Path] = sorted(site.rglob("*.so"))
    # One library may need another to be loaded first, so go on while any more can be.
    while waiting:
        failures = {path: load(path, site) for path in waiting}
        left = [path for path in waiting if failures[path]]
        if len(left) == len(waiting):
            raise failures[left[0]]
        waiting = left


main(pathlib.Path(sys.argv[1]))
