"""A tree under construction, in arrays that kernels can walk and that grow as needed."""

from typing import NamedTuple

import numpy as np

from dtree_core.algorithms.arrays import with_room
from dtree_core.compiled import frozen
from dtree_core.data.dataset import Dataset
from dtree_core.models.node_statistics import measured_tree
from dtree_core.models.routing import Routes
from dtree_core.models.tree import Stop, Tree, starts_of
from dtree_core.schema import Kind

#: The columns of `links`. A leaf has no children, and a threshold has -1 for its levels.
FEATURE, FIRST_CHILD, N_CHILDREN, FIRST_LEVEL = range(4)


class Shape(NamedTuple):
    """A tree's nodes, one in each row.

    A node comes after its parent, and one that is cut off stays.
    """

    links: np.ndarray
    cuts: np.ndarray
    #: The weight of the node's rows, without their classes' factors.
    sizes: np.ndarray
    #: Of each subtree: its training errors while growing, and their estimate while pruning.
    errors: np.ndarray
    stop: np.ndarray
    #: Not by node. From a node's `FIRST_LEVEL` on: how many levels it lists, and their branches.
    #: A partial listing goes on with those levels, ascending. The others take the last branch.
    level_branches: np.ndarray


class Table(NamedTuple):
    """A dataset, as kernels take it."""

    columns: np.ndarray
    y: np.ndarray
    #: Of each nominal column. Any other is cut at a threshold, and has 0.
    n_levels: np.ndarray
    #: What each class's weights have been multiplied by. Blanks are shared out without them.
    factors: np.ndarray


class MutableTree:
    def __init__(
        self, data: Dataset, order: np.ndarray, class_factors: np.ndarray | None = None
    ) -> None:
        """Start a tree of one node. `order` is that of the columns of `data` (see `ordering`)."""
        n_levels = [len(c.levels) * (c.kind is Kind.NOMINAL) for c in data.schema.features]
        factors = np.ones(data.n_classes) if class_factors is None else class_factors
        self.data, self.order = data, frozen(order, np.uint32)
        self.table = Table(
            data.columns, data.y, frozen(n_levels, np.int64), frozen(factors, np.float64)
        )
        self.shape = Shape(
            np.zeros((1, 4), np.int64), np.zeros(1), np.zeros(1), np.zeros(1),
            np.zeros(1, np.uint8), np.zeros(0, np.int32),
        )  # fmt: skip
        #: How many of the nodes, and of `level_branches`, are in use.
        self.used = np.array([1, 0], np.int64)

    def make_room(self, n_branches: int) -> None:
        """Enlarge the arrays to hold one more test of so many branches or levels."""
        n_nodes, n_levels = self.used + n_branches
        *by_node, level_branches = self.shape
        self.shape = Shape._make(
            [*(with_room(each, n_nodes) for each in by_node), with_room(level_branches, n_levels)]
        )

    def final_nodes(self) -> np.ndarray:
        """Return the nodes breadth first, with the tests made final.

        In a finished tree, a level that is not listed counts as blank. So a partial listing loses
        its last branch or, if raising sent rows down it, gains their levels.
        """
        nodes, links = self._breadth_first(), self.shape.links
        partial = nodes[self._is_partial(nodes)]
        last_child = links[partial, FIRST_CHILD] + links[partial, N_CHILDREN] - 1
        is_used = self.shape.sizes[last_child] > 0
        if is_used.any():
            self._list_raised_levels(nodes)
        links[partial[~is_used], N_CHILDREN] -= 1
        return self._breadth_first() if len(partial) else nodes

    def _is_partial(self, nodes: np.ndarray) -> np.ndarray:
        feature, _, n_children, first_level = self.shape.links[nodes].T
        partial = (n_children > 0) & (first_level >= 0)
        n_listed = self.shape.level_branches[first_level[partial]]
        partial[partial] = n_listed < self.table.n_levels[feature[partial]]
        return partial

    def _list_raised_levels(self, nodes: np.ndarray) -> None:
        """Send the rows down the tree, and add to each partial listing the levels that it lacks."""
        partial = set(nodes[self._is_partial(nodes)].tolist())
        waiting = [(0, np.flatnonzero(self.data.weights))]
        while waiting:
            node, rows = waiting.pop()
            feature, first_child, n_children, first_level = self.shape.links[node]
            values = self.data.columns[feature, rows]
            is_blank = np.isnan(values)
            blanks, rows, values = rows[is_blank], rows[~is_blank], values[~is_blank]
            if first_level < 0:
                branches = values > self.shape.cuts[node]
            elif node in partial:
                branches = self._relist(node, values.astype(np.int32))
            else:
                branches = self.shape.level_branches[first_level + 1 + values.astype(np.int64)]
            splits = self.shape.links[first_child : first_child + n_children, N_CHILDREN]
            for branch in np.flatnonzero(splits):
                waiting.append((first_child + branch, np.append(rows[branches == branch], blanks)))

    def _relist(self, node: int, codes: np.ndarray) -> np.ndarray:
        """Return the branch of each code, and give the node a listing that has them all."""
        _, first_child, n_children, first = self.shape.links[node]
        n_listed = self.shape.level_branches[first]
        old_branches, old_levels = self.shape.level_branches[first + 1 :][: 2 * n_listed].reshape(
            2, -1
        )
        levels = np.union1d(old_levels, codes)
        branches = np.full(len(levels), n_children - 1)
        branches[np.searchsorted(levels, old_levels)] = old_branches
        if self.shape.sizes[first_child + n_children - 1] > 0:
            listing, start = np.concatenate([[len(levels)], branches, levels]), self.used[1]
            self.used[1] += len(listing)
            self.make_room(0)
            self.shape.level_branches[start : self.used[1]] = listing
            self.shape.links[node, FIRST_LEVEL] = start
        return branches[np.searchsorted(levels, codes)]

    def _breadth_first(self) -> np.ndarray:
        layers = [np.zeros(1, np.int64)]
        while len(links := self.shape.links[layers[-1]]):
            layers.append(ranges(links[:, FIRST_CHILD], links[:, N_CHILDREN]))
        return np.concatenate(layers)

    def routes(self, nodes: np.ndarray) -> Routes:
        """Return the routes of the `final_nodes`.

        A blank is shared out as the training rows were.
        """
        shape = self.shape
        feature, _, n_children, first_level = shape.links[nodes].T
        splits = n_children > 0
        by_level = splits & (first_level >= 0)
        n_keys = 2 * splits
        n_keys[by_level] = shape.level_branches[first_level[by_level]]
        key_start, child_start = starts_of(n_keys), starts_of(n_children, first=1)
        branch_of = ranges(np.zeros_like(n_keys), n_keys)
        of_level = np.repeat(by_level, n_keys)
        keys = np.where(of_level, branch_of, np.inf)
        keys[key_start[:-1][splits & ~by_level]] = shape.cuts[nodes[splits & ~by_level]]
        branch_of[of_level] = shape.level_branches[ranges(first_level + 1, n_keys * by_level)]
        partial = self._is_partial(nodes)
        listed = ranges(first_level + 1 + n_keys, n_keys * partial)
        keys[np.repeat(partial, n_keys)] = shape.level_branches[listed]
        sizes = shape.sizes[nodes]
        totals = np.add.reduceat(sizes, child_start[:-1][splits])
        shares = np.append(1.0, sizes[1:] / np.repeat(totals, n_children[splits]))
        feature = np.where(splits, feature, -1)
        return Routes(child_start, feature, by_level, key_start, keys, branch_of, shares)

    def finish(self) -> Tree:
        """Return the finished tree, with each threshold lowered to a value that the table holds."""
        data, nodes = self.data, self.final_nodes()
        routes = self.routes(nodes)
        cut_feature = np.where(routes.by_level, -1, routes.feature)
        for feature in np.unique(cut_feature[cut_feature >= 0]):
            ordered = data.columns[feature].take(self.order[feature] >> 1)
            cuts = routes.key_start[:-1][cut_feature == feature]
            routes.keys[cuts] = ordered[np.searchsorted(ordered, routes.keys[cuts], "right") - 1]
        stop = np.where(self.shape.sizes[nodes] > 0, self.shape.stop[nodes], Stop.EMPTY)
        return measured_tree(routes, data, "entropy", stop=stop)


def ranges(firsts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Return `range(first, first + size)` for each pair, joined in one array."""
    ends = np.cumsum(sizes)
    return np.repeat(firsts + sizes - ends, sizes) + np.arange(ends[-1])
