"""Upper tails of the chi-square and F distributions, as logarithms: p itself would underflow."""

import math

import numpy as np

from dtree_core.compiled import inner

_PRECISION, _TINY, _MOST_STEPS = 1e-15, 1e-300, 100_000


@inner
def _lentz(numerator: float, denominator: float, c: float, d: float) -> tuple[float, float]:
    """One more term of a continued fraction, by Lentz's method. Its value changes by c × d."""
    c, d = denominator + numerator / c, denominator + numerator * d
    return (c if abs(c) > _TINY else _TINY), 1 / (d if abs(d) > _TINY else _TINY)


@inner
def log_chi_square_tail(statistic: float, df: float) -> float:
    if df <= 0 or statistic <= 0:
        return 0.0
    a, x = df / 2, statistic / 2
    front = a * np.log(x) - x - math.lgamma(a)
    if x < a + 1:  # The lower tail's series converges here.
        term = total = 1 / a
        for n in range(1, _MOST_STEPS):
            term *= x / (a + n)
            total += term
            if term < total * _PRECISION:
                break
        return np.log1p(-total * np.exp(front))
    fraction = c = x + 1 - a
    d = 0.0
    for n in range(1, _MOST_STEPS):
        c, d = _lentz(n * (a - n), x + 2 * n + 1 - a, c, d)
        fraction *= c * d
        if abs(c * d - 1) < _PRECISION:
            break
    return front - np.log(fraction)


@inner
def log_f_tail(statistic: float, df: float, df_within: float) -> float:
    if df <= 0 or df_within <= 0 or statistic <= 0:
        return 0.0
    a, b, total = df_within / 2, df / 2, df_within + df * statistic
    x, rest = df_within / total, df * statistic / total
    if x < (a + 1) / (a + b + 2):
        return _log_incomplete_beta(a, b, x, rest)
    return np.log1p(-np.exp(_log_incomplete_beta(b, a, rest, x)))


@inner
def _log_incomplete_beta(a: float, b: float, x: float, rest: float) -> float:
    """Regularised. `rest` is 1 - x, which the caller knows more exactly."""
    fraction = c = 1.0
    d = 0.0
    for n in range(1, _MOST_STEPS):
        m = n // 2
        product = -(a + m) * (a + b + m) if n % 2 else m * (b - m)
        c, d = _lentz(product * x / ((a + n - 1) * (a + n)), 1.0, c, d)
        fraction *= c * d
        if abs(c * d - 1) < _PRECISION:
            break
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    return a * np.log(x) + b * np.log(rest) - log_beta - np.log(a * fraction)
