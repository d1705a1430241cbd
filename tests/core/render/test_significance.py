"""What is said of a node's p: its exact value, what it tests, and what it is adjusted for."""

import math
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from scipy import special

import dtree_core as dt
from dtree_core.estimators.base import encode_for
from dtree_core.models import editing
from dtree_core.models.saved import from_json, to_json
from dtree_core.models.wording import significance_sentence, why_leaf
from dtree_core.render.cards import Cards
from dtree_core.text.numbers import p_text

ROW = np.arange(2000)
X = pd.DataFrame({"half": np.where(ROW < 1000, "a", "b"), "odd": ROW % 2})
Y = (ROW < 1000) * 1


@pytest.mark.parametrize(
    ("p", "text"),
    [
        ("1", "1"),
        ("0.04961", "0.0496"),
        ("0.000234", "0.000234"),
        ("0.0000234", "2.3e-5"),
        ("9.97e-8", "1.0e-7"),
        ("3e-412", "3.0e-412"),
        ("7.5e-123456", "7.5e-123456"),
    ],
)
def test_p_is_written_from_its_logarithm(p, text):
    assert p_text(float(Decimal(p).ln())) == f"p = {text}"


@pytest.mark.parametrize(
    ("estimator", "statistic", "n_tests", "tested", "adjusted_for"),
    [
        (dt.CHAIDClassifier(), 2000, 1, "branches differ", "ways to group"),
        (dt.ConditionalTreeClassifier(), 1999, 2, "the target", "columns tested"),
        (dt.ConditionalTreeRegressor(), 1999, 2, "the target", "columns tested"),
    ],
)
def test_a_p_below_the_smallest_float_survives_saving_and_reaches_each_picture(
    estimator, statistic, n_tests, tested, adjusted_for
):
    tree = from_json(to_json(estimator.fit(X, Y).model_))
    p = f"{2 * n_tests * Decimal(special.log_ndtr(-math.sqrt(statistic))).exp():.1e}"
    sentence = significance_sentence(tree, 0)
    assert f"χ²(1) = {statistic}, p = {p}." in sentence
    for picture in (dt.to_svg(tree), dt.to_dot(tree)):
        assert f"Adjusted p = {p}" in picture
    (note,) = Cards(tree).notes(bars=True)
    assert note.startswith("χ² measures")
    for text in (sentence, note):
        assert tested in text
        assert adjusted_for in text


def test_a_node_changed_by_hand_claims_no_p():
    estimator = dt.ConditionalTreeClassifier().fit(X, Y)
    data = encode_for(estimator, X, Y)
    split = editing.split_at(estimator.model_, 0, editing.threshold_split(data, 1, 0.5), data)
    pruned = editing.prune_at(estimator.model_, 0)
    for tree in (split, pruned):
        assert significance_sentence(tree, 0) == Cards(tree).card(0).p_value == ""
        assert not Cards(tree).notes(bars=True)
    assert why_leaf(pruned, 0) == "it was pruned by hand"


@pytest.mark.parametrize(
    ("x", "reason"),
    [
        (
            ROW % 2,
            "no column is significantly related to the target (the best has",
        ),
        (ROW < 6, "its most significant column (with an adjusted p of 0.0142) cannot divide"),
        (ROW * 0, "no column can divide"),
    ],
)
def test_a_leaf_says_why_it_is_one(x, reason):
    tree = dt.ConditionalTreeClassifier().fit(pd.DataFrame({"x": x}), Y).model_
    assert why_leaf(tree, 0).startswith(reason)
