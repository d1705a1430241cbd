"""The walk that reduced-error and error-based pruning share."""

import numpy as np

from dtree_core.models.tree import Tree


def collapse_where_cheaper(tree: Tree, leaf_costs: np.ndarray, margin: float = 0.0) -> Tree:
    """Return the tree with a leaf for each node that costs at most `margin` more as one.

    It works from the bottom up.
    """
    costs = np.array(leaf_costs, dtype=np.float64)
    below = np.zeros(tree.n_nodes)
    marked = np.zeros(tree.n_nodes, dtype=bool)
    for layer in reversed(tree.layers):
        marked[layer] = costs[layer] <= below[layer] * (1 + 1e-12) + margin
        costs[layer] = np.where(marked[layer] | tree.is_leaf[layer], costs[layer], below[layer])
        if layer.start:
            np.add.at(below, tree.parent[layer], costs[layer])
    return tree.collapse(marked)
