"""A model from process settings to temperature, and its predictions."""

import ctypes
import itertools
import math
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, NamedTuple, overload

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
    quantities,
    quantity,
    text,
    view,
    wrap,
)
from ._checks import checks_itself
from ._declarations import (
    CalibrationFigure,
    PredictionResult,
    Recipe,
    Reference,
)
from .columns import Columns, TableLike, columns_of, is_path, is_table, row_labels
from .context import Context, default_context
from .field import Sizes
from .material import Material
from .picture import Picture, draw
from .pool import Pool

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


class Predictions(Columns):
    """The sizes of many pools. It has the model's inputs, and each `PredictionResult` by its name
    in lower case: `length`, `width`, `depth` and `keyhole_depth`, each also with `_low` and `_high`
    for its 90% interval, and `peak`, `absorbed_power`, `bead_height`, `keyhole_fluctuation`,
    `extrapolated` and `status`. A refused pool has NaN."""

    model: "Model"

    def pool(self, index: int | tuple[int, ...]) -> Pool:
        """One of them, with its temperature field."""
        settings = {
            name: float(self[name][index]) for name in self.model.all_inputs if name in self
        }
        return self.model.predict(**settings)


def predict_rows(
    model: "Model", inputs: Array, function: Callable[..., int], *arguments: object
) -> Predictions:
    """Calls a batch prediction, whose inputs are [..., input]."""
    values = np.empty((*inputs.shape[:-1], len(PredictionResult)))
    long_call(function, *arguments, *integers(PredictionResult), address(values))
    results = Predictions(zip(model.all_inputs, np.moveaxis(inputs, -1, 0), strict=False))
    results.update((key.name.lower(), values[..., i]) for i, key in enumerate(PredictionResult))
    results["extrapolated"] = results["extrapolated"] > 0
    results["status"] = results["status"].astype(np.int32)
    results.model = model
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
    """From a saved model, an exported blob, a built-in alloy or a material's JSON file.

    Immutable, so threads may share it. It can be pickled.
    """

    _destroy = c.isitl_model_destroy
    _shown = ("material", "inputs", "origin", "calibration_origin")
    _comparison: Array | None = None  # with its tracks, if `Tracks.calibrate` made it

    def __init__(self, path: PathLike, context: Context | None = None) -> None:
        context = context or default_context()
        self._own(create(c.isitl_model_load, context, encode(path)), context)

    @classmethod
    def from_material(
        cls,
        material: Material | PathLike,
        wavelength: Quantity = "1070nm",
        *,
        as_simulated: bool = False,
    ) -> "Model":
        """The model of any alloy, from its properties alone. It predicts a track on a machine that
        it knows nothing of, or with `as_simulated` what the fluid solver would give."""
        loaded = material if isinstance(material, Material) else Material(material)
        reference = Reference.SOLVER if as_simulated else Reference.NEW_LABORATORY
        made = create(c.isitl_model_from_material, loaded, quantity(wavelength, "m"), reference)
        return wrap(cls, made, loaded)

    @classmethod
    def from_blob(cls, blob: bytes | Array, context: Context | None = None) -> "Model":
        """Opens the bytes of `blob`, or of an exported .bin file."""
        context, array = context or default_context(), aligned(blob)
        return wrap(
            cls,
            create(c.isitl_model_open_blob, context, array.ctypes.data, len(array)),
            context,
            array,
        )

    def __reduce__(self) -> Any:
        return self.from_blob, (self.blob.tobytes(),), {"_comparison": self._comparison}

    def save(self, path: PathLike) -> None:
        """Writes it as HDF5."""
        call(c.isitl_model_save, self, encode(path))

    def export(self, path: PathLike, name: str | None = None) -> None:
        """For firmware: its blob as .bin, or a C array called `name` as .c."""
        call(c.isitl_model_export, self, encode(path), encode(name))

    @property
    def blob(self) -> Array:
        """The whole model as bytes, in a read-only view."""
        size = ctypes.c_size_t()
        return view(self, c.isitl_model_blob(self, ctypes.byref(size)), (size.value,), np.uint8)

    @overload
    def predict(self, /, **settings: Quantity) -> Pool: ...  # type: ignore[overload-overlap]
    @overload
    def predict(self, table: TableLike | None = None, /, **settings: ArrayLike) -> Predictions: ...
    @checks_itself
    def predict(
        self, table: TableLike | None = None, /, **settings: ArrayLike
    ) -> Pool | Predictions:
        """A `Pool` for single settings, and `Predictions` for many.

            model.predict(power=200, speed="800mm/s", spot="80um").depth
            model.predict(power=[150, 200], speed=[[0.6], [0.8]], spot="80um").depth  # broadcast
            model.predict(frame, spot="80um").to_pandas()

        A table is a path, a mapping of columns such as a DataFrame, or an array with a column for
        each of `inputs`. Keywords then give the settings that it lacks. In a loop, `Pool.predict`
        on one pool is quicker.
        """
        if table is None and all(
            isinstance(x, float | int | str) or not np.ndim(x) for x in settings.values()
        ):
            return Pool(self).predict(**settings)  # type: ignore[arg-type]
        return self.predict_sizes(table, level=None, **settings)

    def predict_sizes(
        self, table: TableLike | None = None, /, *, level: int | None = None, **settings: ArrayLike
    ) -> Predictions:
        """As `predict`, but always `Predictions`, and of any one of the `levels`, by its index. The
        default is the melt pool's, or with no solidus the coldest."""
        columns = {} if table is None else self._setting_columns(table, settings)
        if table is not None and columns is None:
            from .tables import SettingsTable  # which imports this module

            results = SettingsTable(self, table, **settings).predict(level)  # type: ignore[arg-type]
        else:
            inputs = self.input_array({**(columns or {}), **settings})
            count = inputs.shape[-1]
            rows = (address(inputs), inputs.size // count, count, self.pool_level(level))
            results = predict_rows(self, inputs, c.isitl_model_predict, self, *rows)
        results._index = row_labels(table, *settings.values(), count=results["status"].size)
        return results

    def _setting_columns(
        self, table: TableLike, others: Mapping[str, object]
    ) -> dict[str, Array] | None:
        """A table's columns as arrays of settings in SI, where that needs no reading of its cells.
        None for any other table, which is for `SettingsTable`."""
        if is_path(table):
            return None
        if not is_table(table):
            taken = {self.setting_index(name) for name in others}
            names = [name for i, name in enumerate(self.all_inputs) if i not in taken]
            array = np.asarray(table, np.float64)
            if array.ndim < 2 or not 1 <= array.shape[-1] <= len(names):
                raise ValueError(
                    f"an array of shape {array.shape} should have columns for {', '.join(names)}"
                )
            return dict(zip(names, np.moveaxis(array, -1, 0), strict=False))
        columns = columns_of(table)
        plain = all(
            name in self.all_inputs and name not in others and column.dtype.kind in "iuf"
            for name, column in columns.items()
        )
        from .tables import converted_columns  # which imports this module

        return columns if plain else converted_columns(self, columns, others)

    def plot_calibration(self, path: PathLike | None = None) -> Picture:
        """The tracks against the model, before calibration and after. A path ending in .png, .svg
        or .pdf saves it."""
        if self._comparison is None:
            raise ValueError("only the model that `calibrate` returns has its tracks to plot")
        return draw("calibration", path, address(self._comparison), len(self._comparison))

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
        """The names of the settings that a prediction takes, in order."""
        return tuple(s.name for s in self.settings[: c.isitl_model_input_count(self)])

    @cached_property
    def all_inputs(self) -> tuple[str, ...]:
        """`inputs`, and then the optional ones, which for a material is the preheat."""
        return tuple(s.name for s in self.settings[: c.isitl_model_full_input_count(self)])

    @checks_itself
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
            try:
                given[index] = (quantity if check_inputs else quantities)(
                    value, self.settings[index].unit
                )
            except TypeError as fault:
                raise TypeError(f"{name}: {fault}") from None
            if check_inputs or index >= len(self.all_inputs):
                for each in [given[index]] if check_inputs else np.unique(given[index]):
                    call(c.isitl_model_check_setting, self, index, each)
        full = len(self.all_inputs)
        count = full if full - 1 in given else len(self.inputs)
        values = {i: c.isitl_model_setting_default(self, i) for i in range(count)}
        if missing := [self.inputs[i] for i in values if i not in given and math.isnan(values[i])]:
            raise TypeError(f"the model also needs {', '.join(missing)}")
        return [given.get(index, default) for index, default in values.items()]

    def input_values(self, settings: Mapping[str, Quantity]) -> list[float]:
        """In the model's order, with any defaults. Every value is checked."""
        return self._inputs(settings, check_inputs=True)

    def input_array(self, settings: Mapping[str, ArrayLike]) -> Array:
        """The same for arrays, broadcast to [..., input]. Only the constants are checked."""
        values = self._inputs(settings, check_inputs=False)
        try:
            columns = np.broadcast_arrays(*values)
        except ValueError:
            shapes = ", ".join(f"{name} {np.shape(value)}" for name, value in settings.items())
            raise ValueError(f"the settings' shapes do not broadcast together: {shapes}") from None
        return np.ascontiguousarray(np.stack(columns, axis=-1), np.float64)

    @property
    def levels(self) -> list[float]:
        """The temperatures of its isotherms in kelvins, from the coldest."""
        return [c.isitl_model_level(self, i) for i in range(c.isitl_model_level_count(self))]

    @cached_property
    def melt_level(self) -> int:
        """The solidus among the levels, or -1."""
        return int(c.isitl_model_melt_level(self))

    @property
    def recipe(self) -> Recipe:
        """The recipe that it was trained by."""
        return Recipe(c.isitl_model_recipe(self))

    @property
    def reference(self) -> Reference:
        """What its predictions and intervals are for."""
        return Reference(c.isitl_model_reference(self))

    @property
    def has_free_surface(self) -> bool:
        """Whether it predicts the metal's surface, and so keyholes."""
        return bool(c.isitl_model_has_free_surface(self))

    @property
    def material(self) -> str:
        """The alloy's name, or an empty string."""
        return text(c.isitl_model_material(self))

    @property
    def origin(self) -> str:
        """Words about its training data."""
        return text(c.isitl_model_origin(self))

    @property
    def run_count(self) -> int:
        """How many runs it was trained on."""
        return int(c.isitl_model_run_count(self))

    @property
    def test_error(self) -> Sizes:
        """Mean relative errors on runs that were held out, or NaN."""
        errors = _Three()
        c.isitl_model_test_error(self, errors)
        return Sizes(*errors)

    @property
    def calibration_origin(self) -> str:
        """Words about the tracks that it was calibrated on, or an empty string."""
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
        """The share of the training pools' volume that their images got wrong."""
        return float(c.isitl_model_misrepresented(self))

    @property
    def pool_memory(self) -> int:
        """The bytes that one pool takes."""
        return int(c.isitl_pool_memory(self))
