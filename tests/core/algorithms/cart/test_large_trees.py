"""What only large tables meet: threads within a tree, blocks of cuts, and sparse class totals."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from dtree_core import C50Classifier, CARTClassifier, CARTRegressor, ID3Classifier
from dtree_core.algorithms.cart import branches
from dtree_core.errors import Cancelled
from dtree_core.models import class_tables
from dtree_core.models.saved import to_json
from dtree_core.work import Monitor
from tests.core.algorithms.cart.test_brute_force import check_every_node
from tests.memory import with_peak_bytes


def table(n_rows, n_classes):
    """With blanks, ties, categories, and columns that are constant in most nodes."""
    rng = np.random.default_rng(n_classes)
    X = pd.DataFrame(
        {
            "flag": rng.integers(2, size=n_rows),
            "x": rng.normal(size=n_rows),
            "tied": rng.integers(8, size=n_rows),
            "level": rng.choice(list("abcde"), n_rows),
            "rare": rng.random(n_rows) < 0.03,
        }
    )
    y = X["flag"] + X["x"] + (X["level"] == "b") + rng.normal(size=n_rows)
    X[["x", "level"]] = X[["x", "level"]].mask(rng.random((n_rows, 2)) < 0.1)
    y = pd.qcut(y, n_classes, labels=False) if n_classes else y
    return X, y.to_numpy(), rng.random(n_rows) + 1


@pytest.fixture
def threads(monkeypatch):
    monkeypatch.setattr(branches, "THREADED_CELLS", 0)
    return lambda n: monkeypatch.setenv("DTREE_THREADS", str(n))


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    ("estimator", "n_classes"),
    [
        (CARTClassifier(), 2),
        (CARTClassifier(adjust_for_chance=True, min_samples_leaf=3), 2),
        (CARTClassifier(criterion="entropy", max_depth=4), 4),
        (CARTClassifier(max_leaf_nodes=12), 4),
        (CARTRegressor(), 0),
        (CARTRegressor(criterion="absolute_error"), 0),
    ],
)
def test_threads_grow_the_tree_that_one_thread_grows(threads, estimator, n_classes, weighted):
    X, y, weights = table(400, n_classes)
    saved = set()
    for n in (1, 2, 5):
        threads(n)
        saved.add(to_json(clone(estimator).fit(X, y, weights if weighted else None).model_))
    assert len(saved) == 1


def test_a_cancel_ends_the_threads_that_wait_for_a_branch(threads, monkeypatch):
    monitor, grow, calls = Monitor(), branches.grow, []

    def grow_and_cancel(*arguments):
        calls.append(finished := grow(*arguments))
        monitor.cancel()
        return finished

    threads(3)
    monkeypatch.setattr(branches, "grow", grow_and_cancel)
    with monitor.watching(), pytest.raises(Cancelled):
        CARTClassifier().fit(*table(400, 2))
    assert len(calls) == 1


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
@pytest.mark.parametrize("share", [0.5, 0.05])
def test_skipping_blocks_of_cuts_never_misses_the_best(criterion, share):
    """On noise, many cuts come close to the best."""
    for seed in range(25):
        rng = np.random.default_rng(seed)
        x, y = rng.permuted(np.tile(np.arange(600), (3, 1)), axis=1), rng.random(600) < share
        left = np.arange(1, 600)
        ones = np.cumsum(y[np.argsort(x)], axis=1)[:, :-1]
        risk = 0
        for n, rate in ((left, ones / left), (600 - left, (y.sum() - ones) / (600 - left))):
            for p in (rate, 1 - rate):
                risk += n * p * (1 - p if criterion == "gini" else -np.log2(p.clip(1e-300)))
        feature, cut = np.argwhere(risk < risk.min() + 1e-9)[0]
        split = CARTClassifier(criterion=criterion, max_depth=1).fit(x.T, y).model_.split(0)
        assert (split.feature, split.cuts) == (feature, (cut + 0.5,))


def test_every_split_is_the_best_where_blocks_hold_blanks_and_ties():
    X, y, _ = table(150, 2)
    check_every_node(CARTClassifier(), X.round(1), y, np.ones(150))


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    "estimator",
    [
        CARTClassifier(),
        CARTClassifier(ccp_alpha="cv", scoring="roc_auc", cv=2),
        ID3Classifier(),
        C50Classifier(),
    ],
)
def test_sparse_class_totals_read_as_full_ones(monkeypatch, estimator, weighted):
    X, y, weights = table(300, 12)
    weights = weights if weighted else None
    full = clone(estimator).fit(X, y, weights).model_
    monkeypatch.setattr(class_tables, "BLOCK_CELLS", 20)
    sparse = pickle.loads(pickle.dumps(clone(estimator).fit(X, y, weights).model_))
    assert isinstance(sparse.figures.held["class_rows"], class_tables.SparseTable)
    np.testing.assert_array_equal(sparse.predict(X), full.predict(X))
    assert to_json(sparse) == to_json(full)


def test_many_classes_take_less_memory_than_one_figure_for_each_node_and_class(monkeypatch):
    monkeypatch.setattr(class_tables, "BLOCK_CELLS", 2**15)
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(3000, 3)), rng.integers(200, size=3000)
    n_nodes = CARTClassifier(ccp_alpha=1e-9).fit(X, y).model_.n_nodes  # Also compiles.
    _, peak = with_peak_bytes(lambda: CARTClassifier(ccp_alpha=1e-9).fit(X, y).predict(X))
    assert peak < 8 * n_nodes * 200
