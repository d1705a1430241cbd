"""The tree of a given depth with the least weight of misclassified rows.

The bounds follow Demirović and others (2022) and Briţa, van der Linden and Demirović (2025).

Fewer leaves win a tie. CART's tree is replaced only by a better one, so one of its larger groups of
levels may stay, and a grouping that is not searched could still be better. On a large table, half
of the budget goes to an evenly spread sample, whose tree is then improved on all the rows. A
minimum leaf size weakens the bounds, and can make the search ten times as long.
"""

from dataclasses import replace

import numpy as np

from dtree_core.algorithms.cart import grow_cart
from dtree_core.algorithms.cart.thresholds import cuts_between
from dtree_core.algorithms.optimal.chains import Test
from dtree_core.algorithms.optimal.search import Branch, Searcher
from dtree_core.data.dataset import Dataset
from dtree_core.models.node_statistics import measured_tree
from dtree_core.models.split import Split
from dtree_core.models.tree import Search, Stop, Tree, routes_of
from dtree_core.schema import Kind

#: The steps in a unit of work.
_UNIT = 1000


def grow_optimal(
    data: Dataset,
    max_depth: int,
    min_leaf: int,
    max_work: int | None,
    *,
    short_thresholds: bool = False,
) -> Tree:
    """Return the tree of at most this depth with the least error that the search finds.

    It is never worse than CART's tree by Gini under the same limits. Rows of weight 0 count as
    absent.
    """
    data = data.without_zero_weights()
    greedy = grow_cart(data, "gini", max_depth=max_depth, min_samples_leaf=min_leaf)
    searcher = Searcher(data, min_leaf, max_work and max_work * _UNIT)
    best = searcher.run(_branch_of(greedy, 0), max_depth)

    splits: list[Split | None] = []
    stops, nodes = [], [(best, np.arange(data.n_rows), 0)]
    for branch, rows, depth in nodes:  # Grows as it is read: breadth first.
        if branch is None:
            splits.append(None)
            stops.append(_reason(data.y[rows], depth == max_depth, min_leaf))
            continue
        passes = branch.test.passes(data.columns, rows)
        split, left = _split_of(data, branch.test.feature, rows, passes, short=short_thresholds)
        splits.append(split)
        stops.append(Stop.NOT_A_LEAF)
        sides = (branch.inside, branch.outside)[:: 1 if left[passes][0] else -1]
        nodes += [(sides[0], rows[left], depth + 1), (sides[1], rows[~left], depth + 1)]
    tree = measured_tree(routes_of(splits), data, "gini", stop=np.array(stops))
    return replace(tree, search=Search(max_depth, min_leaf, searcher.finished))


def _branch_of(tree: Tree, node: int) -> Branch | None:
    """Return a tree's node as a `Branch`, whose test passes the side that blanks do not take."""
    if tree.is_leaf[node]:
        return None
    split = tree.split(node)
    side = int(split.blank_shares[0])
    if split.levels is not None:
        levels = (v for v, to in zip(split.levels, split.branch_of, strict=True) if to == side)
        test = Test(split.feature, levels=tuple(levels))
    elif side:
        test = Test(split.feature, low=np.nextafter(split.keys[0], np.inf))
    else:
        test = Test(split.feature, high=split.keys[0])
    children = tree.children(node)
    return Branch(test, _branch_of(tree, children[side]), _branch_of(tree, children[1 - side]))


def _split_of(
    data: Dataset, feature: int, rows: np.ndarray, passes: np.ndarray, *, short: bool
) -> tuple[Split, np.ndarray]:
    """Return the split that divides these rows so, as CART would write it, and its left rows."""
    values, kind = data.columns[feature][rows], data.schema.features[feature].kind
    known, weights = ~np.isnan(values), data.weights[rows]
    left = passes == passes[np.nanargmin(values)]
    is_heavier = weights[left].sum() > weights[~left].sum() * (1 + 1e-10)
    blanks_left = float(is_heavier if known.all() else left[~known][0])
    split = Split(feature=feature, branch_of=(0,), blank_shares=(blanks_left, 1 - blanks_left))
    if kind is Kind.NOMINAL:
        levels, first = np.unique(values[known].astype(int), return_index=True)
        branches = tuple((1 - left[known][first]).tolist())
        split = replace(split, levels=tuple(levels.tolist()), branch_of=branches)
    elif (known & ~left).any():
        low, high = (
            values[known & left].max(keepdims=True),
            values[known & ~left].min(keepdims=True),
        )
        cut = cuts_between(low, high, kind, short=short)
        split = replace(split, cuts=(float(cut[0]),), branch_of=(0, 1))
    return split, left


def _reason(y: np.ndarray, is_deepest: bool, min_leaf: int) -> Stop:
    if (y == y[0]).all():
        return Stop.PURE
    if is_deepest:
        return Stop.MAX_DEPTH
    return Stop.TOO_FEW_ROWS if len(y) < 2 * min_leaf else Stop.NO_BETTER_BRANCH
