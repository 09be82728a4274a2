"""No silent pass where heddle saw nothing, and replay whatever the folder, arguments and names."""
import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

from support import BUILD, CLEAN, ROOT, SANITIZED, Case

SOURCES = ROOT / "tools/e2e/programs/unseen"
BARE_CHECKS = BUILD / "tools/e2e/bare_checks"
INSTRUMENTED_CHECK = BUILD / "tools/e2e/instrumented_check"
CLANG = shutil.which("clang-16") or shutil.which("clang")
LATIN1 = os.fsdecode(b"caf\xe9")
BUILT = tempfile.TemporaryDirectory()
unittest.addModuleCleanup(BUILT.cleanup)


def build(name, *words, compiler="gcc", wrapped=True):
    """Makes the file `name` once for each compiler. A word that names a file of SOURCES stands for it."""
    output = Path(BUILT.name) / Path(compiler).name / name
    if not output.exists():
        output.parent.mkdir(exist_ok=True)
        inputs = [SOURCES / word if (SOURCES / word).exists() else word for word in words]
        subprocess.run([BUILD / "bin/heddle-cc" if wrapped else compiler, *inputs, "-o", output],
                       env=CLEAN | {"HEDDLE_CC": compiler}, check=True)
    return output


def racer(compiler="gcc"):
    return build("racer", "races_beside_file.cpp", "-lstdc++", compiler=compiler)


def library(name, **options):
    return build(name, "-shared", "-fPIC", "counter_library.c", **options)


def replay_command(text):
    return text.split("replay:")[1].splitlines()[0]


class Elsewhere(Case):
    def setUp(self):
        super().setUp()
        self.elsewhere = self.folder / "elsewhere"
        self.elsewhere.mkdir()

    def replay_elsewhere(self, text):
        """Runs the replay command that `text` prints, in another folder."""
        return self.call("bash", "-c", replay_command(text), cwd=self.elsewhere, exits=1).stdout


class Checks(Elsewhere):
    def test_a_real_thread_leaves_a_check_without_a_verdict(self):
        # Sanitizers do not support C11's threads.
        for case in ["std_threads", "thread_in_a_rare_run", "unchecked_pthread"] + ["c11_thread"] * (not SANITIZED):
            with self.subTest(case):
                text = self.call(BARE_CHECKS, case, env={"HEDDLE_SEED": "1"}, exits=3).stdout
                self.assertRegex(text, "main started a real thread.*heddle_instrument")
        self.assertIn("helper started a real thread", self.call(BARE_CHECKS, "async_in_a_task", exits=3).stdout)
        self.assertIn("real thread", self.results("sweep", "--", BARE_CHECKS, "std_threads", exits=3)[0]["reason"])

    def test_a_real_thread_leaves_a_scenario_without_a_verdict(self):
        path = self.write("s.yaml", "system: fragile\nactors: {a: {count: 2, steps: [die: thread]}}")
        self.assertIn("started a real thread", self.call(BUILD / "tools/e2e/fragile", "run", path, exits=3).stdout)

    def test_a_kept_trace_of_no_check_is_a_warning(self):
        self.write("data.txt", "")
        self.call(BARE_CHECKS, env={"HEDDLE_OUT": "kept"}, exits=1)
        renamed = shutil.copy(BUILD / "tools/e2e/checks", self.folder / "bare_checks")
        kept = {"HEDDLE_REGRESSIONS": "kept", "HEDDLE_SEED": "1"}
        self.assertIn("warning: unmatched_trace", self.call(renamed, env=kept, exits=1).stderr)
        self.assertNotIn("unmatched_trace", self.call(renamed, "sound", env=kept).stderr)

    def test_threads_that_others_start_are_no_reason(self):
        self.assertIn("5 runs", self.call(BARE_CHECKS, "threads_next_door").stdout)

    def test_full_coverage_says_what_it_assumes(self):
        for text in (self.call(BARE_CHECKS, "std_atomic").stdout,
                     self.heddle("sweep", "--", BARE_CHECKS, "std_atomic").stdout,
                     self.heddle("merge", "heddle-out").stdout):
            self.assertRegex(text, "every schedule was covered\n.*std::atomic and plain data are unseen")

    def test_a_check_replays_whatever_its_names_and_folder(self):
        self.write("data.txt", "")
        self.assertIn(r"d\xe9j\xe0_vu", self.replay_elsewhere(self.call(BARE_CHECKS, exits=1).stdout))
        trace, = self.folder.glob("heddle-out/*.trace")
        self.heddle("replay", trace, "--near", cwd=self.elsewhere, exits=1)
        kept = {"HEDDLE_REGRESSIONS": "heddle-out", "HEDDLE_RUNS": "1", "HEDDLE_OUT": "other"}
        self.assertIn("saved failure", self.call(BARE_CHECKS, env=kept, exits=1).stdout)
        self.replay_elsewhere(self.heddle("sweep", "--seed", 1, "--out", "swept", "--", BARE_CHECKS, exits=1).stdout)


class Programs(Elsewhere):
    def compilers(self):
        if not CLANG:
            with self.subTest("built with Clang"):
                self.skipTest("Clang is not installed")
        return ["gcc", CLANG] if CLANG else ["gcc"]

    def warnings(self, command, *words, **options):
        answer = json.loads(self.heddle(command, "--format", "json", *words, **options).stdout)
        return [(warning["kind"], warning["name"]) for warning in answer["warnings"]]

    def uninstrumented(self, *program):
        warnings = self.warnings("exec", "--runs", 3, "--", *program)
        self.assertLessEqual({kind for kind, _ in warnings}, {"uninstrumented"})
        return [name for _, name in warnings]

    def script(self, text):
        path = self.write("script", f"#!/bin/sh\n{text}\n")
        path.chmod(0o755)
        return path

    def test_a_program_with_nothing_instrumented_has_no_verdict(self):
        for compiler in self.compilers():
            plain = build("plain.o", "-c", "races_beside_file.cpp", compiler=compiler, wrapped=False)
            program = build("only_linked", plain, "-lstdc++", compiler=compiler)
            for command in ("exec", "sweep"):
                result, = self.results(command, "--", program, "/", exits=3)
                self.assertRegex(result["reason"], "nothing in the program is instrumented.*Compile")

    def test_each_library_that_is_not_instrumented_is_named(self):
        for compiler in self.compilers():
            bare, seen = library("libbare.so", wrapped=False), library("libseen.so", compiler=compiler)
            self.assertEqual(self.uninstrumented(racer(compiler)), [])
            user = build("user", "-DLINKED", "library_user.c", seen, compiler=compiler)
            self.assertEqual(self.uninstrumented(user), [])
            self.assertEqual(self.uninstrumented(user, bare), ["libbare.so"])
            self.assertEqual(self.uninstrumented(user, bare, "and close it"), ["libbare.so"])
            self.assertEqual(self.uninstrumented(user, library("libplugin.so", compiler=compiler)), [])

            plain = build("library.o", "-c", "counter_library.c", compiler=compiler, wrapped=False)
            mixed = build("mixed", "-DLINKED", "library_user.c", plain, compiler=compiler)
            self.assertRegex(self.heddle("exec", "--runs", 3, "--", mixed).stdout,
                             r"warning: uninstrumented: mixed is linked with 1 file .*\(counter_library.c\)")

    def test_what_a_library_needs_counts_and_so_does_the_executable(self):
        outer = build("libouter.so", "-shared", "-fPIC", "counter_library.c", "-Wl,--no-as-needed",
                      library("libbare.so", wrapped=False))
        host = build("host", build("host.o", "-c", "library_user.c", wrapped=False))
        self.assertEqual(self.uninstrumented(host, outer), ["host", "libbare.so"])

    def test_warnings_are_in_every_report_and_strict_makes_them_count(self):
        program = ["--", build("bare_user", "-DLINKED", "library_user.c", library("libbare.so", wrapped=False))]
        search = ["--runs", 130, "--seed", 1]
        for words in (["exec", *search, *program], ["sweep", *search, "--shard", "1/2", *program],
                      ["sweep", *search, "--shard", "2/2", *program], ["merge", "heddle-out"]):
            command, *rest = words
            self.assertEqual(self.warnings(*words), [("uninstrumented", "libbare.so")])
            text = self.heddle(command, "--strict", "--junit", "j.xml", "--summary", "s.md", *rest, exits=3).stdout
            self.assertEqual(text.count("warning: uninstrumented: libbare.so is not"), 1)
            suite = ElementTree.parse(self.folder / "j.xml").find("testsuite")
            self.assertIn("libbare.so", suite.find("system-err").text)
            self.assertEqual((suite.get("errors"), len(suite.findall("testcase/error"))), ("1", 1))
            self.assertIn("- **uninstrumented**: libbare.so", (self.folder / "s.md").read_text())

        trace = self.results("exec", "--strict", *program, "absent.so", exits=1)[0]["failures"][0]["trace"]
        self.assertEqual(self.warnings("replay", trace, exits=1), [("uninstrumented", "libbare.so")])
        self.heddle("exec", "--strict", "--runs", 3, "--", racer())

    def test_an_instrumented_check_warns_too(self):
        strict = {"HEDDLE_STRICT": "1"}
        text = self.call(INSTRUMENTED_CHECK, library("libseen.so"), env=strict).stdout
        self.assertRegex(text, "covered\n.*weak memory stays within the limits.*, and uninstrumented libraries")
        words = [INSTRUMENTED_CHECK, library("libbare.so", wrapped=False)]
        self.assertRegex(self.call(*words).stdout, r"warning: .*heddle_instrument.*\n\[uninstrumented libbare.so\]")
        self.assertIn("NO VERDICT", self.call(*words, env=strict, exits=3).stdout)
        self.assertEqual(self.warnings("sweep", "--", *words), [("uninstrumented", "libbare.so")])

    def test_a_script_may_run_only_one_program(self):
        for text in ("{0}; {0} /", "{0} && sleep 0.1 && {0} /", "{0} & {0}; wait", "while true; do {0}; done"):
            for command in ("exec", "sweep")[:1 if "while" in text else 2]:
                with self.subTest(text, command=command):
                    result, = self.results(command, "--runs", 3, "--", self.script(text.format(racer())), exits=3)
                    self.assertIn('the script also runs "racer', result["reason"])
        two_tests = self.script(f"{BARE_CHECKS} std_atomic; {BARE_CHECKS}")
        self.assertIn("also runs", self.results("sweep", "--", two_tests, exits=3)[0]["reason"])

        for command in ("exec", "sweep"):
            self.heddle(command, "--runs", 3, "--", self.script(f"true; {racer()}; touch {command}ed"))
            self.assertTrue((self.folder / f"{command}ed").exists())
        self.heddle("exec", "--", self.script(f"{racer()} /; {racer()}"), exits=1)

    def test_a_script_may_go_to_another_folder(self):
        self.write("inner/data.txt", "")
        self.replay_elsewhere(self.heddle("exec", "--", self.script(f"cd inner; {racer()} data.txt"), exits=1).stdout)
        self.assertEqual(len(list(self.folder.glob("heddle-out/*.trace"))), 1)

    def test_a_program_replays_whatever_its_arguments_and_folder(self):
        for index, compiler in enumerate(self.compilers()):
            home = self.write(f"{LATIN1}{index}/{LATIN1}.txt", "").parent
            shutil.copy(racer(compiler), home / LATIN1)
            program = ["--", f"./{LATIN1}", f"{LATIN1}.txt"]
            for command, out in [("exec", LATIN1 + ".out"), ("sweep", "swept")]:
                text = self.heddle(command, "--runs", 10, "--out", out, *program, cwd=home, exits=1).stdout
                self.assertIn("data_race", self.replay_elsewhere(text))
            self.heddle("sweep", "--runs", 10, "--out", "swept", "--resume", *program, cwd=home, exits=1)
            self.replay_elsewhere(self.heddle("merge", home / "swept", exits=1).stdout)
            result, = self.results("exec", "--regressions", "swept", "--out", "", *program, cwd=home, exits=1)
            self.assertEqual(result["failures"][0]["run"], 0)

    def test_a_trace_whose_folder_is_gone_replays_where_it_is(self):
        home = self.write("first/data.txt", "").parent
        trace = self.results("exec", "--", racer(), "data.txt", cwd=home, exits=1)[0]["failures"][0]["trace"]
        # Arguments that are given to the replay mean the folder that it is started in.
        self.heddle("replay", home / trace, "--", racer(), "data.txt", exits=3)
        self.heddle("replay", trace, cwd=home.rename(self.folder / "second"), exits=1)

    def test_shards_may_work_in_different_folders(self):
        for shard, folder in enumerate([self.folder, self.elsewhere], 1):
            self.heddle("sweep", "--runs", 130, "--seed", 1, "--shard", f"{shard}/2", "--", racer(), cwd=folder)
        self.assertEqual(self.results("merge", "heddle-out", "elsewhere")[0]["runs"], 130)


class Scenarios(Case):
    UNREACHED = "system: queue\nactors:\n  a:\n    - if: {expect: {size: 1}, then: [expect: {size: 2}]}\n"
    FAILING = "system: queue\nactors: {a: [fail: broke]}\n"

    def kinds(self, *words, **options):
        found = json.loads(self.heddle(*words, "--format", "json", **options).stdout)
        return [(warning["kind"], warning["name"]) for warning in found["warnings"]]

    def test_a_check_that_never_ran_and_a_fault_that_never_struck(self):
        self.write("s.yaml", self.UNREACHED + "faults: [cancel]")
        expected = [("never_ran", "s.yaml:4"), ("never_struck", "cancel")]
        for command in ("run", "sweep"):
            self.assertEqual(self.kinds(command, "s.yaml", "--runs", 20), expected)
            self.heddle(command, "s.yaml", "--runs", 20, "--strict", exits=3)
        self.assertEqual(self.kinds("sweep", "s.yaml", "--runs", 20, "--shard", "1/2", "--seed", 1, "--out", "one"), [])
        self.heddle("sweep", "s.yaml", "--runs", 20, "--shard", "2/2", "--seed", 1, "--out", "two")
        self.assertEqual(self.kinds("merge", "one", "two", "--strict", exits=3), expected)

    def test_a_check_that_some_row_runs_is_no_gap(self):
        self.write("s.yaml", "cases: [{items: []}, {items: [x]}]\nwith: {preload: $items}\n" +
                   self.UNREACHED.replace("size: 2", "size: 1"))
        self.heddle("run", "s.yaml", "--runs", 20, "--strict")

    def test_renaming_a_scenario_does_not_silently_drop_its_trace(self):
        self.write("in/s.yaml", "name: old\n" + self.FAILING)
        self.heddle("run", "in", "--out", "kept", exits=1)
        self.write("in/other.yaml", "name: other\nsystem: queue\nactors: {a: [ack: {throws: many}]}")
        self.write("in/s.yaml", "name: old\nsystem: queue\nactors: {a: [settle]}")
        options = ["--regressions", "kept", "--runs", 5, "--strict"]
        for selection in (["in"], ["in", "--name", "other"], ["in/other.yaml"]):
            self.heddle("run", *selection, *options)
        self.write("in/s.yaml", "name: new\nsystem: queue\nactors: {a: [settle]}")
        for command in ("run", "sweep"):
            self.assertEqual([kind for kind, _ in self.kinds(command, "in", *options, exits=3)], ["unmatched_trace"])

    def test_skips_and_known_bugs_are_in_every_report(self):
        self.write("in/a.yaml", "skip: not <yet>\n" + self.FAILING)
        self.write("in/b.yaml", "known_bug: it breaks\n" + self.FAILING)
        self.write("in/part.yaml", "part: true\n" + self.FAILING)
        for command in (["run", "in"], ["sweep", "in", "--runs", 5], ["merge", "heddle-out"]):
            results = self.results(*command, "--strict", "--junit", "j.xml", "--summary", "s.md")
            self.assertEqual(sorted((it["verdict"], it["reason"]) for it in results),
                             [("skipped", "it breaks"), ("skipped", "not <yet>")])
            self.assertEqual((self.folder / "j.xml").read_text().count("<skipped "), 2)
            self.assertIn("skipped: it breaks", (self.folder / "s.md").read_text())
        self.assertIn("only for including", self.heddle("run", "in/part.yaml", exits=2).stderr)
        self.heddle("lint", "in/part.yaml")
        self.write("in/b.yaml", "known_bug: it breaks\nsystem: queue\nactors: {a: [settle]}")
        for command in ("run", "sweep"):
            self.assertIn("1 skipped", self.heddle(command, "in", "--runs", 5, exits=1).stdout)
            self.assertIn("skipped  a", self.heddle(command, "in/a.yaml").stdout)

    def test_a_pass_is_one_line_and_tags_may_be_typed_with_commas(self):
        self.write("in/a.yaml", "tags: smoke, nightly\nsystem: queue\nactors: {a: [settle]}")
        self.write("in/b.yaml", "tags: slow\n" + self.FAILING)
        self.assertEqual(self.heddle("run", "in", "--tag", "smoke").stdout.count("\n"), 1)
        self.assertEqual(len(self.results("run", "in", "--tag", "nightly, slow", exits=1)), 2)
