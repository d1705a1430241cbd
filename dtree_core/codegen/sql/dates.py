"""A date's text as microseconds since 1970, in the forms that the reader knows.

SQLite has no regular expressions, and each database's own parser has its own idea of the day's
place and of zones. So the text is taken apart with LTRIM, which they all share.
"""

from string import ascii_lowercase, digits

from dtree_core.codegen.sql.dialects import Dialect, quoted_text
from dtree_core.io.read.values.date_forms import MONTH_NAMES, PIVOT

_DIGITS = quoted_text(digits)
_ALPHABET = ascii_lowercase + "äéûÄÉÛ"
_LETTERS, _WORDS = quoted_text(_ALPHABET), quoted_text(_ALPHABET + " .,-/")
#: The days from a spreadsheet's day zero to 1970.
_DAY_COUNT_OF_1970 = 25_569


def date_steps(text: str, day_first: bool, dialect: Dialect, prefix: str) -> list[dict[str, str]]:
    """Columns to define, each step's from those before. The last is named `prefix` + "moment"."""

    def step(**columns: str) -> dict[str, str]:
        return {prefix + name: sql.replace("@", prefix) for name, sql in columns.items()}

    day, month = ("@a", "@b") if day_first else ("@b", "@a")
    first_day = dialect.days.format("@year", "@month")
    last_day = (
        "CASE WHEN @month = 2 THEN CASE WHEN @year % 4 = 0 AND (@year % 100 > 0 OR @year % 400 = 0)"
        " THEN 29 ELSE 28 END WHEN @month IN (4, 6, 9, 11) THEN 30 ELSE 31 END"
    )
    return [
        {prefix + "text": f"LOWER({text})"},
        # The text from its first number on, then from its second, and its third.
        step(first=f"LTRIM(@text, {_WORDS})"),
        step(second=_past_number("@first")),
        step(
            third=_past_number("@second"),
            before=f"RTRIM({_before('@text', '@first')}, ' .,-/')",
            between=f"RTRIM(LTRIM({_before('@first', '@second')}, {_DIGITS}), ' .,-/')",
            a=_integer("@first"),
            b=_integer("@second"),
            width=f"LENGTH({_leading('@first')})",
        ),
        step(named=f"COALESCE({_month('@between')}, {_month('@before')})"),
        step(
            written_year="CASE WHEN @width = 4 THEN @first WHEN @named > 0 THEN @second"
            " ELSE @third END",
            month=f"CASE WHEN @width = 4 THEN @b ELSE COALESCE(@named, {month}) END",
            day=f"CASE WHEN @width = 4 THEN {_integer('@third')} WHEN @named > 0 THEN @a"
            f" ELSE {day} END",
            time=f"CASE WHEN @named > 0 THEN @third ELSE {_past_number('@third')} END",
        ),
        step(
            year=f"{_integer('@written_year')} + CASE LENGTH({_leading('@written_year')})"
            f" WHEN 4 THEN 0 WHEN 2 THEN CASE WHEN SUBSTR(@written_year, 1, 2) < '{PIVOT}'"
            " THEN 2000 ELSE 1900 END END",
            hour=f"COALESCE({_integer('@time')}, 0)",
            minutes=f"SUBSTR(LTRIM(@time, {_DIGITS}), 2)",
            tail=f"REPLACE(REPLACE(LTRIM(@time, '{digits}:h.,'), ' ', ''), ':', '')",
        ),
        step(
            hours="CASE SUBSTR(@tail, 1, 2) WHEN 'am' THEN @hour % 12"
            " WHEN 'pm' THEN @hour % 12 + 12 ELSE @hour END",
            minute=_part("@minutes", 1),
            seconds="CASE WHEN SUBSTR(@minutes, 3, 1) = ':' THEN SUBSTR(@minutes, 4) ELSE '' END",
            zone="LTRIM(@tail, 'apm')",
        ),
        step(
            whole=_part("@seconds", 1),
            fraction="CASE WHEN SUBSTR(@seconds, 3, 1) IN ('.', ',') THEN CAST(SUBSTR("
            f"{_leading('SUBSTR(@seconds, 4)')} || '000000', 1, 6) AS INTEGER) ELSE 0 END",
            shift="CASE SUBSTR(@zone, 1, 1) WHEN '+' THEN 1 WHEN '-' THEN -1 ELSE 0 END"
            f" * ({_part('@zone', 2)} * 3600 + {_part('@zone', 4)} * 60 + {_part('@zone', 6)})",
        ),
        step(
            moment=f"CASE WHEN @width = 5 AND LTRIM(@text, '{digits}.,') = '' AND @third = ''"
            f"\n    THEN ROUND((@a - {_DAY_COUNT_OF_1970} + CAST('0.' || @second || '0'"
            " AS DOUBLE PRECISION)) * 86400) * 1000000"
            "\n    WHEN @width IN (1, 2, 4) AND @year > 0 AND @month BETWEEN 1 AND 12"
            f"\n    AND @day BETWEEN 1 AND {last_day}"
            "\n    AND @hours < 24 AND @minute < 60 AND @whole < 60"
            f"\n    THEN (CAST({first_day} + @day - 1 AS BIGINT) * 86400 + @hours * 3600"
            " + @minute * 60 + @whole - @shift) * 1000000 + @fraction END"
        ),
    ]


def _before(text: str, rest: str) -> str:
    return f"SUBSTR({text}, 1, LENGTH({text}) - LENGTH({rest}))"


def _leading(text: str) -> str:
    """The digits at the start."""
    return _before(text, f"LTRIM({text}, {_DIGITS})")


def _integer(text: str) -> str:
    """The number at the start, cut short where it might overflow."""
    return f"CAST(NULLIF(SUBSTR({_leading(text)}, 1, 5), '') AS INTEGER)"


def _part(text: str, position: int) -> str:
    """The two digits at this position, or 0."""
    return f"CAST('0' || {_leading(f'SUBSTR({text}, {position}, 2)')} AS INTEGER)"


def _past_number(text: str) -> str:
    return f"LTRIM(LTRIM({text}, {_DIGITS}), {_WORDS})"


def _month(words: str) -> str:
    """The month that the last word names. LOWER may have left a capital with an accent."""
    word = f"SUBSTR({words}, LENGTH(RTRIM({words}, {_LETTERS})) + 1)"
    whens = " ".join(
        f"WHEN '{spelling}' THEN {number}"
        for number, names in enumerate(MONTH_NAMES, 1)
        for name in names.split()
        for spelling in dict.fromkeys([name, name.translate(str.maketrans("äéû", "ÄÉÛ"))])
    )
    return f"CASE {word}\n    {whens} END"
