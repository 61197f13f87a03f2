"""The model of all alloys against the solver's runs of real alloys: score_solver.py WORK_FOLDER.

Build the program with the model first. Sizes are against those that the solver reports, and the IoU
and the temperatures between the levels are those of `isitl evaluate`.
"""

import sys
from pathlib import Path

import numpy as np
import runs
from library import BUILD, SIZE_NAMES
from score_measured import run


def score(folder: Path, report: dict[str, float], settings: dict[str, float]) -> list[float]:
    program, material = BUILD / "isitl", folder / "material.json"
    options = [f"--{key}={value}" for key, value in settings.items() if key != "cell"]
    pool = run(program, "predict", material, "--as-simulated", *options)
    scores = run(program, "evaluate", material, folder / "run" / "runs.csv", *options[2:])
    errors = [abs(pool[f"{name}_m"] / report[f"{name}_m"] - 1) for name in SIZE_NAMES[:3]]
    absorbed = abs(pool["absorbed_power_W"] / (report["net_absorptance"] * settings["power"]) - 1)
    field = [scores["levels"][1]["iou"], scores["shell_relative_error"]]
    return [*errors, absorbed, *(np.nan if figure is None else figure for figure in field)]


def main() -> None:
    found = {
        int(folder.name): score(folder, report, report["settings"])
        for folder, report in runs.finished(Path(sys.argv[1]), "real")
        if report["depth_m"] > report["cell_m"]
    }
    groups = {
        "all": list(found),
        "over the whole range": [i for i in found if i < runs.WIDE_TESTS],
        "at usual settings": [i for i in found if i >= runs.WIDE_TESTS],
    }
    for number, (names, *_) in enumerate(runs.FAMILIES):
        groups[f"like {names[0]}"] = [i for i in found if i % len(runs.FAMILIES) == number]
    for title, chosen in groups.items():
        figures = np.array([found[i] for i in chosen])
        print(
            f"{title:22}{len(chosen):3} runs: sizes {np.median(figures[:, :3]):.1%}",
            "(length {:.1%}, width {:.1%}, depth {:.1%}), absorbed {:.1%}, IoU {:.3f},"
            " temperature {:.1%}".format(*np.nanmedian(figures, 0)),
        )


if __name__ == "__main__":
    main()
