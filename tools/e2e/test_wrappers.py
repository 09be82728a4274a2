"""heddle-cc and heddle-c++ in the place of a compiler, and programs that use the names that heddle uses."""
import re
import shutil
import unittest

from support import BUILD, ROOT, Case

SOURCES = ROOT / "tools" / "e2e" / "programs" / "wrappers"
CC, CXX = BUILD / "bin" / "heddle-cc", BUILD / "bin" / "heddle-c++"
SUPPORT = BUILD / "lib" / "heddle"
GCC = {"HEDDLE_CC": "gcc", "HEDDLE_CXX": "g++"}
CLANG = {"HEDDLE_CC": shutil.which("clang-16") or shutil.which("clang"),
         "HEDDLE_CXX": shutil.which("clang++-16") or shutil.which("clang++")}


def with_each_compiler(test):
    def run(self):
        for name, self.compilers in (("GCC", GCC), ("Clang", CLANG)):
            with self.subTest(name):
                if not all(self.compilers.values()):
                    self.skipTest("Clang is not installed")
                self.setUp()
                test(self)
    return run


def needs(*tools):
    return unittest.skipUnless(all(map(shutil.which, tools)), "needs " + ", ".join(tools))


class Wrapped(Case):
    compilers = GCC

    def setUp(self):
        super().setUp()
        shutil.copytree(SOURCES, self.folder, dirs_exist_ok=True)

    def cc(self, *words, **options):
        return self.call(CC, *words, env=self.compilers, **options)

    def cxx(self, *words, **options):
        return self.call(CXX, *words, env=self.compilers, **options)

    def plain(self, *words, **options):
        return self.call(self.compilers["HEDDLE_CC"], *words, **options)

    def passes(self, *program):
        self.heddle("exec", "--seed", 1, "--runs", 20, "--", *program)

    def fails(self, expected, *program):
        """Returns the report."""
        report = self.heddle("exec", "--seed", 1, "--", *program, exits=1).stdout
        self.assertIn(expected, report)
        return report

    def assert_sees_the_copy(self, program):
        """For a program made of copiers.c and copy.c."""
        self.passes(program)
        self.assertIn("copy.c:7", self.fails("data_race", program, "at_once"))

    def assert_instrumented(self, path):
        symbols = self.call("nm", "-u", path).stdout
        self.assertIn("__tsan_memcpy", symbols)
        self.assertNotRegex(symbols, r" memcpy|_chk\b")


class Flags(Wrapped):
    @with_each_compiler
    def test_a_shared_library_may_forbid_undefined_names(self):
        self.cc("-fPIC", "-c", "copy.c", "-o", "the copy.o")
        self.write("outer", "-Wl,-z,defs\n'@inner file'")
        self.write("inner file", '"-sh"ared the\\ copy.o')
        for words in (["-shared", "-Wl,--no-undefined", "the copy.o"], ["--shared", "-z", "defs", "the copy.o"],
                      ["-fuse-ld=gold", "@outer"], ["@outer"]):
            self.cc(*words, "-o", "libcopy.so")
        for linker in ["bfd", *filter(shutil.which, ["mold"])]:
            self.cc("copiers.c", "./libcopy.so", "-fuse-ld=" + linker, "-o", "app")
            self.assert_sees_the_copy("./app")
        refusal = self.cc("-shared", "-fPIC", "-Wl,--no-undefined", "copiers.c", exits=1).stderr
        self.assertEqual(set(re.findall(r"undefined reference to `(\w+)", refusal)), {"copy"})

    def test_a_response_file_cannot_hide_what_is_refused(self):
        self.assertIn("-static does not go", self.cc("copy.c", f"@{self.write('flags', '-static')}", exits=2).stderr)

    @with_each_compiler
    def test_fortifying_hides_no_access(self):
        self.write("asks.c", '#define _FORTIFY_SOURCE 2\n#include "copy.c"\n')
        for words in (["-Wp,-D_FORTIFY_SOURCE=2", "copy.c"], ["-D_FORTIFY_SOURCE=3", "copy.c"], ["asks.c"]):
            self.cc("-O2", "-Werror", "-c", *words, "-o", "copy.o")
            self.assert_instrumented("copy.o")

    @with_each_compiler
    def test_the_preprocessor_gives_what_the_compilers_does(self):
        self.write("script.in", "#define START 0x100\n. = START; __atomic_compare_exchange(a, b, c, 1, 5, 5)\n")
        for words in (["-E", "-P", "-x", "c", "script.in"], ["-E", "copy.c"], ["-MM", "copy.c"], ["-dumpversion"]):
            self.assertEqual(self.cc(*words).stdout, self.plain(*words).stdout)

    @with_each_compiler
    def test_compiling_in_stages_instruments(self):
        strict = ["-O2", "-std=c89", "-pedantic-errors", "-Wall", "-Wextra", "-Werror"]
        self.cc(*strict, "-Wp,-D_FORTIFY_SOURCE=2", "-E", "copy.c", "-o", "text.i")
        self.cc("-O2", "-Werror", "-c", "text.i")
        self.cc(*strict, "-MD", "-S", "copy.c", "-o", "code.S")
        self.cc(*strict, "-c", "code.S")
        self.cc("-save-temps", "-c", "copy.c")
        self.cc("-c", "copy.i", "-o", "again.o")
        for name in ("text.o", "code.o", "copy.o", "again.o"):
            self.assert_instrumented(name)
        self.assertIn("string.h", (self.folder / "code.d").read_text())
        self.cc("copiers.c", "text.i", "-o", "app")
        self.assert_sees_the_copy("./app")

    @with_each_compiler
    def test_a_precompiled_header_is_used(self):
        header = self.write("common.h", "#include <stddef.h>\n")
        self.cc("common.h", "-o", "common.h.gch")
        if self.compilers is GCC:
            header.write_text("#error the text was read\n")
        self.cc("-Werror", "-Winvalid-pch", "-include", "common.h", "-c", "copy.c")
        self.assert_instrumented("copy.o")

    @with_each_compiler
    def test_any_compare_exchange_compiles_and_a_weak_one_can_fail(self):
        strict = ["-Wall", "-Wextra", "-pedantic", "-Werror"]
        if self.compilers is CLANG:
            strict.append("-Wno-atomic-alignment")
        self.cc("-O2", *strict, "compare_exchange.c", "-o", "c")
        self.cxx("-std=c++14", "-Wold-style-cast", *strict, "compare_exchange.cpp", "-o", "cpp")
        for program in ("./c", "./cpp"):
            self.call(program)
            self.passes(program)
            for size in (4, 8, 24):
                self.assertIn("failed spuriously", self.fails("exit_status", program, size))


class BuildSystems(Wrapped):
    @needs("meson", "ninja")
    @with_each_compiler
    def test_meson(self):
        self.write("pch/common.h", "#include <stddef.h>\n")
        self.write("meson.build", """project('copiers', 'c', default_options: ['werror=true'])
assert(not meson.get_compiler('c').has_function('dwfl_begin'))
copy = shared_library('copy', 'copy.c', c_pch: 'pch/common.h')
executable('app', 'copiers.c', link_with: copy, dependencies: dependency('threads'))
""")
        self.call("meson", "setup", "built", env=self.compilers | {"CC": str(CC)})
        self.call("ninja", "-C", "built", env=self.compilers)
        self.assert_sees_the_copy("built/app")

    @needs("autoreconf", "automake", "libtoolize", "make")
    def test_autoconf_with_libtool(self):
        self.write("configure.ac", """AC_INIT([copiers], [1])
AM_INIT_AUTOMAKE([foreign no-dependencies])
AC_PROG_CC
AC_CHECK_FUNCS([memcpy nanosleep malloc cos dwfl_begin jump_fcontext no_such_function])
AC_CHECK_LIB([m], [no_such_function])
AC_SEARCH_LIBS([sqrt], [m])
AC_SEARCH_LIBS([pthread_create], [pthread])
AC_CHECK_SIZEOF([long])
set | grep -E '^ac_cv_(func|lib|search|sizeof)_' >answers
test -z "$ANSWERS_ONLY" || exit 0
LT_INIT([disable-static])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
""")
        self.write("Makefile.am", """lib_LTLIBRARIES = libcopy.la
libcopy_la_SOURCES = copy.c
libcopy_la_LDFLAGS = -no-undefined -Wl,--no-undefined
noinst_PROGRAMS = app
app_SOURCES = copiers.c
app_LDADD = libcopy.la
app_LDFLAGS = -no-install
""")
        self.call("autoreconf", "--install")
        self.call("./configure", "CC=gcc", "ANSWERS_ONLY=1")
        answers = (self.folder / "answers").read_text()
        self.assertIn("ac_cv_search_sqrt=-lm", answers)
        self.call("./configure", f"CC={CC}", env=GCC)
        self.assertEqual((self.folder / "answers").read_text(), answers)
        self.call("make", env=GCC)
        self.assert_sees_the_copy("./app")

    @with_each_compiler
    def test_cmake_with_a_precompiled_header(self):
        self.write("CMakeLists.txt", """cmake_minimum_required(VERSION 3.22)
project(copiers C)
add_library(copy SHARED copy.c)
target_precompile_headers(copy PRIVATE <stddef.h>)
target_compile_options(copy PRIVATE -Werror)
target_link_options(copy PRIVATE LINKER:--no-undefined)
""")
        self.call("cmake", ".", env=self.compilers | {"CC": str(CC)})
        self.call("cmake", "--build", ".", env=self.compilers)
        self.assert_instrumented("libcopy.so")


class Names(Wrapped):
    def functions_of(self, path, *options):
        return set(re.findall(r" [TWi] ([A-Za-z]\w*)(?:@@|$)", self.call("nm", *options, path).stdout, re.MULTILINE))

    def free_names(self):
        """Every function of the libraries under heddle, and of heddle, but those that copiers.c needs."""
        self.cc("copiers.c", "copy.c", "-o", "app")
        names = self.functions_of(SUPPORT / "exec.o") | {"heddle_new"}
        for library in re.findall(r"=> (\S+)", self.call("ldd", "app").stdout):
            names |= self.functions_of(library, "-D")
        # The C library itself calls the allocator by name.
        return sorted(names - {"pthread_create", "pthread_join", "memcpy", "malloc", "calloc", "realloc", "free"})

    def link_each_way(self, definitions, use):
        """Yields a program with these definitions in an object, a static library, and a shared one."""
        self.plain("-w", "-fno-builtin", "-fPIC", "-c", self.write("own.c", definitions))
        self.call("ar", "rc", "libown.a", "own.o")
        self.plain("-shared", "-nostdlib", "own.o", "-o", "libown.so")
        self.cc("-w", "-fno-builtin", "-c", "copiers.c", "copy.c", self.write("use.c", use))
        for own in ("own.o", "libown.a", "./libown.so"):
            self.cc("copiers.o", "copy.o", "use.o", own, "-o", "app")
            yield own

    @with_each_compiler
    def test_a_variable_may_have_any_name(self):
        definitions = "".join(f"int {name} = 7;\n" for name in self.free_names())
        use = """extern int send, read, time, syscall;
__attribute__((constructor)) static void use(void) { if (send++ + read++ + time++ + syscall++ != 28) __builtin_trap(); }
"""
        for own in self.link_each_way(definitions, use):
            with self.subTest(own):
                self.call("./app")
                self.assert_sees_the_copy("./app")

    def test_a_function_may_have_any_name(self):
        definitions = "".join(f"int {name}(int key) {{ if (key != 4711) __builtin_trap(); return 7; }}\n"
                              for name in self.free_names())
        use = """int close(int), sleep(int), poll(int), connect(int);
__attribute__((constructor)) static void use(void) {
  if (close(4711) + sleep(4711) + poll(4711) + connect(4711) != 28) __builtin_trap();
}
"""
        for own in self.link_each_way(definitions, use):
            with self.subTest(own):
                self.assert_sees_the_copy("./app")

    def test_the_other_hooks_work_beside_a_name_that_is_taken(self):
        self.write("app.c", """STORAGE int nanosleep;
int clock_gettime;
unsigned sleep(unsigned);
long time(long*);
int main(void) { long start = time(0); sleep(1000); return time(0) - start < 1000 || nanosleep || clock_gettime; }
""")
        for storage, *words in (["__thread"], ["", "-lc"], ["", "-no-pie", "-Wl,--gc-sections,--exclude-libs,ALL"],
                                ["", "-fuse-ld=gold"]):
            with self.subTest(words):
                self.cc("-w", f"-DSTORAGE={storage}", "app.c", *words, "-o", "app")
                self.passes("./app")

    @with_each_compiler
    def test_a_program_may_have_its_own_allocator(self):
        for words in ([], ["-DOWN_MALLOC"]):
            with self.subTest(words):
                self.cxx("-std=c++20", "own_allocator.cpp", *words, "-o", "app")
                self.passes("./app")
                self.assertRegex(self.fails("data_race", "./app", "race"), r"own_allocator.cpp:\d+")

    def test_a_wrapper_around_a_hook_reaches_it(self):
        self.write("counts.c", """#include <stdlib.h>
extern _Atomic int threads, blocks;
__attribute__((destructor)) static void count(void) {
  int before = blocks;
  free(malloc(1));
  if (blocks != before + 1) abort();
}
""")
        self.cc("-shared", "-fPIC", "interposer.c", "-o", "libinterposer.so")
        for interposer in ("interposer.c", "./libinterposer.so"):
            with self.subTest(interposer):
                self.cc("copiers.c", "copy.c", "counts.c", interposer, "-o", "app")
                self.call("./app")
                self.assert_sees_the_copy("./app")

    def test_annotations_win_over_weak_stand_ins(self):
        self.write("app.c", """#include <pthread.h>
__attribute__((weak)) void AnnotateHappensBefore(const char* file, int line, void* address) {}
__attribute__((weak)) void AnnotateHappensAfter(const char* file, int line, void* address) {}
int data, ready;
static void* work(void* unused) {
  data = 1;
  AnnotateHappensBefore("", 0, &data);
  __atomic_store_n(&ready, 1, __ATOMIC_RELAXED);
  return unused;
}
int main(void) {
  pthread_t thread;
  pthread_create(&thread, 0, work, 0);
  while (!__atomic_load_n(&ready, __ATOMIC_RELAXED)) sched_yield();
  AnnotateHappensAfter("", 0, &data);
  return !data;
}
""")
        self.cc("app.c", "-o", "app")
        self.passes("./app")

    def test_every_hook_is_exported(self):
        hooks = set(re.findall(r"__heddle_hook_(\w+)", self.call("nm", SUPPORT / "exec.o").stdout))
        self.assertLess({"AnnotateHappensBefore", "__tsan_read4", "pthread_create", "malloc", "sleep"}, hooks)
        for linker in ("bfd", "gold"):
            self.cc(f"-fuse-ld={linker}", "copiers.c", "copy.c", "-o", "app")
            exported = set(re.findall(r" [TW] (\w+)", self.call("nm", "-D", "app").stdout))
            self.assertEqual(hooks - exported - {"__clang_call_terminate"}, set())
