"""The pictures of --plot: test_cli_plots.py PROGRAM."""

import collections
import struct
import unittest
import zlib

from program import SWEEP, ProgramTest

SOLIDUS_BLUE, HOTTEST, SERIES = (51, 230, 255), (246, 240, 151), (56, 124, 203)


def colours(path):
    """How many pixels of a PNG have each colour."""
    data, packed, at = path.read_bytes(), b"", 8
    width, height = struct.unpack(">II", data[16:24])
    while at < len(data):
        (size,) = struct.unpack_from(">I", data, at)
        packed += data[at + 8 : at + 8 + size] * (data[at + 4 : at + 8] == b"IDAT")
        at += size + 12
    rows, length = zlib.decompress(packed), 3 * width + 1
    above, counts = bytearray(length + 2), collections.Counter()
    for start in range(0, height * length, length):
        kind, row = rows[start], bytearray(3) + rows[start + 1 : start + length]
        for i in range(3, len(row)) if kind else ():
            a, b, c = row[i - 3], above[i], above[i - 3]
            if kind == 4 and a != c and b != c:
                guess = min(a, b, c, key=lambda value, mean=a + b - c: abs(mean - value))
            else:
                guess = (a, b, (a + b) // 2, b if a == c else a)[kind - 1]
            row[i] = (row[i] + guess) & 255
        counts.update(zip(row[3::3], row[4::3], row[5::3], strict=True))
        above = row
    return counts


class Plots(ProgramTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.run_ok(f"{SWEEP} --power 80:120:3 --speed 0.6:0.8:3 -o runs")
        cls.run_ok("train runs/runs.csv -o m.h5 --effort 0.05 --plot training.png")

    def shows(self, name, **least):
        counts = colours(self.folder / name)
        for key, colour in (("solidus", SOLIDUS_BLUE), ("hottest", HOTTEST), ("series", SERIES)):
            found = sum(
                n
                for c, n in counts.items()
                if max(abs(a - b) for a, b in zip(c, colour, strict=True)) < 12
            )
            self.assertGreaterEqual(found, least.get(key, 0), key)

    def test_training_curves(self):
        self.shows("training.png", series=300)

    def test_sections_of_a_prediction_and_of_a_field(self):
        self.run_ok("predict m.h5 --power 100 --speed 0.7 --plot p.png")
        self.shows("p.png", solidus=1500, hottest=5000)
        self.run_ok("measure runs/run0001.h5 --plot f.png")
        self.shows("f.png", solidus=1500, hottest=2000)

    def test_vector_formats_and_a_pool_that_does_not_melt(self):
        self.run_ok("evaluate m.h5 runs/runs.csv --plot e.svg")
        self.assertGreater((self.folder / "e.svg").read_text().count("<image"), 5)
        self.run_ok("measure runs/run0001.h5 --solidus 90000 --plot cold.pdf")
        self.assertEqual((self.folder / "cold.pdf").read_bytes()[:4], b"%PDF")

    def test_depth_maps(self):
        self.run_ok("depth frames runs/runs.csv -o f.h5 --side 32 --pixel 10um")
        self.run_ok("depth train f.h5 -o d.h5 --effort 0.1 --plot t.svg")
        for command, images in (("predict", 6), ("evaluate", 14)):
            self.run_ok(f"depth {command} d.h5 f.h5 --plot d.svg")
            self.assertEqual((self.folder / "d.svg").read_text().count("<image"), images)

    def test_mistakes_stop_it_before_the_work(self):
        self.refused("train runs/runs.csv -o new.h5 --plot t.jpg", 2, ".png")
        self.refused("train runs/runs.csv -o new.h5 --plot missing/t.png", 1, "missing/t.png")
        self.assertFalse((self.folder / "new.h5").exists())


if __name__ == "__main__":
    unittest.main(verbosity=2)
