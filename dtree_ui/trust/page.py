"""Show the verdict, one piece of evidence at a time, and last every finding."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from dtree_core.model_selection.scores import Score
from dtree_core.text.notes import Severity
from dtree_core.training.fit import Fit
from dtree_core.trust.learning_curve import learning_curve
from dtree_core.trust.stability import stability_of
from dtree_core.trust.verdict import Verdict
from dtree_ui.session import state
from dtree_ui.text import md
from dtree_ui.trust.background_jobs import TrustJob, edits_text
from dtree_ui.trust.groups import show_held_out_groups
from dtree_ui.trust.importance import show_importance
from dtree_ui.trust.learning import show_learning
from dtree_ui.trust.leaves import show_leaves
from dtree_ui.trust.stability import show_refits
from dtree_ui.widgets.controls import ask_view
from dtree_ui.widgets.verdict import show_verdict

_ICONS = {Severity.WARNING: ":orange[:material/warning:]", Severity.INFO: ":gray[:material/info:]"}


def show_trust(fit: Fit, score: Score) -> None:
    """Show the verdict at once, and again when the slow jobs have added to it."""
    stability = TrustJob("stability", fit, stability_of, "Resampling")
    curve = TrustJob("learning", fit, learning_curve, "Training on fewer rows")
    slow = stability, curve
    were_finished = [bool(part.finished()) for part in slow]
    verdict = show_verdict(fit, score, "trust")
    views: dict[str, tuple[str, Callable[[], None]]] = {
        "splits": ("Firm or luck?", partial(show_refits, fit, stability)),
        "importance": ("Which columns matter?", partial(show_importance, fit, score)),
        "leaves": ("Does each leaf hold up?", partial(show_leaves, fit)),
        "groups": ("Does it work for every group?", partial(show_held_out_groups, fit, score)),
        "learning": ("Would more rows help?", partial(show_learning, fit, score, curve)),
    }
    show = ask_view("Evidence", views, state.key("evidence"))
    show()
    if footnote := edits_text(fit):
        st.caption(md(footnote))
    _show_findings(verdict)
    if [bool(part.wait()) for part in slow] != were_finished:
        st.rerun()


def _show_findings(verdict: Verdict) -> None:
    rows = [f"| {_ICONS[each.severity]} {md(str(each))} |" for each in verdict.findings]
    if rows:
        st.markdown("\n".join(["| What the checks found |", "|---|", *rows]))
