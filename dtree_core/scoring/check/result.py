"""Hold what a check found, for the page, the command, the report and the workbook."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from dtree_core.decisions.plan import Plan
from dtree_core.decisions.segments import Segments
from dtree_core.errors import DataError
from dtree_core.io.read.values.spellings import spelling_key
from dtree_core.model_selection.scores import Score
from dtree_core.models.model import Model
from dtree_core.scoring.check import notes
from dtree_core.scoring.check.differences import ScoredRows
from dtree_core.scoring.check.segment_changes import rates_own_class
from dtree_core.scoring.check.shifts import Shift
from dtree_core.text.lists import listed
from dtree_core.text.notes import Note
from dtree_core.text.numbers import number_text
from dtree_core.text.phrases import share_text
from dtree_core.trust.groups import GroupComparison, compare_groups

Verdict = Literal["holds", "worse", "unknown"]


@dataclass(frozen=True, eq=False, kw_only=True)
class Check:
    file_name: str
    verdict: Verdict
    #: The one sentence that leads, and those that qualify it.
    headline: Note
    details: list[Note]
    row_warnings: list[Note]
    score: Score
    then: float | None
    now: float | None
    #: The 95% interval of `now - then`.
    interval: tuple[float, float] | None
    #: Every score by its key: `then`, `now`, and the `baseline` on the new rows.
    scores: pd.DataFrame
    #: The rows that were checked, and those left out as training rows and as test rows.
    n_rows: int
    n_learnt: int
    n_tested: int
    segments: Segments
    #: What `segment_changes` gives. It is empty if there is no row to check.
    segment_table: pd.DataFrame
    about_segments: list[Note]
    shifts: list[Shift]
    about_shifts: list[Note]
    #: Every column of the file, and those that the preparation makes.
    frame: pd.DataFrame
    #: The checked rows that have an outcome, and their positions in `frame`.
    scored: ScoredRows | None
    scored_rows: np.ndarray

    @property
    def warnings(self) -> list[Note]:
        """Return what casts doubt on the predictions or on the check, such as a changed unit."""
        units = [
            notes.unit_may_have_changed(column=shift.column, reason=str(shift.changes[0]))
            for shift in self.shifts
            if shift.has_other_unit
        ]
        return [*units, *self.row_warnings]

    @property
    def rate_name(self) -> str:
        """Return what a segment's rate is, for the middle of a sentence."""
        schema, positive = self.segments.model.schema, self.segments.positive
        if positive is None:
            return f"mean {schema.answer_name}"
        if rates_own_class(self.segments):
            return "rate of its answer"
        return f"rate of “{schema.class_names[positive]}”"

    def rate_text(self, rate: float) -> str:
        if np.isnan(rate):
            return "–"
        return number_text(rate) if self.segments.positive is None else share_text(rate)

    def notable_segments(self, most: int | None = None) -> pd.DataFrame:
        """Return the segments with their labels and rules: the broken, then the largest now."""
        table = self.segment_table.sort_values(["broken", "rows"], ascending=False, kind="stable")
        table = table.iloc[:most]
        rules = self.segments.rules(max(table["rank"], default=1), brief=most is not None)
        return table.assign(
            segment=[self.segments.labels[rank - 1] for rank in table["rank"]],
            rule=[rules[rank - 1] for rank in table["rank"]],
        )

    def with_names(self, model: Model) -> "Check":
        """Return the check of the same model under its present names. Nothing is checked again."""
        return replace(self, segments=replace(self.segments, model=model))

    def by_group(self, column: str, plan: Plan | None = None) -> GroupComparison | None:
        """Return the figures of each group of a column, or None if no new row has an outcome."""
        alike = (name for name in self.frame if spelling_key(name) == spelling_key(column))
        if (name := column if column in self.frame else next(alike, None)) is None:
            raise DataError(
                f"The file has no column {column[:80]!r}. It has {listed(list(self.frame), 8)}."
            )
        if self.scored is None:
            return None
        data, predictions, _ = self.scored
        values = self.frame[name].iloc[self.scored_rows]
        return compare_groups(
            values, data, predictions, self.score, positive=self.segments.positive, plan=plan
        )
