"""The race detector and the heap of plain programs."""
import re
import shutil
import subprocess
from pathlib import Path

from support import BUILD, CLEAN
from test_exec import BUILDS, BUILT, CLANG, FULL, MATRIX, PROGRAMS, Exec, build, cases_of

C_COMPILERS = ["gcc", *([CLANG.replace("++", "")] if CLANG else [])]
# Before C++20, the code of strings is in libstdc++ rather than in the program.
OLD_GCC = ("g++", "-O2", "-std=c++17")


def build_c(source, compiler, *flags):
    program = Path(BUILT.name) / f"{Path(compiler).name}-{len(flags)}" / Path(source).stem
    program.parent.mkdir(exist_ok=True)
    subprocess.run([BUILD / "bin" / "heddle-cc", "-O1", PROGRAMS / source, *flags, "-o", program],
                   env=CLEAN | {"HEDDLE_CC": compiler}, check=True)
    return program


class Verdicts(Exec):
    def check_case(self, program, case, runs, *flags):
        """The start of the case's name says what it should give."""
        expected = {"race": "data_race", "freed": "use_after_free"}.get(case.split("_")[0])
        with self.subTest(case, program=program):
            result = self.explore(program, case, flags=["--runs", runs, *flags], exits=1 if expected else 0)
            self.assertEqual([failure["property"] for failure in result["failures"]], [expected] if expected else [])


class Libraries(Verdicts):
    def check_all(self, options, pattern=""):
        program = build("library_accesses.cpp", *options)
        for case in cases_of("library_accesses.cpp"):
            if re.search(pattern, case):
                self.check_case(program, case, 300 if FULL else 15, "--max-stall", 0)

    def test_their_accesses_count_and_give_no_false_alarm(self):
        for options in MATRIX if FULL else []:
            self.check_all(options)
        self.check_all(OLD_GCC)

    def test_the_same_goes_for_clang_and_libcxx(self):
        self.check_all(self.with_libcxx("-O0"),
                       "" if FULL else "^(?!race_)|copy|stream$|memcmp|builtin_memcpy|strcpy$|snprintf|read")

    def test_a_report_gives_the_line_that_called_the_library(self):
        program = build("library_accesses.cpp", *OLD_GCC)
        lines = (PROGRAMS / "library_accesses.cpp").read_text().splitlines()
        number = next(number for number, line in enumerate(lines, 1) if '"race_strcpy"' in line)
        text = self.heddle("exec", "--", program, "race_strcpy", exits=1).stdout
        self.assertRegex(text, rf"writes 8 bytes.*library_accesses.cpp:{number}\b")
        self.assertNotIn("unseen", text)

    def test_a_prebuilt_library_is_named_and_its_own_accesses_do_not_count(self):
        self.write("spin.c", "#include <sched.h>\n#include <string.h>\nstatic int held; static char log[9];\n"
                   "void lock(void) { while (__atomic_exchange_n(&held, 1, __ATOMIC_ACQUIRE)) sched_yield(); }\n"
                   "void unlock(void) { __atomic_store_n(&held, 0, __ATOMIC_RELEASE); }\n"
                   "void note(const char* text) { lock(); strcpy(log, text); unlock(); }\n")
        self.write("app.c", "#include <pthread.h>\nvoid lock(void), unlock(void), note(const char*); int total;\n"
                   'void* work(void* adds) { note("begun"); if (adds) { lock(); ++total; unlock(); } return 0; }\n'
                   "int main(int count, char** words) { pthread_t thread; pthread_create(&thread, 0, work, words[1]);\n"
                   "  work(words[1]); return pthread_join(thread, 0); }\n")
        self.call("cc", "-shared", "-fPIC", "spin.c", "-o", "libspin.so")
        self.call("cc", "-c", "spin.c")
        self.call(BUILD / "bin/heddle-cc", "app.c", "spin.o", "-o", "static")
        self.call(BUILD / "bin/heddle-cc", "app.c", "-L.", "-lspin", f"-Wl,-rpath,{self.folder}", "-o", "shared")
        for program in ("./static", "./shared"):
            self.explore(program, flags=["--runs", 20], exits=0)
        self.assertIn("unless libspin.so did so unseen", self.failure("./shared", "add")["message"])


class Annotations(Verdicts):
    def test_each_does_as_in_thread_sanitizer(self):
        # Debian's Clang has the sanitizers' headers in a package of their own.
        header = self.call("gcc", "-print-file-name=include/sanitizer").stdout.strip()
        shutil.copytree(header, self.folder / "sanitizer")
        for compiler in self.with_clang(C_COMPILERS):
            program = build_c("annotated.c", compiler, f"-I{self.folder}")
            for case in cases_of("annotated.c"):
                self.check_case(program, case, 10, "--max-stall", 0)
            self.call(program, "fiber_between_threads")

    def test_suppressions_match_as_in_thread_sanitizer(self):
        quiet = ["race:^bump$", "race:^b*p$", "race:hits", "race:^hits$", "race:early_caller", "race:late_caller",
                 "race:suppressed.c$", "race:/suppressed$", "race_top:bump",
                 "deadlock:x\nmutex:x\nthread:x\nsignal:x\ncalled_from_lib:libx.so\nrace:ump"]
        loud = ["race:^ump", "race:bum$", "race:^hit$", "race_top:late_caller", "deadlock:bump",
                "called_from_lib:suppressed"]
        for compiler in self.with_clang(C_COMPILERS):
            program = build_c("suppressed.c", compiler)
            for text in quiet + loud if compiler == "gcc" else quiet[:3]:
                with self.subTest(text, compiler=compiler):
                    self.explore(program, flags=["--suppressions", self.write("list", text), "--runs", 3],
                                 exits=0 if text in quiet else 1)
        self.write("list", "# Known.\nleak:bump\n")
        self.assertIn("list:2", self.heddle("exec", "--suppressions", "list", "--", program, exits=2).stderr)

    def test_a_program_may_bring_its_own_suppressions(self):
        program = build_c("suppressed.c", "gcc", '-DOWN_SUPPRESSIONS="race:early_caller\\n"')
        self.explore(program, flags=["--runs", 3], exits=0)


class Memory(Verdicts):
    def test_it_follows_what_is_live_and_nothing_is_lost(self):
        program = build("hungry.cpp", *BUILDS[0])
        for case in set(cases_of("hungry.cpp")) - {"beyond_its_limit"}:
            self.check_case(program, case, 1, "--max-stall", 0, "--strategy", "random")

    def test_a_lack_of_it_for_heddle_is_no_verdict(self):
        program = build("hungry.cpp", *BUILDS[0])
        done = self.heddle("exec", "--runs", 1, "--", program, "beyond_its_limit", exits=3)
        self.assertIn("heddle ran out of memory", done.stdout + done.stderr)
