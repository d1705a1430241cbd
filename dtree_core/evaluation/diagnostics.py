"""A closer look at a model's answers: by class, by threshold, or by residual."""

import numpy as np
import pandas as pd
from sklearn import metrics

from dtree_core.data.dataset import Dataset


def confusion(data: Dataset, answers: np.ndarray) -> np.ndarray:
    """Rows counted by `[actual, predicted]` class."""
    k = data.n_classes
    return np.bincount(data.y * k + answers, minlength=k * k).reshape(k, k)


def class_table(counts: np.ndarray) -> pd.DataFrame:
    """From a confusion matrix. Precision is NaN for a class never predicted; recall, never seen."""
    right, actual, predicted = pd.Series(np.diag(counts)), counts.sum(axis=1), counts.sum(axis=0)
    return pd.DataFrame(
        {
            "rows": actual,
            "precision": right / predicted,
            "recall": right / actual,
            "f1": 2 * right / (actual + predicted),
        }
    )


def threshold_curves(data: Dataset, probabilities: np.ndarray, k: int) -> dict[str, np.ndarray]:
    """ROC and precision-recall points for one class against the rest, with the area of each."""
    truth, chance = data.y == k, probabilities[:, k]
    false_rate, true_rate, _ = metrics.roc_curve(truth, chance)
    precision, recall, _ = metrics.precision_recall_curve(truth, chance, drop_intermediate=True)
    return {
        "false_rate": false_rate,
        "true_rate": true_rate,
        "roc_area": metrics.auc(false_rate, true_rate),
        "precision": precision,
        "recall": recall,
        "average_precision": metrics.average_precision_score(truth, chance),
    }


def r_squared(data: Dataset, answers: np.ndarray) -> float:
    return float(metrics.r2_score(data.y, answers))


def mean_costs(data: Dataset, answers: np.ndarray, costs: np.ndarray) -> tuple[float, float]:
    """The cost per row of these answers, and of the cheapest answer given to every row."""
    return float(costs[answers, data.y].mean()), float(
        (costs @ data.class_weights()).min() / data.n_rows
    )
