"""Keep what a download must know of a file, so that its cells need not be held or read again."""

from dataclasses import dataclass, replace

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


def with_plain_style(outline: Outline, file: bytes) -> Outline:
    """Return the outline with commas and decimal points, if its one column shows no other style.

    One column of numbers is read as if it had semicolons, in case it has decimal commas.
    """
    layout = outline.layout
    if outline.width > 1 or not (layout and layout.dialect and layout.dialect.separator == ";"):
        return outline
    if file.find(b";") >= 0 or file.find(b",") >= 0:
        return outline
    plain = replace(layout, dialect=replace(layout.dialect, separator=","))
    return replace(outline, layout=plain, decimal=".")
