"""Every public call, with each argument in turn null, not finite, zero, negative or huge.

The calls are read from the headers, so a new one is covered at once. Each runs in a process of its
own, on live handles.
"""

import ctypes
import math
import mmap
import os
import signal
import sys
import unittest
from pathlib import Path

import numpy as np
import scans
from program import ProgramTest

import isitl

ROOT = Path(__file__).resolve().parents[2]
STORED = ROOT / "tests/stored"
sys.path.insert(0, str(ROOT / "bindings"))

from declare import Api  # noqa: E402

HOSTILE = {
    "double": (math.nan, math.inf, -math.inf, 0, -1, 1e300),
    "int32_t": (0, -1, 2**31 - 1, -(2**31)),
    "int64_t": (0, -1, 2**63 - 1),
    "uint64_t": (0, 2**64 - 1),
    "size_t": (0,),
}
# Arguments for which such a value has a meaning, as their headers say.
MAY_TAKE = {
    "camera_set_two_colour full_scale",
    "depth_create camera",
    *("depth_set_field_model model", "frames_set_field_model model"),
    *("depth_place column", "depth_place row", "depth_place heading"),
    *("field_set_part low", "field_set_part high"),
    *("frames_place column", "frames_place row", "frames_place heading"),
    *("frames_set_range detection_limit", "frames_set_range saturation"),
    "frames_set_value value",
    "pool_set_whole_field on",
    "setting_check value",
    "simulation_set value",
}


def live_handles():
    context = isitl.Context(threads=1)
    model = isitl.Model(STORED / "model-1.h5", context)
    depth_model = isitl.DepthModel(STORED / "depth-model-1.h5", context)
    material = isitl.Material("316L", context)
    simulation = isitl.Simulation(material, power=80, speed=1, spot=7e-5, cell=14e-6)
    field = simulation.run()
    field.save("field.vti")
    Path("runs.csv").write_text("file,power,speed,laser_x,laser_y\nfield.vti,80,1,0,0\n")
    Path("points.csv").write_text("x,y,z\n0,0,0\n")
    Path("settings.csv").write_text("power,speed\n80,1\n")
    path = isitl.Path().add(x0=0, y0=0, x1=1e-4, y1=0, power=80, speed=1, spot=7e-5)
    handles = [
        *(context, model, depth_model, material, simulation, field),
        model.predict(power=80, speed=1),
        isitl.Camera(32, 32, 1e-5),
        isitl.Contents("field.vti"),
        isitl.Dataset.load(STORED / "dataset-1.h5"),
        isitl.Depth(depth_model),
        isitl.DepthTrainer(effort=0.001, context=context),
        isitl.Evaluation(model),
        isitl.Frames.load(STORED / "frames.h5"),
        isitl.HeatSource(model, material, 0.35).predict(power=80, speed=1),
        isitl.Imager(levels=[1658], context=context),
        isitl.Output("output.png", "picture"),
        path,
        isitl.Scan(path, material=material, absorptivity=0.4),
        isitl.Stepper(isitl.Model("warm.h5", context), conductivity=25, heat_capacity=5e6),
        isitl.Planner(model),
        isitl.PointTable("points.csv"),
        isitl.SettingsTable(model, "settings.csv"),
        isitl.Sweep(simulation),
        isitl.Reader(),
        isitl.Runs("runs.csv"),
        isitl.Table("runs.csv", "file"),
        isitl.Tracks(model).add(power=80, speed=1, width=9e-5),
        isitl.Trainer(effort=0.001, context=context),
    ]
    return {
        "isitl" + "".join(f"_{c.lower()}" if c.isupper() else c for c in type(h).__name__): h
        for h in handles
    }


def fenced(kind, count):
    """A C array that ends at memory which cannot be read, so that going past it always crashes."""
    fence, size = 1 << 20, count * ctypes.sizeof(kind)
    values = (kind * count).from_buffer(mmap.mmap(-1, fence + mmap.PAGESIZE), fence - size)
    assert not ctypes.CDLL(None).mprotect(ctypes.byref(values, size), mmap.PAGESIZE, 0)
    return values


def cases(parameters, handles):
    """Lists of arguments, with the one that is hostile. Arrays are a megabyte of one value."""

    def array(value):
        values = np.frombuffer(fenced(ctypes.c_double, 1 << 17))
        values[:] = value
        return values.ctypes

    def names():
        values = fenced(ctypes.c_char_p, 8)
        values[:] = [b"power"] * 8
        return values

    def usual(p):
        if p.base == "char":
            return b"text" if p.stars == 1 else names()
        if p.base in handles and p.stars == 1:
            return handles[p.base]
        if p.base.endswith("_fn") or p.base in ("isitl_backend", "isitl_error"):
            return None
        if p.base == "int64_t" and p.stars:
            return (ctypes.c_int64 * 8)(*[4] * 8)
        return (
            array(1e-5 if p.base == "double" else 0)
            if p.stars
            else 1e-5
            if p.base == "double"
            else 1
        )

    for index, p in enumerate(parameters):
        values = [None] if p.stars else HOSTILE.get(p.base, ())
        if p.base == "double" and p.stars and p.const:
            values += [array(math.nan), array(math.inf), array(1e300)]
        if p.base == "int64_t" and p.stars and p.const:
            values += [(ctypes.c_int64 * 8)(*[n] * 8) for n in HOSTILE["int64_t"]]
        for value in values:
            yield [value if i == index else usual(q) for i, q in enumerate(parameters)], p, value


def must_fail(parameter, value, handles):
    """A null handle, what is not finite, what is huge, and a negative whole number but a stride."""
    if value is None:
        return parameter.base in handles and parameter.stars == 1
    if not isinstance(value, int | float):
        value = value[0] if isinstance(value, ctypes.Array) else value._arr[0]
    negative = "int" in parameter.base and value < 0 and "stride" not in parameter.name
    return negative or not abs(value) < 1e9


def try_all(result, parameters, handles, returns_status):
    name = result.name.removeprefix("isitl_")
    for arguments, p, value in cases(parameters, handles):
        if name.endswith("_destroy") and value is not None:
            continue
        Path("case").write_text(f"{name} with {p.name} = {value}")
        status = getattr(isitl.c, result.name)(*arguments)
        excused = not returns_status or f"{name} {p.name}" in MAY_TAKE
        if not excused and not status and must_fail(p, value, handles):
            return 1
    return 0


class Arguments(ProgramTest):
    def test_none_crashes_hangs_or_is_taken(self):
        os.chdir(self.folder)
        scans.train_with_preheat(self.run_ok)
        handles, faults = live_handles(), []
        functions = Api(sorted((ROOT / "include/isitl").glob("*.h"))).functions
        for result, parameters in functions:
            if not (child := os.fork()):
                signal.alarm(60)
                try:
                    os._exit(
                        try_all(
                            result,
                            parameters,
                            handles,
                            parameters and parameters[-1].base == "isitl_error",
                        )
                    )
                finally:
                    print(sys.exc_info()[1], flush=True)
                    os._exit(2)
            if ending := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]):
                faults.append(f"{Path('case').read_text()}: {'taken' if ending == 1 else ending}")
        self.assertGreater(len(functions), 200)
        self.assertFalse(faults, "\n" + "\n".join(faults))


if __name__ == "__main__":
    unittest.main(verbosity=2)
