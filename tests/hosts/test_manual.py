"""Every snippet of the manual, page by page in a folder of its own: test_manual.py PROGRAM.

A shell or Python block is run. A block that starts with its file's name is saved for those that
follow, and any other C is built into the page's frame in FRAMES.
"""

import math
import re
import shutil
import statistics
import subprocess
import sys
import unittest
from pathlib import Path

from program import PROGRAM, SWEEP, ProgramTest

import isitl

ROOT, BUILD = Path(__file__).resolve().parents[2], Path(PROGRAM).parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

# These build or install the project itself, which .ci/run and test_hosts.py do.
ELSEWHERE = re.compile(r"^(scripts/|pip install|meson setup).*$", re.MULTILINE)

# What makes the slowest commands quick.
SHORTCUTS = {"--cell coarse": "--cell 20um", "isitl transfer": "isitl transfer --effort 0.02"}

FRAMES = {
    "c-api": """
        isitl_context *context; isitl_model *model, *calibrated; isitl_pool *pool;
        isitl_tracks *tracks; isitl_planner *planner; isitl_depth_model *depth_model;
        isitl_camera *camera; isitl_depth *depth;
        int steps = 2, cell_count = 1, frames = 1, trusted = 0;
        double power = 200, speed = 0.8, spot = 8e-5, powder = 0, heading = 0, beam_position[3],
            cell_centres[3], temperatures[1], inputs[4], results[ISITL_PLAN_RESULTS], sizes[3];
        uint8_t regions[1];
        const uint16_t *counts;
        static int next_frame(const uint16_t **frame, double *angle) {
            static const uint16_t dark[128 * 64];
            *frame = dark, *angle = 0;
            return frames--;
        }
        int main(void) {
            SNIPPETS
            return *error.message || !trusted || !(fabs(results[ISITL_DEPTH] - 60e-6) < 1e-6);
        }""",
    "embedding": """
        typedef int MPI_Comm;
        #define MPI_Allreduce(...) 0
        int main(void) {
            isitl_error error; isitl_context *context; isitl_field *field; isitl_dataset *dataset;
            MPI_Comm communicator;
            const double low[] = {-1, -1, -1}, high[] = {1, 1, 1}, settings[] = {80, 1};
            const int rank = 0;
            remove("runs.h5");
            if (isitl_context_create(&context, &error) ||
                isitl_field_load(context, "runs/run0001.h5", &field, &error) ||
                isitl_dataset_load(context, "dataset-1.h5", &dataset, &error))
                return 1;
            SNIPPETS
            return remove("runs.h5");
        }""",
}


def blocks(page):
    return re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


class Manual(ProgramTest):
    @classmethod
    def setUpClass(cls):
        """The files that the reference pages take the reader to have."""
        super().setUpClass()
        (cls.folder / "examples").symlink_to(ROOT / "examples")
        cls.run_ok(f"{SWEEP} --power 150:250:3 --speed 0.6:1:3 -o given/runs")
        given = cls.folder / "given"
        runs = (given / "runs/runs.csv").read_text()
        (given / "runs.csv").write_text(runs.replace("\nrun0", "\nruns/run0"))
        cls.run_ok("train given/runs.csv -o given/model.h5 --effort 0.02")
        cls.run_ok("depth frames given/runs.csv -o given/camera.h5 --side 32 --pixel 10um")
        cls.run_ok("depth train given/camera.h5 -o given/depth.h5 --effort 0.3")
        shutil.copy(ROOT / "tests/stored/dataset-1.h5", given)
        (given / "counts.csv").write_text("counts,temperature\n100,1000\n4000,3500\n")
        (given / "tracks.csv").write_text(
            "power,speed,spot,depth\n150,0.6,80um,50um\n200,0.8,80um,58um\n250,1,80um,62um\n"
        )
        field = isitl.Field.load(given / "runs/run0001.h5")
        field.save(given / "export.vti")
        image = (given / "export.vti").read_bytes()
        place = re.search(rb"Origin='(.*?)' Spacing='(.*?)'", image)
        millimetres = (
            " ".join(f"{1e3 * float(x)}" for x in part.split()) for part in place.groups()
        )
        (given / "export.vti").write_bytes(
            image.replace(place[0], "Origin='{}' Spacing='{}'".format(*millimetres).encode())
        )

    def shell(self, script):
        command = ["meson", "devenv", "-C", BUILD, "-w", self.work, "sh", "-ec", script]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, f"{script}\n{done.stdout}{done.stderr}")
        return done.stdout

    def follow(self, page):
        """Returns what its shell blocks printed."""
        self.work = self.folder / page.stem
        self.work.mkdir()
        if not page.stem.startswith("tutorial"):
            shutil.copytree(self.folder / "given", self.work, dirs_exist_ok=True)
        script, fragments = "", ""
        for kind, text in blocks(page):
            if name := re.match(r"(?:/\*|#|!) (\w+\.\w+)\b", text):
                (self.work / name[1]).write_text(text)
            elif kind == "sh":
                script += ELSEWHERE.sub("", text)
            elif kind == "c":
                fragments += text
            elif kind == "python":
                given = (
                    "import numpy; points, frame = numpy.zeros((1, 3)), numpy.full((64, 128), 3e2)"
                )
                (self.work / "page.py").write_text(f"{given}\n{text}")
                script += f"{sys.executable} page.py\n"
            else:
                self.check_text(kind, text)
        if fragments:
            headers = "".join(f"#include <{h}.h>\n" for h in ("isitl/isitl", "math", "stdio"))
            source = headers + FRAMES[page.stem].replace("SNIPPETS", fragments)
            # A function that a page defines goes before main.
            source = re.sub(
                r"(.*?)(int main.*?)(static int32_t reduce.*?\n}\n)", r"\1\3\2", source, flags=re.S
            )
            (self.work / "page.c").write_text(source)
            script += "cc -Werror page.c $(pkg-config --cflags --libs isitl) -lm -o page; ./page\n"
        for words, quicker in SHORTCUTS.items():
            script = script.replace(words, quicker)
        return self.shell(script)

    def check_text(self, kind, text):
        """A command with its output, or a sample of a file."""
        (self.work / "sample").write_text(text)
        if text.startswith("$ "):
            command, expected = text[2:].split("\n", 1)
            self.assertIn(expected, self.shell(command))
        elif kind == "json":
            self.assertGreater(isitl.Material(self.work / "sample").solidus, 0)
        elif kind == "csv":
            table = isitl.Table(self.work / "sample", "power")
            self.assertEqual(len(table), text.count("\n") - 1)
        else:
            self.assertEqual(kind, "text")

    def test_the_reference_pages(self):
        for page in PAGES:
            if blocks(page) and not page.stem.startswith("tutorial"):
                with self.subTest(page.name):
                    self.follow(page)

    def test_the_engineers_tutorial(self):
        self.follow(ROOT / "docs/tutorial-engineer.md")
        depth = self.result(f"info {self.work}/new_alloy/calibrated.h5")["calibration"]["depth"]
        self.assertLess(depth["error_after"], depth["error_before"] / 2)

    def test_the_builds_tutorial(self):
        printed = self.follow(ROOT / "docs/tutorial-build.md")
        before, after = map(float, re.findall(r"^deviation +(\S+) um", printed, re.MULTILINE))
        self.assertLess(after, 0.3 * before)

    def test_the_solvers_tutorial(self):
        printed = self.follow(ROOT / "docs/tutorial-solver.md")
        balances = re.findall(r"(\S+) W absorbed, (\S+) W stored", printed)
        self.assertEqual((len(balances), len({*balances[0], *balances[1]})), (2, 1))
        for probe in printed.split("test error"):
            self.assertRegex(probe, r"(?s)colder.*\d{4} K  inside")

    def test_the_cameras_tutorial(self):
        """The flow is chaotic, so the frames differ between CPUs. This holds for any frames."""
        printed = self.follow(ROOT / "docs/tutorial-camera.md")
        firmware = [float(depth) for depth in re.findall(r"^(\S+) um$", printed, re.MULTILINE)]
        before, after = (
            self.result(f"depth predict {model} {self.work}/camera.h5 --ignore-settings")["frames"]
            for model in ("316L", self.work / "machine.h5")
        )
        self.assertEqual(len(firmware), 18)
        for depth, frame in zip(firmware, after, strict=True):
            self.assertAlmostEqual(depth, 1e6 * frame["depth_m"], delta=0.06)

        def log_errors(frames):
            """Of the later half of each track, against its section."""
            depths = [1e6 * frame["depth_m"] for frame in frames]
            return [
                math.log(statistics.geometric_mean(depths[6 * track + 3 : 6 * track + 6]) / section)
                for track, section in enumerate((36, 58, 84))
            ]

        # If no fit beats the model as it is, it is kept.
        self.assertLessEqual(math.hypot(*log_errors(after)), math.hypot(*log_errors(before)) + 1e-6)
        self.assertLess(math.hypot(*log_errors(after)), 0.5)

    def test_links_lead_somewhere(self):
        for page in PAGES:
            for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
                target = page.parent / path if path else page
                self.assertTrue(target.exists(), f"{page.name}: {path}")
                titles = re.findall(r"^#+ (.*)", target.read_text(), re.M) if anchor else [""]
                slugs = [re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles]
                self.assertIn(anchor, slugs, page.name)

    def test_the_reference_has_every_function(self):
        reference = (BUILD / "docs/reference.md").read_text(encoding="utf-8")
        for name in isitl._declarations.FUNCTIONS:
            self.assertRegex(reference, rf"[ *]{name}\(")


if __name__ == "__main__":
    unittest.main(verbosity=2)
