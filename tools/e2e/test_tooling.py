"""The project's own scripts: how skips are reported, and how two builds of the benchmark are compared."""
import shutil
import sys

from support import ROOT, Case

RUN_SUITE = ROOT / "tools/e2e/run_suite.py"

SUITES = """
import unittest

class Passes(unittest.TestCase):
    def test_passes(self): pass

class SkipsOne(Passes):
    @unittest.skip("no tool")
    def test_skips(self): pass

class SkipsAPart(unittest.TestCase):
    def test_skips_a_part(self):
        with self.subTest():
            self.skipTest("no tool")

class SkipsAndFails(SkipsOne):
    def test_fails(self): self.fail()

class Empty(unittest.TestCase):
    pass
"""


class Skips(Case):
    def test_a_suite_with_any_skip_is_skipped_unless_it_fails(self):
        self.write("suites.py", SUITES)
        for name, status in [("Passes", 0), ("SkipsOne", 77), ("SkipsAPart", 77), ("SkipsAndFails", 1), ("Empty", 1),
                             ("Absent", 1)]:
            with self.subTest(name):
                self.call(sys.executable, RUN_SUITE, "suites." + name, exits=status, env={"PYTHONPATH": "."})

    def test_dev_names_skips_and_can_refuse_them_and_leaves_out_long_tests(self):
        self.write("tree/CMakeLists.txt", """
            cmake_minimum_required(VERSION 3.22)
            project(tree NONE)
            enable_testing()
            add_test(NAME quick COMMAND true)
            add_test(NAME slow COMMAND sh -c "echo skipped: slow: no tool; exit 77")
            set_tests_properties(slow PROPERTIES LABELS long SKIP_RETURN_CODE 77)
        """)
        (self.folder / "tree/tools").mkdir()
        dev = shutil.copy(ROOT / "tools/dev", self.folder / "tree/tools")
        # It says that every package is there, so that nothing is installed.
        self.write("bin/dpkg-query", "#!/bin/sh\necho install ok installed").chmod(0o755)

        def test(*words, exits=0):
            script = 'PATH=$PWD/bin:$PATH exec "$@" 2>&1'
            return self.call("bash", "-c", script, "-", dev, "test", *words, exits=exits).stdout
        self.assertNotIn("slow", test("--no-skips"))
        self.assertRegex(test("--long"), r"(?s)slow \(Skipped\).*skipped: slow: no tool")
        self.assertIn("--no-skips allows no skipped test", test("--long", "--no-skips", exits=1))
        self.assertNotIn("slow", test("--long", "--no-skips", "-R", "quick"))


RATES = """
left out, since it is not installed or fails: SimPy

buffer
                                       a second     lowest and highest    ratio
  real threads                       {peer:10}         755       1058     1.00
  {name:34} {rate:10}       10.00   90000.00    57.20
"""

SEARCH = """
runs to the first failure (median of 20 seeds; - is none in 5000)
  bug (ordering constraints)     tasks  random    auto  auto/best
  reorder (2)                       10 {random:>7} {auto:>7}       2.38
"""


class BuildComparison(Case):
    def benchmark(self, build, peer=1000, name="10,000 tasks", rate=100, random="-", auto=20):
        self.write(build + ".steps", RATES.format(peer=peer, name=name, rate=rate))
        self.write(build + ".search", SEARCH.format(random=random, auto=auto))
        self.write(build, f"#!/bin/sh\necho {build} $1 >>order\ncat {build}.$1").chmod(0o755)

    def compare(self, *words, exits=0):
        return self.call(sys.executable, ROOT / "tools/benchmarks/compare_builds.py", "old", "new", *words, exits=exits)

    def test_builds_run_by_turns_and_a_ratio_above_one_is_better(self):
        self.benchmark("old")
        self.benchmark("new", peer=500, rate=150, auto=25)
        output = self.compare("steps", "search").stdout
        self.assertEqual((self.folder / "order").read_text().splitlines(),
                         ["old steps", "new steps", "new steps", "old steps", "old search", "new search"])
        self.assertRegex(output, r"10,000 tasks +100 +150 +1.50\n")
        self.assertRegex(output, r"10 tasks, random +>5000 +>5000 +1.00\n")
        self.assertIn("the peers' ratios are from 0.50 to 0.50", output)
        self.assertRegex(output, r"worst ratio: 0.80 \(search: .*reorder \(2\), 10 tasks, auto\)\n$")

    def test_a_bug_that_is_no_longer_found_is_worse(self):
        self.benchmark("old", random=500)
        self.benchmark("new")
        self.assertIn("worst ratio: 0.10", self.compare("search").stdout)

    def test_a_lost_figure_or_a_failed_benchmark_is_an_error(self):
        self.benchmark("old")
        self.benchmark("new", name="renamed")
        self.assertIn("missing from the new build: steps: buffer: 10,000 tasks", self.compare("steps", exits=1).stdout)
        self.assertIn("old speed failed", self.compare("speed", exits=2).stderr)
        self.assertIn("meters cannot be compared", self.compare("meters", exits=2).stderr)
