"""Write a tree as a CASE, or as weighted sums if it shares a blank among its branches."""

from collections.abc import Callable

import numpy as np

from dtree_core.codegen.sql.expressions import Writer
from dtree_core.models.conditions import edge_condition, leaf_rules
from dtree_core.models.tree import Tree
from dtree_core.work import checkpoint, interruptible

#: Older SQLite parses few nested CASEs. Below this depth, each leaf lists its conditions.
_MOST_NESTED = 8


def as_case(tree: Tree, writer: Writer, answer_of: Callable[[int], str], node: int = 0) -> str:
    """Return the answer of a row's leaf, or NULL for a row that is shared among several leaves."""
    if tree.is_leaf[node]:
        return answer_of(node)
    checkpoint()
    depth = int(tree.node_depth[node])
    if depth < _MOST_NESTED:
        # Blanks go last, where they need no mention.
        children = sorted(tree.children(node), key=lambda child: tree.routes.blank_share[child])
        cases = [
            (writer.passes(edge_condition(tree, child)), as_case(tree, writer, answer_of, child))
            for child in children
        ]
    else:
        cases = [
            (writer.passes_all(rule), answer_of(leaf)) for leaf, rule in leaf_rules(tree, node)
        ]
    if tree.splits_fractionally:
        cases.append(("", "NULL"))
    margin = "\n" + "  " * (depth + 1)
    whens = "".join(f"{margin}  WHEN {test} THEN {then}" for test, then in cases[:-1])
    return f"CASE{whens}{margin}  ELSE {cases[-1][1]}{margin}END"


def weighted_sums(tree: Tree, writer: Writer) -> list[str]:
    """Return each class's probability as a sum in which each node is written once."""
    below_root = interruptible(range(1, tree.n_nodes))
    shares = ["", *(writer.share(edge_condition(tree, node)) for node in below_root)]

    def for_class(values: np.ndarray) -> str:
        sums: dict[int, str] = {}
        for node in interruptible(range(tree.n_nodes - 1, -1, -1)):
            # With the largest branch first, a parser holds the least while it descends.
            children = sorted(tree.children(node), key=lambda child: -tree.leaves_below[child])
            if terms := [f"{sums.pop(c)} * {shares[c]}" for c in children if c in sums]:
                sums[node] = writer.total(terms, "\n    + ")
            elif not children and values[node]:
                sums[node] = writer.number(values[node])
        return sums.get(0, "0")

    return [for_class(values) for values in tree.figures.value.T]
