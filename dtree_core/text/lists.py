"""Phrases that the notes and errors share."""

from collections.abc import Collection, Iterable, Sequence
from itertools import islice
from typing import Any

from dtree_core.text.phrases import joined, shortened

_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}


def listed(items: Iterable[object], most: int = 3, total: int | None = None) -> str:
    """Return the first few items as text, with texts in quotes: `'a', 'b', 'c' and 4 more`.

    `total` is how many there are, where `items` holds only the first ones.
    """
    every = list(items)
    shown = [
        repr(shortened(item, 50)) if isinstance(item, str) else str(item) for item in every[:most]
    ]
    if n_more := (total or len(every)) - len(shown):
        shown.append(f"{n_more:,} more")
    return joined(shown, "and")


def sample_of(values: Collection[Any]) -> dict[str, Any]:
    """Return a note's `examples` and `n_values`, so that it never holds a whole column."""
    return {"examples": tuple(islice(values, 3)), "n_values": len(values)}


def sample_of_lines(numbers: Sequence[int]) -> dict[str, Any]:
    return {"first_lines": tuple(numbers[:5]), "n_lines": len(numbers)}


def lines(first: Sequence[int], total: int) -> str:
    return f"line {first[0]}" if total == 1 else f"lines {listed(first, 5, total)}"


def separator_name(separator: str) -> str:
    return _SEPARATORS.get(separator, repr(separator))
