"""Built-in models, calibrate, check, map and solve: test_cli_process.py PROGRAM."""

import math
import unittest
from pathlib import Path

from program import ProgramTest

ROOT = Path(__file__).resolve().parents[2]
TRACK = "--power 200 --speed 800mm/s --spot 80um"
BUILD = "--spot 80um --layer 30um --hatch 90um"


class Process(ProgramTest):
    def test_the_readme_shows_what_the_program_prints(self):
        printed = self.run_ok(f"predict 316L {TRACK}").stdout
        self.assertIn(printed.split("\n\n")[0], (ROOT / "README.md").read_text())

    def test_names_and_the_default_of_no_powder(self):
        pool = self.result(f"predict Ti-6Al-4V {TRACK} --powder 0")
        self.assertEqual(self.result(f"predict ti64 {TRACK}"), pool)
        self.assertLess(pool["keyhole_depth_low_m"], pool["keyhole_depth_m"])
        self.write("rows.csv", "power,speed,spot (um)\n200,0.8,80\n")
        (row,) = self.result("predict Ti64 --table rows.csv")
        self.assertEqual(row["depth_m"], pool["depth_m"])
        self.refused(f"predict copper {TRACK}", 1, "316L, Ti-6Al-4V, IN625, IN718")
        self.refused("predict 316L --power 200 --speed 0.8", 2, "spot is missing")

    def test_a_file_comes_before_a_built_in_name_and_a_folder_does_not(self):
        (self.folder / "IN718").mkdir()
        self.assertEqual(self.result("info IN718")["material"], "IN718")
        self.write("625", "text")
        self.refused(f"predict 625 {TRACK}", 1, "HDF5")

    def test_built_in_models_state_their_credits_and_export(self):
        self.assertIn("CC BY 4.0", self.result("info 316L")["calibration"]["origin"])
        self.assertIn("not validated on a real camera", self.run_ok("info 316L-depth").stdout)
        self.run_ok("export IN625 -o blob.bin")
        self.assertEqual(*(self.result(f"predict {m} {TRACK}") for m in ("blob.bin", "IN625")))

    def test_a_built_in_depth_model_reads_an_unseen_simulation(self):
        line = "--material 316L --power 215 --speed 0.93 --spot 90um --duration 0.3ms"
        self.run_ok(f"simulate --physics fluid {line} --snapshots 3 -o unseen")
        self.run_ok("depth frames unseen/runs.csv -o frames.h5")
        self.assertIn("real camera", self.run_ok("depth predict 316L frames.h5 -o out.h5").stderr)
        score = self.result("depth evaluate 316L frames.h5")["melt"]
        depth = self.result("measure unseen/run0001-003.h5")["depth_m"]
        self.assertLess(score["footprint_mae_m"], depth / 7)

    def test_calibration_moves_a_prediction_and_may_replace_its_parent(self):
        before = self.result(f"predict 316L {TRACK}")
        widths = ((1.3 + 0.001 * i) * before["width_m"] for i in range(-4, 5))
        self.write(
            "t.csv", "power,speed,spot,width\n" + "".join(f"200,0.8,8e-5,{w}\n" for w in widths)
        )
        report = self.result("calibrate 316L t.csv -o mine.h5 --plot c.svg")
        self.assertAlmostEqual(report["width"]["error_before"], 0.3 / 1.3, 6)
        self.assertEqual(report["width"]["error_after"], report["width"]["error_before"])
        self.assertIn("Hofmann", report["origin"])
        self.run_ok("calibrate mine.h5 t.csv -o mine.h5")
        after = self.result(f"predict mine.h5 {TRACK}")
        self.assertAlmostEqual(after["width_m"] / before["width_m"], 1.3, delta=0.01)
        self.assertEqual(after["depth_m"], before["depth_m"])
        self.refused("calibrate 316L t.csv -o t.csv", 2, "also an input")
        self.refused("calibrate 316L t.csv", 2, "-o NEW.h5")

    def test_a_map_agrees_with_itself_and_with_predict(self):
        line = f"map 316L {BUILD} --power 100:300:5 --speed 400mm/s:1200mm/s:3"
        columns = self.result(line)
        self.assertRegex(
            self.run_ok(f"{line} -o map.csv --plot m.svg").stdout, r"100W \|[-.KF]FF\n"
        )
        self.assertEqual((self.folder / "m.svg").read_text().count("<image"), 7)
        rows = self.rows("map.csv")
        self.assertEqual([row["regime"] for row in rows], columns["regime"])
        self.assertEqual([float(row["power (W)"]) for row in rows], columns["inputs"]["power"])
        for key in ("depth_m", "width_low_m", "balling_risk", "build_rate_m3_per_s"):
            for row, value in zip(rows, columns[key], strict=True):
                self.assertTrue(math.isclose(float(row[key]), value, rel_tol=1e-4, abs_tol=1e-19))
        pool = self.result(f"predict 316L {TRACK} --powder 30um")
        self.assertAlmostEqual(columns["depth_m"][7] / pool["depth_m"], 1, 8)
        self.refused("map 316L", 2, "spot is missing")
        self.refused(f"map 316L {BUILD} --power 100:300:5000", 2, "1000")
        self.refused(f"map 316L {BUILD} -o map.png", 2, "--plot")

    def test_a_verdicts_change_mends_it(self):
        for line, regime in (
            (f"--power 90 --speed 1.2 {BUILD}", "lack_of_fusion"),
            (f"--power 200 --speed 0.25 {BUILD}", "keyholing"),
            (f"--power 600 --speed 1.5 {BUILD}", "balling"),
        ):
            verdict = self.result(f"check 316L {line}")
            self.assertEqual(verdict["regime"], regime)
            self.assertEqual(self.result(f"map 316L {line}")["regime"], [regime])
            change = self.run_ok(f"check 316L {line}").stdout.split("safe change: ")[1].split()
            words = line.split() + change
            options = dict(zip(words[::2], words[1::2], strict=True))
            mended = self.result("check 316L " + " ".join(map(" ".join, options.items())))
            self.assertEqual((mended["regime"], mended["change"]), ("safe", {}))

    def test_nothing_is_safe_without_a_layer(self):
        verdict = self.result(f"check 316L {TRACK}")
        self.assertEqual((verdict["regime"], verdict["lack_of_fusion_risk"]), ("marginal", None))
        self.assertEqual(self.result("map 316L --spot 80um --power 50:400:9")["shares"]["safe"], 0)
        self.refused("check 316L --power 200 --speed 1", 2, "spot is missing")
        self.refused(f"check 316L {TRACK} --hatch 90", 1, "give its unit")

    def test_a_hatchs_preheat_is_a_scans(self):
        for model, beam in ("316L", TRACK), ("Ti64", "--power 280 --speed 1.2 --spot 90um"):
            line = f"{beam} --hatch 100um --layer 30um"
            self.run_ok(f"scan {model} rectangle:5mm,5mm {line} --preheat 80C -o pools.csv")
            middle = [
                float(row["preheat_K"])
                for row in self.rows("pools.csv")
                if math.hypot(float(row["x_m"]) - 2.5e-3, float(row["y_m"]) - 2.5e-3) < 1.5e-4
            ]
            rise = self.result(f"check {model} {line}")["hatch_preheat_K"] - 353
            self.assertAlmostEqual(rise / (sum(middle) / len(middle) - 353), 1, delta=0.1)

    def test_a_table_gets_the_verdicts_of_its_rows(self):
        header = "Power [W],Speed [mm/s],Layer thickness [um],Hatch distance [mm]"
        self.write("sets.csv", f"{header}\n90,1200,30,0.09\n=1,800,30,0.09\n200,800,40,0.1\n")
        first, refused, last = self.result("check 316L --table sets.csv --spot 80um")
        self.assertEqual(first["regime"], "lack_of_fusion")
        self.assertIn("row 3", refused["error"])
        alone = self.result(f"check 316L {TRACK} --layer 40um --hatch 100um")
        self.assertAlmostEqual(last["lack_of_fusion_risk"], alone["lack_of_fusion_risk"], 8)
        self.run_ok("check 316L --table sets.csv --spot 80um -o out.csv")
        self.assertEqual(
            [r["regime"] for r in self.rows("out.csv")], ["lack_of_fusion", "", "safe"]
        )
        self.write("blank.csv", f"{header}\n200,800,30,\n200,800,30,0.09\n")
        self.assertIn("blank", self.result("check 316L --table blank.csv --spot 80um")[0]["error"])
        self.write("few.csv", "power,speed\n200,0.8\n")
        (row,) = self.result("check 316L --table few.csv --spot 80um --layer 40um --hatch 100um")
        self.assertAlmostEqual(row["lack_of_fusion_risk"], alone["lack_of_fusion_risk"], 8)

    def test_outcomes_move_the_boundaries_and_count_once(self):
        def check(model, speed):
            return self.result(f"check {model} --power 150 --speed {speed} {BUILD}")

        self.assertEqual(check("316L", 1.3)["regime"], "lack_of_fusion")
        self.assertEqual(check("316L", 0.5)["regime"], "safe")
        rows = "150,1.3,99.8,\n150,1.4,99.7,\n150,1.5,99.2,\n150,0.5,,keyhole pores\n"
        self.write("cubes.csv", "power,speed,relative density (%),outcome\n" + rows)
        self.assertEqual(self.result(f"calibrate 316L cubes.csv {BUILD} -o a.h5")["outcomes"], 3)
        self.assertEqual(check("a.h5", 1.3)["regime"], "safe")
        self.assertNotEqual(check("a.h5", 0.5)["regime"], "safe")
        self.assertEqual(check("a.h5", 1.3)["depth_m"], check("316L", 1.3)["depth_m"])
        again = self.run_ok(f"calibrate a.h5 cubes.csv {BUILD} -o b.h5")
        self.assertIn("already has 3 of these 3 outcomes", again.stderr)
        self.assertEqual(check("b.h5", 1.3), check("a.h5", 1.3))
        self.run_ok(f"map b.h5 {BUILD} --preheat 400 --plot b.svg")
        self.refused(
            "calibrate 316L cubes.csv --spot 80um --layer 30um -o c.h5", 1, "needs its hatch"
        )
        self.write("cubes.csv", "power,speed,outcome\n150,1,shiny\n")
        self.refused(f"calibrate 316L cubes.csv {BUILD} -o c.h5", 1, "'shiny'")
        self.write("cubes.csv", "power,speed,relative density\n150,1,7.95\n")
        self.refused(f"calibrate 316L cubes.csv {BUILD} -o c.h5", 1, "no relative density")

    def test_printed_settings_give_the_target_and_stay_safe(self):
        def solve(wanted):
            return self.run_ok(f"solve 316L {wanted}").stdout.split("\n")[0].split(": ")[1]

        pool = self.result(f"predict 316L {solve('--spot 80um --depth 90um --width 130um')}")
        self.assertAlmostEqual(pool["depth_m"] / 90e-6, 1, 2)
        rates = []
        for wanted in (BUILD, "--spot 80um --layer 30um", "--spot 80um --layer 20um:80um"):
            verdict = self.result(f"check 316L {solve(wanted)}")
            self.assertEqual(verdict["regime"], "safe")
            rates.append(verdict["build_rate_m3_per_s"])
        self.assertGreater(min(rates[1:]), 0.97 * rates[0])
        self.assertGreater(rates[2], rates[0])
        self.refused("solve 316L --spot 80um --depth 5mm", 1, "no settings")
        self.refused("solve 316L --spot 80um", 2, "layer")


if __name__ == "__main__":
    unittest.main(verbosity=2)
