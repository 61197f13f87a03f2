"""A made-up pool whose sizes are known exactly, on a grid."""

import itertools
import math

SOLIDUS = 1658
WIDTHS = (-90e-6, 30e-6, 28e-6, 22e-6)  # of the hot spot: behind, ahead, aside and down
_REACH = math.sqrt(math.log(3000 / (SOLIDUS - 300)))
TRUE_SIZES = ((WIDTHS[1] - WIDTHS[0]) * _REACH, 2 * WIDTHS[2] * _REACH, WIDTHS[3] * _REACH)
CELL = 4e-6
X, Y, Z = ([CELL * i for i in range(low, high)] for low, high in ((-26, 12), (-10, 11), (-8, 1)))


def temperature(x, y, z):
    scaled = (x / WIDTHS[x > 0], y / WIDTHS[2], z / WIDTHS[3])
    return 300 + 3000 * math.exp(-sum(value**2 for value in scaled))


def nodes(xs=X, ys=Y, zs=Z):
    """(x, y, z, T), with x varying fastest."""
    return [(x, y, z, temperature(x, y, z)) for z, y, x in itertools.product(zs, ys, xs)]
