"""How a download differs from the file that was given."""

from dtree_core.text.lists import listed
from dtree_core.text.notes import Severity, note
from dtree_core.text.phrases import counted


@note(Severity.INFO)
def formulas_guarded(*, n_cells: int) -> str:
    return (
        "The download puts an apostrophe before text that a spreadsheet would run as a formula: "
        f"{counted(n_cells, 'cell')}."
    )


@note(Severity.INFO)
def written_in_utf8(*, encoding: str) -> str:
    return f"The download is in UTF-8, because {encoding} cannot hold the text that is added."


@note(Severity.INFO)
def written_as_csv() -> str:
    return "This format is read but not written, so the download is a CSV file of the same values."


@note(Severity.INFO)
def labels_written_as_csv() -> str:
    return (
        "This format is read but not written, so the download is a CSV file. It has labels in "
        "place of the codes of categories. Stata's and SAS's missing values, such as .a, are empty."
    )


@note(Severity.INFO)
def written_as_xlsx() -> str:
    return (
        "The download is an .xlsx workbook with the values of every sheet, but without their "
        "formulas or most of their formats."
    )


@note(Severity.INFO)
def formulas_become_values() -> str:
    return "The download is a new workbook with only these rows. Formulas become their values."


@note(Severity.INFO)
def hidden_columns_left_out(*, n_columns: int) -> str:
    return f"The download leaves out {counted(n_columns, 'column')} that the sheet hides."


@note(Severity.INFO)
def written_unpacked() -> str:
    return "The download is the table's own file, without the archive round it."


@note(Severity.INFO)
def added_without_names(*, names: tuple[str, ...]) -> str:
    return f"The file has no row of names. The download adds, in order, {listed(names, 12)}."


@note(Severity.WARNING)
def added_outside_tables(*, tables: tuple[str, ...]) -> str:
    return (
        f"The added columns lie outside {listed(tables, 4)} in the sheet. Sorting a Table would "
        "part its rows from their added values, so first resize it over them."
    )


@note(Severity.WARNING)
def added_under_other_names(*, taken: tuple[str, ...], names: tuple[str, ...]) -> str:
    return (
        f"The file already has {listed(taken, 12)}, so the new values are under "
        f"{listed(names, 12)}. The file's own are unchanged."
    )
