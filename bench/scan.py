"""Times isitl scan: scan.py PROGRAM [--path FILE] [--thesis 3DTHESIS].

Times are seconds of the whole program with its files written, the least of five runs. --path is a
path to time in place of the generated ones. --thesis is ORNL's 3DThesis program, which is then run
once on the square of docs/scan.md, and whose ExaCA file is compared with ours.
"""

import argparse
import shlex
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

CELL = 10e-6
BEAM = "--power 200 --speed 1 --spot 80um"
CONDUCTION = "316L --physics conduction --absorptivity 0.4"
SQUARE = f"{CONDUCTION} rectangle:2mm --hatch 100um {BEAM}"
SQUARE += " --conductivity 25 --heat-capacity 5e6 --source-depth 10um"

# The same square. Its widths are 1.2247 times ours, and it tracks only the pool's surface, which is
# its fastest mode. The domain just holds the melt.
THESIS_FILES = {
    "Input": "Simulation { Name square Mode Mode.txt Material Material.txt Beam Beam.txt "
    "Path Path.txt } Options { Domain Domain.txt Output Output.txt Settings Settings.txt }",
    "Mode": "Solidification { Tracking Surface Timestep 1e-5 }",
    "Material": "Constants { T_0 300 T_L 1723 k 25 c 625 p 8000 }",
    "Beam": "Shape { Width_X 48.9898e-6 Width_Y 48.9898e-6 Depth_Z 12.2474e-6 } "
    "Intensity { Power 200 Efficiency 0.4 }",
    "Domain": "X { Min -1e-4 Max 21e-4 Res 1e-5 } Y { Min -1e-4 Max 21e-4 Res 1e-5 } "
    "Z { Min -1.2e-4 Max 0 Res 1e-5 }",
    "Output": "Grid { x 1 y 1 z 1 } Temperature { T 0 } Solidification { RDF 1 }",
    "Settings": "Compute { MaxThreads 1 }",
}


def seconds(command: str, rounds: int = 5, folder: Path | None = None) -> float:
    times = []
    for _ in range(rounds):
        start = time.perf_counter()
        subprocess.run(shlex.split(command), check=True, capture_output=True, cwd=folder)
        times.append(time.perf_counter() - start)
    return min(times)


def write_thesis_case(folder: Path) -> None:
    """Its files have a line for each title, brace, and key with its value."""
    for name, text in THESIS_FILES.items():
        lines = []
        for group in text.split("}")[:-1]:
            title, words = (part.split() for part in group.split("{"))
            lines += [*title, "{", *map("\t".join, zip(words[::2], words[1::2], strict=True)), "}"]
        (folder / f"{name}.txt").write_text("\n".join(lines) + "\n")
    moves = ["Mode\tX(mm)\tY(mm)\tZ(mm)\tPmod\tVel(m/s)/Time(s)"]
    for track in range(20):
        x, y = 2 * (track % 2), 0.05 + 0.1 * track
        moves += [f"1\t{x}\t{y:g}\t0\t0\t{5e-4 if track else 0}", f"0\t{2 - x}\t{y:g}\t0\t1\t1"]
    (folder / "Path.txt").write_text("\n".join(moves) + "\n")
    (folder / "Data").mkdir()


def last_freezings(file: Path) -> dict[tuple[int, ...], NDArray[np.float64]]:
    """Each node's last time of freezing, and its cooling rate then."""
    rows = np.loadtxt(file, delimiter=",", skiprows=1)
    rows = rows[np.argsort(rows[:, 4])]
    nodes = np.rint(rows[:, :3] / CELL).astype(int).tolist()
    return dict(zip(map(tuple, nodes), rows[:, 4:6], strict=True))


def compare(own_file: Path, peer_file: Path) -> None:
    own, peer = last_freezings(own_file), last_freezings(peer_file)
    both, either = own.keys() & peer.keys(), own.keys() | peer.keys()
    ours, theirs = (np.array([rows[node] for node in both]) for rows in (own, peer))
    print(
        f"{len(both) / len(either):.2%} of the {len(either)} melted nodes agree; the median "
        f"differences are {1e6 * np.median(abs(ours - theirs)[:, 0]):.2f} us in freezing and "
        f"{np.median(abs(ours / theirs - 1)[:, 1]):.2%} in cooling rate"
    )


def main(folder: Path) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("--path")
    parser.add_argument("--thesis", type=Path)
    given = parser.parse_args()
    program, work = shlex.quote(given.program), shlex.quote(str(folder))

    own = seconds(f"{program} scan --threads 1 {SQUARE} --exaca {work}/square.csv")
    print(f"ExaCA file of the 2 mm square: {own:.3f} s")
    if given.thesis:
        write_thesis_case(folder)
        peer = seconds(f"{shlex.quote(str(given.thesis.resolve()))} Input.txt", 1, folder)
        print(f"3DThesis: {peer:.1f} s, which is {peer / own:.0f} times as long")
        compare(folder / "square.csv", next(folder.rglob("*RDF*.csv")))

    paths = [f"rectangle:10mm,{height}mm --hatch 100um" for height in (20, 200)]
    paths = [shlex.quote(given.path)] if given.path else paths
    for source, path in [*(("316L", p) for p in paths), (CONDUCTION, paths[0])]:
        line = f"{program} scan {source} {path} {BEAM} -o {work}/pools.csv --threads"
        one, two = (seconds(f"{line} {threads}") for threads in (1, 2))
        with (folder / "pools.csv").open() as table:
            count = sum(1 for _ in table) - 1
        physics = "conduction" if source == CONDUCTION else "a model"
        print(f"{path}: {count} pools by {physics} in {one:.3f} s, or {two:.3f} s on two threads")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
