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
    CHAIDClassifier,
    ConditionalTreeClassifier,
    ID3Classifier,
    MARSClassifier,
    OptimalTreeClassifier,
    read_table,
    to_python,
    to_rules,
    to_sql,
)
from dtree_core.algorithms import cart, chaid, conditional
from dtree_core.algorithms.c50 import boosting, rule_selection
from dtree_core.algorithms.c50 import rules as c50_rules
from dtree_core.algorithms.cart import branches
from dtree_core.algorithms.mars.forward import ForwardPass
from dtree_core.algorithms.multiway import growth, subtree_raising
from dtree_core.algorithms.optimal import search
from dtree_core.codegen import rules
from dtree_core.codegen.sql.expressions import Writer
from dtree_core.data import encoding
from dtree_core.data.dataset import Dataset
from dtree_core.errors import Cancelled
from dtree_core.inspection import leaves, split_gains
from dtree_core.model_selection.paths import FoldPaths, depth_path
from dtree_core.model_selection.scores import SCORES
from dtree_core.models.conditions import Condition, leaf_rules
from dtree_core.models.mars import Mars
from dtree_core.models.tree import Tree
from dtree_core.schema import Task
from dtree_core.scoring import batch
from dtree_core.training.grid_curves import Sweep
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


def test_carts_kernel_splits_no_further_node_and_gives_no_model(monkeypatch, large):
    """The kernel comes back to Python when it needs room for more keys, so it is given little."""
    monitor, grow, sizes = Monitor(), branches.grow, []

    def cancelling(*arguments):
        *others, keys, queue, counts, once = arguments
        finished = grow(*others, keys if sizes else keys[:1000], queue, counts, once)
        sizes.append(counts[0])
        monitor.cancel()
        return finished

    monkeypatch.setattr(branches, "grow", cancelling)
    estimator = CARTClassifier(max_depth=50)
    with monitor.watching(), pytest.raises(Cancelled):
        estimator.fit(X, NOISE)
    when_cancelled, at_the_end = sizes
    assert 1 < when_cancelled == at_the_end < large.n_nodes / 2
    assert not hasattr(estimator, "model_")


@pytest.mark.parametrize(
    ("estimator", "owner", "kernel", "progress"),
    [
        (ID3Classifier(), growth, "_grow", lambda shape, *_: shape.links),
        (C45Classifier(), growth, "_grow", lambda shape, *_: shape.links),
        (C50Classifier(), subtree_raising, "_prune", lambda shape, *_: shape.errors),
        (C50Classifier(rules=True), rule_selection, "_climb", lambda ballot, *_: ballot.changes),
    ],
)
def test_a_multiway_kernel_takes_no_further_step(monkeypatch, estimator, owner, kernel, progress):
    original, moved = getattr(owner, kernel), []

    def cancelling(*arguments):
        monitor.cancel()
        before = progress(*arguments).copy()
        result = original(*arguments)
        moved.append(not np.array_equal(before, progress(*arguments)))
        return result

    monkeypatch.setattr(owner, kernel, cancelling)
    monitor = Monitor()
    estimator.fit(X[:1000], NOISE[:1000])
    assert any(moved)
    moved.clear()
    monitor = Monitor()
    with monitor.watching(), pytest.raises(Cancelled):
        estimator.fit(X[:1000], NOISE[:1000])
    assert moved == [False]


@pytest.mark.parametrize(
    ("estimator", "owner", "step"),
    [
        (C50Classifier(rules=True), c50_rules, "ascend"),
        (C50Classifier(trials=4), boosting, "votes_of"),
        (CHAIDClassifier(min_samples_split=20, min_samples_leaf=5), chaid, "_examine"),
        (ConditionalTreeClassifier(), conditional, "associate"),
        (OptimalTreeClassifier(), search, "solve_shallow"),
        (MARSClassifier(), ForwardPass, "_best_step"),
    ],
)
def test_fitting(stops_early, estimator, owner, step):
    stops_early(partial(estimator.fit, X[:1000], BANDS[:1000]), owner, step)


@pytest.mark.parametrize("threads", ["1", "2"])
def test_fitting_the_folds(stops_early, monkeypatch, threads):
    monkeypatch.setattr(Dataset, "is_large", True)
    monkeypatch.setenv("DTREE_THREADS", threads)
    stops_early(partial(CARTClassifier(ccp_alpha="cv").fit, X, BANDS), cart, "grow_nodes")


def predicting(model):
    rows = read_table(io.BytesIO(X.to_csv(index=False).encode()), like=model)
    return partial(batch.predict_batch, model, rows)


@pytest.mark.parametrize(
    "work",
    [
        to_rules,
        rules.rules_table,
        to_python,
        to_sql,
        lambda tree: list(leaf_rules(tree)),
        leaves.leaves_table,
        partial(leaves.leaves_table, most=100),
    ],
)
def test_walking_a_tree(stops_early, large, work):
    stops_early(partial(work, large), Tree, "split")


def test_wording_the_table_of_rules(stops_early, large):
    stops_early(partial(rules.rules_table, large), rules, "rule_text")


def test_wording_the_table_of_leaves(stops_early, large):
    stops_early(partial(leaves.leaves_table, large), leaves, "rule_text")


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
    stops_early(partial(large.predict, X[:10].astype(str)), encoding, "_encoded")


def test_predicting_a_file_with_a_tree(stops_early, large):
    stops_early(predicting(large), batch, "rule_text")


@pytest.mark.parametrize(
    ("estimator", "owner", "step"),
    [
        (C50Classifier(rules=True), Condition, "passes"),
        (C50Classifier(trials=4), Tree, "blended"),
        (MARSClassifier(), Mars, "values"),
    ],
)
def test_predicting_a_file_with_other_models(stops_early, estimator, owner, step):
    stops_early(predicting(estimator.fit(X[:500], BANDS[:500]).model_), owner, step)


def test_scoring_a_path_whose_leaves_blend(stops_early):
    data = encoding.encode_dataset(HOLED, BANDS, Task.CLASSIFICATION)
    path = depth_path(C45Classifier().fit(HOLED[:500], BANDS[:500]).model_)
    stops_early(partial(path.scores, data, ACCURACY, np.arange(-5.0, 0)), Tree, "outputs")


def test_scoring_the_paths_of_folds(stops_early, large):
    data, path = encoding.encode_dataset(X, NOISE, Task.CLASSIFICATION), depth_path(large)
    folds = FoldPaths(data, [(np.arange(100), np.arange(100, 200))] * 4, path, [path] * 4)
    stops_early(partial(folds.fold_scores, ACCURACY, np.arange(-5.0, 0)), Tree, "arrivals")


def test_scoring_a_sweep(stops_early, large):
    data = encoding.encode_dataset(X, NOISE, Task.CLASSIFICATION)
    sweep = Sweep("confidence", np.arange(4), [large] * 4, None, {})
    stops_early(partial(sweep.scores, data, ACCURACY), Tree, "outputs")


def test_judging_a_columns_cuts(stops_early):
    data = encoding.encode_dataset(X, NOISE, Task.CLASSIFICATION)
    stops_early(partial(split_gains.candidates_of, data, 0), split_gains, "_prefixes")
