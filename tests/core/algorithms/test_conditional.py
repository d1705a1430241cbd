"""Conditional inference trees against partykit, a plain twin, shuffled targets and pure noise."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from dtree_core import ConditionalTreeClassifier, ConditionalTreeRegressor
from dtree_core.estimators.base import encode_for
from dtree_core.models.conditions import edge_condition
from dtree_core.models.saved import to_json
from dtree_core.models.tree import Stop
from dtree_core.schema import Kind
from tests.core.algorithms import conditional_twin as twin
from tests.notes import warns_of
from tests.references import cv_score, frozen_runs, reference_table, tables_of
from tests.strategies import tables

pytestmark = pytest.mark.filterwarnings("ignore:This algorithm counts weights as rows")

BOTH = [ConditionalTreeClassifier, ConditionalTreeRegressor]
EAGER = {"alpha": 0.9, "min_samples_split": 4, "min_samples_leaf": 2}
ANY_TARGET = st.sampled_from([0, 2, 3, 5])


def eager(y, **changes):
    return BOTH[y.dtype.kind == "f"](**EAGER | changes)


def shape(tree):
    return [None if tree.is_leaf[node] else tree.split(node) for node in range(tree.n_nodes)]


def filled(values):
    if isinstance(values.dtype, pd.CategoricalDtype):
        return values.cat.add_categories("(blank)").fillna("(blank)")
    return values.fillna(values.median())


def assert_same_branch(tree, expected, node=0):
    assert tree.figures.n_rows[node] == expected["n"]
    if "counts" in expected:
        assert tree.figures.class_rows[node].tolist() == expected["counts"]
    else:
        assert tree.node_answers[node] == pytest.approx(expected["mean"])
    assert tree.is_leaf[node] == ("children" not in expected)
    if tree.is_leaf[node]:
        return
    column = tree.schema.features[tree.routes.feature[node]]
    statistic, _, _, log_p = tree.figures.test[node]
    assert column.name == expected["feature"]
    assert statistic == pytest.approx(expected["stats"]["statistic"], rel=1e-6)
    assert np.exp(log_p) == pytest.approx(expected["stats"]["adjusted_p"], rel=1e-6, abs=1e-300)
    for child in tree.children(node):
        own = edge_condition(tree, child)
        if own.levels is None:
            when = {"le": own.high} if own.high < np.inf else {"gt": own.low}
            (match,) = (c for c in expected["children"] if c["when"] == when)
        else:
            names = {column.levels[level] for level in own.seen_levels}
            (match,) = (c for c in expected["children"] if set(c["when"]["in"]) == names)
        assert_same_branch(tree, match, child)


@pytest.mark.parametrize("table", tables_of("ctree_partykit"))
def test_the_runs_of_partykit(shared, table):
    frozen, (X, y) = frozen_runs(shared, "ctree_partykit", table), reference_table(shared, table)
    X = X.drop(columns=frozen["dropped"]).apply(filled)
    estimator, run = BOTH[frozen["task"] == "regression"](), frozen["runs"]["default"]
    assert_same_branch(estimator.fit(X, y).model_, run["tree"])
    margin = {"rel": 0.03} if frozen["task"] == "regression" else {"abs": 0.015}
    assert cv_score(estimator, X, y) == pytest.approx(run["cv"]["score"], **margin)


@pytest.mark.slow
@settings(max_examples=120)
@given(tables(classes=ANY_TARGET, max_rows=60))
def test_every_node_is_the_twins(table):
    X, y, weights = table
    estimator = eager(y)
    tree, data = estimator.fit(X, y, weights).model_, encode_for(estimator, X, y, weights)
    nominal = [column.kind is Kind.NOMINAL for column in data.schema.features]
    for node in range(tree.n_nodes):
        rows = tree.shares_at(node, data.columns) > 0
        h = twin.indicators(y[rows]) if data.n_classes else y[rows, None]
        found = twin.examine(data.columns[:, rows], nominal, h, weights[rows], **EAGER)
        assert tree.is_leaf[node] == (found is None)
        if found:
            feature, test, best = found
            statistic, df, _, log_p = tree.figures.test[node]
            assert tree.routes.feature[node] == feature
            assert (statistic, df, np.exp(log_p)) == pytest.approx(test)
            left = tree.shares_at(tree.children(node)[0], data.columns)[rows]
            assert twin.quadratic(twin.indicators(left), h, weights[rows])[0] == pytest.approx(best)


@pytest.mark.parametrize("n_classes", [0, 2, 4])
@pytest.mark.parametrize("seed", range(8))
def test_whole_weights_are_repeated_rows_and_zero_is_absent(n_classes, seed):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "number": rng.integers(0, 30, 150) / 7,
            "few": pd.Categorical(rng.integers(0, 4, 150)),
            "many": pd.Categorical(rng.integers(0, 25, 150)),
        }
    ).mask(rng.random((150, 3)) < 0.1)
    y = rng.integers(0, n_classes, 150) if n_classes else rng.integers(0, 9, 150) / 3
    weights = rng.integers(0, 4, 150)
    rows = np.repeat(np.arange(150), weights)
    weighted, repeated = eager(y).fit(X, y, weights).model_, eager(y).fit(X.iloc[rows], y[rows])
    assert shape(weighted) == shape(repeated.model_) != [None]
    np.testing.assert_allclose(weighted.figures.test, repeated.model_.figures.test, atol=1e-7)


def test_weights_that_total_less_than_the_rows_bring_a_warning():
    x = np.arange(100.0)
    with warns_of("weights_count_as_rows", n_rows=100):
        fitted = ConditionalTreeClassifier().fit(x[:, None], x > 49, np.full(100, 0.01))
    assert fitted.model_.figures.stop.tolist() == [Stop.TOO_FEW_ROWS]


def levels(rng, n_levels, n_rows, power=0.0):
    chances = np.arange(1.0, n_levels + 1) ** -power
    return pd.Categorical.from_codes(
        rng.choice(n_levels, n_rows, p=chances / chances.sum()), range(n_levels)
    )


NOISE_COLUMNS = {
    "numbers": lambda rng, n: rng.normal(size=n),
    "numbers with blanks": lambda rng, n: np.where(rng.random(n) < 0.2, np.nan, rng.random(n)),
    "5 levels": lambda rng, n: levels(rng, 5, n),
    "100 levels": lambda rng, n: levels(rng, 100, n),
    "100 unequal levels": lambda rng, n: levels(rng, 100, n, power=1.2),
    "nearly a level a row": lambda rng, n: levels(rng, 3 * n, n),
}
NOISE_TARGETS = {
    "even": lambda rng, n: rng.integers(0, 2, n),
    "rare": lambda rng, n: rng.permutation(n) < 0.03 * n,
    "many classes": lambda rng, n: rng.integers(0, 20, n),
    "skewed": lambda rng, n: rng.lognormal(size=n),
}


@pytest.mark.parametrize("columns", NOISE_COLUMNS)
@pytest.mark.parametrize("target", NOISE_TARGETS)
def test_noise_is_split_at_most_one_time_in_ten(columns, target):
    rng, n_rows, n_tables = np.random.default_rng(0), 600, 300
    X = pd.DataFrame({f"c{i}": NOISE_COLUMNS[columns](rng, n_rows) for i in range(6)})
    y = NOISE_TARGETS[target](rng, n_rows)
    estimator = BOTH[y.dtype.kind == "f"](max_depth=1)
    data = encode_for(estimator, X, y)
    shuffles = (replace(data, y=rng.permutation(data.y)) for _ in range(n_tables))
    assert sum(estimator._grow(each).n_nodes > 1 for each in shuffles) <= n_tables / 10


@pytest.mark.parametrize("target", ["rare", "skewed"])
def test_the_p_of_many_small_levels_is_near_that_of_shuffling_where_chi_squares_is_not(target):
    rng = np.random.default_rng(1)
    town, y = levels(rng, 80, 500, power=1.2), NOISE_TARGETS[target](rng, 500)
    codes, z = np.unique(town.codes, return_inverse=True)[1], stats.zscore(y * 1.0)
    orders = rng.permuted(np.tile(np.arange(500), (5000, 1)), axis=1)
    sums = z[orders] @ twin.indicators(codes)
    statistics = (sums**2 / np.bincount(codes)).sum(axis=1) * 499 / 500
    one_in_fifty = np.argsort(statistics)[-100]
    estimator = BOTH[target == "skewed"]().fit(
        pd.DataFrame({"town": town}), y[orders[one_in_fifty]]
    )
    statistic, df, _, log_p = estimator.model_.figures.test[0]
    assert (statistic, df) == pytest.approx((statistics[one_in_fifty], codes.max()))
    assert stats.chi2.sf(statistic, df) < 0.002
    assert 0.02 / 3 < np.exp(log_p) < 0.02 * 3


@pytest.mark.parametrize("n_classes", [0, 2, 30])
def test_a_town_that_matters_is_used_and_an_id_is_not(n_classes):
    rng = np.random.default_rng(0)
    town = levels(rng, 300, 6000)
    north = town.codes % 2 == 0
    X = pd.DataFrame({"id": levels(rng, 50_000, 6000), "town": town})
    noise = rng.integers(0, n_classes // 2, 6000) if n_classes else rng.random(6000)
    y = 2 * noise + north if n_classes < 30 else np.where(north, 29, noise)
    tree = BOTH[not n_classes]().fit(X, y if n_classes else y + 3.0 * north).model_
    split = tree.split(0)
    assert set(tree.routes.feature) == {1, -1}
    names = np.array(tree.schema.features[1].levels, dtype=int)[list(split.levels)]
    assert (np.array(split.branch_of) == (names - names[0]) % 2).all()


@pytest.mark.parametrize("estimator", BOTH)
@pytest.mark.parametrize(
    "rescaled",
    [
        lambda x: (x - 50) * 3e306,
        lambda x: x * 5e-324,
        lambda x: x + 4e15,
        lambda x: pd.Timestamp("2024-01-01") + pd.to_timedelta(x, "us"),
        lambda x: pd.Categorical.from_codes(x.astype(int), range(100), ordered=True),
    ],
    ids=["huge", "tiny", "far from zero", "dates", "ordered"],
)
def test_a_columns_scale_changes_nothing(estimator, rescaled):
    rng = np.random.default_rng(0)
    x = rng.integers(0, 100, 400).astype(float)
    y = (x + rng.normal(0, 15, 400)).clip(0, 99).astype(int) // 25
    X = pd.DataFrame({"x": rescaled(x)})
    plain, other = estimator().fit(x[:, None], y), estimator().fit(X, y)
    assert plain.get_n_leaves() > 3
    np.testing.assert_allclose(other.model_.figures.test, plain.model_.figures.test, atol=1e-9)
    assert (other.predict(X) == plain.predict(x[:, None])).all()


@pytest.mark.parametrize(("scale", "shift"), [(1e135, 0), (1e-300, 0), (1, 1e15)])
def test_the_targets_scale_changes_nothing(scale, shift):
    rng = np.random.default_rng(0)
    X = rng.random((400, 2))
    y = (20 * X[:, 0] + rng.normal(size=400)).round()
    plain, other = (ConditionalTreeRegressor().fit(X, t).model_ for t in (y, y * scale + shift))
    assert shape(other) == shape(plain) != [None]


def test_a_number_whose_blanks_alone_matter_is_found():
    rng = np.random.default_rng(0)
    blank = rng.random(200) < 0.3
    X = pd.DataFrame({"x": np.where(blank, np.nan, rng.random(200))})
    split = ConditionalTreeClassifier().fit(X, blank).model_.split(0)
    assert (split.cuts, split.blank_shares) == ((), (0, 1))


def test_each_side_needs_a_hundredth_of_its_node():
    x = np.arange(2050.0)
    tree = ConditionalTreeClassifier(max_depth=1).fit(x[:, None], x < 10).model_
    assert tree.figures.n_rows.tolist() == [2050, 21, 2029]


def test_only_the_second_column_stands_in_for_one_that_cannot_be_divided():
    row = np.arange(100)
    y, X = row < 6, pd.DataFrame({"six": row < 6, "five": row < 5, "twenty": row < 20})
    second = ConditionalTreeClassifier(max_depth=1).fit(X[["six", "twenty"]], y).model_
    assert second.split(0).feature == 1
    assert second.figures.test[0, 0] == pytest.approx(99 * np.corrcoef(y, row < 20)[0, 1] ** 2)
    assert ConditionalTreeClassifier().fit(X, y).model_.figures.stop.tolist() == [Stop.NO_SPLIT]


def test_the_tree_is_the_same_at_any_thread_count(monkeypatch):
    rng = np.random.default_rng(0)
    X, saved = rng.random((30_000, 4)), set()
    for threads in "14":
        monkeypatch.setenv("DTREE_THREADS", threads)
        saved.add(to_json(ConditionalTreeRegressor(max_depth=4).fit(X, X.sum(axis=1)).model_))
    assert len(saved) == 1
