"""What every algorithm must do, whatever it is."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from sklearn.base import clone, is_regressor
from sklearn.utils.estimator_checks import parametrize_with_checks

import dtree_core as dt
from dtree_core.estimators.conditional import ConditionalTree
from dtree_core.estimators.distilled import DistilledTree
from tests.strategies import CLASSIFIERS, REGRESSORS, tables

WEIGHTS_ARE_NOT_REPEATS = "Bins, node sizes and knots count rows, not their weights."
LIGHT_ROWS_STILL_COUNT = "However light a class is, a leaf of it alone still saves errors."


def expected_failures(estimator):
    if isinstance(estimator, dt.OptimalTreeClassifier):
        return {"check_class_weight_classifiers": LIGHT_ROWS_STILL_COUNT}
    if isinstance(estimator, dt.C45Classifier | dt.C50Classifier | ConditionalTree | DistilledTree):
        return {}
    return {"check_sample_weight_equivalence_on_dense_data": WEIGHTS_ARE_NOT_REPEATS}


@parametrize_with_checks(
    [
        dt.ID3Classifier(),
        dt.C45Classifier(),
        dt.C50Classifier(),
        dt.CHAIDClassifier(),
        dt.CHAIDRegressor(),
        dt.ConditionalTreeClassifier(),
        dt.ConditionalTreeRegressor(),
        dt.OptimalTreeClassifier(),
        dt.DistilledTreeClassifier(),
        dt.DistilledTreeRegressor(),
        dt.MARSClassifier(),
        dt.MARSRegressor(),
    ],
    expected_failed_checks=expected_failures,
)
def test_estimator_checks(estimator, check):
    if isinstance(estimator, DistilledTree) and "weight_equivalence" in repr(check):
        pytest.skip("The check shuffles the rows, and so changes the made rows: luck decides it.")
    check(estimator)


@pytest.mark.parametrize("estimator", CLASSIFIERS, ids=repr)
@settings(max_examples=25)
@given(tables())
def test_probabilities_sum_to_one_and_leaves_hold_every_row(estimator, table):
    X, y, weights = table
    fitted = clone(estimator).fit(X, y, weights)
    assert fitted.predict_proba(X).sum(axis=1) == pytest.approx(1)
    for tree in getattr(fitted.model_, "members", [fitted.model_])[:1]:
        if hasattr(tree, "figures"):
            assert tree.figures.n_rows[tree.is_leaf].sum() == pytest.approx(len(y))


def awkward_tables():
    rng = np.random.default_rng(0)
    x = rng.random(200)
    y = (x > 0.5) * 1
    many = rng.integers(0, 10_000, 25_000)
    return {
        "a class with one row": ({"x": x}, np.append(y[1:], 2)),
        "all-blank columns": ({"a": np.nan, "b": pd.Categorical([None] * 200), "x": x}, y),
        "one value": ({"x": [5.0] * 4, "kind": ["k"] * 4}, [0, 0, 0, 1]),
        "huge numbers": ({"x": x * 1e100}, y),
        "dates": ({"day": pd.Timestamp("2024-01-01") + pd.to_timedelta(x * 900, "D")}, y),
        "10,000 levels": ({"town": [f"t{n}" for n in many], "x": rng.random(25_000)}, many % 2),
    }


@pytest.mark.parametrize("estimator", [*CLASSIFIERS, *REGRESSORS], ids=repr)
@pytest.mark.parametrize("name", awkward_tables())
def test_awkward_tables_train_and_do_no_worse_than_the_baseline(estimator, name):
    columns, y = awkward_tables()[name]
    X = pd.DataFrame(columns)
    answers = clone(estimator).fit(X, y).predict(X)
    if is_regressor(estimator):
        assert np.mean(np.abs(answers - y)) <= np.mean(np.abs(y - np.mean(y))) + 1e-9
    else:
        assert np.mean(answers == y) >= np.bincount(y).max() / len(y)


@pytest.mark.parametrize("estimator", [*CLASSIFIERS, *REGRESSORS], ids=repr)
def test_infinity_is_refused_by_name(estimator):
    with pytest.raises(dt.DataError, match="'ratio' holds infinity"):
        clone(estimator).fit(pd.DataFrame({"ratio": [1, np.inf, 2]}), [0, 1, 0])


def test_id3_bins_numbers_and_gives_blanks_their_own_branch():
    X = pd.DataFrame({"x": [*range(1, 9), None, None]})
    tree = dt.ID3Classifier(max_bins=2).fit(X, list("aaaabbbbcc")).model_
    assert (tree.split(0).cuts, tree.split(0).blank_shares) == ((4,), (0, 0, 1))
    assert list(tree.predict(X)) == list("aaaabbbbcc")


def test_an_empty_id3_branch_answers_as_its_parent():
    X = pd.DataFrame({"job": pd.Categorical(list("aabbb"), list("abc"))})
    tree = dt.ID3Classifier().fit(X, [0, 0, 1, 1, 1]).model_
    assert tree.predict_proba(pd.DataFrame({"job": ["c"]})).tolist() == [[0.4, 0.6]]


@pytest.mark.parametrize("costs", [[[0, 9], [1, 0]], {"no": {"yes": 9}}])
def test_costs_are_by_predicted_then_actual(costs):
    X, y = pd.DataFrame({"x": [1] * 10}), ["no"] * 8 + ["yes"] * 2
    assert dt.C50Classifier().fit(X, y).predict(X)[0] == "no"
    assert dt.C50Classifier(costs=costs).fit(X, y).predict(X)[0] == "yes"  # 8 × 1 against 2 × 9.
