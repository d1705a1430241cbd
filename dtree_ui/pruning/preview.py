"""Show the chosen pruning's model, and its figures beside the current model's."""

import streamlit as st

from dtree_core.model_selection.scores import AnswerScore, Score
from dtree_core.model_selection.wording import in_sentence, score_text
from dtree_core.models.model import Model
from dtree_core.models.tree import Tree
from dtree_core.models.wording import size_text
from dtree_core.pruning.redundant_splits import merge_same_answers
from dtree_core.pruning.subtrees import as_part_of
from dtree_core.recipes.steps import Merge
from dtree_core.text.phrases import counted
from dtree_core.training.fit import Fit
from dtree_ui.runtime import jobs
from dtree_ui.session import state
from dtree_ui.text import capitalised
from dtree_ui.widgets.models import BLANKS_MAY_MOVE, show_briefly
from dtree_ui.widgets.tree_view import show_tree

HEIGHT = 420


def show_change(
    before: Model, after: Model, scores: tuple[float | None, float], score: Score, basis: str
) -> None:
    """Show the size and score before and after. `basis` says which rows the scores come from."""
    changes = {capitalised(after.unit[1]): f"{before.size:,} → {after.size:,}"}
    if isinstance(before, Tree) and isinstance(after, Tree):
        changes["Depth"] = f"{before.depth} → {after.depth}"
    texts = ("none" if value is None else score_text(value, score) for value in scores)
    changes[f"{score.label}, {basis}"] = " → ".join(texts)
    _show_figures(changes)


def show_current(fit: Fit, cv_score: float | None, score: Score, basis: str) -> None:
    """Show the model's size, and its cross-validated score or else that on the reporting rows.

    `basis` says which cross-validation that score comes from.
    """
    model = fit.model
    figures = {capitalised(model.unit[1]): f"{model.size:,}"}
    if isinstance(model, Tree):
        figures["Depth"] = str(model.depth)
    if cv_score is None:
        value, basis = score.of(fit.experiment.reporting, fit.reported), _reporting_rows(fit)
    else:
        value = cv_score
    _show_figures(figures | {f"{score.label}, {basis}": score_text(value, score)})


def _show_figures(figures: dict[str, str]) -> None:
    for label, figure in figures.items():
        st.markdown(f":small[:gray[{label}]]  \n**{figure}**", width="content")
    st.space("stretch")


def _reporting_rows(fit: Fit) -> str:
    return "on the test rows" if fit.experiment.test else "on the training rows"


def show_reported_change(fit: Fit, after: Model, score: Score) -> None:
    """Show a change that has no cross-validated score, by its score on the reporting rows."""
    rows = fit.experiment.reporting
    scores = score.of(rows, fit.reported), score.of_model(rows, after)
    show_change(fit.model, after, scores, score, _reporting_rows(fit))


def named(tree: Tree, key: str) -> Tree:
    """Return the tree with the names that its leaves would have as the current model."""
    project = state.project()
    return jobs.remember(
        f"named_{key}",
        (tree, project.analysis.leaf_names),
        lambda: tree.with_names(project.names_for(tree)),
    )


def show_model(model: Model, uncut: Model, uncut_name: str) -> None:
    if not (isinstance(model, Tree) and isinstance(uncut, Tree)):
        show_briefly(model, HEIGHT)
    elif model is uncut:
        show_tree(named(model, "pruned"), key="pruned", height=HEIGHT, tiny=True)
    elif part := jobs.remember("part", (model, uncut), lambda: as_part_of(model, uncut)):
        show_tree(named(part, "pruned"), key="pruned", height=HEIGHT, cut_from=uncut, tiny=True)
    else:  # Raised branches and merged leaves have no place in the picture that they came from.
        pair = [("before", uncut_name, uncut), ("after", "This choice", model)]
        for slot, (key, name, tree) in zip(st.columns(2), pair, strict=True):
            with slot.container(gap="xxsmall"):
                st.caption(f"{name}: {size_text(tree)}")
                show_tree(named(tree, key), key=key, height=HEIGHT - 24, small=True)


def show_merging(fit: Fit, tree: Tree, score: Score) -> None:
    merged = jobs.remember("merged", tree, lambda: merge_same_answers(tree))
    if merged.size == tree.n_leaves:
        st.text("No sibling leaves of the current tree give the same answer: nothing to merge.")
        show_tree(tree, key="pruned", height=HEIGHT)
        return
    saved = counted(tree.n_leaves - merged.size, "leaf", "leaves")
    effect = f"Merging sibling leaves that give the same answer saves {saved}."
    if not isinstance(score, AnswerScore):
        effect += f" Merged leaves share one probability, so {in_sentence(score.label)} can suffer."
    st.text(f"{effect} {BLANKS_MAY_MOVE}" if tree.splits_fractionally else effect)
    st.caption("Current model → with its leaves merged")
    with st.container(horizontal=True, vertical_alignment="center"):
        show_reported_change(fit, merged, score)
        st.button(
            "Use this tree",
            type="primary",
            on_click=state.take_step,
            args=(fit.recipe, Merge(fit.recipe.decision)),
        )
    show_model(merged, tree, "Current model")
