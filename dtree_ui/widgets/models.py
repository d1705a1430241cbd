"""Show each kind of model in a small space, and the parts of its view that pages share."""

from functools import partial

import numpy as np
import streamlit as st

from dtree_core.algorithms.c50.boosting import FEWEST_MEMBERS
from dtree_core.codegen.rules import rules_table
from dtree_core.inspection import mars_effects
from dtree_core.models.decision import decision_text
from dtree_core.models.ensemble import Ensemble
from dtree_core.models.equation import equation_lines, reading_lines
from dtree_core.models.mars import Mars
from dtree_core.models.model import Model
from dtree_core.models.monotone import broken_constraints
from dtree_core.models.rules import RuleSet
from dtree_core.models.search_notes import search_note
from dtree_core.models.tree import Tree
from dtree_core.text.phrases import count_text, share_text, shortened
from dtree_core.training.fit import Fit
from dtree_ui.runtime import jobs
from dtree_ui.text import md
from dtree_ui.widgets.rule_table import Heading, columns_of, percent_text, show_rule_table
from dtree_ui.widgets.tree_view import show_tree

BLANKS_MAY_MOVE = "A row with a blank is shared among several leaves, so its answer may change."
UNLIKE_FOLDS = (
    "A model has no cross-validated score if the folds' models did better than it does on its own "
    "training rows, since they cannot be like it."
)


def show_briefly(model: Model, height: int, key: str = "brief") -> None:
    if isinstance(model, Ensemble):
        st.caption(f"The first of {len(model.members)} trials")
        show_briefly(model.members[0], height - 30, key)
    elif isinstance(model, Tree):
        show_tree(model, key=key, height=height, brief=True)
    elif isinstance(model, RuleSet):
        show_rules(model, height - 20)  # A line under it says when it scrolls.
    elif isinstance(model, Mars):
        names = model.schema.class_names
        if len(names) > 2:
            st.text(
                f"The equation for {names[0]}. Tree shows that of each of the {len(names)} classes."
            )
        show_equation(model, height)


def show_broken_constraints(model: Model) -> None:
    for warning in broken_constraints(model).values():
        st.warning(md(f"{warning} Undo the edit to restore it."))


def show_rules(model: RuleSet, height: int = 560, rows: list[int] | None = None) -> None:
    table = jobs.remember("rule_table", model, partial(rules_table, model))
    lift, positive = table.columns[-1], model.schema.positive
    covered = (
        "The training rows that meet it, each counted by the weight that it had in growing."
        if model.counts_weights
        else "The training rows that meet it."
    )
    meaning = (
        "The confidence, over the class's share."
        if positive is None
        else "The rule's confidence in the class of interest, over that class's share."
    )
    headings = {
        "rule": Heading("Conditions"),
        "Class": Heading("Class"),
        "Coverage": Heading("Weight" if model.counts_weights else "Coverage", count_text, covered),
        "Confidence": Heading(
            "Confidence", percent_text, "(right + 1) / (coverage + 2): its vote."
        ),
        "lift": Heading(shortened(lift, 24), "{:.2f}".format, meaning),
    }
    shown = table if rows is None else table[table.index.isin(rows)]
    columns = columns_of(shown.rename(columns={"Rule": "rule", lift: "lift"}), headings)
    show_rule_table("rules", columns, height=height)


def show_equation(model: Mars, height: int, response: int = 0) -> None:
    lines = [*equation_lines(model, response), "", *reading_lines(model)]
    st.code(
        "\n".join(lines),
        None,
        height=height if len(lines) * 21 > height else "content",
        wrap_lines=True,
    )


def typical_values(model: Mars, fit: Fit | None) -> np.ndarray:
    train = fit.experiment.train if fit else None
    return jobs.remember("held_values", model, lambda: mars_effects.held_values(model, train))


def explain_log_odds(model: Mars) -> None:
    if model.schema.classes:
        st.caption("Log-odds of 0 are an even chance; +1 is 73%, +2 is 88% and −2 is 12%.")


def show_decision(model: Model) -> None:
    if rule := decision_text(model):
        st.text(rule)


def show_search(model: Model) -> None:
    if found := search_note(model):
        st.text(str(found))


def early_stop_text(fit: Fit) -> str:
    """Return why boosting kept fewer trials than were asked for, or else an empty text."""
    asked = fit.recipe.setting("trials", 1)
    kept = len(fit.model.members) if isinstance(fit.model, Ensemble) else 1
    if kept == asked:
        return ""
    unboosted = f"A vote needs {FEWEST_MEMBERS} trials, so this is the first alone, unboosted."
    if asked < FEWEST_MEMBERS:
        return unboosted
    why = (
        "It stops when a trial makes almost no errors, or when a new one is a single leaf or is "
        "wrong on about half of the weighted rows."
    )
    if kept == 1:
        return f"Boosting stopped early. {why} {unboosted}"
    return f"Boosting stopped early, after {kept} of {asked} trials. {why}"


def imbalance_text(name: str, share: float) -> str:
    return (
        f"The classes are imbalanced: {name} has {share_text(share, 1)} of the rows, so a model "
        "can score well while missing it."
    )
