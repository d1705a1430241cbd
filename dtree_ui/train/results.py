"""Show the current model's scores, beside the baseline's."""

from functools import partial

import streamlit as st

from dtree_core.checks.weaknesses import one_answer
from dtree_core.model_selection.experiment import FEWEST_ROWS_TO_SPLIT
from dtree_core.model_selection.scores import COST, AnswerScore, Score, score_for
from dtree_core.model_selection.wording import gap_text, in_sentence, score_text, score_with_sign
from dtree_core.models.tree import Stop, Tree
from dtree_core.models.wording import answer_text, size_text, why_leaf
from dtree_core.text.numbers import number_text
from dtree_core.text.phrases import counted
from dtree_core.training.fit import Fit, baseline_answer, baseline_fold_scores, baseline_score
from dtree_core.training.fitting import folds_chose_size
from dtree_core.training.notes import division_notes, target_notes
from dtree_ui.runtime import jobs
from dtree_ui.session import state
from dtree_ui.text import md
from dtree_ui.widgets.controls import pin_button
from dtree_ui.widgets.models import (
    UNLIKE_FOLDS,
    early_stop_text,
    show_briefly,
    show_decision,
    show_search,
)
from dtree_ui.widgets.pages import link
from dtree_ui.widgets.yardstick import show_yardstick

#: Under the question and the verdict, this ends within a window of 720 pixels.
HEIGHT = 480


def show_sentence(fit: Fit, score: Score) -> None:
    said, ranks = _score_sentence(fit, score, _baseline_cv(fit, score)), one_answer(fit.model)
    st.text(f"{said} {ranks}" if ranks else said)


def show_how_it_answers(fit: Fit) -> None:
    if not isinstance(fit.model, Tree):  # A tree's legend gives the rule.
        show_decision(fit.model)
    show_search(fit.model)


def show_model(fit: Fit, score: Score) -> None:
    """Show the model beside its scores, with the way on."""
    left, right = st.columns([8, 3])
    with left:
        show_briefly(fit.model, HEIGHT, key="trained")
        st.space(5)
    with right.container(gap="xsmall"):
        _show_cards(fit, score, _baseline_cv(fit, score))
        with st.container(horizontal=True, vertical_alignment="center"):
            if st.button("Read it", type="primary", width="stretch"):
                st.switch_page("pages/tree.py")
            pin_button(fit.recipe)
        if fit.recipe.methods and fit.model.size > 2:
            link("pruning", "Could it be smaller?")
    show_yardstick(fit, score)


def _baseline_cv(fit: Fit, score: Score) -> float:
    work = partial(baseline_fold_scores, fit.experiment, score)
    return float(jobs.remember("baseline", (fit.experiment, score), work).mean())


def _show_cards(fit: Fit, score: Score, baseline_cv: float) -> None:
    experiment, train = fit.experiment, fit.experiment.train

    def card(label: str, value: str, note: str) -> None:
        with st.container(border=True, gap=None, key=f"card_{label.split(',')[0]}"):
            st.metric(label, value)
            st.caption(note)

    def baseline(value: float) -> str:
        return f"Baseline {score_text(value, score)}"

    card(
        f"Training, {counted(train.n_rows, 'row')}",
        score_text(fit.train_score(score), score),
        baseline(baseline_score(train, train, score)),
    )
    if fit.cv and (summary := fit.cv_summary(score)):
        mean, error = summary
        kind = "optimistic" if fit.cv.optimistic else ""
        label = ", ".join(
            filter(None, ["Cross-validation", counted(len(experiment.folds), "fold"), kind])
        )
        spread = f" · standard error {gap_text(error, score)}" * (len(experiment.folds) > 1)
        note = baseline(baseline_cv) + spread
        card(label, score_text(mean, score), note)
    else:
        reason = UNLIKE_FOLDS if fit.cv else "Changes by hand cannot be cross-validated."
        card("Cross-validation", "None", reason)
    if experiment.test and (tested := fit.test_score(score)) is not None:
        label = f"Test, {counted(experiment.test.n_rows, 'row')}"
        card(
            label,
            score_text(tested, score),
            baseline(baseline_score(train, experiment.test, score)),
        )
    else:
        cause = (
            f"Under {FEWEST_ROWS_TO_SPLIT} rows: all are used for training."
            if experiment.is_tiny
            else "All rows are used for training."
        )
        card("Test", "None", cause)


def _score_sentence(fit: Fit, score: Score, baseline_cv: float) -> str:
    experiment, model = fit.experiment, fit.model
    if summary := fit.cv_summary(score):
        value, baseline, where = summary[0], baseline_cv, "in cross-validation"
    else:
        rows, where = (
            experiment.reporting,
            "on the test rows" if experiment.test else "on the training rows",
        )
        value, baseline = (
            score.of(rows, fit.reported),
            baseline_score(experiment.train, rows, score),
        )
    text = (
        f"{fit.recipe.title_of(fit.model)}, with {size_text(model)}: {in_sentence(score.label)} is "
        f"{score_with_sign(value, score)} {where}, against {score_text(baseline, score)} for the "
        "baseline."
    )
    if isinstance(model, Tree) and model.n_nodes == 1 and model.figures.stop[0] != Stop.PURE:
        return f"{text} The tree is a single leaf: {why_leaf(model, 0)}."
    if not fit.recipe.decision and (costs := fit.recipe.setting("costs")) is not None:
        cost, rows = score_for(experiment.task, COST.key, costs), experiment.reporting
        own, least = cost.of(rows, fit.reported), baseline_score(rows, rows, cost)
        rows_name = "test" if experiment.test else "training"
        return (
            f"{text} It aims at a low cost instead: {number_text(own)} per "
            f"{rows_name} row, against "
            f"{number_text(least)} for the cheapest single answer."
        )
    return text


def _why_optimistic(fit: Fit) -> str:
    if not (fit.recipe.decision and fit.recipe.decision.may_be_tuned):
        return "Optimistic: the same folds chose the size, so trust the test score more."
    if folds_chose_size(fit.recipe, fit.experiment):
        return (
            "Optimistic: the same folds chose the size, and the cut-off unless you set it, so "
            "trust the test score more."
        )
    return (
        "Optimistic: the same folds chose the cut-off, unless you set it, so trust the test score "
        "more."
    )


def _baseline_text(fit: Fit, score: Score) -> str:
    schema = fit.model.schema
    if schema.classes and not isinstance(score, AnswerScore):
        return "The baseline gives every row the same probabilities."
    answer = answer_text(baseline_answer(fit.experiment.train, score), schema)
    return f"The baseline always answers {answer}."


def show_footnote(fit: Fit, score: Score) -> None:
    notes = [
        score.meaning,
        _baseline_text(fit, score),
        early_stop_text(fit),
        fit.recipe.spec.footnote,
    ]
    loaded, problem = state.project().loaded, fit.experiment.problem
    target = jobs.remember("target", (loaded, problem), lambda: loaded.target(problem))
    notes += map(str, [*target_notes(target), *division_notes(problem)])
    if fit.cv and fit.cv.nested:
        notes.append(
            "The cross-validation is nested: each fold chose its tree's size without seeing the "
            "rows that score it."
        )
    if fit.cv and fit.cv.optimistic:
        notes.append(_why_optimistic(fit))
    if fit.experiment.test:
        notes += [
            f"Test rows: {note}" for note in fit.model.warnings(fit.experiment.test.columns)[:2]
        ]
    if fit.experiment.n_dropped:
        notes.append(f"Dropped for having no target: {counted(fit.experiment.n_dropped, 'row')}.")
    st.caption(md(" ".join(notes)))
