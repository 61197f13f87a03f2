"""Melt and keyhole depth from a thermal image."""

import ctypes
import math
import os
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ._c import (
    Array,
    DataWarning,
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
    integers,
    long_call,
    member,
    quantity,
    text,
    thread,
    view,
    wrap,
)
from ._checks import checks_itself
from ._declarations import (
    Architecture,
    DepthFlag,
    DepthGrid,
    DepthScore,
    Map,
)
from .columns import Columns, TableLike, is_table
from .context import Context, default_context
from .field import Sizes
from .frames import Camera, Frames, frame_arguments, setting_value
from .material import Material
from .model import Model, aligned
from .picture import Picture, draw
from .tables import match_tracks

if TYPE_CHECKING:
    import pandas

Scores = dict[str, dict[str, float]]
FramesLike = Frames | PathLike | ArrayLike


class Results(NamedTuple):
    """Of one frame, or as arrays, of many. `flags` is a sum of `DepthFlag`.

    `depth_low` and `depth_high` bound a 90% interval, and `expected_depth` is the settings' own."""

    length: float | Array
    width: float | Array
    depth: float | Array
    keyhole_length: float | Array
    keyhole_width: float | Array
    keyhole_depth: float | Array
    flags: int | Array
    novelty: float | Array
    heading: float | Array
    depth_low: float | Array
    depth_high: float | Array
    expected_depth: float | Array
    beam_column: float | Array
    beam_row: float | Array

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each frame."""
        return Columns(self._asdict()).to_pandas()


DEPTH_RESULTS = len(Results._fields)


def _by_name(scores: Array) -> Scores:
    return {m.name.lower(): {s.name.lower(): float(scores[m, s]) for s in DepthScore} for m in Map}


def _as_frames(frames: Frames | PathLike, context: Context | None = None) -> Frames:
    return frames if isinstance(frames, Frames) else Frames.load(frames, context=context)


def _deepest(depths: Array) -> int:
    """The last of the deepest frames."""
    return len(depths) - 1 - int(np.argmax(np.nan_to_num(depths[::-1], nan=-1)))


class DepthModel(Handle):
    """From a saved model, an exported blob or a material. Immutable, so threads may share it.

    Its methods take frames as `Frames`, a path, or an array [frame, row, column]. An array needs
    `camera`, as `Frames.from_array` takes it."""

    _destroy = c.isitl_depth_model_destroy
    _shown = ("architecture", "side", "pixel_size", "origin")

    def __init__(self, path: PathLike | Material, context: Context | None = None) -> None:
        if isinstance(path, Material):
            self._own(create(c.isitl_depth_model_from_material, path), path)
            return
        context = context or default_context()
        self._own(create(c.isitl_depth_model_load, context, encode(path)), context)

    @classmethod
    def from_blob(cls, blob: bytes | Array, context: Context | None = None) -> "DepthModel":
        """Opens the bytes of `blob`, or of an exported .bin file."""
        context, array = context or default_context(), aligned(blob)
        made = create(c.isitl_depth_model_open_blob, context, array.ctypes.data, len(array))
        return wrap(cls, made, context, array)

    def __reduce__(self) -> Any:
        return self.from_blob, (self.blob.tobytes(),)

    def save(self, path: PathLike) -> None:
        """Writes it as HDF5."""
        call(c.isitl_depth_model_save, self, encode(path))

    def export(self, path: PathLike, name: str | None = None) -> None:
        """For firmware: its blob as .bin, or a C array called `name` as .c."""
        call(c.isitl_depth_model_export, self, encode(path), encode(name))

    @property
    def blob(self) -> Array:
        """The whole model as bytes, in a read-only view."""
        size = ctypes.c_size_t()
        return view(
            self, c.isitl_depth_model_blob(self, ctypes.byref(size)), (size.value,), np.uint8
        )

    def _frames(self, frames: FramesLike, camera: Camera | Quantity | None) -> Frames:
        stack = self._stack(frames, camera)
        if stack is not frames or stack.are_counts:
            call(c.isitl_frames_use_table_of, stack, self)
        return stack

    def _stack(self, frames: FramesLike, camera: Camera | Quantity | None) -> Frames:
        if isinstance(frames, Frames | str | bytes | os.PathLike):
            if camera is not None:
                raise TypeError(
                    "`camera` is for an array: for a file, use `Frames.load` and `describe`"
                )
            return _as_frames(frames)  # type: ignore[arg-type]
        if camera is None and np.shape(frames)[-2:] != (self.side, self.side):
            raise TypeError("an array of frames needs `camera`: a Camera, or the size of a pixel")
        if camera is None:
            words = f"with no `camera`, a pixel is taken to be the model's, {self.pixel_size:g} m"
            warnings.warn(words, DataWarning, stacklevel=5)
        return Frames.from_array(frames, self.pixel_size if camera is None else camera)

    def _rows(self, frames: Frames, file: bytes | None, grid: DepthGrid) -> Array:
        rows = np.empty((len(frames), DEPTH_RESULTS))
        wanted = integers(range(DEPTH_RESULTS))
        long_call(c.isitl_depth_model_results, self, frames, file, grid, *wanted, address(rows))
        return rows

    def predict(
        self,
        frames: FramesLike,
        path: PathLike | None = None,
        grid: DepthGrid | str = "camera_grid",
        *,
        camera: Camera | Quantity | None = None,
    ) -> Results:
        """Every frame. A `path` gets the sizes if it is .csv, the deepest frame's surfaces if it is
        .vtp or .obj, and otherwise the maps and the sizes in HDF5."""
        stack = self._frames(frames, camera)
        ending = Path(path or "").suffix.lower()
        table, surfaces = ending == ".csv", ending in (".vtp", ".obj")
        rows = self._rows(
            stack, None if table or surfaces else encode(path), member(DepthGrid, grid)
        )
        results = Results(*rows.T)
        if table:
            call(c.isitl_depth_table_save, stack, address(rows), DEPTH_RESULTS, encode(path))
        if surfaces and path:
            predictor = Depth(self, stack.camera)
            predictor.predict_frame(stack, _deepest(np.asarray(results.depth)))
            predictor.save_mesh(path)
        return results._replace(flags=np.asarray(results.flags).astype(np.int32))

    def plot(
        self,
        frames: FramesLike,
        path: PathLike | None = None,
        *,
        frame: int | None = None,
        camera: Camera | Quantity | None = None,
    ) -> Picture:
        """One frame with its predicted maps, beside the true ones if the frames have them. It is by
        default the deepest. A path ending in .png, .svg or .pdf saves it."""
        stack = self._frames(frames, camera)
        rows, predictor = self._rows(stack, None, DepthGrid.CAMERA_GRID), Depth(self, stack.camera)
        depths = rows[:, Results._fields.index("depth")]
        shown = _deepest(depths) if frame is None else range(len(stack))[frame]
        predictor.predict_frame(stack, shown)
        name = Path(frames).name if isinstance(frames, str | os.PathLike) else str(len(stack))
        arguments = shown, address(rows), stack.have_map(Map.MELT_DEPTH), encode(name)
        return draw("depths", path, self, stack, predictor, *arguments)

    def evaluate(self, frames: Frames | PathLike) -> Scores:
        """Each `DepthScore` of each map, against the frames' true maps."""
        scores = np.empty((len(Map), len(DepthScore)))
        wanted = integers(DepthScore)
        long_call(
            c.isitl_depth_model_scores, self, self._frames(frames, None), *wanted, address(scores)
        )
        return _by_name(scores)

    def calibrate(
        self,
        frames: FramesLike,
        tracks: TableLike | ArrayLike,
        *,
        camera: Camera | Quantity | None = None,
        **settings: Quantity,
    ) -> "DepthModel":
        """`tracks` is a table of measured depths, or an array with one for each frame. `settings`
        are a power or a speed that the table has no column for."""
        stack = self._frames(frames, camera)
        if is_table(tracks):
            depths = match_tracks(stack, tracks, **settings)  # type: ignore[arg-type]
        elif settings:
            raise ValueError("settings would have no effect: they are for a table of tracks")
        else:
            depths = dense(tracks, len(stack))  # type: ignore[arg-type]
        return wrap(
            DepthModel,
            create(c.isitl_depth_model_calibrate, self, stack, address(depths), by=long_call),
            self,
        )

    @property
    def architecture(self) -> Architecture:
        """The kind of its network."""
        return Architecture(c.isitl_depth_model_architecture(self))

    @property
    def convolutions(self) -> tuple[list[int], list[int]]:
        """The paper architecture's kernels and channels."""
        kernels, channels = (ctypes.c_int32 * 2)(), (ctypes.c_int32 * 2)()
        c.isitl_depth_model_convolutions(self, kernels, channels)
        return list(kernels), list(channels)

    @property
    def side(self) -> int:
        """The pixels along each side of the window that it sees."""
        return int(c.isitl_depth_model_side(self))

    @property
    def pixel_size(self) -> float:
        """Of its window, in metres."""
        return float(c.isitl_depth_model_pixel_size(self))

    @property
    def melting_point(self) -> float:
        """In kelvins, as it was found from the training frames."""
        return float(c.isitl_depth_model_melting_point(self))

    @property
    def frame_count(self) -> int:
        """How many frames it was trained on."""
        return int(c.isitl_depth_model_frame_count(self))

    @property
    def run_count(self) -> int:
        """How many runs those came from."""
        return int(c.isitl_depth_model_run_count(self))

    @property
    def origin(self) -> str:
        """Words about its training data."""
        return text(c.isitl_depth_model_origin(self))

    @property
    def material(self) -> str:
        """The material that it was made for, or "" if it was trained from nothing."""
        return text(c.isitl_depth_model_material(self))

    @property
    def has_table(self) -> bool:
        """Whether it was calibrated on raw counts, and keeps their table."""
        return bool(c.isitl_depth_model_has_table(self))

    def copy_table(self, camera: Camera) -> Camera:
        """Gives that table to a camera."""
        call(c.isitl_depth_model_copy_table, self, camera)
        return camera

    @property
    def test_scores(self) -> Scores:
        """As `evaluate` gives them, on the runs that were held out of its training."""
        scores = [[c.isitl_depth_model_test_score(self, m, s) for s in DepthScore] for m in Map]
        return _by_name(np.array(scores))

    @property
    def calibration(self) -> tuple[int, float, float]:
        """The tracks, and their mean relative error before and after."""
        errors = doubles((0, 0))
        return c.isitl_depth_model_calibration(self, errors), errors[0], errors[1]

    def memory(self, camera: Camera | None = None) -> int:
        """The bytes that a predictor takes."""
        return int(c.isitl_depth_memory(self, camera))


class Depth(Handle):
    """One thread's stream of frames. The camera is copied; by default it sees the window."""

    _destroy = c.isitl_depth_destroy

    def __init__(self, model: DepthModel, camera: Camera | None = None) -> None:
        own = camera.copy() if camera else None
        self._own(create(c.isitl_depth_create, model, own), model, own)
        self._window = (model.side, model.side)
        self._shape = own.shape if own else self._window
        self._row = (ctypes.c_double * DEPTH_RESULTS)()

    def set(self, **settings: Quantity | None) -> "Depth":
        """The power, speed, spot, powder or preheat of the next frames. None is not known."""
        for name, value in settings.items():
            call(c.isitl_depth_set_setting, self, encode(name), setting_value(name, value))
        return self

    def set_field_model(self, model: Model | None) -> "Depth":
        """Its depth for those settings is the prior. None is a material's depth model's own."""
        call(c.isitl_depth_set_field_model, self, model)
        self._field_model = model
        return self

    @checks_itself
    def place(
        self, column: float = math.nan, row: float = math.nan, heading: Quantity = math.nan
    ) -> "Depth":
        """The beam's pixel, and the heading in radians, for the next frames. NaN is the default."""
        call(
            c.isitl_depth_place, self._pointer, float(column), float(row), quantity(heading, "rad")
        )
        return self

    @checks_itself
    def predict(self, frame: ArrayLike) -> Results:
        """Raises for a frame that is refused, after which the stream may go on."""
        array, scalar, stride = frame_arguments(frame, self._shape)
        if status := c.isitl_depth_predict(
            self._pointer, scalar, address(array), stride, thread.address
        ):
            fail(status)
        return self._results()

    def predict_frame(self, frames: Frames, index: int) -> Results:
        """One of the frames, at its own pose. The camera must be theirs."""
        call(c.isitl_depth_predict_frame, self, frames, range(len(frames))[index])
        return self._results()

    def csv(self, frame: int) -> str:
        """The last results as `isitl depth stream` prints them, with the header before frame 0."""
        line = ctypes.create_string_buffer(1024)
        c.isitl_depth_table_line(self._row, DEPTH_RESULTS, frame, line, len(line))
        return text(line.value)

    def _results(self) -> Results:
        c.isitl_depth_get_row(self._pointer, DEPTH_RESULTS, self._row)
        row = self._row[:]
        row[6] = int(row[6])
        return Results._make(row)

    @property
    def flags(self) -> DepthFlag:
        """What qualifies the last frame's results."""
        return DepthFlag(c.isitl_depth_flags(self))

    @property
    def novelty(self) -> float:
        """How unlike the training frames the last frame is."""
        return float(c.isitl_depth_novelty(self))

    @property
    def heading(self) -> float:
        """The last frame's scan direction in radians, as given or as found."""
        return float(c.isitl_depth_heading(self))

    def size(self, which: Map | str = Map.MELT_DEPTH) -> Sizes:
        """The length, width and depth of the last frame's melt pool or keyhole."""
        sizes = doubles((0, 0, 0))
        call(c.isitl_depth_size, self, member(Map, which), sizes)
        return Sizes(*sizes)

    def map(self, which: Map | str = Map.MELT_DEPTH) -> Array:
        """The last frame's depths, on the model's window."""
        pointer = c.isitl_depth_map(self, member(Map, which))
        return view(self, pointer, self._window, np.float32).copy()

    def project(self, which: Map | str = Map.MELT_DEPTH) -> Array:
        """On the camera's pixels."""
        pixels = np.empty(self._shape[-2:], np.float32)
        call(c.isitl_depth_project, self, member(Map, which), address(pixels))
        return pixels

    def save_mesh(self, path: PathLike) -> None:
        """The pool's floor and the free surface, as .vtp or .obj."""
        call(c.isitl_depth_save_mesh, self, encode(path))

    def mesh(self, which: Map | str = Map.MELT_DEPTH) -> tuple[Array, Array]:
        """Vertices and triangles."""
        size, count = math.prod(self._window), ctypes.c_int32()
        vertices, triangles = np.empty((size, 3)), np.empty((2 * size, 3), np.int32)
        call(
            c.isitl_depth_mesh,
            self,
            member(Map, which),
            address(vertices),
            address(triangles),
            ctypes.byref(count),
        )
        return vertices, triangles[: count.value]


class DepthTrainer(Handle):
    """Trains an architecture afresh, or fine-tunes a model. `window` is a side and a pixel size,
    and `camera` a pixel size, a detection limit and a saturation; 0 is the default of each.
    `distortion` is the share of examples with blur, a plume, spatter and the like."""

    _destroy = c.isitl_depth_trainer_destroy

    def __init__(
        self,
        architecture: Architecture | str | DepthModel = "compact",
        *,
        seed: int = 1,
        effort: float = 1,
        origin: str | None = "",
        validation: Frames | PathLike | None = None,
        folds: int = 0,
        window: int | tuple[int, Quantity] | None = None,
        camera: tuple[Quantity, Quantity, Quantity] = (0, 0, 0),
        kernels: Sequence[int] = (),
        channels: Sequence[int] = (),
        search: int = 0,
        distortion: float | None = None,
        context: Context | None = None,
    ) -> None:
        self._context = context or default_context()
        validation = None if validation is None else _as_frames(validation, self._context)
        if isinstance(architecture, DepthModel):
            made = create(c.isitl_depth_trainer_create_for, architecture)
        else:
            made = create(
                c.isitl_depth_trainer_create, self._context, member(Architecture, architecture)
            )
        self._owners = self._context, architecture
        self._own(made, *self._owners, validation)
        c.isitl_depth_trainer_set_seed(self, seed)
        c.isitl_depth_trainer_set_origin(self, encode(origin))
        c.isitl_depth_trainer_set_validation(self, validation)
        call(c.isitl_depth_trainer_set_effort, self, effort)
        call(c.isitl_depth_trainer_set_folds, self, folds)
        call(
            c.isitl_depth_trainer_set_camera,
            self,
            *(quantity(*pair) for pair in zip(camera, "mKK", strict=True)),
        )
        if window:
            side, pixel = window if isinstance(window, Sequence) else (window, 0)
            call(c.isitl_depth_trainer_set_window, self, side, quantity(pixel, "m"))
        if kernels or channels:
            pair = ctypes.c_int32 * 2
            call(c.isitl_depth_trainer_set_convolutions, self, pair(*kernels), pair(*channels))
        if distortion is not None:
            call(c.isitl_depth_trainer_set_distortion, self, distortion)
        if search:
            call(c.isitl_depth_trainer_set_search, self, search)

    def train(self, frames: Frames | PathLike) -> DepthModel:
        """On frames that have true maps. `Frames.from_array` makes those of arrays."""
        made = create(
            c.isitl_depth_trainer_train, self, _as_frames(frames, self._context), by=long_call
        )
        return wrap(DepthModel, made, *self._owners)
