"""A tree in Graphviz's DOT language. Writing it needs no Graphviz."""

import pydot

from dtree_core.data.phrases import joined
from dtree_core.export.cards import Cards
from dtree_core.models.model import Model
from dtree_core.models.tree import checked_tree


def to_dot(model: Model) -> str:
    """The whole tree, with the text and colours of the picture on screen."""
    model = checked_tree(model)
    cards, nodes = Cards(model), model.nodes
    graph = pydot.Dot("tree", graph_type="digraph", ordering="out")
    graph.set_node_defaults(shape="box", style='"rounded,filled"', fontname="Helvetica")
    graph.set_edge_defaults(fontname="Helvetica", color='"#999999"', arrowhead="none")
    for node in range(model.n_nodes):
        card, name = cards.card(node), f"n{nodes.id[node]}"
        test = f"{card.column} {card.comparison}".strip()
        lines = [test, f"{card.answer} ({card.qualifier})", card.rows, card.counts]
        lines.append(card.by_weight or card.impurity)
        fill = f"{card.colour}55" if model.is_leaf[node] else "#ffffff"
        graph.add_node(pydot.Node(name, label=_label(lines), fillcolor=f'"{fill}"'))
        if card.edge:
            known = joined(card.edge.parts)
            blank = f"or {card.edge.blank}" if known and card.edge.blank else card.edge.blank
            width = f"{1 + 7 * nodes.n_rows[node] / nodes.n_rows[0]:.1f}"
            parent = f"n{nodes.id[model.parent[node]]}"
            graph.add_edge(pydot.Edge(parent, name, label=_label([known, blank]), penwidth=width))
    return graph.to_string()


def _label(lines: list[str]) -> str:
    """Quoted here, since pydot passes backslashes, entities and angle brackets on as markup."""
    text = "\n".join(line for line in lines if line)
    for sign, escape in (("\\", "\\\\"), ('"', '\\"'), ("&", "&amp;"), ("\r", ""), ("\n", "\\n")):
        text = text.replace(sign, escape)
    return f'"{text}"'
