"""The estimator that the dashboard starts with."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.metrics import roc_auc_score

from dtree_core import CARTClassifier, CARTRegressor, DataError, default_estimator, read_table
from dtree_core.checks.weaknesses import one_answer
from tests.references import cv_score, reference_folds, reference_table

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")  # Of levels that were never seen.


def simulated(n_rows, shift=0.0):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(n_rows, 3)), columns=list("abc"))
    return X, X["a"] + X["b"] / 2 + shift > rng.logistic(size=n_rows)


def test_the_target_decides_the_kind():
    X, y = simulated(200)
    assert type(default_estimator(X, X["a"])) is CARTRegressor
    assert type(default_estimator(X.to_numpy(), y.astype(int).tolist())) is CARTClassifier
    assert not hasattr(default_estimator(X, y), "model_")
    unpruned = CARTClassifier(short_thresholds=True)
    assert default_estimator(X[:20], y[:20]).get_params() == unpruned.get_params()
    with pytest.raises(DataError):
        default_estimator(X, y[:100])


@pytest.mark.parametrize("n_levels", [2, 10, 40, 300, 10_000])
def test_a_random_column_costs_at_most_a_point(n_levels):
    X, y = simulated(21_000)
    noisy = X.assign(noise=np.random.default_rng(1).integers(n_levels, size=len(y)).astype(str))
    without, added = (
        default_estimator(each[:1000], y[:1000])
        .set_params(exclude=None)
        .fit(each[:1000], y[:1000])
        .score(each[1000:], y[1000:])
        for each in (X, noisy)
    )
    assert added >= without - 0.01


def test_a_rare_class_is_ranked_with_real_rates():
    X, y = simulated(4000, shift=-4)
    fitted = default_estimator(X, y).fit(X, y)
    rates = fitted.predict_proba(X)[:, 1]
    leaves = y.groupby(rates).agg(["sum", "size"])  # Each has one more row, mixed as all are.
    assert list((leaves["sum"] + y.mean()) / (leaves["size"] + 1)) == pytest.approx(leaves.index)
    fitted.set_params(max_leaf_nodes=3).fit(X, y)
    rates = fitted.predict_proba(X)[:, 1]
    assert not fitted.predict(X).any()
    assert one_answer(fitted.model_).values == pytest.approx(
        {"answer": "False", "rare": "True", "low": rates.min(), "high": rates.max()}
    )
    assert one_answer(CARTClassifier().fit(X, y).model_) is None
    assert one_answer(CARTClassifier(max_depth=0).fit(X, y).model_) is None


@pytest.mark.slow
def test_rare_classes_are_ranked_as_well_as_by_ctree(shared):
    frozen = json.loads((shared / "reference/expected/rare_classes.json").read_text("utf-8"))
    areas = []
    for name, ctree in frozen["tables"].items():
        X, y = reference_table(shared, name)
        X = X.drop(columns=ctree["dropped"])
        estimator = default_estimator(X, y)
        for fit, held in reference_folds(len(y)):
            fitted = clone(estimator).fit(X.iloc[fit], y.iloc[fit])
            areas.append(roc_auc_score(y.iloc[held], fitted.predict_proba(X.iloc[held])[:, 1]))
    assert np.mean(areas) >= np.mean([ctree["auc"] for ctree in frozen["tables"].values()])


def test_a_ticket_number_does_not_fool_it(shared):
    frame = read_table(shared / "real-files/more/titanic.csv").frame
    X, y = frame.drop(columns=["Survived", "PassengerId", "Name"]), frame["Survived"]
    assert cv_score(default_estimator(X, y), X, y) >= 0.79


@pytest.mark.parametrize(
    ("y", "kind"),
    [
        (pd.Categorical(np.arange(300) % 30), CARTClassifier),
        (np.arange(300) % 2 + 0.5, CARTRegressor),
        (np.arange(300) % 2 + 1.0, CARTClassifier),
    ],
)
def test_the_default_suits_the_targets_type_and_can_be_fitted(y, kind):
    X = pd.DataFrame({"x": np.arange(300)})
    assert type(default_estimator(X, y).fit(X, y)) is kind
