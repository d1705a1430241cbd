"""Groups stay together, and time runs forward."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import GroupKFold, cross_val_score

from dtree_core import CARTClassifier, DataError, depth_curve
from dtree_core.model_selection.experiment import Problem, make_experiment
from dtree_core.model_selection.folds import make_folds
from dtree_core.model_selection.reduced_error import divide_for_pruning
from dtree_core.model_selection.scores import SCORES
from dtree_core.recipes.recipe import Recipe
from dtree_core.schema import Task
from dtree_core.training.fitting import train


def visits(seed=0, n_people=60):
    """A person's class is random, and only their height gives them away."""
    rng = np.random.default_rng(seed)
    who = np.repeat(np.arange(n_people), rng.integers(4, 12, n_people))
    columns = {
        "who": who,
        "height": rng.random(n_people)[who],
        "day": rng.integers(0, 40, len(who)),
    }
    return pd.DataFrame(columns).assign(y=rng.integers(0, 2, n_people)[who])


def experiment(frame, seed=0, share=0.25, **roles):
    return make_experiment(
        frame, Problem("y", Task.CLASSIFICATION, ("height",), share, seed, **roles)
    )


def divisions(each):
    """Every pair of rows fitted on and rows scored, the inner ones too."""
    outer = [(each.train.take(fit), each.train.take(held)) for fit, held in each.folds]
    fitted = outer[-1][0]
    inner = [(fitted.take(fit), fitted.take(held)) for fit, held in make_folds(fitted)]
    return [(each.train, each.test), *outer, *inner, divide_for_pruning(each.train, 0)]


@given(st.integers(0, 10**6), st.sampled_from([0.1, 0.25, 0.5]))
def test_no_group_is_on_both_sides_and_no_row_is_scored_from_its_future(seed, share):
    frame = visits(seed)
    grouped, timed = (
        experiment(frame, seed, share, **role) for role in ({"group": "who"}, {"time": "day"})
    )
    assert not set(frame["who"][grouped.train_rows]) & set(frame["who"][grouped.test_rows])
    assert frame["day"][timed.train_rows].max() < frame["day"][timed.test_rows].min()
    for each in (grouped, timed):
        assert each.test.n_rows / len(frame) == pytest.approx(share, abs=0.05)
        assert len(each.folds) == 5
    assert all(not set(fit.groups) & set(held.groups) for fit, held in divisions(grouped))
    assert all(fit.times.max() < held.times.min() for fit, held in divisions(timed))
    assert sorted(np.concatenate([held for _, held in grouped.folds])) == [
        *range(grouped.train.n_rows)
    ]


def test_with_both_roles_the_latest_groups_are_tested():
    frame = visits().assign(day=lambda rows: rows["day"] + 5 * rows["who"])
    both, first_day = (
        experiment(frame, group="who", time="day"),
        frame.groupby("who")["day"].transform("min"),
    )
    assert first_day[both.train_rows].max() < first_day[both.test_rows].min()
    assert all(not set(fit.groups) & set(held.groups) for fit, held in divisions(both))


def test_a_group_takes_away_a_score_that_came_from_knowing_the_person():
    recipe, accuracy = Recipe("CART", Task.CLASSIFICATION), SCORES["accuracy"]
    plain, grouped = (
        train(recipe, experiment(visits(), **role)) for role in ({}, {"group": "who"})
    )
    assert plain.cv.summary(accuracy)[0] > 0.95 > 0.7 > grouped.cv.summary(accuracy)[0]


def test_a_curve_takes_groups():
    frame = visits()
    X, y, who = frame[["height"]], frame["y"], frame["who"].map("p{}".format)
    curve = depth_curve(CARTClassifier(), X, y, cv=GroupKFold(4), groups=who)
    refit = cross_val_score(
        CARTClassifier(max_depth=4), X, y, cv=GroupKFold(4), groups=pd.factorize(who)[0]
    )
    assert curve["cv_score"][3] == pytest.approx(refit.mean())
    assert depth_curve(CARTClassifier(), X, y, groups=who)["cv_score"].max() < 0.7
    with pytest.raises(DataError, match="3 labels for"):
        depth_curve(CARTClassifier(), X, y, groups=[1, 2, 3])


@pytest.mark.parametrize(
    ("role", "values", "message"),
    [
        ("group", lambda who: who % 4, "has only 4 groups"),
        ("time", lambda who: who % 2, "has only 2 values"),
        ("time", lambda who: who.map("p{}".format), "has no order"),
    ],
)
def test_a_column_that_cannot_serve_says_why(role, values, message):
    frame = visits()
    with pytest.raises(DataError, match=message):
        experiment(frame.assign(bad=values(frame["who"])), **{role: "bad"})
