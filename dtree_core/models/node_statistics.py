"""Each node's counts, answer and impurity, from the rows that reach the leaves."""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy.special import xlogy

from dtree_core.compiled import kernel
from dtree_core.data.dataset import Dataset
from dtree_core.models.class_tables import Table, at_nodes, for_each_node, shares_of, table_of
from dtree_core.models.impurity import CLASS_IMPURITIES, class_shares
from dtree_core.models.model import Model
from dtree_core.models.routing import Routes
from dtree_core.models.tree import Arrivals, Nodes, Stop, Tree
from dtree_core.schema import Task


def measured_tree(
    routes: Routes,
    data: Dataset,
    criterion: str,
    *,
    stop: np.ndarray | None = None,
    arrivals: Arrivals | None = None,
    smoothed: bool = False,
) -> Tree:
    """Return a tree of this shape, with these rows' figures and its nodes numbered in order.

    A node that no row reaches answers as its parent. A grower that knows where its rows ended
    passes `arrivals`; otherwise they are routed.
    """
    n_nodes = len(routes.feature)
    if stop is None:
        stop = np.where(routes.feature < 0, Stop.PRUNED, Stop.NOT_A_LEAF)
    nothing = np.empty((n_nodes, 0))
    unmeasured = Nodes(
        id=np.arange(n_nodes),
        stop=stop.astype(np.uint8),
        n_rows=nothing,
        weight=nothing,
        class_rows=nothing,
        class_weights=nothing,
        value=nothing,
        impurity=nothing,
    )
    shape = Tree(
        schema=data.schema,
        criterion=criterion,
        routes=routes,
        figures=unmeasured,
        smoothed=smoothed,
    )
    return replace(shape, figures=measure(shape, data, arrivals))


def measure(tree: Tree, data: Dataset, arrivals: Arrivals | None = None) -> Nodes:
    """Return the tree's nodes with these rows' figures. They need not be its training rows."""
    rows, leaves, shares = arrivals or tree.arrivals(data.columns)
    y, weights = data.y[rows], data.weights[rows] * shares
    shares = shares if weights.all() else shares * (weights > 0)
    figures = _class_figures if data.task is Task.CLASSIFICATION else _mean_figures
    nodes = figures(tree, leaves, y, shares, weights)
    nodes = nodes if nodes.unbounded is None else replace(nodes, unbounded=None)
    if (given := data.sampling_weights) is not None:
        groups = y if data.n_classes else np.zeros_like(leaves)
        classes = slice(0, data.n_classes or 1)
        nodes = nodes.changed(sampled=_totals(tree, leaves, groups, given[rows] * shares, classes))
    if tree.criterion == "absolute_error":
        by_y = np.argsort(y)
        medians, risks = _medians(tree.parent, leaves[by_y], y[by_y], weights[by_y], nodes.weight)
        impurity = risks / np.where(nodes.weight > 0, nodes.weight, 1)
        nodes = nodes.changed(value=medians[:, None], impurity=impurity)
    if tree.criterion == "poisson":
        nodes = nodes.changed(impurity=_half_deviances(tree, leaves, y, weights, nodes))
    if not nodes.weight.all():
        reached = np.arange(tree.n_nodes) * (nodes.weight > 0)
        answering = tree.carry_down(reached, np.maximum)
        nodes = nodes.changed(value=at_nodes(nodes.held["value"], answering))
    return nodes


def class_factors(tree: Tree) -> np.ndarray:
    """Return the mean factor by which growing multiplied each class's rows or sampling weights."""
    real = tree.figures.real_totals[0]
    return tree.figures.class_weights[0] / np.where(real > 0, real, 1)


def has_weighted_probabilities(model: Model) -> bool:
    """Return whether `predict_proba` differs from the real rates, by sampling weights alone.

    Only a tree keeps both figures. A rule set and a boosted model give shares of a vote instead.
    """
    if not isinstance(model, Tree) or not model.schema.classes:
        return False
    nodes = model.figures
    return not np.allclose(class_shares(nodes.class_weights), class_shares(nodes.real_totals))


def real_rates(tree: Tree, row: np.ndarray) -> np.ndarray:
    """Return each class's real rate among the training rows at one row's leaves."""
    _, leaves, shares = tree.arrivals(row)
    return class_shares(shares @ class_shares(tree.figures.real_totals[leaves]))


def as_trained(tree: Tree, data: Dataset) -> Dataset:
    """Return an experiment's training rows, scaled and with classes weighted as for this tree."""
    if not data.n_classes:
        return data.for_growing()
    if np.allclose(factors := class_factors(tree), 1):
        return data
    return replace(data.reweighted(data.weights * factors[data.y]), row_weight=1.0)


def disagreements(tree: Tree, tested: Nodes) -> np.ndarray:
    """Return the leaves at which other rows would give another answer.

    For classes: the leaf's answer is no longer among the best for those rows, weighted as the
    training rows were. For numbers: their centre is over two standard errors away.
    """
    nodes = tree.figures
    if tree.schema.classes:
        shares = class_shares(tested.real_totals * class_factors(tree))
        lean = 1e-6 * np.eye(shares.shape[1])[tree.node_answers]
        differs = tree.decide(shares + lean) != tree.node_answers
    else:
        spread = np.maximum(nodes.impurity, tested.impurity)
        variance = spread if tree.criterion == "squared_error" else 2.5 * spread**2
        if tree.criterion == "poisson":  # At least that of Poisson counts, for a typical row.
            per_row = nodes.real_size / nodes.n_rows.clip(1)
            variance = tree.node_answers * np.maximum(2 * spread, 1 / per_row.clip(1e-300))
        error = np.sqrt(variance * (1 / nodes.n_rows.clip(1) + 1 / tested.n_rows.clip(1)))
        differs = np.abs(tested.value[:, 0] - tree.node_answers) > 2 * error
    return differs & tree.is_leaf & (tested.n_rows > 0)


def _totals(
    tree: Tree, leaves: np.ndarray, y: np.ndarray, amounts: np.ndarray, classes: slice
) -> np.ndarray:
    """For each node, the sum of the amounts that arrive below it, for each of these classes."""
    width = classes.stop - classes.start
    if width < len(tree.schema.classes):
        among = (classes.start <= y) & (y < classes.stop)
        leaves, y, amounts = leaves[among], y[among] - classes.start, amounts[among]
    at_leaves = np.bincount(leaves.astype(np.int64) * width + y, amounts, tree.n_nodes * width)
    return tree.sum_up(at_leaves.reshape(-1, width))


def _class_figures(
    tree: Tree, leaves: np.ndarray, y: np.ndarray, shares: np.ndarray, weights: np.ndarray
) -> Nodes:
    def by_class(amounts: np.ndarray) -> tuple[Table, np.ndarray]:
        columns = partial(_totals, tree, leaves, y, amounts)
        table = table_of(columns, tree.n_nodes, len(tree.schema.classes))
        return table, for_each_node(partial(np.sum, axis=1), table)

    class_rows, n_rows = rows = by_class(shares)
    class_weights, weight = rows if np.array_equal(shares, weights) else by_class(weights)
    return tree.figures.changed(
        n_rows=n_rows,
        weight=weight,
        class_rows=class_rows,
        class_weights=class_weights,
        value=shares_of(class_weights, class_shares(class_weights[:1][0]) * tree.smoothed),
        impurity=for_each_node(CLASS_IMPURITIES[tree.criterion], class_weights),
    )


def _mean_figures(
    tree: Tree, leaves: np.ndarray, y: np.ndarray, shares: np.ndarray, weights: np.ndarray
) -> Nodes:
    def at_leaves(amounts: np.ndarray) -> np.ndarray:
        return np.bincount(leaves, amounts, tree.n_nodes)

    weight = tree.sum_up(at_leaves(weights))
    divisor = np.where(weight > 0, weight, 1)
    mean = tree.sum_up(at_leaves(weights * y)) / divisor
    # A second pass removes the rounding, so that a leaf of equal values answers exactly that.
    mean += at_leaves(weights * (y - mean[leaves])) / divisor
    squares = at_leaves(weights * (y - mean[leaves]) ** 2).astype(np.float64)
    for layer in reversed(tree.layers[1:]):
        parents = tree.parent[layer]
        between = weight[layer] * (mean[layer] - mean[parents]) ** 2
        np.add.at(squares, parents, squares[layer] + between)
    return tree.figures.changed(
        n_rows=tree.sum_up(at_leaves(shares)),
        weight=weight,
        class_rows=np.empty((tree.n_nodes, 0)),
        class_weights=np.empty((tree.n_nodes, 0)),
        value=mean[:, None],
        impurity=squares / divisor,
    )


def _half_deviances(
    tree: Tree, leaves: np.ndarray, y: np.ndarray, weights: np.ndarray, nodes: Nodes
) -> np.ndarray:
    """Return half of each node's mean Poisson deviance from its own mean."""
    mean = nodes.value[:, 0]

    def half_deviance(values: np.ndarray, means: np.ndarray) -> np.ndarray:
        return xlogy(values, values / np.where(means > 0, means, 1)) - values + means

    risks = np.zeros(tree.n_nodes)
    np.add.at(risks, leaves, weights * half_deviance(y, mean[leaves]))
    for layer in reversed(tree.layers[1:]):
        parents = tree.parent[layer]
        between = nodes.weight[layer] * half_deviance(mean[layer], mean[parents])
        np.add.at(risks, parents, risks[layer] + between)
    return risks.clip(0) / np.where(nodes.weight > 0, nodes.weight, 1)


@kernel
def _medians(
    parent: np.ndarray, leaves: np.ndarray, y: np.ndarray, weights: np.ndarray, totals: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each node's weighted median and absolute risk, from arrivals in ascending order of y.

    Where exactly half the weight lies on each side of a gap, the median is the gap's middle.
    """
    n_nodes = len(parent)
    below, medians, risks = np.zeros(n_nodes), np.zeros(n_nodes), np.zeros(n_nodes)
    for i in range(len(y)):
        node = leaves[i] if weights[i] > 0 else -1
        while node >= 0:
            if below[node] < totals[node] * (0.5 - 1e-12):
                medians[node] = y[i]
            elif below[node] <= totals[node] * (0.5 + 1e-12):
                medians[node] = (medians[node] + y[i]) / 2
            below[node] += weights[i]
            node = parent[node]
    for i in range(len(y)):
        node = leaves[i]
        while node >= 0:
            risks[node] += weights[i] * abs(y[i] - medians[node])
            node = parent[node]
    return medians, risks
