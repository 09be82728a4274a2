"""What the end-to-end tests share."""
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("HEDDLE_BUILD", ROOT / "build"))
HEDDLE = BUILD / "bin" / "heddle"
SCENARIOS = ROOT / "scenarios"
CLEAN = {key: value for key, value in os.environ.items() if not key.startswith("HEDDLE_")}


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
