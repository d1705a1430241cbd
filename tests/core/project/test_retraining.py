"""A change of table or problem keeps what it can, and says what it could not."""

import pytest

from dtree_core.errors import DataError
from dtree_core.project.changing import change_problem
from dtree_core.project.pinning import pin_model, rename_pin
from dtree_core.project.problems import with_target
from dtree_core.project.project import MOST_UNDOS
from dtree_core.recipes.recipe import default_recipe
from dtree_core.recipes.steps import Prune
from dtree_core.schema import Task
from tests.core.project.projects import (
    changed,
    codes,
    next_month,
    shop,
    split_by_hand,
    started,
    stepped,
    trained,
)


def pinned(project, name=None):
    project = pin_model(project, project.result.recipe)
    return rename_pin(project, project.pins[-1].name, name) if name else project


def edited(column):
    project = trained(started(), steps=(Prune("depth", 2),))
    return stepped(project, split_by_hand(project, column))


def retargeted(project, name):
    return change_problem(
        project, project.loaded, with_target(project.loaded, project.problem, name)
    )


def test_a_split_by_hand_follows_its_category_to_another_code():
    before = pinned(edited("colour"), "Mine")
    after = next_month(before, shop(5, colours=("amber", "red", "green", "blue")))
    tree = after.result.model
    split, levels = tree.split(0), tree.schema.features[tree.split(0).feature].levels
    assert [levels[c] for c, b in zip(split.levels, split.branch_of, strict=True) if not b] == [
        "blue"
    ]
    assert after.result.recipe == before.result.recipe
    assert ([pin.name for pin in after.pins], codes(after)) == (
        ["Mine"],
        ["settings_carried_over", "retrained"],
    )


def test_an_edit_on_a_column_that_is_dropped_is_lost_alone():
    after = changed(edited("colour"), features=("age", "size"))
    assert after.result.recipe.steps == (Prune("depth", 2),)
    assert codes(after) == ["step_not_kept", "retrained"]
    assert after.undo().result.recipe.is_edited


def test_a_numeric_target_loses_only_what_needs_classes():
    project = pinned(trained(started(), "ID3"))
    project = trained(project, steps=(Prune("depth", 2),), criterion="entropy", min_samples_leaf=9)
    after = retargeted(project, "spend")
    assert codes(after) == ["model_not_kept", "setting_not_kept", "step_not_kept", "retrained"]
    recipe = after.result.recipe
    assert (recipe.task, recipe.steps, after.pins) == (Task.REGRESSION, (), ())
    assert recipe.settings == {"min_samples_leaf": 9}


def test_costs_last_as_long_as_their_classes():
    project = trained(started(), "C5.0", costs=[[0, 3], [1, 0]])
    assert changed(project, seed=1).result.recipe.settings == {"costs": [[0, 3], [1, 0]]}
    after = retargeted(project, "size")
    assert (after.result.recipe.settings, codes(after)[0]) == ({}, "setting_not_kept")


def test_a_default_follows_the_table():
    before = started().with_model()
    after = next_month(before, shop(2, 30))
    assert after.result.recipe == default_recipe(after.experiment)
    assert after.result.recipe != before.result.recipe


def test_pins_that_become_one_model_become_one_pin():
    project = pinned(trained(pinned(edited("colour")), steps=(Prune("depth", 2),)))
    after = changed(project, features=("age", "size"))
    assert len(after.pins) == 1
    assert "pin_now_repeated" in codes(after)


def test_a_pin_is_renamed_only_if_the_user_did_not_name_it():
    project = edited("colour")
    own = f"{project.result.title}, for Monday"
    for name, expected in ((None, "CART, Gini, pruned to depth 2"), (own, own)):
        assert changed(pinned(project, name), features=("age",)).pins[0].name == expected


def test_other_columns_start_afresh():
    after = next_month(changed(pinned(edited("size")), test_share=0.0), shop(4, age="years"))
    assert (after.result, after.pins, after.problem.test_share) == (None, (), 0.25)
    assert codes(after) == ["columns_missing"]


def test_an_algorithms_last_recipe_takes_the_new_seed():
    project = changed(trained(trained(started(), "ID3", max_depth=2)), seed=7)
    recipe = project.last_recipe("ID3")
    assert (recipe.settings, recipe.seed) == ({"max_depth": 2}, 7)


def test_history_is_bounded():
    project = started()
    for seed in range(1, MOST_UNDOS + 3):
        project = changed(project, seed=seed)
    assert len(project.history) == MOST_UNDOS + 1


@pytest.mark.parametrize(
    "change",
    [{"seed": -1}, {"test_share": 0.9}, {"features": ("age", "age")}, {"features": ("bought",)}],
)
def test_a_problem_out_of_bounds_is_refused(change):
    with pytest.raises(DataError):
        changed(started(), **change)


def test_a_score_of_the_other_task_is_refused():
    with pytest.raises(DataError, match="score"):
        started().with_score("rmse")
