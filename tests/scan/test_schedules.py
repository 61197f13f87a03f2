"""Power schedules: by the scan, by the command, and by a controller with no heap."""

import subprocess
import unittest
import warnings
from pathlib import Path

import fine_volumes
import numpy as np
import scans
from program import PROGRAM, ProgramTest
from scan_cases import BEAM, METAL, TURNS, rectangle

import isitl

ROOT = Path(__file__).resolve().parents[2]


def strokes(path):
    """The ends of each run of pieces that are marked in one line with the beam left on."""
    v = path.vectors
    starts = np.flatnonzero(np.hypot(v["x0"] - np.roll(v["x1"], 1), v["y0"] - np.roll(v["y1"], 1)))
    ends = np.roll(starts, -1) - 1
    return np.array([v["x0"][starts], v["y0"][starts], v["x1"][ends], v["y1"][ends], v["z"][ends]])


class Schedules(ProgramTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        scans.train_with_preheat(cls.run_ok, "60:240:4")
        cls.model = isitl.Model(cls.folder / "warm.h5")
        cls.triangle = fine_volumes.triangle(3e-3, 3e-3)

    def scan(self, path, **options):
        return isitl.Scan(path, self.model, **options)

    def judge(self, path, **options):
        scan = self.scan(path, **options, map_layer=len(path.layers) - 1, thickness=2.5e-5)
        scan.run()
        return scan.summary

    def test_a_schedule_steadies_the_depth_of_a_triangle_and_an_overhang(self):
        overhang = fine_volumes.hatch(fine_volumes.prism(2e-3, 2e-3, 20, lean=1), recoat=0.2)
        for path in (self.triangle, overhang):
            scan = self.scan(path)
            scheduled, totals = scan.schedule(), scan.schedule_summary
            before, after = self.judge(path), self.judge(scheduled)
            cut = 1 - after["depth_deviation"] / before["depth_deviation"]
            print(
                f"the deviation is cut by {cut:.0%}",
                before["unfused_volume"],
                after["unfused_volume"],
            )
            self.assertLessEqual(after["unfused_volume"], before["unfused_volume"])
            self.assertGreater(cut, 0.7)
            self.assertAlmostEqual(after["mean_depth"] / totals["target_depth"], 1, delta=0.05)
            self.assertLessEqual(totals["added_time"], 0.1 * totals["scanning_time"])
            self.assertAlmostEqual(scheduled.duration - path.duration, totals["added_time"])
            np.testing.assert_array_equal(strokes(scheduled), strokes(path))
            self.assertAlmostEqual(scheduled.marked_length, path.marked_length)

    def test_the_default_depth_is_that_of_a_plain_hatch(self):
        scan = self.scan(rectangle(width=5e-3, height=1.1e-3), power=200, speed=1)
        steps = scan.run()
        scan.schedule()
        middle = steps["depth"][steps["vector"] == 10][50]
        self.assertAlmostEqual(scan.schedule_summary["target_depth"] / middle, 1, delta=0.003)

    def test_the_machines_limits_hold(self):
        limits = {"min_power": 175, "max_power": 205, "max_power_change": 12, "power_resolution": 5}
        scan = self.scan(self.triangle, **limits, shortest_piece=3e-4, extra_time=0, depth=5.2e-5)
        with self.assertWarnsRegex(isitl.DataWarning, "stays too deep"):
            v = scan.schedule().vectors
        self.assertEqual(set(v["power"]) - set(range(175, 206, 5)), set())
        self.assertEqual((v["power"].min(), abs(np.diff(v["power"])).max()), (175, 10))
        is_split = (v["delay"] == 0) | (np.roll(v["delay"], -1) == 0)
        self.assertGreater(abs(v["x1"] - v["x0"])[is_split][1:-1].min(), 2.999e-4)
        self.assertEqual(scan.schedule_summary["waits"], 0)
        with self.assertRaisesRegex(isitl.Error, "leave no power"):
            scan.set(min_power=210).schedule()

    def test_waits_do_what_power_cannot(self):
        def schedule(extra_time):
            scan = self.scan(self.triangle, min_power=195, extra_time=extra_time)
            return self.judge(scan.schedule())["depth_deviation"], scan.schedule_summary

        (hurried, _), (patient, totals) = schedule(0), schedule(0.3)
        self.assertLess(patient, 0.7 * hurried)
        self.assertTrue(0 < totals["added_time"] <= 0.3 * totals["scanning_time"])

    def test_other_layers_and_exposures_keep_their_powers(self):
        path = rectangle(layers=3, thickness=5e-5)
        v = self.scan(path, power=200, speed=1, first_layer=1, last_layer=1).schedule().vectors
        self.assertEqual(set(v["power"][v["z"] != 5e-5]), {200})
        self.assertLess(v["power"].min(), 180)
        v = self.scan(isitl.Path().add(**TURNS), speed=1).schedule().vectors
        self.assertEqual((v["power"][-1], v["exposure"][-1]), (120, 1.5e-4))
        with self.assertRaisesRegex(isitl.Error, "needs a model"):
            isitl.Scan(path, material="316L", **BEAM).schedule()

    def test_the_command_writes_each_format_and_no_input(self):
        rectangle(layers=2, thickness=5e-5).save(self.folder / "part.cli")
        line = "schedule warm.h5 part.cli --power 200 --speed 1"
        found = self.result(f"{line} --extra-time 0 -o new.csv")
        table = isitl.Path(self.folder / "new.csv").vectors
        self.assertEqual((found["vectors"], found["pieces"]), (18, len(table["z"])))
        for name, options, watts in [
            ("new.cli", "", 1),
            ("thesis.txt", "--format 3dthesis --extra-time 0", 200),
            ("foam.txt", "--format additivefoam --extra-time 0", 1),
        ]:
            self.assertIn("within 5%", self.run_ok(f"{line} -o {name} {options}").stdout)
            v = isitl.Path(self.folder / name).vectors
            np.testing.assert_allclose(watts * v["power"], table["power"], 1e-9)
            for key in ("x0", "y0", "x1", "y1", "z", "speed", *["delay"] * bool(options)):
                np.testing.assert_allclose(v[key], table[key], 1e-9, 1e-12, err_msg=name)
        self.run_ok("schedule warm.h5 thesis.txt --power 200 -o again.txt")
        self.assertEqual(isitl.Path(self.folder / "again.txt").format, "3DThesis")
        self.write("mine.csv", scans.TABLE)
        self.refused(f"{line} -o part.cli", 2, "also an input")
        self.refused(f"{line} -o mine.csv", 1, "holds other data")
        self.refused(f"{line} -o new.txt", 2, "--format")
        self.refused(f"{line} -o new.cli --extra-time 5%", 2, "hold delays")
        self.refused(f"{line} -o new.csv --depth 50", 1, "give its unit")
        self.refused(line, 2, "-o NEW_PATH is required")

    def test_the_stepper_has_the_schedules_rule(self):
        scan = self.scan(self.triangle, **METAL, depth=5.2e-5, shortest_piece=1.6e-3, extra_time=0)
        scheduled, stepper = scan.schedule().vectors, isitl.Stepper(self.model, **METAL)
        for row in zip(*scheduled.values(), strict=True):
            vector = dict(zip(scheduled, row, strict=True))
            power = stepper.choose_power(5.2e-5, **vector | {"power": 200})
            self.assertAlmostEqual(power / vector["power"], 1, delta=0.05)
            stepper.add(**vector)

    def test_the_controller_lowers_the_power_toward_the_tip(self):
        self.run_ok("export warm.h5 -o warm.c --name warm")
        sources = [ROOT / "examples/firmware/controller.c", "warm.c"]
        library = Path(PROGRAM).parent / "lib/libisitl-runtime.a"
        build = ["cc", f"-I{ROOT}/include", *sources, library, "-lm", "-o", "controller"]
        subprocess.run(build, cwd=self.folder, check=True)
        done = subprocess.run(
            self.folder / "controller", capture_output=True, text=True, check=True
        )
        powers = [int(line.split()[1]) for line in done.stdout.splitlines()]
        self.assertEqual((len(powers), powers[:18]), (20, sorted(powers[:18], reverse=True)))
        self.assertTrue(powers[0] > 200 > 170 > powers[-1], powers)


if __name__ == "__main__":
    warnings.simplefilter("ignore", isitl.DataWarning)
    unittest.main(verbosity=2, warnings=False)
