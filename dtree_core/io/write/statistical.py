"""Write the dates, times and declared missing values of an SPSS, Stata or SAS file as it does."""

import io
import re
from typing import Any

import pandas as pd

from dtree_core.io.read.layout.grid import Grid
from dtree_core.schema import level_text

#: SPSS's and SAS's display formats for a number of seconds.
_TIME = re.compile(r"[DM]?TIME|TOD|HHMM|(IS|[BE])8601TM")


def cells_as_shown(
    file: bytes, form: str, encoding: str | None, grid: Grid
) -> dict[str, pd.Series]:
    """Return the cells of the columns that the grid holds in another form than the file shows."""
    cells = dict(zip(grid.names, grid.columns, strict=True))
    about = _read(file, form, encoding, metadataonly=True)[1]
    dates = (name for name, kind in grid.kinds.items() if kind == "date")
    shown = {name: _without_zeros(cells[name].to_pandas()) for name in dates}
    times = [n for n, style in about.original_variable_types.items() if _TIME.match(style or "")]
    if not (names := list({*times, *about.missing_ranges})):
        return shown
    for name, stored in _read(file, form, encoding, usecols=names)[0].items():
        if name in times:
            shown[name] = stored.map(_clock_text, na_action="ignore")
            continue
        has_labels = grid.kinds.get(name) == "text"
        labels = about.variable_value_labels.get(name, {}) if has_labels else {}
        codes = {code: labels.get(code) or level_text(code) for code in stored.dropna().unique()}
        texts = shown.get(name, cells[name].to_pandas())
        shown[name] = texts.mask(texts == "", stored.map(codes).astype(object))
    return shown


def _read(file: bytes, form: str, encoding: str | None, **options: Any) -> Any:
    import pyreadstat

    options |= {"user_missing": True} if form == "sav" else {}
    options |= {"encoding": encoding} if form != "por" else {}
    read = getattr(pyreadstat, f"read_{form}")
    try:
        return read(io.BytesIO(file), disable_datetime_conversion=True, **options)
    except UnicodeError:  # The table itself was then read in this encoding.
        if encoding is not None:
            raise
        return _read(file, form, "cp1252", **options)


def _without_zeros(moments: pd.Series) -> pd.Series:
    """Return the moments without their time or their milliseconds, if those are 0 in every row."""
    for zeros in (".000", " 00:00:00"):
        if (moments.str.endswith(zeros) | (moments == "")).all():
            moments = moments.str.removesuffix(zeros)
    return moments


def _clock_text(seconds: float) -> str:
    minutes, milliseconds = divmod(round(abs(seconds) * 1000), 60_000)
    text = f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"
    return "-" * (seconds < 0) + text.removesuffix(".000")
