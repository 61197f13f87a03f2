"""From fields to the images that a model learns."""

import ctypes
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ._c import (
    Array,
    Handle,
    PathLike,
    Quantity,
    c,
    call,
    create,
    doubles,
    encode,
    load_bytes,
    member,
    quantity,
    saved_bytes,
    text,
    view,
    wrap,
)
from ._declarations import IMAGE_SIDE, Recipe
from .context import Context, default_context
from .field import Field
from .material import Material, as_material
from .model import Model, Setting, list_settings


def alloy_arguments(
    material: Material | PathLike | None, solidus: Quantity
) -> tuple[bytes | None, float, float]:
    """An alloy's name, solidus and liquidus, from a material or from the solidus alone."""
    if material and solidus:
        raise TypeError("give a material or a solidus, not both")
    if not material:
        return None, quantity(solidus, "K"), 0
    alloy = as_material(material)
    return encode(alloy.name), alloy.solidus, alloy.liquidus


class Imager(Handle):
    """Decides how fields become images: by a recipe, or for a model to be transferred.
    What is not given is chosen from the fields that it surveys."""

    _destroy = c.isitl_imager_destroy

    def __init__(
        self,
        recipe: Recipe | str | Model = "nested",
        *,
        levels: Sequence[float] | None = None,
        material: Material | PathLike | None = None,
        solidus: float = 0,
        window: Sequence[float] | None = None,
        context: Context | None = None,
    ) -> None:
        if isinstance(recipe, Model):
            self._own(create(c.isitl_imager_create_for, recipe), recipe)
        else:
            context = context or default_context()
            self._own(create(c.isitl_imager_create, context, member(Recipe, recipe)), context)
        call(c.isitl_imager_set_alloy, self, *alloy_arguments(material, solidus))
        if levels is not None:
            call(c.isitl_imager_set_levels, self, doubles(levels), len(levels))
        if window is not None:
            call(c.isitl_imager_set_window, self, doubles(window, 4))

    def survey(self, field: Field) -> None:
        """Looks at a field, to choose the levels and the window. Survey all before adding any."""
        call(c.isitl_imager_survey, self, field)

    @property
    def solidus(self) -> float:
        """In kelvins, as given or as the fields have it; 0 if it is not known."""
        return float(c.isitl_imager_solidus(self))


class Dataset(Handle):
    """`settings` are names, or a mapping from names to their SI units."""

    _destroy = c.isitl_dataset_destroy
    _shown = ("recipe", "levels")

    def __init__(self, imager: Imager, settings: Sequence[str] | Mapping[str, str]) -> None:
        self._own(create(c.isitl_dataset_create, imager), imager)
        for name in settings:
            unit = settings[name] if isinstance(settings, Mapping) else None
            call(c.isitl_dataset_add_setting, self, encode(name), encode(unit))

    @classmethod
    def load(cls, path: PathLike, context: Context | None = None) -> "Dataset":
        """Opens a saved dataset."""
        context = context or default_context()
        return wrap(cls, create(c.isitl_dataset_load, context, encode(path)), context)

    def __reduce__(self) -> Any:
        return load_bytes, (Dataset.load, saved_bytes(self.save))

    def save(self, path: PathLike) -> None:
        """Writes it as HDF5."""
        call(c.isitl_dataset_save, self, encode(path))

    def append_to(self, path: PathLike) -> None:
        """Adds its snapshots to a saved dataset, or starts one. Jobs may do so at the same time."""
        call(c.isitl_dataset_append, self, encode(path))

    def add(self, field: Field, run: int = -1, **settings: Quantity) -> None:
        """Images a field at these settings. Snapshots of one simulation share a `run` of 0 or
        more."""
        known = self.settings
        if set(settings) != {s.name for s in known}:
            raise TypeError(f"the dataset's settings are {', '.join(s.name for s in known)}")
        values = doubles(quantity(settings[s.name], s.unit) for s in known)
        call(c.isitl_dataset_add, self, field, values, len(values), run)

    def __len__(self) -> int:
        return int(c.isitl_dataset_count(self))

    @property
    def recipe(self) -> Recipe:
        """The recipe that its images are for."""
        return Recipe(c.isitl_dataset_recipe(self))

    @property
    def settings(self) -> list[Setting]:
        """Each setting, with its range over the snapshots."""
        getters = (
            c.isitl_dataset_setting_name,
            c.isitl_dataset_setting_unit,
            c.isitl_dataset_setting_range,
        )
        return list_settings(self, c.isitl_dataset_setting_count(self), *getters)

    @property
    def levels(self) -> list[float]:
        """The temperatures of its isotherms, in kelvins."""
        return [c.isitl_dataset_level(self, i) for i in range(c.isitl_dataset_level_count(self))]

    @property
    def names(self) -> list[str]:
        """The name of each snapshot's field."""
        return [text(c.isitl_dataset_name(self, i)) for i in range(len(self))]

    @property
    def misrepresented(self) -> list[float]:
        """For each snapshot, the share of the pool's volume that its images get wrong."""
        return [c.isitl_dataset_misrepresented(self, i) for i in range(len(self))]

    def images(self, snapshot: int) -> Array:
        """A copy, [row, column, channel]."""
        channels = ctypes.c_int32()
        pointer = c.isitl_dataset_images(self, range(len(self))[snapshot], ctypes.byref(channels))
        return view(self, pointer, (IMAGE_SIDE, IMAGE_SIDE, channels.value), np.float32).copy()
