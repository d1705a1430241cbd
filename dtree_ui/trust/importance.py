"""Show each column's permutation importance, beside its importance in training."""

from functools import partial

import pandas as pd
import streamlit as st

from dtree_core.model_selection.scores import Score
from dtree_core.model_selection.wording import gap_text, in_sentence
from dtree_core.models.ensemble import trees_of
from dtree_core.models.mars import Mars
from dtree_core.models.used_columns import used_names
from dtree_core.text.phrases import joined
from dtree_core.training.fit import Fit
from dtree_core.trust.correlated_columns import correlated_columns
from dtree_core.trust.importance import MOST_ROWS, N_SHUFFLES, importance_of, is_important
from dtree_ui.runtime import jobs
from dtree_ui.trust import charts
from dtree_ui.widgets.charts.style import show_chart

MOST_CORRELATED = 4


def show_importance(fit: Fit, score: Score) -> None:
    used = used_names(fit.model)
    if not used:
        st.text("The model uses no column, so shuffling one changes nothing.")
        return
    work = partial(importance_of, fit, score)
    table = jobs.compute("importance", (fit.unnamed, score), work, "Shuffling each column")
    if table is None:
        st.text("There are no test rows and no folds, so no held-out rows can be shuffled.")
        return
    table = table[table.index.isin(used) | (table["loss"] != 0)]
    shown = table.head(charts.MOST_COLUMNS)
    compare = partial(correlated_columns, fit.experiment.train, shown.index.tolist())
    alike = jobs.compute(
        "correlated_columns", (fit.unnamed, score), compare, "Comparing the columns"
    )
    st.text(
        "\n".join(filter(None, (_finding(table, used, score), _correlated_columns_text(alike))))
    )
    left, right = st.columns(2)
    with left:
        show_chart(charts.permutation_importance(shown, score))
    with right:
        show_chart(charts.training_importance(shown, _own_measure(fit)))
    st.caption(_method(fit, len(shown), len(table)))


def _finding(table: pd.DataFrame, used: list[str], score: Score) -> str:
    helpful, name = table[is_important(table)], in_sentence(score.label)
    if helpful.empty:
        return f"No column clearly matters to {name}: what shuffling one costs could be chance."
    column, cost = helpful.index[0], gap_text(helpful["loss"].iloc[0], score)
    claim = "matters most" if column == table.index[0] else "clearly matters"
    text = f"{column} {claim}: shuffling it worsens {name} by {cost}."
    if idle := [column for column in table.index[~is_important(table)] if column in used]:
        text += f" The model also uses {joined(idle, 'and', 3)}, to no clear gain on these rows."
    return text


def _correlated_columns_text(alike: dict[str, list[str]]) -> str:
    if not alike:
        return ""
    pairs = [f"{name} with {joined(others, 'and', 2)}" for name, others in alike.items()]
    more = "; and others" if len(pairs) > MOST_CORRELATED else ""
    return (
        "Some columns go together so closely that one can stand in for another, and take its "
        f"credit: {'; '.join(pairs[:MOST_CORRELATED])}{more}."
    )


def _own_measure(fit: Fit) -> str:
    if trees_of(fit.model):
        return "the impurity removed"
    return "the fit" if isinstance(fit.model, Mars) else "the rows that the rules get right"


def _method(fit: Fit, n_shown: int, n_columns: int) -> str:
    test = fit.experiment.test
    if test is None:
        rows = "the rows that each fold holds out, and scored with that fold's model"
    else:
        sample = f"about {MOST_ROWS:,} of " if test.n_rows > MOST_ROWS else ""
        rows = f"{sample}the {test.n_rows:,} test rows"
    text = f"Each column is shuffled {N_SHUFFLES} times among {rows}."
    if n_shown < n_columns:
        return f"{text} Shown are the {n_shown} that matter most, of {n_columns:,} in use."
    return f"{text} A column that is not shown makes no difference."
