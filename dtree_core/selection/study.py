"""A table divided for one question: rows to learn from, their folds, and rows that only report."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from msgspec import Struct

from dtree_core.data.dataset import Dataset
from dtree_core.data.encoding import encode_dataset
from dtree_core.data.schema import Task
from dtree_core.selection.folds import Fold, make_folds

#: A smaller table trains on all its rows: a dozen test rows would say nothing.
FEWEST_ROWS_TO_SPLIT = 50
N_FOLDS = 5


class Problem(Struct, frozen=True, forbid_unknown_fields=True):
    target: str
    task: Task
    features: tuple[str, ...]
    test_share: float = 0.25
    seed: int = 0


@dataclass(frozen=True, eq=False)
class Study:
    problem: Problem
    train: Dataset
    test: Dataset | None
    #: Positions in the table.
    train_rows: np.ndarray
    test_rows: np.ndarray
    #: Rows dropped for having no target.
    n_dropped: int

    @cached_property
    def folds(self) -> list[Fold]:
        """Of the training rows."""
        return make_folds(self.train, N_FOLDS, self.problem.seed)

    @property
    def task(self) -> Task:
        return self.problem.task

    @property
    def is_tiny(self) -> bool:
        """Whether the table is too small to spare test rows."""
        return self.test is None and self.train.n_rows < FEWEST_ROWS_TO_SPLIT

    @property
    def reporting(self) -> Dataset:
        """The rows that charts describe: the test rows, or failing those the training rows."""
        return self.test or self.train


def make_study(frame: pd.DataFrame, problem: Problem) -> Study:
    features = [name for name in problem.features if name != problem.target]
    rows = np.flatnonzero(frame[problem.target].notna())
    known = frame if len(rows) == len(frame) else frame.iloc[rows]
    data = encode_dataset(known[features], known[problem.target], problem.task)
    held = _test_mask(data, problem)
    train = data.take(~held)
    return Study(
        problem=problem,
        train=train,
        test=data.take(held) if held.any() else None,
        train_rows=rows[~held],
        test_rows=rows[held],
        n_dropped=len(frame) - len(rows),
    )


def _test_mask(data: Dataset, problem: Problem) -> np.ndarray:
    """Each class gives its share of rows, and keeps at least one for training."""
    held = np.zeros(data.n_rows, dtype=bool)
    if data.n_rows >= FEWEST_ROWS_TO_SPLIT:
        shuffled = np.random.default_rng(problem.seed).permutation(data.n_rows)
        strata = data.y[shuffled] if data.n_classes else np.zeros(data.n_rows)
        for stratum in np.unique(strata):
            rows = shuffled[strata == stratum]
            held[rows[: min(round(problem.test_share * len(rows)), len(rows) - 1)]] = True
    return held
