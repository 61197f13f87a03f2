"""What the Python package adds to a C call: python_calls.py BUILD_FOLDER."""

import ctypes
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from engine import open_bridge, pointer
from race import Timer, race, repeated

BUILD = Path(sys.argv[1])
sys.path.insert(0, str(BUILD / "bindings/python"))

import isitl  # noqa: E402

BRIDGE, CONTEXT = open_bridge(BUILD), isitl.Context(threads=1)
SETTINGS = np.array([121, 0.72])


def train(path: Path) -> isitl.Model:
    imager, simulation = (
        isitl.Imager(material="316L", levels=[1350, 2000, 2450, 3000]),
        isitl.Simulation("316L", spot=7e-5),
    )
    dataset = isitl.Dataset(imager, ["power", "speed"])
    for power, speed in np.random.default_rng(1).uniform((100, 0.6), (140, 0.8), (25, 2)):
        dataset.add(simulation.set(power=power, speed=speed).run(), power=power, speed=speed)
    isitl.Trainer(effort=0.1).train(dataset).save(path)
    return isitl.Model(path, CONTEXT)


def race_settings() -> None:
    """C's time is that of the one library call, on arrays that are ready."""
    model, count = isitl.Model("316L", CONTEXT), 1_000_000
    power, speed = np.random.default_rng(1).uniform((150, 0.6), (300, 1.4), (count, 2)).T.copy()
    inputs = model.input_array({"power": power, "speed": speed, "spot": 8e-5})
    wanted = np.arange(len(isitl.PredictionResult), dtype=np.int32)
    values = np.ones((count, len(wanted)))
    rows = (pointer(inputs), count, inputs.shape[1], model.melt_level)
    results = (pointer(wanted), len(wanted), pointer(values), None)
    timers = {
        "C": repeated(partial(isitl.c.isitl_model_predict, model, *rows, *results), 1),
        "Python": repeated(partial(model.predict, power=power, speed=speed, spot="80um"), 1),
    }
    race("A million settings, with intervals", "ms", timers, {}, 3)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "model.h5"
        model = train(path)
        pool = isitl.Pool(model)
        timers: dict[str, Timer] = {
            "C": partial(BRIDGE.bench_predict, bytes(path), pointer(SETTINGS), 5000),
            "Python, pool.predict(...).depth": repeated(
                lambda: pool.predict(power=121, speed=0.72).depth, 5000
            ),
            "Python, pool.predict(...)": repeated(
                lambda: pool.predict(power=121, speed=0.72), 5000
            ),
            "Python, model.predict(...), a new pool": repeated(
                lambda: model.predict(power=121, speed=0.72), 5000
            ),
        }
        race("A prediction, which in C includes its size", "us", timers, {})
        for count, repeats in ((1, 20000), (1_000_000, 5)):
            points = np.random.default_rng(1).uniform(
                [-2e-4, -5e-5, -5e-5], [3e-5, 5e-5, 0], (count, 3)
            )
            results = np.ones(count)
            query = (
                pointer(SETTINGS),
                pointer(points),
                ctypes.c_int64(count),
                pointer(results),
                repeats,
            )
            timers = {
                "C": partial(BRIDGE.bench_query, bytes(path), *query),
                "Python": repeated(partial(pool.temperature, points), repeats),
            }
            race(f"The temperature at {count:,} points", "us", timers, {})


if __name__ == "__main__":
    main()
    race_settings()
