"""Write the ranked list of rows to act on, with the added columns before the user's."""

import numpy as np
import pandas as pd
import pyarrow as pa

from dtree_core.io.write.added_columns import free_names
from dtree_core.io.write.spreadsheet import to_csv
from dtree_core.scoring.action_list import ActionList


def action_columns(listed: ActionList, taken: list[str]) -> pd.DataFrame:
    """Return the list's own columns, best first, under names that are not `taken`."""
    table = listed.table()
    names = [name[0].upper() + name[1:] for name in table]
    return table.set_axis(free_names(names, taken), axis=1)


def list_table(
    listed: ActionList, cells: dict[str, pa.ChunkedArray], most: int | None = None
) -> pd.DataFrame:
    """Return the first `most` rows of the list, each with its cells as they were given."""
    ours = action_columns(listed, list(cells))[:most]
    given = pa.table(cells).take(np.asarray(ours.index)).to_pandas()
    return pd.concat([ours.reset_index(drop=True), given], axis=1)


def list_csv(listed: ActionList) -> bytes:
    return to_csv(list_table(listed, listed.rows.source.cells()))
