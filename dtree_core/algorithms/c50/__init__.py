"""C5.0: C4.5 with category subsets, global pruning, rules, boosting, winnowing and costs.

With two classes, costs weight each row by the cost of missing it. A boosted trial votes for its
answer with that answer's probability.

These runs differ from C50's in structure, and the exact cause was not traced. On car (no subsets;
rules), many splits tie. On german_credit (rules; boosting) and soybean (all but rules), there are
near ties, which C50 settles in single precision.
"""

from dataclasses import replace

import numpy as np

from dtree_core.algorithms.c50 import winnowing
from dtree_core.algorithms.c50.boosting import boost
from dtree_core.algorithms.c50.rule_selection import rules_from
from dtree_core.algorithms.c50.trees import Settings, grow_tree
from dtree_core.data.dataset import Dataset
from dtree_core.models.model import Model
from dtree_core.models.node_statistics import measure
from dtree_core.models.tree import Tree


def fit_c50(
    data: Dataset,
    *,
    confidence: float | None,
    min_cases: float,
    subsets: bool,
    global_pruning: bool,
    rules: bool = False,
    trials: int = 1,
    winnow: bool = False,
    costs: np.ndarray | None = None,
) -> Model:
    data = data.without_zero_weights()
    factors = _class_factors(data, costs)
    everything = np.ones(data.n_features, dtype=bool)
    global_pruning &= costs is None
    settings = Settings(confidence, min_cases, subsets, global_pruning, everything, factors)
    if winnow:
        settings = replace(settings, allowed=winnowing.winnow(data, settings))
    if trials == 1 and not rules:
        # Costs now act through the decision rule, on each leaf's own unweighted rows.
        tree = replace(grow_tree(data, settings), costs=costs, smoothed=costs is None)
        return replace(tree, figures=measure(tree, data))

    def member_of(tree: Tree, rows: Dataset) -> Model:
        weighted = rows.reweighted(rows.weights * factors[rows.y])
        if rules:
            return rules_from(tree, weighted, min_cases)
        return tree if rows.weights.all() else _counting_every_row(tree, data)

    model = boost(data.keep_order(), settings, trials, member_of)
    # Votes cast on weighted rows already reflect the costs.
    return replace(model, costs=costs if np.all(factors == 1) else None)


def _counting_every_row(tree: Tree, data: Dataset) -> Tree:
    """Return a late trial with real counts, which include the rows that boosting gave up on."""
    real = measure(tree, data).held
    counts = {name: real[name] for name in ("n_rows", "class_rows", "sampled") if name in real}
    return replace(tree, figures=tree.figures.changed(**counts))


def _class_factors(data: Dataset, costs: np.ndarray | None) -> np.ndarray:
    """Return the factor by which the costs multiply each class's weight.

    With two classes, a row weighs what it costs to miss its class, scaled to a mean of 1.
    """
    if costs is None or data.n_classes != 2 or not (costs[1, 0] and costs[0, 1]):
        return np.ones(data.n_classes)
    missed, totals = np.array([costs[1, 0], costs[0, 1]]), data.class_weights()
    return missed * totals.sum() / (missed @ totals)
