"""A table divided for one question: rows to learn from, their folds, and rows that only report."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
import pandas as pd
from msgspec import Struct, structs
from pandas.api.types import is_numeric_dtype

from dtree_core.data.dataset import Dataset
from dtree_core.data.encoding import encode_dataset, rarest_class
from dtree_core.data.prepare.preparation import Preparation
from dtree_core.errors import DataError
from dtree_core.lazy import cached_property
from dtree_core.model_selection.folds import Fold, held_out_by_file, held_out_mask, make_folds
from dtree_core.model_selection.roles import (
    copy_codes,
    divided_counts,
    first_times,
    group_codes,
    row_weights,
    time_ranks,
)
from dtree_core.prepare_steps import PrepareStep
from dtree_core.schema import Task

#: A smaller table trains on all its rows: a dozen test rows would say nothing.
FEWEST_ROWS_TO_SPLIT = 50
N_FOLDS = 5
ROLES = ("group", "time", "weight", "exposure")


SafeguardKind = Literal["counts", "group", "time", "duplicates"]


class Safeguard(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A part of a problem that was set unasked, since the scores would mislead without it."""

    kind: SafeguardKind
    column: str | None = None
    #: Whether the column was learnt from until then.
    was_feature: bool = False
    #: False until the user has answered the question about it.
    is_sure: bool = True
    #: The features that were left out, where the column could not take the role.
    left_out: tuple[str, ...] = ()


class Problem(Struct, frozen=True, forbid_unknown_fields=True):
    target: str
    task: Task
    features: tuple[str, ...]
    test_share: float = 0.25
    seed: int = 0
    #: The columns that have these roles. A model does not learn from them.
    group: str | None = None
    time: str | None = None
    weight: str | None = None
    #: Whether a weight is a number of identical rows, or None to leave that to `has_counts`.
    counts: bool | None = None
    #: Without a group column: whether duplicate rows stay together, as a group's do.
    copies_together: bool = False
    #: The name of the class of interest, if it is not left to the default.
    positive: str | None = None
    #: Whether a row with a count is divided among the test rows and the folds, or stays whole.
    divides_counts: bool = False
    #: With a time column: whether duplicates that stay together take the time of the first.
    copies_share_time: bool = False
    safeguards: tuple[Safeguard, ...] = ()
    #: The safeguards that the user undid, which are not taken again.
    declined: tuple[SafeguardKind, ...] = ()
    #: The column that the target is a count over, such as years insured. Models then give rates.
    exposure: str | None = None

    @property
    def roles(self) -> dict[str, str]:
        """Return each role that is filled, and its column."""
        return {role: name for role in ROLES if (name := getattr(self, role)) is not None}

    @property
    def weighted_by(self) -> str | None:
        """Return the column that weights the rows: the weight or the exposure, never both."""
        return self.weight if self.exposure is None else self.exposure

    @property
    def keeps_copies_together(self) -> bool:
        return self.copies_together and not self.group and (self.copies_share_time or not self.time)

    def with_copies_together(self, together: bool) -> "Problem":
        return structs.replace(self, copies_together=together, copies_share_time=together)

    def has_counts(self, weights: np.ndarray) -> bool:
        """Return whether the weights count rows. Unless told, it goes by their look."""
        if self.exposure is not None:
            return False
        return look_like_counts(weights) if self.counts is None else self.counts


def look_like_counts(weights: np.ndarray) -> bool:
    """Return whether weights above 0 are all whole, and the least is 1."""
    return bool(weights.min(initial=2) == 1 and np.array_equal(weights, weights.round()))


@dataclass(frozen=True, eq=False)
class Experiment:
    problem: Problem
    train: Dataset
    test: Dataset | None
    #: Positions in the table. A row whose count is divided is here many times, and in both.
    train_rows: np.ndarray
    test_rows: np.ndarray
    #: Rows dropped for having no target.
    n_dropped: int = 0
    #: Rows dropped for having a weight of 0.
    n_weightless: int = 0
    #: Those that prepared the table.
    steps: tuple[PrepareStep, ...] = ()
    #: The table, with the columns that are not learnt from. None for rows that came encoded.
    frame: pd.DataFrame | None = field(default=None, repr=False)

    @cached_property
    def folds(self) -> list[Fold]:
        """Return the cross-validation folds of the training rows."""
        return make_folds(self.train, N_FOLDS, self.problem.seed)

    @property
    def task(self) -> Task:
        return self.problem.task

    @property
    def is_tiny(self) -> bool:
        """Return whether the table is too small to spare test rows."""
        return self.test is None and self.train.n_rows < FEWEST_ROWS_TO_SPLIT

    @property
    def reporting(self) -> Dataset:
        """Return the rows that charts describe: the test rows, or else the training rows."""
        return self.test or self.train


def counted_rows(frame: pd.DataFrame, problem: Problem) -> tuple[np.ndarray, np.ndarray]:
    """Return the positions and weights of the rows that have a target and a weight above 0."""
    rows = np.flatnonzero(frame[problem.target].notna())
    if problem.weighted_by is None:
        return rows, np.ones(len(rows))
    role = "weight" if problem.exposure is None else "exposure"
    weights = row_weights(frame[problem.weighted_by].iloc[rows], role)
    if problem.exposure is not None:
        _check_counts(frame[problem.target].iloc[rows], problem)
    return rows[weights > 0], weights[weights > 0]


def _check_counts(target: pd.Series, problem: Problem) -> None:
    if problem.weight is not None:
        raise DataError("A table can have a weight or an exposure, but not both. Choose one.")
    if problem.task is not Task.REGRESSION or not is_numeric_dtype(target) or (target < 0).any():
        raise DataError(
            "An exposure needs a target that counts something: numbers of 0 or more, predicted "
            f"by regression. {problem.target!r} is not one."
        )


def role_values(frame: pd.DataFrame, rows: np.ndarray, problem: Problem) -> dict[str, Any]:
    """Return the rows' groups and times, by their names in a `Dataset`.

    It raises `DataError` for a column that cannot serve.
    """
    groups = None if problem.group is None else group_codes(frame[problem.group].iloc[rows])
    times = None if problem.time is None else time_ranks(frame[problem.time].iloc[rows], groups)
    return {"groups": groups, "times": times}


def make_experiment(
    frame: pd.DataFrame,
    problem: Problem,
    preparation: Preparation | None = None,
    files: np.ndarray | None = None,
) -> Experiment:
    """Encode and divide a table. If it was prepared, its models will prepare new rows alike.

    In a table of several files, `files` numbers each row's.
    """
    features = [
        name for name in problem.features if name not in (problem.target, *problem.roles.values())
    ]
    rows, weights = counted_rows(frame, problem)
    known = frame if len(rows) == len(frame) else frame.iloc[rows]
    data = encode_dataset(known[features], known[problem.target], problem.task, weights)
    if preparation and data.schema.classes:
        data = _in_first_order(data, preparation)
    # The rows that are set aside still reach a leaf, so a rule must say where their blanks go.
    columns = (
        replace(each, has_blanks=each.has_blanks or bool(frame[name].hasnans))
        for name, each in zip(features, data.schema.features, strict=True)
    )
    schema = replace(data.schema, features=tuple(columns), weight=problem.weighted_by)
    schema = replace(schema, weight_is_exposure=problem.exposure is not None)
    if preparation:
        schema = preparation.stored_in(schema, features)
    if problem.positive in schema.class_names:
        schema = replace(schema, positive=schema.code_of(problem.positive))
    if problem.exposure is not None:
        data = replace(data, y=data.y / weights)
    data = replace(data, schema=schema, **role_values(frame, rows, problem))
    n_dropped = int(frame[problem.target].isna().sum())
    n_weightless = len(frame) - n_dropped - len(rows)
    experiment = experiment_from_dataset(data, problem, rows, files)
    steps = preparation.steps if preparation else ()
    return replace(
        experiment, n_dropped=n_dropped, n_weightless=n_weightless, steps=steps, frame=frame
    )


def _in_first_order(data: Dataset, preparation: Preparation) -> Dataset:
    """Return the rows with their classes in the order of the names that they first had.

    A renamed class thus keeps its code, and with it its colour, its costs and its folds.
    """
    schema, sources = data.schema, preparation.category_sources(data.schema.target)
    firsts = [sources.get(name, (name,))[0] for name in schema.class_names]
    if firsts == schema.class_names:
        return data
    order = sorted(range(len(firsts)), key=firsts.__getitem__)
    y = np.argsort(order).astype(data.y.dtype)[data.y]
    positive = None if schema.positive is None else rarest_class(np.bincount(y, data.weights))
    classes = tuple(schema.classes[code] for code in order)
    return replace(data, y=y, schema=replace(schema, classes=classes, positive=positive))


def experiment_from_dataset(
    data: Dataset, problem: Problem, rows: np.ndarray, files: np.ndarray | None = None
) -> Experiment:
    """Return an experiment that divides encoded rows into training and test rows.

    `rows` gives each encoded row's position in the table.
    """
    if problem.divides_counts and problem.weight is not None and problem.has_counts(data.weights):
        sources, weights = divided_counts(data.weights, data.n_features)
        data, rows = replace(data.take(sources), weights=weights), rows[sources]
    if problem.copies_together and data.groups is None:
        codes = pd.Series(copy_codes((*data.columns, data.y)), name="Duplicate rows")
        data = replace(data, groups=group_codes(codes, fewest=2))
        if problem.copies_share_time and data.times is not None:
            data = replace(data, times=first_times(data.times, codes.to_numpy()))
    share = problem.test_share if data.n_rows >= FEWEST_ROWS_TO_SPLIT else 0
    if files is None:
        held = held_out_mask(data, share, problem.seed)
    else:
        held = held_out_by_file(data, files[rows], share, problem.seed)
    if problem.weighted_by is not None and not problem.has_counts(data.weights):
        data = replace(data, row_weight=float(data.weights[~held].mean()))
    return Experiment(
        problem=problem,
        train=data.take(~held),
        test=data.take(held) if held.any() else None,
        train_rows=rows[~held],
        test_rows=rows[held],
    )
