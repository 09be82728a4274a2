"""What can be checked of the manual without compiling it. test_package.py runs its examples."""
import re
import unittest

from declarations import public_declarations
from support import PAGES, ROOT, code_blocks

HEADERS = sorted(ROOT.glob("*/include/heddle/*.hpp"))
REFERENCE = sorted((ROOT / "docs/reference").glob("*.md"))


def prose(page):
    return re.sub(r"^```.*\n(.*\n)*?```$", "", page.read_text(), flags=re.MULTILINE)


def anchors(page):
    """As GitHub makes them from the headings."""
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
            for heading in re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)}


def links(page):
    """The file and the anchor of each link that stays in the repository."""
    for target in re.findall(r"\]\(([^):]+)\)", re.sub(r"`[^`\n]*`", "", prose(page))):
        path, _, anchor = target.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


class Links(unittest.TestCase):
    def test_every_link_leads_somewhere(self):
        broken = [f"{page.relative_to(ROOT)} -> {path.name}#{anchor}" for page in PAGES for path, anchor in links(page)
                  if not path.exists() or (anchor and anchor not in anchors(path))]
        self.assertEqual(broken, [])

    def test_every_page_is_listed(self):
        tables = [ROOT / "README.md", ROOT / "docs/reference/README.md"]
        listed = {path for table in tables for path, _ in links(table)}
        self.assertEqual(set(PAGES) - listed, {ROOT / "README.md"})


class Readme(unittest.TestCase):
    def test_every_example_is_one_that_the_tests_run(self):
        # The one shell block builds heddle itself.
        unrun = [info for info, _ in code_blocks("README.md") if not re.search("^console$|title=|append=", info)]
        self.assertEqual(unrun, ["sh"])


class Reference(unittest.TestCase):
    def setUp(self):
        self.headers = "".join(header.read_text() for header in HEADERS)
        self.declared = public_declarations(self.headers)
        self.blocks = [block for page in REFERENCE for block in code_blocks(page)]

    def test_its_signatures_are_those_of_the_headers(self):
        signatures = "".join(body for info, body in self.blocks if info == "cpp signatures")
        documented = public_declarations("namespace heddle {\n" + signatures + "}")
        self.assertEqual(self.declared, documented, "the first set is the headers', the second docs/reference's")

    def test_each_class_function_and_macro_is_in_an_example(self):
        examples = "".join(body for info, body in self.blocks
                           if (info == "cpp" and "TEST_CASE" in body) or info.startswith("cpp title="))
        used = set(re.findall(r"heddle::\w+|HEDDLE_\w+", re.sub("//.*", "", examples)))
        names = {f"heddle::{name}" for scope, name, _ in self.declared if name and not scope}
        macros = set(re.findall(r"#define (HEDDLE_(?!DETAIL)\w+)", self.headers))
        self.assertLessEqual({"heddle::Linearizable", "heddle::choose", "heddle::When", "HEDDLE_ENUM"}, names | macros)
        self.assertEqual((names | macros) - used, set())

    def test_only_what_a_user_can_name_counts_as_declared(self):
        found = public_declarations("""
            namespace heddle {
            namespace detail { class Base { public: Base(); void inherited(); }; void hidden() {} }
            template <class T = std::vector<int>>
            class Box : public detail::Base {
              int secret();
             public:
              explicit Box(detail::Timeout span) : a_{1}, b_(2) {}  // void commented();
              Box(const Box&) = delete;
              [[nodiscard]] int size() const noexcept { return 0; }
              int most = int{1} << 2;
             private:
              int a_, b_;
            };
            }""")
        self.assertEqual({tokens for _, _, tokens in found}, {
            "class Box", "void inherited ( )", "explicit Box ( Timeout span )", "int size ( ) const",
            "int most = int { 1 } < < 2"})
