"""Segments and gains, against pandas."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.tree import DecisionTreeClassifier

from dtree_core import (
    C45Classifier,
    C50Classifier,
    CARTClassifier,
    CARTRegressor,
    DataError,
    MARSClassifier,
    MARSRegressor,
    from_sklearn,
    segments,
)
from dtree_core.inspection.leaves import leaves_table
from dtree_core.models.model import checked_model


def customers(seed, n_rows=600):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame({"calls": rng.integers(0, 8, n_rows), "plan": rng.choice(list("abc"), n_rows)})
    X["age"] = rng.uniform(18, 80, n_rows)
    risk = 0.04 + 0.5 * (X["calls"] > 5) + 0.2 * (X["plan"] == "a") + X["age"] / 800
    return X, pd.Series(np.where(rng.random(n_rows) < risk, "left", "stayed")), 100 * risk


TRAIN, TEST = customers(0), customers(1)


@pytest.mark.parametrize("positive", [None, "left", "stayed"])
def test_training_rows_set_the_order_and_the_given_rows_the_figures(positive):
    tree, (X, y, _) = CARTClassifier(max_leaf_nodes=5).fit(*TRAIN[:2]), TEST
    name, weights = positive or "left", np.random.default_rng(2).lognormal(size=len(y))
    rows = pd.DataFrame({"p": tree.predict_proba(X)[:, list(tree.classes_).index(name)]})
    rows = rows.assign(rows=1, weight=weights, hits=weights * (y == name))
    by_hand = rows.groupby("p").sum().iloc[::-1]
    rate = by_hand["hits"] / by_hand["weight"]
    table = segments(tree, X, y, positive, weights)
    for column, expected in {
        "rows": by_hand["rows"],
        "weight": by_hand["weight"],
        "rate": rate,
        "lift": rate / np.average(y == name, weights=weights),
        "cumulative_rows": by_hand["weight"].cumsum() / weights.sum(),
        "cumulative_gain": by_hand["hits"].cumsum() / by_hand["hits"].sum(),
    }.items():
        np.testing.assert_allclose(table[column], expected)


def test_the_columns_the_rule_and_the_interval():
    (X, y, _), stump = TEST, CARTClassifier(max_depth=1).fit(*TRAIN[:2]).model_
    table, left = segments(stump, X, y), y[X["calls"] > 5] == "left"
    assert " ".join(table) == "node rule rows rate low high lift cumulative_rows cumulative_gain"
    assert (table["node"][0], table["rule"][0]) == (2, "calls > 5.5")
    expected = stats.binomtest(left.sum(), len(left)).proportion_ci(method="wilson")
    assert (table["low"][0], table["high"][0]) == pytest.approx(tuple(expected))


@pytest.mark.parametrize(
    "estimator",
    [
        CARTClassifier(max_depth=3),
        C45Classifier(),
        C50Classifier(rules=True),
        C50Classifier(trials=4),
        MARSClassifier(),
        CARTRegressor(max_depth=3),
        MARSRegressor(),
    ],
    ids=repr,
)
@pytest.mark.filterwarnings("ignore:.*outside the training range")
def test_whole_weights_equal_repeated_rows_with_blanks(estimator):
    target = 2 if estimator.__sklearn_tags__().estimator_type == "regressor" else 1
    X, y = TEST[0].mask(np.random.default_rng(3).random((600, 3)) < 0.1), TEST[target]
    model, times = estimator.fit(TRAIN[0], TRAIN[target]), np.arange(600) % 4
    repeated = np.repeat(np.arange(600), times)
    weighted = segments(model, X, y, sample_weight=times)
    plain = segments(model, X.iloc[repeated], y.iloc[repeated])
    same = ["node", "rule", "rate", "lift", "cumulative_rows", "cumulative_gain"]
    pd.testing.assert_frame_equal(weighted[same], plain[same])
    np.testing.assert_allclose(weighted["weight"], plain["rows"])
    assert weighted["rows"].sum() == pytest.approx(450)
    assert weighted["cumulative_gain"].iloc[-1] == pytest.approx(1)


@pytest.mark.filterwarnings("ignore:.*outside the training range")
def test_a_band_holds_the_rows_that_its_rule_names():
    (X, _, price), model = TEST, MARSRegressor().fit(TRAIN[0], TRAIN[2])
    table, rows = segments(model, X, price), pd.DataFrame({"p": model.predict(X), "price": price})
    assert len(table) == 10
    assert table["rate"].is_monotonic_decreasing
    for band in table.itertuples():
        own = rows.query(band.rule.replace("predicted y", "p").replace("≤", "<="))
        assert (len(own), own["price"].mean()) == pytest.approx((band.rows, band.rate))


def test_an_unknown_class_is_named():
    tree, (X, y, _) = CARTClassifier(max_depth=1).fit(*TRAIN[:2]), TEST
    with pytest.raises(DataError, match="'gone' is not a class"):
        segments(tree, X, y, positive="gone")
    with pytest.raises(DataError, match="y holds 'gone'"):
        segments(tree, X, y.replace("left", "gone"))


@pytest.mark.parametrize(
    ("n_rare", "weight"),
    [(10, 1), (10, 10), (60, 0.01), *((n, (100 - n) / n) for n in (7, 13, 29))],
)
@pytest.mark.parametrize("rare", ["fraud", "ok"])
def test_weights_that_balance_or_restore_a_rare_class_leave_it_the_default(n_rare, weight, rare):
    X = pd.DataFrame({"x": np.arange(100.0)})
    y = np.where(X["x"] < n_rare, rare, "honest")
    weights = np.where(y == rare, weight, 1)
    theirs = from_sklearn(DecisionTreeClassifier(max_depth=1).fit(X, y, weights))
    for model in (CARTClassifier().fit(X, y, weights), theirs):
        assert segments(model, X, y)[["rows", "rate"]].iloc[0].tolist() == [n_rare, 1]


def test_a_number_that_can_be_negative_has_differences_and_no_lift():
    X, y = pd.DataFrame({"x": [0, 0, 1, 1]}), np.array([2.0, 2, -10, -10])
    tree = CARTRegressor().fit(X, y)
    table = segments(tree, X, y)
    assert table["difference"].tolist() == [6, -6] and table["lift"].isna().all()
    assert segments(tree, X, y + 12)["lift"].tolist() == [1.75, 0.25]
    leaves = leaves_table(checked_model(tree))
    assert leaves["difference"].tolist() == [6, -6] and "lift" not in leaves
