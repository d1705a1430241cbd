"""A presentation's steps."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

import dtree_core as dt
from dtree_core.models.ensemble import trees_of
from dtree_core.render.cards import Cards
from dtree_core.render.drawing import draw_node
from dtree_core.render.view.growth import growth
from tests.strategies import CLASSIFIERS, REGRESSORS


def rows(n_rows):
    rng = np.random.default_rng(1)
    x, kind = rng.normal(size=n_rows).round(2), rng.choice(list("abc"), n_rows)
    X = pd.DataFrame({"x": pd.Series(x).mask(rng.random(n_rows) < 0.1), "kind": kind})
    return X, x + (kind == "a") + rng.normal(size=n_rows) / 2, rng.integers(1, 4, n_rows)


WITH_TREES = [
    each
    for each in (*CLASSIFIERS, *REGRESSORS)
    if not hasattr(each, "degree") and not getattr(each, "rules", False)
]


@pytest.mark.parametrize("estimator", WITH_TREES, ids=repr)
def test_each_step_splits_a_node_that_is_shown(estimator):
    X, y, weights = rows(60)
    fitted = clone(estimator).fit(X, y > 0.3 if estimator in CLASSIFIERS else y, weights)
    tree = trees_of(fitted.model_)[0]
    scene, shown = growth(tree), {0}
    for split in scene["splits"]:
        assert split in shown
        shown |= {node["id"] for node in scene["nodes"] if node["parent"] == split}
    assert shown == {node["id"] for node in scene["nodes"]}
    assert len(scene["lines"]) == len(scene["splits"]) + 1
    assert ("ends here" in scene["lines"][-1]) == (len(shown) < tree.n_nodes)


def test_a_node_not_yet_split_is_drawn_as_the_leaf_of_the_tree_cut_there():
    X, y, _ = rows(300)
    tree = dt.CHAIDClassifier(min_samples_split=20, min_samples_leaf=10).fit(X, y > 0.3).model_
    cut = Cards(tree.collapse(tree.node_depth >= 1))
    nodes = {node["id"]: node for node in growth(tree)["nodes"]}
    assert not tree.is_leaf[tree.children(0)].all()
    for child in tree.children(0):
        assert nodes[tree.figures.id[child]]["asLeaf"]["markup"] == draw_node(cut, child).markup


def test_the_steps_are_those_of_a_tree_grown_best_first():
    X, y, _ = rows(300)
    scene = growth(dt.CARTRegressor().fit(X[["x"]], y).model_)
    assert len(scene["splits"]) == 40 and "ends here" in scene["lines"][-1]
    five = growth(dt.CARTRegressor(max_leaf_nodes=6).fit(X[["x"]], y).model_)
    asked = [[line.partition("asks")[2] for line in each["lines"][:6]] for each in (scene, five)]
    assert asked[0] == asked[1]
