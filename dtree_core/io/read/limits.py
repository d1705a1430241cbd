"""How large a table may be. A host changes a limit through its environment variable."""

import os
from dataclasses import dataclass, replace

from dtree_core.errors import DataError


@dataclass(frozen=True)
class Limit:
    variable: str
    default: int
    unit: str
    remedy: str

    @property
    def value(self) -> int:
        return int(os.environ.get(self.variable, self.default))

    def check(self, amount: float, subject: str = "The file") -> None:
        if amount > self.value:
            raise DataError(
                f"{subject} is over the limit of {self.value:,} {self.unit}. {self.remedy}"
            )


MEGABYTE = 2**20

SIZE = Limit("DTREE_MAX_MB", 200, "MB", "Keep a sample of its rows, or fewer columns.")
ROWS = Limit("DTREE_MAX_ROWS", 5_000_000, "rows", "Keep a sample of its rows.")
COLUMNS = Limit("DTREE_MAX_COLUMNS", 2_000, "columns", "Keep only the columns that you need.")
UNPACKED = Limit("DTREE_MAX_UNPACKED_MB", 300, "MB once unpacked", SIZE.remedy)
CELLS = Limit("DTREE_MAX_CELLS", 100_000_000, "cells", SIZE.remedy)
#: The dashboard's only. An estimator takes any number.
CLASSES = Limit("DTREE_MAX_CLASSES", 200, "classes", "Choose regression, or another target.")
#: What one model on the Compare page may take for its classes.
COMPARE = Limit("DTREE_MAX_COMPARE_MB", 250, "MB", "Use fewer rows or classes.")

#: The bytes that a cell takes once unpacked: a stored number, and any cell of a sheet's range.
NUMBER_BYTES, SHEET_CELL_BYTES = 8, 60


def check_shape(n_rows: int, n_columns: int) -> None:
    ROWS.check(n_rows)
    COLUMNS.check(n_columns)
    CELLS.check(n_rows * n_columns)


def check_sheet(n_cells: int, subject: str) -> None:
    """Refuse a range that is too large. Its empty cells take as much memory as the others."""
    remedy = "Delete any stray cell far from the table, or save the sheet as CSV."
    replace(CELLS, remedy=remedy).check(n_cells, subject)
    replace(UNPACKED, remedy=remedy).check(n_cells * SHEET_CELL_BYTES / MEGABYTE, subject)
