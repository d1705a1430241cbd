"""Find the options with which a table reads as it did in the release that saved its project."""

from typing import Any

from dtree_core.io.read.values.date_forms import FIRST_YEAR
from dtree_core.project.tables import LoadedTable
from dtree_core.schema import PERCENT, Column, Kind, Schema

_SKIPPING_OPTIONS = {
    "subtotals_skipped": "skip_subtotals",
    "total_rows_skipped": "skip_subtotals",
    "remark_rows_skipped": "skip_remarks",
}


def earlier_options(loaded: LoadedTable, schema: Schema) -> dict[str, Any]:
    """Return the table's options, with each guess undone that releases before 0.3 did not make.

    `schema` is that of a model which the project stored.
    """
    options = dict(loaded.options)
    for note in loaded.table.reading_notes:
        if note.code in _SKIPPING_OPTIONS:
            options[_SKIPPING_OPTIONS[note.code]] = False
        elif note.code == "spellings_kept_apart":
            options["merge_spellings"] = True
        elif note.code in ("two_digit_years", "ambiguous_century"):
            years = dict.fromkeys(note.values["columns"], FIRST_YEAR)
            options["first_years"] = years | options.get("first_years", {})
    if loaded.table.sheets and any(map(_shows_percentages, loaded.preparation.raw.values())):
        options["scale_percentages"] = False
    if len(loaded.table.frame.select_dtypes("datetimetz").columns):
        options["keep_zones"] = False
    for column in schema.features:
        now = loaded.columns.get(column.name)
        if column.kind is Kind.NOMINAL and now and now.kind in (Kind.NUMERIC, Kind.DATE):
            options["kinds"] = {**options.get("kinds", {}), column.name: Kind.NOMINAL.value}
    return options


def _shows_percentages(column: Column) -> bool:
    return column.reading.is_percentage or any(level.endswith(PERCENT) for level in column.levels)
