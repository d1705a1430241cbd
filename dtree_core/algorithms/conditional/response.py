"""A node's target, in the one form that serves both classes and numbers.

The target is one indicator for each class present, or a single standardised number. Each is a
*dimension*, and each row has an amount in just one of them.
"""

from typing import NamedTuple

import numpy as np

#: Keeps the cube of a share's reciprocal finite, however unequal the weights are.
_LEAST_SHARE = 1e-100


class Response(NamedTuple):
    #: The node's weight, which the tests take for its number of rows.
    size: float
    degrees_of_freedom: int
    #: For each row: its share of the weight, and that times its indicator or its standard score.
    shares: np.ndarray
    amounts: np.ndarray
    #: (n_dimensions + 1,) where each dimension's rows start.
    starts: np.ndarray
    #: For each dimension: its mean, and the mean of its square.
    means: np.ndarray
    squares: np.ndarray

    @property
    def dimension_of(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.means)), self.starts[1:] - self.starts[:-1])


class Moments(NamedTuple):
    """What the spread and skew of a statistic depend on, when the target is shuffled.

    With z a row's standardised target as a vector, z' another's, and e = |z|² less its mean:
    """

    #: The means of e² and e³.
    second: float = 0.0
    third: float = 0.0
    #: The means of (z·z')³ and of e (z·z') e'.
    pair_third: float = 0.0
    pair_mixed: float = 0.0


def response_of(y: np.ndarray, weights: np.ndarray, *, classify: bool) -> Response:
    """Return a node's target as a `Response`. Classes must come sorted. The target must vary."""
    size = float(weights.sum())
    shares = np.maximum(weights / size, _LEAST_SHARE)
    if classify:
        starts = np.concatenate([[0], np.flatnonzero(y[1:] != y[:-1]) + 1, [len(y)]])
        means = np.add.reduceat(shares, starts[:-1])
        return Response(size, len(means) - 1, shares, shares, starts, means, means)
    scores = y - y.min()
    scores /= scores.max()
    scores -= (shares * scores).sum()
    amounts = shares * scores
    amounts /= np.sqrt((amounts * scores).sum())
    return Response(size, 1, shares, amounts, np.array([0, len(y)]), np.zeros(1), np.ones(1))


def moments_of(response: Response) -> Moments:
    n_classes = len(response.means)
    if n_classes > 1:
        excess = 1 / response.means - n_classes
        second, third = (float((response.means * excess**power).sum()) for power in (2, 3))
        return Moments(second, third, float((1 / response.means).sum()) - 3 * n_classes + 2, second)
    scores = response.amounts / response.shares
    excess = scores * scores - 1
    squares = response.shares * excess * excess
    skew = float((response.amounts * scores * scores).sum())
    return Moments(float(squares.sum()), float((squares * excess).sum()), skew**2, skew**2)
