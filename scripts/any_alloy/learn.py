"""The networks and the shape modes, from the solver's runs: the inverse of any_alloy.c."""

import contextlib
import json
import pickle
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import runs
from images import Shape, find_shape, principal_modes, read_field
from library import (
    ABSORPTIVITY,
    BOILING,
    DEPTH,
    DYNAMIC_GROUPS,
    KEYHOLE,
    LENGTH,
    MELTING,
    MODES,
    NETWORKS,
    PACKING,
    POOL,
    SIZE_NAMES,
    WIDTH,
    Alloy,
    Array,
    describe,
    groups_of,
    onset_share,
)
from network import fit_network, fit_process

INVENTED_ALLOYS, SETTINGS_FOR_EACH = 3000, 10  # for distillation


@dataclass
class Run:
    alloy: Alloy
    inputs: Array
    report: dict[str, Any]
    hottest: float  # in the plate
    shape: Shape | None

    @property
    def sizes(self) -> Array:
        return np.array([self.report[f"{name}_m"] for name in SIZE_NAMES])

    @property
    def coarseness(self) -> float:
        """0 on the solver's default cells. The model is taken there."""
        spot, cell = self.inputs[2], self.report["settings"]["cell"]
        default = np.clip(self.sizes[DEPTH] / 20, spot / 14, spot / 7)
        return max(cell - float(default), 0) / float(spot)


def inputs_of(settings: dict[str, float]) -> Array:
    return np.array([settings[key] for key in ("power", "speed", "spot", "powder", "preheat")])


def load_runs(work: Path, kind: str) -> list[Run]:
    """Each run's images are kept beside it."""
    loaded = []
    for folder, report in runs.finished(work, kind):
        alloy, inputs = (
            describe((folder / "material.json").read_text()),
            inputs_of(report["settings"]),
        )
        kept = folder / "shape.pickle"
        if not kept.exists():
            field = read_field(str(folder / "run" / Path(report["file"]).name))
            hottest = float(field.temperature[field.axes[0] < 0].max())
            shape = find_shape(field, alloy.levels, inputs[4], inputs[2] / 2)
            kept.write_bytes(pickle.dumps((hottest, shape)))
        loaded.append(Run(alloy, inputs, report, *pickle.loads(kept.read_bytes())))
    return loaded


def pools_of(chosen: list[Run]) -> Array:
    """As itl_alloy_predict would give them if it were exact."""
    pools = np.concatenate([groups_of(run.alloy, run.inputs[None]) for run in chosen])
    pools["sizes"] = [run.sizes for run in chosen]
    pools["heating"] = 1 + pools["sizes"][:, DEPTH] / pools["thermal_length"]
    for pool, run in zip(pools, chosen, strict=True):
        if run.hottest < run.alloy.levels[1]:
            rises = np.array([run.hottest, run.alloy.levels[1]]) - pool["preheat"]
            # The hottest cell's centre lies a little below the surface.
            pool["heating"] = np.clip(1.15 * rises[0] / rises[1], 0.6, 1)
    return pools


def size_targets(chosen: list[Run], pools: Array) -> Array:
    """NaN where a run says nothing of an output."""
    share = np.where(pools["heating"] > 1.08, onset_share(pools["heating"]), np.nan)
    sizes, scale = np.maximum(pools["sizes"], 1e-9), share * pools["radius"]
    absorptance, bead, fluctuation = (
        np.array([run.report[key] for run in chosen])
        for key in ("net_absorptance", "bead_height_m", "keyhole_fluctuation_m")
    )
    superheat = np.array(
        [
            (run.shape.peak - run.alloy.levels[1])
            / (run.alloy.constants["boiling"] - run.alloy.levels[1])
            if run.shape
            else np.nan
            for run in chosen
        ]
    )
    keyhole, absorptance = (
        sizes[:, KEYHOLE] / sizes[:, DEPTH] + 0 * share,
        absorptance.clip(0.02, 0.98),
    )
    return np.stack(
        [
            np.log(pools["heating"]),
            np.log(sizes[:, WIDTH] / scale),
            np.log(sizes[:, LENGTH] / scale),
            np.where(keyhole < 0.02, -0.05, keyhole),
            np.log(superheat / share**2),
            np.log(absorptance / (1 - absorptance)),
            bead / scale,
            np.where(keyhole > 0.1, np.log(fluctuation / sizes[:, KEYHOLE] + 2e-3), np.nan),
        ],
        axis=1,
    )


def outline_targets(chosen: list[Run], pools: Array) -> Array:
    levels = np.array([run.alloy.levels for run in chosen]) - pools["preheat"][:, None]
    heating = pools["heating"] * levels[:, 1] / levels[:, 0]
    scale = pools["radius"] * onset_share(heating)
    centre, top, *lengths, depth = np.array([run.shape.outline for run in chosen if run.shape]).T
    logs = [np.log(length / scale) for length in lengths]
    log_depth = np.log(depth / (pools["thermal_length"] * (heating - 1)))
    return np.stack([centre / pools["radius"], top / scale, *logs, log_depth], axis=1)


def invent_valid_alloy(random: np.random.Generator) -> tuple[runs.Material, Alloy]:
    """A few draws have a property beyond what a material may have."""
    while True:
        with contextlib.suppress(ValueError):
            material = runs.invent_alloy(random)
            return material, describe(json.dumps(material))


def invent_pools() -> tuple[Array, Array]:
    """Settings like those of the runs, and an estimate of each one's heating by conduction alone.

    Every tenth has its power cut to far below melting, where only that estimate is known.
    """
    pools, heatings = np.zeros((INVENTED_ALLOYS, SETTINGS_FOR_EACH), POOL), []
    for index in range(INVENTED_ALLOYS):
        random = np.random.default_rng([index, 2])
        material, alloy = invent_valid_alloy(random)
        tracks: list[Array] = []
        while len(tracks) < SETTINGS_FOR_EACH:
            if track := runs.draw_track(random, material, runs.Effort(4, 600), index % 3 == 0):
                tracks.append(inputs_of(vars(track)))
        inputs = np.array(tracks)
        heatings.append(runs.log_uniform(random, 0.01, 0.5))
        inputs[0, 0] *= heatings[-1] / np.exp(groups_of(alloy, inputs)["groups"][0, MELTING])
        pools[index] = groups_of(alloy, inputs)
    known = np.full(pools.shape, np.nan)
    known[:, 0] = heatings
    return pools.ravel(), known.ravel()


def features(groups: Array) -> Array:
    """The groups, and two that stretch the onset of the keyhole, where the pool changes fastest."""
    boiling = groups[:, BOILING]
    return np.asarray(np.c_[groups, np.tanh(3 * (boiling - 0.25)), np.tanh(boiling - 0.6)])


class Teacher:
    """Gaussian processes on the runs, which give targets at the invented settings."""

    def __init__(self, chosen: list[Run], invented: Array) -> None:
        self.pools = pools_of(chosen)
        coarseness = np.array([run.coarseness for run in chosen])
        points = np.c_[features(self.pools["groups"]), coarseness]
        centre, scale = points.mean(0), points.std(0)
        self.points = (points - centre) / scale
        self.invented = (np.c_[features(invented), np.zeros(len(invented))] - centre) / scale
        # Coarse cells and pools near the onset of melting scatter more.
        self.noise = (1 + 8 * coarseness) / np.maximum(onset_share(self.pools["heating"]), 0.5) ** 2

    def predict(self, targets: Array, noise: Array | None = None) -> Array:
        known = ~np.isnan(targets).any(1)
        noise = self.noise if noise is None else noise
        process = fit_process(self.points[known], targets[known], noise[known])
        return np.concatenate([process(part) for part in np.array_split(self.invented, 20)])

    def predict_each(self, targets: Array) -> Array:
        return np.hstack([self.predict(column[:, None]) for column in targets.T])


def store(networks: Array, which: str, head: str, layers: list[Array]) -> None:
    networks[which]["first"], networks[which]["second"], networks[head] = layers


def learn_sizes(chosen: list[Run], invented: Array, known: Array, networks: Array) -> Array:
    """Returns the heating at the invented settings."""
    teacher = Teacher(chosen, invented["groups"])
    targets, cold = size_targets(chosen, teacher.pools), ~np.isnan(known)
    noise = (1 + 8 * np.array([run.coarseness for run in chosen])) * (1 + (targets[:, 0] <= 0))
    taught = np.c_[teacher.predict(targets[:, :1], noise), teacher.predict_each(targets[:, 1:])]
    taught[cold, 0] = np.log(known[cold])
    heating = np.exp(taught[:, 0])
    weights = np.outer(onset_share(heating) + 0.02, [0, 1, 0.8, 0.6, 0.25, 0.2, 0.08, 0.03])
    weights[:, 0] = np.where(
        heating > 1, 1 + 1 / np.maximum(heating - 1, 0.7), 2.4 * heating**4 + 0.1
    )
    # Where nothing melts, the surface absorbs what a flat one does.
    flat = np.exp(invented["groups"][cold, ABSORPTIVITY]) * (
        1 + 0.6 * invented["groups"][cold, PACKING]
    )
    taught[cold, 5], weights[:, 5] = np.log(flat / (1 - np.minimum(flat, 0.8))), 0.2
    store(
        networks, "for_sizes", "size_head", fit_network(invented["groups"], taught, weights, True)
    )
    return np.asarray(heating)


def learn_shapes(chosen: list[Run], groups: Array, heating: Array, networks: Array) -> Array:
    """Returns the modes."""
    teacher = Teacher(chosen, groups)
    images = np.array([run.shape.image for run in chosen if run.shape])
    modes, amplitudes, importance = principal_modes(images, MODES)
    outlines = teacher.predict_each(outline_targets(chosen, teacher.pools))
    # Modes of like importance share a covariance.
    blocks = [teacher.predict(block) for block in np.split(amplitudes, [1, 2, 4, 8, 14], axis=1)]
    weights = np.outer(
        onset_share(heating) + 0.1, np.r_[0.4, 0.4, 0.4, 0.4, 0.5, 0.5, 4 * importance]
    )
    layers = fit_network(groups, np.hstack([outlines, *blocks]), weights, False)
    store(networks, "for_shape", "shape_head", layers)
    return modes


def learn(chosen: list[Run]) -> tuple[Array, Array]:
    """The networks and the modes."""
    networks, (invented, known) = np.zeros((), NETWORKS), invent_pools()
    heating = learn_sizes(chosen, invented, known, networks)
    shaped = [run for run in chosen if run.shape and run.sizes[DEPTH] > run.report["cell_m"]]
    modes = learn_shapes(shaped, invented["groups"], heating, networks)
    pools = pools_of(chosen)
    dynamic = pools["groups"][:, :DYNAMIC_GROUPS]
    networks["limits"] = np.c_[dynamic.min(0), dynamic.max(0)]
    greatest = np.percentile(pools["sizes"].T / (2 * pools["radius"]), 99.5, axis=1)
    networks["greatest_depth_over_spot"] = greatest[DEPTH]
    networks["greatest_length_over_spot"] = greatest[LENGTH]
    return networks, modes
