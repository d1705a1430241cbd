"""Read SPSS, Stata and SAS files into the same grid of text as a CSV file.

A column is categories if it is labelled text, or has labels on more than half of its distinct
numbers (on all, if SPSS measures it as a scale). SPSS's ordinal measure orders them by code. A
value without a label keeps its code, and a shared label gains it: `Other (3)`. With fewer labels
the column is numbers, with a warning.
"""

import io
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from dtree_core.errors import DataError
from dtree_core.io.read import notes
from dtree_core.io.read.formats.cell_text import as_text
from dtree_core.io.read.formats.decoding import encoding_question
from dtree_core.io.read.formats.statistical_dates import as_clock_texts, as_moments
from dtree_core.io.read.formats.statistical_sizes import Read, check_size
from dtree_core.io.read.layout.grid import Grid
from dtree_core.io.read.values.spellings import spelling_key
from dtree_core.work import interruptible

#: pyreadstat's name for each format, the program that writes it, and how it starts.
_FORMATS = {
    "sav": ("SPSS", rb"\$FL[23]@\(#\)"),
    "por": ("SPSS", rb".{40}ASCII SPSS PORT FILE|.{456,470}SPSSPORT"),
    "dta": ("Stata", rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01"),
    "sas7bdat": ("SAS", rb"\0{12}\xc2\xea\x81\x60"),
    "xport": ("SAS", rb"HEADER RECORD\*{7}LIB"),
}
#: Where a file does not state its rows, pyreadstat sets 0.8 MB aside for each column that it reads.
_COLUMNS_AT_ONCE = 200


@dataclass(frozen=True)
class _Column:
    cells: pa.Array
    kind: str | None = None
    order: tuple[str, ...] = ()
    #: The codes that were kept as numbers although they have labels, with those labels.
    unused_labels: tuple[tuple[str, str], ...] = ()
    #: The codes that were replaced by their labels, with those labels.
    used_labels: tuple[tuple[str, str], ...] = ()

    @property
    def label_pairs(self) -> dict[str, str]:
        pairs = [*self.used_labels, *((label, code) for code, label in self.unused_labels)]
        return {spelling_key(dropped): kept for dropped, kept in pairs}


def statistical_format(raw: bytes) -> str | None:
    return next((name for name, (_, start) in _FORMATS.items() if re.match(start, raw, re.S)), None)


def read_statistical(raw: bytes, form: str, encoding: str | None, kinds: Mapping[str, str]) -> Grid:
    """Return the file's grid. A column with labels gives its codes if `kinds` asks for numbers."""
    import pyreadstat

    def read(**options: Any) -> Any:
        if form != "por":
            options["encoding"] = encoding
        reader = getattr(pyreadstat, f"read_{form}")
        return reader(io.BytesIO(raw), disable_datetime_conversion=True, **options)

    try:
        return _grid(raw, form, read, kinds)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        if isinstance(error, UnicodeError) and encoding is None:
            grid = read_statistical(raw, form, "cp1252", kinds)
            accented = (c.filter(pc.invert(pc.string_is_ascii(c)))[:100] for c in grid.columns)
            text = " ".join([*grid.names, *(t for cells in accented for t in cells.to_pylist())])
            return replace(grid, notes=[encoding_question(text.encode()), *grid.notes])
        raise DataError(
            f"The {_FORMATS[form][0]} file is damaged or cut short, or its text has another "
            "encoding. Choose the encoding in the dashboard, or save the file again."
        ) from error


def _grid(raw: bytes, form: str, read: Read, kinds: Mapping[str, str]) -> Grid:
    about = read(metadataonly=True, **({"user_missing": True} if form == "sav" else {}))[1]
    names = about.column_names
    if not names or not all(names):
        raise DataError("The file has no columns, or one without a name. Save it again.")
    check_size(raw, form, about, read)

    columns: dict[str, _Column] = {}
    step = _COLUMNS_AT_ONCE if about.number_rows is None else len(names)
    for start in range(0, len(names), step):
        frame, labelled = read(usecols=names[start : start + step] if step < len(names) else None)
        for name in interruptible(list(frame)):
            values = pa.array(frame.pop(name), from_pandas=True)
            columns[name] = _column(name, values, _FORMATS[form][0], labelled, kinds.get(name))

    found = []
    if with_labels := tuple(name for name, column in columns.items() if column.kind == "text"):
        found.append(notes.value_labels_used(columns=with_labels))
    if about.missing_ranges:
        found.append(notes.declared_missing_blanked(columns=tuple(about.missing_ranges)))
    found += [
        notes.value_labels_unused(columns=(name,), labels=column.unused_labels)
        for name, column in columns.items()
        if column.unused_labels and name not in kinds
    ]
    return Grid(
        list(columns),
        [pa.chunked_array([column.cells.fill_null("")]) for column in columns.values()],
        notes.shared_between_columns(found),
        point_is_usual=True,
        typed=True,
        times_are_seconds=True,
        kinds={name: column.kind for name, column in columns.items() if column.kind},
        orders={name: column.order for name, column in columns.items() if column.order},
        label_pairs={name: column.label_pairs for name, column in columns.items()},
    )


def _column(name: str, values: Any, program: str, about: Any, chosen: str | None) -> _Column:
    if isinstance(values, pa.ChunkedArray):
        values = values.combine_chunks()
    stored = about.readstat_variable_types[name]
    is_text = stored == "string"
    # A single-precision 0.1 is written as 0.1, and not as 0.10000000149.
    values = values.cast({"string": pa.string(), "float": pa.float32()}.get(stored, pa.float64()))
    shown = about.original_variable_types[name] or ""
    if not is_text and (moments := as_moments(values, program, shown)) is not None:
        return _Column(moments, "date")
    plain = _Column(as_text(values), None if is_text else "numeric")
    labels = about.variable_value_labels.get(name)
    may_be_times = not (is_text or labels) and chosen in (None, "date")
    if may_be_times and (clocks := as_clock_texts(values, program, shown)) is not None:
        return _Column(clocks)
    if not labels or chosen in ("numeric", "date"):
        return plain

    codes = values.unique().drop_null().sort()
    written = dict(zip(codes.to_pylist(), as_text(codes).to_pylist(), strict=True))
    named = {code: label for code in written if (label := labels.get(code, "").strip())}
    measure = about.variable_measure[name]
    # A quantity may have a few labels, such as the ends of a scale, or "90 or more".
    needed = len(written) if measure == "scale" else len(written) // 2 + 1
    if not named or not (is_text or chosen or len(named) >= needed):
        return replace(plain, unused_labels=tuple((written[c], text) for c, text in named.items()))
    levels = _levels(written, named)
    cells = pa.array(levels, pa.string()).take(pc.index_in(values, codes))
    order = tuple(filter(None, levels)) if measure == "ordinal" else ()
    used = tuple(
        (written[c], level) for c, level in zip(written, levels, strict=True) if c in named
    )
    return _Column(cells, "text", order, used_labels=used)


def _levels(written: Mapping[Any, str], named: Mapping[Any, str]) -> list[str]:
    """Return each code's label, or the code itself. Codes that share a label stay apart."""
    levels = {code: named.get(code, text.strip()) for code, text in written.items()}
    n_codes = Counter(levels.values())
    return [
        f"{level} ({written[code]})" if code in named and n_codes[level] > 1 else level
        for code, level in levels.items()
    ]
