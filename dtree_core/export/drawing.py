"""A node as SVG. The screen, the report and the SVG file all place these same drawings."""

from dataclasses import dataclass

from dtree_core.data.phrases import joined
from dtree_core.export import sketches
from dtree_core.export.cards import Card, Cards, Edge, Tested
from dtree_core.export.markup import element, escaped, fitted, rect, text, width_of
from dtree_core.export.sketches import Sketches

TINY_WIDTH, WIDTH, SKETCH_WIDTH = 94, 150, 176
#: Above each card: up to two lines that say which rows come to it.
LABEL_HEIGHT = 30
_PAD = 7
_WARNING = "#e5484d"


@dataclass(frozen=True)
class Drawing:
    """The origin is the middle of the card's top edge."""

    markup: str
    width: float
    height: float
    #: Of the edge that leads here.
    colour: str
    thickness: float


def draw_node(cards: Cards, node: int, sketcher: Sketches | None = None) -> Drawing:
    card = cards.card(node)
    width = SKETCH_WIDTH if sketcher and card.column else WIDTH
    room = width - 2 * _PAD
    body = _heading(card, room)
    y = 38.0
    if sketcher:
        body += element("g", sketcher.draw(node, room), transform=f"translate(0 {y + 4})")
        y += sketches.HEIGHT + 4
    else:
        body += _bar(card.bar, y, room)
        y += 6
    y += 13
    body += _ends(card.counts, card.impurity, y, room, 10.5)
    if card.statistic:
        y += 13
        body += text(fitted(card.statistic, room, 10.5), 0, y, 10.5, soft=True)
    if card.tested:
        body += _tested(card.tested, y + 6, room)
        y += 28 if card.tested.bar else 19
    content = element("g", body, transform=f"translate({_PAD - width / 2} 0)")
    return _framed(cards, node, card, content, width, y + 7)


def _framed(
    cards: Cards, node: int, card: Card, content: str, width: float, height: float
) -> Drawing:
    nodes = cards.nodes
    box = (-width / 2, 0, width, height)
    frame = rect(*box, rx=7, class_="paper")
    if card.tested and card.tested.disagrees:
        frame += rect(*box, rx=7, fill="none", stroke=_WARNING, stroke_width=2.5)
    elif card.column:
        frame += rect(*box, rx=7, class_="frame")
    else:
        frame += rect(
            *box, rx=7, fill=card.colour, fill_opacity=0.16, stroke=card.colour, stroke_width=1.5
        )
    if nodes.edited is not None and nodes.edited[node]:
        frame += _edited_mark(width / 2 - 24, height + 3)
    title = element("title", escaped("\n".join(card.details)))
    markup = element("g", title + frame + content, class_="card")
    if card.edge:
        markup += _edge_label(card.edge, width)
    thickness = 1.5 + 13 * float(nodes.n_rows[node] / nodes.n_rows[0])
    return Drawing(markup, width, height, card.colour, round(thickness, 1))


def draw_tiny_node(cards: Cards, node: int) -> Drawing:
    """For views in which the tree's shape matters most. The rest is on hover."""
    card, width, height = cards.card(node), TINY_WIDTH, 43
    room = width - 10
    body = text(fitted(card.column or card.answer, room, 12, bold=True), 0, 15, 12, bold=True)
    body += text(fitted(card.rows, room, 10.5), 0, 28, 10.5, soft=True) + _bar(card.bar, 32, room)
    return _framed(
        cards, node, card, element("g", body, transform=f"translate({-room / 2} 0)"), width, height
    )


def _heading(card: Card, room: float) -> str:
    """A test node leads with its question, and a leaf with its answer."""
    if not card.column:
        answer = _cut_before(
            card.answer, f"({card.qualifier.replace(' of weight', ' wt')})", room, 13, bold=True
        )
        return text(answer, 0, 17, 13, bold=True) + _ends(card.rows, card.name, 32, room, 11)
    # A long threshold is left to the edges, which say it too.
    short = width_of(card.comparison, 13, bold=True) < room / 2
    question = _cut_before(card.column, card.comparison if short else "", room, 13, bold=True)
    answer = fitted(card.answer, room - 16 - width_of(card.rows, 11), 11)
    return (
        text(question, 0, 17, 13, bold=True)
        + text(card.rows, 0, 32, soft=True)
        + text(answer, room - 11, 32, anchor="end")
        + element("circle", cx=room - 4, cy=28, r=4, fill=card.colour)
    )


def _cut_before(start: str, end: str, room: float, size: float, *, bold: bool = False) -> str:
    """Both texts on one line, shortening only the first."""
    left = room - width_of(f" {end}", size, bold=bold) * bool(end)
    return f"{fitted(start, left, size, bold=bold)} {end}".strip()


def _ends(left: str, right: str, y: float, room: float, size: float) -> str:
    left = fitted(left, room - width_of(right, size) - 4, size)
    return text(left, 0, y, size, soft=True) + text(right, room, y, size, anchor="end", soft=True)


def _bar(stretches: list[tuple[float, float, str]], y: float, room: float) -> str:
    track = rect(0, y, room, 6, fill="#8a8f98", opacity=0.25)
    return track + "".join(rect(a * room, y, (b - a) * room, 6, fill=c) for a, b, c in stretches)


def _tested(tested: Tested, y: float, room: float) -> str:
    line = element("path", d=f"M0 {y}H{room}", class_="frame", stroke_dasharray="2 2")
    words = text(fitted(tested.text, room, 10.5, bold=True), 0, y + 13, 10.5, bold=tested.disagrees)
    return line + words + (_bar(tested.bar, y + 17, room) if tested.bar else "")


def _edited_mark(x: float, y: float) -> str:
    pill = rect(x - 18, y - 5, 36, 12, rx=6, class_="paper")
    outline = rect(x - 18, y - 5, 36, 12, rx=6, fill="none", stroke="#7b5fd0", stroke_width=1.5)
    return pill + outline + text("edited", x, y + 4, 9, anchor="middle")


def _edge_label(edge: Edge, room: float) -> str:
    lines = _label_lines(edge, room - 6)
    width = max(width_of(line, 11.5) for line in lines) + 8
    top = -3 - 13 * len(lines)
    words = "".join(
        text(line, 0, top + 10.5 + 13 * i, 11.5, anchor="middle") for i, line in enumerate(lines)
    )
    paper = rect(-width / 2, top - 1, width, 2 - 3 - top, rx=4, class_="paper")
    return element("g", element("title", escaped(edge.text)) + paper + words, class_="label")


def _label_lines(edge: Edge, room: float) -> list[str]:
    """As many levels as two lines hold, then a count of the rest."""
    blank = f"(or {edge.blank})" if edge.blank and edge.parts else edge.blank
    for most in range(min(len(edge.parts), 12), 0, -1):
        words = [*joined(edge.parts, most=most).split(), *filter(None, [blank])]
        lines = [""]
        for word in words:
            if lines[-1] and width_of(f"{lines[-1]} {word}", 11.5) > room:
                lines.append("")
            lines[-1] = f"{lines[-1]} {word}".strip()
        if len(lines) <= 2:
            return [fitted(line, room, 11.5) for line in lines]
    if not edge.parts:
        return [blank or "no rows"]
    rest = f"or {len(edge.parts) - 1:,} more" if len(edge.parts) > 1 else ""
    lines = [edge.parts[0], f"{rest} {blank}".strip()]
    return [fitted(line, room, 11.5) for line in lines if line]
