"""CART against the frozen runs of scikit-learn and rpart."""

import numpy as np
import pytest

from dtree_core import CARTClassifier, CARTRegressor
from dtree_core.models.conditions import edge_condition
from dtree_core.pruning.cost_complexity import alpha_steps, closing_alphas
from tests.references import frozen_runs, one_hot, reference_table

WITH_TIE_FREE_RUNS = [
    "diabetes", "german_credit", "house_votes", "mpg", "ozone", "penguins", "soybean",
    "thyroid_sick", "titanic", "trees", "weather_nominal", "weather_numeric",
]  # fmt: skip


def estimator_for(frozen, **params):
    return (CARTRegressor if frozen["task"] == "regression" else CARTClassifier)(**params)


def assert_same_figures(tree, node, expected):
    assert tree.nodes.n_rows[node] == expected["n"]
    if "counts" in expected:
        assert list(tree.nodes.class_rows[node]) == expected["counts"]
    else:
        assert tree.nodes.value[node, 0] == pytest.approx(expected["mean"])


def assert_same_as_scikit_learn(tree, node, expected):
    assert_same_figures(tree, node, expected)
    assert tree.nodes.impurity[node] == pytest.approx(expected["stats"]["impurity"], 1e-6, 1e-9)
    assert tree.is_leaf[node] == ("children" not in expected)
    for child, theirs in zip(tree.children(node), expected.get("children", []), strict=True):
        condition, when = edge_condition(tree, child), theirs["when"]
        column = tree.schema.features[condition.feature]
        assert column.name == expected["feature"]
        assert condition.high == pytest.approx(when.get("le", np.inf))
        if not condition.only_blanks:
            assert condition.low == pytest.approx(when.get("gt", -np.inf))
        assert_same_as_scikit_learn(tree, child, theirs)


@pytest.mark.parametrize("table", WITH_TIE_FREE_RUNS)
def test_tie_free_scikit_learn_runs_match_split_for_split_and_alpha_for_alpha(shared, table):
    frozen = frozen_runs(shared, "cart_sklearn", table)
    X, y = reference_table(shared, table)
    X = one_hot(X)
    runs = [run for run in frozen["runs"].values() if run["tie_free"]]
    assert runs
    for run in runs:
        tree = estimator_for(frozen, **run["params"]).fit(X, y).model_
        assert_same_as_scikit_learn(tree, 0, run["tree"])
        if path := run.get("ccp_path"):
            steps = sorted(set(path["alphas"]))  # scikit-learn lists tied links one by one.
            assert list(alpha_steps(closing_alphas(tree))) == pytest.approx(steps, 1e-6)
            for alpha, leaves in zip(path["alphas"], path["leaves_just_above_alpha"], strict=True):
                pruned = estimator_for(frozen, **run["params"], ccp_alpha=alpha * (1 + 1e-6))
                assert pruned.fit(X, y).get_n_leaves() == leaves


def rows_of(when, values):
    if "in" in when:
        return values.isin(when["in"])
    return values < when["lt"] if "lt" in when else values >= when["ge"]


@pytest.mark.parametrize("table", ["car", "german_credit", "mpg", "weather_nominal"])
def test_each_rpart_node_is_split_as_rpart_splits_it(shared, table):
    """rpart prunes by another measure, so each of its nodes is compared with a stump of ours."""
    frozen = frozen_runs(shared, "cart_rpart", table)
    X, y = reference_table(shared, table)
    n_subsets = 0
    for run in frozen["runs"].values():
        params = run["params"]
        criteria = {"gini": "gini", "information": "entropy", None: "squared_error"}
        stump = estimator_for(
            frozen,
            criterion=criteria[params.get("split")],
            min_samples_leaf=params["minbucket"],
            max_depth=1,
        )
        pending = [(run["tree"], X)]
        while pending:
            expected, rows = pending.pop()
            if "children" not in expected:
                continue
            children = expected["children"]
            sides = [rows[rows_of(c["when"], rows[expected["feature"]])] for c in children]
            pending += zip(children, sides, strict=True)
            if "tie" in expected or "tie" in expected["stats"]:
                continue
            tree = stump.fit(rows, y[rows.index]).model_
            assert tree.schema.names[tree.split(0).feature] == expected["feature"]
            columns = tree._encode(rows)
            ours = {frozenset(rows.index[tree.shares_at(child, columns) == 1]) for child in (1, 2)}
            assert ours == {frozenset(side.index) for side in sides}
            n_subsets += "in" in children[0]["when"]
    assert n_subsets > 0
