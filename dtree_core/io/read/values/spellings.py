"""Tell which texts are one category written in several ways, and give a cell its category.

The Python export embeds this source, so it imports only the standard library and suits Python 3.9.
"""

import math
import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping

from dtree_core.io.read.values.blanks import is_blank_category

#: Yes and no, and TRUE and FALSE as a spreadsheet writes them in each language.
_TRUE = "true vrai wahr waar vero verdadero verdadeiro prawda истина"
_FALSE = "false faux falsch onwaar falso fałsz ложь"
_YES = f"1 y t o yes oui ja {_TRUE}"
_NO = f"0 n f no non nein {_FALSE}"
TRUTHS = dict.fromkeys(_TRUE.split(), "1") | dict.fromkeys(_FALSE.split(), "0")
ANSWERS = dict.fromkeys(_YES.split(), "yes") | dict.fromkeys(_NO.split(), "no")
_PLAIN_PUNCTUATION = str.maketrans("‘’“”–—", "''\"\"--")
_DECIMAL_NUMERAL = re.compile(r"-?[0-9]+(\.[0-9]+|,[0-9]{1,2})")


def _tidied(text: str) -> str:
    plain = unicodedata.normalize("NFKC", text).translate(_PLAIN_PUNCTUATION)
    return " ".join(plain.split()).removesuffix(".")


def spelling_key(text: str) -> str:
    """Return the text without its case, its extra spaces and its final full stop."""
    return _tidied(text).lower()


def truth_as_digit(text: str) -> str:
    """Return 1 for TRUE and 0 for FALSE, and any other text as it is."""
    return TRUTHS.get(text.strip().lower(), text)


def _matching_key(text: str) -> str:
    key = spelling_key(text)
    if _DECIMAL_NUMERAL.fullmatch(key):  # 2.0 is the category 2.
        return key.replace(",", ".").rstrip("0").rstrip(".")
    return key


class Categories:
    """The categories of a column that a model learnt from.

    `levels` maps each known text to its category, and `blanks` are the texts that stood for none.
    """

    def __init__(self, levels: Mapping[str, str], blanks: Collection[str] = ()) -> None:
        self.levels, self.blanks = levels, {text.strip() for text in blanks}
        self._by_key: dict[str, set[str]] = {}

    def read(self, cell: object) -> "str | None":
        """Return a cell's category, or None for a blank. A new category keeps its own text."""
        if cell is None or (isinstance(cell, float) and math.isnan(cell)):
            return None
        text = str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
        if text in self.levels:
            return self.levels[text]
        text = text.strip()
        if text in self.levels:
            return self.levels[text]
        return None if text in self.blanks or is_blank_category(text) else self.spelt_like(text)

    def spelt_like(self, text: str) -> str:
        """Return the one category that is spelt like this text, or else the text itself."""
        if not self._by_key:  # Most columns never need it.
            for spelling, level in self.levels.items():
                self._by_key.setdefault(_matching_key(spelling), set()).add(level)
        key = _matching_key(text)
        alike = self._by_key.get(key, set())
        if not alike and key in ANSWERS and _are_answers([key, *self._by_key]):
            same = [known for known in self._by_key if ANSWERS[known] == ANSWERS[key]]
            alike = {level for known in same for level in self._by_key[known]}
        return next(iter(alike)) if len(alike) == 1 else text


def _are_answers(keys: Collection[str]) -> bool:
    # Letters alone (F, N, O, T) may be codes for anything, so one whole word must vouch for them.
    return all(key in ANSWERS for key in keys) and any(len(key) > 1 for key in keys)


def spelling_keys(texts: Iterable[str]) -> dict[str, str]:
    """Return a key for each of a column's texts. Those with one key may be one category."""
    keys = {text: spelling_key(text) for text in texts}
    if _are_answers(set(keys.values())):
        return {text: ANSWERS[key] for text, key in keys.items()}
    return keys


def merged_spellings(n_rows: Mapping[str, int], *, in_doubt: bool = False) -> dict[str, str]:
    """Return the commonest spelling for each rarer one. A tie goes to the one that came first.

    Texts whose case may carry meaning, as in `AA`, `Aa` and `aa`, are merged only `in_doubt`.
    """
    merged: dict[str, str] = {}
    for key, texts in _alike(n_rows).items():
        ignores_case = in_doubt or key in ("yes", "no") or all(map(_is_ordinary_word, texts))
        commonest: dict[str, str] = {}
        for text in sorted(texts, key=lambda text: -n_rows[text]):
            merged[text] = commonest.setdefault(key if ignores_case else _tidied(text), text)
    return {text: merged[text] for text in n_rows if merged.get(text, text) != text}


def doubtful_spellings(levels: Iterable[str]) -> list[tuple[str, ...]]:
    """Return each group of categories that may be one."""
    return [tuple(texts) for texts in _alike(levels).values()]


def _alike(texts: Iterable[str]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for text, key in spelling_keys(texts).items():
        groups.setdefault(key, []).append(text)
    return {key: group for key, group in groups.items() if len(group) > 1}


def _is_ordinary_word(text: str) -> bool:
    """Return whether it is written as words are, unlike `Aa`, `Bbb`, `mW` or `x7Kq`."""
    words = re.findall(r"[^\W_]+", _tidied(text))
    letters = {letter for word in words if word.isalpha() for letter in word.lower()}
    is_regular = all(word in (word.lower(), word.upper(), word.capitalize()) for word in words)
    return is_regular and len(letters) >= 3
