"""What the evaluation of a model tells the user."""

from dtree_core.data.phrases import counted, share_text
from dtree_core.data.reading.wording import listed
from dtree_core.models.wording import number_text
from dtree_core.notes import Note, Severity, note
from dtree_core.selection.study import Problem
from dtree_core.selection.target import Target


@note(Severity.WARNING)
def unknown_classes_not_scored(*, n_rows: int) -> str:
    return f"Not scored, for having a class that the model lacks: {counted(n_rows, 'row')}."


@note(Severity.WARNING)
def scored_without_weights(*, reason: str) -> str:
    return f"The model was trained with weights, but these scores count every row alike. {reason}"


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
def weightless_rows_dropped(*, n_rows: int) -> str:
    return f"Dropped for having a weight of 0: {counted(n_rows, 'row')}."


@note(Severity.INFO)
def class_of_interest(*, name: str) -> str:
    return f"The class of interest is “{name}”."


@note(Severity.WARNING)
def footer_not_predicted(*, n_rows: int, text: str) -> str:
    return (
        f"Taken for totals or remarks, and so not predicted: {counted(n_rows, 'row')} under the "
        f"table, starting with {listed([text])}."
    )


@note(Severity.WARNING)
def repeated_id(*, column: str, n_ids: int, n_rows: int) -> str:
    return (
        f"{column} looks like an id that repeats: {n_ids:,} values in {n_rows:,} rows. If it is, "
        "a model can be tested on cases that it has already seen, which flatters its scores."
    )


@note(Severity.WARNING)
def copied_rows(*, n_copies: int, n_rows: int) -> str:
    return (
        f"{n_copies:,} of the {n_rows:,} rows are duplicates of another row. If they are the same "
        "cases, a model can be tested on rows that it learnt from, which flatters its scores."
    )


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


@note(Severity.INFO)
def gain_is_partly_chance(
    *, column: str, n_levels: int, has_blanks: bool, gain: float, used: str, used_gain: float
) -> str:
    levels = f"{n_levels:,} categories and its blanks" if has_blanks else f"{n_levels:,} categories"
    return (
        f"{column} has a larger gain than {used}, but some grouping of its {levels} would gain "
        f"by chance alone: adjusted for that, it gains {number_text(gain, 4)}, against "
        f"{number_text(used_gain, 4)} for {used}."
    )


@note(Severity.INFO)
def small_levels_stay_together(*, column: str) -> str:
    return (
        f"The tree's split on {column} gains less than the best grouping, because it keeps the "
        "categories with few rows together: sorting them would mostly fit chance."
    )


@note(Severity.INFO)
def one_answer_but_ranks(*, answer: str, rare: str, low: float, high: float) -> str:
    return (
        f"Every leaf answers {answer}, but they differ in the probability of {rare}, which runs "
        f"from {share_text(low, 1)} to {share_text(high, 1)}."
    )


def target_notes(target: Target) -> list[Note]:
    """Which class matters, and how the rows count."""
    said = [] if target.positive is None else [class_of_interest(name=target.positive)]
    if target.weight is not None:
        meaning = weights_are_counts if target.has_counts else weights_are_scaled
        said.append(meaning(column=target.weight))
    if target.n_weightless:
        said.append(weightless_rows_dropped(n_rows=target.n_weightless))
    return said


def division_notes(problem: Problem) -> list[Note]:
    """How the roles divide the rows."""
    said = [copies_stay_together()] if problem.copies_together and not problem.time else []
    if problem.group is not None:
        said = [groups_stay_together(column=problem.group)]
    if problem.time is not None:
        later = tested_on_later_rows if problem.group is None else tested_on_later_groups
        said.append(later(column=problem.time))
    return said
