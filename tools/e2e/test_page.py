"""`heddle show` as a page, in Chromium and Firefox, and as a trace for Perfetto."""
import json
import re
import shlex
import zlib

from browser import InBrowser, InFirefox, Keys
from support import HEDDLE, SCENARIOS, Case

HOSTILE = "</script><img src=x onerror=alert(1)><!--<script>\"'\\../@TRACE@\x01\x1b\n"
HOSTILE_SHOWN = HOSTILE[:-3] + r"\x01\x1b\n"


def step(number, task=0, text="work", time=0, **more):
    return {"event": "step", "step": number, "time": time, "task": task, "text": text, **more}


def note(number, task, text, **more):
    return step(number, task, text, event="note", **more)


def fault(number, task, text, **more):
    return step(number, task, text, event="fault", **more)


def middle(box):
    return (box["left"] + box["right"]) / 2


class Rendering(Case):
    def failure(self, scenario, defect):
        self.heddle("run", SCENARIOS / scenario, "--with", f"defect={defect}", "--seed", 1, "--out", "out", exits=1)
        return next((self.folder / "out").glob("*.trace"))

    def deadlock(self):
        return self.failure("threads/transfers.yaml", "lock_order")

    def overflow(self):
        return self.failure("queue/many.yaml", "capacity_off_by_one")

    def made_up(self, tasks, records, name="made up", **failure):
        """A trace of a shape that no search would give exactly."""
        rules = {"max_steps": 1000000, "start": 0, "stack_size": 65536, "spurious_wakeups": True, "muted": [],
                 "max_stall": 0, "faults": [], "races": True, "suppressions": [], "racy_places": []}
        header = {"heddle_trace": 1, "kind": "check", "name": name, "release": "0.1.0", "strategy": "auto", "seed": "1",
                  "run": 1, "found_steps": 0, "rules": rules, "program": {"path": "", "build_id": "", "arguments": []}}
        spawned = [{"spawned": task, "key": str(key)} for key, task in enumerate(tasks)]
        failure = {"failure": name, "message": name} | failure
        lines = [json.dumps(it) for it in [header, *spawned, failure, *records]]
        end = json.dumps({"end": True, "crc32": zlib.crc32("".join(lines).encode())})
        return self.write("made-up.trace", "\n".join([*lines, end, ""]))

    def hostile(self):
        it = HOSTILE
        return self.made_up([it], name=it, calls=[{"task": 0, "text": it, "result": it, "began": 1}], records=[
            step(1, text=it, code=it, role="send", message=1), fault(1, 0, it, message=1), {"source": it, "text": it},
            {"culprit": it, "task": 0, "step": 1, "frames": [it]},
            {"culprit": it, "task": 0, "waits_for": 0}, {"backtrace": [it], "task": 0}, {"output": it},
            {"plot": it, "points": [[1, 1.0]], "limit": 0.5},
            {"passing": it, "shared_steps": 0, "steps": 1, "tasks": [it]},
            {"passing_event": "step", "step": 1, "time": 0, "task": 0, "text": it}])

    def messages(self):
        """The first is received twice, the second is dropped, and the third is still on its way."""
        return self.made_up(["a", "b", "c"], [
            step(1, 0, "send ping", role="send", message=1), fault(1, 0, "ping is duplicated", message=1),
            step(2, 0), fault(2, 0, "pong is dropped", message=2), note(2, 0, "send pong", role="send", message=2),
            step(3, 1, "receive ping", role="receive", message=1, woken_by=1),
            step(4, 0, "send late", role="send", message=3),
            step(5, 0), note(5, 2, "receive ping again", role="receive", message=1), step(6, 1)])

    def damage(self):
        """Steps 2 and 8 race, though only the second has a note. Step 4 crashes, and step 6 loses a write."""
        return self.made_up(["a", "b"], [
            {"culprit": "writes total", "task": 0, "step": 2, "frames": ["add at sum.hpp:7", "main at use.cpp:20"]},
            {"culprit": "reads total; it holds no lock", "task": 1, "code": "sum.hpp:9", "step": 8,
             "frames": ["get at sum.hpp:9"]},
            step(1), step(2), step(3, text="read the clock", role="detail"), step(4),
            fault(4, 0, "a crashes", role="crash"), step(5, 1), step(6, 1),
            note(6, 1, "vote=2 is lost", role="lost_write"), step(7, 1), step(8, 1),
            note(8, 1, "read total", role="race"), step(9, 1)])

    def history(self):
        return self.made_up(["a", "b"], [step(n, n % 2) for n in range(1, 9)], calls=[
            {"task": 0, "text": "write 1", "result": "ok", "began": 1, "returned": 3},
            {"task": 1, "text": "write 2", "began": 2},
            {"task": 1, "text": "read", "result": "0", "began": 4, "returned": 6, "unexplained": True}])


class Page(Rendering, InBrowser):
    def open(self, trace, fragment=""):
        self.visit(self.write("page.html", self.heddle("show", "--format", "html", trace).stdout), fragment)

    def search(self, query):
        self.press("/")
        self.press(query, Keys.ESCAPE)

    def steps_in_view(self):
        return [int(re.match(r"\d+", title)[0]) for title in self.texts("#lanes g:has(.step) > title")]

    def address(self):
        return self.browser.execute_script("return location.hash")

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

    def test_a_search_that_finds_nothing_moves_nothing(self):
        self.open(self.made_up(["a"], [step(n, text="needle" if n == 5 else "hay") for n in range(1, 201)]))
        self.drag("#lanes", 300)
        in_view = self.steps_in_view()
        # Its first six letters do find a step.
        self.search("needles")
        self.assertRegex(self.text("#details h2"), "^Step 200 ")
        self.assertEqual(self.steps_in_view(), in_view)

    def test_search_finds_times(self):
        times = [0, 250 * 10**6, 1500 * 10**6, 2345 * 10**6, 5 * 10**9, 15 * 10**9, 3600 * 10**9 + 1, 7200 * 10**9]
        self.open(self.made_up(["a"], [step(n, time=time) for n, time in enumerate(times, 1)]))
        for query, number in [("250ms", 2), ("1500ms", 3), ("2.3s", 4), ("5s", 5), ("1h0.000000001s", 7)]:
            self.search(query)
            self.assert_at(number)
            self.assertEqual(self.text("#matches"), "1 of 1")

    def test_search_finds_the_line_at_which_a_task_is_stuck(self):
        self.open(self.made_up(["a", "b"], [step(1, code="bank.hpp:29"), step(2, 1, code="bank.hpp:301"),
                                            {"culprit": "waits", "task": 0, "code": "bank.hpp:30"}]))
        self.search("bank.hpp:30")
        self.assert_at(1)
        self.assertEqual(self.text("#matches"), "1 of 1")

    def test_the_address_names_the_step(self):
        self.open(self.deadlock(), "#step=7&run=passing")
        self.assert_at(7)
        self.assertEqual(self.text("#details h3"), "Passing run")
        self.press("j")
        self.assertEqual(self.address(), "#step=8&run=passing")
        self.press("f")
        self.assertEqual(self.address(), "#step=10")
        for fragment, number in [("#step=3", 3), ("#step=999", 10), ("#step=2&run=other", 2), ("#step=x", 10)]:
            self.visit(self.folder / "page.html", fragment)
            self.assert_at(number)
            self.assertEqual(self.address(), f"#step={number}")

    def test_the_copied_command_replays(self):
        trace = self.deadlock().rename(self.folder / "it's $HOME.trace")
        self.open(trace.name, "#step=4")
        pasted = []
        for button in ["#replay .copy", "#details .copy"]:
            self.find(button).click()
            self.wait_until(lambda: self.text(button) == "Copied")
            self.press("/")
            self.press(Keys.CONTROL, "v")
            pasted.append(shlex.split(self.find("#search").get_property("value")))
            self.press(Keys.ESCAPE)
        command = ["heddle", "replay", str(trace)]
        self.assertEqual(pasted, [command, [*command, "--break-at", "4"]])
        self.assertIn("deadlock", self.call(HEDDLE, *pasted[0][1:], exits=1, cwd="/").stdout)

    def test_messages_are_arrows_from_send_to_receive(self):
        self.open(self.messages())
        steps, lanes = self.boxes("#lanes .step"), self.boxes(".lane-name")
        arrows = self.browser.execute_script("""return [...document.querySelectorAll("#lanes .message")].map(it =>
            [0, it.getTotalLength()].map(at => it.getPointAtLength(at).matrixTransform(it.getScreenCTM()))
                                    .map(({x, y}) => [x, y]))""")
        self.assertEqual(len(arrows), 2)
        for (x, y), (number, task) in zip(arrows[0] + arrows[1], [(1, 0), (3, 1), (1, 0), (5, 2)]):
            self.assertTrue(steps[number - 1]["left"] <= x <= steps[number - 1]["right"], number)
            self.assertAlmostEqual(y, (lanes[task]["top"] + lanes[task]["bottom"]) / 2, delta=12)
        self.assertFalse(self.texts("#lanes .wake"))
        self.assertEqual(self.texts("#lanes .lost"), ["Never received: send pong", "Never received: send late"])
        self.assertEqual(self.texts("#lanes .lost.struck"), ["Never received: send pong"])

        self.press(Keys.HOME)
        for number in [3, 5, 1, 3]:
            self.press("s")
            self.assert_at(number)
        self.assertEqual(self.texts(".journey"), ["Sent by a, step 1: send ping",
                                                  "Hit by a fault in a, step 1: ping is duplicated",
                                                  "Also received by c, step 5: receive ping again"])
        self.find(".journey button").click()
        self.assert_at(1)
        self.press("j")
        self.assertIn("Never received", self.text("#details"))

    def test_calls_are_bars_from_their_start_to_their_return(self):
        self.open(self.history())
        steps, bars = self.boxes("#lanes .step"), self.boxes(".call rect")
        self.assertEqual(self.texts(".call text"), ["write 1 → ok", "write 2 → ?", "▲ read → 0"])
        for x, number in [(bars[0]["left"], 1), (bars[0]["right"], 3), (bars[1]["left"], 2), (bars[2]["right"], 6)]:
            self.assertAlmostEqual(x, middle(steps[number - 1]), delta=5)
        self.assertGreater(bars[1]["right"], steps[-1]["right"])
        self.assertGreaterEqual(bars[2]["top"], bars[1]["bottom"])
        self.assertEqual(self.texts("#failure .unexplained"), ["▲ b: read → 0 steps 4 to 6"])
        self.press("m")
        self.assert_at(6)

    def test_crashes_lost_writes_and_both_sides_of_a_race_are_marked(self):
        self.open(self.damage())
        steps = self.boxes("#lanes .step")
        for kind, numbers in [("race", [2, 8]), ("crash", [4]), ("lost_write", [6])]:
            self.assertEqual([number for mark in self.boxes(f"#lanes .{kind}") for number, box in enumerate(steps, 1)
                              if box["left"] < middle(mark) < box["right"]], numbers)
        self.assertEqual(self.texts("#failure .stack code"),
                         ["add at sum.hpp:7", "main at use.cpp:20", "get at sum.hpp:9"])
        self.assertEqual(self.texts("p.culprit"), ["a writes total", "b reads total at sum.hpp:9; it holds no lock"])
        self.assertFalse(self.texts("#lanes .stuck"))
        self.assertEqual(self.texts(".row.pale .what"), ["read the clock"])
        for number in [2, 4, 6, 8]:
            self.press("m")
            self.assert_at(number)
        self.assertEqual(self.texts("#details .stack code"), ["get at sum.hpp:9"])
        self.find("#details .journey button").click()
        self.assert_at(2)

    def test_a_fault_shows_its_own_line_and_time(self):
        self.open(self.made_up(["a"], [
            step(1, code="log.cpp:10"), fault(1, 0, "the write fails", code="log.cpp:14", time=5000),
            {"source": "log.cpp:14", "text": "write(file, entry);"}]))
        self.assertEqual(self.texts("#details .fault code"), ["write(file, entry);"])
        self.assertIn("the write fails at 5us", self.text("#details"))
        self.assertIn("the write fails log.cpp:14", self.text("#failure"))

    def test_no_two_lanes_have_one_name(self):
        long = [f"the replica in the western region, number {n}, of the shard that holds the accounts" for n in "12"]
        tasks = ["worker", "worker", "worker (2)", *long]
        self.open(self.made_up(tasks, [step(n + 1, n) for n in range(5)]))
        for names in [self.texts(".lane-name"), self.texts(".row > :nth-child(3)")]:
            self.assertEqual(names[:3], ["worker", "worker (3)", "worker (2)"])
            self.assertEqual([("1" in name, "2" in name) for name in names[3:]], [(True, False), (False, True)])

    def test_a_narrow_window_keeps_room_for_the_text(self):
        steps = [step(n, text="receive a vote", time=n * 1234567891, code="raft.cpp:100") for n in range(1, 4)]
        tasks = ["the first replica"]
        self.open(self.made_up(tasks, [
            *steps, {"passing": "it goes otherwise", "shared_steps": 0, "steps": 1, "tasks": tasks},
            {"passing_event": "step", "step": 1, "time": 1234567891, "task": 0, "text": "receive a vote"}]))
        for width in [1100, 950, 810, 650, 500]:
            self.resize(width)
            for key, run in [("f", "#failing"), ("o", "#passing")]:
                self.press(key)
                self.assertGreater(self.boxes(f"{run} .what")[0]["width"], 170, width)
            self.assertLessEqual(*self.browser.execute_script(
                "return [document.documentElement.scrollWidth, innerWidth]"))

    def test_each_step_stands_under_its_time_at_any_zoom(self):
        seconds = [min(n, 20) if n < 60 else min(n - 39, 50) for n in range(1, 101)]
        self.open(self.made_up(["a"], [step(n, time=time * 10**9) for n, time in enumerate(seconds, 1)]))
        for _ in range(5):
            labels = self.boxes("#axis .time")
            for number, box in zip(self.steps_in_view(), self.boxes("#lanes .step"), strict=True):
                above = [labels[0], *(it for it in labels if it["left"] - 4 < middle(box))][-1]
                times = [int(time.removesuffix("s")) for time in above["text"].split(" (")[0].split(" – ")]
                self.assertTrue(times[0] <= seconds[number - 1] <= times[-1], (number, above["text"]))
            for before, after in zip(labels, labels[1:]):
                self.assertLess(before["right"], after["left"])
            self.press("-")

    def test_zooming_and_resizing_keep_the_pan(self):
        self.open(self.made_up(["a"], [step(n) for n in range(1, 201)]))
        for _ in range(4):
            self.drag("#lanes", 400)
        centre = sum(self.steps_in_view()) / len(self.steps_in_view())
        self.assertLess(centre, 170)
        for key in "+--":
            self.press(key)
            self.settle()
            self.assertAlmostEqual(sum(self.steps_in_view()) / len(self.steps_in_view()), centre, delta=1.5)
        self.resize(1300)
        self.assertIn(round(centre), self.steps_in_view())

    def test_a_deadlock_has_its_cycle_and_the_run_that_passes(self):
        self.open(self.deadlock())
        self.assertCountEqual(self.texts(".cycle text"), ["alice", "bob", "carol"])
        self.assertEqual(len(self.texts("#lanes .wait")), 3)
        self.assertEqual(len(self.texts("#lanes .preempted")), 1)
        self.assertFalse(self.texts("#failing .pale"))
        # The ring is the same from each of its three tasks.
        task = self.text("#decision").removeprefix("It passes if ").split()[0]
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
                         "#lanes title", "#details .source", "#failure pre", ".stack", ".call title", "#lanes .lost"]:
            self.assertIn(HOSTILE_SHOWN, self.text(selector), selector)

    def test_the_policy_forbids_loading_anything(self):
        self.open(self.made_up(["main"], [step(1)]))
        refused = self.browser.execute_async_script("""
            document.addEventListener("securitypolicyviolation", event => arguments[0](event.effectiveDirective));
            fetch("data:,").then(() => arguments[0]("nothing"), () => {});""")
        self.assertEqual(refused, "connect-src")
        # Chromium logs the refusal as an error.
        self.errors()

    def test_the_errors_of_a_page_are_noticed(self):
        self.visit(self.write("broken.html", "<script>missing()</script>"))
        self.wait_until(lambda: "missing is not defined" in str(self.errors()))

    def test_a_run_without_steps(self):
        self.open(self.made_up([], []))
        self.press("jk[]wmsdonf+0a", Keys.END)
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
        self.press(Keys.ESCAPE)
        self.press("0")
        self.assertRegex(self.text("#axis .time"), r"(?s)^0s – .* – 10us$")

    def test_a_long_run_fits_when_zoomed_out(self):
        steps = [step(n, n % 3, time=n * 1000, role="send" if n % 2 else "receive", message=(n + 1) // 2)
                 for n in range(1, 20001)]
        spike = {"plot": "load", "limit": 5.0, "points": [[n, 9.0 if n == 7001 else n % 2.0] for n in range(1, 20001)]}
        self.open(self.made_up(["a", "b", "c"], [*steps, spike]))
        self.press("-" * 20)
        self.assertRegex(self.text("#axis .time"), r"(?s)^1us – .* – 20ms$")
        self.assertEqual([len(self.texts(selector)) for selector in ["#lanes .bulk", ".excess"]], [3, 1])
        self.assertLess(self.browser.execute_script("return document.querySelectorAll('*').length"), 3000)
        fitted = self.texts("#axis text")
        self.press("+++0")
        self.assertEqual(self.texts("#axis text"), fitted)


class PageInFirefox(InFirefox, Page):
    # The slowest by far. Firefox draws the other long run.
    test_100000_steps_of_5000_tasks = None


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

    def test_messages_are_flows(self):
        events = self.events(self.messages())

        def slice_at(end):
            return [it["name"] for it in events
                    if it["ph"] == "X" and it["tid"] == end["tid"] and 0 < end["ts"] - it["ts"] < it["dur"]][-1]

        flows = {}
        for end in (it for it in events if it.get("cat") == "message"):
            flows.setdefault(end["id"], []).append(slice_at(end))
        self.assertEqual(list(flows.values()), [["send ping", "receive ping"], ["send ping", "receive ping again"]])
        self.assertEqual([it["args"]["message"] for it in events if it["name"] == "never received"], [2, 3])

    def test_marks_and_calls(self):
        marks = [(it["cat"], it["args"]["step"]) for it in self.events(self.damage())
                 if it["ph"] == "i" and it["cat"] != "failure"]
        self.assertEqual(marks, [("fault,crash", 4), ("note,lost_write", 6), ("note,race", 8),
                                 ("culprit", 2), ("culprit", 8)])
        calls = [(it["name"], it["ts"] // 1000) for it in self.events(self.history()) if it.get("cat") == "call"]
        self.assertEqual(calls[-2:], [("UNEXPLAINED: b: read -> 0", 4), ("UNEXPLAINED: b: read -> 0", 6)])

    def test_counters(self):
        sizes = [it["args"] for it in self.events(self.overflow()) if it["ph"] == "C" and it["name"] == "size"]
        self.assertEqual(sizes, [{"value": value, "limit": 2} for value in range(4)])

    def test_hostile_names_stay_text(self):
        self.assertIn(HOSTILE_SHOWN, [it["name"] for it in self.events(self.hostile())])
