"""`isitl scan` against NIST's pads: pads.py PROGRAM MEASURED_FOLDER.

The built-in IN718 is calibrated on NIST's single tracks of that alloy, and on nothing else.
"""

import csv
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import mean

Row = dict[str, str]

PROGRAM, MEASURED = Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve()
LENGTHS = {"1x5": 0.84, "5x5": 4.84}  # of a track, in mm
PLACES = {("1x5", "middle"): 0.47, ("5x5", "middle"): 2.46, ("5x5", "start"): 0.38}
BEAM = "--power 285 --speed 0.96 --spot 72um"


def read(path: Path) -> list[Row]:
    return list(csv.DictReader(path.read_text().splitlines()))


def run(line: str, folder: Path) -> None:
    subprocess.run([PROGRAM, *line.split()], cwd=folder, capture_output=True, check=True)


def calibrate(folder: Path) -> None:
    names = ("power (W)", "speed (mm/s)", "spot (um)", "powder (um)", "width (um)", "depth (um)")
    tracks = read(MEASURED / "in718-nist.csv")
    tracks += [
        row for row in read(MEASURED / "laboratories.csv") if row["source"] == "nist-amb2025"
    ]
    lines = [",".join(names), *(",".join(row[name] for name in names) for row in tracks)]
    (folder / "tracks.csv").write_text("\n".join(lines))
    run("calibrate IN718 tracks.csv -o nist.h5", folder)


def scan(pad: str, powder: str, folder: Path) -> list[Row]:
    ends = (0, LENGTHS[pad])
    vectors = [f"{ends[i % 2]},{0.11 * i},{ends[1 - i % 2]},{0.11 * i},0.75" for i in range(10)]
    (folder / "pad.csv").write_text(
        "\n".join(["x0 (mm),y0 (mm),x1 (mm),y1 (mm),delay (ms)", *vectors])
    )
    run(f"scan nist.h5 pad.csv {BEAM} --powder {powder}um --step 10um -o pools.csv", folder)
    return read(folder / "pools.csv")


def main(folder: Path) -> None:
    calibrate(folder)
    sections: dict[tuple[str, str, str], list[Row]] = {}
    for row in read(MEASURED / "in718-pads-nist.csv"):
        sections.setdefault((row["pad (mm)"], row["powder (um)"], row["position"]), []).append(row)
    for (pad, powder, section), rows in sections.items():
        pools, place, found = scan(pad, powder, folder), 1e-3 * PLACES[pad, section], []
        for row in rows:
            own = (pool for pool in pools if int(pool["vector"]) == int(row["track"]) - 1)
            found.append(
                1e6 * float(min(own, key=lambda p: abs(float(p["x_m"]) - place))["depth_m"])
            )
        true = [float(row["depth (um)"]) for row in rows]
        error = mean(abs(a / b - 1) for a, b in zip(found, true, strict=True))
        print(f"{pad}, {powder} um of powder, {section}: mean error {error:.1%}")
        for title, depths in ("predicted", found), ("measured", true):
            alternation = mean(depths[3::2]) - mean(depths[2::2])
            print(
                f"  {title:10}",
                *(f"{d:4.0f}" for d in depths),
                f"  even less odd {alternation:+.0f}",
            )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
