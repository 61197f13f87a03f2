"""Threads, backend and progress."""

import ctypes
import functools
import itertools
from collections.abc import Callable

from ._c import Handle, c, call, create, encode, message, notes, text, thread

Progress = Callable[[str, float], object]
Monitor = Callable[[str, int, float], object]
_MONITOR = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_int32, ctypes.c_double)
_PROGRESS = ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_double)


def _keep_note(_: int, kind: int, words: bytes) -> None:
    notes.append((kind, message(words)))


_KEEP_NOTE = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_int32, ctypes.c_char_p)(_keep_note)


class _BackendHead(ctypes.Structure):
    _fields_ = [("size", ctypes.c_uint32), ("version", ctypes.c_uint32), ("name", ctypes.c_char_p)]


def backends() -> list[str]:
    """The names of the backends that this CPU runs. The first is the default."""
    vectors = itertools.takewhile(bool, map(c.isitl_backend_simd, itertools.count()))
    pointers = [*vectors, c.isitl_backend_openblas(), c.isitl_backend_reference()]
    return [text(_BackendHead.from_address(pointer).name) for pointer in pointers]


def _forward(callback: Callable[..., object] | None, _: int, stage: bytes, *values: float) -> bool:
    """An exception cannot pass through C, so it waits, and the next report cancels the call."""
    try:
        if callback and not thread.pending:
            callback(text(stage), *values)
    except BaseException as exception:
        thread.pending = exception
    return thread.pending is not None


class Context(Handle):
    """`threads` of 0 is every core. `progress(stage, fraction)` may raise to cancel a long call.
    `monitor(stage, step, loss)` follows each step of training."""

    _destroy = c.isitl_context_destroy

    def __init__(
        self,
        threads: int = 0,
        backend: str | None = None,
        progress: Progress | None = None,
        monitor: Monitor | None = None,
    ) -> None:
        report = _PROGRESS(functools.partial(_forward, progress))
        watch = _MONITOR(functools.partial(_forward, monitor)) if monitor else None
        self._own(create(c.isitl_context_create), report, watch)
        c.isitl_context_set_progress(self, report, None)
        c.isitl_context_set_monitor(self, watch, None)
        c.isitl_context_set_notes(self, _KEEP_NOTE, None)
        call(c.isitl_context_set_threads, self, threads)
        call(c.isitl_context_choose_backend, self, encode(backend or "simd"))

    @property
    def threads(self) -> int:
        """How many threads its calls use."""
        return int(c.isitl_context_threads(self))


@functools.cache
def default_context() -> Context:
    """What every call uses unless it is given another: all the cores, and no progress."""
    return Context()
