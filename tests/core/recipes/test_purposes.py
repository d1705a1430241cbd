"""The tree for each goal."""

import numpy as np
import pandas as pd
import pytest

from dtree_core import CARTClassifier, DistilledTreeClassifier, default_estimator
from dtree_core.model_selection.experiment import Problem, make_experiment
from dtree_core.project.changing import change_problem
from dtree_core.project.project import Project
from dtree_core.project.tables import Source, load
from dtree_core.recipes.purposes import Purpose, purpose_of, recipe_for, starting_recipe
from dtree_core.recipes.recipe import Recipe, default_recipe
from dtree_core.schema import Task


def table(n_rows=240):
    rng = np.random.default_rng(0)
    x = rng.normal(size=n_rows).round(2)
    noisy = x + rng.normal(size=n_rows)
    targets = {
        "even": np.where(noisy > 0, "a", "b"),
        "rare": np.where(noisy > np.quantile(noisy, 0.88), "a", "b"),
        "many": [f"k{k}" for k in np.arange(n_rows) % 40],
        "number": noisy,
    }
    return pd.DataFrame({"x": x, **targets})


def problem(target):
    return Problem(target, Task.REGRESSION if target == "number" else Task.CLASSIFICATION, ("x",))


def project(target):
    loaded = load(Source("t.csv", table().to_csv(index=False).encode()))
    return Project.start(loaded, problem(target)).with_model()


@pytest.mark.parametrize("n_rows", [40, 240])
@pytest.mark.parametrize("target", ["even", "rare", "many", "number"])
def test_each_purpose_is_read_back_from_its_recipe(target, n_rows):
    experiment = make_experiment(table(n_rows), problem(target))
    assert [purpose_of(recipe_for(each, experiment)) for each in Purpose] == list(Purpose)
    is_ranked = target == "rare" and n_rows == 240
    assert starting_recipe(experiment).algorithm == ("Distilled tree" if is_ranked else "CART")


@pytest.mark.parametrize(
    ("algorithm", "settings"),
    [("Conditional tree", {"alpha": 0.5}), ("CART", {"class_weight": "balanced"}), ("MARS", {})],
)
def test_other_models_claim_no_purpose(algorithm, settings):
    assert purpose_of(Recipe(algorithm, Task.CLASSIFICATION, settings)) is None


def test_right_answers_are_sought_alike_with_a_rare_class():
    even, rare = (make_experiment(table(), problem(target)) for target in ("even", "rare"))
    assert recipe_for(Purpose.ANSWERS, rare) == default_recipe(even, "CART")


def test_a_purpose_sets_the_score_and_undo_takes_both_back():
    start = project("rare").with_score("log_loss")
    chosen = start.train_for(Purpose.ANSWERS)
    assert (chosen.result.recipe.algorithm, chosen.score.key) == ("CART", "accuracy")
    assert (chosen.undo().result, chosen.undo().score.key) == (start.result, "roc_auc")


@pytest.mark.parametrize("purpose", Purpose)
def test_a_purpose_keeps_monotone_columns_or_says_that_it_cannot(purpose):
    start = project("even")
    held = start.train(start.result.recipe.with_settings(monotonic_cst={"x": -1}, max_depth=2))
    chosen = held.train_for(purpose)
    recipe, said = chosen.result.recipe, [note.code for note in chosen.notes]
    assert purpose_of(recipe) is purpose
    if purpose is Purpose.DIFFERENCES:
        assert said == ["constraints_left_behind"]
    else:
        assert (recipe.settings["monotonic_cst"], said) == ({"x": -1}, [])


def test_a_new_target_gets_its_own_start_unless_a_model_was_chosen():
    start = project("even")
    chosen = start.train_for(Purpose.DIFFERENCES)
    after = [
        change_problem(each, each.loaded, problem("rare")).result.recipe for each in (start, chosen)
    ]
    assert [recipe.algorithm for recipe in after] == ["Distilled tree", "Conditional tree"]


def test_the_default_estimator_ranks_a_rare_class_without_identifiers():
    frame = table().assign(id=lambda rows: [f"C{i:04}" for i in rows.index])
    rare, even = (default_estimator(frame[["id", "x"]], frame[y]) for y in ("rare", "even"))
    assert (type(rare), type(even)) == (DistilledTreeClassifier, CARTClassifier)
    assert rare.exclude == even.exclude == ["id"]
