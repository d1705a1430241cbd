"""How a database writes, as text, a category that it holds as another type."""

import re

import numpy as np

from dtree_core.schema import Column, level_text

_DECIMAL = re.compile(r"(?:\+|(-))?0*([0-9]+)(?:(\.[0-9]*[1-9])0*|\.0*)?")
#: What PostgreSQL and DuckDB load into a boolean column.
_TRUTHS = dict.fromkeys(("true", "t", "yes", "y"), "true") | dict.fromkeys(
    ("false", "f", "no", "n"), "false"
)


def texts_by_stored_value(column: Column) -> dict[str, list[str]]:
    """For each number, without needless zeros, or truth value: a text of each level that it is."""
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


def stored_forms(text: str) -> list[str]:
    """How a database may write the number or truth value that this text came from."""
    if text.lower() in ("true", "false"):
        return [text.lower(), str(int(text.lower() == "true"))]
    try:
        number = float(text)
    except ValueError:
        return []
    if text not in (repr(number), level_text(number)):
        return [text]
    return [repr(number), level_text(number), *_as_float32(text)]


def _as_float32(text: str) -> list[str]:
    """A column of 32-bit floats writes 0.1 for the level 0.10000000149011612."""
    if "." not in text or not _DECIMAL.fullmatch(text) or abs(float(text)) > 2**24:
        return []
    single = np.float32(text)
    return [str(single)] if repr(float(single)) == text != str(single) else []
