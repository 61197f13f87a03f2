"""Calibration on measured tracks, process maps, and the search for settings."""

import ctypes
import functools
import math
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ._c import (
    TABLE_NAME,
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
    message,
    quantity,
    wrap,
)
from ._checks import checked
from ._declarations import (
    MAX_MAP_SIDE,
    PLAN_RESULTS,
    TRACK_SIZES,
    Criterion,
    Outcome,
    PlanResult,
    Regime,
)
from .columns import Columns, TableLike, row_labels, table_path
from .model import Model
from .picture import Picture, draw
from .tables import SettingsTable, given_settings

if TYPE_CHECKING:
    import pandas

Range = Quantity | tuple[Quantity, Quantity]


def _lengths(*sizes: Quantity) -> object:
    return doubles(quantity(size, "m") for size in sizes)


def _with_powder(
    model: Model, settings: dict[str, Quantity], layer: Quantity
) -> dict[str, Quantity]:
    """The powder is as thick as the layer unless it is given."""
    follows = "powder" in model.inputs and quantity(layer, "m") > 0
    return {"powder": layer, **settings} if follows else settings


@checked
def outcomes(model: Model) -> list[tuple[Outcome, dict[str, float]]]:
    """The outcomes that a model is calibrated on, each with its settings, hatch and layer."""
    found = []
    for index in range(c.isitl_model_outcome_count(model)):
        inputs, part, outcome = (
            doubles([0] * len(model.all_inputs)),
            doubles([0, 0]),
            ctypes.c_int32(),
        )
        call(c.isitl_model_outcome, model, index, inputs, part, ctypes.byref(outcome))
        names = (*model.all_inputs, "hatch", "layer")
        found.append((Outcome(outcome.value), dict(zip(names, (*inputs, *part), strict=True))))
    return found


class Tracks(Handle):
    """Measured single tracks, at settings of one model."""

    _destroy = c.isitl_tracks_destroy

    def __init__(self, model: Model | PathLike) -> None:
        self.model = model if isinstance(model, Model) else Model(model)
        self._own(create(c.isitl_tracks_create, self.model), self.model)

    def add(
        self,
        *,
        length: Quantity = math.nan,
        width: Quantity = math.nan,
        depth: Quantity = math.nan,
        keyhole_depth: Quantity = math.nan,
        **settings: Quantity,
    ) -> "Tracks":
        """One track: its settings, and whichever of its sizes were measured."""
        inputs = doubles(self.model.input_values(settings))
        sizes = _lengths(length, width, depth, keyhole_depth)
        call(c.isitl_tracks_add, self, inputs, len(inputs), sizes)
        return self

    def add_outcome(
        self, outcome: Outcome, *, hatch: Quantity = 0, layer: Quantity = 0, **settings: Quantity
    ) -> "Tracks":
        """How a part came out, or with no hatch a single track."""
        inputs = doubles(self.model.input_values(_with_powder(self.model, settings, layer)))
        spacings = quantity(hatch, "m"), quantity(layer, "m")
        call(c.isitl_tracks_add_outcome, self, inputs, len(inputs), *spacings, outcome)
        return self

    def add_table(self, path: TableLike, **settings: Quantity) -> "Tracks":
        """Warns of any rows that are left out. Keywords give settings that have no column, and
        `alloy` selects that alloy's rows in place of the model's."""
        with table_path(path) as file:
            if settings:
                call(c.isitl_tracks_add_table_with, self, file, *given_settings(settings))
            else:
                call(c.isitl_tracks_add_table, self, file)
        return self

    @property
    def remarks(self) -> list[str]:
        """What the last table left out."""
        return message(c.isitl_tracks_remarks(self)).splitlines()

    def __len__(self) -> int:
        return int(c.isitl_tracks_count(self))

    def calibrate(self, origin: str = "") -> tuple[Model, Array]:
        """The new model, and [track, size, 3]: as measured, before, and after when left out."""
        comparison = np.empty((len(self), TRACK_SIZES, 3))
        made = create(
            c.isitl_tracks_calibrate, self, encode(origin), address(comparison), by=long_call
        )
        model = wrap(Model, made, self.model)
        model._comparison = comparison.copy()
        return model, comparison


@checked
def calibrate(
    model: Model | PathLike, tracks: TableLike, *, origin: str | None = None, **settings: Quantity
) -> Model:
    """As `isitl calibrate`, with the keywords of `Tracks.add_table`. The origin is by default the
    file's name. The new model's `calibration` has its errors."""
    name = Path(tracks).name if isinstance(tracks, str | os.PathLike) else TABLE_NAME
    return (
        Tracks(model).add_table(tracks, **settings).calibrate(name if origin is None else origin)[0]
    )


class _PlanFields(NamedTuple):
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


class Plan(_PlanFields):
    """A map, whose arrays are [speed, power], or a solution. `low` and `high` end the 90%
    intervals, and have the four sizes first, as `risks` has the three defects."""

    hatch: float | None = None
    """Of a solution, or 0 for none."""
    layer: float | None = None
    """The same."""
    _index: object = None
    _map: "tuple[Planner, Array, Array] | None" = None

    @property
    def columns(self) -> Columns:
        """The settings and every result, each under a name of its own."""
        sizes = ("length", "width", "depth", "keyhole_depth")
        columns = Columns(self.settings)
        columns.update((name, getattr(self, name)) for name in sizes)
        columns.update(zip((f"{name}_low" for name in sizes), self.low, strict=True))
        columns.update(zip((f"{name}_high" for name in sizes), self.high, strict=True))
        defects = (f"{regime.name.lower()}_risk" for regime in Regime)
        columns.update(zip(defects, self.risks, strict=False))
        names = np.array([regime.name.lower() for regime in Regime])
        columns["regime"] = names[np.asarray(self.regime, int)]
        columns.update(
            (n, getattr(self, n)) for n in ("widest_hatch", "build_rate", "extrapolated")
        )
        columns._index = self._index
        return columns

    def to_pandas(self) -> "pandas.DataFrame":
        """`columns`, with a row for each point."""
        return self.columns.to_pandas()

    def plot(self, path: PathLike | None = None) -> Picture:
        """The picture of `isitl map`. A path ending in .png, .svg or .pdf saves it."""
        if self._map is None:
            raise ValueError("only what `Planner.map` returns has a picture")
        planner, inputs, results = self._map
        counts, arrays = inputs.shape[1::-1], (address(inputs), address(results))
        return draw(
            "map", path, planner.model, planner, *counts, *arrays, encode(planner.model.origin)
        )

    def __repr__(self) -> str:
        return repr(self.columns).replace("Columns", "Plan", 1)

    def _repr_html_(self) -> str:
        return self.columns._repr_html_().replace("Columns", "Plan", 1)


class Verdict(NamedTuple):
    """`risks` is by defect, with NaN for one that is not judged. `change` is the nearest that is
    safe, or is empty. `figures` has every result by its name in `PlanResult`, from the hatch on."""

    regime: Regime
    risks: dict[str, float]
    change: dict[str, float]
    figures: dict[str, float]


_CRITERION_UNITS = {
    "hatch": "m",
    "layer": "m",
    "rotation": "rad",
    "vector_length": "m",
    "turn": "s",
}


class Planner(Handle):
    """Options are the criteria, such as `hatch` and `layer`, and the model's settings. A setting
    is a value, or a pair for a range."""

    _destroy = c.isitl_planner_destroy

    def __init__(self, model: Model | PathLike, **options: Range) -> None:
        self.model = model if isinstance(model, Model) else Model(model)
        self._own(create(c.isitl_planner_create, self.model), self.model)
        self._options = options
        for name, given in options.items():
            if name.upper() in Criterion.__members__ and not isinstance(given, tuple):
                unit = _CRITERION_UNITS.get(name, "")
                call(c.isitl_planner_set, self, Criterion[name.upper()], quantity(given, unit))
                continue
            if name in ("hatch", "layer") and isinstance(given, tuple):
                spacings = (quantity(end, "m") for end in given)
                call(c.isitl_planner_set_part_range, self, Criterion[name.upper()], *spacings)
                continue
            index = self.model.setting_index(name)
            low, high = given if isinstance(given, tuple | list) else (given, given)
            ends = (quantity(end, self.model.settings[index].unit) for end in (low, high))
            call(c.isitl_planner_set_range, self, index, *ends)

    def __reduce__(self) -> Any:
        return functools.partial(Planner, self.model, **self._options), ()

    @property
    def criteria(self) -> dict[str, float]:
        """The value of each `Criterion`, by name."""
        return {key.name.lower(): c.isitl_planner_get(self, key) for key in Criterion}

    @property
    def ranges(self) -> dict[str, tuple[float, float]]:
        """The ends of the range of each setting that was given."""
        ends = {
            name: (c.isitl_planner_range(self, index, 0), c.isitl_planner_range(self, index, 1))
            for index, name in enumerate(self.model.all_inputs)
        }
        return {name: pair for name, pair in ends.items() if not math.isnan(pair[0])}

    def _verdict(self, values: list[float], part: object) -> Verdict:
        inputs, changed = doubles(values), doubles([0] * 4)
        results = doubles([0] * (max(PlanResult) + 1))
        wanted = integers(range(len(results)))
        call(c.isitl_planner_check, self, inputs, len(inputs), part, *wanted, results)
        call(c.isitl_planner_mend, self, inputs, len(inputs), part, changed)
        names = ("power", "speed", "hatch", "layer")
        return Verdict(
            Regime(int(results[PlanResult.REGIME])),
            {r.name.lower(): results[PlanResult.RISKS + r] for r in Regime if r < Regime.MARGINAL},
            {name: new for name, new in zip(names, changed, strict=True) if not math.isnan(new)},
            {key.name.lower(): results[key] for key in PlanResult if key >= PlanResult.HATCH},
        )

    def check(
        self, *, hatch: Quantity = math.nan, layer: Quantity = math.nan, **settings: Quantity
    ) -> Verdict:
        """As `isitl check`. What is not given is the planner's own, where that is one value."""
        fixed: dict[str, Quantity] = {n: a for n, (a, b) in self.ranges.items() if a == b}
        thickness = self.criteria["layer"] if math.isnan(quantity(layer, "m")) else layer
        values = self.model.input_values(_with_powder(self.model, fixed | settings, thickness))
        return self._verdict(list(values), _lengths(hatch, layer))

    def check_table(self, table: TableLike, /, **settings: Quantity) -> list[Verdict]:
        """As `isitl check --table`, but it raises for a row that cannot be judged. Keywords give
        settings that have no column, the hatch and the layer among them."""
        with table_path(table) as file:
            given = given_settings(settings)
            rows = create(c.isitl_settings_table_load_parts, self.model, file, *given)
        try:
            count, verdicts = c.isitl_settings_table_input_count(rows), []
            for row in range(c.isitl_settings_table_row_count(rows)):
                inputs, part = doubles([0] * count), doubles([0, 0])
                call(c.isitl_settings_table_row, rows, row, inputs, count)
                call(c.isitl_settings_table_part, rows, row, part)
                verdicts.append(self._verdict(list(inputs), part))
            return verdicts
        finally:
            c.isitl_settings_table_destroy(rows)

    def _plan(self, inputs: Array, results: Array) -> Plan:
        rows = np.moveaxis(results, -1, 0)
        length, width, depth, keyhole_depth = rows[: PlanResult.LOWS]
        return Plan(
            dict(zip(self.model.all_inputs, np.moveaxis(inputs, -1, 0), strict=False)),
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
        """The results on a grid of powers and speeds, with the other settings held."""
        if not (1 <= powers <= MAX_MAP_SIDE and 1 <= speeds <= MAX_MAP_SIDE):
            raise ValueError(f"a map has from 1 to {MAX_MAP_SIDE} powers and speeds")
        inputs = np.empty((speeds, powers, len(self.model.inputs)))
        results = np.empty((speeds, powers, PLAN_RESULTS))
        long_call(c.isitl_planner_map, self, powers, speeds, address(inputs), address(results))
        plan = self._plan(inputs, results)
        plan._map = self, inputs, results
        return plan

    def assess(self, table: TableLike | None = None, /, **settings: ArrayLike) -> Plan:
        """The results at these settings, which are given as for `Model.predict`."""
        columns = {} if table is None else self.model._setting_columns(table, settings)
        if columns is None:
            rows = SettingsTable(self.model, table, **settings)  # type: ignore[arg-type]
            values = [list(rows[row].values()) for row in range(len(rows))]
            inputs = np.reshape(values, (len(rows), len(rows.inputs)))
        else:
            inputs = self.model.input_array({**columns, **settings})
        *shape, count = inputs.shape
        results = np.empty((*shape, PLAN_RESULTS))
        points = (address(inputs), inputs.size // count, count)
        wanted = integers(range(PLAN_RESULTS))
        call(c.isitl_planner_results, self, *points, *wanted, address(results))
        plan = self._plan(inputs, results)
        plan._index = row_labels(table, *settings.values(), count=math.prod(shape))
        return plan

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
        part = doubles([0, 0])
        call(c.isitl_planner_solve_part, self, targets, address(inputs), part, address(results))
        plan = self._plan(inputs, results)
        plan.hatch, plan.layer = part
        return plan
