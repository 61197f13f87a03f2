"""Our readers and writers against VTK's, tifffile's and NumPy's: peer_formats.py PROGRAM."""

import itertools
import unittest

import numpy as np
import tifffile
from pools import CELL, SOLIDUS, TRUE_SIZES, X, Y, Z
from program import SIZES, SWEEP, ProgramTest
from vtk_files import every_type, image_of, through, write, writers
from vtkmodules import vtkCommonDataModel as data_model
from vtkmodules import vtkFiltersCore as filters
from vtkmodules import vtkFiltersGeneral as general
from vtkmodules import vtkIOLegacy as legacy
from vtkmodules import vtkIOParallelXML as parallel
from vtkmodules import vtkIOXML as xml
from vtkmodules.util.numpy_support import vtk_to_numpy


class Vtk(ProgramTest):
    def check(self, writer, data, name, options=""):
        write(writer, data, self.folder / name)
        found = self.result(f"measure {name} --solidus {SOLIDUS} {options}")
        sizes = np.array([found[key] for key in SIZES])
        np.testing.assert_allclose(sizes, TRUE_SIZES, rtol=2e-3)
        return sizes

    def test_every_type_in_every_encoding(self):
        for on_cells in (False, True):
            results = []
            for kind, data in every_type(on_cells).items():
                for number, writer in enumerate(writers(kind)):
                    with self.subTest(kind=kind, on_cells=on_cells, writer=number):
                        results.append(self.check(writer, data, "field"))
            spread = np.ptp(results, axis=0) / TRUE_SIZES
            print(f"{len(results)} files agree within {spread.max():.1e}")
            self.assertLess(spread.max(), 1e-3)

    def test_other_types_of_value(self):
        for kind in (np.float64, np.uint16, np.int16, np.int32, np.int64, np.uint64):
            for writer in (xml.vtkXMLImageDataWriter(), legacy.vtkDataSetWriter()):
                getattr(writer, "SetFileTypeToBinary", int)()
                self.check(writer, image_of(False, kind), "field")

    def test_pieces(self):
        for on_cells in (False, True):
            for kind, data in every_type(on_cells).items():
                with self.subTest(kind=kind, on_cells=on_cells):
                    writer = getattr(parallel, f"vtkXMLP{kind}Writer")()
                    writer.SetNumberOfPieces(3)
                    writer.SetEndPiece(2)
                    self.check(writer, data, f"field.{writer.GetDefaultFileExtension()}")
                    writer = getattr(xml, f"vtkXML{kind}Writer")()
                    writer.SetNumberOfPieces(3)
                    self.check(writer, data, "field.xml")

    def test_blocks_with_boundary_patches(self):
        """As foamToVTK writes them, with values on both the cells and the points."""
        types = every_type(True)
        averaging = filters.vtkCellDataToPointData()
        averaging.PassCellDataOn()
        blocks, patches = data_model.vtkMultiBlockDataSet(), data_model.vtkMultiBlockDataSet()
        patches.SetBlock(0, types["PolyData"])
        blocks.SetBlock(0, through(averaging, types["UnstructuredGrid"]))
        blocks.SetBlock(1, patches)
        self.check(xml.vtkXMLMultiBlockDataWriter(), blocks, "case.vtm")

    def test_tetrahedra_and_a_turned_image(self):
        cut = through(general.vtkDataSetTriangleFilter(), image_of(False))
        self.check(xml.vtkXMLUnstructuredGridWriter(), cut, "field.vtu")
        turned = image_of(False)
        turned.SetDirectionMatrix(1, 0, 0, 0, 0, -1, 0, 1, 0)
        turned.SetOrigin(X[0] - 3 * CELL, -Z[0], Y[0])
        self.check(xml.vtkXMLImageDataWriter(), turned, "field.vti", "--up -y")

    def test_a_file_that_is_cut_short_says_where(self):
        for writer in list(writers("UnstructuredGrid"))[:25:3]:
            self.check(writer, every_type(True)["UnstructuredGrid"], "field.vtu")
            whole = (self.folder / "field.vtu").read_bytes()
            for share in (0.002, 0.2, 0.6):
                (self.folder / "cut.vtu").write_bytes(whole[: int(share * len(whole))])
                done = self.run_any(f"measure cut.vtu --solidus {SOLIDUS}")
                self.assertEqual(done.returncode, 1)
                self.assertRegex(done.stderr, r"cut short.* at (byte|line) \d+")


class Ours(ProgramTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.run_ok(f"{SWEEP} --power 80:120:3 --speed 0.6:0.8:3 -o runs")
        cls.run_ok("train runs/runs.csv -o m.h5 --effort 0.05")
        cls.run_ok("depth frames runs/runs.csv -o f.h5 --side 32 --pixel 10um")
        cls.run_ok("depth train f.h5 -o d.h5 --effort 0.1")

    def opened(self, reader, line, name):
        result = self.result(f"{line} -o {name}")
        reader.SetFileName(str(self.folder / name))
        reader.Update()
        return reader.GetOutput(), result

    def test_vtk_opens_a_field(self):
        line = "predict m.h5 --power 100 --speed 0.7 --cell 5um"
        image, _ = self.opened(xml.vtkXMLImageDataReader(), line, "f.vti")
        self.run_ok(f"{line} -o f.csv")
        rows = np.loadtxt(self.folder / "f.csv", delimiter=",", skiprows=1, usecols=range(4))
        values, regions = (
            vtk_to_numpy(image.GetPointData().GetArray(name)) for name in ("temperature", "region")
        )
        np.testing.assert_allclose(values, rows[:, 3], rtol=1e-6)
        np.testing.assert_allclose(
            [image.GetPoint(i) for i in range(len(rows))], rows[:, :3], atol=1e-12
        )
        self.assertTrue(np.isfinite(values[regions != 3]).all())
        self.assertGreater(len(set(regions)), 1)

    def test_vtk_opens_meshes(self):
        mesh, pool = self.opened(
            xml.vtkXMLPolyDataReader(), "predict m.h5 --power 100 --speed 0.7", "m.vtp"
        )
        levels = np.unique(vtk_to_numpy(mesh.GetPointData().GetArray("temperature")))
        np.testing.assert_allclose(levels, [level["temperature_K"] for level in pool["levels"]])
        self.assertAlmostEqual(-mesh.GetBounds()[4] / pool["levels"][0]["depth_m"], 1, delta=0.02)
        self.assertEqual(mesh.GetNumberOfPolys(), len(levels) * 2 * 47 * 32)
        mesh, result = self.opened(xml.vtkXMLPolyDataReader(), "depth predict d.h5 f.h5", "d.vtp")
        self.assertAlmostEqual(
            -mesh.GetBounds()[4], max(frame["depth_m"] for frame in result["frames"]), delta=1e-9
        )

    def test_stacks_of_frames_give_the_same_depths(self):
        x, y = np.meshgrid(*2 * [np.arange(-15.5, 16)])
        stack = np.round(
            [300 + 5000 * np.exp(-((x + 3) ** 2) / reach - y**2 / 20) for reach in (60, 70, 80)]
        )
        predict = "depth predict d.h5 {} --pixel 10um --heading 0"
        np.save(self.folder / "plain.npy", stack)
        expected = self.result(predict.format("plain.npy"))["frames"]
        self.assertGreater(expected[2]["depth_m"], 0)
        for kind, options in itertools.product(
            ("u2", "i2", "f4", "f8"),
            (
                {},
                {"byteorder": ">"},
                {"tile": (16, 16)},
                {"compression": "zlib", "rowsperstrip": 5},
                {"bigtiff": True},
            ),
        ):
            tifffile.imwrite(
                self.folder / "s.tif", stack.astype(kind), photometric="minisblack", **options
            )
            self.assertEqual(self.result(predict.format("s.tif"))["frames"], expected)
        tifffile.imwrite(self.folder / "s.tif", stack.astype("u2"), imagej=True, truncate=True)
        self.assertEqual(self.result(predict.format("s.tif"))["frames"], expected)
        for array in (stack.astype(">f4"), stack.astype("u2")):
            np.save(self.folder / "s.npy", array)
            self.assertEqual(self.result(predict.format("s.npy"))["frames"], expected)
        np.save(self.folder / "s.npy", stack - 273.15)
        found = self.result(predict.format("s.npy --temperature-unit C"))["frames"]
        self.assertAlmostEqual(found[2]["depth_m"], expected[2]["depth_m"], delta=1e-9)


if __name__ == "__main__":
    unittest.main(verbosity=2)
