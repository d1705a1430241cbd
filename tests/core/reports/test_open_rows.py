"""Which of a table's own rows are open, under filters and added files."""

import numpy as np
import pandas as pd
import pytest

from dtree_core.models.saved import exported_json, from_json
from dtree_core.prepare_steps import AddColumn, BlankValues, KeepRows
from dtree_core.project.checking import check_project
from dtree_core.project.tables import Source
from dtree_core.reports.account import table_source
from dtree_core.scoring.batch import score_file
from dtree_core.scoring.open_rows import RowSource, open_rows
from tests.core.project.projects import added, made_target, with_steps
from tests.core.reports.plans import project_of


def loans(seed=0, n_rows=120):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "id": np.arange(1, n_rows + 1),
            "income": rng.normal(50, 10, n_rows).round(3),
            "months": rng.integers(1, 60, n_rows),
            "region": rng.choice(["North", "South"], n_rows),
            "y": rng.choice(["Paid", "Lost", "Open"], n_rows),
        }
    )


def with_blanks(frame):
    return frame.replace({"y": {"Open": None}})


def csv(frame):
    return Source("later.csv", frame.to_csv(index=False).encode())


def open_in(project):
    rows = open_rows(project.with_model().fit.model, table_source(project))
    return rows.positions.tolist(), {note.code: note.values for note in rows.notes}


@pytest.mark.parametrize("has_id", [True, False])
@pytest.mark.parametrize("is_filtered", [True, False])
def test_an_open_row_leaves_the_list_when_an_added_file_gives_it_again(has_id, is_filtered):
    first = loans() if has_id else loans().drop(columns="id")
    waiting = np.flatnonzero(first["y"] == "Open")
    later = first.iloc[waiting[:20]].assign(y=["Paid", "Lost", "Paid", "Open"] * 5, note="new")
    later["months"] += has_id
    if is_filtered:
        project = with_steps(project_of(first), KeepRows("y <> 'Open'"))
    else:
        project, later = project_of(with_blanks(first)), with_blanks(later)
    positions, said = open_in(added(project, csv(later), with_repeats=True))
    assert positions == [*waiting[20:], *range(123, 140, 4)]
    assert said["open_rows_superseded"] == {"n_rows": 20}


def test_ids_that_each_file_hands_out_afresh_take_no_row_off_the_list():
    first, later = with_blanks(loans()), with_blanks(loans(1))
    positions, _ = open_in(added(project_of(first), csv(later)))
    assert positions == np.flatnonzero(pd.concat([first, later])["y"].isna()).tolist()


def test_an_older_file_takes_no_row_off_the_list():
    first = with_blanks(loans()).assign(on=pd.date_range("2024-01-01", periods=120))
    older = first.assign(y=["Paid", "Lost"] * 60, on=first["on"] - pd.Timedelta(days=365))
    positions, _ = open_in(added(project_of(first, time="on"), csv(older)))
    assert positions == np.flatnonzero(first["y"].isna()).tolist()


def test_only_the_part_of_a_filter_that_tests_the_outcome_opens_rows():
    project = with_steps(project_of(loans()), KeepRows("y <> 'Open' AND region = 'North'"))
    positions, said = open_in(project)
    assert positions == np.flatnonzero(loans()["y"] == "Open").tolist()
    assert said["filtered_rows_are_open"] == {
        "n_rows": len(positions),
        "column": "y",
        "examples": ("Open",),
        "n_values": 1,
    }


@pytest.mark.parametrize("formula", [None, "y = 'Lost'", "if(y = 'Lost', 'bad', 'good')"])
def test_rows_that_a_filter_sets_aside_are_open_only_if_they_say_so_or_are_blanked(formula):
    states = ["Paid", "Lost", "Late (31-120 days)", "IN_PROGRESS", "Withdrawn", "Inactive"]
    project = project_of(loans().assign(y=states * 20))
    project = made_target(project, AddColumn("bad", formula)) if formula else project
    steps = (*project.loaded.steps, KeepRows("y IN ('Paid', 'Lost')"))
    positions, said = open_in(with_steps(project, *steps))
    assert positions == [row for row in range(120) if row % 6 in (2, 3)]
    assert said["filtered_rows_are_known"]["examples"] == ("Withdrawn", "Inactive")
    positions, _ = open_in(with_steps(project, BlankValues(("y",), ("Inactive",)), *steps))
    assert positions == [row for row in range(120) if row % 6 in (2, 3, 5)]


def test_a_limit_on_the_number_that_a_class_is_made_from_opens_no_row():
    project = made_target(project_of(loans()), AddColumn("rich", "income > 50"))
    assert open_in(with_steps(project, *project.loaded.steps, KeepRows("income < 60")))[0] == []


@pytest.mark.parametrize("formula", [None, "y = 'Lost'"])
def test_an_unfinished_state_that_training_never_had_is_open_and_not_scored(formula):
    project = project_of(loans().replace({"y": {"Open": "Late"}}))
    project = made_target(project, AddColumn("bad", formula)) if formula else project
    model, later = project.with_model().fit.model, loans(1, 4)
    raw = csv(later.assign(y=["Paid", "Current", "Late", "Lost"])).raw
    for each in (model, from_json(exported_json(model))):
        scored = score_file(each, raw, {})
        assert scored.batch.is_scored.tolist() == [True, False, True, True]
        assert open_rows(each, RowSource.of_file("a", scored, each)).positions.tolist() == [1]


@pytest.mark.parametrize("state", ["Open", None])
def test_a_file_of_open_rows_still_shows_a_changed_unit(state):
    table = loans(0, 400)
    table["y"] = table["y"].where(table["y"] == "Open", np.where(table["income"] > 50, "A", "B"))
    project = with_steps(project_of(table), KeepRows("y <> 'Open'")).with_model()
    later = loans(1).assign(y=state, id=lambda f: f["id"] + 400, income=lambda f: f["income"] * 12)
    check = check_project(project, score_file(project.fit.model, csv(later).raw, {}), "later")
    assert (check.headline.code, check.n_rows) == ("no_outcomes_yet", 120)
    assert len(check.shifts) == 1
