"""Keep what a download must know of a file, so that its cells need not be held or read again."""

from dataclasses import dataclass

import numpy as np

from dtree_core.io.read.conventions import find_conventions
from dtree_core.io.read.layout.grid import Grid, Layout, tidy
from dtree_core.io.write.spreadsheet import are_formulas


@dataclass(frozen=True, eq=False)
class Outline:
    #: The header's cells, or nothing, and the names that the table's columns were given.
    header: list[str]
    names: list[str]
    width: int
    layout: Layout | None
    #: For each of the grid's rows: whether the table has it.
    kept: np.ndarray
    #: For each of the grid's rows in a text file: how many cells a spreadsheet would run.
    n_formulas: np.ndarray
    #: The decimal mark for numbers that are added to a text file.
    decimal: str


def outline_of(grid: Grid, decimal: str | None) -> Outline:
    """Return the grid's outline. `decimal` is the option of `read_table`."""
    columns, _, kept = tidy(grid)
    n_formulas, mark = np.zeros(len(kept), np.int32), "."
    if grid.layout and grid.layout.dialect:
        for cells in grid.columns:
            n_formulas += are_formulas(cells)
        conventions = find_conventions(grid.columns, grid, decimal, None)
        mark = "," if conventions.is_european and conventions.decimal != "." else "."
    width = len(grid.columns)
    return Outline(grid.names, list(columns), width, grid.layout, kept, n_formulas, mark)
