"""Simpler predictors of measured tracks. Each is fitted to some tracks, and gives others' sizes."""

from functools import cache

import numpy as np
from laboratories import Tracks
from library import DEPTH, WIDTH, Array, describe

REACH = np.linspace(0, 1.2e-3, 401)
ABSORPTIVITIES = np.arange(0.1, 1.001, 0.02)


def law_terms(tracks: Tracks) -> Array:
    """Quadratic in log normalised enthalpy, with an absorptivity that rises at the keyhole."""
    c = np.array([describe(name).constants for name in tracks.alloys])
    power, speed, spot, powder, preheat = tracks.inputs.T
    peclet = speed * spot / 2 / c["diffusivity"]
    per_absorbed = power / (
        c["hot_conductivity"] * (c["liquidus"] - preheat) * spot / 2 * np.sqrt(peclet)
    )
    absorbed = np.maximum(
        c["absorptivity"],
        0.7 * (1 - np.exp(-0.66 * c["absorptivity"] * per_absorbed / np.sqrt(peclet) / np.pi)),
    )
    enthalpy = np.log(absorbed * per_absorbed)
    return np.asarray(
        np.c_[np.ones(len(spot)), enthalpy, enthalpy**2, np.log(peclet), powder / spot]
    )


def scaling_law(known: Tracks, others: Tracks) -> Array:
    """By least squares on the log of size over spot, with every set given the same weight."""
    _, sets, counts = np.unique(known.sets, return_inverse=True, return_counts=True)
    terms, sizes = law_terms(known), np.full(others.sizes.shape, np.nan)
    for size in WIDTH, DEPTH:
        logs = np.log(known.sizes[:, size] / known.inputs[:, 2])
        weights = np.where(np.isnan(logs), 0, counts[sets] ** -0.5)
        fitted = np.linalg.lstsq(terms * weights[:, None], np.nan_to_num(logs) * weights)[0]
        sizes[:, size] = others.inputs[:, 2] * np.exp(law_terms(others) @ fitted)
    return sizes


@cache
def hottest_rises(alloy: str, speed: float, spot: float) -> list[Array]:
    """The most that each place across the track, and below it, rises for each absorbed watt."""
    c = describe(alloy).constants
    conductivity = (c["cold_conductivity"] + c["hot_conductivity"]) / 2
    diffusivity = conductivity / c["solid_capacity"]
    root = np.linspace(0, (4e-3 / speed) ** 0.5, 801)[1:, None]
    spread = 4 * diffusivity * root**2 + spot**2 / 8
    behind = np.geomspace(spot / 4, 3e-3, 80) - spot / 2
    along = np.exp(-((speed * root**2 - behind) ** 2) / spread) / spread
    scale = 2 * root[0] * diffusivity**0.5 / (conductivity * np.pi**1.5)
    widths = (spread, 4 * diffusivity * root**2)
    return [(scale * along.T @ np.exp(-(REACH**2) / width)).max(axis=0) for width in widths]


def conduction_sizes(tracks: Tracks) -> Array:
    """[track][size][absorptivity]"""
    sizes = np.full((*tracks.sizes.shape, len(ABSORPTIVITIES)), np.nan)
    for own, alloy, (power, speed, spot, _, preheat) in zip(
        sizes, tracks.alloys, tracks.inputs, strict=True
    ):
        needed = (describe(alloy).constants["solidus"] - preheat) / (ABSORPTIVITIES * power)
        across, below = (
            np.interp(-needed, -rises, REACH) for rises in hottest_rises(alloy, speed, spot)
        )
        own[WIDTH], own[DEPTH] = 2 * across, below
    return sizes


def eagar_tsai(known: Tracks, others: Tracks) -> Array:
    """An alloy's absorptivity is fitted to its known sections, or else to all alloys'."""
    errors = abs(conduction_sizes(known) / known.sizes[..., None] - 1)[:, [WIDTH, DEPTH]]
    usable, chosen = ~np.isnan(errors).any((1, 2)), np.zeros(len(others.sets), int)
    for alloy in set(others.alloys):
        own = usable & (known.alloys == alloy)
        chosen[others.alloys == alloy] = (
            np.median(errors[own if own.any() else usable], 0).sum(0).argmin()
        )
    return np.asarray(conduction_sizes(others)[np.arange(len(chosen)), :, chosen])
