"""How good the current model is."""

import numpy as np
import pandas as pd
import streamlit as st

from dtree_core.data.phrases import counted
from dtree_core.evaluation import diagnostics
from dtree_core.evaluation.fit import Fit, baseline_answer, baseline_fold_scores, baseline_score
from dtree_core.evaluation.fit import beats as beats_score
from dtree_core.evaluation.notes import division_notes, target_notes
from dtree_core.evaluation.training import folds_chose_size
from dtree_core.evaluation.weaknesses import one_answer
from dtree_core.export.palette import class_colours
from dtree_core.models.tree import Stop, Tree
from dtree_core.models.wording import answer_text, number_text, size_text, why_leaf
from dtree_core.selection.scores import AnswerScore, Score, scores_for
from dtree_core.selection.study import FEWEST_ROWS_TO_SPLIT
from dtree_ui.session import jobs, state
from dtree_ui.text import gap_text, in_sentence, md, score_text
from dtree_ui.widgets.charts import scores as charts
from dtree_ui.widgets.charts.style import MOST_POINTS, show_chart
from dtree_ui.widgets.controls import pin_button
from dtree_ui.widgets.models import UNLIKE_FOLDS, early_stop_text, show_decision, show_search
from dtree_ui.widgets.pages import link
from dtree_ui.widgets.tables import number_column, share_column, show_table


def show_scores(fit: Fit, score: Score) -> None:
    study, train = fit.study, fit.study.train
    by_fold = jobs.remember("baseline", (study, score), lambda: baseline_fold_scores(study, score))
    baseline_cv = float(by_fold.mean())
    verdict, ranks = _verdict(fit, score, baseline_cv), one_answer(fit.model)
    st.text(f"{verdict} {ranks}" if ranks else verdict)
    show_decision(fit.model)
    show_search(fit.model)

    def card(slot: st.delta_generator.DeltaGenerator, label: str, value: str, note: str) -> None:
        with slot.container(border=True, gap="xxsmall", height="stretch"):
            st.metric(label, value)
            st.caption(note)

    def baseline(value: float) -> str:
        return f"Baseline {score_text(value, score)}"

    first, second, third, fourth = st.columns([3, 4, 3, 2])
    card(
        first,
        f"Training, {counted(train.n_rows, 'row')}",
        score_text(fit.train_score(score), score),
        baseline(baseline_score(train, train, score)),
    )
    if fit.cv and (summary := fit.cv_summary(score)):
        mean, error = summary
        kind = "optimistic" if fit.cv.optimistic else "nested" if fit.cv.nested else ""
        label = ", ".join(
            filter(None, ["Cross-validation", counted(len(study.folds), "fold"), kind])
        )
        note = f"{baseline(baseline_cv)} · standard error {gap_text(error, score)}"
        card(second, label, score_text(mean, score), note)
    else:
        reason = UNLIKE_FOLDS if fit.cv else "Changes by hand cannot be cross-validated."
        card(second, "Cross-validation", "None", reason)
    if study.test and (tested := fit.test_score(score)) is not None:
        label = f"Test, {counted(study.test.n_rows, 'row')}"
        note = baseline(baseline_score(train, study.test, score))
        card(third, label, score_text(tested, score), note)
    else:
        cause = (
            f"Under {FEWEST_ROWS_TO_SPLIT} rows: all are used for training."
            if study.is_tiny
            else "All rows are used for training."
        )
        card(third, "Test", "None", cause)
    with fourth.container(gap="xxsmall"):
        link("tree", "Read it")
        link("pruning", "Prune it")
        link("trust", "Check it")
        pin_button(fit.recipe)
    st.caption(md(_footnote(fit, score)))


def _verdict(fit: Fit, score: Score, baseline_cv: float) -> str:
    study, model = fit.study, fit.model
    if summary := fit.cv_summary(score):
        value, baseline, where = summary[0], baseline_cv, "in cross-validation"
    else:
        rows, where = study.reporting, "on the test rows" if study.test else "on the training rows"
        value, baseline = (
            score.of(rows, fit.reported),
            baseline_score(study.train, rows, score),
        )
    answer = answer_text(baseline_answer(study.train, score), model.schema)
    result = (
        f"{fit.title}, with {size_text(model)}: {in_sentence(score.label)} is "
        f"{score_text(value, score)} {where}, against {score_text(baseline, score)} for the "
        "baseline"
    )
    text = (
        f"{result}, which always answers {answer}."
        if isinstance(score, AnswerScore)
        else f"{result}, which gives every row the same probabilities."
    )
    if isinstance(model, Tree) and model.n_nodes == 1 and model.nodes.stop[0] != Stop.PURE:
        return f"{text} The tree is a single leaf: {why_leaf(model, 0)}."
    if not fit.recipe.decision and (costs := fit.recipe.setting("costs")) is not None:
        own, least = diagnostics.mean_costs(study.reporting, fit.reported.answers, np.array(costs))
        rows_name = "test" if study.test else "training"
        return (
            f"{text} It aims at a low cost instead: {number_text(own)} per "
            f"{rows_name} row, against "
            f"{number_text(least)} for the cheapest single answer."
        )
    if not beats_score(value, baseline, score):
        return f"{text} It does not beat the baseline."
    tested = fit.test_score(score)
    if (
        study.test
        and tested is not None
        and not beats_score(tested, baseline_score(study.train, study.test, score), score)
    ):
        return f"{text} On the test rows, though, it does not beat the baseline."
    return text


def _why_optimistic(fit: Fit) -> str:
    if not (fit.recipe.decision and fit.recipe.decision.may_be_tuned):
        return "Optimistic: the same folds chose the size, so trust the test score more."
    if folds_chose_size(fit.recipe, fit.study):
        return (
            "Optimistic: the same folds chose the size, and the cut-off unless you set it, so "
            "trust the test score more."
        )
    return (
        "Optimistic: the same folds chose the cut-off, unless you set it, so trust the test score "
        "more."
    )


def _footnote(fit: Fit, score: Score) -> str:
    notes = [score.meaning, early_stop_text(fit), fit.recipe.spec.footnote]
    loaded, problem = state.project().loaded, fit.study.problem
    target = jobs.remember("target", (loaded, problem), lambda: loaded.target(problem))
    notes += map(str, [*target_notes(target), *division_notes(problem)])
    if fit.cv and fit.cv.nested:
        notes.append("Nested: each fold chose the tree's size afresh, so the score is fair.")
    if fit.cv and fit.cv.optimistic:
        notes.append(_why_optimistic(fit))
    if fit.study.test:
        notes += [f"Test rows: {note}" for note in fit.model.warnings(fit.study.test.columns)[:2]]
    if fit.study.n_dropped:
        notes.append(f"Dropped for having no target: {counted(fit.study.n_dropped, 'row')}.")
    return " ".join(notes)


def show_details(fit: Fit) -> None:
    rows = "test rows" if fit.study.test else "training rows"
    if fit.model.schema.classes:
        _show_classes(fit, rows)
    else:
        _show_residuals(fit, rows)
    importances = jobs.remember("importances", fit.model, fit.model.importances)
    st.subheader("Which columns matter", anchor=False)
    if importances.any():
        show_chart(charts.importance(fit.model.schema.names, importances))
    else:
        st.text("The model uses no column.")


def _show_classes(fit: Fit, rows: str) -> None:
    data, names = fit.study.reporting, fit.model.schema.class_names
    counts = diagnostics.confusion(data, fit.reported.answers)
    left, right = st.columns(2)
    left.subheader(f"Answers on the {rows}", anchor=False)
    with left:
        show_chart(charts.confusion(counts, names))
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
            present.index(positive) if positive in present else int(np.argmin(totals[present])),
            names.__getitem__,
            label_visibility="collapsed",
            width=220,
            **state.kept(f"curve_class_{positive}"),
        )
    curves = diagnostics.threshold_curves(data, fit.reported.outputs, k)
    colour = class_colours(data.schema)[k]
    left, right = st.columns(2)
    with left:
        show_chart(charts.roc(curves, colour))
    with right:
        show_chart(charts.precision_recall(curves, colour, totals[k] / totals.sum()))


def _show_residuals(fit: Fit, rows: str) -> None:
    data, answers = fit.study.reporting, fit.reported.answers
    figures = pd.Series({s.label: s.of(data, fit.reported) for s in scores_for(data.task)})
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
        show_chart(charts.predicted_against_actual(data.y, answers))
    with right:
        show_chart(charts.residuals(data.y, answers))
