"""Fields: one snapshot of a simulation, in the caller's own arrays."""

import ctypes
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ._c import (
    SCALARS,
    Array,
    Handle,
    PathLike,
    address,
    c,
    call,
    create,
    dense,
    doubles,
    encode,
    floating,
    member,
    thread,
    wrap,
)
from ._declarations import Centring, PointKind, Reduction
from .context import Context, default_context

_REDUCE = ctypes.CFUNCTYPE(
    ctypes.c_int32, ctypes.c_void_p, ctypes.c_int32, ctypes.POINTER(ctypes.c_double), ctypes.c_int32
)


class Sizes(NamedTuple):
    """In metres."""

    length: float
    width: float
    depth: float


class Measurement(NamedTuple):
    sizes: list[Sizes]
    keyhole_depth: float
    peak: float
    outline: bool


def _integers(values: Sequence[int]) -> object:
    return (ctypes.c_int64 * len(values))(*values)


class Field(Handle):
    """Arrays of float32 or float64 are borrowed with any strides, so changing them changes it.
    A grid's are indexed [z, y, x]. Units are SI, and z is up."""

    _destroy = c.isitl_field_destroy

    def __init__(self, context: Context | None = None) -> None:
        context = context or default_context()
        self._own(create(c.isitl_field_create, context), context)

    @classmethod
    def load(cls, path: PathLike, context: Context | None = None) -> "Field":
        context = context or default_context()
        return wrap(cls, create(c.isitl_field_load, context, encode(path)), context)

    def save(self, path: PathLike) -> None:
        call(c.isitl_field_save, self, encode(path))

    def set_grid(
        self,
        counts: Sequence[int],
        origin: Sequence[float],
        spacing: Sequence[float],
        centring: Centring | str = "nodes",
    ) -> "Field":
        """All three are in the order x, y, z."""
        x, y, z = counts
        call(
            c.isitl_field_set_grid,
            self,
            _integers((x, y, z)),
            doubles(origin, 3),
            doubles(spacing, 3),
            member(Centring, centring),
        )
        self._shape: tuple[int, ...] = (z, y, x)
        return self

    def set_axes(
        self, x: ArrayLike, y: ArrayLike, z: ArrayLike, centring: Centring | str = "nodes"
    ) -> "Field":
        axes = [dense(axis, -1) for axis in (x, y, z)]
        counts = [len(axis) for axis in axes]
        call(
            c.isitl_field_set_axes,
            self,
            _integers(counts),
            *map(address, axes),
            member(Centring, centring),
        )
        self._shape = tuple(counts[::-1])
        return self

    def set_points(
        self, points: ArrayLike, kind: PointKind | str = "samples", spacing: float = 0
    ) -> "Field":
        """`points` is [count, 3]. Particles need their `spacing`."""
        array = floating(points)
        if array.ndim != 2 or array.shape[1] != 3:
            raise ValueError(f"points of shape {array.shape} should be (count, 3)")
        starts = (array.ctypes.data + axis * array.strides[1] for axis in range(3))
        call(
            c.isitl_field_set_points,
            self,
            len(array),
            SCALARS[array.dtype],
            *starts,
            array.strides[0] or 1,
        )
        self._points, self._shape = array, (len(array),)
        call(c.isitl_field_set_point_kind, self, member(PointKind, kind), spacing)
        return self

    def _set_values(self, function: Callable[..., int], values: ArrayLike) -> Array:
        array = floating(values)
        shape = getattr(self, "_shape", self.counts[::-1])
        if array.shape != shape:
            raise ValueError(f"values of shape {array.shape} should be {shape}")
        call(
            function, self, SCALARS[array.dtype], array.ctypes.data, _integers(array.strides[::-1])
        )
        return array

    def set_temperature(self, values: ArrayLike) -> "Field":
        self._temperature = self._set_values(c.isitl_field_set_temperature, values)
        return self

    def set_metal_fraction(self, values: ArrayLike) -> "Field":
        self._metal = self._set_values(c.isitl_field_set_metal_fraction, values)
        return self

    def set_beam(self, x: float, y: float, heading: float | None = None) -> "Field":
        call(c.isitl_field_set_beam, self, x, y)
        return self if heading is None else self.set_heading(heading)

    def set_heading(self, heading: float) -> "Field":
        call(c.isitl_field_set_heading, self, heading)
        return self

    def set_surface(self, z: float) -> "Field":
        call(c.isitl_field_set_surface, self, z)
        return self

    def set_alloy(self, name: str = "", solidus: float = 0, liquidus: float = 0) -> "Field":
        call(c.isitl_field_set_alloy, self, encode(name), solidus, liquidus)
        return self

    def set_name(self, name: str) -> "Field":
        c.isitl_field_set_name(self, encode(name))
        return self

    def set_part(
        self,
        low: Sequence[float],
        high: Sequence[float],
        reduce: Callable[[Reduction, Array], object],
    ) -> "Field":
        """Makes it one rank's part. `reduce(reduction, values)` is an Allreduce in place."""

        def forward(
            _: int, reduction: int, values: "ctypes._Pointer[ctypes.c_double]", count: int
        ) -> bool:
            try:
                reduce(Reduction(reduction), np.ctypeslib.as_array(values, (count,)))
            except BaseException as exception:
                thread.pending = exception
                return True
            return False

        callback = _REDUCE(forward)
        call(c.isitl_field_set_part, self, doubles(low, 3), doubles(high, 3), callback, None)
        self._reduce = callback
        return self

    @property
    def counts(self) -> tuple[int, ...]:
        counts = (ctypes.c_int64 * 3)()
        c.isitl_field_counts(self, counts)
        return tuple(counts)

    @property
    def solidus(self) -> float:
        return float(c.isitl_field_solidus(self))

    @property
    def heading(self) -> float:
        return float(c.isitl_field_heading(self))

    @property
    def has_metal_fraction(self) -> bool:
        return bool(c.isitl_field_has_metal_fraction(self))

    def measure(self, levels: Sequence[float] | None = None) -> Measurement:
        """Of rising isotherms around the connected pool; by default, of the solidus."""
        temperatures = doubles([self.solidus] if levels is None else levels)
        sizes, keyhole, peak = (
            np.empty((len(temperatures), 3)),
            ctypes.c_double(),
            ctypes.c_double(),
        )
        call(
            c.isitl_field_measure,
            self,
            temperatures,
            len(temperatures),
            address(sizes),
            ctypes.byref(keyhole),
            ctypes.byref(peak),
        )
        outline = bool(c.isitl_field_is_outline(self, temperatures[0]))
        rows = [Sizes(*row) for row in sizes.tolist()]
        return Measurement(rows, keyhole.value, peak.value, outline)

    def extent(self, level: float) -> Array:
        """The low and the high corner of an isotherm's box, in pool coordinates."""
        corners = np.empty((2, 3))
        call(c.isitl_field_extent, self, level, *map(address, corners))
        return corners

    def temperature(self, points: ArrayLike, levels: Sequence[float] | None = None) -> Array:
        """At [count, 3] points in pool coordinates, around rising isotherms or the solidus."""
        near, at = doubles([self.solidus] if levels is None else levels), dense(points, -1, 3)
        values = np.empty(len(at))
        call(
            c.isitl_field_temperature, self, near, len(near), address(at), len(at), address(values)
        )
        return values
