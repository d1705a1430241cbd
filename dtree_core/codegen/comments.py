"""Sentences as comments in exported code."""

from collections.abc import Iterable


def comments(mark: str, sentences: Iterable[object]) -> list[str]:
    """A line for each that is not empty. No line break in a user's text can end the comment."""
    return [
        f"{mark} " + "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
        for text in filter(None, map(str, sentences))
    ]
