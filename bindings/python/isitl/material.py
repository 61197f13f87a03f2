"""Materials and their properties."""

from itertools import count, takewhile
from typing import NamedTuple

import numpy as np

from ._c import (
    Array,
    Handle,
    PathLike,
    Quantity,
    address,
    c,
    create,
    encode,
    member,
    quantity,
    text,
    wrap,
)
from ._declarations import Property
from .context import Context, default_context


class MaterialProperty(NamedTuple):
    """`value` is a number, or rows of a temperature or wavelength and a value."""

    value: float | Array
    unit: str
    estimate: bool
    source: str


class Material(Handle):
    """A built-in alloy by its name, or a JSON file."""

    _destroy = c.isitl_material_destroy
    _shown = ("name", "solidus", "liquidus")

    def __init__(self, name_or_path: PathLike, context: Context | None = None) -> None:
        context = context or default_context()
        self._own(create(c.isitl_material_load, context, encode(name_or_path)), context)

    @classmethod
    def parse(cls, json: str, context: Context | None = None) -> "Material":
        """From the text of a material's file."""
        context = context or default_context()
        return wrap(cls, create(c.isitl_material_parse, context, encode(json)), context)

    @property
    def name(self) -> str:
        """As its file gives it."""
        return text(c.isitl_material_name(self))

    @property
    def solidus(self) -> float:
        """In kelvins."""
        return float(c.isitl_material_solidus(self))

    @property
    def liquidus(self) -> float:
        """In kelvins."""
        return float(c.isitl_material_liquidus(self))

    @property
    def properties(self) -> dict[str, MaterialProperty]:
        """Those that the material gives, by their keys in its file."""
        return {
            text(c.isitl_property_name(which)): self._property(which)
            for which in Property
            if c.isitl_material_point_count(self, which)
        }

    def _property(self, which: Property) -> MaterialProperty:
        points = np.empty((c.isitl_material_point_count(self, which), 2))
        for index, point in enumerate(points):
            c.isitl_material_point(self, which, index, address(point))
        return MaterialProperty(
            points if len(points) > 1 else float(points[0, 1]),
            text(c.isitl_property_unit(which)),
            bool(c.isitl_material_is_estimate(self, which)),
            text(c.isitl_material_source(self, which)),
        )

    def value(self, which: Property | str, at: Quantity | None = None) -> float:
        """A property, or NaN if it is not given. A table needs a temperature or wavelength `at`."""
        which = member(Property, which)
        if at is None and c.isitl_material_point_count(self, which) > 1:
            raise ValueError(f"{which.name.lower()} is a table: say where to read it with `at`")
        unit = "m" if which == Property.SPECTRAL_ABSORPTIVITY else "K"
        return float(c.isitl_material_value(self, which, quantity(at or 0, unit)))

    def melt_absorptivity(self, wavelength: Quantity = "1070nm") -> float:
        """The optical absorptivity of the flat melt, at the liquidus and at normal incidence."""
        result = float(c.isitl_material_melt_absorptivity(self, quantity(wavelength, "m")))
        if np.isnan(result):
            raise ValueError(f"a wavelength of {wavelength} is not from 100 nm to 100 um")
        return result


def built_in_materials() -> list[str]:
    """The names of the alloys that need no file."""
    return [text(name) for name in takewhile(bool, map(c.isitl_built_in_material, count()))]


def as_material(material: Material | PathLike) -> Material:
    return material if isinstance(material, Material) else Material(material)
