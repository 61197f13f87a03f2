"""isitl depth, as a user runs it: test_cli_depth.py PROGRAM."""

import csv
import json
import math
import struct
import subprocess
import unittest

from program import PROGRAM, SWEEP, ProgramTest

WINDOW = "--side 32 --pixel 10um"
STREAM = "depth stream m.h5 --size 32,32 --pixel 10um"


class Depth(ProgramTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.run_ok(f"{SWEEP} --power 60:130:6 --speed 500mm/s:900mm/s:4 -o runs")
        cls.run_ok(f"{SWEEP} --power 81:109:3 --speed 720mm/s -o unseen")
        cls.run_ok(f"depth frames runs/runs.csv -o f.h5 {WINDOW}")
        cls.run_ok(f"depth frames unseen/runs.csv -o unseen.h5 {WINDOW}")
        cls.summary = cls.run_ok("depth train f.h5 -o m.h5 --effort 0.6").stdout

    def stream(self, options, data):
        command = [PROGRAM, *f"{STREAM} {options}".split()]
        return subprocess.run(
            command, cwd=self.folder, input=data, capture_output=True, check=False
        )

    def test_a_prediction_matches_an_unseen_simulation(self):
        predicted = self.result("depth predict m.h5 unseen.h5 -o out.h5")
        self.assertEqual(predicted["flag_counts"]["unfamiliar"], 0)
        for run, frame in enumerate(predicted["frames"], 1):
            measured = self.result(f"measure unseen/run000{run}.h5")
            self.assertAlmostEqual(frame["depth_m"] / measured["depth_m"], 1, delta=0.06)
            self.assertAlmostEqual(frame["width_m"] / measured["width_m"], 1, delta=0.2)
            self.assertLess(frame["keyhole_depth_m"], 1e-6)

        cut = [frame["length_is_lower_bound"] for frame in predicted["frames"]]
        self.assertEqual(cut[::2], [False, True])  # of pools that are 157 and 206 um long
        self.assertEqual(self.result("info out.h5")["kind"], "depths")
        self.assertLess(self.result("depth evaluate m.h5 unseen.h5")["melt"]["mae_m"], 4e-7)

    def test_the_summary_and_info_agree(self):
        self.assertEqual(self.run_ok("info m.h5").stdout, self.summary)
        self.assertIn("24 frames of 24 runs", self.summary)
        self.assertAlmostEqual(self.result("info m.h5")["melting_point_K"], 1658, delta=30)
        self.assertEqual(self.result("info f.h5")["frames"], 24)

    def test_a_table_and_a_surface(self):
        self.run_ok("depth predict m.h5 unseen.h5 -o out.csv")
        frames = self.result("depth predict m.h5 unseen.h5")["frames"]
        for row, frame in zip(self.rows("out.csv"), frames, strict=True):
            self.assertAlmostEqual(float(row["depth (um)"]), 1e6 * frame["depth_m"], delta=0.0051)
            self.assertEqual("length" in row["flags"], frame["length_is_lower_bound"])
        self.run_ok("depth predict m.h5 unseen.h5 -o pool.obj --frame 1")
        lines = (self.folder / "pool.obj").read_text().splitlines()
        lowest = min(float(line.split()[3]) for line in lines if line.startswith("v "))
        self.assertAlmostEqual(-lowest / frames[1]["depth_m"], 1, places=5)

    def test_other_pixels_give_the_same_depth(self):
        self.run_ok("depth frames unseen/runs.csv -o fine.h5 --side 100 --pixel 3.3um")
        fine, usual = (self.result(f"depth predict m.h5 {f}.h5") for f in ("fine", "unseen"))
        for a, b in zip(fine["frames"], usual["frames"], strict=True):
            self.assertAlmostEqual(a["depth_m"] / b["depth_m"], 1, delta=0.03)

    def test_calibration_moves_the_depths(self):
        before = [f["depth_m"] for f in self.result("depth predict m.h5 unseen.h5")["frames"]]
        rows = (f"{p},720,{1.5e6 * d}\n" for p, d in zip((81, 95, 109), before, strict=True))
        self.write("tracks.csv", "power (W),speed (mm/s),depth (um)\n" + "".join(rows))
        found = self.result("depth calibrate m.h5 unseen.h5 tracks.csv -o c.h5")["calibration"]
        self.assertAlmostEqual(found["error_before"], 1 / 3, places=4)
        self.assertLess(found["error_after"], 0.02)
        after = self.result("depth predict c.h5 unseen.h5")["frames"]
        self.assertAlmostEqual(after[1]["depth_m"] / before[1], 1.5, delta=0.02)

    def test_a_stream_of_counts(self):
        """A rough pool, a dark frame, and one that is too bright to be a pool."""
        pool = [
            int(2400 * math.exp(-(((x - 14) / (16 if x < 14 else 5)) ** 2) - ((y - 15.5) / 5) ** 2))
            for y in range(32)
            for x in range(32)
        ]
        data = struct.pack("3072H", *pool, *[0] * 1024, *[4000] * 1024)
        self.write("counts.csv", "counts,temperature (K)\n0,300\n4000,6300\n")
        done = self.stream("--type uint16 --table counts.csv", data)
        rows = list(csv.DictReader(done.stdout.decode().splitlines()))
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertGreater(float(rows[0]["depth (um)"]), 10)
        self.assertEqual((rows[1]["depth (um)"], rows[1]["flags"]), ("0.00", "no_pool"))
        self.assertEqual((rows[2]["depth (um)"], rows[2]["flags"]), ("", "unfamiliar refused"))
        self.assertIn(b"frame 2", done.stderr)

        done = self.stream("--type uint16 --json", data[:2148])
        self.assertIs(json.loads(done.stdout)["refused"], True)
        self.assertEqual(done.returncode, 1)
        self.assertIn(b"raw counts", done.stderr)
        self.assertIn(b"100 of its 2048 bytes", done.stderr)

    def test_a_stream_takes_each_frames_beam_and_settings(self):
        def frame(column, power):
            pool = (
                300
                + 3600
                * math.exp(
                    -(((x - column + 1.5) / (16 if x < column - 1.5 else 5)) ** 2)
                    - ((y - 15.5) / 5) ** 2
                )
                for y in range(32)
                for x in range(32)
            )
            return struct.pack("<3d1024f", column, 15.5, power, *pool)

        options = "--header beam_column,beam_row,power --speed 1 --field-model 316L --json"
        done = self.stream(options, frame(14, 60) + frame(18, 900) + frame(40, 60))
        first, second, third = map(json.loads, done.stdout.splitlines())
        self.assertEqual((first["beam_column"], second["beam_column"]), (14, 18))
        self.assertGreater(second["expected_depth_m"], 10 * first["expected_depth_m"])
        self.assertTrue(second["contradicts_settings"] and third["refused"])
        self.assertTrue(first["depth_low_m"] < first["depth_m"] < first["depth_high_m"])
        self.assertIn(b"outside the frame", done.stderr)
        self.refused(f"{STREAM} --header beam_column", 2, "both")
        self.refused(f"{STREAM} --power 100", 2, "--field-model")

    def test_a_materials_model_uses_the_settings_unless_told_not_to(self):
        expected = [
            self.result(f"depth predict IN718 unseen.h5 {options}")["frames"][0]["expected_depth_m"]
            for options in ("", "--power 200", "--ignore-settings")
        ]
        self.assertGreater(expected[1], 2 * expected[0])
        self.assertIsNone(expected[2])

    def test_the_papers_network_and_fine_tuning(self):
        quick = "--effort 0.005 --validate unseen.h5"
        paper = self.result(f"depth train f.h5 -o p.h5 --arch paper {quick}")
        self.assertEqual((paper["kernels"], paper["channels"]), ([5, 5], [32, 32]))
        tuned = self.result(f"depth train f.h5 -o t.h5 --from m.h5 {quick}")
        self.assertLess(tuned["test_error"]["melt"]["mae_m"], 4e-7)
        self.assertEqual(tuned["test_error"]["frames"], 3)

    def test_mistakes_are_named(self):
        self.refused("depth", 2, "depth train")
        self.refused("depth guess", 2, "no command 'depth guess'")
        self.refused("depth train f.h5", 2, "-o MODEL.h5")
        self.refused("depth train f.h5 -o x.h5 --arch wide", 2, "compact or paper")
        self.refused("depth train f.h5 -o x.h5 --search 3", 2, "only the paper")
        self.refused("depth train f.h5 -o unseen.h5", 1, "other data")
        self.refused("depth predict m.h5 f.h5 -o f.h5", 2, "also an input")
        self.refused("depth predict m.h5 f.h5 --pixel 5.6", 1, "metres")
        self.refused("depth predict m.h5 f.h5 --beam 50,3", 1, "outside the frame")
        self.refused("depth predict m.h5 f.h5 --pixel 40um -o x.h5", 1, "every frame is refused")
        self.refused("depth predict m.h5 runs/run0001.h5", 1, "surface_temperature")
        self.refused("predict m.h5 --power 100", 1, "thermal images")
        self.assertFalse((self.folder / "x.h5").exists())


if __name__ == "__main__":
    unittest.main(verbosity=2)
