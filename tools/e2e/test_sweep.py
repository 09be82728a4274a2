import json
import os
import pty
import re
import shutil
import signal
import subprocess
import time
import unittest
from pathlib import Path
from xml.etree import ElementTree

from support import BUILD, CLEAN, HEDDLE, ROOT, SANITIZED, SCENARIOS, Case, unsanitized_only

FRAGILE = BUILD / "tools/e2e/fragile"
CHECKS = BUILD / "tools/e2e/checks"
ORDER = SCENARIOS / "queue" / "order.yaml"
BUGGY = [SCENARIOS / "queue" / "overtaking.yaml", ORDER, "--with", "defect=no_recheck_after_wake", "--seed", 7]
TIGHT_LIMITS = ["--hang-after", "1s" if SANITIZED else "300ms", "--max-memory", 600]


def is_alive(process):
    try:
        return Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


class SweepCase(Case):
    def inline_traces(self, results):
        """Puts the content of each failure's trace in place of its path, so that results can be compared."""
        for result in results:
            for failure in result["failures"]:
                failure["trace"] = (self.folder / failure["trace"]).read_text()
        return results

    def wait_for(self, condition):
        for _ in range(6000):
            if found := condition():
                return found
            time.sleep(0.01)
        self.fail("it never happened")


class Splits(SweepCase):
    @unsanitized_only
    def test_any_split_gives_the_same_results(self):
        words = [*BUGGY, "--runs", 600]
        one = self.inline_traces(self.results("sweep", *words, "--jobs", 1, "--out", "one", exits=1))
        self.assertEqual([(result["runs"], len(result["failures"])) for result in one], [(600, 1), (600, 0)])
        self.assertEqual(one[1]["digest"], self.results("run", *words, "--out", "", exits=1)[1]["digest"])
        self.assertEqual(self.inline_traces(self.results("sweep", *words, "--jobs", 2, "--out", "two", exits=1)), one)
        for shard in range(1, 5):
            self.heddle("sweep", *words, "--shard", f"{shard}/4", "--out", f"part{shard}", exits=1)
        self.assertEqual(self.inline_traces(self.results("merge", "part4", "part2", "part1", "part3", exits=1)), one)

        self.assertIn("missing shards: 2, 3 (of 4)", self.heddle("merge", "part1", "part4", exits=2).stderr)
        shutil.copytree(self.folder / "part1", self.folder / "twin")
        self.assertIn("are both shard 1", self.heddle("merge", "part1", "twin", exits=2).stderr)
        for change, why in [(["--seed", 8], "the seed is"), (["--with", "capacity=1"], "another text")]:
            self.heddle("sweep", *words, *change, "--shard", "2/4", "--out", "odd", exits=1)
            self.assertIn(why, self.heddle("merge", "part1", "odd", exits=2).stderr)

    @unsanitized_only
    def test_a_search_that_learns_gives_the_same_results_in_any_split(self):
        words = [ORDER, "--seed", 1, "--runs", 5000 if SANITIZED else 40000]
        one = self.results("sweep", *words, "--jobs", 1, "--out", "one")
        self.assertEqual(one[0]["digest"], self.results("run", *words, "--out", "")[0]["digest"])
        self.assertEqual(self.results("sweep", *words, "--jobs", 3, "--out", "three"), one)
        for shard in (1, 2, 3):
            self.heddle("sweep", *words, "--shard", f"{shard}/3", "--out", "parts")
        self.assertEqual(self.results("merge", "parts"), one)

    def test_a_sweep_that_the_first_release_began_goes_on_as_it_would_have(self):
        shutil.copytree(ROOT / "tools/e2e/stored/version-1-unfinished", self.folder / "out")
        words = ["sweep", "out/order.yaml", "--seed", 1, "--runs", 2000, "--shard", "2/2"]
        self.heddle(*words, "--resume", "--out", "out")
        result, = self.results("merge", "out")
        self.assertEqual((result["runs"], result["digest"]), (2000, "db827e02b0edaf44"))
        self.heddle(*words, "--out", "new")
        self.assertIn("whose search learns", self.heddle("merge", "out/shard-1-of-2.sweep", "new", exits=2).stderr)

    def test_a_sweep_says_whether_new_behaviour_was_still_turning_up(self):
        dull = self.write("dull.yaml", "system: queue\nactors: {a: [join]}")
        self.assertIn("no new behaviour", self.heddle("sweep", dull, "--runs", 2000).stdout)
        self.assertFalse(self.results("sweep", dull, "--runs", 2000)[0]["new_behaviour"])
        rich = SCENARIOS / "queue" / "backpressure.yaml"
        self.assertIn("still turning up", self.heddle("sweep", rich, "--seed", 1, "--runs", 4).stdout)
        self.assertTrue(self.results("sweep", rich, "--seed", 1, "--runs", 4)[0]["new_behaviour"])

    @unsanitized_only
    def test_auto_finds_its_shard_in_each_engine(self):
        for env in [
            {"SLURM_ARRAY_TASK_ID": "4", "SLURM_ARRAY_TASK_MIN": "2", "SLURM_ARRAY_TASK_STEP": "2",
             "SLURM_ARRAY_TASK_COUNT": "3"},
            {"OMPI_COMM_WORLD_RANK": "1", "OMPI_COMM_WORLD_SIZE": "3"},
            {"JOB_COMPLETION_INDEX": "1", "JOB_COMPLETIONS": "3"},
            {"CI_NODE_INDEX": "2", "CI_NODE_TOTAL": "3"},
        ]:
            self.assertIn("shard 2 of 3", self.heddle("sweep", ORDER, "--runs", 130, "--shard", "auto", env=env).stderr)
        for words, cause in [(["auto"], "no job of Slurm"), (["5/4"], "no shard 5"), (["0/4"], "from 1"),
                             (["1/2", "--strategy", "exhaustive"], "cannot be sharded")]:
            self.assertIn(cause, self.heddle("sweep", ORDER, "--shard", *words, exits=2).stderr)

    @unsanitized_only
    def test_each_task_of_a_slurm_array_gets_a_shard_of_its_own(self):
        def shard_of(task, tasks, step):
            env = {f"SLURM_ARRAY_{name}": str(value) for name, value in [
                ("JOB_ID", len(tasks)), ("TASK_ID", task), ("TASK_MIN", min(tasks)), ("TASK_MAX", max(tasks)),
                ("TASK_COUNT", len(tasks)), ("TASK_STEP", step)]}
            shown = self.heddle("sweep", ORDER, "--runs", 64 * len(tasks), "--shard", "auto", env=env).stderr
            return int(re.search(rf"shard (\d+) of {len(tasks)}", shown)[1])
        for tasks, step in [([7, 3, 1], 1), ([0, 2, 4, 6], 2), ([20, 3, 9, 1, 4], 1)]:
            shards = [shard_of(task, tasks, step) for task in tasks]
            self.assertEqual(sorted(shards), list(range(1, len(tasks) + 1)))
            self.assertEqual(shard_of(tasks[2], tasks, step), shards[2])

    @unsanitized_only
    def test_time_goes_to_the_scenario_that_still_shows_something_new(self):
        self.write("in/dull.yaml", "system: queue\nactors: {a: [join]}")
        shutil.copy(SCENARIOS / "queue" / "many.yaml", self.folder / "in")
        self.heddle("sweep", "in", "--for", "3s", "--jobs", 1)
        dull, rich = json.loads((self.folder / "heddle-out/results.sweep").read_text())["accounts"]
        self.assertGreater(rich["seconds"], dull["seconds"])

    def test_a_sweep_that_discards_nearly_every_run_has_no_verdict(self):
        result, = self.results("sweep", "--seed", 1, "--", CHECKS, "picky", exits=3)
        self.assertGreater(result["runs"], 0)
        self.assertIn("discarded by a precondition", result["reason"])

    def test_all_the_runs_are_made_while_there_is_time(self):
        result, = self.results("sweep", "--for", "1h", "--runs", 50, "--", CHECKS, "slow")
        self.assertEqual(result["runs"], 50)

    def test_the_checks_of_a_test_binary_are_swept_and_their_failures_grouped(self):
        sound, buggy = self.results("sweep", "--seed", 1, "--", CHECKS, exits=1)
        self.assertEqual((sound["verdict"], sound["runs"], buggy["runs"]), ("passed", 100, 1000))
        self.assertEqual(sorted(failure["preemptions"] for failure in buggy["failures"]), [0, 1])
        for failure in buggy["failures"]:
            self.assertEqual(self.results("replay", failure["trace"], exits=1)[0]["failures"][0], failure)
        self.assertIn("ran no check", self.heddle("sweep", "--", CHECKS, "no such test", exits=2).stderr)
        self.assertIn("cannot control it", self.heddle("sweep", "--", "true", exits=2).stderr)

    def test_an_expected_failure_is_no_finding(self):
        path = self.write("s.yaml", ORDER.read_text() + "expect_failure: fifo\n")
        self.heddle("sweep", path, "--runs", 10, "--with", "defect=lifo")
        self.assertIn("expected fifo to fail", self.heddle("sweep", path, "--runs", 10, exits=1).stdout)


class Crashes(SweepCase):
    def fragile(self, command, *words, **options):
        done = self.call(FRAGILE, command, "--format", "json", *TIGHT_LIMITS, *words, **options)
        return json.loads(done.stdout)["results"]

    def scenario(self, way, name=None):
        actors = {"a": {"count": 2, "steps": [{"die": way}]}}
        return self.write(way + ".json", json.dumps({"name": name or way, "system": "fragile", "actors": actors}))

    def test_a_run_that_takes_its_process_down_is_a_finding_that_replays(self):
        ways = {"segfault": "crash", "abort": "crash", "kill": "crash", "exit": "exit_status", "loop": "hang",
                "allocate": "crash"}
        if SANITIZED:
            del ways["segfault"], ways["abort"]
        paths = [*map(self.scenario, ways), self.scenario("live")]
        for command in ("run", "sweep"):
            results = self.fragile(command, *paths, "--runs", 64, "--seed", 1, "--out", command, exits=1)
            self.assertEqual(results.pop()["verdict"], "passed")
            self.assertEqual({result["name"]: result["failures"][0]["property"] for result in results}, ways)
        failures = [result["failures"][0] for result in results]
        again = self.fragile("replay", *(failure["trace"] for failure in failures), exits=1)
        self.assertEqual([result["failures"][0] for result in again], failures)

    def test_a_run_that_kills_its_process_is_shrunk_and_costs_no_other_run(self):
        paths = [self.scenario(way) for way in ("throw", "kill", "exit")]
        for command in ("run", "sweep"):
            thrown, *killed = self.fragile(command, *paths, "--runs", 130, "--seed", 1, "--out", command, exits=1)
            for result in killed:
                self.assertEqual(result["runs"], thrown["runs"])
                for measure in ("steps", "preemptions"):
                    self.assertEqual(result["failures"][0][measure], thrown["failures"][0][measure])
        self.assertEqual(thrown["runs"], 130)

    def test_a_check_that_hangs_is_a_finding_that_replays(self):
        failure = self.results("sweep", *TIGHT_LIMITS, "--runs", 64, "--", CHECKS, "endless", exits=1)[0]["failures"][0]
        again = self.results("replay", failure["trace"], *TIGHT_LIMITS, exits=1)[0]["failures"][0]
        self.assertEqual((again["property"], again), ("hang", failure))

    def test_names_stay_text(self):
        name = "../../</script> \"'$(touch x)` | <b>\x07\n#"
        done = self.call(FRAGILE, "sweep", self.scenario("throw", name), "--junit", "j.xml", "--summary", "s.md",
                         "--out", "it's out", "--runs", 64, exits=1)
        self.assertNotRegex(done.stdout + done.stderr, "[\x07\x1b]")
        case = ElementTree.parse(self.folder / "j.xml").find(".//testcase")
        self.assertEqual(case.get("name"), name.replace("\x07", "\\x07").replace("\n", "\\n"))
        self.assertIn('</script> "<&', case.find("failure").text)
        summary = (self.folder / "s.md").read_text().splitlines()
        self.assertFalse([line for line in summary if "<" in line and not line.startswith("    ")])
        self.assertRegex(next((self.folder / "it's out").glob("*.trace")).name, r"^[a-z0-9_-]+\.trace$")
        self.call("bash", "-c", done.stdout.split("replay:")[1].splitlines()[0], exits=1)
        self.assertFalse((self.folder / "x").exists())


class Interruptions(SweepCase):
    RUNS = 3000 if SANITIZED else 150000
    WORDS = [BUGGY[0], *BUGGY[2:], "--runs", RUNS, "--jobs", 2, "--format", "json"]

    def start(self, *words):
        sweep = subprocess.Popen([str(word) for word in (HEDDLE, "sweep", *words)], cwd=self.folder, env=CLEAN,
                                 stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        self.addCleanup(sweep.communicate)
        self.addCleanup(sweep.kill)
        return sweep

    def workers(self, sweep):
        return [int(word) for word in Path(f"/proc/{sweep.pid}/task/{sweep.pid}/children").read_text().split()]

    def saved(self):
        path = self.folder / "heddle-out" / "results.sweep"
        return json.loads(path.read_text())["accounts"][0]["tally"] if path.exists() else {"findings": {}}

    def test_nothing_is_lost_when_a_worker_or_the_sweep_is_killed(self):
        output = self.heddle("sweep", *self.WORDS, "--out", "whole", exits=1).stdout
        whole = self.inline_traces(json.loads(output)["results"])
        for ending in (signal.SIGKILL, signal.SIGTERM, signal.SIGINT):
            sweep = self.start(*self.WORDS, "--resume")
            self.wait_for(lambda: self.saved()["findings"])
            first = self.wait_for(lambda: self.workers(sweep))[0]
            os.kill(first, signal.SIGKILL)
            workers = self.wait_for(lambda: set(self.workers(sweep)) - {first})
            sweep.send_signal(ending)
            self.assertEqual(sweep.wait(), -ending if ending == signal.SIGKILL else 1)
            self.wait_for(lambda: not any(map(is_alive, workers)))
            for finding in self.saved()["findings"].values():
                self.heddle("replay", "heddle-out/" + finding["file"], exits=1)
        resumed = json.loads(self.heddle("sweep", *self.WORDS, "--resume", exits=1).stdout)["results"]
        self.assertEqual(self.inline_traces(resumed), whole)
        self.assertIn("another sweep", self.heddle("sweep", *self.WORDS, "--resume", "--seed", 8, exits=2).stderr)

    def test_a_folder_is_for_one_sweep_at_a_time(self):
        words = [ORDER, "--seed", 1, "--jobs", 1, "--shard"]
        first = self.start(*words, "1/2", "--for", "1h")
        self.wait_for((self.folder / "heddle-out/shard-1-of-2.sweep").exists)
        self.wait_for(lambda: self.workers(first))
        first.send_signal(signal.SIGSTOP)
        words = ["sweep", "--for", "0.2s", *words]
        self.heddle(*words, "2/2")
        self.assertIn("in use by shard 1 of this same sweep", self.heddle(*words, "1/2", exits=2).stderr)
        for other in (["1/1"], ["2/3"], ["2/2", "--seed", 2], ["2/2", "--with", "capacity=9"]):
            self.assertIn("in use by another sweep", self.heddle(*words, *other, exits=2).stderr)
        first.kill()
        first.wait()
        self.heddle(*words, "1/1")
        self.assertFalse(list(self.folder.glob("heddle-out/*.lock")))

    def test_a_sweep_that_dies_in_the_middle_of_a_write_keeps_what_it_had(self):
        words = [*BUGGY, "--runs", 200]
        self.heddle("sweep", *words, exits=1)
        before = {path.name: path.read_bytes() for path in (self.folder / "heddle-out").iterdir()}
        self.assertGreater(max(map(len, before.values())), 4096)
        # Past this limit on a file's size, the writer is killed by SIGXFSZ.
        self.call("bash", "-c", 'ulimit -f 4; exec "$@"', "-", HEDDLE, "sweep", *words, "--resume",
                  exits=-signal.SIGXFSZ)
        self.assertEqual({name: (self.folder / "heddle-out" / name).read_bytes() for name in before}, before)
        self.heddle("sweep", *words, "--resume", exits=1)

    def test_a_full_disk_or_a_bad_folder_is_named_and_the_seed_printed(self):
        # One case and one batch, so that the trace is the first large file however slow the machine is.
        done = self.call("bash", "-c", 'trap "" XFSZ; ulimit -f 4; exec "$@"', "-", HEDDLE, "sweep", BUGGY[0],
                         *BUGGY[2:], "--runs", 64, exits=2)
        self.assertRegex(done.stderr, r"seed 7(.|\n)*\.trace: cannot write it")
        self.assertIn("capacity: ", done.stdout)
        self.write("file", "")
        self.assertRegex(self.heddle("sweep", ORDER, "--out", "file/out", exits=2).stderr,
                         r"seed \d+\n.*file/out: cannot make the folder")

    def test_a_terminal_gets_a_bar(self):
        for env, coloured in [({}, True), ({"NO_COLOR": "1"}, False)]:
            reader, terminal = pty.openpty()
            subprocess.run([HEDDLE, "sweep", ORDER, "--for", "0.5s", "--out", ""], stdout=subprocess.DEVNULL,
                           stderr=terminal, env={"TERM": "xterm"} | env, check=True)
            shown = os.read(reader, 65536).decode()
            os.close(reader)
            os.close(terminal)
            self.assertRegex(shown, r"\r\[.*\] +\d+%")
            self.assertEqual("\x1b" in shown, coloured)


class Debugging(Case):
    @unittest.skipUnless(shutil.which("gdb"), "gdb is not installed")
    def test_break_at_stops_on_the_stack_of_that_steps_task(self):
        trace = self.results("run", ORDER, "--with", "defect=lifo", exits=1)[0]["failures"][0]["trace"]
        step = re.search(r"(\d+) +0s +consumer +lock", self.heddle("show", "--all", trace).stdout)[1]
        shown = self.call("bash", "-c", '"$@" </dev/null', "-", HEDDLE, "replay", trace, "--break-at", step).stdout
        self.assertRegex(shown, r"SIGTRAP(.|\n)*BoundedQueue::get")
        self.assertIn("no step 9999", self.heddle("replay", trace, "--break-at", 9999, exits=2).stderr)

        trace = self.results("sweep", "--runs", 64, "--seed", 1, "--", CHECKS, exits=1)[1]["failures"][1]["trace"]
        shown = self.call("bash", "-c", '"$@" </dev/null', "-", HEDDLE, "replay", trace, "--break-at", 2).stdout
        self.assertRegex(shown, r"SIGTRAP(.|\n)*racing_sum")

    @unsanitized_only
    def test_the_nearest_passing_run_differs_in_the_decision_that_matters(self):
        for scenario, defect, decision in [
            ("meters/watermark.yaml", "no_watermark", r"does not strike: delay of .* for meter.s message .*reading of"),
            ("threads/transfers.yaml", "lock_order", r"\w+ takes step \d+ \(lock mutex"),
        ]:
            trace = self.results("run", SCENARIOS / scenario, "--with", "defect=" + defect, "--seed", 1,
                                 exits=1)[0]["failures"][0]["trace"]
            self.assertRegex(self.heddle("show", trace).stdout, f"It passes if .*{decision}.*\n.*goes on like this")
