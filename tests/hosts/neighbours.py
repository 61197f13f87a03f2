"""Imports and uses packages that bring libraries of their own, in the order given:
neighbours.py NAME... The installed isitl is among them."""

import io
import sys
import tempfile
import warnings
from pathlib import Path


def use_isitl(folder):
    import isitl

    pool = isitl.Model("316L").predict(power=200, speed=0.8, spot="80um")
    assert pool.plot().data.startswith(b"\x89PNG")
    for name in ("pool.h5", "pool.vti"):  # by HDF5, and by Expat
        pool.save(folder / name)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", isitl.DataWarning)  # that its peak is a lower bound
            (sizes,) = isitl.Field.load(folder / name).measure([1658]).sizes
        assert abs(sizes.length / pool.length - 1) < 0.05
    track = {"power": 200, "speed": 0.8, "spot": "80um", "depth": [1.2 * pool.depth]}
    assert isitl.calibrate("316L", track).predict(**pool.settings).depth > pool.depth  # by LAPACK


def use_h5py(folder):
    import h5py

    with h5py.File(folder / "own.h5", "w") as file:
        assert file.create_dataset("a", data=[1, 2], compression="gzip")[1] == 2


def use_matplotlib(_):
    import matplotlib.pyplot as plt

    plt.title("text")
    for format in ("png", "tiff", "svg"):
        plt.savefig(io.BytesIO(), format=format)


def use_vtk(folder):
    from vtkmodules import vtkImagingSources, vtkIOHDF, vtkIOXML  # noqa: F401

    source, writer = vtkImagingSources.vtkImageNoiseSource(), vtkIOXML.vtkXMLImageDataWriter()
    writer.SetInputConnection(source.GetOutputPort())
    reader = vtkIOXML.vtkXMLImageDataReader()
    for end in (writer, reader):
        end.SetFileName(str(folder / "own.vti"))
        end.Update()
    assert reader.GetOutput().GetNumberOfPoints() > 0


with tempfile.TemporaryDirectory() as scratch:
    for package in sys.argv[1:]:
        globals()[f"use_{package}"](Path(scratch))
print("work together:", *sys.argv[1:])
