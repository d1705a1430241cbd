"""Reduced-error pruning (Quinlan, 1987): cut each branch that does not help on held-out rows."""

import numpy as np

from dtree_core.compiled import frozen, kernel
from dtree_core.data.dataset import Dataset
from dtree_core.models.tree import Arrivals, Tree
from dtree_core.pruning.bottom_up import collapse_where_cheaper


def prune_reduced_error(tree: Tree, held: Dataset, row_shares: np.ndarray, power: int) -> Tree:
    """The smallest subtree with the least loss on rows that the tree was not grown on."""
    losses = node_losses(tree, tree.arrivals(held.columns), held.y, row_shares, power)
    return collapse_where_cheaper(tree, losses)


def node_losses(
    tree: Tree, arrivals: Arrivals, y: np.ndarray, row_shares: np.ndarray, power: int
) -> np.ndarray:
    """What each node would lose, as a leaf, on the rows that pass through it.

    A row loses its share times |answer - truth| to `power`; at 0, its share if it is wrong.
    """
    rows, leaves, shares = arrivals
    answers, truth = frozen(tree.node_answers, np.float64), frozen(y[rows], np.float64)
    return _add_losses(tree.parent, answers, leaves, truth, row_shares[rows] * shares, power)


@kernel
def _add_losses(
    parent: np.ndarray,
    answers: np.ndarray,
    leaves: np.ndarray,
    truth: np.ndarray,
    shares: np.ndarray,
    power: int,
) -> np.ndarray:
    losses = np.zeros(len(parent))
    for i in range(len(leaves)):
        node = leaves[i]
        while node >= 0:
            miss = abs(answers[node] - truth[i])
            loss = miss * miss if power == 2 else miss if power == 1 else min(miss, 1.0)
            losses[node] += shares[i] * loss
            node = parent[node]
    return losses
