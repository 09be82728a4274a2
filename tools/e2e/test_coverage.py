"""`--coverage`, as JSON and as a page in Chromium."""
import json

from browser import InBrowser
from support import SCENARIOS, Case

SCENARIO = """\
name: <img src=x onerror=alert(1)>
system: queue
with: {capacity: 2}
faults: [stall]
actors:
  a:
    - put: </pre><script>alert(1)</script>
    - one_of: [[put: x], [settle]]
    - if:
        expect: {size: 3}
        then: [close]
    - ack
    - ack: {may_throw: too many}
"""


def by_name(entries):
    return {entry["name"]: entry for entry in entries}


class Json(Case):
    def coverage(self, *words, **options):
        self.heddle(*words, "--coverage", "c.json", **options)
        return json.loads((self.folder / "c.json").read_text())

    def test_it_says_what_was_and_was_not_reached(self):
        found = self.coverage("run", self.write("s.yaml", SCENARIO).name, "--seed", 1, "--runs", 100)
        self.assertEqual({(entry["kind"], entry["name"]) for entry in found["never_reached"]},
                         {("fault", "cancel"), ("branch", "then"), ("step", "close")} |
                         {("operation", name) for name in ["get", "try_put", "try_get", "join", "close"]})
        queue = found["systems"][0]
        operations = by_name(queue["operations"])
        branches = by_name(found["files"][0]["points"])
        self.assertEqual(operations["put"]["runs"], 100)
        self.assertEqual(branches["branch 1"]["runs"] + branches["branch 2"]["runs"], 100)
        self.assertEqual(operations["ack"]["errors"],
                         [{"name": "ack called too many times", "runs": branches["branch 2"]["runs"]}])
        self.assertGreater(by_name(queue["faults"])["stall"]["runs"], 0)
        size = by_name(queue["observables"])["size"]
        self.assertEqual((size["least"], size["most"]), (0, 2))

    def test_merged_shards_have_the_coverage_of_the_whole_sweep(self):
        self.write("in/s.yaml", SCENARIO)
        self.write("in/skipped.yaml", "skip: later\nsystem: cache\nactors: {a: [outage]}")
        sweep = ["sweep", "in", "--seed", 1, "--runs", 600, "--jobs", 1]
        whole = self.coverage(*sweep)
        self.assertIn({"kind": "operation", "name": "outage", "system": "cache"}, whole["never_reached"])
        for shard in (1, 2):
            self.heddle(*sweep, "--shard", f"{shard}/2", "--out", f"shard{shard}")
        (self.folder / "in/s.yaml").unlink()
        self.assertEqual(self.coverage("merge", "shard1", "shard2"), whole)

    def test_what_cannot_be_covered_is_refused(self):
        self.assertIn(".html or .json", self.heddle("run", SCENARIOS, "--coverage", "c.txt", exits=2).stderr)
        self.assertIn("scenario files", self.heddle("sweep", "--coverage", "c.json", "--", "true", exits=2).stderr)


class Page(InBrowser):
    def test_the_page_stands_alone_and_starts_with_what_was_missed(self):
        self.heddle("run", self.write("<b>s.yaml", SCENARIO).name, "--seed", 1, "--runs", 100, "--coverage", "c.html")
        self.visit(self.folder / "c.html")
        self.assertEqual(self.browser.execute_script("return performance.getEntriesByType('resource').length"), 0)
        self.assertEqual(self.texts("img, script"), [])
        self.assertIn("never reached", self.texts("h2")[0].lower())
        first = self.text("#never")
        for missed in ["try_get", "cancel", "<b>s.yaml", "line 11"]:
            self.assertIn(missed, first)
        self.assertIn("</pre><script>alert(1)</script>", self.text("body"))
        self.assertIn("ack called too many times", self.text("body"))
        self.find("#never a[href^='#']").click()
        self.assertEqual(len(self.texts(":target")), 1)
