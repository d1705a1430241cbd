"""Later files whose rows, categories or outcomes are not what they seem."""

import numpy as np
import pandas as pd
import pytest

from dtree_core.prepare_steps import AddColumn
from dtree_core.scoring.batch import score_file
from dtree_core.scoring.open_rows import RowSource, open_rows
from tests.core.scoring.later_files import checked, codes, customers, project_of, raw_of

TABLE, LATER = customers(4000, 0), customers(3000, 1)
IS_BAD = "status IN ('Default', 'Late')"


def with_status(frame):
    bad = np.where(np.arange(len(frame)) % 2, "Default", "Late")
    return frame.drop(columns="left").assign(status=np.where(frame["left"] == "yes", bad, "Paid"))


def loans_project(formula, table=TABLE):
    return project_of(with_status(table), "bad", steps=(AddColumn("bad", formula),))


def scored(project, frame):
    return score_file(project.fit.model, raw_of(frame), {})


def test_an_extract_with_older_ages_is_not_new_but_next_months_row_of_each_customer_is():
    book = TABLE.assign(loan_id=np.arange(4000))
    project, worse = project_of(book), customers(400, 2, flipped=0.3)
    aged = book.assign(age=book["age"] + 1)
    check = checked(project, pd.concat([aged, worse.assign(loan_id=4000 + np.arange(400))]))
    assert (check.n_learnt, check.n_tested, check.n_rows) == (3000, 1000, 400)
    assert check.verdict == "worse"

    stayers = aged[aged["left"] == "no"]
    next_month = stayers.assign(left=np.where(stayers.index % 40, "no", "yes"))
    assert checked(project, next_month).n_rows == len(stayers)


def test_files_sorted_by_outcome_with_ids_from_one_share_no_row():
    first, second = (
        frame.sort_values("left").assign(loan_id=np.arange(4000))
        for frame in (TABLE, customers(4000, 3))
    )
    assert checked(project_of(first), second).n_rows == 4000


def test_a_new_status_is_not_taken_for_a_repaid_loan():
    project, later = loans_project(IS_BAD), with_status(LATER)
    assert checked(project, later).verdict == "holds"
    is_new = (later["status"] == "Default") & (later.index % 3 == 0)
    later["status"] = later["status"].mask(is_new, "Charged off")
    result = scored(project, later)
    assert result.batch.is_scored.tolist() == (~is_new).tolist()
    (warning,) = result.warnings
    assert warning.values == {
        "column": "status",
        "n_rows": is_new.sum(),
        "examples": ("Charged off",),
        "n_values": 1,
    }
    check = checked(project, later)
    assert (check.verdict, codes(check.details)) == ("unknown", ["outcomes_left_out"])
    assert check.details[0].values["share"] == pytest.approx(is_new.mean())


def test_a_new_category_behind_a_formula_in_use_is_named():
    def without_plan(frame):
        return frame.drop(columns="plan").assign(tier=frame["plan"])

    steps = (AddColumn("is basic", "tier = 'basic'"),)
    project = project_of(without_plan(TABLE), steps=steps, features=("pay", "calls", "is basic"))
    later = without_plan(LATER)
    assert not scored(project, later).warnings
    (warning,) = scored(project, later.replace({"tier": {"basic": "B"}})).warnings
    assert (warning.code, warning.values["examples"]) == ("new_categories_in_formula", ("B",))
    assert warning.values["n_rows"] == np.sum(later["tier"] == "basic")


def test_a_blank_is_an_open_outcome_under_if_unless_training_had_blanks():
    formula, later = "if(status = 'Paid', 'good', 'bad')", with_status(LATER)
    later["status"] = later["status"].mask(later.index < 1000)
    project = loans_project(formula)
    model, result = project.fit.model, scored(project, later)
    assert result.batch.is_scored.tolist() == (later.index >= 1000).tolist()
    assert len(open_rows(model, RowSource.of_file("later", result, model))) == 1000

    table = with_status(TABLE).replace({"status": {"Late": None}})
    project = project_of(table, "bad", steps=(AddColumn("bad", formula),))
    assert scored(project, later.replace({"status": {"Late": None}})).batch.is_scored.all()


def test_the_check_names_the_column_that_the_outcome_comes_from():
    headline = checked(loans_project(IS_BAD), LATER.rename(columns={"left": "bad"})).headline
    assert (headline.code, headline.values["lacking"]) == ("outcomes_lack_source", ("status",))


def test_a_column_in_use_that_is_blank_throughout_is_named():
    project = project_of(TABLE)
    (warning,) = scored(project, LATER.assign(pay=None)).warnings
    assert (warning.code, warning.values) == ("used_column_is_blank", {"column": "pay"})
    assert not scored(project, LATER.assign(pay=None)[:3]).warnings


def test_counts_are_checked_as_the_rows_that_they_stand_for():
    def rows_of(frame):
        return frame.assign(pay=frame["pay"] > 22, calls=frame["calls"] > 2).drop(columns="age")

    def counts_of(frame):
        return rows_of(frame).value_counts().rename("n").reset_index()

    project = project_of(counts_of(TABLE), weight="n", counts=True, divides_counts=True)
    worse = customers(3000, 1, flipped=0.2)
    counted, written_out = checked(project, counts_of(worse)), checked(project, rows_of(worse))
    assert (counted.verdict, counted.n_rows) == ("worse", 3000)
    assert counted.interval == pytest.approx(written_out.interval)
    both = (counted.then * 1000 + counted.now * 3000) / 4000
    half = 1.96 * np.sqrt(both * (1 - both) * (1 / 1000 + 1 / 3000))
    assert np.ptp(counted.interval) == pytest.approx(2 * half, abs=0.002)
    assert counted.by_group("plan").n_rows.sum() == 3000
    assert checked(project, counts_of(TABLE)).headline.code == "no_rows_to_check"
