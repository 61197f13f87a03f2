"""Small path files of each format, a model with preheat, and conduction by plain quadrature."""

import io
import struct
import zipfile

import numpy as np

HEADER = "$$HEADERSTART\n$${}\n$$UNITS/0.01\n$$LAYERS/2\n$$HEADEREND"
ASCII_CLI = (
    HEADER.format("ASCII")
    + """
$$GEOMETRYSTART // a comment //
$$LAYER/3
$$POWER/150
$$SPEED/800
$$POLYLINE/1,1,3,0,0,-30,0,-30,40
$$LAYER/6
$$HATCHES/1,2,0,0,50,0,
50,10,0,10
$$GEOMETRYEND
"""
)
SHORT_CLI = HEADER.format("BINARY").encode() + struct.pack(
    "<2H4H6h2H3H8h",
    *(128, 3, 129, 1, 1, 3, 0, 0, -30, 0, -30, 40),
    *(128, 6, 131, 1, 2, 0, 0, 50, 0, 50, 10, 0, 10),
)
LONG_CLI = HEADER.format("BINARY").encode() + struct.pack(
    "<HfH3i6fHfH2i8f",
    *(127, 3, 130, 1, 1, 3, 0, 0, -30, 0, -30, 40),
    *(127, 6, 132, 1, 2, 0, 0, 50, 0, 50, 10, 0, 10),
)
THESIS = "Mode\tX(mm)\tY(mm)\tZ(mm)\tPmod\ttParam\n1 1 0 0 0 1e-3\n0 2 0 0 0.5 1\n0 2 1 0 0 2\n"
THESIS += "1 3 1 0 1 2e-4\n1 3 1 0 0 1e-3\n"
FOAM = "Mode X Y Z Power Param\n1 0.001 0 0 0 0\n0 0.002 0 0 195 0.8\n"
TABLE = "x0 (mm),y0 (mm),x1 (mm),y1 (mm),z (um),power (W),speed (mm/s),delay (ms)\n"
TABLE += "0,0,0.5,0,30,200,900,0\n0.5,0.1,0,0.1,30,180,900,0.75\n0,0,0,0.5,60,200,1000,2500\n"


def ilt():
    """The settings list b.cli first, so it is scanned first in each layer."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.cli", SHORT_CLI)
        archive.writestr("b.cli", LONG_CLI)
        settings = "[b.cli]\r\nLaserSpeed = 300 mm/s\r\nLaserPower = 90 watt\r\n[a.cli]\r\n"
        archive.writestr("modelsection_param.txt", settings + "LaserPower = 120 watt\r\n")
    return packed.getvalue()


def train_with_preheat(run, powers="120:240:3"):
    """Makes warm.h5. `run` takes a command line of the program."""
    sweep = f"--power {powers} --speed 0.8:1.2:3 --preheat 300:1200:4 --cell 10um"
    run(f"simulate --material 316L --spot 80um --absorptivity 0.4 {sweep} -o warm")
    run("train warm/runs.csv -o warm.h5")


def exact_rise(vectors, medium, point, times):
    """At (x, y, depth) and each time. A vector is (x0, y0, x1, y1, start, end, absorbed power), and
    the medium is (conductivity, heat capacity, spot, source depth)."""
    conductivity, capacity, spot, source_depth = medium
    rate, times = 2 * conductivity / capacity, np.atleast_1d(times)[:, None]
    nodes, weights = np.polynomial.legendre.leggauss(64)
    rise = 0
    for x0, y0, x1, y1, start, end, power in vectors:
        young, old = (np.sqrt(np.maximum(times - t, 1e-30)) for t in (end, start))
        root = young + (old - young) * (nodes + 1) / 2
        share = (times - root**2 - start) / (end - start)
        plane, depth = ((spot / 4) ** 2 + rate * root**2, source_depth**2 / 4 + rate * root**2)
        apart = (point[0] - x0 - share * (x1 - x0)) ** 2 + (point[1] - y0 - share * (y1 - y0)) ** 2
        green = np.exp(-apart / (2 * plane) - point[2] ** 2 / (2 * depth)) / plane / np.sqrt(depth)
        rise += power * (green * root * (old - young) * weights).sum(axis=1)
    return 2 * rise / capacity / (2 * np.pi) ** 1.5
