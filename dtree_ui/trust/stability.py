"""Show how the splits, columns, cuts and answers vary among refits on resampled rows."""

import streamlit as st

from dtree_core.models.ensemble import trees_of
from dtree_core.models.tree import Tree
from dtree_core.models.wording import exact_text, size_text
from dtree_core.render.drawing import Badge, Tone
from dtree_core.schema import Column, Kind
from dtree_core.text.numbers import number_text
from dtree_core.text.phrases import counted, share_text
from dtree_core.training.fit import Fit
from dtree_core.trust import verdict
from dtree_core.trust.refitting import before_edits
from dtree_core.trust.split_agreement import cuts_of
from dtree_core.trust.stability import FIRM, LUCK, Stability
from dtree_ui.session import state
from dtree_ui.text import md
from dtree_ui.trust import charts
from dtree_ui.trust.background_jobs import TrustJob
from dtree_ui.widgets.charts.style import show_chart
from dtree_ui.widgets.tree_view import show_tree


def show_refits(fit: Fit, part: TrustJob[Stability]) -> None:
    if stability := part.wait():
        if isinstance(fit.model, Tree) and stability.splits:
            _show_splits(fit.model, stability)
            with st.expander("Columns and cuts"):
                _show_columns(fit, stability)
        else:
            st.text(f"{_why_no_marks(fit)} Here are the columns that the refits use.")
            _show_columns(fit, stability)
        with st.expander("Do answers change?"):
            _show_answers(fit, stability)
        with st.expander("How the refits are made"):
            st.text(_method(fit, stability))
    elif not part.is_cancelled:
        st.text("There is only one training row or group, so there is nothing to resample.")


def _method(fit: Fit, stability: Stability) -> str:
    rows = "training rows" if fit.experiment.train.groups is None else "groups of training rows"
    text = (
        f"Each of the {stability.n_resamples} refits learns from a random half of the {rows}, with "
        "its limits on rows halved to match."
    )
    recipe = before_edits(fit.recipe)
    if recipe.chooses_size:
        size = "" if recipe.steps else f" ({size_text(stability.model)})"
        text += f" Each is pruned to about the size that was chosen in training{size}."
    if stability.splits:
        text += (
            f" A split is firm if {FIRM:.0%} of them make it, anywhere in the tree, and may be "
            f"luck under {LUCK:.0%}. A real effect can also get a low share, if several splits "
            "would do as well."
        )
    return text


def _why_no_marks(fit: Fit) -> str:
    if not isinstance(fit.model, Tree):
        return "This model is not a single tree, so it has no splits to mark."
    if fit.model.n_nodes == 1:
        return "The tree is a single leaf, so it has no splits to mark."
    return "Every split lies at or below an edit by hand, so none is marked."


def _show_splits(tree: Tree, stability: Stability) -> None:
    text = "Each mark is the share of refits, on resampled rows, that make much the same split."
    if len(stability.splits) < tree.n_nodes - tree.n_leaves:
        unedited = " that no edit affects" if tree.is_edited else ""
        text += f" Only the largest splits{unedited} are marked."
    badges = {node: _badge(share) for node, share in stability.splits.items()}
    show_tree(tree, key="firmness", height=440, tiny=True, badges=badges)
    st.caption(text)


def _badge(share: float) -> Badge:
    if share >= FIRM:
        return Badge(f"firm {share_text(share)}", Tone.GOOD)
    if share >= LUCK:
        return Badge(f"shaky {share_text(share)}", Tone.DOUBTFUL)
    return Badge(f"luck? {share_text(share)}", Tone.BAD)


def _show_columns(fit: Fit, stability: Stability) -> None:
    left, right = st.columns(2)
    with left:
        if finding := verdict.columns_finding(fit, stability):
            st.text(str(finding))
        _show_use(stability)
    with right:
        _show_cuts(fit, stability)


def _show_use(stability: Stability) -> None:
    shares = stability.columns.sort_values(["used", "at_root"], ascending=False)
    shares = shares[shares["used"] > 0]
    if shares.empty:
        st.text("No refit uses any column.")
        return
    shown = shares.head(charts.MOST_COLUMNS)
    show_chart(charts.column_use(shown, has_roots=bool(trees_of(stability.model))))
    if len(shown) < len(shares):
        st.caption(f"The {len(shown)} most used, of the {len(shares):,} columns that a refit uses.")


def _show_cuts(fit: Fit, stability: Stability) -> None:
    cuts, features = stability.cuts, fit.model.schema.features
    counts = stability.n_refits_cutting()
    if counts.empty:
        st.text(
            "No refit cuts a number, a date or an ordered column, so there are no cuts to show."
        )
        return
    options = counts.sort_values(ascending=False, kind="stable").index.tolist()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.text("Where the cuts fall in")
        feature = st.selectbox(
            "Column",
            options,
            format_func=lambda f: features[f].name,
            label_visibility="collapsed",
            width=240,
            **state.kept(f"cut_column_{state.workspace().n_models}"),
        )
    column = features[feature]
    own = [cut for f, cut in cuts_of(fit.model) if f == feature]
    made = cuts.loc[cuts["feature"] == feature, "value"].to_numpy()
    show_chart(charts.cut_histogram(made, own, fit.experiment.train.columns[feature], column))
    if isinstance(stability.model, Tree):
        low, high = (_place(end, column) for end in stability.first_cut_range(feature))
        where = f"at {low}" if low == high else f"between {low} and {high}"
        refits = counted(counts[feature], "refit")
        st.caption(md(f"Of the {refits} that cut it, 80% or more make their main cut {where}."))


def _place(cut: float, column: Column) -> str:
    if column.kind is Kind.NUMERIC:
        return number_text(cut, 4)
    return f"the top of {exact_text(cut, column)}" if column.levels else exact_text(cut, column)


def _show_answers(fit: Fit, stability: Stability) -> None:
    rows, schema = stability.rows, fit.model.schema
    kind = "test rows" if fit.experiment.test else "training rows"
    if schema.classes and not stability.has_one_answer:
        amounts, title = stability.changes, "Share of the refits that give the row another class"
        sure, unsure = share_text(stability.steady_share), share_text(stability.unsteady_share)
        st.text(
            f"Of the {kind}, {sure} keep their answer in at least nine refits in ten, and {unsure} "
            "lose it in most refits."
        )
    else:
        amounts = stability.moves
        top = stability.move_quantile(0.9)
        what = "probability" if schema.classes else "answer"
        limit = f"{number_text(100 * top, 2)} points" if schema.classes else number_text(top)
        title = f"How far a refit moves the row's {what}, on average"
        st.text(f"For nine in ten {kind}, a refit moves the {what} by {limit} or less, on average.")
    show_chart(charts.row_histogram(amounts, rows.weights, title, shares=bool(schema.classes)))
