"""`with_decision` by hand calculation, and its rule in every form of a model."""

import io
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

import dtree_core as dt
from dtree_core import read_table
from dtree_core.codegen.rules import rules_table
from dtree_core.data.encoding import encode_rows
from dtree_core.inspection.explanation import nearest_changes
from dtree_core.models.decision import decision_text
from dtree_core.models.tree import Tree
from dtree_core.scoring.batch import predict_batch
from dtree_ui.examples import EXAMPLES
from tests.notes import warns_of
from tests.strategies import CLASSIFIERS

ROWS = pd.DataFrame({"x": [0.0, 1, 2]})


def tree_of(*leaves):
    """A leaf for each of `ROWS`, with a training row for each letter."""
    return dt.CARTClassifier().fit(ROWS.loc[ROWS.index.repeat(10)], list("".join(leaves)))


TWO = tree_of("y" + "n" * 9, "yyy" + "n" * 7, "y" * 6 + "nnnn")
THREE = tree_of("aaaaabbbcc", "abbbbbbbbc", "aaaabbbbcc")


def answers(estimator, **rule):
    return "".join(dt.with_decision(estimator, **rule).predict(ROWS))


@pytest.mark.parametrize(
    ("cutoff", "expected"),
    [(0, "yyy"), (0.1, "yyy"), (0.1 + 0.2, "nyy"), (0.300001, "nny"), (0.6, "nny"), (1, "nnn")],
)
def test_a_row_on_the_cut_off_gets_the_rarer_class(cutoff, expected):
    assert answers(TWO, cutoff=cutoff) == expected


def test_a_cut_off_for_a_named_class():
    assert answers(TWO, positive="n", cutoff=0.9) == "nyy"
    assert answers(THREE, positive="c", cutoff=0.2) == "cbc"
    assert answers(THREE, positive="c", cutoff=0.25) == "aba"  # The last row ties a with b.
    assert answers(THREE, positive="b", cutoff=0.9) == "aaa"
    again = dt.with_decision(dt.with_decision(TWO, positive="n", cutoff=0.5), cutoff=0.9)
    assert "".join(again.predict(ROWS)) == "nyy"


@pytest.mark.parametrize(
    "costs",
    [
        [[0, 5], [1, 0]],
        {"n": {"y": 5}},
        pd.DataFrame({"y": [0, 5], "n": [1, 0]}, index=["y", "n"]),
        [[0, 0], [1, -5]],
    ],
    ids=range(4),
)
def test_costs_in_each_form(costs):
    """Answering n costs 0.5, 1.5 and 3, and answering y costs 0.9, 0.7 and 0.4."""
    assert answers(TWO, costs=costs) == "nyy"


def test_equal_expected_costs_go_to_the_first_class():
    assert answers(TWO, costs=[[0, 7], [3, 0]]) == "nny"


def test_a_rule_replaces_the_last_and_leaves_the_original_alone():
    before = TWO.model_.node_answers.copy()
    ruled = dt.with_decision(TWO, cutoff=0.05)
    assert answers(ruled, costs={"n": {"y": 5}}) == "nyy"
    assert answers(ruled) == "".join(TWO.predict(ROWS)) == "nny"
    assert "".join(ruled.predict(ROWS)) == "yyy"
    assert np.array_equal(TWO.model_.node_answers, before)
    assert np.array_equal(ruled.predict_proba(ROWS), TWO.predict_proba(ROWS))


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ({"cutoff": 0.5, "costs": [[0, 1], [1, 0]]}, "not both"),
        *(({"cutoff": bad}, "from 0 to 1") for bad in (-0.1, 20, np.nan, True, "0.5")),
        ({"cutoff": 0.5, "positive": "maybe"}, "not a class"),
        ({"positive": "maybe"}, "not a class"),
        ({"costs": {"n": {"maybe": 2}}}, "the classes are"),
        *(({"costs": bad}, "a row and a column") for bad in ([[0, 1]], [[0, 1], [1]], "dear")),
        *(({"costs": [[0, bad], [1, 0]]}, "finite") for bad in (np.inf, np.nan, 1e300)),
        ({"costs": {"n": {"y": np.inf}}}, "finite"),
        ({"costs": {"n": 5}}, "a row and a column"),
    ],
    ids=str,
)
def test_a_bad_rule_is_refused(rule, cause):
    with pytest.raises(dt.DataError, match=cause):
        dt.with_decision(TWO, **rule)


def test_a_number_or_an_unfitted_estimator_takes_no_rule():
    with pytest.raises(dt.DataError, match="predicts a number"):
        dt.with_decision(dt.CARTRegressor().fit(ROWS, [1, 2, 3]), cutoff=0.5)
    with pytest.raises(TypeError, match="fit it first"):
        dt.with_decision(dt.CARTClassifier(), cutoff=0.5)


def test_costs_that_make_one_answer_always_win_get_a_warning():
    with warns_of("one_answer_always_wins", name="y"):
        assert answers(TWO, costs=[[1, 5], [0, 0]]) == "yyy"


def test_each_public_function_takes_a_fitted_estimator(tmp_path):
    for export in (dt.to_rules, dt.to_sql, dt.to_python, dt.to_svg, dt.to_dot):
        assert export(TWO) == export(TWO.model_)
    dt.save_model(TWO, tmp_path / "model.json")
    assert "".join(dt.load_model(tmp_path / "model.json").predict(ROWS)) == "nny"
    assert dt.segments(TWO, ROWS, list("nny"))["rate"].tolist() == [1, 0, 0]


def test_the_rule_in_a_sentence():
    assert decision_text(TWO.model_) == ""
    assert decision_text(dt.with_decision(TWO, cutoff=0.125)) == (
        "The answer is “y” where its probability is at least 12.5%, and “n” elsewhere."
    )
    assert decision_text(dt.with_decision(THREE, cutoff=0.2)) == (
        "The answer is “c” where its probability is at least 20%, and the likeliest other class "
        "elsewhere."
    )


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("estimator", CLASSIFIERS, ids=repr)
def test_every_form_follows_the_rule_and_says_it(estimator):
    frame = EXAMPLES["titanic"].load().frame[:120]
    X = frame[["Sex", "Age", "Fare"]]
    plain = clone(estimator).fit(X, frame["Outcome"])
    for rule, words in (
        ({"positive": "survived", "cutoff": 0}, "at least 0%"),
        ({"costs": [[1, 1], [0, 0]]}, "least expected cost"),
    ):
        model = dt.with_decision(plain, **rule)
        forms = [dt.to_rules, dt.to_sql, dt.to_python]
        for export in forms + [dt.to_dot, dt.to_svg] * isinstance(model, Tree):
            assert words in export(model) and words not in export(plain)
        text = dt.to_rules(model)
        assert "likeliest class is the answer" not in text
        assert "OTHERWISE Outcome = died" not in text.split("# Trial")[0]
        if isinstance(model, Tree):
            assert set(re.findall(r"THEN Outcome = (\w+)", text)) == {"survived"}
            assert set(rules_table(model)["Prediction"]) == {"survived"}
        file = io.BytesIO(X.to_csv(index=False).encode())
        added = predict_batch(model, read_table(file, like=model)).added
        assert set(added["prediction"]) == {"survived"}
        if rules := getattr(model, "rules", None):
            columns = encode_rows(X, model.schema.features)[0]
            met = np.unique(np.concatenate([each.fires(columns) for each in rules]))
            assert (added["rule"] != "No rule applies").sum() == len(met)


def test_what_would_change_the_answer_follows_the_rule():
    for model, low in ((TWO.model_, 1.5), (dt.with_decision(TWO, cutoff=0.2), 0.5)):
        (change,) = nearest_changes(model, np.zeros((1, 1)), np.ones(1))
        assert (change.answer, change.conditions[0].low) == (1, low)
