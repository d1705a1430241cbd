"""A leaf's name follows the leaf through a project's actions, and never another."""

import io

import numpy as np
import pandas as pd
import pytest

from dtree_core.errors import DataError
from dtree_core.models.leaf_names import suggested_name
from dtree_core.models.saved import exported_json, from_json
from dtree_core.prepare_steps import MergeCategories, RenameColumn
from dtree_core.project.carrying import Draft, draft_of_other_file
from dtree_core.project.carrying import with_steps as draft_with_steps
from dtree_core.project.file import from_file, to_file
from dtree_core.project.naming import name_leaf
from dtree_core.project.packing import pack
from dtree_core.project.pinning import pin_model
from dtree_core.project.problems import first_problem
from dtree_core.project.project import Project
from dtree_core.project.refreshing import add_rows, read_later_file, replace_rows
from dtree_core.project.tables import Source, load
from dtree_core.recipes.recipe import default_recipe
from dtree_core.recipes.steps import Prune

NAME = "New, on monthly contracts"
NEW_MONTHLY = pd.DataFrame({"tenure": [1], "contract": ["monthly"]})
YEARLY = pd.DataFrame({"tenure": [1], "contract": ["yearly"]})


def customers(last=30, name="a.csv", copies=6):
    """Those on monthly contracts leave, up to a tenure of `last`."""
    frame = pd.DataFrame(
        {"tenure": np.tile(np.arange(1, 41), 2 * copies), "contract": "monthly"}
    ).sort_values("tenure", kind="stable", ignore_index=True)
    frame.loc[1::2, "contract"] = "yearly"
    leaves = (frame["tenure"] <= last) & (frame["contract"] == "monthly")
    frame["left"] = np.where(leaves, "yes", "no")
    return Source(name, frame.to_csv(index=False).encode())


def named(project, name=NAME, row=NEW_MONTHLY):
    return name_leaf(project, int(project.fit.model.apply(row)[0]), name)


def name_for(project, row=NEW_MONTHLY):
    tree = project.fit.model
    return tree.leaf_names.get(tree.apply(row)[0])


@pytest.fixture(scope="module")
def plain():
    loaded = load(customers())
    return Project.start(loaded, first_problem(loaded, "left")).with_model()


def test_naming_trains_nothing_and_is_one_step(plain):
    project = named(plain)
    assert list(project.fit.model.leaf_names.values()) == [NAME] == [name_for(project)]
    assert (project.result, project.position) == (plain.result, 1)
    assert project.fit.unnamed is plain.fit
    assert project.fit.model.unnamed is plain.fit.model
    assert named(project, " ").fit is plain.fit


def test_a_name_is_one_short_line_of_one_leaf(plain):
    assert name_for(named(plain, " a\n\x00b ")) == "a b"
    with pytest.raises(DataError, match="60 characters"):
        named(plain, "x" * 61)
    with pytest.raises(DataError, match="Another leaf"):
        named(named(plain), row=YEARLY)
    with pytest.raises(DataError, match="no leaf"):
        name_leaf(plain, int(plain.fit.model.figures.id[0]), "Root")


def test_a_suggestion_states_the_conditions(plain):
    tree = plain.fit.model
    assert (
        suggested_name(tree, tree.find(tree.apply(NEW_MONTHLY)[0])) == "monthly, tenure up to 30.5"
    )


def test_a_name_survives_a_pruning_only_with_its_leaf_and_comes_back_with_undo(plain):
    project = named(named(plain), "Tied in", YEARLY)
    pruned = project.train(project.fit.recipe.then(Prune("depth", 1)))
    assert (name_for(pruned), name_for(pruned, YEARLY)) == (None, "Tied in")
    assert not pruned.result.model.names
    assert (name_for(pruned.undo()), name_for(pruned.undo(), YEARLY)) == (NAME, "Tied in")


@pytest.mark.parametrize("is_reopened", [False, True])
def test_undo_takes_back_a_name_and_keeps_what_was_chosen_since(plain, is_reopened):
    project = named(named(named(plain), "Other"), "")
    project = from_file(to_file(project)) if is_reopened else project
    project = pin_model(project, plain.fit.recipe).with_score("roc_auc")
    for name in ("Other", NAME, None):
        project = project.undo()
        assert (name_for(project), len(project.pins), project.score.key) == (name, 1, "roc_auc")
        assert not project.notes
    assert name_for(project.redo()) == NAME


def test_names_follow_a_renamed_column_and_category(plain):
    steps = MergeCategories("contract", ("monthly",), "rolling"), RenameColumn("tenure", "months")
    project = named(plain)
    renamed = draft_with_steps(project, Draft(project.loaded, project.problem), steps)
    renamed = renamed.applied_to(project)
    assert name_for(renamed) == NAME
    assert name_for(named(renamed, "Fresh").undo().undo()) == NAME


@pytest.mark.parametrize(
    ("name", "last", "is_kept"),
    [
        (NAME, 32, True),
        (NAME, 12, False),
        ("Up to 30 months", 28, True),
        ("Up to 30 months", 32, False),
    ],
)
def test_a_name_follows_a_moved_threshold_only_while_it_is_true(plain, name, last, is_kept):
    project, later = named(plain, name), customers(last, "b.csv")
    replaced = replace_rows(project, read_later_file(project, later, {}))
    uploaded = draft_of_other_file(project, later, {}).applied_to(project)
    for new in (replaced, uploaded):
        assert name_for(new) == (name if is_kept else None)
        assert len(new.fit.model.leaf_names) == is_kept


def test_a_name_survives_added_rows(plain):
    project = named(plain)
    later = read_later_file(project, customers(name="b.csv", copies=2), {})
    assert name_for(add_rows(project, later, with_repeats=True)) == NAME


def test_names_are_kept_in_the_project_file_and_the_saved_model(plain):
    project = named(plain)
    assert name_for(from_file(to_file(project))) == NAME
    model = from_json(exported_json(project.fit.model))
    assert model.leaf_names == project.fit.model.leaf_names
    opened = name_leaf(plain.open_model(model, "m.json"), *model.leaf_names, "Other")
    assert list(from_file(to_file(opened)).opened.leaf_names.values()) == ["Other"]
    assert opened.undo().opened is model


@pytest.mark.parametrize("row", [NEW_MONTHLY, YEARLY])
def test_a_name_takes_no_category_of_its_table_into_the_next_project(row):
    frame = pd.read_csv(io.BytesIO(customers().raw))
    frame.loc[1::4, "contract"] = "only in the first"
    loaded = load(Source("first.csv", frame.to_csv(index=False).encode()))
    first = named(Project.start(loaded, first_problem(loaded, "left")).with_model(), row=row)
    later = draft_of_other_file(first, customers(name="b.csv"), {}).applied_to(first)
    assert (b"only in the first" in pack(first)["project.json"]) == (row is YEARLY)
    assert not any(b"only in the first" in part for part in pack(later).values())
    assert name_for(later, row) == NAME


def test_training_says_which_names_are_gone_and_they_come_back_with_their_leaves(plain):
    def lost(project):
        return [n.values["names"] for n in project.notes if n.code == "leaf_names_not_kept"]

    project, recipe = named(named(plain), "Tied in", YEARLY), plain.fit.recipe
    stump = project.train(recipe.with_settings(max_depth=1))
    assert lost(stump) == [(NAME,)]
    rules = project.train(default_recipe(project.experiment, "MARS"))
    assert sorted(*lost(rules)) == [NAME, "Tied in"]
    for other in (stump, rules):
        back = other.train(recipe)
        assert (name_for(back), name_for(back, YEARLY), lost(back)) == (NAME, "Tied in", [])
