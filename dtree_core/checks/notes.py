"""Word the notes on what is wrong with a table or a fit."""

from dtree_core.text.notes import Severity, note
from dtree_core.text.phrases import joined, share_text


@note(Severity.WARNING)
def repeated_id(*, column: str, n_ids: int, n_rows: int) -> str:
    return (
        f"{column} looks like an id that repeats: {n_ids:,} values in {n_rows:,} rows. If it is, "
        "a model can be tested on cases that it has already seen, which flatters its scores."
    )


@note(Severity.WARNING)
def repeated_subjects(*, columns: tuple[str, ...], column: str | None) -> str:
    remedy = f"Make {column} the group." if column else "Add a column of their ids."
    return (
        f"Rows with the same {joined(columns, 'and')} look like one subject's. If they are, a "
        f"model can be tested on subjects that it has seen, which flatters its scores. {remedy}"
    )


@note(Severity.WARNING)
def too_few_times_to_test(*, column: str) -> str:
    return (
        f"The target changes with {column}, which has too few values to test a model on later "
        "rows. If it is when each row happened, later rows may score much worse."
    )


@note(Severity.WARNING)
def copied_rows(*, n_copies: int, n_rows: int) -> str:
    return (
        f"{n_copies:,} of the {n_rows:,} rows are duplicates of another row. If they are the same "
        "cases, a model can be tested on rows that it learnt from, which flatters its scores."
    )


@note(Severity.INFO)
def one_answer_but_ranks(*, answer: str, rare: str, low: float, high: float) -> str:
    return (
        f"Every leaf answers {answer}, but they differ in the probability of {rare}, which runs "
        f"from {share_text(low, 1)} to {share_text(high, 1)}."
    )
