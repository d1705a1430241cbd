"""Conditional inference trees (Hothorn, Hornik and Zeileis, 2006): test the columns, then cut.

With m columns tested, p is adjusted to 1 − (1 − p)^m. A threshold is a value that the rows hold,
and blanks are placed as CART places them. Past 12 levels, p is the larger of chi-square's and one
fitted to the statistic's own variance and skew.

Pure noise is split about 5 times in 100, and at most 10 with a rare class, a skewed target or many
levels. Where those meet skewed numbers, rare flags or a few very unequal levels, partykit's test
gives too small a p: ten such columns were split 10 to 36 times in 100 on 500 rows, and 7 to 22 on
2,000.
"""

import math
from collections import deque
from dataclasses import dataclass, replace

import numpy as np

from dtree_core.algorithms.conditional.association import FEW_LEVELS, associate, room_for
from dtree_core.algorithms.conditional.division import (
    TOLERANCE,
    Division,
    divide_levels,
    divide_numbers,
)
from dtree_core.algorithms.conditional.response import Moments, moments_of, response_of
from dtree_core.data.dataset import Dataset
from dtree_core.models.node_statistics import measured_tree
from dtree_core.models.split import Split
from dtree_core.models.tree import Stop, Tree, routes_of
from dtree_core.schema import Kind
from dtree_core.work import checkpoint

#: Each side of a split holds at least this share of its node.
LEAST_SIDE = 0.01
#: If the most significant column cannot be divided, the next is tried, up to this many.
COLUMNS_TRIED = 2
_NO_TEST = (math.nan,) * 4


@dataclass(frozen=True)
class Limits:
    """The limits on a conditional tree's growth.

    Sizes are in weight, so that a weight of 2 is a repeated row.
    """

    alpha: float
    min_samples_split: int
    min_samples_leaf: int
    max_depth: int | None


def grow_conditional(data: Dataset, limits: Limits) -> Tree:
    data = data.without_zero_weights()
    examiner = _Examiner(data, limits)
    splits: list[Split | None] = []
    stops, tests = [], []
    # Every node's rows stay in order of class, as `response_of` needs them.
    root = np.argsort(data.y, kind="stable") if data.n_classes else np.arange(data.n_rows)
    waiting = deque([(root, 0)])
    while waiting:
        checkpoint()
        rows, depth = waiting.popleft()
        stop, test, division = examiner.examine(rows, depth)
        stops.append(stop)
        tests.append(test)
        splits.append(division[0] if division else None)
        if division:
            waiting.extend((rows[side], depth + 1) for side in (division[1], ~division[1]))
    criterion = "gini" if data.n_classes else "squared_error"
    tree = measured_tree(routes_of(splits), data, criterion, stop=np.array(stops))
    return replace(tree, figures=replace(tree.figures, test=np.array(tests)), tests_columns=True)


def log_adjusted(log_p: float, n_tests: int) -> float:
    """Return the logarithm of 1 - (1 - p) ** n_tests, which for a tiny p is p × n_tests."""
    if log_p < -50:
        return log_p + math.log(n_tests)
    p = math.exp(log_p)
    return math.log(-math.expm1(n_tests * math.log1p(-p))) if p < 1 else 0.0


class _Examiner:
    def __init__(self, data: Dataset, limits: Limits) -> None:
        self.data, self.limits = data, limits
        self.nominal = np.array([column.kind is Kind.NOMINAL for column in data.schema.features])
        most_levels = max(len(column.levels) for column in data.schema.features)
        self.needs_moments = most_levels + 1 > FEW_LEVELS
        self.room = room_for(data.n_rows, most_levels)
        self.tests = np.empty((data.n_features, 3))

    def examine(
        self, rows: np.ndarray, depth: int
    ) -> tuple[Stop, tuple[float, ...], Division | None]:
        """Return why a node is or is not a leaf, its test, and its division if it has one.

        The test is of the column that divides the node, or else of the most significant one.
        """
        data, limits, tests = self.data, self.limits, self.tests
        y, weights = data.y[rows], data.weights[rows]
        if y.min() == y.max():
            return Stop.PURE, _NO_TEST, None
        if depth == limits.max_depth:
            return Stop.MAX_DEPTH, _NO_TEST, None
        size, slack = float(weights.sum()), 1 - 1e-12  # Ten weights of 0.1 make a row.
        if size < max(limits.min_samples_split, 2 * limits.min_samples_leaf) * slack:
            return Stop.TOO_FEW_ROWS, _NO_TEST, None

        response = response_of(y, weights, classify=data.n_classes > 0)
        moments = moments_of(response) if self.needs_moments else Moments()
        least = max(limits.min_samples_leaf, math.ceil(size * LEAST_SIDE * slack)) / size * slack
        unsigned = rows.view(np.uintp)  # Spares each lookup the test for a negative index.
        associate(data.columns, self.nominal, unsigned, response, moments, least, self.room, tests)
        n_tested = int(np.count_nonzero(tests[:, 1]))
        log_ps = np.where(tests[:, 1], tests[:, 2], np.inf)
        stop, first = Stop.NO_SPLIT, _NO_TEST
        for attempt in range(min(COLUMNS_TRIED, n_tested)):
            feature = int(np.argmax(log_ps <= log_ps.min() * (1 - TOLERANCE)))
            statistic, df, log_p = tests[feature].tolist()
            test = (statistic, df, 0.0, log_adjusted(log_p, n_tested))
            first = first if attempt else test
            if test[3] >= math.log(limits.alpha):
                return stop if attempt else Stop.NOT_SIGNIFICANT, first, None
            divide = divide_levels if self.nominal[feature] else divide_numbers
            if division := divide(feature, data.columns[feature][rows], response, least):
                return Stop.NOT_A_LEAF, test, division
            log_ps[feature] = np.inf
        return stop, first, None
