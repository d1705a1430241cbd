"""Guess the hundred years in which a column's two-digit years lie."""

import re
from collections.abc import Collection

from dtree_core.io.read.values.date_forms import FIRST_YEAR

_BIRTH_NAME = re.compile(r"birth|born|naiss|geb(urt|oren)|(?<![a-z])(dob|ddn)(?![a-z])", re.I)
_FUTURE_NAME = re.compile(r"expir|matur|until|[ée]ch[ée]ance|(?<![a-z])(due|ends?)(?![a-z])", re.I)
#: Excel puts these years in the 1900s, and POSIX puts them in the 2000s.
_DISPUTED = range(30, 69)
#: Someone born in one of these could be a child, or very old.
_CHILD_OR_OLD = range(15, 30)


def guess_first_year(name: str, years: Collection[int]) -> tuple[int, list[int]]:
    """Return the first of the hundred years, and the two-digit years that remain in doubt.

    Today's date plays no part, so that a file reads the same whenever it is opened.
    """
    if _BIRTH_NAME.search(name):
        return 1930, sorted(year for year in years if year in _CHILD_OR_OLD)
    disputed = sorted(year for year in years if year in _DISPUTED)
    is_recent = max(years) < _DISPUTED.stop and min(years) < _DISPUTED.start
    if _FUTURE_NAME.search(name) or is_recent:
        return FIRST_YEAR, disputed
    return first_year_from(1900 + min([50, *disputed])), disputed


def first_year_from(year: int) -> int:
    """Return the start of this year's decade, which leaves room for slightly earlier rows."""
    return year // 10 * 10


def first_year_around(earliest: int, latest: int) -> int:
    """Return where two-digit years start in new rows, for a column written with four digits."""
    if 1900 <= earliest < FIRST_YEAR and latest - earliest < 100:
        return max(first_year_from(earliest), latest - 99)
    return FIRST_YEAR
