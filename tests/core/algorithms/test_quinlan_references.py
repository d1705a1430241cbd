"""ID3, C4.5 and C5.0 against the frozen runs of Weka and of R's C50."""

import numpy as np
import pytest

from dtree_core import C45Classifier, C50Classifier, ID3Classifier
from dtree_core.algorithms.c50.trees import EMPTY
from dtree_core.models.model import encoded_for
from tests.references import (
    FEWEST_ROWS_FOR_CV,
    as_nominal,
    cv_score,
    differences,
    frozen_runs,
    reference_table,
    tables_of,
    why_set_aside,
)

J48 = {
    "default": {},
    "unpruned": {"prune": False},
    "no_raising": {"subtree_raising": False},
    "cf10_min5": {"confidence": 0.1, "min_cases": 5},
}


def assert_cv_is_close(estimator, X, y, run, answers=None):
    if len(y) >= FEWEST_ROWS_FOR_CV:
        assert cv_score(estimator, X, y, answers) == pytest.approx(run["cv"]["score"], abs=0.015)


def as_weka_answers(fitted, X):
    """A row that reaches an empty branch gets no answer."""
    tree = fitted.model_
    leaves = tree.arrivals(encoded_for(tree, X)).leaves
    return np.where(tree.figures.n_rows[leaves] > 0, fitted.predict(X), None)


@pytest.mark.parametrize("table", tables_of("id3_weka"))
def test_id3(shared, table):
    X, y = reference_table(shared, table)
    for name, run in frozen_runs(shared, "id3_weka", table)["runs"].items():
        used = as_nominal(X.select_dtypes("category") if name == "categorical_columns_only" else X)
        assert not differences(ID3Classifier().fit(used, y).model_, run["tree"])
        assert_cv_is_close(ID3Classifier(), used, y, run, as_weka_answers)


@pytest.mark.parametrize("table", tables_of("c45_j48"))
def test_c45(shared, table):
    X, y = reference_table(shared, table)
    for name, run in frozen_runs(shared, "c45_j48", table)["runs"].items():
        fitted = C45Classifier(**J48[name]).fit(X, y)
        assert not differences(fitted.model_, run["tree"])
        assert fitted.score(X, y) == pytest.approx(run["train_score"])
        if "proba_first5" in run:
            np.testing.assert_allclose(fitted.predict_proba(X[:5]), run["proba_first5"], atol=1e-6)
        assert_cv_is_close(fitted, X, y, run)


def assert_same_rules(model, run, same_tree):
    """Rules from another tree can cover the same rows by other columns."""
    names, ours, theirs = model.schema.class_names, [], []
    for rule in model.rules:
        columns = sorted(model.schema.names[c.feature] for c in rule.conditions)
        ours.append((names[rule.answer], round(rule.covered), round(rule.correct), columns))
    for rule in run["rules"]:
        columns = sorted({condition["feature"] for condition in rule["if"]})
        theirs.append((rule["then"], rule["cover"], rule["correct"], columns))
    assert sorted(rule[:3] for rule in ours) == sorted(rule[:3] for rule in theirs)
    assert sorted(ours) == sorted(theirs) or not same_tree
    assert names[model.default] == run["default_class"]


def assert_same_trials(model, run):
    trees = getattr(model, "members", [model])
    leaves = [np.count_nonzero(tree.figures.weight[tree.is_leaf] > EMPTY) for tree in trees]
    assert leaves == np.ravel(run["leaves_per_trial"]).tolist()
    roots = [tree.figures.class_weights[0] for tree in trees]
    np.testing.assert_allclose(np.ravel(roots), np.ravel(run["root_counts_per_trial"]), atol=0.1)


@pytest.mark.parametrize("table", tables_of("c50"))
def test_c50(shared, table):
    X, y = reference_table(shared, table)
    runs = frozen_runs(shared, "c50", table)["runs"]
    for run in runs.values():
        params = run["params"]
        fitted = C50Classifier(
            **{name: params[name] for name in ("rules", "trials", "winnow")},
            subsets=params["subset"],
            global_pruning=not params["noGlobalPruning"],
            costs=params.get("costs"),
        ).fit(X, y)
        assert_cv_is_close(fitted, X, y, run)
        if why_set_aside(shared, "c50", table, run):
            continue
        if params["rules"]:
            assert_same_rules(fitted.model_, run, runs["tree"]["spec_match"])
        elif params["trials"] > 1:
            assert_same_trials(fitted.model_, run)
        else:
            assert not differences(fitted.model_, run["tree"], slack=0.1, skip_empty=True)
