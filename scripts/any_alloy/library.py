"""The structs of lib/runtime/model/any_alloy.h and loading/alloy_bank.h, and calls of bridge.c."""

import ctypes
import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

GROUPS, DYNAMIC_GROUPS, TRAITS, HIDDEN = 20, 5, 13, 48
SIDE, LEVELS, MODES, OUTLINE, TERMS, ALLOYS = 32, 7, 22, 6, 8, 14
MELTING, BOILING, PACKING, ABSORPTIVITY = 0, 1, 8, 11  # among the groups
DEPTH_TERMS = 5  # the others would not keep the depth monotonic
LENGTH, WIDTH, DEPTH, KEYHOLE = range(4)
SIZE_NAMES = ("length", "width", "depth", "keyhole_depth")


def doubles(names: str, *shape: int) -> list[Any]:
    return [(name, "<f8", shape) for name in names.split()]


def nested(**members: Any) -> list[Any]:
    return list(members.items())


CONSTANTS = np.dtype(
    doubles("solidus liquidus boiling absorptivity")
    + doubles("cold_conductivity hot_conductivity liquid_conductivity")
    + doubles("solid_capacity liquid_capacity fusion diffusivity capillary_length inertial_length")
    + doubles("groups", 11)
    + doubles("estimate_variance")
)
LAYERS = np.dtype(doubles("first", GROUPS + 1, HIDDEN) + doubles("second", HIDDEN + 1, HIDDEN))
NETWORKS = np.dtype(
    nested(for_sizes=LAYERS, for_shape=LAYERS)
    + doubles("size_head", GROUPS + 1 + HIDDEN, 8)
    + doubles("shape_head", GROUPS + 1 + HIDDEN, OUTLINE + MODES)
    + doubles("limits", DYNAMIC_GROUPS, 2)
    + doubles("greatest_depth_over_spot greatest_length_over_spot")
)
LAW = np.dtype(
    doubles("power spot")
    + doubles("weights", 3, TERMS)
    + doubles("denudation power_variance spot_variance")
    + doubles("variances", 4)
    + doubles("reports", 4, 4)
)
MODEL = np.dtype(
    [("constants", CONSTANTS), ("networks", NETWORKS), ("law", LAW), ("rest", "V1032")]
)
POOL = np.dtype(
    doubles("groups", GROUPS)
    + doubles("radius thermal_length heating power speed preheat")
    + doubles("stretch", 3)
    + doubles("sizes", 4)
    + doubles("peak absorptance bead_height keyhole_fluctuation")
)
ALLOY = np.dtype([("names", "S192"), ("name", "S64"), ("constants", CONSTANTS), ("law", LAW)])
BANK = np.dtype(
    nested(modes=("<f4", (1 + MODES, SIDE, SIDE // 2, LEVELS + 1)), networks=NETWORKS)
    + nested(solver_law=LAW, measured_law=LAW)
    + doubles("trait_ranges", TRAITS, 2)
    + doubles("run_count test_count")
    + doubles("test_error", 3)
    + doubles("misrepresented")
    + nested(credits="S1024", alloys=(ALLOY, (ALLOYS,)))
)

BUILD = Path(os.environ.get("BUILD", Path(__file__).parents[2] / "build"))
BRIDGE = ctypes.CDLL(str(BUILD / "scripts/any_alloy/liballoy_bridge.so"))
if list((ctypes.c_size_t * 3).in_dll(BRIDGE, "bridge_sizes")) != [
    struct.itemsize for struct in (BANK, MODEL, POOL)
]:
    raise ImportError("the structs here differ from the library's")


def call(name: str, *arguments: Array | int | bytes) -> int:
    passed = [
        ctypes.c_void_p(a.ctypes.data)
        if isinstance(a, np.ndarray)
        else ctypes.c_int64(a)
        if isinstance(a, int)
        else a
        for a in arguments
    ]
    return int(getattr(BRIDGE, f"bridge_{name}")(*passed))


@dataclass
class Alloy:
    entry: Array
    traits: Array
    levels: Array

    @property
    def constants(self) -> Array:
        return np.array(self.entry["constants"])


@cache
def describe(name_or_json: str) -> Alloy:
    alloy = Alloy(np.zeros((), ALLOY), np.zeros(TRAITS), np.zeros(LEVELS))
    if call("describe", name_or_json.encode(), alloy.entry, alloy.traits, alloy.levels):
        raise ValueError(f"no such material: {name_or_json}")
    return alloy


def groups_of(alloy: Alloy, inputs: Array) -> Array:
    """Pools that have only their groups and scales. `inputs` has a row for each."""
    pools = np.zeros(len(inputs), POOL)
    call("groups", alloy.constants, np.ascontiguousarray(inputs, float), len(inputs), pools)
    return pools


def predict(networks: Array, law: Array, alloy: Alloy, inputs: Array) -> tuple[Array, Array, Array]:
    """The pools, the measured law's terms, and the ends of the intervals."""
    model, count = np.zeros((), MODEL), len(inputs)
    model["constants"], model["networks"], model["law"] = alloy.constants, networks, law
    pools, terms, ends = np.zeros(count, POOL), np.zeros((count, TERMS)), np.zeros((count, 2, 4))
    call("predict", model, np.ascontiguousarray(inputs, float), count, pools, terms, ends)
    return pools, terms, ends


def onset_share(heating: Array) -> Array:
    """As itl_onset_share."""
    excess = np.maximum(heating - 1, 0)
    return np.asarray(np.sqrt(excess / (excess + 0.3)))


def built_in_names() -> list[str]:
    BRIDGE.isitl_built_in_material.restype = ctypes.c_char_p
    return [BRIDGE.isitl_built_in_material(index).decode() for index in range(ALLOYS)]
