"""Tell the rows whose outcome is still to come from those that a filter merely sets aside."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from dtree_core.data.prepare.expressions import Expression
from dtree_core.data.prepare.frames import PreparedRows
from dtree_core.data.prepare.preparation import Preparation
from dtree_core.data.unfinished import says_unfinished
from dtree_core.scoring.new_categories import new_categories


class OutcomeStates(NamedTuple):
    """Masks of a file's rows. The dicts have one for each column that the target is made from."""

    #: Those that fail a filter on that column.
    set_aside: dict[str, np.ndarray]
    #: Those that it shows to be unfinished, and that the model learnt from none like.
    pending: dict[str, np.ndarray]
    #: Those that fail a filter on other columns.
    is_outside: np.ndarray

    @property
    def is_pending(self) -> np.ndarray:
        return np.logical_or.reduce([np.zeros_like(self.is_outside), *self.pending.values()])


def outcome_states(frame: pd.DataFrame, preparation: Preparation, target: str) -> OutcomeStates:
    """Return what the filters and the outcome's own columns say of each raw row.

    `status <> 'Open'` sets aside loans that still run, and `status <> 'Withdrawn'` ones that are
    over. Only the word tells the two apart.
    """
    rows, outside = PreparedRows(frame, preparation), np.zeros(len(frame), bool)
    names = [name for name in preparation.inputs_of([target]) if name in frame]
    set_aside = {name: outside.copy() for name in names}
    for each in (part for whole in preparation.filters for part in _parts(whole)):
        if (met := rows.meets(each)) is not None:
            for mask in [set_aside[name] for name in names if name in each.inputs] or [outside]:
                mask |= ~met
    pending = {}
    for name in names:
        pending[name] = _newly_unfinished(frame[name], preparation, name, target)
        prepared = (each for each, first in preparation.first_names.items() if first == name)
        for values in (frame[name], *map(rows.column, prepared)) if set_aside[name].any() else ():
            codes, states = pd.factorize(values)
            is_unfinished = np.array([*map(says_unfinished, states), True])  # So is a blank.
            pending[name] |= set_aside[name] & is_unfinished[codes]
    return OutcomeStates(set_aside, pending, outside)


def _parts(condition: Expression) -> Iterator[Expression]:
    """Yield the conditions that AND joins."""
    if condition.operator == "and":
        for each in condition.arguments:
            yield from _parts(each)
    else:
        yield condition


def _newly_unfinished(
    values: pd.Series, preparation: Preparation, name: str, target: str
) -> np.ndarray:
    """Return where a cell shows that the outcome is still to come, as none did in training.

    That is a new category which says "unfinished", or a blank that `if` would turn into an answer.
    """
    column, made = preparation.raw[name], preparation.columns[target]
    new = new_categories(values, column, [made])
    found = values.isin(list(filter(says_unfinished, new))).to_numpy(copy=True)
    if not column.has_blanks and any(part.operator == "if" for part in made.walk()):
        found |= values.isna().to_numpy()
    return found
