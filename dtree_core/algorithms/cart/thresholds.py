"""Where to put a cut between two neighbouring values, so that it is short and still exact.

A date's threshold is the midpoint rounded down to the day, or to the hour, minute or second if the
day would not separate the two.
"""

import numpy as np

from dtree_core.schema import DAY, SECOND, Kind

#: How far from the midpoint a threshold may lie, as a share of the gap between the neighbours.
#: A short one keeps to the gap's middle half: at its edge, new rows would take the wrong side.
SLACK, SHORT_SLACK = 1e-6, 0.25

#: Powers of ten are exact in binary floating point up to this one.
EXACT_POWER = 22


def cuts_between(low: np.ndarray, high: np.ndarray, kind: Kind, *, short: bool) -> np.ndarray:
    """Return a threshold between each pair of values.

    `short` is for numbers. A cut of dates is always round.
    """
    return date_cuts(low, high) if kind is Kind.DATE else number_cuts(low, high, short=short)


def number_cuts(low: np.ndarray, high: np.ndarray, *, short: bool = False) -> np.ndarray:
    """Return each pair's shortest decimal `low <= t < high` within its slack of the midpoint."""
    middle = low / 2 + high / 2
    middle = np.where((low <= middle) & (middle < high), middle, low)
    share = SHORT_SLACK if short else SLACK
    slack = high * share - low * share
    cuts = np.where(np.abs(middle) <= slack, 0.0, middle)
    pending = np.flatnonzero(cuts)
    magnitude = np.zeros(len(cuts), dtype=np.int64)
    magnitude[pending] = np.floor(np.log10(np.abs(middle[pending])))
    for digits in range(1, 16):
        rounded = _round(middle[pending], digits, magnitude[pending])
        fits = np.abs(rounded - middle[pending]) <= slack[pending]
        fits &= (low[pending] <= rounded) & (rounded < high[pending])
        cuts[pending[fits]] = rounded[fits]
        pending = pending[~fits]
        if not len(pending):
            break
    return cuts


def _round(values: np.ndarray, digits: int, magnitude: np.ndarray) -> np.ndarray:
    """Round to significant digits, giving the very float that the decimal would parse to."""
    places = digits - 1 - magnitude
    scale = 10.0 ** np.minimum(np.abs(places), EXACT_POWER)
    with np.errstate(over="ignore"):
        rounded = np.where(
            places >= 0, np.rint(values * scale) / scale, np.rint(values / scale) * scale
        )
    for i in np.flatnonzero(np.abs(places) > EXACT_POWER):
        rounded[i] = float(f"{values[i]:.{digits}g}")
    return rounded


def date_cuts(low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """Return the midpoints, rounded down to a day, hour, minute or second that still separates."""
    middle = np.floor(low / 2 + high / 2)
    cuts = np.where((low <= middle) & (middle < high), middle, low)
    for unit in (SECOND, 60 * SECOND, 3600 * SECOND, DAY):
        rounded = cuts // unit * unit
        cuts = np.where(rounded >= low, rounded, cuts)
    return cuts
