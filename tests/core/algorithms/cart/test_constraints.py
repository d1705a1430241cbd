"""Monotone columns and Poisson deviance, against scikit-learn and by moving one value at a time."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import sklearn
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import mean_poisson_deviance
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from dtree_core import CARTClassifier, CARTRegressor, DataError, to_rules
from dtree_core.algorithms.cart import branches
from dtree_core.estimators.base import encode_for
from dtree_core.model_selection.paths import alpha_path
from dtree_core.model_selection.scores import DEVIANCE
from dtree_core.models import editing
from dtree_core.models.monotone import constraint_notes, is_held
from dtree_core.models.saved import from_json, to_json
from dtree_core.pruning.redundant_splits import merge_same_answers
from dtree_core.render.cards import Cards


def sample(criterion, seed=0, n=600):
    rng = np.random.default_rng(seed)
    X = rng.integers(0, 200, (n, 3)).astype(float)
    signal = np.sin(X[:, 0] / 30) + X[:, 0] / 100 - X[:, 1] / 100 + np.cos(X[:, 2] / 20)
    y = signal + rng.normal(size=n)
    if criterion in ("gini", "entropy"):
        y = (y > 0).astype(int)
    elif criterion == "poisson":
        y = rng.poisson(np.exp(signal / 2)).astype(float)
    return X, y, rng.uniform(0.5, 2, n)


def pair(criterion):
    if criterion in ("gini", "entropy"):
        return CARTClassifier, DecisionTreeClassifier
    return CARTRegressor, DecisionTreeRegressor


@pytest.mark.parametrize("limit", [{"max_depth": 4}, {"max_leaf_nodes": 9, "ccp_alpha": 0.004}])
@pytest.mark.parametrize(
    ("criterion", "directions"),
    [
        *((name, [1, -1, 0]) for name in ("gini", "entropy", "squared_error", "poisson")),
        ("absolute_error", [1, -1, 0]),
        ("poisson", None),
    ],
)
def test_the_tree_is_scikit_learns(criterion, directions, limit):
    X, y, w = sample(criterion)
    if criterion == "absolute_error" and sklearn.__version__.startswith("1.6."):
        w = None  # Its weighted median differs from that of later versions.
    options = {"criterion": criterion, "monotonic_cst": directions, "min_samples_leaf": 25, **limit}
    ours, theirs = (kind(**options).fit(X, y, sample_weight=w) for kind in pair(criterion))
    expected = getattr(theirs, "predict_proba", theirs.predict)(X)
    assert ours.get_n_leaves() == theirs.get_n_leaves() > 3
    assert getattr(ours, "predict_proba", ours.predict)(X) == pytest.approx(expected)
    assert ours.feature_importances_ == pytest.approx(theirs.feature_importances_)


def mixed(seed, criterion, n=80):
    rng = np.random.default_rng(seed)
    steps = rng.integers(0, 6, (3, n))
    X = pd.DataFrame(
        {
            "number": steps[0] / 2,
            "date": pd.Timestamp("2020-01-01") + pd.to_timedelta(steps[1], "D"),
            "grade": pd.Categorical.from_codes(steps[2], list("fedcba"), ordered=True),
            "region": rng.choice(list("xyz"), n),
        }
    ).mask(rng.random((n, 4)) < 0.1)
    y = rng.integers(0, 2 if criterion in ("gini", "entropy") else 9, n)
    return X, y, rng.uniform(0.5, 2, n)


def goes_against(tree, feature, values):
    """Try every combination of the columns' values and blanks."""
    known = [np.unique(column[~np.isnan(column)]) for column in values]
    axes = [each if f == feature else np.append(each, np.nan) for f, each in enumerate(known)]
    grid = np.array(np.meshgrid(*axes, indexing="ij"))
    answers = tree.outputs(grid.reshape(len(axes), -1))[:, -1].reshape(grid.shape[1:])
    return bool((np.diff(answers, axis=feature) * tree.monotone[feature] < 0).any())


CRITERIA = st.sampled_from(["gini", "entropy", "squared_error", "absolute_error", "poisson"])
DIRECTIONS = {"number": 1, "date": -1, "grade": 1}


@settings(max_examples=30)
@given(st.integers(0, 2**32), CRITERIA)
def test_every_pruning_is_monotone_and_can_be_saved(seed, criterion):
    X, y, w = mixed(seed, criterion)
    estimator = pair(criterion)[0](criterion=criterion, monotonic_cst=DIRECTIONS)
    tree, rng = estimator.fit(X, y, w).model_, np.random.default_rng(seed)
    columns = encode_for(estimator, X, y).columns
    cut = (tree.collapse(rng.random(tree.n_nodes) < share) for share in (0, 0.1, 0.3))
    for pruned in (*cut, merge_same_answers(tree)):
        saved = from_json(to_json(pruned))
        assert saved.monotone == (1, -1, 1, 0)
        assert np.array_equal(saved.figures.value, pruned.figures.value)
        assert not any(goes_against(saved, feature, columns) for feature in range(3))


def test_an_edit_is_said_to_break_a_constraint_exactly_when_it_does():
    seen = set()
    for seed in range(40):
        X, y, w = mixed(seed, "squared_error")
        estimator = CARTRegressor(monotonic_cst=DIRECTIONS, max_depth=3, min_samples_leaf=8)
        tree, data = estimator.fit(X, y, w).model_, encode_for(estimator, X, y, w)
        node = seed % tree.n_nodes
        rows = editing.rows_at(tree, node, data)
        by_cut = editing.threshold_split(rows, 0, 1.25)
        try:
            split = by_cut if seed % 3 else editing.grouped_split(rows, 2, [[0, 1], [2, 3]])
            edited = editing.split_at(tree, node, split, data)
        except DataError:
            continue
        said = [note.code == "constraint_is_broken" for note in constraint_notes(edited)]
        assert said == [goes_against(edited, feature, data.columns) for feature in range(3)]
        seen.add(any(said))
    assert seen == {True, False}


def test_a_held_node_shows_its_real_rows_and_says_so():
    # x parts rates of 1/4 and 5/8, so neither side may pass 7/16. z then finds 1/2 on the left.
    X = pd.DataFrame({"x": [0] * 8 + [1] * 8, "z": [0, 0, 0, 0, 1, 1, 1, 1] * 2})
    y = [0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 0, 1, 1, 0, 0]
    tree = CARTClassifier(monotonic_cst={"x": 1}).fit(X, y).model_
    tree = from_json(to_json(tree))
    assert tree.figures.value[3:, 1].tolist() == [0, 7 / 16, 3 / 4, 1 / 2]
    assert [node for node in range(7) if is_held(tree, node)] == [4]
    assert (tree.figures.class_rows[4].tolist(), tree.figures.unbounded[4]) == ([2, 2], 0.5)
    assert Cards(tree).card(4).qualifier == "held at 56%"
    assert [Cards(tree).card(node).short_title for node in (3, 4)] == ["0", "0 (held)"]
    assert to_rules(tree).count("held to a bound") == 1
    for positive, words in ((1, "lower chance of “1”"), (0, "higher chance of “0”")):
        [note] = constraint_notes(replace(tree, schema=replace(tree.schema, positive=positive)))
        assert note.values["constraint"].endswith(words)


def test_branches_on_several_threads_keep_their_bounds(monkeypatch):
    X, y, w = sample("squared_error")
    estimator = CARTRegressor(monotonic_cst=[1, -1, 0])
    alone = estimator.fit(X, y, w).predict(X)
    monkeypatch.setattr(branches, "THREADED_CELLS", 30)
    monkeypatch.setattr(branches, "n_threads", lambda: 3)
    assert np.array_equal(estimator.fit(X, y, w).predict(X), alone)


@pytest.mark.parametrize(
    ("directions", "n_classes", "cause"),
    [
        ({"income": 1}, 2, "not a column"),
        ([1, 0], 2, "2 values for 4"),
        ({"number": 2}, 2, "-1, 0 or 1"),
        ({"region": 1}, 2, "no order"),
        ({"number": 1}, 3, "two classes"),
    ],
)
def test_a_constraint_that_means_nothing_is_refused(directions, n_classes, cause):
    X, _, _ = mixed(0, "gini")
    with pytest.raises(DataError, match=cause):
        CARTClassifier(monotonic_cst=directions).fit(X, np.arange(len(X)) % n_classes)


def test_poisson_deviance_refuses_a_negative_count():
    with pytest.raises(DataError, match="below 0"):
        CARTRegressor(criterion="poisson").fit([[0], [1]], [1, -1])


def test_every_subtree_gets_scikit_learns_deviance():
    estimator = CARTRegressor(criterion="poisson", max_depth=4)
    path = alpha_path(estimator.fit(*sample("poisson")).model_)
    X, y, w = sample("poisson", seed=1)
    data, grid = encode_for(estimator, X, y, w), np.array([0, 0.01, 0.05, 9])
    trees = [path.at(alpha) for alpha in grid]
    expected = [mean_poisson_deviance(y, tree.predict(X), sample_weight=w) for tree in trees]
    assert path.scores(data, DEVIANCE, grid) == pytest.approx(expected)
    assert DEVIANCE.of_each(data, trees) == pytest.approx(expected)
