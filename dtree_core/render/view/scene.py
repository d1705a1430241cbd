"""What the browser is sent: the drawings of the nodes that are, or may soon be, unfolded."""

import hashlib
import heapq
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from dtree_core.data.dataset import Dataset
from dtree_core.lazy import cached_property
from dtree_core.models.membership import Membership
from dtree_core.models.node_statistics import measure
from dtree_core.models.tree import Tree
from dtree_core.render.cards import LISTED_CLASSES, Cards
from dtree_core.render.drawing import Badge, Drawing, draw_in
from dtree_core.render.figure import Detail
from dtree_core.render.node_charts import NodeCharts
from dtree_core.text.phrases import shortened

#: Sent unasked: more than a screen can show legibly.
FIRST_NODES = 45
#: Below each node that the user unfolds, so that the next clicks need no round trip.
NODES_AHEAD = 6
#: Under a card that has a note, where it covers no branch and no label.
NOTE_HEIGHT = 22
#: The size of a node's small text. The browser takes the most detail that keeps it legible.
_SMALL_TEXT = {Detail.CHARTS: 9, Detail.FIGURES: 10.5, Detail.NAMES: 10.5}


@dataclass(frozen=True)
class Marks:
    """What to point out, by node number."""

    selected: int | None = None
    #: If given, these stand out and the rest fade.
    lit: Collection[int] | None = None
    #: Their ancestors are unfolded.
    revealed: Collection[int] = ()
    #: A few words on a node.
    notes: Mapping[int, str] = field(default_factory=dict)


class Scene:
    """One tree in one style. It keeps its drawings, so that a click redraws nothing."""

    def __init__(
        self,
        tree: Tree,
        cut_from: Tree | None = None,
        train: Dataset | None = None,
        test: Dataset | None = None,
        tiny: bool = False,
        badges: Mapping[int, Badge] | None = None,
        *,
        one_detail: bool = False,
    ) -> None:
        """Prepare a tree's scene.

        `cut_from` adds its other nodes in grey, `train` small charts, and `test` its counts.

        `badges` go on tiny nodes, by node number. `one_detail` leaves out the simpler drawings.
        """
        self.badges = badges or {}
        offered = {
            Detail.CHARTS: train and not tiny,
            Detail.FIGURES: not tiny,
            Detail.NAMES: tiny or not test,
        }
        self.details = [each for each in Detail if offered[each]][: 1 if one_detail else None]
        self.whole = whole = cut_from or tree
        self.cards = Cards(tree, measure(tree, test) if test else None)
        self.cut_cards = Cards(whole)
        self.charts = NodeCharts(self.cards, Membership(tree, train)) if train else None
        self.kept = _positions(whole.figures.id, tree.figures.id)
        shape = (whole.routes.feature, whole.routes.keys, whole.figures.n_rows)
        self.signature = hashlib.sha256(b"".join(a.tobytes() for a in shape)).hexdigest()[:12]
        self._drawn: dict[int, list[Drawing]] = {}

    def after(self, earlier: "Scene | None") -> "Scene":
        """Take over the drawings shared with another cut of the same tree, and return self."""
        if not (earlier and earlier._is_plain_cut and self._is_plain_cut):
            return self
        if earlier.whole is self.whole and earlier.cards.legend() == self.cards.legend():
            self._drawn = {
                node: drawings
                for node, drawings in earlier._drawn.items()
                if earlier._state(node) == self._state(node)
            }
        return self

    @property
    def _is_plain_cut(self) -> bool:
        return self.details == [Detail.NAMES] and not (self.badges or self.cards.tested)

    def _state(self, node: int) -> tuple[Any, ...]:
        tree, kept = self.cards.tree, self.kept[node]
        if kept < 0:
            return ()
        figures = tree.figures.n_rows[kept], *tree.figures.value[kept].tolist()
        rate = self.cards.rare_class if tree.is_leaf[kept] else None
        return tree.is_leaf[kept], tree.node_answers[kept], rate, tree.name_of(kept), *figures

    def payload(
        self, marks: Marks, opened: Collection[int] = (), first: int = FIRST_NODES
    ) -> dict[str, Any]:
        whole, ids = self.whole, self.whole.figures.id
        selected = [] if marks.selected is None else [marks.selected]
        revealed = [*marks.revealed, *selected]
        above = {n for target in self._find(revealed) for n in whole.path(target)[:-1]}
        unfolded = above | self._heaviest(0, first)
        for node in self._find([*opened, *selected]):
            unfolded |= {*whole.path(node), *self._heaviest(node, NODES_AHEAD)}
        shown = sorted({0, *(child for node in unfolded for child in whole.children(node))})
        fullest, *simpler = map(self._words, self.details)
        return {
            "signature": self.signature,
            "edited": whole.is_edited,
            "depth": int(whole.depth),
            "nodes": [_with_room(self.node(node), marks) for node in shown],
            "legend": self.cards.legend(),
            **fullest,
            "simpler": simpler,
            "selected": marks.selected,
            "pointed": int(revealed[0]) if revealed else None,
            "lit": None
            if marks.lit is None
            else ids[shown][np.isin(ids[shown], list(marks.lit))].tolist(),
            "above": sorted(ids[list(above)].tolist()),
            "notes": {str(n): marks.notes[n] for n in ids[shown].tolist() if n in marks.notes},
        }

    def _find(self, numbers: Collection[int]) -> list[int]:
        return np.flatnonzero(np.isin(self.whole.figures.id, list(numbers))).tolist()

    def _rank(self, node: int) -> float:
        """Return a node's priority, lowest first: kept ones before cut ones, then by its gain."""
        kept = self.kept[node]
        stays_split = kept >= 0 and not self.cards.tree.is_leaf[kept]
        return -float(self._branch_gains[node]) - stays_split

    @cached_property
    def _branch_gains(self) -> np.ndarray:
        """Return the share of the root's impurity that the splits at and below each node remove."""
        risk = self.whole.figures.weight * self.whole.figures.impurity
        return (risk - self.whole.sum_up(risk)) / (risk[0] or 1)

    def _heaviest(self, top: int, most: int) -> set[int]:
        """Return the nodes to unfold, from `top` down, to show about this many."""
        waiting, unfolded = [(0.0, top)], set()
        while waiting and most > 0:
            node = heapq.heappop(waiting)[1]
            unfolded.add(node)
            for child in self.whole.children(node):
                heapq.heappush(waiting, (self._rank(child), child))
                most -= 1
        return unfolded

    def node(self, node: int) -> dict[str, Any]:
        whole, tree, kept = self.whole, self.cards.tree, int(self.kept[node])
        hides_cut = kept < 0 or bool(tree.is_leaf[kept])
        below = whole.leaves_below[node] if hides_cut else tree.leaves_below[kept]
        fullest, *simpler = self._drawings(node)
        return {
            **vars(fullest),
            "simpler": [vars(drawing) for drawing in simpler],
            "id": int(whole.figures.id[node]),
            "parent": int(whole.figures.id[whole.parent[node]]) if node else None,
            "hides": 0 if whole.is_leaf[node] else int(below),
            "hidesCut": hides_cut,
            "cut": kept < 0,
            "rank": self._rank(node),
        }

    def _drawings(self, node: int) -> list[Drawing]:
        if node not in self._drawn:
            kept = int(self.kept[node])
            cards, place = (self.cut_cards, node) if kept < 0 else (self.cards, kept)
            charts = None if kept < 0 else self.charts
            badge = self.badges.get(int(self.whole.figures.id[node]))
            self._drawn[node] = [
                draw_in(detail, cards, place, charts, badge) for detail in self.details
            ]
        return self._drawn[node]

    def _words(self, detail: Detail) -> dict[str, Any]:
        notes = self.cards.notes(
            bars=detail is not Detail.CHARTS, figures=detail is not Detail.NAMES
        )
        return {
            "detail": detail.value,
            "smallText": _SMALL_TEXT[detail],
            "key": self._key(detail),
            "explanation": " ".join(notes),
        }

    def _key(self, detail: Detail) -> str:
        cards = self.cards
        if detail is Detail.NAMES:
            return ""
        if not cards.schema.classes:
            spread = "" if cards.tree.criterion == "poisson" else " ± its error"
            return "" if detail is Detail.CHARTS else f"Bar: the answer{spread}"
        if len(cards.colours) > LISTED_CLASSES:
            return ""
        return f"Class counts: {' · '.join(shortened(name, 12) for name in cards.class_names)}"


def _with_room(node: dict[str, Any], marks: Marks) -> dict[str, Any]:
    if node["id"] not in marks.notes:
        return node
    taller = [{**each, "height": each["height"] + NOTE_HEIGHT} for each in (node, *node["simpler"])]
    return {**taller[0], "simpler": taller[1:]}


def _positions(numbers: np.ndarray, among: np.ndarray) -> np.ndarray:
    position = np.full(max(numbers.max(), among.max()) + 1, -1)
    position[among] = np.arange(len(among))
    return position[numbers]
