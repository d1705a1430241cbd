"""Measure the black box behind the page, and show it once it is there."""

import os
from collections.abc import Iterator
from functools import partial
from itertools import count

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from dtree_core.model_selection.experiment import Experiment
from dtree_core.model_selection.scores import Score
from dtree_core.model_selection.wording import score_text
from dtree_core.training.fit import Fit
from dtree_core.training.yardstick import Yardstick, measure_yardstick, yardstick_note
from dtree_ui.runtime import jobs
from dtree_ui.text import plotly_text

#: A line that is none of the charts' series.
LINE = {"color": "#c98a1b", "dash": "longdash", "width": 1.5}
_JOB = "yardstick"


def show_yardstick(fit: Fit, score: Score) -> None:
    """Say how far the model gets from guessing to the black box."""
    with st.container():  # Always there, so that what follows keeps its place.
        if found := _finished(fit.experiment, "Measuring a boosted model on the same folds…"):
            work = partial(yardstick_note, found, fit, score)
            st.text(str(jobs.remember("yardstick_note", (found, fit, score), work)))


def yardstick_score(experiment: Experiment, score: Score) -> float | None:
    """Return the black box's cross-validated score, or None until the page is drawn again."""
    with st.container():
        if not (found := _finished(experiment)):
            return None
    return jobs.remember(_JOB, (found, score), lambda: float(found.fold_scores(score).mean()))


def yardstick_name(value: float, score: Score) -> str:
    return f"Boosted model {plotly_text(score_text(value, score))}"


def with_yardstick(chart: go.Figure, x: np.ndarray, value: float | None, score: Score) -> go.Figure:
    """Return a copy of the chart with a level line across these values, if there is a yardstick."""
    if value is None:
        return chart
    return go.Figure(chart).add_scatter(
        x=[x.min(), x.max()], y=[value, value], mode="lines", line=LINE, hoverinfo="skip",
        name=yardstick_name(value, score),
    )  # fmt: skip


def _finished(experiment: Experiment, meanwhile: str = "") -> Yardstick | None:
    """Return the yardstick if it is ready. If not, have the page drawn again once it is."""
    if os.environ.get("DTREE_YARDSTICK") == "0" or experiment.is_tiny:
        return None
    if outcome := jobs.finished(_JOB, experiment):
        return outcome[0]
    if meanwhile:
        st.caption(meanwhile)
    _await(experiment, count())
    return None


@st.fragment(run_every=1)
def _await(experiment: Experiment, runs: Iterator[int]) -> None:
    if next(runs) == 0:  # The page is still being drawn, and goes first.
        return
    job = jobs.start(_JOB, experiment, lambda: [measure_yardstick(experiment)], unasked=True)
    if job.cancelled:
        jobs.forget(_JOB)
    elif job.future.done():
        if error := job.future.exception():
            st.caption(f"The boosted model could not be fitted ({type(error).__name__}).")
        else:
            st.rerun()
