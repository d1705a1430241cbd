"""Show one pruning method's curve and slider, beside the model that they give."""

from functools import partial

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from dtree_core.model_selection.scores import Cost, RocAuc, Score
from dtree_core.model_selection.wording import in_sentence, score_text
from dtree_core.models.model import Model
from dtree_core.models.tree import Tree
from dtree_core.models.wording import size_text
from dtree_core.recipes.pruning_methods import METHODS, Method
from dtree_core.recipes.recipe import Recipe
from dtree_core.text.phrases import counted
from dtree_core.training.fit import Fit
from dtree_core.training.pruning_curves import Pruning
from dtree_ui.pruning.preview import show_change, show_current, show_model, show_reported_change
from dtree_ui.runtime import jobs
from dtree_ui.session import state
from dtree_ui.text import capitalised, md
from dtree_ui.widgets.charts import pruning as charts
from dtree_ui.widgets.charts.style import show_chart
from dtree_ui.widgets.controls import pin_button
from dtree_ui.widgets.discarding import unless_edited
from dtree_ui.widgets.pruning_curve import ScoredCurve, score_curve
from dtree_ui.widgets.single_class_folds import warn_of_single_class_folds
from dtree_ui.widgets.tables import number_column, score_column, show_table
from dtree_ui.widgets.yardstick import with_yardstick, yardstick_score

#: The slider's stop for a current model that is no row of the curve.
OFF_CURVE = -1
#: The names of a model's two cross-validated scores.
_FROM_CURVE, _FROM_TRAIN = "on this curve", "as on Train"


def show_method(pruning: Pruning, fit: Fit, score: Score) -> None:
    method = METHODS[pruning.method]
    key = (pruning.source, pruning.values, score.key if method.holds_out else None)
    sharing = jobs.remember("pruning", pruning.source, lambda: pruning)
    work = partial(pruning.curve, score, sharing)
    curve = jobs.compute(f"curve_{method.key}", key, work, "Growing")
    scoring = partial(score_curve, curve, method, fit.experiment, score)
    scored = jobs.compute(f"scored_{method.key}", (curve, score), scoring, "Scoring")
    scored = jobs.compute(
        "marked", (scored, fit.unnamed), partial(scored.with_current, fit.unnamed), "Scoring"
    )
    sentences = _sentence(scored, score, len(pruning.folds)), _min_leaves_text(fit, scored)
    st.text(" ".join(filter(None, sentences)))
    if pruning.folds:
        warn_of_single_class_folds(fit.experiment, score)
    yardstick = yardstick_score(fit.experiment, score) if pruning.folds else None
    n_models = state.workspace().n_models
    point_key = state.key(f"point_{method.key}_{hash(repr(key))}_{score.key}_{n_models}")
    _explore(pruning, scored, fit, point_key, yardstick)


@st.fragment
def _explore(
    pruning: Pruning, scored: ScoredCurve, fit: Fit, key: str, yardstick: float | None
) -> None:
    method, stops = METHODS[pruning.method], _stops(scored, fit.model)
    if st.session_state.get(key) not in stops:
        st.session_state[key] = _current_row(scored)
    if st.session_state.pop("prune_further", False):
        st.session_state[key] = scored.smaller_than(fit.model.size)
    row = st.session_state[key]
    left, right = st.columns([2, 3])
    with left.container(gap="xsmall"):
        _ask_point(pruning, scored, stops, key, yardstick)
        if difference := _two_scores_text(fit, scored):
            st.caption(md(difference))
    with right.container(gap="xsmall"):
        if row == _current_row(scored):
            pruned, uncut = _show_current(scored, fit, key)
        else:
            pruned, uncut = _show_choice(pruning, scored, fit, row)
        if "gcv" in scored.table:
            show_chart(_against(scored, "gcv", row))
        show_model(pruned, uncut, "Before pruning")
    _show_details(scored, method, row, _footnote(pruning, method, scored.score))


def _current_row(scored: ScoredCurve) -> int:
    return OFF_CURVE if scored.current is None else scored.current


def _show_current(scored: ScoredCurve, fit: Fit, key: str) -> tuple[Model, Model]:
    """Show the current model's figures, and return it twice: nothing is cut from it yet."""
    smaller = scored.smaller_than(fit.model.size)
    st.caption("Current model" + ", which is not on this curve" * (scored.current is None))
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        cv_score = _current_score(fit, scored) if "cv_score" in scored.table else None
        basis = _FROM_TRAIN if scored.current is None else _FROM_CURVE
        show_current(fit, cv_score, scored.score, basis)
        st.button(
            "Try a smaller one",
            type="primary",
            disabled=bool(scored.table["n_leaves"].iloc[smaller] >= fit.model.size),
            on_click=lambda: st.session_state.update({key: smaller}),
        )
        pin_button(fit.recipe)
    return fit.model, fit.model


def _show_choice(pruning: Pruning, scored: ScoredCurve, fit: Fit, row: int) -> tuple[Model, Model]:
    """Show what a row would change, and return its model and the one that it is cut from."""
    table = scored.table
    point = int(table.index[row])
    pruned = jobs.remember("pruned", (scored.curve, point), partial(scored.curve.model, point))
    uncut = scored.curve.uncut(point)
    st.caption(md(_heading(fit, pruning, pruned, uncut)))
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        if "cv_score" in table:
            scores = _current_score(fit, scored), table["cv_score"][point]
            is_from_train = fit.cv and scored.current is None
            basis = f"{_FROM_TRAIN} → {_FROM_CURVE}" if is_from_train else _FROM_CURVE
            show_change(fit.model, pruned, scores, scored.score, basis)
        else:
            show_reported_change(fit, pruned, scored.score)
        _offer(pruning.result(scored.curve.values[point], scored.score), pruned)
    return pruned, uncut


def _offer(recipe: Recipe, model: Model) -> None:
    use = partial(state.train, recipe)
    if st.button("Use this tree" if isinstance(model, Tree) else "Use this model", type="primary"):
        if not recipe.is_edited:
            unless_edited(use)
        else:
            use()
            st.rerun()
    pin_button(recipe)


def _footnote(pruning: Pruning, method: Method, score: Score) -> str:
    sentences = [method.explanation]
    if not pruning.recipe.steps and "max_leaf_nodes" in pruning.recipe.spec.when_pruned:
        sentences.append("The limits on leaves and the alpha from Train are set aside here.")
    elif not (pruning.recipe.steps or method.regrows) and pruning.recipe.spec.when_pruned:
        sentences.append("This takes the place of the algorithm's own pruning.")
    if method.key == "depth" and pruning.values:
        sentences.append("Each depth is a new search, and so can have other splits.")
    if method.holds_out and isinstance(score, RocAuc):
        sentences.append("ROC AUC cannot judge one branch, so log loss does.")
    if rule := pruning.recipe.decision:
        sentences.append(
            f"Every size answers by the {rule.kind} in use, which stays: {rule.title}."
        )
        if method.key in ("error_based", "confidence"):
            sentences.append(f"The {rule.kind} has no say in which branches this method cuts.")
    if isinstance(score, Cost):
        sentences.append(score.meaning)
    if pruning.folds:
        band = "The band is one standard error, and test" if len(pruning.folds) > 1 else "Test"
        sentences.append(f"{band} rows choose nothing.")
        sentences.append("The same folds choose the best size, so its score is optimistic.")
    return " ".join(sentences)


def _current_score(fit: Fit, scored: ScoredCurve) -> float | None:
    """Return the current model's cross-validated score, from the curve if that has the model.

    Beside its own nested score, the same model on the curve would seem to gain.
    """
    if not (summary := fit.cv_summary(scored.score)):
        return None
    return summary[0] if scored.current is None else scored.table["cv_score"].iloc[scored.current]


def _min_leaves_text(fit: Fit, scored: ScoredCurve) -> str | None:
    """Return why training did not take the best size, if `min_leaf_nodes` forbade it."""
    least = fit.recipe.setting("min_leaf_nodes") if fit.recipe.chooses_size else None
    if not least or scored.best is None or fit.recipe.steps:
        return None
    is_barred = scored.table["n_leaves"].iloc[scored.best] < least <= fit.model.size
    return f"Training was set to keep at least {least} leaves." if is_barred else None


def _two_scores_text(fit: Fit, scored: ScoredCurve) -> str | None:
    """Return why the current model's score here differs from that on Train, if it does."""
    summary = fit.cv_summary(scored.score)
    if not (fit.cv and summary and "cv_score" in scored.table and scored.current is not None):
        return None
    here, there = (
        score_text(value, scored.score)
        for value in (scored.table["cv_score"].iloc[scored.current], summary[0])
    )
    if here == there:
        return None
    if fit.cv.nested:
        return f"Train's {there} is fairer than the {here} here: each fold chose its own size."
    return (
        f"The current model has {here} on this curve, where each fold's model is pruned by this "
        f"method, and {there} on Train, where each follows the model's own settings."
    )


def _heading(fit: Fit, pruning: Pruning, chosen: Model, uncut: Model) -> str:
    """Return a heading that says what stands on each side of the arrows."""
    if uncut.size <= chosen.size:
        return "Current model → this choice"
    if pruning.recipe == fit.recipe and fit.recipe.steps and fit.has_model(uncut):
        return "Current model → this choice, cut from it"
    source = pruning.source.with_decision(None)
    return (
        f"Current model → this choice, cut from “{source.title}”, which has "
        f"{size_text(uncut)} before this pruning"
    )


def _stops(scored: ScoredCurve, model: Model) -> dict[int, str]:
    """Return the slider's labels by row. A model off the curve stands by its size."""
    stops = list(enumerate(scored.labels))
    if scored.current is None:
        sizes, row = scored.table["n_leaves"].to_numpy(), scored.nearest(model.size)
        is_after = (model.size > sizes[row]) == (sizes[-1] > sizes[0])
        stops.insert(row + int(is_after), (OFF_CURVE, f"Current ({size_text(model)})"))
    return dict(stops)


def _ask_point(
    pruning: Pruning, scored: ScoredCurve, stops: dict[int, str], key: str, yardstick: float | None
) -> None:
    def choose(row: int) -> None:
        st.session_state[key] = row

    def clicked() -> None:
        if points := st.session_state[f"{key}_chart"].selection.points:
            choose(int(np.argmin(np.abs(scored.x - points[0]["x"]))))

    with st.container(key="curve"):
        chart = with_yardstick(scored.sliding_chart, scored.x, yardstick, scored.score)
        show_chart(chart, key=f"{key}_chart", on_select=clicked, selection_mode="points")
    row = st.session_state[key]
    st.html(charts.line_style("curve", scored.x, None if row == OFF_CURVE else row))
    if len(stops) > 1:
        st.select_slider(
            METHODS[pruning.method].control.label,
            list(stops),
            format_func=stops.__getitem__,
            label_visibility="collapsed",
            key=key,
            persist_state="session",
        )
    with st.container(horizontal=True, gap="xsmall"):
        if scored.best is not None:
            st.button("Best", on_click=choose, args=(scored.best,), icon=":material/star:")
        if len(pruning.folds) > 1:
            st.button(
                "Smallest within 1 SE",
                on_click=choose,
                args=(scored.smallest,),
                help="The smallest within one standard error (SE) of the best.",
            )
        st.button("Current", on_click=choose, args=(_current_row(scored),))


def _sentence(scored: ScoredCurve, score: Score, n_folds: int) -> str:
    if scored.best is None:
        return (
            "This prunes the tree as you edited it. Edits by hand cannot be cross-validated, so "
            "no size can be named the best: choose the one that you need."
        )
    best, smallest = (scored.table.iloc[row] for row in (scored.best, scored.smallest))
    unit = scored.unit
    text = (
        f"Cross-validated {in_sentence(score.label)} is best with "
        f"{counted(best['n_leaves'], *unit)}, at {score_text(best['cv_score'], score)}"
    )
    if best["n_leaves"] <= 1:
        text = f"{text}. So nothing beats the baseline."
        return f"{text} ROC AUC may find a use for more." if score.key == "accuracy" else text
    if n_folds == 1:
        return f"{text}, but one fold cannot show whether a smaller model is as good."
    if scored.best == scored.smallest:
        return f"{text}, and nothing smaller is within one standard error."
    return (
        f"{text}, and within one standard error with {counted(smallest['n_leaves'], *unit)}, "
        f"at {score_text(smallest['cv_score'], score)}."
    )


def _titles(scored: ScoredCurve) -> dict[str, str]:
    size = capitalised(scored.unit[1])
    return {"n_leaves": size, "impurity": "Impurity of the leaves", "gcv": "GCV"}


def _against(scored: ScoredCurve, name: str, row: int) -> go.Figure:
    chosen, values = None if row == OFF_CURVE else row, scored.table[name].to_numpy()
    chart = charts.line_chart(scored.x, values, _titles(scored)[name], chosen)
    return chart.update_xaxes(scored.axis)


def _show_details(scored: ScoredCurve, method: Method, row: int, footnote: str) -> None:
    details = st.expander(
        "How it works, and the pruning table", key="pruning_details", on_change="rerun"
    )
    details.caption(md(footnote))
    if not details.open:
        return
    drawn = [name for name in ("n_leaves", "impurity") if name in scored.table]
    for slot, name in zip(details.columns(len(drawn)), drawn, strict=True):
        with slot:
            show_chart(_against(scored, name, row))
    columns = {
        scored.curve.parameter: number_column(method.control.label),
        "train_score": score_column("Training", scored.score),
        "cv_score": score_column("Cross-validation", scored.score),
        "cv_se": score_column("Standard error", scored.score),
        "test_score": score_column("Test", scored.score),
        **_titles(scored),
    }
    with details:
        show_table(scored.table, columns)
