"""Length is no failure, being stuck is one, and nothing outside a run changes its verdict."""
import json
import os
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import test_exec
from support import CLEAN, HEDDLE
from test_exec import BUILDS, FULL, build, cases_of

SOURCE = "limits.cpp"
ONCE = ["--runs", 1]


def cases_named(prefix):
    return [case for case in cases_of(SOURCE) if case.startswith(prefix)]


def stopped_below(process):
    """The descendants of a process that are stopped."""
    try:
        for child in map(int, Path(f"/proc/{process}/task/{process}/children").read_text().split()):
            if Path(f"/proc/{child}/stat").read_text().rpartition(")")[2].split()[0] == "T":
                yield child
            yield from stopped_below(child)
    except (FileNotFoundError, ProcessLookupError):
        pass


class Limits(test_exec.Exec):
    def setUp(self):
        super().setUp()
        self.program = build(SOURCE, *BUILDS[0])

    def programs(self):
        return [build(SOURCE, *options) for options in self.with_clang(BUILDS)]

    def test_a_finite_program_passes(self):
        for program in self.programs():
            for case in [*cases_named("finite_"), "long_stress"]:
                with self.subTest(case, build=program.parent.name):
                    self.explore(program, case, flags=ONCE, exits=0)

    def test_a_long_computation_passes(self):
        self.results("sweep", *ONCE, "--jobs", 1, "--", self.program, "long_computation")

    def test_a_stuck_program_fails_early_and_replays(self):
        names = {"spinning": "step_limit", "blocked": "deadlock", "looping": "hang"}
        # Each takes a second or two, so without the full matrix the builds share them.
        programs = self.programs()
        for index, case in enumerate(cases_named(tuple(names))):
            for program in programs if FULL else [programs[index % len(programs)]]:
                with self.subTest(case, build=program.parent.name):
                    name = names[case.partition("_")[0]]
                    found = self.failure(program, case)
                    self.assertEqual(found["property"], name)
                    self.assertLessEqual(found["steps"], 32000)
                    again = self.results("replay", found["trace"], exits=1)[0]["failures"][0]
                    self.assertEqual((again["property"], again["steps"]), (name, found["steps"]))

    def test_the_default_step_limit_is_high_and_no_failure(self):
        for flags, expected in [([], (100_000_000, False)), (["--max-steps", 5000], (5000, True))]:
            with open(self.failure(self.program, "no such case", flags=flags)["trace"]) as trace:
                rules = json.loads(trace.readline())["rules"]
            self.assertEqual((rules["max_steps"], rules.get("step_limit_fails", True)), expected)

    def test_heddles_lack_of_memory_gives_no_verdict(self):
        self.assertIn("heddle ran out of memory", self.explore(self.program, "starving_heddle", exits=3)["reason"])

    def test_a_given_limit_fails_the_run_and_holds_in_a_replay(self):
        for case, flags, name in [("finite_yields", ["--max-steps", 5000], "step_limit"),
                                  ("brief_computation", ["--hang-after", "200ms"], "hang"),
                                  ("eating_memory", ["--max-memory", 100], "crash")]:
            with self.subTest(case):
                found = self.failure(self.program, case, flags=flags)
                self.assertEqual(found["property"], name)
                self.assertEqual(self.results("replay", found["trace"], exits=1)[0]["failures"][0]["property"], name)

    def test_a_failure_that_is_too_long_for_a_trace_is_reported(self):
        found = self.failure(self.program, "late_failure")
        self.assertEqual((found["property"], found["trace"]), ("assert", None))

    def disturbed(self, command, case):
        """Lets each process that stops itself go on, once it has been stopped for longer than the limit."""
        words = [HEDDLE, *command, "--format", "json", "--seed", 1, "--runs", 5, "--hang-after", "200ms", "--",
                 self.program, case]
        folder = tempfile.mkdtemp(dir=self.folder)
        with subprocess.Popen(list(map(str, words)), cwd=folder, env=CLEAN, stdout=subprocess.PIPE,
                              stderr=subprocess.DEVNULL) as heddle:
            while heddle.poll() is None:
                for process in list(stopped_below(heddle.pid)):
                    time.sleep(0.7)
                    os.kill(process, signal.SIGCONT)
                time.sleep(0.02)
            result, = json.load(heddle.stdout)["results"]
        self.assertEqual(len(list(Path(folder).glob("done*"))), 0 if case == "undisturbed" else 2)
        return result["verdict"], result["runs"], result["digest"]

    def test_being_killed_or_stopped_changes_nothing(self):
        for command in (["exec"], ["sweep", "--jobs", 1]):
            expected = self.disturbed(command, "undisturbed")
            self.assertEqual(expected[:2], ("passed", 5))
            for case in cases_named("killed_") + cases_named("stopped_"):
                with self.subTest(case, command=command[0]):
                    self.assertEqual(self.disturbed(command, case), expected)
