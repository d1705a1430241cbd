"""Tell a file's format by its content, and read it into a grid of text."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from dtree_core.errors import DataError
from dtree_core.io.read.formats.archives import Unpacked, member_names, unpacked
from dtree_core.io.read.formats.arff import is_arff, read_arff
from dtree_core.io.read.formats.decoding import as_utf8
from dtree_core.io.read.formats.delimited import read_delimited
from dtree_core.io.read.formats.parquet import is_parquet, read_parquet
from dtree_core.io.read.formats.statistical import read_statistical, statistical_format
from dtree_core.io.read.formats.workbook import is_workbook, read_workbook, sheet_names
from dtree_core.io.read.layout.grid import Grid
from dtree_core.io.read.notes import member_guessed
from dtree_core.text.lists import sample_of
from dtree_core.text.notes import Note


def read_grid(
    raw: bytes,
    *,
    sheet: str | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    header_line: int | None = None,
    kinds: Mapping[str, str] | None = None,
    skip_hidden_rows: bool | None = None,
    skip_subtotals: bool | None = None,
    skip_remarks: bool | None = None,
    scale_percentages: bool | None = None,
    is_wanted: Callable[[str], bool] | None = None,
) -> Grid:
    """Return a file's cells as text. The options are `read_table`'s, and None is the default.

    `kinds` decide between a column's codes and its labels, in a file that has both. Unless a header
    `is_wanted`, its column may hold stand-ins for all but its first rows.
    """
    file = unpacked(raw, sheet)
    raw = file.raw
    if is_workbook(raw):
        grid = read_workbook(
            raw,
            sheet=file.sheet,
            decimal=decimal,
            header_line=header_line,
            scale_percentages=scale_percentages is not False,
        )
    elif is_parquet(raw):
        grid = read_parquet(raw)
    elif form := statistical_format(raw):
        grid = read_statistical(raw, form, encoding, kinds or {})
    else:
        data, notes = as_utf8(raw, encoding)
        grid = (
            read_arff(data)
            if is_arff(data)
            else read_delimited(data, separator, header_line, is_wanted)
        )
        grid = replace(grid, notes=notes + grid.notes)
    if grid.typed and decimal == ",":
        raise DataError("This kind of file stores true numbers. Leave the decimal mark unset.")
    grid = replace(
        grid,
        skip_hidden_rows=skip_hidden_rows,
        skip_subtotals=skip_subtotals is not False,
        skip_remarks=skip_remarks is not False,
    )
    return _among_members(grid, file, is_chosen=sheet is not None) if file.members else grid


def sheet_choices(raw: bytes) -> tuple[str, ...]:
    """Return what the `sheet` option can name, even if no table can be read yet."""
    with suppress(DataError):
        return member_names(raw) or sheet_names(unpacked(raw, None).raw)
    return ()


def sheet_guesses(notes: Iterable[Note]) -> list[Note]:
    """Return the notes that say which of a file's tables was read, where none was chosen."""
    return [note for note in notes if note.code in ("member_guessed", "sheet_guessed")]


def sheet_in_use(chosen: str | None, notes: Iterable[Note], choices: Sequence[str]) -> str:
    """Return the one of `choices` that was read, whether it was chosen or guessed."""
    guessed = [note.values[note.code.removesuffix("_guessed")] for note in sheet_guesses(notes)]
    parts = [chosen, *guessed] if chosen else guessed
    return next((name for name in ("/".join(parts), *parts) if name in choices), choices[0])


def _among_members(grid: Grid, file: Unpacked, *, is_chosen: bool) -> Grid:
    """Return the grid, with the zip file's tables and this one's sheets to choose from."""
    sheets = [f"{file.member}/{sheet}" for sheet in grid.sheets if len(grid.sheets) > 1]
    others = [name for name in file.members if name != file.member]
    notes = [] if is_chosen else [member_guessed(member=file.member, **sample_of(others))]
    return replace(grid, members=(*file.members, *sheets), notes=notes + grid.notes)
