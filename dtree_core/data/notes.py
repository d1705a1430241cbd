"""What the profile of a column, and the encoding of new rows, tell the user."""

from dtree_core.notes import Severity, note

# A column's profile. Each fits a table's cell, whether or not the column is then used.


@note(Severity.INFO)
def column_is_blank() -> str:
    return "Every row is blank."


@note(Severity.INFO)
def column_is_constant() -> str:
    return "Every row has the same value."


@note(Severity.INFO)
def column_is_free_text() -> str:
    return "Looks like free text: nearly every row has its own value."


@note(Severity.INFO)
def column_is_identifier() -> str:
    return "Looks like an identifier: nearly every row has its own value."


@note(Severity.INFO)
def column_is_named_as_identifier() -> str:
    return "Looks like an identifier, from its name."


@note(Severity.INFO)
def column_is_row_numbers() -> str:
    return "Looks like row numbers: it counts up by one."


@note(Severity.WARNING)
def column_may_be_identifier() -> str:
    return "May be an identifier: nearly all its numbers differ."


# Values that a model cannot place


@note(Severity.WARNING)
def unreadable_numbers(*, column: str, n_rows: int, examples: tuple[str, ...]) -> str:
    shown = ", ".join(map(repr, examples))
    if n_rows == 1:
        return (
            f"In {column!r}, 1 row holds a value that is not a number ({shown}): treated as blank."
        )
    return (
        f"In {column!r}, {n_rows:,} rows hold a value that is not a number "
        f"({shown}): treated as blank."
    )


@note(Severity.WARNING)
def unreadable_dates(*, column: str, n_rows: int, examples: tuple[str, ...]) -> str:
    shown = ", ".join(map(repr, examples))
    if n_rows == 1:
        return f"In {column!r}, 1 row holds a value that is not a date ({shown}): treated as blank."
    return (
        f"In {column!r}, {n_rows:,} rows hold a value that is not a date "
        f"({shown}): treated as blank."
    )


@note(Severity.WARNING)
def unseen_categories(*, column: str, n_rows: int, examples: tuple[str, ...]) -> str:
    shown = ", ".join(map(repr, examples))
    if n_rows == 1:
        return (
            f"In {column!r}, 1 row holds a value that the model has never seen "
            f"({shown}): treated as blank."
        )
    return (
        f"In {column!r}, {n_rows:,} rows hold a value that the model has never seen "
        f"({shown}): treated as blank."
    )
