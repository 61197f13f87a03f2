"""The fluid solver's runs for the any-alloy model: runs.py PROGRAM FOLDER invented|real COUNT.

The model learns from invented alloys and is tested on the built-in materials. Each run has a folder
of its own, so the script resumes, and a larger COUNT adds runs. JOBS limits how many run at once.
"""

import json
import math
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

Material = dict[str, Any]

MATERIALS = Path(__file__).parents[2] / "data" / "materials"

# Each family has a melt's absorptivity at 1070 nm, and a share of the invented alloys.
FAMILIES = [
    (["316l", "304l", "17-4ph", "h13", "maraging-steel"], 0.30, 0.24),
    (["in625", "in718", "hastelloy-x", "cocr"], 0.29, 0.22),
    (["ti-6al-4v"], 0.32, 0.16),
    (["alsi10mg", "al6061"], 0.15, 0.20),
    (["cucrzr"], 0.11, 0.11),
    (["tungsten"], 0.28, 0.07),
]

# The standard deviation of each logarithm about the blend.
JITTERS = {
    "latent_heat_of_fusion": 0.18,
    "latent_heat_of_vaporisation": 0.12,
    "molar_mass": 0.08,
    "viscosity": 0.2,
    "surface_tension": 0.15,
}
CURVES = {"density": 0.1, "specific_heat": 0.1, "conductivity": 0.15}

COARSEST = 1.75  # the most that a run's cells are enlarged
CAREFUL_RUNS, QUICK_RUNS = 320, 444  # the first ones; after them, every third is careful
WIDE_TESTS = 36  # the first runs of real alloys, which span the whole range
LONGEST_SECONDS = 80  # of CPU time, after which a run is given up


@dataclass
class Effort:
    """In seconds of a core, by a rough estimate. A run that would take more than the budget gets
    larger cells, and one that would still take more than the limit is drawn again."""

    budget: float
    limit: float


CAREFUL, QUICK, ON_DEFAULT_CELLS = Effort(4, 20), Effort(0.7, 4), Effort(math.inf, 20)


@dataclass
class Track:
    power: float
    speed: float
    spot: float
    powder: float
    preheat: float
    cell: float = 0  # the solver's default if 0


def built_in(name: str) -> Material:
    text = (MATERIALS / f"{name}.json").read_text()
    return {k: v["value"] if isinstance(v, dict) else v for k, v in json.loads(text).items()}


def value_at(material: Material, key: str, temperature: float) -> float:
    curve = np.array(material[key], float)
    return float(np.interp(temperature, *curve.T) if curve.ndim else curve)


def knots_of(material: Material) -> list[float]:
    solidus, liquidus = material["solidus"], material["liquidus"]
    return [300, (300 + solidus) / 2, solidus, liquidus + 1, material["boiling_point"]]


def invent_alloy(random: np.random.Generator) -> Material:
    """A geometric blend of two built-in materials, with every property jittered."""
    families = [FAMILIES[i] for i in random.choice(len(FAMILIES), 2, p=[f[2] for f in FAMILIES])]
    parents = [built_in(random.choice(names)) for names, *_ in families]
    share = random.beta(0.6, 2)

    def blend(pair: list[Any], jitter: float) -> Any:
        logs = np.log(pair)
        return np.exp(logs[0] + share * (logs[1] - logs[0]) + jitter * random.normal())

    solidus = blend([p["solidus"] for p in parents], 0.08)
    alloy = {key: blend([p[key] for p in parents], jitter) for key, jitter in JITTERS.items()}
    alloy |= {
        "version": 1,
        "name": "invented",
        "solidus": solidus,
        "liquidus": solidus * (1 + random.uniform(0, 0.32) ** 2),
        "boiling_point": solidus
        * blend([p["boiling_point"] / p["solidus"] for p in parents], 0.07),
    }
    usual = blend([f[1] for f in families], 0.13)
    other = math.exp(random.uniform(math.log(0.08), math.log(0.6)))
    alloy["absorptivity"] = alloy["melt_absorptivity"] = other if random.random() < 0.2 else usual
    relative_slope = (
        random.uniform(-0.85, -0.05) if random.random() < 0.9 else random.uniform(0, 0.2)
    )
    liquid_range = alloy["boiling_point"] - alloy["liquidus"]
    slope = relative_slope * alloy["surface_tension"] / liquid_range
    alloy["surface_tension_slope"] = max(slope, -2e-3)  # the least that a material may have
    for key, jitter in CURVES.items():
        values = blend([[value_at(p, key, t) for t in knots_of(p)] for p in parents], jitter)
        values[3:] *= math.exp(jitter * (key != "density") * random.normal())
        values[:2] *= np.exp(jitter * (key != "density") * random.normal() * np.array([1, 0.5]))
        alloy[key] = list(zip(knots_of(alloy), values.tolist(), strict=True))
    return alloy


def log_uniform(random: np.random.Generator, low: float, high: float) -> float:
    return math.exp(random.uniform(math.log(low), math.log(high)))


def draw_track(
    random: np.random.Generator, alloy: Material, effort: Effort, usual: bool
) -> Track | None:
    """Settings from the onset of melting to a deep keyhole, or None if no printer would use them.

    The estimates of the pool's size serve only to choose the settings and the cell.
    """
    solidus, boiling = alloy["solidus"], alloy["boiling_point"]
    spot, speed = log_uniform(random, 33e-6, 370e-6), log_uniform(random, 0.09, 4.3)
    powder = 0 if random.random() < 0.42 else 10e-6 + 160e-6 * random.random() ** 2
    preheat = 300 if random.random() < 0.4 else random.uniform(300, 0.86 * solidus)
    if usual:  # where most machines work, and so where most runs should be
        spot, speed = log_uniform(random, 50e-6, 140e-6), log_uniform(random, 0.3, 2.2)
        powder, preheat = 80e-6 * math.sqrt(powder / 170e-6), 300 + 0.6 * (preheat - 300)
    conductivity = value_at(alloy, "conductivity", solidus)
    capacity = value_at(alloy, "density", solidus) * value_at(alloy, "specific_heat", solidus)
    peclet = speed * spot / 2 * capacity / conductivity

    # The power at which conduction alone would bring the surface to 1 K above the plate.
    unit = conductivity * spot / 2 * math.sqrt(1 + peclet / 1.5) / 0.4 / alloy["melt_absorptivity"]
    if random.random() < 0.22:
        power = unit * log_uniform(random, 0.9 * (solidus - preheat), boiling - preheat)
    else:
        power = unit * (boiling - preheat) * log_uniform(random, 0.8, 12)
    boil = power / (unit * (boiling - preheat))
    absorbed = power * np.interp(boil, [1.3, 4], [alloy["melt_absorptivity"], 0.75])
    keyhole = absorbed / (conductivity * (boiling - preheat) * (2.4 * peclet + 3))
    depth = max(keyhole, 0.1 * spot)
    length = spot + 0.4 * absorbed / (conductivity * (solidus - preheat)) / (1 + depth / spot) * 0.6
    area = 0.4 * absorbed / (speed * capacity * (solidus - preheat) * (1 + 1.5 / peclet))
    if not 15 < power < 2500 or depth > min(9 * spot, 1.2e-3) or length > 40 * math.sqrt(area):
        return None

    cell = min(max(depth / 20, spot / 14), spot / 7)
    step = min(cell / 25, cell**2 * capacity / conductivity / 5)
    section = area / 2 + (powder + 6 * cell) * (spot + math.sqrt(area)) / 2
    work = length * section / cell**3 * (3 * length + 9 * spot) / speed / step
    rate = 3e7 * min(peclet / 4, 2) ** 0.5 / max(boil / 2.5, 1) ** 1.5 / (1 + conductivity / 100)
    most = min(COARSEST, spot / 4.5 / cell)
    coarsening = min(max((work / rate / effort.budget) ** 0.25, 1), most)
    if work / rate / coarsening**4 > effort.limit:
        return None
    return Track(power, speed, spot, powder, preheat, cell * coarsening if coarsening > 1.1 else 0)


def plan(kind: str, index: int) -> tuple[Material, str, Track]:
    """The alloy, its name if it is built in, and the settings."""
    random = np.random.default_rng([index, kind == "real"])
    name = ""
    if kind == "real":
        names, absorptivity, _ = FAMILIES[index % len(FAMILIES)]
        name = names[index // len(FAMILIES) % len(names)]
        alloy = built_in(name) | {"melt_absorptivity": absorptivity}
    else:
        alloy = invent_alloy(random)
    careful = index < CAREFUL_RUNS or (index >= CAREFUL_RUNS + QUICK_RUNS and index % 3 == 0)
    effort = ON_DEFAULT_CELLS if name else CAREFUL if careful else QUICK
    usual = index >= WIDE_TESTS if name else index >= CAREFUL_RUNS and index % 5 < 3
    while not (track := draw_track(random, alloy, effort, usual)):
        pass
    return alloy, name, track


def simulate(program: str, folder: Path, kind: str, index: int) -> None:
    """Leaves report.json, or failure.txt."""
    if (folder / "report.json").exists() or (folder / "failure.txt").exists():
        return
    alloy, name, track = plan(kind, index)
    shutil.rmtree(folder, ignore_errors=True)  # an interrupted run leaves no report
    folder.mkdir(parents=True)
    material = folder / "material.json"
    material.write_text((MATERIALS / f"{name}.json").read_text() if name else json.dumps(alloy))
    settings = {key: value for key, value in vars(track).items() if value or key == "powder"}
    options = [f"--{key}={value:.6g}" for key, value in (settings | {"seed": index + 1}).items()]
    command = [program, "simulate", "--physics=fluid", "--threads=1", "--json", *options]
    done = subprocess.run(
        [
            "prlimit",
            f"--cpu={LONGEST_SECONDS}",
            *command,
            "--material",
            material,
            "-o",
            folder / "run",
        ],
        capture_output=True,
        text=True,
        check=False,
    )
    if done.returncode:
        (folder / "failure.txt").write_text(f"{' '.join(command)}\n{done.stderr}")
        return
    report = json.loads(done.stdout)["snapshots"][-1] | {"settings": vars(track)}
    (folder / "report.json").write_text(json.dumps(report))


def finished(work: Path, kind: str) -> Iterator[tuple[Path, dict[str, Any]]]:
    """Each run's folder and report."""
    for path in sorted((work / kind).glob("*/report.json")):
        yield path.parent, json.loads(path.read_text())


def main() -> None:
    program, work, kind, count = sys.argv[1:]
    with ThreadPoolExecutor(int(os.environ.get("JOBS", os.cpu_count() or 1))) as pool:
        folders = [Path(work, kind, f"{index:04}") for index in range(int(count))]
        list(
            pool.map(
                lambda index: simulate(program, folders[index], kind, index), range(int(count))
            )
        )


if __name__ == "__main__":
    main()
