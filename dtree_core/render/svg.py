"""A whole tree as one SVG picture, with the nodes that the screen shows."""

from dataclasses import dataclass

import numpy as np

from dtree_core.data.dataset import Dataset
from dtree_core.lazy import cached_property
from dtree_core.models.membership import Membership
from dtree_core.models.model import Model
from dtree_core.models.tree import Tree, checked_tree
from dtree_core.render.cards import Cards
from dtree_core.render.drawing import LABEL_HEIGHT, Drawing, draw_in, tag
from dtree_core.render.figure import Detail, Style
from dtree_core.render.greyscale import N_SHADES, in_greyscale
from dtree_core.render.markup import (
    FONT,
    FRAME,
    INK,
    PAPER,
    element,
    fitted,
    rect,
    text,
    width_of,
    wrapped,
)
from dtree_core.render.node_charts import NodeCharts

_MARGIN, _GAP, _NARROWEST = 16, 10, 420
#: Text wraps at this width, however wide the tree.
_WIDEST_TEXT = 1400
_CUT_MARK_HEIGHT = 36
#: The room for the edges between two depths.
_EDGE_LENGTH = 26


def to_svg(
    model: Model,
    *,
    title: str | None = None,
    sideways: bool = False,
    greyscale: bool = False,
    width_cm: float | None = None,
) -> str:
    """Return the whole tree as an SVG picture, with a title and a legend. It needs no Graphviz.

    Parameters
    ----------
    model : Model or fitted estimator
        It must be a single tree.
    title : str, optional
        By default it names the target. An empty string leaves it out.
    sideways : bool, default False
        Put the root on the left, which makes a tree with many leaves narrower.
    greyscale : bool, default False
        Tell the classes apart by greys and patterns, for print in black and white.
    width_cm : float, optional
        The width on paper, to which the picture and its text are scaled. By default the picture
        is measured in pixels.

    Returns
    -------
    str
        An SVG document, in which each node is a group with its `data-node-id`.
    """
    style = Style(title=title, sideways=sideways, greyscale=greyscale, width_cm=width_cm)
    return tree_svg(checked_tree(model), style=style)


def readable_depth(tree: Tree, most_leaves: int = 24) -> int:
    """Return the greatest depth with at most so many leaves.

    The first split is always shown, however many branches it has.
    """
    fitting = sum(
        layer.stop - layer.start + int(tree.is_leaf[: layer.start].sum()) <= most_leaves
        for layer in tree.layers[: most_leaves + 1]
    )
    return min(max(fitting - 1, 1), tree.depth)


def details_offered(*, has_rows: bool) -> list[Detail]:
    return [detail for detail in Detail if has_rows or detail is not Detail.CHARTS]


def tree_svg(whole: Tree, depth: int | None = None, style: Style | None = None) -> str:
    return Figure(whole, None, whole.depth if depth is None else depth, style or Style()).svg


@dataclass(frozen=True)
class Layout:
    """Where the middle of each card's top edge lies, measured from under the heading."""

    x: np.ndarray
    y: np.ndarray
    width: float
    height: float


class Figure:
    """A picture of a tree, down to `depth`. The charts in the nodes are of `train`."""

    def __init__(self, whole: Tree, train: Dataset | None, depth: int, style: Style) -> None:
        self.whole, self.depth, self.style = whole, min(depth, whole.depth), style
        self.cards = cards = Cards(whole, most_levels=None)
        offered = details_offered(has_rows=train is not None)
        self.detail = detail = style.detail if style.detail in offered else offered[0]
        has_charts = detail is Detail.CHARTS
        self._charts = NodeCharts(cards, Membership(whole, train)) if train and has_charts else None
        self._drawn: dict[Detail, list[Drawing]] = {}
        self.drawings = self._drawings(self.depth, detail)
        self.layout = self.laid_out(self.depth, detail, sideways=style.sideways)
        self.width = round(self.layout.width)

        title, y = _paragraphs([style.title_of(whole)], 8, self.width, 16, bold=True)
        legend, y = _legend(cards, y, self.width)
        explained = cards.notes(bars=not has_charts, figures=detail is not Detail.NAMES)
        notes = [cards.cut_note(self.depth), " ".join(explained)]
        if style.greyscale and len(whole.schema.classes) > N_SHADES:
            notes.append(f"The shades repeat after {N_SHADES} classes. Each node names its answer.")
        said, y = _paragraphs(notes, y, self.width)
        self._top = y + 16
        footnotes = [drawing.footnote for drawing in self.drawings]
        y = self._top + self.layout.height + _GAP * any(footnotes)
        foot, y = _paragraphs(footnotes, y, self.width)
        self.height = round(y + _MARGIN)
        self._words = [title, legend, said, foot]

    def _drawings(self, depth: int, detail: Detail) -> list[Drawing]:
        drawn, n_nodes = self._drawn.get(detail, []), self.whole.layers[depth].stop
        new = range(len(drawn), n_nodes)
        self._drawn[detail] = drawn + [draw_in(detail, self.cards, n, self._charts) for n in new]
        return self._drawn[detail][:n_nodes]

    def laid_out(self, depth: int, detail: Detail, *, sideways: bool) -> Layout:
        """Return the layout at this figure's depth and detail, or at lesser ones."""
        # The order is breadth first, so the nodes that are left keep their positions.
        tree = self.whole.collapse(self.whole.node_depth >= depth)
        drawings = self._drawings(depth, detail)
        widths, heights = np.array([(each.width, each.height) for each in drawings], float).T
        is_cut = tree.is_leaf & ~self.whole.is_leaf[: tree.n_nodes]
        marks = _CUT_MARK_HEIGHT * is_cut
        for node in np.flatnonzero(is_cut).tolist():
            widths[node] = max(widths[node], _cut_mark_width(self.cards.cut_label(node)))
        if sideways:
            halves = (LABEL_HEIGHT + heights + marks) / 2
            y = node_middles(tree, halves) - halves + LABEL_HEIGHT
            x = depth_starts(tree, widths + _EDGE_LENGTH) + widths / 2
            y -= (y - LABEL_HEIGHT * (tree.node_depth > 0)).min()
        else:
            x = node_middles(tree, widths / 2)
            y = depth_starts(tree, heights + LABEL_HEIGHT + _EDGE_LENGTH)
        x -= (x - widths / 2).min()
        span = (x + widths / 2).max()
        width = max(span + 2 * _MARGIN, _NARROWEST)
        return Layout(x + (width - span) / 2, y, width, float((y + heights + marks).max()))

    @cached_property
    def svg(self) -> str:
        whole, style, drawings = self.whole, self.style, self.drawings
        x, y = self.layout.x, self.layout.y + self._top
        parts = [rect(0, 0, self.width, self.height, **PAPER), *self._words]
        curve = _curve_across if style.sideways else _curve_down
        for node, child in enumerate(drawings[1:], 1):
            above = whole.parent[node]
            path = curve(x[above], y[above], drawings[above], x[node], y[node], child)
            line = {"stroke": child.colour, "stroke_width": child.thickness}
            parts.append(element("path", "", d=path, fill="none", opacity=0.45, **line))
        for node, drawing in enumerate(drawings):
            markup, place = drawing.markup, f"translate({x[node]:.1f} {y[node]:.1f})"
            if whole.node_depth[node] == self.depth and not whole.is_leaf[node]:
                markup += _cut_mark(self.cards.cut_label(node), drawing.height)
            if drawing.footnote:
                number = self.cards.card(node).name
                markup += tag(number, 24 - drawing.width / 2, drawing.height, FRAME["stroke"])
            parts.append(element("g", markup, data_node_id=whole.figures.id[node], transform=place))
        content = "\n".join(parts)
        width, height = (
            (f"{style.width_cm * side / self.width:.5g}cm" if style.width_cm else side)
            for side in (self.width, self.height)
        )
        return element(
            "svg", in_greyscale(content, self.cards) if style.greyscale else content,
            xmlns="http://www.w3.org/2000/svg", class_="dtree",
            fill="#000000" if style.greyscale else INK, font_family=FONT, width=width,
            height=height, viewBox=f"0 0 {self.width} {self.height}",
        )  # fmt: skip


def depth_starts(tree: Tree, lengths: np.ndarray) -> np.ndarray:
    """Return where each node's depth starts. A depth is as long as its longest node."""
    longest = [lengths[layer].max() for layer in tree.layers]
    return np.append(0, np.cumsum(longest))[tree.node_depth]


def node_middles(tree: Tree, halves: np.ndarray) -> np.ndarray:
    """Return each node's middle.

    Subtrees slide together until their outlines touch at some depth.
    """
    offsets = np.zeros(tree.n_nodes)
    outlines: dict[int, tuple[np.ndarray, np.ndarray]] = {}
    for node in range(tree.n_nodes - 1, -1, -1):
        left, right, children = np.empty(0), np.empty(0), tree.children(node)
        for child in children:
            own_left, own_right = outlines.pop(child)
            shared = min(len(right), len(own_left))
            offsets[child] = (right[:shared] - own_left[:shared]).max() + _GAP if shared else 0
            left = np.append(left, own_left[len(left) :] + offsets[child])
            right = np.append(own_right + offsets[child], right[len(own_right) :])
        middle = offsets[children[-1]] / 2 if children else 0
        offsets[children.start : children.stop] -= middle
        outlines[node] = (
            np.append(-halves[node], left - middle),
            np.append(halves[node], right - middle),
        )
    return tree.carry_down(offsets, np.add)


def _curve_down(x0: float, y0: float, parent: Drawing, x1: float, y1: float, _: Drawing) -> str:
    y0 += parent.height
    middle = (y0 + y1) / 2 - 9
    return (
        f"M{x0:.1f} {y0:.1f}C{x0:.1f} {middle:.1f} {x1:.1f} {middle:.1f} {x1:.1f} "
        f"{y1 - 14:.1f}V{y1:.1f}"
    )


def _curve_across(
    x0: float, y0: float, parent: Drawing, x1: float, y1: float, child: Drawing
) -> str:
    x0, y0 = x0 + parent.width / 2, y0 + parent.height / 2
    x1, y1 = x1 - child.width / 2, y1 + child.height / 2
    middle = (x0 + x1) / 2
    return f"M{x0:.1f} {y0:.1f}C{middle:.1f} {y0:.1f} {middle:.1f} {y1:.1f} {x1:.1f} {y1:.1f}"


def _cut_mark_width(words: str) -> float:
    return width_of(words, 11) + 16


def _cut_mark(words: str, top: float) -> str:
    width = _cut_mark_width(words)
    return (
        element("path", d=f"M0 {top}v16", stroke_dasharray="3 2", **FRAME)
        + rect(-width / 2, top + 16, width, 20, rx=7, stroke_dasharray="3 2", **FRAME)
        + text(words, 0, top + 30, anchor="middle")
    )


def _legend(cards: Cards, y: float, width: float) -> tuple[str, float]:
    """Return the markup of the target's name and colours under `y`, and where it ends."""
    target = fitted(cards.schema.answer_name, 300, 12, bold=True) + ":"
    y += 20
    markup = text(target, _MARGIN, y, 12, bold=True)
    x = _MARGIN + width_of(target, 12, bold=True) + 10
    for name, colour in cards.legend():
        name = fitted(name, 220, 12)
        room = width_of(name, 12) + 36
        x, y = (x, y) if x + room < min(width, _WIDEST_TEXT) else (_MARGIN, y + 18)
        markup += rect(x, y - 10, 16, 12, rx=2, fill=colour) + text(name, x + 20, y, 12)
        x += room
    return markup, y


def _paragraphs(
    paragraphs: list[str], y: float, width: float, size: float = 12, *, bold: bool = False
) -> tuple[str, float]:
    """Return the markup of lines that start under `y`, and the foot of the last."""
    markup, room = [], min(width, _WIDEST_TEXT) - 2 * _MARGIN
    for paragraph in filter(None, paragraphs):
        for line in wrapped((f"{word} " for word in paragraph.split()), room, size, bold=bold):
            y += size + 6
            shown = fitted(line, room, size, bold=True) if bold else line
            markup.append(text(shown, _MARGIN, y, size, bold=bold, soft=not bold))
    return "".join(markup), y
