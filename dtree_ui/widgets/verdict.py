"""Show the one verdict on a model, with the table's warnings and their remedies."""

import math
from functools import partial

import streamlit as st

from dtree_core.model_selection.scores import Score
from dtree_core.text.notes import Note, Severity
from dtree_core.training.fit import Fit
from dtree_core.trust.notes import lead_in_brief
from dtree_core.trust.verdict import Verdict, verdict_of
from dtree_ui.runtime import jobs
from dtree_ui.text import md
from dtree_ui.widgets.table_warnings import show_table_warnings

_ICONS = {
    Severity.WARNING: ":orange[:material/warning:]",
    Severity.INFO: ":green[:material/check:]",
}
#: A button's label, and the findings that the page it leads to may help with.
_REMEDIES = {
    "compare": ("Try other algorithms", {"no_better_than_baseline", "baseline_gap_within_noise"}),
    "pruning": (
        "Prune it",
        {"overfit", "leaves_fail", "unsteady_answers", "unsteady_rare_answers", "unsteady_values"},
    ),
}


def current_verdict(fit: Fit, score: Score) -> Verdict:
    """Return the verdict. Refits are too slow to wait for, and count once Trust has made them."""
    fit = fit.unnamed
    refits = [jobs.finished(name, fit.model) for name in ("stability", "learning")]
    work = partial(verdict_of, fit, score, *refits)
    return jobs.compute("verdict", (fit, score, *map(bool, refits)), work, "Checking")


def show_verdict(fit: Fit, score: Score, page: str) -> Verdict:
    """Show the verdict on the current model, and return it.

    Train gives every caveat, and the other pages the one that decided the headline. Pruning and
    Compare show many models, so there it says which one it is about.
    """
    verdict = current_verdict(fit, score)
    is_among_others = page in _REMEDIES
    caveats = verdict.caveats if page == "train" else verdict.caveats[:1]
    headline = f"{':gray-badge[Current] ' * is_among_others}**{md(str(verdict.headline))}**"
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, key="warn_verdict"):
        if caveats:
            st.warning(f"{headline} {md(' '.join(map(_briefly, caveats)))}")
        else:
            st.markdown(f"{_ICONS[verdict.headline.severity]} {headline}")
        if not is_among_others and not verdict.has("latest_rows_score_worse"):
            _offer_remedies({each.code for each in caveats})
        if page == "trust" and verdict.headline.severity is Severity.INFO:
            st.space("stretch")
            if st.button("Decide with it", type="primary", width=170):
                st.switch_page("pages/decide.py")
    show_table_warnings()
    return verdict


def _briefly(caveat: Note) -> str:
    """Return a caveat's sentence, less any scores that Train's cards and Trust's findings give."""
    values = caveat.values
    if caveat.code == "baseline_gap_within_noise" and math.isfinite(values["noise"]):
        caveat = lead_in_brief(score=values["score"], gap=values["gap"], noise=values["noise"])
    return str(caveat)


def _offer_remedies(codes: set[str]) -> None:
    for page, (label, helps_with) in _REMEDIES.items():
        if codes & helps_with and st.button(label, key=f"remedy_{page}", width=170):
            st.session_state["prune_further"] = page == "pruning"
            st.switch_page(f"pages/{page}.py")
