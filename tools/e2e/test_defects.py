import json
import shutil

from support import SCENARIOS, Case


class Defects(Case):
    def systems(self):
        return json.loads(self.heddle("list", "--format", "json").stdout)["systems"]

    def test_the_shipped_scenarios_pass(self):
        for system in self.systems():
            results = self.results("run", SCENARIOS / system["name"], "--seed", 1)
            self.assertEqual({result["verdict"] for result in results}, {"passed"})

    def test_every_property_has_a_defect(self):
        for system in self.systems():
            broken = {defect["breaks"] for defect in system["defects"]}
            self.assertLessEqual({entry["name"] for entry in system["properties"]}, broken)

    def test_every_defect_is_found_and_replays_without_its_scenario(self):
        for system in self.systems():
            for defect in system["defects"]:
                with self.subTest(defect["name"]):
                    here = self.folder / defect["name"]
                    shutil.copytree(SCENARIOS / system["name"], here / "in")
                    results = self.results("run", "in", "--with", "defect=" + defect["name"], "--seed", 1,
                                           "--runs", 100, exits=1, cwd=here)
                    failures = [failure for result in results for failure in result["failures"]]
                    self.assertIn(defect["breaks"], [failure["property"] for failure in failures])
                    found = next(failure for failure in failures if failure["property"] == defect["breaks"])
                    shutil.move(here / found["trace"], self.folder / "moved.trace")
                    shutil.rmtree(here)
                    again = self.results("replay", "moved.trace", exits=1)[0]["failures"][0]
                    self.assertEqual(again | {"trace": ""}, found | {"trace": ""})
