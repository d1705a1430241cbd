"""Known weaknesses of trees, each with its remedy one click away."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st
from sklearn.base import clone

from dtree_core.data.phrases import counted
from dtree_core.evaluation import weaknesses
from dtree_core.evaluation.fit import Fit
from dtree_core.models.wording import size_text
from dtree_core.selection.scores import Score, score_for
from dtree_ui.algorithms.cart import cart_settings
from dtree_ui.session import jobs, state
from dtree_ui.text import in_sentence, md, score_text
from dtree_ui.widgets.controls import choose_score, unless_edited

MOST_LEAKS = 3


def show_weaknesses(fit: Fit, score: Score) -> None:
    study, settings = fit.study, fit.estimator.get_params()
    leaks = jobs.compute("leaks", None, partial(weaknesses.leaks, study), "Looking for leaks")
    for i, leak in enumerate(leaks[:MOST_LEAKS]):
        usual = score_for(study.task)
        message = (
            f"{leak.column} alone predicts the target almost perfectly ({in_sentence(usual.label)} "
            f"{score_text(leak.score, usual)}). If it is known only afterwards, it is a leak."
        )
        remedy = "Leave it out" if study.train.n_features > 1 else ""
        if remedy and state.workspace().pinned:
            message += " Leaving it out drops your pinned models."
        if _warn(message, remedy, f"leak_{i}"):
            unless_edited(partial(_leave_out, leak.column, fit))

    rare = weaknesses.rare_class(study.train)
    if rare and not settings.get("class_weight") and settings.get("costs") is None:
        remedy = "Balance the classes" if "class_weight" in settings else "Use a balanced CART"
        judge = partial(choose_score, "balanced_accuracy")
        if _warn(imbalance_text(*rare), remedy, "balance", judge):
            unless_edited(
                partial(_retrain, fit, class_weight="balanced", scoring="balanced_accuracy")
            )

    far = weaknesses.outliers(study.train)
    if far and settings.get("criterion") != "absolute_error":
        message = (
            f"The target has {counted(far[0], 'outlier')}, with {far[1]:.0%} of the squared error. "
            "Absolute error answers with medians, which outliers cannot drag."
        )
        if _warn(message, "Use absolute error", "outliers", partial(choose_score, "mae")):
            unless_edited(partial(_retrain, fit, criterion="absolute_error", scoring="mae"))

    if fit.cv and weaknesses.overfits(fit):
        message = (
            f"The model overfits: {score_text(fit.train_score(score), score)} in training, "
            f"but {score_text(fit.cv.summary(score)[0], score)} in cross-validation."
        )
        if _warn(message, "Prune it", "overfit"):
            st.switch_page("pages/pruning.py")
    elif weaknesses.is_capped(fit):
        message = (
            f"The tree stopped at its limit of {size_text(fit.model)}, and cross-validation kept "
            "them all. A larger tree may score better, though it is harder to read. Pruning shows "
            "the score at each size."
        )
        if _warn(message, "Lift the limit", "capped"):
            unless_edited(partial(_retrain, fit, max_leaf_nodes=None))


def imbalance_text(name: str, share: float) -> str:
    return (
        f"The classes are imbalanced: {name} has {share:.1%} of the rows, so a model can score "
        "well while missing it."
    )


def _warn(message: str, remedy: str, name: str, on_click: Callable[[], None] | None = None) -> bool:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.warning(md(message))
        return bool(remedy) and st.button(
            remedy, key=f"remedy_{name}", on_click=on_click, width=170
        )


def _retrain(fit: Fit, **changes: Any) -> None:
    state.request_fit(clone(cart_settings(fit.estimator, fit.study)).set_params(**changes))


def _leave_out(column: str, fit: Fit) -> None:
    choice = state.workspace().choice
    state.set_choice(replace(choice, ticked=choice.ticked - {column}))
    state.request_fit(fit.estimator)
