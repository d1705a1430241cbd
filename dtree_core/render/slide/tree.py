"""As much of a tree as fits an area, with no text under 12 points."""

from collections.abc import Sequence

import numpy as np

from dtree_core.models.impurity import class_shares
from dtree_core.models.tree import Tree
from dtree_core.render.cards import Cards
from dtree_core.render.slide.shapes import (
    LINE,
    WHITE,
    Area,
    Box,
    Connector,
    Picture,
    Text,
    height_of,
    paragraph,
    snug_width,
    tint,
)
from dtree_core.render.svg import depth_starts, node_middles
from dtree_core.text.phrases import counted, joined

#: The widths at which a card's text may wrap, best first. A card is no wider than its text.
_WIDTHS = (280, 210, 170, 156, 144, 132, 120, 108, 96, 88)
#: Between two cards of one depth.
_GAP = 6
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


def rated_class(tree: Tree) -> str | None:
    """Return the class whose rate each card gives, or None if the cards give their answers."""
    cards = Cards(tree)
    says_most = len(tree.schema.classes) == 2 or cards.rare_class is not None
    return rate.name if says_most and (rate := cards.rate(0)) else None


class _Fitter:
    def __init__(self, tree: Tree, area: Area, featured: Sequence[int]) -> None:
        self.tree, self.area, self.featured, self.cards = tree, area, featured, Cards(tree)
        self.top = tree.collapse(tree.node_depth >= _DEEPEST)
        self.shows_rates = rated_class(tree) is not None
        self._written: dict[tuple[int, float, bool], list[Text]] = {}

    def placed(self, opened: set[int]) -> Picture | None:
        """Return the picture in which just these nodes are split, or None if it cannot fit."""
        tree = self.tree
        nodes = sorted([0, *(child for node in opened for child in tree.children(node))])
        # The order is breadth first, so `nodes` gives the place in `tree` of each node shown.
        shown = self.top.collapse(~np.isin(np.arange(self.top.n_nodes), list(opened)))
        is_cut = [not (tree.is_leaf[node] or node in opened) for node in nodes]
        upright = [self._across(nodes[layer], is_cut[layer]) for layer in shown.layers]
        ways = [(False, [each for layer in upright for each in layer])]
        ways += ((True, self._legible(nodes, is_cut, width)) for width in _WIDTHS)
        for sideways, texts in ways:
            if len(texts) == len(nodes) and (areas := _areas(shown, texts, self.area, sideways)):
                boxes = list(map(self._box, nodes, areas, texts, is_cut))
                pairs = zip(shown.parent[1:], boxes[1:], strict=True)
                return Picture(boxes, [Connector(boxes[up], box, sideways) for up, box in pairs])
        return None

    def _across(self, nodes: list[int], is_cut: list[bool]) -> list[list[Text]]:
        """Return the widest texts with which these cards fit side by side, or none if none do."""
        room = self.area.width - _GAP * (len(nodes) - 1)
        ways = (self._legible(nodes, is_cut, width) for width in _WIDTHS)
        return next((texts for texts in ways if texts and sum(map(snug_width, texts)) <= room), [])

    def _legible(self, nodes: list[int], is_cut: list[bool], width: float) -> list[list[Text]]:
        """Return the cards' texts, or none if a narrow card would cut one short or break a word."""
        texts = [self._texts(node, width, cut) for node, cut in zip(nodes, is_cut, strict=True)]
        are_kept = (
            " ".join(text.lines) == text.words and text.is_whole for each in texts for text in each
        )
        return texts if width >= _WIDTHS[2] or all(are_kept) else []

    def _texts(self, node: int, width: float, is_cut: bool) -> list[Text]:
        if (key := (node, width, is_cut)) not in self._written:
            tree, lines = self.tree, [self._figure(node)]
            facts = [self.cards.card(node).rows]
            if is_cut:
                facts.append(counted(tree.leaves_below[node], "leaf", "leaves"))
            elif tree.name_of(node) or node in self.featured:
                facts.append(tree.label_of(node))
            for fact in facts:
                if paragraph(longer := f"{lines[-1]} · {fact}", width, 1).is_whole:
                    lines[-1] = longer
                else:
                    lines.append(fact)
            below = [paragraph(line, width, 3) for line in lines]
            self._written[key] = [paragraph(self._condition(node), width, 4, bold=True), *below]
        return self._written[key]

    def _condition(self, node: int) -> str:
        if not (edge := self.cards.card(node).edge):
            return "Training rows"
        column = self.tree.schema.names[self.tree.routes.feature[self.tree.parent[node]]]
        passing = joined(edge.parts, most=3) if edge.parts else joined(edge.others) or "no rows"
        others = f" (or {joined(edge.others)})" if edge.parts and edge.others else ""
        return f"{column}{'' if passing.startswith(('≤ ', '> ')) else ':'} {passing}{others}"

    def _figure(self, node: int) -> str:
        card = self.cards.card(node)
        if card.rate and self.shows_rates:
            return card.rate.share if node else f"{card.rate.name}: {card.rate.share}"
        return f"{card.answer} ({card.qualifier})"

    def _box(self, node: int, area: Area, texts: list[Text], is_cut: bool) -> Box:
        tree, card = self.tree, self.cards.card(node)
        name = tree.label_of(node)
        if not (is_cut or tree.is_leaf[node]):
            return Box(name, area, texts, WHITE, LINE)
        colour, strength = card.colour, 0.25
        if card.rate and self.shows_rates:
            rate = class_shares(tree.figures.real_totals[node])[tree.schema.positive]
            colour, strength = card.rate.colour, 0.55 * float(rate)
        return Box(name, area, texts, tint(colour, strength), colour, dashed=is_cut)


def _longest_of_depth(tree: Tree, lengths: np.ndarray) -> np.ndarray:
    return np.array([lengths[layer].max() for layer in tree.layers])[tree.node_depth]


def _areas(tree: Tree, texts: list[list[Text]], room: Area, sideways: bool) -> list[Area] | None:
    """Return each card's place, with the tree in the middle of the room, or None if too large."""
    widths, heights = (np.array(list(map(size, texts))) for size in (snug_width, height_of))
    # Cards of one depth are equally long, so that no connector crosses one.
    if sideways:
        widths = _longest_of_depth(tree, widths)
        lengths, breadths, length, breadth = widths, heights, room.width, room.height
    else:
        heights = _longest_of_depth(tree, heights)
        lengths, breadths, length, breadth = heights, widths, room.height, room.width
    free = length - (depth_starts(tree, lengths) + lengths).max()
    if free < _SHORTEST_EDGE * tree.depth:
        return None
    edge = min(free / max(tree.depth, 1), _LONGEST_EDGE)
    along = depth_starts(tree, lengths + edge) + (free - edge * tree.depth) / 2
    across = node_middles(tree, breadths / 2) - breadths / 2
    across -= across.min()
    if (spare := breadth - (across + breadths).max()) >= 0:
        across += spare / 2
    elif sideways:  # Squeezed, the elbows of two parents would run into each other.
        return None
    else:
        across = _squeezed(tree, across, breadths, breadth)
    x, y = (along, across) if sideways else (across, along)
    return [Area(*each) for each in np.c_[x + room.x, y + room.y, widths, heights].tolist()]


def _squeezed(tree: Tree, starts: np.ndarray, widths: np.ndarray, room: float) -> np.ndarray:
    """Return the cards' starts, pushed together into the room. Each depth must fit by itself."""
    starts = (starts + widths / 2) * room / (starts + widths).max() - widths / 2
    for layer in tree.layers:
        packed = np.cumsum(widths[layer] + _GAP) - widths[layer] - _GAP
        shifts = starts[layer] - packed
        # Cards do not overlap as long as their shifts from a tight row never fall.
        rising = np.maximum.accumulate(shifts) + np.minimum.accumulate(shifts[::-1])[::-1]
        starts[layer] = packed + np.clip(rising / 2, 0, room - packed[-1] - widths[layer][-1])
    return starts
