"""Show one node's rule, figures, candidate splits and rows, beside the tree."""

from functools import partial

import pandas as pd
import streamlit as st

from dtree_core.data.dataset import Dataset
from dtree_core.inspection.candidate_splits import (
    CandidateSplit,
    candidate_splits,
    why_not_the_largest_gain,
)
from dtree_core.model_selection.wording import in_sentence
from dtree_core.models import wording
from dtree_core.models.conditions import path_conditions
from dtree_core.models.impurity import CRITERION_NAMES
from dtree_core.models.membership import rows_at
from dtree_core.models.monotone import held_text, is_held
from dtree_core.models.node_statistics import as_trained, measure
from dtree_core.models.tree import Nodes, Tree
from dtree_core.render.cards import Cards
from dtree_core.text.numbers import number_text
from dtree_core.text.phrases import count_text, counted, joined
from dtree_core.training.fit import Fit
from dtree_ui.runtime import jobs
from dtree_ui.session import state
from dtree_ui.tree.editor import show_editor
from dtree_ui.tree.rows import show_rows
from dtree_ui.widgets.formulas import gain_decimals
from dtree_ui.widgets.leaf_name import ask_leaf_name
from dtree_ui.widgets.pages import link
from dtree_ui.widgets.tables import WRAPPING_ROWS, number_column, show_table

SHOWN_CANDIDATES = 8
_TABS = {"about": "About", "splits": "Splits", "rows": "Rows", "edit": "Edit"}


def show_inspector(tree: Tree, node: int, fit: Fit | None, *, editable: bool) -> None:
    def close() -> None:
        state.workspace().selected = None

    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{tree.unnamed.label_of(node)}**", width="stretch")
        st.button("Close", type="tertiary", icon=":material/close:", on_click=close)
    if editable:
        ask_leaf_name(tree, int(tree.figures.id[node]))
    if fit is None:
        _show_about(tree, node, None)
        return
    # A boosting trial does not keep its rows' weights, and without them no gain is the trial's.
    names = list(_TABS) if editable else ["about", "rows"]
    tabs = st.tabs([_TABS[name] for name in names], key=f"inspector_{editable}", on_change="rerun")
    name, tab = next((name, tab) for name, tab in zip(names, tabs, strict=True) if tab.open)
    with tab:
        if name == "about":
            test = fit.experiment.test
            tested = (
                jobs.remember("tested", tree.unnamed, partial(measure, tree, test))
                if test
                else None
            )
            _show_about(tree, node, tested)
        elif name == "rows":
            show_rows(tree, node, fit)
        else:
            work = partial(_rows_and_candidates, tree, node, fit)
            rows, candidates = jobs.compute(
                "candidates", (fit.unnamed, node), work, "Trying each column"
            )
            if name == "splits":
                if why := why_not_the_largest_gain(tree, node, rows, candidates):
                    st.text(str(why))
                _show_candidates(tree, node, candidates, fit)
            else:
                show_editor(fit, tree, node, rows, candidates[:SHOWN_CANDIDATES])


def _rows_and_candidates(tree: Tree, node: int, fit: Fit) -> tuple[Dataset, list[CandidateSplit]]:
    rows = rows_at(tree, node, as_trained(tree, fit.grown_on))
    min_leaf = fit.recipe.setting("min_samples_leaf", 1)
    adjusts = fit.recipe.setting("adjust_for_chance", False)
    return rows, candidate_splits(
        rows,
        tree.criterion,
        min_leaf,
        adjust_for_chance=adjusts,
        short=fit.recipe.has_short_thresholds,
    )


def _show_about(tree: Tree, node: int, tested: Nodes | None) -> None:
    schema, cards = tree.schema, Cards(tree)
    card = cards.card(node)
    answer = f"{card.answer} ({card.qualifier})"
    rule = wording.rule_text(path_conditions(tree, node), schema, "\nand ", most=30)
    lines = [
        f"If {rule},\nthe answer is {answer}."
        if node
        else f"With no question asked,\nthe answer is {answer}.",
        f"Rate of {card.rate.text}." if card.rate else "",
        cards.weighted_probability(node),
        held_text(tree, node),
    ]
    if tree.figures.weight[node] and cards.weights_note:
        rows = tree.figures.real_totals[node]
        if rows[tree.node_answers[node]] < rows.max():
            lines.append(cards.weights_note)
    st.text("\n".join(filter(None, lines)))
    sources = {"Training": tree.figures} | ({"Test": tested} if tested else {})
    st.dataframe(_figures(tree, node, sources), hide_index=True, placeholder="–")
    facts = [f"{card.by_weight or card.impurity}."]
    if tree.is_leaf[node]:
        facts.append(f"It is a leaf because {wording.why_leaf(tree, node)}.")
    else:
        below = counted(tree.leaves_below[node], "leaf", "leaves")
        facts.append(f"It splits on {card.column}, and leads to {below}.")
        if significance := wording.significance_sentence(tree, node):
            facts.append(significance)
    st.text(" ".join(facts))


def _figures(tree: Tree, node: int, sources: dict[str, Nodes]) -> pd.DataFrame:
    names = tree.schema.class_names
    average = "Median" if tree.criterion == "absolute_error" else "Mean"
    figures = ["Rows", average] if tree.figures.sampled is None else ["Rows", "Weight", average]
    if tree.schema.exposure and average == "Mean":
        figures = ["Rows", "Exposure", "Rate"]
    table = {" ": ["All rows", *names] if names else figures}
    for name, nodes in sources.items():
        n_rows = nodes.n_rows[node]
        own = nodes.unbounded if nodes is tree.figures and is_held(tree, node) else None
        centre = (
            number_text(nodes.value[node, 0] if own is None else own[node], 4) if n_rows else "–"
        )
        counts = [count_text(n) for n in (n_rows, *nodes.class_rows[node])]
        if not tree.knows_class_rows:
            counts[1:] = ["–"] * len(names)
        table[name] = counts if names else [*counts, centre]
        if nodes.sampled is not None:
            by_class = nodes.sampled[node, : len(names)]
            totals = [number_text(w) for w in (nodes.real_size[node], *by_class)]
            if names:
                table["Weight" if nodes is tree.figures else "Test weight"] = totals
            else:
                table[name].insert(1, totals[0])
    if names and tree.is_weighted and tree.figures.sampled is None:
        weights = (tree.figures.weight[node], *tree.figures.class_weights[node])
        table["Weight"] = [count_text(weight) for weight in weights]
    frame = pd.DataFrame(table)
    return frame[(frame[list(sources)] != "0").any(axis=1) | (len(names) <= 4) | (frame.index == 0)]


def _show_candidates(tree: Tree, node: int, candidates: list[CandidateSplit], fit: Fit) -> None:
    if not candidates:
        st.text("No column can split this node: its rows agree, or are too few or too alike.")
        return
    names, by_gain = tree.schema.names, fit.recipe.spec.splits_by_gain and not tree.monotone
    is_adjusted = any(each.adjusted_gain != each.gain for each in candidates)
    if tied := [names[candidate.split.feature] for candidate in candidates if candidate.tied]:
        won = by_gain and tree.routes.feature[node] == candidates[0].split.feature
        measure = "adjusted gain" if is_adjusted else "gain"
        text = f"{joined(tied, 'and', most=5)} tie for the best {measure}."
        st.text(f"{text} The first one wins." if won and not fit.recipe.is_edited else text)
    marks = [
        "used"
        if candidate.split.feature == tree.routes.feature[node]
        else "ties"
        if candidate.tied
        else ""
        for candidate in candidates
    ]
    table = pd.DataFrame(
        {
            "Split": [wording.split_text(candidate.split, tree.schema) for candidate in candidates],
            "Gain": [candidate.gain for candidate in candidates],
            " ": marks,
        }
    )
    style = f"%,.{gain_decimals(table['Gain'])}f"
    columns = {
        "Split": st.column_config.TextColumn(width=120 if is_adjusted else 175),
        " ": st.column_config.TextColumn(width=45),
        "Gain": number_column("Gain", style=style),
    }
    if is_adjusted:
        table.insert(2, "Adjusted", [candidate.adjusted_gain for candidate in candidates])
        columns["Adjusted"] = number_column("Adjusted", style=style)
    show_table(
        table.head(SHOWN_CANDIDATES),
        columns,
        row_height=WRAPPING_ROWS,
        height=min(340, 38 + WRAPPING_ROWS * len(table)),
    )
    basis = f"Each column's best two-way split, by {in_sentence(CRITERION_NAMES[tree.criterion])}."
    if is_adjusted:
        basis += " The tree goes by the adjusted gain, which leaves out what chance would give."
    own = f"{fit.recipe.algorithm} chooses in its own way, so its split can differ."
    if tree.monotone:
        own = "These ignore the monotone columns, so the tree's own split can differ."
    st.caption(basis if by_gain else f"{basis} {own}")
    link("impurity", "See every cut at this node")
