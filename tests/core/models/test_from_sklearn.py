"""scikit-learn's own answers are the reference."""

import sqlite3

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import __version__ as sklearn_version
from sklearn.ensemble import GradientBoostingRegressor, RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor, ExtraTreeClassifier

import dtree_core as dt
from dtree_core.models.saved import from_json, to_json
from dtree_core.render.cards import Cards
from tests.strategies import tables

THEIRS = [
    DecisionTreeClassifier(random_state=0),
    DecisionTreeClassifier(criterion="log_loss", class_weight="balanced", max_depth=2),
    DecisionTreeClassifier(max_leaf_nodes=5),
    ExtraTreeClassifier(random_state=0),
    DecisionTreeRegressor(random_state=0),
    DecisionTreeRegressor(criterion="poisson", max_depth=3),
]


def probes(tree, X):
    """The rows, and copies with a blank or a value at and around each float32 boundary."""
    rows = [X]
    for feature, threshold in zip(tree.tree_.feature, tree.tree_.threshold, strict=True):
        if feature >= 0 and np.isfinite(threshold):
            near = np.float32(threshold)
            floats = [float(np.nextafter(near, np.float32(end))) for end in (-9e9, near, 9e9)]
            exact = np.array([threshold, *floats, sum(floats[:2]) / 2, sum(floats[1:]) / 2])
            values = [np.nan, *exact, *np.nextafter(exact, 9e9), *np.nextafter(exact, -9e9)]
            rows += [X.iloc[::4].assign(**{X.columns[feature]: value}) for value in values]
    return pd.concat(rows, ignore_index=True)


def assert_same(model, tree, rows):
    assert model.predict(rows).tolist() == tree.predict(rows).tolist()
    assert model.apply(rows).tolist() == tree.apply(rows).tolist()
    # The `decision_path` of scikit-learn 1.6 sends blanks another way than its `apply` does.
    ways = rows[~np.isnan(rows).any(axis=1)] if sklearn_version.startswith("1.6.") else rows
    assert not len(ways) or (model.decision_path(ways) != tree.decision_path(ways)).nnz == 0
    if model.schema.classes:
        np.testing.assert_allclose(model.predict_proba(rows), tree.predict_proba(rows), atol=1e-8)


@pytest.mark.slow
@given(table=tables(nominal=False, max_rows=20), tree=st.sampled_from(THEIRS))
def test_every_form_answers_as_scikit_learn_does(table, tree):
    X, y, weights = table
    tree.fit(X, y + 1, sample_weight=weights)
    model, rows = dt.from_sklearn(tree), probes(tree, X)
    assert model.schema.names == list(X)
    assert_same(model, tree, rows)
    assert_same(from_json(to_json(model)), tree, rows)

    namespace, expected = {}, tree.predict(rows).tolist()
    exec(dt.to_python(model), namespace)
    assert [namespace["predict"](row) for row in rows.to_dict("records")] == expected
    database = sqlite3.connect(":memory:")
    rows.to_sql("data", database, index=False)
    assert pd.read_sql(dt.to_sql(model), database)["prediction"].tolist() == pytest.approx(expected)
    database.close()
    assert dt.to_rules(model).count("THEN") == tree.get_n_leaves()
    assert "<svg" in dt.to_svg(model) and "digraph" in dt.to_dot(model)


def test_a_value_that_rounds_to_the_threshold_goes_left():
    model = dt.from_sklearn(DecisionTreeClassifier().fit([[0], [1]], ["low", "high"]))
    assert model.predict([[0.5], [0.50000002], [0.50000003]]).tolist() == ["low", "low", "high"]
    assert "x0 ≤ 0.5000000298023224" in dt.to_rules(model)


def test_the_last_bit_of_a_weighted_sum_chooses_the_class_as_it_does_there():
    tree = DecisionTreeClassifier().fit([[0]] * 3, [0, 1, 1], sample_weight=[0.3, 0.1, 0.2])
    assert tree.predict([[0]]) == [1]  # 0.1 + 0.2 > 0.3
    assert from_json(to_json(dt.from_sklearn(tree))).predict([[0]]) == [1]


def test_a_split_of_the_blanks_from_the_rest_is_worded_so():
    X = pd.DataFrame({"age": [1, 2, np.nan, np.nan]})
    model = dt.from_sklearn(DecisionTreeClassifier().fit(X, list("aabb")), target="group")
    assert "IF age is missing THEN group = b" in dt.to_rules(model)
    assert model.schema.features[0].has_blanks


@pytest.fixture(scope="module")
def flowers():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(200, 3)), columns=["petal", "sepal", "stem"])
    return X.mask(rng.random(X.shape) < 0.1), np.where(X.petal > X.stem, "iris", "rose")


def test_a_forests_members_take_its_names_and_average_to_it(flowers):
    X, y = flowers
    forest = RandomForestClassifier(5, random_state=0).fit(X, y)
    names = {"feature_names": forest.feature_names_in_, "classes": forest.classes_}
    models = [dt.from_sklearn(member, **names) for member in forest.estimators_]
    mean = np.mean([model.predict_proba(X[X.columns[::-1]]) for model in models], axis=0)
    np.testing.assert_allclose(mean, forest.predict_proba(X))
    assert set(models[0].predict(X)) == {"iris", "rose"}
    bare = forest.estimators_[0]
    assert dt.from_sklearn(bare).predict(X).tolist() == bare.predict(X.to_numpy()).tolist()


def test_a_boosted_member_keeps_the_values_that_boosting_gave_its_leaves(flowers):
    X = flowers[0].fillna(0).to_numpy()
    member = GradientBoostingRegressor(loss="huber", n_estimators=2).fit(X, X[:, 0]).estimators_
    assert_same(dt.from_sklearn(member[1, 0]), member[1, 0], X)


def test_a_card_counts_a_classs_rows_only_where_scikit_learn_kept_them(flowers):
    X, y = flowers
    plain = Cards(dt.from_sklearn(DecisionTreeClassifier(max_depth=1).fit(X, y))).card(0)
    assert plain.counts == f"{(y == 'iris').sum()} · {(y == 'rose').sum()}"
    balanced = DecisionTreeClassifier(max_depth=1, class_weight="balanced").fit(X, y)
    card = Cards(from_json(to_json(dt.from_sklearn(balanced)))).card(0)
    assert (card.rows, card.counts) == ("200 rows", "")
    assert "iris: weight 100" in card.details


@pytest.mark.parametrize(
    ("tree", "options", "error", "words"),
    [
        (DecisionTreeClassifier(), {}, dt.DataError, "not fitted"),
        (DecisionTreeRegressor().fit([[0], [1]], [[0, 1], [1, 2]]), {}, dt.DataError, "2 outputs"),
        (RandomForestClassifier(1).fit([[0], [1]], [0, 1]), {}, TypeError, "estimators_"),
        (DecisionTreeClassifier().fit([[0]], [0]), {"classes": [1, 2]}, dt.DataError, "1 class"),
        (
            DecisionTreeRegressor().fit([[0, 1]], [0]),
            {"feature_names": ["a", "a"]},
            dt.DataError,
            "different name",
        ),
    ],
)
def test_what_cannot_be_turned_is_refused_with_its_cause(tree, options, error, words):
    with pytest.raises(error, match=words):
        dt.from_sklearn(tree, **options)
