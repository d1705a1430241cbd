"""A tree in Graphviz's DOT language. Writing it needs no Graphviz."""

import textwrap

import pydot

from dtree_core.models.model import Model
from dtree_core.models.tree import Tree, checked_tree
from dtree_core.render.cards import Card, Cards, Rate
from dtree_core.render.figure import Detail, Style
from dtree_core.render.greyscale import plain_greys
from dtree_core.render.markup import escaped
from dtree_core.text.phrases import joined, shortened

_KEYS_IN_A_ROW = 6


def to_dot(model: Model, *, title: str | None = None) -> str:
    """Return the whole tree in Graphviz's DOT language.

    It has a title, a legend, and the text and colours on screen.

    Parameters
    ----------
    model : Model or fitted estimator
        It must be a single tree.
    title : str, optional
        By default it names the target. An empty string leaves it out.

    Returns
    -------
    str
        The graph, in the DOT language.
    """
    return tree_dot(checked_tree(model), style=Style(title=title))


def tree_dot(tree: Tree, depth: int | None = None, style: Style | None = None) -> str:
    """Return a tree in the DOT language, down to `depth`."""
    depth = tree.depth if depth is None else min(depth, tree.depth)
    cards, nodes, style = Cards(tree), tree.figures, style or Style()
    greys = plain_greys(cards) if style.greyscale else {}
    graph = pydot.Dot("tree", graph_type="digraph", ordering="out")
    legend = [(name, _tint(colour, greys)) for name, colour in cards.legend()]
    has_figures = style.detail is not Detail.NAMES
    notes = [cards.cut_note(depth), *cards.notes(bars=False, figures=has_figures)]
    heading = _heading(style.title_of(tree), tree.schema.answer_name, legend, notes)
    graph.set_graph_defaults(label=heading, labelloc="t", fontname="Helvetica")
    if style.sideways:
        graph.set("rankdir", "LR")
    if style.width_cm:
        graph.set("size", f'"{style.width_cm / 2.54:.4g},10000!"')
    graph.set_node_defaults(shape="box", style='"rounded,filled"', fontname="Helvetica")
    graph.set_edge_defaults(fontname="Helvetica", color='"#999999"', arrowhead="none")
    for node in range(tree.layers[depth].stop):
        card, name = cards.card(node), f"n{nodes.id[node]}"
        lines = _figures(card) if has_figures else _names(card, cards.rare_rate(node))
        lines.insert(0, tree.label_of(node) if tree.is_leaf[node] else "")
        fill = _tint(card.colour, greys) if tree.is_leaf[node] else "#ffffff"
        graph.add_node(pydot.Node(name, label=_label(lines), fillcolor=f'"{fill}"'))
        if card.edge:
            known, others = joined(card.edge.parts), joined(card.edge.others)
            label = _label([known, f"(or {others})" if known and others else others])
            width = f"{1 + 7 * nodes.real_size[node] / nodes.real_size[0]:.1f}"
            parent = f"n{nodes.id[tree.parent[node]]}"
            graph.add_edge(pydot.Edge(parent, name, label=label, penwidth=width))
        if tree.node_depth[node] == depth and not tree.is_leaf[node]:
            label = _label([cards.cut_label(node)])
            graph.add_node(pydot.Node(f"{name}_cut", label=label, style='"rounded,dashed"'))
            graph.add_edge(pydot.Edge(name, f"{name}_cut", style="dashed"))
    return graph.to_string()


def _figures(card: Card) -> list[str]:
    test = f"{card.column} {card.comparison}".strip()
    lines = [test, f"{card.answer} ({card.qualifier})", card.rows, card.counts]
    lines += [card.rate.text if card.rate else "", card.weight]
    return [*lines, card.by_weight or card.impurity, card.p_value, card.statistic]


def _names(card: Card, rate: Rate | None) -> list[str]:
    if rate:
        return [card.short_title, card.rows, f"{rate.name}: {rate.share}"]
    return [card.column or f"{card.answer} ({card.qualifier})", card.rows]


def _tint(colour: str, greys: dict[str, str]) -> str:
    """Return a colour made pale enough to carry black text."""
    return f"{greys[colour]}77" if greys else f"{colour}55"


def _heading(title: str, target: str, legend: list[tuple[str, str]], notes: list[str]) -> str:
    """Return the title, legend and notes as an HTML-like label.

    Only such a label can hold colours without adding a node to the graph.
    """
    keys = [f'<td bgcolor="{tint}" border="1">{_cell(name)}</td>' for name, tint in legend]
    starts = range(0, len(keys), _KEYS_IN_A_ROW)
    rows = ["".join(keys[start : start + _KEYS_IN_A_ROW]) for start in starts]
    rows[0] = f'<td rowspan="{len(rows)}"><b>{_cell(target)}:</b></td>{rows[0]}'
    lines = [
        *(f'<font point-size="20"><b>{_cell(line)}</b></font>' for line in textwrap.wrap(title)),
        _table(rows, 'align="center" cellpadding="4" cellspacing="4"'),
        *(_cell(line) for note in notes for line in textwrap.wrap(note, 90)),
    ]
    return f"<{_table([f'<td>{line}</td>' for line in lines])}>"


def _table(rows: list[str], attributes: str = 'cellspacing="0"') -> str:
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    return f'<table border="0" {attributes}>{body}</table>'


def _cell(words: str) -> str:
    """Return text escaped for an HTML-like label, where Graphviz reads a backslash too."""
    return escaped(shortened(" ".join(words.split()), 100)).replace("\\", "\\\\")


def _label(lines: list[str]) -> str:
    """Return these lines as a quoted label.

    It is quoted here, since pydot passes backslashes, entities and angle brackets on as markup.
    """
    text = "\n".join(line for line in lines if line)
    for sign, escape in (("\\", "\\\\"), ('"', '\\"'), ("&", "&amp;"), ("\r", ""), ("\n", "\\n")):
        text = text.replace(sign, escape)
    return f'"{text}"'
