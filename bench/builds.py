"""Whole builds and their schedules: builds.py PROGRAM [preheat] [schedule] [speed] [OPTIONS].

`preheat` compares three parts with the tests' fine finite volumes. `schedule` judges two schedules
by those preheats and by the fluid solver. `speed` times the path that --path names. docs/builds.md
has the figures.
"""

import argparse
import importlib
import os
import resource
import shlex
import sys
import tempfile
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from scan import BEAM, seconds

ROOT = Path(__file__).resolve().parent.parent
SOLIDUS, PLATE = 1658, 300
SWEEP = "--power 50:400:6 --speed 0.7:1.1:3 --preheat 300:1400:5 --cell 10um"
FLUID = "--physics fluid --material 316L --spot 80um --speed 1"

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("program", type=Path)
parser.add_argument("parts", nargs="*", default=["preheat", "schedule"])
parser.add_argument("--path", help="a build file with no powers or speeds")
parser.add_argument("--mesh", type=float, default=25e-6, help="the finite volumes' cell")
parser.add_argument("--cell", type=float, default=12e-6, help="the fluid solver's")
parser.add_argument("--model", help="default: one that is trained here, for each comparison")
given = parser.parse_args()
sys.path[:0] = [os.fspath(given.program.parent / "bindings/python"), os.fspath(ROOT / "tests/scan")]
isitl, fine = importlib.import_module("isitl"), importlib.import_module("fine_volumes")
program = shlex.quote(os.fspath(given.program))
SETTINGS = {"spot": fine.SPOT, "absorptivity": fine.ABSORPTIVITY, **fine.OPTIONS}


def train_model(folder: Path) -> Path:
    """A model of conduction with preheat among its inputs."""
    work = shlex.quote(str(folder))
    steel = "--material 316L --spot 80um --absorptivity 0.4"
    seconds(f"{program} simulate {steel} {SWEEP} -o {work}/runs", 1)
    seconds(f"{program} train {work}/runs/runs.csv -o {work}/model.h5", 1)
    return folder / "model.h5"


def true_rises(model: Any, path: Any, boxes: Any, steps: Any) -> Any:
    def bottom(power: float) -> float:
        track = isitl.Path().add(x0=0, y0=0, x1=2e-3, y1=0, power=power, speed=1)
        return float(isitl.Scan(track, model, **SETTINGS).run()["depth"][20])

    powers = np.linspace(steps["power"].min(), steps["power"].max(), 9)
    bottoms = np.interp(steps["power"], powers, [bottom(power) for power in powers])
    return np.minimum(fine.preheat_rises(path, boxes, steps, bottoms, given.mesh), SOLIDUS - PLATE)


def compare_preheats(model: Any) -> None:
    for name, boxes in {
        "block": fine.prism(1.2e-3, 1.2e-3, 20),
        "wall": fine.prism(5e-4, 2e-3, 20),
        "overhang": fine.prism(1.2e-3, 1.2e-3, 20, lean=1),
    }.items():
        path = fine.hatch(boxes, recoat=0.05)
        true = true_rises(model, path, boxes, isitl.Scan(path, model, **SETTINGS).run())
        for options in ({}, {"part_cell": 4e-4}, {"half_space": 1}):
            scan = isitl.Scan(path, model, **SETTINGS, **options)
            errors, totals = fine.errors(scan.run(), true), scan.summary
            kept = (totals["stored_energy"] + totals["lost_energy"]) / totals["absorbed_energy"]
            print(
                f"{name} {options}: of a mean rise of {true.mean():.0f} K, the mean error is "
                f"{errors.mean():.1%} and the largest {errors.max():.0%}; "
                f"{np.mean(errors <= 0.1):.1%} of the steps are within 10%; "
                f"energy balances to {abs(kept - 1):.0e}"
            )


def assess(model: Any, path: Any, boxes: Any, strokes: Any) -> dict[str, Any]:
    """The steps that are two spots from their strokes' ends, at the finite volumes' preheats."""
    scan = isitl.Scan(path, model, **SETTINGS, map_layer=len(path.layers) - 1, thickness=fine.LAYER)
    steps = scan.run()
    stroke = np.cumsum(path.vectors["delay"] > 0)[steps["vector"].astype(int)]
    x, y = steps["x"], steps["y"]
    to_ends = [np.hypot(x - strokes[f"x{i}"][stroke], y - strokes[f"y{i}"][stroke]) for i in (0, 1)]
    steady = np.min(to_ends, axis=0) >= 2 * fine.SPOT
    found = {name: steps[name][steady] for name in ("x", "y", "z", "power", "depth")}
    found["preheat"] = PLATE + true_rises(model, path, boxes, steps)[steady]
    found["all_depths"], found["unfused"] = steps["depth"], scan.summary["unfused_share"]
    return found


def fluid_depth(power: float, preheat: float) -> float:
    settings = {"power": power, "speed": 1, "spot": fine.SPOT, "preheat": min(preheat, 1400)}
    field = isitl.Simulation("316L", physics="fluid", cell=given.cell, **settings).run()
    return float(field.measure().sizes[0].depth)


def judge_schedule(model: Any, name: str, path: Any, boxes: Any) -> None:
    scan = isitl.Scan(path, model, **SETTINGS)
    scheduled, totals = scan.schedule(), scan.schedule_summary
    before, after = (assess(model, p, boxes, path.vectors) for p in (path, scheduled))
    target = totals["target_depth"]

    def show(judge: str, old: Any, new: Any) -> None:
        print(
            f"{name}, by {judge}: the deviation goes from {1e6 * np.std(old):.2f} to "
            f"{1e6 * np.std(new):.2f} um, a cut of {1 - np.std(new) / np.std(old):.0%}; "
            f"the mean is {np.mean(new) / target - 1:+.1%} from the target, {1e6 * target:.1f} um",
            flush=True,
        )

    def at_true_preheats(steps: dict[str, Any]) -> list[float]:
        pairs = zip(steps["power"][::7], np.minimum(steps["preheat"][::7], 1400), strict=True)
        return [model.predict(power=p, speed=1, spot=fine.SPOT, preheat=t).depth for p, t in pairs]

    print(
        f"{name}: waits add {totals['added_time'] / totals['scanning_time']:.1%}; the last layer's "
        f"unfused share goes from {before['unfused']:.3%} to {after['unfused']:.3%}"
    )
    show("the scan", before["depth"], after["depth"])
    show("the scan, with the strokes' ends", before["all_depths"], after["all_depths"])
    show("the model at the finite volumes' preheats", *map(at_true_preheats, (before, after)))
    # The middles of the fifths of the unscheduled preheats, and the same places afterward.
    olds = np.argsort(before["preheat"])[len(before["x"]) * np.arange(1, 10, 2) // 10]
    news = [np.argmin(sum((after[k] - before[k][i]) ** 2 for k in "xyz")) for i in olds]
    depths = [
        [fluid_depth(steps["power"][i], steps["preheat"][i]) for i in rows]
        for steps, rows in ((before, olds), (after, news))
    ]
    print(
        f"{name}: the fluid solver's depths are {np.round(1e6 * np.array(depths), 1).tolist()} um"
    )
    show("the fluid solver at those preheats", *depths)


def time_build(work: str) -> None:
    for command, name in (("scan", "pools.csv"), ("schedule", "scheduled.csv")):
        line = f"{program} {command} 316L {shlex.quote(given.path)} {BEAM} -o {work}/{name}"
        one, two = (seconds(f"{line} --threads {threads}", 2) for threads in (1, 2))
        most = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e3
        print(f"{command}: {one:.2f} s, or {two:.2f} s on two threads, in at most {most:.0f} MB")


def main(folder: Path) -> None:
    work = shlex.quote(os.fspath(folder))
    if "speed" in given.parts:
        time_build(work)
    if "preheat" in given.parts:
        compare_preheats(isitl.Model(given.model or train_model(folder)))
    if "schedule" in given.parts:
        if not given.model:
            sweep = f"--power 70:250:4 --preheat 300:1400:4 --cell {given.cell}"
            seconds(f"{program} simulate {FLUID} {sweep} -o {work}/fluid", 1)
            seconds(f"{program} train {work}/fluid/runs.csv -o {work}/fluid.h5", 1)
        chooser = isitl.Model(given.model or folder / "fluid.h5")
        overhang = fine.prism(2e-3, 2e-3, 20, lean=1)
        judge_schedule(chooser, "triangle", fine.triangle(3e-3, 3e-3), [])
        judge_schedule(chooser, "overhang", fine.hatch(overhang, recoat=0.1), overhang)


if __name__ == "__main__":
    warnings.simplefilter("ignore", isitl.DataWarning)
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
