"""The optimal tree, against a search of every tree and against ConTree's frozen errors."""

import json
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import dtree_core as dt
from dtree_core.estimators.base import encode_for, fit_model
from dtree_core.models.editing import grow_at, prune_at
from dtree_core.models.search_notes import search_note
from dtree_core.models.tree import Stop
from dtree_core.work import Monitor
from tests.core.algorithms.optimal_twin import errors_and_leaves, least_errors_and_leaves
from tests.references import filled_indicators, reference_table

Optimal = dt.OptimalTreeClassifier
XOR = pd.DataFrame({"a": [0, 0, 1, 1] * 3, "b": [0, 1, 0, 1] * 3}), np.array([0, 1, 1, 0] * 3)


def random_column(rng, n_rows, most_levels):
    codes = rng.integers(0, rng.choice([2, 5, 500]), n_rows)
    column = [
        pd.Series(codes / 10),
        pd.Series(codes / 10),
        pd.Series(pd.Timestamp("2024-01-01") + pd.to_timedelta(codes, "h")),
        pd.Series(pd.Categorical.from_codes(codes % 5, list("edcba"), ordered=True)),
        pd.Series(rng.choice(list("abcdefg"[: rng.integers(2, most_levels + 1)]), n_rows)),
    ][rng.integers(5)]
    return column.mask(rng.random(n_rows) < rng.choice([0, 0, 0.2]))


def random_table(seed, most_rows, most_levels=3):
    """X, y, and weights in tenths, of which a few may be 0."""
    rng = np.random.default_rng(seed)
    n_rows = rng.integers(most_rows // 3, most_rows)
    X = pd.DataFrame({f"c{i}": random_column(rng, n_rows, most_levels) for i in range(3)})
    y = rng.permutation(n_rows) % rng.integers(2, 5)
    tenths = [np.full(n_rows, 10), rng.integers(1, 4, n_rows) * 10, rng.integers(0, 6, n_rows)]
    return X, y, tenths[seed % 3]


def noisy_table(n_rows, n_columns=5):
    """Its best first split is on a column that matters little."""
    rng = np.random.default_rng(0)
    X = rng.random((n_rows, n_columns))
    y = (X[:, 0] > 0.5) ^ (X[:, 1] > 0.5) ^ (X[:, 2] > 0.5)
    return X, np.where(rng.random(n_rows) < 0.2, X[:, 3] > 0.5, y) * 1


@pytest.mark.parametrize("min_leaf", [1, 2, 4])
@pytest.mark.parametrize(("depth", "most_rows"), [(1, 40), (2, 90), (3, 30), (4, 16)])
def test_it_has_the_errors_and_leaves_of_a_search_of_every_tree(depth, most_rows, min_leaf):
    for seed in range(24):
        X, y, tenths = random_table(100 * min_leaf + seed, most_rows)
        fitted = Optimal(max_depth=depth, min_samples_leaf=min_leaf).fit(X, y, tenths / 10)
        best = least_errors_and_leaves(X, y, tenths.tolist(), depth, min_leaf)
        assert errors_and_leaves(fitted, X, y, tenths.tolist()) == best, seed
        assert fitted.is_optimal_ and fitted.get_depth() <= depth
        assert fitted.model_.figures.n_rows.min() >= min(min_leaf, np.count_nonzero(tenths))


@pytest.mark.slow
def test_rows_that_join_a_side_can_lower_its_errors_under_a_minimum_leaf_size():
    """Long runs of few rows each make the usual bound, that a side only gets worse, false."""
    for seed in range(60):
        rng = np.random.default_rng(seed)
        n_rows, depth, min_leaf = (140, 2, 25) if seed % 2 else (40, 3, 5)
        X = pd.DataFrame({"x": np.arange(n_rows), "z": rng.integers(0, 3, n_rows)})
        y, ones = np.cumsum(rng.random(n_rows) < 1 / min_leaf) % 3, [1] * n_rows
        fitted = Optimal(max_depth=depth, min_samples_leaf=min_leaf).fit(X, y)
        best = least_errors_and_leaves(X, y, ones, depth, min_leaf)
        assert errors_and_leaves(fitted, X, y, ones) == best, seed


@pytest.mark.slow
def test_with_many_levels_it_beats_or_equals_both_single_levels_and_cart():
    leads = set()
    for seed in range(40):
        X, y, tenths = random_table(seed, 60, most_levels=7)
        X["many"], weights = np.random.default_rng(seed).choice(list("abcdef"), len(y)), tenths / 10
        optimal, greedy = (
            errors_and_leaves(kind(max_depth=2).fit(X, y, weights), X, y, tenths.tolist())
            for kind in (Optimal, dt.CARTClassifier)
        )
        singly = least_errors_and_leaves(X, y, tenths.tolist(), 2)
        assert optimal <= min(greedy, singly), seed
        leads.add(greedy < singly)
    assert leads == {True, False}


@pytest.mark.parametrize("class_weight", ["balanced", {0: 0.3, 1: 2}])
def test_class_weights_multiply_the_rows_weights(class_weight):
    for seed in range(0, 30, 3):
        X, y, _ = random_table(seed, 60)
        if class_weight == "balanced":
            weights = [Fraction(1, int(np.sum(y == k))) for k in y]
        else:
            weights = [Fraction(str(class_weight.get(k, 1))) for k in y]
        fitted = Optimal(max_depth=2, class_weight=class_weight).fit(X, y)
        assert errors_and_leaves(fitted, X, y, weights) == least_errors_and_leaves(X, y, weights, 2)


def test_rounding_never_buys_a_leaf():
    X, y = [[0], [1], [1], [1]], [0, 0, 1, 1]
    assert Optimal().fit(X, y, [1, 0.3, 0.1, 0.2]).get_n_leaves() == 1
    assert Optimal().fit(X, y, [1, 0.3, 0.1, 0.200001]).get_n_leaves() == 2


def test_the_order_of_the_rows_changes_nothing():
    for seed in range(2, 30, 3):
        X, y, tenths = random_table(seed, 90)
        one, other = (Optimal().fit(X[::s], y[::s], tenths[::s] / 7).model_ for s in (1, -1))
        assert all(map(np.array_equal, one.routes, other.routes)), seed


def test_it_has_contrees_errors(shared):
    frozen = json.loads((shared / "reference/expected/optimal_contree.json").read_text("utf-8"))
    assert len(frozen["tables"]) == 10
    for name, expected in frozen["tables"].items():
        raw, y = reference_table(shared, name)
        X = filled_indicators(raw)
        for depth in (2, 3):
            fitted = Optimal(max_depth=depth).fit(X, y)
            assert np.sum(fitted.predict(X) != y) == expected[f"errors_depth_{depth}"], name
            assert fitted.is_optimal_


@pytest.mark.parametrize("min_leaf", [1, 300])
def test_a_search_cut_short_is_never_worse_than_cart_and_says_so(min_leaf):
    X, y = noisy_table(6000)
    limits = {"max_depth": 3, "min_samples_leaf": min_leaf}
    greedy = dt.CARTClassifier(**limits).fit(X, y).score(X, y)
    fits = [Optimal(**limits, max_work=work).fit(X, y) for work in (1, 300, 5000)]
    assert not any(fitted.is_optimal_ for fitted in fits)
    assert all(fitted.model_.figures.n_rows.min() >= min_leaf for fitted in fits)
    scores = [fitted.score(X, y) for fitted in fits]
    assert min(scores) == scores[0] == greedy < 0.7 and scores[-1] > 0.85


def test_the_budget_gives_one_tree_at_any_thread_count(monkeypatch):
    X, y = noisy_table(25_000)
    rules = set()
    for threads in "12":
        monkeypatch.setenv("DTREE_THREADS", threads)
        rules.add(dt.to_rules(Optimal(max_work=10_000).fit(X, y)))
    assert len(rules) == 1


def test_progress_is_the_share_of_the_budget_spent():
    monitor = Monitor()
    with monitor.watching():
        Optimal(max_work=2000).fit(*noisy_table(2000))
    assert monitor.fraction == 1 and monitor.message


def test_a_large_depth_finds_the_smallest_perfect_tree():
    fitted = Optimal(max_depth=20).fit(*XOR)
    assert (fitted.get_n_leaves(), fitted.score(*XOR), fitted.is_optimal_) == (4, 1, True)
    assert Optimal(max_depth=0).fit(*XOR).model_.figures.stop.tolist() == [Stop.MAX_DEPTH]
    assert Optimal(max_depth=1).fit(*XOR).model_.figures.stop.tolist() == [Stop.NO_BETTER_BRANCH]


def test_a_split_is_written_as_cart_writes_it():
    days = pd.to_datetime(["2024-01-01", "2024-01-02", "2024-01-09", "2024-01-20", "2024-01-21"])
    for values in (
        [0.1, 0.2, 0.4, 0.5, 0.6],
        [9, None, 1, 2, 3],
        [None, None, 1, 2, 3],
        days,
        ["d", None, "a", "b", "a"],
        [None, None, "a", "b", "a"],
    ):
        X, y = pd.DataFrame({"x": values}), [0, 0, 1, 1, 1]
        optimal, greedy = (kind().fit(X, y).model_ for kind in (Optimal, dt.CARTClassifier))
        assert optimal.n_leaves == 2 and optimal.split(0) == greedy.split(0)


def test_the_depth_curve_searches_again_at_each_depth():
    X, y = noisy_table(150)
    curve = dt.depth_curve(Optimal(), X, y, cv=2)
    refits = [Optimal(max_depth=depth).fit(X, y).score(X, y) for depth in (1, 2, 3)]
    assert curve["max_depth"].tolist() == [1, 2, 3]
    assert curve["train_score"].tolist() == pytest.approx(refits)


def test_the_proof_is_saved_and_lasts_only_while_the_tree_is_as_it_was_found(tmp_path):
    def reloaded(model):
        dt.save_model(model, tmp_path / "model.json")
        return dt.load_model(tmp_path / "model.json")

    proven, found = Optimal().fit(*XOR).model_, Optimal(max_work=1).fit(*noisy_table(500)).model_
    for tree, code in ((proven, "proven_best"), (found, "best_found")):
        assert search_note(tree).code == code
        assert search_note(reloaded(tree)) == search_note(tree)
    data = encode_for(Optimal(), *XOR)
    for changed in (
        prune_at(proven, 1),
        grow_at(proven, 1, lambda rows: fit_model(Optimal(), rows), data),
        dt.with_decision(proven, positive=1, cutoff=0.2),
        dt.with_decision(proven, costs=[[0, 5], [1, 0]]),
    ):
        assert search_note(changed) is None
        assert search_note(reloaded(changed)) is None


def test_the_proof_names_its_limits():
    X, y = XOR
    plain = search_note(Optimal().fit(X, y).model_)
    assert plain.code == "proven_best"
    assert [plain.values[k] for k in ("weighted", "min_leaf", "ungrouped")] == [False, 1, []]
    towns = X.assign(town=list("abcde" * 3)[:12])
    limited = search_note(Optimal(min_samples_leaf=2).fit(towns, y, [2] + [1] * 11).model_)
    assert [limited.values[k] for k in ("weighted", "min_leaf", "ungrouped")] == [True, 2, ["town"]]
