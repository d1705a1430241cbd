"""Whether one tree is another with branches cut off, however each was made."""

from dataclasses import replace

import numpy as np

from dtree_core.models.tree import Tree


def as_part_of(tree: Tree, whole: Tree) -> Tree | None:
    """Return `tree` with the node numbers of `whole`, or None if it is not `whole` pruned."""
    branches = np.arange(tree.n_nodes) - tree.routes.child_start[tree.parent]
    places = np.zeros(tree.n_nodes, dtype=np.int64)
    for layer in tree.layers[1:]:
        eldest = whole.routes.child_start[places[tree.parent[layer]]]
        places[layer] = np.minimum(eldest + branches[layer], whole.n_nodes - 1)
    cut = whole.collapse(np.isin(np.arange(whole.n_nodes), places[tree.is_leaf]))
    # A refit adds up its shares of the blanks in another order, so they may differ by rounding.
    routes = tree.routes
    if (
        cut.n_nodes == tree.n_nodes
        and np.allclose(cut.routes.blank_share, routes.blank_share)
        and all(map(np.array_equal, cut.routes._replace(blank_share=routes.blank_share), routes))
    ):
        return replace(tree, figures=replace(tree.figures, id=cut.figures.id))
    return None
