"""Each point of a curve against refits, scored by scikit-learn."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics
from sklearn.base import clone
from sklearn.datasets import load_breast_cancer
from sklearn.model_selection import KFold

from dtree_core import CARTClassifier, CARTRegressor, cost_complexity_curve, depth_curve
from dtree_core.estimators import cart
from dtree_core.estimators.base import encode_for
from dtree_core.model_selection.folds import make_folds
from dtree_core.model_selection.scores import score_for
from dtree_core.recipes.recipe import Recipe
from dtree_core.training.curves import by_leaves, unpruned_paths
from dtree_core.training.pruning_curves import Pruning
from tests.strategies import tables

METRICS = {
    "accuracy": metrics.accuracy_score,
    "balanced_accuracy": metrics.balanced_accuracy_score,
    "rmse": metrics.root_mean_squared_error,
    "mae": metrics.mean_absolute_error,
}


def leaves_curve(estimator, X, y, cv, scoring, weights):
    data = encode_for(estimator, X, y, weights)
    curve = by_leaves(unpruned_paths(estimator, data, make_folds(data, cv)))
    return curve.table(score_for(data.task, scoring), data)


def leaf_size_curve(estimator, X, y, cv, scoring, weights):
    data = encode_for(estimator, X, y, weights)
    settings = {"class_weight": "balanced"} if getattr(estimator, "class_weight", None) else {}
    experiment = SimpleNamespace(train=data, folds=make_folds(data, cv))
    score = score_for(data.task, scoring)
    pruning = Pruning(Recipe("CART", data.task, settings), "leaf_size", experiment)
    return pruning.curve(score).table(score, data)


CURVES = st.sampled_from([depth_curve, cost_complexity_curve, leaves_curve, leaf_size_curve])
CV = KFold(3, shuffle=True, random_state=0)

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")  # Tiny folds lack some levels.


def by_probability(scoring, fitted, X, y, held, weights):
    """A fold may lack classes, on either side."""
    classes, truth = np.unique(y), y[held]
    chances = pd.DataFrame(fitted.predict_proba(X), columns=fitted.classes_)
    chances = chances.reindex(columns=classes, fill_value=0.0)
    if scoring == "log_loss":
        own = chances.to_numpy()[np.arange(len(truth)), np.searchsorted(classes, truth)]
        return metrics.log_loss(np.ones(len(own)), own, labels=[0, 1], sample_weight=weights)
    present = np.unique(truth) if len(classes) > 2 else classes[1:]
    if len(np.unique(truth)) < 2:
        return 0.5
    return np.mean(
        [metrics.roc_auc_score(truth == k, chances[k], sample_weight=weights) for k in present]
    )


def assert_equals_refits(curve, estimator, table, scoring):
    X, y, w = table
    parameter = curve.columns[0]
    for point in curve.to_dict("records"):
        refit = clone(estimator).set_params(**{parameter: point[parameter]})

        def score(fit, held, refit=refit):
            refit.fit(X.iloc[fit], y[fit], w[fit])
            if scoring in ("roc_auc", "log_loss"):
                return by_probability(scoring, refit, X.iloc[held], y, held, w[held])
            answers = refit.predict(X.iloc[held])
            return METRICS[scoring](y[held], answers, sample_weight=w[held])

        folds = [score(fit, held) for fit, held in CV.split(X)]
        assert point["cv_score"] == pytest.approx(np.mean(folds), abs=1e-9)
        assert point["cv_se"] == pytest.approx(np.std(folds, ddof=1) / 3**0.5, abs=1e-9)
        assert point["train_score"] == pytest.approx(score(slice(None), slice(None)), abs=1e-9)
        assert point["n_leaves"] == refit.get_n_leaves()


@pytest.mark.slow
@settings(max_examples=50)
@given(
    tables(),
    CURVES,
    st.sampled_from(["accuracy", "balanced_accuracy"]),
    st.sampled_from([None, "balanced"]),
)
def test_classification_curves_equal_refits(table, curve_of, scoring, class_weight):
    estimator = CARTClassifier(class_weight=class_weight)
    curve = curve_of(estimator, *table[:2], CV, scoring, table[2])
    assert_equals_refits(curve, estimator, table, scoring)


@pytest.mark.slow
@settings(max_examples=40)
@given(tables(), CURVES, st.sampled_from(["roc_auc", "log_loss"]))
def test_curves_of_probabilities_equal_refits(table, curve_of, scoring):
    curve = curve_of(CARTClassifier(), *table[:2], CV, scoring, table[2])
    assert_equals_refits(curve, CARTClassifier(), table, scoring)


@pytest.mark.slow
@settings(max_examples=30)
@given(tables(classes=st.just(0), max_rows=25), CURVES, st.sampled_from(["rmse", "mae"]))
def test_regression_curves_equal_refits(table, curve_of, scoring):
    curve = curve_of(CARTRegressor(), *table[:2], CV, scoring, table[2])
    assert_equals_refits(curve, CARTRegressor(), table, scoring)


@given(tables())
def test_alphas_rise_from_zero_as_leaves_fall_to_one(table):
    curve = cost_complexity_curve(CARTClassifier(), *table[:2])
    assert curve["ccp_alpha"].iloc[0] == 0
    assert curve["n_leaves"].iloc[-1] == 1
    assert np.all(np.diff(curve["ccp_alpha"]) > 0)
    assert np.all(np.diff(curve["n_leaves"]) < 0)


def test_the_depth_curve_sets_other_size_controls_aside():
    X, y = load_breast_cancer(return_X_y=True)
    limited = CARTClassifier(max_leaf_nodes=3, ccp_alpha=0.1)
    assert depth_curve(limited, X, y).equals(depth_curve(CARTClassifier(), X, y))


@pytest.mark.parametrize("curve_of", [depth_curve, cost_complexity_curve])
def test_a_curve_grows_one_tree_per_fold_and_one_on_all_rows(curve_of, monkeypatch):
    grown, grow = [], cart.grow_cart
    monkeypatch.setattr(cart, "grow_cart", lambda *a, **k: grown.append(1) or grow(*a, **k))
    curve_of(CARTClassifier(), *load_breast_cancer(return_X_y=True), cv=4)
    assert len(grown) == 5


def test_cv_and_one_standard_error_choose_from_the_curve():
    X, y = load_breast_cancer(return_X_y=True)
    curve = cost_complexity_curve(CARTClassifier(), X, y)
    best = curve[curve["cv_score"] > curve["cv_score"].max() - 1e-12].iloc[-1]
    smallest = curve[curve["cv_score"] >= best["cv_score"] - best["cv_se"]].iloc[-1]
    assert smallest["n_leaves"] < best["n_leaves"]
    for rule, row in (("cv", best), ("1se", smallest)):
        fitted = CARTClassifier(ccp_alpha=rule).fit(X, y)
        assert (fitted.ccp_alpha_, fitted.get_n_leaves()) == (row["ccp_alpha"], row["n_leaves"])


def test_the_choice_respects_the_fewest_leaves():
    rng = np.random.default_rng(0)
    X, y = rng.random((300, 3)), rng.random(300) < 0.1
    assert CARTClassifier(ccp_alpha="1se").fit(X, y).get_n_leaves() == 1
    assert CARTClassifier(ccp_alpha="1se", min_leaf_nodes=3).fit(X, y).get_n_leaves() >= 3
