"""Private files and power losses: against Linux, against the stated rules, and under real libraries."""
import os
import random
import shutil
import subprocess
import tempfile

from disk_model import Disk, allowed_states, random_calls
from support import CLEAN, HEDDLE
from test_exec import FULL, PROGRAMS
from test_posix import Plain

NOBODY = 65534


def snapshot(folder):
    return {path: (path.lstat().st_ctime_ns, path.is_file() and path.read_bytes())
            for path in [folder, *folder.rglob("*")]}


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
                    "exhaustive", "--faults", "none", "--runs", 100000, "--out", "", "--", self.folder / program, *calls)
                self.assertIn("every schedule was covered", report)
                found = {(int(done), frozenset(tuple(word[2:].split("=")) for word in words[1:]))
                         for done, *words in map(str.split, lines.splitlines())}
                self.assertEqual(found, allowed_states(disk, calls))
