"""Scores. All but ROC AUC come from a sum over rows, which lets one pass score every subtree.

Log loss is harsh on pure leaves: a row whose class got a probability of 0 adds 36.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import xlogy

from dtree_core.data.dataset import Dataset
from dtree_core.errors import DataError
from dtree_core.model_selection import losses, roc_auc
from dtree_core.models.model import Model, Predictions
from dtree_core.models.tree import Arrivals, Tree
from dtree_core.schema import Task
from dtree_core.work import checkpoint


@dataclass(frozen=True)
class Score:
    key: str
    label: str
    task: Task
    #: One sentence on what it measures.
    meaning: str
    higher_is_better: bool = False
    #: Whether it is a share of the rows, and so is shown as a percentage.
    is_share: bool = False
    #: Whether it is in the units of the target or of the costs, and so can be of any size.
    has_units: bool = False

    @property
    def rounding(self) -> float:
        """Return what is left over where gains and losses cancel."""
        return 0.0

    def least(self, data: Dataset) -> float:
        """Return the lowest possible score on these rows.

        Only from there do ratios mean anything.
        """
        return 0.0

    def of(self, data: Dataset, predictions: Predictions) -> float:
        row_losses = self.row_losses(data, predictions)
        return float(self.from_loss(np.average(row_losses, weights=self._row_weights(data))))

    def row_losses(self, data: Dataset, predictions: Predictions) -> np.ndarray:
        raise NotImplementedError

    def _row_weights(self, data: Dataset) -> np.ndarray:
        return data.weights

    def applies_to(self, data: Dataset) -> bool:
        """Return whether the score says anything about these rows."""
        return True

    def node_losses(self, tree: Tree, arrivals: Arrivals, data: Dataset) -> np.ndarray:
        """Return each node's part of the mean loss, were it a leaf."""
        raise NotImplementedError

    def from_loss(self, loss: Any) -> Any:
        """Return the score of a mean loss, or of an array of them."""
        return np.maximum(loss, 0)

    def of_model(self, data: Dataset, model: Model) -> float:
        return self.of(data, model.predictions(data.columns))

    def of_each(self, data: Dataset, models: Iterable[Model]) -> np.ndarray:
        """Return each model's score, at the cost of a pass over the rows for each."""
        scores = []
        for model in models:
            checkpoint()
            scores.append(self.of_model(data, model))
        return np.array(scores)


@dataclass(frozen=True, kw_only=True)
class AnswerScore(Score):
    #: A row's loss is |answer - truth| to this power. At 0 it is 1 if wrong and 0 if right.
    power: int
    #: Whether each class counts the same, whatever its number of rows.
    balanced: bool = False

    def row_losses(self, data: Dataset, predictions: Predictions) -> np.ndarray:
        misses = np.abs(predictions.answers - data.y)
        return misses > 0 if self.power == 0 else misses**self.power

    def node_losses(self, tree: Tree, arrivals: Arrivals, data: Dataset) -> np.ndarray:
        return losses.node_losses(tree, arrivals, data.y, self._row_weights(data), self.power)

    def from_loss(self, loss: Any) -> Any:
        loss = np.maximum(loss, 0)
        return np.clip(1 - loss, 0, 1) if self.power == 0 else loss ** (1 / self.power)

    def _row_weights(self, data: Dataset) -> np.ndarray:
        """Return how much each row counts. They sum to 1."""
        weights = data.weights
        if self.balanced:
            totals = data.class_weights()
            weights = weights / np.where(totals > 0, totals, 1)[data.y]
        return weights / weights.sum()


@dataclass(frozen=True, kw_only=True)
class Cost(AnswerScore):
    """The mean cost of the answers. What an answer earns is a negative cost."""

    #: `costs[predicted][actual]`.
    costs: tuple[tuple[float, ...], ...] = ()

    @property
    def matrix(self) -> np.ndarray:
        return np.array(self.costs, dtype=np.float64)

    @property
    def rounding(self) -> float:
        return 1e-11 * float(np.abs(self.matrix).max())

    def least(self, data: Dataset) -> float:
        return float(np.average(self.matrix.min(axis=0), weights=data.class_weights()))

    def of_constant_answers(self, data: Dataset) -> np.ndarray:
        """Return, for each class, the mean cost of giving every row that answer."""
        totals = data.class_weights()
        return self.matrix @ totals / totals.sum()

    def row_losses(self, data: Dataset, predictions: Predictions) -> np.ndarray:
        return self.matrix[predictions.answers, data.y]

    def node_losses(self, tree: Tree, arrivals: Arrivals, data: Dataset) -> np.ndarray:
        weights = losses.node_class_weights(tree, arrivals, data)
        return np.sum(weights * self.matrix[tree.node_answers], axis=1) / data.weights.sum()

    def from_loss(self, loss: Any) -> Any:
        return np.where(np.abs(loss) > self.rounding, loss, 0.0)


class LogLoss(Score):
    def row_losses(self, data: Dataset, predictions: Predictions) -> np.ndarray:
        return _negative_log(predictions.outputs[np.arange(data.n_rows), data.y])

    def node_losses(self, tree: Tree, arrivals: Arrivals, data: Dataset) -> np.ndarray:
        weights = losses.node_class_weights(tree, arrivals, data)
        # Read through `held`, so that the full array is not kept in every fold.
        weights *= _negative_log(tree.figures.held["value"][:])
        return weights.sum(axis=1) / data.weights.sum()


class RocAuc(LogLoss):
    """Each class against the rest, averaged. It is 0.5 on rows of one class, which show nothing.

    It is no sum over rows, so where single branches must be judged, log loss stands in for it.
    """

    def of(self, data: Dataset, predictions: Predictions) -> float:
        areas = [
            roc_auc.area(
                predictions.outputs[:, k],
                data.weights * (data.y == k),
                data.weights * (data.y != k),
            )
            for k in roc_auc.ranked_classes(data.class_weights())
        ]
        return float(np.mean(areas or 0.5))

    def applies_to(self, data: Dataset) -> bool:
        return bool(np.count_nonzero(data.class_weights()) > 1)


class PoissonDeviance(Score):
    """The mean Poisson deviance. As in log loss, an answer of 0 or less is raised to just above."""

    def row_losses(self, data: Dataset, predictions: Predictions) -> np.ndarray:
        return _deviance(1.0, data.y, self._y_log_y(data), predictions.answers)

    def node_losses(self, tree: Tree, arrivals: Arrivals, data: Dataset) -> np.ndarray:
        rows, leaves, shares = arrivals
        shares = shares * data.weights[rows] / data.weights.sum()
        share, total, y_log_y = (
            tree.sum_up(np.bincount(leaves, shares * each, tree.n_nodes))
            for each in (1.0, data.y[rows], self._y_log_y(data)[rows])
        )
        return _deviance(share, total, y_log_y, tree.node_answers).clip(0)

    def _y_log_y(self, data: Dataset) -> np.ndarray:
        if data.y.min() < 0:
            raise DataError(
                f"Poisson deviance is for counts and rates, and {data.schema.target!r} has values "
                "below 0. Choose another score."
            )
        return xlogy(data.y, data.y)


def _deviance(weight: Any, y: np.ndarray, y_log_y: np.ndarray, answers: np.ndarray) -> np.ndarray:
    """Return the Poisson deviance of rows with these sums, given each answer."""
    answers = answers.clip(np.finfo(np.float64).eps)
    return 2 * (y_log_y - y * np.log(answers) - y + weight * answers)


def _negative_log(probabilities: np.ndarray) -> np.ndarray:
    """Return minus the logarithm of each probability.

    A probability of 0 is raised to the same least one as in scikit-learn.
    """
    return -np.log(probabilities.clip(np.finfo(np.float64).eps, 1))


_CLASSES, _NUMBERS = Task.CLASSIFICATION, Task.REGRESSION
#: It can score nothing until `scores_for` gives it costs.
COST = Cost(
    "cost", "Cost", _CLASSES,
    "Cost is what the answers cost per row, by the costs set on Decide. Lower is better, and "
    "below 0 it is a gain.",
    has_units=True, power=0,
)  # fmt: skip
DEVIANCE = PoissonDeviance(
    "poisson_deviance", "Poisson deviance", _NUMBERS,
    "Poisson deviance is how far the counts are from those that the rates predict. Lower is "
    "better.",
    has_units=True,
)  # fmt: skip
_ALL = (
    AnswerScore(
        "accuracy", "Accuracy", _CLASSES, "Accuracy is the share of rows that get the right class.",
        higher_is_better=True, is_share=True, power=0,
    ),
    AnswerScore(
        "balanced_accuracy", "Balanced accuracy", _CLASSES,
        "Balanced accuracy is the share of each class that is found, averaged over the classes.",
        higher_is_better=True, is_share=True, power=0, balanced=True,
    ),
    RocAuc(
        "roc_auc", "ROC AUC", _CLASSES,
        "ROC AUC is the chance that a row of a class gets a higher probability of it than another "
        "row does: 0.5 is a coin toss, and 1 is perfect.",
        higher_is_better=True,
    ),
    LogLoss(
        "log_loss", "Log loss", _CLASSES,
        "Log loss is how far the probabilities are from what happened. Lower is better.",
    ),
    AnswerScore(
        "rmse", "RMSE", _NUMBERS, "RMSE is the root of the mean squared error. Lower is better.",
        has_units=True, power=2,
    ),
    AnswerScore(
        "mae", "MAE", _NUMBERS, "MAE is the mean absolute error. Lower is better.",
        has_units=True, power=1,
    ),
)  # fmt: skip
SCORES = {score.key: score for score in (*_ALL, COST, DEVIANCE)}

_SCIKIT_LEARN_NAMES = {
    "neg_root_mean_squared_error": "rmse",
    "neg_mean_absolute_error": "mae",
    "neg_mean_poisson_deviance": "poisson_deviance",
    "neg_log_loss": "log_loss",
    "roc_auc_ovr": "roc_auc",
}

#: A class is rare if the commonest has this many times its rows.
IMBALANCE = 4


def has_rare_class(data: Dataset) -> bool:
    totals = data.class_weights() if data.n_classes else np.ones(1)
    return bool(totals.max() >= IMBALANCE * totals[totals > 0].min())


def headline_score(data: Dataset) -> Score:
    """Return ROC AUC if a class is rare, and otherwise the rows' default score.

    With a rare class, one answer for everyone has a high accuracy.
    """
    return SCORES["roc_auc"] if has_rare_class(data) else scores_on(data)[0]


def scores_for(task: Task, costs: Sequence[Sequence[float]] | None = None) -> list[Score]:
    """Return the scores of a task, its default first. Given costs, their mean is one more."""
    scores: list[Score] = [score for score in _ALL if score.task is task]
    if costs is None or task is not COST.task:
        return scores
    return [*scores, replace(COST, costs=tuple(map(tuple, costs)))]


def scores_on(data: Dataset, costs: Sequence[Sequence[float]] | None = None) -> list[Score]:
    """Return the scores of these rows: their task's, after Poisson deviance given an exposure."""
    return [DEVIANCE] * data.schema.weight_is_exposure + scores_for(data.task, costs)


def named_scores(task: Task, costs: Sequence[Sequence[float]] | None = None) -> list[Score]:
    """Return every score that may be asked for by name, the task's default first."""
    return scores_for(task, costs) + [DEVIANCE] * (task is DEVIANCE.task)


def score_for(
    task: Task, name: str | None = None, costs: Sequence[Sequence[float]] | None = None
) -> Score:
    choices = named_scores(task, costs)
    for score in choices:
        if name is None or _SCIKIT_LEARN_NAMES.get(name, name) == score.key:
            return score
    known = " or ".join(repr(score.key) for score in choices)
    raise ValueError(f"scoring for {task} must be {known}, not {name!r}.")


def mean_and_se(fold_scores: Any) -> tuple[Any, Any]:
    """Return the mean over the first axis, and its standard error.

    That is the folds' standard deviation over √folds.
    """
    scores = np.asarray(fold_scores, dtype=np.float64)
    spread = scores.std(axis=0, ddof=min(1, len(scores) - 1))
    return scores.mean(axis=0), spread / np.sqrt(len(scores))


def best_and_smallest(
    means: np.ndarray, errors: np.ndarray, sizes: np.ndarray, score: Score
) -> tuple[int, int]:
    """Return the positions of the best candidate, and of the smallest within its standard error.

    Among equal scores the smaller is the best.
    """
    merit = means if score.higher_is_better else -means
    rounding = 1e-9 * abs(merit.max())

    def smallest_above(floor: float) -> int:
        return int(np.argmin(np.where(merit >= floor - rounding, sizes, np.inf)))

    best = smallest_above(merit.max())
    smallest = smallest_above(merit[best] - errors[best])
    return best, smallest if sizes[smallest] < sizes[best] else best
