import json

import numpy as np
import pandas as pd

import dtree_core as dt
from dtree_core.models.conditions import edge_condition
from dtree_core.models.wording import condition_text
from tests.ui.driver import App


def test_highlight_counts_its_matches_and_dims_nothing_without_one():
    app = App("tree", example="iris").inspect(2, "Edit").click("Prune here")
    names, answers = app.fit.model.schema.class_names, app.fit.model.node_answers[1:].tolist()
    (absent,) = {0, 1, 2} - set(answers)
    app.set("Highlight", ("class", absent))
    assert f"No leaf answers “{names[absent]}”" in app.text
    assert app.tree["lit"] is None
    app.set("Highlight", ("class", answers[0]))
    assert "is the answer in 1 of 2 leaves" in app.text and "No leaf" not in app.text
    assert app.tree["lit"] == [1]


def test_the_leaves_have_whole_rules_and_short_figures():
    towns = [f"town{n:02}" for n in range(20)] * 30
    y = np.arange(600) % 2 * 1000 / 7 + np.random.default_rng(0).random(600) / 1000
    app = App().upload(pd.DataFrame({"town": towns, "y": y}).to_csv(index=False))
    app.go("tree")
    assert all(town in " ".join(app.leaves["rule"]) for town in towns)
    columns = json.loads(app.at.get("bidi_component")[1].proto.json)["columns"]
    assert "142.9" in columns["prediction"]["texts"]
    assert "142.9 to 142.9" in columns["test_low"]["texts"]


def test_a_long_list_of_categories_is_given_by_its_exceptions():
    def conditions(values):
        X = pd.DataFrame({"Income": values})
        tree = dt.CARTClassifier().fit(X, X["Income"].isin(["<100", "b"])).model_
        return {condition_text(edge_condition(tree, n), tree.schema, most=4) for n in (1, 2)}

    levels = ["<100", *"bcdefg"]
    assert "Income is any category except <100 and b" in conditions(levels)
    assert "Income is missing, or any category except <100 and b" in conditions([*levels, None])
