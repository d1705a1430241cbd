"""Counts and lists in plain words."""

from collections.abc import Sequence
from datetime import timedelta, timezone


def count_text(count: float) -> str:
    """Return a count as text, with a decimal if it is not whole.

    Rows become fractions when their blanks are shared out.
    """
    return f"{count:,.1f}".removesuffix(".0") if not 0 < count < 0.05 else "<0.1"


def counted(count: float, singular: str, plural: str = "") -> str:
    return f"{count_text(count)} {singular if count == 1 else plural or singular + 's'}"


def joined(items: Sequence[str], word: str = "or", most: int | None = None) -> str:
    """Return the items as `a, b or c` or, with `most` of 2, as `a, b or 3 others`.

    "Or 3 more" would read as a bound.
    """
    if most is not None and len(items) > most + 1:
        items = [*items[:most], f"{len(items) - most:,} {'others' if word == 'or' else 'more'}"]
    return f"{', '.join(items[:-1])} {word} {items[-1]}" if len(items) > 1 else "".join(items)


def zone_name(utc_offset: int) -> str:
    """Return the name of the zone that is this many minutes east of UTC, such as `UTC+09:00`."""
    return timezone(timedelta(minutes=utc_offset)).tzname(None)


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def share_text(share: float, digits: int = 0) -> str:
    """Return a percentage that is 0% or 100% only if the share is.

    One near either end gets a decimal.
    """
    if share < 1e-12 or share > 1 - 1e-12:
        return f"{share + 0.0:.{digits}%}".replace("-0", "0")
    for shown in (digits, max(digits, 1)):
        if 0 < round(100 * share, shown) < 100:
            return f"{share:.{shown}%}"
    return "<0.1%" if share < 0.5 else ">99.9%"
