"""Show the rows that reach a node, and offer them for download."""

from functools import partial

import pandas as pd
import streamlit as st

from dtree_core.inspection.node_rows import SHARE, node_rows
from dtree_core.io.write import Download
from dtree_core.io.write.added_columns import free_names
from dtree_core.models.tree import Tree
from dtree_core.project.tables import LoadedTable
from dtree_core.text.phrases import counted
from dtree_core.training.fit import Fit
from dtree_ui.runtime import jobs
from dtree_ui.session import state
from dtree_ui.widgets.downloads import offer_download, show_download_notes
from dtree_ui.widgets.tables import day_columns

SHOWN_ROWS = 500


def show_rows(tree: Tree, node: int, fit: Fit) -> None:
    loaded = state.project().loaded
    work = partial(_find, tree, node, fit, loaded)
    found, download = jobs.compute("node_rows", (fit, tree, node), work, "Finding the rows")
    shown = found.head(SHOWN_ROWS).set_axis(free_names(download.names, loaded.columns), axis=1)
    table = pd.concat([shown, loaded.table.frame.iloc[shown.index]], axis=1)
    st.dataframe(
        table, hide_index=True, height=310, placeholder="", column_config=day_columns(table)
    )
    if len(found) > SHOWN_ROWS:
        st.caption(f"The first {SHOWN_ROWS} rows are shown.")
    if SHARE in found:
        st.caption("Rows with a blank may be here only in part.")
    label = f"Download {counted(len(found), 'row')}"
    offer_download(label, download, f"node-{tree.figures.id[node]}", "these rows as a file")
    show_download_notes(download)


def _find(tree: Tree, node: int, fit: Fit, loaded: LoadedTable) -> tuple[pd.DataFrame, Download]:
    found = node_rows(tree, node, fit.experiment, loaded.table.frame)
    return found, loaded.download(found)
