"""One prediction: a pool, with its sizes and its temperature field."""

import ctypes
import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from ._c import (
    SCALARS,
    Array,
    Handle,
    PathLike,
    Quantity,
    address,
    c,
    call,
    create,
    dense,
    doubles,
    encode,
    fail,
    point_rows,
    quantity,
    thread,
    wrap,
)
from ._checks import Checked, checks_itself
from ._cuda import CudaArray, DeviceArray
from ._declarations import MESH_TRIANGLES, MESH_VERTICES
from .field import Sizes
from .picture import Picture, draw

if TYPE_CHECKING:
    from .model import Model

_Three = ctypes.c_double * 3

# All that decides a pool's answers: its inputs, and the last arguments of each of its setters.
_State = tuple[Sequence[float] | None, dict[str, tuple[object, ...]]]


class _Memory(Handle):
    """The C pool, and the state that it is in."""

    _destroy = c.isitl_pool_destroy
    state: _State


class Pool(Checked):
    """One thread's prediction. Points have the shape (..., 3), in pool coordinates until it is
    placed. A `level` is an index into the model's levels, and by default that of the melt pool."""

    # What `predict` returns shares this pool's memory. If the memory has moved on to another state
    # by the time that it is used, it predicts again, in memory of its own.
    _origin: "Pool | None" = None

    @checks_itself
    def __init__(self, model: "Model") -> None:
        if not hasattr(model, "input_values"):
            raise TypeError(f"Pool: model should be a Model, not {model!r}")
        self.model = model
        self._restore((None, {}))

    def _restore(self, state: _State) -> None:
        memory = wrap(_Memory, create(c.isitl_pool_create, self.model._pointer), self.model)
        self._memory, self._origin = memory, None
        self._state: _State = (None, {})
        memory.state = self._state
        inputs, setters = state
        for name, arguments in setters.items():
            getattr(self, name)(*arguments)
        if inputs is not None:
            call(c.isitl_pool_predict, memory, doubles(inputs), len(inputs))
        self._enter(state)

    @property
    def _pointer(self) -> int:
        if self._memory.state is not self._state:
            self._restore(self._state)
        return self._memory._pointer

    _as_parameter_ = _pointer

    def _enter(self, state: _State) -> None:
        """The pool whose `predict` returned this one follows, so that calls can be chained."""
        if self._origin and self._origin._state is self._state:
            self._origin._state = state
        self._state = self._memory.state = state

    def _remember(self, setter: str, *arguments: object) -> "Pool":
        """Every method that changes the C pool ends with this, so that it can be repeated."""
        self._enter((self._state[0], self._state[1] | {setter: arguments}))
        return self

    def __getstate__(self) -> tuple["Model", _State]:
        inputs, setters = self._state
        return self.model, (None if inputs is None else list(inputs), setters)

    def __setstate__(self, saved: tuple["Model", _State]) -> None:
        self.model = saved[0]
        self._restore(saved[1])

    def __repr__(self) -> str:
        if self._state[0] is None:
            return "<Pool with no prediction>"
        settings = " ".join(f"{name}={value:g}" for name, value in self.settings.items())
        sizes = self.size(self.model.pool_level())._asdict().items()
        shown = ", ".join(f"{name} {1e6 * size:.1f} um" for name, size in sizes)
        return f"<Pool {settings}: {shown}{', extrapolated' * self.extrapolated}>"

    @checks_itself
    def predict(self, **settings: Quantity) -> "Pool":
        """Predicts anew in this pool, without allocating one. The result keeps these settings, and
        so stays as it is when this pool predicts again. `Model.predict` takes arrays."""
        names = self.model.inputs
        inputs: Any = (ctypes.c_double * len(names))()
        try:
            inputs[:] = [settings[name] for name in names]
            plain = len(settings) == len(names)
        except (KeyError, TypeError):
            plain = False
        if not plain:
            inputs = doubles(self.model._inputs(settings, check_inputs=True))
        status = c.isitl_pool_predict(self._pointer, inputs, len(inputs), thread.address)
        self._enter((None if status else inputs, self._state[1]))
        if status:
            fail(status)
        result = Pool.__new__(Pool)
        result.model, result._memory = self.model, self._memory
        result._state, result._origin = self._state, self._origin or self
        return result

    @property
    def settings(self) -> dict[str, float]:
        """The model's inputs, as they were predicted for."""
        return dict(zip(self.model.all_inputs, self._inputs(), strict=False))

    def _inputs(self) -> Sequence[float]:
        if self._state[0] is None:
            raise ValueError("the pool holds no prediction: call `predict` first")
        return self._state[0]

    @checks_itself
    def place(self, position: Sequence[float], heading: Quantity = 0) -> "Pool":
        """Puts the beam at x, y and z in the caller's coordinates, for all later points. The
        heading is in radians from +x."""
        x, y, z = position
        angle = quantity(heading, "rad")
        call(c.isitl_pool_place, self._pointer, _Three(x, y, z), angle)
        return self._remember("place", (x, y, z), angle)

    def set_clamping(self, on: bool = True) -> "Pool":
        """Gives points outside the levels the nearest level's temperature, in place of NaN."""
        c.isitl_pool_set_clamping(self, bool(on))
        return self._remember("set_clamping", on)

    def set_whole_field(self, on: bool = True) -> "Pool":
        """Gives all metal a temperature, from the preheat up to the peak, in place of NaN."""
        call(c.isitl_pool_set_whole_field, self, bool(on))
        return self._remember("set_whole_field", on)

    def plot(self, path: PathLike | None = None) -> Picture:
        """Three sections with the isotherms. A path ending in .png, .svg or .pdf saves them."""
        return draw("pool", path, self.model, doubles(self._inputs()), len(self._inputs()))

    def plot_solidification(
        self, path: PathLike | None = None, level: int | None = None
    ) -> Picture:
        """G, R and the cooling rate over the front. A path saves the picture, as for `plot`."""
        return draw("front", path, self.model, self, self._level(level))

    def save_solidification(self, path: PathLike, level: int | None = None) -> None:
        """The vertices at which the metal is freezing, with those three, as CSV."""
        call(c.isitl_pool_save_solidification, self, self._level(level), encode(path))

    def _level(self, level: int | None) -> int:
        if level is None and self.model.melt_level < 0:
            raise ValueError("this model does not know its solidus, so give a level")
        return self.model.melt_level if level is None else level

    def size(self, level: int | None = None) -> Sizes:
        """The length, width and depth of an isotherm, in metres."""
        return self._size(level)

    def _size(self, level: int | None = None) -> Sizes:
        sizes = _Three()
        call(c.isitl_pool_size, self._pointer, self._level(level), sizes)
        return Sizes._make(sizes[:])

    @property
    def length(self) -> float:
        """Of the melt pool, in metres."""
        return self._size().length

    @property
    def width(self) -> float:
        """Of the melt pool at the substrate surface, in metres."""
        return self._size().width

    @property
    def depth(self) -> float:
        """Of the melt pool below the substrate surface, in metres."""
        return self._size().depth

    def size_interval(self, level: int | None = None) -> tuple[Sizes, Sizes]:
        """The low and the high end of the 90% intervals."""
        low, high = _Three(), _Three()
        call(c.isitl_pool_size_interval, self, self._level(level), low, high)
        return Sizes(*low), Sizes(*high)

    def volume(self, level: int | None = None) -> float:
        """Inside an isotherm, in cubic metres."""
        volume = ctypes.c_double()
        call(c.isitl_pool_volume, self, self._level(level), ctypes.byref(volume))
        return volume.value

    @property
    def extrapolated(self) -> bool:
        """Whether a setting lies outside the trained range."""
        return bool(c.isitl_pool_extrapolated(self))

    @property
    def peak(self) -> float:
        """The highest temperature, in kelvins."""
        return float(c.isitl_pool_peak(self))

    @property
    def keyhole_depth(self) -> float:
        """Below the substrate surface, in metres. NaN if the model has no free surface."""
        return float(c.isitl_pool_keyhole_depth(self))

    @property
    def absorbed_power(self) -> float:
        """The watts that stay in the metal. NaN unless the model is a material's."""
        return float(c.isitl_pool_absorbed_power(self))

    @property
    def bead_height(self) -> float:
        """Of the solid track above the plate, in metres. NaN unless the model is a material's."""
        return float(c.isitl_pool_bead_height(self))

    @property
    def keyhole_fluctuation(self) -> float:
        """The standard deviation of the keyhole's depth. NaN unless the model is a material's."""
        return float(c.isitl_pool_keyhole_fluctuation(self))

    def keyhole_interval(self) -> tuple[float, float]:
        """The low and the high end of the keyhole depth's 90% interval."""
        low, high = ctypes.c_double(), ctypes.c_double()
        call(c.isitl_pool_keyhole_interval, self, ctypes.byref(low), ctypes.byref(high))
        return low.value, high.value

    @property
    def penetration(self) -> float:
        """The share of pixels where a hotter surface lay outside a colder one, before repair."""
        return float(c.isitl_pool_penetration(self))

    def _query(self, points: ArrayLike, regions: bool) -> tuple[Array, Array | None]:
        array, shape = point_rows(points)
        count, (row, column) = len(array), array.strides
        result, labels = (
            np.empty(shape, array.dtype),
            np.empty(shape, np.uint8) if regions else None,
        )
        if row == 24 and column == array.itemsize == 8:
            status = c.isitl_pool_temperature(
                self._pointer,
                address(array),
                count,
                address(result),
                address(labels),
                thread.address,
            )
        else:
            start = address(array) or 0
            starts = (ctypes.c_void_p * 3)(start, start + column, start + 2 * column)
            status = c.isitl_pool_temperature_strided(
                self._pointer,
                SCALARS[array.dtype],
                starts,
                row,
                count,
                address(result),
                array.itemsize,
                address(labels),
                thread.address,
            )
        if status:
            fail(status)
        return result, labels

    @checks_itself
    def temperature(self, points: ArrayLike) -> Array:
        """NaN outside the levels, unless clamping is on. Float32 points give float32."""
        return self._query(points, False)[0]

    @checks_itself
    def temperature_and_region(self, points: ArrayLike) -> tuple[Array, Array]:
        """Regions are those of `Region`."""
        temperatures, regions = self._query(points, True)
        return temperatures, np.asarray(regions)

    def temperature_grid(self, x: ArrayLike, y: ArrayLike, z: ArrayLike) -> tuple[Array, Array]:
        """Temperatures and regions, [z, y, x]."""
        axes = [dense(axis, -1) for axis in (x, y, z)]
        counts = (ctypes.c_int64 * 3)(*map(len, axes))
        result, regions = np.empty(counts[::-1]), np.empty(counts[::-1], np.uint8)
        call(c.isitl_pool_temperature_grid, self, counts, *map(address, (*axes, result, regions)))
        return result, regions

    def temperature_on_device(
        self, points: CudaArray, out: CudaArray, stream: int | None = None
    ) -> None:
        """Fills `out`, of shape (count,), from `points`, of shape (count, 3), on the GPU.

        Both are dense arrays of one type with a `__cuda_array_interface__`, such as CuPy's or
        PyTorch's. The query is queued on `stream`, or else on the stream that an array names. It
        follows the work on the arrays' streams, and their later work follows it.
        """
        source, target = DeviceArray.of(points), DeviceArray.of(out)
        if (source.shape, source.dtype) != ((*target.shape, 3), target.dtype) or source.shape[2:]:
            raise ValueError("give arrays of one type, of shapes (count, 3) and (count,)")
        if target.read_only:
            raise ValueError("the array for the temperatures is read-only")
        stream = (target.stream or source.stream) if stream is None else stream
        others = {source.stream, target.stream} - {None, stream}
        for other in others:
            call(c.isitl_pool_wait_for_stream, self, stream, other)
        arrays = (source.address, math.prod(target.shape), target.address, None)
        call(c.isitl_pool_temperature_device, self, SCALARS.get(source.dtype, 0), *arrays, stream)
        for other in others:
            call(c.isitl_pool_wait_for_stream, self, other, stream)

    def gradient(self, points: ArrayLike) -> Array:
        """Of the temperature, in K/m, with the shape of the points."""
        rows, shape = point_rows(points)
        array, result = dense(rows, -1, 3), np.empty((*shape, 3))
        call(c.isitl_pool_gradient, self, address(array), len(array), address(result))
        return result

    def mesh(self, level: int | None = None) -> tuple[Array, Array]:
        """Vertices and triangles."""
        vertices, triangles = np.empty((MESH_VERTICES, 3)), np.empty((MESH_TRIANGLES, 3), np.int32)
        call(c.isitl_pool_mesh, self, self._level(level), address(vertices), address(triangles))
        return vertices, triangles

    def save(self, path: PathLike, cell: Quantity = 0) -> None:
        """The field, as .h5, .vti or .csv. The default cell is a fortieth of the width."""
        call(c.isitl_pool_save, self, encode(path), quantity(cell, "m"))

    def save_mesh(self, path: PathLike) -> None:
        """Each level that is reached, as .vtp or .obj."""
        call(c.isitl_pool_save_mesh, self, encode(path))

    def size_derivatives(self, level: int | None = None) -> Array:
        """The derivatives of length, width and depth by each input, as [input, size]."""
        result = np.empty((len(self._inputs()), 3))
        call(c.isitl_pool_size_derivatives, self, self._level(level), address(result))
        return result

    def temperature_derivatives(self, points: ArrayLike) -> Array:
        """The derivative by each of the model's inputs, with the shape (input, ...)."""
        rows, shape = point_rows(points)
        array, result = dense(rows, -1, 3), np.empty((len(self._inputs()), *shape))
        call(
            c.isitl_pool_temperature_derivatives, self, address(array), len(array), address(result)
        )
        return result

    def solidification(self, level: int | None = None) -> tuple[Array, Array]:
        """The mesh's vertices, and at each the gradient, the growth rate and the cooling rate."""
        vertices, front = np.empty((2, MESH_VERTICES, 3))
        call(
            c.isitl_pool_solidification, self, self._level(level), address(vertices), address(front)
        )
        return vertices, front
