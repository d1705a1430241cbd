"""Every form of a model gives `predict`'s answer on every row."""

import json
import re
from functools import cache
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pytest
import sqlglot
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone, is_regressor

import dtree_core as dt
from dtree_core.codegen.sql import sql_with_notes
from dtree_core.codegen.sql.limits import check_with_sqlite
from dtree_core.codegen.sql.notes import detail_renamed
from dtree_core.codegen.sql.quoting import quoted_name, quoted_text
from dtree_core.data.encoding import encode_rows
from dtree_core.models.saved import from_json, to_json
from dtree_core.models.tree import Tree
from dtree_core.models.used_columns import used_names
from dtree_ui.examples import EXAMPLES
from tests.core.codegen.awkward import CODE, DATE, ESTIMATORS, NUMBER, records, trained
from tests.strategies import CLASSIFIERS, REGRESSORS

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
every_estimator = pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
seeds = st.integers(0, 10**6)
TABLE = 'my "table"'
#: Our name for each, and sqlglot's.
WAREHOUSES = {"bigquery": "bigquery", "snowflake": "snowflake", "sqlserver": "tsql"}


def assert_agrees(answers, model, rows):
    expected = model.predict(rows).tolist()
    assert list(answers) == (
        expected if model.schema.classes else pytest.approx(expected, 1e-9, 1e-9)
    )


def assert_details_agree(found, model, rows):
    """`found` has a tuple for each row: the answer, a tree's node, and the probabilities."""
    columns = list(zip(*found, strict=True))
    answers = columns.pop(0)
    assert_agrees(answers if model.schema.classes else map(float, answers), model, rows)
    if isinstance(model, Tree):
        at, leaves, _ = model.arrivals(encode_rows(rows, model.schema.features)[0])
        reached = [model.figures.id[leaves[at == row]] for row in range(len(rows))]
        assert list(columns.pop(0)) == [ids[0] if len(ids) == 1 else None for ids in reached]
    assert len(columns) == len(model.schema.classes)
    if columns:
        assert pytest.approx(model.predict_proba(rows), abs=1e-9) == np.array(columns, float).T


def with_and_without_rules(model, rows, seed):
    """The cut-off is some row's own probability, so that it has ties."""
    if not (k := len(model.schema.classes)):
        return [model]
    rng = np.random.default_rng(seed)
    positive = rng.integers(k)
    cutoff = min(rng.choice(model.predict_proba(rows)[:, positive]), 1)
    return [
        model,
        dt.with_decision(model, positive=model.schema.classes[positive], cutoff=cutoff),
        dt.with_decision(model, costs=rng.integers(1, 6, (k, k)) - 6 * np.eye(k)),
    ]


def store(database, rows, types):
    dialect, connection = database
    names = ['"' + name.replace('"', '""') + '"' for name in rows]
    columns = ", ".join(
        f"{q} {types.get(name, 'TEXT')}" for q, name in zip(names, rows, strict=True)
    )
    connection.execute('DROP TABLE IF EXISTS "my ""table"""')
    connection.execute(f'CREATE TABLE "my ""table""" (position INTEGER, {columns})')
    marks = ", ".join(["%s" if dialect == "postgresql" else "?"] * (len(names) + 1))
    values = [value for i, row in enumerate(records(rows)) for value in (i, *row.values())]
    connection.execute(
        f'INSERT INTO "my ""table""" VALUES {", ".join([f"({marks})"] * len(rows))}', values
    )


def added_by(query, connection):
    """Each row's cells from the prediction on."""
    found = connection.execute(f"SELECT * FROM ({query}) AS q ORDER BY position")
    first = [column[0] for column in found.description].index("prediction")
    return [row[first:] for row in found.fetchall()]


def run_sql(database, model, rows, types):
    store(database, rows, types)
    found = added_by(dt.to_sql(model, database[0], TABLE), database[1])
    return [a if model.schema.classes or a is None else float(a) for (a,) in found]


def run_python(model, rows, **options):
    namespace = {}
    exec(dt.to_python(model, **options), namespace)
    return [namespace["predict"](row) for row in rows.to_dict("records")]


@cache
def case_of(place):
    """An estimator's model with each decision rule, and rows for them."""
    model, rows = trained(ESTIMATORS[place], place)
    return with_and_without_rules(model, rows, place), rows


TYPES = {NUMBER: "DOUBLE PRECISION", DATE: "TIMESTAMP"}


@pytest.mark.parametrize("place", range(len(ESTIMATORS)), ids=list(map(repr, ESTIMATORS)))
def test_sql(database, place):
    (models, rows), (dialect, connection) = case_of(place), database
    store(database, rows, TYPES)
    given = connection.execute('SELECT * FROM "my ""table"""').fetchall()
    found = connection.execute(dt.to_sql(models[0], dialect, TABLE))
    assert [column[0] for column in found.description] == ["position", *rows, "prediction"]
    found = found.fetchall()
    assert [row[:-1] for row in found] == given
    answers = [row[-1] if models[0].schema.classes else float(row[-1]) for row in found]
    assert_agrees(answers, models[0], rows)
    for ruled in models[-2:]:
        query = dt.to_sql(ruled, dialect, TABLE, details=True)
        assert_details_agree(added_by(query, connection), ruled, rows)


def for_duckdb(query, dialect):
    """A warehouse's query, parsed as its own and put as sqlglot puts it for DuckDB."""
    if dialect == "standard":
        return query
    parsed = sqlglot.parse_one(query, WAREHOUSES[dialect])
    for node in list(parsed.find_all(sqlglot.exp.Collate)):
        node.replace(node.this)
    for node in list(parsed.find_all(sqlglot.exp.Convert)):
        node.replace(sqlglot.cast(node.expression, "TIMESTAMP"))
    for node in parsed.find_all(sqlglot.exp.Lateral):
        node.set("cross_apply", None)
    return parsed.sql("duckdb", comments=False)


@pytest.mark.parametrize("place", range(len(ESTIMATORS)), ids=list(map(repr, ESTIMATORS)))
@pytest.mark.parametrize("database", ["duckdb"], indirect=True)
def test_warehouse_sql(database, place):
    """Every model is run as standard SQL, and as one warehouse's in turn."""
    (models, rows), connection = case_of(place), database[1]
    model = models[place // 3 % len(models)]
    connection.execute("SET TimeZone = 'UTC'")
    for dialect in ("standard", list(WAREHOUSES)[place % 3]):
        names = {NUMBER: "net 'pay'", DATE: "day", CODE: "100%"}
        if dialect == "bigquery":  # It forbids the awkward names.
            model = with_names(model, names)
            rows = rows.rename(columns=names)
        store(database, rows, TYPES | {names[name]: TYPES[name] for name in TYPES})
        query = for_duckdb(dt.to_sql(model, dialect, TABLE, details=True), dialect)
        assert_details_agree(added_by(query, connection), model, rows)


def with_names(model, names):
    text = to_json(model)
    for old, new in names.items():
        text = text.replace(json.dumps(old), json.dumps(new))
    return from_json(text)


@pytest.mark.parametrize(
    "estimator", [CLASSIFIERS[0], dt.C50Classifier(), REGRESSORS[-1]], ids=repr
)
def test_standard_sql_means_the_same_to_each_warehouse(estimator):
    frame = EXAMPLES["titanic"].load().frame[:60]
    y = frame["Fare" if is_regressor(estimator) else "Outcome"]
    model = clone(estimator).fit(frame[["Sex", "Age", "Port"]], y).model_
    ruled = with_and_without_rules(model, frame, 0)[-2:][0]
    query, said = sql_with_notes(ruled, "standard", "data", "prediction", details=True)
    assert "quoting_differs" not in [note.code for note in said]
    for parser in WAREHOUSES.values():
        parsed = sqlglot.parse_one(query, parser)
        names = {column.name for column in parsed.find_all(sqlglot.exp.Column)}
        assert {n for n in names if not n.startswith("dtree_")} == {"*", *used_names(model)}


@pytest.mark.parametrize(
    ("name", "level"), [("Plan", "a"), ("net pay", "a"), ("x", "O'Hara"), ("x", "a\\"), ("x", "é")]
)
def test_standard_sql_warns_of_what_warehouses_quote_differently(name, level):
    model = dt.CARTClassifier().fit(pd.DataFrame({name: [level, "b"]}), [0, 1])
    for dialect, n_notes in (("standard", 1), ("bigquery", 0)):
        query, said = sql_with_notes(model.model_, dialect, "data", "prediction")
        shown = [str(note) in query for note in said if note.code == "quoting_differs"]
        assert shown == [True] * n_notes


def test_standard_sql_compares_times_of_day():
    model = dt.load_model(Path(__file__).parents[1] / "models" / "saved" / "v2-times.json")
    rows = pd.DataFrame({"at": ["08:59:00", "17:01:00"]})
    with duckdb.connect() as connection:
        store(("duckdb", connection), rows, {"at": "TIME"})
        assert added_by(dt.to_sql(model, "standard", TABLE), connection) == [("early",), ("late",)]


def test_details_get_names_of_their_own(database):
    long = "é" * 40
    classes = ["A", "a", 'b"\n; --', f"{long}1", f"{long}2"]
    rows = pd.DataFrame({"Node": np.arange(5.0), "probability_a": 0.0})
    model = dt.with_decision(dt.CARTClassifier().fit(rows, classes), None, classes[2], 0.5)
    store(database, rows, {"Node": "REAL"})
    query = dt.to_sql(model, database[0], TABLE, details=True)
    names = [column[0] for column in database[1].execute(query).description]
    cut = f"probability_{long[:23]}"
    assert names[3:] == [
        *("prediction", "node_2", "probability_A_2", "probability_a_3", 'probability_b"_; --'),
        *(cut, f"{cut}_2"),
    ]
    assert str(detail_renamed(wanted="probability_a", name="probability_a_3")) in query
    assert_details_agree(added_by(query, database[1]), model, rows)
    assert run_python(model, rows) == classes


@every_estimator
@settings(max_examples=15)
@given(seeds)
def test_python_and_json(estimator, seed):
    model, rows = trained(estimator, seed)
    assert_agrees(run_python(model, rows), model, rows)
    models = with_and_without_rules(model, rows, seed)
    model = models[seed % len(models)]
    found = run_python(model, rows, details=True)
    assert list(found[0]) == [
        *["prediction", "node"][: 1 + isinstance(model, Tree)],
        *(f"probability_{name}" for name in model.schema.classes),
    ]
    assert_details_agree([row.values() for row in found], model, rows)
    reopened = from_json(to_json(model))
    assert reopened.predict(rows).tolist() == model.predict(rows).tolist()
    assert (to_json(reopened), dt.to_rules(reopened)) == (to_json(model), dt.to_rules(model))


def test_a_tree_too_deep_to_nest(database):
    rows = pd.DataFrame({"x": np.arange(300.0)})
    model = dt.CARTClassifier().fit(rows, np.arange(300) % 2).model_
    assert model.depth > 200
    assert_agrees(run_sql(database, model, rows, {"x": "DOUBLE PRECISION"}), model, rows)
    assert_agrees(run_python(model, rows), model, rows)


def test_the_python_reads_numbers_held_as_the_text_that_the_file_had(tmp_path):
    rows = pd.DataFrame({"pay": ["1,5", "2,25", "NA", " ", "7,5", "9"] * 3, "kept": ["a", "b"] * 9})
    rows.to_csv(tmp_path / "pay.csv", sep=";", index=False)
    model = (
        dt.CARTClassifier()
        .fit(dt.read_table(tmp_path / "pay.csv").frame, [0, 0, 1, 1, 2, 2] * 3)
        .model_
    )
    assert run_python(model, rows) == [0, 0, 1, 1, 2, 2] * 3


def test_a_stored_nan_is_a_blank(database):
    model = dt.CARTClassifier().fit(pd.DataFrame({"x": [1.0, 2, 3]}), [0, 0, 1]).model_
    dialect, connection = database
    nan = "NULL" if dialect == "sqlite" else "CAST('NaN' AS DOUBLE PRECISION)"
    query = f"WITH data AS (SELECT {nan} AS x) {dt.to_sql(model, dialect)}"
    assert connection.execute(query).fetchone()[-1] == 0


def test_categories_held_as_numbers_or_truth_values(database):
    rows = pd.DataFrame({"zone": [1.0, 2.0, 3.0, None] * 2, "paid": [True] * 4 + [False] * 4})
    model = dt.CARTClassifier().fit(rows.astype("category"), range(8)).model_
    types = {"zone": "DOUBLE PRECISION", "paid": "BOOLEAN"}
    assert run_sql(database, model, rows, types) == run_python(model, rows) == list(range(8))


def test_a_tie_goes_to_the_first_class(database):
    model = dt.C45Classifier().fit(pd.DataFrame({"x": [1.0, 2, 3, 4]}), list("bbaa")).model_
    rows = pd.DataFrame({"x": [np.nan]})
    assert model.predict_proba(rows).tolist() == [[0.5, 0.5]]
    assert run_sql(database, model, rows, {"x": "REAL"}) == run_python(model, rows) == ["a"]


def test_weighted_sums_grow_in_step_with_the_tree():
    rng = np.random.default_rng(0)
    X, y = rng.random((3000, 4)).round(3), rng.integers(0, 2, 3000)
    y = np.where(rng.random(3000) < 0.2, y, X.sum(axis=1) > 2)
    model = dt.C45Classifier(prune=False, min_cases=1).fit(X, y).model_
    assert model.depth > 10
    assert len(dt.to_sql(model, "duckdb", "t")) < 2 * 130 * model.n_nodes


def test_a_model_too_large_for_a_dialect_says_so():
    X, y = np.arange(1200.0)[:, None], np.arange(1200) // 6 % 200
    model = (
        dt.C50Classifier(trials=10)
        .fit(X + np.random.default_rng(0).normal(0, 2, X.shape), y)
        .model_
    )
    with pytest.raises(dt.DataError, match="too large for PostgreSQL: it needs"):
        dt.to_sql(model, "postgresql", "t")


def test_sqlite_refuses_a_query_that_nests_too_deeply_whatever_its_names_and_texts():
    name = 'it\'s "1.5"'
    model = dt.CARTRegressor().fit(pd.DataFrame({name: [0.0, 1.0]}), [0.0, 1.0]).model_
    terms = [f"t.{quoted_name(name)}", quoted_text(name), "2.5e-07"]
    check_with_sqlite(model, f"SELECT {' + '.join(terms * 300)} FROM t", "t")
    with pytest.raises(dt.DataError, match="too large for SQLite: Expression tree is too large"):
        check_with_sqlite(model, f"SELECT {' + '.join(terms * 400)} FROM t", "t")


def meets(condition, row):
    """A condition of `to_rules`, read as a person would."""
    condition = condition[1:-1] if condition.startswith("(") else condition
    name, phrase = re.fullmatch(r"(.+?) (?:is |(?=[≤>]))(.+)", condition).groups()
    value, options = row[name], re.split(",? or |, ", phrase.replace("unseen here: ", ""))
    if pd.isna(value):
        return "missing" in options
    if isinstance(value, str):
        return value in options or "not missing" in options
    bounds = re.findall(r"([≤>]) ([^ ,]+)", phrase)
    return phrase != "missing" and all((value <= float(b)) == (sign == "≤") for sign, b in bounds)


@pytest.mark.parametrize(
    "estimator", [dt.CARTClassifier(), dt.CHAIDClassifier(), dt.ID3Classifier(max_depth=3)]
)
def test_printed_rules_read_literally_put_each_row_in_one_right_leaf(estimator):
    frame = EXAMPLES["titanic"].load().frame
    X, y = frame.drop(columns="Outcome"), frame["Outcome"]
    model = estimator.fit(X[:600], y[:600]).model_
    rules = re.findall(r"^IF (.*) THEN Outcome = (\w+)", dt.to_rules(model), re.M)
    rows = X[600:].mask(np.random.default_rng(0).random(X[600:].shape) < 0.2)
    for row, answer in zip(rows.to_dict("records"), model.predict(rows), strict=True):
        met = [said for rule, said in rules if all(meets(c, row) for c in rule.split(" AND "))]
        assert met == [answer]


@pytest.mark.parametrize(
    "texts",
    [
        ["12 USD", "950 USD", "1 200 USD", "15 000 USD"],
        ["($5.00)", "$7.50", "$1,234.50", "$20,000.00"],
        ["-3,5 €", "980,00 €", "1.234,50 €", "20.000,00 €"],
        ["0.5%", "7%", "12%", "100%"],
    ],
)
def test_dressed_numbers_as_text_and_as_numbers(database, tmp_path, texts):
    rows = pd.DataFrame({"pay": texts, "kept": list("abab")})
    rows.to_csv(tmp_path / "pay.csv", index=False)
    frame = dt.read_table(tmp_path / "pay.csv").frame
    model = dt.CARTClassifier().fit(frame[["pay"]], range(4)).model_
    assert run_python(model, rows) == [0, 1, 2, 3]
    assert run_sql(database, model, frame, {"pay": "DOUBLE PRECISION"}) == [0, 1, 2, 3]


def test_booleans_match_a_spreadsheets_true_and_false():
    model = dt.CARTClassifier().fit(pd.DataFrame({"paid": ["TRUE", "FALSE"]}), [1, 0]).model_
    rows = pd.DataFrame({"paid": [True, False]})
    assert model.predict(rows).tolist() == run_python(model, rows) == [1, 0]


def test_columns_named_as_an_arrays_are_still_matched_by_name():
    rows = pd.DataFrame({"x0": [0.0, 1], "x1": [1.0, 0]})
    assert dt.CARTClassifier().fit(rows, [0, 1]).predict(rows[["x1", "x0"]]).tolist() == [0, 1]


def test_a_column_named_prediction_is_not_shadowed():
    model = dt.CARTClassifier().fit(pd.DataFrame({"Prediction": [0, 1]}), [0, 1]).model_
    with pytest.raises(dt.DataError, match="another name"):
        dt.to_sql(model)
    assert 'AS "answer"' in dt.to_sql(model, column="answer")
