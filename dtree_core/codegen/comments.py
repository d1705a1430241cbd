"""Write sentences as comments in exported code."""

from collections.abc import Iterable


def comments(mark: str, sentences: Iterable[object]) -> list[str]:
    """Return a line for each sentence that is not empty, with users' line breaks escaped."""
    return [
        f"{mark} " + "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
        for text in filter(None, map(str, sentences))
    ]
