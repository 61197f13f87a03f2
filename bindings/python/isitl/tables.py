"""Tables, and files of any kind."""

import ctypes
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ._c import (
    Array,
    Error,
    Handle,
    PathLike,
    Quantity,
    address,
    c,
    call,
    create,
    doubles,
    encode,
    long_call,
    quantity,
    text,
    view,
    wrap,
    written_text,
)
from ._checks import checked
from ._declarations import FileKind, Region, TableKind
from .columns import TableLike, row_labels, table_path
from .context import Context, default_context
from .dataset import Dataset, Imager
from .field import Field
from .model import Model, Predictions, predict_rows
from .pool import Pool
from .reader import Reader

if TYPE_CHECKING:
    from .frames import Frames


@checked
def identify(path: PathLike) -> FileKind:
    """What kind of file it is, by its contents."""
    kind = ctypes.c_int32()
    call(c.isitl_file_identify, encode(path), ctypes.byref(kind))
    return FileKind(kind.value)


@checked
def replace_file(path: PathLike, data: bytes) -> None:
    """Whole or not at all."""
    call(c.isitl_file_replace, encode(path), data, len(data))


@checked
def check_setting(name: str, value: float) -> None:
    """Refuses a value that a setting of this name cannot have."""
    call(c.isitl_setting_check, encode(name), value)


def given_settings(settings: Mapping[str, Quantity] | None) -> tuple[Any, int]:
    """As the library's readers of tables take settings that have no column."""
    texts = [
        encode(f"{name}={value if isinstance(value, str) else float(value)}")
        for name, value in (settings or {}).items()
    ]
    return (ctypes.c_char_p * len(texts))(*texts), len(texts)


class Column(NamedTuple):
    """`meaning` is the quantity that it holds, such as "depth", or is empty."""

    name: str
    unit: str
    meaning: str


class Table(Handle):
    """Its header has a column named `key`, or with no key is that of any table that we read."""

    _destroy = c.isitl_table_destroy

    def __init__(
        self, path: TableLike, key: str | None = None, context: Context | None = None
    ) -> None:
        context = context or default_context()
        with table_path(path) as file:
            if key is None:
                self._own(create(c.isitl_table_inspect, context, file), context)
            else:
                self._own(create(c.isitl_table_load, context, file, encode(key)), context)

    @property
    def kind(self) -> TableKind:
        """What the table is for, by its columns."""
        return TableKind(c.isitl_table_identify(self))

    @property
    def columns(self) -> list[Column]:
        """Each column's heading, unit and meaning."""
        getters = (
            c.isitl_table_column_name,
            c.isitl_table_column_unit,
            c.isitl_table_column_meaning,
        )
        count = c.isitl_table_column_count(self)
        return [Column(*(text(get(self, i)) for get in getters)) for i in range(count)]

    def __len__(self) -> int:
        return int(c.isitl_table_row_count(self))

    def column(self, name: str, unit: str = "") -> Array:
        """Converted to `unit`, which is SI."""
        column, symbol, values = (
            c.isitl_table_find(self, encode(name)),
            encode(unit),
            np.empty(len(self)),
        )
        if column < 0:
            raise KeyError(name)
        start = values.ctypes.data
        for row in range(len(values)):
            call(c.isitl_table_number, self, row, column, symbol, start + 8 * row)
        return values


class SettingsTable(Handle):
    """The rows of `isitl predict --table`. Keywords give settings that have no column.

    Each row is a dictionary for `Model.predict`. One that the model cannot answer for raises
    `DataError` when it is asked for, and the others stay usable.
    """

    _destroy = c.isitl_settings_table_destroy

    def __init__(self, model: Model | PathLike, path: TableLike, /, **settings: Quantity) -> None:
        self.model = model if isinstance(model, Model) else Model(model)
        given = given_settings(settings)
        with table_path(path) as file:
            self._own(create(c.isitl_settings_table_load, self.model, file, *given), self.model)
        self._index = row_labels(path, count=len(self))

    def __len__(self) -> int:
        return int(c.isitl_settings_table_row_count(self))

    @property
    def inputs(self) -> tuple[str, ...]:
        """The model's inputs, with its optional ones if the table gives them."""
        return self.model.all_inputs[: c.isitl_settings_table_input_count(self)]

    def __getitem__(self, row: int) -> dict[str, float]:
        inputs = doubles([0] * len(self.inputs))
        call(c.isitl_settings_table_row, self, range(len(self))[row], inputs, len(inputs))
        return dict(zip(self.inputs, inputs, strict=True))

    def predict(self, level: int | None = None) -> Predictions:
        """Every row, as `Model.predict_sizes` gives them."""
        inputs = np.empty((len(self), len(self.inputs)))
        start, count = inputs.ctypes.data, len(self.inputs)
        for row in range(len(inputs)):  # a refused row has NaN for what cannot be read
            c.isitl_settings_table_row(self._pointer, row, start + 8 * count * row, count, None)
        level = self.model.pool_level(level)
        results = predict_rows(self.model, inputs, c.isitl_settings_table_predict, self, level)
        results._index = self._index
        return results

    def save(self, path: PathLike) -> None:
        """Predicts every row, and writes the CSV of `isitl predict --table`."""
        long_call(c.isitl_settings_table_save, self, encode(path))

    def csv(self) -> str:
        """The same as text."""
        return written_text(c.isitl_settings_table_write, self)


def converted_columns(
    model: Model, columns: Mapping[str, Array], settings: Mapping[str, Any]
) -> dict[str, Array] | None:
    """A long table of finite numbers as the model's inputs in SI, without writing it all as text.

    The library reads the first rows, and the conversion must give what it does. None otherwise.
    """
    count = len(next(iter(columns.values())))
    if count < 1000 or not all(
        column.dtype.kind in "iuf" and np.isfinite(column).all() for column in columns.values()
    ):
        return None
    head = {heading: column[:8] for heading, column in columns.items()}
    rows, found = SettingsTable(model, head, **settings), {}
    taken = {model.setting_index(name) for name in settings}
    try:
        for (_, symbol, meaning), column in zip(Table(head).columns, columns.values(), strict=True):
            if meaning == "alloy":  # which selects rows
                return None
            index = c.isitl_model_find_setting(model, encode(meaning)) if meaning else -1
            if index >= 0 and index not in taken:
                name, unit, *_ = model.settings[index]
                zero, one = (quantity(f"{number} {symbol}", unit) for number in (0, 1))
                found[name] = zero + (one - zero) * column.astype(np.float64)
        read = [list(rows[row].values()) for row in range(8)]
        ours = model.input_array(
            {name: column[:8] for name, column in found.items()} | {**settings}
        )
    except (Error, TypeError, ValueError, IndexError):
        return None
    # A column that is not found here might be a constant of the model, which every row must match.
    whole = len(found) == len(columns) or len(model.settings) == len(model.all_inputs)
    same = ours.shape == np.shape(read) and np.allclose(ours, read, rtol=1e-12, atol=0)
    return found if whole and same else None


class PointTable(Handle):
    """The points of `isitl predict --at`: a table with the columns x, y and z."""

    _destroy = c.isitl_point_table_destroy

    def __init__(self, path: TableLike, context: Context | None = None) -> None:
        context = context or default_context()
        with table_path(path) as file:
            self._own(create(c.isitl_point_table_load, context, file), context)

    def __len__(self) -> int:
        return int(c.isitl_point_table_count(self))

    @property
    def points(self) -> Array:
        """[count, 3], in metres."""
        return view(self, c.isitl_point_table_points(self), (len(self), 3), np.float64)

    def predict(self, pool: Pool) -> tuple[Array, Array]:
        """The temperatures, and the names of their regions."""
        temperatures, regions = np.empty(len(self)), np.empty(len(self), np.uint8)
        call(c.isitl_point_table_predict, self, pool, address(temperatures), address(regions))
        names = np.array([text(c.isitl_region_name(region)) for region in Region])
        return temperatures, names[regions]

    def save(self, pool: Pool, path: PathLike) -> None:
        """Writes the CSV of `isitl predict --at`."""
        call(c.isitl_point_table_save, self, pool, encode(path))

    def csv(self, pool: Pool) -> str:
        """The same as text."""
        return written_text(c.isitl_point_table_write, self, pool)


class Runs(Handle):
    """A table with a row for each snapshot. Other keywords give settings that have no column."""

    _destroy = c.isitl_runs_destroy

    def __init__(
        self,
        path: TableLike,
        context: Context | None = None,
        reader: Reader | None = None,
        **settings: Quantity,
    ) -> None:
        context = context or default_context()
        with table_path(path, of_files=True) as file:
            if settings:
                made = create(c.isitl_runs_load_with, context, file, *given_settings(settings))
            else:
                made = create(c.isitl_runs_load, context, file)
        self._own(made, context, reader)
        c.isitl_runs_set_reader(self, reader)

    def __len__(self) -> int:
        return int(c.isitl_runs_count(self))

    @property
    def files(self) -> list[str]:
        """The path of each row's field."""
        return [text(c.isitl_runs_file(self, row)) for row in range(len(self))]

    @property
    def settings(self) -> list[str]:
        """The names of its settings."""
        count = c.isitl_runs_setting_count(self)
        return [text(c.isitl_runs_setting_name(self, i)) for i in range(count)]

    def select(self, inputs: Sequence[str] | Model) -> "Runs":
        """Keeps these settings or a model's, and those that are constant."""
        if isinstance(inputs, Model):
            call(c.isitl_runs_select_for, self, inputs)
        else:
            names = (ctypes.c_char_p * len(inputs))(*map(encode, inputs))
            call(c.isitl_runs_select, self, names, len(names))
        return self

    def field(self, row: int) -> Field:
        """Reads a row's field, placed as the row says."""
        return wrap(Field, create(c.isitl_runs_field, self, row), self)

    def survey(self, imager: Imager) -> "Runs":
        """Shows every field to the imager."""
        long_call(c.isitl_runs_survey, self, imager)
        return self

    def image(self, imager: Imager) -> Dataset:
        """Images every field, with its settings."""
        return wrap(Dataset, create(c.isitl_runs_image, self, imager, by=long_call), imager)

    def add_to(self, frames: "Frames", solidus: float = 0) -> "Frames":
        """Each row as a thermal image with its depth maps."""
        long_call(c.isitl_runs_frames, self, solidus, frames)
        return frames


@checked
def match_tracks(frames: "Frames", path: TableLike, /, **settings: Quantity) -> Array:
    """`Frames.match_tracks` for a table that has no column for the `power` or the `speed`."""
    depths = np.empty(len(frames))
    given = given_settings(settings)
    with table_path(path) as file:
        call(c.isitl_frames_match_tracks_with, frames, file, *given, depths.ctypes.data)
    return depths
