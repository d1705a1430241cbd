"""What other programs call the columns whose headers the reader changed."""

from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest

import pyarrow.compute as pc

from dtree_core.io.read.layout.grid import Grid


def kept_positions(grid: Grid) -> list[int]:
    """Return the positions of the grid's columns that have a header or a value."""
    return [
        position
        for position, (header, cells) in enumerate(zip_longest(grid.names, grid.columns))
        if (header or "").strip()
        or pc.any(pc.not_equal(pc.utf8_trim_whitespace(cells), "")).as_py()
    ]


def headers_of(grid: Grid, names: Sequence[str]) -> dict[str, tuple[str, ...]]:
    """`Reading.headers`, by name. `names` are those that the grid's columns were given."""
    kept = [(at, grid.names[at]) for at in kept_positions(grid) if at < len(grid.names)]
    found, n_written, n_seen = {}, Counter(grid.names), Counter[str]()
    for (position, header), name in zip(kept, names, strict=False):
        tidied, copy = " ".join(header.split()), n_seen[header]
        n_seen[header] += 1
        # pandas and DuckDB each make up a name for a header that is empty or repeated.
        if not tidied:
            made_up = [f"Unnamed: {position}", f"column{position}"]
        else:
            made_up = [f"{header}.{copy}", f"{tidied}_{copy}"] if copy else []
        others = [other for other in made_up if other not in n_written]
        if not made_up or n_written[header] == 1:
            others.insert(0, header)
        # With `a ` beside `a`, the first one's name is the second one's header.
        every = tuple(dict.fromkeys([*others, name] if tidied == name else [name, *others]))
        if len(every) > 1:
            found[name] = every
    return found
