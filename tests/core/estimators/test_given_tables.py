"""Tables, targets and weights as programs really pass them."""

import sqlite3
import warnings
from contextlib import closing
from datetime import date, datetime, time
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from dtree_core import (
    C45Classifier,
    C50Classifier,
    CARTClassifier,
    CARTRegressor,
    CHAIDClassifier,
    DataError,
    ID3Classifier,
    MARSClassifier,
    depth_curve,
    load_model,
    read_table,
    save_model,
    to_python,
    to_rules,
    to_sql,
)
from dtree_core.data.notes import month_taken_to_be_first
from dtree_core.schema import Kind
from tests.memory import with_peak_bytes
from tests.notes import warns_of

pytestmark = pytest.mark.filterwarnings(
    "error::UserWarning", "ignore:.*outside the training range", "ignore:A column-vector"
)

Y = list("AABB")
STEP, HALVES = np.arange(60.0)[:, None], np.repeat(["A", "B"], 30)
COUNTING = [C45Classifier, C50Classifier, CHAIDClassifier]
EVERY = [CARTClassifier, ID3Classifier, *COUNTING, MARSClassifier]
TABLES = [pl.DataFrame, pa.table, pa.record_batch]


def table(values):
    return pd.DataFrame({"x": values})


def by_python(model, values):
    exported = {}
    exec(to_python(model), exported)
    return [exported["predict"]({"x": value}) for value in values]


def by_sqlite(model, values):
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE TABLE rows (x)")
        database.executemany("INSERT INTO rows VALUES (?)", [(value,) for value in values])
        return pd.read_sql(to_sql(model, "sqlite", table="rows"), database)["prediction"].tolist()


def test_numbered_columns_are_matched_by_their_numbers():
    X = pd.DataFrame([[1, 9], [2, 8], [8, 2], [9, 1]])
    cart = CARTClassifier().fit(X, Y)
    for rows in (X[[1, 0]], X.iloc[:, ::-1], X.assign(more=0), X.to_numpy()):
        assert cart.predict(rows).tolist() == cart.model_.predict(rows).tolist() == Y
    assert CARTClassifier().fit(X[[1, 0]], Y).predict(X).tolist() == Y
    assert CARTClassifier().fit(X.set_axis(["a", "b"], axis=1), Y).predict(X).tolist() == Y


@pytest.mark.parametrize("make", TABLES)
def test_polars_and_arrow_columns_are_matched_by_name(make):
    a, b = [1, 2, 8, 9], [9, 8, 2, 1]
    cart, swapped = CARTClassifier().fit(make({"a": a, "b": b}), Y), make({"b": b, "a": a})
    assert cart.feature_names_in_.tolist() == ["a", "b"]
    assert cart.predict(swapped).tolist() == cart.model_.predict(swapped).tolist() == Y
    assert cart.score(swapped, make({"y": Y})["y"]) == 1
    with pytest.raises(DataError, match="lacks 'a'"):
        cart.predict(make({"c": a, "b": b}))


def test_polars_and_arrow_columns_keep_their_types():
    X = pl.DataFrame(
        {
            "n": [1, None, 8, 9],
            "text": ["1", "2", None, "2"],
            "size": pl.Series(["S", "S", "L", "L"], dtype=pl.Enum(["S", "L"])),
            "day": pd.date_range("2024-01-01", periods=4).date.tolist(),
        }
    )
    for given in (X, X.to_arrow()):
        schema = CARTClassifier().fit(given, pl.Series("kind", Y)).model_.schema
        assert [c.kind for c in schema.features] == ["numeric", "nominal", "ordinal", "date"]
        assert (schema.features[2].levels, schema.target) == (("S", "L"), "kind")


def test_a_list_of_named_rows_is_matched_by_name():
    X = pd.DataFrame({"a": [1, 2, 8, 9], "b": [9, 8, 2, 1]})
    assert (
        CARTClassifier().fit(X, Y).predict([r for _, r in X[["b", "a"]].iterrows()]).tolist() == Y
    )


def test_a_masked_value_is_a_blank():
    cart = CARTClassifier().fit([[1], [2], [8], [np.nan]], Y)
    assert cart.predict(np.ma.masked_equal([[-99], [1]], -99)).tolist() == ["B", "A"]
    with pytest.raises(DataError, match="blank"):
        CARTRegressor().fit(STEP[:2], np.ma.masked_equal([-99, 1], -99))


def test_dates_of_several_types_are_dates():
    x = [date(2020, 1, 1), datetime(2020, 1, 2), pd.Timestamp("2021"), np.datetime64("2022-01-01")]
    cart = CARTClassifier().fit(table(x), Y)
    assert cart.predict(table(["2020-02-01", "2023-01-01"])).tolist() == ["A", "B"]


def test_decimals_among_integers_are_numbers():
    x = [Decimal("1.5"), 2, Decimal("8.5"), 9]
    cart = CARTClassifier().fit(table([*x, None]), [*Y, "B"])
    assert cart.predict(table([Decimal("2.1"), 8])).tolist() == ["A", "B"]
    assert CARTRegressor().fit(STEP[:4], x).score(STEP[:4], x) == 1


def test_a_list_of_rows_keeps_its_numbers_when_the_first_row_has_no_text():
    schema = CARTClassifier().fit([[1, np.nan], [2, "a"], [8, "b"], [9, "b"]], Y).model_.schema
    assert [(c.kind, c.levels) for c in schema.features] == [
        ("numeric", ()),
        ("nominal", ("a", "b")),
    ]


MONTHS = pd.period_range("2019-01", periods=60, freq="M")
TIMES = [time(8 + minutes // 60, minutes % 60) for minutes in range(0, 600, 10)]
ORDERED = [
    (MONTHS, [MONTHS[3], MONTHS[-1] + 1], ["2019-04-01", "2024-01-01"]),
    (TIMES, [time(8, 5), time(18, 1, 2, 500)], ["08:05", "18:01:02.000500"]),
]


@pytest.mark.parametrize("estimator", EVERY)
@pytest.mark.parametrize(("x", "unseen", "texts"), ORDERED, ids=["periods", "times"])
def test_periods_and_times_are_ordered_everywhere(estimator, x, unseen, texts, tmp_path):
    save_model(estimator().fit(table(x), HALVES).model_, tmp_path / "model.json")
    model = load_model(tmp_path / "model.json")
    assert model.schema.features[0].kind is Kind.DATE
    expected = ["A", "B", model.predict(table([None]))[0]]
    for values in ([*unseen, None], pd.Categorical([*unseen, None]), [*texts, None], [*texts, ""]):
        assert model.predict(table(values)).tolist() == by_python(model, values) == expected
    assert by_sqlite(model, [*texts, None]) == expected


def test_a_time_is_shown_without_a_date_and_read_from_a_time_column():
    model = CARTClassifier().fit(table([time(8), time(9), time(15), time(16)]), Y).model_
    assert "x is up to 12:00:00" in to_rules(model)
    with warns_of("unreadable_times", n_rows=1, examples=("noon",)):
        model.predict(table(["noon", "08:00"]))
    with duckdb.connect() as database:
        database.execute("CREATE TABLE t AS FROM (VALUES (TIME '12:00'), (TIME '12:01')) v(x)")
        found = database.sql(to_sql(model, "duckdb", table="t")).df().sort_values("x")
    assert found["prediction"].tolist() == ["A", "B"]


@pytest.mark.parametrize(
    ("x", "given"),
    [([True, False], [1, 0]), ([True, False], [1.0, 0.0]), (pd.Categorical([1, 0]), [True, False])],
)
def test_truth_values_and_ones_and_zeros_stand_for_each_other(x, given):
    model = CARTClassifier().fit(table(x).iloc[[0, 0, 1, 1, 1]], [*Y, "B"]).model_
    assert model.predict(table(given)).tolist() == by_python(model, given) == ["A", "B"]
    assert by_sqlite(model, given) == ["A", "B"]


@pytest.mark.parametrize("y", [["A", np.nan, "B"], ("A", None, "B"), [["A"], [np.nan], ["B"]]])
def test_a_blank_in_a_list_is_no_class(y):
    with pytest.raises(DataError, match=r"blank \(NaN\) in 1 of 3 rows"):
        CARTClassifier().fit(STEP[:3], y)


@pytest.mark.parametrize(
    "y",
    [
        pd.Series([True, True, False, False], dtype=object),
        pd.Series([1, 1, 2, 2], dtype=object),
        pd.Series([1, 1, "b", "b"]),
        pd.cut([1, 2, 8, 9], 2),
        pd.cut(pd.Series([1, 2, 8, 9]), 2),
        pd.Series(MONTHS[[0, 0, 1, 1]]),
        pd.to_datetime(["2024-01-01"] * 2 + ["2024-02-01"] * 2),
    ],
)
def test_score_takes_what_fit_takes(y):
    cart = CARTClassifier().fit(STEP[:4], y)
    assert cart.score(STEP[:4], y, sample_weight=2) == 1
    assert cart.score(STEP[[0, 1, 2, 0]], y, sample_weight=[1, 1, 1, 5]) == 3 / 8


def test_score_says_when_y_cannot_be_compared():
    cart = CARTClassifier().fit(STEP[:4], [0, 0, 1, 1])
    with warns_of("no_known_class", classes=(0, 1)):
        assert cart.score(STEP[:4], Y) == 0
    with pytest.raises(DataError, match="must match"):
        cart.score(STEP[:4], [0])
    with pytest.raises(DataError, match="blank"):
        CARTRegressor().fit(STEP[:2], [0, 1]).score(STEP[:2], [0, None])


@pytest.mark.parametrize("estimator", EVERY)
def test_small_weights_change_nothing_or_warn(estimator):
    assert estimator().fit(STEP, HALVES, np.arange(60) % 3).score(STEP, HALVES) > 0.85
    if estimator in COUNTING:
        with warns_of("weights_count_as_rows", n_rows=60, total=pytest.approx(1)):
            estimator().fit(STEP, HALVES, np.full(60, 1 / 60))
        with warns_of("weights_count_as_rows", n_rows=60):
            depth_curve(estimator(), STEP, HALVES, sample_weight=1 / 60)
    else:
        light = estimator().fit(STEP, HALVES, np.full(60, 1 / 60))
        assert (light.predict(STEP) == estimator().fit(STEP, HALVES).predict(STEP)).all()


@pytest.mark.parametrize("estimator", EVERY)
@pytest.mark.parametrize("unit", [1e-30, 1e-8, 1e-6, 1e12])
def test_a_columns_unit_changes_nothing(estimator, unit):
    random = np.random.default_rng(0)
    X = random.normal(size=(200, 3))
    y = X[:, 0] + X[:, 1] + random.normal(size=200) > 0
    scaled = X * [unit, 1, unit]
    expected = estimator().fit(X, y).predict_proba(X)
    assert estimator().fit(scaled, y).predict_proba(scaled) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("estimator", [C45Classifier, C50Classifier])
@pytest.mark.parametrize("x", [STEP * 1e-8, 1 + STEP * 1e-8], ids=["small", "close"])
def test_close_values_are_told_apart(estimator, x):
    fitted = estimator().fit(x, HALVES)
    assert (fitted.get_n_leaves(), fitted.score(x, HALVES)) == (2, 1)


def test_a_reading_is_not_lost_unannounced(tmp_path):
    (tmp_path / "pay.csv").write_text("pay;ok\n1,5;A\n2,5;A\n8,5;B\n9,5;B\n")
    X = read_table(tmp_path / "pay.csv").frame[["pay"]]
    assert CARTClassifier().fit(X, Y).predict(pd.DataFrame({"pay": ["1,500"]})) == ["A"]
    with warns_of("decimal_comma_lost", old="pay"):
        renamed = CARTClassifier().fit(X.rename(columns={"pay": "x"}), Y)
    with warns_of("comma_taken_for_thousands", example="1,500"):
        renamed.predict(table(["1,500"]))
    assert renamed.predict(table(["1.5", "1,500.5"])).tolist() == ["A", "B"]


@pytest.mark.parametrize(("largest", "n_warnings"), [("9,5", 1), ("1.009,5", 0)])
def test_a_point_taken_for_thousands_warns_unless_training_had_one(tmp_path, largest, n_warnings):
    (tmp_path / "x.csv").write_text(f"x;ok\n1,5;A\n2,5;A\n8,5;B\n{largest};B\n")
    cart = CARTClassifier().fit(read_table(tmp_path / "x.csv").frame[["x"]], Y)
    exec(to_python(cart), exported := {})
    for predict in (lambda x: cart.predict(table([x]))[0], lambda x: exported["predict"]({"x": x})):
        with warnings.catch_warnings(record=True, action="always") as caught:
            assert list(map(predict, ["1.23", "1,234", 1.234, "1.234"])) == [*"AAAB"]
        assert ["'1.234'" in str(each.message) for each in caught] == [True] * n_warnings


def test_a_date_that_reads_in_two_ways_warns():
    cart = CARTClassifier().fit(table(pd.date_range("2024-01-01", periods=4, freq="MS")), Y)
    with warnings.catch_warnings(record=True, action="always") as caught:
        cart.predict(table(["2024-01-04", "04/04/2024", "1 April 2024"]))
        assert not caught
        cart.predict(table(["01/04/2024"]))
    assert str(month_taken_to_be_first(column="x", example="01/04/2024")) in str(caught[0].message)


def test_blanks_cost_memory_by_rows_and_classes_and_not_by_leaves():
    random = np.random.default_rng(0)
    tree = C45Classifier().fit(random.normal(size=(600, 5)), random.integers(50, size=600)).model_
    X = np.where(random.random((3000, 5)) < 0.8, np.nan, random.normal(size=(3000, 5)))
    rows, leaves, shares = tree.arrivals(X.T)
    assert len(rows) > 30 * len(X)
    expected = np.column_stack(
        [np.bincount(rows, shares * p[leaves]) for p in tree.figures.value.T]
    )
    found, peak = with_peak_bytes(lambda: tree.predict_proba(X))
    assert np.allclose(found, expected)
    assert np.allclose(found.sum(axis=1), 1)
    assert peak < 6 * found.nbytes
