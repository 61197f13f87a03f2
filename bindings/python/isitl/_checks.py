"""Checks the arguments of public calls against their annotations.

ctypes would report a wrong type in its own terms, cut a large integer short, and take a wrong
handle for an address. Each class and function of the package is therefore wrapped by this module.
"""

import collections.abc
import ctypes
import enum
import functools
import inspect
import mmap
import numbers
import os
import sys
import types
import typing
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

import numpy as np
from numpy.typing import ArrayLike

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
Function = TypeVar("Function", bound=Callable[..., object])

_UNIONS = (typing.Union, types.UnionType)
_ARRAY_KINDS = set(typing.get_args(getattr(ArrayLike, "__value__", ArrayLike)))


def _is_number(value: object, kind: type) -> bool:
    scalar = value[()] if isinstance(value, np.ndarray) and not value.ndim else value
    return isinstance(scalar, kind)


def _items_fit(value: Any, origin: type, parts: tuple[Any, ...]) -> bool:
    """Any collection but text will do for a sequence. An iterator cannot be looked into."""
    if issubclass(origin, collections.abc.Mapping):
        return hasattr(value, "items") and all(
            _fits(key, parts[0]) and _fits(item, parts[1]) for key, item in value.items()
        )
    if isinstance(value, str | bytes) or not np.iterable(value):
        return False
    if not isinstance(value, collections.abc.Collection):
        return origin is collections.abc.Iterable
    if origin is tuple and parts[-1] is not ...:
        return len(value) == len(parts) and all(map(_fits, value, parts))
    return all(_fits(item, parts[0]) for item in value)


def _fits(value: Any, hint: Any) -> bool:
    origin, parts = typing.get_origin(hint) or hint, typing.get_args(hint)
    if hint is ArrayLike or hint in _ARRAY_KINDS - {str, bytes, int, float, bool}:
        return (
            isinstance(value, numbers.Number) or np.iterable(value) or hasattr(value, "__array__")
        )
    if origin in _UNIONS:
        return any(_fits(value, part) for part in parts)
    if hint is float:
        return _is_number(value, numbers.Real)
    if hint is bool:
        return isinstance(value, numbers.Integral | np.bool_)
    if hint is int or (isinstance(hint, type) and issubclass(hint, enum.Enum)):
        return _is_number(value, numbers.Integral)
    if hint is bytes:
        return isinstance(value, bytes | bytearray | memoryview | mmap.mmap)
    if origin is os.PathLike:
        return isinstance(value, bytes | os.PathLike)
    if hint is Any or not isinstance(origin, type):
        return True
    if parts and issubclass(origin, collections.abc.Iterable) and origin is not np.ndarray:
        return _items_fit(value, origin, parts)
    return isinstance(value, origin)


def _describe(hint: Any) -> str:
    origin, parts = typing.get_origin(hint) or hint, typing.get_args(hint)
    if hint is ArrayLike or hint in _ARRAY_KINDS - {str, bytes, int, float, bool}:
        return "an array"
    if origin in _UNIONS:
        return " or ".join(dict.fromkeys(map(_describe, parts)))
    if origin is tuple and parts[-1] is not ...:
        return f"{len(parts)} values"
    if origin in (collections.abc.Sequence, collections.abc.Iterable):
        return f"a list, each item {_describe(parts[0])}"
    words = {float: "a number", int: "an integer", str: "text", bytes: "bytes", type(None): "None"}
    name = getattr(origin, "__name__", str(origin))
    return {**words, os.PathLike: "a path"}.get(
        origin, f"{'an' if name[0] in 'AEIO' else 'a'} {name}"
    )


def _check(call: str, name: str, value: Any, hint: Any) -> None:
    if not _fits(value, hint):
        shown = repr(value) if len(repr(value)) < 40 else f"this {type(value).__name__}"
        raise TypeError(f"{call}: {name} should be {_describe(hint)}, not {shown}")
    kinds = typing.get_args(hint) or (hint,)
    if int in kinds and float not in kinds and isinstance(value, numbers.Integral):
        limit = 2**64 if name == "seed" else 2**31
        if not -limit <= int(value) < limit:
            raise ValueError(f"{call}: {name} is out of range, at {value}")


def checked(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """The function, raising TypeError for an argument that does not fit its annotation."""
    call = function.__qualname__.removesuffix(".__init__")

    @functools.cache
    def rules() -> tuple[list[str], dict[str, Any], Any]:
        written = {
            name: hint for name, hint in function.__annotations__.items() if name != "return"
        }
        names = vars(sys.modules["isitl"]) | function.__globals__
        hints = typing.get_type_hints(types.SimpleNamespace(__annotations__=written), names)
        places, others = [], Any
        for name, parameter in inspect.signature(function).parameters.items():
            if parameter.kind == parameter.VAR_KEYWORD:
                others = hints.pop(name, Any)
            elif parameter.kind < parameter.VAR_POSITIONAL:
                places.append(name)
        return places, hints, others

    @functools.wraps(function)
    def wrapper(*values: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        places, hints, others = rules()
        for name, value in zip(places, values, strict=False):
            if name in hints:
                _check(call, name, value, hints[name])
        for name, value in keywords.items():
            _check(call, name, value, hints.get(name, others))
        try:
            return function(*values, **keywords)
        except ctypes.ArgumentError:  # such as an array where one number is needed
            raise TypeError(f"{call}: an argument should be a single number or text") from None

    return wrapper


def checks_itself(function: Function) -> Function:
    """Marks a method that is called in loops, where the general check would cost too much."""
    function.__dict__["checks_itself"] = True
    return function


class Checked:
    """A class whose constructor and public methods are `checked`."""

    def __init_subclass__(cls) -> None:
        for name, member in list(vars(cls).items()):
            if name.startswith("_") and name not in ("__init__", "__getitem__"):
                continue
            if isinstance(member, classmethod | staticmethod):
                setattr(cls, name, type(member)(checked(member.__func__)))
            elif inspect.isfunction(member) and not hasattr(member, "checks_itself"):
                setattr(cls, name, checked(member))
