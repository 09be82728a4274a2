"""Weak memory and feedback, on plain programs. With FULL_MATRIX=1 it tries every compiler and level, at length."""
import json
import re
from pathlib import Path

from support import BUILD, SCENARIOS
from test_exec import BUILDS, FULL, PROGRAMS, Exec, build, cases_of


def line_of(source, mark):
    lines = (PROGRAMS / source).read_text().splitlines()
    return f"{Path(source).name}:{next(number for number, line in enumerate(lines, 1) if mark in line)}"


class WeakMemory(Exec):
    def test_each_bug_is_found_and_replays_and_its_fix_passes(self):
        for source in sorted((PROGRAMS / "memory").glob("*.cpp")):
            for options in self.with_clang(BUILDS) if FULL else BUILDS[:1]:
                with self.subTest(source.stem, build=options):
                    program = build(source, *options)
                    found = self.failure(program)
                    self.assertEqual(found["property"], re.search(r"// expect: (\w+)", source.read_text())[1])
                    self.assertEqual(found["message"].count("needs weak memory"), 1)
                    replay, = self.results("replay", found["trace"], exits=1)
                    self.assertEqual(replay["failures"][0]["message"], found["message"])
                    self.explore(program, flags=["--memory", "sc"], exits=0)
                    self.explore(build(source, *options, "-DFIXED"), flags=["--runs", 100000 if FULL else 2000],
                                 exits=0)

    def test_just_the_weak_cases_fail(self):
        for options in self.with_clang(BUILDS):
            for case in cases_of("memory_cases.cpp"):
                with self.subTest(case, build=options):
                    self.explore(build("memory_cases.cpp", *options), case, flags=["--runs", 500],
                                 exits=int(case.startswith("weak")))

    def test_the_report_names_the_operation_and_both_stores(self):
        program = build("memory_cases.cpp", *BUILDS[0])
        load, store, reset, later = (line_of("memory_cases.cpp", mark) for mark in (
            "assert(data.load(", "data.store(", "// The reset.", "// The later store."))
        self.assertRegex(self.failure(program, "weak_message")["message"],
                         rf"needs weak memory in thread2: the relaxed load of atomic \S+ at {load}\n"
                         r"  returned 0, its initial value,\n"
                         r"  though it had since been given 1, "
                         rf"which thread1 stored in step \d+ \(relaxed\) at {store}")
        self.assertRegex(self.failure(program, "weak_overwritten_store")["message"],
                         rf"the relaxed store to atomic \S+ at {later}\n"
                         rf"  put 1 before 0, which thread1 stored in step \d+ \(relaxed\) at {reset}, and so is")

    def test_exhaustive_covers_stale_reads(self):
        program = build("memory_cases.cpp", *BUILDS[0])
        flags = ["--strategy", "exhaustive", "--max-stall", "0"]
        self.explore(program, "weak_one_fence", flags=flags)
        self.assertTrue(self.explore(program, "two_fences", flags=flags, exits=0)["exhausted"])

    def test_generated_programs_show_what_the_model_allows(self):
        self.call(BUILD / "tools/e2e/litmus_checks", 5000 if FULL else 300)

    def test_a_trace_replays_under_its_own_model(self):
        trace = self.failure(build("memory_cases.cpp", *BUILDS[0]), "weak_message")["trace"]
        rules = json.loads(Path(trace).read_text().partition("\n")[0])["rules"]
        self.assertEqual((rules["weak_atomics"], rules["stale_reads"]), ("instrumented", True))
        self.heddle("replay", trace, env={"HEDDLE_MEMORY": "sc"}, exits=1)

    def test_the_manual_shows_what_happens(self):
        self.follow("docs/memory.md", BUILD / "bin")

    def test_scenarios_take_the_flag_too(self):
        self.heddle("run", SCENARIOS / "threads", "--memory", "weak", "--runs", 100)
        self.assertIn("choose from weak, sc", self.heddle("run", SCENARIOS, "--memory", "tso", exits=2).stderr)


class Feedback(Exec):
    def test_plain_data_leads_the_way_to_a_deep_bug(self):
        program = build("deep_plain.cpp", *BUILDS[0])
        found = self.explore(program, flags=["--runs", 16384])
        self.explore(program, flags=["--runs", found["runs"], "--strategy", "pos"], exits=0)

    def test_a_program_learns_the_same_however_it_is_run(self):
        program = build(PROGRAMS / "memory/seqlock_cache_torn_entry.cpp", *BUILDS[0], "-DFIXED")
        words = ["--seed", 1, "--runs", 1100]
        one, two = (self.results("sweep", *words, "--jobs", jobs, "--", program) for jobs in (1, 2))
        self.assertEqual(one, two)
        restored, forked = (self.results("exec", "--seed", 1, "--runs", 500, *flags, "--", program)
                            for flags in ([], ["--no-restore"]))
        self.assertEqual(restored, forked)
