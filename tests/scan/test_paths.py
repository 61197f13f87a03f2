"""Reading path files, and making patterns."""

import unittest
import warnings
from pathlib import Path

import numpy as np
import scans
from program import ProgramTest

import isitl

SAMPLES = Path(__file__).resolve().parents[3] / "shared/data/paths"
CORNERS = 1e-5 * np.array([[0, 0, -30, 0], [-30, 0, -30, 40], [0, 0, 50, 0], [50, 10, 0, 10]])


def corners(path):
    return np.array([path.vectors[name] for name in ("x0", "y0", "x1", "y1")]).T


class Paths(ProgramTest):
    def load(self, contents, name="path"):
        (self.folder / name).write_bytes(
            contents.encode() if isinstance(contents, str) else contents
        )
        return isitl.Path(self.folder / name)

    def test_each_form_of_cli_gives_the_same_vectors(self):
        windows = "\ufeff" + scans.ASCII_CLI.replace("\n", "\r\n")
        for contents in (scans.SHORT_CLI, scans.LONG_CLI, windows, scans.ASCII_CLI):
            path = self.load(contents)
            np.testing.assert_allclose(corners(path), CORNERS)
            np.testing.assert_allclose(path.vectors["z"], [3e-5, 3e-5, 6e-5, 6e-5])
            self.assertEqual([vectors for _, vectors in path.layers], [range(2), range(2, 4)])
            self.assertTrue(np.isnan(path.duration))
        self.assertEqual((path.vectors["power"][3], path.vectors["speed"][3]), (150, 0.8))

    def test_an_ilt_file_interleaves_its_sections_in_the_order_of_their_settings(self):
        path = self.load(scans.ilt())
        np.testing.assert_array_equal(path.vectors["power"], [90, 90, 120, 120] * 2)
        np.testing.assert_array_equal(path.vectors["speed"], [0.3, 0.3, np.nan, np.nan] * 2)
        np.testing.assert_allclose(corners(path), CORNERS[[0, 1, 0, 1, 2, 3, 2, 3]])

    def test_moves_keep_their_jumps_rests_and_exposures(self):
        path = self.load(scans.THESIS)
        np.testing.assert_allclose(corners(path), 1e-3 * np.array([[1, 0, 2, 0], [3, 1, 3, 1]]))
        np.testing.assert_allclose(path.vectors["delay"], [1e-3, 5e-4])
        np.testing.assert_allclose(path.vectors["exposure"], [np.nan, 2e-4])
        self.assertAlmostEqual(path.duration, 3.7e-3)
        steps = isitl.Scan(path, material="316L", power=100, spot=8e-5, absorptivity=0.4).run()
        self.assertEqual(set(steps["power"]), {50, 100})
        foam = self.load(scans.FOAM)
        self.assertEqual((foam.format, foam.has_power_factors), ("AdditiveFOAM", False))
        self.assertAlmostEqual(foam.marked_length, 1e-3)

    def test_a_table_has_units_and_layers(self):
        self.write("table.csv", scans.TABLE)
        found = self.result("info table.csv")
        self.assertEqual((found["kind"], found["layers"], found["vectors"]), ("path", 2, 3))
        self.assertAlmostEqual(found["marked_length_m"], 1.5e-3)
        self.assertAlmostEqual(found["duration_s"], 2.50075 + 1 / 900 + 1 / 2000)

    def test_a_unit_may_end_a_heading(self):
        header = "x0_mm,y0_mm,x1_mm,y1_mm,z_um,power_W,speed_mm_s,delay_ms\n"
        ours, theirs = self.load(header + scans.TABLE.split("\n", 1)[1]), self.load(scans.TABLE)
        np.testing.assert_array_equal([*ours.vectors.values()], [*theirs.vectors.values()])

    def test_other_tables_are_not_taken_for_paths(self):
        for table in ("power,note\n200,box0_y0_x1_y1\n", "file,x0,y0,x1,y1\na.vtk,0,0,1,1\n"):
            self.write("other.csv", table)
            self.assertFalse(isitl.Path.recognise(self.folder / "other.csv"))

    def test_a_file_that_is_cut_short_is_refused_with_the_place(self):
        cases = [(scans.ASCII_CLI[:-1], "line", ()), (scans.ilt(), "zip", ())]
        # The last layer's command is whole before its hatches, and nothing shows that they follow.
        cases += [(scans.SHORT_CLI, "byte|line", [22]), (scans.LONG_CLI, "byte|line", [42])]
        for contents, place, whole in cases:
            for cut in set(range(1, len(contents) - 14)) - set(whole):
                with self.assertRaisesRegex(isitl.DataError, place):
                    self.load(contents[:-cut])

    def test_an_absurd_file_is_refused_with_the_place(self):
        cli, thesis, table = scans.ASCII_CLI, scans.THESIS, scans.TABLE
        damaged = bytearray(scans.ilt())
        damaged[50] ^= 1
        for contents, words in [
            (cli.replace("1,1,3,", "1,1,4000000000,"), "line 10: a count of 4e"),
            (cli.replace("1,1,3,", "1,1,2,"), "line 10: a command should come"),
            (cli.replace("-30,40", "-30,4e9"), "line 10: a coordinate"),
            (cli.replace("LAYER/6", "LAYER/1"), "line 11: z falls"),
            (cli.replace("SPEED/800", "SPEED/0"), "line 10: .*never ends"),
            (cli.replace("$$UNITS/0.01\n", ""), "UNITS"),
            (scans.SHORT_CLI + b"\x07\x00", "byte .*no binary command 7"),
            (bytes(damaged), "a.cli: it is damaged"),
            (thesis.replace("0 2 1 0 0 2", "0 2 1 0 0 0"), "line 4: a speed of 0"),
            (thesis.replace("0 2 0 0 0.5", "0 2 0 1 0.5"), "line 3: z changes"),
            (thesis[:-6], "line 6: number 6"),
            (table.replace("900,0.75", "900,-1"), "3: delay"),
            (table.replace(" (mm)", "").replace("0.5", "5"), "2: .*give the coordinates' unit"),
            (table.replace("y1", "why"), "no column named y1"),
        ]:
            with self.subTest(words), self.assertRaisesRegex(isitl.Error, words):
                self.load(contents)

    def test_a_pattern_covers_its_shape_once(self):
        for shape, height, area in (("rectangle", 2e-3, 6e-6), ("circle", 3e-3, np.pi * 2.25e-6)):
            for more in ({}, {"angle": "67deg"}, {"angle": "90deg", "stripe": "0.8mm"}):
                path = isitl.Path.pattern(shape, width="3mm", height=height, hatch="50um", **more)
                self.assertAlmostEqual(path.marked_length * 5e-5 / area, 1, delta=0.005)
                self.assertLessEqual(
                    abs(corners(path)[:, 1::2] - height / 2).max(), height * 0.5001
                )
        self.assertLessEqual(np.ptp(corners(path)[:, 1::2], axis=1).max(), 0.8001e-3)

    def test_a_pattern_turns_and_has_a_contour(self):
        square = {"shape": "rectangle", "width": 1e-3, "hatch": 2.5e-4}
        ways = [np.diff(corners(isitl.Path.pattern(**square, one_way=w))[:, ::2]) for w in (0, 1)]
        self.assertEqual([list(np.sign(w.flat)) for w in ways], [[1, -1, 1, -1], [1] * 4])
        path = isitl.Path.pattern(**square, contour=1, layers=2, thickness=4e-5, rotation="90deg")
        self.assertEqual(path.layers, [(0, range(8)), (4e-5, range(8, 16))])
        np.testing.assert_allclose(corners(path)[8], [8.75e-4, 0, 8.75e-4, 1e-3], atol=1e-12)
        with self.assertRaisesRegex(isitl.DataError, "could have"):
            isitl.Path.pattern("rectangle", width=1, hatch=1e-6, stripe=1e-5)

    def test_a_leaning_pattern_overhangs(self):
        stack = {"width": 1e-3, "hatch": 5e-4, "layers": 3, "thickness": 4e-5, "rotation": 0}
        path = isitl.Path.pattern("rectangle", **stack, lean="45deg")
        np.testing.assert_allclose(corners(path)[::2, 0], [0, 4e-5, 8e-5], atol=1e-12)

    def test_a_saved_path_reads_back_with_the_same_vectors(self):
        cases = [(scans.ASCII_CLI, "a.cli", "by_name"), (scans.LONG_CLI, "b.csv", "by_name")]
        cases += [(scans.THESIS, "c.txt", "by_name"), (scans.FOAM, "d.txt", "by_name")]
        cases += [(scans.TABLE, f"{form}.txt", form) for form in ("thesis", "additivefoam")]
        for contents, name, form in [*cases, (scans.TABLE, "e.csv", "by_name")] * 2:
            path = self.load(contents)
            path.save(self.folder / name, form)
            ours, theirs = path.vectors, isitl.Path(self.folder / name).vectors
            for key in set(ours) - {"exposure"}:
                np.testing.assert_allclose(theirs[key], ours[key], 1e-12, 1e-15, err_msg=name)
            np.testing.assert_allclose(isitl.Path(self.folder / name).duration, path.duration)

    def test_a_form_refuses_or_names_what_it_cannot_hold(self):
        exposure = isitl.Path().add(x0=0, y0=0, x1=0, y1=0, power=100, exposure=1e-4)
        for path, name, form, words in [
            (exposure, "out.cli", "by_name", "spot exposure"),
            (self.load(scans.ilt()), "out.cli", "by_name", "vector 2 lacks a power or a speed"),
            (self.load(scans.THESIS), "out.csv", "by_name", "factors"),
            (self.load(scans.ASCII_CLI), "out.txt", "thesis", "vector 1 lacks"),
            (self.load(scans.TABLE), "out.txt", "by_name", "give the form"),
            (self.load(scans.TABLE), "path", "table", "holds other data"),
        ]:
            with self.subTest(words), self.assertRaisesRegex(isitl.Error, words):
                path.save(self.folder / name, form)
        with self.assertWarnsRegex(isitl.DataWarning, "no delays"):
            self.load(scans.TABLE).save(self.folder / "out.cli")

    @unittest.skipUnless(SAMPLES.is_dir(), "the outside samples are absent")
    def test_the_outside_samples_have_their_counts(self):
        for name, (layers, vectors, length) in {
            "frustum_ascii.cli": (100, 5594, 45297.95),
            "box_support_params_ascii.cli": (1012, 4306, 63066.87),
            "cylinder_binary.cli": (8, 3906, 503.14),
            "magics_three_parts.ilt": (226, 71652, 51042.95),
            "myna_3dthesis_path.txt": (1, 184, 2025.08),
            "myna_additivefoam_path.txt": (1, 167, 2022.39),
        }.items():
            found = self.result(f"info {SAMPLES / name}")
            self.assertEqual((found["layers"], found["vectors"]), (layers, vectors))
            self.assertAlmostEqual(1e3 * found["marked_length_m"], length, delta=0.01)


if __name__ == "__main__":
    warnings.simplefilter("ignore", isitl.DataWarning)
    unittest.main(verbosity=2, warnings=False)
