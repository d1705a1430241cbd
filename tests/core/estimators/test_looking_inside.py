"""`apply`, `decision_path`, `nodes` and `explain`."""

import re

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

import dtree_core as dt
from dtree_core.models.tree import Tree
from dtree_ui.examples import EXAMPLES
from tests.strategies import CLASSIFIERS, REGRESSORS, tables

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
fits = st.one_of(
    st.tuples(st.sampled_from(CLASSIFIERS), tables()),
    st.tuples(st.sampled_from(REGRESSORS), tables(classes=st.just(0))),
)


@pytest.fixture(scope="module")
def hiring():
    table = pd.read_csv(EXAMPLES["hiring"].path)
    X, y = table.drop(columns="Hired"), table["Hired"]
    return dt.CARTClassifier(max_depth=1).fit(X, y), X


def test_the_worked_example(hiring):
    tree, X = hiring
    assert tree.apply(X).tolist() == [2] * 5 + [1] * 8
    assert tree.decision_path(X)[0].indices.tolist() == [0, 2]
    nodes = tree.nodes()
    assert nodes.equals(tree.model_.nodes())
    assert nodes["node"].tolist() == [0, 1, 2]
    assert nodes["parent"].tolist() == [pd.NA, 0, 0]
    assert nodes["condition"].tolist()[1:] == ["Interned ≤ 0.5 or missing", "Interned > 0.5"]
    assert nodes["column"][0] == "Interned" and nodes["column"][1:].isna().all()
    assert nodes["rows"].tolist() == [13, 8, 5]
    assert nodes["impurity"].tolist() == pytest.approx([72 / 169, 0.5, 0])
    assert nodes["probability_Yes"].tolist() == pytest.approx([9 / 13, 0.5, 1])
    said = str(dt.explain(tree, X.iloc[0]))
    assert said == "Hired: Yes (100.0%), at node 2\n- Interned is 1, so Interned > 0.5"


def test_a_row_may_come_in_any_form(hiring):
    tree, X = hiring
    row = X.iloc[0]
    forms = [row[::-1], dict(row), X[:1], row.tolist(), row.to_numpy(), pl.from_pandas(X[:1])]
    assert [dt.explain(tree, form) for form in forms] == [dt.explain(tree.model_, row)] * 6
    with pytest.raises(dt.DataError, match="one row"):
        dt.explain(tree, X)


@given(fit=fits)
def test_they_agree_with_predict_and_with_the_training_counts(fit):
    estimator, (X, y, weights) = fit
    fitted = clone(estimator).fit(X, y, weights)
    row = int(X.isna().sum(axis=1).argmax())
    found = dt.explain(fitted, X.iloc[row])
    assert found.answer == pytest.approx(fitted.predict(X)[row])
    if classes := fitted.model_.schema.classes:
        assert list(found.probabilities.values()) == pytest.approx(fitted.predict_proba(X)[row])
    if not isinstance(fitted.model_, Tree):
        assert found.node is None
        return
    nodes, path = fitted.nodes().set_index("node"), fitted.decision_path(X).toarray()
    assert path.sum(axis=0)[nodes.index] == pytest.approx(nodes["rows"])
    leaves = nodes[nodes["is_leaf"]]
    figures = [f"probability_{label}" for label in classes] or "prediction"
    expected = fitted.predict_proba(X) if classes else fitted.predict(X)
    np.testing.assert_allclose(path[:, leaves.index] @ leaves[figures], expected, atol=1e-9)
    reached = fitted.apply(X)
    assert (path[np.arange(len(X)), reached] == path[:, leaves.index].max(axis=1)).all()
    assert found.node == reached[row]
    assert len(found.conditions) == np.count_nonzero(path[row]) - 1


def test_a_pruned_tree_keeps_the_numbers_of_its_picture():
    table = dt.read_table(EXAMPLES["churn"].path).frame
    X, y = table.drop(columns="Churn"), table["Churn"]
    tree = dt.CARTClassifier(max_depth=4, ccp_alpha=0.004).fit(X, y)
    nodes = tree.nodes()
    assert nodes["node"].max() >= len(nodes)  # So numbers are not positions here.
    shown = re.findall(r"(?:Node|Leaf) (\d+): ([\d,]+) rows?", dt.to_svg(tree))
    rows = {int(number): int(count.replace(",", "")) for number, count in shown}
    assert sorted(rows) == nodes["node"].tolist()
    counts = pd.Series(tree.apply(X)).value_counts().to_dict()
    assert counts == {number: rows[number] for number in nodes["node"][nodes["is_leaf"]]}


def test_other_models_give_their_own_reasons():
    X = pd.DataFrame({"x": np.arange(40.0)})
    y = np.where(X.x < 20, "low", "high")
    rules = dt.C50Classifier(rules=True).fit(X, y)
    assert dt.explain(rules, [3]).conditions == ["x ≤ 19, so a vote of 95.5% for low"]
    assert dt.explain(rules, [np.nan]).conditions[0].startswith("No rule applies")
    line = dt.MARSRegressor().fit(X, 5 + 2 * X.x.rename("pay"))
    added = [float(re.search(r"adds (\S+) to pay", c)[1]) for c in dt.explain(line, [3]).conditions]
    assert sum(added) == pytest.approx(11, abs=0.01)
    with pytest.raises(TypeError, match="no single tree"):
        rules.apply(X)
    with pytest.raises(NotFittedError):
        dt.CARTClassifier().nodes()


@pytest.mark.parametrize("index", [False, True])
def test_named_tuples_are_matched_by_name(index):
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 3)), columns=list("abc"))
    model, truth = dt.CARTClassifier().fit(X, X["a"] > 0), (X["a"] > 0).tolist()
    rows = list(X[["c", "b", "a"]].itertuples(index=index))
    assert model.predict(rows).tolist() == model.model_.predict(rows).tolist() == truth
    assert [dt.explain(model, row).answer for row in rows] == truth
    renamed = list(X.add_prefix("other ").itertuples(index=False))
    assert model.predict(renamed).tolist() == truth
