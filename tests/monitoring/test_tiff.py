"""What TIFF files say about their own frames: test_tiff.py PROGRAM."""

import struct
import unittest
import warnings

import numpy as np
from program import ProgramTest

import isitl

DESCRIPTION, ORIENTATION, PHOTOMETRIC, SUBFILE, EXTRA_SAMPLES = 270, 274, 262, 254, 338
X_RESOLUTION, Y_RESOLUTION = 282, 283
STACK = np.random.default_rng(1).integers(300, 3000, (6, 8, 12)).astype("u2")
IMAGEJ = "ImageJ=1.54f\nimages=6\n"


def tiff(pages, first=None, every=None, *, order="<", listed=None, planar=False):
    """Pages of 16-bit values, [y][x] or [y][x][sample]. A page may be a pair with its own tags.
    `first` and `every` are tags of the first page and of all. Only `listed` get a directory."""
    pages = [page if isinstance(page, tuple) else (page, {}) for page in pages]
    data = bytearray(struct.pack(f"{order}2sHI", b"II" if order == "<" else b"MM", 42, 0))
    strips = []
    for values, _ in pages:
        parts = list(np.moveaxis(values, 2, 0)) if planar else [values]
        strips.append([(len(data) + i * part.nbytes, part.nbytes) for i, part in enumerate(parts)])
        data += b"".join(part.astype(f"{order}u2").tobytes() for part in parts)
    link = 4
    for index, (values, own) in enumerate(pages[:listed]):
        samples = values.shape[2] if values.ndim > 2 else 1
        offsets, sizes = zip(*strips[index], strict=True)
        tags = {256: [values.shape[1]], 257: [len(values)], 258: [16] * samples, PHOTOMETRIC: [1]}
        tags |= {273: offsets, 277: [samples], 279: sizes, 284: [1 + planar]}
        tags |= (every or {}) | (first or {} if index == 0 else {}) | own
        entries = b""
        for tag, value in sorted(tags.items()):
            if isinstance(value, str):
                kind, count, raw = 2, len(value) + 1, value.encode("latin-1") + b"\0"
            elif tag in (X_RESOLUTION, Y_RESOLUTION):
                kind, count, raw = 5, 1, struct.pack(f"{order}2I", *value)
            else:
                kind, count, raw = 4, len(value), struct.pack(f"{order}{len(value)}I", *value)
            if len(raw) > 4:
                raw, data = struct.pack(f"{order}I", len(data)), data + raw + b"\0" * (len(raw) % 2)
            entries += struct.pack(f"{order}HHI4s", tag, kind, count, raw)
        struct.pack_into(f"{order}I", data, link, len(data))
        data += struct.pack(f"{order}H", len(tags)) + entries + bytes(4)
        link = len(data) - 4
    return bytes(data)


class Tiff(ProgramTest):
    def load(self, data, pixel=5e-6):
        (self.folder / "s.tif").write_bytes(data)
        return isitl.Frames.load(self.folder / "s.tif", pixel)

    def reads_as(self, expected, *arguments, **options):
        frames = self.load(tiff(*arguments, **options))
        np.testing.assert_allclose(frames.read()[0].reshape(np.shape(expected)), expected, 1e-6)
        self.assertEqual(len(frames), len(expected))

    def is_refused(self, words, *arguments, **options):
        with self.assertRaisesRegex(isitl.Error, words):
            self.load(tiff(*arguments, **options))

    def test_imagejs_calibration_is_applied(self):
        x = STACK.astype(float)
        for calibration, expected in {
            "cf=0\nc0=0.0\nc1=0.8\nvunit=K": 0.8 * x,
            "cf=0\nc0=-20\nc1=0.5\nvunit=\\u00B0C": 0.5 * x + 253.15,
            "cf=0\nc0=-20\nc1=0.5\nvunit=\xb0C": 0.5 * x + 253.15,
            "cf=0\nc0=-100.0\nc1=1.0\nvunit=Gray Value": x - 100,
            "cf=1\nc0=5\nc1=0.5\nc2=1.0E-4\nvunit=K": 5 + 0.5 * x + 1e-4 * x * x,
            "cf=4\nc0=300\nc1=0.001\nvunit=K": 300 * np.exp(0.001 * x),
            "cf=5\nc0=200\nc1=0.25\nvunit=K": 200 * x**0.25,
            "cf=6\nc0=200\nc1=3\nvunit=K": 200 * np.log(3 * x),
            "vunit=C": x + 273.15,
        }.items():
            for listed in (None, 1):
                self.reads_as(expected, STACK, {DESCRIPTION: IMAGEJ + calibration}, listed=listed)

    def test_a_calibration_is_never_dropped_or_applied_twice(self):
        self.is_refused("calibration function 8", STACK, {DESCRIPTION: IMAGEJ + "cf=8\nc0=1"})
        self.is_refused("lacks c1", STACK, {DESCRIPTION: IMAGEJ + "cf=0\nc0=1"})
        self.assertTrue(self.load(tiff(STACK, {DESCRIPTION: IMAGEJ + "vunit=mW"})).are_counts)
        self.load(tiff(STACK, {DESCRIPTION: IMAGEJ + "cf=0\nc0=0\nc1=0.8\nvunit=K"}))
        self.write("t.csv", "counts,temperature\n0,300\n4000,3500\n")
        predict = "depth predict 316L s.tif --pixel 5um"
        self.refused(f"{predict} --table t.csv", 1, "own calibration")
        self.refused(f"{predict} --temperature-unit C", 1, "states its own unit")

    def test_channels_are_the_planes_of_a_frame(self):
        pairs = STACK.reshape(3, 2, 8, 12)
        ome = '<OME><Pixels DimensionOrder="{}" SizeC="2" SizeZ="1" SizeT="3"/></OME>'
        for words in (
            IMAGEJ + "channels=2\nframes=3",
            IMAGEJ + "channels=2\nslices=3",
            '{"shape": [3, 2, 8, 12]}',
            '{"shape": [3, 1, 2, 8, 12]}',
            ome.format("XYCZT"),
        ):
            self.reads_as(pairs, STACK, {DESCRIPTION: words})
        colour_by_colour = [*pairs[:, 0], *pairs[:, 1]]
        for words in ('{"shape": [2, 3, 8, 12], "axes": "CTYX"}', ome.format("XYTZC")):
            self.reads_as(pairs, colour_by_colour, {DESCRIPTION: words})

    def test_a_plain_stack_that_is_called_channels_is_frames(self):
        self.reads_as(STACK, STACK, {DESCRIPTION: IMAGEJ + "channels=6\nhyperstack=true"})
        self.reads_as(STACK, STACK, {DESCRIPTION: '{"shape": [1, 6, 8, 12]}'})
        self.reads_as(STACK, STACK, every={DESCRIPTION: '{"shape": [8, 12]}'})

    def test_slices_and_frames_together_are_refused(self):
        self.is_refused("hyperstack of 3 by 2", STACK, {DESCRIPTION: IMAGEJ + "slices=2\nframes=3"})

    def test_pages_with_no_directory_are_read(self):
        truncated = '{"shape": [6, 8, 12], "truncated": true}'
        for order in "<>":
            self.reads_as(STACK, STACK, {DESCRIPTION: truncated}, order=order, listed=1)
        pairs = STACK.reshape(3, 2, 8, 12)
        self.reads_as(pairs, STACK, {DESCRIPTION: IMAGEJ + "channels=2\nframes=3"}, listed=1)

    def test_missing_pages_are_an_error(self):
        self.is_refused("lists 4 pages and describes 6", STACK[:4], {DESCRIPTION: IMAGEJ})
        self.is_refused("lists 1 pages", STACK[:1], {DESCRIPTION: '{"shape": [6, 8, 12]}'})
        self.is_refused("cut short at byte", STACK[:2], {DESCRIPTION: IMAGEJ}, listed=1)

    def test_every_orientation(self):
        across = STACK.transpose(0, 2, 1)
        for orientation, stored in enumerate(
            (
                *(STACK, STACK[:, :, ::-1], STACK[:, ::-1, ::-1], STACK[:, ::-1]),
                *(across, across[:, ::-1], across[:, ::-1, ::-1], across[:, :, ::-1]),
            ),
            start=1,
        ):
            self.reads_as(STACK, stored, every={ORIENTATION: [orientation]})

    def test_thumbnails_and_masks_are_not_frames(self):
        small = (STACK[0, :4, :4], {SUBFILE: [1]})
        self.reads_as(STACK, [*STACK, small])
        self.reads_as(STACK, [small, *STACK[:3], (STACK[0], {SUBFILE: [4]}), *STACK[3:]])

    def test_alpha_hides_pixels_and_is_no_colour(self):
        alpha = np.full_like(STACK, 65535)
        alpha[2, 3, 4] = 0
        expected = np.where(alpha, STACK, np.nan)
        for kind in (1, 2):
            self.reads_as(expected, np.stack([STACK, alpha], 3), every={EXTRA_SAMPLES: [kind]})
        colours = np.stack([STACK, STACK + 1, STACK + 2, alpha], 3)
        self.reads_as(
            np.stack([expected, expected + 1], 1),
            colours,
            every={PHOTOMETRIC: [2], EXTRA_SAMPLES: [2]},
        )

    def test_grey_samples_of_a_lone_page_are_frames(self):
        for count in (3, 4, 6):
            page = np.moveaxis(STACK[:count], 0, 2)
            for planar in (True, False):
                self.reads_as(STACK[:count], [page], planar=planar)

    def test_a_pictures_shades_are_refused(self):
        self.is_refused("WhiteIsZero", STACK, every={PHOTOMETRIC: [0]})
        self.is_refused("neither grey nor RGB", [np.moveaxis(STACK[:4], 0, 2)], {PHOTOMETRIC: [5]})
        self.reads_as(STACK, STACK, {DESCRIPTION: IMAGEJ}, {PHOTOMETRIC: [0]})

    def test_the_files_pixel_size_is_used(self):
        fifth = {X_RESOLUTION: (1, 5), Y_RESOLUTION: (1, 5)}
        ome = '<OME><Pixels DimensionOrder="XYCZT" SizeT="6" PhysicalSizeX="5.0"/></OME>'
        for words in (IMAGEJ + "unit=micron", IMAGEJ + "unit=\\u00B5m", ome):
            data = tiff(STACK, {DESCRIPTION: words} | fifth)
            with warnings.catch_warnings():
                warnings.simplefilter("error")
                self.assertAlmostEqual(self.load(data, 0).camera.pixel_size * 1e6, 5, 5)
        with self.assertWarnsRegex(isitl.DataWarning, "pixels of 5 um, and the 8 um"):
            self.assertEqual(self.load(data, 8e-6).camera.pixel_size, 8e-6)
        oblong = {DESCRIPTION: IMAGEJ + "unit=um", X_RESOLUTION: (1, 5), Y_RESOLUTION: (1, 8)}
        self.is_refused("5 by 8 um", STACK, oblong)
        with self.assertRaisesRegex(isitl.Error, "size of a pixel"):
            self.load(tiff(STACK, {DESCRIPTION: IMAGEJ + "unit=inch"} | fifth), 0)


if __name__ == "__main__":
    unittest.main(verbosity=2)
