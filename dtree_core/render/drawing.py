"""A node as SVG. The screen, the report and the SVG file all place these same drawings."""

import math
import re
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from dtree_core.render import node_charts
from dtree_core.render.cards import Card, Cards, Edge, HeldOutFigures, Rate
from dtree_core.render.figure import Detail
from dtree_core.render.markup import (
    FRAME,
    PAPER,
    element,
    escaped,
    fitted,
    rect,
    snug_size,
    text,
    width_of,
    wrapped,
)
from dtree_core.render.node_charts import NodeCharts
from dtree_core.text.phrases import counted, joined

TINY_WIDTH, WIDTH, CHART_WIDTH = 94, 150, 176
#: A tiny node widens this far for a long name.
_WIDEST_TINY = 130
#: Above each card: the lines that say which rows come to it.
LABEL_HEIGHT = 30
#: The ways to set a label, best first: its size, most lines and line height.
_LABEL_STYLES = ((11.5, 2, 13.0), (10, 2, 12.0), (9, 3, 9.5))
#: A line may break after a space, or after a hyphen between letters.
_BREAKS = re.compile(r"(?<= )|(?<=[^\W\d]-)(?=[^\W\d])")
_PAD, _NAME_LINES = 7, 4
_WARNING = "#e5484d"


class Tone(Enum):
    GOOD = "#1a9c66"
    NEUTRAL = "#9aa0aa"
    DOUBTFUL = "#b7a400"
    BAD = _WARNING


class Badge(NamedTuple):
    """A judgement of a node, in a word or two."""

    words: str
    tone: Tone
    #: What the node says in place of its number of rows.
    rows: str = ""


@dataclass(frozen=True)
class Drawing:
    """A node's markup and size. The origin is the middle of the card's top edge."""

    markup: str
    width: float
    height: float
    #: Of the edge that leads here.
    colour: str
    thickness: float
    #: The edge's whole condition, if its label had no room for all its levels.
    footnote: str
    #: How far the edge's label reaches above the card.
    label_height: float
    #: The size of that label's text, or 0 if there is no label.
    label_size: float


def draw_in(
    detail: Detail, cards: Cards, node: int, charts: NodeCharts | None, badge: Badge | None = None
) -> Drawing:
    if detail is Detail.NAMES:
        return _draw_tiny_node(cards, node, badge)
    return draw_node(cards, node, charts if detail is Detail.CHARTS else None)


def draw_node(
    cards: Cards, node: int, charts: NodeCharts | None = None, *, as_leaf: bool = False
) -> Drawing:
    card = cards.card(node, as_leaf=as_leaf)
    width = CHART_WIDTH if charts and card.column else WIDTH
    room = width - 2 * _PAD
    body = _heading(card, room)
    y = 38.0
    if charts:
        body += element("g", charts.draw(node, room), transform=f"translate(0 {y + 4})")
        y += node_charts.HEIGHT + 4
    else:
        body += _bar(card.bar, y, room)
        y += 6
    y += 13
    body += _ends(card.counts, card.impurity, y, room, 10.5)
    if card.rate:
        y += 13
        body += _rate(card.rate, card.rate.lift, y, room)
    for line in filter(None, (card.weight, card.by_weight, card.p_value, card.statistic)):
        y += 13
        body += _line(line, y, room, 10.5, soft=True)
    if card.tested:
        body += _tested(card.tested, y + 6, room)
        y += 28 if card.tested.bar else 19
    name, top = _segment_name(card.segment, room, 12)
    body = name + element("g", body, transform=f"translate(0 {top})") if name else body
    content = element("g", body, transform=f"translate({_PAD - width / 2} 0)")
    return _framed(cards, node, card, content, width, top + y + 7)


def _segment_name(name: str, room: float, size: float) -> tuple[str, float]:
    """Return the markup of a leaf's name, over a rule at the top of its card, and its height."""
    if not name:
        return "", 0
    lines = wrapped(_name_parts(name, room, size), room, size, bold=True)
    if len(lines) > _NAME_LINES:
        lines[_NAME_LINES - 1 :] = [" ".join(lines[_NAME_LINES - 1 :])]
    step = size + 2
    words = (_line(line, 2 + step * i, room, size, bold=True) for i, line in enumerate(lines, 1))
    height = 7 + step * len(lines)
    return "".join(words) + element("path", d=f"M0 {height}H{room}", opacity=0.5, **FRAME), height


def _name_parts(name: str, room: float, size: float) -> list[str]:
    """Return the pieces between which a line may break: words, or the letters of a long one."""
    words = _BREAKS.split(name)
    pieces = ([w] if width_of(w.strip(), size, bold=True) <= room else list(w) for w in words)
    return [piece for each in pieces for piece in each]


def _framed(
    cards: Cards, node: int, card: Card, content: str, width: float, height: float
) -> Drawing:
    nodes = cards.figures
    box = (-width / 2, 0, width, height)
    frame = rect(*box, rx=7, **PAPER)
    if card.tested and card.tested.disagrees:
        frame += rect(*box, rx=7, fill="none", stroke=_WARNING, stroke_width=2.5)
    elif card.column:
        frame += rect(*box, rx=7, **FRAME)
    else:
        frame += rect(
            *box, rx=7, fill=card.colour, fill_opacity=0.16, stroke=card.colour, stroke_width=1.5
        )
    if nodes.edited is not None and nodes.edited[node]:
        frame += tag("edited", width / 2 - 24, height, "#7b5fd0")
    title = element("title", escaped("\n".join(card.details)))
    markup = element("g", title + frame + content, class_="card")
    footnote, above, size = "", 0.0, 0.0
    if card.edge:
        label, above, size, is_whole = _edge_label(card.edge, width)
        markup += label
        footnote = "" if is_whole else f"{card.name}: {card.edge.text}"
    thickness = 1.5 + 13 * float(nodes.real_size[node] / nodes.real_size[0])
    return Drawing(markup, width, height, card.colour, round(thickness, 1), footnote, above, size)


def _draw_tiny_node(cards: Cards, node: int, badge: Badge | None) -> Drawing:
    """Return a small drawing: the column or the answer, the rows, and what a leaf is called.

    The rest is on hover.
    """
    card, rate = cards.card(node), cards.rare_rate(node)
    name = card.short_title
    height: float = 52 if badge else 47 if rate else 43
    needed = width_of(name, 11, bold=True)
    if rate:
        needed = max(needed, 14 + width_of(f"{rate.name}: {rate.share}", 11, bold=True))
    rows = badge.rows if badge and badge.rows else card.rows
    if badge and badge.rows:
        needed = max(width_of(name, 12, bold=True), width_of(rows, 10.5))
        needed, height = (
            max(needed, width_of(badge.words, 11, bold=True)),
            52 if badge.words else 36,
        )
    # A leaf's number shares a line, since a taller leaf would keep a deep tree from opening whole.
    number = "" if card.column or card.segment else card.number
    is_by_title = bool(badge and badge.rows)
    beside = width_of(name, 12, bold=True) if is_by_title else width_of(rows, 10.5)
    taken = width_of(number, 10.5) + 5 if number else 0
    needed = max(needed, width_of(card.segment, 11.5, bold=True), beside + taken if number else 0)
    whole = f"{card.answer} ({card.qualifier})"
    is_plain_leaf, whole_width = not (card.column or rate or badge), width_of(whole, 11, bold=True)
    has_share = is_plain_leaf and bool(cards.schema.classes)
    if has_share and whole_width <= _WIDEST_TINY - 10:
        needed = max(needed, whole_width)
    width = min(max(math.ceil(needed) + 10, TINY_WIDTH), _WIDEST_TINY)
    room = width - 10
    is_qualified = is_plain_leaf and whole_width <= room
    body = text(number, room, 15 if is_by_title else 28, 10.5, anchor="end", soft=True)
    body += _line(whole if is_qualified else name, 15, room - taken * is_by_title, 12, bold=True)
    body += text(fitted(rows, room - taken * (not is_by_title), 10.5), 0, 28, 10.5, soft=True)
    if badge:
        body += _badge(badge, 32, room) if badge.words else ""
    elif has_share and not is_qualified:  # The class's name leaves it no room in the title.
        body += _bar(card.bar, 32, room - width_of(card.qualifier, 10.5, bold=True) - 4)
        body += text(card.qualifier, room, 39, 10.5, anchor="end", bold=True)
    else:
        body += _rate(rate, "", 40, room) if rate else _bar(card.bar, 32, room)
    if card.segment:
        label, top = _segment_name(card.segment, room, 11.5)
        body, height = label + element("g", body, transform=f"translate(0 {top})"), height + top
    return _framed(
        cards, node, card, element("g", body, transform=f"translate({-room / 2} 0)"), width, height
    )


def _heading(card: Card, room: float) -> str:
    """Return a card's heading: a test node's question, or a leaf's answer."""
    if not card.column:
        answer = _title(card.answer, f"({card.qualifier})", room)
        return answer + _ends(card.rows, card.number, 32, room, 11)
    answer = fitted(card.answer, room - 16 - width_of(card.rows, 11), 11)
    return (
        _title(card.column, card.comparison, room)
        + text(card.rows, 0, 32, soft=True)
        + text(answer, room - 11, 32, anchor="end")
        + element("circle", cx=room - 4, cy=28, r=4, fill=card.colour)
    )


def _rate(rate: Rate, lift: str, y: float, room: float) -> str:
    """Return the markup of a rate. The class's name gives way before its figures."""
    left = room - 14 - width_of(lift, 10.5) - width_of(f": {rate.share}", 11, bold=True)
    words = f"{fitted(rate.name, left, 11, bold=True)}: {rate.share}"
    return (
        rect(0, y - 8, 8, 8, rx=2, fill=rate.colour)
        + text(words, 11, y, 11, bold=True)
        + text(lift, room, y, 10.5, anchor="end", soft=True)
    )


def _title(name: str, detail: str, room: float) -> str:
    """Return the markup of a name and its detail.

    The detail gives way before the name is cut: the edges or the counts say it too.
    """
    whole = f"{name} {detail}"
    fits = width_of(whole, snug_size(whole, room, 13, bold=True), bold=True) <= room
    return _line(whole if fits else name, 17, room, 13, bold=True)


def _line(
    words: str, y: float, room: float, size: float, *, bold: bool = False, soft: bool = False
) -> str:
    """Return the markup of one line, set a little smaller before it is cut short."""
    size = snug_size(words, room, size, bold=bold)
    return text(fitted(words, room, size, bold=bold), 0, y, size, bold=bold, soft=soft)


def _ends(left: str, right: str, y: float, room: float, size: float) -> str:
    size = snug_size(left + right, room - 4, size)
    left = fitted(left, room - width_of(right, size) - 4, size)
    return text(left, 0, y, size, soft=True) + text(right, room, y, size, anchor="end", soft=True)


def _bar(stretches: list[tuple[float, float, str]], y: float, room: float) -> str:
    track = rect(0, y, room, 6, fill="#8a8f98", opacity=0.25)
    return track + "".join(rect(a * room, y, (b - a) * room, 6, fill=c) for a, b, c in stretches)


def _tested(tested: HeldOutFigures, y: float, room: float) -> str:
    line = element("path", d=f"M0 {y}H{room}", stroke_dasharray="2 2", **FRAME)
    words = _line(tested.text, y + 13, room, 10.5, bold=tested.disagrees)
    return line + words + (_bar(tested.bar, y + 17, room) if tested.bar else "")


def _badge(badge: Badge, y: float, room: float) -> str:
    """Return the markup of a badge, pale enough for the theme's own ink to show on it."""
    strip = rect(0, y, room, 15, rx=4, fill=badge.tone.value, opacity=0.42)
    return strip + text(badge.words, room / 2, y + 11.5, 11, anchor="middle", bold=True)


def tag(words: str, x: float, foot: float, colour: str) -> str:
    """Return the markup of a word on the edge at the foot of a card."""
    box = (x - 18, foot - 2, 36, 12)
    outline = rect(*box, rx=6, fill="none", stroke=colour, stroke_width=1.5)
    return rect(*box, rx=6, **PAPER) + outline + text(words, x, foot + 7, 9, anchor="middle")


def _edge_label(edge: Edge, room: float) -> tuple[str, float, float, bool]:
    """Return the markup, its height, the size of its text, and whether it names every level."""
    lines, size, step, is_whole = _label_lines(edge, room - 2)
    width = max(width_of(line, size) for line in lines) + 8
    top = -3 - step * len(lines)
    words = "".join(
        text(line, 0, top - 2.5 + step * i, size, anchor="middle")
        for i, line in enumerate(lines, 1)
    )
    paper = rect(-width / 2, top - 1, width, 2 - 3 - top, rx=4, **PAPER)
    title = element("title", escaped(edge.text))
    return element("g", title + paper + words, class_="label"), 1 - top, size, is_whole


def _label_lines(edge: Edge, room: float) -> tuple[list[str], float, float, bool]:
    """Return a label's lines: as many levels as fit whole, then a count of the rest.

    With their size, their line height, and whether all the levels did fit.
    """
    if not edge.parts:
        size, _, step = _LABEL_STYLES[0]
        return (
            wrapped(_BREAKS.split(joined(edge.others) or "no rows"), room, size),
            size,
            step,
            True,
        )
    others = [f" (or {joined(edge.others)})"] if edge.others else []
    if others and width_of(others[0], _LABEL_STYLES[-1][0]) > room:
        others = _BREAKS.split(others[0])
    parts = [" ".join(part[:200].split()) for part in edge.parts[:13]] + edge.parts[13:]
    for size, most_lines, step in _LABEL_STYLES:
        for most in range(min(len(parts), 12), 0, -1):
            lines = wrapped([*_BREAKS.split(joined(parts, most=most)), *others], room, size)
            if len(lines) <= most_lines and all(width_of(line, size) <= room for line in lines):
                return lines, size, step, most + 1 >= len(parts)
    rest = [f"or {counted(len(parts) - 1, 'other')}"] if len(parts) > 1 else []
    lines = [parts[0], *rest, *(["".join(others)] if others else [])]
    size, _, step = _LABEL_STYLES[len(lines) - 1]
    return [fitted(line, room, size) for line in lines], size, step, False
