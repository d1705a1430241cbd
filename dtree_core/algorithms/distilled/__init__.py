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
from dtree_core.algorithms.distilled.splits import real_splits
from dtree_core.algorithms.distilled.student import Examples, fit_student
from dtree_core.data.dataset import Dataset
from dtree_core.models.node_statistics import measured_tree
from dtree_core.models.tree import Stop, Tree, routes_of

#: Rows are made until there are this many with the real ones, or so many for each real one.
_ENOUGH_ROWS, _MADE_FOR_EACH = 15_000, 20
#: The chance that a cell of a made row comes from its second parent.
_SWAP = 0.2
MIN_ROWS = 10


def grow_distilled(
    data: Dataset, max_leaves: int, random: np.random.Generator, *, short_thresholds: bool = False
) -> Tree:
    """Return a tree of at most so many leaves. With too many classes to boost, it is CART's."""
    data = data.without_zero_weights()
    criterion = "gini" if data.n_classes else "squared_error"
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
    examples = _examples(sample, teacher, random)
    root = fit_student(examples, min(max_leaves, sample.n_rows))
    splits, stop = real_splits(root, examples, teacher.bins, data, short=short_thresholds)
    tree = measured_tree(
        routes_of(splits), data, criterion, stop=stop, smoothed=bool(data.n_classes)
    )
    # A leaf whose sampled rows agree may hold others that do not.
    stop[(stop == Stop.PURE) & (tree.figures.impurity > 0)] = Stop.SMALL_GAIN
    return replace(tree, figures=tree.figures.changed(stop=stop.astype(np.uint8)))


def _examples(sample: Dataset, teacher: BlackBox, random: np.random.Generator) -> Examples:
    """Return the real rows, and rows made by mixing two of them, with the teacher's answers."""
    real, n_real = teacher.bins.codes(sample.columns), sample.n_rows
    n_made = int(np.clip(_ENOUGH_ROWS - n_real, 0, _MADE_FOR_EACH * n_real))
    first = np.resize(random.permutation(n_real), n_made)
    second = random.choice(n_real, n_made, p=sample.weights / sample.weights.sum())
    made = [np.where(random.random(n_made) < _SWAP, row[second], row[first]) for row in real]
    codes = np.hstack([real, np.array(made, dtype=np.uint8).reshape(len(real), n_made)])
    weights = np.append(sample.weights, sample.weights[first])
    targets, weights = _targets(teacher, teacher.outputs_of_codes(codes), weights)
    min_rows = int(np.clip(n_real // 50, 1, MIN_ROWS))
    return Examples(codes, teacher.bins.nominal, targets, weights, sample.y, min_rows)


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
    return log_odds - log_odds[0], weights * np.sqrt(p * (1 - p))[:, 0]
