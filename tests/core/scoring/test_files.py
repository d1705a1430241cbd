"""Predicting a file, and writing tables that a spreadsheet opens safely."""

import io
from dataclasses import replace

import pandas as pd
import pytest

from dtree_core import CARTClassifier, CARTRegressor, DataError, read_table
from dtree_core.io.write import with_columns
from dtree_core.io.write.spreadsheet import to_csv
from dtree_core.model_selection.experiment import Problem
from dtree_core.models.saved import exported_json, from_json, to_json
from dtree_core.prepare_steps import AddColumn, KeepRows
from dtree_core.project.tables import Source, load
from dtree_core.schema import Task
from dtree_core.scoring.batch import predict_batch, score_file
from dtree_core.text.notes import warnings_among
from tests.core.io.read.reader import noted

TRAINING = """pay;job;start;left
1,5;cdi;25/01/2024;no
2,5;cdi;26/01/2024;no
1,5;cdd;25/01/2024;yes
9,5;cdd;27/03/2024;yes
"""


def predicted(text, columns=("pay", "job", "start")):
    frame = read_table(io.BytesIO(TRAINING.encode())).frame
    model = CARTClassifier().fit(frame[list(columns)], frame["left"]).model_
    rows = read_table(io.BytesIO(text.encode()), like=model)
    return rows, predict_batch(model, rows)


def test_a_file_keeps_its_rows_and_columns_and_is_scored():
    text = (
        "ref;left;Job;start;pay\n007;yes; CDD;;1,50\n008;yes;cdi;01/02/2024;n.c.?\n009;;stage;;3\n"
    )
    rows, batch = predicted(text)
    written = with_columns(text.encode(), {}, batch.added).write().decode().splitlines()
    assert all(
        line.startswith(given + ";") for line, given in zip(written, text.splitlines(), strict=True)
    )
    assert written[1].endswith(";yes;0,0;1,0;Leaf 1: job is cdd")
    notes = noted(rows.reading_notes)
    assert notes["column_matched"] == {"name": "Job", "trained_name": "job"}
    assert notes["levels_matched"]["examples"] == ((" CDD", "cdd"),)
    assert notes["non_numbers_blanked"]["n_cells"] == 1
    assert noted(batch.warnings) == {
        "unseen_categories": {"column": "job", "n_rows": 1, "examples": ("stage",)}
    }
    assert (batch.scored[0].y == batch.scored[1].answers).tolist() == [True, False]


def test_an_ambiguous_date_is_read_as_in_training():
    rows, _ = predicted("start,other\n01/02/2024,x\n", ["start"])
    assert rows.frame["start"][0] == pd.Timestamp("2024-02-01")


def as_read(training, new, column="x"):
    """The values of a new file, and the reader's warnings, for a regression of y on x."""
    frame = read_table(io.BytesIO(training.encode())).frame
    model = from_json(to_json(CARTRegressor().fit(frame[["x"]], frame["y"]).model_))
    rows = read_table(io.BytesIO(new.encode() if isinstance(new, str) else new), like=model)
    return rows.frame[column].tolist(), warnings_among(rows.reading_notes)


COMMA, POINT = "x;y\n1,5;1,5\n2500;3\n", "x,y\n1.5,1.5\n2500,3\n"


@pytest.mark.parametrize("column", ["x", "y"])
@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize(
    ("training", "text", "value"),
    [(COMMA, "2.500", 2500), (COMMA, "2,500", 2.5), (POINT, "2.500", 2.5), (POINT, "2,500", 2500)],
)
def test_an_ambiguous_number_is_read_as_in_training(training, text, value, separator, column):
    new = "x|y\n" + "7|7\n" * 300 + f'"{text}"|"{text}"\n'
    values, warnings = as_read(training, new.replace("|", separator), column)
    assert values[-1] == value
    assert bool(warnings) != ((training, text, separator) == (POINT, "2.500", ","))


def test_what_a_new_file_proves_comes_before_training():
    assert as_read(COMMA, "x,z\n2.500,a\n1.5,b\n")[0] == [2.5, 1.5]
    assert as_read(COMMA, "x,z\n2.500,1.5\n")[0] == [2.5]
    assert as_read(POINT, "x;z\n2,500;1,5\n")[0] == [2.5]


@pytest.mark.parametrize("write", [pd.DataFrame.to_excel, pd.DataFrame.to_parquet])
def test_true_numbers_are_never_ambiguous(write):
    write(pd.DataFrame({"x": [2.125, 3.375], "z": ["a", "b"]}), file := io.BytesIO(), index=False)
    assert as_read(COMMA, file.getvalue()) == ([2.125, 3.375], [])


@pytest.mark.parametrize(
    ("trained_on", "new", "month"),
    [
        ("25/01/2024", "x,z\n03/04/2024,a\n", 4),
        ("01/25/2024", "x;z\n03/04/2024;a\n", 3),
        ("01/25/2024", "x,z\n03.04.2024,a\n", 3),
        ("01/25/2024", "x,z\n03/04/2024,25/04/2024\n", 4),
        ("2024-01-25", "x;z\n03/04/2024;a\n", 4),
        ("2024-01-25", "x,z\n03/04/2024,a\n", 3),
    ],
)
def test_the_order_of_day_and_month_is_the_files_then_trainings(trained_on, new, month):
    (date,), warnings = as_read(f"x,y\n{trained_on},1\n{trained_on},2\n", new)
    assert (date.month, len(warnings)) == (month, 1)


def test_missing_columns_are_named():
    with pytest.raises(DataError, match=r"lacks 'job', which.*has 'pay' and 'other'"):
        predicted("pay,other\n1,1\n")


def test_formulas_stay_text_and_negative_numbers_stay_numbers():
    texts = ["=1+1", "+33 x", "-2+A3", "@home", "\t=A1", "-5", "-1 234,50 €", "plain", None]
    table = pd.DataFrame({"=name": texts, "number": -1.5, "level": pd.Categorical(["-a"] * 9)})
    back = pd.read_csv(io.BytesIO(to_csv(table)), keep_default_na=False)
    assert back["'=name"].tolist() == [f"'{text}" for text in texts[:5]] + [*texts[5:8], ""]
    assert (back["number"][0], back["level"][0]) == (-1.5, "'-a")


LOANS = b"status,debt,income,n\n" + b"paid,1,10,1\nlost,8,10,3\nopen,9,10,1\n" * 4
STEPS = (
    KeepRows("status <> 'open'"),
    AddColumn("bad", "status = 'lost'"),
    AddColumn("ratio", "debt / income"),
    AddColumn("weight", "2 * n"),
)


@pytest.fixture
def loans():
    problem = Problem("bad", Task.CLASSIFICATION, ("ratio",), weight="weight")
    train = load(Source("loans.csv", LOANS), {"steps": STEPS}).experiment(problem).train
    tree = CARTClassifier().fit(pd.DataFrame({"ratio": train.columns[0]}), train.y).model_
    return from_json(exported_json(replace(tree, schema=train.schema)))


def test_every_row_is_answered_and_those_outside_the_filter_are_marked_and_not_scored(loans):
    raw = b"id,Income,debt,status,n\n007,10,2,Paid,1\n008,10,9,open,1\n009,10,1,LOST,4\n"
    result = score_file(loans, raw, {})
    assert result.batch.added["prediction"].tolist() == ["no", "yes", "no"]
    assert result.batch.added["meets filter"].tolist() == ["yes", "no", "yes"]
    outcomes, predictions = result.batch.scored
    assert (outcomes.y.tolist(), outcomes.weights.tolist()) == ([0, 1], [2, 8])
    assert predictions.answers.tolist() == [0, 0]
    assert noted(result.warnings)["rows_outside_filter"]["n_rows"] == 1
    assert result.first_rows["id"].tolist() == ["007", "008", "009"]
    assert result.download.write().splitlines()[2].startswith(b"008,10,9,open,1,yes,")


def test_only_the_raw_columns_behind_the_splits_are_needed(loans):
    result = score_file(loans, b"debt,income\n9,10\n", {})
    assert (result.batch.scored, result.warnings) == (None, [])
    assert "meets filter" not in result.batch.added
    frame = read_table(io.BytesIO(b"who,debt,income\nAnn,9,10\n"), like=loans).frame
    assert frame.to_dict("list") == {"who": ["Ann"], "debt": [9], "income": [10]}
    with pytest.raises(DataError, match="lacks 'income',"):
        read_table(io.BytesIO(b"debt,ratio\n9,0.9\n"), like=loans)
    with pytest.raises(TypeError, match="fit it first"):
        read_table(io.BytesIO(LOANS), like=CARTClassifier())
