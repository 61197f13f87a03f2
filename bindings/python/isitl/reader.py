"""Reading fields from other programs' files."""

import ctypes
from typing import NamedTuple

from ._c import Handle, PathLike, c, call, create, doubles, encode, member, text, wrap
from ._declarations import Centring, ReaderOption
from .context import Context, default_context
from .field import Field


class Reader(Handle):
    """What a file does not say of itself. The options are those of `ReaderOption`, as in
    Reader(length_unit="mm", temperature_array="T", up="-y")."""

    _destroy = c.isitl_reader_destroy

    def __init__(self, context: Context | None = None, **options: str | None) -> None:
        context = context or default_context()
        self._own(create(c.isitl_reader_create, context), context)
        for name, value in options.items():
            call(c.isitl_reader_set, self, member(ReaderOption, name), encode(value))

    def field(self, path: PathLike) -> Field:
        """Reads a file."""
        return wrap(Field, create(c.isitl_reader_field, self, encode(path)), self)

    def assumed(self, unit: ReaderOption | str) -> bool:
        """Whether some file so far had no such unit, so that SI was taken."""
        return bool(c.isitl_reader_assumed(self, member(ReaderOption, unit)))


class StoredArray(NamedTuple):
    """One array of a file, with the range of its values."""

    name: str
    centring: Centring
    components: int
    low: float
    high: float


class Contents(Handle):
    """What a file of points or cells holds, in its own units."""

    _destroy = c.isitl_contents_destroy
    _shown = ("format", "points", "cells")

    def __init__(self, path: PathLike, context: Context | None = None) -> None:
        context = context or default_context()
        self._own(create(c.isitl_contents_load, context, encode(path)), context)
        counts = (ctypes.c_int64 * 2)()
        c.isitl_contents_counts(self, counts)
        self.points, self.cells = int(counts[0]), int(counts[1])
        self.format = text(c.isitl_contents_format(self))
        self.arrays = [self._array(i) for i in range(c.isitl_contents_array_count(self))]

    def _array(self, index: int) -> StoredArray:
        limits = doubles((0, 0))
        return StoredArray(
            text(c.isitl_contents_array_name(self, index)),
            Centring(c.isitl_contents_array_centring(self, index)),
            c.isitl_contents_array_range(self, index, limits),
            *limits,
        )
