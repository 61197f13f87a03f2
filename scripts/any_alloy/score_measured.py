"""The model of all alloys against measurements: score_measured.py WORK_FOLDER TRACKS_FOLDER.

Build the library with the model first. If the variable RELEASED names the program of version 0.1.0,
its four models are scored too, on the laboratories that they were not calibrated on.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from baselines import eagar_tsai, scaling_law
from laboratories import (
    Calibration,
    Tracks,
    by_set,
    coverage,
    predict_left_out,
    read_tracks,
    typical_error,
)
from library import BUILD, DEPTH, SIZE_NAMES, WIDTH, Array, call, describe

SECTION = (WIDTH, DEPTH)
DRAWS = 10


def run(program: Path | str, *arguments: object) -> Any:
    line = [str(word) for word in (program, *arguments, "--json", "--threads=1")]
    return json.loads(subprocess.run(line, capture_output=True, check=True).stdout)


def write_table(path: Path, tracks: Tracks, columns: int = 7) -> Path:
    names = (
        "power (W)",
        "speed (m/s)",
        "spot (m)",
        "powder (m)",
        "preheat (K)",
        "width (m)",
        "depth (m)",
    )
    values = np.c_[tracks.inputs, np.nan_to_num(tracks.sizes[:, SECTION])][:, :columns]
    np.savetxt(path, values, "%.6g", ",", header=",".join(names[:columns]), comments="")
    return path


def sizes_of(pools: list[dict[str, Any]], end: str = "") -> Array:
    """NaN for a refused row."""
    return np.array([[pool.get(f"{name}{end}_m", np.nan) for name in SIZE_NAMES] for pool in pools])


def show(title: str, tracks: Tracks, sizes: Array, ends: Array | None = None) -> None:
    line = f"{title:46}"
    for size in SECTION:
        line += f"  {SIZE_NAMES[size]} {typical_error(tracks, sizes, size):5.1%}"
        line += "" if ends is None else f" ({coverage(tracks, ends, size):.0%} held)"
    print(line, flush=True)


def leave_out(method: Callable[[Tracks, Tracks], Array], tracks: Tracks, groups: Array) -> Array:
    sizes = np.zeros(tracks.sizes.shape)
    for group in set(groups):
        sizes[groups == group] = method(tracks[groups != group], tracks[groups == group])
    return sizes


def score_strangers(networks: Array, tracks: Tracks, folder: Path) -> None:
    for name, groups in ("alloy", tracks.alloys), ("laboratory", tracks.laboratories):
        sizes, ends = predict_left_out(networks, tracks, groups)
        show(f"each {name} left out", tracks, sizes, ends)
        show("  the scaling law", tracks, leave_out(scaling_law, tracks, groups))
        show("  Eagar-Tsai", tracks, leave_out(eagar_tsai, tracks, groups))
    for size in range(4):
        for name, ratios in by_set(tracks, sizes[:, size] / tracks.sizes[:, size], size).items():
            error, ratio = np.median(abs(ratios - 1)), np.median(ratios)
            print(
                f"    {SIZE_NAMES[size]:14}{name:34}{len(ratios):4} tracks ",
                f"{error:4.0%}  ratio {ratio:.2f}",
            )
    if program := os.environ.get("RELEASED"):
        released = np.full(tracks.sizes.shape, np.nan)
        seen = np.isin(tracks.laboratories, ("hofmann", "totis", "gan", "nist"))
        for alloy in "316L", "Ti-6Al-4V", "IN718":
            own = (tracks.alloys == alloy) & ~seen
            table = write_table(folder / "settings.csv", tracks[own], 4)
            released[own] = sizes_of(run(program, "predict", alloy, "--table", table))
        answered = released[:, DEPTH] >= 0
        show("version 0.1.0, where it answers", tracks[answered], released[answered])
        show("  this model on those tracks", tracks[answered], sizes[answered])


def score_dozens(networks: Array, tracks: Tracks, folder: Path) -> None:
    """Each set is calibrated from a model that has seen none of its laboratory's tracks."""
    program, figures = BUILD / "isitl", []
    for name in by_set(tracks, tracks.sets, DEPTH, least=30):
        own = tracks[tracks.sets == name]
        entry = describe(own.alloys[0]).entry.copy()
        entry["law"] = Calibration(
            networks, tracks[tracks.laboratories != own.laboratories[0]]
        ).law(own.alloys[0])
        call("export", entry, bytes(folder / "parent.bin"))
        results = []
        for draw in range(DRAWS):
            order = np.random.default_rng(draw).permutation(len(own.sets))
            known, others = own[order[:12]], own[order[12:]]
            run(
                program,
                "calibrate",
                folder / "parent.bin",
                write_table(folder / "known.csv", known),
                "-o",
                folder / "own.h5",
            )
            pools = run(
                program,
                "predict",
                folder / "own.h5",
                "--table",
                write_table(folder / "others.csv", others, 5),
            )
            sizes, low, high = (sizes_of(pools, end) for end in ("", "_low", "_high"))
            held = (low <= others.sizes) & (others.sizes <= high)
            results.append(np.c_[abs(sizes / others.sizes - 1)[:, SECTION], held[:, SECTION]])
        every = np.concatenate(results)
        figures.append([*np.nanmedian(every[:, :2], 0), *every[:, 2:].mean(0)])
        print(
            "    {:34}width {:5.1%}  depth {:5.1%}  held {:.0%} and {:.0%}".format(
                name, *figures[-1]
            )
        )
    print(
        "from 12 tracks: width {:.1%}, depth {:.1%}, held {:.0%} and {:.0%}".format(
            *np.median(figures, 0)
        )
    )


def main() -> None:
    networks, tracks = (
        np.load(Path(sys.argv[1], "networks.npz"))["networks"],
        read_tracks(Path(sys.argv[2])),
    )
    with tempfile.TemporaryDirectory() as folder:
        score_strangers(networks, tracks, Path(folder))
        score_dozens(networks, tracks, Path(folder))


if __name__ == "__main__":
    main()
