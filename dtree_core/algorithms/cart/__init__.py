"""CART (Breiman, Friedman, Olshen and Stone, 1984): exact binary splits on presorted columns.

Misclassification error stops at a split with no gain, since most of its splits gain nothing and
would peel off rows one at a time. Setting `max_leaf_nodes` keeps a tree to one thread. To compare
with the references, note that scikit-learn rounds to float32 and breaks ties at random, and that
rpart prunes by misclassified rows and routes blanks by surrogates.
"""

from dataclasses import replace

import numpy as np
from scipy.special import xlogy

from dtree_core.algorithms.cart import scans
from dtree_core.algorithms.cart.branches import grow_nodes
from dtree_core.algorithms.cart.growth import Limits
from dtree_core.algorithms.cart.thresholds import cuts_between
from dtree_core.compiled import frozen
from dtree_core.data.dataset import Dataset
from dtree_core.errors import DataError
from dtree_core.models.monotone import bounded
from dtree_core.models.node_statistics import measured_tree
from dtree_core.models.routing import Routes
from dtree_core.models.tree import Arrivals, Stop, Tree, starts_of
from dtree_core.schema import Kind, Schema

_CRITERIA = {
    "gini": scans.GINI,
    "entropy": scans.ENTROPY,
    "misclassification": scans.MISCLASSIFICATION,
    "squared_error": scans.VARIANCE,
    "absolute_error": scans.VARIANCE,  # A numeric target, searched with `Medians`.
    "poisson": scans.VARIANCE,  # Another, searched with `Constraints`.
}


def grow_cart(
    data: Dataset,
    criterion: str,
    *,
    max_depth: int | None = None,
    min_samples_split: int = 2,
    min_samples_leaf: int = 1,
    min_weight_fraction_leaf: float = 0.0,
    max_leaf_nodes: int | None = None,
    min_impurity_decrease: float = 0.0,
    adjust_for_chance: bool = False,
    short_thresholds: bool = False,
    repeats: np.ndarray | None = None,
    monotone: tuple[int, ...] = (),
) -> Tree:
    """Return an unpruned tree. The limits are scikit-learn's; a row of weight 0 counts as absent.

    `repeats` tells `adjust_for_chance` how many rows each row stands for: one, if not given.
    `monotone` is as in a `Tree`.
    """
    if criterion == "poisson" and data.y.min() < 0:
        raise DataError(
            f"Poisson deviance is for counts and rates, and {data.schema.target!r} has values "
            "below 0. Choose another criterion."
        )
    repeats = np.ones(data.n_rows) if repeats is None else repeats
    repeats = repeats[data.weights > 0] if adjust_for_chance else repeats[:0]
    data = data.without_zero_weights()
    n_rows = data.n_rows
    target, gain_scale = _target(data, criterion, min_weight_fraction_leaf)
    limits = Limits(
        max_depth=n_rows if max_depth is None else int(min(max_depth, n_rows)),
        min_split=int(max(min_samples_split, 2 * min_samples_leaf)),
        min_leaf=int(min_samples_leaf),
        max_leaves=int(min(max_leaf_nodes or 0, n_rows)),
        min_gain=float(min_impurity_decrease * data.weights.sum() / gain_scale),
    )
    nodes, keys, rows = grow_nodes(data, criterion, target, limits, repeats, monotone)
    arrivals = Arrivals(np.arange(n_rows), _leaf_of_each(rows, nodes), np.ones(n_rows))
    routes = _routes(nodes, keys, data.schema, short=short_thresholds)
    tree = measured_tree(routes, data, criterion, stop=nodes["reason"], arrivals=arrivals)
    return bounded(replace(tree, monotone=monotone)) if monotone else tree


def adjusted_gains(data: Dataset, criterion: str, min_leaf: int) -> tuple[float, float]:
    """Return the first split's gain before and after `adjust_for_chance`, or else zeros."""
    data = data.without_zero_weights()
    target, gain_scale = _target(data, criterion, 0.0)
    limits = Limits(1, int(max(2, 2 * min_leaf)), int(min_leaf), max_leaves=0, min_gain=0.0)
    root = grow_nodes(data, criterion, target, limits, np.ones(data.n_rows))[0][0]
    gains = root["reason"] == Stop.NOT_A_LEAF and root["gain"]
    scale = gain_scale / data.weights.sum() if gains else 0.0
    return float(root["gain"] * scale), float(root["adjusted_gain"] * scale)


def _target(data: Dataset, criterion: str, min_side_share: float) -> tuple[scans.Target, float]:
    """Return the target as the scans want it, and what their gains must be multiplied by."""
    code, gain_scale = _CRITERIA[criterion], 1.0
    if code == scans.GINI and data.n_classes == 2:  # Twice the variance of a 0/1 target.
        code, gain_scale = scans.VARIANCE, 2.0
    weighted = bool(np.any(data.weights != 1))
    whole = np.arange(data.n_rows + 1.0 if code == scans.ENTROPY and not weighted else 0)
    target = scans.Target(
        criterion=code,
        labels=frozen(data.y if data.n_classes else [], np.int32),
        values=frozen([] if data.n_classes else data.y, np.float64),
        marked=data.n_classes == 2,
        weights=data.weights,
        weighted=weighted,
        least_weight=float(data.weights.min()),
        min_side_weight=float(min_side_share * data.weights.sum()),
        n_log_n=xlogy(whole, whole) / np.log(2),
    )
    return target, gain_scale


def _leaf_of_each(rows: np.ndarray, nodes: np.ndarray) -> np.ndarray:
    """Return each row's leaf.

    `rows` lists the leaves' rows, from the leftmost leaf to the rightmost.
    """
    leaves = np.flatnonzero(nodes["reason"] != Stop.NOT_A_LEAF)
    leaves = leaves[np.argsort(nodes["start"][leaves])]
    leaf_of = np.empty(len(rows), dtype=np.int32)
    leaf_of[rows] = np.repeat(leaves, nodes["stop"][leaves] - nodes["start"][leaves])
    return leaf_of


def _routes(nodes: np.ndarray, keys: np.ndarray, schema: Schema, *, short: bool) -> Routes:
    splits = nodes["reason"] == Stop.NOT_A_LEAF
    n_keys = nodes["n_keys"] * splits
    key_start = starts_of(n_keys)
    used = np.repeat(nodes["first_key"] - key_start[:-1], n_keys) + np.arange(key_start[-1])
    values = keys["value"][used]

    is_date = np.array([column.kind is Kind.DATE for column in schema.features])[nodes["feature"]]
    is_cut = (n_keys == 2) & ~nodes["by_level"]
    for chosen, kind in ((is_cut & is_date, Kind.DATE), (is_cut & ~is_date, Kind.NUMERIC)):
        low = key_start[:-1][chosen]
        values[low] = cuts_between(values[low], values[low + 1], kind, short=short)
        values[low + 1] = np.inf

    blanks_left = nodes["blanks_left"][splits]
    return Routes(
        child_start=starts_of(2 * splits, first=1),
        feature=np.where(splits, nodes["feature"], -1),
        by_level=nodes["by_level"] & splits,
        key_start=key_start,
        keys=values,
        branch_of=keys["branch"][used],
        blank_share=np.append(1.0, np.column_stack([blanks_left, ~blanks_left])),
    )
