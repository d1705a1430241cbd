"""Error-based pruning in which a child's subtree may take its parent's place."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from dtree_core.algorithms.multiway.mutable_tree import (
    FIRST_CHILD,
    N_CHILDREN,
    MutableTree,
    Rows,
    Steps,
    divide,
)
from dtree_core.compiled import inner, kernel
from dtree_core.models.tree import Stop
from dtree_core.pruning.error_based import MARGIN, added_errors

#: The confidence factor, its normal deviate, the ceiling of `added_errors`, and the weight below
#: which sibling branches are charged as one leaf.
ErrorBound = tuple[float, float, float, float]


@dataclass(frozen=True)
class Pruner:
    tree: MutableTree
    bound: ErrorBound
    #: The child of a node that might be raised.
    candidate: Callable[[MutableTree, int], int | None]
    #: What to do with a raised node, given the share of its rows that it held before. By default
    #: it is pruned again.
    after_raising: Callable[[int, Rows, float], Steps] | None = None

    def prune(self, node: int, rows: Rows) -> Steps:
        """Leaves the subtree's estimated errors in `tree.errors`."""
        tree, bound = self.tree, self.bound
        as_leaf = tree.errors[node] = _leaf_estimate(tree.count(node, rows), tree.factors, bound)
        if not (children := tree.children(node)):
            return
        if not len(rows.positions):
            return tree.close(node, Stop.EMPTY)
        for child, part in zip(children, tree.divide(node, rows), strict=True):
            yield self.prune(child, part)
        below = slice(children.start, children.stop)
        as_tree = _siblings_estimate(tree.counts[below], tree.errors[below], tree.factors, bound)
        raised = self.candidate(tree, node)
        as_branch = np.inf if raised is None else _fed_estimate(*tree.shape(), raised, *rows, bound)

        if as_leaf <= min(as_tree, as_branch) + MARGIN + 1e-6:
            tree.close(node, Stop.PRUNED)
        elif raised is not None and as_branch <= as_tree + MARGIN + 1e-6:
            share = tree.counts[raised].sum() / tree.counts[node].sum()
            tree.lift(raised, node)
            yield (
                self.after_raising(node, rows, share)
                if self.after_raising
                else self.prune(node, rows)
            )
        else:
            tree.errors[node] = as_tree


@kernel
def _leaf_estimate(counts: np.ndarray, factors: np.ndarray, bound: ErrorBound) -> float:
    """The confidence interval counts rows without their classes' factors."""
    best, weight, n_rows = 0, 0.0, 0.0
    for k in range(len(counts)):
        weight += counts[k]
        n_rows += counts[k] / factors[k]
        if counts[k] > counts[best]:
            best = k
    wrong_rows = max(n_rows - counts[best] / factors[best], 0.0)
    added = added_errors(n_rows, wrong_rows, bound[0], bound[1], bound[2])
    return weight - counts[best] + added * (factors[1 - best] if len(counts) == 2 else 1.0)


@inner
def _pool_if_light(counts: np.ndarray, pool: np.ndarray, below: float) -> bool:
    weight = 0.0
    for k in range(len(counts)):
        weight += counts[k]
    if weight < below:
        for k in range(len(counts)):
            pool[k] += counts[k]
    return weight < below


@kernel
def _siblings_estimate(
    counts: np.ndarray, estimates: np.ndarray, factors: np.ndarray, bound: ErrorBound
) -> float:
    pool, total = np.zeros(len(factors)), 0.0
    for i in range(len(estimates)):
        if not _pool_if_light(counts[i], pool, bound[3]):
            total += estimates[i]
    return total + _leaf_estimate(pool, factors, bound)


@kernel
def _fed_estimate(
    links: np.ndarray,
    cuts: np.ndarray,
    level_branches: np.ndarray,
    columns: np.ndarray,
    y: np.ndarray,
    factors: np.ndarray,
    top: int,
    index: np.ndarray,
    weights: np.ndarray,
    bound: ErrorBound,
) -> float:
    """A subtree's estimated errors if it were given these rows."""
    if not links[top, N_CHILDREN]:
        return np.inf  # Raising a leaf is the same as making one.
    counts, pool = np.empty(len(factors)), np.empty(len(factors))
    waiting, total = [(top, index, weights)], 0.0
    while waiting:
        node, index, weights = waiting.pop()
        starts, rows, shares, _ = divide(
            links, cuts, level_branches, columns, y, factors, node, index, weights
        )
        pool[:] = 0.0
        for branch in range(len(starts) - 1):
            start, stop, child = (
                starts[branch],
                starts[branch + 1],
                links[node, FIRST_CHILD] + branch,
            )
            counts[:] = 0.0
            for i in range(start, stop):
                counts[y[rows[i]]] += shares[i]
            if start == stop or _pool_if_light(counts, pool, bound[3]):
                continue
            if links[child, N_CHILDREN]:
                waiting.append((child, rows[start:stop], shares[start:stop]))
            else:
                total += _leaf_estimate(counts, factors, bound)
        total += _leaf_estimate(pool, factors, bound)
    return total
