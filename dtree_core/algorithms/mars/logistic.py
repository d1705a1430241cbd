"""Logistic regression on the chosen terms, by iteratively reweighted least squares."""

import numpy as np
from scipy.special import expit

from dtree_core.algorithms.arrays import row_blocks
from dtree_core.work import checkpoint

#: Where the classes separate, the best coefficients are infinite and the plain fit never settles.
#: They are then held back by this penalty on their squares, with the terms standardised.
RIDGE = 0.1
#: As in R's glm.
_MOST_STEPS, _TOLERANCE = 25, 1e-8


def fit_logistic(terms: np.ndarray, truths: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return the logistic coefficients, of shape (n_terms, n_responses).

    The first column of `terms` must be 1, and the array is overwritten.
    """
    centres, spreads = terms.mean(axis=0), np.array([values.std() for values in terms.T])
    centres[0], spreads[0] = 0, 1
    terms -= centres
    terms /= spreads

    def fit(truth: np.ndarray) -> np.ndarray:
        coefficients, settled = _reweight(terms, truth, weights, 0.0)
        return coefficients if settled else _reweight(terms, truth, weights, RIDGE)[0]

    coefficients = np.column_stack([fit(truth * 1.0) / spreads for truth in truths.T])
    coefficients[0] -= centres @ coefficients
    return coefficients


def _reweight(
    x: np.ndarray, truth: np.ndarray, weights: np.ndarray, ridge: float
) -> tuple[np.ndarray, bool]:
    def deviance(coefficients: np.ndarray) -> float:
        odds = x @ coefficients
        return (
            2 * weights @ (np.logaddexp(0, odds) - truth * odds)
            + ridge * coefficients @ coefficients
        )

    blocks = row_blocks(len(x))
    coefficients = np.zeros(x.shape[1])
    odds, before = np.log(3) * (2 * truth - 1), deviance(coefficients)
    for _ in range(_MOST_STEPS):
        checkpoint()
        chance = expit(odds)
        spread = weights * chance * (1 - chance)
        curvature = sum(((x[b].T * spread[b]) @ x[b] for b in blocks), ridge * np.eye(x.shape[1]))
        proposed = np.linalg.lstsq(curvature, x.T @ (spread * odds + weights * (truth - chance)))[0]
        while deviance(proposed) > before * (1 + _TOLERANCE):
            proposed = (proposed + coefficients) / 2
        coefficients, odds, after = proposed, x @ proposed, deviance(proposed)
        if before - after < _TOLERANCE * (after + 0.1):
            return coefficients, bool(after > 1)  # With no deviance left, the classes separate.
        before = after
    return coefficients, False
