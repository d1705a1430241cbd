"""`read_table`: a file in, a typed table and its notes out."""

import io
import os
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, BinaryIO

import pandas as pd
import pyarrow as pa

from dtree_core.errors import DataError
from dtree_core.io.files import read_file
from dtree_core.io.mapped_text import MappedText
from dtree_core.io.read import limits, notes
from dtree_core.io.read.columns.distinct import Typed
from dtree_core.io.read.columns.kinds import type_column
from dtree_core.io.read.conventions import FileConventions, find_conventions
from dtree_core.io.read.formats.detection import read_grid
from dtree_core.io.read.guesses import GUESSES, Guess, Guesses, guess_in
from dtree_core.io.read.layout.grid import Grid, tidy
from dtree_core.io.read.layout.header_aliases import headers_of, kept_positions
from dtree_core.io.read.new_rows import TrainedColumns, read_as_trained, spelt_like_one_of
from dtree_core.io.read.values.level_order import adapted_order, levels_of
from dtree_core.schema import READINGS, Kind, Reading
from dtree_core.text.lists import listed, sample_of
from dtree_core.text.notes import Note
from dtree_core.work import in_threads

#: "text" is a category kept as written, with no blank markers and no merging.
_CATEGORIES = (Kind.NOMINAL.value, "text")
KINDS = (Kind.NUMERIC.value, Kind.DATE.value, *_CATEGORIES)
SHOWN_ROWS = 200
_THREADED_ROWS = 100_000
_BEYOND_ANY_LINE = 2**53
_DATE_NAME = re.compile(r"date|day|time|birth|born|since|start|joined|created|jour|naiss", re.I)
_POSTCODE_NAME = re.compile(r"post(al)?[ _-]?code|code[ _-]?postal|zip[ _-]?code|^(zip|plz)$", re.I)


@dataclass(frozen=True, eq=False)
class Table:
    frame: pd.DataFrame
    #: Each guess and change made while reading.
    reading_notes: tuple[Note, ...] = ()
    #: What the `sheet` option can name: a workbook's sheets, or a zip file's several tables.
    sheets: tuple[str, ...] = ()
    #: For each column with value labels: from the spelling key of the code or the label that was
    #: not kept, to the one that was.
    label_pairs: Mapping[str, Mapping[str, str]] = field(default_factory=dict)

    @property
    def notes(self) -> tuple[str, ...]:
        """Each guess and change made while reading, as a plain sentence."""
        return tuple(map(str, self.reading_notes))


def read_table(
    source: str | os.PathLike[str] | BinaryIO,
    *,
    like: Any = None,
    sheet: str | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    header_line: int | None = None,
    day_first: bool | None = None,
    kinds: Mapping[str, str] | None = None,
    orders: Mapping[str, Sequence[str]] | None = None,
    merge_spellings: bool | None = None,
    first_years: Mapping[str, int] | None = None,
    keep_zones: bool = True,
    skip_hidden_rows: bool | None = None,
    skip_subtotals: bool = True,
    skip_remarks: bool = True,
    scale_percentages: bool = True,
) -> Table:
    """Read a file as a typed table.

    It may be delimited text, xlsx, xls, ods, Parquet, ARFF, or an SPSS, Stata or SAS file, and may
    be packed as gzip or zip. An option left at None is guessed, and the guess goes in `notes`.

    Parameters
    ----------
    source : str, path or binary file
        The file to read.
    like : Model, fitted estimator or None, default=None
        Read new rows as this model's own table was read. Its columns take the model's names, kinds
        and categories, and only those on which its answers depend must be there.
    sheet : str or None, default=None
        The name of a workbook's sheet, or of a table in a zip file.
    separator : str or None, default=None
        The one character between cells. A space stands for runs of spaces.
    encoding : str or None, default=None
        The text encoding, such as "utf-8".
    decimal : {".", ","} or None, default=None
        The decimal mark.
    header_line : int or None, default=None
        The line of the column names, counted from 1. With 0, there is no header.
    day_first : bool or None, default=None
        Whether 01/02/2024 is the first of February.
    kinds : dict or None, default=None
        Maps a column's name to "numeric", "date", "nominal", or "text" to keep it as written.
    orders : dict or None, default=None
        Maps a column's name to its levels, lowest first, and makes it ordinal.
    merge_spellings : bool or None, default=None
        Whether texts that differ in case or spacing become one category. With None, `Paris` and
        `PARIS` do, while `AA` and `Aa` stay apart, with a note.
    first_years : dict or None, default=None
        Maps a column's name to the first of the hundred years in which its two-digit years lie.
    keep_zones : bool, default=True
        Whether a column of times keeps its own zone. With False, it holds UTC times with no zone.
    skip_hidden_rows : bool or None, default=None
        Whether to leave out the rows that a sheet hides. With None, they are read, with a note.
    skip_subtotals : bool, default=True
        Whether to leave out rows that are labelled as totals, and add up the rows above them.
    skip_remarks : bool, default=True
        Whether to leave out rows with nothing but words in a column of numbers or dates.
    scale_percentages : bool, default=True
        Whether a workbook's 6% is read as a text file's is, or as the 0.06 that it stores.

    Returns
    -------
    Table
        `frame` is the DataFrame, `notes` has a sentence for each guess and change, and `sheets`
        has the names that `sheet` can take.

    Raises
    ------
    DataError
        If the file cannot be read safely, or is over a size limit. The `DTREE_MAX_*` environment
        variables raise the limits.
    """
    options = _Options(
        sheet,
        separator,
        encoding,
        decimal,
        header_line,
        day_first,
        merge_spellings,
        dict(first_years or {}),
        keep_zones,
        skip_hidden_rows,
        skip_subtotals,
        skip_remarks,
        scale_percentages,
    )
    overrides = _Overrides(dict(kinds or {}), dict(orders or {}), strict=True)
    trained = None if like is None else TrainedColumns(like)
    return _read(bytes_of(source), options, overrides, trained)[0]


def read_for_scoring(
    raw: bytes,
    model: Any,
    options: Mapping[str, Any],
    *,
    only: Collection[str] | None = None,
    on_grid: Callable[[Grid], None] | None = None,
) -> tuple[Table, pd.DataFrame]:
    """Return the model's columns alone, as `like` reads them, and the first rows as written.

    `only` names those to keep, or None for all. `on_grid` sees the cells before they are freed.
    """
    given = _Options(**{name: value for name, value in options.items() if value is not None})
    trained, chosen = TrainedColumns(model), _Overrides({}, {})
    only = trained.columns if only is None else only
    raw = raw if isinstance(raw, MappedText) else bytes_of(io.BytesIO(raw))
    table, _, first_rows = _read(raw, given, chosen, trained, only=only, on_grid=on_grid)
    return table, first_rows.to_pandas()


def read_with_overrides(raw: bytes, options: Mapping[str, Any]) -> tuple[Table, dict[str, Any]]:
    """As `read_table`, but a kind or an order that does not fit is adapted, or set aside.

    Also returns the options that were used, with which `read_table` gives the same frame.
    """
    given = {name: value for name, value in options.items() if value is not None}
    kinds, orders = dict(given.pop("kinds", {})), dict(given.pop("orders", {}))
    table, used, _ = _read(
        bytes_of(io.BytesIO(raw)), _Options(**given), _Overrides(kinds, orders, strict=False)
    )
    kept = {"kinds": used.kinds, "orders": used.orders}
    return table, given | {name: value for name, value in kept.items() if value}


@dataclass(frozen=True)
class _Options:
    sheet: str | None = None
    separator: str | None = None
    encoding: str | None = None
    decimal: str | None = None
    header_line: int | None = None
    day_first: bool | None = None
    merge_spellings: bool | None = None
    first_years: Mapping[str, int] = field(default_factory=dict)
    keep_zones: bool = True
    skip_hidden_rows: bool | None = None
    skip_subtotals: bool = True
    skip_remarks: bool = True
    scale_percentages: bool = True


@dataclass(frozen=True)
class _Overrides:
    kinds: Mapping[str, str]
    orders: Mapping[str, Sequence[str]]
    #: Whether one that does not fit is an error.
    strict: bool = True


def _read(
    raw: bytes,
    options: _Options,
    chosen: _Overrides,
    trained: TrainedColumns | None = None,
    *,
    only: Collection[str] | None = None,
    on_grid: Callable[[Grid], None] | None = None,
) -> tuple[Table, _Overrides, pa.Table]:
    """Return the table, the overrides as they were applied, and the first rows as written.

    With `only`, the table has only those of the `trained` columns.
    """
    _check_options(options)
    grid = read_grid(
        raw,
        sheet=options.sheet,
        separator=options.separator,
        encoding=options.encoding,
        decimal=options.decimal,
        header_line=options.header_line,
        kinds=(trained.kinds if trained else {})
        | dict.fromkeys(chosen.orders, Kind.NOMINAL.value)
        | dict(chosen.kinds),
        skip_hidden_rows=options.skip_hidden_rows,
        skip_subtotals=options.skip_subtotals,
        skip_remarks=options.skip_remarks,
        scale_percentages=options.scale_percentages,
        is_wanted=None if only is None else spelt_like_one_of(only),
    )
    if on_grid:
        on_grid(grid)
    columns, layout_notes, is_kept = tidy(grid)
    file_notes, sheets = grid.notes + layout_notes, grid.members or grid.sheets
    conventions = find_conventions(columns.values(), grid, options.decimal, options.day_first)
    conventions = replace(
        conventions, first_years=options.first_years, keeps_zones=options.keep_zones
    )
    declared = _Overrides(grid.kinds, grid.orders)
    headers = headers_of(grid, list(columns))
    durations = _names_at(grid.duration_columns, grid, columns)
    uncomputed = _names_at({i for row, i in grid.uncomputed_cells if is_kept[row]}, grid, columns)
    label_pairs = grid.label_pairs
    del raw, grid  # Each column's text is then freed as soon as it is typed.
    n_rows = len(next(iter(columns.values())))
    shown = list(range(min(n_rows, SHOWN_ROWS)))  # A slice would keep every cell alive.
    first_rows = pa.table({name: cells[:SHOWN_ROWS].take(shown) for name, cells in columns.items()})
    if trained:
        matched = trained.matched(list(columns), file_notes)
        file_notes += [notes.column_matched(name=a, trained_name=b) for a, b in matched.items()]
        durations = {matched.get(name, name) for name in durations}
        uncomputed = {matched.get(name, name) for name in uncomputed}
        columns = {matched.get(name, name): cells for name, cells in columns.items()}
        columns = {n: cells for n, cells in columns.items() if only is None or n in only}
        pa.default_memory_pool().release_unused()
    names = list(columns)
    chosen, column_notes = _applicable(chosen, names)
    column_notes += [notes.columns_without_results(columns=(n,)) for n in names if n in uncomputed]

    def read(name: str) -> tuple[Typed, Sequence[str] | None, Guess | None]:
        own, cells = replace(conventions, stores_durations=name in durations), columns.pop(name)
        reader = _ColumnReader(own, options.merge_spellings, declared, chosen, trained)
        typed, order = reader.read(name, cells)
        is_settled = trained is not None and name in trained.columns
        return typed, order, None if is_settled else guess_in(cells, typed, own)

    every = in_threads(
        read,
        names,
        message="Telling numbers, dates and categories apart",
        worthwhile=n_rows >= _THREADED_ROWS,
    )
    values, readings, orders = {}, {}, {}
    guesses = Guesses()
    for name, (typed, order, guess) in zip(names, every, strict=True):
        values[name] = typed.values
        if guess:
            guesses.by_column[name] = guess
        if typed.reading != Reading() or name in headers:
            readings[name] = asdict(replace(typed.reading, headers=headers.get(name, ())))
        if order is not None:
            orders[name] = order
        column_notes += typed.notes
    pa.default_memory_pool().release_unused()  # NumPy cannot reuse what the texts took.
    frame = pd.DataFrame(values, pd.RangeIndex(n_rows), copy=False)
    frame.attrs[READINGS] = readings
    if guesses.by_column:
        frame.attrs[GUESSES] = guesses
    table = Table(
        frame, (*file_notes, *notes.shared_between_columns(column_notes)), sheets, label_pairs
    )
    return table, replace(chosen, orders=orders), first_rows


def _names_at(positions: Collection[int], grid: Grid, names: Collection[str]) -> set[str]:
    """Return the names that the grid's columns at these positions have in the table."""
    places = zip(kept_positions(grid), names, strict=True) if positions else ()
    return {name for position, name in places if position in positions}


def _applicable(chosen: _Overrides, names: list[str]) -> tuple[_Overrides, list[Note]]:
    """Return the overrides that name a real column and a real kind."""
    unknown = {name: kind for name, kind in chosen.kinds.items() if kind not in KINDS}
    absent = tuple(name for name in {**chosen.orders, **chosen.kinds} if name not in names)
    if chosen.strict and unknown:
        raise DataError(
            f"{listed(unknown.values())} is not a kind of column. Use {listed(KINDS, 5)}."
        )
    if chosen.strict and absent:
        raise DataError(f"There is no column {listed(absent)}. The table has {listed(names, 8)}.")
    found = [notes.override_of_unknown_kind(columns=(n,), kind=k) for n, k in unknown.items()]
    if absent:
        found.append(notes.override_without_column(columns=absent))
    kinds = {name: kind for name, kind in chosen.kinds.items() if name not in (*absent, *unknown)}
    orders = {name: order for name, order in chosen.orders.items() if name not in absent}
    return replace(chosen, kinds=kinds, orders=orders), found


@dataclass(frozen=True)
class _ColumnReader:
    conventions: FileConventions
    merge_spellings: bool | None
    #: By the file itself, and by the user.
    declared: _Overrides
    chosen: _Overrides
    trained: TrainedColumns | None

    def read(self, name: str, cells: pa.ChunkedArray) -> tuple[Typed, Sequence[str] | None]:
        """Return the column, and the user's order as it was applied."""
        order, found = self.chosen.orders.get(name), []
        is_chosen = order is not None or name in self.chosen.kinds
        if self.trained and name in self.trained.columns and not is_chosen:
            column, is_needed = self.trained.columns[name], name in self.trained.needed
            return read_as_trained(column, cells, self.conventions, is_needed=is_needed), None
        kind = self._kind(name, is_ordered=order is not None)
        typed = self._typed(name, cells, kind)
        if order is not None and kind in _CATEGORIES and not self.chosen.strict:
            present = set(typed.values.dropna().unique())
            adapted = adapted_order(order, present, typed.reading.spellings)
            if lacking := sorted(present.difference(adapted)):
                found.append(notes.order_set_aside(columns=(name,), **sample_of(lacking)))
                order, kind = None, self._kind(name, is_ordered=False)
                typed = self._typed(name, cells, kind)
            elif adapted != levels_of(order):
                if added := sorted(present.difference(levels_of(order))):
                    found.append(notes.order_extended(columns=(name,), **sample_of(added)))
                order = adapted
        levels = self.declared.orders.get(name) if order is None else order
        if levels is not None and kind in _CATEGORIES:
            typed = replace(typed, values=_in_order(name, typed.values, levels))
        return replace(typed, notes=[*typed.notes, *found]), order

    def _kind(self, name: str, *, is_ordered: bool) -> str | None:
        if name in self.chosen.kinds:
            return self.chosen.kinds[name]
        if name in self.declared.orders:
            return "text"
        return "nominal" if is_ordered else self.declared.kinds.get(name)

    def _typed(self, name: str, cells: pa.ChunkedArray, kind: str | None) -> Typed:
        typed = type_column(name, cells, kind, self.conventions, self.merge_spellings)
        column_warnings = (
            [] if kind else _column_warnings(name, pd.Series(typed.values, copy=False))
        )
        return replace(typed, notes=[*typed.notes, *column_warnings])


def _in_order(name: str, values: Any, order: Sequence[str]) -> pd.Categorical:
    levels = levels_of(order)
    if lacking := sorted(set(values.dropna().unique()) - set(levels)):
        raise DataError(
            f"The order given for {name!r} leaves out {listed(lacking)}. List every level."
        )
    return pd.Categorical(values, levels, ordered=True)


def _column_warnings(name: str, values: pd.Series) -> list[Note]:
    """Return warnings about numbers that the column's name suggests are no quantities."""
    if values.dtype.kind not in "if":
        return []
    if _POSTCODE_NAME.search(name) and values.min() >= 100 and (values.dropna() % 1 == 0).all():
        return [notes.numbers_may_be_postcodes(columns=(name,))]
    # Between 1954 and 2064, as a spreadsheet counts days.
    if _DATE_NAME.search(name) and 20_000 <= values.min() <= values.max() <= 60_000:
        return [notes.numbers_may_be_dates(columns=(name,))]
    return []


def _check_options(options: _Options) -> None:
    separator, decimal, header_line = options.separator, options.decimal, options.header_line
    if separator is not None and (
        len(separator) != 1 or not separator.isascii() or separator in "\"'\\\r\n\0"
    ):
        raise DataError(f"{separator!r} cannot be a separator. Give one character, such as ';'.")
    if decimal not in (None, ".", ","):
        raise DataError(f"{decimal!r} cannot be a decimal mark. Give '.' or ','.")
    if not all(1000 <= year <= 9900 for year in options.first_years.values()):
        raise DataError("Two-digit years must start from a year of four digits, such as 1930.")
    if header_line is not None and header_line < 0:
        raise DataError("The header line counts from 1. Give 0 for a table without a header.")
    if header_line is not None and header_line >= _BEYOND_ANY_LINE:
        raise DataError("The header line is past the end of the file. Choose another line.")


def bytes_of(source: str | os.PathLike[str] | BinaryIO) -> bytes:
    most = limits.SIZE.value * limits.MEGABYTE + 1
    raw = read_file(source, most) if isinstance(source, str | os.PathLike) else source.read(most)
    if not isinstance(raw, bytes):
        raise TypeError("read_table needs a path, or a file opened in binary mode ('rb').")
    limits.SIZE.check(len(raw) / limits.MEGABYTE)
    if not raw or raw.isspace():
        raise DataError("The file is empty. Choose one with a row of names and rows of values.")
    return raw
