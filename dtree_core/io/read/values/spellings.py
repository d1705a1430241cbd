"""Which texts in a column are one category written in several ways."""

import unicodedata
from collections.abc import Iterable, Mapping

_YES = ("yes", "y", "true", "t", "oui", "o", "vrai", "ja", "wahr", "1")
_NO = ("no", "n", "false", "f", "non", "faux", "nein", "falsch", "0")
_ANSWERS = dict.fromkeys(_YES, "yes") | dict.fromkeys(_NO, "no")
_PLAIN_PUNCTUATION = str.maketrans("‘’“”–—", "''\"\"--")


def spelling_key(text: str) -> str:
    plain = unicodedata.normalize("NFKC", text).translate(_PLAIN_PUNCTUATION)
    return " ".join(plain.lower().split()).removesuffix(".")


def spelling_keys(texts: Iterable[str]) -> dict[str, str]:
    """For one column's texts: those with the same key are the same category."""
    keys = {text: spelling_key(text) for text in texts}
    distinct = set(keys.values())
    # Letters alone (F, N, O, T) may be codes for anything, so one whole word must vouch for them.
    if distinct <= _ANSWERS.keys() and any(len(key) > 1 for key in distinct):
        return {text: _ANSWERS[key] for text, key in keys.items()}
    return keys


def merged_spellings(n_rows: Mapping[str, int]) -> dict[str, str]:
    """Each rarer spelling, to the commonest one. A tie goes to the one that came first."""
    keys = spelling_keys(n_rows)
    commonest: dict[str, str] = {}
    for text in sorted(n_rows, key=lambda text: -n_rows[text]):
        commonest.setdefault(keys[text], text)
    return {text: commonest[key] for text, key in keys.items() if commonest[key] != text}
