"""The C library, and what every wrapper needs to call it."""

import collections
import contextlib
import ctypes
import enum
import importlib
import logging
import os
import re
import shutil
import signal
import sys
import tempfile
import threading
import warnings
import weakref
from collections.abc import Callable, Iterable, Sized
from pathlib import Path
from typing import Any, ClassVar, NoReturn, TypeVar

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ._checks import Checked
from ._declarations import FUNCTIONS, NoteKind, Scalar, Status

Array = NDArray[Any]
PathLike = str | os.PathLike[str]
Quantity = float | str
Member = TypeVar("Member", bound=enum.Enum)

# How a table in memory is named while the library reads it.
TABLE_FOLDER, TABLE_NAME = "isitl-table-", "table in memory"


def load_library(name: str, functions: dict[str, list[type | None]]) -> ctypes.CDLL:
    library = ctypes.CDLL(str(Path(__file__).with_name(name)))
    for function, (result, *arguments) in functions.items():
        getattr(library, function).restype = result
        getattr(library, function).argtypes = arguments
    return library


# A process loads one Expat by that name. Python's own may be newer than the system's, as conda's
# is, and then works with no other. So it goes first.
with contextlib.suppress(ImportError):
    importlib.import_module("pyexpat")
c = load_library("libisitl.so", FUNCTIONS)

SCALARS = {np.dtype(scalar.name.lower()): int(scalar) for scalar in Scalar}


class Error(Exception):
    """A failure of the library, whose message names the cause and the fix."""

    status: Status


class DataError(Error, ValueError):
    """An argument, a field or a file's contents cannot be used."""


class RangeError(DataError):
    """The input is far outside what the model was trained on."""


class FileError(Error, OSError):
    """A file cannot be read or written."""


class OutOfMemoryError(Error, MemoryError):
    """The library could not allocate memory."""


class DataWarning(UserWarning):
    """Something about the input was assumed, left out or overridden."""


_KINDS: dict[int, type[Error]] = {
    **dict.fromkeys((Status.ARGUMENT, Status.DATA, Status.CLIPPED, Status.FORMAT), DataError),
    Status.RANGE: RangeError,
    Status.FILE: FileError,
    Status.MEMORY: OutOfMemoryError,
}


class _Thread(threading.local):
    """`pending` is an exception from a callback, on its way through the library."""

    def __init__(self) -> None:
        self.error = ctypes.create_string_buffer(1024)
        self.address = ctypes.addressof(self.error)
        self.pending: BaseException | None = None


thread = _Thread()

# The library's notes wait here until its call returns, since a warning may be turned into an
# exception, which cannot pass through C.
notes: collections.deque[tuple[int, str]] = collections.deque()


def message(value: bytes | None) -> str:
    """The library's words. Those about a table in memory lose its temporary path, and number its
    rows as Python does."""
    words = text(value)
    if TABLE_FOLDER not in words:
        return words
    folder = re.escape(str(Path(tempfile.gettempdir(), TABLE_FOLDER)))
    words = re.sub(rf"{folder}\w+/", "the ", words)
    return re.sub(
        r"\brows? \d+(?:(?:,| and| to) \d+\b(?! \w))*",
        lambda rows: re.sub(r"\d+", lambda n: str(int(n[0]) - 2), rows[0]) + " (counted from 0)",
        words,
    )


def deliver_notes() -> None:
    """Warnings go to `warnings`, at the caller's line. How an input was read goes to `logging`."""
    waiting = []
    with contextlib.suppress(IndexError):
        while True:
            waiting.append(notes.popleft())
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    for kind, words in waiting:
        if kind == NoteKind.WARNING:
            warnings.warn(words, DataWarning, stacklevel=level)
        else:
            logging.getLogger("isitl").info("%s", words)


def raise_pending() -> None:
    pending, thread.pending = thread.pending, None
    if pending:
        raise pending


def fail(status: int) -> NoReturn:
    deliver_notes()
    raise_pending()
    error = _KINDS.get(status, Error)(message(thread.error.value or c.isitl_status_text(status)))
    error.status = Status(status)
    raise error


def call(function: Callable[..., int], *arguments: object) -> None:
    """For a function that returns a status and takes an error last."""
    if status := function(*arguments, thread.address):
        fail(status)
    if notes:
        deliver_notes()


def _interrupt(*_: object) -> None:
    thread.pending = KeyboardInterrupt()


def long_call(function: Callable[..., int], *arguments: object) -> None:
    """The same for one that reports progress. Python would raise Ctrl-C as the callback starts,
    where nothing can catch it, so it is held until the library has returned."""
    usual = signal.getsignal(signal.SIGINT) is signal.default_int_handler
    guarded = usual and threading.current_thread() is threading.main_thread()
    if guarded:
        signal.signal(signal.SIGINT, _interrupt)
    try:
        call(function, *arguments)
    finally:
        if guarded:
            signal.signal(signal.SIGINT, signal.default_int_handler)
    raise_pending()


def create(function: Callable[..., int], *arguments: object, by: Callable[..., None] = call) -> int:
    """For a function that gives a new handle."""
    made = ctypes.c_void_p()
    by(function, *arguments, ctypes.byref(made))
    return made.value or 0


class Handle(Checked):
    """Owns a C handle. What it borrows is held apart from it, because the garbage collector ends
    the objects of a cycle in no order."""

    _borrowed: ClassVar[dict[int, tuple[object, ...]]] = {}
    _destroy: ClassVar[Any]
    _shown: ClassVar[tuple[str, ...]] = ()  # the properties that `repr` gives
    _as_parameter_: Any = None

    def _own(self, pointer: int, *borrowed: object) -> None:
        self._as_parameter_ = self._pointer = pointer
        self._borrowed[pointer] = borrowed

    def __del__(self, exiting: Callable[[], bool] = sys.is_finalizing) -> None:
        if not exiting() and self._as_parameter_ in self._borrowed:
            self._destroy(self._pointer)
            del self._borrowed[self._pointer]

    def __repr__(self) -> str:
        count = [f"len={len(self)}"] if isinstance(self, Sized) else []
        shown = [f"{name}={getattr(self, name)!r}" for name in self._shown]
        return f"<{' '.join([type(self).__name__, *count, *shown])}>"

    def __reduce__(self) -> Any:
        raise TypeError(f"a {type(self).__name__} cannot be copied or pickled")


Wrapper = TypeVar("Wrapper", bound=Handle)


def wrap(kind: type[Wrapper], pointer: int, *borrowed: object) -> Wrapper:
    handle = kind.__new__(kind)
    handle._own(pointer, *borrowed)
    return handle


def saved_bytes(save: Callable[[Path], object]) -> bytes:
    """The HDF5 file that a handle's `save` writes, for pickling."""
    with tempfile.TemporaryDirectory() as folder:
        save(Path(folder, "saved.h5"))
        return Path(folder, "saved.h5").read_bytes()


def load_bytes(load: Callable[[Path], Wrapper], data: bytes) -> Wrapper:
    """The reverse. The file lasts as long as the handle, which may read it later."""
    folder = tempfile.mkdtemp()
    Path(folder, "saved.h5").write_bytes(data)
    handle = load(Path(folder, "saved.h5"))
    weakref.finalize(handle, _remove_own_folder, folder, os.getpid())
    return handle


def _remove_own_folder(folder: str, process: int) -> None:
    if process == os.getpid():  # and not a fork of it
        shutil.rmtree(folder, ignore_errors=True)


def address(array: Array | None) -> int | None:
    """Good for as long as the caller holds the array."""
    if array is None:
        return None
    try:
        return ctypes.addressof(ctypes.c_char.from_buffer(array))  # type: ignore[arg-type]
    except (TypeError, ValueError):  # read-only, strided or empty; this way is slower
        return array.ctypes.data


def dense(values: ArrayLike, *shape: int, dtype: DTypeLike = np.float64) -> Array:
    """Copies only if it must. -1 in `shape` is any length."""
    array = np.ascontiguousarray(values, dtype)
    if array.ndim != len(shape) or any(
        n not in (-1, m) for n, m in zip(shape, array.shape, strict=True)
    ):
        raise ValueError(f"an array of shape {array.shape} should be {shape}, where -1 is any")
    return array


def point_rows(points: ArrayLike) -> tuple[Array, tuple[int, ...]]:
    """Points of shape (..., 3) as rows, and their leading shape. It copies only if it must."""
    array = floating(points)
    if array.shape[-1:] != (3,):
        raise ValueError(f"points of shape {array.shape} should be (..., 3)")
    return array if array.ndim == 2 else array.reshape(-1, 3), array.shape[:-1]


def floating(values: ArrayLike) -> Array:
    """Float32 and float64 stay as they are, with any strides."""
    array = np.asarray(values)
    return array if SCALARS.get(array.dtype, 9) <= Scalar.FLOAT64 else array.astype(np.float64)


def doubles(values: Iterable[float], count: int | None = None) -> Any:
    items = tuple(values)
    if count is not None and len(items) != count:
        raise ValueError(f"{items} should have {count} numbers")
    return (ctypes.c_double * len(items))(*items)


def integers(values: Iterable[int]) -> tuple[Any, int]:
    """An array and its length, as a call takes its list of wanted results."""
    items = tuple(values)
    return (ctypes.c_int32 * len(items))(*items), len(items)


def written_text(function: Callable[..., int], *arguments: object) -> str:
    """What a function writes to its `isitl_write_fn`."""
    pieces = []

    def write(_user: int, piece: int, size: int) -> int:
        pieces.append(ctypes.string_at(piece, size))
        return 0

    write_fn = ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_size_t)
    long_call(function, *arguments, write_fn(write), None)
    return text(b"".join(pieces))


def view(owner: Handle, pointer: int, shape: tuple[int, ...], dtype: DTypeLike) -> Array:
    """A read-only array on a handle's own memory, which keeps the handle alive."""
    memory: Any = (ctypes.c_char * (int(np.prod(shape)) * np.dtype(dtype).itemsize)).from_address(
        pointer
    )
    memory.owner = owner
    array = np.frombuffer(memory, dtype).reshape(shape)
    array.flags.writeable = False
    return array


def text(value: bytes | None) -> str:
    return (value or b"").decode(errors="replace")


def encode(value: PathLike | None) -> bytes | None:
    encoded = None if value is None else os.fsencode(value)
    if encoded and b"\0" in encoded:
        raise ValueError(f"{value!r} has a null character")
    return encoded


def member(kind: type[Member], value: Member | str) -> Member:
    """An enumeration's member, which may be given by its name."""
    try:
        return kind[value.upper()] if isinstance(value, str) else kind(value)
    except KeyError:
        names = ", ".join(name.lower() for name in kind.__members__)
        raise ValueError(f"{value!r} is not one of {names}") from None


def quantity(value: Quantity, unit: str) -> float:
    """A number in SI as it is, or text such as "800mm/s" converted to `unit`."""
    if not isinstance(value, str):
        if isinstance(value, float | int) or (np.ndim(value) == 0 and hasattr(value, "__float__")):
            return value
        raise TypeError(f"a {type(value).__name__} was given for one number, or text with its unit")
    result = ctypes.c_double()
    call(c.isitl_quantity_parse, encode(value), encode(unit), ctypes.byref(result))
    return result.value


def quantities(values: ArrayLike, unit: str) -> Array:
    """The same for an array of either."""
    array = np.asarray(values)
    if array.dtype.kind in "biuf":
        return array.astype(np.float64, copy=False)
    if array.dtype.kind not in "OU":
        raise TypeError(f"an array of {array.dtype} was given for real numbers")
    numbers = [quantity(value, unit) for value in array.ravel().tolist()]
    return np.array(numbers, np.float64).reshape(array.shape)
