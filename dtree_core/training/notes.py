"""What the user is told of how the rows are weighted and divided."""

from dtree_core.model_selection.experiment import Problem
from dtree_core.model_selection.target import Target
from dtree_core.text.notes import Note, Severity, note
from dtree_core.text.phrases import counted


@note(Severity.INFO)
def weights_are_counts(*, column: str) -> str:
    return (
        f"Every rate and score is weighted by {column}. Its values are taken as counts, so "
        "significance tests treat a weight of 3 as three rows."
    )


@note(Severity.INFO)
def weights_are_scaled(*, column: str) -> str:
    return (
        f"Every rate and score is weighted by {column}. Its values are not taken as counts, so "
        "they are scaled to average 1 for growing and for significance tests."
    )


@note(Severity.INFO)
def target_is_a_rate(*, column: str, n_dropped: int) -> str:
    text = f"Answers are rates per unit of {column}, and every score is weighted by it."
    dropped = f" Dropped for having an exposure of 0: {counted(n_dropped, 'row')}."
    return text + dropped * bool(n_dropped)


@note(Severity.INFO)
def weightless_rows_dropped(*, n_rows: int) -> str:
    return f"Dropped for having a weight of 0: {counted(n_rows, 'row')}."


@note(Severity.INFO)
def class_of_interest(*, name: str) -> str:
    return f"The class of interest is “{name}”."


@note(Severity.INFO)
def groups_stay_together(*, column: str) -> str:
    return f"Rows with the same {column} stay together in the test set and in each fold."


@note(Severity.INFO)
def copies_stay_together() -> str:
    return "Duplicate rows stay together in the test set and in each fold."


@note(Severity.INFO)
def tested_on_later_rows(*, column: str) -> str:
    return f"Every score but the training one comes from rows with a later {column}."


@note(Severity.INFO)
def tested_on_later_groups(*, column: str) -> str:
    return f"Every score but the training one comes from groups whose first {column} is later."


def target_notes(target: Target) -> list[Note]:
    """Return notes on which class matters, and how the rows count."""
    said = [] if target.positive is None else [class_of_interest(name=target.positive)]
    if target.weight is not None:
        meaning = weights_are_counts if target.has_counts else weights_are_scaled
        said.append(meaning(column=target.weight))
    if target.exposure is not None:
        said.append(target_is_a_rate(column=target.exposure, n_dropped=target.n_weightless))
    elif target.n_weightless:
        said.append(weightless_rows_dropped(n_rows=target.n_weightless))
    return said


def division_notes(problem: Problem) -> list[Note]:
    """Return notes on how the roles divide the rows."""
    said = [copies_stay_together()] if problem.keeps_copies_together else []
    if problem.group is not None:
        said = [groups_stay_together(column=problem.group)]
    if problem.time is not None:
        later = tested_on_later_rows if problem.group is None else tested_on_later_groups
        said.append(later(column=problem.time))
    return said
