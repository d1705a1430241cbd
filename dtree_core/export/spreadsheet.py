"""Tables as CSV that a spreadsheet opens without running anything."""

import pandas as pd

#: What a spreadsheet takes for a formula, unless it is only a number such as -1 234,50 €.
_FORMULA = r"\s*[=+\-@]"
_NUMBER = (
    r"\s*[+\-]\s?[$€£]?[0-9.,][0-9.,\s" + "\u00a0\u202f" + r"]*(?:[eE][+\-]?[0-9]+)?\s?[%$€£]?\s*"
)


def to_csv(table: pd.DataFrame, separator: str = ",", decimal: str = ".") -> bytes:
    """UTF-8 with a byte-order mark, which is how Excel knows it."""
    columns = [_as_text(values) for _, values in pd.DataFrame(table, copy=False).items()]
    header = _as_text(pd.Series(table.columns, dtype="str")).tolist()
    safe = pd.concat(columns, axis=1)
    return safe.to_csv(header=header, index=False, sep=separator, decimal=decimal).encode(
        "utf-8-sig"
    )


def _as_text(values: pd.Series) -> pd.Series:
    if values.dtype.kind in "biufmM":
        return values
    texts = values.astype("str")
    risky = texts.str.match(_FORMULA) & ~texts.str.fullmatch(_NUMBER)
    return texts.mask(risky, "'" + texts)
