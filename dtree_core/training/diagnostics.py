"""A closer look at a model's answers: by class, by threshold, or by residual."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn import metrics

from dtree_core.data.dataset import Dataset


class Confusion(NamedTuple):
    """A confusion matrix in rows and in weights, each indexed by `[actual, predicted]` class."""

    rows: np.ndarray
    #: What every rate is made of. Without weights, it is the rows again.
    weights: np.ndarray

    @property
    def is_weighted(self) -> bool:
        return not np.array_equal(self.rows, self.weights)


def confusion(data: Dataset, answers: np.ndarray) -> Confusion:
    k = data.n_classes
    cells = data.y * k + answers
    return Confusion(*(np.bincount(cells, w, k * k).reshape(k, k) for w in (None, data.weights)))


def class_table(counts: Confusion) -> pd.DataFrame:
    """Return each class's rows, precision, recall and F1.

    Precision is NaN for a class never predicted; recall, for one never seen.
    """
    weights = counts.weights
    right, actual, predicted = pd.Series(np.diag(weights)), weights.sum(axis=1), weights.sum(axis=0)
    return pd.DataFrame(
        {
            "rows": counts.rows.sum(axis=1),
            **({"weight": actual} if counts.is_weighted else {}),
            "precision": right / predicted,
            "recall": right / actual,
            "f1": 2 * right / (actual + predicted),
        }
    )


def threshold_curves(data: Dataset, probabilities: np.ndarray, k: int) -> dict[str, np.ndarray]:
    """Return the ROC and precision-recall curves and areas of one class against the rest."""
    truth, chance, weights = data.y == k, probabilities[:, k], data.weights
    false_rate, true_rate, _ = metrics.roc_curve(truth, chance, sample_weight=weights)
    precision, recall, _ = metrics.precision_recall_curve(
        truth, chance, sample_weight=weights, drop_intermediate=True
    )
    return {
        "false_rate": false_rate,
        "true_rate": true_rate,
        "roc_area": metrics.auc(false_rate, true_rate),
        "precision": precision,
        "recall": recall,
        "average_precision": metrics.average_precision_score(truth, chance, sample_weight=weights),
    }


def r_squared(data: Dataset, answers: np.ndarray) -> float:
    return float(metrics.r2_score(data.y, answers, sample_weight=data.weights))
