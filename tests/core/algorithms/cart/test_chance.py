"""Gains adjusted for chance: against the formulas in pandas, and on tables with a known truth."""

import numpy as np
import pandas as pd
import pytest

from dtree_core import CARTClassifier, CARTRegressor
from dtree_core.algorithms.cart import adjusted_gains
from dtree_core.estimators.base import encode_for
from dtree_core.inspection.candidate_splits import candidate_splits, why_not_the_largest_gain
from dtree_core.models.membership import rows_at
from dtree_core.models.node_statistics import as_trained
from dtree_core.models.tree import Stop

KINDS = [
    ("gini", 2),
    ("entropy", 2),
    ("gini", 4),
    ("misclassification", 3),
    ("squared_error", 0),
    ("absolute_error", 0),
]


def cart(criterion, **settings):
    kind = CARTRegressor if criterion in ("squared_error", "absolute_error") else CARTClassifier
    return kind(criterion=criterion, **{"adjust_for_chance": True} | settings)


def table(n_classes, seed=0, n_rows=400, n_towns=60):
    """A number and a town that matter, a ticket that does not, and blanks in all three."""
    rng = np.random.default_rng(seed)
    sizes = 1 / np.arange(1, n_towns + 1)
    town, x = rng.choice(n_towns, n_rows, p=sizes / sizes.sum()), rng.normal(size=n_rows)
    y = x + rng.normal(size=n_towns)[town] + rng.normal(size=n_rows) / 2
    ticket = rng.integers(n_rows // 2, size=n_rows)
    X = pd.DataFrame({"ticket": ticket.astype(str), "town": town.astype(str), "x": x})
    return X.mask(rng.random(X.shape) < 0.05), (
        pd.qcut(y, n_classes, labels=False) if n_classes else y
    )


def share_and_pooled(levels, targets):
    """Each way to pool, with each level's variance from pandas."""
    levels = levels.fillna("blank")
    deviations, options = targets - targets.mean(), [(0.0, 0.0, levels)]
    for fewest in 2 ** np.arange(1, 10):
        pooled = levels.where(levels.map(levels.value_counts()) >= fewest, "pool")
        groups = deviations.groupby(pooled)
        n, squares = groups.size(), (groups.mean() ** 2).sum(axis=1)
        if len(n) > 1:
            noise = groups.var().sum(axis=1).where(n > 1, squares) @ (1 - n / len(levels))
            spread, charge = n @ squares, 2 * noise * (len(n) - 2) / (len(n) - 1)
            options.append((round(spread - charge, 9), 1 - charge / spread, pooled))
    return max(options, key=lambda option: option[0])[1:]


@pytest.mark.parametrize(("criterion", "n_classes"), KINDS)
@pytest.mark.parametrize("name", ["town", "ticket"])
@pytest.mark.parametrize("seed", range(2))
def test_the_adjusted_gain_follows_the_formulas(criterion, n_classes, name, seed):
    X, y = table(n_classes, seed)
    share, pooled = share_and_pooled(
        X[name], pd.get_dummies(y) * 1.0 if n_classes else pd.DataFrame(y)
    )
    plain = cart(criterion, adjust_for_chance=False, max_depth=1).fit(pooled.to_frame(), y).model_
    gain = plain.gains[0] if share else 0
    found = adjusted_gains(encode_for(cart(criterion), X[[name]], y), criterion, 1)
    assert found == pytest.approx((gain, gain * share))
    assert cart(criterion, max_depth=1).fit(X[[name]], y).model_.gains[0] == pytest.approx(gain)


@pytest.mark.parametrize(("criterion", "n_classes"), KINDS)
def test_a_real_town_is_used_and_a_ticket_no_longer_wins(criterion, n_classes):
    X, y = table(n_classes, n_rows=1000)
    plain = cart(criterion, adjust_for_chance=False, max_leaf_nodes=6).fit(X, y)
    assert plain.feature_importances_[0] > 0.2
    ticket, town, _ = cart(criterion, max_leaf_nodes=6).fit(X, y).feature_importances_
    assert ticket == 0
    assert town > 0.1


@pytest.mark.parametrize(("criterion", "n_classes"), KINDS)
def test_whole_weights_are_repeated_rows_and_other_weights_have_no_scale(criterion, n_classes):
    X, y = table(n_classes)
    rng, estimator = np.random.default_rng(1), cart(criterion, max_depth=3)

    def gains(*rows):
        return estimator.fit(*rows).model_.gains

    whole, parts = rng.integers(0, 4, len(y)), rng.uniform(0.2, 2, len(y))
    repeated = np.repeat(np.arange(len(y)), whole)
    assert gains(X, y, whole) == pytest.approx(gains(X.iloc[repeated], y[repeated]))
    assert gains(X, y, parts * 1000) == pytest.approx(gains(X, y, parts / 1000))


def test_class_weights_add_no_rows():
    X, y = table(2)
    heavy = cart("gini", max_depth=3, class_weight={0: 20, 1: 40}).fit(X, y).model_
    light = cart("gini", max_depth=3).fit(X, y, np.where(y, 0.2, 0.1)).model_
    assert heavy.gains == pytest.approx(light.gains)


def test_numbers_and_two_levels_are_not_adjusted():
    X, y = table(2)
    X = X[["x"]].assign(odd=np.where(np.arange(len(y)) % 2, "odd", "even"))
    plain = CARTClassifier().fit(X, y).model_
    assert np.array_equal(cart("gini").fit(X, y).model_.gains, plain.gains)


def test_a_column_of_ids_leaves_a_leaf_that_says_why():
    X, y = pd.DataFrame({"id": list("abcdefgh")}), [0, 1] * 4
    assert cart("gini").fit(X, y).model_.figures.stop.tolist() == [Stop.CHANCE_GAIN]
    X["half"] = [0] * 4 + [1] * 4
    for columns, stop in ((["half", "id"], Stop.CHANCE_GAIN), (["half"], Stop.NO_GAIN)):
        assert cart("misclassification").fit(X[columns], y).model_.figures.stop.tolist() == [stop]


@pytest.mark.parametrize(("criterion", "n_classes"), KINDS)
def test_candidates_lead_with_the_trees_column_and_every_lesser_gain_is_explained(
    criterion, n_classes
):
    X, y = table(n_classes)
    X = X.assign(ticket=X["ticket"].where(np.arange(len(y)) % 2 == 0))
    estimator = cart(criterion, max_leaf_nodes=8, min_samples_leaf=5)
    tree, data, said = estimator.fit(X, y).model_, encode_for(estimator, X, y), set()
    for node in np.flatnonzero(~tree.is_leaf):
        rows = rows_at(tree, node, as_trained(tree, data))
        candidates = candidate_splits(rows, criterion, 5, adjust_for_chance=True)
        assert candidates[0].split.feature == tree.routes.feature[node]
        plain = cart(criterion, adjust_for_chance=False, max_depth=1, min_samples_leaf=5)._grow(
            rows
        )
        is_lesser = tree.gains[node] * len(y) / rows.n_rows < plain.gains[0] * (1 - 1e-6)
        why = why_not_the_largest_gain(tree, node, rows, candidates)
        assert bool(why) == is_lesser
        said.add(why and why.code)
        if why and why.code == "gain_is_partly_chance":
            assert why.values["column"] == X.columns[plain.routes.feature[0]]
            assert why.values["gain"] < why.values["used_gain"]
    assert "gain_is_partly_chance" in said


def test_a_pooled_split_is_explained():
    X, y = table(2)
    estimator = cart("gini", max_depth=1)
    rows, tree = encode_for(estimator, X[["town"]], y), estimator.fit(X[["town"]], y).model_
    candidates = candidate_splits(rows, "gini", adjust_for_chance=True)
    assert tree.gains[0] < candidates[0].gain
    assert why_not_the_largest_gain(tree, 0, rows, candidates).code == "small_levels_stay_together"
