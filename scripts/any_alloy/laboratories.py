"""A hierarchical model of how the tracks of many laboratories differ from the solver.

Some of the difference is common to all tracks, some is the alloy's, some is the laboratory's, and
the rest is each track's own. A laboratory has a true power and spot, and its own weight on each of
itl_measured_terms. Only the first two parts go into a model; the others set its intervals.
"""

import csv
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from library import DEPTH, DEPTH_TERMS, KEYHOLE, LAW, SIZE_NAMES, TERMS, Array, describe, predict

# The laboratory, and the alloy if the table has no such column.
TABLES = {
    "316l-hofmann": ("hofmann", "316L"),
    "ti64-totis": ("totis", "Ti-6Al-4V"),
    "in625-nist": ("nist", "IN625"),
    "in718-nist": ("nist", "IN718"),
    "ti64-keyhole-gan": ("gan", "Ti-6Al-4V"),
    "other-keyholes-gan": ("gan", ""),
    "laboratories": ("", ""),
}
NO_MATERIAL = ("WE43", "Al5182")

LEAST_SIZE = 8e-6  # added to both sizes, so that a pool that vanishes has a finite error
FREEDOM = 4  # of the Student's t that tracks and laboratories scatter by
AXES = [0, 1, 2, 2]  # that scale each size

# The thickest powder that a beam meets, since its vapour blows the rest away. It is a compromise:
# the tracks above prefer no limit, and NIST's pads prefer 35 to 50 um.
THICKEST_POWDER = 50e-6

# The prior standard deviation of each kind of effect. Those of laboratories and alloys are then
# estimated from the tracks.
PRIORS = {
    "common power": 0.08,
    "common spot": 0.08,
    "common size": 0.15,
    "common term": 0.25,
    "alloy power": 0.08,
    "alloy size": 0.04,
    "laboratory power": 0.1,
    "laboratory spot": 0.15,
    **{f"laboratory size {size}": spread for size, spread in enumerate((0.2, 0.1, 0.15, 0.1))},
    **{f"laboratory term {size}": spread for size, spread in enumerate((0.2, 0.1, 0.2, 0.2))},
}


@dataclass
class Tracks:
    inputs: Array
    sizes: Array  # NaN where not measured
    alloys: Array
    laboratories: Array
    machines: Array  # a laboratory may have several
    sets: Array  # a table's or a source's tracks of one alloy

    def __getitem__(self, chosen: Array) -> "Tracks":
        return Tracks(*(column[chosen] for column in vars(self).values()))


def read_tracks(folder: Path) -> Tracks:
    """KU Leuven's 37.5 um is taken as a radius, and a blank powder as a bare plate."""
    rows = []
    for table, (laboratory, only_alloy) in TABLES.items():
        for row in csv.DictReader((folder / f"{table}.csv").read_text().splitlines()):
            if row.get("alloy") in NO_MATERIAL:
                continue
            source = row.get("source", table)
            alloy = describe(row.get("alloy", only_alloy)).entry["name"].item().decode()
            spot = float(row["spot (um)"]) * (2e-6 if "kuleuven" in source else 1e-6)
            inputs = [float(row["power (W)"]), float(row["speed (mm/s)"]) / 1e3, spot]
            inputs += [
                1e-6 * float(row.get("powder (um)") or 0),
                float(row.get("preheat (K)") or 300),
            ]
            sizes = [1e-6 * float(row.get(f"{name} (um)") or 0) or np.nan for name in SIZE_NAMES]
            place = laboratory or ("nist" if "nist" in source else source)
            machine = source if place == "nist" else place
            rows.append((inputs, sizes, alloy, place, machine, f"{source} {alloy}"))
    return Tracks(*map(np.array, zip(*rows, strict=True)))


def predict_tracks(
    networks: Array, tracks: Tracks, laws: dict[str, Array], inputs: Array
) -> list[Array]:
    """The sizes, the terms and the intervals' ends, with each alloy's law."""
    count = len(inputs)
    found = [np.zeros((count, 4)), np.zeros((count, TERMS)), np.zeros((count, 2, 4))]
    for name in set(tracks.alloys):
        own = tracks.alloys == name
        pools, found[1][own], found[2][own] = predict(
            networks, laws[name], describe(name), inputs[own]
        )
        found[0][own] = pools["sizes"]
    return found


def denuding_law() -> Array:
    law = np.zeros((), LAW)
    law["denudation"] = 1 / THICKEST_POWDER
    return law


class Calibration:
    """The posterior's mode by reweighted Gauss-Newton, and Laplace's approximation about it."""

    def __init__(self, networks: Array, tracks: Tracks) -> None:
        self.networks, self.tracks = networks, tracks
        self.rows, self.measured = np.nonzero(tracks.sizes > 0)
        self.effects: dict[tuple[str, str, int, int], int] = {}  # kind, owner, size, term
        for axis in range(3):
            for term in range(DEPTH_TERMS if axis == DEPTH else TERMS):
                self.place("common term" if term else "common size", "", axis, term)
        self.powers = [self.places(owner, "power") for owner in ("common", "alloy", "laboratory")]
        self.spots = [self.places(owner, "spot") for owner in ("common", "laboratory")]
        self.scalings = [
            self.size_effects(int(row), int(size))
            for row, size in zip(self.rows, self.measured, strict=True)
        ]
        self.kinds = np.array([key[0] for key in self.effects])
        self.owners = np.array([key[1] for key in self.effects])
        self.variances = {kind: spread**2 for kind, spread in PRIORS.items()}
        self.scatter = np.array([0.1, 0.06, 0.1, 0.1]) ** 2
        self.values = np.zeros(len(self.effects))
        self.covariance = np.diag([self.variances[kind] for kind in self.kinds])
        for _ in range(14):
            self.improve()

    def place(self, kind: str, owner: str, size: int = -1, term: int = -1) -> int:
        return self.effects.setdefault((kind, owner, size, term), len(self.effects))

    def places(self, owner: str, setting: str) -> Array:
        tracks = self.tracks
        names = {"alloy": tracks.alloys, "laboratory": tracks.machines}.get(
            owner, [""] * len(tracks.sets)
        )
        return np.array([self.place(f"{owner} {setting}", name) for name in names])

    def size_effects(self, row: int, size: int) -> Array:
        """The effects that scale one measurement, each with the term that it multiplies."""
        machine, axis = self.tracks.machines[row], AXES[size]
        pairs = [
            (i, k[3])
            for k, i in list(self.effects.items())[: 2 * TERMS + DEPTH_TERMS]
            if k[2] == axis
        ]
        pairs.append((self.place("alloy size", self.tracks.alloys[row], axis, 0), 0))
        for term in range(TERMS):
            kind = f"laboratory {'term' if term else 'size'} {size}"
            pairs.append((self.place(kind, machine, size, term), term))
        return np.array(pairs).T

    def linearise(self) -> tuple[Array, Array]:
        """Each measurement's residual, and its derivatives by the effects."""
        tracks, plain = self.tracks, dict.fromkeys(self.tracks.alloys, denuding_law())
        shifts = np.zeros(tracks.inputs.shape)
        shifts[:, 0], shifts[:, 2] = self.values[self.powers].sum(0), self.values[self.spots].sum(0)
        sizes, terms, _ = predict_tracks(
            self.networks, tracks, plain, tracks.inputs * np.exp(shifts)
        )
        self.term_squares = np.median(np.sum(terms[:, 1:] ** 2, axis=1))
        design = np.zeros((len(self.rows), len(self.values)))
        for i, (effects, multiplied) in enumerate(self.scalings):
            design[i, effects] = terms[self.rows[i], multiplied]
        factors = np.exp(design @ self.values)
        own = sizes[self.rows, self.measured] * factors + LEAST_SIZE
        design *= (1 - LEAST_SIZE / own)[:, None]
        for column, effects in (0, self.powers), (2, self.spots):
            moved = tracks.inputs * np.exp(shifts + 0.03 * (np.arange(5) == column))
            other = predict_tracks(self.networks, tracks, plain, moved)[0][self.rows, self.measured]
            for places in effects:
                design[np.arange(len(own)), places[self.rows]] = (
                    np.log((other * factors + LEAST_SIZE) / own) / 0.03
                )
        return np.log((tracks.sizes[self.rows, self.measured] + LEAST_SIZE) / own), design

    def improve(self) -> None:
        residuals, design = self.linearise()
        scatter = self.scatter[self.measured]
        robust = (FREEDOM + 1) / (FREEDOM + residuals**2 / scatter)
        prior = np.array([self.variances[kind] for kind in self.kinds])
        squares = self.values**2 + np.diag(self.covariance)
        shrinkage = np.where(self.owners == "", 1, (FREEDOM + 1) / (FREEDOM + squares / prior))
        weighted = design.T * robust / scatter
        self.covariance = np.linalg.inv(weighted @ design + np.diag(shrinkage / prior))
        self.values += (
            0.7 * self.covariance @ (weighted @ residuals - shrinkage / prior * self.values)
        )
        for size in set(self.measured):
            own = self.measured == size
            self.scatter[size] = (robust[own] @ residuals[own] ** 2 + 0.05) / (own.sum() + 5)
        for kind in set(
            self.kinds[self.owners != ""]
        ):  # MacKay's update, with a prior worth four effects
            own = self.kinds == kind
            informed = np.sum(1 - np.diag(self.covariance)[own] * shrinkage[own] / prior[own])
            total = shrinkage[own] @ self.values[own] ** 2
            self.variances[kind] = (total + 4 * PRIORS[kind] ** 2) / (informed + 4)

    def posterior(self, *keys: tuple[str, str, int, int]) -> tuple[float, float]:
        """The mean and the variance of a sum of effects, of which those with no tracks are new."""
        known = [self.effects[key] for key in keys if key in self.effects]
        new = sum(self.variances[key[0]] for key in keys if key not in self.effects)
        return self.values[known].sum(), self.covariance[np.ix_(known, known)].sum() + new

    def law(self, alloy: str) -> Array:
        """For a laboratory with no tracks. The alloy need have none either."""
        law = denuding_law()
        tails = (2.13 / 1.645) ** 2  # a 90% interval of Student's t, as a normal's variance
        law["power"] = self.posterior(("common power", "", -1, -1), ("alloy power", alloy, -1, -1))[
            0
        ]
        law["spot"] = self.posterior(("common spot", "", -1, -1))[0]
        own = self.posterior(("alloy power", alloy, -1, -1))[1]
        law["power_variance"] = own + self.variances["laboratory power"]
        law["spot_variance"] = self.variances["laboratory spot"]
        for (kind, owner, axis, term), place in self.effects.items():
            if kind in ("common size", "common term") or (kind, owner) == ("alloy size", alloy):
                law["weights"][axis, term] += self.values[place]
        for size, axis in enumerate(AXES):
            law["variances"][size] = (
                self.posterior(("alloy size", alloy, axis, 0))[1]
                + tails * self.variances[f"laboratory size {size}"]
                + self.term_squares * self.variances[f"laboratory term {size}"]
                + tails * self.scatter[size]
            )
        law["variances"][KEYHOLE] = max(law["variances"][[DEPTH, KEYHOLE]])
        return law


def predict_left_out(networks: Array, tracks: Tracks, groups: Array) -> tuple[Array, Array]:
    """Each track's sizes and interval, from a calibration on the tracks of all other groups."""
    sizes, ends = np.zeros(tracks.sizes.shape), np.zeros((len(groups), 2, 4))
    for group in sorted(set(groups)):
        calibration, own = Calibration(networks, tracks[groups != group]), tracks[groups == group]
        laws = {name: calibration.law(name) for name in set(own.alloys)}
        for name, law in laws.items():
            law["power_variance"] += describe(name).constants["estimate_variance"]
        sizes[groups == group], _, ends[groups == group] = predict_tracks(
            networks, own, laws, own.inputs
        )
    return sizes, ends


def by_set(tracks: Tracks, values: Array, size: int, least: int = 4) -> dict[str, Array]:
    """The values of the tracks that have this size, for each set with enough of them."""
    measured = tracks.sizes[:, size] > 0
    sets = {name: values[measured & (tracks.sets == name)] for name in sorted(set(tracks.sets))}
    return {name: own for name, own in sets.items() if len(own) >= least}


def typical_error(tracks: Tracks, sizes: Array, size: int) -> float:
    """The median over the sets of their median relative errors."""
    errors = by_set(tracks, abs(sizes[:, size] / tracks.sizes[:, size] - 1), size)
    return float(np.median([np.median(own) for own in errors.values()]))


def coverage(tracks: Tracks, ends: Array, size: int) -> float:
    """The mean over the sets of the share of their tracks that lie in the intervals."""
    held = (ends[:, 0, size] <= tracks.sizes[:, size]) & (tracks.sizes[:, size] <= ends[:, 1, size])
    return float(np.mean([own.mean() for own in by_set(tracks, held, size).values()]))
