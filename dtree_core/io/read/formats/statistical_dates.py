"""SPSS, Stata and SAS keep a date as a count. Only its display format says of what, since when.

A week, month or quarter is its first day. In SPSS and SAS, a time alone is a number of seconds.
"""

import re

import numpy as np
import pyarrow as pa

from dtree_core.io.read.formats.cell_text import clock_text

_SECOND, _DAY = 1000, 86_400_000
_ORIGINS = {"SPSS": "1582-10-14", "Stata": "1960-01-01", "SAS": "1960-01-01"}
#: Display formats, and the milliseconds in one unit of the count. The first match decides.
_UNITS = {
    "SPSS": {r"[AEJS]?DATE|QYR|MOYR|WKYR|YMDHMS": _SECOND},
    "Stata": {r"%-?t[cC]": 1, r"%-?t?d": _DAY},
    "SAS": {
        r"DATETIME|DATEAMPM|MDYAMPM|DT(DATE|MONYY|WKDATX|YEAR|YYQC)|NLDATM|EURDFDT"
        r"|(IS|[BE])8601D[TNZX]": _SECOND,
        r"DATE|DDMMYY|MMDDYY|YYMM|MMYY|MONYY|YYMON|YYQ|YEAR(?![A-Z_])|WEEKDAT|WORDDAT|JULIAN"
        r"|NLDATE|EURDF(DD|DE|MY|WDX|WKX)|(IS|[BE])8601DA": _DAY,
    },
}
#: The display formats of a time alone.
_CLOCKS = {"SPSS": r"TIME", "SAS": r"TIME|TOD|HHMM|NLTIM|(IS|[BE])8601TM"}
#: Stata's weeks, months, quarters and half-years, by how many a year has.
_PERIODS = {"w": 52, "m": 12, "q": 4, "h": 2}
#: Far past any year that can be read, and far from overflowing.
_FARTHEST = 1e15


def as_moments(counts: pa.Array, program: str, shown: str) -> pa.Array | None:
    """ISO texts, if the display format `shown` is one for dates. A period gives its first day."""
    period = re.match(r"%-?t([wmqh])", shown)
    unit = next((unit for form, unit in _UNITS[program].items() if re.match(form, shown)), None)
    values = counts.fill_null(0).to_numpy().astype(np.float64)
    if period:
        moments = _period_starts(values, _PERIODS[period[1]])
    elif unit:
        elapsed = np.rint(np.clip(values, -_FARTHEST / unit, _FARTHEST / unit) * unit)
        moments = np.datetime64(_ORIGINS[program], "ms") + elapsed.astype("timedelta64[ms]")
    else:
        return None
    blank = counts.is_null().to_numpy(zero_copy_only=False)
    return pa.array(moments, mask=blank).cast(pa.string())


def as_clock_texts(counts: pa.Array, program: str, shown: str) -> pa.Array | None:
    """Return texts such as `08:30:00`, if the display format `shown` is one for a time alone."""
    if program not in _CLOCKS or not re.match(_CLOCKS[program], shown):
        return None
    encoded = counts.dictionary_encode()
    texts = pa.array(map(clock_text, encoded.dictionary.to_pylist()), pa.string())
    return texts.take(encoded.indices)


def _period_starts(counts: np.ndarray, per_year: int) -> np.ndarray:
    farthest = 20_000 * per_year
    years, periods = np.divmod(np.clip(counts, -farthest, farthest).astype(np.int64), per_year)
    step = np.timedelta64(7, "D") if per_year == 52 else np.timedelta64(12 // per_year, "M")
    starts = np.datetime64("1960", "Y") + years.astype("timedelta64[Y]") + periods * step
    return starts.astype("datetime64[ms]")
