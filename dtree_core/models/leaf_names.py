"""Name a tree's leaves, suggest a name, and find a named leaf again in another tree."""

import math
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct

from dtree_core.data.dataset import Dataset
from dtree_core.errors import DataError
from dtree_core.io.read.values.spellings import ANSWERS, spelling_key
from dtree_core.models.conditions import Condition, leaf_rules, path_conditions
from dtree_core.models.tree import Tree
from dtree_core.models.wording import condition_text, known_phrase
from dtree_core.schema import Schema
from dtree_core.text.phrases import shortened

LONGEST_LEAF_NAME = 60
#: A suggestion takes further conditions while it stays within this many characters.
_SHORT = 44
#: A leaf whose thresholds have moved keeps its name if, of the rows that meet its old conditions
#: or its new ones, this share meets both.
LEAST_OVERLAP = 0.8
_QUANTITY = re.compile(
    r"\d|\b(one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|half|first|second"
    r"|an? (hour|day|week|month|year))\b",
    re.IGNORECASE,
)


class NamedCondition(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A `Condition` with names in place of positions, so that it outlasts a change of table."""

    column: str
    low: float | None = None
    high: float | None = None
    #: None for a range of numbers or dates. Empty if only blanks pass.
    levels: tuple[str, ...] | None = None
    blanks: bool = False

    @classmethod
    def of(cls, condition: Condition, schema: Schema) -> "NamedCondition":
        column = schema.features[condition.feature]
        if condition.only_blanks:
            return cls(column.name, levels=(), blanks=True)
        blanks = bool(condition.blank_share and column.has_blanks)
        if condition.levels is not None:
            levels = sorted(column.levels[code] for code in condition.seen_levels)
            return cls(column.name, levels=tuple(levels), blanks=blanks)
        low, high = (
            float(x) if math.isfinite(x) else None for x in (condition.low, condition.high)
        )
        return cls(column.name, low, high, blanks=blanks)

    def within(self, schema: Schema) -> Condition:
        """Return the condition by this schema's positions. The schema must have its column."""
        feature = schema.names.index(self.column)
        codes = {level: code for code, level in enumerate(schema.features[feature].levels)}
        known = frozenset(codes[level] for level in self.levels or () if level in codes)
        return Condition(
            feature=feature,
            low=-math.inf if self.low is None else self.low,
            high=math.inf if self.high is None else self.high,
            levels=None if self.levels is None else known,
            blank_share=float(self.blanks),
        )


class LeafName(Struct, frozen=True, forbid_unknown_fields=True):
    """A name, and the conditions that its leaf had when it was given."""

    name: Annotated[str, Meta(min_length=1, max_length=LONGEST_LEAF_NAME)]
    conditions: tuple[NamedCondition, ...]

    def __post_init__(self) -> None:
        if self.name != checked_name(self.name):
            raise DataError("A leaf's name is one line of text.")

    @classmethod
    def of(cls, tree: Tree, leaf: int, name: str) -> "LeafName":
        conditions = path_conditions(tree, leaf)
        return cls(name, tuple(NamedCondition.of(each, tree.schema) for each in conditions))


def checked_name(name: str) -> str:
    """Return a name as one line with no control characters. Raises `DataError` if it is long."""
    if len(name := _one_line(name)) > LONGEST_LEAF_NAME:
        raise DataError(f"A leaf's name can have {LONGEST_LEAF_NAME} characters, and no more.")
    return name


def _one_line(text: str) -> str:
    kept = (
        " " if unicodedata.category(c) in ("Cc", "Cs") or c in "\ufffe\uffff" else c for c in text
    )
    return " ".join("".join(kept).split())


def with_leaf_name(tree: Tree, number: int, name: str) -> Tree:
    """Return the tree with a name for the leaf of this number. An empty name takes it away."""
    leaf, name = tree.find(number), checked_name(name)
    if leaf is None or not tree.is_leaf[leaf]:
        raise DataError(f"The tree has no leaf {number} to name.")
    others = {key: each for key, each in tree.leaf_names.items() if key != number}
    if name in others.values():
        raise DataError(f"Another leaf is named “{name}”. Choose another name.")
    return tree.with_names(others | ({number: name} if name else {}))


def suggested_name(tree: Tree, leaf: int) -> str:
    """Return a short name made of a leaf's conditions, which no other leaf has taken.

    The last question parts it from its sibling, so that is always in. Then come the columns that
    narrow its rows most.
    """
    if leaf == 0:
        return "All rows"
    phrases = {c.feature: _phrase(c, tree.schema) for c in path_conditions(tree, leaf)}
    chosen = {int(tree.routes.feature[tree.parent[leaf]])}

    def text(features: set[int]) -> str:
        return ", ".join(phrase for feature, phrase in phrases.items() if feature in features)

    kept, weight = dict.fromkeys(phrases, 1.0), tree.figures.weight
    for parent, child in pairwise(tree.path(leaf)):
        kept[int(tree.routes.feature[parent])] *= weight[child] / (weight[parent] or 1)
    for feature in sorted(kept, key=kept.__getitem__):
        if len(text(chosen | {feature})) <= (_SHORT if len(chosen) > 1 else LONGEST_LEAF_NAME):
            chosen.add(feature)
    name, number = shortened(text(chosen), LONGEST_LEAF_NAME), int(tree.figures.id[leaf])
    if any(each == name for key, each in tree.leaf_names.items() if key != number):
        return f"{shortened(name, LONGEST_LEAF_NAME - 12)} ({number})"
    return name


def _phrase(condition: Condition, schema: Schema) -> str:
    """Return a condition briefly. A category that is a word speaks without its column's name."""
    column = schema.features[condition.feature]
    levels = [column.levels[code] for code in condition.seen_levels]
    condition = replace(condition, unseen_levels=frozenset())
    if levels:
        condition = replace(condition, levels=frozenset(map(column.levels.index, levels)))
    others = {level for each in schema.features if each is not column for level in each.levels}
    are_words = all(
        sum(map(str.isalpha, level)) > 4
        and level not in others
        and spelling_key(level) not in ANSWERS
        for level in levels
    )
    has_blanks = condition.blank_share and column.has_blanks
    if 0 < len(levels) < min(3, len(column.levels)) and are_words and not has_blanks:
        return _one_line(known_phrase(condition, column))
    text = condition_text(condition, schema, most=2).removeprefix(column.name)
    if condition.levels is None:  # The older encodings in which files go back have no `≤`.
        text = text.replace(" ≤ ", " up to ").replace(" > ", " over ")
    return _one_line(column.name + text)


def matched_names(names: Sequence[LeafName], tree: Tree, rows: Dataset) -> dict[int, str]:
    """Return the names that this tree's leaves have, by leaf number.

    The closest match goes first, and among equals the name that was given last.
    """
    found = [
        (closeness, order, number, each.name)
        for order, each in enumerate(names)
        for number, closeness in leaves_of(each, tree, rows).items()
    ]
    given: dict[int, str] = {}
    for _, _, number, name in sorted(found, reverse=True):
        if number not in given and name not in given.values():
            given[number] = name
    return given


def leaves_of(named: LeafName, tree: Tree, rows: Dataset) -> dict[int, float]:
    """Return the numbers of the leaves that a name is true of, each with how close it is.

    Such a leaf tests the same columns, in the same directions and for the same categories. Its
    thresholds may have moved a little, but only inwards if the name states a quantity.
    """
    schema, found = tree.schema, {}
    if not {each.column for each in named.conditions} <= set(schema.names):
        return {}
    old = {each.feature: each for each in (c.within(schema) for c in named.conditions)}
    may_widen = not _QUANTITY.search(named.name)
    for leaf, new in leaf_rules(tree, only=old):
        if len(new) < len(old):
            continue
        number = int(tree.figures.id[leaf])
        if {NamedCondition.of(each, schema) for each in new} == set(named.conditions):
            found[number] = math.inf
        elif all(_is_alike(old[each.feature], each, schema, may_widen) for each in new):
            before, now = _meets(list(old.values()), rows), _meets(new, rows)
            overlap = rows.weights[before & now].sum() / (rows.weights[before | now].sum() or 1)
            if overlap >= LEAST_OVERLAP:
                found[number] = float(overlap)
    return found


def _is_alike(old: Condition, new: Condition, schema: Schema, may_widen: bool) -> bool:
    if old.only_blanks or new.only_blanks:
        return old.only_blanks and new.only_blanks
    if old.blank_share and not new.blank_share and schema.features[new.feature].has_blanks:
        return False
    if old.levels is not None or new.levels is not None:
        return new.seen_levels <= (old.levels or frozenset()) <= (new.levels or frozenset())
    ends = (old.low, new.low), (old.high, new.high)
    is_inside = old.low <= new.low and new.high <= old.high
    return all(math.isinf(a) == math.isinf(b) for a, b in ends) and (may_widen or is_inside)


def _meets(conditions: list[Condition], rows: Dataset) -> np.ndarray:
    """Return a mask of the rows that pass every condition, whole or in part."""
    mask = np.ones(rows.n_rows, bool)
    for each in conditions:
        mask &= replace(each, blank_share=math.ceil(each.blank_share)).passes(
            rows.columns[each.feature]
        )
    return mask
