"""What the profile of a column, and the encoding of new rows, tell the user."""

from dtree_core.text.notes import Severity, note
from dtree_core.text.phrases import counted, joined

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
def column_is_unread_numbers() -> str:
    return "Holds numbers that were read as categories, so nearly every row has its own."


@note(Severity.INFO)
def column_is_unread_dates() -> str:
    return "Holds dates that were read as categories, so nearly every row has its own."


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


def _treated_as_blank(column: str, n_rows: int, examples: tuple[str, ...], fault: str) -> str:
    rows, shown = counted(n_rows, "row holds", "rows hold"), ", ".join(map(repr, examples))
    return f"In {column!r}, {rows} a value that {fault} ({shown}): treated as blank."


@note(Severity.WARNING)
def unreadable_numbers(*, column: str, n_rows: int, examples: tuple[str, ...]) -> str:
    return _treated_as_blank(column, n_rows, examples, "is not a number")


@note(Severity.WARNING)
def unreadable_dates(*, column: str, n_rows: int, examples: tuple[str, ...]) -> str:
    return _treated_as_blank(column, n_rows, examples, "is not a date")


@note(Severity.WARNING)
def unreadable_times(*, column: str, n_rows: int, examples: tuple[str, ...]) -> str:
    return _treated_as_blank(column, n_rows, examples, "is not a time of day")


@note(Severity.WARNING)
def unseen_categories(*, column: str, n_rows: int, examples: tuple[str, ...]) -> str:
    return _treated_as_blank(column, n_rows, examples, "the model has never seen")


# Text that can be read in two ways


@note(Severity.WARNING)
def comma_taken_for_thousands(*, column: str, example: str) -> str:
    return (
        f"In {column!r}, the comma in {example!r} was taken to separate thousands. "
        "If it is a decimal comma, write a point instead."
    )


@note(Severity.WARNING)
def point_taken_for_thousands(*, column: str, example: str) -> str:
    return (
        f"In {column!r}, the point in {example!r} was taken to separate thousands, since the model "
        "learnt from decimal commas. If it is a decimal point, pass numbers instead of text."
    )


@note(Severity.WARNING)
def month_taken_to_be_first(*, column: str, example: str) -> str:
    return (
        f"In {column!r}, {example!r} was read with the month first. "
        "If the day is first, write the dates as year-month-day."
    )


@note(Severity.WARNING)
def decimal_comma_lost(*, old: str, new: str) -> str:
    return (
        f"{old!r} was read with a decimal comma, and is no longer in the table. If it was renamed "
        f"to {new!r} or another name, the model will read that column's text with a decimal "
        "point. Rename it in the file instead, or predict from numbers."
    )


# Weights and classes that a program passes


@note(Severity.WARNING)
def weights_count_as_rows(*, total: float, n_rows: int) -> str:
    return (
        f"This algorithm counts weights as rows, and those of these {n_rows:,} rows total "
        f"{total:g}, so the model may be too small. Divide the weights by their mean."
    )


@note(Severity.WARNING)
def numbers_in_text_array(*, column: str) -> str:
    return (
        f"{column!r} holds numbers, but the array holds everything as text, so each is taken for "
        "a category. Pass a DataFrame, or an array with dtype=object."
    )


@note(Severity.WARNING)
def text_among_numbers(*, column: str, example: str) -> str:
    return (
        f"{column!r} mixes numbers with text such as {example!r}, so each number is taken for a "
        "category. Replace the text with a blank, or convert the whole column to text."
    )


@note(Severity.WARNING)
def mostly_distinct_classes(*, n_classes: int, n_rows: int) -> str:
    return (
        f"The target has {n_classes:,} classes in {n_rows:,} rows. If it is a quantity, use a "
        "regressor."
    )


@note(Severity.WARNING)
def no_known_class(*, example: object, classes: tuple[object, ...]) -> str:
    return f"No value of y, such as {example!r}, is among the model's classes {list(classes)}."


@note(Severity.WARNING)
def column_may_be_weights(*, column: str) -> str:
    return f"{column} looks like a survey's weights. If it is, a tree should not split on it."


@note(Severity.WARNING)
def likely_missing_codes(*, codes: tuple[str, ...], columns: tuple[str, ...]) -> str:
    return (
        f"{joined(codes, 'and', most=4)} in {joined(columns, 'and', most=4)} may stand for a "
        "blank, but is read as a number."
    )


@note(Severity.WARNING)
def read_unlike_training(*, column: str) -> str:
    return (
        f"{column!r} was not read as the model's own table was, so its values may mean something "
        "else. Read the file with read_table(path, like=model)."
    )


@note(Severity.WARNING)
def zones_taken_to_utc(*, column: str) -> str:
    return (
        f"The model has no time zone for {column!r}, so times with one were converted to UTC. "
        "If it learnt from local times, give them without their zone."
    )


@note(Severity.WARNING)
def fractions_for_percentages(*, column: str) -> str:
    return (
        f"The model learnt {column!r} as percentages, and no value here is above 1. If 0.06 stands "
        "for 6%, write it as 6 or as 6%."
    )
