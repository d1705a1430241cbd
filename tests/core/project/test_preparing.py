"""A project's work follows its steps, and its steps follow it to the next file."""

import io

import numpy as np
import pandas as pd
import pytest

from dtree_core.errors import DataError
from dtree_core.prepare_steps import AddColumn, BlankValues, KeepRows, MergeCategories, RenameColumn
from dtree_core.project import carrying
from dtree_core.project.changing import change_problem
from dtree_core.project.file import from_file, to_file
from dtree_core.project.packing import pack
from dtree_core.project.pinning import pin_model
from dtree_core.project.preparing import full_order
from dtree_core.project.problems import with_role
from dtree_core.project.tables import Source
from dtree_core.recipes.steps import Decision, PruneAt, path_to
from dtree_core.reports.methods_text import methods_paragraph
from dtree_core.text.notes import warnings_among
from tests.core.project.projects import (
    changed,
    codes,
    made_target,
    next_month,
    reread,
    shop,
    split_by_hand,
    started,
    stepped,
    trained,
    with_steps,
)

RENAMES = [
    RenameColumn("colour", "Shade"),
    MergeCategories("Shade", ("blue",), "teal"),
    MergeCategories("bought", ("yes",), "buyer"),  # It now sorts before "no".
    RenameColumn("bought", "Sale"),
    RenameColumn("joined", "Since"),
]


def test_renames_and_their_removal_keep_all_the_work():
    project = started()
    project = change_problem(
        project, project.loaded, with_role(project.loaded, project.problem, "group", "joined")
    )
    project = trained(changed(project, positive="yes"), "C5.0", costs=[[0, 3], [1, 0]])
    project = trained(pin_model(project, project.result.recipe), max_depth=3)
    project = stepped(project, split_by_hand(project, "colour"))
    project = stepped(project, PruneAt(path_to(project.result.model, 1)))
    rule = Decision([[0, 5], [1, 0]], "yes", 0.3)
    before = project = project.train(project.result.recipe.with_decision(rule)).with_goal(cutoff=30)
    raw = before.loaded.table.frame
    for n_steps in range(1, len(RENAMES) + 1):
        project = with_steps(project, *RENAMES[:n_steps])
        assert not warnings_among(project.notes)
    problem = project.problem
    assert (problem.target, problem.positive, problem.group) == ("Sale", "buyer", "Since")
    assert (problem.features, project.goal) == (("age", "size", "Shade"), before.goal)
    assert not project.set_aside
    for old, new in (
        (before.result, project.result),
        (before.pins[0].result, project.pins[0].result),
    ):
        expected = np.where(old.model.predict(raw) == "yes", "buyer", "no")
        assert list(new.model.predict(raw)) == list(expected)
    project = with_steps(from_file(to_file(project)))
    assert (project.problem, project.result.recipe) == (before.problem, before.result.recipe)
    assert project.pins[0].result.recipe == before.pins[0].result.recipe


def test_a_new_column_is_ticked_unless_it_gives_the_target_away():
    steps = AddColumn("twice", "2 * age"), AddColumn("sold", "bought = 'yes'")
    assert with_steps(started(), *steps).problem.features[-2:] == ("colour", "twice")


def test_removing_a_made_target_goes_back_to_the_earlier_work_under_its_new_names():
    before = trained(started(), max_depth=2)
    project = made_target(pin_model(before, before.result.recipe), AddColumn("old", "age >= 30"))
    assert (project.problem.target, project.problem.positive) == ("old", "yes")
    assert "age" not in project.problem.features
    project = trained(with_steps(project, *project.loaded.steps, RENAMES[3]), max_depth=5)
    project = with_steps(project, RENAMES[3])
    assert (project.problem.target, project.problem.features) == ("Sale", before.problem.features)
    assert (project.result.recipe, len(project.pins)) == (before.result.recipe, 1)
    assert codes(project) == ["work_brought_back"]
    draft = carrying.with_target(project, carrying.Draft(project.loaded, project.problem), "stars")
    assert draft.applied_to(project).loaded.steps == (RENAMES[3],)


@pytest.mark.parametrize("later", [KeepRows("Shade <> 'red'"), KeepRows("size <> 'tiny'")])
def test_a_step_that_a_later_one_needs_stays(later):
    project = with_steps(started(), RENAMES[0], MergeCategories("size", ("small",), "tiny"), later)
    with pytest.raises(DataError, match="could no longer be followed"):
        with_steps(project, later)


def test_a_reading_that_breaks_a_step_names_it():
    project = with_steps(started(), AddColumn("twice", "2 * stars"))
    with pytest.raises(DataError, match="Add twice"):
        reread(project, {**project.options, "kinds": {"stars": "nominal"}})


def test_an_order_of_merged_categories_is_given_in_the_files_names():
    steps = MergeCategories("size", ("small", "medium"), "lesser"), RenameColumn("size", "Fit")
    project = with_steps(started(options={}), *steps)
    orders = {"size": full_order(project.loaded, "Fit", ["lesser", "large"])}
    column = reread(project, {**project.options, "orders": orders}).experiment.train.schema.features
    assert (column[2].kind, column[2].levels) == ("ordinal", ("lesser", "large"))


def test_next_month_follows_the_steps_that_it_can_and_drops_only_what_no_page_lists():
    steps = (
        KeepRows("colour NOT IN ('blue', 'amber') AND age > 20"),
        BlankValues(("colour",), ("blue",)),
        MergeCategories("colour", ("green", "red", *"wxyz"), "warm"),
        RenameColumn("age", "Age"),
        KeepRows("stars > 1"),
        AddColumn("month", "month(joined)"),
    )
    project = trained(with_steps(started(), *steps))
    assert "(4) rename age to Age;" in methods_paragraph(project.fit, "shop.csv")
    frame = pd.read_csv(io.BytesIO(shop(3, colours=("red", "amber", "pink")).raw))
    new = next_month(
        project, Source("may.csv", frame.drop(columns="stars").to_csv(index=False).encode())
    )
    assert new.problem == project.problem
    assert len(new.loaded.table.frame) == len(
        frame.dropna().query("colour != 'amber' and age > 20")
    )
    assert set(new.loaded.table.frame["colour"]) == {"warm", "pink"}
    warnings = {note.code: note.values for note in warnings_among(new.notes)}
    assert warnings["categories_not_kept"] == {"names": ("green",)}
    assert warnings["step_not_followed"]["step"] == steps[4].title
    assert not any(b"green" in part for part in pack(new).values())
    assert new.loaded.steps[:2] == steps[:2]  # June's file may have "blue" again.


@pytest.mark.parametrize(
    ("step", "meant"),
    [
        (AddColumn("cold", "colour IN ('geren', 'blue')"), "'green'"),
        (KeepRows("age > 20 AND colour <> 'bleu'"), "'blue'"),
        (BlankValues(("colour",), ("gren",)), "'green'"),
        (MergeCategories("colour", ("red", "greeen"), "other"), "'green'"),
        (BlankValues(("age",), ("abc",)), "a number"),
    ],
)
def test_a_plain_slip_is_refused_when_written_and_never_when_followed_again(step, meant):
    project = started()
    with pytest.raises(DataError, match=meant):
        with_steps(project, step)
    stored = from_file(to_file(started(options={"steps": [step]})))
    assert with_steps(stored, step, RenameColumn("age", "Age")).loaded.steps[0] == step
    assert next_month(stored, shop(1)).loaded.steps == (step,)


@pytest.mark.parametrize(
    ("step", "columns", "value", "nearest"),
    [
        (KeepRows("colour <> 'pink'"), ("colour",), "pink", None),
        (KeepRows("colour <> 'greet'"), ("colour",), "greet", "green"),
        (KeepRows("colour IN ('green', 'gren')"), ("colour",), "gren", "green"),
        (KeepRows("stars <> 4"), ("stars",), "4", "3"),
        (KeepRows("joined <> '2019-12-31'"), ("joined",), "2019-12-31", "2020-01-01"),
        (BlankValues(("age", "stars"), ("3",)), ("age",), "3", "18"),
    ],
)
def test_a_value_that_a_later_file_may_have_is_warned_of(step, columns, value, nearest):
    project = with_steps(started(), step)
    (note,) = warnings_among(project.notes)
    assert note.code == "value_in_no_row"
    assert note.values == {"columns": columns, "value": value, "nearest": nearest}
    assert not warnings_among(with_steps(project, step, RenameColumn("spend", "Spend")).notes)


def test_a_new_target_warns_of_a_value_in_no_row():
    step = AddColumn("warm", "colour IN ('red', 'pink')")
    assert "value_in_no_row" in codes(made_target(started(), step))


def test_a_value_that_is_there_or_is_blank_already_gives_no_warning():
    steps = BlankValues(("age", "colour"), ("n/a",)), KeepRows("colour <> 'BLUE' AND stars <> 3")
    steps += AddColumn("old", "age > 40"), KeepRows("old OR old = 'no' AND size >= 'medium'")
    assert not warnings_among(with_steps(started(), *steps).notes)
