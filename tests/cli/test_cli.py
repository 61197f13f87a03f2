"""The isitl program, as a user runs it: test_cli.py PROGRAM."""

import json
import unittest

from program import SIZES, SWEEP, ProgramTest

SETTINGS = "--power 131 --speed 720mm/s"


class Program(ProgramTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.run_ok(f"{SWEEP} --power 100:160:4 --speed 600mm/s:900mm/s:4 -o runs")
        cls.run_ok(f"{SWEEP} {SETTINGS} -o unseen")
        cls.summary = cls.run_ok(
            "train runs/runs.csv -o m.h5 --effort 0.1 --save-dataset d.h5"
        ).stdout

    def test_shares_of_a_sweep_make_the_whole(self):
        sweep = f"{SWEEP} --power 100:160:3 --speed 900mm/s -o parts"
        self.assertIs(self.result(f"{sweep} --share 1/2")["complete"], False)
        self.assertEqual(
            {path.name for path in (self.folder / "parts").iterdir()},
            {"run0002.h5", "runs.csv.pending"},
        )
        self.refused(f"{sweep.replace('160', '170')} --share 0/2", 1, "another sweep")
        self.refused(f"{sweep} --share 2/2", 2, "INDEX/COUNT")
        self.assertIs(self.result(f"{sweep} --share 0/2")["complete"], True)
        self.assertEqual(len(self.rows("parts/runs.csv")), 3)
        self.assertFalse((self.folder / "parts/runs.csv.pending").exists())

    def test_a_sample_of_a_sweep_is_even_and_has_no_repeats(self):
        line = f"{SWEEP} --power 100:130:4 --speed 0.6,0.8,1 --cell 15um"
        self.run_ok(f"{line} --runs 8 -o sample")
        pairs = [(row["power (W)"], row["speed (m/s)"]) for row in self.rows("sample/runs.csv")]
        self.assertEqual(len(set(pairs)), 8)
        self.assertEqual([len(set(values)) for values in zip(*pairs, strict=True)], [4, 3])
        self.refused(f"{line} --runs 13 -o sample", 2, "--runs", "12")

    def test_a_sweep_resumes_in_a_folder_with_its_materials_name(self):
        line = f"{SWEEP} --power 100 --speed 1 -o 316L"
        self.assertEqual([self.result(line)["resumed_runs"] for _ in range(2)], [0, 1])

    def test_a_prediction_matches_an_unseen_simulation(self):
        predicted = self.result(f"predict m.h5 {SETTINGS} --spot 70um")
        measured = self.result("measure unseen/run0001.h5")
        self.assertIs(predicted["extrapolated"], False)
        for size in SIZES:
            self.assertAlmostEqual(predicted[size] / measured[size], 1, delta=0.001)
        temperatures = [level["temperature_K"] for level in predicted["levels"]]
        self.assertEqual(temperatures, sorted(temperatures))
        melt = predicted["levels"][temperatures.index(1658)]
        self.assertEqual([melt[size] for size in SIZES], [predicted[size] for size in SIZES])
        self.assertAlmostEqual(predicted["tail"]["growth_rate_m_per_s"], 0.72, delta=0.02)

    def test_evaluate_shows_the_baseline(self):
        scores = self.result("evaluate m.h5 unseen/runs.csv")
        self.assertLess(scores["nrmse"], 0.003)
        self.assertGreater(scores["nearest_run"]["nrmse"], 0.03)
        self.assertIn("nearest run", self.run_ok("evaluate m.h5 unseen/runs.csv").stdout)
        self.assertIn("flatter", self.run_ok("evaluate m.h5 runs/runs.csv").stderr)

    def test_points_keep_their_order_and_get_a_region(self):
        self.write("at.csv", "x (um),y (um),z (um)\n-170,0,-5\n0,0,-1\n500,0,0\n0,0,9\n")
        self.run_ok(f"predict m.h5 {SETTINGS} --at at.csv -o out.csv")
        rows = self.rows("out.csv")
        self.assertEqual(list(rows[0]), ["x", "y", "z", "temperature", "region"])
        self.assertEqual([row["region"] for row in rows], ["inside", "hotter", "colder", "gas"])
        self.assertEqual([row["temperature"] for row in rows[1:]], ["nan"] * 3)
        self.assertEqual(float(rows[0]["x"]), -170e-6)
        self.refused(f"predict m.h5 {SETTINGS} --at at.csv -o at.csv", 2, "also an input")
        self.write("at.csv", "x,y,z\n-170,0,-5\n")
        self.refused(f"predict m.h5 {SETTINGS} --at at.csv", 1, "give their unit")

    def test_a_table_reports_each_row(self):
        self.write("s.csv", "power,speed (mm/s)\n120,700\n900,700\n170,700\n=1+1,700\n")
        rows = self.result("predict m.h5 --table s.csv -o sizes.csv")
        self.assertEqual([row.get("extrapolated") for row in rows], [False, None, True, None])
        self.assertIn("far outside", rows[1]["error"])
        written = self.rows("sizes.csv")
        self.assertAlmostEqual(float(written[2]["depth_m"]), rows[2]["depth_m"], delta=1e-10)
        self.assertEqual([bool(row["error"]) for row in written], [False, True, False, True])

    def test_the_field_and_the_isotherms_are_written(self):
        predicted = self.result(f"predict m.h5 {SETTINGS} --clamp --cell 1um -o field.h5")
        measured = self.result("measure field.h5")
        self.assertAlmostEqual(measured["depth_m"] / predicted["depth_m"], 1, delta=0.002)
        self.run_ok(f"predict m.h5 {SETTINGS} -o pool.obj")
        self.assertIn("o 1658K\nv ", (self.folder / "pool.obj").read_text())

    def test_time_is_an_input(self):
        self.run_ok(f"{SWEEP} --power 100:160:4 --speed 0.7 --duration 200us --snapshots 5 -o t")
        times = [float(row["time (s)"]) for row in self.rows("t/runs.csv")]
        self.assertEqual(times[:6], [4e-5, 8e-5, 1.2e-4, 1.6e-4, 2e-4, 4e-5])
        model = self.result("train t/runs.csv -o t.h5 --effort 0.05")
        self.assertEqual([entry["name"] for entry in model["inputs"]], ["power", "time"])
        self.assertEqual(model["runs"], 4)
        self.run_ok(f"{SWEEP} --power 131 --speed 0.7 --duration 110us --snapshots 11 -o t1")
        predicted = self.result("predict t.h5 --power 131 --time 100us")
        before, now, after = (
            self.result(f"measure t1/run0001-{index:03}.h5")["length_m"] for index in (9, 10, 11)
        )
        self.assertAlmostEqual(predicted["length_m"] / now, 1, delta=0.005)
        # The pool is still growing, so its tail is slower than the beam.
        tail_speed = 0.7 - (after - before) / 20e-6
        self.assertAlmostEqual(predicted["tail"]["growth_rate_m_per_s"], tail_speed, delta=0.06)

    def test_tracks_at_another_value_of_a_constant_are_left_out(self):
        self.write("t.csv", "power,speed,spot (um),depth (um)\n100,0.7,70,44\n100,0.7,90,40\n")
        done = self.run_ok("calibrate m.h5 t.csv -o fitted.h5")
        self.assertIn("row 3: spot was 7e-05 m in every training run", done.stderr)
        self.assertIn("on 1 track from t.csv", done.stdout)

    def test_transfer_adds_a_level(self):
        child = self.result("transfer m.h5 runs/runs.csv --levels 3300 -o n.h5 --effort 0.02")
        self.assertEqual(child["levels_K"], [*self.result("info m.h5")["levels_K"], 3300])
        self.assertEqual(child["test_error"]["snapshots"], 0)  # the parent has seen every run

    def test_a_dataset_gives_the_same_model(self):
        again = self.run_ok("train d.h5 -o again.h5 --effort 0.1").stdout
        self.assertEqual(again, self.summary.replace("runs.csv", "d.h5"))
        self.assertIn("power 100 to 160 W", again)
        self.refused("train d.h5 -o again.h5 --levels 1700", 2, "already imaged")

    def test_info_knows_every_kind(self):
        files = ("m.h5", "d.h5", "runs/run0001.h5", "runs/runs.csv")
        kinds = [self.result(f"info {name}")["kind"] for name in files]
        self.assertEqual(kinds, ["model", "dataset", "field", "runs"])

    def test_backends_agree(self):
        results = [
            self.result(f"predict m.h5 {SETTINGS} --backend {backend}")["volume_m3"]
            for backend in ("simd", "reference", "openblas")
        ]
        self.assertAlmostEqual(max(results) / min(results), 1, delta=1e-5)

    def test_bad_data_names_the_run_and_the_cause(self):
        lines = (self.folder / "runs/runs.csv").read_text().splitlines()
        train = "train runs/bad.csv -o bad.h5"
        self.write("runs/bad.csv", "\n".join(lines).replace("run0003", "gone"))
        self.refused(train, 1, "row 4", "gone.h5", "No such file")
        self.write("runs/bad.csv", "\n".join(lines).replace(",120,0.6,", ",nan,0.6,"))
        self.refused(train, 1, "run0005.h5", "power", "not a finite number")
        self.write("runs/bad.csv", "\n".join(lines).replace(",0.9,", ",900,"))
        self.refused(train, 1, "run0004.h5", "900 mm/s")
        self.write("runs/bad.csv", "\n".join(lines[:4]))
        self.refused(train, 1, "too few runs", "run0003.h5")
        train = "train runs/runs.csv -o bad.h5 --levels"
        self.refused(f"{train} 1658,90000", 1, "90000 K level is never reached", "run0013.h5")
        self.refused(f"{train} 90000 --recipe paper", 1, "run0001.h5", "never reaches 90000 K")
        self.refused(f"{train} 500", 1, "run0001.h5", "cut off", "coldest level that closes")
        self.refused("predict m.h5 --power 900 --speed 0.7", 1, "power 900 W is far outside")
        self.refused(f"predict m.h5 {SETTINGS} --spot 80um", 1, "spot was 7e-05 m")
        self.assertFalse((self.folder / "bad.h5").exists())

    def test_nothing_is_overwritten_by_mistake(self):
        self.refused("train runs/runs.csv -o runs/run0001.h5", 1, "holds other data")
        self.refused("train runs/runs.csv -o runs/runs.csv", 2, "also an input")
        self.refused("train runs/runs.csv -o nowhere/m.h5", 1, "cannot write")
        self.refused(f"{SWEEP} {SETTINGS} -o runs", 1, "another sweep")
        self.run_ok(f"{SWEEP} {SETTINGS} -o unseen")

    def test_a_users_text_stays_text(self):
        material = {"name": '=1+1, "x"', "solidus": 1600, "liquidus": 1700, "absorptivity": 0.3}
        material |= {"density": 8000, "specific_heat": 500, "conductivity": 25}
        self.write("mine.json", json.dumps(material))
        self.run_ok(f"simulate --material mine.json {SETTINGS} --spot 70um -o mine")
        self.assertEqual(self.rows("mine/runs.csv")[0]["material"], '\'=1+1, "x"')

    def test_bad_usage_exits_with_two(self):
        self.refused("", 2, "Usage")
        self.refused("melt", 2, "no command")
        self.refused("train runs/runs.csv", 2, "-o")
        self.refused("train runs/runs.csv -o x.h5 --recipe best", 2, "nested or paper")
        self.refused("predict m.h5 --power 131", 2, "speed is missing")
        self.refused("predict m.h5 --power 131 --speed 720 mm/s", 2, "as in 800mm/s")
        self.refused(f"predict m.h5 {SETTINGS} --powder 30um", 2, "did not record powder")
        self.refused(f"predict m.h5 {SETTINGS} --backend tpu", 2, "reference")
        self.refused(f"{SWEEP} --power 1:2 --speed 1 -o x", 2, "FIRST:LAST:COUNT")

    def test_each_help_has_an_example(self):
        for name in ("simulate", "train", "transfer", "evaluate", "predict", "measure", "info"):
            self.assertIn(f"Example:\n  isitl {name} ", self.run_ok(f"{name} --help").stdout)


if __name__ == "__main__":
    unittest.main(verbosity=2)
