"""Would other rows give the same model?"""

from dataclasses import dataclass
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from dtree_core.data.dataset import Dataset
from dtree_core.estimators.base import Estimator, encode_for
from dtree_core.model_selection.roles import with_groups
from dtree_core.models.ensemble import trees_of
from dtree_core.models.model import Model
from dtree_core.models.tree import Tree, checked_tree
from dtree_core.models.used_columns import used_names
from dtree_core.recipes.building import build
from dtree_core.schema import Schema
from dtree_core.training.fit import Fit
from dtree_core.trust.refitting import (
    before_edits,
    can_be_halved,
    estimator_for_halves,
    map_half_samples,
    recipe_for_halves,
)
from dtree_core.trust.sampling import subsample
from dtree_core.trust.split_agreement import SplitFinder, cuts_of, largest_splits

#: A split that this share of the refits make is firm. One that fewer than that make may be luck.
FIRM, LUCK = 0.7, 0.3
#: Training rows with more cells, and a slow algorithm, get the smaller number of resamples.
MOST_CELLS, RESAMPLES, FEWER_RESAMPLES = 500_000, 100, 30
#: Answers are compared on this many rows at most.
MOST_ROWS = 5000


def stability(
    estimator: Any,
    X: Any,
    y: Any,
    n_resamples: int = 100,
    groups: Any = None,
    random_state: Any = 0,
) -> pd.DataFrame:
    """Return how often each column is used, and is at the root, in fits on resamples.

    A resample is a random half of the rows, with classes in proportion. Limits that count rows,
    such as `min_samples_leaf`, are halved too. With `ccp_alpha` of "cv" or "1se", the size is
    chosen once, on all the rows.

    Parameters
    ----------
    estimator : estimator
        One of this package's. It need not be fitted, and is not changed.
    X : table or array of shape (n_rows, n_features)
        A pandas, polars or Arrow table. Text, blanks and dates need no encoding.
    y : array-like of shape (n_rows,)
        The target.
    n_resamples : int, default=100
        The number of fits.
    groups : array-like of shape (n_rows,) or None, default=None
        A label for each row. Rows with the same label are drawn together.
    random_state : int, RandomState or None, default=0
        The seed of the resamples.

    Returns
    -------
    DataFrame
        Indexed by column. `used` and `at_root` are shares of the resamples. A boosted model's root
        is that of its first tree. Rules and MARS have none, so `at_root` is 0.
    """
    if not isinstance(estimator, Estimator):
        raise TypeError(f"stability needs a dtree_core estimator, not {type(estimator).__name__}.")
    if not isinstance(n_resamples, Integral) or n_resamples < 1:
        raise ValueError(f"n_resamples must be a whole number of at least 1, not {n_resamples!r}.")
    data = with_groups(encode_for(estimator, X, y), groups).keep_order()
    learn = estimator_for_halves(estimator, data)
    uses = map_half_samples(lambda rows: _uses(learn(rows)), data, int(n_resamples), random_state)
    return _column_shares(uses, data.schema)


@dataclass(frozen=True, eq=False)
class Stability:
    n_resamples: int
    #: What the refits are like: the fit's model, as it was before any edit by hand.
    model: Model
    #: `used` and `at_root`, by column.
    columns: pd.DataFrame
    #: A row for each cut that a refit made: its `resample`, `feature` and `value`.
    cuts: pd.DataFrame
    #: By node number, the share of the refits that make each of the fit's largest splits.
    splits: dict[int, float]
    #: The rows whose answers were compared with the model's.
    rows: Dataset
    #: For each of them, the share of the refits that give another class. Empty for a number.
    changes: np.ndarray
    #: How far its value moves, on average; for classes, how much probability changes class.
    moves: np.ndarray
    #: Whether the model gives them all one class, so that only `moves` can tell anything.
    has_one_answer: bool

    @property
    def mean_change(self) -> float:
        return float(np.average(self.changes, weights=self.rows.weights))

    @property
    def uncommon_share(self) -> float:
        """Return the share of rows to which the model gives another class than its commonest."""
        totals = np.bincount(self.model.answers(self.rows.columns), self.rows.weights)
        return float(1 - totals.max() / totals.sum())

    @property
    def mean_move(self) -> float:
        return float(np.average(self.moves, weights=self.rows.weights))

    @property
    def steady_share(self) -> float:
        """Return the share of the rows that keep their class in at least nine refits in ten."""
        return float(np.average(self.changes <= 0.1, weights=self.rows.weights))

    @property
    def unsteady_share(self) -> float:
        """Return the share of the rows that get another class in most refits."""
        return float(np.average(self.changes > 0.5, weights=self.rows.weights))

    def move_quantile(self, share: float) -> float:
        """Return the mean move that this share of the rows, by weight, do not exceed."""
        weights = self.rows.weights
        return float(np.quantile(self.moves, share, weights=weights, method="inverted_cdf"))

    def n_refits_cutting(self) -> pd.Series:
        """Return how many refits cut each column, by its position. Uncut columns are left out."""
        return self.cuts.groupby("feature")["resample"].nunique()

    def first_cut_range(self, feature: int) -> tuple[float, float]:
        """Return where at least 80% of the trees that cut this column make their largest split."""
        cuts = self.cuts[self.cuts["feature"] == feature].groupby("resample")["value"].first()
        return cuts.quantile(0.1, "lower"), cuts.quantile(0.9, "higher")


class _Refit(NamedTuple):
    uses: np.ndarray
    cuts: list[tuple[int, float]]
    splits: np.ndarray
    changes: np.ndarray
    moves: np.ndarray


def stability_of(fit: Fit, n_resamples: int | None = None) -> Stability | None:
    """Return how much the model changes on resamples of the training rows.

    It is None if there is only one row or group.
    """
    data, recipe = fit.experiment.train, before_edits(fit.recipe)
    if not can_be_halved(data):
        return None
    is_slow = recipe.spec.is_slow or data.columns.size > MOST_CELLS
    n_resamples = n_resamples or (FEWER_RESAMPLES if is_slow else RESAMPLES)
    model = build(recipe, data) if fit.recipe.is_edited else fit.model
    learn = recipe_for_halves(recipe, data, model)
    rows = subsample(fit.experiment.reporting, MOST_ROWS)
    own = model.predictions(rows.columns)
    finder, numbers = None, []
    if isinstance(fit.model, Tree) and len(nodes := largest_splits(fit.model)):
        finder, numbers = SplitFinder(fit.model, nodes, data), fit.model.figures.id[nodes].tolist()

    def refit(half: Dataset) -> _Refit:
        other = learn(half)
        outputs = other.outputs(rows.columns)
        return _Refit(
            _uses(other),
            cuts_of(other),
            finder.found_in(checked_tree(other)) if finder else np.empty(0),
            model.decide(outputs) != own.answers if data.n_classes else np.empty(0),
            np.abs(outputs - own.outputs).sum(axis=1) / (2 if data.n_classes else 1),
        )

    refits = map_half_samples(refit, data, n_resamples, fit.experiment.problem.seed)
    uses, cuts, splits, changes, moves = zip(*refits, strict=True)
    return Stability(
        n_resamples=n_resamples,
        model=model,
        columns=_column_shares(list(uses), data.schema),
        cuts=pd.DataFrame(
            [(number, *cut) for number, made in enumerate(cuts) for cut in made],
            columns=["resample", "feature", "value"],
        ),
        splits=dict(zip(numbers, np.mean(splits, axis=0).tolist(), strict=True)),
        rows=rows,
        changes=np.mean(changes, axis=0),
        moves=np.mean(moves, axis=0),
        has_one_answer=bool(data.n_classes) and not np.ptp(own.answers),
    )


def root_of(model: Model) -> int | None:
    """Return the column at the root of the model's tree, or of its first tree."""
    trees = trees_of(model)
    return int(trees[0].routes.feature[0]) if trees and trees[0].n_nodes > 1 else None


def _uses(model: Model) -> np.ndarray:
    """Return whether each column is used and whether it is the root, of shape (n_features, 2)."""
    used, root = set(used_names(model)), root_of(model)
    return np.array([(name in used, f == root) for f, name in enumerate(model.schema.names)])


def _column_shares(uses: list[np.ndarray], schema: Schema) -> pd.DataFrame:
    index = pd.Index(schema.names, name="column")
    return pd.DataFrame(np.mean(uses, axis=0), index, ["used", "at_root"])
