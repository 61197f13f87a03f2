"""Writes the model of all alloys: build.py WORK_FOLDER TRACKS_FOLDER OUTPUT.

WORK_FOLDER has the runs of runs.py. The networks are kept there, so that the calibration can be
repeated or scored without them being fitted again; delete networks.npz after adding runs.
"""

import sys
from pathlib import Path

import numpy as np
from laboratories import (
    Calibration,
    Tracks,
    coverage,
    predict_left_out,
    predict_tracks,
    read_tracks,
    typical_error,
)
from learn import Run, learn, load_runs
from library import BANK, DEPTH, LAW, Array, built_in_names, describe, predict

CREDITS = (
    "on {count} tracks from {laboratories} laboratories: "
    "Hofmann et al. (doi 10.5281/zenodo.16979848), "
    "Vaglio, Totis et al. (doi 10.17632/s9438vb5xd.1), "
    "Cunningham et al. and Gan et al. (doi 10.1038/s41467-021-22704-0), all CC BY 4.0; "
    "Coen et al. (doi 10.1016/j.jmatprotec.2022.117547); "
    "Chen et al. (doi 10.1016/j.addma.2020.101642); "
    "NIST (doi 10.1007/s40192-020-00169-1, 10.18434/mds2-2718, mds2-2923 and mds2-3707); "
    "and studies in MeltpoolNet (doi 10.1016/j.addma.2022.102817)"
)


def test_against_solver(bank: Array, tests: list[Run]) -> None:
    """Sets the test error, and the intervals for the solver, from runs of the real alloys."""
    melted = [run for run in tests if run.sizes[DEPTH] > run.report["cell_m"]]
    law = np.zeros((), LAW)
    found = [predict(bank["networks"], law, r.alloy, r.inputs[None])[0]["sizes"][0] for r in melted]
    true = np.array([run.sizes for run in melted])
    errors = abs(np.array(found)[:, :3] / true[:, :3] - 1)
    print(
        "against the solver: median errors of length, width and depth",
        np.median(errors, 0).round(3),
    )
    bank["test_count"], bank["test_error"] = len(melted), errors.mean(0)
    bank["misrepresented"] = np.nan
    logs = abs(np.log((np.array(found) + 3e-6) / (true + 3e-6)))
    bank["solver_law"]["variances"] = (np.percentile(logs, 85, axis=0) / 1.645) ** 2
    bank["solver_law"]["power_variance"] = 0.025**2


def calibrate(bank: Array, tracks: Tracks) -> None:
    networks = bank["networks"]
    plain = dict.fromkeys(tracks.alloys, np.zeros((), LAW))
    before = predict_tracks(networks, tracks, plain, tracks.inputs)[0]
    after, ends = predict_left_out(networks, tracks, tracks.laboratories)
    reports = [
        [
            np.sum(tracks.sizes[:, size] > 0),
            typical_error(tracks, before, size),
            typical_error(tracks, after, size),
            coverage(tracks, ends, size),
        ]
        for size in range(4)
    ]
    calibration = Calibration(networks, tracks)
    bank["measured_law"] = calibration.law("")
    for index, name in enumerate(built_in_names()):
        bank["alloys"][index] = describe(name).entry
        bank["alloys"][index]["law"] = calibration.law(name)
    bank["measured_law"]["reports"] = bank["alloys"]["law"]["reports"] = reports
    credits = CREDITS.format(count=len(tracks.sets), laboratories=len(set(tracks.laboratories)))
    bank["credits"] = credits.encode()


def main() -> None:
    work, tracks, output = map(Path, sys.argv[1:])
    kept, bank = work / "networks.npz", np.zeros((), BANK)
    if not kept.exists():
        invented = load_runs(work, "invented")
        networks, modes = learn(invented)
        traits = np.array([run.alloy.traits for run in invented])
        ranges = np.c_[traits.min(0), traits.max(0)]
        np.savez(kept, networks=networks, modes=modes, trait_ranges=ranges, run_count=len(invented))
    for key, value in np.load(kept).items():
        bank[key] = value
    # A pure metal's melting range is 0, which no draw is exactly.
    bank["trait_ranges"][0, 0] = 0
    test_against_solver(bank, load_runs(work, "real"))
    calibrate(bank, read_tracks(tracks))
    output.write_bytes(bank.tobytes())


if __name__ == "__main__":
    main()
