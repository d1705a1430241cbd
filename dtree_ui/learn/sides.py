"""Show the table, sorted by the way that each row goes at one split."""

import numpy as np
import streamlit as st

from dtree_core.data.dataset import Dataset
from dtree_core.models.conditions import edge_condition
from dtree_core.models.tree import Tree
from dtree_core.models.wording import condition_text
from dtree_core.render.markup import escaped
from dtree_core.render.palette import class_colours
from dtree_ui.learn.tables import LessonTable, cell_text

#: Streamlit's own tables cannot group rows, or fit eight columns in this width.
_STYLE = """<style>
.sides { overflow: auto; max-height: 460px; }
.sides table { width: 100%; border-collapse: collapse; font-size: 0.875rem; }
.sides th, .sides td { padding: 0.05rem 0.15rem; text-align: center; }
.sides thead th { font-size: 0.72rem; font-weight: 400; line-height: 1.2; }
.sides tbody th { text-align: left; padding-top: 0.4rem; font-weight: 600;
  border-bottom: 1px solid color-mix(in srgb, currentColor 25%, transparent); }
.sides td:last-child { text-align: left; white-space: nowrap; }
.sides .asked { background: color-mix(in srgb, currentColor 9%, transparent); }
.sides .elsewhere { opacity: 0.75; }
.sides.own :is(td, thead th) { padding: 0.05rem 0.5rem; text-align: left; }
.sides.own td { white-space: nowrap; }
</style>"""


def groups_at(tree: Tree, node: int, data: Dataset) -> dict[str, np.ndarray]:
    """Return the positions of the rows on each side of a split, by heading."""
    leaves = tree.arrivals(data.columns).leaves
    paths, groups = [tree.path(leaf) for leaf in leaves], {}
    for side, child in zip(("Left", "Right"), tree.children(node), strict=True):
        condition = condition_text(edge_condition(tree, child), tree.schema, most=4)
        groups[f"{side}: {condition}"] = np.flatnonzero([child in path for path in paths])
    if len(others := np.flatnonzero([node not in path for path in paths])):
        are_done = np.all(tree.parent[leaves[others]] < node)
        groups["Already in a leaf" if are_done else "In other branches"] = others
    return groups


def show_sides(groups: dict[str, np.ndarray], table: LessonTable, feature: int) -> None:
    data, schema, colours = table.data, table.data.schema, class_colours(table.data.schema)
    order = list(range(data.n_features + 1))
    if table.is_own:  # It may be too wide to see whole, so the two columns that matter come first.
        order = list(dict.fromkeys([feature, data.n_features, *order]))

    def cells(tag: str, texts: list[str]) -> str:
        each = (f'<{tag} class="{"asked" * (i == feature)}">{texts[i]}</{tag}>' for i in order)
        return f"<tr>{''.join(each)}</tr>"

    def line(row: int) -> str:
        k = data.y[row]
        dot = f'<span style="color:{colours[k]}" aria-hidden="true">●</span>'
        values = map(escaped, map(cell_text, data.columns[:, row], schema.features))
        return cells("td", [*values, f"{dot} {escaped(schema.class_names[k])}"])

    head = cells("th", [escaped(name) for name in (*schema.names, schema.target)])
    bodies = "".join(
        f'<tbody class="{"elsewhere" * (position > 1)}"><tr>'
        f'<th scope="rowgroup" colspan="{data.n_features + 1}">{escaped(heading)}</th></tr>'
        f"{''.join(map(line, rows[np.argsort(data.y[rows], kind='stable')]))}</tbody>"
        for position, (heading, rows) in enumerate(groups.items())
    )
    st.html(
        f'{_STYLE}<div class="sides{" own" * table.is_own}" tabindex="0">'
        f"<table><thead>{head}</thead>{bodies}</table></div>"
    )
