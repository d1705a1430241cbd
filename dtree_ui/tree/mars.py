"""Show a MARS model's equation, its terms, and what each column does to the answer."""

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dtree_core.codegen.rules import rules_table
from dtree_core.inspection import mars_effects
from dtree_core.models.equation import response_text
from dtree_core.models.mars import Mars
from dtree_core.models.wording import size_text
from dtree_core.text.phrases import joined
from dtree_core.training.fit import Fit
from dtree_ui.session import state
from dtree_ui.widgets.charts import mars as charts
from dtree_ui.widgets.charts.scores import importance
from dtree_ui.widgets.charts.style import show_chart
from dtree_ui.widgets.models import explain_log_odds, show_decision, show_equation, typical_values
from dtree_ui.widgets.tables import number_column, show_table

MOST_CURVES = 12


def ask_response(model: Mars) -> int:
    """Return the position of the class whose equation to show, asking if there are over two."""
    names = model.schema.class_names
    if len(names) < 3:
        return 0
    return st.selectbox(
        "Class", range(len(names)), 0, names.__getitem__, label_visibility="collapsed", width=220,
        **state.kept(f"response_{len(names)}"),
    )  # fmt: skip


def show_in_full(model: Mars, fit: Fit | None, bar: DeltaGenerator) -> None:
    with bar:
        response = ask_response(model)
    show_decision(model)
    names, credit = model.schema.names, model.importances()
    used = sorted(model.used, key=lambda feature: -credit[feature])
    if not used:
        st.text("No term was worth keeping, so the model gives every row the same answer.")
        show_equation(model, 400, response)
        return
    held = typical_values(model, fit)
    st.text(
        f"MARS is not a tree. It adds up {size_text(model)}, and relies most on "
        f"{joined([names[f] for f in used[:3]], 'and')}. Each curve moves one column, with the "
        "others at typical values; diamonds are knots, where it bends."
    )
    if len(used) > MOST_CURVES:
        label = f"Show all {len(used)} curves, not only the first {MOST_CURVES}"
        used = used if st.toggle(label, **state.kept("all_curves")) else used[:MOST_CURVES]
    curves = {f: mars_effects.effect_of(model, held, [f], response) for f in used}
    ends = [end(values) for _, values in curves.values() for end in (np.min, np.max)]
    title = response_text(model, response)
    slots: list[DeltaGenerator] = []
    for feature, ((steps,), values) in curves.items():
        slots = slots or list(st.columns(3))
        with slots.pop(0):
            show_chart(
                charts.effect_curve(model, feature, steps, values, title, (min(ends), max(ends)))
            )
    explain_log_odds(model)

    if pairs := mars_effects.interactions(model):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.subheader("Interactions", anchor=False)
            pair = st.selectbox(
                "Pair", pairs, 0, lambda pair: " and ".join(names[f] for f in pair),
                label_visibility="collapsed", width=380,
            )  # fmt: skip
        steps_of_pair, surface = mars_effects.effect_of(model, held, list(pair), response)
        show_chart(charts.surface(model, pair, steps_of_pair, surface, title))
    equation, terms, weights = st.tabs(["Equation", "Terms", "Importance"])
    with equation:
        show_equation(model, 600, response)
        st.caption("max(0, …) is a hinge: flat up to its knot.")
    table = rules_table(model)
    with terms:
        show_table(table, {name: number_column(name, style="%.6g") for name in table.columns[1:]})
    if credit.any():
        with weights:
            show_chart(importance(names, credit))
