"""A small tree that imitates a black box (Craven and Shavlik 1996; Breiman and Shang 1996).

The black box only chooses the splits. Every figure of the finished tree is the real rows' own.
"""

from dataclasses import replace

import numpy as np

from dtree_core.algorithms.cart import grow_cart
from dtree_core.algorithms.distilled.black_box import (
    BlackBox,
    can_boost,
    fit_black_box,
    rounds_for,
    sample_of,
)
from dtree_core.algorithms.distilled.ranking import rank_better
from dtree_core.algorithms.distilled.splits import real_splits
from dtree_core.algorithms.distilled.student import Examples, fit_student
from dtree_core.data.dataset import Dataset
from dtree_core.models.node_statistics import measured_tree
from dtree_core.models.tree import Stop, Tree, routes_of
from dtree_core.pruning.cost_complexity import prune_cost_complexity

#: Rows are made until there are this many with the real ones, or so many for each real one.
_ENOUGH_ROWS, _MADE_FOR_EACH = 15_000, 20
#: The chance that a cell of a made row comes from its second parent.
_SWAP = 0.4
#: The fewest real rows in a leaf, on a table of 500 rows or more.
_MIN_ROWS = 10
#: With an exposure, a leaf is large enough to hold so many rows with a count, at the overall share.
_MIN_EVENTS = 15
#: What each further leaf must take off the real rows' scaled Poisson deviance.
_DEVIANCE_A_LEAF = 5


def grow_distilled(
    data: Dataset, max_leaves: int, random: np.random.Generator, *, short_thresholds: bool = False
) -> Tree:
    """Return a tree of at most so many leaves. With too many classes to boost, it is CART's."""
    data = data.without_zero_weights()
    criterion = "gini" if data.n_classes else "poisson" if data.schema.exposure else "squared_error"
    if not can_boost(data):
        return grow_cart(
            data,
            criterion,
            max_leaf_nodes=max_leaves,
            adjust_for_chance=True,
            short_thresholds=short_thresholds,
        )
    sample = sample_of(data, random)
    teacher = fit_black_box(sample, random, rounds_for(sample))
    codes, weights = _with_made_rows(teacher.bins.codes(sample.columns), sample.weights, random)
    outputs = teacher.outputs_of_codes(codes)
    min_rows = _min_rows(sample)
    targets, emphasis = _targets(teacher, outputs, weights)
    examples = Examples(codes, teacher.bins.nominal, targets, emphasis, sample.y, min_rows)
    max_leaves = min(max_leaves, sample.n_rows)
    root = fit_student(examples, max_leaves)
    if data.n_classes == 2 and root.children:
        rank_better(root, examples, weights, outputs[:, 1], max_leaves)
    splits, stop = real_splits(root, examples, teacher.bins, data, short=short_thresholds)
    tree = measured_tree(
        routes_of(splits), data, criterion, stop=stop, smoothed=bool(data.n_classes)
    )
    # A leaf whose sampled rows agree may hold others that do not.
    stop[(stop == Stop.PURE) & (tree.figures.impurity > 0)] = Stop.SMALL_GAIN
    tree = replace(tree, figures=tree.figures.changed(stop=stop.astype(np.uint8)))
    return _without_chance_rates(tree, data) if data.schema.exposure else tree


def _without_chance_rates(tree: Tree, data: Dataset) -> Tree:
    """Prune the splits whose real rates differ by little more than chance would make them."""
    rates = tree.outputs(data.columns)[:, 0]
    # Pearson's estimate, which also makes the charge independent of the exposure's unit.
    dispersion = np.mean(data.weights * (data.y - rates) ** 2 / np.where(rates > 0, rates, 1))
    return prune_cost_complexity(tree, _DEVIANCE_A_LEAF * dispersion / (2 * data.weights.sum()))


def _min_rows(sample: Dataset) -> int:
    """Return the fewest real rows in a leaf. A rate of rare events needs more than a mean does."""
    usual = int(np.clip(sample.n_rows // 50, 1, _MIN_ROWS))
    if not sample.schema.exposure:
        return usual
    rows_an_event = sample.n_rows / max(int(np.count_nonzero(sample.y)), 1)
    return max(usual, min(int(_MIN_EVENTS * rows_an_event), sample.n_rows // 6))


def _with_made_rows(
    real: np.ndarray, weights: np.ndarray, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Return the bins and weights of the real rows, and then of rows that each mix two of them."""
    n_real = len(weights)
    n_made = int(np.clip(_ENOUGH_ROWS - n_real, 0, _MADE_FOR_EACH * n_real))
    first = np.resize(random.permutation(n_real), n_made)
    second = random.choice(n_real, n_made, p=weights / weights.sum())
    made = [np.where(random.random(n_made) < _SWAP, row[second], row[first]) for row in real]
    codes = np.hstack([real, np.array(made, dtype=np.uint8).reshape(len(real), n_made)])
    return codes, np.append(weights, weights[first])


def _targets(
    teacher: BlackBox, outputs: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return what the student is to fit, and how much each row counts."""
    if teacher.scale is not None:
        return (outputs - teacher.centre) / teacher.scale, weights
    if len(teacher.centre) != 2:
        return outputs - teacher.centre, weights
    p = outputs[:, 1:].clip(1e-6, 1 - 1e-6)
    log_odds = np.log(p / (1 - p))
    # Log-odds tell low rates apart, and the weight keeps leaves from being spent on sure rows.
    return log_odds - log_odds[0], weights * np.sqrt(p * (1 - p))[:, 0]
