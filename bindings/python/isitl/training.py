"""Training, transferring and scoring models."""

import ctypes
from collections.abc import Mapping, Sequence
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
    wrap,
)
from ._declarations import FileKind, Metric, Predictor, Recipe, Statistic
from .context import Context, default_context
from .dataset import Dataset, Imager
from .field import Field, Sizes
from .material import Material
from .model import Model
from .reader import Reader
from .tables import Runs, identify


class Trainer(Handle):
    _destroy = c.isitl_trainer_destroy

    def __init__(
        self,
        *,
        seed: int = 1,
        effort: float = 1,
        modes: int = 48,
        validation: Dataset | None = None,
        origin: str = "",
        context: Context | None = None,
    ) -> None:
        self._context = context or default_context()
        self._own(create(c.isitl_trainer_create, self._context), self._context, validation)
        c.isitl_trainer_set_seed(self, seed)
        c.isitl_trainer_set_validation(self, validation)
        c.isitl_trainer_set_origin(self, encode(origin))
        call(c.isitl_trainer_set_effort, self, effort)
        call(c.isitl_trainer_set_modes, self, modes)

    def train(self, dataset: Dataset) -> Model:
        return wrap(
            Model, create(c.isitl_trainer_train, self, dataset, by=long_call), self._context
        )

    def transfer(self, parent: Model, dataset: Dataset) -> Model:
        made = create(c.isitl_trainer_transfer, self, parent, dataset, by=long_call)
        return wrap(Model, made, self._context)


def train(
    runs: PathLike,
    *,
    material: Material | PathLike | None = None,
    solidus: float = 0,
    levels: Sequence[float] | None = None,
    inputs: Sequence[str] | None = None,
    recipe: Recipe | str | Model = "nested",
    validate: PathLike | None = None,
    reader: Reader | None = None,
    seed: int = 1,
    effort: float = 1,
    context: Context | None = None,
    settings: Mapping[str, Quantity] | None = None,
) -> Model:
    """As `isitl train`, on a table of runs or a dataset. A model as the recipe is transferred.
    `settings` has those that the table has no column for."""
    paths = [runs, validate] if validate else [runs]
    if identify(runs) == FileKind.OTHER:
        imager = Imager(recipe, levels=levels, material=material, solidus=solidus, context=context)
        chosen = recipe if isinstance(recipe, Model) else inputs
        tables = [Runs(path, context, reader, **(settings or {})) for path in paths]
        for table in tables:
            (table.select(chosen) if chosen else table).survey(imager)
        datasets = [table.image(imager) for table in tables]
    elif material or solidus or levels is not None or inputs or settings:
        raise TypeError(f"{runs} is already imaged, so its alloy, levels and inputs are fixed")
    else:
        datasets = [Dataset.load(path, context) for path in paths]
    validation = datasets[1] if validate else None
    trainer = Trainer(
        seed=seed, effort=effort, validation=validation, origin=Path(runs).name, context=context
    )
    return (
        trainer.transfer(recipe, datasets[0])
        if isinstance(recipe, Model)
        else trainer.train(datasets[0])
    )


class Evaluation(Handle):
    """A model's errors against a table of runs, or against fields: survey all, then add each."""

    _destroy = c.isitl_evaluation_destroy

    def __init__(self, model: Model, runs: Runs | PathLike | None = None) -> None:
        self._model = model
        if runs is None:
            self._own(create(c.isitl_evaluation_create, model), model)
        else:
            table = runs if isinstance(runs, Runs) else Runs(runs)
            self._own(create(c.isitl_runs_evaluate, table, model, by=long_call), model)

    def survey(self, field: Field) -> None:
        call(c.isitl_evaluation_survey, self, field)

    def add(self, field: Field, **settings: Quantity) -> None:
        inputs = doubles(self._model.input_values(settings))
        call(c.isitl_evaluation_add, self, field, inputs, len(inputs))

    def __len__(self) -> int:
        return int(c.isitl_evaluation_count(self))

    @property
    def seen(self) -> int:
        """The fields that have a training run's very settings."""
        return int(c.isitl_evaluation_seen(self))

    def inputs(self, field: int) -> list[float]:
        values = c.isitl_evaluation_inputs(self, range(len(self))[field])
        return list((ctypes.c_double * len(self._model.inputs)).from_address(values))

    def sizes(self, field: int, level: int | None = None) -> tuple[Sizes, Sizes]:
        """As measured in one field, and as predicted."""
        measured, predicted = doubles((0, 0, 0)), doubles((0, 0, 0))
        c.isitl_evaluation_sizes(
            self, range(len(self))[field], self._level(level), measured, predicted
        )
        return Sizes(*measured), Sizes(*predicted)

    def _level(self, level: int | None) -> int:
        return max(self._model.melt_level, 0) if level is None else level

    def _which(
        self, metric: Metric | str, level: int | None, predictor: Predictor | str
    ) -> tuple[int, int, int]:
        return member(Predictor, predictor), member(Metric, metric), self._level(level)

    def scores(
        self, metric: Metric | str, level: int | None = None, predictor: Predictor | str = "model"
    ) -> list[float]:
        which = self._which(metric, level, predictor)
        return [c.isitl_evaluation_score(self, field, *which) for field in range(len(self))]

    def summary(
        self,
        metric: Metric | str,
        level: int | None = None,
        statistic: Statistic | str = "mean",
        predictor: Predictor | str = "model",
    ) -> float:
        which = self._which(metric, level, predictor)
        return float(c.isitl_evaluation_summary(self, member(Statistic, statistic), *which))
