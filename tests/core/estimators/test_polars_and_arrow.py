"""Every function that takes a table gives the same for polars and Arrow as for pandas."""

from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.base import clone, is_classifier

import dtree_core as dt
from tests.core.estimators import tables
from tests.core.estimators.tables import AMOUNT, GROUPS, WEIGHTS, Y
from tests.strategies import CLASSIFIERS, REGRESSORS

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "ignore:.*outside the training range")

SIZES = ["S", "M", "L"]
CELLS = {
    "pay": [None if np.isnan(pay) else Decimal(f"{pay:.2f}") for pay in tables.X["pay"]],
    "town": [town if isinstance(town, str) else None for town in tables.X["town"]],
    "joined": [None if pd.isna(day) else day.date() for day in tables.X["joined"]],
    "member": [None, *tables.X["member"].tolist()[1:]],
    "size": [None, *(SIZES[size] for size in np.digitize(AMOUNT[1:] + GROUPS[1:] / 3, [2, 4]))],
    "visits": [None, *GROUPS[1:].tolist()],
}
PANDAS = pd.DataFrame(CELLS).astype(
    {
        "pay": float,
        "joined": "datetime64[us]",
        "size": pd.CategoricalDtype(SIZES, ordered=True),
    }
)
POLARS = pl.DataFrame(
    CELLS,
    schema_overrides={"pay": pl.Decimal(6, 2), "town": pl.Categorical, "size": pl.Enum(SIZES)},
)
ARROW = pa.table(CELLS | {"size": pa.array(PANDAS["size"])})
#: A table, the same with its columns reversed, and how its library makes a column.
LIBRARIES = {
    "polars": (POLARS, POLARS[:, ::-1], lambda values: pl.Series("y", values.tolist())),
    "arrow": (ARROW, ARROW.select(list(CELLS)[::-1]), pa.array),
    "pandas on arrow": (
        backed := ARROW.to_pandas(types_mapper=pd.ArrowDtype),
        backed.iloc[:, ::-1],
        lambda values: pd.Series(pd.arrays.ArrowExtensionArray(pa.array(values)), name="y"),
    ),
}


@pytest.fixture(params=LIBRARIES)
def library(request):
    return LIBRARIES[request.param]


@pytest.mark.parametrize("estimator", [*CLASSIFIERS, *REGRESSORS], ids=str)
def test_an_estimator_learns_the_same_model(estimator, library):
    table, backwards, column = library
    y = Y if is_classifier(estimator) else AMOUNT
    expected = clone(estimator).fit(PANDAS, y, WEIGHTS)
    found = clone(estimator).fit(table, column(y), column(WEIGHTS))
    kinds = [column.kind for column in found.model_.schema.features]
    assert kinds == ["numeric", "nominal", "date", "nominal", "ordinal", "numeric"]
    assert dt.to_rules(found) == dt.to_rules(expected)
    assert expected.predict(backwards).tolist() == expected.predict(PANDAS).tolist()
    score = found.score(backwards, column(y), column(WEIGHTS))
    assert score == expected.score(PANDAS, y, WEIGHTS)


@pytest.mark.parametrize("curve", [dt.depth_curve, dt.cost_complexity_curve])
def test_curves(curve, library):
    (table, _, column), cart = library, dt.CARTClassifier()
    found = curve(cart, table, column(Y), sample_weight=column(WEIGHTS), groups=column(GROUPS))
    assert found.equals(curve(cart, PANDAS, Y, sample_weight=WEIGHTS, groups=GROUPS))


def test_stability_and_the_default_estimator(library):
    (table, _, column), cart = library, dt.CARTClassifier(max_depth=2)
    found = dt.stability(cart, table, column(Y), 6, groups=column(GROUPS))
    assert found.equals(dt.stability(cart, PANDAS, Y, 6, groups=GROUPS))
    for y in (Y, AMOUNT):
        assert repr(dt.default_estimator(table, column(y))) == repr(dt.default_estimator(PANDAS, y))


def test_segments_and_probabilities(library):
    (_, backwards, column), cart = library, dt.CARTClassifier(max_depth=4).fit(PANDAS, Y)
    found = dt.segments(cart, backwards, column(Y), sample_weight=column(WEIGHTS))
    assert found.equals(dt.segments(cart, PANDAS, Y, sample_weight=WEIGHTS))
    assert np.array_equal(cart.model_.predict_proba(backwards), cart.predict_proba(PANDAS))


def test_leaves_paths_and_explanations(library):
    (_, backwards, _), cart = library, dt.CARTClassifier(max_depth=4).fit(PANDAS, Y)
    assert np.array_equal(cart.apply(backwards), cart.apply(PANDAS))
    assert str(cart.decision_path(backwards)) == str(cart.decision_path(PANDAS))
    for row in (0, 1):
        one = slice(row, row + 1)
        assert str(dt.explain(cart, backwards[one])) == str(dt.explain(cart, PANDAS[one]))


@pytest.mark.parametrize("make", [pl.DataFrame, pa.table])
def test_costs_whose_rows_have_no_labels_are_refused(make):
    costs = make({"yes": [5, 0], "no": [0, 1]})
    with pytest.raises(dt.DataError, match="no row labels"):
        dt.with_decision(dt.CARTClassifier().fit(PANDAS, Y), costs=costs)


@pytest.mark.parametrize(
    "make", [POLARS.lazy, ARROW.to_reader, lambda: duckdb.connect().from_arrow(ARROW)]
)
def test_a_lazy_table_is_refused(make):
    cart = dt.CARTClassifier(max_depth=1).fit(PANDAS, Y)
    for use in (cart.predict, cart.model_.predict, lambda X: dt.depth_curve(cart, X, Y)):
        with pytest.raises(dt.DataError, match="has not loaded its rows"):
            use(make())


def test_an_arrow_table_is_read_by_its_own_types_and_not_by_those_it_had_in_pandas():
    table = pa.Table.from_pandas(pd.DataFrame({"x": [str(i) for i in range(100)]}))
    table = table.set_column(0, "x", table["x"].cast(pa.float64()))
    model = dt.CARTClassifier().fit(table, np.arange(100) > 49)
    assert model.predict(pd.DataFrame({"x": [10.5, 90.5]})).tolist() == [False, True]


@pytest.mark.parametrize(("name", "columns"), [("region", ["x", "region"]), (None, ["x"])])
def test_what_was_an_index_is_a_column_if_it_has_a_name(name, columns):
    frame = pd.DataFrame({"x": range(4)}, pd.Index(list("nsns"), name=name))
    model = dt.CARTClassifier().fit(pa.Table.from_pandas(frame), [0, 1, 0, 1])
    assert model.feature_names_in_.tolist() == columns
