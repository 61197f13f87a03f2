"""Times isitl scan: scan.py PROGRAM [--path FILE] [--peer COMMAND RESULT.csv].

Times are CPU seconds of the whole program on one thread, the least of three runs. --path is a path
to time in place of the generated ones. --peer runs another solver's command for the same square,
and compares the ExaCA file that it writes. docs/scan.md describes the square.
"""

import argparse
import resource
import shlex
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

CELL = 10e-6
BEAM = "--power 200 --speed 1 --spot 80um --absorptivity 0.4"
SQUARE = f"316L rectangle:2mm --hatch 100um --physics conduction {BEAM}"
SQUARE += " --conductivity 25 --heat-capacity 5e6 --source-depth 10um"
SWEEP = "--power 150:400:4 --speed 0.7:1.1:3 --preheat 300:1400:5 --cell 10um"


def cpu_time(command: str, rounds: int = 3) -> float:
    times = []
    for _ in range(rounds):
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run(shlex.split(command), check=True, capture_output=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        times.append(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
    return min(times)


def last_freezings(file: Path) -> dict[tuple[int, ...], NDArray[np.float64]]:
    """Each node's last time of freezing, and its cooling rate then."""
    rows = np.loadtxt(file, delimiter=",", skiprows=1)
    rows = rows[np.argsort(rows[:, 4])]
    nodes = np.rint(rows[:, :3] / CELL).astype(int).tolist()
    return dict(zip(map(tuple, nodes), rows[:, 4:6], strict=True))


def compare(own_file: Path, peer_file: Path) -> None:
    own, peer = last_freezings(own_file), last_freezings(peer_file)
    both = own.keys() & peer.keys()
    ours, theirs = (np.array([rows[node] for node in both]) for rows in (own, peer))
    print(
        f"{len(both) / len(own.keys() | peer.keys()):.2%} of the melted nodes agree; the median "
        f"differences are {1e6 * np.median(abs(ours - theirs)[:, 0]):.2f} us in freezing and "
        f"{np.median(abs(ours / theirs - 1)[:, 1]):.2%} in cooling rate"
    )


def main(folder: Path) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("--path")
    parser.add_argument("--peer", nargs=2)
    given = parser.parse_args()
    program, work = shlex.quote(given.program), shlex.quote(str(folder))
    scan = f"{program} scan --threads 1"

    own = cpu_time(f"{scan} {SQUARE} --exaca {work}/square.csv")
    print(f"ExaCA file of the 2 mm square: {own:.3f} s")
    if given.peer:
        peer = cpu_time(given.peer[0], rounds=1)
        print(f"the peer: {peer:.3f} s, which is {peer / own:.1f} times as long")
        compare(folder / "square.csv", Path(given.peer[1]))

    steel = "--material 316L --spot 80um --absorptivity 0.4"
    cpu_time(f"{program} simulate {steel} {SWEEP} -o {work}/runs", rounds=1)
    cpu_time(f"{program} train {work}/runs/runs.csv -o {work}/model.h5", rounds=1)
    paths = [f"rectangle:10mm,{height}mm --hatch 100um" for height in (20, 200)]
    for path in [shlex.quote(given.path)] if given.path else paths:
        seconds = cpu_time(f"{scan} {work}/model.h5 {path} {BEAM} -o {work}/pools.csv")
        with (folder / "pools.csv").open() as table:
            print(f"{path}: {sum(1 for _ in table) - 1} pools by a model in {seconds:.3f} s")
    path = shlex.quote(given.path) if given.path else paths[0]
    seconds = cpu_time(f"{scan} 316L {path} --physics conduction {BEAM} -o {work}/pools.csv", 1)
    print(f"{path}: by conduction in {seconds:.3f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
