"""The smoothness and the speed of the built-in model: score_behaviour.py

It needs build/bindings/python in PYTHONPATH, and a machine with nothing else to do.
"""

import ctypes
import timeit
import warnings
from functools import partial

import numpy as np

import isitl

NAMES = ("power", "speed", "spot", "powder", "preheat")
Array = np.typing.NDArray[np.float64]


def draw(model: isitl.Model, count: int) -> Array:
    """Settings over the whole range, of which half have no powder."""
    random, ranges = np.random.default_rng(1), np.array([s[2:] for s in model.settings[:5]])
    rows: Array = random.uniform(ranges[:, 0], ranges[:, 1], (count, 5))
    rows[:, :3] = np.exp(random.uniform(np.log(ranges[:3, 0]), np.log(ranges[:3, 1]), (count, 3)))
    rows[::2, 3] = 0
    return rows


def front_of(model: isitl.Model, row: Array) -> Array:
    """G, R and the cooling rate: at the tail, and their medians over the front."""
    vertices, front = model.predict(**dict(zip(NAMES, row, strict=True))).solidification()
    keel = np.r_[len(vertices) - 18 : 0 : -33]  # from the rear
    keel = keel[: vertices[keel, 2].argmin() + 1][::-1]
    keel = keel[~np.isnan(front[keel, 0])]
    tail = [np.interp(0, vertices[keel, 2], column) for column in front[keel].T]
    return np.array([tail, np.median(front[front[:, 1] > 0], 0)])


def smoothness(name: str) -> list[Array]:
    model, changes = isitl.Model(name), []
    rows = draw(model, 60)
    pools = model.predict_sizes(dict(zip(NAMES, rows.T, strict=True)))
    for row in rows[(pools["depth"] > 20e-6) & ~pools["extrapolated"]][:12]:
        moved = np.tile(row, (4, 1))
        moved[range(3), range(3)] *= 1.1
        moved[3, 4] += 0.1 * (model.levels[model.melt_level] - row[4])
        own = front_of(model, row)
        changes += [abs(front_of(model, other) / own - 1).max(1) for other in moved]
    return changes


def speed() -> None:
    model = isitl.Model("IN718", isitl.Context(threads=1))
    rows, pool = draw(model, 100000), isitl.Pool(model)
    wanted, sizes = (ctypes.c_int32 * 4)(0, 1, 2, 3), np.empty((len(rows), 4))
    arguments = (
        rows.ctypes.data,
        len(rows),
        5,
        model.melt_level,
        wanted,
        4,
        sizes.ctypes.data,
        None,
    )
    batch = min(timeit.repeat(partial(isitl.c.isitl_model_predict, model, *arguments), number=1))
    inputs = (ctypes.c_double * 4)(285, 0.96, 80e-6, 40e-6)
    whole = min(
        timeit.repeat(partial(isitl.c.isitl_pool_predict, pool, inputs, 4, None), number=10000)
    )
    print(f"sizes in a batch: {1e6 * batch / len(rows):.2f} us; a whole pool: {100 * whole:.1f} us")


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # of the extrapolated rows
    found = np.array([change for name in isitl.built_in_materials() for change in smoothness(name)])
    for place, column in zip(("at the tail", "over the front"), found.T, strict=True):
        print(
            f"G, R and the cooling rate {place}, in {len(column)} steps of 10%:",
            f"the median change is {np.median(column):.0%},",
            f"{np.mean(column > 0.3):.1%} are over 30%, the largest is {column.max():.0%}",
        )
    speed()
