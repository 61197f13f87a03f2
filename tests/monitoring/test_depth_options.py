"""Python's depth functions give the files that `isitl depth` gives, with the same options."""

import unittest
from pathlib import Path

import numpy as np
from program import ProgramTest

import isitl

STORED = Path(__file__).resolve().parents[1] / "stored"
MODEL = STORED / "depth-model-1.h5"


class Options(ProgramTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.model = isitl.DepthModel(MODEL)
        stored = isitl.Frames.load(STORED / "frames.h5")
        cls.images, cls.pixel = stored.read()[0], stored.camera.pixel_size

    def agree(self, images, options, **described):
        np.save(self.folder / "frames.npy", images)
        frames = isitl.Frames.load(self.folder / "frames.npy", self.pixel).describe(**described)
        line = f"depth predict {MODEL} frames.npy --pixel {self.pixel} {options}"
        for ending in ("csv", "obj"):
            self.run_ok(f"{line} -o program.{ending}")
            results = self.model.predict(frames, self.folder / f"python.{ending}")
            ours, theirs = (self.folder / f"{name}.{ending}" for name in ("python", "program"))
            self.assertEqual(ours.read_text(), theirs.read_text())
        self.assertGreater(np.nanmax(results.depth), 0)
        return frames

    def test_pose_unit_and_range(self):
        frames = self.agree(
            self.images - np.float32(273.15),
            "--temperature-unit C --beam 15,16 --heading 2 --saturation 2500C",
            temperature_unit="C",
            beam=(15, 16),
            heading="2deg",
            saturation="2500C",
        )
        predictor = isitl.Depth(self.model, frames.camera)
        predictor.predict_frame(frames, 0)
        self.assertTrue((self.folder / "program.csv").read_text().startswith(predictor.csv(0)))
        self.assertWarnsRegex(isitl.DataWarning, "heading", frames.describe, heading=0.1)
        stranger = isitl.Depth(self.model, isitl.Camera(16, 16, self.pixel))
        self.assertRaisesRegex(isitl.DataError, "another camera", stranger.predict_frame, frames, 0)

    def test_counts_and_a_table(self):
        self.write("camera.csv", "counts,temperature (K)\n100,200\n4000,8000\n")
        self.agree(self.images / 2, "--table camera.csv", table=self.folder / "camera.csv")

    def test_two_colours(self):
        bands = np.array([700e-9, 950e-9])[:, None, None]
        radiance = 1 / bands**5 / np.expm1(0.014388 / bands / self.images[:, None].astype(float))
        self.agree(
            (60000 * radiance / radiance.max()).astype(np.float32),
            "--wavelengths 700nm,950nm --counts 0,0.001,65535",
            wavelengths=("700nm", "950nm"),
            counts=(0, 0.001, 65535),
        )


if __name__ == "__main__":
    unittest.main(verbosity=2)
