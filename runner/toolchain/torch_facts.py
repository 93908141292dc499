"""Prints, as JSON, what cusweep needs to know of this Python's torch.

Without arguments: where it is and what it was built for, without the cost of importing it.
With entries of TORCH_CUDA_ARCH_LIST as arguments: torch's words for each that it refuses.
"""
import gc
import importlib.util
import json
import os
import platform
import runpy
import sys
import sysconfig
from typing import Dict, List


def describe() -> Dict[str, object]:
    spec = importlib.util.find_spec("torch")
    if spec is None or spec.origin is None:
        return {}
    home = os.path.dirname(spec.origin)
    build = runpy.run_path(os.path.join(home, "version.py"))
    folders = [sys.prefix, sys.base_prefix, *filter(os.path.isdir, sys.path)]
    return {
        "version": build["__version__"],
        "cuda": build.get("cuda"),
        "python": platform.python_version(),
        "root": sys.prefix,
        "home": home,
        "headers": sysconfig.get_path("include", scheme="posix_prefix"),
        "folders": sorted({form(path) for path in folders for form in (os.path.abspath, os.path.realpath)}),
    }


def refusals(entries: List[str]) -> Dict[str, str]:
    gc.disable()
    from torch.utils.cpp_extension import _get_cuda_arch_flags
    gc.freeze()

    refused = {}
    for entry in entries:
        os.environ["TORCH_CUDA_ARCH_LIST"] = entry
        try:
            _get_cuda_arch_flags()
        except ValueError as refusal:
            if "Unknown CUDA arch" not in str(refusal):
                raise
            refused[entry] = str(refusal)
    return refused


# The current folder is first on the path, and may hold anything.
sys.path = [path for path in sys.path if path]
print("\ncusweep-answer " + json.dumps(refusals(sys.argv[1:]) if sys.argv[1:] else describe()))
