"""Write the typed values of Parquet and statistical files as a CSV file would hold them."""

from decimal import Decimal
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

_PER_SECOND = {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9}


def clock_text(seconds: float) -> str:
    """Return a number of seconds as hours, minutes and seconds: `08:30:00`, `-26:00:01.5`."""
    minutes, rest = divmod(Decimal(repr(min(abs(seconds), 1e15))), 60)
    whole, _, fraction = f"{rest:012.9f}".rstrip("0").partition(".")
    clock = f"{'-' * (seconds < 0)}{int(minutes) // 60:02}:{int(minutes) % 60:02}:{whole}"
    return f"{clock}.{fraction}" if fraction else clock


def as_text(values: Any) -> Any:
    """Return an Arrow array as text, with large numbers in digits and durations in seconds."""
    if pa.types.is_duration(values.type):
        counts = values.cast(pa.int64()).cast(pa.float64(), safe=False)
        values = pc.divide(counts, _PER_SECOND[values.type.unit])
    texts = values.cast(pa.string())
    if not pa.types.is_floating(values.type):
        return texts
    # Arrow writes an exponent from 1e10 up. Past 2**53, a float's last digits mean nothing.
    has_exponent = pc.match_substring(texts, "e+").fill_null(False)
    if not pc.any(has_exponent).as_py():
        return texts
    written = map(Decimal, texts.filter(has_exponent).to_pylist())
    digits = [f"{number:f}" if abs(number) <= 2**53 else f"{number:e}" for number in written]
    mask = has_exponent.combine_chunks() if isinstance(texts, pa.ChunkedArray) else has_exponent
    return pc.replace_with_mask(texts, mask, pa.array(digits, pa.string()))
