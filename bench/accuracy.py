"""The figures of docs/accuracy.md: accuracy.py PROGRAM [DATA_FOLDER].

DATA_FOLDER holds conduction-316l and keyhole-ti64. Without it, only the figures that come from the
program's own solver are measured. Scores are medians over three seeds.
"""

import csv
import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

PROGRAM = str(Path(sys.argv[1]).resolve())
FIVE_LEVELS = "--levels 1658,1684,1700,1712,1723"
FIELD = ("nrmse", "size_error", "box_mae_K", "shell_mae_K", "gradient_mae_K_per_m", "penetration")
SIZES = ("length", "width", "depth")


class Bench:
    """Runs the program in a scratch folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def run(self, line: str) -> Any:
        command = [PROGRAM, *line.split(), "--json"]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)
        if done.returncode:
            sys.exit(f"{line}: {done.stderr}")
        return json.loads(done.stdout)

    def rows(self, table: Path | str) -> list[dict[str, str]]:
        path = self.folder / table
        rows = csv.DictReader(path.read_text().splitlines())
        return [row | {"file": str(path.parent / row["file"])} for row in rows]

    def join(self, name: str, *tables: Path | str) -> str:
        rows = [row for table in tables for row in self.rows(table)]
        with (self.folder / name).open("w", newline="") as file:
            writer = csv.DictWriter(file, rows[0])
            writer.writeheader()
            writer.writerows(rows)
        return name

    def score(self, title: str, learn: str, test: Path | str, *keys: str) -> None:
        """`learn` may hold {seed}. A key is a path into the evaluation, as in levels.1.nrmse."""
        seconds, results = [], []
        for seed in (1, 2, 3):
            start = time.perf_counter()
            self.run(f"{learn.format(seed=seed)} --seed {seed} -o model{seed}.h5")
            seconds.append(time.perf_counter() - start)
            results.append(self.run(f"evaluate model{seed}.h5 {test}"))
        print(f"{title}: {statistics.median(seconds):.1f} s")
        for key in keys:
            values = [look_up(result, key) for result in results]
            low, middle, high = sorted(values)
            line = f"  {key:28}{middle:10.5g}  ({low:.5g} to {high:.5g})"
            if "median" not in key:
                line += f"  nearest run {look_up(results[0]['nearest_run'], key):.4g}"
            print(line, flush=True)


def look_up(result: Any, key: str) -> float:
    for part in key.split("."):
        result = result[int(part)] if isinstance(result, list) else result[part]
    return float("nan") if result is None else float(result)


def conduction(bench: Bench, data: Path) -> None:
    test = bench.join("test.csv", data / "test_inside.csv", data / "test_outside.csv")
    paper = f"train {data}/train.csv --recipe paper"
    bench.score("paper, 1658 K", f"{paper} --levels 1658", test, "nrmse", "ssim", "r2")
    transfer = f"transfer model{{seed}}.h5 {data}/train20.csv --levels 1723"
    bench.score("paper, to 1723 K from 20 runs", transfer, test, "levels.1.nrmse")
    bench.score("paper, five levels", f"{paper} {FIVE_LEVELS}", test, *FIELD)
    wide = "--levels 1350,1650,2010,2460,3000"
    bench.score(
        "nested, 1350 to 3000 K", f"train {data}/train.csv {wide}", test, "shell_relative_error"
    )
    for table in ("train20", "train"):
        learn = f"train {data}/{table}.csv {FIVE_LEVELS}"
        bench.score(f"nested, {table}", learn, test, *FIELD, "interval_coverage")
    learn = f"train {data}/train.csv --material 316L"
    bench.score("nested, default levels", learn, test, "nrmse", "shell_relative_error")
    bench.run(f"{learn} -o steel.h5")
    another_alloy(
        bench,
        "steel.h5",
        "--power 120:190:4 --speed 0.35:0.8:2",
        "--power 124:186:5 --speed 0.38:0.77:5",
    )


def keyhole(bench: Bench, data: Path) -> None:
    keys = ("levels.1.iou", "median.levels.1.iou", "keyhole_depth_error_m", "size_error")
    learn = f"train {data}/train.csv --material Ti-6Al-4V"
    bench.score(
        "keyholes, default levels", learn, data / "test.csv", "levels.1.temperature_K", *keys
    )
    bench.score("keyholes, 1873 and 1923 K", f"{learn} --levels 1923", data / "test.csv", *keys)


def another_alloy(bench: Bench, parent: str, eight: str, unseen: str) -> None:
    for alloy in ("IN718", "Ti64"):
        name = f"{alloy}-{parent}"
        bench.run(f"simulate --material {alloy} --spot 70um {eight} -o {name}")
        bench.run(f"simulate --material {alloy} --spot 70um {unseen} -o {name}-test")
        for learn in ("train", f"transfer {parent}"):
            title, keys = f"{alloy}, 8 runs, {learn}", ("size_error", "shell_relative_error")
            bench.score(title, f"{learn} {name}/runs.csv", f"{name}-test/runs.csv", *keys)


def scattered(low: float, high: float, seed: int) -> str:
    """Sixteen values over a range and a tenth of it beyond each end."""
    draw = random.Random(seed)
    places = [-0.1 + 1.2 * (i + draw.random()) / 16 for i in range(16)]
    return ",".join(f"{low + (high - low) * place:.5g}" for place in places)


def predict_and_measure(bench: Bench, model: str, sweep: str) -> list[tuple[Any, Any]]:
    with tempfile.TemporaryDirectory(dir=bench.folder) as folder:
        bench.run(f"simulate {sweep} -o {folder}")
        truths = [bench.run(f"measure {row['file']}") for row in bench.rows(f"{folder}/runs.csv")]
        return list(
            zip(bench.run(f"predict {model} --table {folder}/runs.csv"), truths, strict=True)
        )


def intervals(bench: Bench) -> None:
    sweeps = (
        ("316L --spot 80um", (110, 280), (0.45, 1.1), 7),
        ("IN625 --spot 65um --absorptivity 0.42", (120, 260), (0.5, 1.3), 6),
        ("Ti64 --spot 90um --source-depth 25um", (90, 220), (0.6, 1.4), 7),
    )
    for index, (alloy, (p0, p1), (v0, v1), steps) in enumerate(sweeps):
        grid = f"--power {p0}:{p1}:{steps} --speed {v0}:{v1}:{steps}"
        bench.run(f"simulate --material {alloy} {grid} -o grid{index}")
        bench.run(f"train grid{index}/runs.csv -o grid{index}.h5")
        unseen = f"--power {scattered(p0, p1, index)} --speed {scattered(v0, v1, index + 10)}"
        pairs = predict_and_measure(bench, f"grid{index}.h5", f"--material {alloy} {unseen}")
        print(f"90% intervals, {alloy}")
        for where, wanted in (("inside", {False}), ("outside", {True}), ("all", {False, True})):
            held = [
                guess[f"{size}_low_m"] <= truth[f"{size}_m"] <= guess[f"{size}_high_m"]
                for guess, truth in pairs
                for size in SIZES
                if guess["extrapolated"] in wanted
            ]
            print(f"  {where:8}{len(held) // 3:4} runs {statistics.mean(held):7.1%}", flush=True)


def onset_of_melting(bench: Bench) -> None:
    steel = "--material 316L --spot 80um"
    bench.run(f"simulate {steel} --power 6:46:9 --speed 0.3:1.5:6 -o weak")
    bench.run("train weak/runs.csv -o weak.h5")
    pairs = predict_and_measure(
        bench, "weak.h5", f"{steel} --power 6.3:45.5:40 --speed 0.33:1.47:9"
    )
    clear = [(guess, truth) for guess, truth in pairs if abs(truth["peak_K"] / 1658 - 1) > 0.01]
    wrong = sum((guess["length_m"] > 0) != (truth["length_m"] > 0) for guess, truth in clear)
    cold = sum(truth["length_m"] == 0 for _, truth in clear)
    print(f"melting: {wrong} of {len(clear)} runs miscalled; {cold} do not melt")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder))
        if len(sys.argv) > 2:
            conduction(bench, Path(sys.argv[2]).resolve() / "conduction-316l")
            keyhole(bench, Path(sys.argv[2]).resolve() / "keyhole-ti64")
        onset_of_melting(bench)
        intervals(bench)
        bench.run("simulate --material 316L --spot 70um --power 100:300:7 --speed 0.4:1.2:7 -o own")
        bench.run("train own/runs.csv -o own.h5")
        another_alloy(
            bench,
            "own.h5",
            "--power 110:290:4 --speed 0.45:1.15:2",
            "--power 120:280:5 --speed 0.5:1.1:5",
        )


if __name__ == "__main__":
    main()
