"""Writes small valid inputs for each fuzzer, as TARGET/corpus in the current folder."""

import itertools
import random
import shutil
import sys
from pathlib import Path

import numpy as np
import tifffile

TESTS = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(TESTS / "support"))

import pools  # noqa: E402
import scans  # noqa: E402
import vtk_files  # noqa: E402

AXES = (pools.X[1::7], pools.Y[::5], pools.Z[2::2])
NUMBERS = itertools.count()


def place(target):
    folder = Path(target, "corpus")
    folder.mkdir(parents=True, exist_ok=True)
    return folder / f"seed{next(NUMBERS)}"


def text():
    nodes = pools.nodes(*AXES)
    scattered = [(x + 1e-7 * random.random(), y, z, t) for x, y, z, t in nodes]
    for header, separator, rows in (
        ("x,y,z,T", ",", nodes),
        ("x,y,z,T", ",", scattered),
        ('"Points:0","Points:1","Points:2","T","alpha.metal"', ",", [(*n, 1) for n in nodes]),
        ("% Nodes: 120\n% Length unit: m\n% x   y   z   T (degC) @ t=0.1", "   ", nodes),
        ("# T  POINT_DATA 120\n# x  y  z  T", " ", nodes),
        ("\ufeffRun 4\n\nX [m];Y [m];Z [m];Temp [K]", ";", nodes),
        ("X Location\tY Location\tZ Location\tTemperature\r\nm\tm\tm\tK", "\t", nodes),
    ):
        body = "\n".join(separator.join(f"{value:.4g}" for value in row) for row in rows)
        place("text").write_text(f"{header}\n{body.replace('.', ',' if separator == ';' else '.')}")


def vtk():
    for on_cells in (False, True):
        for kind, data in vtk_files.every_type(on_cells, AXES, 5 * pools.CELL).items():
            for writer in list(vtk_files.writers(kind))[:: 1 + 2 * on_cells]:
                vtk_files.write(writer, data, place("vtk"))
    vtk_files.write(next(vtk_files.writers(kind)), data, Path("vtk/piece.vtp"))
    for kind, child in (("PPolyData", "Piece Source"), ("vtkMultiBlockDataSet", "DataSet file")):
        body = f"<{kind}><{child}='piece.vtp'/></{kind}>"
        place("vtk").write_text(f"<VTKFile type='{kind}'>{body}</VTKFile>")


def tables():
    for table in (
        "file,run,power (W),speed [mm/s],laser_x,laser_y,heading\n"
        "a.h5,1,80,1000,0,0,90\nb,x,,1,0,0,0",
        "\ufeffnotes\n\npower;speed;width;depth (um);length\nW;m/s;um;um;-\n"
        '"80,5";1;90;30;\nTotal;1',
        "power,speed,spot,width,depth\r\n80W,1 000mm/s,70um,9e-5,(3)\r\n# note\r\n",
        "counts\ttemperature (C)\n100\t900\n2,000\t1500.5\n4000\t3000\n",
    ):
        place("tables").write_text(table)


def materials():
    for path in [TESTS / "stored/material-1.json", *(TESTS.parent / "data/materials").iterdir()]:
        shutil.copy(path, place("materials"))
    for quantity in ("800mm/s", "\u22121.5e2 \u00b0C"):
        place("materials").write_text(quantity)


def frames():
    x, y = np.meshgrid(*2 * [np.arange(-7.5, 8)])
    stack = np.array([300 + 3000 * np.exp(-(x**2) / reach - y**2 / 5) for reach in (10, 15)])
    layouts = (
        {},
        {"byteorder": ">"},
        {"tile": (16, 16)},
        {"compression": "zlib"},
        {"bigtiff": True},
    )
    for kind in ("u2", "f4"):
        for layout in layouts:
            tifffile.imwrite(
                place("frames"), stack.astype(kind), photometric="minisblack", **layout
            )
    tifffile.imwrite(place("frames"), stack.astype("u2"), imagej=True, truncate=True)
    for kind in ("u1", "u2", ">f4", "f8"):
        with place("frames").open("wb") as file:
            np.save(file, stack.astype(kind))


def models():
    for name in ("model-1.h5", "depth-model-1.h5"):
        shutil.copy(TESTS / "stored" / name, place("models"))
    for which in range(4):
        place("blobs").write_bytes(bytes([which]) + random.randbytes(12))


def paths():
    for contents in (scans.ASCII_CLI.encode(), scans.SHORT_CLI, scans.LONG_CLI):
        place("cli").write_bytes(contents)
    place("ilt").write_bytes(scans.ilt())
    for contents in (scans.THESIS, scans.FOAM):
        place("moves").write_text(contents)
    place("vectors").write_text(scans.TABLE)


if __name__ == "__main__":
    random.seed(1)
    for write in (text, vtk, tables, materials, frames, models, paths):
        write()
