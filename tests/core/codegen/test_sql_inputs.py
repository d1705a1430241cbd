"""How a query reads and prepares the table's columns, and what it refuses."""

import io
import sqlite3

import duckdb
import numpy as np
import pandas as pd
import psycopg
import pytest
import sqlglot

import dtree_core as dt
from dtree_core.codegen.sql import DIALECTS, limits, sql_with_notes
from dtree_core.codegen.sql.inputs import Inputs
from dtree_core.codegen.sql.statement import Steps, statement
from dtree_core.data.encoding import describe_columns
from dtree_core.data.prepare.frames import PreparedRows
from dtree_core.data.prepare.operations import FUNCTIONS
from dtree_core.data.prepare.preparation import Preparation
from dtree_core.prepare_steps import AddColumn, BlankValues, MergeCategories, RenameColumn
from dtree_core.schema import Schema
from dtree_ui.examples import EXAMPLES
from tests.core.codegen.test_agreement import (
    TABLE,
    WAREHOUSES,
    added_by,
    for_duckdb,
    run_sql,
    store,
)
from tests.core.codegen.test_raw_cells import row_numbering
from tests.core.data.test_preparation import STEPS, loans, project_of

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
DATABASE_ERRORS = (sqlite3.Error, duckdb.Error, psycopg.Error)
TYPES = {"a": "DOUBLE PRECISION", "n": "INTEGER", "m": "INTEGER", "d": "TIMESTAMP", "e": "DATE"}
TYPES |= {"at": "TIME"}
FORMULAS = [
    *("n / m", "a - -n * 2", "abs(a)", "ln(a)", "ln(n / m)", "round(a)", "round(a, 1)"),
    *("round(n * 5, -1)", "year(d)", "month(e) / 5", "weekday(d)", "hour(d)", "hour(e)"),
    *("hour(at)", "days_between(d, e)", "days_between('2024-02-29', d)", "at > '12:30'"),
    *("d >= '2023-01-01'", "d < e", "n IN (1, -2) OR a IS NULL", "NOT (a > 0 AND n <> m)"),
    *("if(a < 0, 'low', if(a < 2, 'mid', NULL))", "if(kind = 'Both', 1, 2) / 3", "a + (0.1 + 0.2)"),
    *("if(n > 0, d, e)", "if(a > 0, kind, 'none')", "score * 2", "kind IN ('c', 'New')"),
    *("(a > 0) = (n > 0)", "a + NULL", "a > 0 OR NULL", "round(n * 0 + 1.005, 2)"),
]
PREPARING = [
    BlankValues(("a", "kind", "e"), ("-2.5", "Don't know", "1970-01-01")),
    BlankValues(("rating",), ("Don't know",), ("rating",)),
    MergeCategories("kind", ("a", "b"), "Both"),
    RenameColumn("rating", "score"),
]


def random_rows(rng, kinds=(), n_rows=60):
    """As a database is given them, with dates and times as their ISO text."""
    seconds = pd.to_datetime(rng.integers(-(10**9), 2 * 10**9, n_rows), unit="s")
    rows = pd.DataFrame(
        {
            "a": rng.integers(-60, 60, n_rows) / rng.choice([2, 20], n_rows),
            "n": rng.integers(-3, 4, n_rows),
            "m": rng.integers(-2, 3, n_rows),
            "d": seconds.astype("str"),
            "e": rng.choice(["1970-01-01", "1969-12-31", "2024-02-29", "2023-01-01"], n_rows),
            "at": seconds.strftime("%H:%M:%S"),
            "kind": rng.choice(["a", "b", "c", "Don't know", *kinds], n_rows),
            "rating": rng.choice(["1", "2.5", "1,250.5", "Don't know"], n_rows),
        }
    ).astype(object)
    return rows.mask(rng.random(rows.shape) < 0.15, None)


def typed(rows):
    numbers = rows.astype(dict.fromkeys("anm", float) | dict.fromkeys("de", "datetime64[us]"))
    return numbers.assign(at=pd.to_datetime(rows["at"], format="%H:%M:%S").dt.time)


def random_formula(rng, depth):
    if not depth:
        return rng.choice(["a", "n", "m", "2", "0", "0.1", "weekday(d)", "score"])
    forms = ["({} + {})", "({} - {})", "({} * {})", "({} / {})", "abs({})", "ln({})", "-({})"]
    forms += ["round({}, 1)", "if({} > n, {}, a)"]
    return rng.choice(forms).format(*(random_formula(rng, depth - 1) for _ in range(2)))


def query_for(preparation, frame, dialect):
    """A query that adds each of these prepared columns, as a model would be given them."""
    raw = tuple(preparation.raw.values())
    schema = Schema(describe_columns(frame), "y", steps=preparation.steps, raw_columns=raw)
    inputs = Inputs(schema, steps := Steps(DIALECTS[dialect], []))
    added = {f"out{k}": inputs.as_number(k) for k in range(frame.shape[1])}
    return statement(steps, {"prediction": "0"} | added, TABLE)


def prepared_case(seed, formulas):
    rng = np.random.default_rng(seed)
    steps = [*PREPARING, *(AddColumn(f"f{k}", each) for k, each in enumerate(formulas))]
    preparation = Preparation(describe_columns(typed(random_rows(rng))), steps)
    rows = random_rows(rng, kinds=["New", " New ", "", "A ", "DON'T KNOW"])
    names = [step.name for step in steps[len(PREPARING) :]]
    return preparation, rows, PreparedRows(typed(rows), preparation).frame(names)


def assert_same_cells(found, frame, formulas):
    for cells, name, formula in zip(
        list(zip(*found, strict=True))[1:], frame, formulas, strict=True
    ):
        column = frame[name]
        if column.dtype.kind == "M":
            column = (column - pd.Timestamp(0)) / pd.Timedelta("1us")
        if column.dtype.kind in "if":
            expected = pytest.approx(column.to_numpy(float), rel=1e-12, abs=1e-12, nan_ok=True)
            assert np.array(cells, float) == expected, formula
        else:
            assert list(cells) == [None if pd.isna(each) else each for each in column], formula


@pytest.mark.parametrize("seed", range(3))
def test_each_formula_gives_what_training_was_given(database, seed):
    assert all(any(f"{name}(" in each for each in FORMULAS) for name in FUNCTIONS)
    rng = np.random.default_rng(seed)
    formulas = [*FORMULAS[seed::3], *(f"m + {random_formula(rng, 3)}" for _ in range(6))]
    preparation, rows, expected = prepared_case(seed, formulas)
    store(database, rows, TYPES)
    found = added_by(query_for(preparation, expected, database[0]), database[1])
    assert_same_cells(found, expected, formulas)


@pytest.mark.parametrize("dialect", ["standard", *WAREHOUSES])
@pytest.mark.parametrize("database", ["duckdb"], indirect=True)
def test_each_formula_in_a_warehouses_words(database, dialect):
    formulas = list(FORMULAS)
    preparation, rows, expected = prepared_case(0, formulas)
    store(database, rows, TYPES)
    database[1].execute("SET TimeZone = 'UTC'")
    query = for_duckdb(query_for(preparation, expected, dialect), dialect)
    assert_same_cells(added_by(query, database[1]), expected, formulas)


@pytest.mark.parametrize("algorithm", ["CART", "C5.0", "MARS"])
def test_a_prepared_model_answers_every_raw_row(database, algorithm):
    model = project_of(loans(), STEPS, algorithm).fit.model
    rows = loans(60, seed=1).drop(columns=["status", "clerk"])
    rows.loc[::9, "income"], rows.loc[::7, "region"] = 0, "upper "
    types = dict.fromkeys(["debt", "income", "age"], "INTEGER")
    assert run_sql(database, model, rows, types) == model.predict(rows).tolist()


@pytest.mark.parametrize(
    ("trained", "text"),
    [
        ([900, 1250, 3000], "$1,250"),
        ([900, 1250, 3000], "1,250"),
        (pd.to_datetime(["2024-01-15", "2024-06-15"]), "09/01/2024"),
        (pd.to_datetime(["08:00", "17:00"], format="%H:%M").time, "5 pm"),
    ],
    ids=["currency", "thousands", "date", "time"],
)
@pytest.mark.parametrize("dialect", ["own", "standard"])
def test_text_in_place_of_a_number_or_a_date_gets_no_answer(database, dialect, trained, text):
    model = row_numbering(pd.DataFrame({"x": trained}))
    store(database, pd.DataFrame({"x": [text]}), {})
    if database[0] == "sqlite":
        query = dt.to_sql(model, "sqlite", TABLE, details=dialect == "own")
        assert set(added_by(query, database[1])[0]) == {None}
        return
    with pytest.raises(DATABASE_ERRORS, match=r"(?i)text|varchar"):
        added_by(dt.to_sql(model, dialect.replace("own", database[0]), TABLE), database[1])


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_sqlite_takes_plain_numerals_and_iso_dates_and_no_other_text(database):
    def answers(frame, cells):
        return run_sql(database, row_numbering(frame), pd.DataFrame({"x": cells}), {"x": ""})

    numbers = pd.DataFrame({"x": [-5, 9, 50, None]})
    assert answers(numbers, ["-5", 9, " 9 ", "+.5e2", "", None]) == [0, 1, 1, 2, 3, 3]
    assert set(answers(numbers, ["N/A", "inf", "10-20", "1e", "20 or so", b"9"])) == {None}
    commas = dt.read_table(io.BytesIO(b"x;k\n1,5;a\n1.250,5;a\n")).frame[["x"]]
    assert answers(commas, ["1.250", 1.25, "1250"]) == [None, 0, 1]
    days = pd.DataFrame({"x": pd.to_datetime(["2024-01-01", "2024-03-01", None])})
    assert answers(days, ["2024-01-02", "2024-03-01T10:00:00Z", "", None]) == [0, 1, 2, 2]
    wrong = ["2024-02-30", "now", "12:00", 45000, 20240101, "2024-01-01 noon", "2024-1-1"]
    assert set(answers(days, wrong)) == {None}


def test_a_32_bit_float_on_the_cut_goes_left(database):
    model = dt.C45Classifier().fit(pd.DataFrame({"x": [0.2, 0.3, 0.4, 0.5]}), list("AABB")).model_
    assert "x ≤ 0.3" in dt.to_rules(model)
    assert run_sql(database, model, pd.DataFrame({"x": [0.3, 0.4]}), {"x": "REAL"}) == ["A", "B"]


@pytest.mark.parametrize("dialect", ["own", "standard"])
def test_a_category_is_found_in_any_case_unless_that_is_ambiguous(database, dialect):
    levels = ["Female", "Male", "AA", "Aa", "aa", "Évry", "москва", None]
    model = row_numbering(pd.DataFrame({"x": levels}))
    cells = {"female": 0, "Female ": 0, " MALE": 1, "AA": 2, "Aa": 3, "aa": 4, "aA": 7}
    cells |= {"ÉVRY": 5, "évry": 5, "Москва": 6, "МОСКВА": 6, "other": 7}
    store(database, pd.DataFrame({"x": list(cells)}), {})
    query = dt.to_sql(model, dialect.replace("own", database[0]), TABLE)
    assert [answer for (answer,) in added_by(query, database[1])] == list(cells.values())
    assert model.predict(pd.DataFrame({"x": list(cells)})).tolist() == list(cells.values())


@pytest.mark.parametrize(
    ("levels", "cells"),
    [(["No", "Yes"], ["n", "VRAI", "0", "1.0", "x"]), (["2", "7"], [" 2", "7.0", "2.0", "7", "3"])],
)
def test_other_words_for_yes_and_no_and_other_numerals(database, levels, cells):
    model, rows = row_numbering(pd.DataFrame({"x": [*levels, None]})), pd.DataFrame({"x": cells})
    assert run_sql(database, model, rows, {}) == model.predict(rows).tolist() == [0, 1, 0, 1, 2]


@pytest.mark.parametrize("zone", ["+09:00", "-03:30"])
def test_times_are_compared_on_the_clock_of_the_training_file(database, zone):
    times = [f"2024-03-05 {hour}:00:00" for hour in ("08", "11")]
    model = row_numbering(pd.DataFrame({"x": pd.to_datetime([each + zone for each in times])}))
    in_utc = [str(pd.Timestamp(each + zone).tz_convert("UTC")) for each in times]
    for cells, stored_as in ((times, "TIMESTAMP"), (in_utc, "TIMESTAMPTZ")):
        assert run_sql(database, model, pd.DataFrame({"x": cells}), {"x": stored_as}) == [0, 1]


def test_the_query_says_which_unit_and_zone_it_expects():
    text = (
        b"rate,at\n5%,2024-03-05 08:00+09:00\n5%,2024-03-05 11:00+09:00\n9%,2024-03-05 08:00+09:00"
    )
    model = row_numbering(dt.read_table(io.BytesIO(text)).frame)
    for dialect, is_converted in (("duckdb", True), ("bigquery", False)):
        query, said = sql_with_notes(model, dialect, "data", "prediction")
        assert all(f"-- {note}" in query for note in said)
        values = {note.code: note.values for note in said}
        assert values["column_has_unit"] == {"column": "rate", "unit": "%"}
        zone = {"column": "at", "utc_offset": 540, "is_converted": is_converted}
        assert values["column_has_zone"] == zone


def test_sql_server_compares_categories_under_a_binary_collation():
    query = dt.to_sql(row_numbering(pd.DataFrame({"x": ["AA", "aa"]})), "sqlserver")
    collated = sqlglot.parse_one(query, "tsql").find_all(sqlglot.exp.Collate)
    assert {(node.this.key, node.expression.name[-4:]) for node in collated} == {
        ("cast", "BIN2"),
        ("case", "BIN2"),
    }


def test_snowflake_quotes_every_name():
    rows = pd.DataFrame({"plan": [0, 0, 1, 1], "age": [0, 1, 0, 1]})
    query = dt.to_sql(row_numbering(rows), "snowflake", details=True)
    names = sqlglot.parse_one(query, "snowflake").find_all(sqlglot.exp.Identifier)
    assert {name.name for name in names if not name.quoted} == {"t"}


@pytest.mark.parametrize("name", ["pay ($)", "a.b", "_partition_x", "x" * 301], ids=len)
def test_a_name_that_bigquery_forbids_is_refused(name):
    with pytest.raises(dt.DataError, match=r"BigQuery forbids.*Rename it"):
        dt.to_sql(row_numbering(pd.DataFrame({name: [0, 1]})), "bigquery")
    with pytest.raises(dt.DataError, match=r"BigQuery forbids.*Choose another"):
        dt.to_sql(row_numbering(pd.DataFrame({"x": [0, 1]})), "bigquery", column=name)


def test_a_query_too_long_for_a_warehouse_is_refused():
    model = row_numbering(pd.DataFrame({"x": ["a" * 400_000, "b" * 400_000]}))
    with pytest.raises(dt.DataError, match=r"BigQuery: it has [\d,]+ characters.*Prune it"):
        dt.to_sql(model, "bigquery")
    terms = "[a]]1] N'it''s 2' 2.5e-07 " * 21_845
    limits.check_size(model, terms, 1, DIALECTS["sqlserver"])
    with pytest.raises(dt.DataError, match="65,536 names and constants"):
        limits.check_size(model, terms + "1", 1, DIALECTS["sqlserver"])


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_query_is_about_as_long_as_its_tree(dialect):
    example = EXAMPLES["churn"].load().frame
    X, y = example.iloc[:, :-1], example.iloc[:, -1]
    tree = dt.CARTClassifier(max_leaf_nodes=14).fit(X, y)
    assert tree.get_n_leaves() == 14
    assert len(dt.to_sql(tree, dialect)) < 4000
    days = pd.DataFrame({"day": pd.to_datetime(["2024-01-01", "2024-03-01"])})
    assert len(dt.to_sql(row_numbering(days), dialect)) < 600
