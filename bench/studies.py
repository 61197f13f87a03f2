"""Both papers' studies on the fluid solver's coarse runs: studies.py PROGRAM WORK_FOLDER.

It takes about half an hour on two cores. Runs and depth models that are in the folder are kept.
"""

import csv
import random
import sys
import time
from collections.abc import Iterable
from pathlib import Path

from accuracy import FIELD, FIVE_LEVELS, Bench

FLUID = "simulate --physics fluid --cell coarse"


def write(bench: Bench, name: str, rows: Iterable[dict[str, str]]) -> None:
    listed = list(rows)
    with (bench.folder / name).open("w", newline="") as file:
        writer = csv.DictWriter(file, listed[0])
        writer.writeheader()
        writer.writerows(listed)


def sweep(bench: Bench, folder: str, settings: str) -> list[dict[str, str]]:
    start = time.perf_counter()
    bench.run(f"{FLUID} {settings} -o {folder}")
    print(f"simulating {folder}: {time.perf_counter() - start:.0f} s", flush=True)
    return bench.rows(f"{folder}/runs.csv")


def fields(bench: Bench) -> None:
    """100 runs: 50 to train on, 10 to validate, and 40 to test, of which 20 lie outside."""
    rows = sweep(
        bench,
        "steel",
        "--material 316L --power 110:200:10 --speed 0.35:0.8:10 --spot 70um --powder 30um"
        " --absorptivity 0.38 --duration 0.75ms",
    )
    inside = random.Random(1).sample(rows[10:90], 80)
    write(bench, "train.csv", inside[:50])
    write(bench, "train20.csv", inside[:20])
    write(bench, "validation.csv", inside[50:60])
    write(bench, "test.csv", inside[60:] + rows[:10] + rows[90:])
    learn, images = "train train.csv --validate validation.csv", ("nrmse", "ssim", "r2")
    paper = f"{learn} --recipe paper"
    bench.score("paper, 1658 K", f"{paper} --levels 1658", "test.csv", *images, "size_error")
    transfer = "transfer model{seed}.h5 train20.csv --levels 1723"
    bench.score("paper, to 1723 K from 20 runs", transfer, "test.csv", "levels.1.nrmse")
    bench.score("paper, five levels", f"{paper} {FIVE_LEVELS}", "test.csv", *FIELD)
    bench.score(
        "nested, five levels",
        f"{learn} {FIVE_LEVELS}",
        "test.csv",
        *images,
        *FIELD[1:],
        "iou",
        "interval_coverage",
    )


def depths(bench: Bench) -> None:
    """46 runs, of which every fifth is kept for the test."""
    rows = sweep(
        bench,
        "titanium",
        "--material Ti-6Al-4V --power 130:430:7 --speed 0.6:1.2:7 --spot 100um --absorption scaling"
        " --duration 500us --snapshots 25",
    )
    kept = [row for row in rows if row["run"] not in ("6", "7", "14")]  # those that melt least
    for name, tested in (("teach", False), ("exam", True)):
        write(bench, f"{name}.csv", (row for row in kept if (int(row["run"]) % 5 == 0) == tested))
        bench.run(f"depth frames {name}.csv -o {name}.h5")
    for network in ("compact", "paper"):
        if not (bench.folder / f"{network}.h5").exists():
            bench.run(f"depth train teach.h5 --arch {network} --validate exam.h5 -o {network}.h5")
        scores = bench.run(f"depth evaluate {network}.h5 exam.h5")
        for part in ("melt", "keyhole"):
            score = scores[part]
            print(
                f"{network}, {part}: MAE {1e6 * score['mae_m']:.2f} um,"
                f" {1e6 * score['footprint_mae_m']:.2f} in the footprint;"
                f" depth R2 {score['depth_r2']:.4f}; {scores['frame_count']} frames",
                flush=True,
            )


if __name__ == "__main__":
    work = Path(sys.argv[2]).resolve()
    work.mkdir(parents=True, exist_ok=True)
    fields(Bench(work))
    depths(Bench(work))
