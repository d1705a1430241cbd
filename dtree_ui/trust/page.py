"""Show the verdict, and under it one piece of evidence at a time."""

import math
from collections.abc import Callable
from functools import partial

import streamlit as st

from dtree_core.model_selection.scores import Score
from dtree_core.text.notes import Severity
from dtree_core.training.fit import Fit
from dtree_core.trust.verdict import Verdict, checks_of, verdict_of
from dtree_ui.runtime import jobs
from dtree_ui.text import md
from dtree_ui.trust.background_jobs import TrustJobs, edits_text
from dtree_ui.trust.groups import show_held_out_groups
from dtree_ui.trust.importance import show_importance
from dtree_ui.trust.learning import show_learning
from dtree_ui.trust.leaves import show_leaves
from dtree_ui.trust.stability import show_refits
from dtree_ui.widgets.controls import ask_view
from dtree_ui.widgets.table_warnings import show_table_warnings

#: About so many characters fill a line of the verdict, on a laptop.
_LINE_LENGTH = 76
_ICONS = {Severity.WARNING: ":orange[:material/warning:]", Severity.INFO: ":gray[:material/info:]"}


def show_trust(fit: Fit, score: Score) -> None:
    """Show the verdict at once, and add to it as the slow jobs finish."""
    box, background = st.container(border=True, gap="xxsmall"), TrustJobs(fit)
    slot = box.empty()
    has_table_warnings = show_table_warnings()
    checks = jobs.compute("checks", (fit, score), partial(checks_of, fit, score), "Checking")

    def update() -> None:
        finished = background.stability.finished(), background.curve.finished()
        verdict = verdict_of(
            fit, score, *finished, checks=checks, has_table_warnings=has_table_warnings
        )
        with slot.container(gap="xxsmall"):
            _show_verdict(verdict, edits_text(fit))

    update()
    views: dict[str, tuple[str, Callable[[], None]]] = {
        "splits": ("Firm or luck?", partial(show_refits, fit, background.stability)),
        "importance": ("Which columns matter?", partial(show_importance, fit, score)),
        "leaves": ("Does each leaf hold up?", partial(show_leaves, fit)),
        "groups": ("Does it work for every group?", partial(show_held_out_groups, fit, score)),
        "learning": ("Would more rows help?", partial(show_learning, fit, score, background.curve)),
    }
    show = ask_view("Evidence", views, "evidence")
    show()
    for part in (background.stability, background.curve):
        update()
        with box:
            part.wait()
    update()


def _show_verdict(verdict: Verdict, footnote: str) -> None:
    st.subheader(md(str(verdict.headline)), anchor=False)
    lines = [f"{_ICONS[each.severity]} {md(str(each))}" for each in verdict.findings]
    heights = [math.ceil(len(str(each)) / _LINE_LENGTH) for each in verdict.findings]
    middle = min(
        range(len(lines) + 1), key=lambda n: abs(2 * sum(heights[:n]) - sum(heights) - 0.5)
    )
    for column, part in zip(st.columns(2), (lines[:middle], lines[middle:]), strict=True):
        column.markdown("  \n".join(part))
    if footnote:
        st.caption(md(footnote))
