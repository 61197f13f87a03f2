"""Tables in memory: those that users pass in, and the columns of results."""

import contextlib
import csv
import html
import os
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike

from ._c import TABLE_FOLDER, TABLE_NAME, Array, PathLike, c, create, encode, text
from .context import default_context

if TYPE_CHECKING:
    import pandas


@runtime_checkable
class ColumnMapping(Protocol):
    """What gives a column for a heading: a dictionary, a DataFrame of pandas or Polars, an Arrow
    table or a structured array. Headings are read as a file's are, units included."""

    def __getitem__(self, heading: str, /) -> ArrayLike: ...


TableLike = PathLike | ColumnMapping


class Columns(dict[str, Array]):
    """Results as arrays of one shape, by name. Each is also an attribute, as in `result.depth`.

    `pandas.DataFrame(result)` takes them as they are if they have one dimension.
    """

    _index: object = None  # the row labels of the pandas object that they were computed for

    def __getattr__(self, name: str) -> Array:
        if name not in self:
            raise AttributeError(f"there is no {name}; the results are {', '.join(self)}")
        return self[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self]

    def _flat(self) -> dict[str, Array]:
        return dict(zip(self, map(np.ravel, np.broadcast_arrays(*self.values())), strict=True))

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each element. It keeps the index of a DataFrame or Series that was passed."""
        import pandas

        return pandas.DataFrame(self._flat(), index=self._index)

    def _first_rows(self) -> tuple[str, list[list[str]]]:
        shape = np.broadcast_shapes(*map(np.shape, self.values()))
        cells = [
            [name, *(_cell(x) for x in np.broadcast_to(values, shape).flat[:5])]
            for name, values in self.items()
        ]
        return f"{type(self).__name__} of shape {shape}", cells

    def __repr__(self) -> str:
        title, cells = self._first_rows()
        width = max(map(len, self), default=0)
        lines = (f"  {name:{width}}" + "".join(f" {x:>11}" for x in row) for name, *row in cells)
        return "\n".join([f"{title}, which start:", *lines])

    def _repr_html_(self) -> str:
        title, cells = self._first_rows()
        rows = (
            "".join(f"<{tag}>{html.escape(x)}</{tag}>" for x in row)
            for i, row in enumerate(zip(*cells, strict=True))
            for tag in ["td" if i else "th"]
        )
        return f"<p>{title}, which start:</p><table><tr>{'</tr><tr>'.join(rows)}</tr></table>"


def _cell(value: object) -> str:
    return f"{value:.5g}" if isinstance(value, float) else str(getattr(value, "name", value))


def is_path(table: object) -> bool:
    return isinstance(table, str | bytes | os.PathLike)


def is_table(value: object) -> bool:
    """Whether it is a path or has named columns, and so is no plain array."""
    return is_path(value) or _headings(value) is not None


def _headings(table: Any) -> list[Any] | None:
    lists = (
        table.keys() if isinstance(table, Mapping) else None,
        getattr(getattr(table, "dtype", None), "names", None),
        *(getattr(table, name, None) for name in ("column_names", "columns")),
    )
    return next((list(names) for names in lists if names is not None), None)


def row_labels(*sources: object, count: int) -> object:
    """The index of the first pandas object among them that has this many rows, or None."""
    indexes = (getattr(source, "index", None) for source in sources)
    return next((i for i in indexes if getattr(i, "shape", None) == (count,)), None)


def columns_of(table: Any) -> dict[str, Array]:
    """Each as one dimension of the same length. A single value stands for a whole column."""
    named = [n for n in getattr(getattr(table, "index", None), "names", ()) if n is not None]
    if named and hasattr(table, "columns"):
        table = table.reset_index([name for name in named if name not in table.columns])
    headings = _headings(table)
    if not headings:
        raise TypeError(
            f"a table is a path, or has named columns as a dictionary or a DataFrame does; this "
            f"{type(table).__name__} has none"
        )
    if len(set(map(str, headings))) < len(headings):
        raise ValueError("two of the table's columns have the same heading: rename one")
    arrays = {str(heading): np.asarray(table[heading]) for heading in headings}
    shapes = {array.shape for array in arrays.values()} - {()} or {(1,)}
    if len(shapes) > 1 or len(shape := shapes.pop()) > 1:
        found = ", ".join(f"{name} {array.shape}" for name, array in arrays.items())
        raise ValueError(f"a table's columns should be lists of one length, but are {found}")
    return {name: np.broadcast_to(array, shape) for name, array in arrays.items()}


def _texts(column: Array) -> list[str]:
    """A blank is written as NaN, since a row of empty cells would be passed over."""
    if column.dtype == np.float64 or column.dtype.kind in "iu":
        return list(map(repr, column.tolist()))
    values = (x.decode() if isinstance(x, bytes) else str(x) for x in column)
    return ["NaN" if x.strip() in ("", "None", "<NA>", "NaT") else x for x in values]


def _write(path: Path, columns: Mapping[str, list[str]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(columns)
        writer.writerows(zip(*columns.values(), strict=True))


def _anchor_files(path: Path, columns: dict[str, list[str]]) -> None:
    """A table's files are relative to its own folder, and so here to the working folder."""
    _write(path, {heading: [] for heading in columns})
    header = create(c.isitl_table_inspect, default_context(), encode(path))
    meanings = [text(c.isitl_table_column_meaning(header, i)) for i in range(len(columns))]
    c.isitl_table_destroy(header)
    for cells, meaning in zip(columns.values(), meanings, strict=True):
        if meaning == "file":
            cells[:] = [str(Path(cell).absolute()) for cell in cells]


@contextlib.contextmanager
def table_path(table: TableLike | None, of_files: bool = False) -> Iterator[bytes | None]:
    """A path to give the library, which lasts for the block. Columns in memory are written to a
    temporary file, so that one reader, with one vocabulary, serves both."""
    if table is None or isinstance(table, str | bytes | os.PathLike):
        yield encode(table)
        return
    columns = {heading: _texts(column) for heading, column in columns_of(table).items()}
    with tempfile.TemporaryDirectory(prefix=TABLE_FOLDER) as folder:
        path = Path(folder, TABLE_NAME)
        if of_files:
            _anchor_files(path, columns)
        _write(path, columns)
        yield encode(path)
