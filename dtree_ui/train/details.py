"""Show the current model's answers in detail, and the importance of its columns."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from dtree_core.data.encoding import rarest_class
from dtree_core.model_selection.scores import scores_on
from dtree_core.render.palette import class_colours
from dtree_core.text.numbers import number_text
from dtree_core.training import diagnostics
from dtree_core.training.fit import Fit
from dtree_ui.runtime import jobs
from dtree_ui.session import state
from dtree_ui.text import md
from dtree_ui.widgets.charts import scores as charts
from dtree_ui.widgets.charts.style import MOST_POINTS, show_chart
from dtree_ui.widgets.tables import number_column, share_column, show_table


def show_details(fit: Fit) -> None:
    rows = "test rows" if fit.experiment.test else "training rows"
    if fit.model.schema.classes:
        _show_classes(fit, rows)
    else:
        _show_residuals(fit, rows)
    importances = jobs.remember("importances", fit.model, fit.model.importances)
    st.subheader("Which columns matter", anchor=False)
    if importances.any():
        _show("importance", fit, partial(charts.importance, fit.model.schema.names, importances))
    else:
        st.text("The model uses no column.")


def _show(name: str, key: object, draw: Callable[[], go.Figure]) -> None:
    """Show a cached chart. Building them would be half the cost of each click on a setting."""
    show_chart(jobs.remember(f"{name}_chart", key, draw))


def _show_classes(fit: Fit, rows: str) -> None:
    data, names = fit.experiment.reporting, fit.model.schema.class_names
    counts = diagnostics.confusion(data, fit.reported.answers)
    left, right = st.columns(2)
    left.subheader(f"Answers on the {rows}", anchor=False)
    with left:
        _show("confusion", fit, partial(charts.confusion, counts, names))
        if counts.is_weighted:
            st.caption(md(f"Each cell is the total of {data.schema.weight} over its rows."))
    right.subheader("By class", anchor=False)
    table = diagnostics.class_table(counts)
    table.insert(0, "class", names)
    columns: dict = {
        "class": "Class",
        "rows": "Rows",
        "weight": number_column("Weight", "The rates beside it count each row by its weight."),
        "precision": share_column(
            "Precision", "Of the rows given this class, the share that have it."
        ),
        "recall": share_column(
            "Recall", "Of the rows that have this class, the share that are given it."
        ),
        "f1": share_column("F1", "The harmonic mean of precision and recall."),
    }
    with right:
        show_table(table, columns)

    totals, positive = data.class_weights(), data.schema.positive
    present = np.flatnonzero(totals).tolist()
    if len(present) < 2:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader("Telling one class from the rest", anchor=False)
        k = st.selectbox(
            "Class",
            present,
            present.index(positive if positive in present else rarest_class(totals)),
            names.__getitem__,
            label_visibility="collapsed",
            width=220,
            **state.kept(f"curve_class_{positive}"),
        )
    curves = diagnostics.threshold_curves(data, fit.reported.outputs, k)
    colour = class_colours(data.schema)[k]
    left, right = st.columns(2)
    with left:
        _show("roc", (fit, k), partial(charts.roc, curves, colour))
    with right:
        share = totals[k] / totals.sum()
        _show("recall", (fit, k), partial(charts.precision_recall, curves, colour, share))


def _show_residuals(fit: Fit, rows: str) -> None:
    data, answers = fit.experiment.reporting, fit.reported.answers
    figures = pd.Series({s.label: s.of(data, fit.reported) for s in scores_on(data)})
    if data.n_rows > 1:
        figures["R²"] = diagnostics.r_squared(data, answers)
    st.subheader(f"Answers on the {rows}", anchor=False)
    st.text(" · ".join(f"{name} {number_text(value, 4)}" for name, value in figures.items()))
    if data.schema.weight is not None:
        st.caption(
            "These figures are weighted. In the charts, each row is one dot, whatever its weight."
        )
    if data.n_rows > MOST_POINTS:
        st.caption(f"The charts show {MOST_POINTS:,} of these {data.n_rows:,} rows.")
    left, right = st.columns(2)
    with left:
        _show("predicted", fit, partial(charts.predicted_against_actual, data.y, answers))
    with right:
        _show("residuals", fit, partial(charts.residuals, data.y, answers))
