"""Warn of what in a table would flatter any model: a repeated id, duplicate rows or a leak."""

from typing import NamedTuple

from dtree_core.checks import repeated_rows, weaknesses
from dtree_core.lazy import cached_on_first_argument
from dtree_core.model_selection.experiment import Experiment
from dtree_core.model_selection.scores import SCORES, score_for
from dtree_core.model_selection.wording import in_sentence, score_text
from dtree_core.text.notes import Note, Severity, note

MOST_LEAKS = 3


class TableWarnings(NamedTuple):
    repeats: Note | None
    #: None beside a repeated id, whose remedy would settle both.
    copies: Note | None
    leaks: list[Note]

    @property
    def notes(self) -> list[Note]:
        return [each for each in (self.repeats, self.copies, *self.leaks) if each]


@cached_on_first_argument
def table_warnings(experiment: Experiment) -> TableWarnings:
    frame, score = experiment.frame, score_for(experiment.task).key
    repeats = None if frame is None else repeated_rows.repeated_id(frame, experiment)
    leaks = [
        column_may_leak(column=leak.column, value=leak.score, score=score)
        for leak in weaknesses.leaks(experiment)[:MOST_LEAKS]
    ]
    return TableWarnings(
        repeats, None if repeats else repeated_rows.duplicate_rows(experiment), leaks
    )


@note(Severity.WARNING)
def column_may_leak(*, column: str, value: float, score: str) -> str:
    return (
        f"{column} alone predicts the target almost perfectly ({in_sentence(SCORES[score].label)} "
        f"{score_text(value, SCORES[score])} on held-out rows). If it is known only "
        "afterwards, it is a leak."
    )
