"""Small inputs on which tree tools go wrong, each with the result worked out by hand."""

import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dtree_core import CARTClassifier, CARTRegressor, DataError, OptimalTreeClassifier
from dtree_core.algorithms.cart.thresholds import number_cuts
from dtree_core.models.conditions import edge_condition, path_conditions
from dtree_core.models.model import encoded_for
from dtree_core.models.tree import Stop
from dtree_ui.examples import EXAMPLES
from tests.notes import warns_of
from tests.strategies import tables

_ = np.nan


def fit(x, y, **params):
    return CARTClassifier(**params).fit(pd.DataFrame({"x": x}), list(y))


def predict(model, *x):
    return "".join(model.predict(pd.DataFrame({"x": x})))


def test_the_hiring_example():
    frame = EXAMPLES["hiring"].load().frame
    X, y = frame.drop(columns="Hired"), frame["Hired"]
    cart = CARTClassifier().fit(X, y)
    tree, nodes = cart.model_, cart.model_.figures
    assert (X.columns[tree.split(0).feature], tree.split(0).cuts) == ("Interned", (0.5,))
    assert nodes.class_rows[1:3].tolist() == [[4, 4], [0, 5]]
    assert nodes.impurity[1:3].tolist() == [0.5, 0]
    assert nodes.impurity[0] - tree.gains[0] == pytest.approx(4 / 13)
    assert cart.predict([[0, 0, 0, 0, 1, 1]]).tolist() == ["Yes"]
    by_entropy = CARTClassifier(criterion="entropy").fit(X, y).model_
    assert by_entropy.gains[0] == pytest.approx(0.2751, abs=5e-5)
    root = CARTClassifier(criterion="misclassification").fit(X, y).model_.split(0)
    assert (X.columns[root.feature], root.cuts) == ("Experience", (13,))


def test_a_value_on_the_threshold_goes_left():
    model = fit([0.2, 0.2, 0.4, 0.4], "AABB")
    assert model.model_.split(0).cuts == (0.3,)
    assert predict(model, 0.3, np.nextafter(0.3, 1)) == "AB"


def test_tiny_values_are_separated():
    assert fit([1e-9, 2e-9, 8e-9, 9e-9], "AABB").model_.split(0).cuts == (5e-9,)


@given(
    st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=2, unique=True),
    st.booleans(),
)
def test_a_threshold_always_separates_its_neighbours(values, short):
    values = np.sort(values)
    cuts = number_cuts(values[:-1], values[1:], short=short)
    assert np.all((values[:-1] <= cuts) & (cuts < values[1:]))


@pytest.mark.parametrize(("scale", "shift"), [(1e-9, 0), (1e100, 0), (1, 1e12)])
def test_the_scale_of_the_target_changes_nothing(scale, shift):
    y = np.array([1, 1, 3, 3]) * scale + shift
    tree = CARTRegressor().fit([[1], [2], [3], [4]], y).model_
    assert (tree.n_leaves, tree.split(0).cuts) == (2, (2.5,))


@pytest.mark.parametrize("x", [[1, 2, 3, _, _, _], ["a", "b", "c", None, None, None]])
def test_blanks_can_form_their_own_split(x):
    tree = fit(x, "AAABBB").model_
    assert set(tree.split(0).branch_of) == {0}
    assert edge_condition(tree, 2).only_blanks
    assert tree.figures.class_rows[1:].tolist() == [[3, 0], [0, 3]]


def test_blanks_go_to_the_better_side():
    model = fit([1, 2, _, _, 8, 9], "AAAABB")
    assert model.model_.split(0).blank_shares == (1, 0)
    assert model.model_.figures.n_rows.tolist() == [6, 4, 2]
    assert predict(model, _) == "A"


def test_a_first_blank_follows_the_heavier_side():
    assert predict(fit([1, 2, 3, 9], "AAAB"), _) == "A"
    assert predict(fit([1, 7, 8, 9], "ABBB"), _) == "B"


def test_a_tie_goes_to_the_first_column():
    X = pd.DataFrame({"a": [1, 2, 3, 4], "b": [10, 20, 30, 40]})
    assert CARTClassifier().fit(X, list("AABB")).model_.split(0).feature == 0


def test_a_constant_column_gives_one_leaf():
    model = fit([5, 5, 5, 5], "AAAB", ccp_alpha="1se")
    assert model.model_.figures.stop.tolist() == [Stop.NO_SPLIT]
    assert model.predict_proba([[5]]).tolist() == [[0.75, 0.25]]
    assert model.feature_importances_.tolist() == [0]


def test_an_unseen_level_is_a_blank_and_the_user_is_told():
    model = fit(["cdi", "cdi", "cdd", "cdd"], "AABB")
    with warns_of("unseen_categories", column="x", n_rows=1, examples=("stage",)):
        assert predict(model, "stage") == predict(model, None)


def test_forty_towns_and_three_classes_fit_perfectly():
    towns = np.repeat(np.arange(40), 5)
    X = pd.DataFrame({"town": [f"town {i}" for i in towns]})
    model = CARTClassifier().fit(X, towns % 3)
    assert (model.get_n_leaves(), model.score(X, towns % 3)) == (3, 1)


def test_xor_is_learnt_except_by_misclassification_error():
    X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
    assert CARTClassifier().fit(X, y).predict(X).tolist() == y
    stuck = CARTClassifier(criterion="misclassification").fit(X, y).model_
    assert stuck.figures.stop.tolist() == [Stop.NO_GAIN]


@pytest.mark.parametrize("unit", ["s", "ns"])
def test_dates_split_on_a_day(unit):
    days = pd.to_datetime(["2024-01-01", "2024-03-01", "2024-03-04", "2024-09-01"]).as_unit(unit)
    model = fit(days, "AABB")
    assert pd.Timestamp(model.model_.split(0).cuts[0], unit="us") == pd.Timestamp("2024-03-02")
    assert predict(model, "2024-03-02", "2024-03-03") == "AB"


def test_an_ordinal_column_is_cut_in_its_own_order():
    sizes = pd.Categorical(["S", "M", "L"], categories=["S", "M", "L"], ordered=True)
    assert fit(sizes, "ABA").get_n_leaves() == 3
    assert fit(list(sizes), "ABA").get_n_leaves() == 2


def test_counts_stay_rows_under_balanced_weights():
    nodes = fit(range(10), "AAAAAAAABB", class_weight="balanced").model_.figures
    assert nodes.class_rows[0].tolist() == [8, 2]
    assert nodes.class_weights[0].tolist() == [5, 5]


def test_classes_are_in_numeric_order():
    assert fit(range(6), [2, 2, 10, 10, 5, 5]).classes_.tolist() == [2, 5, 10]


def test_columns_are_matched_by_name():
    X = pd.DataFrame({"a": [1.0, 2.0], "b": [2.0, 1.0]})
    model = CARTClassifier().fit(X, ["A", "B"])
    assert model.predict(X[["b", "a"]].assign(extra="?")).tolist() == ["A", "B"]
    with pytest.raises(DataError, match="lacks 'a'"):
        model.predict(X[["b"]])


@pytest.mark.parametrize(
    ("x", "y", "message"),
    [([1, np.inf], "AB", "'x' holds infinity"), ([1, 2], ["A", None], "blank .* in 1 of 2 rows")],
)
def test_unusable_input_is_named(x, y, message):
    with pytest.raises(DataError, match=message):
        fit(x, y)


@given(tables())
def test_each_leafs_rule_picks_out_the_rows_that_the_router_sends_there(table):
    X, y, _weights = table
    tree = CARTClassifier().fit(X, y).model_
    rng = np.random.default_rng(0)
    columns = rng.permuted(np.tile(encoded_for(tree, X), 3), axis=1)
    columns[rng.random(columns.shape) < 0.2] = np.nan
    leaves = tree.arrivals(columns).leaves
    for leaf in np.flatnonzero(tree.is_leaf):
        passes = np.ones(len(leaves), dtype=bool)
        for condition in path_conditions(tree, leaf):
            passes &= condition.passes(columns[condition.feature])
        assert passes.tolist() == (leaves == leaf).tolist()


@pytest.mark.parametrize(
    ("low", "high", "cut"),
    [(0, 1, 0.5), (12, 14, 13), (47.312, 48.052818, 47.7), (-30, 50, 0), (1.9, 3.3, 2.6),
     (41237, 44981, 43000), (7.8958, 7.925, 7.91), (-0.0213, -0.0209, -0.021), (0.1, 0.2, 0.15),
     (1e-9, 9e-9, 5e-9)],
)  # fmt: skip
def test_a_short_threshold(low, high, cut):
    assert fit([low, high], "AB", short_thresholds=True).model_.split(0).cuts == (cut,)


@given(st.integers(-99_999, 99_999), st.integers(1, 3000), st.integers(0, 6))
def test_no_decimal_in_the_middle_half_is_shorter_than_a_short_threshold(start, gap, places):
    def digits(number):
        return len(str(abs(number)).strip("0"))

    low, high = np.array([[start], [start + gap]]) / 10**places
    found = round(number_cuts(low, high, short=True)[0] * 10 ** (places + 1))
    first, last = 10 * start + 2.5 * gap, 10 * start + 7.5 * gap
    inside = range(math.floor(first) + 1, math.ceil(last))  # Rounding decides at the very ends.
    assert first <= found <= last and digits(found) <= min(map(digits, inside))


@pytest.mark.slow
@given(tables(), st.sampled_from([CARTClassifier, OptimalTreeClassifier]))
def test_short_thresholds_divide_the_training_rows_as_midpoints_do(table, kind):
    X, y, weights = table
    X = X.apply(lambda values: values * np.pi if values.dtype == float else values)
    short, middle = (kind(short_thresholds=flag).fit(X, y, weights) for flag in (True, False))
    assert short.apply(X).tolist() == middle.apply(X).tolist()
    assert all(len(repr(key)) <= 5 for key in short.model_.routes.keys.tolist())
