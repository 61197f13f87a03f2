"""The made-up pool in each of VTK's types, and VTK's own writers in each encoding."""

import itertools

import numpy as np
from pools import CELL, X, Y, Z, temperature
from vtkmodules import vtkCommonCore as core
from vtkmodules import vtkCommonDataModel as data_model
from vtkmodules import vtkFiltersCore as filters
from vtkmodules import vtkFiltersGeneral as general
from vtkmodules import vtkIOLegacy as legacy
from vtkmodules import vtkIOXML as xml
from vtkmodules.util.numpy_support import numpy_to_vtk


def through(algorithm, data):
    algorithm.SetInputData(data)
    algorithm.Update()
    return algorithm.GetOutput()


def named(name, values):
    array = numpy_to_vtk(np.ascontiguousarray(values), deep=True)
    array.SetName(name)
    return array


def image_of(on_cells, kind=np.float32, axes=(X, Y, Z), cell=CELL):
    xs, ys, zs = axes
    image = data_model.vtkImageData()
    image.SetExtent(3, 2 + len(xs) + on_cells, 0, len(ys) - 1 + on_cells, 0, len(zs) - 1 + on_cells)
    image.SetSpacing(cell, cell, cell)
    image.SetOrigin(
        np.array([xs[0] - 3 * cell, ys[0], zs[0]]) - on_cells * cell * np.array([0.5, 0.5, 1])
    )
    values = np.array(
        [temperature(x, y, z - on_cells * cell / 2) for z, y, x in itertools.product(zs, ys, xs)]
    )
    where = image.GetCellData() if on_cells else image.GetPointData()
    where.SetVectors(named("flow speed", np.ones((len(values), 3))))
    where.AddArray(named("id", np.arange(len(values))))
    where.AddArray(named("T", values.astype(kind)))
    where.GetArray("flow speed").SetComponentName(0, "along")
    words = core.vtkStringArray()
    words.SetName("solver")
    words.InsertNextValue("a test")
    image.GetFieldData().AddArray(words)
    return image


def every_type(on_cells, *grid):
    image = image_of(on_cells, np.float32, *grid)
    grid = data_model.vtkRectilinearGrid()
    grid.SetExtent(image.GetExtent())
    for axis, name in enumerate("XYZ"):
        places = np.linspace(
            *image.GetBounds()[2 * axis : 2 * axis + 2], image.GetDimensions()[axis]
        )
        getattr(grid, f"Set{name}Coordinates")(numpy_to_vtk(places, deep=True))
    grid.GetPointData().ShallowCopy(image.GetPointData())
    grid.GetCellData().ShallowCopy(image.GetCellData())
    structured = through(general.vtkImageDataToPointSet(), image)
    types = {
        "ImageData": image,
        "RectilinearGrid": grid,
        "StructuredGrid": structured,
        "UnstructuredGrid": through(filters.vtkAppendFilter(), structured),
    }
    centres = filters.vtkCellCenters()
    centres.VertexCellsOn()
    types["PolyData"] = through(centres if on_cells else general.vtkVertexGlyphFilter(), structured)
    return types


def encodings():
    yield ["SetDataModeToAscii"]
    for mode, compressor in itertools.product(
        (["SetDataModeToBinary"], ["EncodeAppendedDataOn"], ["EncodeAppendedDataOff"]),
        ("None", "ZLib", "LZ4", "LZMA"),
    ):
        for layout in (
            [],
            ["SetHeaderTypeToUInt64", "SetByteOrderToBigEndian", "SetIdTypeToInt32"],
        ):
            yield [*mode, f"SetCompressorTypeTo{compressor}", *layout]


def writers(kind):
    for settings in encodings():
        writer = getattr(xml, f"vtkXML{kind}Writer")()
        for setting in settings:
            getattr(writer, setting)()
        yield writer
    for file_type, version in itertools.product((1, 2), (42, 51)):
        writer = legacy.vtkDataSetWriter()
        writer.SetFileType(file_type)
        writer.SetFileVersion(version)
        yield writer


def write(writer, data, path):
    writer.SetInputData(data)
    writer.SetFileName(str(path))
    assert writer.Write()
