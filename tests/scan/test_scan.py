"""Pools, maps and solidification data by conduction, against plain quadrature."""

import unittest
import warnings

import numpy as np
import scans
from program import ProgramTest
from scan_cases import BEAM, LIQUIDUS, METAL, OPTIONS, SOLIDUS, TURNS, rectangle

import isitl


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

    def test_a_corner_is_not_as_wide_as_the_pool_is_long(self):
        corner = isitl.Path().add(x0=[0, 1e-3], y0=0, x1=1e-3, y1=[0, 1e-3])
        widths = conduction(corner).run()["width"]
        self.assertLess(widths.max(), 1.5 * widths[10])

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
            steps = conduction(path, recoat=recoat, half_space=True).run()
            first = np.argmax(steps["layer"] == 1)
            self.assertAlmostEqual(steps["time"][first], 6e-3 + 5 * 5e-4 + recoat)
            self.assertTrue(low < steps["preheat"][first] < high, steps["preheat"][first])
        steps = conduction(path, first_layer=1, last_layer=1).run()
        self.assertEqual(
            (set(steps["layer"]), steps["vector"][0], steps["time"][0] > 10), ({1}, 6, True)
        )
        with self.assertWarnsRegex(isitl.DataWarning, "half-space"):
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


if __name__ == "__main__":
    warnings.simplefilter("ignore", isitl.DataWarning)
    unittest.main(verbosity=2, warnings=False)
