"""A tree's leaves as segments of the table, and the splits that a node passed over."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from dtree_core.data.dataset import Dataset
from dtree_core.evaluation.candidates import TIE, stump_of
from dtree_core.impurity import class_shares, shown_gain, shown_impurity
from dtree_core.models.conditions import leaf_rules, path_conditions
from dtree_core.models.measuring import has_weighted_probabilities, measure
from dtree_core.models.split import Split
from dtree_core.models.tree import Tree
from dtree_core.models.wording import rule_text
from dtree_core.work import in_threads, interruptible

_Z = 1.959964


def wilson_interval(share: np.ndarray, n: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The 95% interval of a share of n rows (Wilson, 1927)."""
    centre = (n * share + _Z**2 / 2) / (n + _Z**2)
    half = _Z * np.sqrt(n * share * (1 - share) + _Z**2 / 4) / (n + _Z**2)
    return (centre - half).clip(0, 1), (centre + half).clip(0, 1)


def leaves_table(
    tree: Tree, test: Dataset | None = None, most: int | None = None, *, brief: bool = False
) -> pd.DataFrame:
    """One row per leaf, or for the `most` largest. Confidence counts rows, not their weights.

    A rule names all its levels and says where blanks go, unless it is to be `brief`.
    """
    if most is None or tree.n_leaves <= most:
        rules = dict(leaf_rules(tree))
    else:
        by_size = np.lexsort((-tree.nodes.n_rows, ~tree.is_leaf))
        rules = {leaf: path_conditions(tree, leaf) for leaf in by_size[:most].tolist()}
    leaves, nodes = np.array(list(rules)), tree.nodes
    answers, n_rows = tree.node_answers[leaves], nodes.n_rows[leaves]
    table = {
        "node": nodes.id[leaves],
        "rule": [
            rule_text(conditions, tree.schema, most=4 if brief else None, always_blanks=not brief)
            for conditions in interruptible(rules.values())
        ],
        "rows": n_rows,
    }
    if tree.schema.classes:
        shares = class_shares(nodes.class_rows)
        confidence = np.where(n_rows > 0, shares[leaves, answers], np.nan)
        low, high = wilson_interval(confidence, n_rows)
        table["prediction"] = np.array(tree.schema.class_names, dtype=object)[answers]
        table |= {"confidence": confidence, "low": low, "high": high}
        table["lift"] = confidence / shares[0, answers].clip(1e-12)
        if has_weighted_probabilities(tree):
            table["weighted_probability"] = nodes.value[leaves, answers]
    else:
        spread = shown_impurity(tree.criterion, nodes.impurity[leaves])
        # A median's standard error is about π/2 times the mean absolute deviation over √n.
        scale = 1 if tree.criterion == "squared_error" else np.pi / 2
        half = _Z * scale * spread / np.sqrt(np.where(n_rows > 1, n_rows - 1, np.nan))
        table |= {"prediction": answers, "low": answers - half, "high": answers + half}
        table["lift"] = answers / (tree.node_answers[0] or np.nan)
    if test:
        table["test_rows"], table["test_score"] = (a[leaves] for a in _test_figures(tree, test))
    return pd.DataFrame(table)


def _test_figures(tree: Tree, test: Dataset) -> tuple[np.ndarray, np.ndarray]:
    """At each leaf: the test rows, and the accuracy or RMSE of its answer on them."""
    arrivals = tree.arrivals(test.columns)
    n_rows = measure(tree, test, arrivals).n_rows
    misses = tree.node_answers[arrivals.leaves] - test.y[arrivals.rows]
    amounts = misses == 0 if tree.schema.classes else misses**2
    totals = np.bincount(arrivals.leaves, amounts * arrivals.shares, tree.n_nodes)
    mean = totals / np.where(n_rows > 0, n_rows, np.nan)
    return n_rows, mean if tree.schema.classes else np.sqrt(mean)


@dataclass(frozen=True)
class CandidateSplit:
    split: Split
    #: The fall in impurity, in the units in which it is shown.
    gain: float
    #: Whether it shares first place with another.
    tied: bool


def candidate_splits(rows: Dataset, criterion: str, min_leaf: int = 1) -> list[CandidateSplit]:
    """Each column's best two-way split of a node's rows, the best first."""
    if rows.n_rows < 2:
        return []
    stump = partial(stump_of, rows, criterion=criterion, min_leaf=min_leaf)
    stumps = in_threads(stump, range(rows.n_features), worthwhile=rows.n_rows > 5000)
    before = stumps[0].nodes.impurity[0]
    gains = {f: tree.gains[0] for f, tree in enumerate(stumps) if tree.n_nodes > 1}
    bar = max(gains.values(), default=0) - TIE * before
    best = [f for f in gains if gains[f] >= bar]
    return [
        CandidateSplit(
            replace(stumps[f].split(0), feature=f),
            float(shown_gain(criterion, before, gains[f])),
            tied=f in best and len(best) > 1,
        )
        for f in [*best, *sorted(gains.keys() - best, key=lambda f: (-gains[f], f))]
    ]
