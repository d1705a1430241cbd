"""Find the columns that say when a row happened, and whether a tree would split on one.

The small tree here is plain numpy, since a table gets its roles before any kernel is compiled.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from dtree_core.data.kinds import kind_of
from dtree_core.data.prepare.preparation import Preparation
from dtree_core.data.profile import name_words
from dtree_core.schema import Kind

#: The names of a number that may be a time. Up to its limit it comes round again, as a month does.
_CYCLES = {
    **dict.fromkeys(("year", "yr", "année", "annee", "date", "timestamp"), 1800),
    **dict.fromkeys(("day", "jour"), 31),
    **dict.fromkeys(("week", "semaine"), 53),
    **dict.fromkeys(("month", "mois"), 12),
    **dict.fromkeys(("quarter", "trimestre"), 4),
    **dict.fromkeys(("time", "t", "period"), np.inf),
}
_EVENTS = {
    "at", "on", "of", "de", "when", "dt", "ds", "datetime", "datum", "fecha", "utc", "number", "no",
    "index", "fiscal", "calendar", "created", "recorded", "observed", "observation", "event",
    "order", "ordered", "sale", "sold", "purchase", "transaction", "invoice", "visit", "admission",
    "application", "issue", "booking", "snapshot", "report", "survey", "commande", "vente",
}  # fmt: skip
_ORIGINS = ("birth", "born", "dob", "bday", "naiss", "geb", "nacim", "built", "founded")
#: A column with more blanks tells of something that happened to some rows only.
_MOST_BLANK = 0.2

ROWS_EXAMINED = 5000
_N_BINS, _DEPTH, _MOST_COLUMNS, _MOST_CLASSES, _FEWEST_ROWS = 32, 4, 50, 4, 10
#: The χ² of a cut that is no accident, after all the cuts and nodes that are tried.
_SIGNIFICANT = 18
#: What each further node adds to that, for the sum of the nodes at one depth.
_PER_NODE = 6


class EventTime(NamedTuple):
    column: str
    #: The features that rise or fall with it: itself, and those that are made from it.
    features: tuple[str, ...]
    #: Whether its name or the order of the rows shows that it is when a row happened.
    is_sure: bool


def is_named_as_time(name: str) -> bool:
    words = set(name_words(name))
    return bool(words & _CYCLES.keys()) and words <= _CYCLES.keys() | _EVENTS


def event_times(
    frame: pd.DataFrame, features: Sequence[str], preparation: Preparation | None = None
) -> list[EventTime]:
    """Return the columns through which a tree could tell when a row happened, surest first."""
    found = []
    frame = pd.DataFrame(frame, copy=False)  # Without attrs, which each column would copy.
    for name in frame:
        is_date, words = frame[name].dtype.kind == "M", name_words(name)
        if not (is_date or (is_named_as_time(name) and kind_of(frame[name]) is Kind.NUMERIC)):
            continue
        if any(word.startswith(_ORIGINS) or word.endswith("birth") for word in words):
            continue
        known = frame[name].dropna()
        if len(known) < (1 - _MOST_BLANK) * len(frame) or known.nunique() < 2:
            continue
        is_sorted = known.is_monotonic_increasing or known.is_monotonic_decreasing
        is_time = is_date
        if not is_date:
            cycle = min(_CYCLES[word] for word in words if word in _CYCLES)
            is_made = preparation and any(
                preparation.raw[raw].kind is Kind.DATE for raw in preparation.columns[name].inputs
            )
            is_time = not is_made and (is_sorted or known.max() > cycle)
        if is_time and (own := _moving_with(frame, name, features, preparation)):
            is_named = set(words) <= _CYCLES.keys() | _EVENTS
            rank = (is_date and is_named, is_date and is_sorted, is_date, is_sorted)
            found.append((rank, EventTime(name, own, is_date and (is_named or is_sorted))))
    return [each for _, each in sorted(found, key=lambda pair: pair[0], reverse=True)]


def _moving_with(
    frame: pd.DataFrame, name: str, features: Sequence[str], preparation: Preparation | None
) -> tuple[str, ...]:
    """Return the features that follow a time, as its year does. Its hour, or an age, does not."""

    def follows(feature: str) -> bool:
        if (
            not preparation
            or preparation.columns[feature].inputs != preparation.columns[name].inputs
        ):
            return False
        rows = frame[[name, feature]].dropna().sort_values(name)
        codes = pd.factorize(rows[feature])[0]
        return bool(codes.any() and np.all(np.diff(codes) >= 0))

    return tuple(each for each in features if each == name or follows(each))


def would_split_on(time: pd.Series, others: pd.DataFrame, y: pd.Series, *, classes: bool) -> bool:
    """Return whether a cut in time is significant in any node of a small tree on the others.

    It need not be the node's best cut, since a column that drifts can stand in for the time.
    """
    if classes:
        common = y.value_counts().index[: _MOST_CLASSES if y.nunique() > 2 else 1]
        targets = np.array([(y == label).to_numpy(float, na_value=0) for label in common])
    else:
        targets = y.to_numpy(float)[None]
    when, columns = _bins(time, targets[0]), [_bins(v, targets[0]) for _, v in others.items()]
    nodes = [(np.arange(len(y)), 0)]
    # A pattern that fades slowly moves every node a little, so those of one depth also add up.
    by_depth = np.full(_DEPTH + 1, float(_PER_NODE))
    while nodes:
        rows, depth = nodes.pop()
        own = targets[:, rows]
        if not classes:  # Ranks, so that one outlier makes no cut significant.
            own = (pd.Series(own[0]).rank().to_numpy()[None] - 0.5) / len(rows)
        statistic = _best_cut(when[rows], own)[0]
        by_depth[depth] += statistic - _PER_NODE
        if max(statistic, by_depth[depth]) > _SIGNIFICANT:
            return True
        if depth == _DEPTH or not columns:
            continue
        cuts = [_best_cut(bins[rows], own) for bins in columns]
        ranked = sorted(range(len(cuts)), key=lambda place: -cuts[place][0])
        gain, cut = cuts[ranked[0]]
        if gain > _SIGNIFICANT / 2:
            is_left = columns[ranked[0]][rows] <= cut
            nodes += [(rows[is_left], depth + 1), (rows[~is_left], depth + 1)]
        if depth == 0:
            columns = [columns[place] for place in ranked[:_MOST_COLUMNS]]
    return False


def _bins(values: pd.Series, y: np.ndarray) -> np.ndarray:
    """Return each row's bin. Categories go in the order of their mean target."""
    is_nominal = kind_of(values) is Kind.NOMINAL
    codes = pd.factorize(values, sort=not is_nominal)[0] + 1
    sizes = np.bincount(codes)
    if is_nominal:
        codes = np.argsort(np.argsort(np.bincount(codes, y) / sizes.clip(1), kind="stable"))[codes]
        sizes = np.bincount(codes)
    return ((np.cumsum(sizes) - sizes / 2) * _N_BINS / len(codes)).astype(np.intp)[codes]


def _best_cut(bins: np.ndarray, targets: np.ndarray) -> tuple[float, int]:
    """Return the largest χ² of a cut, and the last bin on its left. Targets lie from 0 to 1.

    It is the fall in binomial deviance, over the dispersion, and so is sound for a rare class.
    """
    n_rows, n_left = len(bins), np.cumsum(np.bincount(bins))
    cuts = np.flatnonzero((n_left >= _FEWEST_ROWS) & (n_left <= n_rows - _FEWEST_ROWS))
    best = 0.0, 0
    for y in targets if len(cuts) else ():
        if not (variance := y.var()):
            continue
        total, left, n = y.sum(), np.cumsum(np.bincount(bins, y))[cuts], n_left[cuts]
        fall = _deviance(total, n_rows) - _deviance(left, n) - _deviance(total - left, n_rows - n)
        statistic = fall.max() * y.mean() * (1 - y.mean()) / variance
        best = max(best, (float(statistic), int(cuts[fall.argmax()])))
    return best


def _deviance(total: np.ndarray, n_rows: np.ndarray | int) -> np.ndarray:
    mean = np.clip(total / n_rows, 1e-12, 1 - 1e-12)
    return -2 * n_rows * (mean * np.log(mean) + (1 - mean) * np.log1p(-mean))
