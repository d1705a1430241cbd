"""Rows that belong together. Split between training and test, they flatter every score."""

import numpy as np
import pandas as pd

from dtree_core.checks import notes
from dtree_core.data.kinds import kind_of
from dtree_core.data.profile import is_named_as_id, is_whole, name_words
from dtree_core.model_selection.experiment import Experiment
from dtree_core.model_selection.roles import copy_codes
from dtree_core.schema import Kind
from dtree_core.text.notes import Note

#: A repeated id has at least this many values, and this many rows for each on average.
FEWEST_IDS, ROWS_PER_ID = 20, 1.5
#: Copies are worth a word from this share of the rows.
LEAST_COPIES = 0.02
_WHO = {
    *("patient", "subject", "participant", "respondent", "person", "customer", "client", "user"),
    *("household", "student", "member", "employee", "account", "sujet", "élève", "ménage"),
}
_IDS_EXAMINED = 500


def repeated_id(frame: pd.DataFrame, experiment: Experiment) -> Note | None:
    """Return a warning about an id column whose values repeat, or None.

    An id is a column that is named like one, or whose value fixes those of several other columns.
    """
    problem = experiment.problem
    if problem.group is not None:
        return None
    frame = pd.DataFrame(frame, copy=False)  # Without attrs, which each column would copy.
    found = []
    for name in (name for name in frame if name not in (problem.target, *problem.roles.values())):
        values = frame[name]
        if kind_of(values) is not Kind.NOMINAL and not is_whole(values.dropna()):
            continue
        codes, distinct = pd.factorize(values)
        if codes.min() < 0 or not FEWEST_IDS <= len(distinct) <= len(codes) / ROWS_PER_ID:
            continue
        words = name_words(name)
        is_named = is_named_as_id(name) or (
            words[0] in _WHO and set(words[1:]) <= {"no", "number", "code", "name"}
        )
        if is_named or _describes_one_thing(frame.drop(columns=name), codes):
            found.append((is_named, len(distinct), name))
    if not found:
        return None
    _, n_ids, name = max(found)
    return notes.repeated_id(column=name, n_ids=n_ids, n_rows=len(frame))


def _describes_one_thing(others: pd.DataFrame, codes: np.ndarray) -> bool:
    """Return whether two columns that differ between its values never differ within one.

    A column with as many values as this one may be only another name for it, so it does not count.
    """
    rows = np.flatnonzero(codes < _IDS_EXAMINED)[: 20 * _IDS_EXAMINED]
    ids, first, position = np.unique(codes[rows], return_index=True, return_inverse=True)
    n_fixed = 0
    for _, values in others.iloc[rows].items():
        own = pd.factorize(values, use_na_sentinel=False)[0]
        n_fixed += bool(np.all(own == own[first[position]]) and 0 < own.max() < len(ids) - 1)
    return n_fixed >= 2


def duplicate_rows(experiment: Experiment) -> Note | None:
    """Return a warning about rows that repeat another in every column, or None.

    There is none if they may be different cases that look alike.

    Such cases differ in their target now and then, or are as common once the columns are shuffled.
    """
    if experiment.train.groups is not None or experiment.train.times is not None:
        return None
    parts = [rows for rows in (experiment.train, experiment.test) if rows]
    columns, y = np.hstack([p.columns for p in parts]), np.hstack([p.y for p in parts])

    def n_repeats(*arrays: np.ndarray) -> int:
        return len(y) - 1 - int(copy_codes(arrays).max())

    n_copies = n_repeats(*columns, y)
    if n_copies < max(3, LEAST_COPIES * len(y)) or n_copies < 0.98 * n_repeats(*columns):
        return None
    if n_repeats(*np.random.default_rng(0).permuted(columns, axis=1)) > n_copies / 10:
        return None
    return notes.copied_rows(n_copies=n_copies, n_rows=len(y))
