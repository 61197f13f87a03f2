"""Python gives each command's results, with every option: test_python_commands.py PROGRAM."""

import ctypes
import unittest
import warnings
from pathlib import Path

import numpy as np
from program import SWEEP, ProgramTest

import isitl

STORED = Path(__file__).resolve().parents[1] / "stored"


class Commands(ProgramTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.run_ok(f"{SWEEP} --power 70:130:3 --speed 0.6:0.9:3 -o runs")
        cls.run_ok(f"{SWEEP} --power 101 --speed 0.72 -o unseen")
        cls.runs, cls.unseen = cls.folder / "runs/runs.csv", cls.folder / "unseen/runs.csv"
        cls.steel = isitl.Model("316L")

    def assert_same(self, model, line):
        self.run_ok(f"{line} -o program.h5")
        np.testing.assert_array_equal(isitl.Model(self.folder / "program.h5").blob, model.blob)

    def test_training_and_transfer(self):
        model = isitl.train(
            self.runs,
            solidus="1660K",
            levels=["2000K", 1500],
            inputs=["speed", "power"],
            settings={"hatch": "90um"},
            reader=isitl.Reader(temperature_array="temperature"),
            validate=self.unseen,
            save_dataset=self.folder / "d.h5",
            modes=3,
            seed=7,
            effort=0.01,
            origin="mine",
        )
        line = "--validate unseen/runs.csv --modes 3 --seed 7 --effort 0.01 --origin mine"
        self.assert_same(
            model,
            "train runs/runs.csv --solidus 1660K --levels 2000K,1500K --inputs speed,power "
            f"--set hatch=90um --array temperature {line}",
        )
        self.assertEqual((model.inputs, model.levels), (("speed", "power"), [1500, 1660, 2000]))
        self.assertEqual(model.settings[-1].name, "hatch")
        self.assertTrue(model.origin.endswith("seed 7 from mine"))

        dataset = self.folder / "d.h5"
        self.assert_same(isitl.train(dataset, effort=0.01), "train d.h5 --effort 0.01")
        for option in ({"levels": [1700]}, {"material": "316L"}, {"reader": isitl.Reader()}):
            with self.assertRaisesRegex(isitl.DataError, "already imaged"):
                isitl.train(dataset, **option)
        self.assertRaisesRegex(
            isitl.DataError, "other recipe", isitl.train, dataset, recipe="paper"
        )
        with self.assertRaisesRegex(TypeError, "give it a path"):
            isitl.Trainer(levels=[1700]).train(isitl.Dataset.load(dataset))

        model.export(self.folder / "parent.bin")
        options = {"solidus": 1660, "levels": [2400], "effort": 0.01}
        child = isitl.transfer(self.folder / "parent.bin", self.runs, **options)
        line = "transfer parent.bin runs/runs.csv --solidus 1660 --levels 2400 --effort 0.01"
        self.assert_same(child, line)
        with self.assertRaisesRegex(isitl.DataError, "parent's inputs"):
            isitl.transfer(model, self.runs, inputs=["power"])

    def test_the_paper_recipe_with_a_window(self):
        window = ["-400um", "100um", "-100um", "100um"]
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            model = isitl.train(
                self.runs, recipe="paper", levels=[1658], window=window, effort=0.01
            )
        line = f"--recipe paper --levels 1658 --window={','.join(window)} --effort 0.01"
        self.assert_same(model, f"train runs/runs.csv {line}")

    def test_a_batch_has_the_answers_of_single_pools(self):
        with self.assertWarnsRegex(
            isitl.DataWarning, "of 6 rows, 2 are refused and 2 extrapolated"
        ):
            batch = self.steel.predict_sizes(
                power=[200, 1100, 9000], speed=[[0.8], [1]], spot="80um"
            )
        self.assertEqual(batch["status"].tolist(), [[0, 0, isitl.Status.RANGE]] * 2)
        self.assertEqual(batch["extrapolated"].tolist(), [[False, True, False]] * 2)
        self.assertTrue(np.isnan(batch["depth"][:, 2]).all())
        pool = self.steel.predict(power=1100, speed=1, spot="80um")
        (low, high), keyhole = pool.size_interval(), pool.keyhole_interval()
        self.assertEqual(
            [batch[key.name.lower()][1, 1] for key in isitl.PredictionResult][:13],
            [*pool.size(), pool.keyhole_depth, *low, keyhole[0], *high, keyhole[1], pool.peak],
        )
        with self.assertRaisesRegex(isitl.RangeError, "every row is refused"):
            self.steel.predict_sizes(power=[9000, 9001], speed=1, spot="80um")
        with self.assertRaisesRegex(isitl.RangeError, "wavelength"):
            self.steel.predict_sizes(power=200, speed=1, spot="80um", wavelength=[1.07e-6, 5e-7])
        plates = self.steel.predict(power=200, speed=1, spot="80um", preheat=[300, 700])
        self.assertEqual(plates.pool(1).depth, plates["depth"][1])
        self.assertGreater(plates["depth"][1], plates["depth"][0])

    def test_a_table_of_settings(self):
        self.write("s.csv", "power,speed (mm/s)\n200,800\n9000,800\n")
        table = isitl.SettingsTable(self.steel, self.folder / "s.csv", spot="80um")
        printed = self.run_ok(f"predict 316L --table {self.folder}/s.csv --spot 80um").stdout
        with self.assertWarnsRegex(isitl.DataWarning, "1 are refused"):
            table.save(self.folder / "sizes.csv")
            self.assertEqual(table.csv(), printed)
            depths = table.predict()["depth"]
        self.assertEqual((self.folder / "sizes.csv").read_text(), printed)
        np.testing.assert_array_equal(depths, [self.steel.predict(**table[0]).depth, np.nan])
        good, bad = self.rows("sizes.csv")
        self.assertAlmostEqual(float(good["depth_m"]) / depths[0], 1, 6)
        self.assertEqual((good["extrapolated"], good["error"], bad["depth_m"]), ("false", "", ""))
        self.assertIn("row 3", bad["error"])

    def test_a_table_of_points(self):
        self.write("p.csv", "x (um),y (um),z (um)\n-300,0,-50\n900,0,-20\n")
        table = isitl.PointTable(self.folder / "p.csv")
        pool = self.steel.predict(power=200, speed=0.8, spot="80um").set_clamping()
        line = "predict 316L --power 200 --speed 0.8 --spot 80um --at p.csv --clamp"
        table.save(pool, self.folder / "t.csv")
        self.assertEqual(table.csv(pool), self.run_ok(line).stdout)
        self.assertEqual(table.csv(pool), (self.folder / "t.csv").read_text())
        temperatures, regions = table.predict(pool)
        np.testing.assert_array_equal(temperatures, pool.temperature(table.points))
        self.assertEqual(regions.tolist(), ["inside", "colder"])

    def test_evaluation_and_calibration(self):
        model = STORED / "model-1.h5"
        self.write("own.csv", "file,speed\nruns/run0003.h5,0.9\n")
        evaluation = isitl.evaluate(model, self.folder / "own.csv", settings={"power": 75})
        expected = self.result(f"evaluate {model} own.csv --power 75")["size_error"]
        self.assertAlmostEqual(evaluation.summary("size_error"), expected)

        self.write("t.csv", "alloy,power,speed,width (um)\nA,200,0.8,130\nB,200,0.8,150\n")
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            tracks = self.folder / "t.csv"
            mine = isitl.calibrate("316L", tracks, origin="bench", alloy="B", spot="80um")
        theirs = self.result("calibrate 316L t.csv --origin bench --alloy B --spot 80um -o c.h5")
        self.assertEqual(mine.calibration_origin, theirs["origin"])
        self.assertAlmostEqual(mine.calibration["width"].before, theirs["width"]["error_before"])

    def test_results_by_name_are_those_of_the_fixed_rows(self):
        planner = isitl.Planner(self.steel, spot="80um", layer="30um")
        whole = planner.map(4, 3)
        for mapped, assessed in zip(whole[1:], planner.assess(**whole.settings)[1:], strict=True):
            np.testing.assert_array_equal(mapped, assessed)
        inputs, value = np.array([200, 0.8, 8e-5, 0]), np.empty(1)
        later = ctypes.byref(ctypes.c_int32(max(isitl._declarations.PlanResult) + 1))
        status = isitl.c.isitl_planner_results(
            planner, inputs.ctypes, 1, 4, later, 1, value.ctypes, None
        )
        self.assertEqual(status, isitl.Status.UNSUPPORTED)

        model = isitl.DepthModel(STORED / "depth-model-1.h5")
        frames, depth = isitl.Frames.load(STORED / "frames.h5"), isitl.Depth(model)
        row = depth.predict(frames.read(3, 1)[0][0])
        values = [isitl.c.isitl_depth_get(depth, result) for result in range(len(row) + 1)]
        np.testing.assert_array_equal(values, [*row, np.nan])
        np.testing.assert_allclose([each[3] for each in model.predict(frames)], row, rtol=1e-5)


if __name__ == "__main__":
    unittest.main(verbosity=2)
