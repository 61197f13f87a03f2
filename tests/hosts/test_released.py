"""Programs built against the released headers run with this library: test_released.py PROGRAM."""

import shutil
import subprocess
import sys
import tarfile
import unittest
from pathlib import Path

from program import PROGRAM, SWEEP, ProgramTest

ROOT = Path(__file__).resolve().parents[2]
STORED, LIBRARIES = ROOT / "tests/stored", Path(PROGRAM).parent / "lib"

# Fills rows that are sized by the released counts, with a guard value after each.
ROWS = """#include <isitl/isitl.h>
#include <stdio.h>
int main(int count, char **arguments) {
    isitl_context *context; isitl_model *model; isitl_planner *planner;
    isitl_depth_model *depth_model; isitl_depth *depth;
    double inputs[4], plan[ISITL_PLAN_RESULTS + 1], row[ISITL_DEPTH_RESULTS + 1];
    double scores[2 * ISITL_DEPTH_SCORES + 1];
    plan[ISITL_PLAN_RESULTS] = row[ISITL_DEPTH_RESULTS] = scores[2 * ISITL_DEPTH_SCORES] = 7;
    if (isitl_context_create(&context, NULL) || isitl_model_load(context, "316L", &model, NULL) ||
        isitl_planner_create(model, &planner, NULL) ||
        isitl_planner_set_range(planner, 2, 8e-5, 8e-5, NULL) ||
        isitl_planner_map(planner, 1, 1, inputs, plan, NULL) ||
        isitl_depth_model_load(context, "316L", &depth_model, NULL) ||
        isitl_depth_create(depth_model, NULL, &depth, NULL))
        return 1;
    isitl_depth_results(depth, row);
    isitl_depth_model_test_scores(depth_model, scores);
    printf("%g %g %g %d", plan[ISITL_PLAN_RESULTS], row[ISITL_DEPTH_RESULTS],
           scores[2 * ISITL_DEPTH_SCORES], row[ISITL_RESULT_FLAGS] == ISITL_REFUSED);
}
"""


class Released(ProgramTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        with tarfile.open(STORED / "sources-0.1.0.tar.gz") as archive:
            for member in filter(tarfile.TarInfo.isfile, archive):
                path = cls.folder / member.name
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(archive.extractfile(member).read())

    def run_source(self, source, *arguments):
        link = [f"-L{LIBRARIES}", f"-Wl,-rpath,{LIBRARIES}", "-lisitl", "-lm"]
        subprocess.check_call(
            ["cc", "-O1", "-Iinclude", source, *link, "-o", "old"], cwd=self.folder
        )
        return subprocess.check_output(["./old", *arguments], cwd=self.folder, text=True)

    def test_the_released_examples(self):
        self.run_ok(f"{SWEEP} --power 100:140:3 --speed 0.6:0.8:3 -o runs")
        self.run_ok("train runs/runs.csv -o model.h5 --effort 0.1")
        printed = self.run_source("examples/finite_volume.c", "model.h5")
        self.assertIn("differs from the full solve", printed)
        self.assertIn("products", self.run_source("examples/host_backend.c", "model.h5"))
        self.assertIn(" um", self.run_source("examples/from_memory.c"))

    def test_a_released_camera_loop_with_a_released_model(self):
        files = [STORED / "depth-model-1.h5", STORED / "frames.h5"]
        lines = self.run_source("examples/camera_loop.c", *files).splitlines()
        self.assertAlmostEqual(float(lines[3].removesuffix(" um")), 24.4, delta=0.3)

    def test_rows_of_results_have_not_grown(self):
        self.write("rows.c", ROWS)
        self.assertEqual(self.run_source("rows.c"), "7 7 7 1")

    def check_constants(self, include, frozen, *options):
        command = [sys.executable, ROOT / ".ci/constants.py", *options, include, frozen]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    def test_every_released_constant_has_its_value(self):
        self.write("list.txt", "")
        frozen = self.folder / "list.txt"
        for include in (self.folder / "include", ROOT / "include"):
            done = self.check_constants(include, frozen, "--update")
            self.assertEqual(done.returncode, 0, done.stderr)
            self.assertIn("ISITL_UNFAMILIAR 8\n", frozen.read_text())

    def test_the_abi_check_sees_a_changed_count_flag_or_macro(self):
        for header, name, old, new in (
            ("planner.h", "ISITL_PLAN_RESULTS", " = 19", " = 20"),
            ("depth.h", "ISITL_UNFAMILIAR", " = 8", " = 32"),
            ("backend.h", "ISITL_BACKEND_VERSION", " 1", " 2"),
        ):
            include = shutil.copytree(ROOT / "include", self.folder / name)
            path = include / "isitl" / header
            path.write_text(path.read_text().replace(name + old, name + new))
            done = self.check_constants(include, ROOT / "abi/constants.txt")
            self.assertEqual(done.returncode, 1)
            self.assertIn(
                f"{name} was {old.split()[-1]}, and is now {new.split()[-1]}", done.stderr
            )


if __name__ == "__main__":
    unittest.main(verbosity=2)
