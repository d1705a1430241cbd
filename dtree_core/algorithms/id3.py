"""ID3 (Quinlan, 1986): the highest information gain, and one branch per level.

Growth stops at a gain under 1e-6. In a column that had no blank, a later one follows the heaviest
branch.
"""

from dataclasses import replace

import numpy as np

from dtree_core.algorithms.binning import Binned, bin_columns
from dtree_core.algorithms.multiway.choice import Method, plain_choice
from dtree_core.algorithms.multiway.growth import Grower, Limits
from dtree_core.algorithms.multiway.mutable_tree import MutableTree
from dtree_core.algorithms.multiway.rows import present_rows
from dtree_core.data.dataset import Dataset
from dtree_core.models.node_statistics import measured_tree
from dtree_core.models.routing import Routes
from dtree_core.models.tree import Tree, starts_of
from dtree_core.schema import Column, Kind


def grow_id3(data: Dataset, *, max_bins: int, max_depth: int | None = None) -> Tree:
    data = data.without_zero_weights()
    binned = bin_columns(data, max_bins)
    tree = MutableTree(_as_levels(data, binned), _order_of(binned.codes))
    limits = Limits(max_depth=np.inf if max_depth is None else max_depth)
    Grower(tree, plain_choice(Method.ID3, tree.data), limits).grow(0, present_rows(data.weights))
    nodes = tree.final_nodes()
    routes = _unbinned(tree.routes(nodes), binned)
    return measured_tree(routes, data, "entropy", stop=tree.shape.stop[nodes])


def _as_levels(data: Dataset, binned: Binned) -> Dataset:
    """Return every column as categories, with the blank as a last one where it occurs."""
    n_codes = np.maximum(binned.n_levels, binned.codes.max(axis=1) + 1)
    features = tuple(Column("", Kind.NOMINAL, ("",) * n) for n in n_codes)
    return Dataset(replace(data.schema, features=features), binned.codes, data.y, data.weights)


def _order_of(codes: np.ndarray) -> np.ndarray:
    """Return the codes' order, as `sort_columns` would.

    Small whole numbers sort several times as fast.
    """
    order = np.empty(codes.shape, np.uint32)
    for entries, column in zip(order, codes, strict=True):
        sizes = np.bincount(column)
        entries[:] = np.argsort(column.astype(np.min_scalar_type(len(sizes))), kind="stable") << 1
        entries[starts_of(sizes)[:-1][sizes > 0]] |= 1
    return order


def _unbinned(routes: Routes, binned: Binned) -> Routes:
    """Convert routes by the codes of `binned` to routes by the columns' own values."""
    n_nodes, branch_of = len(routes.feature), routes.branch_of
    node = np.repeat(np.arange(n_nodes), np.diff(routes.key_start))
    feature, code = routes.feature[node], routes.keys.astype(np.int64)
    is_blank, is_last = code == binned.n_levels[feature], code == binned.n_levels[feature] - 1

    # Where training had no blank, later ones follow the heaviest branch.
    blanks_child = _heaviest_children(routes)
    blanks_child[node[is_blank]] = routes.child_start[node[is_blank]] + branch_of[is_blank]
    blank_share = np.zeros(n_nodes)
    blank_share[0] = blank_share[blanks_child] = 1.0

    # Neighbouring bins of one branch make one interval.
    by_level = routes.by_level & np.array([cuts is None for cuts in binned.cuts])[routes.feature]
    kept = ~is_blank & (by_level[node] | is_last | (branch_of != np.roll(branch_of, -1)))
    keys = [
        np.arange(n_levels) if cuts is None else np.append(cuts, np.inf)
        for n_levels, cuts in zip(binned.n_levels, binned.cuts, strict=True)
    ]
    return routes._replace(
        by_level=by_level,
        key_start=starts_of(np.bincount(node[kept], minlength=n_nodes)),
        keys=np.concatenate(keys)[(starts_of(binned.n_levels)[feature] + code)[kept]],
        branch_of=branch_of[kept],
        blank_share=blank_share,
    )


def _heaviest_children(routes: Routes) -> np.ndarray:
    """Return each node's first child with the largest share of its rows, or 0 for a leaf."""
    n_children, shares = np.diff(routes.child_start), routes.blank_share
    splits, heaviest = n_children > 0, np.zeros(len(shares), np.int64)
    firsts = routes.child_start[:-1][splits]
    largest = np.repeat(np.maximum.reduceat(shares, firsts), n_children[splits])
    tied = 1 + np.flatnonzero(shares[1:] == largest)
    heaviest[splits] = tied[np.searchsorted(tied, firsts)]
    return heaviest
