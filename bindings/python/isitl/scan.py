"""Scan paths, and the pools along them."""

import ctypes
import math
from collections.abc import Callable, Iterable, Mapping
from enum import IntEnum

import numpy as np
from numpy.typing import ArrayLike

from ._c import (
    Array,
    Handle,
    PathLike,
    Quantity,
    address,
    c,
    call,
    create,
    doubles,
    encode,
    integers,
    long_call,
    member,
    quantity,
    text,
    thread,
    wrap,
)
from ._declarations import (
    BuildMap,
    Extreme,
    LayerMap,
    LayerResult,
    MeltingResult,
    PathForm,
    PatternValue,
    ScanOption,
    ScanTotal,
    ScheduleTotal,
    Shape,
    StepperOption,
    StepResult,
    VectorValue,
)
from .columns import Columns, TableLike, table_path
from .context import Context, default_context
from .material import Material, as_material
from .model import Model
from .picture import Picture, draw

_ROWS = ctypes.CFUNCTYPE(
    ctypes.c_int32, ctypes.c_void_p, ctypes.POINTER(ctypes.c_double), ctypes.c_int32
)

# The SI unit of each keyword that is not a length.
_UNITS = {
    "power": "W",
    "preheat": "K",
    **dict.fromkeys(("speed", "jump_speed"), "m/s"),
    **dict.fromkeys(("delay", "exposure", "turn", "recoat"), "s"),
    **dict.fromkeys(("angle", "rotation", "lean"), "rad"),
    **dict.fromkeys(("absorptivity", "conductivity", "heat_capacity", "layers"), ""),
    **dict.fromkeys(("first_layer", "last_layer", "map_layer", "half_space", "extra_time"), ""),
    **dict.fromkeys(("min_power", "max_power", "max_power_change", "power_resolution"), "W"),
    "powder_conductivity": "",
}


def _value(name: str, value: Quantity) -> float:
    return quantity(value, _UNITS.get(name, "m"))


def _listed(kind: type[IntEnum], given: Mapping[str, Quantity]) -> tuple[object, int]:
    """Keywords as an array in the order of an enumeration, and its length."""
    values = [math.nan] * len(kind)
    for name, value in given.items():
        values[member(kind, name)] = _value(name, value)
    return doubles(values), len(values)


def _columns(kinds: Iterable[IntEnum], table: Array) -> Columns:
    return Columns(zip((kind.name.lower() for kind in kinds), table.T, strict=True))


def _floats(address: int, counts: Iterable[int]) -> Array:
    """A copy of a map, whose counts start with the axis that changes fastest."""
    floats = ctypes.cast(address, ctypes.POINTER(ctypes.c_float))
    return np.ctypeslib.as_array(floats, tuple(counts)[::-1]).copy()


def _configure(
    handle: "Scan | Stepper",
    options: type[IntEnum],
    setters: tuple[Callable[..., int], Callable[..., int]],
    given: Mapping[str, Quantity],
) -> None:
    """Each keyword is an option, or else one of the model's other settings."""
    for name, value in given.items():
        if name.upper() in options.__members__ or handle.model is None:
            call(setters[0], handle, member(options, name), _value(name, value))
        else:
            index = handle.model.setting_index(name)
            call(setters[1], handle, index, quantity(value, handle.model.settings[index].unit))


class Path(Handle):
    """The vectors that a beam marks, in order and in layers. With no file it is empty."""

    _destroy = c.isitl_path_destroy

    def __init__(self, file: TableLike | None = None, context: Context | None = None) -> None:
        context = context or default_context()
        if file is None:
            self._own(create(c.isitl_path_create, context), context)
        else:
            with table_path(file) as name:
                self._own(create(c.isitl_path_load, context, name), context)

    @classmethod
    def pattern(
        cls, shape: Shape | str, context: Context | None = None, **values: Quantity
    ) -> "Path":
        """A hatched "rectangle" or "circle". The keywords are `isitl_pattern_value`'s."""
        context = context or default_context()
        arguments = context, member(Shape, shape), *_listed(PatternValue, values)
        return wrap(cls, create(c.isitl_path_create_pattern, *arguments), context)

    @staticmethod
    def recognise(file: PathLike) -> bool:
        """Whether a file is a scan path, by its ending or its start."""
        return bool(c.isitl_path_recognise(encode(file)))

    def add(self, **columns: ArrayLike) -> "Path":
        """Appends vectors. Each keyword, by `isitl_vector_value`, is a number or an array."""
        arrays = np.broadcast_arrays(*(np.ravel(column) for column in columns.values()))
        for row in zip(*arrays, strict=True):
            call(
                c.isitl_path_add, self, *_listed(VectorValue, dict(zip(columns, row, strict=True)))
            )
        return self

    def save(self, file: PathLike, form: PathForm | str = "by_name") -> None:
        """Writes a .csv or .cli file, or one in the form "thesis" or "additivefoam"."""
        call(c.isitl_path_save, self, encode(file), member(PathForm, form))

    def __len__(self) -> int:
        return int(c.isitl_path_vector_count(self))

    @property
    def vectors(self) -> Columns:
        """What the path does not give is NaN."""
        table = np.empty((len(self), len(VectorValue)))
        call(c.isitl_path_vectors, self, *integers(VectorValue), address(table))
        return _columns(VectorValue, table)

    @property
    def layers(self) -> list[tuple[float, range]]:
        """The height of each, and the numbers of its vectors."""
        count = c.isitl_path_layer_count(self)
        starts = [c.isitl_path_layer_start(self, i) for i in range(count + 1)]
        return [
            (c.isitl_path_layer_height(self, i), range(*starts[i : i + 2])) for i in range(count)
        ]

    @property
    def format(self) -> str:
        """That of the file that it was read from."""
        return text(c.isitl_path_format(self))

    @property
    def marked_length(self) -> float:
        """The length of all its vectors, in metres."""
        return float(c.isitl_path_marked_length(self))

    @property
    def duration(self) -> float:
        """NaN unless the path gives every speed and delay."""
        return float(c.isitl_path_duration(self))

    @property
    def has_power_factors(self) -> bool:
        """Whether its file gives factors of a power, and not watts."""
        return bool(c.isitl_path_has_power_factors(self))


class Scan(Handle):
    """The pools of a path: by a model at the local preheat, or with only a material by conduction.
    Keywords are `isitl_scan_option`'s, and the model's other inputs, such as `powder`."""

    _destroy = c.isitl_scan_destroy

    def __init__(
        self,
        path: Path | TableLike,
        model: Model | None = None,
        material: Material | PathLike | None = None,
        **options: Quantity,
    ) -> None:
        self.path, self.model = path if isinstance(path, Path) else Path(path), model
        metal = None if material is None else as_material(material)
        if model is not None:
            made = create(c.isitl_scan_create, self.path, model, metal)
        elif metal is not None:
            made = create(c.isitl_scan_create_conduction, self.path, metal)
        else:
            raise TypeError("a scan needs a model, or a material for conduction")
        self._own(made, self.path, model)
        self.set(**options)

    def set(self, **options: Quantity) -> "Scan":
        """Changes options, or the model's other inputs."""
        _configure(self, ScanOption, (c.isitl_scan_set, c.isitl_scan_set_input), options)
        return self

    def _collect(
        self,
        function: Callable[..., int],
        kinds: list[IntEnum],
        take: Callable[[Columns], object] | None,
    ) -> Columns:
        batches = [np.empty((0, len(kinds)))]

        def receive(_user: int, values: "ctypes._Pointer[ctypes.c_double]", count: int) -> int:
            try:
                batch = np.ctypeslib.as_array(values, (count, len(kinds))).copy()
                if take:
                    take(_columns(kinds, batch))
                else:
                    batches.append(batch)
            except BaseException as exception:
                thread.pending = exception
            return thread.pending is not None

        long_call(function, self, *integers(kinds), _ROWS(receive), None)
        return _columns(kinds, np.concatenate(batches))

    def run(self, take: Callable[[Columns], object] | None = None) -> Columns:
        """A column for each `isitl_step_result`. With `take`, that gets the rows a batch at a time
        and none are kept."""
        return self._collect(c.isitl_scan_run, list(StepResult), take)

    def save(self, file: PathLike) -> None:
        """Runs the scan, and writes the table of pools."""
        long_call(c.isitl_scan_save, self, encode(file))

    def report(self, checkpoint: PathLike | None = None) -> Columns:
        """Runs the scan without keeping its steps, and returns `layers`. The run keeps its state in
        `checkpoint`, and resumes from it."""
        call(c.isitl_scan_set_checkpoint, self, None if checkpoint is None else encode(checkpoint))
        try:
            long_call(c.isitl_scan_run, self, None, 0, None, None)
        finally:
            call(c.isitl_scan_set_checkpoint, self, None)
        return self.layers

    @property
    def layers(self) -> Columns:
        """A row for each layer of the last run, by `isitl_layer_result`."""
        return self._collect(c.isitl_scan_layers, list(LayerResult), None)

    def save_layers(self, file: PathLike) -> None:
        """Writes those rows as a table."""
        call(c.isitl_scan_save_layers, self, encode(file))

    @property
    def hot_spots(self) -> Columns:
        """Up to ten separate places of the last run on a build, from the hottest down."""
        kinds = [StepResult[name] for name in ("X", "Y", "Z", "PREHEAT", "DEPTH")]
        table = np.array([[c.isitl_scan_hot_spot(self, i, k) for k in kinds] for i in range(10)])
        return _columns(kinds, table[~np.isnan(table[:, 0])])

    def build_maps(self) -> dict[str, Array]:
        """Those of the last run on a build, each [z, y, x], with the axes "x", "y" and "z"."""
        counts, frame, maps = (ctypes.c_int32 * 3)(), doubles([0] * 6), {}
        for which in BuildMap:
            if not (values := c.isitl_scan_build_map(self, which, counts, frame)):
                raise ValueError("there are no maps: run the scan, on a path of several layers")
            maps[which.name.lower()] = _floats(values, counts)
        axes = {n: frame[i] + frame[3 + i] * np.arange(counts[i]) for i, n in enumerate("xyz")}
        return maps | axes

    def save_build_maps(self, file: PathLike) -> None:
        """Writes those maps as a VTK image."""
        call(c.isitl_scan_save_build_maps, self, encode(file))

    def schedule(self) -> Path:
        """A path with the same geometry, and the powers that hold the depth."""
        return wrap(Path, create(c.isitl_scan_schedule, self, by=long_call), self.path)

    @property
    def schedule_summary(self) -> dict[str, float]:
        """Of the last schedule."""
        return {t.name.lower(): c.isitl_scan_schedule_summary(self, t) for t in ScheduleTotal}

    @property
    def summary(self) -> dict[str, float]:
        """Of the last run."""
        return {total.name.lower(): c.isitl_scan_summary(self, total) for total in ScanTotal}

    def extreme(self, which: Extreme | str) -> dict[str, float]:
        """The last run's "hottest", "deepest", "shallowest" or "narrowest" step."""
        place = member(Extreme, which)
        return {r.name.lower(): c.isitl_scan_extreme(self, place, r) for r in StepResult}

    def maps(self) -> dict[str, Array]:
        """Those of `map_layer` in the last run, each [y, x], with the axes "x" and "y"."""
        counts, frame, maps = (ctypes.c_int32 * 2)(), doubles([0, 0, 0]), {}
        for which in LayerMap:
            if not (values := c.isitl_scan_map(self, which, counts, frame)):
                raise ValueError("there are no maps: set map_layer, and then run the scan")
            maps[which.name.lower()] = _floats(values, counts)
        return maps | {n: frame[i] + frame[2] * np.arange(counts[i]) for i, n in enumerate("xy")}

    def plot(self, file: PathLike | None = None, title: str = "") -> Picture:
        """The last run's maps of `map_layer` if that is set, and otherwise the build's hot spots. A
        file ending in .png, .svg or .pdf saves the picture."""
        method = "the model at the local preheat" if self.model else "linear conduction"
        is_build = math.isnan(self.summary["hatched_area"]) and len(self.hot_spots["x"]) > 0
        kind = "build" if is_build else "layer"
        return draw(kind, file, self, encode(title or f"A {kind}, by {method}"))

    def save_maps(self, file: PathLike) -> None:
        """Writes the last run's maps."""
        call(c.isitl_scan_save_maps, self, encode(file))

    def solidify(
        self, take: Callable[[Columns], object] | None = None, *, gradients: bool = False
    ) -> Columns:
        """A row for each melting of each node, by `isitl_melting_result`. `take` is as in `run`."""
        kinds: list[IntEnum] = [r for r in MeltingResult if gradients or r < MeltingResult.GRADIENT]
        return self._collect(c.isitl_scan_solidify, kinds, take)

    def save_solidification(self, file: PathLike, *, gradients: bool = False) -> None:
        """Writes the rows of `solidify` for ExaCA, as .csv or .catemp."""
        long_call(c.isitl_scan_save_solidification, self, encode(file), gradients)


class Stepper(Handle):
    """Takes a scan a vector at a time. Keywords are `isitl_stepper_option`'s, and the model's other
    inputs. A vector's are `isitl_vector_value`'s."""

    _destroy = c.isitl_stepper_destroy

    def __init__(self, model: Model, **options: Quantity) -> None:
        self.model = model
        self._own(create(c.isitl_stepper_create, model), model)
        self.set(**options)

    def set(self, **options: Quantity) -> "Stepper":
        """Changes options, or the model's other inputs."""
        _configure(self, StepperOption, (c.isitl_stepper_set, c.isitl_stepper_set_input), options)
        return self

    def predict(self, distance: Quantity, **vector: Quantity) -> dict[str, float]:
        """The step at that distance along the vector, were it to be scanned next."""
        values = doubles([0] * len(StepResult))
        arguments = *_listed(VectorValue, vector), quantity(distance, "m"), *integers(StepResult)
        call(c.isitl_stepper_predict, self, *arguments, values)
        return {result.name.lower(): values[result] for result in StepResult}

    def choose_power(self, depth: Quantity, **vector: Quantity) -> float:
        """The power that gives the vector's pool this depth. Its own power is the nominal one."""
        power = doubles([0])
        arguments = *_listed(VectorValue, vector), quantity(depth, "m")
        call(c.isitl_stepper_choose_power, self, *arguments, power)
        return float(power[0])

    def add(self, **vector: Quantity) -> "Stepper":
        """Scans a vector: its heat joins the history, and the time moves to its end."""
        call(c.isitl_stepper_add, self, *_listed(VectorValue, vector))
        return self

    def reset(self) -> None:
        """Forgets all heat, and goes back to time 0."""
        c.isitl_stepper_reset(self)

    @property
    def memory(self) -> int:
        """The bytes that it takes in firmware."""
        return int(c.isitl_stepper_memory(self.model))
