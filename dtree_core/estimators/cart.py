"""CART as scikit-learn estimators."""

import math
from numbers import Integral, Real
from typing import Any, ClassVar

import numpy as np
from sklearn.base import clone

from dtree_core.algorithms.cart import grow_cart
from dtree_core.data.dataset import Dataset
from dtree_core.estimators.base import (
    Classifier,
    Estimator,
    Regressor,
    TreeEstimator,
    with_class_weight,
)
from dtree_core.estimators.docstrings import documented
from dtree_core.estimators.parameters import Interval, RealNotInt, StrOptions, with_parameters
from dtree_core.model_selection.folds import make_folds
from dtree_core.model_selection.paths import FoldPaths, alpha_path, choose_alpha, grow_paths
from dtree_core.model_selection.scores import score_for
from dtree_core.models.impurity import CLASS_IMPURITIES
from dtree_core.models.monotone import directions_of
from dtree_core.models.tree import Tree
from dtree_core.pruning.cost_complexity import prune_cost_complexity


@with_parameters
class CART(TreeEstimator):
    """The part that classification and regression share.

    Parameters
    ----------
    max_depth : int or None, default=None
        The most splits between the root and a leaf. None sets no limit.
    min_samples_split : int or float, default=2
        A node with fewer rows is a leaf. A float is a share of all the rows.
    min_samples_leaf : int or float, default=1
        The fewest rows in a leaf. A float is a share of all the rows.
    min_weight_fraction_leaf : float, default=0.0
        The smallest share of the total weight in a leaf.
    max_leaf_nodes : int or None, default=None
        The most leaves. With a limit, the split that gains most is made first.
    min_impurity_decrease : float, default=0.0
        A split must lower its node's impurity, times the node's share of the weight, by this much.
    adjust_for_chance : bool, default=False
        Judge a nominal column by its gain less what its levels would gain by chance, and keep
        its levels of few rows together. Without it, a column of many levels wins even if it is
        random. Sample weights that are all whole numbers count as repeated rows.
    short_thresholds : bool, default=False
        Cut between two neighbouring numbers at the shortest decimal in the middle half of their
        gap, and not at their midpoint. The training rows divide in the same way.
    ccp_alpha : float, "cv" or "1se", default=0.0
        The strength of cost-complexity pruning, in scikit-learn's units. "cv" takes the size with
        the best cross-validated score, and "1se" the smallest within one standard error of that.
    min_leaf_nodes : int, default=1
        The fewest leaves that "cv" and "1se" may choose.
    cv : int, splitter or iterable of splits, default=5
        The folds for "cv" and "1se". A number gives that many shuffled folds.
    random_state : int, RandomState or None, default=0
        The seed of that shuffle. Growing itself is never random.
    exclude : list of str or None, default=None
        The names of columns that the tree must not split on, such as identifiers.
    safeguards : dict or None, default=None
        The names of the columns of X that hold each row's `"counts"`, `"group"` and `"time"`, and
        `"duplicates": True` to take equal rows for a group. The tree does not split on them. A
        row is repeated by its count, and any folds within `fit` keep to the groups and the time.
    monotonic_cst : dict, array-like of shape (n_features,) or None, default=None
        `{column: 1}` if the answer may only rise with a column, and -1 if it may only fall; or
        one of 1, 0 and -1 for every column. For two classes, that answer is the probability of
        `classes_[1]`. The columns must be numbers, dates or ordered categories.

    Attributes
    ----------
    ccp_alpha_ : float
        The alpha with which the tree was pruned.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "max_depth": [Interval(Integral, 0, None, closed="left"), None],
        "min_samples_split": [
            Interval(Integral, 2, None, closed="left"),
            Interval(RealNotInt, 0, 1, closed="right"),
        ],
        "min_samples_leaf": [
            Interval(Integral, 1, None, closed="left"),
            Interval(RealNotInt, 0, 1, closed="neither"),
        ],
        "min_weight_fraction_leaf": [Interval(Real, 0, 0.5, closed="both")],
        "max_leaf_nodes": [Interval(Integral, 1, None, closed="left"), None],
        "min_impurity_decrease": [Interval(Real, 0, None, closed="left")],
        "adjust_for_chance": ["boolean"],
        "short_thresholds": ["boolean"],
        "ccp_alpha": [Interval(Real, 0, None, closed="left"), StrOptions({"cv", "1se"})],
        "min_leaf_nodes": [Interval(Integral, 1, None, closed="left")],
        "cv": ["cv_object"],
        "scoring": [str, None],
        "random_state": ["random_state"],
        "exclude": ["array-like", None],
        "safeguards": [dict, None],
        "monotonic_cst": ["array-like", None],
    }

    criterion: str = "squared_error"
    max_depth: int | None = None
    min_samples_split: float = 2
    min_samples_leaf: float = 1
    min_weight_fraction_leaf: float = 0.0
    max_leaf_nodes: int | None = None
    min_impurity_decrease: float = 0.0
    adjust_for_chance: bool = False
    short_thresholds: bool = False
    ccp_alpha: float | str = 0.0
    min_leaf_nodes: int = 1
    cv: Any = 5
    scoring: str | None = None
    random_state: Any = 0
    exclude: Any = None
    safeguards: Any = None
    monotonic_cst: Any = None

    def _grow(self, data: Dataset) -> Tree:
        """Return the tree before cost-complexity pruning."""

        def rows(limit: float) -> int:
            return int(limit) if isinstance(limit, Integral) else math.ceil(limit * data.n_rows)

        return grow_cart(
            self._weighted(data),
            self.criterion,
            max_depth=self.max_depth,
            min_samples_split=rows(self.min_samples_split),
            min_samples_leaf=rows(self.min_samples_leaf),
            min_weight_fraction_leaf=self.min_weight_fraction_leaf,
            max_leaf_nodes=self.max_leaf_nodes,
            min_impurity_decrease=self.min_impurity_decrease,
            adjust_for_chance=self.adjust_for_chance,
            short_thresholds=self.short_thresholds,
            repeats=data.weights if np.array_equal(data.weights, data.weights.round()) else None,
            monotone=directions_of(self.monotonic_cst, data.schema),
        )

    @property
    def _scoring(self) -> str | None:
        return self.scoring or ("poisson_deviance" if self.criterion == "poisson" else None)

    def _weighted(self, data: Dataset) -> Dataset:
        return data

    def _build(self, data: Dataset) -> Tree:
        if isinstance(self.ccp_alpha, str):
            return self._choose_alpha(data).whole.at(self.ccp_alpha_)
        score_for(data.task, self.scoring)  # A wrong name is refused even where it is not used.
        self.ccp_alpha_: float = float(self.ccp_alpha)
        return prune_cost_complexity(self._grow(data), self.ccp_alpha_)

    def _choose_alpha(self, data: Dataset) -> FoldPaths:
        """Set `ccp_alpha_` by cross-validation, and return the trees that chose it."""
        score = score_for(data.task, self._scoring)
        folds = make_folds(data, self.cv, self.random_state)
        paths = grow_paths(self._grow, data, folds, alpha_path)
        self.ccp_alpha_ = choose_alpha(
            paths, score, one_se=self.ccp_alpha == "1se", min_leaves=self.min_leaf_nodes
        )
        return paths


@documented
class CARTRegressor(CART, Regressor):
    """A binary regression tree on a raw table: text, blanks and dates need no encoding.

    Parameters
    ----------
    criterion : {"squared_error", "absolute_error", "poisson"}, default="squared_error"
        The error that a split lowers. With "absolute_error", leaves answer with the median, and
        so resist outliers. "poisson" is for counts, and makes no leaf whose counts are all 0.
        With an exposure, fit on count / exposure, with the exposure as `sample_weight`.
    scoring : {"rmse", "mae", "poisson_deviance"} or None, default=None
        The score by which "cv" and "1se" choose. None means "rmse", or with the "poisson"
        criterion "poisson_deviance".
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **CART._parameter_constraints,
        "criterion": [StrOptions({"squared_error", "absolute_error", "poisson"})],
    }


@documented
@with_parameters
class CARTClassifier(CART, Classifier):
    """A binary classification tree on a raw table: text, blanks and dates need no encoding.

    Parameters
    ----------
    criterion : {"gini", "entropy", "misclassification"}, default="gini"
        The impurity that a split lowers.
    scoring : {"accuracy", "balanced_accuracy", "roc_auc", "log_loss"} or None, default=None
        The score by which "cv" and "1se" choose. None means "accuracy".
    class_weight : dict, "balanced" or None, default=None
        `{class: weight}`, or "balanced" to give every class the same total weight. It multiplies
        the sample weights when growing, but not when scoring folds.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **CART._parameter_constraints,
        "criterion": [StrOptions(set(CLASS_IMPURITIES))],
        "class_weight": [dict, StrOptions({"balanced"}), None],
    }

    criterion: str = "gini"
    class_weight: Any = None

    def _weighted(self, data: Dataset) -> Dataset:
        return with_class_weight(data, self.class_weight)


def chosen_alpha(estimator: Estimator, data: Dataset) -> tuple[float, FoldPaths]:
    """Return the alpha that a CART with "cv" or "1se" takes, and the trees that chose it."""
    cart = clone(estimator)
    paths = cart._choose_alpha(data.for_growing())
    return cart.ccp_alpha_, paths
