import getpass
import os
import re
import shutil
import socket
import subprocess
import unittest

from support import CLEAN, HEDDLE, ROOT
from test_sweep import BUGGY, SweepCase

SEARCH = CLEAN["PATH"] + ":/usr/sbin"
SLURM = all(shutil.which(name, path=SEARCH) for name in ("slurmctld", "slurmd", "sbatch", "munged"))

CONFIGURATION = """
ClusterName=heddle
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={home}/munge.socket
StateSaveLocation={home}/state
SlurmdSpoolDir={home}/spool
SlurmctldPidFile={home}/slurmctld.pid
SlurmdPidFile={home}/slurmd.pid
SlurmctldLogFile={home}/slurmctld.log
SlurmdLogFile={home}/slurmd.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName={host} NodeAddr=127.0.0.1 CPUs=4
PartitionName=all Nodes=ALL Default=YES State=UP
"""


def free_ports():
    with socket.socket() as first, socket.socket() as second:
        for each in (first, second):
            each.bind(("127.0.0.1", 0))
        return first.getsockname()[1], second.getsockname()[1]


class Cluster(SweepCase):
    def serve(self, env, *words):
        daemon = subprocess.Popen([str(word) for word in words], env=CLEAN | env, stdout=subprocess.DEVNULL,
                                  stderr=subprocess.DEVNULL)
        self.addCleanup(daemon.wait)
        self.addCleanup(daemon.terminate)

    @unittest.skipUnless(SLURM, "Slurm is not installed: it needs slurmctld, slurmd, slurm-client and munge")
    @unittest.skipUnless(os.geteuid() == 0, "slurmd needs root")
    def test_a_slurm_array_merges_to_the_results_of_one_machine(self):
        home = self.folder
        home.chmod(0o755)
        key = home / "munge.key"
        key.touch(0o600)
        key.write_bytes(os.urandom(128))
        settings = CONFIGURATION.format(host=socket.gethostname().split(".")[0], ports=free_ports(),
                                        user=getpass.getuser(), home=home)
        env = {"SLURM_CONF": str(self.write("slurm.conf", settings)), "PATH": SEARCH, "HEDDLE": str(HEDDLE)}
        self.serve(env, "munged", "--foreground", "--force", f"--key-file={key}", f"--socket={home}/munge.socket",
                   f"--pid-file={home}/munge.pid", f"--seed-file={home}/munge.seed")
        self.wait_for((home / "munge.socket").exists)
        self.serve(env, "slurmctld", "-D")
        self.serve(env, "slurmd", "-D")

        def ask(*words):
            return subprocess.run(words, env=CLEAN | env, capture_output=True, text=True, check=False).stdout
        self.wait_for(lambda: "idle" in ask("sinfo", "--noheader"))
        words = [*BUGGY[:-2], "--runs", 600]
        job = self.call("sbatch", "--parsable", "--array=1,3,7,8%2", ROOT / "tools/sweep/heddle-sweep.sbatch", *words,
                        env=env).stdout.strip()
        self.wait_for(lambda: len(list(home.glob("sweep-*/*.sweep"))) == 4 and not ask("squeue", "--noheader"))
        self.assertEqual(self.inline_traces(self.results("merge", f"sweep-{job}", exits=1)),
                         self.inline_traces(self.results("sweep", *words, "--seed", job, "--out", "alone", exits=1)))

    @unittest.skipUnless(shutil.which("actionlint"), "actionlint is not installed")
    def test_the_workflow_in_the_manual_passes_actionlint(self):
        workflow = re.search(r"title=\.github/\S+\n((?:.*\n)*?)```", (ROOT / "docs/sweeps.md").read_text())[1]
        self.call("actionlint", self.write("nightly.yml", workflow))
