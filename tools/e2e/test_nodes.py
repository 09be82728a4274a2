"""Clusters: machines, their clocks, and a Raft register with planted bugs."""
import json
import re
import shutil
import statistics

from support import BUILD, ROOT, Case
from test_exec import FULL, PROGRAMS
from test_posix import Plain


class Machines(Plain):
    def test_each_check_gets_its_verdict(self):
        output = self.call(BUILD / "tools/e2e/machine_checks").stdout
        failures = dict(re.findall(r"^FAILED  (\w+)\n  (.*)", output, re.MULTILINE))
        self.assertEqual(failures, {
            "unsynced_counter": "durable: does not hold",
            "taken_address": "exception: main threw: node b: 10.0.0.1 is the address of a",
            "nested_node": "misuse: the machine outer made a node of its own"})
        self.assertEqual(len(re.findall("^passed  ", output, re.MULTILINE)), 14)
        self.assertNotIn("warning", output)
        self.assertIn("restart: node loses power", output)
        self.assertEqual([path.name for path in self.folder.iterdir()], ["heddle-out"])

        with self.subTest("what killed threads held is freed"):
            # The check called memory leaves 2,400 MiB and 300 descriptors behind in all.
            peak, descriptor = re.search(r"peak: (\d+) MiB, next descriptor: (\d+)", output).groups()
            self.assertLess(int(peak), 600)
            self.assertLess(int(descriptor), 20)

        with self.subTest("a failure replays"):
            trace = next(self.folder.glob("heddle-out/unsynced_counter*.trace"))
            again = self.call(BUILD / "tools/e2e/machine_checks", "unsynced_counter", env={"HEDDLE_REPLAY": str(trace)})
            self.assertIn("durable: does not hold", again.stdout)

    def test_the_wall_clock_of_a_program_jumps_only_on_request(self):
        self.call(BUILD / "bin/heddle-c++", "-std=c++20", PROGRAMS / "nodes/heartbeat.cpp", "-o", "heartbeat")
        self.explore("./heartbeat", exits=0)
        self.explore("./heartbeat", "steady", flags=["--strict", "--faults", "clock_jump,clock_drift=5%"], exits=0)
        found = self.failure("./heartbeat", flags=["--faults", "clock_jump"])
        self.assertRegex(self.heddle("replay", found["trace"], exits=1).stdout, "the wall clock is set back by 1")
        refused = self.heddle("exec", "--faults", "clock_drift=5", "--", "./heartbeat", exits=2)
        self.assertIn("as in clock_drift=5%", refused.stderr)


class Example(Case):
    def test_the_manuals_store_fails_as_it_says_and_replays(self):
        self.call("cmake", "--install", BUILD, "--prefix", self.folder / "installed")
        shutil.copytree(ROOT / "docs/examples/replicas", self.folder / "replicas")
        # CMake looks beside the folders of the path.
        self.follow("docs/clusters.md", self.folder / "installed/bin")
        trace = next(self.folder.glob("heddle-out/replicas-linearizable-*.trace"))
        self.assertIn("lost_name", self.call("build/store_test", env={"HEDDLE_REPLAY": str(trace)}, exits=1).stdout)
        self.call("build/store_test", "fixed", env={"HEDDLE_SEED": "1", "HEDDLE_RUNS": "300"})

    def test_sqlite_keeps_on_each_machine_what_it_promises(self):
        program = BUILD / "tools/e2e/sqlite_nodes"
        if not program.exists():
            self.skipTest("SQLite is not installed")
        self.call(program, "FULL")
        self.assertIn("durable: does not hold", self.call(program, "NORMAL", exits=1).stdout)


class Raft(Case):
    def runs_to_failure(self, bug, seeds, runs):
        lines = self.call(BUILD / "tools/e2e/raft", bug, seeds, runs).stdout.split()
        self.assertEqual(len(lines), seeds)
        return [float("inf") if line == "none" else int(line) for line in lines]

    def test_the_correct_one_passes(self):
        self.assertEqual(self.runs_to_failure("none", 1, 100000 if FULL else 10000), [float("inf")])

    def test_each_bug_is_found_soon(self):
        for bug in ("no_lease", "ack_before_sync", "no_dedupe", "stale_vote", "vote_any_log"):
            with self.subTest(bug):
                self.assertLessEqual(statistics.median(self.runs_to_failure(bug, 20, 1000)), 1000)

    def shrink(self, bug, seed):
        """The header of the shrunk trace, and how many faults strike in it."""
        out = self.folder / f"{bug}-{seed}"
        self.call(BUILD / "tools/e2e/raft", bug, 1, 1000, "shrink",
                  env={"HEDDLE_SEED": str(seed), "HEDDLE_OUT": str(out)})
        [trace] = out.iterdir()
        header, *lines = map(json.loads, trace.read_text().splitlines())
        return header, sum(line.get("choice") == "fault" and line["value"] != 0
                           and not line["name"].startswith("detail:") for line in lines)

    def test_a_request_that_is_applied_twice_shrinks_to_one_fault(self):
        for seed in range(1, 21 if FULL else 5):
            with self.subTest(seed=seed):
                header, faults = self.shrink("no_dedupe", seed)
                self.assertEqual(faults, 1)
                self.assertNotIn("shrinking_cut_short", header)
