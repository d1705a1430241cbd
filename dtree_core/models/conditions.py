"""What a row must satisfy to take a branch. Labels, paths, rules and exports all use this."""

import math
from collections.abc import Container, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from dtree_core.models.split import Split
from dtree_core.models.tree import Tree
from dtree_core.schema import Column
from dtree_core.work import checkpoint, interruptible


@dataclass(frozen=True, kw_only=True)
class Condition:
    """A test of one column: `low < x <= high`, or for categories, membership of `levels`."""

    feature: int
    low: float = -math.inf
    high: float = math.inf
    levels: frozenset[int] | None = None
    #: The share of a blank or unseen value that passes: 0, 1 or a fraction.
    blank_share: float = 0.0
    #: Levels that the split did not list. They pass as blanks do, and are left out of `levels`
    #: when that is in part.
    partial_levels: frozenset[int] = frozenset()
    #: Those of `levels` that the split's rows did not have, and that pass only as blanks do.
    unseen_levels: frozenset[int] = field(default=frozenset(), compare=False)

    @property
    def seen_levels(self) -> frozenset[int]:
        return (self.levels or frozenset()) - self.unseen_levels

    @property
    def only_blanks(self) -> bool:
        return self.low >= self.high if self.levels is None else not self.levels

    def __and__(self, other: "Condition") -> "Condition":
        """Return the one condition that both tests on a column make together."""
        blank_share = self.blank_share * other.blank_share
        if self.levels is None or other.levels is None:
            low, high = max(self.low, other.low), min(self.high, other.high)
            return replace(self, low=low, high=high, blank_share=blank_share)
        levels = self.levels & other.levels
        reach = (self.levels | self.partial_levels) & (other.levels | other.partial_levels)
        return replace(
            self,
            levels=levels,
            blank_share=blank_share,
            partial_levels=reach - levels,
            unseen_levels=(self.unseen_levels | other.unseen_levels) & levels,
        )

    def passes(self, values: np.ndarray) -> np.ndarray:
        """Return a mask of the encoded values that pass whole."""
        if self.levels is None:
            known = (values <= self.high) & ((values > self.low) | (self.low == -math.inf))
            known &= not self.only_blanks
        else:
            known = np.isin(values, list(self.levels))
        return known | (np.isnan(values) & (self.blank_share == 1))


def branch_condition(split: Split, branch: int, column: Column) -> Condition:
    """Return a branch's condition. The intervals of one branch of a numeric split must adjoin."""
    share = split.blank_shares[branch]
    condition = Condition(feature=split.feature, blank_share=share)
    taken = [i for i, b in enumerate(split.branch_of) if b == branch]
    if split.levels is not None:
        levels = frozenset(split.levels[i] for i in taken)
        unlisted = frozenset(range(len(column.levels)) if share else ()) - set(split.levels)
        if share == 1:
            return replace(condition, levels=levels | unlisted, unseen_levels=unlisted)
        return replace(condition, levels=levels, partial_levels=unlisted)
    if column.is_categorical:
        intervals = np.searchsorted(split.cuts, np.arange(len(column.levels)))
        codes = np.flatnonzero(np.isin(intervals, taken))
        return replace(condition, levels=frozenset(codes.tolist()))
    if not taken:
        return replace(condition, low=math.inf, high=-math.inf)
    ends = (-math.inf, *split.cuts, math.inf)
    return replace(condition, low=ends[taken[0]], high=ends[taken[-1] + 1])


def edge_condition(tree: Tree, node: int) -> Condition:
    """Return the condition that leads to a node from its parent."""
    parent = int(tree.parent[node])
    split = tree.split(parent)
    branch = node - tree.children(parent).start
    return branch_condition(split, int(branch), tree.schema.features[split.feature])


def path_conditions(tree: Tree, node: int) -> list[Condition]:
    """Return a node's rule: one condition per column, in the order of their first tests."""
    merged: dict[int, Condition] = {}
    for step in interruptible(tree.path(node)[1:]):
        condition = edge_condition(tree, step)
        earlier = merged.get(condition.feature)
        merged[condition.feature] = earlier & condition if earlier else condition
    return list(merged.values())


def leaf_rules(
    tree: Tree, top: int = 0, *, only: Container[int] | None = None
) -> Iterator[tuple[int, list[Condition]]]:
    """Yield each leaf under `top`, from left to right, with its `path_conditions` from there.

    With `only`, a branch is left out once it tests any other column than those.
    """
    waiting: list[tuple[int, dict[int, Condition]]] = [(top, {})]
    while waiting:
        node, merged = waiting.pop()
        if tree.is_leaf[node]:
            yield node, list(merged.values())
            continue
        if only is not None and tree.routes.feature[node] not in only:
            continue
        checkpoint()
        split = tree.split(node)
        column, earlier = tree.schema.features[split.feature], merged.get(split.feature)
        for branch, child in reversed(list(enumerate(tree.children(node)))):
            own = branch_condition(split, branch, column)
            waiting.append((child, merged | {split.feature: earlier & own if earlier else own}))
