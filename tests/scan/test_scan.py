"""Pools, maps and solidification data along a path, against plain quadrature and single tracks."""

import ctypes
import unittest
import warnings

import numpy as np
import scans
from program import ProgramTest

import isitl

SOLIDUS, LIQUIDUS = 1658, 1723
BEAM = {"power": 200, "speed": 1, "spot": 8e-5, "absorptivity": 0.4}
METAL = {"conductivity": 25, "heat_capacity": 5e6}
OPTIONS = "--power 200 --speed 1 --spot 80um --absorptivity 0.4"

# A serpentine with a pause, a change of power, a corner with the beam on, and a spot exposure.
TURNS = {
    "x0": [0, 5e-4, 0, 3e-4, 1e-4],
    "y0": [0, 9e-5, 1.8e-4, 1.8e-4, 3.2e-4],
    "x1": [5e-4, 0, 3e-4, 3e-4, 1e-4],
    "y1": [0, 9e-5, 1.8e-4, 4e-4, 3.2e-4],
    "power": [200, 200, 160, 220, 120],
    "delay": [0, 1e-4, 1.5e-3, 0, 2e-4],
    "exposure": [0, 0, 0, 0, 1.5e-4],
}


def timed(columns):
    vectors, end = [], 0
    for x0, y0, x1, y1, power, delay, exposure in zip(*columns.values(), strict=True):
        start = end + delay
        end = start + np.hypot(x1 - x0, y1 - y0) + exposure
        vectors.append((x0, y0, x1, y1, start, end, 0.4 * power))
    return vectors


def exact(point, times, source_depth=0):
    return 300 + scans.exact_rise(timed(TURNS), (25, 5e6, 8e-5, source_depth), point, times)


def conduction(path, **options):
    return isitl.Scan(path, material="316L", **BEAM | METAL | options)


def rectangle(**values):
    return isitl.Path.pattern(
        "rectangle", **{"width": 1e-3, "height": 6e-4, "hatch": 1e-4} | values
    )


def by_node(rows):
    """Each node's meltings in order, without their places."""
    table, nodes = np.array([*rows.values()]).T[np.argsort(rows["melt_time"])], {}
    for node, row in zip(np.rint(table[:, :3] / 1e-5).tolist(), table[:, 3:], strict=True):
        nodes.setdefault(tuple(node), []).append(row)
    return nodes


class Conduction(ProgramTest):
    def test_a_long_track_is_the_steady_pool(self):
        steps = conduction(isitl.Path().add(x0=0, y0=0, x1=1.2e-3, y1=1.6e-3)).run()
        field = isitl.Simulation("316L", **BEAM, **METAL, cell=2e-6).run()
        field.save(self.folder / "steady.h5")
        steady = self.result("measure steady.h5")
        for size in ("length", "width", "depth"):
            self.assertAlmostEqual(steps[size][30] / steady[size + "_m"], 1, delta=0.004)
        self.assertEqual(
            (len(steps["x"]), steps["length"][0], steps["preheat"].max()), (41, 0, 300)
        )

    def test_sections_are_the_envelopes_of_the_exact_field(self):
        steps = conduction(isitl.Path().add(**TURNS)).run()
        for i in np.flatnonzero(steps["vector"] == 1)[[2, 6]]:
            x, y, time, offset, width, depth = (
                steps[name][i] for name in ("x", "y", "time", "offset", "width", "depth")
            )
            times = time + np.linspace(0, 4e-4, 100)
            peaks = [exact((x, y - offset + side * width / 2, 0), times).max() for side in (-1, 1)]
            peaks += [max(exact((x, y + dy, depth), times).max() for dy in 3e-6 * np.arange(-6, 7))]
            np.testing.assert_allclose(peaks, SOLIDUS, atol=0.005 * (SOLIDUS - 300))

    def test_meltings_are_those_of_the_exact_field(self):
        for source_depth in (0, 3e-5):
            scan = conduction(isitl.Path().add(**TURNS), source_depth=source_depth)
            rows = scan.solidify(gradients=True)
            errors = []
            for x, y, z, melts, freezes, rate, gradient, growth in np.array([*rows.values()]).T[
                ::97
            ]:
                node = np.array([x, y, -z])
                at = exact(
                    node, [melts, freezes - 1e-7, freezes + 1e-7, melts + 1e-7], source_depth
                )
                slopes = [
                    np.diff([exact(node + s * d, freezes, source_depth)[0] for s in (-1, 1)])
                    for d in 1e-7 * np.eye(3)
                ]
                errors.append(
                    [
                        (at[0] - LIQUIDUS) / (at[3] - at[0]) * 0.1,
                        (at[1] - LIQUIDUS) / rate * 1e6,
                        rate * 2e-7 / (at[1] - at[2]) - 1,
                        gradient * 2e-7 / np.linalg.norm(slopes) - 1,
                    ]
                )
                self.assertAlmostEqual(growth * gradient / rate, 1)
            median = np.median(np.abs(errors), axis=0)
            print("median errors: melting and freezing in us, cooling rate, G:", median)
            np.testing.assert_array_less(median, [2, 1, 0.01, 0.01])
            np.testing.assert_array_less(
                np.quantile(np.abs(errors), 0.9, axis=0), [6, 3, 0.05, 0.03]
            )

    def test_every_melting_of_a_plane_of_nodes_is_found(self):
        rows = conduction(isitl.Path().add(**TURNS), cell=2e-5).solidify()
        plane = np.isclose(rows["x"], 2.8e-4)
        found = list(zip(*(np.rint(rows[a][plane] / 2e-5) for a in "yz"), strict=True))
        times, wrong, total = np.arange(0, 4e-3, 2e-5), 0, 0
        for j in range(-4, 25):
            for k in range(5):
                molten = exact((2.8e-4, j * 2e-5, k * 2e-5), times) > LIQUIDUS
                count = (np.diff(molten.astype(int)) > 0).sum()
                wrong, total = wrong + abs(found.count((j, -k)) - count), total + count
        self.assertGreater(total, 60)
        self.assertLessEqual(wrong, 1)

    def test_maps_show_gaps_overlaps_and_shallow_pools(self):
        def mapped(hatch, thickness):
            scan = conduction(rectangle(width=4e-3, hatch=hatch), turn=1, cell=2e-6)
            steps = scan.set(map_layer=0, thickness=thickness).run()
            return scan.summary, scan.maps(), np.median(steps["width"]), np.median(steps["depth"])

        totals, maps, width, depth = mapped(2e-4, 2e-4)
        self.assertAlmostEqual(totals["hatched_area"] / (4e-3 * 4e-4), 1, delta=0.02)
        self.assertAlmostEqual(
            totals["unmelted_area"] / totals["hatched_area"], 1 - width / 2e-4, delta=0.02
        )
        self.assertAlmostEqual(
            totals["unfused_share"], 1 - np.pi / 4 * width * depth / 4e-8, delta=0.01
        )
        self.assertEqual(maps["meltings"].max(), 1)
        totals, maps, width, depth = mapped(1e-4, 1e-5)
        self.assertLess(totals["unfused_share"], 0.002)
        twice = (maps["meltings"][:, len(maps["x"]) // 2] == 2).sum() * 2e-6
        self.assertAlmostEqual(twice, 5 * (width - 1e-4), delta=1e-5)

    def test_layers_wait_for_recoating_and_keep_their_heat(self):
        path = rectangle(layers=3, thickness=3e-5, rotation=0)
        for recoat, low, high in ((10, 300, 300.1), (0.005, 330, 600)):
            steps = conduction(path, recoat=recoat).run()
            first = np.argmax(steps["layer"] == 1)
            self.assertAlmostEqual(steps["time"][first], 6e-3 + 5 * 5e-4 + recoat)
            self.assertTrue(low < steps["preheat"][first] < high, steps["preheat"][first])
        steps = conduction(path, first_layer=1, last_layer=1).run()
        self.assertEqual((set(steps["layer"]), steps["vector"][0], steps["time"][0]), ({1}, 6, 0))
        self.assertAlmostEqual(conduction(path, cell=2e-5).solidify()["z"].max(), 6e-5)

    def test_a_callback_can_stop_a_run(self):
        with self.assertRaises(ZeroDivisionError):
            conduction(rectangle()).run(lambda _: 1 / 0)

    def test_the_command_writes_each_file_and_replaces_only_its_own(self):
        line = f"scan 316L rectangle:0.5mm,0.3mm --hatch 0.1mm --physics conduction {OPTIONS}"
        files = "-o pools.csv --maps maps.vti --plot layer.png --layer 30um --exaca nodes"
        for ending in (".csv --gradients", ".csv", ".catemp", ".catemp"):
            found = self.result(f"{line} {files}{ending}")
        rows = self.rows("pools.csv")
        self.assertEqual((found["steps"], len(rows), rows[-1]["vector"]), (33, 33, "2"))
        deepest = max(float(row["depth_m"]) for row in rows)
        self.assertAlmostEqual(found["deepest"]["depth_m"], deepest, delta=1e-9)
        arrays = self.result("info maps.vti")["arrays"]
        self.assertAlmostEqual(arrays[0]["max"], deepest, delta=1e-6)
        table = np.loadtxt(self.folder / "nodes.csv", delimiter=",", skiprows=1)
        binary = np.fromfile(self.folder / "nodes.catemp", "<f8").reshape(-1, 6)
        self.assertTrue((abs(table - binary) <= [1e-9] * 5 + [0.01]).all())
        self.write("mine.catemp", "notes\n" * 20)
        self.write("path.csv", scans.TABLE)
        self.refused(f"{line} --exaca mine.catemp", 1, "holds other data")
        self.refused(f"{line} --exaca pools.csv", 1, "holds other data")
        self.refused(f"{line} --powder 30um", 2, "bare plate")
        self.refused(f"{line} --layers 0:1", 2, "layers are 0 to 0")
        self.refused("scan 316L path.csv --physics conduction -o path.csv", 2, "also an input")
        self.refused("scan 316L path.csv --physics conduction", 2, "vector 0", "no spot")
        notes = self.run_ok("scan 316L path.csv --physics conduction --spot 80um --power 9").stderr
        self.assertRegex(notes, "scaling law(.|\n)*every vector's power")


class Models(ProgramTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        scans.train_with_preheat(cls.run_ok)
        cls.model = isitl.Model(cls.folder / "warm.h5")

    def scan(self, path, **options):
        return isitl.Scan(path, self.model, **{"power": 200, "speed": 1} | options)

    def test_a_model_with_no_preheat_is_refused(self):
        line = f"rectangle:1mm --hatch 0.1mm {OPTIONS}"
        self.refused(f"scan 316L {line}", 1, "cold plate", "--physics conduction")
        self.refused(f"scan warm.h5 {line} --material IN718", 1, "different alloys")
        self.refused(f"scan warm.h5 {line.replace('200', '900')}", 1, "vector 0", "power")
        self.assertIn("as in the model's runs", self.run_ok(f"scan warm.h5 {line}").stderr)

    def test_a_pool_grows_to_the_models_and_no_farther_than_the_beam(self):
        steps = self.scan(isitl.Path().add(x0=0, y0=0, x1=2e-3, y1=0)).run()
        pool = self.model.predict(power=200, speed=1, preheat=300)
        np.testing.assert_allclose(
            [steps[s][-1] for s in ("length", "width", "depth")], pool.size()
        )
        self.assertLess(steps["depth"][0], 0.8 * pool.depth)
        self.assertTrue(np.all(steps["length"] <= steps["x"] + 4.001e-5))

    def test_a_track_in_pieces_is_the_same_track(self):
        ends = np.linspace(0, 2e-3, 41)
        whole = self.scan(isitl.Path().add(x0=0, y0=0, x1=2e-3, y1=0)).run()
        pieces = self.scan(isitl.Path().add(x0=ends[:-1], y0=0, x1=ends[1:], y1=0)).run()
        np.testing.assert_allclose(pieces["depth"][4::2], whole["depth"][2:-1], rtol=0.003)

    def test_a_model_of_conduction_follows_conduction(self):
        path = rectangle(width=1.5e-3, height=1e-3)
        ours, exact_steps = self.scan(path).run(), isitl.Scan(path, material="316L", **BEAM).run()
        inside = abs(ours["x"] - 7.5e-4) < 6e-4
        errors = ours["depth"][inside] / exact_steps["depth"][inside] - 1
        print(
            "depth against conduction: mean and largest error",
            abs(errors).mean(),
            abs(errors).max(),
        )
        self.assertLess(abs(errors).mean(), 0.04)
        self.assertGreater(ours["depth"][inside][-12], 1.12 * ours["depth"][inside][12])

    def test_a_model_of_conduction_solidifies_as_conduction_does(self):
        path = rectangle(width=1.5e-3)
        scan, exact_scan = self.scan(path), isitl.Scan(path, material="316L", **BEAM)
        ours, exact_rows = (by_node(s.solidify(gradients=True)) for s in (scan, exact_scan))
        both = ours.keys() & exact_rows.keys()
        last, true = (np.array([rows[n][-1] for n in both]) for rows in (ours, exact_rows))
        share = len(both) / len(ours.keys() | exact_rows.keys())
        times = np.median(abs(last - true)[:, :2], axis=0)
        rates = np.median(abs(last / true - 1)[:, 2:], axis=0)
        print("against conduction: nodes, times, cooling rate, G and R:", share, times, rates)
        self.assertGreater(share, 0.9)
        np.testing.assert_array_less([*times, *rates], [1e-5, 3e-5, 0.15, 0.15, 0.15])

    def test_a_node_that_is_reached_before_it_freezes_melts_once(self):
        rows = self.scan(rectangle(hatch=4e-5, height=2e-4), turn=0).solidify()
        nodes = by_node(rows)
        for meltings in nodes.values():
            self.assertTrue((np.diff(np.array(meltings)[:, :2].ravel()) > 0).all(), meltings)
        # Three tracks reach this row. At the turn between the first two it stays molten.
        self.assertEqual((len(nodes[50, 4, 0]), len(nodes[99, 4, 0])), (3, 2))
        self.assertTrue((rows["cooling_rate"] > 0).all())

    def test_a_quick_turn_is_flagged_and_stays_sensible(self):
        scan = self.scan(rectangle(hatch=4e-5, height=2e-4), turn=0)
        with self.assertWarnsRegex(isitl.DataWarning, "above the model's highest"):
            steps = scan.run()
        flags = steps["flags"].astype(int)
        self.assertEqual(flags[21], isitl.StepFlag.MOLTEN | isitl.StepFlag.CAPPED)
        self.assertFalse(flags[:21].any())
        self.assertLessEqual(steps["preheat"].max(), SOLIDUS)
        hottest = self.model.predict(power=200, speed=1, preheat=1200)
        self.assertLessEqual(steps["depth"].max(), hottest.depth * 1.0001)
        self.assertEqual(scan.summary["molten_steps"], (flags & 1).sum())

    def test_the_stepper_gives_the_scans_steps(self):
        steps = self.scan(isitl.Path().add(**TURNS), **METAL).run()
        stepper = isitl.Stepper(self.model, **METAL)
        for i, row in enumerate(zip(*TURNS.values(), strict=True)):
            vector = dict(zip(TURNS, row, strict=True), speed=1)
            stepper.predict(0, **vector | {"power": 130})
            found, at = stepper.predict(0, **vector), np.argmax(steps["vector"] == i)
            np.testing.assert_allclose([*found.values()], [column[at] for column in steps.values()])
            stepper.add(**vector)
        self.assertTrue(int(found["flags"]) & isitl.StepFlag.EXTRAPOLATED)
        with self.assertRaisesRegex(isitl.DataError, "reset it"):
            stepper.set(preheat=400)

    def test_the_stepper_runs_in_exactly_the_memory_that_it_states(self):
        c, size, stepper = isitl.c, isitl.Stepper(self.model).memory, ctypes.c_void_p()
        memory = np.full(size + 128, 0xAB, np.uint8)
        start = -memory.ctypes.data % 64
        arguments = self.model, memory.ctypes.data + start
        self.assertTrue(
            c.isitl_stepper_create_in(*arguments, size - 1, ctypes.byref(stepper), None)
        )
        self.assertFalse(c.isitl_stepper_create_in(*arguments, size, ctypes.byref(stepper), None))
        for option, value in enumerate(METAL.values()):
            self.assertFalse(c.isitl_stepper_set(stepper, option, value, None))
        for i in range(3000):
            vector = (ctypes.c_double * 6)(0, i * 1e-4, 1e-2, i * 1e-4, 200, 1)
            self.assertFalse(c.isitl_stepper_add(stepper, vector, 6, None))
        self.assertTrue((memory[start + size :] == 0xAB).all())
        print("a stepper takes", size, "bytes")


if __name__ == "__main__":
    warnings.simplefilter("ignore", isitl.DataWarning)
    unittest.main(verbosity=2, warnings=False)
