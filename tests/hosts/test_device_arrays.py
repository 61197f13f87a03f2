"""Pool.temperature_on_device follows the CUDA Array Interface. Its C calls are recorded."""

import unittest
from types import SimpleNamespace
from unittest import mock

import isitl

WAIT = isitl.c.isitl_pool_wait_for_stream


def array(*shape, **entries):
    usual = {"shape": shape, "typestr": "<f4", "data": (4096, False), "version": 3}
    return SimpleNamespace(__cuda_array_interface__=usual | entries)


class DeviceArrays(unittest.TestCase):
    pool = isitl.Model("316L").predict(power=200, speed=0.8, spot=80e-6, powder=0)

    def calls(self, *arguments):
        """The streams of each wait, as (waiting, awaited), and of the query."""
        with mock.patch("isitl.pool.call") as call:
            self.pool.temperature_on_device(*arguments)
        made = [each.args for each in call.call_args_list]
        return [args[2:] if args[0] is WAIT else args[-1] for args in made]

    def test_the_query_follows_the_arrays_streams(self):
        self.assertEqual(self.calls(array(5, 3), array(5)), [None])
        self.assertEqual(self.calls(array(5, 3, stream=7), array(5)), [7])
        self.assertEqual(self.calls(array(5, 3, stream=7), array(5, stream=1)), [(1, 7), 1, (7, 1)])
        self.assertEqual(self.calls(array(5, 3, stream=7), array(5), 9), [(9, 7), 9, (7, 9)])

    def test_dense_strides_and_read_only_points_are_taken(self):
        points = array(5, 3, strides=(12, 4), data=(4096, True))
        self.assertEqual(self.calls(points, array(5, strides=(4,))), [None])

    def test_what_cannot_be_honoured_is_refused(self):
        for points, out, words in (
            (array(5, 3), array(5, data=(4096, True)), "read-only"),
            (array(5, 3, strides=(4, 20)), array(5), "dense"),
            (array(5, 3, mask=array(5, 3)), array(5), "masked"),
            (array(5, 3, stream=0), array(5), "stream 0"),
            (array(5, 3), array(5, typestr="<f8"), "one type"),
            (array(5, 3), array(4), "shapes"),
        ):
            self.assertRaisesRegex(ValueError, words, self.calls, points, out)

    def test_it_needs_the_cuda_backend(self):
        with self.assertRaisesRegex(isitl.Error, "cuda"):
            self.pool.temperature_on_device(array(5, 3), array(5))


if __name__ == "__main__":
    unittest.main(argv=[__file__], verbosity=2)
