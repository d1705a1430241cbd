"""Monotone columns: the bounds that they put on a tree's answers, and whether they still hold.

A cut of such a column keeps all below its two sides apart, at the midpoint of their answers. Every
node's answer is held within its bounds, so any pruning of the tree is monotone too. For two
classes, the answer that is meant is the probability of the second.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import permutations
from typing import Any

import numpy as np

from dtree_core.errors import DataError
from dtree_core.models import notes
from dtree_core.models.conditions import Condition, path_conditions
from dtree_core.models.model import Model
from dtree_core.models.tree import Tree
from dtree_core.schema import Column, Kind, Schema
from dtree_core.text.notes import Note, Severity
from dtree_core.text.numbers import number_text
from dtree_core.text.phrases import share_text

#: Answers that differ by less than this share of their size are equal but for rounding.
_ROUNDING = 1e-12


def directions_of(monotonic_cst: Any, schema: Schema) -> tuple[int, ...]:
    """Return -1, 0 or 1 for each column, or nothing if all are free. Raises `DataError`."""
    names, given = schema.names, monotonic_cst
    if given is None:
        return ()
    if hasattr(given, "items"):
        by_name: Mapping[str, Any] = {str(name): each for name, each in given.items()}
        if unknown := by_name.keys() - names:
            raise DataError(f"`monotonic_cst` names {min(unknown)[:80]!r}, which is not a column.")
        given = [by_name.get(name, 0) for name in names]
    if len(given) != len(names):
        raise DataError(f"`monotonic_cst` has {len(given)} values for {len(names)} columns.")
    if not all(np.ndim(each) == 0 and each in (-1, 0, 1) for each in given):
        raise DataError("Each value of `monotonic_cst` must be -1, 0 or 1.")
    if not any(given):
        return ()
    if len(schema.classes) > 2:
        raise DataError("Monotone columns need a target of two classes, or a number.")
    for column, direction in zip(schema.features, given, strict=True):
        if direction and column.kind is Kind.NOMINAL and column.levels:
            raise DataError(
                f"{column.name!r} cannot be monotone, since its categories have no order. "
                "Put them in order first."
            )
    return tuple(map(int, given))


def monotone_columns(schema: Schema) -> list[Column]:
    """Return the columns that can be made monotone."""
    ordered = [column for column in schema.features if column.kind is not Kind.NOMINAL]
    return ordered if len(schema.classes) <= 2 else []


def bounded(tree: Tree) -> Tree:
    """Return a newly measured tree with its answers held to the bounds of its monotone columns.

    A split made by hand that goes against its column is left as it was asked for.
    """
    if not tree.monotone:
        return tree
    routes, nodes = tree.routes, tree.figures
    own = nodes.value[:, -1]
    is_cut = ~routes.by_level & (np.diff(routes.key_start) == 2)
    is_cut[is_cut] = np.diff(routes.branch_of)[routes.key_start[:-1][is_cut]] == 1
    directions = np.array(tree.monotone)[routes.feature] * is_cut
    low, high, value = np.full(len(own), -np.inf), np.full(len(own), np.inf), own.copy()
    for layer in tree.layers[1:]:
        parents = tree.parent[layer]
        low[layer], high[layer] = low[parents], high[parents]
        value[layer] = own[layer].clip(low[layer], high[layer])
        cuts = np.unique(parents[directions[parents] != 0])
        lower = routes.child_start[cuts] + (directions[cuts] < 0)
        upper = routes.child_start[cuts] + (directions[cuts] > 0)
        if nodes.edited is not None:
            kept = ~nodes.edited[cuts] | ~_exceeds(value[lower], value[upper])
            lower, upper = lower[kept], upper[kept]
        high[lower] = low[upper] = (value[lower] + value[upper]) / 2
        value[layer] = value[layer].clip(low[layer], high[layer])
    outputs = np.column_stack([1 - value, value])[:, -nodes.value.shape[1] :]
    is_held = _exceeds(own, value) | _exceeds(value, own)
    held = nodes.changed(value=outputs, unbounded=np.where(is_held, own, np.nan))
    return replace(tree, figures=held)


def _exceeds(one: Any, other: Any) -> Any:
    return one - other > _ROUNDING * np.abs(other)


def is_held(tree: Tree, node: int) -> bool:
    """Return whether a bound keeps the node from answering as its own rows would."""
    return tree.figures.unbounded is not None and not np.isnan(tree.figures.unbounded[node])


def constraint_text(column: Column, direction: int, schema: Schema) -> str:
    """Return a constraint in words, such as `More Income never means a higher chance of “Yes”`."""
    more = {Kind.DATE: "A later", Kind.ORDINAL: "A higher"}.get(column.kind, "More")
    never = "lower" if direction == toward_outcome(schema) else "higher"
    return f"{more} {column.name} never means a {never} {outcome_text(schema)}"


def outcome_text(schema: Schema) -> str:
    """Return what constraints are said to be about: the class of interest, or the number."""
    if schema.classes:
        return f"chance of “{schema.class_names[0 if schema.positive == 0 else -1]}”"
    return f"{'rate' if schema.exposure else 'estimate'} of {schema.target}"


def toward_outcome(schema: Schema) -> int:
    """Return the direction of a column with which `outcome_text` may only rise."""
    return -1 if schema.classes and schema.positive == 0 else 1


def held_text(tree: Tree, node: int) -> str:
    """Return a sentence on a node that is held to a bound, or nothing."""
    if tree.figures.unbounded is None or not is_held(tree, node):
        return ""
    figures = np.array([tree.figures.value[node, -1], tree.figures.unbounded[node]])
    if tree.schema.classes:
        shares = figures if toward_outcome(tree.schema) > 0 else 1 - figures
        held, own = (share_text(share, 1) for share in shares)
    else:
        held, own = (number_text(figure, 4) for figure in figures)
    return (
        f"A monotone column holds the {outcome_text(tree.schema)} to {held} here. The node's own "
        f"rows give {own}."
    )


def constraint_notes(tree: Tree) -> list[Note]:
    """Return a note on each monotone column: that it holds, or where an edit has broken it."""
    said = []
    for feature in np.flatnonzero(tree.monotone).tolist():
        text = constraint_text(tree.schema.features[feature], tree.monotone[feature], tree.schema)
        if tree.is_edited and (leaves := next(_breaches(tree, feature), None)):
            one, other = tree.figures.id[list(leaves)].tolist()
            said.append(notes.constraint_is_broken(constraint=text, one=one, other=other))
        else:
            said.append(notes.constraint_holds(constraint=text))
    return said


def broken_constraints(model: Model) -> dict[str, Note]:
    """Return the warning on each monotone column that an edit has broken, by its name."""
    if not isinstance(model, Tree):
        return {}
    names = [model.schema.names[feature] for feature in np.flatnonzero(model.monotone)]
    said = zip(names, constraint_notes(model), strict=True)
    return {name: each for name, each in said if each.severity is Severity.WARNING}


def _breaches(tree: Tree, feature: int) -> Iterator[tuple[int, int]]:
    """Yield the leaves between which a row's answer goes the wrong way as only this value grows."""
    value = tree.figures.value[:, -1] * tree.monotone[feature]
    most, least = np.where(tree.is_leaf, value, -np.inf), np.where(tree.is_leaf, value, np.inf)
    for layer in reversed(tree.layers[1:]):
        np.maximum.at(most, tree.parent[layer], most[layer])
        np.minimum.at(least, tree.parent[layer], least[layer])
    splits = np.flatnonzero(tree.routes.feature == feature).tolist()
    pairs = [pair for node in splits for pair in permutations(tree.children(node), 2)]
    while pairs:
        start, end = pairs.pop()
        if not (_exceeds(most[start], least[end]) and _can_rise(tree, feature, start, end)):
            continue
        if not tree.is_leaf[start]:
            pairs += [(child, end) for child in tree.children(start)]
        elif not tree.is_leaf[end]:
            pairs += [(start, child) for child in tree.children(end)]
        else:
            yield start, end


def _can_rise(tree: Tree, feature: int, start: int, end: int) -> bool:
    """Return whether a row can move from one node to another by a rise in this column alone."""
    one, other = ({c.feature: c for c in path_conditions(tree, node)} for node in (start, end))
    before, after = _span(one.pop(feature)), _span(other.pop(feature))
    shared = (one[f] & other[f] for f in one.keys() & other.keys())
    return bool(before and after and before[0] < after[1]) and all(
        each.blank_share or _span(each) for each in shared
    )


def _span(condition: Condition) -> tuple[float, float] | None:
    """Return the ends of the known values that pass, or None if none does."""
    if condition.levels is not None:
        return (min(condition.levels), max(condition.levels)) if condition.levels else None
    return (condition.low, condition.high) if condition.low < condition.high else None
