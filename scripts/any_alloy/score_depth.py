"""The built-in depth model's errors: score_depth.py FOLDER [EMULATED_FRAMES.h5].

FOLDER has depth_frames.py's runs of real alloys. They are filmed by cameras that are written here,
apart from the trainer's. The second file is another source's frames of Ti-6Al-4V, with true maps.
"""

import json
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np
from library import Array
from scipy import ndimage

import isitl

PIXEL, FIELD_OF_VIEW = 5e-6, slice(16, 80)
SECOND_RADIATION_CONSTANT = 1.438777e-2
FLAGGED = isitl.DepthFlag.UNFAMILIAR | isitl.DepthFlag.CONTRADICTS_SETTINGS
SETTINGS = ("power", "speed", "spot", "powder")


@dataclass
class Optics:
    wavelength: float = 0.8e-6
    blur: float = 0  # a standard deviation
    emissivity: float = 1  # over the one that the camera assumes
    plume: float = 0  # its emissivity, at 0.85 of the boiling point
    noise: float = 0

    def film(self, images: Array, boiling: float, random: np.random.Generator) -> Array:
        scale = SECOND_RADIATION_CONSTANT / self.wavelength
        y, x = PIXEL * (np.indices(images.shape[1:]) - (images.shape[1] - 1) / 2)
        plume = np.exp(-(((x + 20e-6) / 60e-6) ** 2 + (y / 40e-6) ** 2) / 2)
        radiance = self.emissivity / np.expm1(scale / np.maximum(images, 250.0, dtype=float))
        radiance += self.plume * plume / np.expm1(scale / (0.85 * boiling))
        radiance = ndimage.gaussian_filter(radiance, self.blur / PIXEL, axes=(1, 2), mode="nearest")
        radiance *= np.exp(self.noise * random.normal(size=radiance.shape))
        return np.asarray((scale / np.log1p(1 / radiance))[:, FIELD_OF_VIEW, FIELD_OF_VIEW])


def random_optics(random: np.random.Generator) -> Optics:
    ranges = [(0.65e-6, 1.7e-6), (0, 12e-6), (0.5, 1.3), (0, 0.1), (0, 0.1)]
    return Optics(*(random.uniform(*ends) for ends in ranges))


@dataclass
class Film:
    images: Array
    depths: Array
    values: dict[str, Array]

    def frames(self, names: tuple[str, ...], chosen: Array | slice = slice(None)) -> isitl.Frames:
        values = {name: self.values[name][chosen] for name in ("run", "time", *names)}
        return isitl.Frames.from_array(self.images[chosen], PIXEL, heading=0, **values)


def film_runs(work: Path, alloy: str, optics: Callable[[np.random.Generator], Optics]) -> Film:
    films = []
    for path in sorted((work / "depth-real").glob("*.h5")):
        with h5py.File(path) as file:
            material, settings = (json.loads(file.attrs[key]) for key in ("material", "settings"))
            if material["name"] != alloy:
                continue
            random, times = np.random.default_rng(int(path.stem)), file["time"][:]
            images = optics(random).film(
                file["surface_temperature"][:], material["boiling_point"], random
            )
            depths = 1e-6 * np.nanmax(file["melt_depth"][:, FIELD_OF_VIEW, FIELD_OF_VIEW], (1, 2))
        given = {"run": int(path.stem)} | {name: settings[name] for name in SETTINGS}
        values = {name: np.full(len(times), value) for name, value in given.items()}
        films.append(Film(images, depths, values | {"time": times}))
    return Film(
        np.concatenate([film.images for film in films]),
        np.concatenate([film.depths for film in films]),
        {name: np.concatenate([f.values[name] for f in films]) for name in films[0].values},
    )


def figures(found: isitl.Results, truth: Array) -> dict[str, float]:
    pools = truth > 0
    depth, low, high, flags = (
        np.asarray(values)[pools]
        for values in (found.depth, found.depth_low, found.depth_high, found.flags)
    )
    truth, flagged = truth[pools], flags & FLAGGED > 0
    held = (low <= truth) & (truth <= high)
    twice_wrong = (depth > 2 * truth) | (depth < truth / 2)
    return {
        "median error": np.nanmedian(abs(depth / truth - 1)),
        "ratio": np.nanmedian(depth / truth),
        "R2": 1 - np.nanmean((depth - truth) ** 2) / truth.var(),
        "held": held.mean(),
        "high/low": np.nanmedian(high / np.maximum(low, 1e-9)),
        "flagged": flagged.mean(),
        "contradicting": np.mean(flags & isitl.DepthFlag.CONTRADICTS_SETTINGS > 0),
        "held or flagged": np.mean(held | flagged),
        "twice wrong with neither": np.mean(twice_wrong & ~held & ~flagged),
    }


def report(title: str, rows: list[dict[str, float]]) -> None:
    print(f"{title:38}", *(f"{key} {np.mean([row[key] for row in rows]):.3f}" for key in rows[0]))


def score_calibration(title: str, alloy: str, film: Film, names: tuple[str, ...]) -> None:
    """Means over random choices of 12 runs, whose depth is that of their last quarter of frames."""
    runs, times = film.values["run"], film.values["time"]
    ranks = np.array(
        [np.mean(times[runs == run] < time) for run, time in zip(runs, times, strict=True)]
    )
    sections = np.array([film.depths[(runs == run) & (ranks >= 0.74)].mean() for run in runs])
    rows = []
    for seed in range(20):
        chosen = np.isin(runs, np.random.default_rng(seed).choice(np.unique(runs), 12, False))
        tested, depths = ~chosen & (ranks >= 0.5), np.where(sections > 0, sections, np.nan)
        try:
            model = isitl.DepthModel(alloy).calibrate(film.frames(names, chosen), depths[chosen])
        except isitl.Error as error:
            print(error)
            continue
        rows.append(figures(model.predict(film.frames(names, tested)), film.depths[tested]))
    report(title, rows)


def score_solver(work: Path, alloy: str) -> None:
    model, film = isitl.DepthModel(alloy), film_runs(work, alloy, random_optics)
    for title, names in (("image", ()), ("power, speed", SETTINGS[:2]), ("settings", SETTINGS)):
        report(f"{alloy}, {title}", [figures(model.predict(film.frames(names)), film.depths)])
    plain = model.predict(film_runs(work, alloy, lambda _: Optics()).frames(())).depth
    for title, optics in {
        "a blur of 10 um": Optics(blur=10e-6),
        "a plume": Optics(plume=0.15),
        "half the emissivity": Optics(emissivity=0.5),
    }.items():
        found = model.predict(film_runs(work, alloy, lambda _, o=optics: o).frames(()))  # type: ignore[misc]
        change = np.nanmedian(np.asarray(found.depth) / np.where(plain, plain, np.nan)) - 1
        print(f"  {title} moves the depth by {change:+.1%}")
    if len(np.unique(film.values["run"])) > 20:
        film = film_runs(work, alloy, lambda _: Optics(1e-6, 12e-6, 0.5, 0.05, 0.05))
        for title, names in (("image", ()), ("settings", SETTINGS)):
            score_calibration(f"  calibrated, {title}", alloy, film, names)


def score_emulator(path: str) -> None:
    with h5py.File(path) as file:
        values = {name: file[name][:] for name in ("run", "time", "power", "speed")}
        film = Film(
            file["surface_temperature"][:], 1e-6 * file["melt_depth"][:].max((1, 2)), values
        )
    for title, names in (("image", ()), ("power, speed", SETTINGS[:2])):
        found = isitl.DepthModel("Ti64").predict(film.frames(names))
        report(f"emulator, {title}", [figures(found, film.depths)])
        score_calibration(f"  calibrated, {title}", "Ti64", film, names)


if __name__ == "__main__":
    for name in ("Ti-6Al-4V", "316L", "IN718", "AlSi10Mg"):
        score_solver(Path(sys.argv[1]), name)
    for name in sys.argv[2:]:
        score_emulator(name)
