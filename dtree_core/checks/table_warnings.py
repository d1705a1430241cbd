"""Warn of what in a table would flatter any model: repeated rows, untested drift or a leak."""

from typing import NamedTuple

from dtree_core.checks import notes, repeated_rows, weaknesses
from dtree_core.lazy import cached_on_first_argument
from dtree_core.model_selection.event_times import event_times
from dtree_core.model_selection.experiment import Experiment, counted_rows
from dtree_core.model_selection.roles import FEWEST_TIMES
from dtree_core.model_selection.safeguards import target_changes
from dtree_core.model_selection.scores import SCORES, score_for
from dtree_core.model_selection.wording import in_sentence, score_text
from dtree_core.text.notes import Note, Severity, note

MOST_LEAKS = 3


class TableWarnings(NamedTuple):
    repeats: Note | None
    #: None beside a repeated id, whose remedy would settle both.
    copies: Note | None
    drift: Note | None
    leaks: list[Note]

    @property
    def notes(self) -> list[Note]:
        return [each for each in (self.repeats, self.copies, self.drift, *self.leaks) if each]


@cached_on_first_argument
def table_warnings(experiment: Experiment) -> TableWarnings:
    frame, score = experiment.frame, score_for(experiment.task).key
    repeats = None if frame is None else repeated_rows.repeated_id(frame, experiment)
    leaks = [
        column_may_leak(column=leak.column, value=leak.score, score=score)
        for leak in weaknesses.leaks(experiment)[:MOST_LEAKS]
    ]
    copies = None if repeats else repeated_rows.duplicate_rows(experiment)
    return TableWarnings(repeats, copies, _untested_drift(experiment), leaks)


def _untested_drift(experiment: Experiment) -> Note | None:
    """Return a warning if the target changes with a time that has too few values for the role."""
    frame, problem = experiment.frame, experiment.problem
    if frame is None or problem.time is not None:
        return None
    for time in event_times(frame, problem.features):
        if frame[time.column].nunique() < FEWEST_TIMES:
            known = frame.iloc[counted_rows(frame, problem)[0]]
            if target_changes(known, problem, time):
                return notes.too_few_times_to_test(column=time.column)
    return None


@note(Severity.WARNING)
def column_may_leak(*, column: str, value: float, score: str) -> str:
    return (
        f"{column} alone predicts the target almost perfectly ({in_sentence(SCORES[score].label)} "
        f"{score_text(value, SCORES[score])} on held-out rows). If it is known only "
        "afterwards, it is a leak."
    )
