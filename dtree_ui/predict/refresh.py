"""Offer to learn from a file that has the target, and show what that changed."""

from functools import partial

import streamlit as st

from dtree_core.errors import DataError
from dtree_core.model_selection.scores import Score
from dtree_core.model_selection.wording import gap_text, in_sentence, score_with_sign
from dtree_core.models.tree import Tree
from dtree_core.models.wording import size_text
from dtree_core.project import notes
from dtree_core.project.refreshing import (
    LaterFile,
    add_rows,
    changes_since,
    read_later_file,
    replace_rows,
)
from dtree_core.render.drawing import Badge, Tone
from dtree_core.text.numbers import number_text
from dtree_core.text.phrases import counted, joined, share_text
from dtree_core.training.fit import Fit
from dtree_core.trust.actions import acts_by_plan
from dtree_core.trust.model_changes import ModelChanges, SplitChange
from dtree_ui.predict.file import PredictedFile
from dtree_ui.runtime import jobs
from dtree_ui.session import state
from dtree_ui.session.planning import current_account
from dtree_ui.text import md
from dtree_ui.widgets.tree_view import show_tree

_TONES = {SplitChange.KEPT: Tone.GOOD, SplitChange.MOVED: Tone.DOUBTFUL, SplitChange.NEW: Tone.BAD}


def show_refresh(file: PredictedFile) -> None:
    project, chosen = state.project(), (file.source, file.result.options)
    work = partial(read_later_file, project, *chosen)
    try:
        later = jobs.compute("later_file", (project.experiment, *chosen), work, "Reading the rows")
    except DataError as error:
        st.error(md(f"The model cannot learn from this file. {error}"))
        return
    st.text("Train again with the same steps and settings. The old model is kept as a pin.")
    left, right = st.columns(2, border=True)
    with left:
        _offer_adding(later, len(project.loaded.unprepared.table.frame))
    with right:
        st.text("Start the next project on this file alone. This one stays under Project.")
        replacing = partial(replace_rows, later=later)
        st.button("Replace rows", on_click=state.request_model, args=(replacing, "refresh"))


def _offer_adding(later: LaterFile, n_rows: int) -> None:
    def offer(label: str, *, with_repeats: bool | None, is_first: bool = True) -> None:
        adding = partial(add_rows, later=later, with_repeats=with_repeats)
        st.button(
            label,
            type="primary" if is_first else "secondary",
            on_click=state.request_model,
            args=(adding, "refresh"),
        )

    if not later.n_repeats:
        st.text(f"Put this file's {counted(later.n_rows, 'row')} under the table's {n_rows:,}.")
        return offer("Add rows", with_repeats=None)
    text = str(notes.rows_already_there(n_rows=later.n_repeats, of=later.n_rows))
    if by_chance := later.may_repeat_by_chance:
        text += " Many of the table's own rows are alike too, so these may be new cases."
    st.text(text)
    with st.container(horizontal=True):
        if n_new := later.n_rows - later.n_repeats:
            offer(f"Add the other {n_new:,}", with_repeats=False, is_first=not by_chance)
        offer(f"Add all {later.n_rows:,}", with_repeats=True, is_first=by_chance)


def show_changes(fit: Fit) -> None:
    """Show how the current model differs from the one before the latest refresh."""
    project = state.project()
    pin, score = project.frozen_pins[-1], project.score
    st.subheader("What changed", anchor=False)
    share, rows = None, None
    if acts_by_plan(fit.recipe):
        account = current_account(fit)
        share, rows = account.share, account.listed.rows if account.listed else None
    try:
        work, key = partial(changes_since, project, pin, share, rows), (pin, score, share, rows)
        changes = jobs.compute("changes", (fit.unnamed, *key), work, "Comparing the models")
    except DataError as error:
        st.text(str(error))
        return
    st.text(f"{_answers_text(changes)} {_scores_text(changes, score)}")
    about = f"Old model: {pin.name}, {size_text(pin.model)}. Now {size_text(fit.model)}."
    for words, names in (("Newly", changes.columns_gained), ("No longer", changes.columns_lost)):
        about += f" {words} used: {joined(names, 'and', most=4)}." if names else ""
    if changes.splits and isinstance(tree := fit.model, Tree):
        kinds = list(changes.splits.values())
        counts = ", ".join(f"{kinds.count(kind)} {kind}" for kind in SplitChange)
        which = "Splits" if len(kinds) == tree.n_nodes - tree.n_leaves else "Largest splits"
        about = f"{which}: {counts}. A moved one has another cut or place. {about}"
        badges = {node: Badge(kind.value, _TONES[kind]) for node, kind in changes.splits.items()}
        show_tree(tree, key="changed_splits", height=380, tiny=True, badges=badges)
    elif changes.splits is None:
        about += " Splits are compared only between single trees."
    st.caption(md(about))


def _answers_text(changes: ModelChanges) -> str:
    if (first := changes.first) and first.n_rows:
        rows = counted(first.n_rows, "open row" if first.are_open else "past row")
        n_new = f"about {first.n_new:,}" if first.n_new else "none"
        verb = "are" if first.n_new > 1 else "is"
        return f"Decide's plan acts on {rows}, of which {n_new} {verb} new to the list."
    least, rows = changes.least_move, counted(changes.n_rows, "row")
    verb = "changes" if least is None else f"moves by over {number_text(least, 2)}"
    share = share_text(changes.n_changed / changes.n_rows, 1) if changes.n_changed else "none"
    return f"The answer {verb} for {share} of {rows} with a target."


def _scores_text(changes: ModelChanges, score: Score) -> str:
    if not changes.n_unseen:
        return "No row is known to be new to both models, so their scores are not compared."
    rows = counted(changes.n_unseen, "row")
    if not (scores := changes.scores):
        return f"Neither model learnt from {rows}, which is too little to compare their scores."
    text = (
        f"On {rows} that neither model learnt from, {in_sentence(score.label)} goes from "
        f"{score_with_sign(scores.old, score)} to {score_with_sign(scores.new, score)}"
    )
    if scores.low == scores.high == 0:
        return f"{text}."
    verdict = "no clear difference"
    if scores.low > 0 or scores.high < 0:
        is_better = (scores.low > 0) == score.higher_is_better
        verdict = f"the new model is {'better' if is_better else 'worse'}"
    low, high = ("+−"[end < 0] + gap_text(abs(end), score) for end in (scores.low, scores.high))
    return f"{text}: {verdict} (95% interval of the change: {low} to {high})."
