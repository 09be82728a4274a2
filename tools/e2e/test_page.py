"""`heddle show` as a page, in Chromium, and as a trace for Perfetto."""
import json
import zlib

from browser import InBrowser, Keys
from support import SCENARIOS, Case

HOSTILE = "</script><img src=x onerror=alert(1)><!--<script>\"'\\../@TRACE@\x01\x1b\n"
HOSTILE_SHOWN = HOSTILE[:-3] + r"\x01\x1b\n"


def step(number, task=0, text="work", time=0, **more):
    return {"event": "step", "step": number, "time": time, "task": task, "text": text, **more}


class Rendering(Case):
    def failure(self, scenario, defect):
        self.heddle("run", SCENARIOS / scenario, "--with", f"defect={defect}", "--seed", 1, "--out", "out", exits=1)
        return next((self.folder / "out").glob("*.trace"))

    def deadlock(self):
        return self.failure("threads/transfers.yaml", "lock_order")

    def overflow(self):
        return self.failure("queue/many.yaml", "capacity_off_by_one")

    def made_up(self, tasks, records, name="made up"):
        """A trace of a shape that no search would give exactly."""
        rules = {"max_steps": 1000000, "start": 0, "stack_size": 65536, "spurious_wakeups": True, "muted": [],
                 "max_stall": 0, "faults": [], "races": True, "suppressions": [], "racy_places": []}
        header = {"heddle_trace": 1, "kind": "check", "name": name, "release": "0.1.0", "strategy": "auto", "seed": "1",
                  "run": 1, "found_steps": 0, "rules": rules, "program": {"path": "", "build_id": "", "arguments": []}}
        spawned = [{"spawned": task, "key": str(key)} for key, task in enumerate(tasks)]
        lines = [json.dumps(it) for it in [header, *spawned, {"failure": name, "message": name}, *records]]
        end = json.dumps({"end": True, "crc32": zlib.crc32("".join(lines).encode())})
        return self.write("made-up.trace", "\n".join([*lines, end, ""]))

    def hostile(self):
        it = HOSTILE
        return self.made_up([it], name=it, records=[
            step(1, text=it, code=it), step(1, text=it) | {"event": "fault"}, {"source": it, "text": it},
            {"culprit": it, "task": 0, "waits_for": 0}, {"backtrace": [it], "task": 0}, {"output": it},
            {"plot": it, "points": [[1, 1.0]], "limit": 0.5},
            {"passing": it, "shared_steps": 0, "steps": 1, "tasks": [it]},
            {"passing_event": "step", "step": 1, "time": 0, "task": 0, "text": it}])


class Page(Rendering, InBrowser):
    def open(self, trace):
        self.visit(self.write("page.html", self.heddle("show", "--format", "html", trace).stdout))

    def assert_at(self, number):
        self.assertRegex(self.text("#details h2"), f"^Step {number} ")
        self.assertEqual(self.texts(".row.current > :first-child")[:1], [str(number)])
        self.assertEqual(len(self.texts("#lanes .step.current")), 1)

    def test_it_opens_on_the_failure_with_lanes_source_and_plot(self):
        self.open(self.overflow())
        self.assertEqual(self.text("#failure h2"), "capacity")
        self.assertIn("but there are 3", self.text("#message"))
        self.assertEqual(self.texts(".lane-name")[:3], ["main", "producer.1", "producer.2"])
        self.assert_at(11)
        self.assertIn("- put: $actor-$i", self.texts("#details code"))
        self.assertEqual(self.texts(".plot-name"), ["size", "unfinished"])
        self.assertEqual(self.texts(".reading.bad"), ["3 of 2"])
        self.assertTrue(self.texts(".excess"))
        self.press(Keys.LEFT, Keys.LEFT)
        self.assertEqual(self.texts(".reading"), ["2 of 2", "2"])

    def test_keys_and_clicks_select_steps(self):
        self.open(self.deadlock())
        for keys, number in [(Keys.RIGHT, 10), (Keys.HOME, 1), (Keys.LEFT, 1), ("jj", 3), ("]]", 4), ("[[", 2),
                             ("w", 1), ("m", 4), (Keys.PAGE_DOWN, 10), ("d", 5), ("+-", 5), ("f", 10)]:
            self.press(keys)
            self.assert_at(number)
        self.find("#lanes .step + text").click()
        self.assert_at(1)
        self.find("#failing .row:nth-child(3)").click()
        self.assert_at(3)
        self.press("?")
        self.assertTrue(self.find("#help").is_displayed())

    def test_search(self):
        self.open(self.deadlock())
        self.press("/")
        self.press("Lock mutex")
        self.assertRegex(self.text("#matches"), "of 3$")
        self.assertEqual(len(self.texts("#lanes .match")), 3)
        self.press(Keys.ESCAPE)
        self.press(Keys.HOME)
        for key, number in [("n", 4), ("n", 7), ("n", 10), ("n", 4), ("N", 10)]:
            self.press(key)
            self.assert_at(number)
        self.press("/")
        self.press("nowhere")
        self.assertEqual(self.text("#matches"), "0 found")

    def test_a_deadlock_has_its_cycle_and_the_run_that_passes(self):
        self.open(self.deadlock())
        self.assertCountEqual(self.texts(".cycle text"), ["alice", "bob", "carol"])
        self.assertEqual(len(self.texts("#lanes .wait")), 3)
        self.assertEqual(len(self.texts("#lanes .preempted")), 1)
        # The ring is the same from each of its three tasks.
        task = self.text("#decision").removeprefix("It passes if step 5 goes to ").split()[0]
        payee = {"alice": "bob", "bob": "carol", "carol": "alice"}[task]
        self.assertEqual(self.texts("#passing .row.decision .what"), [f"lock mutex {payee}"])
        self.press("d")
        self.assertEqual(self.texts("#failing .row.decision .what"), ["start"])
        self.press("o", Keys.END)
        self.assert_at(29)
        self.assertIn("passes", self.texts("#axis text"))
        self.assertFalse(self.texts("#lanes .wait"))

    def test_a_task_that_waits_for_a_cycle_is_no_part_of_it(self):
        waits = [{"culprit": "waits", "task": task, "waits_for": other} for task, other in [(0, 1), (1, 2), (2, 1)]]
        self.open(self.made_up(["outside", "a", "b"], [step(1), *waits]))
        self.assertEqual(self.texts(".cycle text"), ["a", "b"])
        self.assertIn("outside waits", self.text("#failure"))

    def test_gaps_fold_and_faults_and_wakes_are_marked(self):
        late = 1000 * 3600 * 10**9 + 1
        self.open(self.made_up(["a", "b"], [step(1), step(2, time=1), step(2, text="drop", time=1) | {"event": "fault"},
                                            step(3, task=1, time=late, woken_by=2)]))
        folds = self.browser.find_elements("css selector", "#lanes .fold")
        self.assertEqual(len(folds), 2)
        self.assertAlmostEqual(folds[0].rect["width"], folds[1].rect["width"], delta=1)
        self.assertIn("1000h0.000000001s (+1000h)", self.texts("#axis .time"))
        self.assertEqual([len(self.texts(f"#lanes .{kind}")) for kind in ["fault", "wake"]], [1, 1])
        self.assertIn("Woken by a, step 2", self.text("#details"))
        self.find("#failure .fault button").click()
        self.assert_at(2)

    def test_hostile_names_stay_text(self):
        self.open(self.hostile())
        self.assertEqual(len(self.texts("script")), 2)
        self.assertFalse(self.texts("img, [src], [href]"))
        for selector in ["#title", "#failure h2", ".culprit", "#decision", "#failing .what", "#passing .what",
                         "#lanes title", "#details .source", "#failure pre"]:
            self.assertIn(HOSTILE_SHOWN, self.text(selector), selector)

    def test_the_policy_forbids_loading_anything(self):
        self.open(self.made_up(["main"], [step(1)]))
        refused = self.browser.execute_async_script("""
            document.addEventListener("securitypolicyviolation", event => arguments[0](event.effectiveDirective));
            fetch("data:,").then(() => arguments[0]("nothing"), () => {});""")
        self.assertEqual(refused, "connect-src")
        self.assertTrue(self.browser.get_log("browser"))

    def test_a_run_without_steps(self):
        self.open(self.made_up([], []))
        self.press("jk[]wmdonf+a", Keys.END)
        self.assertIn("before its first step", self.text("#details"))

    def test_100000_steps_of_5000_tasks(self):
        steps = [step(n, n * 7 % 5000, "needle" if n == 54321 else "hay", n // 10, woken_by=n - 1)
                 for n in range(1, 100001)]
        self.open(self.made_up([f"task {n}" for n in range(5000)], steps))
        self.assert_at(100000)
        self.press(Keys.PAGE_UP)
        self.assert_at(99900)
        self.press("/")
        self.press("need", Keys.ESCAPE)
        self.assert_at(54321)
        self.press("a--------")
        self.assertEqual(self.texts(".lane-name.current"), [f"task {54321 * 7 % 5000}"])
        self.assertLess(self.browser.execute_script("return document.querySelectorAll('*').length"), 3000)
        self.press("/")
        self.press("#777")
        self.assert_at(777)


class Perfetto(Rendering):
    def events(self, trace):
        return json.loads(self.heddle("show", "--format", "perfetto", trace).stdout)["traceEvents"]

    def test_threads_steps_and_flows(self):
        events = self.events(self.deadlock())
        failing = [it for it in events if it["pid"] == 1]
        names = {it["tid"]: it["args"]["name"] for it in failing if it["name"] == "thread_name"}
        self.assertCountEqual(names.values(), ["main", "alice", "bob", "carol"])
        steps = [it for it in failing if it.get("cat") == "step"]
        self.assertEqual([it["args"]["step"] for it in steps], list(range(1, 11)))
        self.assertEqual({it["args"]["time"] for it in steps}, {"0s"})
        for before, after in zip(steps, steps[1:]):
            self.assertLess(before["ts"], before["ts"] + before["dur"])
            self.assertLessEqual(before["ts"] + before["dur"], after["ts"])
        starts, ends = ({it["id"]: it for it in failing if it["ph"] == phase} for phase in "sf")
        self.assertIn(("main", "alice"), [(names[it["tid"]], names[ends[key]["tid"]]) for key, it in starts.items()])
        for end in [*starts.values(), *ends.values()]:
            self.assertTrue(any(it["tid"] == end["tid"] and 0 < end["ts"] - it["ts"] < it["dur"] for it in steps))
        self.assertLessEqual({"preemption", "culprit", "failure", "decision"}, {it.get("cat") for it in events})

    def test_counters(self):
        sizes = [it["args"] for it in self.events(self.overflow()) if it["ph"] == "C" and it["name"] == "size"]
        self.assertEqual(sizes, [{"value": value, "limit": 2} for value in range(4)])

    def test_hostile_names_stay_text(self):
        self.assertIn(HOSTILE_SHOWN, [it["name"] for it in self.events(self.hostile())])
