"""Give each segment's share and rate, then and now, and mark those whose rate broke."""

import numpy as np
import pandas as pd

from dtree_core.data.dataset import Dataset
from dtree_core.decisions.segments import Segments
from dtree_core.models.tree import Tree
from dtree_core.scoring.check.differences import Sample, mean_differences

#: Where no rate has changed, the chance that any segment is marked is at most this.
SIGNIFICANCE = 0.01
#: The least change that is marked: in a rate, and in standard deviations of a numeric target.
LEAST_RATE, LEAST_DEVIATIONS = 0.05, 0.1
COLUMNS = ["rank", "node", "rows", "share_then", "share_now", "rate_then", "rate_now", "broken"]


def segment_changes(
    segments: Segments,
    then: Dataset | None,
    now: Dataset,
    scored: Dataset | None,
    *,
    inflation: float | None,
) -> pd.DataFrame:
    """Return a row for each segment, best first. A figure that the rows cannot give is NaN.

    `scored` are those of the rows `now` that have an outcome. The variance is multiplied by
    `inflation`. With None, `then` is not held out, and so nothing is marked.
    """
    n, tree = len(segments), segments.model if isinstance(segments.model, Tree) else None
    rated = rated_classes(segments)
    earlier, later = (rows and _sample(segments, rows, rated) for rows in (then, scored))
    share_then, rate_then = _figures(earlier, n) if earlier else _as_trained(segments, rated)
    rate_now, is_broken = _figures(later, n)[1] if later else np.full(n, np.nan), np.zeros(n, bool)
    if then and earlier and later and inflation:
        found = mean_differences(earlier, later, n)
        p_values = found._replace(standard_error=found.standard_error * inflation**0.5).p_values
        least = LEAST_RATE if then.n_classes else LEAST_DEVIATIONS * then.deviation()
        is_broken = p_values * np.isfinite(p_values).sum() < SIGNIFICANCE
        is_broken &= np.abs(rate_now - rate_then) >= least
    rows, parts, shares = segments.arrivals(now.columns)
    nodes = tree.figures.id[segments.leaves] if tree else None
    share_now = np.bincount(parts, shares * now.weights[rows], n) / now.weights.sum()
    figures = np.bincount(parts, shares, n), share_then, share_now, rate_then, rate_now, is_broken
    return pd.DataFrame(dict(zip(COLUMNS, (np.arange(1, n + 1), nodes, *figures), strict=True)))


def rates_own_class(segments: Segments) -> bool:
    """Return whether a leaf's rate is that of its own answer, as it is among many classes."""
    return isinstance(segments.model, Tree) and len(segments.model.schema.classes) > 2


def rated_classes(segments: Segments) -> np.ndarray | None:
    """Return the class whose rate each segment shows, or None for a numeric target."""
    if isinstance(segments.model, Tree) and rates_own_class(segments):
        return segments.model.node_answers[segments.leaves]
    return None if segments.positive is None else np.full(len(segments), segments.positive)


def _sample(segments: Segments, data: Dataset, rated: np.ndarray | None) -> Sample:
    arrivals = segments.arrivals(data.columns)
    rows, parts, shares = (each[arrivals.shares > 0] for each in arrivals)
    values = data.y[rows] if rated is None else (data.y[rows] == rated[parts]).astype(np.float64)
    subjects = rows if data.groups is None else data.groups[rows]
    return Sample(values, data.weights[rows] * shares, parts.astype(np.intp), subjects)


def _figures(sample: Sample, n: int) -> tuple[np.ndarray, np.ndarray]:
    totals = np.bincount(sample.parts, sample.weights, n)
    sums = np.bincount(sample.parts, sample.weights * sample.values, n)
    return totals / totals.sum(), sums / np.where(totals > 0, totals, np.nan)


def _as_trained(segments: Segments, rated: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
    """Return the shares and rates that a tree keeps of its training rows. Bands keep none."""
    if not isinstance(tree := segments.model, Tree):
        return np.full(len(segments), np.nan), np.full(len(segments), np.nan)
    if rated is None:
        totals = tree.figures.weight[segments.leaves]
        return totals / totals.sum(), tree.figures.value[segments.leaves, 0]
    counts = tree.figures.real_totals[segments.leaves]
    totals = counts.sum(axis=1)
    rates = counts[np.arange(len(rated)), rated] / np.where(totals > 0, totals, np.nan)
    return totals / totals.sum(), rates
