"""A model from plain lists and dicts. Compiled code trusts its arrays, so all is checked here."""

import math
from itertools import groupby, pairwise
from typing import Any

import numpy as np

from dtree_core.data.schema import Column, Kind, Reading, Schema
from dtree_core.export.saved.saving import Record
from dtree_core.impurity import CLASS_IMPURITIES, CRITERION_NAMES
from dtree_core.models.conditions import Condition
from dtree_core.models.ensemble import Ensemble
from dtree_core.models.mars import Factor, Mars
from dtree_core.models.model import Model
from dtree_core.models.rules import Rule, RuleSet
from dtree_core.models.split import BLANK, Split
from dtree_core.models.tree import Nodes, Stop, Tree, routes_of

#: Beyond this many microseconds, a date cannot be written.
_LAST_DATE = 9e18


def model_from(record: Record) -> Model:
    schema = _schema(record["schema"])
    return _model(record["model"], schema, _KINDS)


def _require(holds: Any, fault: str) -> None:
    if not holds:
        raise ValueError(fault)


def _typed(value: Any, kind: Any, what: str) -> Any:
    _require(isinstance(value, kind), f"{what} has the wrong type")
    return value


def _texts(values: Any, what: str) -> tuple[str, ...]:
    return tuple(_typed(value, str, what) for value in _typed(values, list, what))


def _index(value: Any, size: int, what: str) -> int:
    _require(type(value) is int and 0 <= value < size, f"{what} is out of range")
    return value


def _numbers(
    values: Any, shape: tuple[int, ...], what: str, least: float = -math.inf
) -> np.ndarray:
    array = np.array(values)
    _require(array.dtype.kind in "iuf" and array.shape == shape, f"{what} has the wrong form")
    _require(np.isfinite(array).all() and (array >= least).all(), f"{what} is out of range")
    return array.astype(np.float64)


def _point(value: Any, column: Column, what: str) -> float:
    number = float(_numbers(value, (), what))
    _require(column.kind is not Kind.DATE or abs(number) < _LAST_DATE, f"{what} is out of range")
    return number


def _schema(record: Record) -> Schema:
    columns = tuple(map(_column, record["columns"]))
    _require(len({column.name for column in columns}) == len(columns) > 0, "the columns are amiss")
    classes = tuple(
        _typed(c, str | int | float, "a class") for c in _typed(record["classes"], list, "classes")
    )
    _require(len(set(classes)) == len(classes), "a class is repeated")
    _require(
        all(math.isfinite(c) for c in classes if isinstance(c, float)), "a class is not finite"
    )
    return Schema(columns, _typed(record["target"], str, "the target"), classes)


def _column(record: Record) -> Column:
    read, levels = record["reading"], _texts(record["levels"], "a level")
    _require(read["decimal"] in (".", ","), "a decimal mark is unknown")
    _require(len(set(levels)) == len(levels), "a level is repeated")
    reading = Reading(
        {text: _typed(level, str, "a spelling") for text, level in read["spellings"].items()},
        _texts(read["blanks"], "a blank marker"),
        read["decimal"],
        _typed(read["day_first"], bool | None, "a date order"),
        _texts(read["trimmings"], "a number's trimming"),
    )
    name, has_blanks = (
        _typed(record["name"], str, "a name"),
        _typed(record["has_blanks"], bool, "has_blanks"),
    )
    return Column(name, Kind(record["kind"]), levels, has_blanks, reading)


def _model(record: Record, schema: Schema, kinds: dict[str, Any]) -> Model:
    _require(record["kind"] in kinds, "its kind of model is unknown")
    k, costs = len(schema.classes), record["costs"]
    costs = None if costs is None else _numbers(costs, (k, k), "the cost matrix", 0)
    return kinds[record["kind"]](record, schema, costs)


def _tree(record: Record, schema: Schema, costs: np.ndarray | None) -> Tree:
    records, criterion = _typed(record["nodes"], list, "nodes"), record["criterion"]
    suits = criterion in CRITERION_NAMES and (criterion in CLASS_IMPURITIES) == bool(schema.classes)
    _require(suits, "its criterion is unknown")
    splits, n_placed = [], 1
    for position, node in enumerate(records):
        split = _split(node["split"], schema) if "split" in node else None
        expected = list(range(n_placed, n_placed + (split.n_branches if split else 0)))
        in_order = position < n_placed and node.get("children", []) == expected
        _require(in_order, f"the nodes form a cycle or point out of range, at node {position}")
        splits.append(split)
        n_placed += len(expected)
    _require(n_placed == len(records), "the nodes point out of range")
    smoothed = _typed(record["smoothed"], bool, "smoothed")
    nodes = _nodes(records, len(schema.classes))
    return Tree(
        schema=schema,
        costs=costs,
        criterion=criterion,
        routes=routes_of(splits),
        nodes=nodes,
        smoothed=smoothed,
    )


def _nodes(records: list[Record], n_classes: int) -> Nodes:
    def column(name: str, *width: int, least: float = 0) -> np.ndarray:
        return _numbers([node[name] for node in records], (len(records), *width), name, least)

    ids = np.array([_index(node["id"], 2**24, "a node's number") for node in records])
    tests = [
        _numbers(n["test"], (4,), "a test") if "test" in n else np.full(4, np.nan) for n in records
    ]
    _require(not any(test[3] > 0 for test in tests), "a p-value is over 1")
    edited = np.array([_typed(node.get("edited", False), bool, "edited") for node in records])
    nodes = Nodes(
        id=ids,
        n_rows=column("n_rows"),
        weight=column("weight"),
        class_rows=column("class_rows", n_classes),
        class_weights=column("class_weights", n_classes),
        value=column("value", n_classes or 1, least=0 if n_classes else -math.inf),
        impurity=column("impurity", least=-1e-9),
        stop=np.array([Stop(node["stop"]) for node in records], dtype=np.uint8),
        test=np.array(tests) if any("test" in node for node in records) else None,
        edited=edited if edited.any() else None,
    )
    _require(len(set(ids.tolist())) == len(ids), "two nodes have one number")
    _require(
        all(bool(n["stop"]) != ("split" in n) for n in records), "a leaf has no reason to stop"
    )
    _require(nodes.weight[0] > 0 and nodes.n_rows[0] > 0, "the root is empty")
    _require(
        not n_classes or np.allclose(nodes.value.sum(axis=1), 1), "probabilities do not sum to 1"
    )
    return nodes


def _split(record: Record, schema: Schema) -> Split:
    feature = _index(record["feature"], len(schema.features), "a split's column")
    column, n_branches = schema.features[feature], len(record["blank_shares"])
    shares = _numbers(record["blank_shares"], (n_branches,), "a share of blanks", 0)
    _require(
        n_branches > 1 and abs(shares.sum() - 1) < 1e-9, "the shares of blanks do not sum to 1"
    )
    _require(schema.classes or not (shares % 1).any(), "a regression tree shares out its blanks")
    branch_of = tuple(_index(branch, n_branches, "a branch") for branch in record["branch_of"])
    cuts, levels = (
        tuple(_point(cut, column, "a threshold") for cut in record["cuts"]),
        record["levels"],
    )
    if levels is None:
        runs = [branch for branch, _ in groupby(branch_of)]
        _require(
            len(cuts) + 1 == len(branch_of) and len(runs) == len(set(runs)),
            "a split's intervals are amiss",
        )
    else:
        levels = tuple(_index(level, len(column.levels), "a level") for level in levels)
        _require(len(levels) == len(branch_of) > 0 and not cuts, "a split's levels are amiss")
    _require(all(a < b for a, b in pairwise(levels or cuts)), "a split is out of order")
    return Split(
        feature=feature,
        cuts=cuts,
        levels=levels,
        branch_of=branch_of,
        blank_shares=tuple(shares.tolist()),
    )


def _rule_set(record: Record, schema: Schema, costs: np.ndarray | None) -> RuleSet:
    k = len(schema.classes)

    def rule(record: Record) -> Rule:
        conditions = tuple(_condition(c, schema) for c in record["conditions"])
        _require(
            len({c.feature for c in conditions}) == len(conditions) > 0,
            "a rule's conditions are amiss",
        )
        covered, correct = _numbers(
            [record["covered"], record["correct"]], (2,), "a rule's rows", 0
        ).tolist()
        _require(correct <= covered * (1 + 1e-9), "a rule is right about more rows than it covers")
        return Rule(conditions, _index(record["answer"], k, "a rule's class"), covered, correct)

    return RuleSet(
        schema=schema,
        costs=costs,
        rules=tuple(map(rule, _typed(record["rules"], list, "rules"))),
        default=_index(record["default"], k, "the default class"),
        prior=_numbers(record["prior"], (k,), "prior", 0),
    )


def _condition(record: Record, schema: Schema) -> Condition:
    feature = _index(record["feature"], len(schema.features), "a rule's column")
    column, levels = schema.features[feature], record["levels"]
    _require((levels is not None) == column.is_categorical, "a condition does not suit its column")
    ends = {
        end: _point(record[end], column, "a threshold")
        for end in ("low", "high")
        if record[end] is not None
    }
    codes = (
        None
        if levels is None
        else frozenset(_index(level, len(column.levels), "a level") for level in levels)
    )
    return Condition(
        feature=feature,
        low=ends.get("low", -math.inf),
        high=ends.get("high", math.inf),
        levels=codes,
    )


def _ensemble(record: Record, schema: Schema, costs: np.ndarray | None) -> Ensemble:
    members = tuple(
        _model(m, schema, {"tree": _tree, "rules": _rule_set}) for m in record["members"]
    )
    _require(
        members and schema.classes and all(m.costs is None for m in members), "its trials are amiss"
    )
    return Ensemble(schema=schema, costs=costs, members=members)


def _mars(record: Record, schema: Schema, costs: np.ndarray | None) -> Mars:
    p, k = len(schema.features), len(schema.classes)

    def factor(record: Record) -> Factor:
        feature, level = _index(record["feature"], p, "a term's column"), record["level"]
        column = schema.features[feature]
        _require((level is not None) == column.is_categorical, "a term does not suit its column")
        level = level if level in (None, BLANK) else _index(level, len(column.levels), "a level")
        return Factor(
            feature,
            _index(record["sign"] + 1, 3, "a sign") - 1,
            _point(record["knot"], column, "a knot"),
            level,
        )

    terms = tuple(tuple(map(factor, term)) for term in record["terms"])
    fills, ranges = (
        _numbers(record["fills"], (p,), "fills"),
        _numbers(record["ranges"], (p, 2), "ranges"),
    )
    for column, *values in zip(schema.features, fills, *ranges.T, strict=True):
        _point(max(map(abs, values)), column, "a range")
    return Mars(
        schema=schema,
        costs=costs,
        terms=terms,
        coefficients=_numbers(
            record["coefficients"], (len(terms), k if k > 2 else 1), "coefficients"
        ),
        fills=fills,
        ranges=ranges,
        credit=_numbers(record["credit"], (p,), "credit", 0),
        gcv=math.inf if record["gcv"] is None else float(_numbers(record["gcv"], (), "gcv", 0)),
    )


_KINDS = {"tree": _tree, "rules": _rule_set, "ensemble": _ensemble, "mars": _mars}
