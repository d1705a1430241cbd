"""Editing a tree, listing its leaves, and explaining its answers."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from dtree_core import C45Classifier, CARTClassifier, DataError
from dtree_core.algorithms.cart import grow_cart
from dtree_core.estimators.base import encode_for, fit_model
from dtree_core.inspection.candidate_splits import candidate_splits
from dtree_core.inspection.explanation import nearest_changes, steps_of
from dtree_core.inspection.leaves import leaves_table
from dtree_core.models import editing
from dtree_core.models.saved import from_json, to_json
from dtree_core.models.wording import condition_text
from dtree_core.pruning.redundant_splits import merge_same_answers
from tests.core.experiments import example_experiment
from tests.strategies import tables

grow = partial(grow_cart, criterion="gini")


@pytest.fixture(scope="module")
def hiring():
    data = example_experiment("hiring").train
    return grow(data), data


@given(tables(), st.integers(0, 99))
def test_pruning_a_node_and_growing_it_again_gives_the_tree_back(table, pick):
    data = encode_for(CARTClassifier(), *table)
    tree = grow(data)
    for node in np.flatnonzero(~tree.is_leaf)[pick % max(tree.n_leaves - 1, 1) :][:1]:
        pruned = editing.prune_at(tree, node)
        assert pruned.n_leaves == tree.n_leaves - tree.leaves_below[node] + 1
        again = editing.grow_at(pruned, pruned.find(node), grow, data)
        assert again.outputs(data.columns) == pytest.approx(tree.outputs(data.columns))
        assert again.figures.id[again.figures.edited].tolist() == [node]
        assert len(set(again.figures.id)) == again.n_nodes
        assert not tree.is_edited


def test_a_split_by_hand_counts_its_rows_and_survives_saving(hiring):
    tree, data = hiring
    edited = editing.split_at(tree, 1, editing.threshold_split(data, 1, 0.5), data)
    # Of the eight who were not interns, the unemployed are 3 No and 1 Yes.
    assert edited.figures.class_rows.tolist() == [[4, 9], [4, 4], [0, 5], [3, 1], [1, 3]]
    assert from_json(to_json(edited)).figures.edited.tolist() == [False, True, False, False, False]
    with pytest.raises(DataError, match="no rows"):
        editing.split_at(tree, 1, editing.threshold_split(data, 1, 7), data)


def test_groups_by_hand_leave_a_branch_for_the_rest():
    data = encode_for(CARTClassifier(), pd.DataFrame({"job": list("aabccc")}), [0, 0, 1, 1, 1, 0])
    edited = editing.split_at(grow(data), 0, editing.grouped_split(data, 0, [[0], [1]]), data)
    assert edited.figures.n_rows.tolist() == [6, 2, 1, 3]
    assert edited.split(0).blank_shares == (0, 0, 1)


def test_rivals_say_that_two_columns_tie():
    X = pd.DataFrame({"a": [1, 2, 3, 4], "c": [1, 2, 1, 2], "b": [10, 20, 30, 40]})
    candidates = candidate_splits(encode_for(CARTClassifier(), X, list("AABB")), "gini")
    assert [(r.split.feature, r.gain, r.tied) for r in candidates] == [
        (0, 0.5, True),
        (2, 0.5, True),
        (1, 0, False),
    ]


def test_the_leaves_table_against_pandas_and_scipy():
    experiment = example_experiment("titanic")
    table = leaves_table(grow(experiment.train, max_depth=1), experiment.test)
    women, y = experiment.train.columns[0] == 0, experiment.train.y
    row = table.iloc[0]
    assert (row["rule"], row["prediction"], row["rows"]) == (
        "Sex is female",
        "survived",
        women.sum(),
    )
    tested = experiment.test.y[experiment.test.columns[0] == 0]
    interval = stats.binomtest(tested.sum(), len(tested)).proportion_ci(method="wilson")
    assert (row["test_low"], row["test_high"]) == pytest.approx(tuple(interval))
    assert row["lift"] == pytest.approx(y[women].mean() / y.mean())
    assert row["test_value"] == pytest.approx(tested.mean())


def test_the_applicant_goes_right_and_would_fail_without_the_internship(hiring):
    tree, _ = hiring
    row = np.array([[0.0], [0], [0], [0], [1], [1]])
    assert [step.text for step in steps_of(tree, row)] == ["Interned is 1, so Interned > 0.5"]
    (change,) = nearest_changes(tree, row, np.ones(6))
    assert [condition_text(c, tree.schema) for c in change.conditions] == ["Interned ≤ 0.5"]
    assert tree.schema.classes[change.answer] == "No"


def test_a_blank_is_shared_among_the_branches():
    data = encode_for(C45Classifier(), pd.DataFrame({"x": range(10)}), list("aaaaaaabbb"))
    steps = steps_of(fit_model(C45Classifier(), data), np.array([[np.nan]]))
    assert [step.share for step in steps] == pytest.approx([0.7, 0.3])
    assert steps[0].text == "x is blank, so 70% of it goes with: x ≤ 6"


def test_merging_keeps_the_mark_of_an_edit():
    data = encode_for(CARTClassifier(), pd.DataFrame({"x": range(8)}), list("AAAAABAA"))
    merged = merge_same_answers(editing.prune_at(grow(data), 2))
    assert (merged.n_leaves, merged.is_edited) == (1, True)
