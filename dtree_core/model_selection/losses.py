"""What each node of a tree would lose as a leaf, on any rows."""

import numpy as np

from dtree_core.compiled import frozen, kernel
from dtree_core.data.dataset import Dataset
from dtree_core.models.tree import Arrivals, Tree


def node_class_weights(tree: Tree, arrivals: Arrivals, data: Dataset) -> np.ndarray:
    """Return the class weights of the rows through each node, of shape (n_nodes, n_classes)."""
    rows, leaves, shares = arrivals
    cells = leaves.astype(np.int64) * data.n_classes + data.y[rows]
    at_leaves = np.bincount(cells, data.weights[rows] * shares, tree.n_nodes * data.n_classes)
    return tree.sum_up(at_leaves.reshape(tree.n_nodes, -1))


def node_losses(
    tree: Tree, arrivals: Arrivals, y: np.ndarray, row_shares: np.ndarray, power: int
) -> np.ndarray:
    """Return what each node would lose, as a leaf, on the rows that pass through it.

    A row loses its share times |answer - truth| to `power`; at 0, its share if it is wrong.
    """
    rows, leaves, shares = arrivals
    answers, truth = frozen(tree.node_answers, np.float64), frozen(y[rows], np.float64)
    losses = np.zeros(tree.n_nodes)
    _add_losses(tree.parent, answers, leaves, truth, row_shares[rows] * shares, power, losses)
    return losses


@kernel
def _add_losses(
    parent: np.ndarray,
    answers: np.ndarray,
    leaves: np.ndarray,
    truth: np.ndarray,
    shares: np.ndarray,
    power: int,
    losses: np.ndarray,
) -> None:
    for i in range(len(leaves)):
        node = leaves[i]
        while node >= 0:
            miss = abs(answers[node] - truth[i])
            loss = miss * miss if power == 2 else miss if power == 1 else min(miss, 1.0)
            losses[node] += shares[i] * loss
            node = parent[node]
