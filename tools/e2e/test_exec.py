"""heddle exec, on plain programs. With FULL_MATRIX=1 it tries every compiler and level, at length."""
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from support import BUILD, CLEAN, ROOT, Case

PROGRAMS = ROOT / "tools" / "e2e" / "programs"
FULL = bool(os.environ.get("FULL_MATRIX"))
CLANG = shutil.which("clang++-16") or shutil.which("clang++")
MATRIX = [(compiler, level) for compiler in ("g++", CLANG) if compiler for level in ("-O2", "-O0")]
# The first and the last differ in both ways.
BUILDS = MATRIX if FULL else [MATRIX[0], MATRIX[-1]]
BUILT = tempfile.TemporaryDirectory()
unittest.addModuleCleanup(BUILT.cleanup)


def build(source, compiler="g++", *flags):
    program = Path(BUILT.name) / "".join([Path(compiler).name, *flags]) / Path(source).stem
    if not program.exists():
        program.parent.mkdir(exist_ok=True)
        subprocess.run([BUILD / "bin" / "heddle-c++", "-std=c++20", PROGRAMS / source, *flags, "-o", program],
                       env=CLEAN | {"HEDDLE_CXX": compiler}, check=True)
    return program


def cases_of(source):
    return re.findall(r'\{"(\w+)",(?! ")', (PROGRAMS / source).read_text())


class Exec(Case):
    def with_clang(self, builds):
        """Returns `builds`. Without Clang they hold only GCC's, so it also records a skip."""
        if not CLANG:
            with self.subTest("built with Clang"):
                self.skipTest("Clang is not installed")
        return builds

    def with_libcxx(self, *flags):
        """The build with Clang and libc++. Without them, it skips the test."""
        probe = [CLANG, "-stdlib=libc++", "-E", "-xc++", "-include", "version", "/dev/null"]
        if not CLANG or subprocess.run(probe, capture_output=True, check=False).returncode != 0:
            self.skipTest("Clang and libc++ are not installed")
        return (CLANG, *flags, "-stdlib=libc++")

    def explore(self, program, *arguments, flags=(), exits=1):
        out = tempfile.mkdtemp(dir=self.folder)
        return self.results("exec", "--seed", 1, "--out", out, *flags, "--", program, *arguments, exits=exits)[0]

    def failure(self, program, *arguments, flags=()):
        return self.explore(program, *arguments, flags=flags)["failures"][0]


class RealBugs(Exec):
    def test_each_is_found_and_replays_and_its_fix_passes(self):
        builds = self.with_clang(BUILDS)
        for source in sorted((PROGRAMS / "bugs").glob("*.cpp")):
            expected = re.search(r"// expect: (\w+)", source.read_text())[1]
            traces = []
            for options in builds:
                with self.subTest(source.stem, build=options):
                    program = build(source, *options)
                    found = self.failure(program)
                    self.assertEqual(found["property"], expected)
                    traces.append(found["trace"])
                    replays = self.results("replay", *[found["trace"]] * (100 if FULL else 2), exits=1)
                    self.assertEqual({result["failures"][0]["message"] for result in replays}, {found["message"]})
                    if options[1] == "-O0":
                        self.heddle("replay", traces[-2], "--near", "--", program, exits=1)
                    if FULL or options == BUILDS[0]:
                        fixed = build(source, *options, "-DFIXED")
                        self.explore(fixed, flags=["--runs", 10000 if FULL else 500], exits=0)


class Features(Exec):
    def test_sound_code_passes(self):
        for options in self.with_clang(BUILDS):
            for case in cases_of("sound.cpp"):
                with self.subTest(case, build=options):
                    self.explore(build("sound.cpp", *options), case, flags=["--runs", 300], exits=0)

    def test_a_sweep_gives_the_same_results_however_it_is_split(self):
        program = build("faulty.cpp", *BUILDS[0])
        one, two = (self.results("sweep", "--seed", 1, "--runs", 200, "--jobs", jobs, "--", program, "relaxed_flag",
                                 exits=1) for jobs in (1, 2))
        self.assertEqual(one, two)
        self.assertEqual((one[0]["runs"], [failure["property"] for failure in one[0]["failures"]]),
                         (200, ["data_race"]))
        if not shutil.which("gdb"):
            self.skipTest("gdb is not installed")
        shown = self.call("bash", "-c", '"$@" </dev/null', "-", BUILD / "bin/heddle", "replay",
                          one[0]["failures"][0]["trace"], "--break-at", 3).stdout
        self.assertIn("SIGTRAP", shown)

    def test_each_kind_of_fault_is_named(self):
        lines = (PROGRAMS / "faulty.cpp").read_text().splitlines()
        write, read = (next(number for number, line in enumerate(lines, 1) if mark in line)
                       for mark in ("// The write.", "// The read."))
        for options in self.with_clang(BUILDS):
            for case, name, pattern in [
                ("lost_update", "data_race", "writes 4 bytes"),
                ("relaxed_flag", "data_race", f"(?s)writes .* at faulty.cpp:{write};.* reads .* at faulty.cpp:{read}"),
                ("copies", "data_race", "faulty.cpp"),
                ("no_retry", "assert", "compare_exchange_weak"),
                ("no_predicate", "assert", "wait_for"),
                ("tight_timeout", "assert", "in thread1 at .*: stall of 20ms"),
                ("use_after_free", "use_after_free", "main frees 4 bytes at faulty.cpp"),
                ("dead_condition", "misuse", "destroyed a condition variable that is still in use"),
                ("dead_mutex", "use_after_free", "frees a mutex that is still in use"),
                ("library_semaphore", "deadlock", r"a bug in libstdc\+\+"),
                ("about_to_unlock", "assert", "try_to_lock"),
                ("terminated", "crash", "SIGTERM"),
                ("status", "exit_status", "status 3"),
                ("signal", "crash", "SIGFPE"),
                ("uncaught", "crash", "terminate.*boom"),
            ]:
                with self.subTest(case, build=options):
                    found = self.failure(build("faulty.cpp", *options), case)
                    self.assertEqual(found["property"], name)
                    self.assertRegex(found["message"], pattern)

    def test_an_endless_loop_is_a_hang(self):
        self.assertEqual(self.failure(build("faulty.cpp", *BUILDS[0]), "endless")["property"], "hang")

    def test_a_call_outside_control_gives_no_verdict(self):
        self.assertIn("called fork", self.explore(build("faulty.cpp", *BUILDS[0]), "fork", exits=3)["reason"])

    def test_unreported_races_are_still_interleaved(self):
        for options in self.with_clang(BUILDS):
            program = build("faulty.cpp", *options)
            text = self.heddle("exec", "--no-races", "--", program, "lost_update", exits=1).stdout
            self.assertIn("assert(shared_total == 2) failed", text)
            self.assertEqual(re.findall(r"total \d", text), ["total 1"])
            self.assertIn("backtrace of main", text)
            self.call("bash", "-c", text.split("replay:")[1], exits=1)

    def test_suppressions_match_any_frame(self):
        program = build("faulty.cpp", *BUILDS[0])
        self.write("quiet", "# Known.\r\nrace:relaxed*flag\r\n")
        self.explore(program, "relaxed_flag", flags=["--suppressions", "quiet", "--runs", 50], exits=0)
        self.write("quiet", "relaxed_flag\n")
        self.assertIn("quiet:1", self.heddle("exec", "--suppressions", "quiet", "--", program, "x", exits=2).stderr)

    def test_stalls_can_be_turned_off(self):
        self.explore(build("faulty.cpp", *BUILDS[0]), "tight_timeout", flags=["--max-stall", 0], exits=0)

    def test_the_watchdog_calls_nothing_that_a_signal_handler_may_not(self):
        # Looking up a function allocates, and also clears the error of an earlier look-up.
        self.write("app.c", "#include <dlfcn.h>\n#include <sys/times.h>\n"
                   'int main(void) { struct tms used; dlsym(0, "missing");\n'
                   "  for (long began = times(&used); times(&used) < began + 25;) {}\n  return dlerror() == 0; }")
        self.call(BUILD / "bin/heddle-cc", "app.c", "-o", "app")
        self.heddle("exec", "--runs", 1, "--", "./app")

    def test_a_program_runs_once_by_itself(self):
        self.call(build("sound.cpp", *BUILDS[0]), "posix")
        self.assertIn("not built with heddle-cc", self.heddle("exec", "--", "true", exits=2).stderr)

    def test_the_wrappers_build_a_c_project_with_a_shared_library(self):
        self.write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.22)\nproject(c C)\n"
                   "add_library(tally SHARED tally.c)\nadd_executable(app app.c)\ntarget_link_libraries(app tally)\n")
        self.write("tally.c", "int total;\nvoid* add(void* unused) { ++total; return unused; }\n")
        self.write("app.c", "#include <pthread.h>\nvoid* add(void*);\n"
                   "int main(void) { pthread_t t; pthread_create(&t, 0, add, 0); add(0); return pthread_join(t, 0); }")
        self.call("cmake", ".", env={"CC": str(BUILD / "bin" / "heddle-cc")})
        self.call("cmake", "--build", ".")
        self.assertIn("tally.c:2", self.failure("./app")["message"])


class Destructive(Exec):
    WAYS = {"kill": ("crash", "SIGKILL"), "raw_exit": ("exit_status", "status 5"), "own_handler": ("crash", "SIGABRT"),
            "close_and_kill": ("crash", "SIGKILL")}

    def setUp(self):
        super().setUp()
        self.program = build("destructive.cpp", *BUILDS[0])

    def test_a_run_that_kills_its_process_is_shrunk_and_replays(self):
        for case, (name, cause) in self.WAYS.items():
            with self.subTest(case):
                found = self.failure(self.program, case, flags=["--max-stall", 0])
                self.assertEqual((found["property"], found["preemptions"]), (name, 1))
                self.assertIn(cause, found["message"])
                self.assertEqual(self.results("replay", found["trace"], exits=1)[0]["failures"], [found])
                self.assertRegex(self.heddle("show", found["trace"]).stdout, r"(?s)destructive.cpp:\d+.*total [345]")

    def test_a_run_that_overwrites_heddles_memory_is_shrunk_and_replays(self):
        found = self.failure(self.program, "scribble", flags=["--max-stall", 0])
        self.assertEqual((found["property"], found["preemptions"]), ("crash", 1))
        self.heddle("replay", found["trace"], exits=1)

    def test_a_sweep_loses_no_other_run(self):
        def counts(case):
            result, = self.results("sweep", "--seed", 1, "--runs", 100, "--strategy", "random", "--out", case, "--",
                                   self.program, case, exits=1)
            return result["runs"], result["digest"]
        self.assertEqual(counts("kill"), counts("assertion"))
        self.assertEqual(counts("scribble")[0], 100)

    def test_closing_every_descriptor_is_no_failure(self):
        self.explore(self.program, "close", flags=["--runs", 20], exits=0)

    def test_exec_gives_no_verdict(self):
        self.assertIn("left heddle's control", self.explore(self.program, "exec", exits=3)["reason"])


class Libraries(Exec):
    def test_right_use_passes_and_misuse_is_caught(self):
        for source in ("queues.cpp", "pools.cpp"):
            for options in self.with_clang(MATRIX) if FULL else [("g++", "-O0")]:
                program = build(source, *options, "-lfmt")
                for case in cases_of(source):
                    with self.subTest(case, build=options):
                        self.explore(program, case, flags=["--runs", 300], exits=int(case.startswith("misused")))

    def test_a_prebuilt_library_gives_no_false_race(self):
        program = build("pools.cpp", "g++", "-DSPDLOG_COMPILED_LIB", "-DSPDLOG_SHARED_LIB", "-lspdlog", "-lfmt")
        self.explore(program, "spdlog", flags=["--runs", 300], exits=0)

    def test_a_race_that_prebuilt_abseil_may_have_ordered_names_it(self):
        found = subprocess.run(["pkg-config", "--libs", "absl_synchronization"], capture_output=True, text=True,
                               check=False)
        if found.returncode != 0:
            self.skipTest("Abseil is not installed")
        self.write("app.cpp", "#include <absl/synchronization/mutex.h>\n#include <thread>\nabsl::Mutex mutex;\n"
                   "int total;\nvoid add() { absl::MutexLock lock(&mutex); ++total; }\n"
                   "int main() { std::thread other(add); add(); other.join(); }\n")
        self.call(BUILD / "bin/heddle-c++", "-std=c++17", "app.cpp", *found.stdout.split(), "-o", "app")
        self.assertRegex(self.failure("./app")["message"], "unless .*libabsl_synchronization")
