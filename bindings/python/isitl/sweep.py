"""Many simulations, saved in a folder with a table of runs."""

import os
from collections.abc import Iterable
from pathlib import Path

from ._c import (
    Handle,
    PathLike,
    Quantity,
    c,
    call,
    create,
    doubles,
    encode,
    long_call,
    member,
    text,
)
from ._declarations import Parameter, ReportValue, RunState
from .simulation import Simulation, parameter_value


class Sweep(Handle):
    """Copies of a simulation, with every combination of the `values` that are given.

    `runs` takes only so many of them, spread evenly. `share` is this job's index and the number of
    jobs; the default is its rank's under mpirun or srun.
    """

    _destroy = c.isitl_sweep_destroy

    def __init__(
        self,
        base: Simulation,
        *,
        runs: int | None = None,
        snapshots: int = 1,
        share: tuple[int, int] = (0, 0),
        **values: Quantity | Iterable[Quantity],
    ) -> None:
        self._own(create(c.isitl_sweep_create, base), base)
        for name, given in values.items():
            items = [given] if isinstance(given, str) or not isinstance(given, Iterable) else given
            array = doubles(parameter_value(name, item) for item in items)
            call(c.isitl_sweep_set_values, self, member(Parameter, name), array, len(array))
        if runs is not None:
            call(c.isitl_sweep_set_sample, self, runs)
        call(c.isitl_sweep_set_snapshots, self, snapshots)
        call(c.isitl_sweep_set_share, self, *share)

    def __len__(self) -> int:
        return int(c.isitl_sweep_run_count(self))

    def run(self, folder: PathLike) -> Path:
        """Simulates the runs that the folder lacks. Returns the path of their table, which is
        there once every share has ended."""
        long_call(c.isitl_sweep_run, self, encode(folder))
        return Path(os.fspath(folder), "runs.csv")

    def get(self, run: int, parameter: Parameter | str) -> float:
        """One run's value, or else the default."""
        return float(c.isitl_sweep_get(self, range(len(self))[run], member(Parameter, parameter)))

    @property
    def states(self) -> list[RunState]:
        """What became of each run in the last `run`."""
        return [RunState(c.isitl_sweep_state(self, run)) for run in range(len(self))]

    def file(self, run: int, snapshot: int = 0) -> str:
        """A snapshot's name in the folder."""
        return text(c.isitl_sweep_file(self, run, snapshot))

    def report(self, run: int, snapshot: int = 0) -> dict[str, float]:
        """The solver's report on a snapshot; NaN unless the last `run` simulated it."""
        return {
            value.name.lower(): c.isitl_sweep_report(self, run, snapshot, value)
            for value in ReportValue
        }
