"""A model from its record. Compiled code trusts its arrays, so the parts must fit each other.

The type and range of each single value are in `records`.

The file has no checksum. A change that leaves a consistent model, such as another threshold or a
renamed class, opens as that model.
"""

import math
from dataclasses import replace

import numpy as np
from msgspec.structs import asdict

from dtree_core.data.prepare.expressions import Expression
from dtree_core.data.prepare.preparation import Preparation
from dtree_core.errors import DataError
from dtree_core.models.conditions import Condition
from dtree_core.models.ensemble import Ensemble
from dtree_core.models.leaf_names import checked_name
from dtree_core.models.mars import Factor, Mars
from dtree_core.models.model import Cutoff, Model
from dtree_core.models.rules import Rule, RuleSet
from dtree_core.models.saved import records
from dtree_core.models.saved.checks import matrix, require, require_dates
from dtree_core.models.saved.loading_trees import tree_from
from dtree_core.models.tree import Tree
from dtree_core.models.used_columns import used_names
from dtree_core.schema import Column, Kind, Reading, Schema


def schema_from(record: records.SchemaRecord) -> Schema:
    columns = tuple(map(_column, record.columns))
    schema = Schema(columns, record.target, record.classes, record.positive, record.weight)
    schema = replace(
        schema,
        target_unit=record.target_unit,
        target_size=record.target_size,
        weight_is_exposure=record.weight_is_exposure,
        steps=record.steps,
        raw_columns=tuple(map(_column, record.raw_columns)),
    )
    require(
        not schema.weight_is_exposure or (schema.weight is not None and not schema.classes),
        "Its exposure has no column, or does not suit its target.",
    )
    require(len(set(schema.names)) == len(schema.features), "A column is repeated.")
    require(len(set(schema.classes)) == len(schema.classes), "A class is repeated.")
    require(
        schema.positive is None or schema.positive < len(schema.classes),
        "The class of interest is out of range.",
    )
    return schema


def check_steps(model: Model) -> None:
    """Raise `DataError` unless its steps make each column that it uses, of the right kind."""
    if not model.schema.steps:
        return
    try:
        made = Preparation.of(model.schema).columns
    except DataError:
        made = None
    require(made is not None, "A step of its preparation cannot be followed.")
    used = set(used_names(model))
    for column in model.schema.features:
        own, wanted = (made or {}).get(column.name), Expression.of_column(column).type
        is_made = own is not None and own.type is wanted
        require(is_made or column.name not in used, "Its preparation does not give a column.")


def with_cutoff(model: Model, record: records.CutoffRecord | None) -> Model:
    if record is None:
        return model
    require(record.positive < len(model.schema.classes), "The cut-off's class is out of range.")
    require(model.costs is None, "It has both costs and a cut-off.")
    return replace(model, cutoff=Cutoff(record.positive, record.least))


def model_from(record: records.ModelRecord, schema: Schema) -> Model:
    k, costs = len(schema.classes), None
    if record.costs is not None:
        costs = matrix(record.costs, (k, k), "The costs do not match the classes.")
    match record:
        case records.TreeRecord():
            return _named(tree_from(record, schema, costs), record)
        case records.RuleSetRecord():
            return _rule_set(record, schema, costs)
        case records.EnsembleRecord():
            return _ensemble(record, schema, costs)
        case records.MarsRecord():
            return _mars(record, schema, costs)


def _named(tree: Tree, record: records.TreeRecord) -> Tree:
    names = {node.id: node.name for node in record.nodes if node.name}
    require(all(name == checked_name(name) for name in names.values()), "A name is not one line.")
    require(len(set(names.values())) == len(names), "A leaf's name is repeated.")
    return tree.with_names(names)


def _column(record: records.ColumnRecord) -> Column:
    reading = Reading(**asdict(record.reading))
    column = Column(record.name, record.kind, record.levels, record.has_blanks, reading)
    require(len(set(column.levels)) == len(column.levels), "A level is repeated.")
    require(column.is_categorical or not column.levels, "A column of numbers or dates has levels.")
    return column


def _column_at(feature: int, schema: Schema) -> Column:
    require(feature < len(schema.features), "A column is out of range.")
    return schema.features[feature]


def _rule_set(record: records.RuleSetRecord, schema: Schema, costs: np.ndarray | None) -> RuleSet:
    k = len(schema.classes)
    require(record.default < k, "The default class is out of range.")
    require(
        len(record.prior) == k and math.isclose(sum(record.prior), 1, rel_tol=1e-6),
        "The classes' shares do not match the classes, or do not sum to 1.",
    )
    return RuleSet(
        schema=schema,
        costs=costs,
        rules=tuple(_rule(rule, schema) for rule in record.rules),
        default=record.default,
        prior=np.array(record.prior),
    )


def _rule(record: records.RuleRecord, schema: Schema) -> Rule:
    conditions = tuple(_condition(condition, schema) for condition in record.conditions)
    require(len({c.feature for c in conditions}) == len(conditions), "A rule repeats a column.")
    require(record.answer < len(schema.classes), "A rule's class is out of range.")
    require(
        record.correct <= record.covered * (1 + 1e-9),
        "A rule is right about more rows than it covers.",
    )
    return Rule(conditions, record.answer, record.covered, record.correct)


def _condition(record: records.ConditionRecord, schema: Schema) -> Condition:
    column, levels = _column_at(record.feature, schema), record.levels
    ends = [end for end in (record.low, record.high) if end is not None]
    require(
        levels is not None and not ends if column.is_categorical else levels is None,
        "A condition does not suit its column's kind.",
    )
    require(max(levels or [-1]) < len(column.levels), "A condition's level is out of range.")
    if column.kind is Kind.DATE:
        require_dates(ends)
    return Condition(
        feature=record.feature,
        low=-math.inf if record.low is None else record.low,
        high=math.inf if record.high is None else record.high,
        levels=None if levels is None else frozenset(levels),
    )


def _ensemble(record: records.EnsembleRecord, schema: Schema, costs: np.ndarray | None) -> Ensemble:
    require(schema.classes, "Its trials have no classes to vote for.")
    require(len(set(map(type, record.members))) == 1, "Its trials mix trees and rules.")
    require(all(member.costs is None for member in record.members), "A trial has its own costs.")
    members = tuple(model_from(member, schema) for member in record.members)
    return Ensemble(schema=schema, costs=costs, members=members)


def _mars(record: records.MarsRecord, schema: Schema, costs: np.ndarray | None) -> Mars:
    k, terms = len(schema.classes), record.terms
    mismatch = "The coefficients do not match the terms and the classes."
    # One class and two both have one sum, but a single class leaves a term nothing to explain.
    require(k != 1 or not any(terms), mismatch)
    require(
        len(record.fills) == len(record.ranges) == len(record.credit) == len(schema.features),
        "The columns' figures do not match the columns.",
    )
    for column, fill, (low, high) in zip(schema.features, record.fills, record.ranges, strict=True):
        require(low <= fill <= high, "A column's median is outside its range.")
        if column.kind is Kind.DATE:
            require_dates([low, high])
    return Mars(
        schema=schema,
        costs=costs,
        terms=tuple(tuple(_factor(factor, schema) for factor in term) for term in terms),
        coefficients=matrix(record.coefficients, (len(terms), k if k > 2 else 1), mismatch),
        fills=np.array(record.fills),
        ranges=np.array(record.ranges),
        credit=np.array(record.credit),
        gcv=math.inf if record.gcv is None else record.gcv,
    )


def _factor(record: records.FactorRecord, schema: Schema) -> Factor:
    column, level = _column_at(record.feature, schema), record.level
    require(
        level is not None and not record.sign if column.is_categorical else level is None,
        "A term does not suit its column's kind.",
    )
    require(level is None or level < len(column.levels), "A term's level is out of range.")
    if column.kind is Kind.DATE:
        require_dates([record.knot])
    return Factor(**asdict(record))
