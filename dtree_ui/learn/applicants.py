"""Show the hiring table, sorted by the way that each applicant goes at one split."""

import numpy as np
import streamlit as st

from dtree_core.data.dataset import Dataset
from dtree_core.models.conditions import edge_condition
from dtree_core.models.tree import Tree
from dtree_core.models.wording import condition_text
from dtree_core.render.markup import escaped
from dtree_core.render.palette import class_colours

#: Streamlit's own tables cannot group rows, or fit eight columns in this width.
_STYLE = """<style>
.applicants { overflow-x: auto; }
.applicants table { width: 100%; border-collapse: collapse; font-size: 0.875rem; }
.applicants th, .applicants td { padding: 0.05rem 0.15rem; text-align: center; }
.applicants thead th { font-size: 0.72rem; font-weight: 400; line-height: 1.2; }
.applicants tbody th { text-align: left; padding-top: 0.4rem; font-weight: 600;
  border-bottom: 1px solid color-mix(in srgb, currentColor 25%, transparent); }
.applicants td:last-child { text-align: left; white-space: nowrap; }
.applicants .asked { background: color-mix(in srgb, currentColor 9%, transparent); }
.applicants .elsewhere { opacity: 0.75; }
</style>"""


def groups_at(tree: Tree, node: int, data: Dataset) -> dict[str, np.ndarray]:
    """Return the positions of the applicants on each side of a split, by heading."""
    leaves = tree.arrivals(data.columns).leaves
    paths, groups = [tree.path(leaf) for leaf in leaves], {}
    for side, child in zip(("Left", "Right"), tree.children(node), strict=True):
        condition = condition_text(edge_condition(tree, child), tree.schema)
        groups[f"{side}: {condition}"] = np.flatnonzero([child in path for path in paths])
    if len(others := np.flatnonzero([node not in path for path in paths])):
        groups["Already in a leaf"] = others
    return groups


def show_applicants(groups: dict[str, np.ndarray], data: Dataset, feature: int) -> None:
    schema, colours = data.schema, class_colours(data.schema)

    def cells(tag: str, texts: list[str]) -> str:
        marks = ["asked" * (position == feature) for position in range(len(texts))]
        pairs = zip(marks, texts, strict=True)
        return "<tr>" + "".join(f'<{tag} class="{m}">{t}</{tag}>' for m, t in pairs) + "</tr>"

    def applicant(row: int) -> str:
        k = data.y[row]
        dot = f'<span style="color:{colours[k]}" aria-hidden="true">●</span>'
        values = [f"{value:g}" for value in data.columns[:, row]]
        return cells("td", [*values, f"{dot} {escaped(schema.class_names[k])}"])

    head = cells("th", [escaped(name) for name in (*schema.names, schema.target)])
    bodies = "".join(
        f'<tbody class="{"elsewhere" * (position > 1)}"><tr>'
        f'<th scope="rowgroup" colspan="{data.n_features + 1}">{escaped(heading)}</th></tr>'
        f"{''.join(map(applicant, rows[np.argsort(data.y[rows], kind='stable')]))}</tbody>"
        for position, (heading, rows) in enumerate(groups.items())
    )
    st.html(f'{_STYLE}<div class="applicants"><table><thead>{head}</thead>{bodies}</table></div>')
