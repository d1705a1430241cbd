"""A conditional inference tree in plain NumPy, from the general form of the test.

The statistic is the quadratic form of Strasser and Weber (1999), with a pseudo-inverse. The engine
uses none of its algebra, and here every division is simply tried.
"""

import math
from itertools import combinations

import numpy as np
from scipy import stats


def indicators(values):
    return (values[:, None] == np.unique(values)).astype(float)


def quadratic(g, h, weights):
    """The statistic of a column's scores g against the target's h, and its degrees of freedom."""
    n = weights.sum()
    g, h = (scores - weights @ scores / n for scores in (g, h))
    linear = (g.T * weights @ h).ravel()
    covariance = np.kron(g.T * weights @ g, h.T * weights @ h) / (n - 1)
    df = np.linalg.matrix_rank(covariance, tol=1e-10, hermitian=True)
    return linear @ np.linalg.pinv(covariance, 1e-10, hermitian=True) @ linear, df


def scores_of(values, is_nominal, weights, least):
    blank = np.isnan(values)
    if is_nominal:
        return indicators(np.where(blank, -1, values))
    mean = np.average(values[~blank], weights=weights[~blank]) if not blank.all() else 0.0
    filled = np.where(blank, mean, values)
    could_part = min(weights[blank].sum(), weights[~blank].sum()) >= least
    return np.column_stack([filled, blank * could_part])


def divisions(values, is_nominal):
    blank = np.isnan(values)
    known = np.unique(values[~blank])
    if is_nominal:
        sides = [np.isin(values, c) for r in range(len(known)) for c in combinations(known, r + 1)]
    else:
        sides = [values <= cut for cut in known]
    return [side | extra for side in sides for extra in (False, blank)]


def examine(columns, nominal, h, weights, alpha, min_samples_split, min_samples_leaf):
    """The column, its test, and the best statistic of a division; or None for a leaf."""
    n = round(weights.sum(), 9)
    if not np.ptp(h, axis=0).any() or n < min_samples_split:
        return None
    least = max(min_samples_leaf, math.ceil(n / 100)) - 1e-9
    tests = {}
    for feature, values in enumerate(columns):
        statistic, df = quadratic(scores_of(values, nominal[feature], weights, least), h, weights)
        if df:
            tests[feature] = (statistic, df, stats.chi2.sf(round(statistic, 11), df))
    for feature in sorted(tests, key=lambda f: float(f"{tests[f][2]:.8g}"))[:2]:
        statistic, df, p = tests[feature]
        if (adjusted := stats.binom.sf(0, len(tests), p)) >= alpha:
            return None
        allowed = [
            quadratic(indicators(side), h, weights)[0]
            for side in divisions(columns[feature], nominal[feature])
            if min(weights[side].sum(), weights[~side].sum()) >= least
        ]
        if allowed:
            return feature, (statistic, df, adjusted), max(allowed)
    return None
