import shutil
import unittest
from xml.etree import ElementTree

from support import ROOT, SCENARIOS, Case

ORDER = SCENARIOS / "queue" / "order.yaml"
MANY = SCENARIOS / "queue" / "many.yaml"


class Commands(Case):
    def failing_trace(self):
        result = self.results("run", ORDER, "--with", "defect=lifo", exits=1)[0]
        return self.folder / result["failures"][0]["trace"]

    def test_a_seed_gives_one_digest_in_every_build(self):
        # CI runs this with GCC in Release and with Clang in Debug.
        def digest(path, seed):
            return self.results("run", path, "--seed", seed, "--runs", 200)[0]["digest"]
        self.assertEqual(digest(MANY, 7), "d98ab7fb64b2040b")
        self.assertEqual(digest(SCENARIOS / "meters" / "evening.yaml", 7), "f53f5f4c8eaf209f")
        self.assertNotEqual(digest(MANY, 7), digest(MANY, 8))

    def test_the_printed_command_replays_the_failure(self):
        output = self.heddle("run", ORDER, "--with", "defect=lifo", "--out", "it's $(here)", exits=1).stdout
        self.assertIn("fifo: job-1 was put before job-2", output)
        self.assertRegex(output, r"0s +producer +put job-2 .*order.yaml:6")
        command = output.split("replay:")[1].splitlines()[0]
        self.assertIn("fifo: job-1", self.call("bash", "-c", command, exits=1).stdout)

    def test_junit_names_are_unique(self):
        for file, name in [("a", "same"), ("b", "same"), ("c", "same (2)"), ("d", "input")]:
            self.write(f"in/{file}.yaml", f"name: {name}\nsystem: queue\nactors: {{a: [join]}}")
        self.heddle("run", "in", "absent.yaml", "missing.yaml", "--runs", 1, "--junit", "j.xml", exits=2)
        self.assertEqual([case.get("name") for case in ElementTree.parse(self.folder / "j.xml").iter("testcase")],
                         ["same", "same (3)", "same (2)", "input", "input (2)", "input (3)"])

    def test_show_prints_every_step(self):
        self.assertRegex(self.heddle("show", "--all", self.failing_trace()).stdout, r"unlock .*bounded_queue.cpp:\d+")

    def test_replay_passes_after_a_fix_and_diverges_after_another_change(self):
        trace = self.failing_trace()
        self.heddle("replay", trace, "--with", "defect=none")
        output = self.heddle("replay", trace, "--with", "preload=[a, b]", exits=3).stdout
        self.assertIn("step 2 differs", output)

    def test_a_damaged_trace_is_refused(self):
        trace = self.failing_trace()
        trace.write_text("".join(trace.read_text().splitlines(keepends=True)[:-1]))
        for command in ("replay", "show"):
            self.assertIn("cut off", self.heddle(command, trace, exits=2).stderr)

    def test_a_flag_beats_the_environment_which_beats_the_file(self):
        path = self.write("s.yaml", ORDER.read_text() + "runs: 3\n")
        self.assertEqual(self.results("run", path)[0]["runs"], 3)
        env = {"HEDDLE_RUNS": "4", "HEDDLE_SEED": "9"}
        result = self.results("run", path, env=env)[0]
        self.assertEqual((result["runs"], result["seed"]), (4, "9"))
        self.assertEqual(self.results("run", path, "--runs", 5, env=env)[0]["runs"], 5)

    def test_bad_usage_exits_with_2_and_says_why(self):
        (self.folder / "empty").mkdir()
        for words, cause in [
            (["run", "absent.yaml"], "absent.yaml: cannot read it"),
            (["run", "empty"], "nothing to run"),
            (["run", ORDER, "--runs", "0"], "--runs must be"),
            (["run", ORDER, "--seed", "-1"], "--seed must be"),
            (["run", ORDER, "--strategy", "best"], 'no strategy "best"'),
            (["run", ORDER, "--with", "defect=lfio"], 'did you mean "lifo"'),
            (["run", ORDER, "--with", "capacity=-1"], "a whole number from 0"),
            (["run", ORDER, "--with", "capacity=1", "--with", "preload=[1, 2]"], "more items than"),
            (["run", ORDER, "--with", "capacity"], "KEY=VALUE"),
            (["list", "qeue"], 'did you mean "queue"'),
            (["replay", ORDER], "not a heddle trace"),
            (["frobnicate"], "frobnicate"),
            ([], "Examples:"),
        ]:
            with self.subTest(words):
                self.assertIn(cause, self.heddle(*words, exits=2).stderr)

    def test_a_bad_file_does_not_stop_the_others(self):
        bad = self.write("bad.yaml", "system: [")
        results = self.results("run", bad, ORDER, "--with", "defect=lifo", exits=2)
        self.assertEqual([result["verdict"] for result in results], ["failed"])

    def test_a_failure_is_still_reported_when_its_trace_cannot_be_saved(self):
        self.write("file", "")
        done = self.heddle("run", ORDER, "--with", "defect=lifo", "--out", "file/out", "--seed", 5, exits=2)
        self.assertIn("seed 5", done.stdout)
        self.assertIn("file/out: cannot make the folder", done.stderr)

    def test_near_follows_a_trace_into_changed_code(self):
        trace = self.failing_trace()
        self.assertIn("--near", self.heddle("replay", trace, "--with", "preload=[a]", exits=3).stdout)
        self.heddle("replay", trace, "--with", "preload=[a]", "--near", exits=1)
        self.heddle("replay", trace, "--with", "defect=none", "--near")

    def test_a_kept_trace_passes_after_a_fix_and_fails_when_the_bug_returns(self):
        scenario = SCENARIOS / "queue" / "cancelled-get.yaml"
        bug = ["--with", "defect=cancelled_waiter_eats_wakeup"]
        self.heddle("run", scenario, *bug, "--out", "kept", "--seed", 1, exits=1)
        fixed = self.results("run", scenario, "--regressions", "kept", "--seed", 1)
        self.assertEqual(fixed, self.results("run", scenario, "--seed", 1))
        back = self.results("run", scenario, *bug, "--runs", 1, env={"HEDDLE_REGRESSIONS": "kept"}, exits=1)[0]
        self.assertEqual((back["runs"], back["failures"][0]["property"]), (0, "no_lost_wakeup"))

        self.write("kept/broken.trace", "{")
        self.assertIn("broken.trace:1", self.heddle("run", scenario, "--regressions", "kept", exits=2).stderr)

    def test_a_scenario_failure_is_shrunk(self):
        failure = self.results("run", MANY, "--with", "defect=lifo", "--seed", 3, exits=1)[0]["failures"][0]
        self.assertEqual(failure["preemptions"], 0)
        self.assertLess(failure["steps"], 25)

    def test_help_has_examples_and_bash_completes(self):
        self.assertRegex(self.heddle("--version").stdout, r"^heddle \d+\.\d+\.\d+")
        for command in ("run", "exec", "sweep", "merge", "replay", "show", "list", "lint", "new", "schema"):
            self.assertIn(f"heddle {command} ", self.heddle(command, "--help").stdout.split("Examples:")[1])
        script = self.heddle("completion", "bash").stdout
        for words, expected in [("sw", "sweep"), ("sweep --sh", "--shard"), ("show x --format h", "html"),
                                ("run --strategy ex", "exhaustive"), ("new met", "meters"), ("run sc", "")]:
            ask = f"COMP_WORDS=(heddle {words}) COMP_CWORD={len(words.split())}; _heddle_heddle; echo $COMPREPLY"
            self.assertEqual(self.call("bash", "-c", script + ask).stdout.strip(), expected)

    @unittest.skipUnless(shutil.which("fish") and shutil.which("zsh"), "fish or zsh is not installed")
    def test_fish_and_zsh_complete(self):
        env = {"HOME": str(self.folder)}
        script = self.heddle("completion", "fish").stdout
        for words, expected in [("sw", "sweep"), ("sweep --sh", "--shard"), ("run --strategy ex", "exhaustive")]:
            found = self.call("fish", "-c", f"{script}complete -C 'heddle {words}'", env=env).stdout
            self.assertEqual(found.split()[0], expected)
        script = "autoload -U compinit; compinit -u\n" + self.heddle("completion", "zsh").stdout
        ask = "COMP_WORDS=(heddle sweep --sh) COMP_CWORD=2; compgen -F _heddle_heddle -- --sh; echo $_comps[heddle]"
        self.assertRegex(self.call("zsh", "-c", script + ask, env=env).stdout, r"(?s)\n--shard\n.*_heddle_heddle")

    def test_what_was_stored_in_any_format_version_opens(self):
        stored = ROOT / "tools/e2e/stored/version-1"
        self.assertIn("3601 seconds, not 3600", self.heddle("run", stored / "boundary.yaml").stdout)
        passed, failed, _ = self.results("merge", stored, exits=1)
        self.assertEqual((passed["runs"], failed["failures"][0]["property"]), (100, "silence_boundary"))
        self.assertIn("silent for 1h and the limit is 1h", self.heddle("show", failed["failures"][0]["trace"]).stdout)
        self.heddle("replay", failed["failures"][0]["trace"], "--near", exits=1)

    def test_exhaustive_covers_a_small_scenario(self):
        self.assertTrue(self.results("run", ORDER, "--strategy", "exhaustive", "--runs", 100000)[0]["exhausted"])
