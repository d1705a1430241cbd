"""Short thresholds, for the algorithms that cut at a value of the training rows."""

import math
import re
from decimal import ROUND_CEILING, Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone

import dtree_core as dt
from dtree_core.algorithms.rounding import rounded_up
from dtree_core.estimators.base import CutsAtValues
from tests.strategies import CLASSIFIERS, REGRESSORS, tables

ROUNDING = [each for each in CLASSIFIERS + REGRESSORS if isinstance(each, CutsAtValues)]


def short(estimator):
    return clone(estimator).set_params(short_thresholds=True)


@pytest.mark.parametrize(
    ("cut", "below", "text"),
    [(47.312819, 47.45, "47.4"), (47.312819, 47.4, "47.32"), (2.45, 2.5, "2.45"), (27, 35, "27.0"),
     (0.1 + 0.2, 0.4, "0.31"), (-0.3, 0.5, "0.0"), (-7.8958, -7.7, "-7.8"), (1e30, 2e30, "1e+30"),
     (1.23456e-12, 1.31e-12, "1.3e-12"), (math.inf, math.inf, "inf"), (-math.inf, 1, "-inf"),
     (math.pi, math.nextafter(math.pi, 4), repr(math.pi))],
)  # fmt: skip
def test_a_threshold_is_rounded_up(cut, below, text):
    assert repr(rounded_up(np.array([float(cut)]), np.array([below])).item()) == text


@given(st.floats(-1e4, 1e4), st.floats(1e-8, 10))
def test_rounding_is_that_of_decimals(cut, gap):
    tried = (Decimal(repr(cut)).quantize(Decimal(10) ** -n, ROUND_CEILING) for n in range(12))
    expected = next(float(each) for each in tried if float(each) < cut + gap)
    assert rounded_up(np.array([cut]), np.array([cut + gap])).item() == expected


@pytest.mark.filterwarnings("ignore::UserWarning")
@given(tables(), st.sampled_from(ROUNDING))
def test_the_training_rows_get_the_same_answers(table, estimator):
    X, y, weights = table
    X = X.apply(lambda values: values * np.pi if values.dtype == float else values)
    rounded, plain = (each.fit(X, y, weights) for each in (short(estimator), clone(estimator)))
    method = "predict_proba" if hasattr(plain, "classes_") else "predict"
    assert getattr(rounded, method)(X).tolist() == getattr(plain, method)(X).tolist()


@pytest.mark.parametrize("estimator", ROUNDING, ids=repr)
def test_the_rules_show_the_short_threshold_and_it_is_the_real_one(estimator):
    X = pd.DataFrame({"x": np.repeat([1.23456789, 2.34567891, 2.45], 20)})
    y = np.repeat([0, 0, 1], 20)
    rounded, plain = short(estimator).fit(X, y), clone(estimator).fit(X, y)
    long = re.compile(r"x (≤|<=) \d\.\d{8}")
    assert long.search(dt.to_rules(plain)) and not long.search(dt.to_rules(rounded))
    new = pd.DataFrame({"x": [2.4, 2.4000001]})
    assert plain.predict(new).tolist() == [1, 1] and rounded.predict(new).tolist() == [0, 1]


def test_a_row_of_no_weight_does_not_hold_a_threshold_back():
    X, y = pd.DataFrame({"x": [1.234] * 5 + [1.235] + [3.0] * 5}), [0] * 6 + [1] * 5
    tree = dt.C45Classifier(short_thresholds=True).fit(X, y, [1] * 5 + [0] + [1] * 5)
    assert tree.model_.split(0).cuts == (2,)
