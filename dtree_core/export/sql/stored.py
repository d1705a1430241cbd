"""How a database writes, as text, a category that it holds as another type."""

from dtree_core.data.schema import level_text


def stored_forms(text: str) -> list[str]:
    """How a database may write the number or truth value that this text came from."""
    if text.lower() in ("true", "false"):
        return [text.lower(), str(int(text.lower() == "true"))]
    try:
        number = float(text)
    except ValueError:
        return []
    return (
        [repr(number), level_text(number)] if text in (repr(number), level_text(number)) else [text]
    )
