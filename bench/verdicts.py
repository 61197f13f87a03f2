"""`isitl check` against measurements: verdicts.py PROGRAM MEASURED_FOLDER."""

import csv
import json
import math
import subprocess
import sys
import tempfile
from itertools import product
from pathlib import Path
from statistics import mean, pvariance
from typing import Any

Row = dict[str, str]

PROGRAM, MEASURED = Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve()
RISKS = ("lack_of_fusion_risk", "keyholing_risk", "balling_risk")
FOLDS = 5
ZHAO = "ti64-porosity-boundary-zhao.csv"

# Widely published defaults: the alloy, W, mm/s, and the layer and the hatch in um.
PRODUCTION = [
    ("316L", 195, 1083, 20, 90),
    ("316L", 214, 928, 40, 100),
    ("IN718", 285, 960, 40, 110),
    ("Ti-6Al-4V", 280, 1200, 30, 140),
    ("AlSi10Mg", 370, 1300, 30, 190),
]


def read(name: str) -> list[Row]:
    return list(csv.DictReader((MEASURED / name).read_text().splitlines()))


def run(*arguments: object) -> Any:
    command = [str(PROGRAM), *map(str, arguments), "--json"]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def write(rows: list[Row], path: Path) -> Path:
    with path.open("w") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def production() -> None:
    for alloy, power, speed, layer, hatch in PRODUCTION:
        print(f"{alloy:10}", end="")
        for (stronger, faster), spot in product(((1, 1), (0.4, 1), (1, 1 / 3)), (80, 100)):
            line = f"--power {stronger * power} --speed {faster * speed}mm/s --spot {spot}um"
            verdict = run("check", alloy, *f"{line} --layer {layer}um --hatch {hatch}um".split())
            print(f"{verdict['regime']:15}", end="")
        print()


def porosity_boundary() -> None:
    """Refits the boundary's two constants without each point, and finds its speed at that power."""
    points = [(float(row["power (W)"]), float(row["speed (mm/s)"])) for row in read(ZHAO)]
    curves = []
    for power, _ in points:
        grid = run("map", "Ti64", "--spot", "100um", "--power", power, "--speed", "0.1:1:901")
        curves.append(
            {
                round(1e3 * v): 1e6 * depth
                for v, depth in zip(grid["inputs"]["speed"], grid["keyhole_depth_m"], strict=True)
            }
        )

    def logs(half: float, kept: list[int]) -> list[float]:
        depths = {i: curves[i][round(points[i][1])] for i in kept}
        return [math.log(points[i][1] * (1 + half / depth)) for i, depth in depths.items()]

    ratios = []
    for out, (_, speed) in enumerate(points):
        kept = [i for i in range(len(points)) if i != out]
        half = min((pvariance(logs(half, kept)), half) for half in range(10, 300))[1]
        limit = math.exp(mean(logs(half, kept)))
        ratios.append(max(v for v, k in curves[out].items() if v < limit * k / (k + half)) / speed)
    print("the boundary of pores over Zhao's, left out:", *(f"{ratio:.2f}" for ratio in ratios))


def balling(folder: Path) -> None:
    rows, right = read("316l-hofmann.csv"), 0
    settings = sorted({tuple(row.values())[:4] for row in rows})
    folds = {setting: 7919 * i % len(settings) % FOLDS for i, setting in enumerate(settings)}
    for fold in range(FOLDS):
        own = [row for row in rows if folds[tuple(row.values())[:4]] == fold]
        others = write([row for row in rows if row not in own], folder / "others.csv")
        run("calibrate", "316L", others, "-o", folder / "model.h5")
        verdicts = run("check", folder / "model.h5", "--table", write(own, folder / "own.csv"))
        for row, verdict in zip(own, verdicts, strict=True):
            right += (verdict["balling_risk"] > 0.5) == (row["balling"] == "1")
    print(f"balling agrees with {right / len(rows):.1%} of Hofmann's labels, in {FOLDS} folds")


def density(folder: Path) -> None:
    rows = read("part-density.csv")
    studies: dict[str, tuple[list[Any], list[Any]]] = {}
    for alloy in sorted({row["alloy"] for row in rows}):
        own = [row for row in rows if row["alloy"] == alloy]
        verdicts = run("check", alloy.split()[-1], "--table", write(own, folder / "cubes.csv"))
        for row, verdict in zip(own, verdicts, strict=True):
            share = float(row["relative density (%)"])
            if "error" not in verdict and not 98 <= share < 99.5:
                studies.setdefault(row["source"], ([], []))[share < 98].append(verdict)
    areas = []
    for sides in studies.values():
        dense, porous = ([max(v[key] for key in RISKS) for v in side] for side in sides)
        if dense and porous:
            areas.append(mean((b > a) + (b == a) / 2 for a, b in product(dense, porous)))
    print(f"area under the ROC curve: {mean(areas):.3f} over {len(areas)} studies")
    for side, name in enumerate(("dense", "porous")):
        regimes = [verdict["regime"] for sides in studies.values() for verdict in sides[side]]
        shares = (f"{regimes.count(r) / len(regimes):.0%} {r}" for r in ("safe", "marginal"))
        print(f"of {len(regimes)} {name} cubes:", *shares)


if __name__ == "__main__":
    production()
    porosity_boundary()
    with tempfile.TemporaryDirectory() as scratch:
        balling(Path(scratch))
        density(Path(scratch))
