"""Let go of the cells that nothing will look at, while a large text file is being split."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dtree_core.io.read.layout.grid import TOTAL
from dtree_core.io.read.layout.inserted_rows import TRIAL_ROWS, total_labels

#: No text file that is read holds it.
_STAND_IN = "\0"
_BATCHES_PER_RELEASE = 16
#: A cell that may be a footer's label, or that a download may have to guard as a formula.
_TELLING = rf"(?i)^({TOTAL.pattern})$|^[\pZ\pC]*[=+\-@]"


def with_stand_ins(
    batches: Iterable[pa.RecordBatch], header: Sequence[str], is_wanted: Callable[[str], bool]
) -> list[pa.ChunkedArray]:
    """Return the columns, with one shared stand-in for most cells of those that are not wanted.

    `tidy` keeps the same rows as it would of the real cells, since every cell that it reads stays:
    the first and the last rows, those near a row of under two cells, a copy of a name, the label
    of a total, and all of a table that may have subtotals.
    """
    names = [" ".join(name.split()) for name in header]
    times = Counter(names)
    spare = [i for i, name in enumerate(names) if name and times[name] == 1 and not is_wanted(name)]
    chunks: list[list[pa.Array]] = [[] for _ in names]
    stand_ins, n_full_rows = pa.repeat(_STAND_IN, 0), 0
    end: tuple[list[pa.Array], bool] = ([], False)
    judged = ((batch.columns, _is_full(batch)) for batch in batches)
    for (columns, is_full), (_, is_next_full) in pairwise(chain(judged, [end])):
        if len(chunks[0]) % _BATCHES_PER_RELEASE == 0:
            pa.default_memory_pool().release_unused()
        n_rows = len(columns[0])
        if n_full_rows < TRIAL_ROWS:
            n_full_rows += n_rows * is_full
            whole = [pa.chunked_array([cells]) for cells in columns]
            spare = [] if total_labels(whole, np.ones(n_rows, bool)) else spare
        elif is_full and is_next_full:
            if len(stand_ins) < n_rows:
                stand_ins = pa.repeat(_STAND_IN, 2 * n_rows)
            for i in spare:
                columns[i] = columns[i] if _may_tell(columns[i], names[i]) else stand_ins[:n_rows]
        for own, cells in zip(chunks, columns, strict=True):
            own.append(cells)
    return [pa.chunked_array(own, pa.string()) for own in chunks]


def _is_full(batch: pa.RecordBatch) -> bool:
    """Return whether there are rows, and each has at least two filled cells."""
    n_filled = np.zeros(len(batch), np.int32)
    for cells in batch.columns if len(batch) else ():
        n_filled += np.asarray(pc.not_equal(pc.utf8_trim_whitespace(cells), ""))
        if n_filled.min() > 1:
            return True
    return False


def _may_tell(cells: pa.Array, name: str) -> bool:
    texts = pc.utf8_trim_whitespace(cells)
    words = texts.filter(pc.not_equal(pc.ascii_ltrim(texts, "0123456789+-."), ""))
    words = words.filter(pc.invert(pc.match_substring_regex(words, r"^[+-]?[0-9]+,[0-9]+$")))
    tests = pc.equal(texts, name), pc.match_substring_regex(words, _TELLING)
    return any(pc.any(each).as_py() for each in tests)
