"""`explore`, on the shipped systems."""
import json

from support import SANITIZED, SCENARIOS, Case, unsanitized_only

EXPLORE = SCENARIOS / "explore"
# It can take over 10,000 runs to meet this one's window of a single step.
RARE = {"unlocked_lookup"}


class Explore(Case):
    def systems(self, *names):
        return json.loads(self.heddle("list", *names, "--format", "json").stdout)["systems"]

    def failure(self, *words):
        results = self.results("run", *words, "--seed", 1, "--runs", 10000, exits=1)
        return next(result["failures"][0] for result in results if result["verdict"] == "failed")

    def check_plain_scenario(self, failure):
        plain = self.heddle("show", failure["trace"], "--format", "scenario").stdout
        self.assertNotIn("explore:", plain.replace("tags: explore", ""))
        return self.failure(self.write("elsewhere/plain.yaml", plain), "--out", "")

    @unsanitized_only
    def test_it_finds_the_defects_and_writes_each_as_a_scenario_that_fails(self):
        for system in self.systems("queue", "meters", "cache"):
            for defect in {defect["name"] for defect in system["defects"]} - RARE:
                with self.subTest(defect):
                    scenario = EXPLORE / (system["name"] + ".yaml")
                    self.check_plain_scenario(self.failure(scenario, "--with", "defect=" + defect))

    def test_the_plain_scenario_stands_alone(self):
        self.write("in/part.yaml", "part: true\nsystem: queue\ndefine: {any: [explore: {times: 3, only: put}]}")
        self.write("in/rows.csv", "name;most\nsmall $1;1,0\n")
        self.write("in/s.yaml", "include: part.yaml\ncases: rows.csv\nsetup: [do: any]\n"
                   "actors: {a: {count: 2, steps: [do: any]}, b: [cancel: a]}\nalways: {size: {at_most: $most}}")
        failure = self.failure("in/s.yaml")
        self.assertEqual(self.check_plain_scenario(failure)["property"], "expect")
        self.assertIn("attempt", self.heddle("replay", failure["trace"], exits=1).stdout)

    def test_a_trace_without_explore_has_no_plain_scenario(self):
        failure = self.failure(SCENARIOS / "queue/order.yaml", "--with", "defect=lifo")
        self.assertIn("explore", self.heddle("show", failure["trace"], "--format", "scenario", exits=2).stderr)

    def test_every_starter_passes_with_every_fault(self):
        for system in self.systems():
            starter = self.heddle("new", system["name"], "--explore").stdout
            for fault in system["faults"]:
                starter = starter.replace(f"# {fault['name']}: {{chance", f"{fault['name']}: {{chance")
            self.heddle("run", self.write("s.yaml", starter), "--seed", 1, "--runs", 10 if SANITIZED else 500)
