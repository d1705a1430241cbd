"""Exported code on a table as the user holds it: its own headers, date forms and column types."""

import csv
import io
import warnings
from datetime import time
from itertools import takewhile

import duckdb
import pandas as pd
import pytest

import dtree_core as dt
from dtree_core.codegen.sql import sql_with_notes
from dtree_core.codegen.sql.names import unused_name
from dtree_core.codegen.sql.notes import categories_stored_alike
from dtree_core.models.saved import from_json, to_json
from tests.core.codegen.test_agreement import run_python, run_sql


def row_numbering(frame):
    """A model that answers each row with its position, so that any misreading shows."""
    model = dt.CARTClassifier().fit(frame, range(len(frame))).model_
    assert model.predict(frame).tolist() == list(range(len(frame)))
    return from_json(to_json(model))


def read(text, **options):
    return dt.read_table(io.BytesIO(text.encode()), separator=";", header_line=1, **options).frame


def at_instants(instants, day_first, tick="2us"):
    """A model that tells each instant from those around it, and from a blank."""
    tick = pd.Timedelta(tick)
    days = sorted({pd.Timestamp(each) + k * tick for each in instants for k in (-1, 0, 1)})
    frame = pd.DataFrame({"day": [*days, pd.NaT]})
    frame.attrs["dtree_readings"] = {"day": {"day_first": day_first}}
    return row_numbering(frame), {day: k for k, day in enumerate(days)} | {None: len(days)}


DATES = {
    "13/09/2023": "2023-09-13",
    " 1/2/2024 ": "2024-02-01",
    "01-02-24": "2024-02-01",
    "31.12.69": "1969-12-31",
    "29.02.2000 7h05": "2000-02-29 07:05",
    "03/04/2024, 12:30 AM": "2024-04-03 00:30",
    "03/04/2024 1:30:15,25 pm +02": "2024-04-03 11:30:15.25",
    "2024/3/4": "2024-03-04",
    "2024-03-04T23:30:00.000007-05:30": "2024-03-05 05:00:00.000007",
    "2024-03-04 10:00Z": "2024-03-04 10:00",
    "2024-03-04 10:00:00+0100": "2024-03-04 09:00",
    "mar. 1er FÉVR. 2022": "2022-02-01",
    "5-Aug-21 14:00": "2021-08-05 14:00",
    "Friday, March 1st, 2024": "2024-03-01",
    "45000,5": "2023-03-15 12:00",
    **dict.fromkeys(
        ["29/02/2023", "13/13/2023", "1/2", "soon", "2024", "1/2/2024 25:00", "9" * 30]
    ),
}


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    ("day_first", "dates"),
    [(True, DATES), (False, {"1/2/2024": "2024-01-02", "2 Jan 24": "2024-01-02", "13/1/24": None})],
)
def test_dates_as_people_write_them(day_first, dates):
    model, answer_at = at_instants(filter(None, dates.values()), day_first)
    rows = pd.DataFrame({"day": list(dates)})
    expected = [answer_at[meant and pd.Timestamp(meant)] for meant in dates.values()]
    assert model.predict(rows).tolist() == expected
    assert run_python(model, rows) == expected


def test_the_python_warns_of_text_that_it_cannot_read_but_not_of_a_blank():
    model = row_numbering(read("day;k\n13/09/2023;a\n01/10/2023;a\nN/A;a\n")[["day"]])
    with warnings.catch_warnings(action="error"):
        rows = pd.DataFrame({"day": ["13/09/2023", "01/10/2023", "N/A", "", None]})
        assert run_python(model, rows) == [0, 1, 2, 2, 2]
    with pytest.warns(UserWarning, match="'31/09/2023' cannot be read"):
        assert run_python(model, pd.DataFrame({"day": ["31/09/2023"]})) == [2]


def test_a_time_with_a_zone(database):
    dialect, connection = database
    model, answer_at = at_instants(["2024-03-04 09:00"], None, tick="2ms")
    rows = pd.DataFrame({"day": ["2024-03-04 10:00:00+01:00", "2024-03-04 04:00:00-05:00"]})
    if dialect != "sqlite":
        connection.execute("SET TimeZone = 'Asia/Kolkata'")
    assert run_sql(database, model, rows, {"day": "TIMESTAMPTZ"}) == [1, 1]
    with pytest.warns(UserWarning, match="UTC"):
        assert run_python(model, rows.map(pd.Timestamp)) == [1, 1]
    assert answer_at[pd.Timestamp("2024-03-04 09:00")] == 1


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_digits_with_a_space_that_groups_no_thousands_are_a_blank():
    model = dt.CARTClassifier().fit(pd.DataFrame({"x": [1, 2, 3, 500, 600]}), list("AAABB")).model_
    rows = pd.DataFrame({"x": ["10 20", "550"]})
    assert model.predict(rows).tolist() == run_python(model, rows) == ["A", "B"]


@pytest.mark.parametrize(
    ("header", "name"),
    [
        ("k;Montant ", "Montant"),
        ("k; Net  pay", "Net pay"),
        ("a;a", "a (2)"),
        ("a ;a", "a (2)"),
        ("a;a ", "a (2)"),
        ("k;", "column 2"),
    ],
)
@pytest.mark.parametrize("cells", [["1,5", "2,5"], ["13/09/2023", "01/10/2023"], ["u", "v"]])
def test_a_header_that_the_reader_changed(header, name, cells):
    text = f"{header}\n7;{cells[0]}\n7;{cells[1]}\n"
    frame = read(text)
    model, as_written = row_numbering(frame[[name]]), pd.read_csv(io.StringIO(text), sep=";")
    for rows in (as_written, as_written.set_axis(frame.columns, axis=1)):
        assert run_python(model, rows) == [0, 1]
    said = sql_with_notes(model, "sqlite", "data", "prediction")[1]
    assert [note.values["column"] for note in said if note.code == "header_was_changed"] == [name]


def test_a_padded_header_beside_its_tidied_twin():
    text = "a ;a\n1;2\n2;1\n"
    model, rows = row_numbering(read(text)[["a"]]), csv.DictReader(io.StringIO(text), delimiter=";")
    rows = pd.DataFrame(rows)
    assert run_python(model, rows) == [0, 1]


def test_enum_and_boolean_columns(postgresql):
    postgresql.execute("CREATE TYPE mood AS ENUM ('glad', 'sad')")
    for stored_as, trained, held in [
        ("mood", ["angry", "glad", "sad"], ["glad", "sad"]),
        ("BOOLEAN", ["maybe", "no", "yes"], [False, True]),
    ]:
        model, rows = row_numbering(pd.DataFrame({"x": trained})), pd.DataFrame({"x": held})
        assert run_sql(("postgresql", postgresql), model, rows, {"x": stored_as}) == [1, 2]


@pytest.mark.parametrize("stored_as", ["DOUBLE PRECISION", "DECIMAL(6, 2)", "REAL"])
def test_categories_that_the_database_holds_as_numbers(database, stored_as):
    model = row_numbering(pd.DataFrame({"x": ["00", "01", "2.00", "2.50", "10", "-0.10", None]}))
    rows = pd.DataFrame({"x": [0, 1, 2, 2.5, 10, -0.1, None]})
    assert run_sql(database, model, rows, {"x": stored_as}) == list(range(7))
    assert "--" not in dt.to_sql(model, database[0])


def test_categories_that_are_32_bit_floats(database):
    rows = pd.DataFrame({"x": [0.1, 0.2, 0.5]})
    model = row_numbering(rows.astype("float32").astype("category"))
    assert run_sql(database, model, rows, {"x": "REAL"}) == [0, 1, 2]


def test_python_warns_of_a_code_that_has_become_a_number():
    model = row_numbering(pd.DataFrame({"x": ["000620", "000700"]}))
    with pytest.warns(UserWarning, match="620 cannot be read"):
        run_python(model, pd.DataFrame({"x": [620]}))
    with warnings.catch_warnings(action="error"):
        assert run_python(model, pd.DataFrame({"x": ["000700", pd.NA]}, dtype=object))[0] == 1


def test_standard_sql_reads_a_boolean_column():
    rows = pd.DataFrame({"x": [True, False]})
    query = dt.to_sql(row_numbering(rows), "standard", table="given")
    assert duckdb.connect().register("given", rows).sql(query).fetchall() == [(True, 0), (False, 1)]


def test_categories_that_are_one_number_get_a_warning(database):
    rows = pd.DataFrame({"x\ny": ["1.1", "1.10", "2"]})
    model = row_numbering(rows)
    warning = categories_stored_alike(column="x\ny", first="1.1", second="1.10")
    comments = takewhile(
        lambda line: line.startswith("-- "), dt.to_sql(model, database[0]).split("\n")
    )
    assert " ".join(line[3:] for line in comments).startswith(str(warning))
    assert run_sql(database, model, rows, {}) == [0, 1, 2]


def test_a_table_that_was_scored_before_takes_another_name(database):
    dialect, connection = database
    model = row_numbering(pd.DataFrame({"x": [1, 2]}))
    scored = "WITH data AS (SELECT 2 AS x, 'old' AS prediction) "
    assert connection.execute(scored + dt.to_sql(model, dialect, column="new")).fetchall() == [
        (2, "old", 1)
    ]


@pytest.mark.parametrize(("values", "answers"), [([1, 2], [0, 1]), ([1, 1], [0, 0])])
def test_only_the_columns_that_the_model_uses_are_asked_for(database, values, answers):
    model = dt.CARTClassifier().fit(pd.DataFrame({"unused": [5, 5], "x": values}), [0, 1]).model_
    rows = pd.DataFrame({"x": values})
    assert run_sql(database, model, rows, {"x": "INTEGER"}) == run_python(model, rows) == answers


def test_the_suggested_name_is_none_of_the_training_files():
    model, taken = row_numbering(pd.DataFrame({"x": [1, 2]})), ["Prediction", "prediction_2"]
    assert (unused_name(["x"]), unused_name(taken)) == ("prediction", "prediction_3")
    with pytest.raises(dt.DataError, match="another name"):
        sql_with_notes(model, "sqlite", "data", "prediction", taken)


def test_times_of_day(database):
    times = pd.DataFrame({"at": [time(0, 5), time(9), time(9, 0, 1), time(23, 30), None]})
    model, rows = row_numbering(times), times.map(str, na_action="ignore")
    assert run_python(model, times) == run_python(model, rows) == [0, 1, 2, 3, 4]
    assert run_sql(database, model, rows, {"at": "TIME"}) == [0, 1, 2, 3, 4]


def test_the_python_takes_periods():
    rows = pd.DataFrame({"month": pd.period_range("2024-01", periods=3, freq="M")})
    assert run_python(row_numbering(rows), rows) == [0, 1, 2]
