"""The preheat along a path by plain, fine finite volumes, and small builds to try it on.

It shares nothing with the library. Each cell is wholly metal or wholly powder, all heat is on the
mesh from the moment it is absorbed, and every step is explicit.
"""

import ctypes
import functools
import math
import subprocess
import tempfile
from pathlib import Path

import numpy as np

import isitl

CONDUCTIVITY, CAPACITY, POWDER, PLATE = 25, 5e6, 0.2, 1e-3
SPOT, ABSORPTIVITY, HATCH, LAYER, TURN = 8e-5, 0.4, 1e-4, 5e-5, 5e-4
SETTLING = 0.08  # the share of a recoating that is left when the new layer is laid
OPTIONS = {
    "conductivity": CONDUCTIVITY,
    "heat_capacity": CAPACITY,
    "powder_conductivity": POWDER,
    "plate_thickness": PLATE,
}


def prism(width, height, layers, lean=0):
    """Each layer's box (x0, x1, y0, y1). With a lean of 1 the side at +x overhangs by 45 deg."""
    return [(lean * i * LAYER, width + lean * i * LAYER, 0, height) for i in range(layers)]


def hatch(boxes, recoat, power=200):
    """Serpentines that end half a hatch inside each box, along x and y in turn."""
    path = isitl.Path()
    for layer, box in enumerate(boxes):
        along, across = (box[2:], box[:2]) if layer % 2 else (box[:2], box[2:])
        for track in range(round((across[1] - across[0]) / HATCH)):
            ends = (along[0] + HATCH / 2, along[1] - HATCH / 2)[:: -1 if track % 2 else 1]
            line = [across[0] + (track + 0.5) * HATCH] * 2
            (x0, x1), (y0, y1) = (line, ends) if layer % 2 else (ends, line)
            delay = TURN if track else recoat if layer else 0
            z = (layer + 1) * LAYER
            path.add(x0=x0, y0=y0, x1=x1, y1=y1, z=z, power=power, speed=1, delay=delay)
    return path


def triangle(base, height, power=200):
    """One layer, scanned from its base toward its tip."""
    y = np.arange(HATCH / 2, height - HATCH, HATCH)
    half = base / 2 * (1 - y / height) * (-1) ** np.arange(len(y))
    x0, x1, delay = base / 2 - half, base / 2 + half, TURN * (y > HATCH)
    return isitl.Path().add(x0=x0, y0=y, x1=x1, y1=y, power=power, speed=1, delay=delay)


@functools.cache
def kernel():
    with tempfile.TemporaryDirectory() as folder:
        source, built = Path(__file__).with_suffix(".c"), f"{folder}/kernel.so"
        subprocess.run(["cc", "-O3", "-march=native", "-shared", source, "-o", built], check=True)
        return ctypes.CDLL(built).conduct


def edges(low, high, cell, reach):
    """Even from `low` to `high`, and widening for `reach` beyond each."""
    offsets = [cell, 2 * cell]
    while offsets[-1] < reach:
        offsets.append(offsets[-1] + 1.3 * (offsets[-1] - offsets[-2]))
    offsets[-1] = max(reach, offsets[-2] + cell)
    even = np.linspace(low, high, round((high - low) / cell) + 1)
    return np.concatenate([low - np.array(offsets[::-1]), even, high + np.array(offsets)])


class Mesh:
    """Arrays are [z, y, x]. The first plane is held at the plate's temperature."""

    def __init__(self, bounds, height, cell, plate):
        x, y = (edges(*bounds[i : i + 2], cell, plate) for i in (0, 2))
        z = edges(-4 * cell, height, cell, plate - 4 * cell)
        z = np.concatenate([[z[0] - 1e-9], z[z < height + 1.5 * cell]])
        self.cell, self.edges = cell, (z, y, x)
        self.centres = [(e[1:] + e[:-1]) / 2 for e in self.edges]
        self.widths = np.meshgrid(*map(np.diff, self.edges), indexing="ij")
        self.volumes = np.prod(self.widths, axis=0)
        self.metal = np.zeros(self.volumes.shape, bool)
        self.metal[self.centres[0] < 0] = True
        self.rises = np.full(self.volumes.shape, 1e-9, np.float32)
        self.longest_step = cell**2 * CAPACITY / CONDUCTIVITY / 7
        self.lay(None, 0)

    def lay(self, box, height):
        """Spreads powder up to that height, of which the box is metal."""
        z, y, x = self.centres
        if box:
            inside = ((y > box[2]) & (y < box[3]))[:, None] & (x > box[0]) & (x < box[1])
            self.metal[(z > height - LAYER) & (z < height)] = inside
        self.top = np.count_nonzero(z < height) - 1
        conductivities = np.where(self.metal, CONDUCTIVITY, POWDER)
        self.capacities = np.where(self.metal, CAPACITY, CAPACITY / 2) * self.volumes
        self.links = []
        for axis in (2, 1, 0):
            halves = self.widths[axis] ** 2 / (2 * conductivities * self.volumes)
            link = 1 / (halves + np.roll(halves, -1, axis))
            np.moveaxis(link, axis, 0)[-1 if axis else slice(self.top, None)] = 0
            self.links.append(link.astype(np.float32))

    def stepper(self, dt):
        rates, flows = (dt / self.capacities).astype(np.float32), np.empty_like(self.rises)
        _, rows, columns = flows.shape
        links = (ctypes.c_void_p * 3)(*(link.ctypes.data for link in self.links))
        strides = (ctypes.c_ssize_t * 3)(1, columns, rows * columns)
        size = ctypes.c_ssize_t((self.top + 2) * rows * columns)
        return lambda rises, steps=1: kernel()(
            rises.ctypes, flows.ctypes, links, rates.ctypes, strides, size, ctypes.c_long(steps)
        )

    def wait(self, duration):
        if steps := math.ceil(duration / self.longest_step):
            self.stepper(duration / steps)(self.rises, steps)

    def absorb(self, x, y, energy):
        shares = [
            np.exp(-8 * ((centres - at) / SPOT) ** 2) + 1e-12
            for centres, at in zip(self.centres[1:], (y, x), strict=True)
        ]
        shares = np.outer(*shares) * self.metal[self.top]
        self.rises[self.top] += energy * shares / shares.sum() / self.capacities[self.top]

    def read(self, rises, x, y, depth):
        """The mean of the rise at the surface, and at that depth or else where the metal ends."""
        j, i = (np.searchsorted(c, at) - 1 for c, at in zip(self.centres[1:], (y, x), strict=True))
        v, u = (y - self.centres[1][j]) / self.cell, (x - self.centres[2][i]) / self.cell
        block = np.s_[self.top : 0 : -1, j : j + 2, i : i + 2]
        weights = np.outer([1 - v, v], [1 - u, u]) * np.cumprod(self.metal[block], axis=0)
        count = np.count_nonzero(weights.sum(axis=(1, 2)) > 1e-3)
        weights = weights[:count]
        column = (weights * rises[block][:count]).sum(axis=(1, 2)) / weights.sum(axis=(1, 2))
        depths = self.edges[0][self.top + 1] - self.centres[0][block[0]][:count]
        surface = column[0] + (column[0] - column[min(1, count - 1)]) / 8  # an even parabola
        return (surface + np.interp(depth, [0, *depths], [surface, *column])) / 2


def preheat_rises(path, boxes, steps, bottoms, cell, plate=PLATE):
    """At each of a scan's steps, from all heat but its own stroke's. `bottoms` are the depths of
    their single tracks. With no boxes the path lies on the plate itself."""
    v, found = path.vectors, np.zeros(len(bottoms))
    corners = [(v[f"{a}0"], v[f"{a}1"]) for a in "xy"]
    ends = [(np.floor(np.min(c) / HATCH) - 1, np.ceil(np.max(c) / HATCH) + 1) for c in corners]
    mesh = Mesh(HATCH * np.ravel(ends), len(boxes) * LAYER, cell, plate)
    others = mesh.rises.copy()
    for layer, (_, vectors) in enumerate(path.layers):
        for index in vectors:
            x0, y0, x1, y1, power, speed, delay = (
                v[name][index] for name in ("x0", "y0", "x1", "y1", "power", "speed", "delay")
            )
            if index == vectors[0] and boxes:
                mesh.wait((1 - SETTLING) * delay)
                mesh.lay(boxes[layer], (layer + 1) * LAYER)
                delay *= SETTLING
            mesh.wait(delay)
            others = mesh.rises.copy() if delay else others
            duration = math.hypot(x1 - x0, y1 - y0) / speed
            count = math.ceil(duration / min(mesh.longest_step, SPOT / 4 / speed))
            step, rows = mesh.stepper(duration / count), np.flatnonzero(steps["vector"] == index)
            ticks = np.rint((steps["time"][rows] - steps["time"][rows[0]]) / duration * count)
            for tick in range(count + 1):
                for row in rows[ticks == tick]:
                    found[row] = mesh.read(others, steps["x"][row], steps["y"][row], bottoms[row])
                if tick < count:
                    share = (tick + 0.5) / count
                    energy = ABSORPTIVITY * power * duration / count
                    step(others)
                    step(mesh.rises)
                    mesh.absorb(x0 + share * (x1 - x0), y0 + share * (y1 - y0), energy)
    return found


def errors(steps, rises):
    """Of the steps' preheats, over the true rise or 50 K if that is more. 316L melts at 1658 K."""
    rises = np.minimum(rises, 1658 - 300)
    return abs(steps["preheat"] - 300 - rises) / np.maximum(rises, 50)
