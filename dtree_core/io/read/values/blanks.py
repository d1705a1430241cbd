"""Recognise the ways in which people write "no value".

The Python export embeds this source, so it imports only the standard library and suits Python 3.9.
"""

import re
from collections.abc import Collection

_SPREADSHEET_ERRORS = (
    *("#n/a", "#na", "#nv", "#div/0!", "#value!", "#valeur!", "#wert!", "#ref!", "#num!"),
    *("#nombre!", "#name?", "#nom?", "#null!"),
)
_ALWAYS = frozenset(
    ("", "?", "n/a", "n.a.", "n/d", "n.d.", "nan", "null", "<na>", "\\n", "(blank)", "(vide)")
).union(_SPREADSHEET_ERRORS)
_DASHES = frozenset(("-", "--", "---", "–", "—", ".", "..", "...", "…"))
_WORDS = frozenset(("na", "nd", "nc", "none", "nil", "nat", "missing", "unknown", "inconnu"))
_INFINITE = frozenset(("inf", "+inf", "-inf", "infinity", "-infinity", "∞", "-∞"))

#: Blank among numbers or dates, in lower case.
AMONG_VALUES = _ALWAYS | _DASHES | _WORDS | _INFINITE | {":"}


def is_blank(text: str) -> bool:
    """Return whether this would be a blank in a column of numbers or dates."""
    return text.strip().lower() in AMONG_VALUES


def is_blank_category(text: str) -> bool:
    """Return whether a trimmed text that is none of a model's categories stands for a blank."""
    return text in ("NA", "NaT", *_DASHES) or (text.lower() in _ALWAYS and text != "Nan")


def blank_levels(levels: Collection[str]) -> set[str]:
    """Return the blanks among a text column's trimmed values. `None` and `unknown` never are."""
    blanks = {level for level in levels if level.lower() in _ALWAYS or level == "NaT"}
    # "Nan" is a name and a Thai province.
    blanks.discard("Nan")
    others = [level for level in levels if not is_blank(level)]
    # Among codes such as FR and EMEA, NA is Namibia or North America.
    if "NA" in levels and not (others and all(re.fullmatch("[A-Z]{2,5}", o) for o in others)):
        blanks.add("NA")
    # Beside "+", a dash is a sign or a grade.
    if others and all(any(map(str.isalnum, other)) for other in others):
        blanks.update(_DASHES.intersection(levels))
    return blanks
