"""Why a model gives a row its answer, and what would change it. A row is one encoded column."""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from dtree_core.models.conditions import Condition, edge_condition
from dtree_core.models.equation import term_text
from dtree_core.models.mars import Mars
from dtree_core.models.membership import first_leaves
from dtree_core.models.model import Model
from dtree_core.models.rules import RuleSet
from dtree_core.models.tree import Tree
from dtree_core.models.wording import condition_text, exact_text
from dtree_core.schema import Schema
from dtree_core.text.phrases import share_text
from dtree_core.work import checkpoint, interruptible

MOST_CHANGES = 3


@dataclass(frozen=True, eq=False)
class Step:
    tree: Tree
    row: np.ndarray
    node: int
    #: How much of the row gets here.
    share: float

    @property
    def text(self) -> str:
        """Return the step in words.

        It is made on demand, since a row of blanks can reach every node.
        """
        return _step_text(self.tree, self.node, self.row)


def steps_of(tree: Tree, row: np.ndarray) -> list[Step]:
    """Return a step for each node below the root that the row reaches, depth first."""
    _, leaves, shares = tree.arrivals(row)
    reached = tree.sum_up(np.bincount(leaves, shares, tree.n_nodes))
    nodes = np.flatnonzero(reached)[1:]
    nodes = nodes[np.argsort(first_leaves(tree)[nodes], kind="stable")]
    return [Step(tree, row, node, float(reached[node])) for node in interruptible(nodes.tolist())]


def _step_text(tree: Tree, node: int, row: np.ndarray) -> str:
    condition = edge_condition(tree, node)
    column, value = tree.schema.features[condition.feature], row[condition.feature, 0]
    known = _without_blanks(condition)
    branch = condition_text(known, tree.schema, most=5)
    if not np.isnan(value) and known.passes(row[condition.feature])[0]:
        said = f"{column.name} is {exact_text(value, column)}"
        return said if said == branch else f"{said}, so {branch}"
    cause = f"{column.name} is " + ("blank" if np.isnan(value) else "a value not seen at this node")
    if known.only_blanks:
        return cause
    mover = "it" if condition.blank_share == 1 else f"{share_text(condition.blank_share)} of it"
    return f"{cause}, so {mover} goes with: {branch}"


def _without_blanks(condition: Condition) -> Condition:
    """Return the condition without blanks, or the levels that merely go with them."""
    levels = None if condition.levels is None else condition.seen_levels
    return Condition(
        feature=condition.feature, low=condition.low, high=condition.high, levels=levels
    )


def fired_rules(model: RuleSet, row: np.ndarray) -> list[int]:
    return [i for i, rule in enumerate(model.rules) if len(rule.fires(row))]


def contributions(model: Mars, row: np.ndarray, response: int) -> dict[str, float]:
    """Return what each term adds to one of the model's sums.

    Terms that are zero here are left out.
    """
    return {
        term_text(term, model.schema) or "Starting value": float(value * coefficient)
        for term, coefficient in zip(model.terms, model.coefficients[:, response], strict=True)
        if (value := model.values(term, row)[0])
    }


def column_contributions(
    model: Mars, row: np.ndarray, typical: np.ndarray, response: int
) -> dict[str, float]:
    """Return how far each column or interaction moves a sum from a typical row's, largest first.

    A column's hinges can be large and cancel each other, so one term alone may mislead.
    """
    rows, moves = np.column_stack([typical, row]), defaultdict[str, float](float)
    for term, coefficient in zip(model.terms, model.coefficients[:, response], strict=True):
        before, after = model.values(term, rows)
        names = [model.schema.names[feature] for feature in sorted({f.feature for f in term})]
        moves[" with ".join(names)] += float((after - before) * coefficient)
    return {
        name: moves[name] for name in sorted(moves, key=lambda n: -abs(moves[n])) if moves[name]
    }


@dataclass(frozen=True)
class Change:
    #: What would have to hold instead.
    conditions: tuple[Condition, ...]
    answer: float


def nearest_changes(tree: Tree, row: np.ndarray, spreads: np.ndarray) -> list[Change]:
    """Return the nearest changes to a row that give another answer.

    The fewest columns come first, and then the shortest moves, measured in `spreads`.
    Each change is checked by predicting the changed row. Only the nearest leaves are tried, so
    finding none does not show that there is none.
    """
    answer = tree.answers(row)[0]
    wanted = (tree.node_answers != answer) & (tree.figures.n_rows > 0)
    changes: list[Change] = []
    for failed in islice(_failures_by_distance(tree, wanted, row, spreads), 50 * MOST_CHANGES):
        changed = row.copy()
        for c in failed:
            changed[c.feature, 0] = _nearest_value(c, row[c.feature, 0])
        new, moved = tree.answers(changed)[0], {c.feature for c in failed}
        # A change that adds to an earlier one with the same result says nothing new.
        repeats = any(
            c.answer == new and {k.feature for k in c.conditions} <= moved for c in changes
        )
        if new != answer and not repeats:
            shown = (c if _without_blanks(c).only_blanks else _without_blanks(c) for c in failed)
            changes.append(Change(tuple(shown), new))
            if len(changes) == MOST_CHANGES:
                break
    return changes


def _failures_by_distance(
    tree: Tree, wanted: np.ndarray, row: np.ndarray, spreads: np.ndarray
) -> Iterator[list[Condition]]:
    """Yield the conditions that the row fails for each wanted leaf, the nearest leaf first.

    Going down a branch only adds to them, so the far parts of the tree are never visited.
    """
    leads_to_one = tree.sum_up(wanted) > 0
    waiting: list[tuple[Any, ...]] = [(0, 0.0, 0.0, 0, {}, {})] * bool(leads_to_one[0])
    while waiting:
        checkpoint()
        *_, node, rule, distances = heapq.heappop(waiting)
        if tree.is_leaf[node]:
            yield [condition for feature, condition in rule.items() if feature in distances]
        for child in (child for child in tree.children(node) if leads_to_one[child]):
            own = edge_condition(tree, child)
            feature, far = own.feature, distances.copy()
            merged = rule[feature] & own if feature in rule else own
            if not merged.passes(row[feature])[0]:
                value = _nearest_value(merged, row[feature, 0])
                far[feature] = _distance(feature, value, row, spreads, tree.schema)
            rank = len(far), sum(far.values()), -tree.figures.n_rows[child]
            heapq.heappush(waiting, (*rank, child, rule | {feature: merged}, far))


def _nearest_value(condition: Condition, value: float) -> float:
    if condition.only_blanks:
        return math.nan
    if condition.levels is not None:
        return min(condition.levels)
    return min(max(np.nan_to_num(value), math.nextafter(condition.low, math.inf)), condition.high)


def _distance(
    feature: int, value: float, row: np.ndarray, spreads: np.ndarray, schema: Schema
) -> float:
    gap = abs(value - row[feature, 0])
    return (
        1.0 if schema.features[feature].is_categorical or np.isnan(gap) else gap / spreads[feature]
    )


def spreads_of(model: Model, columns: np.ndarray | None) -> np.ndarray:
    """Return each column's standard deviation or, with no rows, the size of its thresholds."""
    spreads = np.zeros(len(model.schema.features))
    if columns is not None:
        spreads = np.ma.masked_invalid(columns[:, :5000]).std(axis=1).filled(0)
    elif isinstance(model, Tree):
        keys, features = (
            model.routes.keys,
            np.repeat(model.routes.feature, np.diff(model.routes.key_start)),
        )
        np.maximum.at(spreads, features, np.where(np.isfinite(keys), np.abs(keys), 0))
    return np.where(spreads > 0, spreads, 1.0)
