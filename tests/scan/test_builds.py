"""Whole builds: the part's heat against fine finite volumes, the report, and checkpoints."""

import unittest
import warnings

import fine_volumes
import numpy as np
import scans
from program import ProgramTest
from scan_cases import BEAM, rectangle

import isitl

PART = "rectangle:1mm,0.6mm --hatch 0.1mm --layer 50um --layer-count 6 --lean 45deg"


def stack(layers=6, **values):
    return rectangle(layers=layers, thickness=5e-5, **values)


class Builds(ProgramTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        scans.train_with_preheat(cls.run_ok)
        cls.model = isitl.Model(cls.folder / "warm.h5")

    def scan(self, path, **options):
        return isitl.Scan(path, self.model, **{"power": 200, "speed": 1, "recoat": 0.05} | options)

    def assert_same(self, ours, theirs):
        for name in theirs:
            np.testing.assert_array_equal(ours[name], theirs[name], name)

    def test_the_preheat_is_that_of_fine_finite_volumes(self):
        """bench/builds.py has larger parts, on a finer mesh."""
        for name, boxes in {
            "block": fine_volumes.prism(8e-4, 8e-4, 20),
            "wall": fine_volumes.prism(5e-4, 1e-3, 20),
            "overhang": fine_volumes.prism(8e-4, 6e-4, 20, lean=1),
        }.items():
            path = fine_volumes.hatch(boxes, recoat=0.02, power=130)
            bottom = self.model.predict(power=130, speed=1, preheat=300).depth
            scan = self.scan(path, **fine_volumes.OPTIONS)
            steps, totals = scan.run(), scan.summary
            true = fine_volumes.preheat_rises(path, boxes, steps, bottom + 0 * steps["x"], 5e-5)
            errors = fine_volumes.errors(steps, true)
            print(f"{name}: mean {errors.mean():.1%}, {np.mean(errors < 0.1):.1%} within 10%")
            self.assertLess(errors.mean(), 0.05)
            self.assertGreater(np.mean(errors < 0.1), 0.9)
            self.assertGreater(fine_volumes.errors(scan.set(half_space=1).run(), true).mean(), 0.2)
            kept = (totals["stored_energy"] + totals["lost_energy"]) / totals["absorbed_energy"]
            self.assertAlmostEqual(kept, 1, delta=1e-3)
            self.assertGreater(totals["lost_energy"], 0.1 * totals["absorbed_energy"])

    def test_a_long_wait_is_the_decay_of_a_rod(self):
        """A tall pillar on a thin plate cools at the rate of its slowest mode."""
        pillar = rectangle(width=2e-3, height=2e-3, layers=100, thickness=1e-4, rotation=0).vectors
        delays = np.where(np.diff(pillar["z"], prepend=0) > 0, 0.01, np.nan)
        rises = []
        for wait in (6, 16):
            delays[np.argmax(pillar["z"] == pillar["z"][-1])] = wait
            path = isitl.Path().add(**{**pillar, "delay": delays})
            options = fine_volumes.OPTIONS | {"powder_conductivity": 0, "plate_thickness": 2e-4}
            scan = self.scan(path, **options, part_cell=2e-4, first_layer=99)
            rises.append(scan.report()["temperature"][0] - 300)
        rate = 5e-6 * (np.pi / 2 / 0.0101) ** 2
        self.assertAlmostEqual(np.log(rises[0] / rises[1]) / 10 / rate, 1, delta=0.03)

    def test_powder_and_a_cold_conductivity_change_the_cooling(self):
        def rise(**options):
            scan = self.scan(stack(40, height=2e-4), recoat=0.3, **options)
            return scan.report()["temperature"][-1] - 300

        mean = isitl.Simulation("316L", **BEAM).get("conductivity")
        self.assertLess(rise(), 0.95 * rise(powder_conductivity=0))
        self.assertGreater(rise(), 1.2 * rise(conductivity=mean))

    def test_conduction_feels_the_part_as_a_model_of_it_does(self):
        path, metal = stack(20, lean=0.7), fine_volumes.OPTIONS
        ours = self.scan(path, **metal, first_layer=19).run()
        scan = isitl.Scan(path, material="316L", **BEAM, **metal, recoat=0.05, first_layer=19)
        exact, cold = scan.run(), scan.set(half_space=1).run()
        self.assertGreater(exact["depth"].mean(), 1.08 * cold["depth"].mean())
        self.assertAlmostEqual(exact["depth"].mean() / ours["depth"].mean(), 1, delta=0.08)

    def test_the_report_is_that_of_the_steps(self):
        scan = self.scan(stack(lean=0.8))
        steps, layers, spots, maps = scan.run(), scan.layers, scan.hot_spots, scan.build_maps()
        for row in range(6):
            own = {name: column[steps["layer"] == row] for name, column in steps.items()}
            expected = {
                "steps": len(own["x"]),
                "start_time": own["time"][0],
                "highest_preheat": own["preheat"].max(),
                "hottest_x": own["x"][own["preheat"].argmax()],
                "mean_depth": own["depth"].mean(),
                "greatest_depth": own["depth"].max(),
            }
            np.testing.assert_allclose([layers[k][row] for k in expected], [*expected.values()])
            self.assertAlmostEqual(layers["temperature"][row], own["preheat"][0], delta=15)
        self.assertTrue((np.diff(layers["temperature"]) > 0).all())
        hottest = steps["preheat"].argmax()
        self.assertEqual(np.nanmax(maps["preheat"]), np.float32(steps["preheat"][hottest]))
        np.testing.assert_allclose(
            [spots[k][0] for k in "xyz"], [steps[k][hottest] for k in "xyz"], atol=8.1e-5
        )

    def test_a_layers_risks_follow_its_settings(self):
        dense, sparse = (
            self.scan(stack(2, hatch=h), thickness=2e-5).report() for h in (6e-5, 2e-4)
        )
        self.assertLess(dense["lack_of_fusion_risk"].max(), 0.01)
        self.assertGreater(sparse["lack_of_fusion_risk"].min(), 0.99)

    def test_results_do_not_depend_on_the_threads_or_the_chosen_layers(self):
        def run(threads, **options):
            path = stack(width=3e-3, context=isitl.Context(threads=threads))
            return self.scan(path, step=1e-5, **options).run()

        whole = run(1)
        self.assert_same(run(3), whole)
        chosen = (whole["layer"] >= 3) & (whole["layer"] <= 4)
        part = run(2, first_layer=3, last_layer=4)
        self.assert_same(part, {name: column[chosen] for name, column in whole.items()})

    def test_a_resumed_scan_gives_the_same_report(self):
        file, path = self.folder / "state", stack(12, lean=0.5)
        scan = self.scan(path)
        whole, maps, totals = scan.report(), scan.build_maps(), scan.summary
        self.scan(path, last_layer=6).report(file)
        half = file.read_bytes()
        for _ in range(2):
            scan = self.scan(path)
            with self.assertLogs("isitl") as logs:
                self.assert_same(scan.report(file), whole)
            self.assertIn("resuming", "".join(logs.output))
            self.assert_same(scan.build_maps(), maps)
            self.assert_same(scan.summary, totals)
        with self.assertRaisesRegex(isitl.DataError, "other settings"):
            self.scan(path, power=190).report(file)
        flipped = bytearray(half)
        flipped[len(half) // 2] ^= 1
        for damaged in (half[:20], half[:-1], flipped):
            file.write_bytes(damaged)
            with self.assertRaisesRegex(isitl.DataError, "damaged"):
                self.scan(path).report(file)

    def test_a_built_in_model_resumes_though_later_layers_have_other_powers(self):
        vectors, file = stack(4).vectors, self.folder / "built-in"
        path = isitl.Path().add(**{**vectors, "power": 150 + 5e5 * vectors["z"]})
        scan = isitl.Scan(path, isitl.Model("316L"), speed=1, spot=8e-5, recoat=0.05)
        whole = scan.report()
        scan.set(last_layer=1).report(file)
        self.assert_same(scan.set(last_layer=3).report(file), whole)

    def test_the_command_reports_draws_and_resumes(self):
        line = f"scan warm.h5 {PART} --power 200 --speed 1"
        found = self.result(f"{line} -o all.csv --report r.csv --build-maps b.vti --plot b.png")
        self.assertEqual(list(found["layers"][5]), list(self.rows("r.csv")[5]))
        self.assertEqual(len(found["layers"]), 6)
        preheat = self.result("info b.vti")["arrays"][2]["max"]
        self.assertAlmostEqual(preheat, found["hot_spots"][0]["preheat_K"], delta=0.01)
        self.assertIn("hot spot", self.run_ok(f"{line} --report r.csv").stdout)
        self.run_ok(f"{line} --layers 0:2 --checkpoint kept")
        self.assertIn("starts again", self.run_ok(f"{line} --layers 1:1 --checkpoint kept").stderr)
        notes = self.run_ok(f"{line} --layers 3:5 --checkpoint kept -o rest.csv").stderr
        self.assertIn("resuming after layer 2", notes)
        rest = [row for row in self.rows("all.csv") if int(row["layer"]) >= 3]
        self.assertEqual(self.rows("rest.csv"), rest)
        self.assertIn("starts again", self.run_ok(f"{line} --checkpoint kept -o all.csv").stderr)
        self.refused(f"{line} --checkpoint r.csv", 1, "holds other data")
        self.refused(f"{line} --half-space --plate 5mm", 2, "several layers")
        self.refused(f"{line.replace('1mm,', '50mm,')} --part-cell 50um", 1, "enlarge")


if __name__ == "__main__":
    warnings.simplefilter("ignore", isitl.DataWarning)
    unittest.main(verbosity=2, warnings=False)
