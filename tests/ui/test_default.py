"""The default model on the pages."""

import numpy as np
import pandas as pd
import pytest

from dtree_core import default_estimator
from dtree_core.recipes.building import estimator_of
from tests.ui.driver import App


def trained(shift):
    rng = np.random.default_rng(0)
    x, shop = rng.normal(size=1200), rng.integers(300, size=1200)
    y = np.where(x / 2 + shift > rng.logistic(size=1200), "left", "stayed")
    frame = pd.DataFrame({"x": x.round(1), "shop": [f"s{each}" for each in shop], "outcome": y})
    return App().upload(frame.to_csv(index=False)).go("train"), frame


@pytest.mark.parametrize("shift", [0, -3])
def test_the_dashboard_starts_with_the_default_estimator(shift):
    app, frame = trained(shift)
    expected = default_estimator(frame[["x", "shop"]], frame["outcome"])
    assert estimator_of(app.fit.recipe).get_params() == expected.get_params()
    for said in (app.notes("one_answer_but_ranks"), app.go("tree").notes("one_answer_but_ranks")):
        assert [each["answer"] for each in said] == (["stayed"] if shift < 0 else [])
    offers_merging = any(button.label == "Merge leaves that agree" for button in app.at.button)
    assert not (offers_merging and shift < 0)


def test_a_column_passed_over_is_explained_only_while_gains_are_adjusted():
    app, _ = trained(0)
    for is_adjusted in (True, False):
        app.train("CART", Adjust_gains_for_chance=is_adjusted)
        assert app.fit.model.routes.feature[0] == (0 if is_adjusted else 1)
        for said in (
            app.inspect(app.fit.model.figures.id[0], "Splits").notes("gain_is_partly_chance"),
            app.go("impurity").notes("gain_is_partly_chance"),
        ):
            assert [(each["column"], each["used"]) for each in said] == [
                ("shop", "x")
            ] * is_adjusted


def test_choosing_a_goal_trains_at_once_and_undo_goes_back():
    question = "What is the tree for?"

    def shown(app):
        return app.widget(question).value, app.fit.recipe.algorithm, app.widget("Score").value

    app, first = App("train"), ("Right answers", "CART", "accuracy")
    assert shown(app) == first
    ranked = ("Whom to act on first", "Distilled tree", "roc_auc")
    assert shown(app.set("Algorithm", "ID3").set(question, ranked[0])) == ranked
    assert app.widget("Algorithm").value == "Distilled tree"
    assert shown(app.click("Undo")) == first
    assert shown(app.train("C4.5")) == (None, "C4.5", "accuracy")
