"""Scans and the stepper with a model, against single tracks and the scan by conduction."""

import ctypes
import unittest
import warnings
from pathlib import Path

import numpy as np
import scans
from program import ProgramTest
from scan_cases import BEAM, METAL, OPTIONS, SOLIDUS, TURNS, rectangle

import isitl


def by_node(rows):
    """Each node's meltings in order, without their places."""
    table, nodes = np.array([*rows.values()]).T[np.argsort(rows["melt_time"])], {}
    for node, row in zip(np.rint(table[:, :3] / 1e-5).tolist(), table[:, 3:], strict=True):
        nodes.setdefault(tuple(node), []).append(row)
    return nodes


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
        cold = Path(__file__).parents[1] / "stored" / "model-1.h5"
        self.refused(f"scan {cold} {line}", 1, "cold plate", "scan a material")
        self.refused(f"scan warm.h5 {line} --material IN718", 1, "different alloys")
        self.refused(f"scan warm.h5 {line.replace('200', '900')}", 1, "vector 0", "power")
        self.assertIn("as in the model's runs", self.run_ok(f"scan warm.h5 {line}").stderr)

    def test_a_pool_grows_to_the_models_and_no_farther_than_the_beam(self):
        steps = self.scan(isitl.Path().add(x0=0, y0=0, x1=2e-3, y1=0)).run()
        pool = self.model.predict(power=200, speed=1, preheat=300)
        np.testing.assert_allclose(
            [steps[s][30] for s in ("length", "width", "depth")], pool.size()
        )
        self.assertLess(steps["depth"][0], 0.8 * pool.depth)
        self.assertTrue(np.all(steps["length"] <= steps["x"] + 4.001e-5))

    def test_a_pool_tapers_at_both_ends_as_conductions_does(self):
        path = isitl.Path().add(x0=0, y0=0, x1=1e-3, y1=0)
        ours = self.scan(path, step=2e-5).run()
        exact = isitl.Scan(path, material="316L", step=2e-5, **BEAM).run()
        errors = [abs(ours[size] / exact[size] - 1).max() for size in ("width", "depth")]
        print("largest errors in width and depth, with the ends:", errors)
        self.assertLess(exact["depth"][-1], 0.8 * exact["depth"][25])
        self.assertLess(max(errors), 0.15)

    def test_a_track_in_pieces_is_the_same_track(self):
        ends = np.linspace(0, 2e-3, 41)
        whole = self.scan(isitl.Path().add(x0=0, y0=0, x1=2e-3, y1=0)).run()
        pieces = self.scan(isitl.Path().add(x0=ends[:-1], y0=0, x1=ends[1:], y1=0)).run()
        np.testing.assert_allclose(pieces["depth"][4::2], whole["depth"][2:-1], rtol=0.003)
        self.assertAlmostEqual(pieces["depth"][-1] / whole["depth"][-1], 1, delta=0.003)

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
        self.assertEqual(len(nodes[50, 4, 0]), 3)
        first = nodes[95, 4, 0][0]
        self.assertTrue(first[0] < 0.96e-3 < 1.05e-3 < first[1], first)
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
            np.testing.assert_allclose([*found.values()], [c[at] for c in steps.values()], 1e-5)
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
