"""Cameras, and the frames that they film."""

import ctypes
import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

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
    load_bytes,
    long_call,
    member,
    quantity,
    saved_bytes,
    text,
    wrap,
)
from ._declarations import FrameValue, Map
from .columns import TableLike, table_path
from .context import Context, default_context
from .field import Field
from .model import Model


def frame_arguments(frame: ArrayLike, shape: tuple[int, ...]) -> tuple[Array, int, int]:
    """The array, its type and its row stride. A crop of a larger image is not copied."""
    array = np.asarray(frame)
    if array.shape != shape and (
        array.ndim < 3 or (array.shape[-2:], array.size) != (shape[-2:], math.prod(shape))
    ):
        raise ValueError(f"a frame of shape {array.shape} should be {shape}")
    if array.dtype not in SCALARS:
        array = array.astype(np.float32)
    if array.ndim > 2 or array.strides[1] != array.itemsize or not array.strides[0]:
        array = np.ascontiguousarray(array)
    return array, SCALARS[array.dtype], array.strides[-2]


def setting_value(name: str, value: Quantity | None) -> float:
    """One of a frame's settings in SI, or NaN for None."""
    unit = text(c.isitl_setting_unit(encode(name)) or b"")
    return math.nan if value is None else quantity(value, unit)


class Camera(Handle):
    """By default its frames are temperatures, [row, column], with NaN where a pixel is hidden."""

    _destroy = c.isitl_camera_destroy
    _shown = ("shape", "pixel_size")

    def __init__(
        self, columns: int, rows: int, pixel_size: Quantity, context: Context | None = None
    ) -> None:
        context = context or default_context()
        self._own(
            create(c.isitl_camera_create, context, columns, rows, quantity(pixel_size, "m")),
            context,
        )

    def copy(self) -> "Camera":
        """A camera of its own with the same description."""
        return wrap(Camera, create(c.isitl_camera_copy, self), self)

    @property
    def shape(self) -> tuple[int, ...]:
        """Of one frame. With two colours it is [plane, row, column]."""
        shape = (ctypes.c_int32 * 3)()
        c.isitl_camera_shape(self, shape)
        return tuple(shape[::-1] if shape[2] > 1 else shape[1::-1])

    @property
    def pixel_size(self) -> float:
        """In metres on the surface."""
        return float(c.isitl_camera_pixel_size(self))

    @property
    def range(self) -> tuple[float, float]:
        """The detection limit and the saturation, in kelvins."""
        ends = doubles((0, 0))
        c.isitl_camera_range(self, ends)
        return ends[0], ends[1]

    def set_range(self, detection_limit: Quantity = 0, saturation: Quantity = 0) -> "Camera":
        """The temperatures below and above which it reads nothing. 0 is no limit."""
        call(
            c.isitl_camera_set_range,
            self,
            quantity(detection_limit, "K"),
            quantity(saturation, "K"),
        )
        return self

    def set_mask(self, dead: ArrayLike | None) -> "Camera":
        """Marks the dead pixels, [row, column]. None clears them."""
        mask = None if dead is None else dense(dead, *self.shape[-2:], dtype=np.bool_)
        call(c.isitl_camera_set_mask, self, address(mask))
        return self

    def set_table(self, signals: ArrayLike, temperatures: ArrayLike) -> "Camera":
        """Converts counts or ratios to kelvins, by interpolating between these."""
        first = dense(signals, -1)
        second = dense(temperatures, len(first))
        call(c.isitl_camera_set_table, self, address(first), address(second), len(first))
        return self

    def load_table(self, path: TableLike) -> "Camera":
        """The same from a table with the columns `temperature`, and `counts` or `ratio`."""
        with table_path(path) as file:
            call(c.isitl_camera_load_table, self, file)
        return self

    def set_two_colour(
        self, exposures: int, dark: float, least: float, full_scale: float
    ) -> "Camera":
        """Two colours at each exposure, with the dark level, least signal and full scale in
        counts."""
        call(c.isitl_camera_set_two_colour, self, exposures, dark, least, full_scale)
        return self

    def set_wavelengths(self, first: Quantity, second: Quantity, gain: float = 1) -> "Camera":
        """Converts the two colours' ratio to kelvins by Wien's law."""
        call(
            c.isitl_camera_set_wavelengths, self, quantity(first, "m"), quantity(second, "m"), gain
        )
        return self

    def convert(self, frame: ArrayLike) -> Array:
        """One frame in kelvins."""
        array, scalar, stride = frame_arguments(frame, self.shape)
        result = np.empty(self.shape[-2:], np.float32)
        call(c.isitl_camera_convert, self, scalar, address(array), stride, address(result))
        return result


class Frames(Handle):
    """Thermal images from one camera, with their true depth maps where those are known."""

    _destroy = c.isitl_frames_destroy
    _shown = ("camera",)

    def __init__(self, camera: Camera) -> None:
        self._own(create(c.isitl_frames_create, camera), camera)

    @classmethod
    def load(
        cls, path: PathLike, pixel_size: Quantity = 0, context: Context | None = None
    ) -> "Frames":
        """Opens HDF5, TIFF or .npy. The file must stay in place. A `pixel_size` of 0 is its own."""
        context = context or default_context()
        made = create(c.isitl_frames_load, context, encode(path), quantity(pixel_size, "m"))
        return wrap(cls, made, context)

    @classmethod
    def from_array(
        cls,
        images: ArrayLike,
        camera: Camera | Quantity,
        melt_depth: ArrayLike | None = None,
        keyhole_depth: ArrayLike | None = None,
        **values: ArrayLike,
    ) -> "Frames":
        """Copies images [frame, row, column], and any true maps of the same shape.

        `camera` is a `Camera`, or for images in kelvins the size of a pixel. `values` are those of
        `FrameValue`, such as `run` and `heading`: one for each frame, or one for all."""
        stack = np.asarray(images)
        if stack.ndim < 2 or stack.dtype.kind not in "iuf":
            raise ValueError(
                f"images should be numbers [frame, row, column], not {stack.dtype} {stack.shape}"
            )
        if not isinstance(camera, Camera):
            camera = Camera(stack.shape[-1], stack.shape[-2], camera)
        if stack.shape == camera.shape:
            stack = stack[None]
        shape = (len(stack), *stack.shape[-2:])
        maps = [
            None if m is None else dense(np.array(m, ndmin=3), *shape)
            for m in (melt_depth, keyhole_depth)
        ]
        columns = {name: np.broadcast_to(given, len(stack)) for name, given in values.items()}
        frames = cls(camera)
        for i, image in enumerate(stack):
            own = {name: float(column[i]) for name, column in columns.items()}
            frames.add(image, *(None if m is None else m[i] for m in maps), **own)
        return frames

    def __reduce__(self) -> Any:
        return load_bytes, (Frames.load, saved_bytes(self.save))

    def describe(
        self,
        *,
        temperature_unit: str | None = None,
        beam: tuple[float, float] = (math.nan, math.nan),
        heading: Quantity = math.nan,
        detection_limit: Quantity = math.nan,
        saturation: Quantity = math.nan,
        table: TableLike | None = None,
        wavelengths: Sequence[Quantity] = (),
        counts: tuple[float, float, float] | None = None,
    ) -> "Frames":
        """Says what their file does not, as the options of `isitl depth` do.

        `beam` is a column and a row, and a bare `heading` is in radians. `table` converts counts
        or ratios to temperatures. Two colours need `counts`: the dark level, the least signal and
        full scale. `wavelengths` are theirs, and may be followed by a gain."""
        if temperature_unit:
            self.set_unit(temperature_unit)
        call(c.isitl_frames_place, self, *beam, quantity(heading, "rad"))
        limits = quantity(detection_limit, "K"), quantity(saturation, "K")
        call(c.isitl_frames_set_range, self, *limits)
        if table is not None:
            self.camera.load_table(table)
        if counts:
            self.camera.set_two_colour(c.isitl_frames_plane_count(self) // 2, *counts)
        if wavelengths:
            first, second, *gain = wavelengths
            self.camera.set_wavelengths(first, second, *(quantity(g, "") for g in gain))
        return self

    def load_values(self, table: TableLike) -> "Frames":
        """From a table with a row for each frame, whose columns are any of `FrameValue`."""
        with table_path(table) as file:
            call(c.isitl_frames_load_values, self, file)
        return self

    def set(self, **settings: Quantity) -> "Frames":
        """Gives every frame this power, speed, spot, powder or preheat."""
        for name, value in settings.items():
            call(c.isitl_frames_set_setting, self, encode(name), setting_value(name, value))
        return self

    def set_field_model(self, model: Model | None) -> "Frames":
        """Its depth for their settings is the prior. None is a material's depth model's own."""
        call(c.isitl_frames_set_field_model, self, model)
        self._field_model = model
        return self

    def ignore_settings(self, ignored: bool = True) -> "Frames":
        """Depths then come from the images alone."""
        c.isitl_frames_ignore_settings(self, ignored)
        return self

    def set_unit(self, symbol: str) -> "Frames":
        """Of images whose file states none: "K" or "C"."""
        call(c.isitl_frames_set_unit, self, encode(symbol))
        return self

    def save(self, path: PathLike) -> None:
        """Writes them as temperatures, in HDF5."""
        long_call(c.isitl_frames_save, self, encode(path))

    @cached_property
    def camera(self) -> Camera:
        """Their own, to be told what a file does not say."""
        camera = Camera.__new__(Camera)
        camera._as_parameter_, camera.__dict__["frames"] = c.isitl_frames_camera(self), self
        return camera

    def __len__(self) -> int:
        return int(c.isitl_frames_count(self))

    @property
    def shape(self) -> tuple[int, ...]:
        """Of one stored frame."""
        planes = int(c.isitl_frames_plane_count(self))
        return (planes,) * (planes > 1) + self.camera.shape[-2:]

    @property
    def are_counts(self) -> bool:
        """Whether their file calls them raw counts."""
        return bool(c.isitl_frames_are_counts(self))

    def have_map(self, which: Map | str) -> bool:
        """Whether they have true maps of this kind."""
        return bool(c.isitl_frames_have_map(self, member(Map, which)))

    def add(
        self,
        frame: ArrayLike,
        melt_depth: ArrayLike | None = None,
        keyhole_depth: ArrayLike | None = None,
        **values: float,
    ) -> None:
        """`values` are those of `FrameValue`, such as run and heading."""
        image = np.ascontiguousarray(frame_arguments(frame, self.shape)[0], np.float32)
        maps = [
            None if m is None else dense(m, *self.shape[-2:], dtype=np.float32)
            for m in (melt_depth, keyhole_depth)
        ]
        call(c.isitl_frames_add, self, *map(address, (image, *maps)))
        self.set_values(-1, **values)

    def add_field(self, field: Field, solidus: float = 0, **values: float) -> None:
        """Adds a field as the camera would see it from above, with its true maps."""
        call(c.isitl_frames_add_field, self, field, solidus)
        self.set_values(-1, **values)

    def set_values(self, frame: int, **values: float) -> None:
        """Sets values of `FrameValue` for one frame, such as `run` and `heading`."""
        for name, value in values.items():
            call(
                c.isitl_frames_set_value,
                self,
                range(len(self))[frame],
                member(FrameValue, name),
                value,
            )

    def values(self, which: FrameValue | str) -> Array:
        """One `FrameValue` of every frame, with NaN where it is not set."""
        key = member(FrameValue, which)
        return np.array([c.isitl_frames_value(self, frame, key) for frame in range(len(self))])

    def read(self, first: int = 0, count: int | None = None) -> tuple[Array, Array, Array]:
        """The images, the melt depths and the keyhole depths."""
        count = len(self) - first if count is None else count
        images = np.empty((count, *self.shape), np.float32)
        melt, keyhole = np.empty((2, count, *self.shape[-2:]), np.float32)
        call(c.isitl_frames_read, self, first, count, *map(address, (images, melt, keyhole)))
        return images, melt, keyhole

    def match_tracks(self, path: TableLike) -> Array:
        """Each frame's measured depth from a table of tracks, or NaN."""
        depths = np.empty(len(self))
        with table_path(path) as file:
            call(c.isitl_frames_match_tracks, self, file, address(depths))
        return depths
