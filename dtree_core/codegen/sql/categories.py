"""Match a cell to its category: in any case of letters, padded, or held as a number or a truth."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

import numpy as np

from dtree_core.codegen.sql.dialects import STANDARD, Dialect
from dtree_core.data.prepare.expressions import Type
from dtree_core.io.read.values.spellings import ANSWERS, Categories, spelling_key
from dtree_core.schema import Column

_DECIMAL = re.compile(r"(?:\+|(-))?0*([0-9]+)(?:(\.[0-9]*[1-9])0*|\.0*)?")
#: What PostgreSQL and DuckDB load into a boolean column.
_TRUTHS = dict.fromkeys(("true", "t", "yes", "y"), "true") | dict.fromkeys(
    ("false", "f", "no", "n"), "false"
)
#: A longer whole number may be the same float as its neighbour.
_MOST_DIGITS = 15


class CategoryCell:
    """The texts and numbers that stand for a column's categories, in one cell of SQL."""

    def __init__(self, cell: str, column: Column, dialect: Dialect) -> None:
        self._cell, self._column, self._dialect = cell, column, dialect
        level_of = {text: column.levels[code] for text, code in column.codes.items()}
        stored = {
            value: level_of[texts[0]]
            for value, texts in texts_by_stored_value(column).items()
            if len(texts) == 1
        }
        self._by_number = {v: level for v, level in stored.items() if _DECIMAL.fullmatch(v)}
        aliases = {v: level for v, level in stored.items() if v not in self._by_number}
        if not dialect.is_number:
            aliases |= self._by_number
            aliases |= {f"{v}.0": level for v, level in self._by_number.items() if "." not in v}
        spelt_like = Categories(level_of).spelt_like
        others = [*ANSWERS, "1.0", "0.0"]
        if self._is_all_numbers:
            others += [f"{level}.0" for level in column.levels]
        aliases |= {text: level for text in others if (level := spelt_like(text)) != text}
        keys = {spelling_key(text) for text in level_of}
        level_of |= {text: level for text, level in aliases.items() if text not in keys}

        levels_by_key = defaultdict[str, set[str]](set)
        for text, level in level_of.items():
            levels_by_key[spelling_key(text)].add(level)
        #: Categories such as AA and Aa are matched exactly, and the others in lower case.
        self._exact: dict[str, str] = {}
        self._lowered: dict[str, str] = {}
        for text, level in level_of.items():
            if len(levels_by_key[spelling_key(text)]) > 1:
                self._exact[dialect.text(text)] = level
            else:
                self._lowered |= dict.fromkeys(_lowered_forms(text, dialect), level)

        self._text = dialect.readers[Type.TEXT].format(cell) + dialect.collation
        if self._is_all_numbers or column.levels == ("False", "True"):
            self._text = dialect.cast(cell, Type.TEXT) if dialect is STANDARD else self._text
        self._key = f"LOWER(TRIM({self._text}))"
        is_padded = any(text != text.strip() for text in column.levels)
        self._exact_key = self._text if is_padded else f"TRIM({self._text})"

    @property
    def _is_all_numbers(self) -> bool:
        return all(_DECIMAL.fullmatch(level) for level in self._column.levels)

    def level(self, *, keeps_new: bool = False) -> str:
        """Return the cell's category. A new one is NULL, unless it `keeps_new` for a formula."""
        text, lowered, sql = self._dialect.text, self._lowered, "NULL"
        exact = {form: text(level) for form, level in self._exact.items()}
        if keeps_new:
            sql = f"NULLIF(TRIM({self._text}), '')"
            lowered = {
                form: level
                for form, level in lowered.items()
                if form != text(level) or level != level.upper()  # A numeral needs no mention.
            }
        for blank in self._column.reading.blanks:
            if blank.strip() and (keeps_new or text(blank.strip().lower()) in lowered):
                exact.setdefault(text(blank.strip()), "NULL")
        sql = lookup(self._key, {form: text(level) for form, level in lowered.items()}, sql)
        sql = lookup(self._exact_key, exact, sql)
        if self._by_number and self._dialect.is_number and (self._is_all_numbers or not keeps_new):
            number = self.level_of_number(self._dialect.cast(self._text, Type.NUMBER))
            is_number = self._dialect.is_number.format(self._cell)
            sql = f"COALESCE(CASE WHEN {is_number}\n    THEN {number} END,\n    {sql})"
        return sql if sql != "NULL" else self._dialect.cast(sql, Type.TEXT)

    def level_of_number(self, number: str) -> str:
        """Return the category that a number stands for."""
        dialect = self._dialect
        cases = {
            dialect.number(float(value)): dialect.text(level)
            for value, level in self._by_number.items()
            if len(value.partition(".")[0]) <= _MOST_DIGITS
        }
        return lookup(number, cases)

    def among(self, levels: Collection[str]) -> str:
        """Return a test of the cell itself, for a query that has no working column for it."""
        tests = [
            f"{key} IN ({', '.join(listed)})"
            for key, forms in ((self._key, self._lowered), (self._exact_key, self._exact))
            if (listed := [form for form, level in forms.items() if level in levels])
        ]
        return tests[0] if len(tests) == 1 else f"({' OR '.join(tests) or '1 = 0'})"


def lookup(subject: str, cases: Mapping[str, str], otherwise: str = "NULL") -> str:
    """Return a CASE that gives each of these values of the subject its result."""
    by_result = defaultdict[str, list[str]](list)
    for value, result in cases.items():
        by_result[result].append(value)
    if len(by_result) == len(cases):
        start, tests = f"CASE {subject}", list(cases)
    else:
        start, tests = "CASE", [f"{subject} IN ({', '.join(each)})" for each in by_result.values()]
    whens = "".join(f"\n    WHEN {a} THEN {b}" for a, b in zip(tests, by_result, strict=True))
    rest = "" if otherwise == "NULL" else f"\n    ELSE {otherwise}"
    return f"{start}{whens}{rest} END" if cases else otherwise


def _lowered_forms(text: str, dialect: Dialect) -> Iterable[str]:
    """Return what LOWER and TRIM may make of this text, or of the same in other capitals."""
    key, text = spelling_key(text), text.strip(" ")
    forms = [text, key]
    if dialect.lowers_only_ascii:
        forms += [text.upper(), text.capitalize(), text.title()]
    for form in forms:
        if spelling_key(form) == key:
            form = "".join(c.lower() if c.isascii() else c for c in form)
            yield dialect.text(form) if form == form.lower() else f"LOWER({dialect.text(form)})"


def texts_by_stored_value(column: Column) -> dict[str, list[str]]:
    """Return, for each number or truth value, a text of each category that is stored as it."""
    found: dict[str, dict[int, str]] = {}
    for text, code in column.codes.items():
        number = _DECIMAL.fullmatch(text.strip())
        stored = "".join(number.groups("")) if number else _TRUTHS.get(text.strip().lower())
        for form in [stored, *_as_float32(text)] if stored else []:
            found.setdefault(form, {}).setdefault(code, text)
    for truth, digit in (("true", "1"), ("false", "0")):
        if digit in found and len(column.levels) <= 2:
            found.setdefault(truth, found[digit])
    return {stored: list(texts.values()) for stored, texts in found.items()}


def _as_float32(text: str) -> list[str]:
    """Return 0.1 for the level 0.10000000149011612, as a column of 32-bit floats writes it."""
    if "." not in text or not _DECIMAL.fullmatch(text) or abs(float(text)) > 2**24:
        return []
    single = np.float32(text)
    return [str(single)] if repr(float(single)) == text != str(single) else []
