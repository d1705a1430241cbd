"""The reader's warnings, each with a button if a change of options answers it."""

from dtree_core.io.read import Table
from dtree_core.io.read.notes import very_few_rows
from dtree_core.text.notes import warnings_among
from dtree_ui.upload.changes import apply_remedy
from dtree_ui.widgets.reading_warnings import show_reading_warnings

#: A short message can split as evenly as a table of this many rows.
_VERY_FEW_ROWS = 3


def show_warnings(table: Table) -> None:
    warnings = warnings_among(table.reading_notes)
    if len(table.frame) <= _VERY_FEW_ROWS:
        warnings.append(very_few_rows(n_rows=len(table.frame)))
    show_reading_warnings(warnings, "upload", apply_remedy)
