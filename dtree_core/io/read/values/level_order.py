"""The order of an ordinal column's levels, and how it follows a change in their spellings."""

from collections.abc import Collection, Mapping, Sequence

from dtree_core.io.read.values.spellings import spelling_key, spelling_keys
from dtree_core.schema import level_text


def levels_of(order: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(level_text(level).strip() for level in order))


def adapted_order(
    order: Sequence[str], present: Collection[str], spellings: Mapping[str, str]
) -> list[str]:
    """With each unlisted spelling after the level that it resembles, and without merged ones.

    `present` are the column's levels, and `spellings` the texts that were read as one of them.
    """
    merged = {text.strip() for text in spellings}.difference(present)
    keys = spelling_keys([*present, *merged])
    levels = levels_of(order)
    unlisted: dict[str, list[str]] = {}
    for level in sorted(set(present).difference(levels)):
        unlisted.setdefault(keys[level], []).append(level)
    adapted = []
    for level in levels:
        adapted += [level, *unlisted.pop(keys.get(level, spelling_key(level)), [])]
    return [level for level in adapted if level not in merged]
