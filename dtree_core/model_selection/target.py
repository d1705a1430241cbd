"""A problem's target in the whole table, as its experiment will count it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from dtree_core.data.encoding import encode_dataset
from dtree_core.model_selection.experiment import Problem, counted_rows


@dataclass(frozen=True)
class Target:
    #: Each class's share of the weight, in the classes' order. Empty for regression.
    shares: dict[str, float]
    #: The weighted mean, in regression. With an exposure, it is the overall rate.
    mean: float | None
    #: The class of interest: the one chosen, if the rows have it, or else the rarer of two.
    positive: str | None
    weight: str | None
    has_counts: bool
    n_weightless: int
    exposure: str | None = None


def target_of(frame: pd.DataFrame, problem: Problem) -> Target:
    """Return a problem's target, or raise `DataError` if it or the weight cannot serve."""
    rows, weights = counted_rows(frame, problem)
    y = frame[problem.target].iloc[rows]
    data = encode_dataset(np.zeros((len(rows), 1)), y, problem.task, weights)
    names, default = data.schema.class_names, data.schema.positive
    shares = (data.class_weights() / weights.sum()).tolist() if names else []
    usual = None if default is None else names[default]
    values = data.y if problem.exposure is None else data.y / weights
    return Target(
        shares=dict(zip(names, shares, strict=True)),
        mean=None if names else float(np.average(values, weights=weights)),
        positive=problem.positive if problem.positive in names else usual,
        weight=problem.weight,
        exposure=problem.exposure,
        has_counts=problem.has_counts(weights),
        n_weightless=int(frame[problem.target].notna().sum()) - len(rows),
    )
