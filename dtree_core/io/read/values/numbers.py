"""Parse numbers as people write them: `1 234,50 €`, `12.5%`, `($5.00)`.

The Python export embeds this source, so it imports only the standard library and suits Python 3.9.
"""

import math
import re
from decimal import Decimal
from typing import NamedTuple

_UNIT = r"(?:US|CA|AU|[ACR])?\$|[€£¥₹₩₽%]|EUR|USD|GBP|CHF|CAD"
_FORMATTED = re.compile(
    rf"(?P<sign>[-+]?) ?(?P<before>{_UNIT})? ?(?P<inner>[-(]?)"
    r"(?P<digits>[0-9.,](?:[0-9.,' ]*[0-9.])?)(?P<exponent>[eE][-+]?[0-9]+)?"
    rf"(?P<close>[-)]?) ?(?P<after>{_UNIT})?"
)
#: The commonest form. With three decimals, the point might group thousands instead.
PLAIN_DECIMAL = re.compile(r"-?[0-9]{1,20}\.(?:[0-9]{1,2}|[0-9]{4,})")
#: `26:00:00`, and the same as Python and pandas print it. `26:00` may be hours or minutes.
_DURATION = re.compile(
    r"(-?)(?:([0-9]{1,6}) days?,? \+?)?([0-9]{1,9}):([0-5][0-9]):([0-5][0-9](?:[.,][0-9]{1,9})?)"
)
_FULL_WIDTH = {0xFEE0 + code: code for code in range(ord("!"), ord("~") + 1)}
_PLAIN_SIGNS = _FULL_WIDTH | str.maketrans("\u00a0\u202f\u2009−–’", "   --'")


def _digits_pattern(mark: str, group: str) -> re.Pattern[str]:
    western = rf"[1-9]\d{{0,2}}([{group} '])\d{{3}}(?:\1\d{{3}})*"
    indian = rf"[1-9]\d?(?:[{group}]\d\d)+[{group}]\d{{3}}" if group == "," else western
    return re.compile(rf"(?:\d+|{western}|{indian})(?:[{mark}]\d*)?|[{mark}]\d+")


_DIGITS = {".": _digits_pattern(".", ","), ",": _digits_pattern(",", ".")}


class Number(NamedTuple):
    """A text's value under each decimal mark; NaN under a mark that cannot produce it."""

    with_point: float
    with_comma: float
    unit: str

    @property
    def mark(self) -> "str | None":
        """Return the decimal mark that this text proves, if it proves one."""
        if math.isnan(self.with_point):
            return ","
        return "." if math.isnan(self.with_comma) else None

    @property
    def is_ambiguous(self) -> bool:
        return self.mark is None and self.with_point != self.with_comma

    def value(self, decimal: str, takes_fractions: bool = False) -> float:
        """Return the number as written or, with `takes_fractions`, 6% as 0.06."""
        value = self.with_point if (self.mark or decimal) == "." else self.with_comma
        if takes_fractions and self.unit == "%":
            return float(Decimal(repr(value)).scaleb(-2))  # 1.1 / 100 is not exactly 0.011.
        return value


def parse_duration(text: str) -> "Number | None":
    """Return a duration as a number of seconds, or None for any other text."""
    found = _DURATION.fullmatch(text.strip())
    if not found:
        return None
    sign, days = -1 if found[1] else 1, found[2]
    clock = 3600 * int(found[3]) + 60 * int(found[4]) + Decimal(found[5].replace(",", "."))
    seconds = float(sign * 86_400 * int(days) + clock if days else sign * clock)
    return Number(seconds, seconds, "s")


def without_flags(text: str) -> str:
    """Return a cell without the letters that Eurostat puts after it, as in `5.1 e` or `: c`."""
    found = re.fullmatch(r"(:|-?[0-9][0-9., ]*) [bcdefimnprsuvz]{1,4}", text.strip())
    return found[1].strip() if found else text


def parse_number(text: str) -> "Number | None":
    if PLAIN_DECIMAL.fullmatch(text):
        return Number(float(text), math.nan, "")
    text = text.translate(_PLAIN_SIGNS).strip()
    bracketed = text.startswith("(") and text.endswith(")")
    found = _FORMATTED.fullmatch(text[1:-1].strip() if bracketed else text)
    if not found or (found["before"] and found["after"]):
        return None
    signs = "()" * bracketed + found["sign"] + found["inner"] + found["close"]
    if signs not in ("", "+", "-", "()"):
        return None
    sign = "-" if signs in ("-", "()") else ""
    values = []
    for mark, pattern in _DIGITS.items():
        value = math.nan
        if pattern.fullmatch(found["digits"]):
            plain = re.sub(rf"[^0-9{mark}]", "", found["digits"]).replace(mark, ".")
            value = float(sign + plain + (found["exponent"] or ""))
        values.append(value)
    if not any(map(math.isfinite, values)):
        return None
    return Number(values[0], values[1], found["before"] or found["after"] or "")
