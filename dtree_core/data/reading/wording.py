"""Phrases that the notes and errors share."""

from collections.abc import Collection, Iterable
from itertools import islice
from typing import Any

from dtree_core.data.phrases import joined


def listed(items: Iterable[object], most: int = 3, total: int | None = None) -> str:
    """The first few items, texts in quotes: `'a', 'b', 'c' and 4 more`.

    `total` is how many there are, where `items` holds only the first ones.
    """
    every = list(items)
    shown = [repr(_short(item)) if isinstance(item, str) else str(item) for item in every[:most]]
    if n_more := (total or len(every)) - len(shown):
        shown.append(f"{n_more:,} more")
    return joined(shown, "and")


def sample_of(values: Collection[Any]) -> dict[str, Any]:
    """A note's `examples` and `n_values`, so that it never holds a whole column."""
    return {"examples": tuple(islice(values, 3)), "n_values": len(values)}


def lines(numbers: list[int]) -> str:
    return f"line{'' if len(numbers) == 1 else 's'} {listed(numbers, 5)}"


def _short(text: str) -> str:
    return text if len(text) <= 50 else text[:49] + "…"


#: A note that holds one of these tells of something that the user should check.
GUESSED, LOST = "If that is wrong", "became blank"


def doubts_among(notes: Iterable[str]) -> list[str]:
    return [note for note in notes if GUESSED in note or LOST in note]
