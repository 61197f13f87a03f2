"""Training, transferring and scoring models."""

import ctypes
from collections.abc import Mapping, Sequence
from typing import Any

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
    quantity,
    wrap,
)
from ._declarations import Metric, Predictor, Recipe, Statistic
from .context import Context, default_context
from .dataset import Dataset, alloy_arguments
from .field import Field, Sizes
from .material import Material
from .model import Model
from .reader import Reader
from .tables import Runs, given_settings


class Trainer(Handle):
    """The options are those of `isitl train`. Those from `recipe` on apply to training from a file.

    `settings` has the settings that the table has no column for, and `reader` says how to read its
    fields. `validation` is a dataset, or a file of the same kind as the one that is trained on.
    """

    _destroy = c.isitl_trainer_destroy

    def __init__(
        self,
        *,
        seed: int = 1,
        effort: float = 1,
        modes: int = 48,
        validation: Dataset | PathLike | None = None,
        origin: str | None = None,
        context: Context | None = None,
        recipe: Recipe | str | None = None,
        material: Material | PathLike | None = None,
        solidus: Quantity = 0,
        levels: Sequence[Quantity] | None = None,
        window: Sequence[Quantity] | None = None,
        inputs: Sequence[str] | None = None,
        settings: Mapping[str, Quantity] | None = None,
        reader: Reader | None = None,
        save_dataset: PathLike | None = None,
    ) -> None:
        self._context = context or default_context()
        self._own(create(c.isitl_trainer_create, self._context), self._context, validation, reader)
        c.isitl_trainer_set_seed(self, seed)
        c.isitl_trainer_set_origin(self, encode(origin))
        c.isitl_trainer_set_reader(self, reader)
        call(c.isitl_trainer_set_effort, self, effort)
        call(c.isitl_trainer_set_modes, self, modes)
        self._needs_file = bool(save_dataset)
        if isinstance(validation, Dataset):
            c.isitl_trainer_set_validation(self, validation)
        elif validation:
            call(c.isitl_trainer_set_validation_file, self, encode(validation))
            self._needs_file = True
        if recipe is not None:
            call(c.isitl_trainer_set_recipe, self, member(Recipe, recipe))
        call(c.isitl_trainer_set_alloy, self, *alloy_arguments(material, solidus))
        if levels is not None:
            kelvins = doubles(sorted(quantity(level, "K") for level in levels))
            call(c.isitl_trainer_set_levels, self, kelvins, len(kelvins))
        if window is not None:
            call(c.isitl_trainer_set_window, self, doubles((quantity(x, "m") for x in window), 4))
        names = [encode(name) for name in inputs or ()]
        call(c.isitl_trainer_set_inputs, self, (ctypes.c_char_p * len(names))(*names), len(names))
        call(c.isitl_trainer_set_given, self, *given_settings(settings))
        call(c.isitl_trainer_set_dataset_file, self, encode(save_dataset))
        imaging = (recipe, material or None, solidus or None, levels, window, reader)
        self._needs_file |= bool(names or settings) or any(x is not None for x in imaging)

    def _learn(self, runs: Dataset | PathLike, functions: tuple[Any, Any], *parent: Model) -> Model:
        from_dataset, from_file = functions
        if not isinstance(runs, Dataset):
            made = create(from_file, self, *parent, encode(runs), None, by=long_call)
        elif self._needs_file:
            raise TypeError("this trainer has options for reading a file, so give it a path")
        else:
            made = create(from_dataset, self, *parent, runs, by=long_call)
        return wrap(Model, made, self._context)

    def train(self, dataset: Dataset | PathLike) -> Model:
        """On a dataset, or on the path of a saved one or of a table of runs."""
        return self._learn(dataset, (c.isitl_trainer_train, c.isitl_trainer_train_file))

    def transfer(self, parent: Model, dataset: Dataset | PathLike) -> Model:
        functions = (c.isitl_trainer_transfer, c.isitl_trainer_transfer_file)
        return self._learn(dataset, functions, parent)


def train(
    runs: PathLike,
    *,
    recipe: Recipe | str | Model | None = None,
    validate: PathLike | None = None,
    **options: Any,
) -> Model:
    """As `isitl train`, on a table of runs or a saved dataset, with the options of `Trainer`.
    A model as the recipe is transferred."""
    if isinstance(recipe, Model):
        return transfer(recipe, runs, validate=validate, **options)
    return Trainer(recipe=recipe, validation=validate, **options).train(runs)


def transfer(
    parent: Model | PathLike, runs: PathLike, *, validate: PathLike | None = None, **options: Any
) -> Model:
    """As `isitl transfer`, with the options of `Trainer`."""
    model = parent if isinstance(parent, Model) else Model(parent, options.get("context"))
    return Trainer(validation=validate, **options).transfer(model, runs)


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
            self, range(len(self))[field], self._model.pool_level(level), measured, predicted
        )
        return Sizes(*measured), Sizes(*predicted)

    def _which(
        self, metric: Metric | str, level: int | None, predictor: Predictor | str
    ) -> tuple[int, int, int]:
        return member(Predictor, predictor), member(Metric, metric), self._model.pool_level(level)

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


def evaluate(
    model: Model | PathLike,
    runs: PathLike,
    *,
    settings: Mapping[str, Quantity] | None = None,
    reader: Reader | None = None,
    context: Context | None = None,
) -> Evaluation:
    """As `isitl evaluate`. `settings` has those that the table has no column for."""
    tested = model if isinstance(model, Model) else Model(model, context)
    return Evaluation(tested, Runs(runs, context, reader, **(settings or {})))
