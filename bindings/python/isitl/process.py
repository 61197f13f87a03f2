"""Calibration on measured tracks, process maps, and the search for settings."""

import math
from pathlib import Path
from typing import NamedTuple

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
    quantity,
    text,
    wrap,
)
from ._declarations import MAX_MAP_SIDE, PLAN_RESULTS, TRACK_SIZES, Criterion, PlanResult, Regime
from .model import Model
from .tables import given_settings

Range = Quantity | tuple[Quantity, Quantity]


def _lengths(*sizes: Quantity) -> object:
    return doubles(quantity(size, "m") for size in sizes)


class Tracks(Handle):
    """Measured single tracks, at settings of one model."""

    _destroy = c.isitl_tracks_destroy

    def __init__(self, model: Model) -> None:
        self.model = model
        self._own(create(c.isitl_tracks_create, model), model)

    def add(
        self,
        *,
        length: Quantity = math.nan,
        width: Quantity = math.nan,
        depth: Quantity = math.nan,
        keyhole_depth: Quantity = math.nan,
        **settings: Quantity,
    ) -> "Tracks":
        inputs = doubles(self.model.input_values(settings))
        sizes = _lengths(length, width, depth, keyhole_depth)
        call(c.isitl_tracks_add, self, inputs, len(inputs), sizes)
        return self

    def add_table(self, path: PathLike, **settings: Quantity) -> "Tracks":
        """Warns of any rows that are left out. Keywords give settings that have no column, and
        `alloy` selects that alloy's rows in place of the model's."""
        if settings:
            call(c.isitl_tracks_add_table_with, self, encode(path), *given_settings(settings))
        else:
            call(c.isitl_tracks_add_table, self, encode(path))
        return self

    @property
    def remarks(self) -> list[str]:
        """What the last table left out."""
        return text(c.isitl_tracks_remarks(self)).splitlines()

    def __len__(self) -> int:
        return int(c.isitl_tracks_count(self))

    def calibrate(self, origin: str = "") -> tuple[Model, Array]:
        """The new model, and [track, size, 3]: as measured, before, and after when left out."""
        comparison = np.empty((len(self), TRACK_SIZES, 3))
        made = create(
            c.isitl_tracks_calibrate, self, encode(origin), address(comparison), by=long_call
        )
        return wrap(Model, made, self.model), comparison


def calibrate(
    model: Model | PathLike, tracks: PathLike, *, origin: str | None = None, **settings: Quantity
) -> Model:
    """As `isitl calibrate`, with the keywords of `Tracks.add_table`. The origin is by default the
    file's name. The new model's `calibration` has its errors."""
    parent = model if isinstance(model, Model) else Model(model)
    words = Path(tracks).name if origin is None else origin
    return Tracks(parent).add_table(tracks, **settings).calibrate(words)[0]


class Plan(NamedTuple):
    """A map, whose arrays are [speed, power], or a solution. `low` and `high` end the 90%
    intervals, and have the four sizes first, as `risks` has the three defects."""

    settings: dict[str, Array]
    length: Array
    width: Array
    depth: Array
    keyhole_depth: Array
    low: Array
    high: Array
    risks: Array
    regime: Array
    widest_hatch: Array
    build_rate: Array
    extrapolated: Array


class Planner(Handle):
    """Options are the criteria, such as `hatch` and `layer`, and the model's settings. A setting
    is a value, or a pair for a range."""

    _destroy = c.isitl_planner_destroy

    def __init__(self, model: Model | PathLike, **options: Range) -> None:
        self.model = model if isinstance(model, Model) else Model(model)
        self._own(create(c.isitl_planner_create, self.model), self.model)
        for name, given in options.items():
            if name.upper() in Criterion.__members__ and not isinstance(given, tuple):
                unit = "m" if name in ("hatch", "layer") else ""
                call(c.isitl_planner_set, self, Criterion[name.upper()], quantity(given, unit))
                continue
            index = self.model.setting_index(name)
            low, high = given if isinstance(given, tuple | list) else (given, given)
            ends = (quantity(end, self.model.settings[index].unit) for end in (low, high))
            call(c.isitl_planner_set_range, self, index, *ends)

    @property
    def criteria(self) -> dict[str, float]:
        return {key.name.lower(): c.isitl_planner_get(self, key) for key in Criterion}

    def _plan(self, inputs: Array, results: Array) -> Plan:
        rows = np.moveaxis(results, -1, 0)
        length, width, depth, keyhole_depth = rows[: PlanResult.LOWS]
        return Plan(
            dict(zip(self.model.inputs, np.moveaxis(inputs, -1, 0), strict=True)),
            length,
            width,
            depth,
            keyhole_depth,
            rows[PlanResult.LOWS : PlanResult.HIGHS],
            rows[PlanResult.HIGHS : PlanResult.RISKS],
            rows[PlanResult.RISKS : PlanResult.REGIME],
            np.array(list(Regime), object)[rows[PlanResult.REGIME].astype(int)],
            rows[PlanResult.WIDEST_HATCH],
            rows[PlanResult.RATE],
            rows[PlanResult.EXTRAPOLATED] > 0,
        )

    def map(self, powers: int = 200, speeds: int = 200) -> Plan:
        if not (1 <= powers <= MAX_MAP_SIDE and 1 <= speeds <= MAX_MAP_SIDE):
            raise ValueError(f"a map has from 1 to {MAX_MAP_SIDE} powers and speeds")
        inputs = np.empty((speeds, powers, len(self.model.inputs)))
        results = np.empty((speeds, powers, PLAN_RESULTS))
        long_call(c.isitl_planner_map, self, powers, speeds, address(inputs), address(results))
        return self._plan(inputs, results)

    def assess(self, **settings: ArrayLike) -> Plan:
        """The results at these settings, which are broadcast together."""
        inputs = self.model.input_array(settings)
        *shape, count = inputs.shape
        results = np.empty((*shape, PLAN_RESULTS))
        points = (address(inputs), inputs.size // count, count)
        wanted = integers(range(PLAN_RESULTS))
        call(c.isitl_planner_results, self, *points, *wanted, address(results))
        return self._plan(inputs, results)

    def solve(
        self,
        *,
        length: Quantity = math.nan,
        width: Quantity = math.nan,
        depth: Quantity = math.nan,
        keyhole_depth: Quantity = math.nan,
    ) -> Plan:
        """With no size, the fastest safe build. Raises `RangeError` if there are no settings."""
        inputs, results = np.empty(len(self.model.inputs)), np.empty(PLAN_RESULTS)
        targets = _lengths(length, width, depth, keyhole_depth)
        call(c.isitl_planner_solve, self, targets, address(inputs), address(results))
        return self._plan(inputs, results)
