"""The library takes more classes than the dashboard does, and than one byte can number."""

import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest

import dtree_core as dt
from dtree_core.model_selection.experiment import Problem
from dtree_core.project.project import Project
from dtree_core.project.tables import Source, load
from dtree_core.schema import Task
from tests.notes import warns_of

K, EACH = 260, 4
Y = np.repeat(np.arange(K), EACH)
X = pd.DataFrame({"high": Y // 20, "low": [f"level {code % 20}" for code in Y]})
#: Every class but these four is too light to matter. One byte would mistake 256 for 0.
HEAVY = np.isin(Y, [0, 1, 256, 257])
LOOSE = {"min_samples_split": 2, "min_samples_leaf": 1}


@pytest.mark.parametrize(
    "estimator",
    [
        dt.CARTClassifier(),
        dt.CARTClassifier(criterion="entropy"),
        dt.CARTClassifier(criterion="misclassification"),
        dt.ID3Classifier(max_bins=13),
        dt.C45Classifier(),
        dt.C50Classifier(),
        dt.C50Classifier(rules=True),
        dt.C50Classifier(trials=2),
        dt.CHAIDClassifier(max_depth=2, alpha_merge=0.5, **LOOSE),
        dt.ConditionalTreeClassifier(**LOOSE),
        dt.OptimalTreeClassifier(max_depth=2),
        dt.MARSClassifier(max_terms=7),
    ],
    ids=str,
)
def test_late_classes_are_told_from_early_ones(estimator, tmp_path):
    weights = np.where(HEAVY, 1000, 1)
    estimator.fit(X, Y, weights)
    assert estimator.predict(X)[HEAVY].tolist() == Y[HEAVY].tolist()

    dt.save_model(estimator, tmp_path / "model.json")
    assert np.array_equal(dt.load_model(tmp_path / "model.json").predict(X), estimator.predict(X))
    rows, script = X[::EACH].iloc[[0, 1, 100, 255, 256, 257, 259]], {}
    exec(dt.to_python(estimator), script)
    expected = estimator.predict(rows).tolist()
    assert [script["predict"](row) for row in rows.to_dict("records")] == expected
    with closing(sqlite3.connect(":memory:")) as database:
        rows.to_sql("data", database, index=False)
        assert pd.read_sql(dt.to_sql(estimator), database)["prediction"].tolist() == expected
    assert "257" in dt.to_rules(estimator)


def test_a_leaf_has_the_shares_of_its_rows_and_a_picture():
    cart = dt.CARTClassifier(max_depth=3).fit(X[["high"]], Y)
    found = cart.predict_proba(X)
    leaf = np.unique(found, axis=0, return_inverse=True)[1].ravel()
    assert found == pytest.approx(pd.crosstab(leaf, Y, normalize="index").to_numpy()[leaf])
    assert dt.to_svg(cart).count("data-node-id") == 2 * cart.get_n_leaves() - 1
    assert dt.to_dot(cart).count("->") == 2 * cart.get_n_leaves() - 2


def test_the_dashboard_keeps_its_limit(monkeypatch):
    loaded = load(Source("many.csv", X.assign(y=Y).to_csv(index=False).encode()))
    problem = Problem("y", Task.CLASSIFICATION, ("high", "low"))
    with pytest.raises(dt.DataError, match="260 classes, over the limit of 200"):
        Project.start(loaded, problem)
    monkeypatch.setenv("DTREE_MAX_CLASSES", "260")
    assert Project.start(loaded, problem).experiment.train.n_classes == K


def test_a_target_that_is_mostly_distinct_warns():
    with warns_of("mostly_distinct_classes", n_classes=260, n_rows=260):
        dt.CARTClassifier(max_depth=1).fit(X[::EACH], Y[::EACH])
