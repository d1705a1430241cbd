"""Word the notes on what is wrong with a table or a fit."""

from dtree_core.text.notes import Severity, note
from dtree_core.text.phrases import share_text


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
def one_answer_but_ranks(*, answer: str, rare: str, low: float, high: float) -> str:
    return (
        f"Every leaf answers {answer}, but they differ in the probability of {rare}, which runs "
        f"from {share_text(low, 1)} to {share_text(high, 1)}."
    )
