"""Columns to add, lined up with the rows of the file that they are added to."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import pandas as pd

from dtree_core.io.read.layout.grid import Grid
from dtree_core.io.write.outline import Outline
from dtree_core.lazy import cached_property
from dtree_core.work import reported

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class AddedColumns:
    outline: Outline
    read_grid: Callable[[], Grid]
    #: Indexed by the grid's rows that the download holds. Blank where there is nothing to add.
    added: pd.DataFrame
    #: Whether it holds them all, with the empty rows and the footers.
    is_whole: bool

    @cached_property
    def grid(self) -> Grid:
        """Return the file's cells, which are read only for a writer that needs them."""
        return self.read_grid()

    @property
    def rows(self) -> np.ndarray:
        return self.added.index.to_numpy()

    @property
    def heading(self) -> range:
        """The file's rows from its names to its first values. Titles above them are not in it."""
        layout = self.outline.layout
        assert layout
        return range(layout.rows[0] if layout.header is None else layout.header, layout.rows[0])

    def writing(self, lines: Iterable[T], total: int | None = None) -> Iterator[T]:
        """With progress, among `total` lines or else all the grid's rows."""
        return reported(lines, "Writing the rows", total or len(self.outline.kept))


def place(
    outline: Outline, read_grid: Callable[[], Grid], added: pd.DataFrame, rows: np.ndarray | None
) -> AddedColumns:
    """From the table's rows, which skip what holds no data, to the grid's."""
    positions = np.flatnonzero(outline.kept)
    wanted = np.arange(len(outline.kept)) if rows is None else positions[np.unique(rows)]
    # Nullable types, so that a blank turns no whole number into a decimal.
    added = added.astype(dict.fromkeys(added.select_dtypes("integer"), "Int64"))
    added = added.set_axis(positions[added.index])
    if not np.array_equal(added.index, wanted):
        added = added.reindex(wanted)
    names = free_names(added.columns, [*outline.header, *outline.names])
    return AddedColumns(outline, read_grid, added.set_axis(names, axis=1), rows is None)


def free_names(names: Iterable[str], taken: Iterable[str]) -> list[str]:
    """Names unlike each other and unlike those taken, case and spaces aside."""

    def key(name: str) -> str:
        return " ".join(name.split()).casefold()

    keys, free = set(map(key, taken)), []
    for stem in names:
        name, copy = stem, 1
        while key(name) in keys:
            copy += 1
            name = f"{stem} ({copy})"
        keys.add(key(name))
        free.append(name)
    return free
