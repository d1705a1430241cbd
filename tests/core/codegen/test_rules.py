"""What rules and labels say, wherever they are written."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import dtree_core as dt
from dtree_core.codegen.rules import rules_table
from dtree_core.inspection.explanation import steps_of
from dtree_core.inspection.leaves import leaves_table
from dtree_core.models.model import encoded_for
from dtree_core.models.node_statistics import has_weighted_probabilities, real_rates
from dtree_core.models.tree import Stop
from dtree_core.models.wording import why_leaf
from dtree_core.render.cards import Cards
from dtree_core.text.numbers import probability_text


def narrowed(others=("c", "d")):
    """Where x is 1, g is only ever a or b."""
    rows = [(0, g, "N") for g in ("a", "b", *others) for _ in range(12)]
    rows += [(1, "a", "A")] * 10 + [(1, "b", "B")] * 14
    frame = pd.DataFrame(rows, columns=["x", "g", "y"])
    return frame[["x", "g"]], frame["y"]


def rare(**settings):
    """5% positive, and 13 of the 100 rows where x is 1."""
    x, y = [1] * 100 + [0] * 300, ["yes"] * 13 + ["no"] * 380 + ["yes"] * 7
    return dt.CARTClassifier(**settings).fit(pd.DataFrame({"x": x}), y).model_


def test_a_rule_brackets_its_alternatives_and_sets_unseen_levels_apart(tmp_path):
    tree = dt.CARTClassifier().fit(*narrowed()).model_
    rule = "x > 0.5 AND (g is b or missing, or unseen here: c, d)"
    assert f"IF {rule} THEN y = B" in dt.to_rules(tree)
    assert rule in set(rules_table(tree)["Rule"]) & set(leaves_table(tree)["rule"])
    assert tree.predict(pd.DataFrame({"x": 1, "g": ["b", "c", "d", None]})).tolist() == ["B"] * 4
    assert "b\\n(or any other)" in dt.to_dot(tree)
    assert ">b (or any other)<" in dt.to_svg(tree)
    dt.save_model(tree, tmp_path / "model.json")
    saved = dt.load_model(tmp_path / "model.json")
    assert (dt.to_rules(saved), dt.to_svg(saved)) == (dt.to_rules(tree), dt.to_svg(tree))


@pytest.mark.parametrize(
    "estimator",
    [
        dt.CARTClassifier(),
        dt.CHAIDClassifier(min_samples_split=2, min_samples_leaf=1),
        dt.ID3Classifier(),
        dt.C45Classifier(),
        dt.C50Classifier(subsets=False),
    ],
)
def test_an_edge_names_only_levels_that_its_rows_have(estimator):
    X, y = narrowed()
    tree = estimator.fit(X, y).model_
    columns, cards = encoded_for(tree, X), Cards(tree)
    below_g = [n for n in range(1, tree.n_nodes) if tree.routes.feature[tree.parent[n]] == 1]
    assert below_g
    for node in (n for n in below_g if tree.figures.n_rows[n]):
        assert set(cards.card(node).edge.parts) == set(X["g"][tree.shares_at(node, columns) > 0])


def test_c50_names_the_unseen_levels_that_it_fused_with_a_leaf():
    tree = dt.C50Classifier().fit(*narrowed()).model_
    assert Cards(tree).card(tree.n_nodes - 1).edge.parts == ["b", "c", "d"]


def test_a_path_says_that_a_level_was_not_seen():
    tree = dt.CARTClassifier().fit(*narrowed()).model_
    said = [steps_of(tree, np.array([[1.0], [code]]))[-1].text for code in (1, 2)]
    assert said == ["g is b", "g is a value not seen at this node, so it goes with: g is b"]


def test_a_range_with_blanks_reads_one_way():
    x = pd.DataFrame({"x": [0, 1, 1, None, 2]})
    assert "IF x > 0.5 and ≤ 1.5, or missing THEN" in dt.to_rules(
        dt.CARTClassifier().fit(x, list("ABBBC")).model_
    )


def test_downloads_list_every_level_and_the_screen_need_not():
    levels = [f"level{i:03}" for i in range(120)]
    tree = dt.CARTClassifier().fit(pd.DataFrame({"g": levels}), ["A", "B"] * 60).model_
    shown = " ".join(re.findall("<text[^>]*>([^<]*)", dt.to_svg(tree)))
    for text in (dt.to_rules(tree), dt.to_dot(tree), leaves_table(tree).to_csv(), shown):
        assert set(re.findall(r"level\d+", text)) == set(levels)
    assert leaves_table(tree, brief=True)["rule"][0].endswith("or 10 others")


def test_probabilities_are_short_and_never_certain_unless_they_are():
    assert [probability_text(p) for p in (2 / 3, 1, 0.99999, 1 / 300)] == [
        "0.6667", "1", "0.99999", "0.003333",
    ]  # fmt: skip
    x = pd.DataFrame({"x": [0] * 10 + [1] * 20 + [None]})
    text = dt.to_rules(dt.C45Classifier().fit(x, ["A"] * 10 + ["B"] * 21).model_)
    assert "33.33% of missing" in text and not re.search(r"\d{6}", text)
    lopsided = dt.CARTClassifier().fit([[0]] * 1000, ["A"] * 997 + ["B"] * 3).model_
    assert Cards(lopsided).card(0).qualifier == "99.7%"


def test_a_class_that_is_a_number_does_not_run_into_its_rate():
    tree = dt.CARTClassifier().fit([[0]] * 100, [0] * 93 + [1] * 7).model_
    assert "[100 rows; “0” 0.93; “1” 0.07]" in dt.to_rules(tree)
    assert ">1: 7.0%<" in dt.to_svg(replace(tree, schema=replace(tree.schema, positive=1)))


def test_a_weighted_probability_is_called_so_beside_the_real_rate():
    tree = rare(class_weight="balanced")
    weighted = 13 * 19 / (13 * 19 + 87)
    assert (
        "[100 rows; weighted probability: no 0.2605, yes 0.7395; share of rows: no 0.87, yes 0.13]"
    ) in dt.to_rules(tree)
    rule, leaf = rules_table(tree).iloc[0], leaves_table(tree).iloc[0]
    assert (rule["Weighted P(yes)"], rule["Share of rows (yes)"]) == (0.7395, 0.13)
    assert (leaf["weighted_probability"], leaf["rate"]) == pytest.approx((weighted, 0.13))
    assert (
        "The weighted probability of “yes” is 74%, and its share of the training rows here is 13%."
    ) in Cards(tree).card(2).details
    assert "weighs 19 times" in dt.to_dot(tree)
    assert real_rates(tree, np.array([[1.0]])) == pytest.approx([0.87, 0.13])


@pytest.mark.parametrize("class_weight", [None, {"yes": 2, "no": 2}])
def test_equal_weights_do_not_make_a_probability_weighted(class_weight):
    tree = rare(class_weight=class_weight)
    assert not has_weighted_probabilities(tree) and not Cards(tree).weights_note
    assert "[100 rows; no 0.87; yes 0.13]" in dt.to_rules(tree)


def test_boosted_trials_share_one_set_of_columns():
    rng = np.random.default_rng(0)
    X = rng.random((200, 3))
    model = dt.C50Classifier(trials=3).fit(X, X.sum(axis=1) + rng.random(200) > 2).model_
    table = rules_table(model)
    assert set(table["Trial"]) == {1, 2, 3} and "Weighted P(True)" in table
    assert table.notna().all(axis=None)


def test_an_empty_leaf_claims_no_share_of_rows():
    tree = dt.ID3Classifier().fit(*narrowed()).model_
    empty = np.flatnonzero(tree.figures.n_rows == 0)
    assert {Cards(tree).card(node).qualifier for node in empty} == {"as its parent"}
    assert leaves_table(tree).query("rows == 0")["confidence"].isna().all()


def test_only_a_tree_that_has_its_most_leaves_says_so():
    rng = np.random.default_rng(0)
    tree = dt.CARTClassifier(max_leaf_nodes=8).fit(rng.random((99, 2)), rng.random(99) > 0.5).model_
    pruned = tree.collapse(np.arange(tree.n_nodes) == tree.parent[-1])
    for model, reached in ((tree, True), (pruned, False)):
        leaf = np.flatnonzero(model.figures.stop == Stop.MAX_LEAVES)[0]
        assert (model.n_leaves == 8) == ("reached its maximum" in why_leaf(model, leaf)) == reached
