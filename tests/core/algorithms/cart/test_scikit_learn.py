"""CART as a scikit-learn estimator, and against scikit-learn's own trees."""

import numpy as np
import pytest
import sklearn
from sklearn.datasets import make_classification, make_friedman1
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from sklearn.utils.estimator_checks import parametrize_with_checks

from dtree_core import CARTClassifier, CARTRegressor
from dtree_ui.examples import EXAMPLES


@parametrize_with_checks(
    [CARTClassifier(), CARTRegressor(), CARTRegressor(criterion="absolute_error")]
)
def test_estimator_checks(estimator, check):
    check(estimator)


def test_grid_search_over_a_pipeline_on_a_raw_table():
    example = EXAMPLES["penguins"]
    frame = example.load().frame
    pipeline = Pipeline([("pass", FunctionTransformer()), ("tree", CARTClassifier())])
    search = GridSearchCV(pipeline, {"tree__max_depth": [1, 4]}, error_score="raise")
    search.fit(frame.drop(columns=example.target), frame[example.target])
    assert search.best_params_ == {"tree__max_depth": 4}  # Three species need more than two leaves.


LIMITS = [
    {"max_depth": 3},
    {"min_samples_split": 300},
    {"min_samples_leaf": 0.04},
    {"min_weight_fraction_leaf": 0.04},
    {"max_leaf_nodes": 11},
    {"min_impurity_decrease": 0.02, "min_samples_leaf": 25},
    {"ccp_alpha": 0.01, "min_samples_leaf": 25},
]


def assert_same_model(ours, theirs, X, y, weighted):
    X = X.astype(np.float32)
    weights = np.random.default_rng(0).uniform(0.1, 3, len(y)) if weighted else None
    ours.fit(X, y, weights), theirs.fit(X, y, weights)
    assert (ours.get_n_leaves(), ours.get_depth()) == (theirs.get_n_leaves(), theirs.get_depth())
    np.testing.assert_allclose(ours.predict(X), theirs.predict(X))
    # Where two columns cut off the same rows, scikit-learn credits one of them at random.
    refits = (theirs.set_params(random_state=seed).fit(X, y, weights) for seed in range(10))
    assert any(np.allclose(ours.feature_importances_, r.feature_importances_) for r in refits)


@pytest.mark.parametrize("limits", LIMITS, ids=str)
@pytest.mark.parametrize("criterion", ["gini", "entropy"])
@pytest.mark.parametrize(
    ("n_classes", "class_weight"), [(2, None), (4, None), (2, {0: 3}), (4, "balanced")]
)
def test_classifier_limits_and_weights(limits, criterion, n_classes, class_weight):
    X, y = make_classification(
        2000, 6, n_informative=4, n_classes=n_classes, flip_y=0.2, random_state=1
    )
    params = {"criterion": criterion, "class_weight": class_weight, **limits}
    theirs = DecisionTreeClassifier(**params, random_state=0)
    assert_same_model(CARTClassifier(**params), theirs, X, y, isinstance(class_weight, dict))


@pytest.mark.parametrize("limits", LIMITS, ids=str)
@pytest.mark.parametrize(
    ("criterion", "weighted"),
    [("squared_error", False), ("squared_error", True), ("absolute_error", True)],
)
def test_regressor_limits_and_weights(limits, weighted, criterion):
    if criterion == "absolute_error" and sklearn.__version__.startswith("1.6."):
        pytest.skip("scikit-learn 1.6 grows other trees by weighted absolute error than 1.9 does")
    X, y = make_friedman1(1500, noise=1, random_state=0)
    params = {"criterion": criterion, **limits}
    theirs = DecisionTreeRegressor(**params, random_state=0)
    assert_same_model(CARTRegressor(**params), theirs, X, y, weighted)


def test_unweighted_absolute_error_gives_scikit_learns_median_leaves():
    X, y = make_friedman1(1500, noise=1, random_state=0)
    params = {"criterion": "absolute_error", "max_depth": 2}
    assert_same_model(CARTRegressor(**params), DecisionTreeRegressor(**params), X, y, False)


def test_the_thread_count_changes_nothing(monkeypatch):
    X, y = make_classification(6000, 20, flip_y=0.1, random_state=0)
    trees = []
    for threads in "13":
        monkeypatch.setenv("DTREE_THREADS", threads)
        trees.append(CARTClassifier(ccp_alpha="cv").fit(X.round(1), y).model_)
    for one, other in zip(trees[0].routes, trees[1].routes, strict=True):
        np.testing.assert_array_equal(one, other)
