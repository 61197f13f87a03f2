"""The README's error on unseen laboratories: test_other_laboratories.py PROGRAM."""

import os
import re
import sys
import unittest
from pathlib import Path

from program import PROGRAM, ProgramTest

ROOT = Path(__file__).resolve().parents[2]
MEASURED = ROOT.parent / "shared" / "data" / "measured"


class OtherLaboratories(ProgramTest):
    def claimed(self):
        line = re.search(
            r"never seen \| (\d+)% in width and (\d+)%", (ROOT / "README.md").read_text()
        )
        return [int(figure) / 100 for figure in line.groups()]

    def test_the_readme_gives_the_models_own_figures(self):
        stored = self.result("info 316L")["calibration"]
        errors = [stored[size]["error_after"] for size in ("width", "depth")]
        self.assertEqual([round(error, 2) for error in errors], self.claimed())

    @unittest.skipUnless(MEASURED.is_dir(), "the measured tracks are not here")
    def test_leaving_out_each_laboratory_gives_them_again(self):
        os.environ |= {"BUILD": str(Path(PROGRAM).parent), "OPENBLAS_NUM_THREADS": "1"}
        sys.path.insert(0, str(ROOT / "scripts" / "any_alloy"))
        import numpy as np
        from laboratories import coverage, predict_left_out, read_tracks, typical_error
        from library import BANK, DEPTH, WIDTH

        (bank,) = np.fromfile(ROOT / "data/models/any-alloy.bin", BANK)
        tracks = read_tracks(MEASURED)
        sizes, ends = predict_left_out(bank["networks"], tracks, tracks.laboratories)
        for size, claimed in zip((WIDTH, DEPTH), self.claimed(), strict=True):
            self.assertLess(typical_error(tracks, sizes, size), claimed + 0.006)
            self.assertTrue(0.85 <= coverage(tracks, ends, size) <= 0.95)


if __name__ == "__main__":
    unittest.main(verbosity=2)
