import shutil
import subprocess
import unittest

from support import BUILD, CLEAN, ROOT, Case

with_plain_threads = unittest.skipUnless((BUILD / "lib" / "heddle").exists(), "this build has no runtime for them")


class Package(Case):
    def build_example(self, name):
        """Builds an example outside the checkout, against the installed package."""
        self.call("cmake", "--install", BUILD, "--prefix", "prefix")
        shutil.copytree(ROOT / "docs" / "examples" / name, self.folder / name)
        self.call("cmake", "-S", name, "-B", "built", f"-DCMAKE_PREFIX_PATH={self.folder / 'prefix'}")
        self.call("cmake", "--build", "built", "--parallel", 2)
        return self.folder / "built"

    def test_a_team_registers_its_own_system(self):
        program = self.build_example("account") / "account-sim"
        output = self.call(program, "run", "account/scenarios", exits=1).stdout
        self.assertIn("never_overdrawn", output)
        self.assertRegex(output, r"account.cpp:\d+")
        self.call("prefix/bin/heddle", "run", "prefix/share/heddle/scenarios/queue/order.yaml")

    def test_a_developer_checks_a_counter(self):
        built = self.build_example("counter")
        with self.subTest("heddle::check"):
            output = self.call(built / "counter", exits=1).stdout
            self.assertIn("no_lost_update: total is 1", output)
            self.assertIn("with 1 preemption", output)
            self.assertRegex(output, r"a +load .*then preempted +counter.cpp:7")
            again = self.call("bash", "-c", output.split("replay:")[1], exits=1).stdout
            self.assertEqual(again, output)

            trace = next(self.folder.glob("heddle-out/counter*.trace"))
            self.assertEqual(self.results("replay", trace, exits=1)[0]["failures"][0]["preemptions"], 1)
            self.assertIn("ran no check", self.heddle("replay", trace, "--", "true", exits=2).stderr)
            other = self.call(built / "counter_test", env={"HEDDLE_REPLAY": str(trace), "HEDDLE_OUT": "x"}, exits=2)
            self.assertIn("no check of that name ran", other.stderr)

        with self.subTest("HEDDLE_CHECK"):
            done = subprocess.run([built / "counter_test", "--rng-seed", "5"], cwd=self.folder, text=True,
                                  env=CLEAN | {"HEDDLE_SEED": "6"}, capture_output=True, check=False)
            self.assertNotEqual(done.returncode, 0)
            self.assertEqual(done.stdout.count("REQUIRE(balance.load()"), 1)
            for part in ("deposits / add up", "seed 5,", "amount := 100", "with 1 preemption", "HEDDLE_REPLAY="):
                self.assertIn(part, done.stdout)

    @with_plain_threads
    def test_a_tester_follows_the_guide_over_plain_threads(self):
        self.follow("docs/testers.md", self.build_example("tickets"))

    @with_plain_threads
    def test_plain_threads_run_inside_a_check(self):
        built = self.build_example("threads")
        self.call(built / "mailbox_test", "~[broken]~[stuck]")
        self.assertIn("deadlock: ", self.call(built / "mailbox_test", "[stuck]", exits=1).stdout)
        output = self.call(built / "mailbox_test", "[broken]", exits=1).stdout
        self.assertRegex(output, r"data_race(.|\n)*mailbox_test.cpp:\d+")
        command = output.split("replay:")[1].splitlines()[0]
        self.assertIn("data_race", self.call("bash", "-c", command + " '[broken]'", exits=1).stdout)

        self.call("prefix/bin/heddle-c++", "-std=c++20", ROOT / "tools/e2e/programs/faulty.cpp", "-o", "faulty")
        self.call("prefix/bin/heddle", "exec", "--", "./faulty", "relaxed_flag", exits=1)
