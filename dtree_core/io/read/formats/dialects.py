"""How a text file separates and quotes its cells, from its first lines."""

import csv
import re
from collections.abc import Iterable
from dataclasses import replace

import clevercsv

from dtree_core.io.read.layout.grid import Dialect
from dtree_core.io.read.values.blanks import is_blank
from dtree_core.io.read.values.number_columns import is_code
from dtree_core.io.read.values.numbers import parse_number

#: How much of a file a guess looks at.
SAMPLE_BYTES = 30_000
#: Where CleverCSV names none, the first that is on most lines is taken. Cells often hold commas.
_SEPARATORS = "\t;|,"
_WRAPPED = re.compile(r'"((?:[^"\n]|"")*+)"(\n?)')
_QUOTED_OR_TAB = re.compile(r'("[^"]*")|\t')


def sniff(data: bytes, separator: str | None) -> Dialect:
    sample = data[:SAMPLE_BYTES].decode(errors="ignore").splitlines()[:100]
    sample = [line for line in sample if line.strip()]
    if len(data) > SAMPLE_BYTES and len(sample) > 1:
        sample.pop()
    sample = _without_open_cell(sample)
    dialect = _dialect_of(sample, separator)
    if _may_be_wrapped(sample) and not _is_even(sample, dialect):
        inside = list(map(unwrapped, sample))
        if _is_even(inside, inner := _dialect_of(inside, separator)):
            return replace(inner, is_wrapped=True)
    return dialect


def unwrapped(line: str) -> str:
    """What a line holds, if it is one quoted cell."""
    found = _WRAPPED.fullmatch(line)
    return found[1].replace('""', '"') + found[2] if found else line


def wrapped(line: str) -> str:
    return '"' + line.replace('"', '""') + '"'


def spaced(line: str) -> str:
    """Where spaces separate cells, so do tabs."""
    line = line.strip()
    return _QUOTED_OR_TAB.sub(lambda found: found[1] or " ", line) if "\t" in line else line


def _without_open_cell(sample: list[str]) -> list[str]:
    """A sample may end inside a long quoted cell, whose text says nothing of the separator."""
    before, _, _ = (text := "\n".join(sample)).rpartition('"')
    if text.count('"') % 2 and before.endswith((",", ";", "\t", "|", "\n")):
        return f'{before}"x"'.split("\n")
    return sample


def _dialect_of(sample: list[str], separator: str | None) -> Dialect:
    text = "\n".join(sample)
    candidates = [separator] if separator else [mark for mark in _SEPARATORS if mark in text]
    found = clevercsv.Detector().detect(text, delimiters=candidates) if candidates else None
    if not separator:
        likeliest = max(candidates, key=lambda mark: sum(mark in x for x in sample), default="")
        separator = (found and found.delimiter) or likeliest
        absent = not separator or separator not in sample[0]
        if (absent and _is_spaced(sample)) or (separator == "\t" and _tabs_only_align(sample)):
            separator = " "
        separator = separator or ","
        if separator == "," and absent and _is_one_column_of_numbers(sample):
            separator = ";"
    edge = re.escape(separator)
    # An apostrophe or a backslash counts only where it is plainly used that way.
    single = re.search(rf"(^|{edge})'[^'\n]*'({edge}|$)", text, re.M)
    return Dialect(
        separator,
        "'" if found and found.quotechar == "'" and single else '"',
        "\\" if found and found.escapechar == "\\" and '\\"' in text else None,
    )


def _is_one_column_of_numbers(sample: list[str]) -> bool:
    """Under a single name, `1,5` is one number and not two."""
    return ";" not in "".join(sample) and all(parse_number(t) or is_blank(t) for t in sample[1:])


def _split(sample: Iterable[str], dialect: Dialect) -> list[list[str]]:
    lines = map(spaced, sample) if dialect.separator == " " else sample
    return list(
        csv.reader(
            lines, delimiter=dialect.separator, quotechar=dialect.quote, skipinitialspace=True
        )
    )


def _is_even(sample: list[str], dialect: Dialect) -> bool:
    widths = set(map(len, _split(sample, dialect)))
    return len(widths) == 1 and min(widths) > 1


def _is_spaced(sample: list[str]) -> bool:
    widths = [len(row) for row in _split(sample, Dialect(" "))]
    if len(widths) < 2:
        return False
    return (
        widths[1] > 1 and len(set(widths[1:])) == 1 and 0 <= widths[1] - widths[0] <= 1 < widths[0]
    )


def _tabs_only_align(sample: list[str]) -> bool:
    """Spaces and tabs together give even rows, and tabs alone leave several numbers in a cell."""
    if not _is_even(sample, Dialect(" ")):
        return False
    rows = _split(sample, Dialect("\t"))
    if len({sum(map(bool, row)) for row in rows}) > 1:
        return any(" " in cell.strip() for row in rows for cell in row)
    return 2 * sum(any(map(_holds_several_values, row)) for row in rows) > len(rows)


def _holds_several_values(cell: str) -> bool:
    parts = cell.split()
    if len(parts) < 2 or parse_number(cell) or any(map(is_code, parts)):
        return False
    n_numbers = sum(parse_number(part) is not None for part in parts)
    return n_numbers == len(parts) or (n_numbers > 0 and "  " in cell.strip())


def _may_be_wrapped(sample: list[str]) -> bool:
    """A spreadsheet quotes the lines of a table kept in one column, or those that need it."""
    texts = [found[1] for line in sample if (found := _WRAPPED.fullmatch(line))]
    if all(map(parse_number, texts)):
        return False
    return 2 * len(texts) > len(sample) or all('""' in text for text in texts)
