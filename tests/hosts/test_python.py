"""The Python package, against the program and against itself: test_python.py PROGRAM."""

import gc
import itertools
import os
import pickle
import re
import runpy
import signal
import threading
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pools
from program import SIZES, SWEEP, ProgramTest

import isitl

POINTS = np.random.default_rng(1).uniform((-200e-6, -50e-6, -40e-6), (30e-6, 50e-6, 0), (500, 3))


class Package(ProgramTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.run_ok(f"{SWEEP} --power 70:130:4 --speed 0.6:0.9:3 -o runs")
        cls.run_ok(f"{SWEEP} --power 101 --speed 0.72 -o unseen")
        cls.table = cls.folder / "runs/runs.csv"
        cls.model = isitl.train(cls.table, effort=0.1)
        cls.model.save(cls.folder / "model.h5")
        cls.pool = cls.model.predict(power=101, speed=0.72)

    def test_tables_take_settings_that_have_no_column(self):
        self.write("own.csv", "P_W,speed (mm/s),melt width (um)\n200,800,130\n9000,800,130\n")
        path = self.folder / "own.csv"
        table = isitl.Table(path)
        self.assertEqual(table.kind, isitl.TableKind.TRACKS)
        self.assertEqual(table.columns[0], ("P_W", "W", "power"))
        self.assertEqual(table.column("width", "m")[0], 130e-6)
        rows = isitl.SettingsTable("316L", path, spot=np.float64(80e-6))
        self.assertEqual(rows[0], {"power": 200, "speed": 0.8, "spot": 80e-6, "powder": 0})
        self.assertRaisesRegex(isitl.RangeError, "row 3", rows.__getitem__, 1)
        with self.assertWarnsRegex(isitl.DataWarning, "1 of the rows is left out"):
            model = isitl.calibrate("316L", path, spot="80um")
        self.assertEqual(model.inherited_calibration, ["length", "depth", "keyhole_depth"])
        runs = isitl.Runs(self.table, hatch="90um")
        self.assertEqual(runs.settings[-1], "hatch")
        self.write("own.csv", "power,depth (um)\n70,20\n")
        frames = runs.add_to(isitl.Frames(isitl.Camera(32, 32, 10e-6)))
        self.assertEqual(np.nansum(isitl.match_tracks(frames, path, speed=0.6)), 20e-6)

    def test_every_function_has_a_wrapper(self):
        """But for those that hand the library raw memory or native threads, or format files."""
        source = "".join(path.read_text() for path in Path(isitl.__file__).parent.glob("[!_]*.py"))
        source += (Path(isitl.__file__).parent / "_c.py").read_text() + "c.isitl_version"
        unwrapped = set(isitl._declarations.FUNCTIONS) - set(re.findall(r"c\.(isitl_\w+)", source))
        raw = (
            "context_create_with",
            "context_create_in",
            "context_memory_used",
            "context_set_backend",
            "context_set_parallel_for",
            "pool_create_in",
            "pool_set_preheat",  # it is a keyword of `predict`
            "stepper_create_in",
            "depth_create_in",
            *("depth_results", "depth_results_line", "depth_results_save"),  # rows of nine
            "number_format",
            "table_format_text",
            "layer_result_name",
            "path_form_of",
        )
        # The package gets the same results from their siblings.
        repeated = (
            "depth_get",
            "depth_model_evaluate",
            "depth_model_predict",
            "depth_model_test_scores",
            "planner_solve",
        )
        self.assertEqual(unwrapped, {f"isitl_{name}" for name in (*raw, *repeated)})

    def test_it_trains_the_same_model_as_the_program(self):
        self.run_ok("train runs/runs.csv -o program.h5 --effort 0.1")
        np.testing.assert_array_equal(isitl.Model(self.folder / "program.h5").blob, self.model.blob)
        info = self.result("info model.h5")
        self.assertEqual(
            (self.model.inputs, self.model.levels), (("power", "speed"), info["levels_K"])
        )
        self.assertEqual(
            (self.model.material, self.model.run_count, self.model.origin),
            ("316L", 12, info["origin"]),
        )
        self.assertEqual(self.model.settings[0], ("power", "W", 70, 130))
        self.assertAlmostEqual(self.model.test_error.depth, info["test_error"]["depth"])
        self.assertAlmostEqual(self.model.misrepresented, info["misrepresented_volume_share"])
        self.assertEqual(
            (self.model.recipe, self.model.has_free_surface), (isitl.Recipe.NESTED, False)
        )
        self.assertEqual(
            self.model.pool_memory, self.result("export model.h5 -o m.bin")["memory_bytes"]
        )

    def test_reading_another_programs_file(self):
        rows = "".join(f"{1e3 * x},{-1e3 * z},{1e3 * y},{t}\n" for x, y, z, t in pools.nodes())
        self.write("field.txt", "x,y,z,T\n" + rows)
        contents = isitl.Contents(self.folder / "field.txt")
        self.assertEqual((contents.points, contents.arrays[3][::4]), (38 * 21 * 9, ("T", 3300)))
        reader = isitl.Reader(length_unit="mm", up="-y", beam="hottest")
        field = reader.field(self.folder / "field.txt")
        self.assertEqual(
            (reader.assumed("length_unit"), reader.assumed("temperature_unit")), (0, 1)
        )
        np.testing.assert_allclose(field.measure([1658]).sizes[0], pools.TRUE_SIZES, rtol=1e-3)
        np.testing.assert_allclose(np.ptp(field.extent(1658), axis=0), pools.TRUE_SIZES, rtol=1e-3)
        points = [(-33e-6, 7e-6, -5e-6), (0, 0, 9e-6), (1, 0, 0)]
        expected = [pools.temperature(*points[0]), np.nan, np.nan]
        np.testing.assert_allclose(field.temperature(points, [1658]), expected, rtol=1e-3)

    def test_losses_and_the_sizes_behind_a_score(self):
        steps = []
        context = isitl.Context(monitor=lambda *report: steps.append(report))
        isitl.train(self.folder / "runs/runs.csv", effort=0.1, context=context)
        self.assertEqual([step[1] for step in steps[:3]], [0, 1, 2])
        self.assertLess(np.mean([step[2] for step in steps[-20:]]), steps[0][2] / 2)
        evaluation = isitl.Evaluation(self.model, self.folder / "runs/runs.csv")
        measured, predicted = evaluation.sizes(-1)
        self.assertEqual(evaluation.inputs(-1)[0], 130)
        self.assertAlmostEqual(
            measured.depth, self.result("measure runs/run0012.h5")["depth_m"], 12
        )
        self.assertAlmostEqual(
            abs(predicted.depth / measured.depth - 1), evaluation.scores("depth_error")[-1]
        )

    def test_the_fluid_solvers_snapshots(self):
        settings = {"power": 200, "speed": 0.8, "spot": "70um", "cell": "12um", "time": "120us"}
        simulation, seen = isitl.Simulation("316L", physics="fluid", **settings), []
        simulation.record(2, lambda field, report: seen.append((field.measure(), report["time"])))
        self.assertEqual([time for _, time in seen], [6e-5, 1.2e-4])
        self.assertGreater(seen[1][0].keyhole_depth, seen[0][0].keyhole_depth)
        self.assertAlmostEqual(
            simulation.run().measure().sizes[0].depth, seen[1][0].sizes[0].depth, 5
        )
        with self.assertRaises(ZeroDivisionError):
            simulation.record(2, lambda *_: 1 / 0)

    def test_a_pool_is_the_programs(self):
        pool, expected = self.pool, self.result("predict model.h5 --power 101 --speed 0.72")
        found = [
            pool.length,
            pool.width,
            pool.depth,
            pool.size_interval()[0].depth,
            pool.volume(),
            pool.peak,
        ]
        np.testing.assert_allclose(
            found, [expected[key] for key in (*SIZES, "depth_low_m", "volume_m3", "peak_K")], 1e-8
        )
        self.assertEqual((pool.extrapolated, pool.penetration), (False, 0))
        self.assertTrue(np.isnan(pool.keyhole_depth))
        same = self.model.predict(velocity="720mm/s", power=101, spot="70um")
        self.assertEqual(same.size(), pool.size())
        moved = self.model.predict(power=102, speed=0.72)
        np.testing.assert_allclose(
            pool.size_derivatives()[0], np.subtract(moved.size(), pool.size()), 0.03
        )
        vertices, triangles = pool.mesh()
        self.assertAlmostEqual(-vertices[triangles].min((0, 1))[2] / pool.depth, 1, 2)
        self.assertAlmostEqual(np.nanmax(pool.solidification()[1][:, 1]), 0.72, 1)

    def test_points_of_any_layout(self):
        pool = self.model.predict(power=101, speed=0.72)
        expected, regions = pool.temperature_and_region(POINTS)
        np.testing.assert_array_equal(np.isnan(expected), regions != isitl.Region.INSIDE)
        self.assertGreater(np.mean(regions == isitl.Region.INSIDE), 0.2)
        wide = np.zeros((500, 7))
        wide[::-1, 1::2] = POINTS
        for points in (
            np.asfortranarray(POINTS),
            wide[::-1, 1::2],
            POINTS.tolist(),
            POINTS.astype(">f8"),
        ):
            np.testing.assert_array_equal(pool.temperature(points), expected)
        single = pool.temperature(POINTS.astype(np.float32))
        self.assertEqual(single.dtype, np.float32)
        np.testing.assert_allclose(single, expected, 1e-5)
        self.assertEqual(pool.temperature(np.empty((0, 3))).shape, (0,))
        x, y, z = POINTS[:4, 0], POINTS[:3, 1], POINTS[:2, 2]
        self.assertEqual(
            pool.set_clamping().temperature_grid(x, y, z)[0][1, 2, 3],
            pool.temperature([[x[3], y[2], z[1]]])[0],
        )
        point = np.array([[-100e-6, 10e-6, -15e-6]])
        here, below = pool.temperature(np.concatenate([point, point - (0, 0, 1e-7)]))
        self.assertAlmostEqual(pool.gradient(point)[0, 2] * 1e-7 / (here - below), 1, delta=0.02)
        self.assertGreater(pool.temperature_derivatives(point)[0, 0], 1)
        self.assertAlmostEqual(
            pool.place((1, 2, 3), np.pi).temperature([1, 2, 3] + point * (-1, -1, 1))[0], here, 1
        )

    def test_a_field_borrows_its_arrays(self):
        axes = (
            np.arange(-300, 81, 4) * 1e-6,
            np.arange(0, 81, 4) * 1e-6,
            np.arange(-72, 1, 4) * 1e-6,
        )
        points = np.stack(np.meshgrid(*axes, indexing="ij"), -1)
        simulation = isitl.Simulation("316L", power=101, speed=0.72, spot="70um", absorptivity=0.35)
        values = simulation.temperature(points.reshape(-1, 3)).reshape(points.shape[:3])
        field = (
            isitl.Field().set_axes(*axes).set_temperature(values.T).set_beam(0, 0).set_surface(0)
        )
        field.set_alloy("316L", 1658).set_name("mine").set_metal_fraction(
            np.broadcast_to(1.0, values.T.shape)
        )
        np.testing.assert_allclose(field.measure().sizes[0], self.pool.size(), 0.01)
        self.assertEqual((field.counts, field.has_metal_fraction), (values.shape, True))
        values[0, 0, 0] = np.nan
        with self.assertRaisesRegex(isitl.DataError, "mine.*NaN"):
            field.measure()
        with self.assertRaisesRegex(ValueError, "should be"):
            field.set_temperature(values)

        values[0, 0, 0], calls = 300, []
        field.set_grid(values.shape, [axis[0] for axis in axes], [4e-6] * 3).set_temperature(
            values.T
        )
        field.set_part([-1] * 3, [1] * 3, lambda reduction, numbers: calls.append(len(numbers)))
        np.testing.assert_allclose(field.measure().sizes[0], self.pool.size(), 0.01)
        self.assertLess(sum(calls), 100)
        with self.assertRaises(ZeroDivisionError):
            field.set_part([-1] * 3, [1] * 3, lambda *_: 1 / 0).measure()
        cloud = (
            isitl.Field()
            .set_points(points[40:, :, :].reshape(-1, 3))
            .set_temperature(values[40:].ravel())
        )
        self.assertAlmostEqual(
            cloud.set_beam(0, 0).measure(self.model.levels[-1:]).sizes[0].width
            / self.pool.size(len(self.model.levels) - 1).width,
            1,
            delta=0.02,
        )

    def test_scores_datasets_and_transfer(self):
        evaluation = isitl.Evaluation(self.model, self.folder / "unseen/runs.csv")
        self.assertLess(
            evaluation.summary("size_error"),
            evaluation.summary("size_error", predictor="nearest_run") / 5,
        )
        runs, by_hand = isitl.Runs(self.table), isitl.Evaluation(self.model)
        by_hand.survey(runs.field(0))
        by_hand.add(runs.field(0), power=70, speed=0.6)
        self.assertEqual((len(by_hand), by_hand.seen, by_hand.scores("extrapolated")), (1, 1, [0]))

        imager = isitl.Imager(levels=[1700], material=isitl.Material("316l"))
        dataset = runs.select(["speed", "power"]).survey(imager).image(imager)
        dataset.save(self.folder / "d.h5")
        dataset.append_to(self.folder / "d.h5")
        again = isitl.Dataset.load(self.folder / "d.h5")
        self.assertEqual(
            (again.names, again.levels, runs.settings[0]),
            (2 * runs.files, [imager.solidus, 1700], "speed"),
        )
        np.testing.assert_array_equal(again.images(-1), dataset.images(11))
        self.assertLess(max(again.misrepresented), 0.01)
        self.assertIn(
            2222, isitl.train(self.table, recipe=self.model, levels=[2222], effort=0.01).levels
        )
        self.assertEqual(isitl.Table(self.table, "file").column("power", "W")[-1], 130)

    def test_depth(self):
        camera = isitl.Camera(32, 32, "10um")
        frames = isitl.Runs(self.table).add_to(isitl.Frames(camera))
        frames.save(self.folder / "f.h5")
        model = isitl.DepthTrainer(effort=0.6).train(self.folder / "f.h5")
        model.save(self.folder / "depth.h5")
        images, melt, _ = frames.read()
        results = model.predict(frames)
        np.testing.assert_allclose(results.depth, melt.max((1, 2)), 0.1)
        self.assertAlmostEqual(
            model.evaluate(frames)["melt_depth"]["map_error"],
            self.result("depth evaluate depth.h5 f.h5")["melt"]["mae_m"],
            12,
        )
        self.assertEqual(
            (model.side, model.pixel_size, model.frame_count, model.run_count), (32, 1e-5, 12, 12)
        )

        large = np.zeros((40, 50), np.uint16)
        large[3:35, 9:41] = images[5] * 4
        depth = isitl.Depth(
            pickle.loads(pickle.dumps(model)), camera.set_table([0, 40000], [0, 10000])
        )
        camera.set_range(3000, 3001)  # the predictor has its own copy
        one = depth.place(heading=0).predict(large[3:35, 9:41])
        self.assertAlmostEqual(one.depth / results.depth[5], 1, 2)
        self.assertEqual(
            (depth.size().depth, depth.flags, depth.novelty), (one.depth, one.flags, one.novelty)
        )
        shown = depth.map()
        np.testing.assert_array_equal(shown, depth.project())
        self.assertEqual(-depth.mesh()[0][:, 2].min(), one.depth)
        with self.assertRaises(isitl.RangeError):
            depth.predict(np.full((32, 32), 12000))
        del depth
        self.assertEqual(shown.max(), np.float32(one.depth))
        tracks, before, after = model.calibrate(frames, 2 * results.depth).calibration
        self.assertEqual((tracks, round(before, 6), round(after, 2)), (12, 0.5, 0))

    def test_failures_are_exceptions(self):
        with self.assertRaisesRegex(isitl.RangeError, "power") as caught:
            self.model.predict(power=900, speed=0.7)
        self.assertEqual(caught.exception.status, isitl.Status.RANGE)
        self.assertRaisesRegex(
            isitl.RangeError, "spot", self.model.predict, power=90, speed=0.7, spot=1e-4
        )
        self.assertRaisesRegex(TypeError, "also needs speed", self.model.predict, power=90)
        self.assertRaisesRegex(TypeError, "colour", self.model.predict, power=90, colour=1)
        self.assertRaisesRegex(OSError, "No such file", isitl.Model, self.folder / "none.h5")
        self.assertRaisesRegex(ValueError, "nested, paper", isitl.Imager, "best")
        self.assertRaisesRegex(ValueError, "mm/s", isitl.check_setting, "speed", 800)
        self.assertRaisesRegex(ValueError, r"\.\.\., 3", self.pool.temperature, [1, 2])
        self.assertRaises(TypeError, pickle.dumps, isitl.Context())

    def test_progress_can_cancel_and_so_can_ctrl_c(self):
        stages = []

        def watch(stage, fraction):
            stages.append(stage)
            if stage == "imaging":
                raise LookupError

        self.assertRaises(
            LookupError, isitl.train, self.table, context=isitl.Context(1, "reference", watch)
        )
        self.assertEqual((stages[0], stages[-1]), ("reading", "imaging"))
        start = time.monotonic()
        threading.Timer(1, os.kill, (os.getpid(), signal.SIGINT)).start()
        self.assertRaises(KeyboardInterrupt, isitl.train, self.table, effort=100)
        self.assertLess(time.monotonic() - start, 30)  # it would take minutes
        self.assertIs(signal.getsignal(signal.SIGINT), signal.default_int_handler)

    def test_threads_and_lifetimes(self):
        def depth_at(power):
            return self.model.predict(power=power, speed=0.7).depth

        with ThreadPoolExecutor(8) as threads:
            self.assertEqual(
                list(threads.map(depth_at, range(70, 130))), list(map(depth_at, range(70, 130)))
            )
        held = len(isitl.Model._borrowed)
        for _ in itertools.repeat(None, 3):
            context = isitl.Context(2)
            cycle = [
                context,
                isitl.Model.from_blob(self.model.blob.tobytes(), context).predict(
                    power=101, speed=0.72
                ),
            ]
            cycle.append(cycle)
            self.assertEqual(cycle[1].size(), self.pool.size())
        del context, cycle
        gc.collect()
        gc.collect()
        self.assertLessEqual(len(isitl.Model._borrowed), held)

    def test_it_calibrates_and_plans_as_the_program_does(self):
        self.assertEqual(isitl.built_in_models()[:2], ["316L", "Ti-6Al-4V"])
        self.write("t.csv", "power,speed,spot,depth\n200,0.8,8e-5,9e-5\n9e3,1,8e-5,1e-4\n")
        with self.assertWarnsRegex(UserWarning, "row 3"):
            model = isitl.calibrate("316L", self.folder / "t.csv")
        self.run_ok("calibrate 316L t.csv -o mine.h5")
        self.assertEqual(
            isitl.Model(self.folder / "mine.h5").calibration_origin, model.calibration_origin
        )
        tracks = isitl.Tracks(isitl.Model("316L")).add(
            power=200, speed=0.8, spot=8e-5, depth="90um"
        )
        again, comparison = tracks.calibrate("t.csv")
        self.assertEqual((again.calibration, comparison[0, 2, 0]), (model.calibration, 9e-5))

        planner = isitl.Planner(model, spot="80um", layer="30um", power=(100, 300))
        columns = self.result("map mine.h5 --spot 80um --layer 30um --power 100:300:4")
        plan = planner.map(4)
        self.assertEqual([regime.name.lower() for regime in plan.regime.flat], columns["regime"])
        np.testing.assert_allclose(plan.risks[2].ravel(), columns["balling_risk"], 1e-8)
        np.testing.assert_allclose(plan.high[1].ravel(), columns["width_high_m"], 1e-8)
        weak = {"power": 90, "speed": 1.2, "hatch": "90um"}
        said = self.result(
            "check mine.h5 --spot 80um --layer 30um --power 90 --speed 1.2 --hatch 90um"
        )
        verdict = planner.check(**weak)
        self.assertEqual(verdict.regime.name.lower(), said["regime"])
        self.assertEqual(verdict.change.keys(), said["change"].keys())
        (row,) = planner.check_table(
            {"power": [90], "speed": [1.2]}, spot="80um", layer="30um", hatch="90um"
        )
        self.assertEqual(row.risks, verdict.risks)
        cubes = isitl.Tracks(model).add_outcome(
            isitl.Outcome.DENSE, spot="80um", layer="30um", **weak
        )
        ((outcome, settings),) = isitl.outcomes(cubes.calibrate()[0])
        self.assertEqual((outcome, settings["hatch"]), (isitl.Outcome.DENSE, 90e-6))
        pool = model.predict(**planner.solve(depth="65um").settings)
        self.assertAlmostEqual(pool.depth / 65e-6, 1, 5)
        self.assertLess(*pool.keyhole_interval())
        with self.assertRaisesRegex(isitl.RangeError, "no settings"):
            planner.solve(width="2mm")

    def test_the_example(self):
        session = runpy.run_path(str(Path(__file__).parents[2] / "examples/session.py"))
        self.assertGreater(session["pool"].depth, 20e-6)


if __name__ == "__main__":
    unittest.main(verbosity=2)
