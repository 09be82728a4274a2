"""heddle test, searches that can be watched and stopped, and runs that start from a snapshot."""
import ctypes
import json
import os
import pty
import re
import shutil
import signal
import subprocess
import tempfile
import xml.etree.ElementTree as ElementTree
from pathlib import Path

from support import BUILD, CLEAN, HEDDLE, Case
from test_exec import BUILDS, PROGRAMS, Exec, build, cases_of

SUITES = PROGRAMS / "suites"
ODD_NAME = 'sum, of "ones" [x]; $HOME'


def gtest_suite():
    return build("suites/with_gtest.cpp", "g++", "-lgtest", "-lgtest_main")


def line_of(source, text):
    return next(number for number, line in enumerate((SUITES / source).read_text().splitlines(), 1) if text in line)


class Frameworks(Exec):
    def by_name(self, *words, exits=1):
        return {result["name"]: result for result in self.results("test", "--seed", 1, *words, exits=exits)}

    def test_each_test_of_googletest_has_a_result_of_its_own(self):
        found = self.by_name("--runs", 100, "--junit", "all.xml", "--", gtest_suite(), "--gtest_filter=-Long.*")
        self.assertEqual({name: result["verdict"] for name, result in found.items()}, {
            "Sum.IsPositive": "passed", "Sum.OfOnes": "failed", "Sum.OfTens": "failed", "Alone.WritesAFile": "passed",
            "Alone.SkipsItself": "skipped", "Alone.DISABLED_Fails": "skipped", "DeathTest.Dies": "skipped",
            "DeathTest.Survives": "failed", "Small/Amounts.AddUp/0": "passed", "Small/Amounts.AddUp/1": "failed"})
        self.assertEqual((found["Sum.IsPositive"]["runs"], found["Alone.WritesAFile"]["runs"]), (100, 1))
        self.assertIn("not today", found["Alone.SkipsItself"]["reason"])
        self.assertIn("fork", found["DeathTest.Dies"]["reason"])
        self.assertIn("failed to die", found["DeathTest.Survives"]["failures"][0]["message"])
        self.assertEqual([(self.folder / name).exists() for name in ("written", "real")], [False, True])

        failure, = found["Sum.OfOnes"]["failures"]
        self.assertRegex(failure["message"],
                         f"(?s)^with_gtest.cpp:{line_of('with_gtest.cpp', 'OfOnes')}: Expected.*an update <is> lost")
        replayed, = self.results("replay", failure["trace"], exits=1)
        self.assertEqual((replayed["name"], replayed["failures"][0]["message"]), ("Sum.OfOnes", failure["message"]))

        cases = ElementTree.parse(self.folder / "all.xml").findall(".//testcase")
        self.assertEqual({case.get("name"): case.find("failure") is not None for case in cases},
                         {name: result["verdict"] == "failed" for name, result in found.items()})

    def test_odd_names_pick_one_test_each(self):
        for source, flags in (("with_catch2.cpp", ["-lCatch2WithMain"]), ("with_doctest.cpp", [])):
            with self.subTest(source):
                found = self.by_name("--runs", 100, "--", build(f"suites/{source}", "g++", *flags))
                self.assertEqual({name: result["verdict"] for name, result in found.items()},
                                 {"sum": "passed", ODD_NAME: "failed", "-sum of *": "failed", "-sum of none": "passed"})
                self.assertRegex(found[ODD_NAME]["failures"][0]["message"],
                                 f"(?s)^{source}:{line_of(source, 'ones')}: CHECK.*1 == 2")
                self.assertIn("10 == 20", found["-sum of *"]["failures"][0]["message"])

    def test_the_number_of_jobs_changes_no_result(self):
        one, two = (self.by_name("--jobs", jobs, "--runs", 100, "--out", "", "--filter", "S*", "--", gtest_suite())
                    for jobs in (1, 2))
        self.assertEqual(list(one.items()), list(two.items()))
        self.assertEqual(len(one), 5)

    def test_a_long_test_gets_fewer_runs_and_says_so(self):
        result = self.by_name("--filter", "*ManySteps", "--", gtest_suite(), exits=0)["Long.TakesManySteps"]
        self.assertLess(result["runs"], 1000)
        self.assertIn("fewer than 1000 runs", result["note"])

    def test_a_failure_too_late_for_a_trace_still_has_its_lines(self):
        found = self.by_name("--filter", "Long.*Late", "--", gtest_suite())
        for name, mark in (("Long.FailsLate", "EXPECT_EQ(count, 0)"), ("Long.RacesLate", "++shared")):
            self.assertIn(f"with_gtest.cpp:{line_of('with_gtest.cpp', mark)}", found[name]["failures"][0]["message"])

    def test_real_files_on_request(self):
        self.by_name("--real-files", "--filter", "Alone.WritesAFile", "--", gtest_suite(), exits=0)
        self.assertEqual((self.folder / "written").read_text(), "text")

    def test_a_filter_that_picks_nothing_is_no_pass(self):
        for words in (["test", "--filter", "Nothing.*", "--", gtest_suite()],
                      ["test", "--", gtest_suite(), "--gtest_filter=Nothing.*"],
                      ["exec", "--", gtest_suite(), "--gtest_filter=Nothing.*"],
                      ["exec", "--", build("suites/with_doctest.cpp", "g++"), "--test-case=nothing"],
                      ["exec", "--", build("suites/with_catch2.cpp", "g++", "-lCatch2WithMain"), "nothing"]):
            with self.subTest(words):
                self.assertIn("nothing to run", self.heddle(*words, exits=2).stderr)

    def test_exec_passes_a_listing_through(self):
        listing = [gtest_suite(), "--gtest_list_tests"]
        self.assertEqual(self.heddle("exec", "--", *listing).stdout, self.call(*listing).stdout)

    def test_any_other_program_is_one_test(self):
        self.assertEqual(list(self.by_name("--", build("faulty.cpp", *BUILDS[0]), "lost_update")),
                         ["faulty lost_update"])

    def test_a_sweep_takes_each_test_as_a_case(self):
        found = self.results("sweep", "--tests", "--seed", 1, "--runs", 128, "--", gtest_suite(),
                             "--gtest_filter=Sum.*:DeathTest.Dies", exits=1)
        self.assertEqual({result["name"]: result["verdict"] for result in found},
                         {"Sum.IsPositive": "passed", "Sum.OfOnes": "failed", "Sum.OfTens": "failed",
                          "DeathTest.Dies": "skipped"})


class Watching(Exec):
    ENDLESS = ["--seed", "7", "--runs", "1000000000"]

    def start(self, *words, stderr=subprocess.PIPE):
        process = subprocess.Popen([HEDDLE, *words], cwd=self.folder, env=CLEAN, text=True, stdout=subprocess.PIPE,
                                   stderr=stderr, start_new_session=True)
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        return process

    def test_a_stopped_search_gives_its_results_so_far(self):
        scenario = self.write("s.yaml", "system: queue\nactors: {a: {count: 2, steps: [put: 1]}}")
        # Ctrl-C reaches the whole group.
        for words, send, number in (
                (["exec", "--", gtest_suite(), "--gtest_filter=Sum.IsPositive"], os.killpg, signal.SIGINT),
                (["test", "--filter", "Sum.IsPositive", "--", gtest_suite()], os.kill, signal.SIGTERM),
                (["run", scenario], os.killpg, signal.SIGINT)):
            with self.subTest(words[0]):
                screen, terminal = pty.openpty()
                self.addCleanup(os.close, screen)
                process = self.start(words[0], *self.ENDLESS, "--format", "json", "--junit", "so-far.xml", *words[1:],
                                     stderr=terminal)
                os.close(terminal)
                shown = ""
                while not re.search(r"\b[1-9]\d* runs, 0 failures", shown):
                    shown += os.read(screen, 4096).decode(errors="replace")
                self.assertRegex(shown, "^searching .*, seed 7")
                send(process.pid, number)
                result, = json.loads(process.stdout.read())["results"]
                self.assertEqual((process.wait(), result["verdict"]), (3, "inconclusive"))
                self.assertIn(f"stopped after {result['runs']} runs", result["reason"])
                self.assertIn("stopped after", (self.folder / "so-far.xml").read_text())

    def test_a_failure_is_told_and_saved_before_it_is_shrunk(self):
        process = self.start("exec", *self.ENDLESS, "--", build("suites/crowd.cpp", *BUILDS[0]))
        saved = next(line for line in process.stderr if "saved as" in line).split()[-1]
        process.terminate()
        self.assertIn("before this failure had been shrunk", process.stdout.read())
        self.assertEqual(process.wait(), 1)
        self.assertEqual(self.results("replay", saved, exits=1)[0]["failures"][0]["property"], "assert")

    def test_the_time_or_the_runs_end_a_search_whichever_comes_first(self):
        program = [gtest_suite(), "--gtest_filter=Sum.IsPositive"]
        timed, = self.results("exec", "--for", "300ms", *self.ENDLESS, "--", *program)
        self.assertIn("the time was up", timed["note"])
        self.assertEqual(self.results("test", "--for", "1h", "--runs", 20, "--", *program)[0]["runs"], 20)


class Restoring(Exec):
    def assert_same_as_forking(self, program, *arguments):
        def search(*flags):
            done = subprocess.run([HEDDLE, "exec", "--format", "json", "--seed", "1", "--runs", "40", "--out", "",
                                   *flags, "--", program, *arguments], cwd=self.folder, env=CLEAN, text=True,
                                  capture_output=True, check=False)
            return json.loads(done.stdout)["results"][0]
        with self.subTest(program.name, arguments=arguments):
            restored = search()
            self.assertEqual(restored, search("--no-restore"))
            return restored

    def test_no_run_finds_what_another_left(self):
        for options in self.with_clang(BUILDS):
            for case in cases_of("suites/leftovers.cpp"):
                result = self.assert_same_as_forking(build("suites/leftovers.cpp", *options), case)
                self.assertEqual((result["verdict"], result["runs"]), ("passed", 40), case)

    def test_the_start_up_is_done_only_a_few_times(self):
        libc = ctypes.CDLL(None)
        settings = self.write("settings", "")

        def count_readings(*flags):
            events = libc.inotify_init1(os.O_NONBLOCK)
            self.addCleanup(os.close, events)
            opened_or_closed, event_size = 0x30, 16
            libc.inotify_add_watch(events, bytes(settings), opened_or_closed)
            self.explore(build("suites/leftovers.cpp", *BUILDS[0]), "settings", flags=["--runs", 200, *flags], exits=0)
            return len(os.read(events, 1 << 20)) // event_size // 2
        self.assertLess(count_readings(), 20)
        self.assertGreaterEqual(count_readings("--no-restore"), 200)

    def test_the_other_programs_give_the_same_digests(self):
        for source in ("sound.cpp", "faulty.cpp", "destructive.cpp"):
            for case in cases_of(source):
                self.assert_same_as_forking(build(source, *BUILDS[0]), case)
        self.assert_same_as_forking(gtest_suite(), "--gtest_filter=Sum.IsPositive")


class Project(Case):
    """Uses an installed heddle."""

    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.prefix = Path(folder.name)
        subprocess.run(["cmake", "--install", BUILD, "--prefix", cls.prefix], stdout=subprocess.DEVNULL, check=True)

    def test_ctest_runs_plain_tests_and_checks(self):
        shutil.copytree(SUITES, self.folder, dirs_exist_ok=True)
        self.call("cmake", "-B", "built", f"-DCMAKE_PREFIX_PATH={self.prefix}")
        self.assertIn("NOT_LISTED", self.call("ctest", "--test-dir", "built", exits=8).stdout)
        self.call("cmake", "--build", "built", "--parallel", 2)
        self.call("ctest", "--test-dir", "built", "--output-junit", "all.xml", exits=8)
        cases = ElementTree.parse(self.folder / "built/all.xml").findall(".//testcase")
        self.assertEqual({case.get("name"): case.get("status") for case in cases}, {
            "Check.Holds": "run", "Check.Fails": "fail", "Check.CallsAMockWrongly": "fail",
            "Check.CallsAMockRightly": "run", "Plain.Fails": "fail", 'a check; "holds"': "run",
            "a check fails": "fail"})
        self.assertNotIn("uninstrumented", (self.folder / "built/all.xml").read_text())

        output = self.call("built/gtest_checks", "--gtest_filter=Check.*", "--gtest_random_seed=5", exits=1).stdout
        self.assertEqual((output.count("in a run"), output.count("leaked")), (1, 0))
        self.assertRegex(output, r"(?s)seed 5,.*with 1 preemption.*Unexpected mock function call.*PASSED  \] 2 tests")
        output = self.call("built/doctest_checks", exits=1).stdout
        self.assertRegex(output, r"(?s)CHECK\(racing_sum\(1\) == 2\) failed: with 1 == 2.*about to add.*1 passed")
