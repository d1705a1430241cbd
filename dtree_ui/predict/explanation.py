"""Show one row's answer, and explain it."""

from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from dtree_core.inspection import explanation
from dtree_core.models.ensemble import Ensemble
from dtree_core.models.equation import response_text
from dtree_core.models.mars import Mars
from dtree_core.models.model import Model
from dtree_core.models.monotone import held_text
from dtree_core.models.node_statistics import has_weighted_probabilities, real_rates
from dtree_core.models.rules import RuleSet
from dtree_core.models.tree import Tree
from dtree_core.models.wording import answer_text, rule_text
from dtree_core.text.phrases import counted, joined, share_text
from dtree_core.training.fit import Fit
from dtree_ui.runtime import jobs
from dtree_ui.session import state
from dtree_ui.text import md
from dtree_ui.widgets.charts.mars import contributions
from dtree_ui.widgets.charts.style import show_chart
from dtree_ui.widgets.models import explain_log_odds, show_decision, show_rules, typical_values
from dtree_ui.widgets.tree_view import Marks, show_tree

MOST_STEPS, MOST_CLASSES = 40, 5


def show_explanation(model: Model, row: np.ndarray, fit: Fit | None, actual: str | None) -> None:
    schema, outputs = model.schema, model.outputs(row)
    answer = model.decide(outputs)[0]
    with st.container(border=True, gap="xxsmall"):
        st.subheader(md(f"{schema.answer_name}: {answer_text(answer, schema)}"), anchor=False)
        likeliest = np.argsort(-outputs[0], kind="stable")[: min(MOST_CLASSES, len(schema.classes))]
        facts = [
            f"{schema.class_names[k]}: {share_text(outputs[0, k], 1)}"
            for k in likeliest
            if outputs[0, k]
        ]
        remarks = {
            "shares of the votes, not probabilities": model.votes,
            "weighted probabilities": has_weighted_probabilities(model),
            f"Actual: {actual}": actual is not None,
        }
        facts += [remark for remark, applies in remarks.items() if applies]
        if facts:
            st.text(" · ".join(facts))
        if not isinstance(model, Tree):  # A tree's legend gives the rule.
            show_decision(model)
        if isinstance(model, Tree) and (held := held_text(model, model.arrivals(row).leaves[0])):
            st.text(held)
        if isinstance(model, Tree) and has_weighted_probabilities(model):
            _show_real_rate(model, row, int(answer))
    for warning in model.warnings(row):
        st.warning(md(str(warning)))
    _show_reasons(
        _ask_trial(model, row) if isinstance(model, Ensemble) else model, row, fit, answer
    )
    if isinstance(model, Tree):
        _show_changes(model, row, fit, answer)


def _show_real_rate(tree: Tree, row: np.ndarray, answer: int) -> None:
    if (rates := real_rates(tree, row)).any():
        basis = "Unweighted" if tree.figures.sampled is None else "By the sampling weights alone"
        st.text(
            f"{basis}, {share_text(rates[answer], 1)} of the training rows that end up where "
            f"this row does are “{tree.schema.class_names[answer]}”."
        )


def _show_reasons(model: Model, row: np.ndarray, fit: Fit | None, answer: float) -> None:
    if isinstance(model, Tree):
        _show_path(model, row)
    elif isinstance(model, RuleSet):
        _show_fired(model, row)
    elif isinstance(model, Mars):
        _show_sum(model, row, fit, int(answer) if len(model.schema.classes) > 2 else 0)


def _show_sum(model: Mars, row: np.ndarray, fit: Fit | None, response: int) -> None:
    if st.toggle("Show each term of the equation", **state.kept("each_term")):
        st.text("What each term adds for this row. The terms not shown are zero here.")
        bars = list(explanation.contributions(model, row, response).items())
    else:
        st.text("How far each column moves the answer from that of a typical row.")
        typical = typical_values(model, fit)
        moves = explanation.column_contributions(model, row, typical, response)
        bars = [("A typical row", model.sums(typical[:, None])[0, response]), *moves.items()]
    show_chart(contributions(bars, response_text(model, response)))
    explain_log_odds(model)


def _show_path(tree: Tree, row: np.ndarray) -> None:
    follow, ids = partial(explanation.steps_of, tree, row), tree.figures.id
    steps = jobs.compute("steps", (tree, row.tobytes()), follow, "Following the row")
    ends = {int(ids[step.node]): step.share for step in steps if tree.is_leaf[step.node]}
    notes = {
        number: f"{share_text(share)} of the row" for number, share in ends.items() if len(ends) > 1
    }
    largest = sorted(ends, key=ends.__getitem__)[-4:]
    lit = [int(ids[0]), *(int(ids[step.node]) for step in steps)]
    show_tree(
        tree, key="path", height=400, marks=Marks(lit=lit, revealed=largest, notes=notes), tiny=True
    )
    lines = []
    for step in steps[:MOST_STEPS]:
        depth = tree.node_depth[step.node]
        line = "\u2003" * (depth - 1) * (len(ends) > 1) + f"{depth}. {step.text}"
        if tree.is_leaf[step.node]:
            answer = answer_text(tree.node_answers[step.node], tree.schema)
            line += (
                f" → {answer} for {share_text(step.share)} of the row"
                if len(ends) > 1
                else f" → {answer}"
            )
            line += f", in “{name}”" if (name := tree.name_of(step.node)) else ""
        lines.append(line)
    lines += [f"… and {len(steps) - MOST_STEPS:,} more steps"] * (len(steps) > MOST_STEPS)
    with st.expander("The path, step by step"):
        st.text("\n".join(lines) or "The tree is a single leaf, so every row gets this answer.")


def _show_changes(tree: Tree, row: np.ndarray, fit: Fit | None, answer: float) -> None:
    def find() -> list[explanation.Change]:
        spreads = explanation.spreads_of(tree, fit.experiment.train.columns if fit else None)
        return explanation.nearest_changes(tree, row, spreads)

    st.markdown("**What would change the answer**")
    if (tree.node_answers[tree.is_leaf] == answer).all():
        st.text("Nothing: every leaf gives this answer.")
        return
    lines = [
        f"• {answer_text(change.answer, tree.schema)}, if "
        + rule_text(change.conditions, tree.schema, " and ", most=4)
        for change in jobs.compute("changes", (tree, row.tobytes()), find, "Trying changes")
    ]
    st.text("\n".join(lines) or "No simple change was found, though some leaves answer otherwise.")


def _show_fired(model: RuleSet, row: np.ndarray) -> None:
    if fired := explanation.fired_rules(model, row):
        st.text(f"This row meets {counted(len(fired), 'rule')}. Each votes with its confidence.")
        show_rules(model, rows=fired)
    else:
        st.text("This row meets no rule, so the default class has the whole vote.")


def _ask_trial(model: Ensemble, row: np.ndarray) -> Model:
    answers = [member.answers(row)[0] for member in model.members]
    votes = [
        f"{model.schema.class_names[k]} ({share_text(member.outputs(row)[0, k])}, weighted)"
        if has_weighted_probabilities(member)
        else f"{model.schema.class_names[k]} ({share_text(member.outputs(row)[0, k])})"
        for member, k in zip(model.members, answers, strict=True)
    ]
    tally = pd.Series(answers).value_counts()
    said = joined([f"{n} for “{model.schema.class_names[k]}”" for k, n in tally.items()], "and")
    left, right = st.columns(2, vertical_alignment="center")
    left.text(f"The trials vote {said}, each with its own probability.")
    trial = right.selectbox(
        "Trial", range(len(votes)), 0, lambda i: f"Trial {i + 1}: {votes[i]}",
        label_visibility="collapsed", **state.kept(f"voter_{len(votes)}"),
    )  # fmt: skip
    return model.members[trial]
