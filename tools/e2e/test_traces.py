"""Trace files: their names, their size, and what replays them."""
import base64
import ctypes
import json
import os
import re
import shutil
import zlib

from support import BUILD, ROOT, SCENARIOS, Case, unsanitized_only

FRAGILE = BUILD / "tools/e2e/fragile"
CHECKS = BUILD / "tools/e2e/checks"
ORDER = SCENARIOS / "queue" / "order.yaml"
THROWS = "name: t\nsystem: fragile\nactors: {a: {count: 2, steps: [die: throw]}}\n"


def header_of(path):
    with open(path, encoding="utf-8") as file:
        return json.loads(file.readline())


class Traces(Case):
    def saved(self):
        return {str(path.relative_to(self.folder)) for path in self.folder.glob("heddle-out/*.trace")}

    def fail_with(self, steps, *flags, command="run"):
        self.write("s.yaml", "name: t\nsystem: queue\nactors:\n  a:\n" + "".join(f"    - {it}\n" for it in steps))
        return self.results(command, "s.yaml", *flags, exits=1)[0]["failures"][0]

    def test_each_place_and_each_way_of_failing_has_a_file_of_its_own(self):
        for command in ("run", "sweep"):
            shutil.rmtree(self.folder / "heddle-out", ignore_errors=True)
            traces = [self.fail_with(steps, command=command)["trace"]
                      for steps in (["fail: one"], ["join", "fail: one"], ["fail: two"], ["fail: 1"], ["fail: 2"])]
            self.assertEqual(len(set(traces)), 5)
            self.assertEqual(self.saved(), set(traces))

    def test_the_same_failure_keeps_one_file_and_is_tried_first(self):
        words = [SCENARIOS / "queue/many.yaml", "--with", "defect=lifo"]
        first, = self.results("run", *words, "--seed", 3, exits=1)[0]["failures"]
        self.assertEqual(self.saved(), {first["trace"]})
        again, = self.results("run", *words, "--seed", 4, exits=1)[0]["failures"]
        self.assertEqual((again["run"], self.saved()), (0, {again["trace"]}))
        self.assertEqual(self.fail_with(["fail: at 0x7ffe1234"])["trace"],
                         self.fail_with(["fail: at 0x7ffe99ab"])["trace"])

    @unsanitized_only
    def test_the_trace_from_before_shrinking_is_removed(self):
        self.write("s.yaml", "name: t\nsystem: queue\nactors: {a: [put: {between: [1, 9999]}, get: {returns: 0}]}\n")
        (self.folder / "heddle-out").mkdir()
        libc, moved_to = ctypes.CDLL(None), 0x80
        events = libc.inotify_init1(os.O_NONBLOCK)
        self.addCleanup(os.close, events)
        libc.inotify_add_watch(events, bytes(self.folder / "heddle-out"), moved_to)
        failure, = self.results("run", "s.yaml", "--seed", 2, exits=1)[0]["failures"]
        self.assertEqual(len(set(re.findall(rb"t-expect-[-\w]+\.trace", os.read(events, 4096)))), 2)
        self.assertEqual(self.saved(), {failure["trace"]})

    def test_only_the_newest_fifty_of_a_test_are_kept(self):
        trace = self.folder / self.fail_with(["fail: one"])["trace"]
        older = [trace.with_name(f"{trace.name[:-14]}{number:08x}.trace") for number in range(55)]
        mine = self.write("heddle-out/mine.trace", "")
        for age, path in enumerate([*older, mine]):
            path.write_text("")
            os.utime(path, (1000 - age, 1000 - age))
        self.fail_with(["fail: one"])
        self.assertEqual(set(trace.parent.iterdir()), {trace, mine, *older[:49]})

    def test_rows_and_programs_of_one_name_do_not_share_a_file(self):
        self.write("s.yaml", "name: t\nsystem: queue\ncases: [{n: 1}, {n: 1}]\nactors: {a: [put: $n, fail: always]}\n")
        self.heddle("run", "s.yaml", exits=1)
        self.assertEqual(len(self.saved()), 2)
        for folder in ("one", "two"):
            (self.folder / folder).mkdir()
            self.call(shutil.copy(CHECKS, self.folder / folder), "two bugs", env={"HEDDLE_SEED": "1"}, exits=1)
        self.assertEqual(len(self.saved()), 4)

    def test_replay_takes_a_folder(self):
        self.fail_with(["fail: one"], "--out", "all/a")
        self.heddle("run", ORDER, "--with", "defect=lifo", "--out", "all/b/c", exits=1)
        self.write("all/notes.txt", "")
        self.assertEqual([it["name"] for it in self.results("replay", "all", exits=1)],
                         ["t", "two jobs leave in order"])
        self.assertIn("just one trace", self.heddle("replay", "all", "--break-at", 1, exits=2).stderr)
        (self.folder / "empty").mkdir()
        done = self.heddle("replay", "empty", "all/a", exits=2)
        self.assertIn("empty: there is no .trace file", done.stderr)
        self.assertIn("FAILED", done.stdout)

    def test_replay_starts_the_binary_that_has_the_system(self):
        binary = shutil.copy(FRAGILE, self.folder / "my sim")
        self.call(binary, "run", self.write("s.yaml", THROWS), exits=1)
        trace, = self.saved()
        self.assertEqual(header_of(self.folder / trace)["scenario"]["program"], str(binary.resolve()))
        shipped = self.fail_with(["fail: one"])["trace"]
        self.assertEqual(header_of(self.folder / shipped)["scenario"]["program"], "heddle")
        self.assertEqual([it["failures"][0]["property"] for it in self.results("replay", trace, shipped, exits=1)],
                         ["exception", "exception"])
        self.assertIn("nonsense", self.heddle("replay", trace, "--with", "nonsense=1", exits=2).stderr)

        moved = binary.rename(self.folder / "moved")
        self.assertIn("my sim, which cannot be run", self.heddle("replay", trace, exits=2).stderr)
        self.heddle("replay", trace, "--near", "--", moved, exits=1)
        self.call(moved, "replay", trace, exits=1)
        self.assertIn("not linked with heddle::main", self.heddle("replay", trace, "--", "true", exits=2).stderr)

    @unsanitized_only
    def test_a_stored_trace_of_format_2_opens(self):
        trace = ROOT / "tools/e2e/stored/version-2/long.trace"
        self.assertRegex(self.heddle("show", trace).stdout, r"\n +1000\d\d .* the end")
        self.assertIn("the end", self.heddle("replay", trace, exits=1).stdout)
        lines = trace.read_text().splitlines()
        index = next(index for index, line in enumerate(lines) if line.startswith('{"packed":"choices"'))
        packed = json.loads(lines[index])
        self.assertEqual(len(zlib.decompress(base64.b64decode(packed["deflate"]), -15)), packed["size"])
        lines[index] = lines[index][:80] + lines[index][84:]
        self.write("cut.trace", "\n".join(lines))
        self.assertIn(f"cut.trace:{index + 1}: the trace is damaged", self.heddle("show", "cut.trace", exits=2).stderr)

    @unsanitized_only
    def test_a_step_of_a_long_run_takes_under_fifteen_bytes(self):
        failure = self.fail_with(["repeat: {times: 15000, steps: [put: item-$i, sleep: 1ms, get, ack]}", "fail: end"])
        self.assertGreater(failure["steps"], 100_000)
        self.assertLess((self.folder / failure["trace"]).stat().st_size, 15 * failure["steps"])
