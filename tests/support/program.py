"""Running the isitl program, whose path is a test script's first argument, in a scratch folder."""

import csv
import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

PROGRAM = str(Path(sys.argv.pop(1)).resolve())
SIZES = ("length_m", "width_m", "depth_m")
SWEEP = "simulate --material 316L --spot 70um --absorptivity 0.35"


class ProgramTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.folder = Path(scratch.name)

    @classmethod
    def run_any(cls, line):
        return subprocess.run(
            [PROGRAM, *line.split()], cwd=cls.folder, capture_output=True, text=True, check=False
        )

    @classmethod
    def run_ok(cls, line):
        done = cls.run_any(line)
        assert done.returncode == 0, f"{line}: {done.stderr}"
        return done

    def result(self, line):
        return json.loads(self.run_ok(line + " --json").stdout)

    def refused(self, line, status, *words):
        done = self.run_any(line)
        self.assertEqual((done.returncode, done.stdout), (status, ""), done.stderr)
        for word in words:
            self.assertIn(word, done.stderr)

    def write(self, name, text):
        (self.folder / name).write_text(text)

    def rows(self, name):
        return list(csv.DictReader((self.folder / name).read_text().splitlines()))
