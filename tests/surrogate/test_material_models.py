"""A material as the MODEL of each command: test_material_models.py PROGRAM."""

import json
import unittest
from pathlib import Path

from program import SIZES, ProgramTest

MATERIALS = Path(__file__).parents[2] / "data" / "materials"
TRACK = "--power 250 --speed 0.9 --spot 80um"


class MaterialModels(ProgramTest):
    def alloy(self, estimate=False, **changes):
        """A file of IN718's properties, with these values changed, or with None taken out."""
        alloy = json.loads((MATERIALS / "in718.json").read_text()) | {"name": "Mine", "aliases": []}
        for key, entry in alloy.items():
            if isinstance(entry, dict):
                entry.update(estimate=estimate, value=changes.get(key, entry["value"]))
        kept = {key: entry for key, entry in alloy.items() if changes.get(key, 0) is not None}
        self.write("mine.json", json.dumps(kept))
        return "mine.json"

    def test_properties_alone_give_a_pool(self):
        pool = self.result(f"predict {self.alloy(viscosity=0.006)} {TRACK}")
        # IN718's own measurements correct its model, and no other alloy's.
        simulated, twin = (
            self.result(f"predict {name} {TRACK} --as-simulated") for name in ("mine.json", "IN718")
        )
        for size in SIZES:
            self.assertAlmostEqual(simulated[size] / twin[size], 1, delta=0.05)
            self.assertAlmostEqual(pool[size] / twin[size], 1, delta=0.3)
        self.assertEqual(pool["intervals_for"], "new_laboratory")
        self.assertFalse(pool["extrapolated"])
        self.assertTrue(0.4 * 250 < pool["absorbed_power_W"] < 0.9 * 250)

    def test_twin_alloys_have_like_pools(self):
        depths = [
            self.result(f"predict {name} --power 195 --speed 0.8 --spot 80um")["depth_m"]
            for name in ("IN625", "IN718")
        ]
        self.assertAlmostEqual(depths[0] / depths[1], 1, delta=0.15)

    def test_estimates_widen_the_intervals(self):
        sure, unsure = (
            self.result(f"predict {self.alloy(estimate)} {TRACK}") for estimate in (False, True)
        )
        self.assertEqual(sure["depth_m"], unsure["depth_m"])
        self.assertGreater(unsure["depth_high_m"], sure["depth_high_m"])

    def test_unfamiliar_properties_are_named(self):
        done = self.run_ok(f"predict {self.alloy(liquidus=1710)} {TRACK} --json")
        self.assertIn("liquidus", done.stderr)
        self.assertTrue(json.loads(done.stdout)["extrapolated"])
        self.refused(f"predict {self.alloy(liquidus=2200)} {TRACK}", 1, "liquidus", "far outside")
        self.refused(f"predict {self.alloy(boiling_point=None)} {TRACK}", 1, "boiling_point")

    def test_green_light_melts_copper(self):
        line = "predict CuCrZr --power 400 --speed 0.6 --spot 100um"
        green, infrared = self.result(f"{line} --wavelength 515nm"), self.result(line)
        self.assertGreater(green["depth_m"], infrared["depth_m"] + 30e-6)
        self.run_ok("export CuCrZr --wavelength 515nm -o green.bin")
        exported = self.result(line.replace("CuCrZr", "green.bin"))
        self.assertEqual(exported["depth_m"], green["depth_m"])
        self.refused(f"predict green.bin {TRACK} --wavelength 1070nm", 1, "515 nm")

    def test_other_beams_are_refused(self):
        self.refused(f"predict 316L {TRACK} --beam top-hat", 2, "top-hat", "Gaussian")
        self.write("ring.csv", "power (W),speed (m/s),spot (um),ring_width\n200,1,80,0.2\n")
        self.refused("predict 316L --table ring.csv", 1, "ring_width", "Gaussian")

    def test_every_interval_says_what_it_is_for(self):
        self.assertIn("new machine", self.run_ok(f"predict 316L {TRACK}").stdout)
        self.assertIn("new machine", self.run_ok("solve 316L --spot 80um --depth 80um").stdout)
        self.assertIn("solver", self.run_ok(f"predict 316L {TRACK} --as-simulated").stdout)

    def test_preheat_comes_from_an_option_or_a_column(self):
        hot = self.result(f"predict 316L {TRACK} --preheat 500C")
        self.write("t.csv", "power (W),speed (m/s),spot (um),preheat (C)\n250,0.9,80,500\n")
        self.run_ok("predict 316L --table t.csv -o out.csv")
        (row,) = self.rows("out.csv")
        self.assertAlmostEqual(float(row["depth_m"]) / hot["depth_m"], 1, places=5)
        self.assertEqual(float(row["preheat (K)"]), 773.15)
        point = self.result(f"map 316L {TRACK} --preheat 500C")
        self.assertAlmostEqual(point["depth_m"][0] / hot["depth_m"], 1, places=5)

    def test_a_saved_field_is_whole_and_points_are_only_if_asked(self):
        self.run_ok(f"predict 316L {TRACK} --cell 20um -o field.csv")
        metal = [row for row in self.rows("field.csv") if row["region"] != "gas"]
        temperatures = [float(row["temperature (K)"]) for row in metal]
        self.assertTrue(300 <= min(temperatures) < 400 and max(temperatures) > 2000)
        self.write("p.csv", "x,y,z\n0,0,-0.01\n")
        line = f"predict 316L {TRACK} --at p.csv"
        self.assertIsNone(self.result(line)["points"][0]["temperature"])
        self.assertEqual(self.result(f"{line} --whole")["points"][0]["temperature"], 300)

    def test_the_front_is_a_table_and_a_picture(self):
        self.run_ok(f"predict 316L {TRACK} --solidification front.csv --plot front.svg")
        rows = [{key: float(value) for key, value in row.items()} for row in self.rows("front.csv")]
        self.assertGreater(len(rows), 200)
        for row in rows:
            cooling = row["gradient_K_per_m"] * row["growth_rate_m_per_s"]
            self.assertAlmostEqual(cooling / row["cooling_rate_K_per_s"], 1, places=3)
            self.assertLessEqual(row["growth_rate_m_per_s"], 0.9001)
        self.assertIn("<svg", (self.folder / "front.svg").read_text())

    def test_it_transfers_to_runs_that_vary_fewer_settings(self):
        sweep = "simulate --material 316L --spot 80um"
        self.run_ok(f"{sweep} --power 120:220:3 --speed 0.7:1.3:3 -o runs")
        self.run_ok("transfer 316L runs/runs.csv --effort 0.02 -o own.h5")
        (true,) = self.result(f"{sweep} --power 190 --speed 0.85 -o unseen")["snapshots"]
        pool = self.result("predict own.h5 --power 190 --speed 0.85")
        self.assertAlmostEqual(
            pool["depth_m"] / self.result(f"measure {true['file']}")["depth_m"], 1, delta=0.05
        )

    def test_a_scan_needs_no_more_than_the_material(self):
        self.write("path.csv", "x0 (mm),y0 (mm),x1 (mm),y1 (mm)\n0,0,1,0\n1,0.1,0,0.1\n")
        self.run_ok(f"export {self.alloy()} -o mine.bin")
        depths = []
        for model in "mine.json", "mine.bin":
            self.run_ok(f"scan {model} path.csv {TRACK} -o pools.csv")
            middle = [row for row in self.rows("pools.csv") if float(row["x_m"]) == 0.0005]
            depths.append([float(row["depth_m"]) for row in middle])
        self.assertGreater(depths[0][1], 1.05 * depths[0][0])
        self.assertAlmostEqual(depths[1][1] / depths[0][1], 1, delta=0.03)


if __name__ == "__main__":
    unittest.main()
