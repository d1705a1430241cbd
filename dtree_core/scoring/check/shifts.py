"""Find the columns in use whose values have shifted, and count the rows that each shift moves."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, xlogy

from dtree_core.data.dataset import Dataset
from dtree_core.decisions.segments import Segments
from dtree_core.inspection.intervals import effective_rows
from dtree_core.models.used_columns import used_names
from dtree_core.models.wording import exact_text
from dtree_core.schema import DAY, Column, Kind
from dtree_core.scoring.check import notes
from dtree_core.text.notes import Note
from dtree_core.text.numbers import number_text
from dtree_core.text.phrases import counted
from dtree_core.work import checkpoint

#: Where nothing has shifted, the chance that any column is named is at most this.
SIGNIFICANCE = 0.01
#: The least change in a share of the rows that is reported: for ordinary values, and for blanks,
#: new categories and values out of range.
LEAST_SHIFT, LEAST_ODD = 0.05, 0.01
#: Numbers that are all this many times larger or smaller may be in another unit.
LEAST_FACTOR = 1.5
#: The rows moved are estimated from at most this many, on each side.
MOST_ROWS = 20_000
_DECILES = np.arange(1, 10) / 10


class Shift(NamedTuple):
    column: str
    #: What changed, the gravest first.
    changes: tuple[Note, ...]
    #: About how many rows it sends to another segment. None without the training rows.
    n_moved: int | None

    @property
    def description(self) -> str:
        return " ".join(map(str, self.changes))

    @property
    def sentences(self) -> str:
        moved = f"moves about {counted(self.n_moved, 'row')}" if self.n_moved else "has shifted"
        return f"“{self.column}” {moved}. {self.description}"

    @property
    def has_other_unit(self) -> bool:
        return self.changes[0].code in ("values_scaled", "values_on_other_scale")


class _Values(NamedTuple):
    """One column on one side."""

    values: np.ndarray
    #: They sum to 1.
    weights: np.ndarray
    n_subjects: float

    def share(self, rows: np.ndarray) -> float:
        return float(self.weights[rows].sum())

    def known(self) -> "_Values":
        """Return the values that are not blank, in order."""
        rows = np.flatnonzero(np.isfinite(self.values))
        rows = rows[np.argsort(self.values[rows])]
        weights = self.weights[rows]
        total = weights.sum()
        return _Values(self.values[rows], weights / (total or 1), self.n_subjects * total)

    def quantiles(self, shares: np.ndarray) -> np.ndarray:
        """Return the quantiles of values that are in order."""
        return self.values[
            np.searchsorted(self.weights.cumsum(), shares).clip(0, len(self.values) - 1)
        ]

    def shares_up_to(self, cuts: np.ndarray) -> np.ndarray:
        return np.append(0, self.weights.cumsum())[np.searchsorted(self.values, cuts, "right")]


def shifted_columns(
    segments: Segments, then: Dataset, now: Dataset, is_new: Mapping[str, np.ndarray]
) -> list[Shift]:
    """Return the columns in use that have shifted beyond chance, by the rows that they move.

    `is_new` marks the cells of `now` that hold a category which the model lacks.
    """
    schema, used, random = then.schema, used_names(segments.model), np.random.default_rng(0)
    rows_then, rows_now = (random.permutation(data.n_rows)[:MOST_ROWS] for data in (then, now))
    n_rows, then, now = now.n_rows, then.take(rows_then, with_order=False), now.take(rows_now)
    sides = [
        (data, data.weights / data.weights.sum(), effective_rows(data)) for data in (then, now)
    ]
    shifts, reached = [], _segment_of(segments, now.columns)
    for feature, column in enumerate(schema.features):
        if column.name not in used:
            continue
        checkpoint()
        old, new = (_Values(data.columns[feature], weights, n) for data, weights, n in sides)
        unseen = is_new[column.name][rows_now] if column.is_categorical else None
        if changes := _changes(column, old, new, unseen, SIGNIFICANCE / len(used)):
            restored = now.columns.copy()
            restored[feature] = _restored(column, old, new, unseen, random)
            moved = np.mean(_segment_of(segments, restored) != reached)
            shifts.append(Shift(column.name, changes, round(moved * n_rows)))
    return sorted(shifts, key=lambda shift: -(shift.n_moved or 0))


def unfamiliar_columns(
    segments: Segments, now: Dataset, is_new: Mapping[str, np.ndarray]
) -> list[Shift]:
    """Return what a model alone can tell: where new categories, or the first blanks, are common."""
    found, used = [], used_names(segments.model)
    for column, values in zip(now.schema.features, now.columns, strict=True):
        if column.name in used:
            new = float(np.mean(is_new.get(column.name, 0)))
            blank = 0.0 if column.has_blanks else float(np.isnan(values).mean()) - new
            changes = [notes.new_categories(share=new)] * (new >= LEAST_SHIFT)
            changes += [notes.blanks_changed(then=0.0, now=blank)] * (blank >= LEAST_SHIFT)
            found += [(new + blank, Shift(column.name, tuple(changes), None))] * bool(changes)
    return [shift for _, shift in sorted(found, key=lambda each: -each[0])]


def _segment_of(segments: Segments, columns: np.ndarray) -> np.ndarray:
    arrivals = segments.arrivals(columns)
    return (arrivals if (arrivals.shares == 1).all() else arrivals.largest()).leaves


def _changes(
    column: Column, old: _Values, new: _Values, unseen: np.ndarray | None, level: float
) -> tuple[Note, ...]:
    """Return what has changed in one column. Three tests share the significance `level`."""

    def differs(then: float, now: float) -> bool:
        p_value = _p_values(np.array(then), np.array(now), old.n_subjects, new.n_subjects)
        return bool(abs(now - then) >= LEAST_ODD and p_value < level / 3)

    before, after = old.known(), new.known()
    found = []
    if len(before.values) and len(after.values):
        compare = _category_change if column.is_categorical else _number_change
        found += compare(column, before, after, level / 3)
    share_new = 0.0 if unseen is None else new.share(unseen)
    if unseen is not None:
        # A category that one subject has would have been new without that subject.
        shares = np.bincount(before.values.astype(np.intp), before.weights)
        by_chance = float(shares[shares * before.n_subjects < 1.5].sum())
        if share_new > by_chance and differs(by_chance, share_new):
            found.insert(0, notes.new_categories(share=share_new))
    elif len(before.values):
        low, high = before.values[[0, -1]]
        outside, by_chance = new.share((new.values < low) | (new.values > high)), 2 / old.n_subjects
        if outside > by_chance and differs(by_chance, outside):
            found.append(notes.values_out_of_range(share=outside))
    blanks = old.share(np.isnan(old.values)), max(new.share(np.isnan(new.values)) - share_new, 0)
    if differs(*blanks):
        found.append(notes.blanks_changed(then=blanks[0], now=blanks[1]))
    return tuple(found)


def _p_values(then: np.ndarray, now: np.ndarray, n_then: float, n_now: float) -> np.ndarray:
    """Return the p-value of each pair of shares, by the likelihood ratio test."""

    def log_likelihood(share: np.ndarray, n: float) -> np.ndarray:
        share = share.clip(0, 1)
        return n * (xlogy(share, share) + xlogy(1 - share, 1 - share))

    both = log_likelihood((then * n_then + now * n_now) / (n_then + n_now), n_then + n_now)
    gain = log_likelihood(then, n_then) + log_likelihood(now, n_now) - both
    return chdtrc(1, 2 * np.maximum(gain, 0))


def _clearest(
    then: np.ndarray, now: np.ndarray, sizes: tuple[float, float], level: float
) -> int | None:
    """Return which pair of shares differs most, of those that differ beyond chance, or None."""
    gaps = np.abs(now - then) * (_p_values(then, now, *sizes) < level / len(then))
    return int(gaps.argmax()) if gaps.max() >= LEAST_SHIFT else None


def _level_shares(column: Column, side: _Values) -> np.ndarray:
    return np.bincount(side.values.astype(np.intp), side.weights, len(column.levels))


def _category_change(column: Column, old: _Values, new: _Values, level: float) -> list[Note]:
    then, now = _level_shares(column, old), _level_shares(column, new)
    if (code := _clearest(then, now, (old.n_subjects, new.n_subjects), level)) is None:
        return []
    name = column.levels[code]
    return [notes.category_changed(name=name, then=float(then[code]), now=float(now[code]))]


def _number_change(column: Column, old: _Values, new: _Values, level: float) -> list[Note]:
    cuts = np.unique(np.concatenate([old.quantiles(_DECILES), new.quantiles(_DECILES)]))
    then, now = old.shares_up_to(cuts), new.shares_up_to(cuts)
    if (cut := _clearest(then, now, (old.n_subjects, new.n_subjects), level)) is None:
        return []
    may_have_unit = column.kind is Kind.NUMERIC and not _is_counter(old, new)
    if may_have_unit and (scaled := _other_unit(old, new)):
        return [scaled]
    value, shares = _value_text(cuts[cut], column), (1 - float(then[cut]), 1 - float(now[cut]))
    is_date = column.kind is Kind.DATE
    return [notes.values_moved(value=value, then=shares[0], now=shares[1], is_date=is_date)]


def _value_text(value: float, column: Column) -> str:
    if column.kind is Kind.NUMERIC:
        return number_text(value, 4)
    return exact_text(value if column.reading.time_of_day else value // DAY * DAY, column)


def _is_counter(old: _Values, new: _Values) -> bool:
    """Return whether the values are two stretches of one count, as days and serial numbers are."""
    then, now = np.unique(old.values), np.unique(new.values)
    if min(len(then), len(now)) < 2 or not (_is_even(old, then) and _is_even(new, now)):
        return False
    slack, step = np.ptp(then) / 20, np.diff(then).min()
    if abs(now[0] - then[-1]) <= slack:
        return True
    # After a pause or a new start, the sign is its step, which another unit would have changed.
    is_within = then[0] - slack <= now[0] and now[-1] <= then[-1] + slack
    is_placed = is_within or now[0] > then[-1] or 0 <= now[0] <= 3 * step
    return bool(is_placed and np.isclose(np.diff(now).min(), step, atol=0))


def _is_even(side: _Values, distinct: np.ndarray) -> bool:
    """Return whether each fifth of the range has well over half of its share of the rows."""
    shares = np.histogram(side.values, min(5, len(distinct)), weights=side.weights)[0]
    return bool(shares.min() >= 0.55 * shares.mean())


def _other_unit(old: _Values, new: _Values) -> Note | None:
    """Return a note if the values have kept their shape on another scale, or else None."""
    sizes = [
        side._replace(values=np.abs(np.where(side.values, side.values, np.nan))).known()
        for side in (old, new)
    ]
    if not all(len(side.values) for side in sizes):
        return None
    shares = np.array([0.25, 0.5, 0.75, 0.9])
    ratios = sizes[1].quantiles(shares) / sizes[0].quantiles(shares)
    factor = float(np.median(ratios))
    # Small counts double with no change of unit.
    least = 5 if all(len(np.unique(side.values)) < 30 for side in (old, new)) else LEAST_FACTOR
    size = abs(np.log(factor))
    if size >= np.log(least) and np.abs(np.log(ratios / factor)).max() <= max(0.15, size / 4):
        return notes.values_scaled(factor=max(factor, 1 / factor), is_larger=factor > 1)
    # As from Celsius to Fahrenheit: the spread changes too, and the middle halves part.
    then, now = (side.quantiles(shares[:3]) for side in (old, new))
    spreads = np.ptp(then), np.ptp(now)
    if max(spreads) >= least * min(spreads) > 0 and (now[0] > then[2] or now[2] < then[0]):
        return notes.values_on_other_scale(then=float(then[1]), now=float(now[1]))
    return None


def _restored(
    column: Column,
    old: _Values,
    new: _Values,
    unseen: np.ndarray | None,
    random: np.random.Generator,
) -> np.ndarray:
    """Return the new values, changed as little as gives them the old distribution.

    Numbers keep their order. Of a category that has grown, or of blanks, the surplus is dealt to
    those that have shrunk.
    """
    n_levels = len(column.levels) if column.is_categorical else 1

    def states(values: np.ndarray) -> np.ndarray:
        known = values if column.is_categorical else 0
        return np.where(np.isfinite(values), known, n_levels).astype(np.intp)

    state = states(new.values) + (0 if unseen is None else unseen)
    then = np.bincount(states(old.values), old.weights, n_levels + 2)
    now = np.bincount(state, new.weights, n_levels + 2)
    lacking = np.maximum(then - now, 0)
    if lacking.any():
        moves = random.random(len(state)) * now[state] > then[state]
        state[moves] = random.choice(len(then), moves.sum(), p=lacking / lacking.sum())
    if column.is_categorical:
        return np.where(state < n_levels, state, np.nan)
    if not len((before := old.known()).values):
        return np.full(len(state), np.nan)
    ranks, known = random.random(len(state)), np.flatnonzero(np.isfinite(new.values))
    known = known[np.argsort(new.values[known], kind="stable")]
    weights = new.weights[known]
    ranks[known] = (weights.cumsum() - weights / 2) / (weights.sum() or 1)
    return np.where(state == 0, before.quantiles(ranks), np.nan)
