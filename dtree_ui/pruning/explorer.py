"""One pruning method: its curve and slider beside the model that they give."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from dtree_core.evaluation.curves import Curve, spread_out
from dtree_core.evaluation.fit import CrossValidation, Fit
from dtree_core.models.model import Model
from dtree_core.models.wording import counted, number_text
from dtree_core.selection.scores import Score, best_and_smallest, scores_for
from dtree_ui import jobs, state
from dtree_ui.algorithms import settings_key, title_of
from dtree_ui.charts import pruning as charts
from dtree_ui.charts.style import show_chart
from dtree_ui.controls import pin_button, unless_edited
from dtree_ui.pruning.methods import Method
from dtree_ui.pruning.preview import show_change, show_model
from dtree_ui.text import capitalised, in_sentence, score_column, score_text

MOST_POINTS = 150


@dataclass(frozen=True, eq=False)
class _Scored:
    curve: Curve
    #: The points shown, indexed by their position on the curve.
    table: pd.DataFrame
    #: Rows of the table.
    best: int
    smallest: int
    fold_scores: dict[str, np.ndarray]
    largest: Model


def _score(curve: Curve, fit: Fit, score: Score) -> _Scored:
    table = curve.table(score, fit.study.train, fit.study.test)
    table["impurity"] = curve.sizes()[1]
    means, errors, sizes = table[["cv_score", "cv_se", "n_leaves"]].to_numpy().T
    choices = best_and_smallest(means, errors, sizes, score)
    long = curve.parameter == "ccp_alpha"
    shown = np.union1d(spread_out(len(table), MOST_POINTS if long else len(table)), choices)
    best, smallest = np.searchsorted(shown, choices).tolist()
    by_score = {each.key: curve.fold_scores(each) for each in scores_for(score.task)}
    largest = curve.model(int(np.argmax(sizes)))
    return _Scored(curve, table.iloc[shown], best, smallest, by_score, largest)


def show_method(method: Method, fit: Fit, score: Score) -> None:
    # The control's own value is left out, so that using a tree does not remake its curve.
    settings = settings_key(method.refit(None) if method.refit else fit.estimator)
    key = (settings, score.key if method.uses_score else None)
    curve = jobs.compute(f"curve_{method.name}", key, lambda: method.curve(score), "Growing")
    scored = jobs.compute(
        f"scored_{method.name}", (curve, score), lambda: _score(curve, fit, score), "Scoring"
    )
    _explore(method, scored, fit, score, state.key(f"point_{method.name}_{hash(key)}_{score.key}"))


def _value_text(value: Any) -> str:
    if isinstance(value, bool):
        return "Pruned" if value else "Grown"
    return "just above 0" if 0 < value < 1e-300 else number_text(value)


@st.fragment
def _explore(method: Method, scored: _Scored, fit: Fit, score: Score, key: str) -> None:
    table, curve, unit = scored.table, scored.curve, scored.largest.unit
    values = table[curve.parameter].tolist()
    labels = [
        f"{_value_text(value)} ({counted(size, *unit)})"
        for value, size in zip(values, table["n_leaves"], strict=True)
    ]
    x, axis = charts.placed(np.array(values), logarithmic=method.logarithmic)
    axis["title"] = method.control
    if st.session_state.get(key) not in range(len(table)):
        st.session_state[key] = scored.best
    row = st.session_state[key]

    def choose(row: int) -> None:
        st.session_state[key] = row

    def clicked() -> None:
        if points := st.session_state[f"{key}_chart"].selection.points:
            choose(int(np.argmin(np.abs(x - points[0]["x"]))))

    st.text(_sentence(scored, score))
    left, right = st.columns([2, 3])
    with left.container(gap="xsmall"):
        marks = {"best": scored.best, "smallest": scored.smallest, "chosen": row}
        chart = charts.score_curves(table, x, score, labels, marks).update_xaxes(axis)
        show_chart(chart, key=f"{key}_chart", on_select=clicked, selection_mode="points")
        if len(table) > 1:
            st.select_slider(
                method.control,
                range(len(table)),
                format_func=labels.__getitem__,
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

    point = int(table.index[row])
    pruned = _as_fit(method, scored, fit, point)
    with right.container(gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center", gap="small"):
            before, after = table["cv_score"].iloc[[int(np.argmax(table["n_leaves"])), row]]
            show_change(scored.largest, pruned.model, before, after, score)
            noun = "tree" if unit[0] == "leaf" else "model"
            if st.button(f"Use this {noun}", type="primary"):
                unless_edited(lambda: state.set_fit(pruned))
            pin_button(pruned)
        show_model(pruned.model, curve.uncut(point))
    st.caption(f"{method.explanation} The band is one standard error. Test rows choose nothing.")
    _show_table(scored, method, score, x, axis, row)


def _sentence(scored: _Scored, score: Score) -> str:
    best, smallest = (scored.table.iloc[row] for row in (scored.best, scored.smallest))
    unit = scored.largest.unit
    text = (
        f"Cross-validated {in_sentence(score.label)} is best with "
        f"{counted(best['n_leaves'], *unit)}, at {score_text(best['cv_score'], score)}."
    )
    if scored.best == scored.smallest:
        return f"{text} Nothing smaller comes within one standard error of that."
    return (
        f"{text} With {counted(smallest['n_leaves'], *unit)} it is "
        f"{score_text(smallest['cv_score'], score)}, within one standard error."
    )


def _as_fit(method: Method, scored: _Scored, fit: Fit, point: int) -> Fit:
    model, value = scored.curve.model(point), scored.curve.values[point].item()
    fold_scores = {name: scores[:, point] for name, scores in scored.fold_scores.items()}
    cv = CrossValidation(fold_scores, optimistic=True)
    change = method.name if isinstance(value, bool) else f"{method.control} {_value_text(value)}"
    if method.refit is None:
        return replace(fit, title=title_of(fit.estimator)).changed_to(model, change.lower(), cv)
    estimator = method.refit(value)
    title = f"{title_of(estimator)}, {change.lower()}"
    return Fit(model, fit.study, title, estimator, cv, seconds=fit.seconds)


def _show_table(
    scored: _Scored, method: Method, score: Score, x: np.ndarray, axis: dict, row: int
) -> None:
    details = st.expander(
        "Size, impurity and the pruning table", key="pruning_details", on_change="rerun"
    )
    if not details.open:
        return
    table = scored.table.dropna(axis=1, how="all")
    titles = {"n_leaves": capitalised(scored.largest.unit[1]), "impurity": "Impurity of the leaves"}
    drawn = [name for name in titles if name in table]
    for slot, name in zip(details.columns(len(drawn)), drawn, strict=True):
        with slot:
            chart = charts.against(x, table[name].to_numpy(), titles[name], row)
            show_chart(chart.update_xaxes(axis))
    columns = {
        scored.curve.parameter: st.column_config.NumberColumn(method.control, format="%.4g"),
        "train_score": score_column("Training", score),
        "cv_score": score_column("Cross-validation", score),
        "cv_se": score_column("Standard error", score),
        "test_score": score_column("Test", score),
        **titles,
    }
    details.dataframe(table, hide_index=True, column_config=columns)
