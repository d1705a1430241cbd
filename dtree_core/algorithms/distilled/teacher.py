"""The teacher for two classes: the black box, on a small table averaged with two other models.

Boosting also learns some noise, and a tree that imitates it alone spends leaves on that.
"""

from importlib import import_module

import numpy as np
from scipy.special import expit, logit, ndtri

from dtree_core.algorithms.distilled.bins import BLANK_BIN, N_BINS
from dtree_core.algorithms.distilled.black_box import BlackBox
from dtree_core.blas import one_blas_thread
from dtree_core.data.dataset import Dataset
from dtree_core.work import checkpoint

#: The other models need this many rows for each input. From so many rows in all, they add nothing.
_ROWS_AN_INPUT, _MANY_ROWS = 10, 2000


def teacher_chances(
    box: BlackBox, sample: Dataset, codes: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """Return each row's probability of the second class. `codes` starts with the sample's rows."""
    chances = box.outputs_of_codes(codes)[:, 1]
    y, weights, real = sample.y, sample.weights, slice(sample.n_rows)
    if not 0 < _ROWS_AN_INPUT * len(box.inputs) <= len(y) < _MANY_ROWS:
        return chances

    def loss(log_odds: np.ndarray) -> float:
        return float(np.average(np.logaddexp(0, log_odds[real] * (1 - 2 * y)), weights=weights))

    X, boosted = _as_numbers(box, sample, codes), logit(chances.clip(1e-6, 1 - 1e-6))
    checkpoint()
    with one_blas_thread():
        ridge = import_module("sklearn.linear_model").LogisticRegression(C=0.05, max_iter=1000)
        linear = ridge.fit(X[real], y, weights).decision_function(X)
    # Each counts by the inverse square of its loss, so a line has no say in a table of steps.
    share = min(loss(boosted) ** 2 / (loss(boosted) ** 2 + loss(linear) ** 2), 0.5)
    chances = expit(share * linear + (1 - share) * boosted)
    checkpoint()
    forest = import_module("sklearn.ensemble").ExtraTreesRegressor(
        40, min_samples_leaf=5, max_features=0.4, random_state=int(random.integers(2**32))
    )
    return (chances + forest.fit(X[real], y, weights).predict(X)) / 2


def _as_numbers(box: BlackBox, sample: Dataset, codes: np.ndarray) -> np.ndarray:
    """Return the black box's inputs as (n_rows, n_inputs) numbers, with no blanks.

    An ordered column gives its normal scores, and one more input if it has blanks. A nominal one
    gives its levels' shrunken rates, scaled to be about their effects on the log-odds.
    """
    columns, rate = [], box.centre[1]
    for feature, numbers in box.inputs:
        real = codes[feature, : sample.n_rows]
        sizes = np.bincount(real, sample.weights, N_BINS)
        if not box.bins.nominal[feature]:
            known = sizes[:BLANK_BIN]
            ranks = (np.cumsum(known) - known / 2 + 0.5) / (known.sum() + 1)
            values = np.append(ndtri(ranks), 0)
            if sizes[BLANK_BIN]:
                columns.append(codes[feature] == BLANK_BIN)
        else:
            if np.isnan(numbers[BLANK_BIN]):  # The booster takes these levels as they are.
                numbers = np.bincount(real, sample.weights * (sample.y - rate), N_BINS) / (
                    sizes + 5
                )
            values = numbers / (rate * (1 - rate))
        columns.append(values[codes[feature]])
    return np.column_stack(columns)
