"""A heat source for a solver of your own."""

import ctypes
import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from ._c import (
    SCALARS,
    Array,
    Handle,
    PathLike,
    Quantity,
    address,
    c,
    call,
    create,
    dense,
    doubles,
    quantity,
)
from ._cuda import CudaArray, DeviceArray
from ._declarations import HeatSourceValue
from .material import Material, as_material
from .model import Model


class HeatSource(Handle):
    """Its integral is the net absorbed power, and conduction then melts the model's pool.

    `material` is what the solver conducts with. Without it, call `set_properties`. `absorptivity`
    is needed for a model that does not say how much power is absorbed.
    """

    _destroy = c.isitl_heat_source_destroy
    _shown = ("values",)

    def __init__(
        self,
        model: Model | PathLike,
        material: Material | PathLike | None = None,
        absorptivity: float | None = None,
    ) -> None:
        self.model = model if isinstance(model, Model) else Model(model)
        self._own(create(c.isitl_heat_source_create, self.model), self.model)
        if material is not None:
            call(c.isitl_heat_source_set_material, self, as_material(material))
        if absorptivity is not None:
            call(c.isitl_heat_source_set_absorptivity, self, absorptivity)

    def set_properties(
        self,
        conductivity: ArrayLike,
        heat_capacity: ArrayLike,
        latent_heat: float = 0,
        temperatures: ArrayLike = 300,
    ) -> "HeatSource":
        """Constants, or tables at rising temperatures. Both heats are per volume."""
        tables = [
            dense(table, -1)
            for table in np.broadcast_arrays(temperatures, conductivity, heat_capacity)
        ]
        call(
            c.isitl_heat_source_set_properties,
            self,
            *map(address, tables),
            len(tables[0]),
            latent_heat,
        )
        return self

    def predict(self, preheat: Quantity = 300, **settings: Quantity) -> "HeatSource":
        """Reshapes this source, for the solver's temperature where the beam is about to arrive."""
        kelvins = quantity(preheat, "K")
        if "preheat" in self.model.inputs:  # the library replaces it
            settings["preheat"] = self.model.settings[self.model.setting_index("preheat")].low
        inputs = doubles(self.model.input_values(settings))
        call(c.isitl_heat_source_predict, self, inputs, len(inputs), kelvins)
        return self

    def place(
        self, position: Sequence[float], heading: Quantity = 0, travel: Quantity = 0
    ) -> "HeatSource":
        """The beam starts the time step at `position` on the surface, and moves on by `travel`."""
        way = quantity(heading, "rad"), quantity(travel, "m")
        call(c.isitl_heat_source_place, self, doubles(position, 3), *way)
        return self

    @property
    def values(self) -> dict[str, float]:
        """Each `HeatSourceValue` of the last prediction, such as "power", "width" and "depth"."""
        return {key.name.lower(): c.isitl_heat_source_get(self, key) for key in HeatSourceValue}

    def power_density(self, x: ArrayLike, y: ArrayLike, z: ArrayLike) -> Array:
        """The mean over each cell [z, y, x] in W/m^3, of a grid whose rising faces these are."""
        faces = [dense(axis, -1) for axis in (x, y, z)]
        counts = (ctypes.c_int64 * 3)(*(len(axis) - 1 for axis in faces))
        result = np.zeros(counts[::-1])
        call(
            c.isitl_heat_source_add_to_grid, self, counts, *map(address, faces), 1, address(result)
        )
        return result

    def power(self, boxes: ArrayLike) -> Array:
        """The watts in each box. `boxes` has the shape (..., 2, 3): a low and a high corner."""
        corners = np.ascontiguousarray(boxes, np.float64)
        if corners.shape[-2:] != (2, 3):
            raise ValueError(f"boxes of shape {corners.shape} should be (..., 2, 3)")
        result = np.empty(corners.shape[:-2])
        call(c.isitl_heat_source_power, self, address(corners), result.size, address(result))
        return result

    def power_on_device(self, boxes: CudaArray, out: CudaArray, stream: int | None = None) -> None:
        """The same on the GPU, for dense arrays of one type. It is queued on the stream that they
        name, or on `stream`."""
        source, target = DeviceArray.of(boxes), DeviceArray.of(out)
        if (source.shape, source.dtype) != (
            (*target.shape, 2, 3),
            target.dtype,
        ) or target.read_only:
            raise ValueError("give boxes of shape (..., 2, 3), and a writable `out` of their type")
        streams = {source.stream, target.stream, stream} - {None}
        if len(streams) > 1:
            raise ValueError("the arrays and the call must be on one stream")
        arrays = source.address, math.prod(target.shape), target.address, next(iter(streams), None)
        call(c.isitl_heat_source_power_device, self, SCALARS.get(source.dtype, 0), *arrays)
