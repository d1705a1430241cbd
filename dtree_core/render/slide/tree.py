"""As much of a tree as fits an area, with no text under 12 points."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from dtree_core.models.impurity import class_shares
from dtree_core.models.tree import Tree
from dtree_core.render.cards import Cards
from dtree_core.render.slide.shapes import (
    LINE,
    SOFT,
    WHITE,
    Area,
    Box,
    Connector,
    Picture,
    Text,
    height_of,
    paragraph,
    tint,
)
from dtree_core.render.svg import depth_starts, node_middles
from dtree_core.text.phrases import joined

#: The widths that a card may have, best first.
_WIDTHS = (210, 170, 148, 128, 108)
#: The least and the most room between two depths.
_SHORTEST_EDGE, _LONGEST_EDGE = 16, 44
#: No area holds more depths, and no more splits than these are tried.
_DEEPEST, _MOST_TRIES = 8, 40


def fitted_tree(tree: Tree, area: Area, featured: Sequence[int]) -> Picture:
    """Return a card for each node that fits, and the connectors between them.

    The splits that lead to the `featured` leaves come first, and then those with the most rows.
    """
    fitter = _Fitter(tree, area, featured)
    order: dict[int, int] = {}
    for rank, node in enumerate(featured):
        while node:
            order.setdefault(node := int(tree.parent[node]), rank)
    opened: set[int] = set()
    waiting, picture = [0], fitter.placed(opened)
    assert picture, "The area must hold the root."
    for _ in range(_MOST_TRIES):
        waiting = [n for n in waiting if not tree.is_leaf[n] and tree.node_depth[n] < _DEEPEST]
        if not waiting:
            break
        node = min(waiting, key=lambda n: (order.get(n, np.inf), -tree.figures.real_size[n]))
        waiting.remove(node)
        if len(tree.children(node)) < _MOST_TRIES and (larger := fitter.placed(opened | {node})):
            opened.add(node)
            waiting += tree.children(node)
            picture = larger
    return picture


class _Fitter:
    def __init__(self, tree: Tree, area: Area, featured: Sequence[int]) -> None:
        self.tree, self.area, self.featured, self.cards = tree, area, featured, Cards(tree)
        self.top = tree.collapse(tree.node_depth >= _DEEPEST)
        self._written: dict[tuple[int, float, bool], list[Text]] = {}

    def placed(self, opened: set[int]) -> Picture | None:
        """Return the picture in which just these nodes are split, or None if it cannot fit."""
        tree = self.tree
        nodes = sorted([0, *(child for node in opened for child in tree.children(node))])
        # The order is breadth first, so `nodes` gives the place in `tree` of each node shown.
        shown = self.top.collapse(~np.isin(np.arange(self.top.n_nodes), list(opened)))
        is_cut = [not (tree.is_leaf[node] or node in opened) for node in nodes]
        for sideways, width in product((False, True), _WIDTHS):
            texts = [self._texts(n, width, cut) for n, cut in zip(nodes, is_cut, strict=True)]
            if width < _WIDTHS[1] and not all(text.is_whole for each in texts for text in each):
                continue
            heights = np.array([height_of(each) for each in texts])
            if areas := _areas(shown, width, heights, self.area, sideways=sideways):
                boxes = list(map(self._box, nodes, areas, texts, is_cut))
                pairs = zip(shown.parent[1:], boxes[1:], strict=True)
                return Picture(boxes, [Connector(boxes[up], box, sideways) for up, box in pairs])
        return None

    def _texts(self, node: int, width: float, is_cut: bool) -> list[Text]:
        if (key := (node, width, is_cut)) not in self._written:
            tree, card = self.tree, self.cards.card(node)
            figures = paragraph(f"{self._figure(node)} · {card.rows}", width, 3)
            if len(figures.lines) > 1:
                below = [paragraph(self._figure(node), width, 3), paragraph(card.rows, width, 1)]
            else:
                below = [figures]
            if is_cut:
                below.append(paragraph(self.cards.cut_label(node), width, 2, colour=SOFT))
            elif tree.name_of(node) or node in self.featured:
                below.append(paragraph(tree.label_of(node), width, 3, colour=SOFT))
            self._written[key] = [paragraph(self._condition(node), width, 4, bold=True), *below]
        return self._written[key]

    def _condition(self, node: int) -> str:
        if not (edge := self.cards.card(node).edge):
            return "All rows"
        column = self.tree.schema.names[self.tree.routes.feature[self.tree.parent[node]]]
        passing = joined(edge.parts, most=3) if edge.parts else joined(edge.others) or "no rows"
        others = f" (or {joined(edge.others)})" if edge.parts and edge.others else ""
        return f"{column}{'' if passing.startswith(('≤ ', '> ')) else ':'} {passing}{others}"

    def _figure(self, node: int) -> str:
        card = self.cards.card(node)
        if card.rate and self._shows_rates:
            return f"{card.rate.name}: {card.rate.share}"
        return f"{card.answer} ({card.qualifier})"

    @property
    def _shows_rates(self) -> bool:
        return len(self.tree.schema.classes) == 2 or self.cards.rare_class is not None

    def _box(self, node: int, area: Area, texts: list[Text], is_cut: bool) -> Box:
        tree, card = self.tree, self.cards.card(node)
        name = tree.label_of(node)
        if not (is_cut or tree.is_leaf[node]):
            return Box(name, area, texts, WHITE, LINE)
        colour, strength = card.colour, 0.25
        if card.rate and self._shows_rates:
            rate = class_shares(tree.figures.real_totals[node])[tree.schema.positive]
            colour, strength = card.rate.colour, 0.55 * float(rate)
        return Box(name, area, texts, tint(colour, strength), colour, dashed=is_cut)


def _areas(
    tree: Tree, width: float, heights: np.ndarray, room: Area, *, sideways: bool
) -> list[Area] | None:
    """Return each card's place, with the tree in the middle of the room, or None if too large."""
    widths = np.full(tree.n_nodes, float(width))
    if sideways:
        lengths, breadths, length, breadth = widths, heights, room.width, room.height
    else:  # Cards of one depth are equally tall, so that no straight connector crosses one.
        heights = np.array([heights[layer].max() for layer in tree.layers])[tree.node_depth]
        lengths, breadths, length, breadth = heights, widths, room.height, room.width
    free = length - (depth_starts(tree, lengths) + lengths).max()
    if free < _SHORTEST_EDGE * tree.depth:
        return None
    edge = min(free / max(tree.depth, 1), _LONGEST_EDGE)
    along = depth_starts(tree, lengths + edge) + (free - edge * tree.depth) / 2
    across = node_middles(tree, breadths / 2) - breadths / 2
    across -= across.min()
    if (spare := breadth - (across + breadths).max()) < 0:
        return None
    x, y = (along, across + spare / 2) if sideways else (across + spare / 2, along)
    return [Area(*each) for each in np.c_[x + room.x, y + room.y, widths, heights].tolist()]
