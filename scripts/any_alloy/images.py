"""A run's field as an outline and a half image: the inverse of lib/runtime/pool/alloy_shape.c."""

from dataclasses import dataclass

import h5py
import numpy as np
from library import LEVELS, SIDE, Array
from scipy import ndimage

HEIGHT_UNIT, DEPRESSION_UNIT = 0.15, 0.1
RADII = np.geomspace(0.02, 2, 128)  # at which each ray is sampled


@dataclass
class Field:
    """The half with y above 0. Arrays are [z][y][x], and temperatures continue up into the gas."""

    axes: list[Array]
    temperature: Array
    heights: Array  # of the free surface, if each column's metal were dense

    @property
    def cell(self) -> float:
        return float(self.axes[2][1] - self.axes[2][0])

    def sample(self, values: Array, *places: Array) -> Array:
        """Linear between the cells. The places are along the last axes."""
        axes = self.axes[-len(places) :]
        indices = [(p - a[0]) / self.cell for p, a in zip(places, axes, strict=True)]
        grid = np.broadcast_arrays(*indices)
        return np.asarray(ndimage.map_coordinates(values, grid, order=1, mode="nearest"))


def read_field(path: str) -> Field:
    with h5py.File(path) as file:
        temperature, metal = file["temperature"][:], file["metal_fraction"][:]
        axes = [file[name][:] for name in "zyx"]
    for layer in range(1, len(temperature)):
        temperature[layer] = np.where(
            metal[layer] > 0.3, temperature[layer], temperature[layer - 1]
        )
    cell = axes[0][1] - axes[0][0]
    return Field(axes, temperature, axes[0][0] + cell * (metal.sum(0) - 0.5))


def keep_pool(field: Field, level: float) -> Array:
    """Returns the region above the level with most cells in the plate, and cools the others."""
    labels, _ = ndimage.label(field.temperature > level)
    counts = np.bincount(labels[field.axes[0] < 0].ravel())
    counts[0] = 0
    pool = (labels == counts.argmax()) & (labels > 0)
    field.temperature[(labels > 0) & ~pool] = level - 1
    return np.asarray(pool)


def reach(places: Array, hottest: Array, level: float) -> float:
    """The last of the places, between the cells, at which `hottest` falls through the level."""
    last = min(np.flatnonzero(hottest > level)[-1], len(places) - 2)
    share = (hottest[last] - level) / max(hottest[last] - hottest[last + 1], 1e-9)
    return float(places[last] + min(share, 1) * (places[last + 1] - places[last]))


@dataclass
class Shape:
    peak: float
    outline: Array  # centre, top, nose, tail, half-width and depth, in metres
    image: Array  # NaN for a level that is not reached


def find_outline(field: Field, pool: Array, level: float) -> tuple[float, Array]:
    z, y, x = field.axes
    top = max(float(np.percentile(field.heights[pool.any(0)], 98)), 0)
    below = field.temperature[z < top + field.cell / 2]
    # The hottest stretch of the centre line, seen from above.
    line = ndimage.gaussian_filter1d(below[-1, 0].astype(float), 0.7)
    weights = np.maximum(line - level, 0) ** 8 + 1e-30 * (line == line.max())
    centre = float(weights @ x / weights.sum())
    along = below.max((0, 1))
    front, rear = reach(x, along, level), reach(x[::-1], along[::-1], level)
    nose = max(front - centre, 0.02 * (front - rear), field.cell)
    half_width = reach(y, below.max((0, 2)), level)
    depth = -reach(z[: len(below)][::-1], below.max((1, 2))[::-1], level)
    centre = front - min(nose, (front - rear) / 2)
    return float(line.max()), np.array(
        [centre, top, front - centre, centre - rear, half_width, depth]
    )


def find_shape(field: Field, levels: Array, preheat: float, radius: float) -> Shape | None:
    """None if too little melts to have a shape."""
    pool = keep_pool(field, levels[0])
    if pool[field.axes[0] < 0].sum() < 30:
        return None
    peak, outline = find_outline(field, pool, levels[0])
    if peak < 1.02 * levels[1]:
        return None
    centre, top, nose, tail, half_width, depth = outline

    def along(scaled: Array) -> Array:
        return np.asarray(centre + nose * scaled * (1 - (tail / nose - 1) * np.minimum(scaled, 0)))

    angles = np.linspace(0, np.pi, SIDE)
    polar, around = angles[:, None, None], angles[None, : SIDE // 2, None]
    logs = field.sample(
        np.log(np.maximum(field.temperature - preheat, 1)),
        top - (top + depth) * RADII * np.sin(polar) * np.sin(around),
        half_width * RADII * np.sin(polar) * np.cos(around),
        along(RADII * np.cos(polar)),
    )
    # Each ray falls steadily from the peak, and crosses a level where it last does so.
    logs[..., 0], logs[..., -1] = np.log(peak - preheat), 0
    logs = np.maximum.accumulate(logs[..., ::-1], axis=-1) + 1e-6 * np.arange(len(RADII))
    wanted, inward = np.log(levels - preheat), np.log(RADII[::-1])
    log_radii = np.array([[np.interp(wanted, ray, inward) for ray in row] for row in logs])
    log_radii = ndimage.gaussian_filter(log_radii, (0.6, 0.6, 0), mode="nearest")
    log_radii[[0, -1]] = log_radii[[0, -1]].mean(1, keepdims=True)

    image = np.full((SIDE, SIDE // 2, LEVELS + 1), np.nan)
    image[..., 0] = log_radii[..., 0]
    reached = int(np.sum(peak > 1.02 * levels))
    gaussian = -np.diff(np.log(np.log(peak / levels[:reached]))) / 2
    thicknesses = np.maximum(-np.diff(log_radii[..., :reached]), 1e-9)
    image[..., 1:reached] = np.clip(np.log(thicknesses / gaussian), -3, 3.5)

    steps = np.linspace(1, -1, SIDE)
    heights = field.sample(
        field.heights, half_width * steps[None, : SIDE // 2], along(steps)[:, None]
    )
    image[..., LEVELS] = heights / np.where(
        heights > 0, top + HEIGHT_UNIT * radius, DEPRESSION_UNIT * radius - min(heights.min(), 0)
    )
    return Shape(peak, outline, image)


def principal_modes(images: Array, count: int) -> tuple[Array, Array, Array]:
    """The mean and the modes, each image's amplitudes, and the importance of each mode.

    Channels are weighted by how far an error in each moves the pool's boundary or its temperatures.
    Levels that a run does not reach are filled in from the modes, in a few rounds.
    """
    weights = np.array([1, 0.12, 0.12, 0.1, 0.08, 0.06, 0.04, 0.7])
    missing = np.isnan(images)
    filled = np.where(missing, np.nanmean(images, 0), images)
    for _ in range(4):
        mean = filled.mean(0)
        flat = ((filled - mean) * weights).reshape(len(images), -1)
        variances, vectors = np.linalg.eigh(flat @ flat.T)
        amplitudes = vectors[:, ::-1][:, :count] * np.sqrt(len(images))
        modes = np.tensordot(amplitudes, filled - mean, (0, 0)) / len(images)
        filled = np.where(missing, mean + np.tensordot(amplitudes, modes, 1), images)
    importance = np.sqrt(variances[::-1][:count] / flat.size)
    return np.concatenate([mean[None], modes]), amplitudes, importance
