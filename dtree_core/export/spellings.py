"""The texts that stand for each level, as exported code must recognise them."""

from dtree_core.data.schema import Column, level_text


def level_codes(column: Column) -> dict[str, int]:
    """Each level and each of its original spellings, to the level's code."""
    codes = {level: code for code, level in enumerate(column.levels)}
    spellings = column.reading.spellings.items()
    return codes | {
        text: codes[level] for text, level in spellings if level in codes and text not in codes
    }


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
