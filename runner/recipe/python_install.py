"""Builds the Python project in the current folder and installs it into the folder that it is given.

The second argument is a folder to leave its wheel in, or empty. Further arguments go to pip or, in an environment without pip, to setup.py.
"""
import importlib
import importlib.util
import os
import pathlib
import subprocess
import sys
import tempfile
import zipfile
from typing import List, Optional, Tuple

LEGACY = "setuptools.build_meta:__legacy__"


def has(module: str) -> bool:
    try:
        return importlib.util.find_spec(module) is not None
    except ImportError:
        return False


def backend_of() -> Optional[Tuple[str, List[str]]]:
    """The backend that pip would call, and its folders in the project; None where pip must tell."""
    system = {}
    if os.path.exists("pyproject.toml"):
        if not has("tomllib"):
            return None
        text = pathlib.Path("pyproject.toml").read_text("utf-8-sig")
        system = importlib.import_module("tomllib").loads(text).get("build-system", {})
    backend = system.get("build-backend", LEGACY)
    if backend.startswith("setuptools") and has("setuptools") and not (has("wheel") or has("setuptools.command.bdist_wheel")):
        return None
    return backend, [os.path.abspath(folder) for folder in system.get("backend-path", [])]


def build_wheel(backend: str, folders: List[str], wheels: str) -> int:
    """What pip does, less its pass for the metadata, which runs setup.py and imports torch again."""
    hook = f"import {backend.partition(':')[0]}; {backend.replace(':', '.')}.build_wheel(sys.argv[1])"
    # Whether setup.py can import from its own folder is the backend's to say.
    return subprocess.call([sys.executable, "-c", "import sys; sys.path = sys.argv[2:] + [p for p in sys.path if p]; " + hook,
                            wheels, *folders])


def unpack(wheel: pathlib.Path, site: str) -> None:
    with zipfile.ZipFile(wheel) as archive:
        for entry in [entry for entry in archive.infolist() if not entry.is_dir()]:
            top, *rest = entry.filename.split("/")
            if top.endswith(".data") and rest[1:]:
                entry.filename = "/".join(["bin" if rest[0] == "scripts" else "", *rest[1:]])
            os.chmod(archive.extract(entry, site), entry.external_attr >> 16 & 0o111 | 0o644)


def command(site: str, wheels: str, arguments: List[str]) -> List[str]:
    if not has("pip") and os.path.exists("setup.py"):
        return ["setup.py", *(["bdist_wheel", "--dist-dir", wheels] if wheels else ["build", "--build-lib", site]), *arguments]
    action = ["wheel", "--wheel-dir", wheels] if wheels else ["install", "--no-compile", "--target", site]
    return ["-m", "pip", *action, "--verbose", "--no-build-isolation", "--no-deps", "--no-index", "--no-cache-dir",
            *arguments, "."]


def link_in_place(site: pathlib.Path) -> None:
    """A check that runs in the project's folder imports the package from there, not from `site`."""
    for library in site.rglob("*.so"):
        beside_sources = library.relative_to(site)
        if beside_sources.parts[1:] and beside_sources.parent.is_dir() and not os.path.lexists(beside_sources):
            beside_sources.symlink_to(library)


def main(site: str, kept: str, *arguments: str) -> int:
    backend = None if arguments else backend_of()
    wheels = kept or tempfile.mkdtemp()
    os.makedirs(wheels, exist_ok=True)
    if backend:
        code = build_wheel(*backend, wheels)
    else:
        code = subprocess.call([sys.executable, *command(site, kept, list(arguments))])
    for wheel in pathlib.Path(wheels).glob("*.whl"):
        unpack(wheel, site)
    if code == 0:
        link_in_place(pathlib.Path(site))
    return code if code >= 0 else 128 - code


sys.exit(main(*sys.argv[1:]))
