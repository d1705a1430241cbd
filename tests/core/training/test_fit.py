"""Dividing the rows, scoring honestly, and catching a model's weaknesses."""

from dataclasses import replace

import numpy as np
import pytest
from msgspec import structs
from sklearn.model_selection import cross_val_score

from dtree_core import C45Classifier, CARTClassifier
from dtree_core.checks import weaknesses
from dtree_core.model_selection.experiment import make_experiment
from dtree_core.model_selection.scores import SCORES
from dtree_core.project.problems import first_problem
from dtree_core.project.tables import Source, load
from dtree_core.recipes.recipe import Recipe, default_recipe
from dtree_core.schema import Task
from dtree_core.training import fitting
from dtree_core.training.fit import CrossValidation
from dtree_core.training.fitting import train
from dtree_core.training.leaderboard import leaderboard
from dtree_ui.examples import EXAMPLES
from tests.core.experiments import example_experiment, experiment_of

ACCURACY = SCORES["accuracy"]
RNG = np.random.default_rng(0)
X, NOISE = RNG.random(400), RNG.random(400)


def test_the_split_is_stratified_seeded_and_drops_blank_targets():
    y = ["a"] * 80 + ["b"] * 20 + ["rare"] + [None] * 3
    experiment = experiment_of(x=range(104), y=y)
    assert (experiment.n_dropped, experiment.test.class_weights().tolist()) == (3, [20, 5, 0])
    assert sorted([*experiment.train_rows, *experiment.test_rows]) == list(range(101))
    assert experiment_of(x=range(104), y=y).test_rows.tolist() == experiment.test_rows.tolist()
    assert experiment_of(x=range(49), y=y[40:89]).test is None


def cart(task=Task.CLASSIFICATION, **settings):
    return Recipe("CART", task, settings)


@pytest.mark.parametrize(
    ("recipe", "estimator"),
    [
        (cart(ccp_alpha="cv"), CARTClassifier(ccp_alpha="cv")),
        (Recipe("C4.5", Task.CLASSIFICATION), C45Classifier()),
    ],
)
def test_cross_validation_refits_everything_in_each_fold(recipe, estimator):
    experiment, frame = example_experiment("titanic"), EXAMPLES["titanic"].load().frame
    rows = frame.iloc[experiment.train_rows]
    expected = cross_val_score(
        estimator, rows.drop(columns="Outcome"), rows["Outcome"], cv=experiment.folds
    )
    cv = train(recipe, experiment).cv
    assert cv.fold_scores["accuracy"] == pytest.approx(expected)
    assert not cv.optimistic


def test_a_large_table_is_not_nested_and_says_so(monkeypatch):
    monkeypatch.setattr(fitting, "MOST_CELLS_TO_NEST", 0)
    experiment, frame = example_experiment("titanic"), EXAMPLES["titanic"].load().frame
    rows, cv = frame.iloc[experiment.train_rows], train(cart(ccp_alpha="cv"), experiment).cv
    X, y = rows.drop(columns="Outcome"), rows["Outcome"]
    chosen = CARTClassifier(ccp_alpha=CARTClassifier(ccp_alpha="cv").fit(X, y).ccp_alpha_)
    assert cv.optimistic
    assert cv.fold_scores["accuracy"] == pytest.approx(
        cross_val_score(chosen, X, y, cv=experiment.folds)
    )


@pytest.mark.parametrize(
    "file",
    [
        "real-files/telco-churn.csv",
        "real-files/bank-additional.csv",
        "reference/data/german_credit.csv",
    ],
)
def test_the_default_tree_has_3_to_20_leaves(shared, file):
    loaded = load(Source(file, (shared / file).read_bytes()))
    for seed in range(3):
        experiment = make_experiment(
            loaded.table.frame, structs.replace(first_problem(loaded), seed=seed)
        )
        assert 3 <= train(default_recipe(experiment), experiment).model.size <= 20


def test_of_two_equally_rare_classes_the_warning_names_the_one_that_decide_takes():
    train = experiment_of(x=np.arange(40), y=["a"] * 32 + ["b"] * 4 + ["c"] * 4).train
    assert weaknesses.rare_class(train) == ("c", 0.1)


def test_a_column_that_solves_one_small_fold_by_luck_is_no_leak():
    loaded = load(Source("iris.csv", EXAMPLES["iris"].path.read_bytes()))
    for seed in range(5):
        experiment = make_experiment(
            loaded.table.frame, structs.replace(first_problem(loaded), seed=seed)
        )
        assert weaknesses.leaks(experiment) == []


def test_weaknesses_are_found_where_they_are_and_only_there():
    sound = experiment_of(x=X, y=X + NOISE > 1)
    assert (weaknesses.rare_class(sound.train), weaknesses.leaks(sound)) == (None, [])
    assert weaknesses.rare_class(experiment_of(x=X, y=X + NOISE > 1.6).train)[0] == "True"
    assert [
        leak.column
        for leak in weaknesses.leaks(experiment_of(x=X, bill=(NOISE > 0.5) * 9, y=NOISE > 0.5))
    ] == ["bill"]
    assert weaknesses.outliers(experiment_of(Task.REGRESSION, x=X, y=NOISE).train) is None
    assert weaknesses.outliers(experiment_of(Task.REGRESSION, x=X, y=NOISE + 50 * (X > 0.98)).train)


def test_the_leaderboard_names_the_smallest_model_within_one_standard_error():
    experiment = experiment_of(x=X, noise=NOISE, y=(X > 0.5) ^ (RNG.random(400) < 0.1))

    def scored(leaves, *folds):
        fit = train(cart(max_leaf_nodes=leaves), experiment)
        return replace(fit, cv=CrossValidation({"accuracy": np.array(folds)}) if folds else None)

    # The best has 0.85 ± 0.05.
    fits = [
        scored(2, 0.7, 0.7),
        scored(4, 0.81, 0.81),
        scored(9, 0.8, 0.9),
        scored(6, 0.75, 0.75),
        scored(3),
    ]
    board = leaderboard(fits, ACCURACY)
    assert board.index.tolist() == [2, 1, 3, 0, 4]
    assert board["trade_off"].tolist() == [True, True, False, True, False]
    assert board["simplest"].tolist() == [False, True, False, False, False]


def test_test_rows_choose_nothing():
    experiment = experiment_of(Task.REGRESSION, x=X, y=X + NOISE)
    spoilt = (X + NOISE) * np.where(np.isin(np.arange(400), experiment.test_rows), -7, 1)
    one, other = (
        train(cart(Task.REGRESSION, ccp_alpha="1se"), s)
        for s in (experiment, experiment_of(Task.REGRESSION, x=X, y=spoilt))
    )
    assert one.model.figures.value.tolist() == other.model.figures.value.tolist()
