"""A tree's leaves: what each says of its training rows, and whether other rows agree."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import bdtrc, ndtr, ndtri

from dtree_core.data.dataset import Dataset
from dtree_core.inspection.intervals import Estimates, Parts
from dtree_core.models.conditions import leaf_rules, path_conditions
from dtree_core.models.impurity import class_shares
from dtree_core.models.membership import arrivals_for_view
from dtree_core.models.node_statistics import has_weighted_probabilities
from dtree_core.models.tree import Tree
from dtree_core.models.wording import rule_text
from dtree_core.training.fit import Fit
from dtree_core.work import interruptible

#: A leaf with fewer test rows is not judged.
FEWEST_TEST_ROWS = 5
#: A gap under this share of the target's standard deviation is too small to matter.
SMALL_GAP = 0.1
#: In a condition of the table of leaves on screen. Its download lists them all.
LISTED_LEVELS = 50


def rated_classes(tree: Tree) -> np.ndarray:
    """Return the class whose rate each node shows: the class of interest, or else its answer."""
    positive = tree.schema.positive
    return tree.node_answers if positive is None else np.full(tree.n_nodes, positive)


def leaf_estimates(tree: Tree, data: Dataset) -> Estimates:
    """Return these rows' rate, mean or median at each leaf, indexed by node.

    It is the median if that is what the tree gives.
    """
    parts = Parts(data, arrivals_for_view(tree, data.columns), tree.n_nodes)
    if tree.schema.classes:
        return parts.rates(rated_classes(tree))
    return parts.medians() if tree.criterion == "absolute_error" else parts.means()


def leaf_rule_texts(
    tree: Tree, leaves: np.ndarray | None, *, brief: bool, most_levels: int = 4
) -> dict[int, str]:
    """Return the rules of these leaves as text or, with None, of all from left to right.

    A rule names all its levels and says where blanks go, unless it is to be `brief`.
    """
    rules = (
        dict(leaf_rules(tree))
        if leaves is None
        else {leaf: path_conditions(tree, leaf) for leaf in leaves.tolist()}
    )
    most = most_levels if brief else None
    return {
        leaf: rule_text(conditions, tree.schema, most=most, always_blanks=not brief)
        for leaf, conditions in interruptible(rules.items())
    }


def _by_size(tree: Tree) -> np.ndarray:
    return np.lexsort((-tree.figures.real_size, ~tree.is_leaf))[: tree.n_leaves]


def leaves_table(
    tree: Tree, test: Dataset | None = None, most: int | None = None, *, brief: bool = False
) -> pd.DataFrame:
    """Return a table with a row for each leaf, or for the `most` largest.

    Rates count sampling weights, and no others.

    With a class of interest, its `rate` replaces `confidence`, and the highest comes first.
    Only test rows give an interval: the training rows chose the leaf, and so flatter it.
    """
    largest = None if most is None or tree.n_leaves <= most else _by_size(tree)[:most]
    rules = leaf_rule_texts(tree, largest, brief=brief, most_levels=LISTED_LEVELS)
    leaves, nodes = np.array(list(rules)), tree.figures
    answers, n_rows = tree.node_answers[leaves], nodes.n_rows[leaves]
    table = {
        "node": nodes.id[leaves],
        **({"name": list(map(tree.name_of, rules))} if tree.leaf_names else {}),
        "rule": list(rules.values()),
        "rows": n_rows,
    }
    if nodes.sampled is not None:
        table["weight"] = nodes.real_size[leaves]
    is_ranked = tree.schema.positive is not None
    if tree.schema.classes:
        shares, rated = class_shares(nodes.real_totals), rated_classes(tree)[leaves]
        rate = np.where(n_rows > 0, shares[leaves, rated], np.nan)
        table["prediction"] = np.array(tree.schema.class_names, dtype=object)[answers]
        table["rate" if is_ranked else "confidence"] = rate
        table["lift"] = rate / shares[0, rated].clip(1e-12)
        if has_weighted_probabilities(tree):
            table["weighted_probability"] = nodes.value[leaves, rated]
    else:
        # A tree does not know whether its target can be negative, where a ratio means nothing.
        table |= {"prediction": answers, "difference": answers - tree.node_answers[0]}
    if test:
        tested = leaf_estimates(tree, test).take(leaves)
        table |= {"test_rows": tested.n_rows, "test_value": tested.value}
        table |= {"test_low": tested.low, "test_high": tested.high}
    frame = pd.DataFrame(table)
    if is_ranked:
        return frame.sort_values("rate", ascending=False, kind="stable", ignore_index=True)
    return frame


def lift_of(rates: np.ndarray, fit: Fit, positive: int) -> np.ndarray:
    """Return a class's rates as multiples of its rate in the rows that the model was grown on."""
    return rates / (class_shares(fit.grown_on.class_weights())[positive] or np.nan)


@dataclass(frozen=True, eq=False)
class LeafCheck:
    """Each leaf's training figure beside that of the test rows. Arrays follow `leaves`."""

    #: Positions in the tree, the largest first.
    leaves: np.ndarray
    train: Estimates
    test: Estimates
    #: Whether it has test rows enough to tell.
    is_judged: np.ndarray
    #: Whether its training figure lies outside the test rows' interval, by a gap that matters.
    fails: np.ndarray

    @property
    def n_judged(self) -> int:
        return int(self.is_judged.sum())

    @property
    def n_failing(self) -> int:
        return int(self.fails.sum())

    @property
    def is_beyond_chance(self) -> bool:
        """Return whether more fail than chance explains, among so many leaves.

        A sound leaf fails more often than 1 time in 20, since its training figure is noisy too:
        9% of the time, with three training rows to each test row.
        """
        if not self.n_failing:
            return False
        ratios = self.test.n_rows[self.is_judged] / self.train.n_rows[self.is_judged]
        by_chance = np.mean(2 * ndtr(ndtri(0.025) / np.sqrt(1 + ratios)))
        return bool(bdtrc(self.n_failing - 1, self.n_judged, by_chance) < 0.05)

    @property
    def unjudged_share(self) -> float:
        """Return the share of the training weight that lies in leaves that are not judged."""
        return float(self.train.weight[~self.is_judged].sum() / self.train.weight.sum())


def check_leaves(fit: Fit) -> LeafCheck | None:
    """Compare each leaf's training and test figures, or return None if that cannot be done.

    It needs a single tree and test rows.
    """
    tree, rows = fit.model, fit.experiment.test
    if not isinstance(tree, Tree) or rows is None:
        return None
    leaves = _by_size(tree)
    train, test = (leaf_estimates(tree, data).take(leaves) for data in (fit.grown_on, rows))
    if rows.n_classes:
        shares = class_shares(rows.class_weights())[rated_classes(tree)[leaves]]
        deviation = np.sqrt(shares * (1 - shares))
    else:
        deviation = np.array(rows.deviation())
    is_judged = (test.n_rows >= FEWEST_TEST_ROWS) & ~np.isnan(test.low + train.value)
    is_outside = (train.value < test.low) | (train.value > test.high)
    matters = np.abs(train.value - test.value) > SMALL_GAP * deviation
    return LeafCheck(leaves, train, test, is_judged, is_judged & is_outside & matters)
