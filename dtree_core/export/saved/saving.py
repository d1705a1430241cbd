"""A model as plain lists and dicts."""

import math
from dataclasses import asdict
from typing import Any

from dtree_core.data.schema import Schema
from dtree_core.errors import DataError
from dtree_core.models.conditions import Condition
from dtree_core.models.ensemble import Ensemble
from dtree_core.models.mars import Mars
from dtree_core.models.model import Model
from dtree_core.models.rules import RuleSet
from dtree_core.models.tree import Tree

Record = dict[str, Any]


def schema_record(schema: Schema) -> Record:
    classes = list(schema.classes)
    if not all(isinstance(label, str | int | float) for label in classes):
        raise DataError("Only classes that are texts or numbers can be saved. Convert the target.")
    return {
        "target": schema.target,
        "classes": classes,
        "columns": list(map(asdict, schema.features)),
    }


def model_record(model: Model) -> Record:
    costs = {"costs": None if model.costs is None else model.costs.tolist()}
    if isinstance(model, Tree):
        nodes = [_node(model, node) for node in range(model.n_nodes)]
        return {
            "kind": "tree",
            **costs,
            "criterion": model.criterion,
            "smoothed": model.smoothed,
            "nodes": nodes,
        }
    if isinstance(model, Ensemble):
        return {"kind": "ensemble", **costs, "members": list(map(model_record, model.members))}
    if isinstance(model, RuleSet):
        rules = [
            {**vars(r), "conditions": list(map(_condition, r.conditions))} for r in model.rules
        ]
        return {
            "kind": "rules",
            **costs,
            "rules": rules,
            "default": model.default,
            "prior": model.prior.tolist(),
        }
    assert isinstance(model, Mars)
    arrays = ("coefficients", "fills", "ranges", "credit")
    return {
        "kind": "mars",
        **costs,
        "terms": [list(map(asdict, term)) for term in model.terms],
        **{name: getattr(model, name).tolist() for name in arrays},
        "gcv": _finite(model.gcv),
    }


def _finite(number: float) -> float | None:
    return float(number) if math.isfinite(number) else None


def _node(tree: Tree, node: int) -> Record:
    nodes = tree.nodes
    names = ("id", "n_rows", "weight", "class_rows", "class_weights", "value", "impurity", "stop")
    record = {name: getattr(nodes, name)[node].tolist() for name in names}
    if nodes.test is not None and not math.isnan(nodes.test[node, 0]):
        record["test"] = nodes.test[node].tolist()
    if nodes.edited is not None and nodes.edited[node]:
        record["edited"] = True
    if not tree.is_leaf[node]:
        record |= {"split": vars(tree.split(node)), "children": list(tree.children(node))}
    return record


def _condition(condition: Condition) -> Record:
    return {
        "feature": condition.feature,
        "low": _finite(condition.low),
        "high": _finite(condition.high),
        "levels": None if condition.levels is None else sorted(condition.levels),
    }
