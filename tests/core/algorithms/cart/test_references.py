"""CART against the frozen runs of scikit-learn and rpart."""

from collections import Counter

import numpy as np
import pytest

from dtree_core import CARTClassifier, CARTRegressor
from dtree_core.models.conditions import edge_condition
from dtree_core.models.model import encoded_for
from dtree_core.pruning.cost_complexity import alpha_steps, closing_alphas
from tests.references import comparable_runs, frozen_runs, one_hot, reference_table, tables_of


def estimator_for(frozen, **params):
    return (CARTRegressor if frozen["task"] == "regression" else CARTClassifier)(**params)


def assert_same_figures(tree, node, expected):
    assert tree.figures.n_rows[node] == expected["n"]
    if "counts" in expected:
        assert list(tree.figures.class_rows[node]) == expected["counts"]
    else:
        assert tree.figures.value[node, 0] == pytest.approx(expected["mean"])


def assert_same_as_scikit_learn(tree, node, expected):
    assert_same_figures(tree, node, expected)
    assert tree.figures.impurity[node] == pytest.approx(expected["stats"]["impurity"], 1e-6, 1e-9)
    assert tree.is_leaf[node] == ("children" not in expected)
    for child, theirs in zip(tree.children(node), expected.get("children", []), strict=True):
        condition, when = edge_condition(tree, child), theirs["when"]
        column = tree.schema.features[condition.feature]
        assert column.name == expected["feature"]
        assert condition.high == pytest.approx(when.get("le", np.inf))
        if not condition.only_blanks:
            assert condition.low == pytest.approx(when.get("gt", -np.inf))
        assert_same_as_scikit_learn(tree, child, theirs)


def test_tie_free_scikit_learn_runs_match_split_for_split_and_alpha_for_alpha(shared):
    compared = Counter()
    for table in tables_of("cart_sklearn"):
        frozen = frozen_runs(shared, "cart_sklearn", table)
        X, y = reference_table(shared, table)
        X = one_hot(X)
        for run in comparable_runs(shared, "cart_sklearn", table).values():
            estimator = estimator_for(frozen, **run["params"])
            assert_same_as_scikit_learn(estimator.fit(X, y).model_, 0, run["tree"])
            compared["trees"] += 1
            if path := run.get("ccp_path"):
                assert_same_path(estimator, X, y, path)
                compared["pruning paths"] += 1
    assert compared == {"trees": 31, "pruning paths": 8}


def assert_same_path(fitted, X, y, path):
    steps = sorted(set(path["alphas"]))  # scikit-learn lists tied links one by one.
    assert list(alpha_steps(closing_alphas(fitted.model_))) == pytest.approx(steps, 1e-6)
    for alpha, leaves in zip(path["alphas"], path["leaves_just_above_alpha"], strict=True):
        assert fitted.set_params(ccp_alpha=alpha * (1 + 1e-6)).fit(X, y).get_n_leaves() == leaves


def rows_of(when, values):
    if "in" in when:
        return values.isin(when["in"])
    return values < when["lt"] if "lt" in when else values >= when["ge"]


@pytest.mark.slow
def test_each_rpart_node_is_split_as_rpart_splits_it(shared):
    nodes = Counter(
        kind for table in tables_of("cart_rpart") for kind in check_rpart(shared, table)
    )
    assert nodes == {"by levels": 77, "by a cut": 60, "tied, so set aside": 37}


def check_rpart(shared, table):
    """rpart prunes by another measure, so each of its nodes is compared with a stump of ours.

    Yields the kind of each node.
    """
    frozen = frozen_runs(shared, "cart_rpart", table)
    X, y = reference_table(shared, table)
    for run in comparable_runs(shared, "cart_rpart", table).values():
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
                yield "tied, so set aside"
                continue
            tree = stump.fit(rows, y[rows.index]).model_
            assert tree.schema.names[tree.split(0).feature] == expected["feature"]
            columns = encoded_for(tree, rows)
            ours = {frozenset(rows.index[tree.shares_at(child, columns) == 1]) for child in (1, 2)}
            assert ours == {frozenset(side.index) for side in sides}
            yield "by levels" if "in" in children[0]["when"] else "by a cut"
