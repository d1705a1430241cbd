"""A tree that scikit-learn grew, as one of ours.

Where the last bit of a weighted sum decides a tie, a probability is moved by a billionth, so that
the same class wins.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.optimize import nnls
from sklearn.base import is_classifier
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from dtree_core.data.encoding import rarest_class
from dtree_core.errors import DataError
from dtree_core.models.impurity import class_shares
from dtree_core.models.model import TIE
from dtree_core.models.routing import Routes
from dtree_core.models.tree import Nodes, Stop, Tree, starts_of
from dtree_core.schema import Column, Kind, Schema

_CRITERIA = {"log_loss": "entropy", "friedman_mse": "squared_error"}


def from_sklearn(
    tree: Any,
    *,
    feature_names: Sequence[str] | None = None,
    classes: Sequence[Any] | None = None,
    target: str = "y",
) -> Tree:
    """Turn a fitted scikit-learn decision tree into a model with the same predictions.

    scikit-learn rounds a value to float32 before it compares. Each threshold here is the largest
    value that it would send left, so 0.5 becomes 0.5000000298023224. Blanks take the same side as
    they do there, and the nodes keep their numbers.

    Parameters
    ----------
    tree : DecisionTreeClassifier or DecisionTreeRegressor
        Fitted, with one output. It may be a member of a forest.
    feature_names : sequence of str, default=None
        By default the tree's own, or else x0, x1 and so on. A forest's member has none, so pass
        the forest's `feature_names_in_`.
    classes : sequence, default=None
        By default the tree's own. A forest's member numbers its classes, so pass the forest's
        `classes_`.
    target : str, default="y"
        The name of what the tree predicts, for pictures and rules.

    Returns
    -------
    model
        It works wherever a tree of this library does.

    Raises
    ------
    DataError
        If the tree is unfitted, has several outputs, or does not match the names or classes.
    """
    _check(tree)
    source = tree.tree_
    order = _breadth_first(source)
    columns = _columns(source, _names(tree, feature_names))
    labels = _labels(tree, classes)
    routes = _routes(source, order)
    nodes = _nodes(source, order, has_classes=bool(labels))
    positive = _rarer_class(nodes) if len(labels) == 2 else None
    return Tree(
        schema=Schema(columns, str(target), labels, positive),
        criterion=_CRITERIA.get(tree.criterion, tree.criterion),
        routes=routes,
        figures=nodes,
    )


def _check(tree: Any) -> None:
    name = type(tree).__name__
    if not isinstance(tree, DecisionTreeClassifier | DecisionTreeRegressor):
        remedy = " Pass one of its `estimators_`." * hasattr(tree, "estimators_")
        raise TypeError(
            f"Expected a DecisionTreeClassifier or DecisionTreeRegressor, not this {name}.{remedy}"
        )
    if not hasattr(tree, "tree_"):
        raise DataError(f"This {name} is not fitted. Call its `fit` first.")
    if tree.n_outputs_ != 1:
        raise DataError(
            f"This {name} has {tree.n_outputs_} outputs, and a model has one. Fit a tree for each."
        )
    if not isinstance(tree.criterion, str):
        raise DataError(f"This {name} has a criterion of its own, whose figures cannot be named.")
    if np.any(getattr(tree, "is_categorical_", None)):
        raise DataError(f"This {name} splits on categories. Encode them as numbers, and refit it.")


def _names(tree: Any, given: Sequence[str] | None) -> list[str]:
    own = getattr(tree, "feature_names_in_", [f"x{i}" for i in range(tree.n_features_in_)])
    names = [str(name) for name in (own if given is None else given)]
    if not len(names) == len(set(names)) == len(own):
        raise DataError(f"The tree has {len(own)} columns. Give a different name for each.")
    return names


def _labels(tree: Any, given: Sequence[Any] | None) -> tuple[Any, ...]:
    own = tree.classes_ if is_classifier(tree) else ()
    labels = tuple(np.asarray(own if given is None else given).tolist())
    if not len(labels) == len(set(labels)) == len(own):
        raise DataError(f"The tree has {len(own)} classes. Give a different label for each.")
    return labels


def _breadth_first(source: Any) -> np.ndarray:
    """Return scikit-learn's numbers for the nodes, in our order."""
    children = np.column_stack([source.children_left, source.children_right])
    layers = [np.zeros(1, np.intp)]
    while len(layers[-1]):
        below = children[layers[-1]].ravel()
        layers.append(below[below >= 0])
    return np.concatenate(layers)


def _columns(source: Any, names: list[str]) -> tuple[Column, ...]:
    """Return the columns, each marked if the tree shows that it had blanks.

    A node that met no blank sends blanks to its larger child, so any other side shows some.
    """
    splits = np.flatnonzero(source.children_left >= 0)
    left, right = (
        source.n_node_samples[side[splits]]
        for side in (source.children_left, source.children_right)
    )
    is_unusual = source.missing_go_to_left[splits] != (left > right)
    met_blanks = set(source.feature[splits[is_unusual | np.isinf(source.threshold[splits])]])
    return tuple(Column(name, Kind.NUMERIC, (), i in met_blanks) for i, name in enumerate(names))


def _routes(source: Any, order: np.ndarray) -> Routes:
    is_split = source.children_left[order] >= 0
    splits = order[is_split]
    thresholds = source.threshold[splits]
    # A split of the known values from the blanks has one interval, where others have two.
    is_key = np.column_stack([np.ones(len(splits), bool), np.isfinite(thresholds)])
    keys = np.column_stack([_last_to_go_left(thresholds), np.full(len(splits), np.inf)])
    n_keys = np.zeros(len(order), np.int64)
    n_keys[is_split] = is_key.sum(axis=1)
    blank_left = source.missing_go_to_left[splits].astype(np.float64)
    return Routes(
        child_start=starts_of(2 * is_split, first=1),
        feature=np.where(is_split, source.feature[order], -1),
        by_level=np.zeros(len(order), bool),
        key_start=starts_of(n_keys),
        keys=keys[is_key],
        branch_of=np.nonzero(is_key)[1],
        blank_share=np.append(1.0, np.column_stack([blank_left, 1 - blank_left])),
    )


def _last_to_go_left(thresholds: np.ndarray) -> np.ndarray:
    """Return the largest float64 that is at most each threshold once rounded to float32."""
    nearest = thresholds.astype(np.float32)
    below = np.where(nearest <= thresholds, nearest, np.nextafter(nearest, np.float32(-np.inf)))
    above = np.nextafter(below, np.float32(np.inf))
    halfway = (below.astype(np.float64) + above.astype(np.float64)) / 2
    return np.where(halfway.astype(np.float32) == below, halfway, np.nextafter(halfway, -np.inf))


def _nodes(source: Any, order: np.ndarray, *, has_classes: bool) -> Nodes:
    n_rows = source.n_node_samples[order].astype(np.float64)
    weight, value = source.weighted_n_node_samples[order], source.value[order, 0]
    is_weighted = not np.array_equal(n_rows, weight)
    class_rows = class_weights = np.empty((len(order), 0))
    if has_classes:
        value = _without_near_ties(value)
        class_weights = _tidied(source.value[order, 0] * weight[:, None])
        class_rows = _tidied(source.value[order, 0] * n_rows[:, None])
    return Nodes(
        id=order,
        n_rows=n_rows,
        weight=weight,
        class_rows=class_rows,
        class_weights=class_weights,
        value=value,
        impurity=source.impurity[order].clip(0),
        stop=np.where(source.children_left[order] < 0, Stop.IMPORTED, 0).astype(np.uint8),
        sampled=(class_weights if has_classes else weight[:, None]) if is_weighted else None,
    )


def _rarer_class(nodes: Nodes) -> int:
    """Return the code of the rarer of two classes.

    The tree keeps no count of rows by class. The nodes' sizes show what a class's rows weigh.
    """
    totals, rows_per_weight = nodes.class_weights[0], nnls(nodes.class_weights, nodes.n_rows)[0]
    is_shown = len(nodes.n_rows) > 1 and rows_per_weight.all()
    return rarest_class(totals, totals * rows_per_weight) if is_shown else rarest_class(totals)


def _tidied(counts: np.ndarray) -> np.ndarray:
    """Return the counts, with those that are all but whole made whole.

    A share times its total comes back a hair off the whole number that it was.
    """
    return np.where(np.isclose(counts, counts.round(), rtol=1e-12, atol=0), counts.round(), counts)


def _without_near_ties(shares: np.ndarray) -> np.ndarray:
    """Return the shares, nudged so that near ties give scikit-learn's answer.

    scikit-learn lets the last bit of a weighted sum choose the class, where we see a tie.
    """
    theirs = shares.argmax(axis=1)
    differs = np.argmax(shares >= shares.max(axis=1, keepdims=True) - TIE, axis=1) != theirs
    nudged = shares.copy()
    nudged[differs, theirs[differs]] += 2 * TIE
    nudged[differs] = class_shares(nudged[differs])
    return nudged
