"""Every row of the user's table, sorted for action, with our columns before theirs."""

import numpy as np
import pandas as pd
import pyarrow as pa

from dtree_core.decisions.costs import Costing
from dtree_core.io.read.layout.grid import tidy
from dtree_core.io.write.added_columns import free_names
from dtree_core.io.write.files import grid_of
from dtree_core.io.write.spreadsheet import to_csv
from dtree_core.project.tables import LoadedTable
from dtree_core.reports.summary import Summary


def action_columns(summary: Summary, loaded: LoadedTable) -> pd.DataFrame:
    """Return the columns that the list adds, in the table's order and under names that it lacks."""
    plan, listed, analysis = summary.plan, summary.listed, summary.analysis
    experiment, estimate = analysis.fit.experiment, analysis.segments.estimate_name
    use = np.where(analysis.frame[experiment.problem.target].isna(), "no target", "weight of 0")
    use[experiment.train_rows], use[experiment.test_rows] = "training", "test"
    if isinstance(plan, Costing) and not plan.has_cutoff:
        first = {"Answer": np.array(analysis.rows.schema.class_names, dtype=object)[listed.answers]}
    else:
        first = {"Act": np.where(listed.acted, "yes", "no")}
    columns = first | {
        "Segment": listed.segments + 1,
        estimate[0].upper() + estimate[1:]: listed.estimates,
        "Used for": use,
    }
    return pd.DataFrame(columns).set_axis(free_names(columns, loaded.unprepared.columns), axis=1)


def given_cells(loaded: LoadedTable) -> dict[str, pa.ChunkedArray]:
    """Return the table's columns as text, before any spelling was merged or marker blanked."""
    cells = tidy(grid_of(loaded.source.raw, loaded.used_options))[0]
    return {k: v.take(loaded.file_rows) for k, v in cells.items()} if loaded.n_kept else cells


def rows_csv(summary: Summary, loaded: LoadedTable) -> bytes:
    given = pa.table(given_cells(loaded)).to_pandas()
    return to_csv(
        pd.concat([action_columns(summary, loaded), given], axis=1).take(summary.listed.order)
    )
