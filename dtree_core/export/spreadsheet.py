"""Tables as CSV that a spreadsheet opens without running anything."""

import pandas as pd

from dtree_core.data.reading.numbers import PLAIN_DECIMAL, parse_number

#: What a spreadsheet takes for a formula, unless it is only a number such as -1 234,50 €.
_FORMULA = r"\s*[=+\-@]"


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
    # The commonest numbers are passed over in compiled code.
    suspects = texts[texts.str.match(_FORMULA) & ~texts.str.fullmatch(PLAIN_DECIMAL.pattern)]
    formulas = [text for text in suspects.unique().tolist() if not _is_only_a_number(text)]
    return texts.mask(texts.isin(formulas), "'" + texts)


def _is_only_a_number(text: str) -> bool:
    """With letters in its unit, an amount such as -EUR5 or -A$5 would name a cell."""
    number = parse_number(text)
    return number is not None and not any(map(str.isalpha, number.unit))
