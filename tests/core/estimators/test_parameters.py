"""A parameter out of its range is refused, with what is allowed."""

from numbers import Integral, Real

import numpy as np
import pytest

import dtree_core as dt
from dtree_core.estimators.parameters import Interval, RealNotInt

VALUES = [-1, 0, 0.0, 0.5, np.float32(0.5), 1, np.int64(1), 1.0, 2, np.inf, np.nan, "1", None, [1]]


@pytest.mark.parametrize(
    ("interval", "inside"),
    [
        (Interval(Integral, 0, None, "left"), [0, 1, np.int64(1), 2]),
        (Interval(Integral, 0, 1, "both"), [0, 1, np.int64(1)]),
        (Interval(Real, 1, None, "left"), [1, np.int64(1), 1.0, 2]),
        (Interval(Real, 0, 0.5, "right"), [0.5, np.float32(0.5)]),
        (Interval(RealNotInt, 0, 1, "right"), [0.5, np.float32(0.5), 1.0]),
        (Interval(RealNotInt, 0, 1, "neither"), [0.5, np.float32(0.5)]),
    ],
)
def test_what_an_interval_holds(interval, inside):
    assert [repr(value) for value in VALUES if value in interval] == [*map(repr, inside)]


@pytest.mark.parametrize(
    ("estimator", "allowed"),
    [
        (dt.CARTClassifier(max_depth=2.0), "an int in the range [0, inf) or None"),
        (dt.CARTClassifier(class_weight="even"), "a dict or 'balanced' or None"),
        (
            dt.CARTClassifier(cv=1),
            "a number of folds from 2, a splitter, a list of splits or None",
        ),
        (
            dt.CARTClassifier(random_state=-1),
            "an int in the range [0, 4294967295], a RandomState or None",
        ),
        (dt.C45Classifier(confidence=0), "a float in the range (0, 0.5]"),
        (dt.C45Classifier(prune="no"), "True or False"),
        (dt.C50Classifier(costs="high"), "an array or a dict or None"),
    ],
)
def test_a_refusal_says_what_is_allowed(estimator, allowed):
    with pytest.raises(ValueError, match=f"parameter of {type(estimator).__name__}") as refusal:
        estimator.fit([[0], [1]], [0, 1])
    assert f"must be {allowed}. Got " in str(refusal.value)
