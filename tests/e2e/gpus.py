"""A stand-in for the driver's library. It lists the GPUs that FAKE_GPUS names, and runs nothing."""
import os
import random
import subprocess

import pytest

LIBRARY = r"""
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
static int number(const char *name, int index) { return atoi(getenv(name) + 4 * index); }
int cuInit(unsigned flags) { return *getenv("FAKE_GPUS") ? 0 : 100; }
int cuDriverGetVersion(int *out) { *out = number("FAKE_DRIVER", 0); return 0; }
int cuDeviceGetCount(int *out) { *out = strlen(getenv("FAKE_GPUS")) / 4; return 0; }
int cuDeviceGet(int *out, int index) { *out = index; return 0; }
int cuDeviceGetName(char *out, int size, int index) { snprintf(out, size, "Fake %d", number("FAKE_GPUS", index)); return 0; }
int cuDeviceGetAttribute(int *out, int which, int index)
{
    *out = which == 75 ? number("FAKE_GPUS", index) / 10 : number("FAKE_GPUS", index) % 10;
    return 0;
}
int cuDeviceGetUuid(char *out, int index) { memcpy(out, SERIAL, 15); out[15] = index; return 0; }
"""

# On a machine with a real GPU, a check that never opens the driver does not count.
USE_GPU = "! test -e /dev/nvidiactl || sleep 0.3 </dev/nvidiactl; "


@pytest.fixture(scope="session")
def gpus(tmp_path_factory):
    """gpus(80, 90) is the environment of a machine with those GPUs."""
    folder = tmp_path_factory.mktemp("driver")
    serial = "%015x" % random.getrandbits(60)
    subprocess.run(["gcc", "-shared", "-fPIC", f'-DSERIAL="{serial}"', "-xc", "-", "-o", folder / "libcuda.so.1"],
                   input=LIBRARY, text=True, check=True)

    def machine(*capabilities, driver=13000, env=os.environ):
        return {**env, "LD_LIBRARY_PATH": str(folder), "FAKE_DRIVER": str(driver),
                "FAKE_GPUS": "".join(f"{capability:4}" for capability in capabilities)}

    yield machine
    for name in os.listdir("/tmp"):
        if name.startswith("cusweep-GPU-") and serial.encode().hex() in name.replace("-", ""):
            os.unlink(f"/tmp/{name}")
