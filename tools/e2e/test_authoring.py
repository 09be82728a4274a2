import json

import jsonschema
import yaml
from support import HEDDLE, ROOT, SCENARIOS, Case

SILENCE = SCENARIOS / "meters" / "silence.yaml"


class Loader(yaml.SafeLoader):
    """Reads dates as text, as an editor does."""


Loader.add_constructor("tag:yaml.org,2002:timestamp", Loader.construct_scalar)


class Authoring(Case):
    def starters(self):
        for system in json.loads(self.heddle("list", "--format", "json").stdout)["systems"]:
            self.heddle("new", system["name"], "-o", system["name"] + ".yaml")
            yield self.folder / (system["name"] + ".yaml")

    def test_a_starter_passes_and_every_line_of_it_can_be_switched_on(self):
        for path in self.starters():
            self.heddle("run", path, "--runs", 20)
            self.assertIn("there already", self.heddle("new", path.stem, "-o", path, exits=2).stderr)
            lines = [line.replace("# ", "", 1) if line.startswith(" ") and line.count("# ") > 1 else line
                     for line in path.read_text().splitlines()]
            self.heddle("lint", self.write("all.yaml", "\n".join(lines)))

    def test_the_schema_takes_the_shipped_scenarios_and_refuses_mistakes(self):
        schema = json.loads(self.heddle("schema").stdout)
        jsonschema.Draft7Validator.check_schema(schema)
        validator = jsonschema.Draft7Validator(schema)
        for path in [*SCENARIOS.glob("*/*.yaml"), *self.starters()]:
            with self.subTest(path.name):
                validator.validate(yaml.load(path.read_text(), Loader))
        text = SILENCE.read_text()
        for right, wrong in [("system: meters", "system: metres"), ("- tick", "- tock"), ("lost:", "lots:"),
                             ("litres: 10", "litres: ten"), ("meter: m1, ", ""), ("cases:", "case:")]:
            with self.subTest(wrong):
                self.assertFalse(validator.is_valid(yaml.load(text.replace(right, wrong), Loader)))

    def test_the_manuals_include_works(self):
        self.follow("docs/scenarios.md", HEDDLE.parent)

    def test_a_bad_include_is_named_with_its_line(self):
        for name in ("big.yaml", "bigger.yaml"):
            self.write(name, "part: true\n# " + "x" * (5 << 20))
        for names, cause in [("absent.yaml", "absent.yaml"), ("s.yaml", "circle"),
                             ("[big.yaml, bigger.yaml]", "over the limit")]:
            self.write("s.yaml", f"system: queue\ninclude: {names}\nactors: {{a: [settle]}}")
            self.assertRegex(self.heddle("lint", "s.yaml", exits=2).stderr, r"s.yaml:2:\d+: error: .*" + cause)

    def test_a_row_is_a_result_and_its_trace_needs_no_table(self):
        for name in ("silence.yaml", "silence.csv"):
            self.write("in/" + name, SILENCE.with_name(name).read_text())
        results = self.results("run", "in", "--with", "defect=lost_at_3600", exits=1)
        self.assertEqual([(result["name"].split(": ")[1], result["verdict"]) for result in results],
                         [("just under", "passed"), ("exactly an hour", "failed"), ("one second more", "passed")])
        (self.folder / "in/silence.csv").unlink()
        again = self.results("replay", results[1]["failures"][0]["trace"], exits=1)[0]
        self.assertEqual((again["name"], again["failures"]), (results[1]["name"], results[1]["failures"]))
        self.assertIn("silence.csv: cannot read it", self.heddle("lint", "in", exits=2).stderr)

    def test_scenarios_are_selected_by_tag_or_name(self):
        for name, tags in [("a", "[smoke]"), ("b", "[smoke, slow]"), ("c", "[]")]:
            self.write(f"in/{name}.yaml", f"system: queue\ntags: {tags}\nactors: {{x: [join]}}")
        self.heddle("schema", "-o", "in/heddle.schema.json")

        def names(*words):
            return [result["name"] for result in self.results("run", "--runs", 1, *words)]
        self.assertEqual(names("in", "--tag", "Smoke"), ["a", "b"])
        self.assertEqual(names("--skip-tag", "slow", "in"), ["a", "c"])
        self.assertEqual(len(names(SILENCE, "--name", "AN HOUR", "--name", "under")), 2)
        self.assertIn('did you mean "smoke"', self.heddle("run", "in", "--tag", "smkoe", exits=2).stderr)
        self.assertIn("nothing to run", self.heddle("run", "in", "--name", "zebra", exits=2).stderr)

    def test_lint_runs_nothing_and_a_warning_is_no_error(self):
        done = self.heddle("lint", self.write("s.yaml", "system: queue\nactors: {x: [wait: go]}"))
        self.assertIn('s.yaml:2:20: warning: nobody signals the gate "go"', done.stderr)
        self.heddle("lint", ROOT / "scenarios")

    def test_input_past_a_limit_is_refused(self):
        bomb = "x-0: &a0 [1, 1]\n" + "".join(f"x-{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 40))
        for text, cause in [
            (bomb, "aliases expanded"),
            ("[" * 100000, "nested more than 64"),
            ("system: queue\nactors: {x: [put: " + "$y" * 600000 + "]}", "limit of 500000 values"),
            ("system: queue\nactors: {x: [put: " + "$y" * 100000 + "]}", "unknown name $y"),
            ("#" * (9 << 20), "limit of 8 MiB"),
            ("system: queue\nactors: {x: {count: 1e9, steps: [join]}}", "up to 100000"),
            ("system: queue\nactors: {x: [sleep: 9999999 days]}", "limit of 100 years"),
        ]:
            with self.subTest(cause):
                self.assertIn(cause, self.heddle("lint", self.write("s.yaml", text), exits=2).stderr)
