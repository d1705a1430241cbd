"""Word the notes on scoring a file."""

from typing import Any

import pandas as pd

from dtree_core.schema import level_text
from dtree_core.text.lists import listed, sample_of
from dtree_core.text.notes import Severity, note
from dtree_core.text.phrases import counted


def about_cells(cells: pd.Series) -> dict[str, Any]:
    """Return a note's values for some cells of one column."""
    texts = list(map(level_text, cells.unique()))
    return {"column": str(cells.name), "n_rows": len(cells), **sample_of(texts)}


@note(Severity.WARNING)
def unknown_classes_not_scored(
    *, column: str, n_rows: int, examples: tuple[str, ...], n_values: int
) -> str:
    return (
        f"Left out of the scores: {counted(n_rows, 'row')} with {listed(examples, total=n_values)} "
        f"under {column}. The model learnt from no such outcome."
    )


@note(Severity.WARNING)
def new_categories_in_formula(
    *, column: str, n_rows: int, examples: tuple[str, ...], n_values: int
) -> str:
    return (
        f"New under {column}: {listed(examples, total=n_values)}, in {counted(n_rows, 'row')}. A "
        "formula that the model uses takes each for a category that it does not name."
    )


@note(Severity.WARNING)
def used_column_is_blank(*, column: str) -> str:
    return f"The model uses {column}, which is blank in every row, so its answers may be far off."


@note(Severity.WARNING)
def scored_without_weights(*, reason: str) -> str:
    return f"The model was trained with weights, but these scores count every row alike. {reason}"


@note(Severity.WARNING)
def rows_outside_filter(*, n_rows: int, column: str) -> str:
    return (
        f"Outside the filter that chose the rows to learn from: {counted(n_rows, 'row')}. No "
        f"score counts such a row, and the scored file marks it “no” under “{column}”."
    )


@note(Severity.WARNING)
def scored_without_filter(*, lacking: tuple[str, ...]) -> str:
    return (
        f"The model learnt only from rows that meet a filter, but the file lacks "
        f"{listed(lacking)}, so these scores count every row."
    )


@note(Severity.WARNING)
def footer_not_predicted(*, n_rows: int, text: str) -> str:
    return (
        f"Taken for totals or remarks, and so not predicted: {counted(n_rows, 'row')} under the "
        f"table, starting with {listed([text])}."
    )


@note(Severity.INFO)
def rows_to_act_on(*, name: str, n_open: int, n_known: int) -> str:
    known = f", and leaves out the {n_known:,} whose outcome is known" if n_known else ""
    return f"The list ranks the {counted(n_open, 'open row')} of {name}{known}."


@note(Severity.WARNING)
def no_open_rows(*, name: str, target: str) -> str:
    return (
        f"Every row of {name} already has its {target}, so none is left to act on. If those "
        "outcomes are not final, blank them or remove their column."
    )


@note(Severity.WARNING)
def filtered_rows_are_open(
    *, n_rows: int, column: str, examples: tuple[str, ...], n_values: int
) -> str:
    return (
        f"The list includes {counted(n_rows, 'row')} with {listed(examples, total=n_values)} under "
        f"{column}. The model learnt from no such row, and takes its outcome as still to come."
    )


@note(Severity.INFO)
def filtered_rows_are_known(
    *, n_rows: int, column: str, examples: tuple[str, ...], n_values: int
) -> str:
    return (
        f"Among those left out: {counted(n_rows, 'row')} with {listed(examples, total=n_values)} "
        f"under {column}, which a filter sets aside. If such a value means that the outcome is "
        "still to come, blank it."
    )


@note(Severity.INFO)
def open_rows_superseded(*, n_rows: int) -> str:
    return f"It leaves out {counted(n_rows, 'earlier row')} that an added file gives again."


@note(Severity.WARNING)
def open_rows_outside_filter(*, n_rows: int, column: str) -> str:
    return (
        f"{counted(n_rows, 'row to act on is', 'rows to act on are')} outside the filter that the "
        f"model learnt in. The list has “no” under “{column}”."
    )


@note(Severity.WARNING)
def open_rows_count_once(*, weight: str) -> str:
    return f"Not every open row has a usable {weight}, so each counts once."


@note(Severity.WARNING)
def rows_lack_exposure(*, n_rows: int, column: str) -> str:
    return (
        f"Left out of the scores: {counted(n_rows, 'row')} with no {column} above 0, or with a "
        "count below 0. Every row still gets its rate."
    )
