"""What the end-to-end tests share."""
import json
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("HEDDLE_BUILD", ROOT / "build"))
HEDDLE = BUILD / "bin" / "heddle"
SCENARIOS = ROOT / "scenarios"
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
SANITIZED = "-fsanitize" in os.environ.get("CXXFLAGS", "")
CLEAN = {key: value for key, value in os.environ.items() if not key.startswith("HEDDLE_")}


def unsanitized_only(test):
    """Leaves a test out of a sanitized build. It is not a skip, since the optimised build runs it."""
    return None if SANITIZED else test


def code_blocks(page):
    """Each fenced block of a page, as what follows its opening fence and its text."""
    return re.findall(r"^```(.*)\n((?:.*\n)*?)```$", (ROOT / page).read_text(), re.MULTILINE)


class Case(unittest.TestCase):
    """Each test works in a folder of its own."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def call(self, *words, exits=0, env=None, cwd=None):
        done = subprocess.run([str(word) for word in words], cwd=cwd or self.folder, env=CLEAN | (env or {}),
                              capture_output=True, text=True, errors="replace", check=False)
        self.assertEqual(done.returncode, exits, (done.stdout + done.stderr)[-6000:])
        return done

    def heddle(self, *words, **options):
        return self.call(HEDDLE, *words, **options)

    def results(self, command, *words, **options):
        return json.loads(self.heddle(command, "--format", "json", *words, **options).stdout)["results"]

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def follow(self, page, *folders, env=None, edit=lambda text: text):
        """Does as a page of the manual says, with `folders` first on the path.

        A block marked title=FILE goes through `edit` and is saved, and one marked append=FILE is added to that file.
        Each command of a console block is run, and must print what stands below it, where "…" is any text.
        """
        env = {"PATH": os.pathsep.join([*map(str, folders), CLEAN["PATH"]])} | (env or {})
        commands = 0
        for info, body in code_blocks(page):
            if "title=" in info:
                self.write(info.split("title=")[1], edit(body))
            if "append=" in info:
                name = info.split("append=")[1]
                self.write(name, (self.folder / name).read_text() + body)
            for exchange in re.split(r"^\$ ", body, flags=re.MULTILINE)[1:] if info == "console" else []:
                command, _, shown = exchange.partition("\n")
                exits = 2 if ": error: " in shown else 1 if "FAILED" in shown else 0
                exits *= 8 if command.startswith("ctest") else 1
                output = self.call("bash", "-c", command + " 2>&1", exits=exits, env=env).stdout
                self.assertRegex(output, "(?s)" + ".*".join(re.escape(part.strip()) for part in shown.split("…")))
                commands += 1
        self.assertGreater(commands, 0)
