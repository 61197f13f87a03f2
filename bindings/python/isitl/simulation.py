"""The conduction and fluid solvers."""

import ctypes
import itertools
from collections.abc import Callable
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
    dense,
    long_call,
    member,
    point_rows,
    quantity,
    text,
    thread,
    wrap,
)
from ._declarations import Absorption, Parameter, ParameterFlag, Physics, ReportValue
from .columns import TableLike, table_path
from .context import Context, default_context
from .field import Field
from .material import Material, as_material

_SNAPSHOT = ctypes.CFUNCTYPE(
    ctypes.c_int32,
    ctypes.c_void_p,
    ctypes.c_int32,
    ctypes.c_void_p,
    ctypes.POINTER(ctypes.c_double),
)


class ParameterInfo(NamedTuple):
    """`default` is NaN if there is none, or if it depends on the material."""

    unit: str
    default: float
    flags: ParameterFlag
    description: str


def simulation_parameters() -> dict[str, ParameterInfo]:
    """What `Simulation` takes, by name."""
    return {
        text(c.isitl_parameter_name(which)): ParameterInfo(
            text(c.isitl_parameter_unit(which)),
            c.isitl_parameter_default(which),
            ParameterFlag(c.isitl_parameter_flags(which)),
            text(c.isitl_parameter_description(which)),
        )
        for which in Parameter
    }


def known_settings() -> dict[str, str]:
    """The process settings that tables and models may have, with their SI units."""
    names = itertools.takewhile(bool, map(c.isitl_setting_name, itertools.count()))
    return {text(name): text(c.isitl_setting_unit(name)) for name in names}


def parameter_value(name: str, value: Quantity) -> float:
    return quantity(value, text(c.isitl_parameter_unit(member(Parameter, name))))


class Simulation(Handle):
    """A single track. The parameters are those of `simulation_parameters()`.

    `beam` is "gaussian", "top-hat", "ring", a table of radius and intensity, or those
    two as arrays.
    """

    _destroy = c.isitl_simulation_destroy

    def __init__(
        self,
        material: Material | PathLike,
        context: Context | None = None,
        *,
        physics: Physics | str = "conduction",
        absorption: Absorption | str = "usual_absorption",
        beam: TableLike | tuple[ArrayLike, ArrayLike] = "gaussian",
        **parameters: Quantity,
    ) -> None:
        self._context = context or default_context()
        self._own(
            create(c.isitl_simulation_create, self._context, as_material(material)), self._context
        )
        call(
            c.isitl_simulation_set_physics,
            self,
            member(Physics, physics),
            member(Absorption, absorption),
        )
        if isinstance(beam, tuple):
            radii = dense(beam[0], -1)
            arrays = (radii, dense(beam[1], len(radii)))
            call(c.isitl_simulation_set_profile, self, *map(address, arrays), len(radii))
        else:
            with table_path(beam) as name:
                call(c.isitl_simulation_set_beam, self, name)
        self.set(**parameters)

    def set(self, **parameters: Quantity) -> "Simulation":
        """Changes parameters."""
        for name, value in parameters.items():
            call(
                c.isitl_simulation_set, self, member(Parameter, name), parameter_value(name, value)
            )
        return self

    def get(self, parameter: Parameter | str) -> float:
        """A parameter's value, or else its default."""
        return float(c.isitl_simulation_get(self, member(Parameter, parameter)))

    def run(self) -> Field:
        """Simulates the track, and returns its field."""
        return wrap(Field, create(c.isitl_simulation_run, self, by=long_call), self._context)

    def record(self, count: int, snapshot: Callable[[Field, dict[str, float]], object]) -> None:
        """Calls `snapshot(field, report)` for each. The field lasts only for that call."""

        def forward(
            _: int, index: int, pointer: int, report: "ctypes._Pointer[ctypes.c_double]"
        ) -> bool:
            field = Field.__new__(Field)
            field._as_parameter_ = pointer
            try:
                snapshot(field, {value.name.lower(): report[value] for value in ReportValue})
            except BaseException as exception:
                thread.pending = exception
            field._as_parameter_ = None
            return thread.pending is not None

        long_call(c.isitl_simulation_record, self, count, _SNAPSHOT(forward), None)

    def temperature(self, points: ArrayLike) -> Array:
        """At points of shape (..., 3) in pool coordinates."""
        rows, shape = point_rows(points)
        array, result = dense(rows, -1, 3), np.empty(shape)
        long_call(c.isitl_simulation_temperature, self, address(array), len(array), address(result))
        return result
