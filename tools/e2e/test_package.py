import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from support import BUILD, CLEAN, PAGES, ROOT, Case, code_blocks

EXAMPLES = ROOT / "docs" / "examples"


class Installed(Case):
    """Uses the two packages, installed in a folder outside the checkout."""

    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        home = Path(folder.name)
        for script in [f"cpack --config '{BUILD}/CPackConfig.cmake' -B .",
                       "apt-get install --simulate ./heddle_*.deb",
                       "mkdir deb && dpkg --root deb --log dpkg.log --force-depends,not-root,bad-path"
                       " --install heddle_*.deb 2>&1",
                       "mkdir tar && tar -xf heddle-*.tar.gz -C tar --strip-components 1"]:
            subprocess.run(script, shell=True, cwd=home, env=CLEAN, stdout=subprocess.DEVNULL, check=True)
        cls.deb, cls.tar = home / "deb" / "usr", home / "tar"

    def build_example(self, name, prefix):
        shutil.copytree(EXAMPLES / name, self.folder / name)
        self.call("cmake", "-S", name, "-B", "built", f"-DCMAKE_PREFIX_PATH={prefix}")
        self.call("cmake", "--build", "built", "--parallel", 2)
        return self.folder / "built"

    def compile(self, *words):
        found = next(self.tar.rglob("heddle.pc")).parent
        flags = self.call("pkg-config", "--cflags", "--libs", "heddle", env={"PKG_CONFIG_PATH": str(found)}).stdout
        self.call(os.environ.get("CXX", "c++"), "-std=c++20", *words, *flags.split())

    def test_each_package_runs_a_scenario(self):
        for prefix in (self.deb, self.tar):
            self.call(prefix / "bin/heddle", "run", prefix / "share/heddle/scenarios/queue/order.yaml")

    def test_the_readme_runs_as_written(self):
        self.follow("README.md", self.deb / "bin")
        self.assertIn("seats_test.cpp", (self.folder / "bug.html").read_text())

    def test_a_newcomer_writes_a_first_test(self):
        self.follow("docs/first-test.md", self.deb / "bin")

    def test_a_tester_follows_the_guide_over_plain_threads(self):
        self.follow("docs/testers.md", self.build_example("tickets", self.tar))

    def test_a_type_that_cannot_be_bound_gets_one_error(self):
        source = self.write("odd.cpp", """
            #include <heddle/system.hpp>
            struct Odd { int* pointer; };
            struct Model { Odd swap(Odd odd) { return odd; } Odd get() const { return {}; } };
            const auto odd = heddle::System<Model>("odd", "").operation("swap", "", &Model::swap, {{"odd", ""}})
                                 .observable("odd", "", &Model::get);""")
        errors = self.call("c++", "-std=c++20", "-fsyntax-only", "-I", self.tar / "include", source, exits=1).stderr
        self.assertEqual(errors.count("error:"), 1, errors)
        self.assertIn("HEDDLE_STRUCT", errors)

    def test_a_team_registers_its_own_system(self):
        self.compile(EXAMPLES / "account/account.cpp", "-lheddle_main", "-o", "account-sim")
        output = self.call("./account-sim", "run", EXAMPLES / "account/scenarios", exits=1).stdout
        self.assertIn("never_overdrawn", output)
        self.assertRegex(output, r"account.cpp:\d+")

    def test_the_reference_registers_a_system(self):
        found = next(self.tar.rglob("heddle.pc")).parent
        self.follow("docs/reference/systems.md", env={"PKG_CONFIG_PATH": str(found)})

    def test_the_manuals_examples_work(self):
        def blocks(language):
            return [(page, body) for page in PAGES for info, body in code_blocks(page) if info == language]
        # As one file, since reading the headers takes most of the time.
        tests = "".join(body for _, body in blocks("cpp") if "TEST_CASE" in body)
        (_, preamble), = code_blocks("docs/reference/README.md")
        self.compile(self.write("all.cpp", preamble + tests), "-Wall", "-Wextra", "-Werror", "-lCatch2WithMain",
                     "-o", "all")
        output = self.call("./all", env={"HEDDLE_SEED": "1"}).stdout
        self.assertRegex(output, rf"All tests passed .* in {tests.count('TEST_CASE')} test cases")
        parts = "".join(body for _, body in blocks("cpp") if "TEST_CASE" not in body)
        self.call(self.tar / "bin/heddle-c++", "-std=c++20", "-fsyntax-only", "-I", self.tar / "include",
                  self.write("parts.cpp", parts))
        for page, body in blocks("yaml"):
            if re.search("^system:", body, re.MULTILINE):
                self.heddle("run", self.write(page.stem + ".yaml", body))

    def test_a_developer_checks_a_counter(self):
        built = self.build_example("counter", self.tar)
        with self.subTest("heddle::check"):
            output = self.call(built / "counter", exits=1).stdout
            self.assertIn("no_lost_update: total is 1", output)
            self.assertIn("with 1 preemption", output)
            self.assertRegex(output, r"[ab] +load .*then preempted +counter.cpp:7")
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

    def test_plain_threads_run_inside_a_check(self):
        built = self.build_example("threads", self.deb)
        self.call(built / "mailbox_test", "~[broken]~[stuck]")
        self.assertIn("deadlock: ", self.call(built / "mailbox_test", "[stuck]", exits=1).stdout)
        output = self.call(built / "mailbox_test", "[broken]", exits=1).stdout
        self.assertRegex(output, r"data_race(.|\n)*mailbox_test.cpp:\d+")
        command = output.split("replay:")[1].splitlines()[0]
        self.assertIn("data_race", self.call("bash", "-c", command + " '[broken]'", exits=1).stdout)

        self.call(self.deb / "bin/heddle-c++", "-std=c++20", ROOT / "tools/e2e/programs/faulty.cpp", "-o", "faulty")
        self.call(self.deb / "bin/heddle", "exec", "--", "./faulty", "relaxed_flag", exits=1)

    def test_a_quiet_search_says_nothing(self):
        self.write("CMakeLists.txt", """cmake_minimum_required(VERSION 3.22)
project(quiet CXX)
message(STATUS "before")
find_package(heddle ${MODE})
message(STATUS "after: ${heddle_FOUND}")
""")

        def configure(*words, exits=0):
            done = self.call("cmake", "-B", "built", f"-DCMAKE_PREFIX_PATH={self.tar}", *words, exits=exits)
            return done.stdout, done.stderr

        for words, found in (([], 1), (["-DCMAKE_DISABLE_FIND_PACKAGE_fmt=ON"], 0)):
            output, errors = configure("-DMODE=QUIET", *words)
            self.assertIn(f"-- before\n-- after: {found}\n", output)
            self.assertEqual(errors, "")
        self.assertRegex(configure("-DMODE=REQUIRED", exits=1)[1], r"not found:\s+fmt")

    def test_instrumented_targets_may_precompile_headers_and_take_names(self):
        shutil.copytree(ROOT / "tools/e2e/programs/wrappers", self.folder, dirs_exist_ok=True)
        self.write("names.c", "int send = 1, time = 2;\n")
        self.write("close.c", "int close(int key) { return key == 4711 ? 4 : *(volatile int*)0; }\n")
        self.write("CMakeLists.txt", """cmake_minimum_required(VERSION 3.22)
project(copiers C CXX)
find_package(heddle REQUIRED)
add_library(copy SHARED copy.c names.c)
target_precompile_headers(copy PRIVATE <stddef.h>)
target_compile_options(copy PRIVATE -O2 -Werror -Wp,-D_FORTIFY_SOURCE=2)
target_link_options(copy PRIVATE LINKER:--no-undefined)
heddle_instrument(copy)
add_library(close STATIC close.c)
add_executable(checked checked_copiers.cpp use.c)
heddle_instrument(checked)
target_link_libraries(checked PRIVATE copy close)
""")
        self.write("use.c", "extern int send, time;\nint close(int);\n"
                            "int sum(void) { return send + time + close(4711); }\n")
        clang = shutil.which("clang-16")
        for compiler in filter(None, ("gcc", clang)):
            with self.subTest(compiler):
                built = Path(compiler).name
                self.call("cmake", "-B", built, f"-DCMAKE_PREFIX_PATH={self.tar}", f"-DCMAKE_C_COMPILER={compiler}")
                self.call("cmake", "--build", built, "--target", "copy" if compiler == clang else "all")
                self.assertIn("__tsan_memcpy", self.call("nm", "-Du", f"{built}/libcopy.so").stdout)
        self.assertRegex(self.call("gcc/checked", exits=1).stdout, r"data_race(.|\n)*copy.c:7")


class Fetched(Case):
    @unittest.skipUnless((ROOT / ".git").exists() and shutil.which("git"), "needs git, and a checkout")
    def test_the_readme_runs_with_heddle_from_a_git_url(self):
        commit = self.call("git", "rev-parse", "HEAD", cwd=ROOT).stdout.strip()
        fetch, = (body for _, body in code_blocks("docs/install.md") if "FetchContent_Declare" in body)
        fetch = fetch.replace("${HEDDLE_URL}", ROOT.as_uri()).replace("${HEDDLE_COMMIT}", commit)
        built = self.folder / "build/_deps/heddle-build"
        self.follow("README.md", built / "bin", built / "tools",
                    env={"CMAKE_BUILD_PARALLEL_LEVEL": os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", "2")},
                    edit=lambda text: text.replace("find_package(heddle REQUIRED)\n", fetch))
        self.assertTrue((built / "tools/heddle").exists())

        # In the same project, so that heddle is built only once.
        shutil.copytree(EXAMPLES / "account", self.folder / "account")
        with open(self.folder / "CMakeLists.txt", "a") as project:
            project.write("add_executable(account-sim account/account.cpp)\n"
                          "target_link_libraries(account-sim PRIVATE heddle::main)\n")
        self.call("cmake", "--build", "build")
        self.assertIn("never_overdrawn", self.call("build/account-sim", "run", "account/scenarios", exits=1).stdout)
