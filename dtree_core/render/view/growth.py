"""A tree grown one split at a time, for a presentation."""

import heapq
import re
from collections.abc import Iterator
from typing import Any

from dtree_core.models.tree import Tree
from dtree_core.models.wording import answer_text, split_text
from dtree_core.render.drawing import draw_node
from dtree_core.render.view.scene import Marks, Scene
from dtree_core.text.phrases import count_text, counted, joined

#: No split follows the one that brings the nodes to this many.
MOST_NODES = 81
_LISTED_BRANCHES = 4
_TEXT_SIZE = re.compile(r'<text [^>]*font-size="([\d.]+)"')


def growth(tree: Tree) -> dict[str, Any]:
    """Return a scene in which each node is also drawn as a leaf, and the steps that grow it."""
    scene, splits = Scene(tree, one_detail=True), list(_split_order(tree))
    shown = [0, *(child for node in splits for child in tree.children(node))]
    n_splits = tree.n_nodes - tree.n_leaves
    lines = [_root_caption(tree)]
    lines += [_line(tree, node, number, n_splits) for number, node in enumerate(splits, 1)]
    if len(splits) < n_splits:
        lines[-1] += " The presentation ends here, and the tree goes on."
    nodes = [
        {**scene.node(node), "asLeaf": vars(draw_node(scene.cards, node, as_leaf=True))}
        for node in shown
    ]
    markup = "".join(node["markup"] + node["asLeaf"]["markup"] for node in nodes)
    return {
        **scene.payload(Marks(), first=0),
        "nodes": nodes,
        "smallestText": min(map(float, _TEXT_SIZE.findall(markup))),
        "splits": tree.figures.id[splits].tolist(),
        "lines": lines,
        "title": f"Predicting {tree.schema.target}",
    }


def _split_order(tree: Tree) -> Iterator[int]:
    """Yield the splits in order of growth: of those that can come next, the one that gains most."""
    waiting, n_shown = [(0.0, 0)], 1
    while waiting and n_shown < MOST_NODES:
        node = heapq.heappop(waiting)[1]
        if not tree.is_leaf[node]:
            yield node
            for child in tree.children(node):
                heapq.heappush(waiting, (-float(tree.gains[child]), child))
                n_shown += 1


def _root_caption(tree: Tree) -> str:
    answer = answer_text(tree.node_answers[0], tree.schema)
    return f"With no split, all {counted(tree.figures.n_rows[0], 'row')} get one answer: {answer}."


def _line(tree: Tree, node: int, number: int, n_splits: int) -> str:
    split, n_rows = tree.split(node), tree.figures.n_rows
    sizes = [count_text(n_rows[child]) for child in tree.children(node)]
    question = (
        f"whether {split_text(split, tree.schema)}"
        if len(sizes) == 2
        else f"about {tree.schema.names[split.feature]}"
    )
    parts = joined(sizes, "and") if len(sizes) <= _LISTED_BRANCHES else f"{len(sizes)} branches"
    return (
        f"Split {number} of {n_splits:,} asks {question}. "
        f"It divides {counted(n_rows[node], 'row')} into {parts}."
    )
