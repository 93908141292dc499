"""Folders on real mounts of other kinds."""
import contextlib
import os
import shutil
import subprocess

import pytest
from sweeping import wait_until


@contextlib.contextmanager
def fuse_view(folder, place, *options):
    """Shows `folder` at `place` through FUSE. The two do not see each other's locks, as two hosts may not."""
    if not shutil.which("bindfs"):
        pytest.skip("needs bindfs")
    place.mkdir()
    with subprocess.Popen(["bindfs", "-f", "--no-allow-other", *options, folder, place], stderr=subprocess.PIPE,
                          text=True) as daemon:
        try:
            wait_until(lambda: os.path.ismount(place) or daemon.poll() is not None, "the folder is mounted")
            if daemon.poll() is not None:
                pytest.skip(f"cannot mount with FUSE: {daemon.stderr.read()}")
            yield place
        finally:
            daemon.terminate()


@pytest.fixture
def networked(tmp_path):
    (tmp_path / "server").mkdir()
    with fuse_view(tmp_path / "server", tmp_path / "client") as place:
        yield place
