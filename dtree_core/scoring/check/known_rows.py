"""Find the rows of a file that are already in a model's table.

Rows are matched on their inputs, never on their outcome alone: to leave out only those whose
outcome stayed the same would keep just the surprises. Outcomes only speak for many rows at once.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from dtree_core.data.encoding import encode_values
from dtree_core.data.profile import is_named_as_id, is_whole
from dtree_core.io.pandas_conventions import TEXT
from dtree_core.model_selection.experiment import Problem
from dtree_core.schema import Column, Schema, level_text

#: Columns tell rows apart if at most this share of the table's rows repeat an earlier one in them.
MOST_REPEATS = 0.005
#: A file that is a run of the table's rows, in their order, must be this long to count as one.
SHORTEST_RUN = 30
_NEW = -1


class KnownRows(NamedTuple):
    #: For each row of the file: its position in the table, or -1 if it is new.
    positions: np.ndarray
    #: False if rows look so much alike that old ones may have passed for new.
    is_certain: bool = True


def known_rows(
    table: pd.DataFrame, file: pd.DataFrame, schema: Schema, problem: Problem
) -> KnownRows:
    """Return where each of the file's rows is in the table. Both hold prepared columns."""
    old, new = np.zeros(len(table), np.uint64), np.zeros(len(file), np.uint64)
    for column in (column for column in schema.features if column.name in file):
        old = _mixed(old, _hashed(encode_values(table[column.name], column)))
        new = _mixed(new, _hashed(encode_values(file[column.name], column)))
    if problem.time in file:
        times = _hashes(table[problem.time], file[problem.time])
        old, new = _mixed(old, times[0]), _mixed(new, times[1])
    if problem.divides_counts and problem.weight:
        return KnownRows(_with_same_counts(table, file, schema, old, new))
    if _tells_apart(old):
        return KnownRows(_positions(old, new))
    others = _other_columns(table, file, schema)
    if (found := _by_other_columns(table[others], file[others], old, new)) is not None:
        return KnownRows(found)
    outcomes = np.zeros_like(old), np.zeros_like(new)
    if schema.target in file:
        target = schema.outcome_columns[0]
        own, later = (_hashed(encode_values(rows[target.name], target)) for rows in (table, file))
        outcomes = own, later
    return _among_lookalikes(old, new, _mixed(old, outcomes[0]), _mixed(new, outcomes[1]))


def are_same_records(old: pd.DataFrame, new: pd.DataFrame, schema: Schema) -> bool:
    """Return whether rows that were paired by id tell of the same events, as a later extract does.

    An age may have moved on, but nearly every outcome has stayed, and so has some input. Neither is
    so for next month's row of each customer, or for ids that each file hands out afresh.
    """

    def has_stayed(column: Column) -> bool:
        own, later = (encode_values(rows[column.name], column) for rows in (old, new))
        known = ~np.isnan(own) & ~np.isnan(later)
        own, later = _hashed(own[known]), _hashed(later[known])
        by_chance = np.sum(own != np.random.default_rng(0).permutation(later))
        return bool(by_chance >= 10 * max(np.sum(own != later), 1))

    if schema.target not in new or not has_stayed(schema.outcome_columns[0]):
        return False
    return any(has_stayed(column) for column in schema.features if column.name in new)


def subject_column(
    table: pd.DataFrame, file: pd.DataFrame, schema: Schema, problem: Problem
) -> str | None:
    """Return the name of the column that says whom a row is about: the group, or else an id."""
    if problem.group is not None:
        return problem.group

    def is_id(name: str) -> bool:
        known = table[name].dropna()
        if is_named_as_id(name):
            return known.nunique() >= len(known) / 25 and known.nunique() >= 20
        is_code = known.dtype.kind == "O" or is_whole(known)
        return is_code and known.nunique() == len(table)

    names = [name for name in _other_columns(table, file, schema) if name != problem.time]
    return next(filter(is_id, sorted(names, key=lambda name: not is_named_as_id(name))), None)


def subject_codes(old: pd.Series, new: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """Return codes that are equal where the ids are. A row with no id is a subject of its own."""
    codes = pd.factorize(np.concatenate(_hashes(old, new)))[0]
    is_blank = np.concatenate([old.isna(), new.isna()])
    codes[is_blank] = len(codes) + np.arange(is_blank.sum())
    return codes[: len(old)], codes[len(old) :]


def _with_same_counts(
    table: pd.DataFrame, file: pd.DataFrame, schema: Schema, old: np.ndarray, new: np.ndarray
) -> np.ndarray:
    """Return the matches in a table of counts, whose kinds of row come back in every file.

    They are old only if most of the shorter table comes back with the same counts.
    """
    if all(column.name in file for column in schema.outcome_columns):
        for column in schema.outcome_columns:
            old = _mixed(old, _hashed(encode_values(table[column.name], column)))
            new = _mixed(new, _hashed(encode_values(file[column.name], column)))
        found = _positions(old, new)
        if 2 * len(set(found) - {_NEW}) > min(len(set(old)), len(set(new))):
            return found
    return np.full(len(new), _NEW)


def _other_columns(table: pd.DataFrame, file: pd.DataFrame, schema: Schema) -> list[str]:
    """Return the shared columns that the model does not read, the most varied first.

    Row numbers are not among them, since each file starts its own.
    """
    taken = {*schema.names, schema.target, schema.weight}
    names = [name for name in table if name in file and name not in taken]
    counts = {name: table[name].nunique() for name in names if not _is_row_number(file[name])}
    return sorted((name for name in counts if counts[name] > 1), key=lambda name: -counts[name])


def _is_row_number(values: pd.Series) -> bool:
    if values.dtype.kind not in "iu" or is_named_as_id(str(values.name)) or not len(values):
        return False
    return bool(values.iloc[0] in (0, 1) and (np.diff(values.to_numpy()) == 1).all())


def _by_other_columns(
    table: pd.DataFrame, file: pd.DataFrame, old: np.ndarray, new: np.ndarray
) -> np.ndarray | None:
    """Return the matches once further columns tell the rows apart, or None if they do not."""
    more_old, more_new = np.zeros_like(old), np.zeros_like(new)
    for name in table:
        own, later = _hashes(table[name], file[name])
        more_old, more_new = _mixed(more_old, own), _mixed(more_new, later)
        if _tells_apart(keys := _mixed(old, more_old)):
            found = _positions(keys, _mixed(new, more_new))
            # Ids that each file hands out afresh match some rows by chance.
            shuffled = np.random.default_rng(0).permutation(more_new)
            by_chance = int(np.sum(_positions(keys, _mixed(new, shuffled)) != _NEW))
            return found if by_chance < 3 or _exceeds(np.sum(found != _NEW), by_chance) else None
    return None


def _among_lookalikes(
    old: np.ndarray, new: np.ndarray, whole_old: np.ndarray, whole_new: np.ndarray
) -> KnownRows:
    """Return matches only where the order of the rows, or the rare ones, show that some are old.

    `whole_old` and `whole_new` take in the outcome too.
    """
    positions = np.full(len(new), _NEW)
    if (start := _start_of(whole_old, whole_new)) >= 0:
        positions[start : start + len(old)] = np.arange(len(old))
        return KnownRows(positions)
    if len(new) >= SHORTEST_RUN and (start := _start_of(whole_new, whole_old)) >= 0:
        return KnownRows(start + np.arange(len(new)))
    keys, counts = np.unique(old, return_counts=True)
    # So many new rows would look like one that the table has once (Good, 1953).
    by_chance = len(new) * 2 * (np.sum(counts == 2) + 1) / len(old)
    has_rare_rows = _exceeds(np.isin(keys[counts == 1], new).sum(), 1.5 * by_chance)
    if not (has_rare_rows or np.array_equal(np.sort(whole_old), np.sort(whole_new))):
        return KnownRows(positions, is_certain=False)
    for own, later in ((whole_old, whole_new), (old, new)):
        free = np.setdiff1d(np.arange(len(old)), positions)
        waiting = np.flatnonzero(positions == _NEW)
        found = _positions(_numbered(own[free]), _numbered(later[waiting]))
        positions[waiting[found != _NEW]] = free[found[found != _NEW]]
    return KnownRows(positions)


def _exceeds(count: float, expected: float) -> bool:
    return bool(count > expected + 4 * np.sqrt(2 * expected))


def _start_of(run: np.ndarray, keys: np.ndarray) -> int:
    """Return where the keys hold this whole run, or -1. A run of one value shows nothing."""
    return keys.tobytes().find(run.tobytes()) // keys.itemsize if np.ptp(run) else -1


def _numbered(keys: np.ndarray) -> np.ndarray:
    """Return keys that differ between the first, second and later rows with one key."""
    return _mixed(keys, _hashed(pd.Series(keys).groupby(keys).cumcount().to_numpy(np.float64)))


def _tells_apart(keys: np.ndarray) -> bool:
    return len(keys) - len(pd.unique(keys)) <= MOST_REPEATS * len(keys)


def _positions(old: np.ndarray, new: np.ndarray) -> np.ndarray:
    distinct, first = np.unique(old, return_index=True)
    return np.append(first, _NEW)[pd.Index(distinct).get_indexer(pd.Index(new))]


def _hashes(old: pd.Series, new: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """Return a hash for each cell of two columns, which may have been read as different kinds."""
    kinds = {old.dtype.kind, new.dtype.kind}

    def hashed(values: pd.Series) -> np.ndarray:
        if kinds <= set("iuf"):
            return _hashed(values.to_numpy(np.float64, na_value=np.nan))
        if kinds == {"M"}:
            return pd.util.hash_array(pd.DatetimeIndex(values).as_unit("us").asi8)
        if values.dtype.kind == "f":
            values = values.map(level_text, na_action="ignore")
        return pd.util.hash_array(values.astype(TEXT).to_numpy(object, na_value=""))

    return hashed(old), hashed(new)


def _hashed(numbers: np.ndarray) -> np.ndarray:
    """Return a hash for each number. A spreadsheet drops a fraction's last digits, so this does."""
    with np.errstate(over="ignore"):
        rounded = np.where(numbers == np.rint(numbers), numbers, numbers.astype(np.float32))
    return pd.util.hash_array(np.where(np.isnan(rounded), np.nan, rounded + 0.0))


def _mixed(keys: np.ndarray, more: np.ndarray) -> np.ndarray:
    return keys * np.uint64(0x9E3779B97F4A7C15) + more
