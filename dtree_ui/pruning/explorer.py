"""One pruning method: its curve and slider beside the model that they give."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from dtree_core.data.phrases import counted
from dtree_core.evaluation.curves import Curve
from dtree_core.evaluation.fit import CrossValidation, Fit
from dtree_core.models.model import Model
from dtree_core.models.tree import Tree
from dtree_core.models.wording import size_text
from dtree_core.selection.scores import Score
from dtree_ui.algorithms import settings_key, title_of
from dtree_ui.pruning.methods import Cuts, Method
from dtree_ui.pruning.preview import show_change, show_model
from dtree_ui.pruning.scored import Scored, score_curve, value_text
from dtree_ui.session import jobs, state
from dtree_ui.text import capitalised, in_sentence, score_text
from dtree_ui.widgets.charts import pruning as charts
from dtree_ui.widgets.charts.style import show_chart
from dtree_ui.widgets.controls import pin_button, unless_edited
from dtree_ui.widgets.tables import number_column, score_column, show_table


def show_method(method: Method, fit: Fit, score: Score) -> None:
    # The control's own value is left out, so that using a tree does not remake its curve.
    settings = settings_key(method.refit(None) if method.refit else fit.estimator)
    key = (settings, method.added_point, score.key if method.uses_score else None)
    curve = jobs.compute(f"curve_{method.name}", key, _curve_work(method, score), "Growing")
    work = partial(score_curve, curve, method, fit.study, score)
    scored = jobs.compute(f"scored_{method.name}", (curve, score), work, "Scoring")
    scored = jobs.compute("marked", (scored, fit), partial(scored.with_current, fit), "Scoring")
    st.text(_sentence(scored, score))
    _explore(method, scored, fit, state.key(f"point_{method.name}_{hash(key)}_{score.key}"))


def _curve_work(method: Method, score: Score) -> Callable[[], Curve]:
    if not isinstance(cuts := method.curve, Cuts):
        return partial(method.curve, score)
    grow = jobs.remember("unpruned", settings_key(cuts.estimator), lambda: cache(cuts.grow))
    return lambda: cuts.curve_of(grow())


@st.fragment
def _explore(method: Method, scored: Scored, fit: Fit, key: str) -> None:
    table = scored.table
    if st.session_state.get(key) not in range(len(table)):
        # A single leaf leaves nothing to look at, so then the slider starts at the current size.
        sizes = table["n_leaves"].to_numpy()
        st.session_state[key] = (
            scored.best if sizes[scored.best] > 1 else scored.nearest(fit.model.size)
        )
    row = st.session_state[key]
    left, right = st.columns([2, 3])
    with left.container(gap="xsmall"):
        _ask_point(method, scored, key)

    point = int(table.index[row])
    pruned = jobs.remember(
        "pruned", (scored, fit, point), partial(_as_fit, method, scored, fit, point)
    )
    uncut = scored.curve.uncut(point)
    with right.container(gap="xsmall"):
        st.caption(_heading(fit, pruned.model, uncut, row, scored.current))
        with st.container(horizontal=True, vertical_alignment="center", gap="small"):
            scores = _current_score(fit, scored), table["cv_score"][point]
            show_change(fit.model, pruned.model, scores, scored.score, "cross-validated")
            if st.button(
                f"Use this {'tree' if isinstance(pruned.model, Tree) else 'model'}", type="primary"
            ):
                unless_edited(lambda: state.set_fit(pruned))
            pin_button(pruned)
        if "gcv" in table:
            show_chart(_against(scored, "gcv", row))
        show_model(pruned.model, uncut, "Unpruned")
    st.caption(
        f"{method.explanation} The band is one standard error, and test rows choose nothing. Each "
        "point fixes the size in advance, so its score can differ from a nested one on Train."
    )
    _show_table(scored, method, row)


def _current_score(fit: Fit, scored: Scored) -> float | None:
    """The curve's own where it has the model: beside a nested score, it would seem to gain."""
    if not fit.cv:
        return None
    if scored.current is None:
        return fit.cv.summary(scored.score)[0]
    return scored.table["cv_score"].iloc[scored.current]


def _heading(fit: Fit, chosen: Model, uncut: Model, row: int, current_row: int | None) -> str:
    """What stands on each side of the arrows."""
    nested = bool(fit.cv and fit.cv.nested and current_row is None)
    current = "Current model" + " (nested score)" * nested
    if row == current_row:
        return f"{current} → this choice, which is the same model"
    source = f", cut from an unpruned tree of {size_text(uncut)}" * (uncut.size > chosen.size)
    return f"{current} → this choice{source}"


def _ask_point(method: Method, scored: Scored, key: str) -> None:
    def choose(row: int) -> None:
        st.session_state[key] = row

    def clicked() -> None:
        if points := st.session_state[f"{key}_chart"].selection.points:
            choose(int(np.argmin(np.abs(scored.x - points[0]["x"]))))

    chart = scored.chart(st.session_state[key])
    show_chart(chart, key=f"{key}_chart", on_select=clicked, selection_mode="points")
    if len(scored.labels) > 1:
        st.select_slider(
            method.control,
            range(len(scored.labels)),
            format_func=scored.labels.__getitem__,
            label_visibility="collapsed",
            key=key,
            persist_state="session",
        )
    with st.container(horizontal=True, gap="xsmall"):
        st.button("Best", on_click=choose, args=(scored.best,), icon=":material/star:")
        st.button(
            "Smallest as good",
            on_click=choose,
            args=(scored.smallest,),
            help="The smallest within one standard error of the best.",
        )
        if scored.current is not None:
            st.button("Current", on_click=choose, args=(scored.current,))


def _sentence(scored: Scored, score: Score) -> str:
    best, smallest = (scored.table.iloc[row] for row in (scored.best, scored.smallest))
    unit = scored.unit
    text = (
        f"Cross-validated {in_sentence(score.label)} is best with "
        f"{counted(best['n_leaves'], *unit)}, at {score_text(best['cv_score'], score)}."
    )
    if best["n_leaves"] <= 1:
        hint = " Balanced accuracy may find a use for more." * (score.key == "accuracy")
        return f"{text} So nothing beats the baseline.{hint}"
    if scored.best == scored.smallest:
        return f"{text} Nothing smaller comes within one standard error of that."
    return (
        f"{text} With {counted(smallest['n_leaves'], *unit)} it is "
        f"{score_text(smallest['cv_score'], score)}, within one standard error."
    )


def _as_fit(method: Method, scored: Scored, fit: Fit, point: int) -> Fit:
    model, value = scored.curve.model(point), scored.curve.values[point].item()
    fold_scores = {name: scores[:, point] for name, scores in scored.fold_scores.items()}
    cv = CrossValidation(fold_scores, optimistic=True)
    change = method.name if isinstance(value, bool) else f"{method.control} {value_text(value)}"
    if scored.curve.parameter == "n_terms":  # The size stands beside a title wherever it is shown.
        change = "pruned"
    if method.refit is None:
        return replace(fit, title=title_of(fit.estimator)).changed_to(model, change.lower(), cv)
    estimator = method.refit(value)
    title = f"{title_of(estimator)}, {change.lower()}"
    return Fit(model, fit.study, title, estimator, cv)


def _titles(scored: Scored) -> dict[str, str]:
    size = capitalised(scored.unit[1])
    return {"n_leaves": size, "impurity": "Impurity of the leaves", "gcv": "GCV"}


def _against(scored: Scored, name: str, row: int) -> go.Figure:
    chart = charts.against(scored.x, scored.table[name].to_numpy(), _titles(scored)[name], row)
    return chart.update_xaxes(scored.axis)


def _show_table(scored: Scored, method: Method, row: int) -> None:
    details = st.expander(
        "Size, impurity and the pruning table", key="pruning_details", on_change="rerun"
    )
    if not details.open:
        return
    drawn = [name for name in ("n_leaves", "impurity") if name in scored.table]
    for slot, name in zip(details.columns(len(drawn)), drawn, strict=True):
        with slot:
            show_chart(_against(scored, name, row))
    columns = {
        scored.curve.parameter: number_column(method.control),
        "train_score": score_column("Training", scored.score),
        "cv_score": score_column("Cross-validation", scored.score),
        "cv_se": score_column("Standard error", scored.score),
        "test_score": score_column("Test", scored.score),
        **_titles(scored),
    }
    with details:
        show_table(scored.table, columns)
