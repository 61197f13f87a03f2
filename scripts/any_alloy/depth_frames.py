"""Frames for the built-in depth model: depth_frames.py PROGRAM FOLDER invented|real COUNT.

The model learns from invented alloys, whose recoil is varied too, and is tested on built-in
materials. Each run's frames have a file of their own, so the script resumes. Those of invented
alloys are then joined into FOLDER/training.h5, in reduced temperature.
"""

import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import h5py
import numpy as np
import runs
from numpy.typing import NDArray

# The ends of the reduced scale, as in lib/runtime/camera/model.h.
ROOM, SOLIDUS, BOILING = 300, 1700, 3100

SNAPSHOTS = 16
VIEWS = {"invented": ["--side=48", "--pixel=8um"], "real": ["--side=96", "--pixel=5um"]}
TESTED = ["ti-6al-4v", "316l", "ti-6al-4v", "316l", "in718", "alsi10mg"]
STACKS = ("surface_temperature", "melt_depth", "keyhole_depth")


def plan_training(random: np.random.Generator) -> tuple[runs.Material, runs.Track]:
    alloy = runs.invent_alloy(random)
    alloy["accommodation"] = min(runs.log_uniform(random, 0.25, 2), 1)
    effort, usual = runs.Effort(random.choice([0.5, 0.5, 3]), 6), random.random() < 0.9
    while not (track := runs.draw_track(random, alloy, effort, usual)) or track.spot > 200e-6:
        pass
    return alloy, track


def plan_test(random: np.random.Generator, name: str) -> tuple[runs.Material, runs.Track]:
    """Over the usual range of machines. A third are on the default cells."""
    power = random.uniform(80, 450) + (250 if name == "alsi10mg" else 0)
    speed, spot = random.uniform(0.4, 1.6), random.uniform(60e-6, 140e-6)
    track = runs.Track(power, speed, spot, random.choice([0, 0, 30e-6]), ROOM)
    return runs.built_in(name), track if random.random() < 1 / 3 else replace(track, cell=spot / 7)


def simulate(program: str, work: Path, kind: str, index: int) -> None:
    """Leaves INDEX.h5, or INDEX.txt with the cause of a failure."""
    target = work / f"depth-{kind}" / f"{index:04}.h5"
    if target.exists() or target.with_suffix(".txt").exists():
        return
    random, name = np.random.default_rng([index, 3, kind == "real"]), TESTED[index % len(TESTED)]
    alloy, track = plan_test(random, name) if kind == "real" else plan_training(random)
    duration = np.clip(random.uniform(0.6e-3, 1e-3) / track.speed, 0.4e-3, 1.2e-3)
    settings = {key: value for key, value in vars(track).items() if value or key == "powder"}
    settings |= {"seed": index + 1, "duration": duration, "snapshots": SNAPSHOTS}
    with tempfile.TemporaryDirectory(dir=work) as folder:
        material, made = Path(folder, "material.json"), Path(folder, "frames.h5")
        material.write_text(json.dumps(alloy))
        options = [f"--{key}={value:.6g}" for key, value in settings.items()]
        for command in (
            [
                "simulate",
                "--physics=fluid",
                *options,
                f"--material={material}",
                "-o",
                f"{folder}/run",
            ],
            ["depth", "frames", f"{folder}/run/runs.csv", *VIEWS[kind], "-o", str(made)],
        ):
            limited = ["prlimit", f"--cpu={runs.LONGEST_SECONDS}", program, *command, "--threads=1"]
            done = subprocess.run(limited, capture_output=True, text=True, check=False)
            if done.returncode:
                target.with_suffix(".txt").write_text(f"{' '.join(command)}\n{done.stderr}")
                return
        with h5py.File(made, "r+") as file:
            file.attrs.update(material=json.dumps(alloy), settings=json.dumps(settings))
        made.rename(target)


def reduced(temperatures: NDArray[np.float32], alloy: runs.Material) -> NDArray[np.float32]:
    excess = temperatures - alloy["solidus"]
    above = (BOILING - SOLIDUS) / (alloy["boiling_point"] - alloy["solidus"])
    below = (SOLIDUS - ROOM) / (alloy["solidus"] - ROOM)
    return np.asarray(SOLIDUS + excess * np.where(excess > 0, above, below), np.float32)


def join(work: Path) -> None:
    arrays: dict[str, list[NDArray[np.float32]]] = {name: [] for name in (*STACKS, "time", "run")}
    for path in sorted((work / "depth-invented").glob("*.h5")):
        with h5py.File(path) as file:
            alloy = json.loads(file.attrs["material"])
            arrays[STACKS[0]].append(reduced(file[STACKS[0]][:], alloy))
            for name in (*STACKS[1:], "time"):
                arrays[name].append(file[name][:])
            arrays["run"].append(np.full(SNAPSHOTS, int(path.stem)))
    with h5py.File(work / "training.h5", "w") as file:
        for name, parts in arrays.items():
            file[name] = np.concatenate(parts)
        for name in STACKS[1:]:
            file[name].attrs["units"] = "um"
        file.attrs.update(
            pixel_size_m=8e-6, solidus=SOLIDUS, beam_column=23.5, beam_row=23.5, heading=0
        )


def main() -> None:
    program, folder, kind, count = sys.argv[1:]
    work = Path(folder)
    (work / f"depth-{kind}").mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(int(os.environ.get("JOBS", os.cpu_count() or 1))) as pool:
        list(pool.map(lambda index: simulate(program, work, kind, index), range(int(count))))
    if kind == "invented":
        join(work)


if __name__ == "__main__":
    main()
