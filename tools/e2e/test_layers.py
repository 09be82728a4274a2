"""tools/check-layers, on small trees that are made here."""
import shutil
import sys

from support import ROOT, Case

HEADER = "namespace heddle { class Box { int size() const { return 0; } void put(); }; }"
PUT = "namespace heddle { void Box::put() {} }"


class LayersCase(Case):
    def check(self, files, exits):
        shutil.rmtree(self.folder / "tree", ignore_errors=True)
        for name, text in ({"sim/include/heddle/task.hpp": ""} | files).items():
            self.write("tree/" + name, text)
        return self.call(sys.executable, ROOT / "tools/check-layers", "tree", exits=exits).stderr


class Includes(LayersCase):
    HEADERS = {f"sim/{folder}/a.hpp": "" for folder in ("base", "kernel", "plain", "plain/sync", "search")}

    def test_a_file_may_include_from_its_own_folder_and_earlier_ones(self):
        self.check(self.HEADERS | {
            "sim/kernel/a.cpp": '#include "kernel/a.hpp"\n#include "base/a.hpp"\n#include <heddle/task.hpp>\n'
                                '#include <vector>\n// #include "search/a.hpp"\n/*\n#include "search/a.hpp"\n*/',
            "sim/kernel/inner/b.cpp": '#include "kernel/a.hpp"',
            "sim/plain/libc/a.cpp": '#include "plain/sync/a.hpp"\n#include "plain/a.hpp"',
            "sim/include/heddle/detail/a.hpp": "#include <heddle/task.hpp>",
            "sim/kernel/a_test.cpp": '#include "search/a.hpp"',
            "sim/kernel/support_for_test.hpp": '#include "search/a.hpp"',
        }, exits=0)

    def test_any_other_include_is_named_with_its_line(self):
        for path, include, cause in [
            ("kernel/a.cpp", '"search/a.hpp"', "search comes after kernel"),
            ("kernel/a.cpp", "<search/a.hpp>", "search comes after kernel"),
            ("kernel/inner/a.cpp", '"search/a.hpp"', "search comes after kernel"),
            ("plain/a.cpp", '"plain/sync/a.hpp"', "plain/sync comes after plain"),
            ("include/heddle/a.hpp", '"base/a.hpp"', "base comes after include"),
            ("kernel/a.cpp", '"kernel/../search/a.hpp"', "must be written relative to sim/"),
            ("kernel/a.cpp", '"format/trace.hpp"', "no path relative to sim/"),
            ("kernel/a.cpp", "<heddle/check.hpp>", "no path relative to sim/"),
        ]:
            with self.subTest(path, include=include):
                errors = self.check(self.HEADERS | {"sim/" + path: "\n#include " + include}, exits=1)
                self.assertIn(f"sim/{path}:2: includes {include[1:-1]}", errors)
                self.assertIn(cause, errors)

    def test_a_folder_must_be_listed(self):
        self.assertIn("the folder sim/misc is not listed", self.check({"sim/misc/a.cpp": ""}, exits=1))
        self.assertIn("the folder sim is not listed", self.check({"sim/a.cpp": ""}, exits=1))

    def test_a_tree_without_sim_is_refused(self):
        self.call(sys.executable, ROOT / "tools/check-layers", ".", exits=2)


class Classes(LayersCase):
    def check_third_file(self, text, exits, header=HEADER):
        return self.check({"model/box.hpp": header, "model/box.cpp": PUT, "tools/more.cpp": text}, exits)

    def test_a_member_in_a_third_file_is_found_in_any_form(self):
        for text in ["void heddle::Box::take() {}", "using namespace heddle; void Box::take() {}",
                     *("namespace heddle { " + member + " }" for member in [
                         "void Box::take() {}",
                         "Box::Box(int size) : a_{size}, b_(size) {}",
                         "Box::~Box() = default;",
                         "int Box::count = 0;",
                         "bool Box::operator<(const Box&) const { return false; }",
                         "Box& Box::operator=(Box&&) = default;",
                         "Box::operator bool() const { return true; }",
                         "void Box::operator()() {}",
                         "[[gnu::cold]] std::function<void(int)>\nBox::take() const {}",
                         "__attribute__((cold)) auto Box::take() -> std::size_t {}",
                         "template <class T = int> void Box<T>::take(T value) {}",
                         "const char* text = R\"(\"})\"; char brace = '}'; int n = 1'000; void Box::take() {}",
                     ])]:
            with self.subTest(text):
                self.assertEqual(self.check_third_file(text, exits=1), "heddle::Box has members defined in 3 files: "
                                 "model/box.cpp, model/box.hpp, tools/more.cpp\n")

    def test_what_defines_no_member_of_the_class_does_not_count(self):
        for text in ["void use() { Box::make(); }", "auto made = Box::make();", "Box::Size size_of() { return 0; }",
                     "using Box::Size;", "// void Box::take() {}\n", "struct Box::Part { void f() {} };",
                     "namespace other { struct Box { void f(); }; void Box::f() {} }",
                     "namespace { struct Box { void f(); }; void Box::f() {} }"]:
            with self.subTest(text):
                self.check_third_file("namespace heddle { " + text + " }", exits=0)

    def test_a_definition_without_bodies_does_not_count(self):
        header = "namespace heddle { class Box { void put(int = {}); int n{0}; struct Part { void f() {} }; }; }"
        self.check_third_file(PUT, exits=0, header=header)

    def test_classes_of_one_name_are_told_apart(self):
        files = {}
        for name in "abc":
            files[f"model/{name}.hpp"] = HEADER.replace("heddle", "heddle::" + name)
            files[f"model/{name}.cpp"] = PUT.replace("heddle", "heddle::" + name)
            files[f"tools/{name}.hpp"] = "namespace { struct Local { void f() {} }; }"
            files[f"tools/{name}.cpp"] = "struct Program { void f() {} };"
        self.check(files, exits=0)
        files["model/more.cpp"] = "namespace heddle { void b::Box::take() {} }"
        self.assertRegex(self.check(files, exits=1), r"^heddle::b::Box has members defined in 3 files: .*\n$")

    def test_a_file_that_cannot_be_read_is_an_error(self):
        self.assertIn("tools/more.cpp: cannot be checked", self.check_third_file("namespace heddle {", exits=1))
