"""What greed costs, and each sentence in the case in which it is the true one."""

from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import cross_val_score

import dtree_core as dt
from dtree_core.model_selection.experiment import Problem, make_experiment
from dtree_core.models.search_notes import search_note
from dtree_core.project.file import from_file, to_file
from dtree_core.project.problems import first_problem
from dtree_core.project.tables import Source, load
from dtree_core.recipes.recipe import Recipe, default_recipe
from dtree_core.recipes.steps import Prune
from dtree_core.schema import Task
from dtree_core.training.optimality_gap import compare_with_optimal, greedy_and_optimal_recipes
from tests.core.project.projects import started, stepped, trained

rng = np.random.default_rng(0)
X = pd.DataFrame(rng.integers(0, 4, (240, 3)), columns=list("abc"))
#: `c` tells a little by itself, and so leads a greedy tree astray.
ASTRAY = np.where(rng.random(240) < 0.2, X["c"] > 1, (X["a"] > 1) ^ (X["b"] > 1))
CHANCE = rng.random(240) < 0.5


def gap_of(y, algorithm="CART", **settings):
    experiment = make_experiment(
        X.assign(y=y), Problem("y", Task.CLASSIFICATION, tuple(X), test_share=0)
    )
    return compare_with_optimal(
        *greedy_and_optimal_recipes(Recipe(algorithm, experiment.task, settings), experiment),
        experiment,
    ), experiment


def codes(gap, depth):
    return [note.code for note in gap.notes(depth)]


def test_its_scores_are_those_of_the_estimators_and_a_real_gain_is_called_one():
    gap, experiment = gap_of(ASTRAY, min_samples_leaf=3)
    for own, kind in ((gap.greedy, dt.CARTClassifier), (gap.optimal, dt.OptimalTreeClassifier)):
        estimator = kind(max_depth=2, min_samples_leaf=3)
        held = cross_val_score(estimator, X, ASTRAY, cv=experiment.folds).mean()
        scores = estimator.fit(X, ASTRAY).score(X, ASTRAY), held
        assert own.table.loc[2, ["train_score", "cv_score"]].tolist() == pytest.approx(scores)
    assert codes(gap, 2) == ["optimal_fits_better", "optimality_gap_in_cv"]
    assert gap.notes(2)[1].values["optimal"] > gap.notes(2)[1].values["greedy"]
    assert gap.notes(2)[1].values["is_clear"]


def test_the_greedy_tree_can_be_optimal():
    assert codes(gap_of(X["a"] > 1)[0], 3) == ["greedy_is_optimal"]


def test_a_search_that_was_cut_short_does_not_clear_greed():
    gap, _ = gap_of(ASTRAY, "Optimal tree", max_work=1)
    assert codes(gap, 3)[0] == "no_better_tree_found"


@pytest.mark.parametrize(
    ("leads", "code"),
    [
        ([0, 0, 0, 0, 0], "optimal_ties_in_cv"),
        ([0.02, -0.02, 0, 0, 0], "optimal_ties_in_cv"),
        ([0.02, -0.03, 0, 0, 0], "optimality_gap_in_cv"),
        ([-0.05, -0.04, -0.05, -0.06, -0.05], "optimal_only_overfits"),
    ],
)
def test_a_gain_is_called_overfitting_only_where_cross_validation_shows_a_loss(
    leads, code, monkeypatch
):
    gap, _ = gap_of(CHANCE)
    depth = (gap.optimal.table - gap.greedy.table)["train_score"].idxmax()

    def fold_scores(curve, score):
        return np.full((5, 4), 0.5) + (curve is gap.optimal.curve) * np.array(leads)[:, None]

    monkeypatch.setattr(type(gap.optimal.curve), "fold_scores", fold_scores)
    assert codes(gap, depth) == ["optimal_fits_better", code]


def test_a_greedy_tree_whose_grouping_the_search_did_not_try_is_said_to_fit_better(shared):
    loaded = load(Source("soybean", (shared / "reference/data/soybean.csv").read_bytes()))
    experiment = loaded.experiment(first_problem(loaded))
    greedy, optimal = greedy_and_optimal_recipes(
        Recipe("CART", experiment.task, {"criterion": "entropy", "min_samples_leaf": 5}), experiment
    )
    with patch("dtree_core.training.optimality_gap.DEPTHS", (3,)):
        gap = compare_with_optimal(greedy, optimal, experiment)
        said, proof = gap.notes(3)[0], search_note(gap.optimal.tree(3))
    assert said.code == "greedy_fits_better"
    assert [round(said.values[each], 3) for each in ("greedy", "optimal")] == [0.624, 0.597]
    assert proof.values["ungrouped"]


def test_both_trees_take_the_class_weights_and_leaf_size_of_the_recipe():
    gap, experiment = gap_of(ASTRAY, "Optimal tree", class_weight="balanced", min_samples_leaf=30)
    assert gap.score.key == "balanced_accuracy"
    for each in (gap.greedy, gap.optimal):
        assert each.recipe.setting("class_weight") and each.tree(4).figures.n_rows.min() >= 30
    assert not greedy_and_optimal_recipes(default_recipe(experiment), experiment)[0].chooses_size


def test_a_project_keeps_the_proof_until_a_pruning_cuts_the_tree_or_holds_rows_out():
    project = trained(started(), "Optimal tree", max_depth=2)
    assert search_note(from_file(to_file(project)).result.model).code == "proven_best"
    for step in (Prune("cost_complexity", 0.5), Prune("reduced_error", False, "accuracy")):
        assert search_note(stepped(project, step).result.model) is None
