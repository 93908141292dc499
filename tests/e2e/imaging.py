"""A Podman with storage of its own, and an image that is assembled here: glibc 2.17, busybox, gcc 7, CMake 3.10, CUDA 12.4."""
import fnmatch
import os
import pathlib
import shutil
import subprocess
import tarfile
import tempfile

import pytest
from sweeping import toolchain

IMAGE = "localhost/cusweep-test:old"
PACKAGES = ["gxx_impl_linux-64=7", "sysroot_linux-64=2.17", "make", "cmake=3.10"]
TRIPLE = "x86_64-conda-linux-gnu"
LEFT_OUT = ["*/cc1obj*", "*/lto1", "*/locale", "*/gconv", "*/i18n", "*/share/[!c]*", "*/conda-meta", "*/bin/ccmake",
            "*/bin/cpack", "*/bin/ctest", "*/nvvm/lib64", "*/libnvptxcompiler*", "*/cuda-12.4/lib", "*/lib*san.*"]

# Debian's Podman needs these on a machine with hybrid cgroups, no systemd and low limits.
SETTINGS = """
[containers]
default_ulimits = ["nofile=1024:1024", "nproc=1024:1024"]
[engine]
runtime = "runc"
cgroup_manager = "cgroupfs"
events_logger = "none"
tmp_dir = "{folder}/tmp"
"""
STORAGE = """
[storage]
driver = "overlay"
graphroot = "{folder}/images"
runroot = "{folder}/run"
[storage.options.overlay]
ignore_chown_errors = "true"
"""
NOBODY = dict(user=65534, group=65534, extra_groups=[])


def add_link(archive, name, to):
    link = tarfile.TarInfo(name)
    link.type, link.linkname = tarfile.SYMTYPE, to
    archive.addfile(link)


def fill(archive, tools):
    def wanted(entry):
        return None if any(fnmatch.fnmatch(entry.name, pattern) for pattern in LEFT_OUT) else entry

    archive.add(tools, "opt/tools", filter=wanted)
    archive.add(pathlib.Path(toolchain("cuda-12.4")).parents[1], "usr/local/cuda-12.4", filter=wanted)
    add_link(archive, "usr/local/cuda", "cuda-12.4")
    add_link(archive, "lib64", f"opt/tools/{TRIPLE}/sysroot/lib64")
    add_link(archive, "usr/lib64", f"../opt/tools/{TRIPLE}/lib")
    for name in ["gcc", "g++", "ar", "ranlib"]:
        add_link(archive, f"opt/tools/bin/{name}", f"{TRIPLE}-{name}")
    archive.add(os.path.realpath(shutil.which("busybox")), "bin/busybox")
    for name in set(subprocess.check_output(["busybox", "--list"], text=True).split()) - {"busybox", "ar"}:
        add_link(archive, f"bin/{name}", "busybox")


class Engine:
    def __init__(self, rootless=False):
        for program in ["podman", "runc", "busybox", "micromamba"]:
            if not shutil.which(program):
                pytest.skip(f"needs {program}")
        if os.geteuid() != 0 or os.uname().machine != "x86_64":
            pytest.skip("the image is assembled as root, for x86_64")
        if subprocess.run(["ldd", shutil.which("busybox")], capture_output=True).returncode == 0:
            pytest.skip("needs a static busybox")
        # Podman refuses a long path for its sockets.
        self.folder = pathlib.Path(tempfile.mkdtemp(prefix="podman-", dir="/var/tmp"))
        self.env = {**os.environ, "CUSWEEP_ENGINE": "podman"}
        self.options = {"env": self.env, **(NOBODY if rootless else {})}
        if rootless:
            self.env.update(HOME=str(self.folder), XDG_RUNTIME_DIR=str(self.folder),
                            CUSWEEP_TOOLCHAINS=str(self.folder / "shelf"), PATH="/usr/bin:/usr/sbin:/bin:/sbin")
            os.chown(self.folder, NOBODY["user"], NOBODY["group"])
        for variable, text in [("CONTAINERS_CONF", SETTINGS), ("CONTAINERS_STORAGE_CONF", STORAGE)]:
            (self.folder / variable).write_text(text.format(folder=self.folder))
            self.env[variable] = str(self.folder / variable)

    def call(self, *words):
        return subprocess.check_output(["podman", *words], cwd=self.folder, text=True, **self.options)

    def assemble(self):
        tools = self.folder / "tools"
        subprocess.run(["micromamba", "create", "--quiet", "--yes", "--prefix", tools, "--override-channels", "-c",
                        "conda-forge", *PACKAGES], check=True)
        with tarfile.open(self.folder / "image.tar", "w") as archive:
            fill(archive, tools)
        self.call("import", "--quiet", "--change", "ENV PATH=/usr/local/cuda/bin:/opt/tools/bin:/bin",
                  "--change", "ENV FROM_THE_IMAGE=yes", self.folder / "image.tar", IMAGE)
        (self.folder / "image.tar").unlink()
        shutil.rmtree(tools)

    def copy_image(self, other):
        other.call("save", "--quiet", "--output", self.folder / "image.tar", IMAGE)
        self.call("load", "--quiet", "--input", self.folder / "image.tar")

    def containers(self):
        words = ["ps", "--all", "--external", "--quiet"]
        try:
            return self.call(*words).split()
        except subprocess.CalledProcessError:  # podman fails over a container that goes while it lists them
            return self.call(*words).split()

    def close(self):
        self.call("rm", "--all", "--force", "--time", "0")
        self.call("system", "migrate")  # ends the process that holds a rootless engine's namespaces
        subprocess.run(["umount", self.folder / "images" / "overlay"], capture_output=True)
        shutil.rmtree(self.folder)
