"""A node's test: each column's best split is found, and one is chosen and written down."""

from typing import NamedTuple

import numpy as np

from dtree_core.algorithms.integers import signed
from dtree_core.algorithms.multiway.choice import SPLIT, Choice, choose
from dtree_core.algorithms.multiway.entropy import n_log_n
from dtree_core.algorithms.multiway.mutable_tree import (
    FEATURE,
    FIRST_CHILD,
    FIRST_LEVEL,
    N_CHILDREN,
    Shape,
    Table,
)
from dtree_core.algorithms.multiway.rows import Rows
from dtree_core.algorithms.multiway.scans import (
    TOLERANCE,
    Node,
    Scratch,
    new_scratch,
    scan_levels,
    scan_weighted_cuts,
    scan_whole_cuts,
)
from dtree_core.algorithms.multiway.subsets import Groups, best_subsets, new_groups
from dtree_core.compiled import inner
from dtree_core.data.ordering import row_of
from dtree_core.models.tree import starts_of

#: With more levels than this absent from a node, they share one empty branch.
MOST_EMPTY_BRANCHES = 40
#: With more than so many absent, and than so many for each that is present, a test lists only
#: those present. Otherwise a tree's memory would grow as its tests times the column's levels.
MOST_ABSENT, MOST_ABSENT_EACH = 1000, 8


class Search(NamedTuple):
    """What the search for a test writes in."""

    #: With room for every class.
    node: Node
    scratch: Scratch
    groups: Groups
    #: By class, and by label.
    labels: np.ndarray
    totals: np.ndarray
    #: By column: its `SPLIT`, and where its part of `grouping` starts.
    splits: np.ndarray
    first_level: np.ndarray
    #: The branch of each level that the node has, where levels are grouped.
    grouping: np.ndarray


def new_search(table: Table) -> Search:
    (n_features, n_rows), n_classes = table.columns.shape, len(table.factors)
    by_row = np.empty(n_rows, np.uint32), np.empty(n_rows)
    return Search(
        node=Node(*by_row, np.empty(n_classes), np.empty(n_classes)),
        scratch=new_scratch(n_rows, n_classes),
        groups=new_groups(n_classes),
        labels=np.empty(n_classes, np.uint32),
        totals=np.empty(n_classes),
        splits=np.zeros(n_features, SPLIT),
        first_level=starts_of(table.n_levels),
        grouping=np.empty(table.n_levels.sum(), np.int64),
    )


@inner
def best_column(
    table: Table,
    order: np.ndarray,
    start: int,
    stop: int,
    rows: Rows,
    counts: np.ndarray,
    min_cases: float,
    choice: Choice,
    search: Search,
) -> int:
    """For the rows of one node, with these weights by class. `search` is left with its split."""
    label_of, weight_of, known, left = search.node
    positions, weights = rows.positions[start:stop], rows.weights[start:stop]
    n_labels, weight, all_whole = 0, 0.0, True
    for k in range(len(counts)):
        search.labels[k], search.totals[n_labels] = n_labels, counts[k]
        n_labels += counts[k] > 0
    for i in range(len(positions)):
        row = positions[i]
        label_of[row], weight_of[row] = search.labels[table.y[row]], weights[i]
        weight += weights[i]
        all_whole &= weights[i] == 1
    node = Node(label_of, weight_of, known[:n_labels], left[:n_labels])

    for feature in range(len(order)):
        split, values = search.splits[feature], table.columns[feature]
        entries = order[feature][start:stop]
        split["gain"], split["n_cuts"] = -1.0, 0
        if not choice.allowed[feature]:
            continue
        for label in range(n_labels):
            known[label] = search.totals[label]
        n_known, blank = _count_known(entries, values), 0.0
        for entry in entries[n_known:]:
            known[label_of[row_of(entry)]] -= weight_of[row_of(entry)]
            blank += weight_of[row_of(entry)]
        entries = entries[:n_known]

        if choice.grouped[feature]:
            first, n_present = search.first_level[feature], _count_levels(entries)
            grouping = search.grouping[first : first + n_present]
            split["gain"], split["split_information"], n_groups = best_subsets(
                entries, node, weight, min_cases, search.groups, grouping
            )
            split["n_branches"] = n_groups + (n_present < table.n_levels[feature])
            continue
        if table.n_levels[feature]:
            gain, sizes = scan_levels(entries, node, min_cases)
        else:
            side = max(min_cases, min(25.0, 0.1 * (weight - blank) / len(counts)))
            gain, on_left, cut, n_cuts = (
                scan_whole_cuts(entries, node, search.scratch, side, TOLERANCE * weight)
                if all_whole
                else scan_weighted_cuts(entries, node, search.scratch, side, TOLERANCE * weight)
            )
            sizes = n_log_n(on_left) + n_log_n(weight - blank - on_left)
            if n_cuts:
                span = values[row_of(entries[-1])] - values[row_of(entries[0])]
                gap = values[row_of(entries[cut])] - values[row_of(entries[cut - 1])]
                split["cut"], split["n_cuts"], split["room"] = cut, n_cuts, span / gap
        split["gain"] = gain / weight if gain > -np.inf else -1.0
        split["split_information"] = (n_log_n(weight) - sizes - n_log_n(blank)) / weight
    return choose(search.splits, choice, table.n_levels, weight)


@inner
def _count_known(entries: np.ndarray, values: np.ndarray) -> int:
    n_known = len(entries)
    if np.isnan(values[row_of(entries[-1])]):
        n_known -= 1
        while n_known and not entries[n_known] & 1:
            n_known -= 1
    return n_known


@inner
def _count_levels(entries: np.ndarray) -> int:
    n_levels = min(len(entries), 1)
    for entry in entries[1:]:
        n_levels += signed(entry) & 1
    return n_levels


@inner
def open_node(
    shape: Shape,
    used: np.ndarray,
    node: int,
    table: Table,
    feature: int,
    entries: np.ndarray,
    is_grouped: bool,
    search: Search,
) -> None:
    """Give a node the split of this column, and new leaves."""
    values, n_levels, links = table.columns[feature], table.n_levels[feature], shape.links[node]
    split, n_branches = search.splits[feature], 2
    links[FEATURE], links[FIRST_CHILD], links[FIRST_LEVEL] = feature, used[0], -1
    if not n_levels:
        cut = split["cut"]
        low, high = values[row_of(entries[cut - 1])], values[row_of(entries[cut])]
        # A little above, so that rounding never decides the side of a value at the midpoint.
        middle = low / 2 + high / 2 + TOLERANCE * (high / 2 - low / 2)
        shape.cuts[node] = middle if middle < high else low
    else:
        entries = entries[: _count_known(entries, values)]
        n_present = _count_levels(entries)
        n_absent = n_levels - n_present
        pools_absent = is_grouped or n_absent > MOST_EMPTY_BRANCHES
        is_partial = n_absent > max(MOST_ABSENT, MOST_ABSENT_EACH * n_present)
        n_listed = n_present if is_partial else n_levels
        links[FIRST_LEVEL], shape.level_branches[used[1]] = used[1], n_listed
        listing = shape.level_branches[used[1] + 1 :]
        used[1] += 1 + n_listed + n_listed * is_partial
        n_branches = split["n_branches"] if is_grouped else n_present + 1
        n_branches = n_branches if pools_absent else n_levels
        for level in range(n_listed):
            listing[level] = n_branches - 1 if pools_absent else level
        grouping, rank = search.grouping[search.first_level[feature] :], 0
        for i in range(len(entries) if pools_absent else 0):
            if not i or entries[i] & 1:
                level = int(values[row_of(entries[i])])
                listing[rank if is_partial else level] = grouping[rank] if is_grouped else rank
                if is_partial:
                    listing[n_listed + rank] = level
                rank += 1
    links[N_CHILDREN] = n_branches
    used[0] += n_branches
