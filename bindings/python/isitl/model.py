"""A model from process settings to temperature, and its predictions."""

import ctypes
import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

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
    floating,
    integers,
    long_call,
    quantity,
    text,
    thread,
    view,
    wrap,
)
from ._cuda import DeviceArray
from ._declarations import (
    MESH_TRIANGLES,
    MESH_VERTICES,
    CalibrationFigure,
    PredictionResult,
    Recipe,
)
from .context import Context, default_context
from .field import Sizes

_Three = ctypes.c_double * 3


class Setting(NamedTuple):
    """With its range in training."""

    name: str
    unit: str
    low: float
    high: float


class Agreement(NamedTuple):
    """With the tracks of a calibration: the median errors before it, and after it with each track
    left out, and the share that then fell in their 90% intervals."""

    tracks: int
    before: float
    after: float
    coverage: float


def predict_rows(
    function: Callable[..., int], shape: tuple[int, ...], *arguments: object
) -> dict[str, Array]:
    """Calls a batch prediction, and returns an array of this shape for each `PredictionResult`."""
    values = np.empty((*shape, len(PredictionResult)))
    long_call(function, *arguments, *integers(PredictionResult), address(values))
    results: dict[str, Array] = {
        key.name.lower(): values[..., i] for i, key in enumerate(PredictionResult)
    }
    results["extrapolated"] = results["extrapolated"] > 0
    results["status"] = results["status"].astype(np.int32)
    return results


def built_in_models() -> list[str]:
    """Those that end in "-depth" are for `DepthModel`."""
    names = map(c.isitl_built_in_model, itertools.count())
    return [text(name) for name in itertools.takewhile(bool, names)]


def list_settings(owner: Handle, count: int, *getters: Callable[..., Any]) -> list[Setting]:
    name, unit, span = getters
    settings, ends = [], doubles((0, 0))
    for index in range(count):
        span(owner, index, ends)
        settings.append(Setting(text(name(owner, index)), text(unit(owner, index)), *ends))
    return settings


def aligned(blob: bytes | Array) -> Array:
    array = np.frombuffer(blob, np.uint8)
    return array if array.ctypes.data % 8 == 0 else array.copy()


class Model(Handle):
    """From a saved model, an exported blob or a built-in alloy.

    Immutable, so threads may share it. It can be pickled.
    """

    _destroy = c.isitl_model_destroy

    def __init__(self, path: PathLike, context: Context | None = None) -> None:
        context = context or default_context()
        self._own(create(c.isitl_model_load, context, encode(path)), context)

    @classmethod
    def from_blob(cls, blob: bytes | Array, context: Context | None = None) -> "Model":
        context, array = context or default_context(), aligned(blob)
        return wrap(
            cls,
            create(c.isitl_model_open_blob, context, array.ctypes.data, len(array)),
            context,
            array,
        )

    def __reduce__(self) -> Any:
        return self.from_blob, (self.blob.tobytes(),)

    def save(self, path: PathLike) -> None:
        call(c.isitl_model_save, self, encode(path))

    def export(self, path: PathLike, name: str | None = None) -> None:
        """For firmware: its blob as .bin, or a C array called `name` as .c."""
        call(c.isitl_model_export, self, encode(path), encode(name))

    @property
    def blob(self) -> Array:
        size = ctypes.c_size_t()
        return view(self, c.isitl_model_blob(self, ctypes.byref(size)), (size.value,), np.uint8)

    def predict(self, **settings: Quantity) -> "Pool":
        """A new pool. In a loop, `Pool.predict` on one pool is quicker."""
        return Pool(self).predict(**settings)

    def predict_sizes(self, level: int | None = None, **settings: ArrayLike) -> dict[str, Array]:
        """The sizes of many pools, with no temperature fields. The settings are broadcast together,
        and each `PredictionResult` is an array of that shape, by its name in lower case. A refused
        pool has NaN and a `status`. The level is by default the melt pool's, or the coldest."""
        inputs = self.input_array(settings)
        *shape, count = inputs.shape
        rows = (address(inputs), inputs.size // count, count, self.pool_level(level))
        return predict_rows(c.isitl_model_predict, tuple(shape), self, *rows)

    def pool_level(self, level: int | None = None) -> int:
        """`level`, or by default the melt pool's, or with no solidus the coldest."""
        return max(self.melt_level, 0) if level is None else level

    @cached_property
    def settings(self) -> list[Setting]:
        """The inputs, and then what was constant in training."""
        getters = (
            c.isitl_model_setting_name,
            c.isitl_model_setting_unit,
            c.isitl_model_setting_range,
        )
        return list_settings(self, c.isitl_model_setting_count(self), *getters)

    @cached_property
    def inputs(self) -> tuple[str, ...]:
        return tuple(s.name for s in self.settings[: c.isitl_model_input_count(self)])

    def setting_index(self, name: str) -> int:
        """By any of its names."""
        if (index := c.isitl_model_find_setting(self, encode(name))) < 0:
            known = ", ".join(s.name for s in self.settings)
            raise TypeError(f"{name} is not one of the settings: {known}")
        return int(index)

    def _inputs(self, settings: Mapping[str, Any], check_inputs: bool) -> list[Any]:
        given = {}
        for name, value in settings.items():
            if (index := self.setting_index(name)) in given:
                raise TypeError(f"{name} is given twice")
            given[index] = quantity(value, self.settings[index].unit)
            if check_inputs or index >= len(self.inputs):
                for each in [given[index]] if check_inputs else np.unique(given[index]):
                    call(c.isitl_model_check_setting, self, index, each)
        values = {i: c.isitl_model_setting_default(self, i) for i in range(len(self.inputs))}
        if missing := [self.inputs[i] for i in values if i not in given and math.isnan(values[i])]:
            raise TypeError(f"the model also needs {', '.join(missing)}")
        return [given.get(index, default) for index, default in values.items()]

    def input_values(self, settings: Mapping[str, Quantity]) -> list[float]:
        """In the model's order, with any defaults. Every value is checked."""
        return self._inputs(settings, check_inputs=True)

    def input_array(self, settings: Mapping[str, ArrayLike]) -> Array:
        """The same for arrays, broadcast to [..., input]. Only the constants are checked."""
        columns = np.broadcast_arrays(*self._inputs(settings, check_inputs=False))
        return np.ascontiguousarray(np.stack(columns, axis=-1), np.float64)

    @property
    def levels(self) -> list[float]:
        return [c.isitl_model_level(self, i) for i in range(c.isitl_model_level_count(self))]

    @cached_property
    def melt_level(self) -> int:
        """The solidus among the levels, or -1."""
        return int(c.isitl_model_melt_level(self))

    @property
    def recipe(self) -> Recipe:
        return Recipe(c.isitl_model_recipe(self))

    @property
    def has_free_surface(self) -> bool:
        return bool(c.isitl_model_has_free_surface(self))

    @property
    def material(self) -> str:
        return text(c.isitl_model_material(self))

    @property
    def origin(self) -> str:
        return text(c.isitl_model_origin(self))

    @property
    def run_count(self) -> int:
        return int(c.isitl_model_run_count(self))

    @property
    def test_error(self) -> Sizes:
        """Mean relative errors on runs that were held out, or NaN."""
        errors = _Three()
        c.isitl_model_test_error(self, errors)
        return Sizes(*errors)

    @property
    def calibration_origin(self) -> str:
        return text(c.isitl_model_calibration_origin(self))

    @property
    def calibration(self) -> dict[str, Agreement]:
        """For each size that was measured."""
        agreements = {}
        for size, name in enumerate((*Sizes._fields, "keyhole_depth")):
            tracks, *errors = (c.isitl_model_calibration(self, size, f) for f in CalibrationFigure)
            if tracks:
                agreements[name] = Agreement(int(tracks), *errors)
        return agreements

    @property
    def inherited_calibration(self) -> list[str]:
        """The sizes of `calibration` whose figures are from a calibration before the last."""
        names = enumerate((*Sizes._fields, "keyhole_depth"))
        return [name for size, name in names if c.isitl_model_calibration_inherited(self, size)]

    @property
    def misrepresented(self) -> float:
        return float(c.isitl_model_misrepresented(self))

    @property
    def pool_memory(self) -> int:
        return int(c.isitl_pool_memory(self))


class Pool(Handle):
    """One thread's prediction. Points are [count, 3], in pool coordinates until it is placed.
    A `level` is an index into the model's levels, and by default that of the melt pool."""

    _destroy = c.isitl_pool_destroy

    def __init__(self, model: Model) -> None:
        self.model = model
        self._own(create(c.isitl_pool_create, model._pointer), model)

    def predict(self, **settings: Quantity) -> "Pool":
        names = self.model.inputs
        inputs: Any = (ctypes.c_double * len(names))()
        try:
            inputs[:] = [settings[name] for name in names]
            plain = len(settings) == len(names)
        except (KeyError, TypeError):
            plain = False
        if not plain:
            inputs[:] = self.model.input_values(settings)
        if status := c.isitl_pool_predict(self._pointer, inputs, len(names), thread.address):
            fail(status)
        return self

    def place(self, position: Sequence[float], heading: float = 0) -> "Pool":
        x, y, z = position
        call(c.isitl_pool_place, self._pointer, _Three(x, y, z), heading)
        return self

    def set_clamping(self, on: bool = True) -> "Pool":
        c.isitl_pool_set_clamping(self, on)
        return self

    def _level(self, level: int | None) -> int:
        if level is None and self.model.melt_level < 0:
            raise ValueError("this model does not know its solidus, so give a level")
        return self.model.melt_level if level is None else level

    def size(self, level: int | None = None) -> Sizes:
        sizes = _Three()
        call(c.isitl_pool_size, self._pointer, self._level(level), sizes)
        return Sizes._make(sizes[:])

    @property
    def length(self) -> float:
        return self.size().length

    @property
    def width(self) -> float:
        return self.size().width

    @property
    def depth(self) -> float:
        return self.size().depth

    def size_interval(self, level: int | None = None) -> tuple[Sizes, Sizes]:
        """The low and the high end of the 90% intervals."""
        low, high = _Three(), _Three()
        call(c.isitl_pool_size_interval, self, self._level(level), low, high)
        return Sizes(*low), Sizes(*high)

    def volume(self, level: int | None = None) -> float:
        volume = ctypes.c_double()
        call(c.isitl_pool_volume, self, self._level(level), ctypes.byref(volume))
        return volume.value

    @property
    def extrapolated(self) -> bool:
        return bool(c.isitl_pool_extrapolated(self))

    @property
    def peak(self) -> float:
        return float(c.isitl_pool_peak(self))

    @property
    def keyhole_depth(self) -> float:
        return float(c.isitl_pool_keyhole_depth(self))

    def keyhole_interval(self) -> tuple[float, float]:
        low, high = ctypes.c_double(), ctypes.c_double()
        call(c.isitl_pool_keyhole_interval, self, ctypes.byref(low), ctypes.byref(high))
        return low.value, high.value

    @property
    def penetration(self) -> float:
        return float(c.isitl_pool_penetration(self))

    def _query(self, points: ArrayLike, regions: bool) -> tuple[Array, Array | None]:
        array = floating(points)
        if array.ndim != 2 or array.shape[1] != 3:
            raise ValueError(f"points of shape {array.shape} should be (count, 3)")
        count, (row, column) = len(array), array.strides
        result, labels = (
            np.empty(count, array.dtype),
            np.empty(count, np.uint8) if regions else None,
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

    def temperature(self, points: ArrayLike) -> Array:
        """NaN outside the levels, unless clamping is on. Float32 points give float32."""
        return self._query(points, False)[0]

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

    def temperature_on_device(self, points: Any, out: Any, stream: int | None = None) -> None:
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
        array = dense(points, -1, 3)
        result = np.empty_like(array)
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
        """[input, size]."""
        result = np.empty((len(self.model.inputs), 3))
        call(c.isitl_pool_size_derivatives, self, self._level(level), address(result))
        return result

    def temperature_derivatives(self, points: ArrayLike) -> Array:
        """[input, point]."""
        array = dense(points, -1, 3)
        result = np.empty((len(self.model.inputs), len(array)))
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
