"""The pool is the connected molten region, from the true surface and along its true heading."""

import math
import random
import unittest

from made_up import CENTRES, TRUE, FieldTest, X, Y, Z, in_keyhole, points, steps, table, temperature
from program import SIZES


def with_droplet(x, y, z):
    if math.dist((x, y, z), (150, 60, 55)) < 25:
        return [3300, 1]
    return [temperature(x, y, z), z < 0]


def scattered(count, low, high):
    chance = random.Random(1)
    box = (tuple(map(chance.uniform, low, high)) for _ in range(count))
    return [(x, y, min(z, 0)) for x, y, z in box]


class Connected(FieldTest):
    def test_the_larger_of_two_pools(self):
        def both(x, y, z):
            return [max(temperature(x, y, z), temperature(x, y - 180, z, scale=0.7) + 200)]

        for last in (300, 180):  # a side of the data cuts the second
            self.is_true(table("x,y,z,T", points(ys=steps(-90, last, 15)), both))
            self.assertIn("only the largest", self.notes())
        cloud = scattered(30000, (-320, -90, -75), (100, 270, 5))
        self.is_true(table("x,y,z,T", cloud, both))
        molten = [p for p in cloud if both(*p)[0] > 1658]
        self.assertTrue(self.is_true(table("x,y,z,T", molten, both), delta=0.07)["outline"])

    def test_a_droplet_hotter_than_the_pool(self):
        for top in (95, 55):  # it touches the top of the data
            places = points(steps(-310, 190, 20), CENTRES[1], steps(-75, top, 10))
            found = self.is_true(table("x,y,z,T,alpha.metal", places, with_droplet))
            self.assertLess(found["peak_K"], 3001)
            self.assertIn("spatter", self.notes())

    def test_the_hottest_metal_is_not_a_droplet(self):
        places = points(steps(-310, 190, 20), CENTRES[1], steps(-75, 95, 10))
        self.write("field", table("x,y,z,T,alpha.metal", places, with_droplet))
        self.write("runs.csv", "file,power\nfield,100\n")
        self.run_ok("depth frames runs.csv --material 316L --beam hottest --side 8 -o frames.h5")
        self.assertGreater(self.result("info frames.h5")["min"], 2500)

    def test_an_outline_on_an_uneven_mesh_stays_in_one_piece(self):
        fine = steps(-88, 88, 4), steps(-72, 0, 4)
        for axes, length in (
            ((steps(-320, 80, 40), *fine), 280e-6),
            ((steps(-300, -140, 40) + steps(-100, 100, 4), *fine), 280e-6),
            ((X, Y, steps(-70, 0, 2)), 300e-6),
        ):
            molten = [p for p in points(*axes) if temperature(*p) > 1657.9]
            self.is_true(table("x,y,z,T", molten), sizes=(length, 120e-6))
            self.assertNotIn("separate", self.notes())

    def test_scattered_points_with_gas(self):
        chance = random.Random(3)
        cloud = [tuple(map(chance.uniform, (-320, -90, -75), (190, 90, 85))) for _ in range(40000)]
        self.is_true(table("x,y,z,T,alpha.metal", cloud, with_droplet))
        cold = table("x,y,z,T", cloud, lambda *p: [300 if p[2] > 0 else temperature(*p)])
        self.refuses(cold, "they are gas", options="--surface-z 0")

    def test_any_heading(self):
        square = steps(-300, 300, 15)
        for heading in (10, -6, 17, 45, 80, -172):

            def turned(*p, heading=heading):
                return [temperature(*p, heading)]

            with self.subTest(heading):
                found = self.is_true(table("x,y,z,T", points(square, square), turned))
                self.assertAlmostEqual(math.degrees(found["heading_rad"]), heading, delta=0.5)

    def test_half_a_pool_does_not_lean(self):
        found = self.is_true(table("x,y,z,T", points(ys=steps(0, 90, 15))))
        self.assertEqual(found["heading_rad"], 0)

    def test_a_pool_with_its_peak_in_the_middle_along_y(self):
        def even(x, y, z):
            return [temperature(-abs(y) * 1.6, x, z)]

        self.is_true(table("x,y,z,T", points(Y, steps(-220, 220, 20)), even))


class Bounds(FieldTest):
    def test_points_above_the_liquidus_do_not_hold_the_solidus(self):
        fine = points(steps(-320, 100, 10), steps(-90, 90, 10), steps(-70, 0, 10))
        for threshold in (1723, 1690):
            hot = [p for p in fine if temperature(*p) > threshold]
            self.refuses(table("x,y,z,T", hot), "1658 K isotherm is beyond")

    def test_the_top_plane_alone(self):
        for places in (
            points(zs=[0]),
            points(ys=steps(0, 90, 15), zs=[40]),
            scattered(3000, (-320, -90, 0), (100, 90, 0)),
        ):
            text = table("x,y,z,T", places, lambda x, y, _: [temperature(x, y, 0)])
            self.assertIsNone(self.is_true(text, sizes=TRUE[:2])["depth_m"])
        self.assertIn("no depth", self.notes())
        self.refuses(text, "single plane", options="--surface-z 0")
        self.write("runs.csv", "file,power,laser_x,laser_y\nfield,100,0,0\n")
        self.refused("train runs.csv --material 316L -o m.h5", 1, "single plane")
        self.refuses(table("x,y,z,T", points(ys=[0])), "vertical plane")

    def test_gas_at_one_temperature_with_no_metal_fraction(self):
        for gas, options in ((300, ""), (300, "--surface-z 0"), (293.15, ""), (0, "")):

            def cold(*p, gas=gas):
                return [gas if in_keyhole(*p) else temperature(*p)]

            with self.subTest(gas=gas, options=options):
                self.is_true(table("x,y,z,T", points(*CENTRES), cold), options)

    def test_a_jump_does_not_carry_the_pool_out_of_the_data(self):
        def jump(x, y, z):
            return [900 + x / 10 if z > 0 else 1640 + 900 * math.exp(-math.hypot(x, y, z) / 9)]

        self.write("field", table("x,y,z,T", points(*CENTRES), jump))
        found = self.result("measure field --material 316L --surface-z 0")
        self.assertLess(found["length_m"], 400e-6)

    def test_a_predicted_pool_reads_back(self):
        predict = "predict 316L --power 200 --speed 0.8 --spot 80um"
        predicted = self.result(predict)
        for name in ("f.h5", "f.vti", "f.csv"):
            for clamp in ("", "--clamp"):
                self.run_ok(f"{predict} {clamp} -o {name}")
                found = self.result(f"measure {name} --material 316L --surface-z 0")
                for key, delta in zip(SIZES, (0.02, 0.1, 0.04), strict=True):
                    self.assertAlmostEqual(found[key] / predicted[key], 1, delta=delta)
                cause = "coldest level of the model" if clamp else "cut off"
                self.refused(f"measure {name} --levels 900", 1, cause)
            self.refused(f"measure {name} --levels 2900", 1, "no temperatures above")  # clamped


class Options(FieldTest):
    def test_a_solidus_that_replaces_the_files(self):
        self.run_ok("predict 316L --power 200 --speed 0.8 --spot 80um -o f.h5")
        self.assertNotIn("replaces", self.run_ok("measure f.h5 --material 316L").stderr)
        for option in ("--material IN718", "--solidus 1500"):
            self.assertIn("own, 1658 K for 316L", self.run_ok(f"measure f.h5 {option}").stderr)
        self.write("runs.csv", "file,power\nf.h5,200\n")
        for command in ("measure f.h5", "train runs.csv -o m.h5", "depth frames runs.csv -o d.h5"):
            self.refused(f"{command} --solidus 1385", 1, "Celsius")
        self.run_ok("measure f.h5 --solidus 1385C")

    def test_what_was_used_and_what_was_not(self):
        self.write("field", table("x (um),y (um),z (um),Temp", points(X, Y, Z), scale=1))
        notes = self.notes("--length-unit um")
        for words in ("from Temp", "0 um: the top of the data", "--length-unit is not used"):
            self.assertIn(words, notes)


if __name__ == "__main__":
    unittest.main(verbosity=2)
