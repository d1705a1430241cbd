"""Work whose length grows with the model or the table stops soon after it is cancelled."""

import io
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest

from dtree_core import (
    C45Classifier,
    C50Classifier,
    CARTClassifier,
    MARSClassifier,
    to_python,
    to_rules,
    to_sql,
)
from dtree_core.data import encoding
from dtree_core.data.reading.new_rows import read_new_rows
from dtree_core.data.schema import Task
from dtree_core.errors import Cancelled
from dtree_core.evaluation import batch, candidates, segments
from dtree_core.evaluation.sweeps import Sweep
from dtree_core.export import rules
from dtree_core.export.sql.expressions import Writer
from dtree_core.models.conditions import Condition, leaf_rules
from dtree_core.models.mars import Mars
from dtree_core.models.tree import Tree
from dtree_core.selection.paths import FoldPaths, depth_path
from dtree_core.selection.scores import SCORES
from dtree_core.work import Monitor

rng = np.random.default_rng(0)
X = pd.DataFrame(rng.random((9000, 4)), columns=list("abcd"))
NOISE = rng.integers(5, size=len(X))
HOLED = X.mask(rng.random(X.shape) < 0.1)
BANDS = (6 * X["a"] + X["b"]).astype(int) // 2
ACCURACY = SCORES["accuracy"]


@pytest.fixture
def stops_early(monkeypatch):
    """Cancel the work when it first takes this step: it must leave half of them untaken."""

    def check(work, owner, step):
        monitor, original, calls = Monitor(), getattr(owner, step), []

        def cancelling(*arguments, **options):
            calls.append(step)
            monitor.cancel()
            return original(*arguments, **options)

        monkeypatch.setattr(owner, step, cancelling)
        work()
        n_whole = len(calls)
        monitor = Monitor()
        calls.clear()
        with monitor.watching(), pytest.raises(Cancelled):
            work()
        assert 0 < len(calls) <= n_whole / 2

    return check


@pytest.fixture(scope="module")
def large():
    return CARTClassifier(max_depth=50).fit(X, NOISE).model_


@pytest.fixture(scope="module")
def fractional(large):
    halves = np.append(1.0, np.full(large.n_nodes - 1, 0.5))
    return replace(large, routes=large.routes._replace(blank_share=halves))


def predicting(model):
    rows = read_new_rows(io.BytesIO(X.to_csv(index=False).encode()), model.schema)
    return partial(batch.predict_batch, model, rows)


@pytest.mark.parametrize(
    "work",
    [
        to_rules,
        rules.rules_table,
        to_python,
        to_sql,
        lambda tree: list(leaf_rules(tree)),
        segments.leaves_table,
        partial(segments.leaves_table, most=100),
    ],
)
def test_walking_a_tree(stops_early, large, work):
    stops_early(partial(work, large), Tree, "split")


def test_wording_the_table_of_rules(stops_early, large):
    stops_early(partial(rules.rules_table, large), rules, "rule_text")


def test_wording_the_table_of_leaves(stops_early, large):
    stops_early(partial(segments.leaves_table, large), segments, "rule_text")


@pytest.mark.parametrize(
    ("export", "owner", "step"),
    [
        (partial(to_sql, dialect="duckdb"), Writer, "total"),
        (to_python, Tree, "split"),
        (partial(to_sql, dialect="duckdb"), Writer, "share"),
    ],
)
def test_exporting_a_tree_that_shares_blanks(stops_early, fractional, export, owner, step):
    stops_early(partial(export, fractional), owner, step)


def test_encoding_rows_to_predict(stops_early, large):
    stops_early(partial(large.predict, X[:10].astype(str)), encoding, "encode_values")


def test_predicting_a_file_with_a_tree(stops_early, large):
    stops_early(predicting(large), batch, "rule_text")


@pytest.mark.parametrize(
    ("estimator", "owner", "step"),
    [
        (C50Classifier(rules=True), Condition, "passes"),
        (C50Classifier(trials=4), Tree, "outputs"),
        (MARSClassifier(), Mars, "values"),
    ],
)
def test_predicting_a_file_with_other_models(stops_early, estimator, owner, step):
    stops_early(predicting(estimator.fit(X[:500], BANDS[:500]).model_), owner, step)


def test_scoring_a_path_whose_leaves_blend(stops_early):
    data = encoding.encode_dataset(HOLED, BANDS, Task.CLASSIFICATION)
    path = depth_path(C45Classifier().fit(HOLED[:500], BANDS[:500]).model_)
    stops_early(partial(path.scores, data, ACCURACY, np.arange(-5.0, 0)), Tree, "answers")


def test_scoring_the_paths_of_folds(stops_early, large):
    data, path = encoding.encode_dataset(X, NOISE, Task.CLASSIFICATION), depth_path(large)
    paths = FoldPaths(data, [(np.arange(100), np.arange(100, 200))] * 4, path, [path] * 4)
    stops_early(partial(paths.fold_scores, ACCURACY, np.arange(-5.0, 0)), Tree, "arrivals")


def test_scoring_a_sweep(stops_early, large):
    data = encoding.encode_dataset(X, NOISE, Task.CLASSIFICATION)
    sweep = Sweep("confidence", np.arange(4), [large] * 4, None, {})
    stops_early(partial(sweep.scores, data, ACCURACY), Tree, "answers")


def test_judging_a_columns_cuts(stops_early):
    data = encoding.encode_dataset(X, NOISE, Task.CLASSIFICATION)
    stops_early(partial(candidates.candidates_of, data, 0), candidates, "_prefixes")
