"""Scores. Each is a function of a sum over rows, which lets one pass score every subtree."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from dtree_core.data.dataset import Dataset
from dtree_core.data.schema import Task
from dtree_core.models.model import Model
from dtree_core.work import checkpoint


@dataclass(frozen=True)
class Score:
    key: str
    label: str
    task: Task
    #: A row's loss is |answer - truth| to this power. At 0 it is 1 if wrong and 0 if right.
    power: int
    #: Whether each class counts the same, whatever its number of rows.
    balanced: bool = False

    @property
    def higher_is_better(self) -> bool:
        return self.task is Task.CLASSIFICATION

    def row_shares(self, data: Dataset) -> np.ndarray:
        """How much each row counts. They sum to 1."""
        weights = data.weights
        if self.balanced:
            totals = data.class_weights()
            weights = weights / np.where(totals > 0, totals, 1)[data.y]
        return weights / weights.sum()

    def from_loss(self, loss: Any) -> Any:
        """The score of a mean loss, or of an array of them."""
        loss = np.maximum(loss, 0)
        return np.clip(1 - loss, 0, 1) if self.power == 0 else loss ** (1 / self.power)

    def of(self, data: Dataset, answers: np.ndarray) -> float:
        """The score of these class codes or values, one for each row."""
        misses = np.abs(answers - data.y)
        losses = misses > 0 if self.power == 0 else misses**self.power
        return float(self.from_loss(np.average(losses, weights=self.row_shares(data))))

    def of_each(self, data: Dataset, models: Iterable[Model]) -> np.ndarray:
        """Each model's score, at the cost of a pass over the rows for each."""
        scores = []
        for model in models:
            checkpoint()
            scores.append(self.of(data, model.answers(data.columns)))
        return np.array(scores)


SCORES = {
    score.key: score
    for score in (
        Score("accuracy", "Accuracy", Task.CLASSIFICATION, power=0),
        Score("balanced_accuracy", "Balanced accuracy", Task.CLASSIFICATION, 0, balanced=True),
        Score("rmse", "RMSE", Task.REGRESSION, power=2),
        Score("mae", "MAE", Task.REGRESSION, power=1),
    )
}

_SCIKIT_LEARN_NAMES = {"neg_root_mean_squared_error": "rmse", "neg_mean_absolute_error": "mae"}


def scores_for(task: Task) -> list[Score]:
    """The scores of a task, its default first."""
    return [score for score in SCORES.values() if score.task is task]


def score_for(task: Task, name: str | None = None) -> Score:
    choices = scores_for(task)
    for score in choices:
        if name is None or _SCIKIT_LEARN_NAMES.get(name, name) == score.key:
            return score
    known = " or ".join(repr(score.key) for score in choices)
    raise ValueError(f"scoring for {task} must be {known}, not {name!r}.")


def mean_and_se(fold_scores: Any) -> tuple[Any, Any]:
    """Over the first axis: the mean, and the folds' standard deviation over √folds."""
    scores = np.asarray(fold_scores, dtype=np.float64)
    spread = scores.std(axis=0, ddof=min(1, len(scores) - 1))
    return scores.mean(axis=0), spread / np.sqrt(len(scores))


def best_and_smallest(
    means: np.ndarray, errors: np.ndarray, sizes: np.ndarray, score: Score
) -> tuple[int, int]:
    """The positions of the best candidate, and of the smallest within its standard error.

    Among equal scores the smaller is the best.
    """
    merit = means if score.higher_is_better else -means
    rounding = 1e-9 * abs(merit.max())

    def smallest_above(floor: float) -> int:
        return int(np.argmin(np.where(merit >= floor - rounding, sizes, np.inf)))

    best = smallest_above(merit.max())
    smallest = smallest_above(merit[best] - errors[best])
    return best, smallest if sizes[smallest] < sizes[best] else best
