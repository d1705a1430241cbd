"""The kernels of C4.5 and C5.0 against the textbook's sums, taken row by row."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import entropy

from dtree_core import C45Classifier, C50Classifier
from dtree_core.algorithms.c45 import grow_c45
from dtree_core.algorithms.c50.rules import by_leaf, condition_bits, propose_rules, written
from dtree_core.algorithms.multiway.entropy import each_n_log_n
from dtree_core.data.encoding import encode_dataset
from dtree_core.models.conditions import edge_condition
from dtree_core.pruning.error_based import added_errors, normal_deviate
from dtree_core.schema import Task


def mixed_table(seed, n_rows=400):
    """Odd seeds have blanks, and every third has weights."""
    random = np.random.default_rng(seed)
    x, z, level = (
        random.normal(size=n_rows),
        random.normal(size=n_rows),
        random.integers(6, size=n_rows),
    )
    y = np.digitize(np.sin(4 * x) + z / 2 + level % 3 + random.normal(size=n_rows) / 2, [0.5, 1.5])
    X = pd.DataFrame({"x": x, "z": z.round(1), "g": np.array(list("abcdef"))[level]})
    X["o"] = pd.cut(z + random.normal(size=n_rows), 5, labels=list("vwxyz"))
    X = X.mask(random.random(X.shape) < 0.05 * (seed % 2))
    data = encode_dataset(X, y, Task.CLASSIFICATION)
    return data.reweighted(random.uniform(0.5, 2, n_rows)) if seed % 3 == 2 else data


def chain(n_stripes=24, noise=0.0):
    """Each split parts one stripe from the rest."""
    stripe = np.arange(30 * n_stripes) // 30
    X = pd.DataFrame({"a": (stripe + 1) // 2 * 1.0, "b": stripe // 2 * 1.0})
    random = np.random.default_rng(0)
    X["c"] = random.random(len(X))
    return encode_dataset(X, (stripe + (random.random(len(X)) < noise)) % 2, Task.CLASSIFICATION)


def information(y, weights):
    return weights.sum() * entropy(np.bincount(y, weights), base=2) if len(y) else 0.0


def test_the_logarithms_that_are_taken_together():
    amounts = np.append(np.geomspace(1e-9, 1e9, 500), [0.5**0.5, 1, 2**0.5, 2])
    found = np.append(amounts, [0, -1e-12])
    each_n_log_n(found)
    assert found[:-2] / amounts == pytest.approx(np.log2(amounts), abs=1e-13, rel=0)
    assert not found[-2:].any()


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("n_classes", [2, 5, 300])
def test_the_first_threshold_has_the_highest_gain(n_classes, weighted):
    random = np.random.default_rng(n_classes)
    x = np.append(random.random(500), random.integers(20, size=400) / 20)
    y = (n_classes * np.clip(x + random.normal(size=900) / 4, 0, 0.999)).astype(int)
    weights = random.uniform(0.5, 2, 900) if weighted else np.ones(900)
    data = encode_dataset(pd.DataFrame({"x": x}), y % 2, Task.CLASSIFICATION)
    schema = replace(data.schema, classes=tuple(range(n_classes)), positive=None)
    tree = grow_c45(
        replace(data, schema=schema, y=y, weights=weights), min_cases=25, confidence=None
    )

    def after(cut):
        sides = (x <= cut, x > cut)
        allowed = min(weights[side].sum() for side in sides) >= 25
        return sum(information(y[side], weights[side]) for side in sides) if allowed else np.inf

    assert tree.split(0).cuts == (min(np.unique(x), key=after),)


def pruned_by_hand(tree, data):
    """As nested (split, children), where a leaf is None. Every estimate sends all its rows down."""

    def shape(node):
        return (
            None if tree.is_leaf[node] else (tree.split(node), [*map(shape, tree.children(node))])
        )

    def as_leaf(weights):
        n, errors = weights.sum(), weights.sum() - np.bincount(data.y, weights).max()
        return errors + added_errors(n, errors, 0.25, normal_deviate(0.25), 1.0)

    def parts(split, weights):
        values = data.columns[split.feature]
        branch = (
            values if split.levels else np.where(np.isnan(values), np.nan, values > split.cuts[0])
        )
        known = [weights * (branch == each) for each in range(split.n_branches)]
        sizes = np.sum(known, axis=1) if np.any(known) else np.ones(len(known))
        blanks = weights * np.isnan(values) / sizes.sum()
        return [part + blanks * size for part, size in zip(known, sizes, strict=True)]

    def estimate(node, weights):
        return sum(map(estimate, node[1], parts(node[0], weights))) if node else as_leaf(weights)

    def prune(node, weights):
        if not node:
            return None
        shares = parts(node[0], weights)
        node = node[0], [*map(prune, node[1], shares)]
        sizes = np.sum(shares, axis=1)
        heaviest = node[1][np.flatnonzero(sizes > sizes.max() - 1e-6)[-1]]
        as_tree, as_branch = estimate(node, weights), estimate(heaviest, weights)
        if as_leaf(weights) <= min(as_tree, as_branch) + 0.1:
            return None
        return prune(heaviest, weights) if as_branch <= as_tree + 0.1 else node

    return prune(shape(0), data.weights)


def assert_pruned_as_by_hand(data):
    waiting = [pruned_by_hand(C45Classifier(prune=False)._build(data), data)]
    for node in waiting:
        waiting.extend(node[1] if node else [])
    tree = C45Classifier()._build(data)
    found = [None if leaf else tree.split(node) for node, leaf in enumerate(tree.is_leaf)]
    expected = [node and (node[0].feature, node[0].cuts) for node in waiting]
    assert [split and (split.feature, split.cuts) for split in found] == expected
    return tree


@pytest.mark.parametrize("seed", range(6))
def test_raising_is_judged_as_if_every_row_were_sent_down(seed):
    data = mixed_table(seed)
    tree = assert_pruned_as_by_hand(data)
    assert tree.n_nodes != C45Classifier(subtree_raising=False)._build(data).n_nodes


def test_a_chain_whose_levels_share_their_rows_is_pruned_alike():
    assert assert_pruned_as_by_hand(chain(50, noise=0.05)).depth > 40


def shortened_by_hand(tree, data, costs, node):
    """The class, columns and rows of a node's rule, or None if it is not worth having."""
    answer, weights = tree.figures.class_weights[node].argmax(), data.weights
    right, steps = data.y == answer, tree.path(node)[1:]
    conditions = {step: replace(edge_condition(tree, step), blank_share=0.0) for step in steps}
    passing = {step: c.passes(data.columns[c.feature]) for step, c in conditions.items()}

    def rows(without=None):
        return np.all([weights > 0, *(passing[s] for s in steps if s != without)], axis=0)

    def error(without=None):
        return (weights @ (rows(without) & ~right) + 1) / (weights @ rows(without) + 2)

    while True:
        after = sum(information(right[side], weights[side]) for side in (rows(), ~rows()))
        bits = costs[steps].sum() - math.log2(math.factorial(len(steps)))
        worthwhile = 0.23 * bits <= information(right, weights) - after
        dropped = min(reversed(steps), key=lambda step: round(error(step), 12))
        if len(steps) == 1 or (worthwhile and error(dropped) > error() + 1e-12):
            break
        steps.remove(dropped)
    if not worthwhile or 1 - error() < 0.95 * (weights @ right) / weights.sum():
        return None
    return answer, frozenset(conditions[s].feature for s in steps), tuple(np.flatnonzero(rows()))


@pytest.mark.parametrize(
    "make", [chain, *(lambda seed=seed: mixed_table(seed) for seed in range(6))]
)
def test_each_path_is_shortened_as_by_trying_every_condition(make):
    data = make()
    tree = C50Classifier(global_pruning=False)._build(data)
    costs, data = condition_bits(tree, data), by_leaf(tree, data)
    nodes = np.flatnonzero(tree.figures.weight >= 1)[1:]
    expected = {shortened_by_hand(tree, data, costs, node) for node in nodes} - {None}
    candidates = propose_rules(tree, data, costs)
    rules = [written(candidate, tree, data) for candidate in candidates]
    found = set()
    for candidate, rule in zip(candidates, rules, strict=True):
        rows = rule.fires(data.columns)
        assert np.array_equal(rows, candidate.rows)
        assert rule.covered == pytest.approx(data.weights[rows].sum())
        assert rule.correct == pytest.approx(data.weights[rows] @ (data.y[rows] == rule.answer))
        found.add((rule.answer, frozenset(c.feature for c in rule.conditions), tuple(rows)))
    assert found == expected
    assert len({(rule.answer, frozenset(rule.conditions)) for rule in rules}) == len(rules) > 10
