"""What the user is told of the safeguards that a table got unasked."""

from dtree_core.text.notes import Severity, note


@note(Severity.INFO)
def id_became_group(*, column: str) -> str:
    return f"{column} repeats, so each one's rows stay together and a model is scored on new ones."


@note(Severity.INFO)
def number_became_group(*, column: str) -> str:
    return (
        f"Subjects seem to repeat, so rows with the same {column} stay together, and {column} is "
        "not learnt from."
    )


@note(Severity.INFO)
def duplicates_kept_together() -> str:
    return "Duplicate rows stay together, so a model is not scored on copies of what it learnt."


@note(Severity.INFO)
def date_became_time(*, column: str) -> str:
    return f"The target changes with {column}, so a model is scored on later rows."


@note(Severity.INFO)
def date_left_out(*, column: str) -> str:
    return (
        f"{column} is left out: a split on it would flatter, and no groups come later to test it."
    )


@note(Severity.INFO)
def column_became_counts(*, column: str, n_rows: int, bundled: bool) -> str:
    bundles = " They go in bundles, which other pages count as rows." * bundled
    return f"Each row stands for as many as its {column} says: {n_rows:,} in all.{bundles}"
