"""Fields: one snapshot of a simulation, in the caller's own arrays."""

import ctypes
import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ._c import (
    SCALARS,
    Array,
    DataError,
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
    load_bytes,
    member,
    point_rows,
    saved_bytes,
    text,
    thread,
    wrap,
)
from ._declarations import Centring, FieldArray, FieldValue, PointKind, Reduction, Status
from .context import Context, default_context
from .picture import Picture, draw

_REDUCE = ctypes.CFUNCTYPE(
    ctypes.c_int32, ctypes.c_void_p, ctypes.c_int32, ctypes.POINTER(ctypes.c_double), ctypes.c_int32
)


class Sizes(NamedTuple):
    """In metres."""

    length: float
    width: float
    depth: float


class Measurement(NamedTuple):
    """`sizes` has one entry for each level. With `outline`, the points cover only the pool, and the
    sizes are those of the box around them."""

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
    _shown = ("counts", "material")

    def __init__(self, context: Context | None = None) -> None:
        context = context or default_context()
        self._own(create(c.isitl_field_create, context), context)

    @classmethod
    def load(cls, path: PathLike, context: Context | None = None) -> "Field":
        """Reads a file, with the defaults of a `Reader`."""
        context = context or default_context()
        return wrap(cls, create(c.isitl_field_load, context, encode(path)), context)

    def save(self, path: PathLike) -> None:
        """Writes a grid as .vti or .csv, and with any other ending as HDF5."""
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
        """Makes it a rectilinear grid. Each axis may rise or fall."""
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
        """Scattered points of shape (..., 3), whose values then have the leading shape. Particles
        need their `spacing`."""
        array, shape = point_rows(points)
        starts = (array.ctypes.data + axis * array.strides[1] for axis in range(3))
        call(
            c.isitl_field_set_points,
            self,
            len(array),
            SCALARS[array.dtype],
            *starts,
            array.strides[0] or 1,
        )
        self._points, self._shape = array, shape
        call(c.isitl_field_set_point_kind, self, member(PointKind, kind), spacing)
        return self

    def _set_values(self, function: Callable[..., int], values: ArrayLike) -> Array:
        array = floating(values)
        shape = self.shape
        if array.shape != shape:
            raise ValueError(f"values of shape {array.shape} should be {shape}")
        if not self.is_grid:
            array = array.reshape(-1)
        call(
            function, self, SCALARS[array.dtype], array.ctypes.data, _integers(array.strides[::-1])
        )
        return array

    def set_temperature(self, values: ArrayLike) -> "Field":
        """In kelvins, with the field's `shape`."""
        self._temperature = self._set_values(c.isitl_field_set_temperature, values)
        return self

    def set_metal_fraction(self, values: ArrayLike) -> "Field":
        """With the field's `shape`. Below 0.5 is gas."""
        self._metal = self._set_values(c.isitl_field_set_metal_fraction, values)
        return self

    def set_beam(self, x: float, y: float, heading: float | None = None) -> "Field":
        """The beam's position, which training needs, and its heading in radians."""
        call(c.isitl_field_set_beam, self, x, y)
        return self if heading is None else self.set_heading(heading)

    def set_heading(self, heading: float) -> "Field":
        """The scan direction, in radians anticlockwise from +x."""
        call(c.isitl_field_set_heading, self, heading)
        return self

    def set_surface(self, z: float) -> "Field":
        """The height of the substrate surface. The default is the top of the metal's data."""
        call(c.isitl_field_set_surface, self, z)
        return self

    def set_alloy(self, name: str = "", solidus: float = 0, liquidus: float = 0) -> "Field":
        """The alloy's name, and its melting range in kelvins. 0 is unknown."""
        call(c.isitl_field_set_alloy, self, encode(name), solidus, liquidus)
        return self

    def set_name(self, name: str) -> "Field":
        """What messages call this field."""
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
        """The values along x, y and z; for points, their number, 1 and 1."""
        counts = (ctypes.c_int64 * 3)()
        c.isitl_field_counts(self, counts)
        return tuple(counts)

    @property
    def is_grid(self) -> bool:
        """Whether it is a grid, and not scattered points."""
        return not math.isnan(c.isitl_field_get(self, FieldValue.CENTRING))

    @property
    def shape(self) -> tuple[int, ...]:
        """Of its arrays of values: (z, y, x) for a grid."""
        return getattr(self, "_shape", self.counts[::-1] if self.is_grid else self.counts[:1])

    def _read(self, which: int, shape: tuple[int, ...]) -> Array:
        values = np.empty(shape)
        call(c.isitl_field_read, self, which, address(values), values.size)
        values.flags.writeable = False  # since a change would not reach the field
        return values

    @property
    def temperatures(self) -> Array:
        """A read-only copy of its temperatures. `set_temperature` gives it others."""
        return self._read(FieldArray.TEMPERATURE, self.shape)

    @property
    def metal_fraction(self) -> Array:
        """The same of its metal fraction, which is 1 throughout if it has none."""
        return self._read(FieldArray.METAL_FRACTION, self.shape)

    @property
    def axes(self) -> tuple[Array, Array, Array]:
        """A grid's coordinates along x, y and z."""
        if not self.is_grid:
            raise ValueError("this field is not a grid, so it has `points` and no axes")
        x, y, z = (self._read(axis, (count,)) for axis, count in enumerate(self.counts))
        return x, y, z

    @property
    def points(self) -> Array:
        """Where each value lies, with the shape (*shape, 3), in the field's own coordinates."""
        if self.is_grid:
            return np.stack(np.meshgrid(*self.axes[::-1], indexing="ij")[::-1], axis=-1)
        return np.stack([self._read(axis, self.shape) for axis in range(3)], axis=-1)

    @property
    def beam(self) -> tuple[float, float]:
        """The beam's x and y, or NaN if they are not known."""
        return c.isitl_field_get(self, FieldValue.BEAM_X), c.isitl_field_get(
            self, FieldValue.BEAM_Y
        )

    @property
    def surface(self) -> float:
        """The height of the substrate surface, or NaN if it is left to be found."""
        return float(c.isitl_field_get(self, FieldValue.SURFACE))

    @property
    def material(self) -> str:
        """The alloy's name, or an empty string."""
        return text(c.isitl_field_material(self))

    def __reduce__(self) -> Any:
        if self.is_grid:
            return load_bytes, (Field.load, saved_bytes(self.save))
        values = [c.isitl_field_get(self, which) for which in FieldValue]
        if values[FieldValue.IS_PLANE]:
            raise TypeError("a single plane cannot be pickled: take its points and temperatures")
        metal = self.metal_fraction
        arrays = self.points, self.temperatures, metal if (metal != 1).any() else None
        return _scattered_field, (*arrays, values, self.heading, self.material, self.solidus)

    def plot(
        self, path: PathLike | None = None, levels: Sequence[float] | None = None, title: str = ""
    ) -> Picture:
        """Three sections with rising isotherms, by default the solidus. A path ending in .png, .svg
        or .pdf saves them."""
        shown = self._levels(levels)
        melt = shown.index(self.solidus) if self.solidus in shown else -1
        return draw(
            "field", path, self, doubles(shown), len(shown), melt, encode(title or self.material)
        )

    @property
    def solidus(self) -> float:
        """In kelvins, or 0 if it is not known."""
        return float(c.isitl_field_solidus(self))

    @property
    def heading(self) -> float:
        """The scan direction, in radians anticlockwise from +x."""
        return float(c.isitl_field_heading(self))

    @property
    def has_metal_fraction(self) -> bool:
        """Whether it tells metal from gas."""
        return bool(c.isitl_field_has_metal_fraction(self))

    def _levels(self, levels: Sequence[float] | None) -> list[float]:
        if levels is None and not self.solidus:
            error = DataError("the field does not know its solidus: give `levels`, or `set_alloy`")
            error.status = Status.DATA
            raise error
        return [self.solidus] if levels is None else list(levels)

    def measure(self, levels: Sequence[float] | None = None) -> Measurement:
        """Of rising isotherms around the connected pool; by default, of the solidus."""
        temperatures = doubles(self._levels(levels))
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
        """At points of shape (..., 3) in pool coordinates, near rising isotherms or the solidus."""
        rows, shape = point_rows(points)
        near, at = doubles(self._levels(levels)), dense(rows, -1, 3)
        values = np.empty(shape)
        call(
            c.isitl_field_temperature, self, near, len(near), address(at), len(at), address(values)
        )
        return values


def _scattered_field(
    points: Array,
    temperatures: Array,
    metal: Array | None,
    values: list[float],
    heading: float,
    material: str,
    solidus: float,
) -> Field:
    """Unpickles one. `values` are by `FieldValue`."""
    known = np.nan_to_num(values)
    field = Field().set_points(
        points, PointKind(int(known[FieldValue.POINT_KIND])), known[FieldValue.PARTICLE_SPACING]
    )
    field.set_temperature(temperatures).set_alloy(material, solidus, known[FieldValue.LIQUIDUS])
    if metal is not None:
        field.set_metal_fraction(metal)
    if not math.isnan(values[FieldValue.BEAM_X]):
        field.set_beam(values[FieldValue.BEAM_X], values[FieldValue.BEAM_Y])
    if not math.isnan(values[FieldValue.SURFACE]):
        field.set_surface(values[FieldValue.SURFACE])
    return field.set_heading(heading) if heading else field
