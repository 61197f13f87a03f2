"""The fluid solver's figures in the docs: tracks.py PROGRAM WORK_FOLDER STUDY... [OPTION...]

The studies are those of STUDIES. Those against measurements need the tracks in the
folder that the variable MEASURED names. Options, from the first `--`, go to `isitl simulate`. Each
run is kept in WORK_FOLDER, so a study can be resumed.
"""

import csv
import hashlib
import itertools
import json
import math
import os
import random
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import linear_regression, mean, median

from race import Timer, race, repeated

Row = dict[str, str]
Run = dict[str, float]

PROGRAM, WORK = sys.argv[1], Path(sys.argv[2])
CHOSEN = list(itertools.takewhile(lambda word: not word.startswith("--"), sys.argv[3:]))
OPTIONS = " ".join(sys.argv[3 + len(CHOSEN) :])

# The solver's constants were fitted to these laboratories, and to no others.
FITTING = ("hofmann", "totis", "nist")
OLDER_TABLES = {
    "316l-hofmann": "316L",
    "ti64-totis": "Ti-6Al-4V",
    "in625-nist": "IN625",
    "in718-nist": "IN718",
}

# From conduction to a deep keyhole: alloy, W, m/s, and the spot in um.
TEN_SETTINGS = [
    ("IN625", 140, 0.4, 170),
    ("316L", 150, 0.8, 120),
    ("Ti-6Al-4V", 100, 1.2, 80),
    ("AlSi10Mg", 300, 1.3, 100),
    ("IN718", 160, 1.0, 80),
    ("316L", 200, 0.8, 80),
    ("Ti-6Al-4V", 200, 1.2, 70),
    ("IN718", 285, 0.96, 67),
    ("316L", 280, 0.8, 60),
    ("Ti-6Al-4V", 250, 0.7, 60),
]


def simulate(settings: str) -> Run:
    """The solver's report, with lengths in um and the seconds of CPU time. NaN if it failed."""
    line = f"simulate --physics fluid --threads 1 --json {settings} {OPTIONS}"
    kept = WORK / f"{hashlib.sha256(line.encode()).hexdigest()[:16]}.json"
    if not kept.exists():
        with tempfile.TemporaryDirectory(dir=WORK) as folder:
            command = [PROGRAM, *line.split(), "-o", folder]
            printed, errors = Path(folder, "printed"), Path(folder, "errors")
            with printed.open("w") as stdout, errors.open("w") as stderr:
                child = subprocess.Popen(command, stdout=stdout, stderr=stderr)
                _, child.returncode, usage = os.wait4(child.pid, 0)
            if child.returncode:
                print(f"{settings}: {errors.read_text().splitlines()[-1]}", file=sys.stderr)
                return defaultdict(lambda: math.nan)
            report = json.loads(printed.read_text())["snapshots"][-1]
            kept.write_text(json.dumps(report | {"seconds": usage.ru_utime + usage.ru_stime}))
    return {
        key.removesuffix("_m"): value * (1e6 if key.endswith("_m") else 1)
        for key, value in json.loads(kept.read_text()).items()
        if isinstance(value, int | float)
    }


def simulate_all(settings: Iterable[str]) -> list[Run]:
    with ThreadPoolExecutor(int(os.environ.get("JOBS", os.cpu_count() or 1))) as pool:
        return list(pool.map(simulate, settings))


def read(name: str, **columns: str) -> list[Row]:
    text = Path(os.environ["MEASURED"], f"{name}.csv").read_text()
    return [columns | row for row in csv.DictReader(text.splitlines())]


def settings_of(row: Row) -> str:
    """KU Leuven's 37.5 um is taken as a radius, and a blank powder as a bare plate."""
    spot = float(row["spot (um)"]) * (2 if row.get("source", "").startswith("kuleuven") else 1)
    return (
        f"--material {row['alloy'].replace(' ', '')} --power {row['power (W)']}"
        f" --speed {row['speed (mm/s)']}mm/s --spot {spot}um"
        f" --powder {row.get('powder (um)') or 0}um --preheat {row.get('preheat (K)') or 300}"
    )


def ratios(rows: list[Row], runs: list[Run], size: str) -> list[float]:
    """Simulated over measured. A run that failed counts as 0."""
    pairs = [(run[size], row.get(f"{size} (um)")) for row, run in zip(rows, runs, strict=True)]
    return [0 if math.isnan(found) else found / float(true) for found, true in pairs if true]


def median_error(found: list[float]) -> float:
    return median(abs(ratio - 1) for ratio in found)


def score_sets(fitting: bool) -> None:
    sets: dict[str, list[Row]] = defaultdict(list)
    for name, alloy in OLDER_TABLES.items():
        sets[name] = read(name, alloy=alloy)
    for row in read("laboratories"):
        if row["alloy"] not in ("WE43", "Al5182"):
            sets[f"{row['source']} {row['alloy']}"].append(row)
    drawn = {
        name: random.Random(1).sample(rows, min(5, len(rows)))
        for name, rows in sets.items()
        if fitting == any(laboratory in name for laboratory in FITTING)
    }
    runs = simulate_all(settings_of(row) for rows in drawn.values() for row in rows)
    remaining = iter(runs)
    totals: dict[str, list[tuple[float, float]]] = {"width": [], "depth": []}
    for name, rows in drawn.items():
        line, own = f"{name:32}", list(itertools.islice(remaining, len(rows)))
        for size, figures in totals.items():
            if found := ratios(rows, own, size):
                figures.append((median_error(found), median(found)))
                line += (
                    f"  {size} {figures[-1][0]:5.1%} (" + " ".join(f"{r:.2f}" for r in found) + ")"
                )
        print(line)
    for size, figures in totals.items():
        error, ratio = (median(column) for column in zip(*figures, strict=True))
        print(f"{size}, median over the sets: error {error:.1%}, ratio {ratio:.2f}")
    seconds = [run["seconds"] for run in runs]
    print(f"a run took a median of {median(seconds):.0f} s, and {sum(seconds):.0f} s in all")
    for key in ("mass_error", "energy_error"):
        print(f"largest {key}: {max(abs(run[key]) for run in runs):.2%}")


def rising_power(powers: list[float], absorptances: list[float]) -> float:
    """Where the absorptance first passes halfway from its least to its greatest."""
    half = (min(absorptances) + max(absorptances)) / 2
    for (low, below), (high, above) in itertools.pairwise(zip(powers, absorptances, strict=True)):
        if below < half <= above:
            return low + (high - low) * (half - below) / (above - below)
    return math.nan


def absorptance() -> None:
    bare = [r for r in read("absorptance-trapp") if (r["alloy"], r["powder (um)"]) == ("316L", "0")]
    for speed in ("1500", "500", "100"):
        rows = [row for row in bare if row["speed (mm/s)"] == speed][::2]
        powers, true = ([float(row[key]) for row in rows] for key in ("power (W)", "absorptance"))
        runs = simulate_all(map(settings_of, rows))
        found = [run["net_absorptance"] for run in runs]
        error = mean(abs(a - b) for a, b in zip(found, true, strict=True))
        own, theirs = rising_power(powers, found), rising_power(powers, true)
        print(f"{speed} mm/s: mean error {error:.3f}; rises at {own:.0f} W, measured {theirs:.0f}")
        for power, measured, run in zip(powers, true, runs, strict=True):
            print(
                f"  {power:4.0f} W: {run['net_absorptance']:.2f}, measured {measured:.2f};",
                f"width {run['width']:.0f}, depth {run['depth']:.0f}",
                flush=True,
            )


def keyholes() -> None:
    every = read("ti64-keyhole-gan", alloy="Ti-6Al-4V") + read("other-keyholes-gan")
    for alloy in ("Ti-6Al-4V", "316", "Al6061"):
        rows = random.Random(1).sample([row for row in every if row["alloy"] == alloy], 5)
        found = ratios(rows, simulate_all(map(settings_of, rows)), "keyhole_depth")
        print(
            f"{alloy}: median error {median_error(found):.0%};",
            *(f"{r:.2f}" for r in found),
            flush=True,
        )


def preheat() -> None:
    """The relative growth of depth for each kelvin, at three of Chen's settings."""
    series: dict[tuple[str, str], list[Row]] = defaultdict(list)
    for row in read("laboratories"):
        if row["source"] == "chen2020":
            series[row["power (W)"], row["speed (mm/s)"]].append(row)

    def slope(rows: list[Row], depths: list[float]) -> float:
        kelvins = [float(row["preheat (K)"]) for row in rows]
        return 100 * linear_regression(kelvins, list(map(math.log, depths))).slope

    measured = {
        key: slope(rows, [float(r["depth (um)"]) for r in rows])
        for key, rows in series.items()
        if len(rows) > 2
    }
    for key in random.Random(1).sample(sorted(measured), 3):
        rows = sorted(series[key], key=lambda row: float(row["preheat (K)"]))
        ends = [rows[0], rows[-1]]
        found = slope(ends, [run["depth"] for run in simulate_all(map(settings_of, ends))])
        print(f"{key[0]} W, {key[1]} mm/s: {found:.1%} for 100 K, measured {measured[key]:.1%}")
    print(f"the median of all {len(measured)} measured series is {median(measured.values()):.1%}")


def ten_settings() -> list[str]:
    return [f"--material {m} --power {p} --speed {v} --spot {d}um" for m, p, v, d in TEN_SETTINGS]


def compare(settings: str, first: Run, second: Run, sizes: tuple[str, ...]) -> None:
    changes = (
        f"{size} {first[size]:.1f} ({first[size] / second[size] - 1:+.1%})" for size in sizes
    )
    print(f"{settings:60} {first['cell']:4.1f} um:", *changes, flush=True)


def cells() -> None:
    """Over the second half of a run, in which the beam moves by at least five spots."""
    defaults = simulate_all(ten_settings())
    lines = [
        f"{settings} --snapshots 2 --cell {run['cell'] / factor:.4g}um"
        f" --duration {max(5 * spot, 1.2 * run['length']) * 1e-6 / speed:.3g}"
        for settings, run, (*_, speed, spot) in zip(
            ten_settings(), defaults, TEN_SETTINGS, strict=True
        )
        for factor in (1, 2)
    ]
    runs = simulate_all(lines)
    for settings, default, fine in zip(ten_settings(), runs[::2], runs[1::2], strict=True):
        compare(settings, default, fine, ("width", "depth"))


def settling() -> None:
    """The steady result, against the last third of a run that is twice as long."""
    steady = simulate_all(ten_settings())
    longer = simulate_all(
        f"{settings} --snapshots 3 --duration {2 * run['time_s']:.4g}"
        for settings, run in zip(ten_settings(), steady, strict=True)
    )
    for settings, first, second in zip(ten_settings(), steady, longer, strict=True):
        compare(settings, first, second, ("length", "width", "depth"))


def widths() -> None:
    powers = range(100, 351, 50)
    runs = simulate_all(f"--material 316L --power {p} --speed 0.8 --spot 80um" for p in powers)
    for power, run in zip(powers, runs, strict=True):
        width = f"{run['width']:.1f} +- {run['width_fluctuation']:.1f}"
        print(f"{power} W: width {width}, depth {run['depth']:.0f}")


def papers_case() -> None:
    """The case of the paper on isothermal surface imaging, at its last instant."""
    case = "--material 316L --power 200 --speed 0.8 --spot 70um --powder 30um --absorptivity 0.38"
    for run in simulate_all(
        f"{case} --duration 0.75ms --snapshots 10 {cell}" for cell in ("--cell 4um", "")
    ):
        print(
            *(
                f"{key} {run[key]:.1f}"
                for key in ("cell", "length", "width", "depth", "keyhole_depth", "seconds")
            )
        )


def speed() -> None:
    """One keyhole run, in turns with the program that the variable RELEASED names."""
    line = "simulate --physics fluid --material 316L --power 250 --speed 0.8 --spot 70um"
    line += " --cell 5um --duration 0.6ms"

    def timer(program: str, threads: int) -> Timer:
        def run() -> None:
            with tempfile.TemporaryDirectory(dir=WORK) as folder:
                command = [program, *line.split(), "--threads", str(threads), "-o", folder]
                subprocess.run(command, capture_output=True, check=True)

        return repeated(run, 1)

    ours = {"one thread": timer(PROGRAM, 1), "two threads": timer(PROGRAM, 2)}
    race("a keyhole run", "s", ours, {"0.1.0, one thread": timer(os.environ["RELEASED"], 1)}, 1)


STUDIES: dict[str, Callable[[], None]] = {
    "fitting": lambda: score_sets(fitting=True),
    "scoring": lambda: score_sets(fitting=False),
    "absorptance": absorptance,
    "keyholes": keyholes,
    "preheat": preheat,
    "cells": cells,
    "settling": settling,
    "widths": widths,
    "paper": papers_case,
    "speed": speed,
}

if __name__ == "__main__":
    WORK.mkdir(parents=True, exist_ok=True)
    for study in CHOSEN:
        print(f"== {study}", flush=True)
        STUDIES[study]()
