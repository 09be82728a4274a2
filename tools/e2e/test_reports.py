"""What the report of a failure says."""
import json
import re
import shutil
import unittest
from pathlib import Path

from support import BUILD, ROOT, SCENARIOS, Case
from test_exec import BUILDS, MATRIX, FULL, Exec, build, cases_of

EXAMPLES = ROOT / "docs/examples/reports"


class Manual(Case):
    def test_each_kind_of_failure_reads_as_the_manual_shows(self):
        shutil.copytree(EXAMPLES, self.folder, dirs_exist_ok=True)
        shutil.copytree(SCENARIOS, self.folder / "scenarios")
        shutil.copy(BUILD / "tools/e2e/retry", self.folder)
        self.follow("docs/reports.md", BUILD / "bin")


class Names(Exec):
    EXPECTED = {
        "global": "waits for mutex registry at",
        "inherited": "waits for mutex central.accounts[2].mutex at",
        "c_array": "waits for mutex grid[1][2] at",
        "function_static": "waits for mutex once at",
        "local": "waits for shared mutex table at",
        "other_stack": "waits for mutex savings.mutex at",
        "owned": "waits for mutex bank.spares[1]->mutex at",
        "only_this": "waits for mutex Account::mutex at",
        "second_of_its_name": "waits for mutex Account::mutex#2 at",
        "race_static": "the memory is hits, in static storage",
        "race_stack": "the memory is totals[1], on the stack of main",
        "race_element": "the memory is counts[5], at offset 20 of a block of 32 bytes that main allocated at",
        "race_container": "the memory is log, on the stack of main"}

    def test_locks_and_memory_have_the_names_of_their_variables(self):
        self.assertEqual(cases_of("named_variables.cpp"), list(self.EXPECTED))
        for options in self.with_clang(MATRIX if FULL else BUILDS):
            for case, text in self.EXPECTED.items():
                # Optimisation may take away the variables that lead to these, all but `this`.
                if options[1] != "-O0" and case in ("owned", "second_of_its_name"):
                    text = "mutex at named_variables.cpp"
                with self.subTest(case, build=options):
                    self.assertIn(text, self.failure(build("named_variables.cpp", *options), case)["message"])

    def test_without_debug_information_a_symbol_names_a_lock_and_no_backtrace_is_empty(self):
        shutil.copy(build("named_variables.cpp", *BUILDS[0]), self.folder / "stripped")
        self.call("strip", "--strip-debug", "stripped")
        found = self.failure("./stripped", "global")
        self.assertIn("waits for mutex registry, held by main", found["message"])
        stacks = [json.loads(line) for line in Path(found["trace"]).read_text().splitlines() if '{"backtrace"' in line]
        self.assertEqual([bool(stack["backtrace"]) for stack in stacks], [True, True])


class Accesses(Exec):
    def program(self, text):
        self.call(BUILD / "bin/heddle-c++", "-std=c++20", self.write("app.cpp", text), "-o", "app")
        return "./app"

    @unittest.skipUnless(Path("/usr/include/boost/circular_buffer.hpp").exists(), "Boost is not installed")
    def test_a_race_in_a_header_has_the_headers_line_and_the_callers(self):
        program = self.program(
            "#include <boost/circular_buffer.hpp>\n#include <thread>\nint main() {\n"
            "  boost::circular_buffer<int> ring(4);\n"
            "  std::thread other([&] { ring.push_back(1); });\n"
            "  const bool was_empty = ring.empty();\n"
            "  other.join();\n  return was_empty ? 0 : 0;\n}\n")
        found = self.failure(program)
        self.assertIn("the memory is ring.m_size, on the stack of main", found["message"])
        for task, verb, line in (("main", "reads", 6), ("thread1", "writes", 5)):
            self.assertRegex(found["message"],
                             rf"{task} {verb} 8 bytes in base.hpp:\d+, called at app.cpp:{line};.*\n"
                             rf"(    .*circular_buffer.* at base.hpp:\d+\n)+    main.* at app.cpp:{line}")
        story = self.heddle("show", found["trace"]).stdout
        self.assertEqual(len(re.findall(r"ACCESS: \w+ 8 bytes: ring.m_size, in base.hpp", story)), 2)

    def test_each_access_has_the_locks_and_the_step_of_its_own_moment(self):
        program = self.program(
            "#include <mutex>\n#include <shared_mutex>\n#include <thread>\n"
            "std::mutex early, late; std::shared_mutex table; int value;\nint main() {\n"
            "  std::thread other([] { std::shared_lock reading(table); value = 2; });\n"
            "  early.lock();\n  value = 1;\n  early.unlock();\n  late.lock();\n"
            "  other.join();\n}\n")
        message = self.failure(program)["message"]
        self.assertIn("in step 2, main writes 4 bytes at app.cpp:8; it holds mutex early, taken at app.cpp:7\n",
                      message)
        self.assertIn("at app.cpp:6; it holds shared mutex table for reading, taken at app.cpp:6\n", message)
        self.assertNotIn("mutex late", message)

    def test_a_use_after_free_has_three_places(self):
        program = self.program("int main() {\n  int* number = new int(1);\n  delete number;\n  return *number;\n}\n")
        self.assertRegex(self.failure(program)["message"],
                         r"(?s)main allocated at app.cpp:2\n.*frees 4 bytes at app.cpp:3.*uses it at app.cpp:4")


class Budget(Exec):
    def test_a_report_says_when_shrinking_was_cut_short_and_so_does_its_replay(self):
        program = build(EXAMPLES / "network.cpp")
        self.assertIn("needs this fault", self.failure(program)["message"])
        for runs in (0, 1):
            found = self.failure(program, flags=["--shrink-runs", runs])
            self.assertIn("has this fault", found["message"])
            self.assertIn("shrinking ran out of budget", self.heddle("replay", found["trace"], exits=1).stdout)


class Stories(Case):
    def show(self, *flags):
        trace, = self.folder.glob("heddle-out/*.trace")
        return self.heddle("show", trace, *flags).stdout

    def test_details_are_folded_and_tasks_can_be_picked(self):
        self.heddle("run", SCENARIOS / "cache/expiry.yaml", "--with", "defect=expiry_only_by_sweeper", "--seed", 1,
                    exits=1)
        folded, whole = self.show(), self.show("--all")
        for detail in (r"  now  ", r"  lock mutex", r"  unlock mutex"):
            self.assertRegex(whole, detail)
            self.assertNotRegex(folded, detail)
        self.assertRegex(folded, r"--all adds \d+ details")

        def tasks(text):
            return set(re.findall(r"^ +\d+ +\S+  (\S+)  ", text, re.MULTILINE))

        self.assertGreater(len(tasks(whole)), 1)
        self.assertEqual(tasks(self.show("--all", "--task", "ma*")), {"main"})
        refused = self.heddle("show", *self.folder.glob("heddle-out/*.trace"), "--task", "nobody", exits=2)
        self.assertRegex(refused.stderr, "--task nobody: the trace has no such task; it has .*main")
