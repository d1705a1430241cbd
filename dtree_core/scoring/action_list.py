"""Rank the rows whose outcome is open, and mark those to act on."""

from copy import copy
from dataclasses import dataclass

import numpy as np
import pandas as pd

from dtree_core.data.dataset import Dataset
from dtree_core.decisions.segments import Segments
from dtree_core.errors import DataError
from dtree_core.lazy import cached_property
from dtree_core.models.decision import positive_code
from dtree_core.models.model import Model
from dtree_core.scoring.batch import MEETS_FILTER, segment_column
from dtree_core.scoring.notes import open_rows_outside_filter
from dtree_core.scoring.open_rows import OpenRows
from dtree_core.scoring.reasons import reasons
from dtree_core.text.notes import Note

#: Of the draw among rows that the model cannot tell apart. A project and its saved model share it.
SEED = 0


@dataclass(frozen=True, eq=False)
class Ranking:
    """Open rows, best first. No budget or cost changes it. Arrays are in the rows' own order."""

    rows: OpenRows
    segments: Segments
    outputs: np.ndarray
    #: Ranks from 0. A row that is shared among leaves has that of its largest share.
    segment_of: np.ndarray
    #: Positions among the open rows, the best first.
    order: np.ndarray

    @classmethod
    def of(cls, rows: OpenRows, segments: Segments) -> "Ranking":
        outputs = segments.model.outputs(rows.columns)
        ranks = segments.arrivals(rows.columns).largest().leaves
        draw = np.random.default_rng(SEED).random(len(rows))
        order = np.lexsort((draw, ranks, -segments.sign * outputs[:, segments.positive or 0]))
        return cls(rows, segments, outputs, ranks, order)

    @classmethod
    def by_saved_model(
        cls, rows: OpenRows, model: Model, *, lowest_first: bool = False
    ) -> "Ranking":
        """Return the ranking by a model with no training rows. These rows set any bands."""
        try:
            positive = positive_code(model) if model.schema.classes else None
        except DataError as error:
            raise DataError(
                "This saved model has no class of interest to rank by. Use its project instead."
            ) from error
        sign = -1 if lowest_first and positive is None else 1
        data = Dataset(model.schema, rows.columns, np.zeros(len(rows)), rows.sizes)
        return cls.of(rows, Segments.of(model, positive, data, sign))

    def with_segments(self, segments: Segments) -> "Ranking":
        """Return this ranking for the same segments under other names. No row is ranked again."""
        renamed = copy(self)
        vars(renamed).update(segments=segments)
        return renamed

    @property
    def estimates(self) -> np.ndarray:
        return self.outputs[:, self.segments.positive or 0]

    @cached_property
    def reasons(self) -> pd.Categorical:
        return reasons(self.segments, self.rows.columns)

    def list_for_share(self, share: float) -> "ActionList":
        """Return the list that acts on the best rows, up to this share of them or their counts."""
        sizes, acted = self.rows.sizes, np.zeros(len(self.rows), bool)
        acted[self.order] = np.cumsum(sizes[self.order]) <= share * sizes.sum() * (1 + 1e-12)
        return ActionList(self, self.order, acted & (share > 0))

    def list_for_answers(self, answers: np.ndarray) -> "ActionList":
        """Return the list that acts on the rows whose answer is the class of interest."""
        acted = answers == self.segments.positive
        order = self.order[np.argsort(~acted[self.order], kind="stable")]
        return ActionList(self, order, acted, answers)


@dataclass(frozen=True, eq=False)
class ActionList:
    ranking: Ranking
    #: Positions among the open rows. Those to act on come first.
    order: np.ndarray
    acted: np.ndarray
    #: Class codes under a plan's costs, or None for a budget.
    answers: np.ndarray | None = None

    @property
    def rows(self) -> OpenRows:
        return self.ranking.rows

    @property
    def has_answers(self) -> bool:
        """Return whether a row's answer says more than whether it is acted on."""
        return self.answers is not None and self.ranking.outputs.shape[1] > 2

    @property
    def notes(self) -> list[Note]:
        """Return the notes on its rows, and a warning if any to act on is outside the filter."""
        said, meets = self.rows.notes, self.rows.meets_filter
        if meets is None or not (n_rows := int(np.sum(self.acted & ~meets))):
            return said
        return [*said, open_rows_outside_filter(n_rows=n_rows, column=MEETS_FILTER)]

    @cached_property
    def counts(self) -> tuple[np.ndarray, np.ndarray]:
        """Return each segment's open rows, and how many of those are to be acted on."""
        ranks, n = self.ranking.segment_of, len(self.ranking.segments)
        return np.bincount(ranks, minlength=n), np.bincount(ranks[self.acted], minlength=n)

    def table(self) -> pd.DataFrame:
        """Return what the list says of each row, best first, indexed by position in the file."""
        ranking, segments = self.ranking, self.ranking.segments
        names = segments.model.schema.class_names
        columns = {"act": _yes_or_no(self.acted)}
        if self.has_answers:
            columns["answer"] = pd.Categorical.from_codes(self.answers, names)
        if self.rows.meets_filter is not None:
            columns[MEETS_FILTER] = _yes_or_no(self.rows.meets_filter)
        columns |= {
            "segment": segment_column(segments.labels, ranking.segment_of),
            segments.estimate_name: ranking.estimates,
            "reason": ranking.reasons,
        }
        table = pd.DataFrame(columns, self.rows.positions).take(self.order)
        table.insert(0, "rank", np.arange(1, len(table) + 1))
        return table


def _yes_or_no(mask: np.ndarray) -> pd.Categorical:
    return pd.Categorical.from_codes(mask.astype(np.int8), ["no", "yes"])
