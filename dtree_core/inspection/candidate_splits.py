"""Ranking each column's best split of a node."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from dtree_core.algorithms.cart import adjusted_gains
from dtree_core.data.dataset import Dataset
from dtree_core.inspection import notes
from dtree_core.inspection.split_gains import TIE, stump_of
from dtree_core.models.impurity import shown_gain
from dtree_core.models.split import Split
from dtree_core.models.tree import Tree
from dtree_core.schema import Kind
from dtree_core.text.notes import Note
from dtree_core.work import in_threads


@dataclass(frozen=True)
class CandidateSplit:
    split: Split
    #: The fall in impurity, in the units in which it is shown.
    gain: float
    #: Whether it shares first place with another.
    tied: bool
    #: What the column is ranked by: its gain, less any that is put down to chance.
    adjusted_gain: float
    #: Whether adjusting keeps levels of few rows together, and so makes a split of less gain.
    pools: bool


def candidate_splits(
    rows: Dataset,
    criterion: str,
    min_leaf: int = 1,
    *,
    adjust_for_chance: bool = False,
    short: bool = False,
) -> list[CandidateSplit]:
    """Return each column's best two-way split of a node's rows, in the order that CART prefers."""
    if rows.n_rows < 2:
        return []
    stump = partial(stump_of, rows, criterion=criterion, min_leaf=min_leaf, short=short)
    stumps = in_threads(stump, range(rows.n_features), worthwhile=rows.n_rows > 5000)
    before = stumps[0].figures.impurity[0]
    gains = {f: tree.gains[0] for f, tree in enumerate(stumps) if tree.n_nodes > 1}
    made, adjusted = dict(gains), dict(gains)
    for f in gains:
        if adjust_for_chance and rows.schema.features[f].kind is Kind.NOMINAL:
            made[f], left = adjusted_gains(rows.only([f]), criterion, min_leaf)
            adjusted[f] = left if left < gains[f] - TIE * before else gains[f]
    bar = max(adjusted.values(), default=0) - TIE * before
    best = [f for f in gains if adjusted[f] >= bar and (adjusted[f] or not gains[f])]
    return [
        CandidateSplit(
            replace(stumps[f].split(0), feature=f),
            float(shown_gain(criterion, before, gains[f])),
            tied=f in best and len(best) > 1,
            adjusted_gain=float(shown_gain(criterion, before, adjusted[f])),
            pools=bool(0 < made[f] < gains[f] - TIE * before),
        )
        for f in [*best, *sorted(gains.keys() - best, key=lambda f: (-adjusted[f], -gains[f], f))]
    ]


def why_not_the_largest_gain(
    tree: Tree, node: int, rows: Dataset, candidates: list[CandidateSplit]
) -> Note | None:
    """Return a note if adjusting for chance is why a node's split lacks the largest gain."""
    used = next((c for c in candidates if c.split.feature == tree.routes.feature[node]), None)
    if used is None or (tree.figures.edited is not None and tree.figures.edited[node]):
        return None
    names, largest = tree.schema.names, max(candidates, key=lambda candidate: candidate.gain)
    name = names[used.split.feature]
    if largest.gain > used.gain * (1 + TIE) and largest.adjusted_gain < used.adjusted_gain:
        values = rows.columns[largest.split.feature]
        return notes.gain_is_partly_chance(
            column=names[largest.split.feature],
            n_levels=len(np.unique(values[~np.isnan(values)])),
            has_blanks=bool(np.isnan(values).any()),
            gain=largest.adjusted_gain,
            used=name,
            used_gain=used.adjusted_gain,
        )
    return notes.small_levels_stay_together(column=name) if used.pools else None
