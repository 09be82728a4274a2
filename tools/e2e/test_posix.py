"""Plain programs under heddle get what glibc and Linux would give them, and nothing of this machine."""
import os
import re
import shutil
from pathlib import Path

from support import BUILD, HEDDLE
from test_exec import BUILDS, PROGRAMS, Exec, build, cases_of

FAILURES = ("deadlock", "data_race")


class Plain(Exec):
    def build_c(self, source, compiler="g++", *flags):
        program = self.folder / Path(source).stem
        c_compiler = "gcc" if compiler == "g++" else compiler.replace("++", "")
        self.call(BUILD / "bin/heddle-cc", PROGRAMS / source, *flags, "-lm", "-o", program,
                  env={"HEDDLE_CC": c_compiler})
        return program


class Posix(Plain):
    def setUp(self):
        super().setUp()
        self.write("calls.c", "__thread int calls = 40;\nint count_call(void) { return ++calls; }\n")
        self.call(BUILD / "bin/heddle-cc", "-shared", "-fPIC", "calls.c", "-o", "libcalls.so")

    def test_each_case_gets_its_verdict(self):
        for options in self.with_clang(BUILDS):
            program = self.build_c("posix.c", *options)
            for case in cases_of("posix.c"):
                with self.subTest(case, build=options):
                    if case.startswith(FAILURES):
                        self.assertTrue(case.startswith(self.failure(program, case)["property"]))
                    elif case.startswith("uncontrolled"):
                        self.assertIn("pthread_cancel", self.explore(program, case, exits=3)["reason"])
                    else:
                        runs = 10 if case == "stack_attributes" else 100
                        self.explore(program, case, flags=["--runs", runs], exits=0)

    def test_the_passing_cases_pass_on_glibc(self):
        self.call("gcc", PROGRAMS / "posix.c", "-lm", "-o", "native")
        self.call("gcc", "-shared", "-fPIC", "calls.c", "-o", "libcalls.so")
        for case in cases_of("posix.c"):
            if not case.startswith(FAILURES):
                with self.subTest(case):
                    self.call("./native", case)

    def test_exits_unwind_as_in_glibc(self):
        for options in self.with_clang(BUILDS):
            for case in cases_of("unwinding.cpp"):
                with self.subTest(case, build=options):
                    self.explore(build("unwinding.cpp", *options), case, flags=["--runs", 100], exits=0)

    def test_exits_and_entropy_work_under_libcxx(self):
        options = self.with_libcxx("-O0")
        for case in cases_of("unwinding.cpp"):
            self.explore(build("unwinding.cpp", *options), case, flags=["--runs", 20], exits=0)
        self.heddle("replay", self.failure(build("machine.cpp", *options), "entropy")["trace"], exits=1)

    def test_generated_calls_give_what_glibc_gives(self):
        self.call("gcc", "-O1", PROGRAMS / "call_sequences.c", "-o", "native")
        self.call("./native", 1, 200, "native.txt")
        self.explore(self.build_c("call_sequences.c"), 1, 200, "simulated.txt", flags=["--runs", 2], exits=0)
        native, simulated = ((self.folder / name).read_text().split("seed ")
                             for name in ("native.txt", "simulated.txt"))
        self.assertEqual(len(native), 201)
        for expected, found in zip(native, simulated, strict=True):
            self.assertEqual(found.splitlines(), expected.splitlines())


class Busy(Plain):
    def test_work_takes_time(self):
        for options in self.with_clang(BUILDS):
            for case in cases_of("busy.cpp"):
                with self.subTest(case, build=options):
                    program = build("busy.cpp", *options)
                    if case == "lost_update_under_load":
                        found = self.failure(program, case)
                        self.assertIn("total == operations", found["message"])
                        self.heddle("replay", found["trace"], exits=1)
                    else:
                        stalls = ["--max-stall", 0] if case == "short_stretch_is_exact" else []
                        runs = 200 if case == "retries" else 6 if options == BUILDS[0] else 2
                        self.explore(program, case, flags=["--runs", runs, *stalls], exits=0)

    def test_in_a_check_only_plain_work_takes_time(self):
        text = self.call(BUILD / "tools/e2e/busy_checks").stdout
        self.assertEqual(re.findall(r"^\S+", text, re.MULTILINE), ["passed"] * 3, text)


class Machine(Plain):
    def setUp(self):
        super().setUp()
        self.program = build("machine.cpp", *BUILDS[0])

    def test_a_trace_replays_on_one_processor_and_under_another_stack_limit(self):
        one = min(os.sched_getaffinity(0))
        for options in self.with_clang(BUILDS):
            for case in ("cpus", "addresses", "stack_limit", "time_stamp_counter", "entropy"):
                with self.subTest(case, build=options):
                    found = self.failure(build("machine.cpp", *options), case)
                    self.assertIn("SIGABRT", found["message"])
                    self.call("bash", "-c", 'ulimit -Ss "$(ulimit -Hs)"; exec "$@"', "-", "taskset", "-c", one, HEDDLE,
                              "replay", found["trace"], exits=1)

    def test_the_number_of_processors_is_a_flag_and_is_kept_in_the_trace(self):
        self.assertIn("4 processors", self.heddle("exec", "--out", "", "--", self.program, "cpus", exits=1).stdout)
        trace = self.failure(self.program, "cpus", flags=["--cpus", 7])["trace"]
        self.assertIn("7 processors", self.heddle("replay", trace, exits=1).stdout)
        self.assertIn("--cpus", self.heddle("exec", "--cpus", 0, "--", self.program, "cpus", exits=2).stderr)

    def test_a_long_poll_sleeps_to_its_end(self):
        self.explore(self.program, "long_poll", flags=["--runs", 5], exits=0)

    def test_setting_the_clock_moves_only_the_virtual_one(self):
        if not shutil.which("setpriv"):
            self.skipTest("setpriv is not installed")
        # Without the privilege, a call that reached the system would fail, and so would the run.
        drop = ["--bounding-set", "-sys_time"] if os.geteuid() == 0 else []
        self.call("setpriv", *drop, "--inh-caps", "-sys_time", HEDDLE, "exec", "--runs", 100, "--", self.program,
                  "sets_clock")
