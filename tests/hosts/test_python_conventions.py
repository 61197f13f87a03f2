"""What users of NumPy, pandas and Jupyter expect: test_python_conventions.py PROGRAM."""

import ast
import contextlib
import copy
import inspect
import json
import os
import pickle
import unittest
import warnings
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from program import SWEEP, ProgramTest

import isitl

ROOT = Path(__file__).resolve().parents[2]
STORED = ROOT / "tests/stored"
PNG = b"\x89PNG"


def public_members():
    """The package's functions and classes, and each class's own methods and properties."""
    for name in isitl.__all__:
        item = getattr(isitl, name)
        if inspect.isfunction(item) or inspect.isclass(item):
            yield name, item
        for key, member in vars(item).items() if inspect.isclass(item) else ():
            for part in ("__func__", "fget", "func"):
                if isinstance(member, classmethod | staticmethod | property | cached_property):
                    member = getattr(member, part, member)
            if inspect.isfunction(member) and (key[0] != "_" or key == "__init__"):
                yield f"{name}.{key}", member


def again(result):
    return pickle.loads(pickle.dumps(result))


class Conventions(ProgramTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.run_ok(f"{SWEEP} --power 70:130:3 --speed 0.6:0.9:3 --cell 8um -o runs")
        cls.curves = isitl.TrainingCurves()
        context = isitl.Context(monitor=cls.curves)
        cls.model = isitl.train(cls.folder / "runs/runs.csv", effort=0.02, context=context)
        cls.model.save(cls.folder / "model.h5")
        cls.field = isitl.Field.load(cls.folder / "runs/run0001.h5")
        cls.depth_model = isitl.DepthModel(STORED / "depth-model-1.h5")
        cls.frames = isitl.Frames.load(STORED / "frames.h5")

    def depth(self, power, speed=0.7):
        return self.model.predict(power=power, speed=speed).depth

    def test_settings_broadcast(self):
        many = self.model.predict(power=[80, 100, 120], speed=[["700mm/s"], ["800mm/s"]])
        self.assertEqual(many.depth.shape, (2, 3))
        self.assertAlmostEqual(many.depth[1, 2] / self.depth(120, 0.8), 1, 6)
        self.assertEqual(many.pool((1, 2)).settings, {"power": 120, "speed": 0.8})
        self.assertEqual(many.to_pandas().loc[5, "power"], 120)
        self.assertEqual(self.model.predict(power=[100], speed=0.7).depth.shape, (1,))
        self.assertEqual(self.model.predict(power=[], speed=0.7).depth.shape, (0,))
        rows = self.model.predict([[80, 0.7], [120, 0.8]])
        np.testing.assert_array_equal(rows.depth, many.depth[[0, 1], [0, 2]])
        with self.assertWarnsRegex(isitl.DataWarning, "1 are refused"):
            some = self.model.predict(power=[100, 9000], speed=0.7)
        self.assertEqual(np.isnan(some.depth).tolist(), [False, True])
        with self.assertRaisesRegex(ValueError, r"power \(2,\), speed \(3,\)"):
            self.model.predict(power=[80, 90], speed=[0.6, 0.7, 0.8])

    def test_columns_go_where_a_tables_path_does(self):
        columns = {"Laser power (W)": [80, 120], "speed (mm/s)": 700, "note": ['a,"b"', None]}
        frame = pd.DataFrame(columns, index=["first", "second"])
        expected = [self.depth(80), self.depth(120)]
        records = np.array([(80, 0.7), (120, 0.7)], [("power", "i4"), ("speed", "f8")])
        for table in (columns, frame, frame.set_index("Laser power (W)"), records):
            np.testing.assert_allclose(self.model.predict(table).depth, expected, 1e-6)
        results = self.model.predict(frame).to_pandas()
        self.assertEqual((results.loc["second", "power"], results["speed"].iloc[0]), (120, 0.7))
        self.assertEqual(isitl.Planner(self.model).assess(frame).to_pandas().index[1], "second")
        with self.assertWarns(isitl.DataWarning):  # a blank row keeps its place
            gap = self.model.predict({"power (W)": [80, None, 120], "speed": [0.7, np.nan, 0.7]})
        np.testing.assert_allclose(gap.depth, [expected[0], np.nan, expected[1]], 1e-6)

        frame["depth (um)"] = [30, 45]
        frame.to_csv(self.folder / "tracks.csv")
        from_file = isitl.calibrate(self.model, self.folder / "tracks.csv")
        self.assertEqual(isitl.calibrate(self.model, frame).calibration, from_file.calibration)
        frame["depth (um)"] = [30, "deep"]
        with self.assertRaisesRegex(ValueError, r"^the table in memory, row 1 \(counted from 0\)"):
            isitl.calibrate(self.model, frame)
        points = isitl.PointTable({"x (um)": [1, 2], "y": 0, "z (um)": np.float32(-0.1)}).points
        np.testing.assert_allclose(points, [[1e-6, 0, -1e-7], [2e-6, 0, -1e-7]], 1e-15)
        self.assertEqual(len(isitl.Path({"x0": 0, "y0": [0, 1e-4], "x1": 1e-3, "y1": 0})), 2)

    def test_a_long_table_is_converted_as_a_file_is(self):
        power = np.linspace(0.1, 0.3, 1200)
        for beam in ({"spot_um": 80}, {"beam radius (um)": 40}):
            columns = {"power (kW)": power, "v (mm/s)": 800, "preheat (C)": 1000 * power, **beam}
            steel, rows = isitl.Model("316L"), isitl.SettingsTable("316L", columns).predict()
            np.testing.assert_allclose(steel.predict(columns).depth, rows.depth, 1e-6)
            self.assertEqual(steel._setting_columns(columns, {}) is None, "spot_um" not in beam)

    def test_runs_in_memory_are_relative_to_the_working_folder(self):
        self.addCleanup(os.chdir, Path.cwd())
        os.chdir(self.folder / "runs")
        runs = pd.read_csv("runs.csv")
        model = isitl.train(runs, effort=0.02, origin="runs.csv")
        np.testing.assert_array_equal(model.blob, self.model.blob)
        scores = isitl.evaluate(model, runs[runs["power (W)"] > 120]).to_pandas()
        self.assertEqual(scores["power"].tolist(), [130] * 3)
        np.testing.assert_allclose(scores["predicted_depth"], scores["measured_depth"], 0.05)

    def test_points_have_any_leading_shape(self):
        pool = self.model.predict(power=100, speed=0.7).set_clamping()
        points = np.random.default_rng(1).uniform(-3e-5, 0, (2, 4, 3))
        simulation = isitl.Simulation("316L", power=100, speed=0.7, spot="70um")
        for query in (
            pool.temperature,
            pool.gradient,
            simulation.temperature,
            self.field.temperature,
        ):
            flat = query(points.reshape(-1, 3))
            np.testing.assert_array_equal(query(points), flat.reshape(2, 4, *flat.shape[1:]))
            np.testing.assert_allclose(query(points[1, 2]), flat[6], 1e-4)
        self.assertEqual(pool.temperature_derivatives(points).shape, (2, 2, 4))

    def test_each_prediction_keeps_its_own_answers(self):
        pool, point = isitl.Pool(self.model).set_clamping(), np.array([-9e-5, 1e-5, -2e-5])
        powers = (80, 100, 120)
        results = [pool.place((p, 0, 0)).predict(power=p, speed=0.7) for p in powers]
        self.assertEqual([r.depth for r in results], [self.depth(p) for p in powers])
        self.assertEqual(pool.depth, self.depth(120))
        alone = self.model.predict(power=80, speed=0.7).set_clamping().temperature(point)
        self.assertAlmostEqual(results[0].temperature(np.add(point, (80, 0, 0))), alone, 1)
        last = pool.predict(power=80, speed=0.7).place((0, 5, 0))
        self.assertAlmostEqual(pool.temperature(np.add(point, (0, 5, 0))), alone, 1)
        self.assertRaises(isitl.RangeError, pool.predict, power=9000, speed=0.7)
        self.assertRaises(isitl.Error, pool.size)
        self.assertEqual(last.depth, self.depth(80))

    def test_a_field_gives_its_arrays_back(self):
        axes = np.arange(5.0), -np.arange(4.0), np.arange(6.0) ** 2
        values = np.random.default_rng(1).uniform(300, 400, (6, 4, 5))
        grid = isitl.Field().set_axes(*axes).set_temperature(values).set_beam(1, 2)
        np.testing.assert_array_equal(grid.temperatures, values)
        np.testing.assert_array_equal(np.concatenate(grid.axes), np.concatenate(axes))
        self.assertEqual((grid.points[5, 3, 1].tolist(), grid.beam), ([1, -3, 25], (1, 2)))
        field = self.field
        cloud = isitl.Field().set_points(field.points).set_temperature(field.temperatures)
        cloud = again(cloud.set_beam(*field.beam).set_surface(field.surface).set_alloy("A", 1658))
        self.assertEqual((cloud.shape, cloud.material, cloud.is_grid), (field.shape, "A", False))
        np.testing.assert_allclose(cloud.measure().sizes, field.measure().sizes, 0.03)

    def test_a_heat_source_takes_cells_as_arrays(self):
        source = (
            isitl.HeatSource(self.model).set_properties(25, 4.6e6).predict(power=100, speed=0.7)
        )
        x = np.linspace(-4e-4, 4e-4, 6)
        density = source.place((0, 0, 0), "30deg", "50um").power_density(x, x[::5], x[:4])
        self.assertAlmostEqual(density.sum() * 5 * 1.6e-4**3 / source.values["power"], 1, 5)
        boxes = [[[(x[2], x[0], x[2]), (x[3], x[5], x[3])]]]
        np.testing.assert_allclose(source.power(boxes), [[density[2, 0, 2] * 5 * 1.6e-4**3]])

    def test_frames_may_be_arrays(self):
        images, melt, keyhole = self.frames.read()
        pixel, expected = self.frames.camera.pixel_size, self.depth_model.predict(self.frames)
        results = self.depth_model.predict(images, camera=pixel)
        np.testing.assert_allclose(results.depth, expected.depth, 1e-3)
        self.assertEqual(len(results.to_pandas()), len(images))
        self.assertEqual(self.depth_model.predict(images[1], camera=pixel).depth, results.depth[1])
        frames = isitl.Frames.from_array(images, pixel, melt, keyhole, run=range(len(images)))
        np.testing.assert_allclose(again(frames).read()[1], melt, 1e-6)
        self.assertRaisesRegex(TypeError, "camera", self.depth_model.predict, images[:, 1:])

    def test_results_can_be_pickled_and_shown(self):
        pool = self.model.predict(power=100, speed=0.7).place((1, 0, 0)).set_clamping()
        runs, imager = isitl.Runs(self.folder / "runs/runs.csv"), isitl.Imager(material="316L")
        results = {
            "<Pool power=100 speed=0.7: length": pool,
            "Predictions of shape (2,)": self.model.predict(power=[80, 90], speed=0.7),
            "Plan of shape (3, 4)": isitl.Planner(self.model).map(4, 3),
            "<Model material='316L'": self.model,
            "<Field counts=": self.field,
            "<Dataset len=9": runs.survey(imager).image(imager),
            "<Evaluation of 9 fields": isitl.Evaluation(self.model, runs),
            "<Frames len=": self.frames,
            "Results(length=array": self.depth_model.predict(self.frames),
            "Measurement(sizes=[Sizes(": self.field.measure(),
            "<Picture format='png'": pool.plot(),
        }
        for start, result in results.items():
            self.assertTrue(repr(result).startswith(start), repr(result))
            self.assertEqual(repr(again(result)), repr(result))
        point = (1 - 9e-5, 1e-5, -2e-5)
        self.assertEqual(copy.copy(pool).temperature(point), pool.temperature(point))
        self.assertEqual(again(self.field).measure().sizes, self.field.measure().sizes)

    def test_pictures_are_the_programs(self):
        tracks = {"power": [80, 120], "speed": [0.7, 0.7], "depth": [3e-5, 4.5e-5]}
        pd.DataFrame(tracks).to_csv(self.folder / "t.csv")
        pool = self.model.predict(power=100, speed=0.7).place((1, 2, 3))
        depth = f"depth evaluate {STORED}/depth-model-1.h5 {STORED}/frames.h5"
        for line, picture in {
            "predict model.h5 --power 100 --speed 0.7": pool.plot(),
            "measure runs/run0001.h5": self.field.plot(title="run0001.h5"),
            "calibrate model.h5 t.csv -o c.h5": again(
                isitl.calibrate(self.model, tracks)
            ).plot_calibration(),
            "map model.h5 --power 70:130:9 --speed 0.6:0.9:8": again(
                isitl.Planner(self.model, power=(70, 130), speed=(0.6, 0.9)).map(9, 8)
            ).plot(),
            "evaluate model.h5 runs/runs.csv": isitl.evaluate(
                self.model, self.folder / "runs/runs.csv"
            ).plot(),
            "train runs/runs.csv --effort 0.02 -o again.h5": self.curves.plot(),
            depth: self.depth_model.plot(STORED / "frames.h5"),
        }.items():
            self.run_ok(f"{line} --plot program.png")
            self.assertTrue(
                picture._repr_png_() == (self.folder / "program.png").read_bytes(), line
            )
        self.assertIn("<svg", pool.plot(self.folder / "pool.svg")._repr_svg_())
        self.assertRaisesRegex(ValueError, "png, svg or pdf", pool.plot, self.folder / "pool.jpg")
        (self.folder / "notes.png").write_text("not a picture")
        self.assertRaises(isitl.Error, pool.plot, self.folder / "notes.png")

    def test_every_public_member_has_a_docstring_and_types(self):
        members = dict(public_members())
        self.assertGreater(len(members), 250)
        for name, member in members.items():
            with self.subTest(name):
                self.assertTrue(member.__doc__ or name.endswith("__init__"))
                if inspect.isfunction(member) and member.__module__.startswith("isitl"):
                    signature = inspect.signature(member)
                    hints = [p.annotation for p in signature.parameters.values()]
                    self.assertNotIn(Any, [*hints, signature.return_annotation])

    def test_no_wrong_argument_gives_a_ctypes_error(self):
        """Each argument of each call in turn is wrong, with the others plausible."""
        self.addCleanup(os.chdir, Path.cwd())
        (self.folder / "scratch").mkdir()
        os.chdir(self.folder / "scratch")
        simulation = isitl.Simulation("316L", power=80, speed=1, spot=7e-5, cell=2e-5)
        table = {"power": [80], "speed": [0.7], "x": [0], "y": [0], "z": [0]}
        path = isitl.Path().add(x0=0, y0=0, x1=1e-4, y1=0, power=80, speed=1, spot=7e-5)
        imager = isitl.Imager(levels=[1658])
        live = (
            *(self.model, self.depth_model, self.frames, simulation, path, imager, isitl.Field()),
            *(self.model.predict(power=80, speed=0.7), self.model.predict(table)),
            *(isitl.Camera(32, 32, 1e-5), isitl.Depth(self.depth_model), isitl.Reader()),
            *(isitl.Dataset(imager, ["power"]), isitl.Evaluation(self.model), isitl.Table(table)),
            *(isitl.Material("316L"), isitl.Planner(self.model), isitl.Tracks(self.model)),
            *(isitl.PointTable(table), isitl.SettingsTable(self.model, table), isitl.Trainer()),
            *(isitl.DepthTrainer(), isitl.Sweep(simulation, power=[80, 90])),
            *(isitl.Runs(self.folder / "runs/runs.csv"), isitl.Output("out.png", "picture")),
            isitl.HeatSource(self.model, "316L").predict(power=80, speed=0.7),
            isitl.Scan(path, material="316L", absorptivity=0.4),
        )
        owners = {type(item).__name__: item for item in live}
        plausible = {"str": "depth", "int": 0, "float": 1.0, "Quantity": 1.0, **owners}
        wrong = (
            object(),
            [[1, "a"], 2],
            np.ones((2, 2)),
            1j,
            2**70,
            self.field.measure,
            isitl.Reader(),
        )
        count = 0
        for name, member in public_members():
            owner, _, key = name.rpartition(".")
            home = getattr(isitl, owner, isitl)
            if isinstance(getattr(home, key), property | cached_property):
                continue
            target = home if key == "__init__" else getattr(owners.get(owner, home), key)
            if inspect.isclass(member) or not callable(target):
                continue
            parameters = inspect.signature(target).parameters
            if "self" in parameters:
                continue
            needed = {
                p.name: plausible.get(getattr(p.annotation, "__name__", p.annotation), "316L")
                for p in parameters.values()
                if p.default is p.empty and p.kind < p.VAR_POSITIONAL
            }
            for p in parameters.values():
                for value in (*wrong, None) if p.default is not None else wrong:
                    given = needed | {"power" if p.kind == p.VAR_KEYWORD else p.name: value}
                    first = [
                        given.pop(n)
                        for n in list(given)
                        if n in parameters and parameters[n].kind == p.POSITIONAL_ONLY
                    ]
                    count += 1
                    with (
                        self.subTest(name, argument=p.name, value=value),
                        warnings.catch_warnings(),
                    ):
                        warnings.simplefilter("ignore")
                        with contextlib.suppress(TypeError, ValueError, LookupError, isitl.Error):
                            target(*first, **given)
        self.assertGreater(count, 2000)
        with self.assertRaisesRegex(TypeError, "Trainer: seed should be an integer, not 1.5"):
            isitl.Trainer(seed=1.5)
        with self.assertRaisesRegex(TypeError, "power: a list was given for one number"):
            owners["Pool"].predict(power=[80, 90], speed=0.7)

    def test_the_notebook(self):
        """Runs its cells as Jupyter does, which shows the value of each one's last line."""
        notebook = json.loads((ROOT / "examples/tracks_to_layer.ipynb").read_text())
        cells = ["".join(c["source"]) for c in notebook["cells"] if c["cell_type"] == "code"]
        self.assertLess(sum(len(cell.splitlines()) for cell in cells), 30)
        names, shown = {}, []
        for cell in cells:
            *statements, last = ast.parse(cell).body
            exec(compile(ast.Module(statements, []), "cell", "exec"), names)
            shown.append(eval(compile(ast.Expression(last.value), "cell", "eval"), names))
        pictures = [item._repr_png_()[:4] for item in shown if isinstance(item, isitl.Picture)]
        self.assertEqual(pictures, [PNG] * 4)
        np.testing.assert_allclose(1e6 * shown[1]["depth"], names["tracks"]["depth (um)"], 0.15)
        depths = names["pools"].groupby("vector")["depth"].median()
        self.assertGreater(depths.iloc[-1], depths.iloc[0])


if __name__ == "__main__":
    unittest.main(verbosity=2)
