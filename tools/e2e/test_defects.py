import json
import os
import shutil

from support import ROOT, SANITIZED, SCENARIOS, Case, unsanitized_only

# Under sanitizers a run is some fifty times slower.
BUDGET = ["--runs", 10, "--skip-tag", "large"] if SANITIZED else []
SEEDS = range(1, 21 if os.environ.get("FULL_MATRIX") else 2)


class Defects(Case):
    def systems(self):
        return json.loads(self.heddle("list", "--format", "json").stdout)["systems"]

    def test_the_shipped_scenarios_pass(self):
        results = self.results("run", SCENARIOS, "--seed", 1, *(BUDGET or ["--strict", "--coverage", "all.json"]))
        self.assertEqual({result["verdict"] for result in results}, {"passed"})
        if not BUDGET:
            self.assertEqual(json.loads((self.folder / "all.json").read_text())["never_reached"], [])

    def test_every_property_has_a_defect(self):
        for system in self.systems():
            broken = {defect["breaks"] for defect in system["defects"]}
            self.assertLessEqual({entry["name"] for entry in system["properties"]}, broken)

    @unsanitized_only
    def test_every_defect_is_found_and_replays_without_its_scenario(self):
        for system in self.systems():
            for defect in system["defects"]:
                for seed in SEEDS:
                    with self.subTest(defect["name"], seed=seed):
                        self.find(system["name"], defect, seed)

    def find(self, system, defect, seed):
        here = self.folder / "here"
        shutil.copytree(SCENARIOS / system, here / "in", dirs_exist_ok=True)
        results = self.results("run", "in", "--with", "defect=" + defect["name"], "--seed", seed,
                               "--skip-tag", "large", exits=1, cwd=here)
        found = {failure["property"]: failure for result in results if result["verdict"] == "failed"
                 for failure in result["failures"]}.get(defect["breaks"])
        if found:
            shutil.move(here / found["trace"], self.folder / "moved.trace")
        shutil.rmtree(here)
        self.assertIsNotNone(found)
        again = self.results("replay", "moved.trace", exits=1)[0]["failures"][0]
        self.assertEqual(again | {"trace": ""}, found | {"trace": ""})

    def test_each_kept_trace_fails_with_its_defect_and_passes_without(self):
        defects = {ROOT / "traces/regressions" / system["name"] / (defect["name"] + ".trace"): defect["breaks"]
                   for system in self.systems() for defect in system["defects"]}
        results = self.results("replay", *defects, exits=1)
        self.assertEqual([[failure["property"] for failure in result["failures"]] for result in results],
                         [[breaks] for breaks in defects.values()])
        if not SANITIZED:
            self.heddle("replay", *defects, "--with", "defect=none", "--near")
