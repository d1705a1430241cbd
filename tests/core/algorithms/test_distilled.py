"""The distilled tree: its searches against slow twins, and what the finished tree promises."""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import d2_tweedie_score, roc_auc_score
from sklearn.utils._openmp_helpers import _openmp_effective_n_threads

import dtree_core as dt
from dtree_core.algorithms import distilled
from dtree_core.algorithms.distilled import black_box, divisions, ranking, student
from dtree_core.algorithms.distilled.bins import BLANK_BIN
from dtree_core.data.encoding import encode_dataset
from dtree_core.errors import Cancelled
from dtree_core.model_selection.experiment import Problem, make_experiment
from dtree_core.recipes.recipe import default_recipe
from dtree_core.schema import Task
from dtree_core.training.fitting import train
from dtree_core.work import Monitor
from tests.strategies import tables


def additive(n_rows, seed=0):
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.normal(size=(n_rows, 5)), columns=list("abcde"))
    return X, X[list("abcd")].sum(axis=1) > random.logistic(size=n_rows)


def random_examples(seed, n_rows=60):
    random = np.random.default_rng(seed)
    codes = random.choice([0, 1, 2, 3, BLANK_BIN], (3, n_rows)).astype(np.uint8)
    targets, weights = random.normal(size=(n_rows, 1)), 1 + random.random(n_rows)
    y = random.integers(2, size=n_rows - 10)
    return student.Examples(codes, np.array([False, True, False]), targets, weights, y, 1)


def squares(examples, parts):
    return sum(
        np.cov(examples.targets[rows, 0], aweights=examples.weights[rows], bias=True)
        * examples.weights[rows].sum()
        for rows in parts
    )


@pytest.mark.parametrize("seed", range(8))
def test_a_division_is_the_best_of_all(seed):
    examples, bins, errors = random_examples(seed), np.array([0, 1, 2, 3, BLANK_BIN]), []
    for feature, chosen in product(range(3), product([True, False], repeat=5)):
        is_cut = np.count_nonzero(np.diff(chosen[:4])) <= 1
        if len(set(chosen)) == 2 and (is_cut or examples.nominal[feature]):
            left = np.isin(examples.codes[feature], bins[list(chosen)])
            errors.append(squares(examples, [left, ~left]))
    totals = divisions.bin_totals(examples.codes, np.arange(60), examples.amounts)
    found = divisions.best_division(totals, examples.nominal, 1, divisions.fall_in_squares, 1)
    assert found.merit == pytest.approx(squares(examples, [np.arange(60)]) - min(errors))


@pytest.mark.parametrize("seed", range(8))
def test_refitting_never_adds_error_and_cutting_back_leaves_the_least(seed):
    def prunings(node):
        if not node.children or examples.why_unsplittable(node.rows):
            return [[node.rows]]
        return [[node.rows], *(a + b for a, b in product(*map(prunings, node.children)))]

    def error():
        return squares(examples, [leaf.rows for leaf in root.leaves()])

    examples, root = random_examples(seed), student.Node(np.arange(60))
    student._grow(root, examples, 8)
    greedy = error()
    student._refit_splits(root, examples)
    assert error() <= greedy + 1e-9
    least = min(squares(examples, parts) for parts in prunings(root) if len(parts) <= 4)
    student._cut_back(root, examples, 4)
    assert error() == pytest.approx(least)


@pytest.mark.parametrize("seed", range(4))
def test_the_last_pass_raises_the_auc_that_real_rates_have_by_the_teacher(seed):
    def auc(top):
        rates = np.empty(200)
        for leaf in top.leaves():
            real = examples.y[leaf.rows[leaf.rows < len(examples.y)]]
            rates[leaf.rows] = (real.sum() + examples.y.mean()) / (len(real) + 1)
        weights = np.append(chances, 1 - chances)
        return roc_auc_score(np.arange(400) < 200, np.tile(rates, 2), sample_weight=weights)

    examples = random_examples(seed, 200)
    chances = 1 / (1 + np.exp(-examples.targets[:, 0]))
    root = student.fit_student(examples, 8)
    before = auc(root)
    ranking.rank_better(root, examples, np.ones(200), chances, 8)
    assert auc(root) > before and len(root.leaves()) <= 8


@settings(max_examples=20)
@given(tables(classes=st.sampled_from([2, 3])))
def test_the_tree_divides_real_rows_as_the_student_did_and_counts_only_those(table):
    X, y, _ = table
    roots, convert = [], distilled.real_splits
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            distilled,
            "real_splits",
            lambda root, *rest, **options: roots.append(root) or convert(root, *rest, **options),
        )
        fitted = dt.DistilledTreeClassifier(max_leaf_nodes=5).fit(X, y)
    leaves, tree = fitted.apply(X), fitted.model_
    own = {tuple(leaf.rows[leaf.rows < len(y)]) for leaf in roots[0].leaves()}
    assert own == {tuple(np.flatnonzero(leaves == leaf)) for leaf in set(leaves)}
    assert tree.n_leaves == len(own) <= 5
    counts = pd.crosstab(leaves, y).to_numpy()
    assert np.array_equal(tree.figures.class_rows[tree.is_leaf], counts)
    smoothed = (counts + counts.sum(axis=0) / len(y)) / (counts.sum(axis=1, keepdims=True) + 1)
    assert tree.figures.value[tree.is_leaf] == pytest.approx(smoothed)


def test_it_ranks_a_sum_of_effects_better_than_cart_of_the_same_size():
    (X, y), (new, truth) = additive(500), additive(5000, seed=1)
    own, plain = (
        roc_auc_score(truth, each.fit(X, y).predict_proba(new)[:, 1])
        for each in (dt.DistilledTreeClassifier(), dt.CARTClassifier(max_leaf_nodes=20))
    )
    assert own > plain + 0.02


def test_a_split_names_only_the_categories_that_real_rows_have_at_its_node():
    random = np.random.default_rng(0)
    rate = random.uniform(0, 12, 600)
    X = pd.DataFrame({"rate": rate, "grade": [f"g{each:.0f}" for each in rate]})
    y = 3 * rate + 4 * (rate.round() % 2) + random.normal(size=600)
    fitted = dt.DistilledTreeRegressor().fit(X, y)
    tree, n_checked = fitted.model_, 0
    codes, nodes = X["grade"].map(tree.schema.features[1].codes), fitted.apply(X) * 0
    for node in np.flatnonzero(~tree.is_leaf):
        split, rows = tree.split(node), nodes == node
        if split.levels is None:
            branches = (rate[rows] > split.cuts[0]).astype(int)
        else:
            assert set(split.levels) == set(codes[rows])
            branches = codes[rows].map(dict(zip(split.levels, split.branch_of, strict=True)))
            n_checked += node > 0
        nodes[rows] = np.flatnonzero(tree.parent == node)[branches]
    assert n_checked


@pytest.mark.filterwarnings("error")
def test_many_classes_on_few_rows_are_boosted_without_a_warning():
    x = np.arange(30)[:, None]
    assert dt.DistilledTreeClassifier().fit(x, x[:, 0] * 2 // 3).model_.n_leaves > 1


def test_a_step_needs_two_leaves():
    x = np.arange(200.0)[:, None]
    tree = dt.DistilledTreeRegressor().fit(x, 7.0 * (x[:, 0] > 120)).model_
    assert (tree.split(0).cuts, tree.node_answers[1:].tolist()) == ((120.5,), [0, 7])


def test_a_sample_keeps_a_rare_class_whole_and_weighs_the_rest_up(monkeypatch):
    monkeypatch.setattr(black_box, "MOST_ROWS", 100)
    data = encode_dataset(
        pd.DataFrame({"x": range(1000)}), pd.Series([1] * 20 + [0] * 980), Task.CLASSIFICATION
    )
    sample = black_box.sample_of(data, np.random.default_rng(0))
    assert np.bincount(sample.y).tolist() == [80, 20]
    assert sample.class_weights() == pytest.approx([98, 2])
    counted = replace(data.take(np.array([0, 30])), weights=np.array([3.0, 5.0]))
    assert black_box.sample_of(counted, np.random.default_rng(0)).y.tolist() == [1] * 3 + [0] * 5


def test_with_too_many_classes_to_boost_it_is_carts_tree():
    x = np.arange(124)[:, None]
    own, cart = (
        dt.to_rules(kind(max_leaf_nodes=20).fit(x, x[:, 0] // 4))
        for kind in (dt.DistilledTreeClassifier, dt.CARTClassifier)
    )
    assert own == cart


def test_threads_change_nothing_and_boosting_starts_none(monkeypatch):
    X, y = additive(120)
    experiment = make_experiment(X.assign(y=y), Problem("y", Task.CLASSIFICATION, tuple(X)))
    monkeypatch.setattr(type(experiment.train), "is_large", True)
    fit, seen, outputs = HistGradientBoostingClassifier.fit, set(), []
    monkeypatch.setenv("OMP_NUM_THREADS", "4")
    monkeypatch.setattr(
        HistGradientBoostingClassifier,
        "fit",
        lambda *given: seen.add(_openmp_effective_n_threads()) or fit(*given),
    )
    for threads in ("1", "3"):
        monkeypatch.setenv("DTREE_THREADS", threads)
        trained = train(default_recipe(experiment, "Distilled tree"), experiment)
        outputs.append(np.vstack(trained.held_outputs))
    assert np.array_equal(*outputs) and seen == {1}


def test_boosting_stops_after_the_round_in_which_it_is_cancelled(monkeypatch):
    monitor, fit, boosters = Monitor(), HistGradientBoostingClassifier.fit, []
    monitor.pause = lambda: boosters and boosters[0].n_iter_ == 3 and monitor.cancel()
    monkeypatch.setattr(
        HistGradientBoostingClassifier,
        "fit",
        lambda *given: boosters.append(given[0]) or fit(*given),
    )
    with monitor.watching(), pytest.raises(Cancelled):
        dt.DistilledTreeClassifier().fit(*additive(100))
    assert [booster.n_iter_ for booster in boosters] == [3]


def claims(n_rows, seed):
    """About one row in fifteen has a claim. Return the rows, and each one's true yearly rate."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(n_rows, 5)).round(1), columns=list("abcde"))
    rate = 0.1 * np.exp(0.8 * (frame["a"] < -1.2) + 0.3 * frame["b"] + 0.15 * frame["c"])
    years = random.uniform(0.05, 1, n_rows)
    return frame.assign(years=years, claims=random.poisson(rate * years)), rate


def tree_of_rates(frame):
    problem = Problem("claims", Task.REGRESSION, tuple("abcde"), 0, exposure="years")
    data = make_experiment(frame, problem).train.for_growing()
    return distilled.grow_distilled(data, 20, np.random.default_rng(0))


def test_rates_of_rare_events_are_nearer_the_truth_than_one_overall_rate():
    fresh, rate = claims(5000, 99)
    trees = [tree_of_rates(claims(4000, seed)[0]) for seed in range(4)]
    assert all(tree.node_answers.min() > 0 for tree in trees)
    assert np.mean([d2_tweedie_score(rate, tree.predict(fresh), power=1) for tree in trees]) > 0


def test_the_unit_of_the_exposure_changes_no_split():
    frame = claims(2000, 0)[0]
    yearly, daily = (tree_of_rates(frame.assign(years=frame["years"] * k)) for k in (1, 365))
    assert yearly.n_leaves > 1
    assert yearly.predict(frame) == pytest.approx(365 * daily.predict(frame))
