"""Growing a tree, with the choice of each test left to the algorithm."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import xlogy

from dtree_core.algorithms.multiway.mutable_tree import (
    MutableTree,
    Rows,
    Steps,
    Test,
    divide,
    parts_of,
)
from dtree_core.algorithms.multiway.scans import TOLERANCE, Scan, scan_columns
from dtree_core.compiled import kernel
from dtree_core.data.dataset import Dataset
from dtree_core.data.schema import Kind
from dtree_core.models.split import BLANK
from dtree_core.models.tree import Stop

#: With more levels than this absent from a node, they share one empty branch.
MOST_EMPTY_BRANCHES = 40


@dataclass(frozen=True, eq=False)
class ScannedNode:
    """A node that is ready to be split."""

    data: Dataset
    rows: Rows
    weight: float
    scan: Scan

    def plain_test(self, feature: int) -> Test:
        """The best threshold, or one branch per level."""
        column = self.data.schema.features[feature]
        if column.kind is not Kind.NOMINAL:
            low, high = self.scan.low[feature], self.scan.high[feature]
            # A little above, so that rounding never decides the side of a value at the midpoint.
            middle = low / 2 + high / 2 + TOLERANCE * (high / 2 - low / 2)
            return Test(feature, middle if middle < high else low)
        branch_of = np.arange(len(column.levels))
        if len(branch_of) > MOST_EMPTY_BRANCHES:
            present = np.isin(branch_of, self.data.columns[feature, self.rows.positions])
            if np.count_nonzero(~present) > MOST_EMPTY_BRANCHES:
                branch_of = np.where(present, np.cumsum(present) - 1, present.sum())
        return Test(feature, branch_of=branch_of)


@dataclass(frozen=True)
class GrowthRules:
    """What an algorithm decides for itself."""

    choose: Callable[[ScannedNode], Test | None]
    min_cases: float = 0.0
    #: A node is pure when one class holds this share of it.
    purity: float = 1.0
    #: Lighter branches count as empty.
    least_branch: float = 0.0
    #: From a subtree's errors and its top node's own: whether to make it a leaf again.
    collapses: Callable[[float, float], bool] = lambda below, own: False
    max_depth: float = np.inf


class Grower:
    def __init__(self, tree: MutableTree, growth_rules: GrowthRules) -> None:
        data = tree.data
        self.tree, self.growth_rules = tree, growth_rules
        self._nominal = np.array([column.kind is Kind.NOMINAL for column in data.schema.features])
        self._weight_of = np.empty(data.n_rows)
        self._branch_of = np.empty(data.n_rows, dtype=np.int64)
        whole = np.arange(data.n_rows + 1.0)
        self._n_log_n = xlogy(whole, whole) / np.log(2)

    def grow(self, node: int, rows: Rows) -> Steps:
        """Replace whatever is below a node."""
        data = self.tree.data
        if len(rows.positions) > data.n_rows // 2:
            order = data.order() >> 1
            if len(rows.positions) < data.n_rows:
                here = np.zeros(data.n_rows, dtype=bool)
                here[rows.positions] = True
                order = order[here[order]].reshape(len(order), -1)
        else:
            by_value = np.argsort(data.columns[:, rows.positions], axis=1)
            order = np.ascontiguousarray(rows.positions[by_value], dtype=np.uint32)
        return self._grow(node, rows, order, 0)

    def _grow(self, node: int, rows: Rows, order: np.ndarray, depth: int) -> Steps:
        tree, growth_rules = self.tree, self.growth_rules
        counts = tree.count(node, rows).tolist()
        weight, own_errors = sum(counts), sum(counts) - max(counts)
        tree.errors[node] = own_errors
        if weight <= growth_rules.least_branch:
            return tree.close(node, Stop.EMPTY)
        if max(counts) >= weight * (growth_rules.purity - 1e-12):
            return tree.close(node, Stop.PURE)
        if weight < 2 * growth_rules.min_cases - TOLERANCE:
            return tree.close(node, Stop.TOO_FEW_ROWS)
        if depth >= growth_rules.max_depth:
            return tree.close(node, Stop.MAX_DEPTH)
        if not (test := growth_rules.choose(self._scanned(node, rows, order, weight))):
            return tree.close(node, Stop.SMALL_GAIN)

        tree.open(node, test)
        parts = self._divide(node, rows, order)
        del order  # A deep tree would otherwise hold one for each level.
        children = tree.children(node)
        for child in children:
            yield self._grow(child, *parts.pop(), depth + 1)
        below = tree.errors[children.start : children.stop].sum()
        if growth_rules.collapses(below, own_errors):
            return tree.close(node, Stop.PRUNED)
        tree.errors[node] = below

    def _scanned(self, node: int, rows: Rows, order: np.ndarray, weight: float) -> ScannedNode:
        data, min_cases = self.tree.data, float(self.growth_rules.min_cases)
        found = scan_columns(
            order, data.columns, self._nominal, data.y, *rows, self.tree.counts[node], min_cases,
            self._weight_of, self._n_log_n,
        )  # fmt: skip
        return ScannedNode(data, rows, weight, Scan(*found))

    def _divide(self, node: int, rows: Rows, order: np.ndarray) -> list[tuple[Rows, np.ndarray]]:
        """Each branch's rows and their order, the last branch first."""
        starts, index, weights, branches = divide(*self.tree.shape(), node, *rows)
        self._branch_of[rows.positions] = branches
        flat, n_features = _divide_order(order, self._branch_of, starts), len(order)
        blocks = np.split(flat, starts[1:-1] * n_features)
        # Copies, so that a small branch that waits does not keep a large one's memory.
        orders = [block.reshape(n_features, -1).copy() for block in blocks]
        return list(zip(parts_of(starts, index, weights), orders, strict=True))[::-1]


def worth_averaging(data: Dataset) -> np.ndarray:
    """The columns whose gains set the bar. One with very many levels would raise it unfairly."""
    n_cases = data.n_cases
    many = np.array(
        [c.kind is Kind.NOMINAL and len(c.levels) >= 0.3 * n_cases for c in data.schema.features]
    )
    return ~many | many.all()


@kernel
def _divide_order(order: np.ndarray, branch_of: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Each branch's (n_features, n_rows) order, one after another."""
    n_features, n_branches = len(order), len(starts) - 1
    flat, filled = np.empty(n_features * starts[-1], np.uint32), np.empty(n_branches, np.uint64)
    for feature in range(n_features):
        for branch in range(n_branches):
            size = starts[branch + 1] - starts[branch]
            filled[branch] = n_features * starts[branch] + feature * size
        for row in order[feature]:
            if branch_of[row] != BLANK:
                own = np.uint64(branch_of[row])
                flat[filled[own]] = row
                filled[own] += np.uint64(1)
                continue
            for branch in range(n_branches):
                if starts[branch + 1] > starts[branch]:
                    flat[filled[branch]] = row
                    filled[branch] += np.uint64(1)
    return flat
