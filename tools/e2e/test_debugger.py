"""heddle replay --break-at, and the commands that it gives gdb."""
import re
import shutil
import unittest

from support import BUILD, HEDDLE, ROOT, SCENARIOS, Case
from test_exec import PROGRAMS, build

CHECKS = BUILD / "tools/e2e/checks"


def line_of(mark):
    lines = (PROGRAMS / "debugged.cpp").read_text().splitlines()
    return f"debugged.cpp:{next(number for number, line in enumerate(lines, 1) if mark in line)}"


@unittest.skipUnless(shutil.which("gdb"), "gdb is not installed")
class Debugger(Case):
    def debug(self, trace, step, *commands):
        """What gdb prints as it stops, and then for each command."""
        self.write("commands", "".join(f"echo <>\n{command}\n" for command in commands))
        shown = self.call("bash", "-c", '"$@" <commands 2>&1', "-", HEDDLE, "replay", trace, "--break-at", step,
                          env={"HOME": str(self.folder), "PYTHONUNBUFFERED": "1"}).stdout
        self.assertNotIn("Python Exception", shown)
        return shown.replace("(gdb) ", "").split("<>")

    def step_of(self, trace, event):
        return int(re.search(rf"(?m)^ +(\d+) +\S+ +{event}", self.heddle("show", "--all", trace).stdout)[1])


class ScenariosAndChecks(Debugger):
    def test_a_scenario_stops_in_its_system(self):
        trace = self.results("run", SCENARIOS / "queue/order.yaml", "--with", "defect=lifo", "--seed", 1,
                             exits=1)[0]["failures"][0]["trace"]
        step = self.step_of(trace, "consumer +lock")
        _, frame, back, main, absent, beyond, end = self.debug(
            trace, step, "frame", "heddle back", "heddle bt main", "heddle bt nobody", "heddle goto 9999", "continue")
        self.assertRegex(frame, r"BoundedQueue::get .*\s+at \S*bounded_queue.cpp:\d+")
        self.assertRegex(back, rf"Step {step - 1} of .*: consumer: call.*order.yaml:\d+\n#0 (.|\n)*model/queue/")
        self.assertIn("No code of yours is on its stack", main)
        self.assertIn('no task "nobody"', absent)
        self.assertIn("no step 9999", beyond)
        self.assertIn("fifo: job-1 was put before job-2", end)

    def test_a_check_goes_forwards_and_backwards(self):
        failures = self.results("sweep", "--runs", 64, "--seed", 1, "--", CHECKS, "two bugs", exits=1)[0]["failures"]
        trace = max(failures, key=lambda failure: failure["steps"])["trace"]
        step = self.step_of(trace, "a +load")
        first, there, stack, after, again = self.debug(trace, 1, f"heddle goto {step}", "heddle bt main",
                                                       "heddle next", "heddle back")
        self.assertRegex(first, r"Step 1 of .*main: start\n#0 (.|\n)*checks.cpp:\d+")
        self.assertRegex(there, rf"Step {step} of .*a: load(.|\n)*total.store\(total.load")
        self.assertRegex(stack, r"racing_sum \(\)\s+at \S*checks.cpp")
        self.assertIn(f"Step {step + 1} of", after)
        self.assertIn(f"Step {step} of", again)

        own = self.call("gdb", "-nx", "-batch", "-x", ROOT / "tools/gdb/heddle_gdb.py", "-ex", "run", "-ex",
                        "heddle tasks", "--args", CHECKS, "two bugs",
                        env={"HEDDLE_REPLAY": trace, "HEDDLE_BREAK_AT": str(step)}).stdout
        self.assertRegex(own, r"\* +1 +a +running +load .*checks.cpp:\d+")


class Programs(Debugger):
    def trace_of(self, program):
        return self.results("exec", "--seed", 1, "--", program, exits=1)[0]["failures"][0]["trace"]

    def test_a_suspended_thread_shows_its_stack_and_its_variables(self):
        trace = self.trace_of(build("debugged.cpp"))
        wake = self.step_of(trace, "main +(wake|sleep)")
        _, tasks, stack, _, amount, _, start, hit, _, _, moved, end = self.debug(
            trace, wake, "heddle tasks", "heddle bt thread1", "heddle task 1", "print amount", "break pay",
            f"heddle goto {self.step_of(trace, 'thread1 +start')}", "heddle next", "delete",
            f"heddle goto {wake}", "heddle finish", "continue")
        self.assertRegex(tasks, rf"\* +0 +main +running .*{line_of('The nap')}\n")
        self.assertRegex(tasks, rf"1 +thread1 +blocked +lock .*, held by main +{line_of('The lock')}\n")
        self.assertRegex(stack, rf"pay \(amount=42\)\s+at \S*{line_of('The lock')}")
        self.assertIn("= 42", amount)
        self.assertIn("[] { pay(42); }", start)
        self.assertRegex(hit, r"(?s)Something else stopped.*pay \(amount=42\)")
        self.assertRegex(moved, f"#0 .*main (.|\n)*({line_of('The nap')}|{line_of('unlock')})")
        self.assertIn("exit_status", end)

    def test_without_debug_information_it_names_the_function_and_the_flag(self):
        self.call("strip", "--strip-debug", build("debugged.cpp"), "-o", "bare")
        trace = self.trace_of("./bare")
        shown, = self.debug(trace, self.step_of(trace, "thread1 +lock"))
        self.assertRegex(shown, r"in pay\(int\) \(\)\nThis code has no debug information. Build it with -g")
        self.call("strip", "bare")
        self.assertIn("This program is stripped", self.debug(trace, 1)[0])
