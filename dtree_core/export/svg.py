"""A whole tree as one SVG picture, with the nodes that the screen shows."""

import numpy as np

from dtree_core.data.dataset import Dataset
from dtree_core.export.cards import Cards
from dtree_core.export.drawing import LABEL_HEIGHT, Drawing, draw_node
from dtree_core.export.markup import STYLE, element, fitted, rect, text, width_of, wrapped
from dtree_core.export.sketches import Sketches
from dtree_core.models.membership import Membership
from dtree_core.models.model import Model
from dtree_core.models.tree import Tree, checked_tree

_MARGIN, _GAP, _NARROWEST = 16, 10, 420


def to_svg(model: Model) -> str:
    """Each node is a group with its `data-node-id`. It needs no Graphviz."""
    return tree_svg(checked_tree(model))


def tree_svg(tree: Tree, train: Dataset | None = None) -> str:
    """With the training rows, each node holds a small chart of them."""
    cards = Cards(tree)
    sketches = Sketches(cards, Membership(tree, train)) if train else None
    drawings = [draw_node(cards, node, sketches) for node in range(tree.n_nodes)]
    halves = np.array([drawing.width / 2 for drawing in drawings])
    x = _across(tree, halves)
    x -= (x - halves).min()
    width = max((x + halves).max() + 2 * _MARGIN, _NARROWEST)
    x += (width - (x + halves).max()) / 2
    legend, top = _legend(cards, width, bars=not sketches)
    heights = [max(drawing.height for drawing in drawings[layer]) for layer in tree.layers]
    y = top + np.append(0, np.cumsum(np.add(heights, LABEL_HEIGHT + 26)))[tree.node_depth]
    height = float(y[-1] + heights[-1] + _MARGIN)

    parts = [element("style", STYLE), rect(0, 0, float(width), height, class_="paper"), legend]
    for node, parent in enumerate(tree.parent[1:], 1):
        parts.append(
            _edge(x[parent], y[parent] + drawings[parent].height, x[node], y[node], drawings[node])
        )
    for node, drawing in enumerate(drawings):
        place = f"translate({x[node]:.1f} {y[node]:.1f})"
        parts.append(
            element("g", drawing.markup, data_node_id=tree.nodes.id[node], transform=place)
        )
    size = {
        "width": round(width),
        "height": round(height),
        "viewBox": f"0 0 {width:.0f} {height:.0f}",
    }
    return element(
        "svg", "\n".join(parts), xmlns="http://www.w3.org/2000/svg", class_="dtree", **size
    )


def _across(tree: Tree, halves: np.ndarray) -> np.ndarray:
    """Each node's middle. Subtrees slide together until their outlines touch at some depth."""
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


def _edge(x0: float, y0: float, x1: float, y1: float, child: Drawing) -> str:
    middle = (y0 + y1) / 2 - 9
    path = (
        f"M{x0:.1f} {y0:.1f}C{x0:.1f} {middle:.1f} {x1:.1f} {middle:.1f} {x1:.1f} "
        f"{y1 - 14:.1f}V{y1:.1f}"
    )
    return element("path", d=path, class_="edge", stroke=child.colour, stroke_width=child.thickness)


def _legend(cards: Cards, width: float, *, bars: bool) -> tuple[str, float]:
    """The markup, and where the tree may start under it."""
    markup, x, y = "", float(_MARGIN), 22.0
    for name, colour in cards.legend():
        name = fitted(name, 220, 12)
        room = width_of(name, 12) + 30
        x, y = (x, y) if x + room < min(width, 1400) else (_MARGIN, y + 18)
        markup += element("circle", cx=x + 5, cy=y - 4, r=5, fill=colour) + text(
            name, x + 14, y, 12
        )
        x += room
    words = [f"{word} " for note in cards.notes(bars=bars) for word in note.split()]
    room = min(width, 1400) - 2 * _MARGIN
    for line in filter(None, wrapped(words, room, 12)):
        y += 18
        markup += text(line, _MARGIN, y, 12, soft=True)
    return markup, y + 16
