"""Every row of the user's table, sorted for action, with our columns before theirs."""

import numpy as np
import pandas as pd
import pyarrow as pa

from dtree_core.data.reading.grid import tidy
from dtree_core.evaluation.deciding.costs import Costing
from dtree_core.export.download.files import grid_of
from dtree_core.export.download.placed import free_names
from dtree_core.export.spreadsheet import to_csv
from dtree_core.handover.summary import Summary
from dtree_core.project.tables import LoadedTable


def our_columns(summary: Summary) -> pd.DataFrame:
    """In the table's order, under names that it does not have."""
    plan, listed, evidence = summary.plan, summary.listed, summary.evidence
    study, estimate = evidence.fit.study, evidence.segments.estimate_name
    use = np.where(evidence.frame[study.problem.target].isna(), "no target", "weight of 0")
    use[study.train_rows], use[study.test_rows] = "training", "test"
    if isinstance(plan, Costing) and not plan.has_cutoff:
        first = {"Answer": np.array(evidence.rows.schema.class_names, dtype=object)[listed.answers]}
    else:
        first = {"Act": np.where(listed.acted, "yes", "no")}
    columns = first | {
        "Segment": listed.segments + 1,
        estimate[0].upper() + estimate[1:]: listed.estimates,
        "Used for": use,
    }
    return pd.DataFrame(columns).set_axis(free_names(columns, evidence.frame.columns), axis=1)


def given_cells(loaded: LoadedTable) -> dict[str, pa.ChunkedArray]:
    """The table's columns as text, before any spelling was merged or marker blanked."""
    return tidy(grid_of(loaded.source.raw, loaded.used_options))[0]


def rows_csv(summary: Summary, loaded: LoadedTable) -> bytes:
    given = pa.table(given_cells(loaded)).to_pandas()
    return to_csv(pd.concat([our_columns(summary), given], axis=1).take(summary.listed.order))
