"""A test on a column of very many levels lists only those that its rows have."""

import numpy as np
import pandas as pd
import pytest

import dtree_core as dt
from dtree_core.algorithms.multiway.mutable_tree import MutableTree


def table(n_rows, n_levels=5000, blank=0.0):
    """The levels are very unequal, so that the column is tested again and again."""
    rng = np.random.default_rng(0)
    codes = (n_levels ** rng.random(n_rows)).astype(int)
    X = pd.DataFrame(rng.normal(size=(n_rows, 3))).add_prefix("x")
    y = np.digitize(X.x0 + X.x1 * X.x2 + rng.normal(size=n_levels)[codes], [-1, -0.3, 0.3, 1])
    X["town"] = pd.Series(codes).astype(str)
    return X.mask(rng.random(X.shape) < blank), y


@pytest.mark.parametrize("blank", [0, 0.02])
def test_c50_counts_the_same_rows_at_its_leaves_as_it_grew_with(blank, monkeypatch):
    grown, finish = [], MutableTree.finish

    def spy(growing):
        grown.append((growing, finish(growing)))
        return grown[-1][1]

    monkeypatch.setattr(MutableTree, "finish", spy)
    X, y = table(8000, blank=blank)
    dt.C50Classifier().fit(X, y)
    growing, tree = grown[0]
    n_keys = np.diff(tree.routes.key_start)[tree.routes.by_level]
    assert n_keys.sum() < len(n_keys) * X["town"].nunique() / 3
    assert tree.figures.weight == pytest.approx(growing.shape.sizes[growing._breadth_first()])


@pytest.mark.parametrize("estimator", [dt.ID3Classifier(), dt.C45Classifier(prune=False)], ids=str)
def test_two_columns_of_many_levels_take_keys_by_rows_and_not_by_pairs(estimator, tmp_path):
    street, house = np.divmod(np.arange(4400), 4)
    X = pd.DataFrame({"a": street, "b": (street + house // 2) % 1100}).astype(str)
    y = house // 2 + 2 * (street % 2)
    tree = estimator.fit(X, y).model_
    assert len(tree.routes.keys) == 1100 + 2 * 1100
    assert estimator.predict(X).tolist() == y.tolist()

    # A level that its node did not have goes as a blank does.
    rows = pd.DataFrame({"a": ["7", "7"], "b": ["500", None]})
    if tree.routes.feature[0] == 1:
        rows.columns = ["b", "a"]
    absent, blank = estimator.predict_proba(rows)
    assert absent == pytest.approx(blank)
    dt.save_model(estimator, tmp_path / "model.json")
    assert dt.load_model(tmp_path / "model.json").predict(X).tolist() == y.tolist()
