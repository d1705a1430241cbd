"""The optimal tree as a scikit-learn estimator."""

from numbers import Integral
from typing import Any, ClassVar

from dtree_core.algorithms.optimal import grow_optimal
from dtree_core.data.dataset import Dataset
from dtree_core.estimators.base import Classifier, TreeEstimator, with_class_weight
from dtree_core.estimators.docstrings import documented
from dtree_core.estimators.parameters import Interval, StrOptions, with_parameters
from dtree_core.models.tree import Tree


@documented
@with_parameters
class OptimalTreeClassifier(TreeEstimator, Classifier):
    """The tree of a given depth with the least weight of misclassified training rows.

    Fewer leaves win a tie. It searches every cut of a number, date or ordered category, with
    blanks on either side or alone. A nominal column is grouped in every way if it has up to four
    values, the blank being one; with more, each value is tried against the rest. It starts from
    CART's tree, whatever levels that groups, and never returns a worse one.

    Parameters
    ----------
    max_depth : int, default=3
        The most splits between the root and a leaf. Up to 20, but few searches beyond 4 finish.
    min_samples_leaf : int, default=1
        The fewest rows in a leaf, whatever their weights.
    class_weight : dict, "balanced" or None, default=None
        `{class: weight}`, or "balanced" to give every class the same total weight. It multiplies
        the sample weights.
    max_work : int or None, default=500000
        The search returns the best tree so far after this much work, or with None runs to its
        end. A unit is about a thousand visits to a cell, and the default takes a few seconds.
    short_thresholds : bool, default=False
        Cut between two neighbouring numbers at the shortest decimal in the middle half of their
        gap, and not at their midpoint. The training rows divide in the same way.

    Attributes
    ----------
    is_optimal_ : bool
        Whether the search finished, which proves that no tree of those splits is better.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "max_depth": [Interval(Integral, 0, 20, closed="both")],
        "min_samples_leaf": [Interval(Integral, 1, None, closed="left")],
        "class_weight": [dict, StrOptions({"balanced"}), None],
        "short_thresholds": ["boolean"],
        "max_work": [Interval(Integral, 1, None, closed="left"), None],
    }

    max_depth: int = 3
    min_samples_leaf: int = 1
    class_weight: Any = None
    max_work: int | None = 500_000
    short_thresholds: bool = False

    def _grow(self, data: Dataset) -> Tree:
        return grow_optimal(
            with_class_weight(data, self.class_weight),
            int(self.max_depth),
            int(min(self.min_samples_leaf, data.n_rows)),
            self.max_work and int(self.max_work),
            short_thresholds=self.short_thresholds,
        )

    @property
    def is_optimal_(self) -> bool:
        search = self._tree().search
        return search is not None and search.finished
