"""Explaining an answer without reading the whole tree."""

import numpy as np
import pandas as pd
import pytest

from dtree_core import C45Classifier, CARTClassifier
from dtree_core.inspection import explanation
from dtree_core.models.conditions import leaf_rules


@pytest.fixture(scope="module")
def noise():
    rng = np.random.default_rng(0)
    return pd.DataFrame(rng.normal(size=(3000, 4))), rng.integers(0, 2, 3000)


def test_the_first_change_is_the_nearest_of_all_leaves_and_few_are_visited(noise, monkeypatch):
    tree, visited = CARTClassifier().fit(*noise).model_, []
    edge = explanation.edge_condition
    monkeypatch.setattr(explanation, "edge_condition", lambda *a: (visited.append(a), edge(*a))[1])
    monkeypatch.setattr(explanation, "MOST_CHANGES", 1)

    def cost(conditions, row):
        gaps = [max(c.low - row[c.feature], row[c.feature] - c.high, 0) for c in conditions]
        return np.count_nonzero(gaps), sum(gaps)

    rules = dict(leaf_rules(tree))
    for row in noise[0].to_numpy()[:10]:
        answer = tree.answers(row[:, None])[0]
        others = (rule for leaf, rule in rules.items() if tree.node_answers[leaf] != answer)
        first, *_ = explanation.nearest_changes(tree, row[:, None], np.ones(4))
        assert cost(first.conditions, row) == min(cost(rule, row) for rule in others)
    assert len(visited) / 10 < tree.n_nodes / 10


def test_a_blank_row_follows_each_branch_to_its_end_in_turn(noise):
    X = noise[0]
    tree = C45Classifier().fit(X, (X[0] > 0) ^ (X[1] > 0.5) ^ (X[2] > 1)).model_
    steps = explanation.steps_of(tree, np.full((4, 1), np.nan))
    nodes = [step.node for step in steps]
    assert tree.depth > 2
    assert nodes == sorted(range(1, tree.n_nodes), key=tree.path)
    assert [step.share for step in steps] == pytest.approx(tree.figures.n_rows[nodes] / len(X))
