"""A pool of 300 x 120 x 50 um, and the files that programs would write of it."""

import itertools
import math

from program import SIZES, ProgramTest

TRUE = (300e-6, 120e-6, 50e-6)


def temperature(x, y, z, heading=0, scale=1):
    """At a point in micrometres, for a heading in degrees."""
    c, s = math.cos(math.radians(heading)), math.sin(math.radians(heading))
    x, y = c * x + s * y, c * y - s * x
    radius = math.hypot(x / (60 if x > 0 else 240), y / 60, z / 50) / scale
    return 300 + 2700 * (1358 / 2700) ** (radius**2)


def steps(low, high, step):
    return [low + i * step for i in range(round((high - low) / step) + 1)]


X, Y, Z = steps(-320, 100, 20), steps(-90, 90, 15), steps(-75, 0, 15)
CENTRES = steps(-310, 90, 20), steps(-85, 85, 10), steps(-75, 35, 10)  # with gas above z = 0


def points(xs=X, ys=Y, zs=Z):
    return [(x, y, z) for z, y, x in itertools.product(zs, ys, xs)]


def in_keyhole(x, y, z):
    return z > 0 or (z > -30 and math.hypot(x, y) < 25)


def table(header, places, values=lambda *p: [temperature(*p)], scale=1e-6, separator=","):
    rows = ([*(scale * c for c in p), *values(*p)] for p in places)
    return "\n".join([header, *(separator.join(f"{v:.7g}" for v in row) for row in rows), ""])


def data_array(name, values, components=1):
    text = " ".join(f"{value:.9g}" for value in values)
    return (
        f"<DataArray type='Float64' Name='{name}' NumberOfComponents='{components}' "
        f"format='ascii'>{text}</DataArray>"
    )


def sections(on_points, on_cells):
    return "".join(
        f"<{tag}>{''.join(itertools.starmap(data_array, (arrays or {}).items()))}</{tag}>"
        for tag, arrays in (("PointData", on_points), ("CellData", on_cells))
    )


def centres_of(axes):
    return points(*([(a + b) / 2 for a, b in itertools.pairwise(axis)] for axis in axes))


def image(axes, on_points=None, on_cells=None):
    extent = " ".join(f"0 {len(axis) - 1}" for axis in axes)
    origin = " ".join(f"{axis[0]}e-6" for axis in axes)
    spacing = " ".join(f"{axis[1] - axis[0]}e-6" for axis in axes)
    return (
        f"<VTKFile type='ImageData'><ImageData Origin='{origin}' Spacing='{spacing}'>"
        f"<Piece Extent='{extent}'>{sections(on_points, on_cells)}</Piece></ImageData></VTKFile>"
    )


def cube(centre, side):
    return points(*([c - side / 2, c + side / 2] for c in centre))


def mesh(cells, on_points=None, on_cells=None):
    """Of voxels or pixels, each with corners of its own."""
    size = len(cells[0])
    corners = [1e-6 * c for cell in cells for corner in cell for c in corner]
    return (
        "<VTKFile type='UnstructuredGrid'><UnstructuredGrid>"
        f"<Piece NumberOfPoints='{size * len(cells)}' NumberOfCells='{len(cells)}'>"
        f"<Points>{data_array('Points', corners, 3)}</Points><Cells>"
        + data_array("connectivity", range(size * len(cells)))
        + data_array("offsets", range(size, size * len(cells) + 1, size))
        + data_array("types", [11 if size == 8 else 8] * len(cells))
        + f"</Cells>{sections(on_points, on_cells)}</Piece></UnstructuredGrid></VTKFile>"
    )


class FieldTest(ProgramTest):
    def blocks(self, *pieces):
        for number, piece in enumerate(pieces):
            self.write(f"piece{number}", piece)
        sets = "".join(f"<DataSet file='piece{number}'/>" for number in range(len(pieces)))
        return f"<VTKFile type='vtkMultiBlockDataSet'><all>{sets}</all></VTKFile>"

    def is_true(self, text, options="", sizes=TRUE, delta=0.02):
        self.write("field", text)
        found = self.result(f"measure field --material 316L {options}")
        for key, size in zip(SIZES, sizes, strict=False):
            self.assertAlmostEqual(found[key] / size, 1, delta=delta, msg=key)
        return found

    def notes(self, options=""):
        return self.run_ok(f"measure field --material 316L {options}").stderr

    def refuses(self, text, *words, options=""):
        self.write("field", text)
        self.refused(f"measure field --material 316L {options}", 1, *words)
