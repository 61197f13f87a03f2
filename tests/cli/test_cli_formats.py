"""Files as other programs write them: test_cli_formats.py PROGRAM."""

import csv
import math
import random
import struct
import unittest
from pathlib import Path

from pools import CELL, SOLIDUS, TRUE_SIZES, X, Y, Z, nodes, temperature
from program import SIZES, ProgramTest

OUTSIDE = Path(__file__).resolve().parents[3] / "shared/data/formats"
NODES = nodes()


def table(header, rows, separator=",", form="{:.9g}", end="\n"):
    return end.join([header, *(separator.join(map(form.format, row)) for row in rows), ""])


def legacy(dimensions, data):
    head = "# vtk DataFile Version 3.0\nt\nBINARY\nDATASET STRUCTURED_POINTS\n"
    head += f"DIMENSIONS {dimensions}\nORIGIN {X[0]} {Y[0]} {Z[0]}\nSPACING {CELL} {CELL} {CELL}\n"
    count = math.prod(map(int, dimensions.split()))
    return f"{head}POINT_DATA {count}\nSCALARS T float\nLOOKUP_TABLE default\n".encode() + data


LEGACY = legacy("38 21 9", struct.pack(f">{len(NODES)}f", *(row[3] for row in NODES)))


class Fields(ProgramTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        (cls.folder / "plain.csv").write_text(table("x,y,z,T", NODES))
        (cls.folder / "plain.vtk").write_bytes(LEGACY)

    def measure(self, contents, options=""):
        data = contents if isinstance(contents, bytes) else contents.encode()
        (self.folder / "field").write_bytes(data)
        return self.result(f"measure field --solidus {SOLIDUS} {options}")

    def same(self, contents, options="", delta=1e-4):
        found = self.measure(contents, options)
        plain = self.result(f"measure plain.csv --solidus {SOLIDUS}")
        for key in SIZES:
            self.assertAlmostEqual(found[key] / plain[key], 1, delta=delta, msg=key)
        return found

    def refuses(self, contents, *words, options=""):
        data = contents if isinstance(contents, bytes) else contents.encode()
        (self.folder / "field").write_bytes(data)
        self.refused(f"measure field --solidus {SOLIDUS} {options}", 1, *words)

    def test_the_plain_table_has_the_true_sizes_and_is_said_to_be_si(self):
        found = self.same(LEGACY)
        for key, size in zip(SIZES, TRUE_SIZES, strict=True):
            self.assertAlmostEqual(found[key] / size, 1, delta=1e-3)
        self.assertIn("SI", self.run_ok("measure plain.csv --solidus 1658").stderr)

    def test_any_row_order_and_repeats(self):
        self.same(table("x,y,z,T", sorted(NODES)))
        self.same(table("x,y,z,T", random.Random(1).sample(NODES, len(NODES)) + NODES[:99]))
        self.assertEqual(self.result("info field")["counts"], [38, 21, 9])

    def test_the_dialects_of_other_programs(self):
        millimetres = [(1e3 * x, 1e3 * y, 1e3 * z, t - 273.15) for x, y, z, t in NODES]
        numbered = [(i, *row) for i, row in enumerate(NODES, 1)]
        comsol = f"% Model: a.mph\n% Nodes: {len(NODES)}\n% Length unit: mm\n"
        for name, text in {
            "ParaView": table(
                '"T","Points:0","Points:1","Points:2"', [r[3:] + r[:3] for r in NODES]
            ),
            "Fluent": table(
                "nodenumber, x-coordinate, y-coordinate, z-coordinate, temperature",
                numbered,
                ", ",
                "{:16.9E}",
            ),
            "COMSOL": table(comsol + "% x   y   z   T (degC) @ t=0.1", millimetres, "   "),
            "OpenFOAM": table(f"# T  POINT_DATA {len(NODES)}\n# x  y  z  T", NODES, " "),
            "Ansys": table(
                "X Location (mm)\tY Location (mm)\tZ Location (mm)\tTemperature (°C)",
                millimetres,
                "\t",
                end="\r\n",
            ),
            "spreadsheet": "\ufeffRun 4\n\n"
            + table("X [mm];Y [mm];Z [mm];Temp [C]", millimetres, ";").replace(".", ","),
            "a row of units": table("x,y,z,T\nmm,mm,[mm],C", millimetres) + "```",
            "typeset": table(
                "x \uff08um\uff09;y (um);z (um);T",
                [(1e6 * x, 1e6 * y, 1e6 * z, t) for x, y, z, t in NODES],
                ";",
                "{:_.5f}",
            ).replace("_", "\u00a0"),
            "quoted": table("x,y,z,T", NODES, form='"{:.9g}"'),
        }.items():
            with self.subTest(name):
                self.same(text)

    def test_y_may_point_down(self):
        text = table("x,y,z,T", [(x, 1e-4 - z, y, t) for x, y, z, t in NODES])
        self.same(text, "--up -y")
        self.same(text, "--up -y --surface-z 100um")
        self.refuses(text, "--up")

    def test_with_gas_above_it_the_plate_is_the_surface(self):
        rows = nodes(
            zs=[z + 3.5 * CELL for z in [Z[0] - 3 * CELL, Z[0] - 2 * CELL, Z[0] - CELL, *Z]]
        )
        text = table("x,y,z,T,alpha.metal", [(*row, float(row[2] < 0)) for row in rows])
        found = self.same(text, delta=0.01)
        self.assertAlmostEqual(found["depth_m"], self.measure(text, "--surface-z 0")["depth_m"], 12)

    def test_half_a_model_far_from_the_origin(self):
        self.same(table("x,y,z,T", [(x + 0.25, y, z, t) for x, y, z, t in NODES if y >= 0]))

    def test_a_heading_is_found_for_measuring_and_asked_for_in_training(self):
        found = self.same(table("x,y,z,T", [(y, -x, z, t) for x, y, z, t in NODES]))
        self.assertAlmostEqual(found["heading_rad"], -math.pi / 2)
        self.write("turned.csv", "file,power\nfield,100\n")
        self.refused("train turned.csv --solidus 1658 -o m.h5", 1, "-90 degrees", "heading")
        c, s = math.cos(0.7), math.sin(0.7)
        square = [CELL * i for i in range(-24, 14)]
        rows = [
            (x, y, z, temperature(c * x + s * y, c * y - s * x, z))
            for x, y, z, _ in nodes(square, square)
        ]
        self.same(table("x,y,z,T", rows), delta=0.005)

    def test_scattered_points_and_an_outline(self):
        chance = random.Random(2)
        points = [
            (
                chance.uniform(X[0], X[-1]),
                chance.uniform(0, Y[-1]),
                min(chance.uniform(Z[0], CELL / 2), 0),
            )
            for _ in range(30000)
        ]
        rows = [(*point, temperature(*point)) for point in points]
        whole = rows + [(x, -y, z, t) for x, y, z, t in rows]
        self.assertFalse(self.same(table("x,y,z,T", whole), delta=0.01)["outline"])
        for kept in (rows, whole):
            molten = table("x,y,z,T", [row for row in kept if row[3] > SOLIDUS])
            self.assertTrue(self.same(molten, delta=0.04)["outline"])
        self.assertIn("outline", self.run_ok("measure field --solidus 1658").stdout)
        self.refused("measure field --solidus 1300", 1, "1658 K or hotter")
        self.refuses(table("x,y,z,T", [row for row in whole if row[2] > -12e-6]), "bottom")

    def test_arrays_are_chosen_or_asked_for(self):
        doubled = table("x,y,z,T,Temp", [(*row, 300) for row in NODES])
        self.refuses(doubled, "T, Temp", "--array")
        self.same(doubled, "--array T")
        self.refuses(table("x,y,z,p,U", [(*row, 0) for row in NODES]), "p, U")
        dented = [(*r, float(r[2] < -1.5 * CELL or math.hypot(*r[:2]) > 3 * CELL)) for r in NODES]
        found = self.measure(table("x,y,z,T,alpha.metal", dented))
        self.assertAlmostEqual(found["keyhole_depth_m"], 1.5 * CELL, delta=1e-9)
        self.refuses(table("x,y,z,T,alpha.air", dented), "alpha.air", "--metal-array")
        self.same(table("x,y,z,T,alpha.air", dented), "--metal-array none")

    def test_values_that_cannot_be_si_name_the_flag(self):
        for factor, unit in ((1e3, "mm"), (1e6, "um")):
            text = table(
                "x,y,z,T", [(factor * x, factor * y, factor * z, t) for x, y, z, t in NODES]
            )
            self.refuses(text, f"--length-unit {unit}")
            self.same(text, f"--length-unit {unit}")
        celsius = table("x,y,z,T", [(*row[:3], row[3] - 273.15) for row in NODES])
        self.refuses(celsius, "--temperature-unit C")
        self.same(celsius, "--temperature-unit C")
        self.refuses(table("x,y,z,T (K)", NODES), "in K, not C", options="--temperature-unit C")

    def test_damage_is_placed(self):
        text = table("x,y,z,T", NODES)
        self.refuses(text[: text.rindex(",-", 0, 9000)], "row", "cut short")
        self.refuses(text.replace("\n", "\n1,2,x,4\n", 1), "row 2", "'x'")
        self.refuses(text.replace("\n", "\n#DIV/0!,2,3,4\n", 1), "row 2", "#DIV/0!")
        self.refuses(text + table("", [(*r[:3], 2 * r[3]) for r in NODES]), "one time step")
        self.refuses(LEGACY[:-100], "T is cut short", f"byte {len(LEGACY)}")

    def test_a_header_that_claims_too_much(self):
        self.refuses(legacy("2000 2000 2000", b""), "2^31")
        self.refuses(legacy("1000 1000 1000", b""), "cut short")
        self.refuses(
            "<VTKFile type='ImageData'><ImageData><Piece Extent='0 999 0 999 0 999'><PointData>"
            "<DataArray type='Float32' Name='T' format='ascii'>1</DataArray>"
            "</PointData></Piece></ImageData></VTKFile>",
            "of its 1000000000 numbers",
        )
        self.refuses(
            "<VTKFile type='vtkMultiBlockDataSet'><a><DataSet file='field'/></a></VTKFile>",
            "names itself",
        )

    def test_training_on_tables_with_no_beam_position(self):
        rows = []
        for power in range(100, 135, 5):
            scaled = [
                (1e3 * x + 1, 1e3 * y, 1e3 * z, 300 + (t - 300) * power / 120)
                for x, y, z, t in NODES
            ]
            self.write(f"{power}.csv", table("x,y,z,T", scaled))
            rows.append(f"{power}.csv,{power}")
        self.write("runs.csv", "\n".join(["file,power", *rows]))
        train = "train runs.csv --solidus 1658 --length-unit mm --effort 0.05"
        self.refused(f"{train} -o m.h5", 1, "laser_x", "--beam hottest")
        self.run_ok(f"{train} --beam hottest -o m.h5")
        found = self.result("predict m.h5 --power 120 -o saved.vti")
        for key, size in zip(SIZES, TRUE_SIZES, strict=True):
            self.assertAlmostEqual(found[key] / size, 1, delta=2e-3)
        for name in ("saved.vti", "saved.csv", "saved.h5"):
            self.run_ok(f"predict m.h5 --power 120 --clamp -o {name}")
            saved = self.result(f"measure {name} --solidus 1658")
            self.assertAlmostEqual(saved["depth_m"] / TRUE_SIZES[2], 1, delta=0.01)
        self.write("110.csv", "x,y,z,T\n1,2\n")
        self.refused(f"{train} --beam hottest -o m.h5", 1, "runs.csv, row 4", "110.csv: row 2")


def npy(shape, kind, data):
    header = f"{{'descr': '{kind}', 'fortran_order': False, 'shape': {shape}, }}\n".encode()
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header + data


def tiff(side, pages):
    """Of 16-bit pixels, with each page's data before its directory."""
    data = bytearray(b"II*\0")
    for page in pages:
        start = len(data) + 4
        data += struct.pack("<I", start + len(page)) + page + struct.pack("<H", 6)
        for tag, value in (
            (256, side),
            (257, side),
            (258, 16),
            (262, 1),
            (273, start),
            (279, len(page)),
        ):
            data += struct.pack("<HHII", tag, 4, 1, value)
    return bytes(data + bytes(4))


class Frames(ProgramTest):
    PAGES = tuple(struct.pack("<256H", *range(first, first + 256)) for first in (300, 900, 2000))

    def test_stacks(self):
        for data in (tiff(16, self.PAGES), npy((3, 16, 16), "<u2", b"".join(self.PAGES))):
            (self.folder / "stack").write_bytes(data)
            found = self.result("info stack")
            self.assertEqual(
                [found[key] for key in ("frames", "rows", "min", "max", "pixel_size_m")],
                [3, 16, 300, 2255, None],
            )
            self.refused("depth train stack -o m.h5", 1, "--pixel")
            self.refused("measure stack --solidus 1658", 1, "frames, not a field")
            (self.folder / "stack").write_bytes(data[:-200])
            self.refused("info stack", 1, "cut short")

    def test_a_header_that_claims_too_much(self):
        for data in (npy((9999, 8000, 8000), "<f8", b""), tiff(100000, self.PAGES)):
            (self.folder / "stack").write_bytes(data)
            self.refused("info stack", 1)


@unittest.skipUnless(OUTSIDE.is_dir(), "the outside files are not here")
class OutsideFiles(ProgramTest):
    def test_what_vtk_reads(self):
        for row in csv.DictReader((OUTSIDE / "vtk/expected.csv").read_text().splitlines()):
            found = self.result(f"info {OUTSIDE}/vtk/{row['file']}")
            self.assertEqual(
                (found["points"], found["cells"]), (int(row["points"]), int(row["cells"]))
            )
            arrays = {(array["association"], array["name"]): array for array in found["arrays"]}
            for key in ("min", "max") * bool(row["array"]):
                value = arrays[row["association"], row["array"]][key]
                self.assertTrue(math.isclose(value, float(row[key]), rel_tol=1e-5), row)
            if row["array"] != "T":
                self.refused(
                    f"measure {OUTSIDE}/vtk/{row['file']} --solidus 1658",
                    1,
                    "no temperature",
                    row["array"],
                )

    def test_ansys(self):
        line = f"measure {OUTSIDE}/melt-pools/ansys-additive.vtk --solidus 1350C"
        self.refused(line, 1, "--length-unit mm")
        found = self.result(f"{line} --length-unit mm")
        for key, size in zip(SIZES, (289e-6, 161e-6, 100e-6), strict=True):
            self.assertAlmostEqual(found[key] / size, 1, delta=0.015)

    def test_flow3d(self):
        found = self.result(f"measure {OUTSIDE}/melt-pools/flow3d-ded-300W.csv --levels 1426")
        self.assertTrue(found["outline"])
        for key, size in zip(SIZES, (1264.4e-6, 2 * 587.8e-6, 608.8e-6), strict=True):
            self.assertAlmostEqual(found["levels"][0][key], size, delta=1e-7)


if __name__ == "__main__":
    unittest.main(verbosity=2)
