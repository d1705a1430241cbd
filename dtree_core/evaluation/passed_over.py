"""The splits that a node passed over."""

from dataclasses import dataclass, replace
from functools import partial

from dtree_core.data.dataset import Dataset
from dtree_core.evaluation.candidates import TIE, stump_of
from dtree_core.impurity import shown_gain
from dtree_core.models.split import Split
from dtree_core.work import in_threads


@dataclass(frozen=True)
class CandidateSplit:
    split: Split
    #: The fall in impurity, in the units in which it is shown.
    gain: float
    #: Whether it shares first place with another.
    tied: bool


def candidate_splits(rows: Dataset, criterion: str, min_leaf: int = 1) -> list[CandidateSplit]:
    """Each column's best two-way split of a node's rows, the best first."""
    if rows.n_rows < 2:
        return []
    stump = partial(stump_of, rows, criterion=criterion, min_leaf=min_leaf)
    stumps = in_threads(stump, range(rows.n_features), worthwhile=rows.n_rows > 5000)
    before = stumps[0].nodes.impurity[0]
    gains = {f: tree.gains[0] for f, tree in enumerate(stumps) if tree.n_nodes > 1}
    bar = max(gains.values(), default=0) - TIE * before
    best = [f for f in gains if gains[f] >= bar]
    return [
        CandidateSplit(
            replace(stumps[f].split(0), feature=f),
            float(shown_gain(criterion, before, gains[f])),
            tied=f in best and len(best) > 1,
        )
        for f in [*best, *sorted(gains.keys() - best, key=lambda f: (-gains[f], f))]
    ]
