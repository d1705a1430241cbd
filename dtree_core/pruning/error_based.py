"""C4.5's error-based pruning (Quinlan, 1993), for any classification tree.

A leaf's error is taken at the pessimistic end of a confidence interval around its training
error. Small leaves have wide intervals, so a branch of them can cost more than their parent.
"""

import numpy as np
from scipy.special import ndtri

from dtree_core.compiled import inner, kernel
from dtree_core.models.tree import Tree
from dtree_core.pruning.bottom_up import collapse_where_cheaper

#: A branch must save more than this many expected errors to stay.
MARGIN = 0.1


def prune_error_based(tree: Tree, confidence: float = 0.25) -> Tree:
    """Return the tree pruned by its estimated errors.

    A lower confidence, in (0, 0.5], prunes more. Branches are cut, and never raised.
    """
    nodes = tree.figures
    # The interval counts rows, so weights are scaled to average 1.
    scale = nodes.n_rows[0] / nodes.weight[0]
    right = nodes.class_weights[np.arange(tree.n_nodes), tree.node_answers]
    weight, errors = nodes.weight * scale, (nodes.weight - right) * scale
    estimates = _estimates(weight, errors, float(confidence), normal_deviate(confidence))
    return collapse_where_cheaper(tree, estimates, MARGIN)


def normal_deviate(confidence: float) -> float:
    return float(ndtri(1 - confidence))


@inner
def added_errors(n: float, errors: float, confidence: float, z: float, ceiling: float) -> float:
    """Return how many more errors than it made a leaf of weight `n` is charged.

    `z` is the confidence's `normal_deviate`.

    A leaf that is wrong about nearly all its rows is charged `ceiling` of the others too.
    """
    if n <= 0:
        return 0.0
    e = max(errors, 1.0) + 0.5
    if e >= n:
        added = ceiling * max(n - max(errors, 1.0), 0.0)
    else:
        upper = (e + z * z / 2 + z * np.sqrt(e * (1 - e / n) + z * z / 4)) / (n + z * z)
        added = n * upper - max(errors, 1.0)
    if errors >= 1:
        return added
    faultless = n * (1 - confidence ** (1 / n))
    return faultless + errors * (added - faultless)


@kernel
def _estimates(weight: np.ndarray, errors: np.ndarray, confidence: float, z: float) -> np.ndarray:
    estimates = np.empty(len(weight))
    for node in range(len(weight)):
        added = added_errors(weight[node], errors[node], confidence, z, 1.0)
        estimates[node] = errors[node] + added
    return estimates
