"""A real Slurm of two nodes on loopback, which shares nothing with any other on the machine."""
import contextlib
import getpass
import os
import pathlib
import shutil
import socket
import subprocess
import tempfile

import pytest
from sweeping import wait_until

SEARCH = os.environ["PATH"] + ":/usr/sbin"
ARRAY_SIZE = 3

# Quick to schedule, slow to forget, and with limits that a test can reach.
FOR_TESTS = f"""
JobAcctGatherType=jobacct_gather/linux
JobAcctGatherFrequency=1
JobAcctGatherParams=OverMemoryKill
SchedulerParameters=batch_sched_delay=0,sched_interval=1
PreemptType=preempt/partition_prio
PreemptMode=CANCEL
MaxArraySize={ARRAY_SIZE}
MinJobAge=3600
"""

CONFIGURATION = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={folder}/munge,cred_expire=10
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool-%n
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/%n.pid
SlurmctldLogFile={folder}/slurmctld.log
SlurmdLogFile={folder}/%n.log
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SlurmdParameters=config_overrides
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
{settings}
ReturnToService=2
GresTypes=gpu
NodeName=n1 NodeHostname={host} NodeAddr=127.0.0.1 Port={ports[1]} CPUs=2 RealMemory=16000
NodeName=n2 NodeHostname={host} NodeAddr=127.0.0.1 Port={ports[2]} CPUs=2 RealMemory=16000 Gres=gpu:1
PartitionName=main Nodes=n1,n2 Default=YES MaxTime=60 DefMemPerCPU=100
PartitionName=urgent Nodes=n1,n2 PriorityTier=2 DefMemPerCPU=100
"""


def free_ports(count):
    with contextlib.ExitStack() as stack:
        listeners = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [listener.getsockname()[1] for listener in listeners]


class Cluster:
    def __init__(self, folder, settings):
        self.folder = folder
        self.daemons = {}
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(("SLURM", "SBATCH"))}
        self.env["SLURM_CONF"] = str(folder / "slurm.conf")
        (folder / "slurm.conf").write_text(CONFIGURATION.format(
            host=socket.gethostname().split(".")[0], ports=free_ports(3), user=getpass.getuser(), folder=folder,
            settings=settings))
        (folder / "gres.conf").write_text("NodeName=n2 Name=gpu File=/dev/null\n")
        (folder / "key").write_bytes(os.urandom(128))
        (folder / "key").chmod(0o600)

    def launch(self, name, program, *words):
        with open(self.folder / "daemons.log", "a") as log:
            self.daemons[name] = subprocess.Popen([shutil.which(program, path=SEARCH), *words], env=self.env,
                                                  stdin=subprocess.DEVNULL, stdout=log, stderr=log, cwd=self.folder)

    def end(self, name):
        daemon = self.daemons.pop(name)
        daemon.terminate()
        try:
            daemon.wait(30)
        except subprocess.TimeoutExpired:
            daemon.kill()
            daemon.wait()

    def start_controller(self):
        self.launch("controller", "slurmctld", "-D")

    def is_up(self):
        assert all(daemon.poll() is None for daemon in self.daemons.values()), (self.folder / "daemons.log").read_text()
        return (self.folder / "slurmctld.log").exists() and self.call("sinfo", "-h", "-pmain", "-o%D %t") == "2 idle"

    def start(self):
        folder = self.folder
        self.launch("munge", "munged", "--foreground", f"--socket={folder}/munge", f"--key-file={folder}/key",
                    f"--pid-file={folder}/munge.pid", f"--seed-file={folder}/seed")
        wait_until(lambda: (folder / "munge").exists() or self.is_up(), "munge listens")
        self.start_controller()
        for node in ["n1", "n2"]:
            self.launch(node, "slurmd", "-D", "-N", node)
        wait_until(self.is_up, "both nodes are idle")

    def call(self, *words):
        done = subprocess.run(words, env=self.env, cwd=self.folder, capture_output=True, text=True, timeout=180)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def tasks(self, folder):
        """All tasks that the state folder has had, oldest first."""
        keys = ["array", "index", "state", "node", "memory", "time", "gres", "folder"]
        lines = self.call("squeue", "-h", "--array", "--states=all", "-o%F|%K|%T|%N|%m|%l|%b|%Z").splitlines()
        rows = [dict(zip(keys, line.split("|"))) for line in lines if f"|{folder}/" in line]
        return sorted(rows, key=lambda row: (int(row["array"]), row["index"]))

    def drain(self):
        self.call("scancel", "--user", getpass.getuser())
        wait_until(lambda: not self.call("squeue", "-h"), "the queue is empty")


@contextlib.contextmanager
def running_cluster(settings=FOR_TESTS):
    # munged wants a short path that all can search, which pytest's folders are not.
    with tempfile.TemporaryDirectory(prefix="slurm-") as name:
        os.chmod(name, 0o755)
        made = Cluster(pathlib.Path(name), settings)
        try:
            made.start()
            yield made
            made.drain()
        finally:
            for daemon in reversed(list(made.daemons)):
                made.end(daemon)


@pytest.fixture(scope="module")
def cluster():
    missing = [name for name in ["munged", "slurmctld", "slurmd", "sbatch"] if not shutil.which(name, path=SEARCH)]
    if missing:
        pytest.skip(f"needs Slurm and munge: {', '.join(missing)} not found")
    with running_cluster() as made:
        yield made
