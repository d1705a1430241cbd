"""One row of a file, as text."""

from typing import NamedTuple


class Row(NamedTuple):
    #: Where the row starts in the file, from 1.
    line: int
    cells: list[str]

    @property
    def filled(self) -> list[int]:
        return [i for i, text in enumerate(self.cells) if text.strip()]

    def cell(self, i: int) -> str:
        return self.cells[i].strip() if i < len(self.cells) else ""
