"""Private files and power losses: against Linux, against the stated rules, and under real libraries."""
import os
import random
import shutil
import subprocess
import tempfile
from pathlib import Path

from disk_model import Disk, allowed_states, random_calls
from support import BUILD, CLEAN, HEDDLE, SCENARIOS
from test_exec import FULL, PROGRAMS, build, cases_of
from test_posix import Plain

NOBODY = 65534


def snapshot(folder):
    return {path: (path.lstat().st_ctime_ns, path.lstat().st_size) for path in [folder, *folder.rglob("*")]}


class Models(Plain):
    def transcript(self, folder, *words):
        """What a program writes to the descriptor whose number stands in place of {}."""
        with tempfile.TemporaryFile("a+") as file:
            done = subprocess.run([str(word).replace("{}", str(file.fileno())) for word in words], cwd=folder,
                                  env=CLEAN, pass_fds=[file.fileno()], capture_output=True, text=True, check=False)
            self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
            file.seek(0)
            return file.read(), done.stdout

    def make_folders(self, seeds, user):
        base = self.folder / "files"
        shutil.rmtree(base, ignore_errors=True)
        for seed in seeds:
            for name, size in [("a", 10000), ("b", 5), ("d/a", 4096)]:
                self.write(f"files/{seed}/{name}", "".join(chr(65 + index % 53) for index in range(size)))
            (base / f"{seed}/l").symlink_to("d")
            os.link(base / f"{seed}/a", base / f"{seed}/twin")
        self.folder.chmod(0o755)
        for path in base.rglob("*") if user else []:
            os.lchown(path, *user, -1)
        return base

    def test_generated_calls_get_the_answers_of_linux(self):
        program = self.build_c("disk/file_sequences.c")
        self.call("gcc", PROGRAMS / "disk/file_sequences.c", "-o", "native")
        count = 100
        for first in range(0, 10000 if FULL else 600, count):
            # Only root can be somebody else, and it is the one user to whom permissions mean nothing.
            user = [NOBODY] if os.geteuid() == 0 and first // count % 2 else []
            folder = self.make_folders(range(first, first + count), user)
            before = snapshot(folder)
            simulated, _ = self.transcript(folder, HEDDLE, "exec", "--private-files", "--runs", 1, "--out", "", "--",
                                           self.folder / program, "{}", first, count, *user)
            self.assertEqual(snapshot(folder), before)
            real, _ = self.transcript(folder, self.folder / "native", "{}", first, count, *user)
            self.assertTrue(real.endswith("end\n"))
            for theirs, ours in zip(real.split("seed "), simulated[:simulated.index("end\n") + 4].split("seed ")):
                lines = next((index for index, pair in enumerate(zip(theirs.splitlines(), ours.splitlines()))
                              if pair[0] != pair[1]), None)
                if lines is not None:
                    self.fail("seed " + "\n".join(theirs.splitlines()[:lines + 1]) +
                              f"\nbut heddle: {ours.splitlines()[lines]}")
                self.assertEqual(ours, theirs)

    def test_a_power_loss_leaves_exactly_the_states_that_the_rules_allow(self):
        program = self.build_c("disk/history.c")
        files = {"a": "xyz", "d": "/", "d/b": "w"}
        for path, data in files.items():
            if data != "/":
                self.write("files/" + path, "".join(letter * 256 for letter in data))
        for seed in range(2000 if FULL else 150):
            model = ("posix", "ext4")[seed % 2]
            disk = Disk(model == "ext4", files)
            calls = random_calls(random.Random(seed), disk, 3 + seed // 2 % 4)
            with self.subTest(model=model, calls=calls):
                lines, report = self.transcript(
                    self.folder / "files", HEDDLE, "exec", "--recover", "recover {}", "--disk", model, "--strategy",
                    "exhaustive", "--faults", "none", "--runs", 100000, "--out", "", "--",
                    self.folder / program, *calls)
                self.assertIn("every schedule was covered", report)
                found = {(int(done), frozenset(tuple(word[2:].split("=")) for word in words[1:]))
                         for done, *words in map(str.split, lines.splitlines())}
                self.assertEqual(found, allowed_states(disk, calls))


class PrivateFiles(Plain):
    def setUp(self):
        super().setUp()
        self.program = build("disk/private_files.cpp")
        self.work = self.write("work/real", "old").parent
        (self.work / "folder").mkdir()
        os.truncate(self.write("work/large", ""), 20 << 30)
        self.call("gcc", "-shared", "-o", "work/libplugin.so", self.write("plugin.c", "int answer() { return 42; }"))

    def search(self, case, *flags, exits, command="exec"):
        return self.results(command, "--seed", 1, "--out", "../out", *flags, "--", self.program, case, cwd=self.work,
                            exits=exits)[0]

    def test_each_case_gets_its_verdict_and_changes_no_real_file(self):
        before = snapshot(self.work)
        for case in cases_of("disk/private_files.cpp"):
            with self.subTest(case):
                kind = case.partition("_")[0]
                exits = {"assert": 1, "crash": 1, "deadlock": 1, "uncontrolled": 3}.get(kind, 0)
                result = self.search(case, "--private-files", "--max-disk", 2, "--runs", 100, exits=exits)
                for failure in result["failures"]:
                    self.assertEqual(failure["property"], kind)
                    self.heddle("replay", self.work / failure["trace"], exits=1)
                self.assertEqual(snapshot(self.work), before)

    def test_what_stops_a_run_is_named(self):
        self.assertIn("more than 512 MiB; if that is meant, raise --max-disk",
                      self.search("uncontrolled_without_end", "--private-files", exits=3)["reason"])
        self.assertRegex(self.search("deadlock_on_own_lock", "--private-files", exits=1)["failures"][0]["message"],
                         r"main waits in flock for a lock on fd 4 \(real\), which main took at private_files.cpp:\d+")

    def test_real_files_are_named_when_they_mask_a_failure(self):
        self.assertRegex(self.search("assert_leaves_folder", exits=3)["reason"],
                         "changed real files, which the next one finds: db\n.*--private-files")
        (self.work / "db").rmdir()
        self.search("assert_leaves_folder", "--private-files", "--runs", 200, command="sweep", exits=1)

    def test_a_check_may_have_private_files(self):
        shown = self.call("bash", "-c", 'ulimit -n 512; exec "$0"', BUILD / "tools/e2e/disk_checks").stdout
        self.assertRegex(shown, r"(?s)^passed.*\npassed.*\nFAILED.*\n  both")
        self.assertFalse((self.folder / "db").exists())

    def test_flags_that_could_not_work_are_refused(self):
        for words, cause in [
            (["exec", "--disk", "zfs", "--", self.program], "choose from posix, ext4"),
            (["exec", "--max-disk", 0, "--", self.program], "--max-disk"),
            (["exec", "--recover", "a\\", "--", self.program], "backslash"),
            (["sweep", "--private-files", SCENARIOS / "queue/order.yaml"], "are for a program"),
        ]:
            self.assertIn(cause, self.heddle(*words, exits=2).stderr)
        refused = subprocess.run([BUILD / "tools/e2e/checks"], env=CLEAN | {"HEDDLE_PRIVATE_FILES": "1"},
                                 cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertIn("heddle_instrument", refused.stdout)


class PowerLosses(Plain):
    MESSAGES = {
        "unsynced_data": r"lost_write: the 3 bytes written to value.new \(now value\) at offset 0 in step \d+ were "
                         r"not yet durable, at power_losses.cpp:\d+$",
        "unsynced_name": r"lost_name: the creation of fresh in step \d+ was not yet durable, at power_losses.cpp:\d+$",
        "wrong_folder": "lost_name: the rename of fresh to folder/fresh",
        "mapped": "stored through a mapping of mapped at offset 4096",
        "group_commit": "lost_write: the 1 byte written to value at offset 4",
        "second_loss": r"in main .*: power_loss after the program had ended\n.* in recovery .*: power_loss in step \d+",
        "io_error": "(?s)io_error.*power_loss.*lost_write",
        "disk_full": "(?s)disk_full.*power_loss",
        "stale_lock": r"(?s)recovery waits in pause.*power_loss in step \d+, before its rmdir took effect",
    }

    def setUp(self):
        super().setUp()
        self.program = build("disk/power_losses.cpp")
        self.write("value", "old")

    def search(self, case, *flags, fixed=(), exits=1, command="exec"):
        faults = ["--faults", case] if case in ("io_error", "disk_full") else []
        return self.results(command, "--seed", 1, "--recover", " ".join([case, *fixed, "'recover'"]), *faults, *flags,
                            "--", self.program, case, *fixed, exits=exits)[0]

    def test_each_bug_is_found_and_told_and_its_twin_passes(self):
        self.assertEqual(list(self.MESSAGES), cases_of("disk/power_losses.cpp"))
        for case, message in self.MESSAGES.items():
            with self.subTest(case):
                failure, = self.search(case)["failures"]
                self.assertRegex(failure["message"], message)
                self.assertLessEqual(failure["message"].count(": lost_"), 1)
                self.assertEqual(self.results("replay", failure["trace"], exits=1)[0]["failures"], [failure])
                self.search(case, "--strict", "--runs", 10000 if FULL else 400, fixed=["fixed"], exits=0)
        self.assertEqual({path.name for path in self.folder.iterdir()}, {"value", "heddle-out"})

    def test_ext4_forgives_some_of_them(self):
        for case, exits in [("unsynced_data", 0), ("unsynced_name", 0), ("mapped", 1), ("second_loss", 1)]:
            with self.subTest(case):
                self.search(case, "--disk", "ext4", "--runs", 400, exits=exits)

    def test_exhaustive_covers_schedules_and_power_losses_together(self):
        flags = ["--strategy", "exhaustive", "--faults", "none", "--runs", 20000, "--out", ""]
        self.search("group_commit", *flags)
        self.assertTrue(self.search("second_loss", *flags, fixed=["fixed"], exits=0)["exhausted"])

    def test_a_sweep_gives_the_same_digest_with_any_number_of_jobs(self):
        one, two = (self.search("second_loss", "--runs", 256, "--jobs", jobs, "--out", jobs, command="sweep")
                    for jobs in (1, 2))
        self.assertEqual(one["digest"], two["digest"])
        self.heddle("replay", two["failures"][0]["trace"], exits=1)

    def test_replay_writes_the_files_that_recovery_found(self):
        trace = self.search("group_commit")["failures"][0]["trace"]
        self.heddle("replay", trace, "--files", "found", exits=1)
        self.assertEqual({path.name: path.read_text() for path in (self.folder / "found").iterdir()},
                         {"value": "old+", "STANDARD-INPUT": "done\ndone\n"})
        self.assertIn("new or empty", self.heddle("replay", trace, "--files", "found", exits=2).stderr)

    def test_the_debugger_stops_in_either_boot(self):
        if not shutil.which("gdb"):
            self.skipTest("gdb is not installed")
        failure, = self.search("unsynced_name")["failures"]
        for step, function in [(3, "unsynced_name"), (failure["steps"], "text_of")]:
            shown = self.call("bash", "-c", '"$@" </dev/null', "-", HEDDLE, "replay", failure["trace"],
                              "--break-at", step)
            self.assertRegex(shown.stdout, "(?s)SIGTRAP.*" + function)

    def test_a_program_that_changes_no_file_is_warned_of(self):
        shown = self.heddle("exec", "--runs", 20, "--strict", "--recover", "unsynced_data recover", "--", self.program,
                            "unsynced_data", "recover", exits=3)
        self.assertIn("never_reached", shown.stdout)

    def test_the_manual(self):
        self.follow("docs/files.md", BUILD / "bin")


class Libraries(Plain):
    def build_with(self, source, header, library):
        if not Path("/usr/include", header).exists():
            self.skipTest(f"{header} is not installed")
        return self.build_c(source, "g++", library) if source.endswith(".c") else build(source, "g++", library)

    def test_sqlite_keeps_what_its_settings_promise(self):
        program = self.build_with("disk/with_sqlite.c", "sqlite3.h", "-lsqlite3")
        for settings, loss in [("DELETE EXTRA", None), ("WAL FULL", None), ("DELETE OFF", "test.db"),
                               ("WAL NORMAL", "test.db-wal"), ("DELETE FULL", "removal of test.db-journal")]:
            with self.subTest(settings):
                flags = ["--recover", "recover " + settings, "--runs", 10000 if FULL else 500]
                result = self.explore(program, "write", *settings.split(), flags=flags, exits=1 if loss else 0)
                for failure in result["failures"]:
                    self.assertRegex(failure["message"], "lost_.*" + loss)

    def test_leveldb_needs_what_ext4_gives(self):
        program = self.build_with("disk/with_leveldb.cpp", "leveldb/db.h", "-lleveldb")
        flags = ["--recover", "recover", "--out", "", "--runs", 10000 if FULL else 500]
        self.explore(program, "reopen", flags=["--private-files", "--runs", 100], exits=0)
        self.explore(program, "write", flags=[*flags, "--disk", "ext4"], exits=0)
        self.assertIn("lost_name", self.failure(program, "write", flags=flags)["message"])
        self.assertIn("lost_", self.failure(program, "write", "unsynced", flags=[*flags, "--disk", "ext4"])["message"])
