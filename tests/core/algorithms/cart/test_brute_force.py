"""Every node of a grown tree, against a search that tries every split in plain Python."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy.special import xlogy

from dtree_core import CARTClassifier, CARTRegressor
from dtree_core.compiled import frozen
from dtree_core.data.encoding import encode_rows
from dtree_core.models.model import encoded_for
from dtree_core.models.routing import route, route_whole
from tests.strategies import tables


def risk(criterion, y, w):
    if criterion == "squared_error":
        return np.sum(w * (y - np.average(y, weights=w)) ** 2)
    if criterion == "poisson":
        return np.sum(w * xlogy(y, y / (np.average(y, weights=w) or 1)))
    if criterion == "absolute_error":
        return min(np.sum(w * np.abs(y - centre)) for centre in y)
    shares = np.array([w[y == label].sum() for label in set(y)]) / w.sum()
    if criterion == "gini":
        return w.sum() * (1 - np.sum(shares**2))
    if criterion == "entropy":
        return -w.sum() * np.sum(shares * np.log2(shares))
    return w.sum() * (1 - shares.max())


def every_left_side(values):
    """In the order of the tie rule: lowest threshold first, blanks right before left."""
    blank, known = values.isna().to_numpy(), sorted(values.dropna().unique())
    if pd.api.types.is_numeric_dtype(values):
        sides = [values <= value for value in known]
    else:
        sides = [values.isin(s) for n in range(len(known)) for s in combinations(known, n + 1)]
    for side in sides:
        yield side.to_numpy()
        yield side.to_numpy() | blank


def centre(criterion, y, w):
    if criterion != "absolute_error":
        return np.average(y, weights=w)
    risks = np.array([np.sum(w * np.abs(y - each)) for each in y])
    medians = y[risks < risks.min() + 1e-9]
    return (medians.min() + medians.max()) / 2


def check_every_node(estimator, X, y, w):
    tree = estimator.fit(X, y, sample_weight=w).model_
    criterion, min_leaf = estimator.criterion, estimator.min_samples_leaf
    columns, _ = encode_rows(X, tree.schema.features)
    directions, bounds = estimator.monotonic_cst or {}, {0: (-np.inf, np.inf)}
    for node in range(tree.n_nodes):
        here = tree.shares_at(node, columns) == 1
        ys, ws = y[here], w[here]
        own = risk(criterion, ys, ws)
        assert tree.figures.n_rows[node] == here.sum()
        assert tree.figures.impurity[node] * ws.sum() == pytest.approx(own, abs=1e-9)

        def gain(left, ys=ys, ws=ws, own=own):
            return own - sum(risk(criterion, ys[side], ws[side]) for side in (left, ~left))

        low, high = bounds[node]
        if directions:
            held = np.clip(centre(criterion, ys, ws), low, high)
            assert tree.figures.value[node, -1] == pytest.approx(held, abs=1e-9)

        def direction(left, name, here=here):
            parts_blanks = np.array_equal(~left, X.loc[here, name].isna())
            return 0 if parts_blanks else directions.get(name, 0)

        def centres(left, ys=ys, ws=ws):
            return np.array([centre(criterion, ys[side], ws[side]) for side in (left, ~left)])

        def is_allowed(left, name, ys=ys, low=low, high=high):
            if criterion == "poisson" and not (ys[left].any() and ys[~left].any()):
                return False
            if not (way := direction(left, name)):
                return True
            lower, upper = centres(left)[::way]
            return low - 1e-9 <= lower <= upper + 1e-9 <= high + 2e-9

        candidates = [
            (gain(left), feature, left)
            for feature, name in enumerate(X)
            for left in every_left_side(X.loc[here, name])
            if min_leaf <= left.sum() <= len(left) - min_leaf and is_allowed(left, name)
        ]
        best = max((candidate[0] for candidate in candidates), default=None)
        stops = best is None or len(set(ys)) == 1
        assert tree.is_leaf[node] == (stops or (criterion == "misclassification" and best < 1e-9))
        if not tree.is_leaf[node]:
            left = tree.shares_at(tree.children(node)[0], columns)[here] == 1
            _, feature, first = next(c for c in candidates if c[0] > best - 1e-9)
            assert gain(left) == pytest.approx(best, abs=1e-9)
            assert tree.split(node).feature == feature
            way, middle = direction(left, X.columns[feature]), centres(left).mean()
            ranges = [(low, middle), (middle, high)][::way] if way else [(low, high)] * 2
            bounds.update(zip(tree.children(node), ranges, strict=True))
            if not tree.schema.features[feature].is_categorical:
                assert list(left) == list(first)


CRITERIA = st.sampled_from(["gini", "entropy", "misclassification"])


@pytest.mark.slow
@settings(max_examples=120)
@given(tables(max_rows=25), CRITERIA)
def test_classification_takes_the_best_split_everywhere(table, criterion):
    check_every_node(CARTClassifier(criterion=criterion), *table)


@pytest.mark.slow
@settings(max_examples=50)
@given(tables(classes=st.just(0), max_rows=25))
def test_regression_takes_the_best_split_everywhere(table):
    check_every_node(CARTRegressor(), *table)


@settings(max_examples=60)
@given(tables(classes=st.just(0), max_rows=25, nominal=False), st.integers(1, 3))
def test_absolute_error_takes_the_best_cut_everywhere(table, min_leaf):
    check_every_node(CARTRegressor(criterion="absolute_error", min_samples_leaf=min_leaf), *table)


@settings(max_examples=60)
@given(
    st.data(),
    st.sampled_from(
        ["gini", "entropy", "misclassification", "squared_error", "absolute_error", "poisson"]
    ),
)
def test_monotone_columns_take_the_best_allowed_cut_everywhere(data, criterion):
    classifies = criterion in ("gini", "entropy", "misclassification")
    X, y, w = data.draw(tables(classes=st.just(2 * classifies), max_rows=20, nominal=False))
    y = y.clip(0) if criterion == "poisson" else y
    assume(len(set(y)) > 1)
    directions = {name: data.draw(st.sampled_from([1, -1, 0])) for name in X}
    estimator = (CARTClassifier if classifies else CARTRegressor)(
        criterion=criterion, monotonic_cst=directions, min_samples_leaf=data.draw(st.integers(1, 2))
    )
    check_every_node(estimator, X, y, w)


@settings(max_examples=30)
@given(tables(classes=st.just(0), max_rows=20))
def test_poisson_deviance_takes_the_best_split_of_levels_too(table):
    X, y, w = table
    check_every_node(CARTRegressor(criterion="poisson"), X, np.abs(y) + 0.25, w)


def test_absolute_error_groups_levels_by_median_despite_an_outlier():
    X = pd.DataFrame({"level": list("aaabbbcccddd")})
    y = [1, 2, 900, 50, 51, 52, 2, 3, 4, 49, 50, 51]
    tree = CARTRegressor(criterion="absolute_error", max_depth=1).fit(X, y).model_
    assert tree.split(0).branch_of == (0, 1, 0, 1)
    assert tree.figures.value[1:, 0].tolist() == [2.5, 50.5]


@settings(max_examples=50)
@given(tables(nominal=False), CRITERIA, st.integers(2, 6))
def test_the_leaf_size_limit_keeps_the_best_allowed_cut(table, criterion, min_leaf):
    check_every_node(CARTClassifier(criterion=criterion, min_samples_leaf=min_leaf), *table)


def test_twelve_levels_and_four_classes_are_searched_exhaustively():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"level": rng.choice(list("abcdefghijkl"), 300)})
    y, w = rng.integers(0, 4, 300), np.ones(300)
    children = CARTClassifier(max_depth=1).fit(X, y).model_.figures
    least = min(
        risk("gini", y[left], w[left]) + risk("gini", y[~left], w[~left])
        for left in list(every_left_side(X["level"]))[:-2:2]
    )
    assert np.sum(children.weight[1:] * children.impurity[1:]) == pytest.approx(least)


@given(tables())
def test_both_ways_of_routing_reach_the_same_leaves(table):
    X, y, _ = table
    tree = CARTClassifier().fit(X, y).model_
    columns = np.array(encoded_for(tree, X))
    columns = frozen(np.where(np.arange(len(y)) % 3, columns, np.nan), np.float64)
    assert route_whole(tree.routes, columns).tolist() == route(tree.routes, columns)[1].tolist()


def test_rows_that_are_routed_in_parts_keep_their_own_leaves():
    rng = np.random.default_rng(0)
    tree = CARTClassifier().fit(rng.random((500, 3)), rng.integers(0, 2, 500)).model_
    values = np.append(rng.random(1000), [np.nan, np.inf, -np.inf, *tree.routes.keys[:20]])
    columns = frozen(rng.choice(values, (3, 150_001)), np.float64)
    assert route_whole(tree.routes, columns).tolist() == route(tree.routes, columns)[1].tolist()
