"""Training, transferring and scoring models."""

import ctypes
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ._c import (
    Array,
    Handle,
    PathLike,
    Quantity,
    address,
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
from ._checks import checked
from ._declarations import Metric, Predictor, Recipe, Statistic
from .columns import Columns, TableLike, table_path
from .context import Context, default_context
from .dataset import Dataset, alloy_arguments
from .field import Field, Sizes
from .material import Material
from .model import Model
from .picture import Picture, draw
from .reader import Reader
from .tables import Runs, given_settings

if TYPE_CHECKING:
    import pandas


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
        validation: Dataset | TableLike | None = None,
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
        self._validation: TableLike | None = None
        if isinstance(validation, Dataset):
            c.isitl_trainer_set_validation(self, validation)
        elif validation is not None and not (isinstance(validation, str) and not validation):
            self._validation, self._needs_file = validation, True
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

    def _learn(
        self, runs: Dataset | TableLike, functions: tuple[Any, Any], *parent: Model
    ) -> Model:
        from_dataset, from_file = functions
        if not isinstance(runs, Dataset):
            with table_path(runs, True) as file, table_path(self._validation, True) as held_out:
                if held_out:
                    call(c.isitl_trainer_set_validation_file, self, held_out)
                made = create(from_file, self, *parent, file, None, by=long_call)
        elif self._needs_file:
            raise TypeError("this trainer has options for reading a file, so give it a path")
        else:
            made = create(from_dataset, self, *parent, runs, by=long_call)
        return wrap(Model, made, self._context)

    def train(self, dataset: Dataset | TableLike) -> Model:
        """On a dataset, the path of a saved one, or a table of runs."""
        return self._learn(dataset, (c.isitl_trainer_train, c.isitl_trainer_train_file))

    def transfer(self, parent: Model, dataset: Dataset | TableLike) -> Model:
        """The same, starting from a model of another alloy or with fewer levels."""
        functions = (c.isitl_trainer_transfer, c.isitl_trainer_transfer_file)
        return self._learn(dataset, functions, parent)


@checked
def train(
    runs: Dataset | TableLike,
    *,
    recipe: Recipe | str | Model | None = None,
    validate: Dataset | TableLike | None = None,
    material: Material | PathLike | None = None,
    solidus: Quantity = 0,
    levels: Sequence[Quantity] | None = None,
    window: Sequence[Quantity] | None = None,
    inputs: Sequence[str] | None = None,
    settings: Mapping[str, Quantity] | None = None,
    reader: Reader | None = None,
    save_dataset: PathLike | None = None,
    modes: int = 48,
    effort: float = 1,
    seed: int = 1,
    origin: str | None = None,
    context: Context | None = None,
) -> Model:
    """As `isitl train`, on a table of runs or a dataset, with the options of `Trainer`. A model as
    the recipe is transferred. The files of a table in memory are relative to the working folder."""
    own_recipe = None if isinstance(recipe, Model) else recipe
    trainer = Trainer(
        recipe=own_recipe,
        validation=validate,
        material=material,
        solidus=solidus,
        levels=levels,
        window=window,
        inputs=inputs,
        settings=settings,
        reader=reader,
        save_dataset=save_dataset,
        modes=modes,
        effort=effort,
        seed=seed,
        origin=origin,
        context=context,
    )
    return trainer.transfer(recipe, runs) if isinstance(recipe, Model) else trainer.train(runs)


@checked
def transfer(
    parent: Model | PathLike,
    runs: Dataset | TableLike,
    *,
    validate: Dataset | TableLike | None = None,
    material: Material | PathLike | None = None,
    solidus: Quantity = 0,
    levels: Sequence[Quantity] | None = None,
    window: Sequence[Quantity] | None = None,
    inputs: Sequence[str] | None = None,
    settings: Mapping[str, Quantity] | None = None,
    reader: Reader | None = None,
    save_dataset: PathLike | None = None,
    modes: int = 48,
    effort: float = 1,
    seed: int = 1,
    origin: str | None = None,
    context: Context | None = None,
) -> Model:
    """As `isitl transfer`: `train`, starting from a model of another alloy or with fewer levels."""
    model = parent if isinstance(parent, Model) else Model(parent, context)
    return train(
        runs,
        recipe=model,
        validate=validate,
        material=material,
        solidus=solidus,
        levels=levels,
        window=window,
        inputs=inputs,
        settings=settings,
        reader=reader,
        save_dataset=save_dataset,
        modes=modes,
        effort=effort,
        seed=seed,
        origin=origin,
        context=context,
    )


class _Scores(NamedTuple):
    """All that an evaluation has found, so that it can be pickled."""

    seen: int
    inputs: Array  # [field, input]
    sizes: Array  # [field, level, measured or predicted, size]
    scores: Array  # [predictor, metric, level, field]
    summaries: Array  # [predictor, metric, level, statistic]


class Evaluation(Handle):
    """A model's errors against a table of runs, or against fields: survey all, then add each."""

    _destroy = c.isitl_evaluation_destroy

    def __init__(self, model: Model, runs: Runs | TableLike | None = None) -> None:
        self._model = model
        self._runs = runs if runs is None or isinstance(runs, Runs) else Runs(runs)
        if self._runs is None:
            self._own(create(c.isitl_evaluation_create, model), model)
        else:
            self._own(create(c.isitl_runs_evaluate, self._runs, model, by=long_call), model)

    def __reduce__(self) -> Any:
        state = {"_model": self._model, "_runs": None, "_found": self._found}
        return object.__new__, (Evaluation,), state

    def __repr__(self) -> str:
        error = self.summary("size_error")
        return f"<Evaluation of {len(self)} fields: mean size error {error:.2%}>"

    def _require_handle(self) -> None:
        if self._as_parameter_ is None:
            raise ValueError("a pickled evaluation keeps its scores, and takes no more fields")

    def survey(self, field: Field) -> None:
        """Looks at a field, to choose the window of the image metrics. Survey all before adding
        any."""
        self._require_handle()
        call(c.isitl_evaluation_survey, self, field)

    def add(self, field: Field, **settings: Quantity) -> None:
        """Scores the model against a field at these settings."""
        self._require_handle()
        inputs = doubles(self._model.input_values(settings))
        call(c.isitl_evaluation_add, self, field, inputs, len(inputs))
        self._runs = None
        self.__dict__.pop("_found", None)

    @cached_property
    def _found(self) -> _Scores:
        fields, levels = range(c.isitl_evaluation_count(self)), range(len(self._model.levels))
        inputs = np.empty((len(fields), len(self._model.all_inputs)))
        sizes = np.empty((len(fields), len(levels), 2, 3))
        for field in fields:
            row = inputs[field]
            ctypes.memmove(row.ctypes.data, c.isitl_evaluation_inputs(self, field), row.nbytes)
            for level in levels:
                c.isitl_evaluation_sizes(self, field, level, *map(address, sizes[field, level]))
        shape = (len(Predictor), len(Metric), len(levels))
        scores, summaries = np.empty((*shape, len(fields))), np.empty((*shape, len(Statistic)))
        for which in np.ndindex(shape):
            scores[which] = [c.isitl_evaluation_score(self, field, *which) for field in fields]
            summaries[which] = [c.isitl_evaluation_summary(self, s, *which) for s in Statistic]
        return _Scores(c.isitl_evaluation_seen(self), inputs, sizes, scores, summaries)

    def __len__(self) -> int:
        return len(self._found.inputs)

    @property
    def seen(self) -> int:
        """The fields that have a training run's very settings."""
        return self._found.seen

    def inputs(self, field: int) -> list[float]:
        """One field's values of the model's inputs."""
        return [float(value) for value in self._found.inputs[field]]

    def sizes(self, field: int, level: int | None = None) -> tuple[Sizes, Sizes]:
        """As measured in one field, and as predicted."""
        measured, predicted = self._found.sizes[field, self._model.pool_level(level)].tolist()
        return Sizes(*measured), Sizes(*predicted)

    def _which(
        self, metric: Metric | str, level: int | None, predictor: Predictor | str
    ) -> tuple[int, int, int]:
        return member(Predictor, predictor), member(Metric, metric), self._model.pool_level(level)

    def scores(
        self, metric: Metric | str, level: int | None = None, predictor: Predictor | str = "model"
    ) -> list[float]:
        """A `Metric` for each field, with NaN where it has no meaning."""
        return [float(x) for x in self._found.scores[self._which(metric, level, predictor)]]

    def summary(
        self,
        metric: Metric | str,
        level: int | None = None,
        statistic: Statistic | str = "mean",
        predictor: Predictor | str = "model",
    ) -> float:
        """The mean, median or maximum of those."""
        which = self._which(metric, level, predictor)
        return float(self._found.summaries[which][member(Statistic, statistic)])

    def to_pandas(self, level: int | None = None) -> "pandas.DataFrame":
        """A row for each field, with its inputs, its sizes and every `Metric`."""
        columns = Columns(zip(self._model.all_inputs, self._found.inputs.T, strict=True))
        sizes = self._found.sizes[:, self._model.pool_level(level)]
        for i, kind in enumerate(("measured", "predicted")):
            columns.update(zip((f"{kind}_{n}" for n in Sizes._fields), sizes[:, i].T, strict=True))
        columns.update((m.name.lower(), np.array(self.scores(m, level))) for m in Metric)
        return columns.to_pandas()

    def plot(self, path: PathLike | None = None) -> Picture:
        """Parity plots, and sections of the worst run. A path ending in .png, .svg or .pdf saves
        them."""
        if self._runs is None:
            raise ValueError("the picture reads the worst run again, so it needs a table of runs")
        return draw("evaluation", path, self._model, self._runs, self)


@checked
def evaluate(
    model: Model | PathLike,
    runs: TableLike,
    *,
    settings: Mapping[str, Quantity] | None = None,
    reader: Reader | None = None,
    context: Context | None = None,
) -> Evaluation:
    """As `isitl evaluate`. `settings` has those that the table has no column for."""
    tested = model if isinstance(model, Model) else Model(model, context)
    return Evaluation(tested, Runs(runs, context, reader, **(settings or {})))
