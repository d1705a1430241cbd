"""A model as its record."""

import math
from collections.abc import Iterator
from itertools import repeat
from typing import Any

import numpy as np

from dtree_core.errors import DataError
from dtree_core.models.conditions import Condition
from dtree_core.models.ensemble import Ensemble
from dtree_core.models.mars import Mars
from dtree_core.models.model import Model
from dtree_core.models.rules import Rule, RuleSet
from dtree_core.models.saved import records
from dtree_core.models.tree import Tree
from dtree_core.schema import Column, Schema


def schema_record(schema: Schema) -> records.SchemaRecord:
    if not all(
        isinstance(label, str | int) or (isinstance(label, float) and math.isfinite(label))
        for label in schema.classes
    ):
        raise DataError("Only classes that are texts or numbers can be saved. Convert the target.")
    columns, raw = list(map(_column, schema.features)), tuple(map(_column, schema.raw_columns))
    return records.SchemaRecord(
        schema.target,
        schema.classes,
        columns,
        schema.positive,
        schema.weight,
        schema.steps,
        raw,
        schema.target_unit,
        weight_is_exposure=schema.weight_is_exposure,
        target_size=schema.target_size,
    )


def cutoff_record(model: Model) -> records.CutoffRecord | None:
    return None if model.cutoff is None else records.CutoffRecord(*model.cutoff)


def model_record(model: Model) -> records.ModelRecord:
    if isinstance(model, Mars):
        return _mars(model)
    if isinstance(model, Ensemble):
        return records.EnsembleRecord(_costs(model), list(map(_tree_or_rules, model.members)))
    return _tree_or_rules(model)


def _column(column: Column) -> records.ColumnRecord:
    reading = records.ReadingRecord(**vars(column.reading))
    return records.ColumnRecord(column.name, column.kind, column.levels, column.has_blanks, reading)


def _floats(array: np.ndarray) -> Any:
    """As lists. msgspec would write NaN and infinity as null, and the file would not open."""
    if not np.isfinite(array).all():
        raise DataError(
            "The model holds a figure too large to save. Rescale the columns or the weights."
        )
    return array.astype(np.float64, copy=False).tolist()


def _rows(array: np.ndarray) -> Iterator[tuple[float, ...]]:
    return zip(*_floats(array.T), strict=True) if array.shape[1] else repeat(())


def _finite(number: float) -> float | None:
    return float(number) if math.isfinite(number) else None


def _costs(model: Model) -> records.Costs:
    return None if model.costs is None else _floats(model.costs)


def _tree_or_rules(model: Model) -> records.TreeRecord | records.RuleSetRecord:
    if isinstance(model, Tree):
        search = records.SearchRecord(*model.search) if model.search else None
        return records.TreeRecord(
            _costs(model),
            model.criterion,
            model.smoothed,
            _nodes(model),
            model.tests_columns,
            search,
            model.monotone,
        )
    assert isinstance(model, RuleSet)
    rules = list(map(_rule, model.rules))
    return records.RuleSetRecord(_costs(model), rules, model.default, _floats(model.prior))


def _nodes(tree: Tree) -> list[records.NodeRecord]:
    nodes = tree.figures
    written = list(
        map(
            records.NodeRecord,
            nodes.id.tolist(),
            _floats(nodes.n_rows),
            _floats(nodes.weight),
            _rows(nodes.class_rows),
            _rows(nodes.class_weights),
            _rows(nodes.value),
            _floats(nodes.impurity),
            nodes.stop.tolist(),
        )
    )
    if nodes.test is not None:
        tested = np.flatnonzero(~np.isnan(nodes.test[:, 0]))
        for node, test in zip(tested.tolist(), _floats(nodes.test[tested]), strict=True):
            written[node].test = test
    if nodes.sampled is not None:
        for record, totals in zip(written, _rows(nodes.sampled), strict=True):
            record.sampled = totals
    if nodes.edited is not None:
        for node in np.flatnonzero(nodes.edited).tolist():
            written[node].edited = True
    if nodes.unbounded is not None:
        for node in np.flatnonzero(~np.isnan(nodes.unbounded)).tolist():
            written[node].unbounded = float(nodes.unbounded[node])
    for leaf in np.flatnonzero(np.isin(nodes.id, list(tree.leaf_names))).tolist():
        written[leaf].name = tree.name_of(leaf)
    _add_splits(tree, written)
    return written


def _add_splits(tree: Tree, written: list[records.NodeRecord]) -> None:
    """As `Tree.split` gives them, but from tuples, which are many times quicker to slice."""
    child_start, feature, by_level, key_start, keys, branch_of, blank_share = (
        tuple(array.tolist()) for array in tree.routes
    )
    for node in np.flatnonzero(~tree.is_leaf).tolist():
        start, stop = key_start[node], key_start[node + 1]
        first, end = child_start[node], child_start[node + 1]
        written[node].children = tuple(range(first, end))
        written[node].split = records.SplitRecord(
            feature=feature[node],
            cuts=() if by_level[node] else keys[start : stop - 1],
            levels=tuple(map(int, keys[start:stop])) if by_level[node] else None,
            branch_of=branch_of[start:stop],
            blank_shares=blank_share[first:end],
        )


def _rule(rule: Rule) -> records.RuleRecord:
    conditions = list(map(_condition, rule.conditions))
    return records.RuleRecord(conditions, rule.answer, float(rule.covered), float(rule.correct))


def _condition(condition: Condition) -> records.ConditionRecord:
    return records.ConditionRecord(
        feature=condition.feature,
        low=_finite(condition.low),
        high=_finite(condition.high),
        levels=None if condition.levels is None else sorted(condition.levels),
    )


def _mars(model: Mars) -> records.MarsRecord:
    return records.MarsRecord(
        costs=_costs(model),
        terms=[[records.FactorRecord(**vars(factor)) for factor in term] for term in model.terms],
        coefficients=_floats(model.coefficients),
        fills=_floats(model.fills),
        ranges=_floats(model.ranges),
        credit=_floats(model.credit),
        gcv=_finite(model.gcv),
    )
