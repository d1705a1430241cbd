"""Which rows pass through each node, from one pass of the router."""

from inspect import unwrap

import numpy as np

from dtree_core.data.dataset import Dataset
from dtree_core.models import routing
from dtree_core.models.tree import Arrivals, Tree

#: Rows × depth that plain Python routes in about the time that loading a cached kernel takes.
_FEW_STEPS = 40_000


def rows_at(tree: Tree, node: int, data: Dataset) -> Dataset:
    """Return the rows that pass through a node, each weighing the share of it that does."""
    if node == 0:
        return data
    weights = data.weights * tree.shares_at(node, data.columns)
    return data.reweighted(weights).take(weights > 0)


def first_leaves(tree: Tree) -> np.ndarray:
    """Return, for each node, how many leaves lie to the left of it."""
    before = np.cumsum(tree.leaves_below) - tree.leaves_below
    eldest = np.append(0, tree.routes.child_start[tree.parent[1:]])
    among_siblings = before - before[eldest]
    return tree.carry_down(among_siblings, np.add)


def arrivals_for_view(tree: Tree, columns: np.ndarray) -> Arrivals:
    """Return `tree.arrivals`, so that a saved tree's first picture waits for no compiler.

    Until the router is loaded, its source routes a small table as plain Python.
    """
    is_loaded = getattr(routing._descend, "signatures", True)
    if is_loaded or tree.splits_fractionally or columns.shape[1] * tree.depth > _FEW_STEPS:
        return tree.arrivals(columns)
    return Arrivals(*unwrap(routing.route)(tree.routes, columns))


class Membership:
    """An index of the rows that pass through each node.

    With arrivals sorted by leaf from left to right, a node's rows are one stretch.
    """

    def __init__(self, tree: Tree, data: Dataset) -> None:
        self.tree, self.data = tree, data
        rows, leaves, shares = arrivals_for_view(tree, data.columns)
        first = first_leaves(tree)
        order = np.argsort(first[leaves], kind="stable")
        self._rows, self._shares = rows[order], shares[order]
        self._starts = np.searchsorted(first[leaves][order], first)
        self._stops = np.searchsorted(first[leaves][order], first + tree.leaves_below)

    def at(self, node: int) -> tuple[np.ndarray, np.ndarray]:
        """Return a node's rows and their shares.

        A row that is shared out below the node comes once per leaf.
        """
        part = slice(self._starts[node], self._stops[node])
        return self._rows[part], self._shares[part]
