"""The optimal tree by trying every tree, in exact fractions."""

from fractions import Fraction
from functools import cache
from itertools import combinations

import pandas as pd


def every_test(X):
    """The rows that pass each test, as the documentation lists them."""
    for _, column in X.items():
        blank = frozenset(column.index[column.isna()])
        groups = [frozenset(rows) for rows in column.groupby(column, observed=True).groups.values()]
        is_ordered = getattr(column.dtype, "ordered", column.dtype.kind in "fiM")
        if is_ordered:
            for n in range(len(groups) + 1):
                yield frozenset().union(*groups[:n])
                yield blank.union(*groups[:n])
        else:
            groups += [blank] * bool(blank)
            for size in (1, 2) if len(groups) <= 4 else (1,):
                yield from (frozenset().union(*chosen) for chosen in combinations(groups, size))


def least_errors_and_leaves(X, y, weights, depth, min_leaf=1):
    tests = {sum(1 << row for row in rows) for rows in every_test(pd.DataFrame(X))}
    by_weight = {}
    for row, key in enumerate(zip(y, weights, strict=True)):
        by_weight[key] = by_weight.get(key, 0) | 1 << row

    @cache
    def best(rows, depth):
        if not depth:
            totals = dict.fromkeys(y, 0)
            for (label, weight), alike in by_weight.items():
                totals[label] += weight * (rows & alike).bit_count()
            return sum(totals.values()) - max(totals.values()), 1
        options = [best(rows, 0)]
        for side in {rows & test for test in tests}:
            if min_leaf <= side.bit_count() <= rows.bit_count() - min_leaf:
                one, other = best(side, depth - 1), best(rows ^ side, depth - 1)
                options.append((one[0] + other[0], one[1] + other[1]))
        return min(options)

    return best(sum(1 << row for row, weight in enumerate(weights) if weight), depth)


def errors_and_leaves(estimator, X, y, weights):
    wrong = estimator.predict(X) != y
    errors = sum((Fraction(w) for w, is_wrong in zip(weights, wrong, strict=True) if is_wrong), 0)
    return errors, estimator.get_n_leaves()
