"""A decision tree of any algorithm, as flat arrays."""

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass, field, fields, replace
from enum import IntEnum
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from dtree_core.compiled import frozen
from dtree_core.errors import DataError
from dtree_core.lazy import cached_property
from dtree_core.models.class_tables import Table, TableField, at_nodes, for_each_node
from dtree_core.models.model import Model, checked_model, encoded_for
from dtree_core.models.routing import ROUTE_TYPES, Routes, blend, route, route_whole
from dtree_core.models.split import Split

if TYPE_CHECKING:
    import pandas as pd
    from scipy.sparse import csr_matrix


class Stop(IntEnum):
    """Why a node is a leaf. The numbers are fixed, and new reasons go at the end."""

    NOT_A_LEAF = 0
    PURE = 1
    MAX_DEPTH = 2
    TOO_FEW_ROWS = 3
    #: No column varies here, or every cut leaves a side too small.
    NO_SPLIT = 4
    NO_GAIN = 5
    SMALL_GAIN = 6
    MAX_LEAVES = 7
    PRUNED = 8
    EMPTY = 9
    NOT_SIGNIFICANT = 10
    BY_HAND = 11
    #: Only nominal columns had a gain, and none is left once it is adjusted for chance.
    CHANCE_GAIN = 12
    #: A search for the optimal tree found no branch here with fewer errors.
    NO_BETTER_BRANCH = 13
    #: It was a leaf of a tree that scikit-learn grew.
    IMPORTED = 14


class Search(NamedTuple):
    """The limits within which a tree was sought, and whether it is proven to be the best."""

    max_depth: int
    min_leaf: int
    finished: bool


class Arrivals(NamedTuple):
    """Rows at leaves. A row appears more than once only where its blank was shared out."""

    rows: np.ndarray
    leaves: np.ndarray
    shares: np.ndarray

    def largest(self) -> "Arrivals":
        """Return one arrival for each row, in order: its largest share, and on a tie the first."""
        if (self.rows[1:] > self.rows[:-1]).all():
            return self
        order = np.lexsort((-self.shares, self.rows))
        kept = order[np.flatnonzero(np.diff(self.rows[order], prepend=-1))]
        return Arrivals(*(each[kept] for each in self))


@dataclass(frozen=True, eq=False, kw_only=True)
class Nodes:
    """What the training rows say at each node, so that any node can become a leaf.

    Every array has one row per node.
    """

    #: The number that users see. A node keeps it through pruning, while its position changes.
    id: np.ndarray
    #: Rows, unweighted; fractional where blanks are shared out.
    n_rows: np.ndarray
    weight: np.ndarray
    #: (n_nodes, n_classes) rows and weights by class. Regression has no columns.
    class_rows: TableField = TableField()  # noqa: RUF009
    class_weights: TableField = TableField()  # noqa: RUF009
    #: What the node answers as a leaf: (n_nodes, n_classes) probabilities or (n_nodes, 1) values.
    value: TableField = TableField()  # noqa: RUF009
    #: Under the tree's criterion. For squared error this is the variance, which is shown as RMSE.
    impurity: np.ndarray
    #: `Stop` codes.
    stop: np.ndarray
    #: (n_nodes, 4) statistic, its two degrees of freedom and log p, where a test chose the split.
    test: np.ndarray | None = None
    #: Whether the node was split or cut by hand.
    edited: np.ndarray | None = None
    #: With a weight column: its totals by class, or in one column for regression. Unlike `weight`,
    #: they hold no class weights, boosting or scaling.
    sampled: np.ndarray | None = None
    #: With monotone columns: the last of `value` as the node's own rows give it, where a bound
    #: holds `value` elsewhere, and otherwise NaN.
    unbounded: np.ndarray | None = None

    @property
    def real_totals(self) -> np.ndarray:
        """Return the class totals behind real rates: sampling weights, or failing those, rows."""
        return self.class_rows if self.sampled is None else self.sampled

    @cached_property
    def real_size(self) -> np.ndarray:
        return self.n_rows if self.sampled is None else self.sampled.sum(axis=1)

    @property
    def held(self) -> dict[str, Table]:
        """Return the fields as they are kept.

        To read one by name, or to `replace`, fills it out.
        """
        names = (each.name for each in fields(self))
        return {name: vars(self)[name] for name in names if vars(self)[name] is not None}

    def changed(self, **changes: Table) -> "Nodes":
        return Nodes(**self.held | changes)  # type: ignore[arg-type]

    def take(self, nodes: np.ndarray) -> "Nodes":
        return self.changed(**{name: at_nodes(table, nodes) for name, table in self.held.items()})


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Tree(Model):
    """A decision tree of any algorithm.

    Methods speak of a node by its position: the root is 0, and the order is breadth first.
    """

    #: The name of the impurity in `figures.impurity`.
    criterion: str
    routes: Routes
    figures: Nodes
    #: Whether each node's probabilities count one more row, shared out as the root's are.
    smoothed: bool = False
    #: Whether `figures.test` is of a whole column, before any cut, and not of a split's branches.
    tests_columns: bool = False
    #: The search for the fewest errors that gave this very tree. A change of shape drops it.
    search: Search | None = None
    #: For each column: 1 if the answer may only rise with it, -1 if only fall, and 0 if it is free.
    #: Empty if all are free.
    monotone: tuple[int, ...] = ()
    #: By node number. Read them through `leaf_names`, since a named leaf may since have been split.
    names: Mapping[int, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        object.__setattr__(self, "routes", Routes(*map(frozen, self.routes, ROUTE_TYPES)))

    def __repr__(self) -> str:
        return f"Tree(target={self.schema.target!r}, leaves={self.n_leaves}, depth={self.depth})"

    def apply(self, X: Any) -> np.ndarray:
        """Give the number of each row's leaf, as the picture shows it.

        Parameters
        ----------
        X : table or array of shape (n_rows, n_columns)
            As for `predict`.

        Returns
        -------
        ndarray of shape (n_rows,)
            A row that C4.5 or C5.0 shares among leaves gets the one with most of it.
        """
        return self.leaf_numbers(encoded_for(self, X))

    def decision_path(self, X: Any) -> "csr_matrix":
        """Give the nodes on each row's way from the root to its leaf.

        Parameters
        ----------
        X : table or array of shape (n_rows, n_columns)
            As for `predict`.

        Returns
        -------
        sparse matrix of shape (n_rows, highest node number + 1)
            The share of each row that passes through each node: 1, unless C4.5 or C5.0 shares
            out a blank. As in scikit-learn, `path[i].indices` lists the nodes of row i.
        """
        from scipy.sparse import csr_matrix  # Slow to load.

        columns = encoded_for(self, X)
        steps = [self.arrivals(columns)]
        while (goes_on := steps[-1].leaves > 0).any():
            rows, at, shares = (each[goes_on] for each in steps[-1])
            steps.append(Arrivals(rows, self.parent[at], shares))
        rows, at, shares = map(np.concatenate, zip(*steps, strict=True))
        shape = columns.shape[1], int(self.figures.id.max()) + 1
        return csr_matrix((shares, (rows, self.figures.id[at])), shape).sorted_indices()

    def nodes(self) -> "pd.DataFrame":
        """Give a table of the nodes, by the numbers that the picture shows.

        Returns
        -------
        DataFrame
            A row for each node: `node`, `parent`, `depth`, `is_leaf`, the `condition` that leads
            to it, the `column` that it tests, `rows`, `weight`, `impurity` (RMSE for squared
            error), `prediction`, and `probability_<class>` for each class.
        """
        from dtree_core.models.node_table import node_table  # Its wording builds on this module.

        return node_table(self)

    @property
    def n_nodes(self) -> int:
        return len(self.routes.feature)

    @cached_property
    def is_leaf(self) -> np.ndarray:
        return self.routes.feature < 0

    @property
    def n_leaves(self) -> int:
        return int(self.is_leaf.sum())

    @property
    def size(self) -> int:
        return self.n_leaves

    @cached_property
    def parent(self) -> np.ndarray:
        """Return each node's parent, and -1 for the root."""
        below_root = np.repeat(np.arange(self.n_nodes), np.diff(self.routes.child_start))
        return frozen(np.concatenate([[-1], below_root]), np.int32)

    @cached_property
    def layers(self) -> list[slice]:
        """Return the nodes at each depth."""
        starts = [0]
        while starts[-1] < self.n_nodes:
            starts.append(int(self.routes.child_start[starts[-1]]))
        return [slice(start, stop) for start, stop in pairwise(starts)]

    @property
    def depth(self) -> int:
        return len(self.layers) - 1

    @cached_property
    def node_depth(self) -> np.ndarray:
        sizes = [layer.stop - layer.start for layer in self.layers]
        return np.repeat(np.arange(len(sizes)), sizes)

    @cached_property
    def node_answers(self) -> np.ndarray:
        """Return the class code or value that each node gives as a leaf."""
        return for_each_node(self.decide, self.figures.held["value"])

    @property
    def is_edited(self) -> bool:
        return self.figures.edited is not None and bool(self.figures.edited.any())

    @cached_property
    def is_weighted(self) -> bool:
        return not np.allclose(self.figures.weight, self.figures.n_rows)

    @cached_property
    def knows_class_rows(self) -> bool:
        """Return whether `class_rows` is exact.

        scikit-learn keeps only the classes' weights, so for its trees it can be an estimate.
        """
        return self.figures.sampled is None or Stop.IMPORTED not in self.figures.stop

    @cached_property
    def splits_fractionally(self) -> bool:
        """Return whether a row with a blank can be shared out among several leaves."""
        return bool((self.routes.blank_share % 1).any())

    @cached_property
    def _lists_every_level(self) -> bool:
        routes, n_levels = self.routes, np.array([len(c.levels) for c in self.schema.features])
        listed = np.diff(routes.key_start) == n_levels[routes.feature]
        return bool(listed[routes.by_level].all())

    def may_share_out(self, columns: np.ndarray) -> bool:
        """Return whether any of these rows may be shared among several leaves.

        If not, each reaches one leaf, which is several times as quick to find.
        """
        return self.splits_fractionally and (
            not self._lists_every_level or bool(np.isnan(columns).any())
        )

    def children(self, node: int) -> range:
        return range(self.routes.child_start[node], self.routes.child_start[node + 1])

    def path(self, node: int) -> list[int]:
        """Return the nodes from the root to this one, both included."""
        path = [int(node)]
        while path[-1] > 0:
            path.append(int(self.parent[path[-1]]))
        return path[::-1]

    def find(self, node_id: int) -> int | None:
        """Return the position of the node that users know by this number, if it is still there."""
        found = np.flatnonzero(self.figures.id == node_id)
        return int(found[0]) if len(found) else None

    @property
    def leaf_names(self) -> dict[int, str]:
        if not self.names:
            return {}
        numbers = np.intersect1d(self.figures.id[self.is_leaf], list(self.names))
        return {number: self.names[number] for number in numbers.tolist()}

    def name_of(self, node: int) -> str:
        """Return the name that the user gave to the leaf at this position, or an empty text."""
        return self.names.get(int(self.figures.id[node]), "") if self.is_leaf[node] else ""

    def label_of(self, node: int) -> str:
        """Return what a node is called everywhere: its name, or `Leaf 12`, or `Node 3`."""
        kind = "Leaf" if self.is_leaf[node] else "Node"
        return self.name_of(node) or f"{kind} {self.figures.id[node]}"

    def with_names(self, names: Mapping[int, str]) -> "Tree":
        """Return the same tree with these names, by leaf number, in place of its own."""
        if names == self.names:
            return self
        unnamed = self.unnamed
        if not names:
            return unnamed
        named = copy(unnamed)  # It keeps what the tree has worked out.
        vars(named).update(names=dict(names), _without_names=unnamed)
        return named

    @cached_property
    def _without_names(self) -> "Tree":
        return replace(self, names={})

    @property
    def unnamed(self) -> "Tree":
        return self._without_names if self.names else self

    def split(self, node: int) -> Split:
        """Return the test of a node that is not a leaf."""
        routes, children = self.routes, self.children(node)
        part = slice(routes.key_start[node], routes.key_start[node + 1])
        keys, by_level = routes.keys[part].tolist(), routes.by_level[node]
        return Split(
            feature=int(routes.feature[node]),
            cuts=() if by_level else tuple(keys[:-1]),
            levels=tuple(map(int, keys)) if by_level else None,
            branch_of=tuple(routes.branch_of[part].tolist()),
            blank_shares=tuple(routes.blank_share[children.start : children.stop].tolist()),
        )

    def sum_up(self, values: np.ndarray) -> np.ndarray:
        """Return each node's sum of `values` (one row per node) over the leaves at or below it."""
        totals = np.array(values, dtype=np.float64)
        for layer, below in reversed(list(pairwise(self.layers))):
            parents = layer.start + np.flatnonzero(~self.is_leaf[layer])
            first_children = self.routes.child_start[parents] - below.start
            totals[parents] = np.add.reduceat(totals[below], first_children)
        return totals

    def carry_down(self, values: np.ndarray, combine: np.ufunc) -> np.ndarray:
        """Return, for each node, `values` combined along the path from the root."""
        carried = np.array(values)
        for layer in self.layers[1:]:
            carried[layer] = combine(carried[layer], carried[self.parent[layer]])
        return carried

    @cached_property
    def leaves_below(self) -> np.ndarray:
        return self.sum_up(np.ones(self.n_nodes)).astype(np.int64)

    @cached_property
    def gains(self) -> np.ndarray:
        """Return each split's fall in weight × impurity, as a share of the root's weight."""
        risk = self.figures.weight * self.figures.impurity / self.figures.weight[0]
        below = np.bincount(self.parent[1:], risk[1:], self.n_nodes)
        gains = risk - below
        return np.where(self.is_leaf | (gains <= 1e-12 * risk), 0.0, gains)

    def importances(self) -> np.ndarray:
        splits = ~self.is_leaf
        n_features = len(self.schema.features)
        credit = np.bincount(self.routes.feature[splits], self.gains[splits], n_features)
        return credit / (credit.sum() or 1.0)

    def arrivals(self, columns: np.ndarray) -> Arrivals:
        columns, n_rows = frozen(columns, np.float64), columns.shape[1]
        if self.may_share_out(columns):
            return Arrivals(*route(self.routes, columns))
        rows = np.arange(n_rows, dtype=np.int32)
        return Arrivals(rows, route_whole(self.routes, columns), np.ones(n_rows))

    def answers(self, columns: np.ndarray) -> np.ndarray:
        if self.may_share_out(columns):
            return super().answers(columns)
        return self.node_answers[route_whole(self.routes, frozen(columns, np.float64))]

    def leaf_numbers(self, columns: np.ndarray) -> np.ndarray:
        """Return, for each encoded row, the number of its leaf, or of that with most of it."""
        arrivals = self.arrivals(columns)
        return self.figures.id[
            (arrivals.largest() if self.splits_fractionally else arrivals).leaves
        ]

    def shares_at(self, node: int, columns: np.ndarray) -> np.ndarray:
        """Return how much of each row passes through a node: 0, 1, or a fraction between."""
        below = self.carry_down(np.arange(self.n_nodes) == node, np.logical_or)
        return self.blended(below[:, None], columns)[:, 0]

    def outputs(self, columns: np.ndarray) -> np.ndarray:
        value = self.figures.held["value"]
        if isinstance(value, np.ndarray):
            return self.blended(value, columns)
        if self.may_share_out(columns):
            return self.blended(value.rows(np.arange(self.n_nodes)), columns)
        return value.rows(route_whole(self.routes, frozen(columns, np.float64)))

    def blended(self, values: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Return the `values` of each row's leaf, or of its leaves weighted by its shares."""
        values, columns = frozen(values, np.float64), frozen(columns, np.float64)
        if self.may_share_out(columns):
            return blend(self.routes, columns, values)
        return values[route_whole(self.routes, columns)]

    def collapse(self, marked: np.ndarray) -> "Tree":
        """Return a new tree in which the nodes under this mask are leaves."""
        routes = self.routes
        closed = self.carry_down(marked, np.logical_or)
        kept = np.flatnonzero(np.concatenate([[True], ~closed[self.parent[1:]]]))
        splits = ~closed & ~self.is_leaf
        n_keys = np.diff(routes.key_start)
        kept_keys = np.repeat(splits, n_keys)
        nodes = self.figures.take(kept)
        stop = np.where((closed & ~self.is_leaf)[kept], Stop.PRUNED, nodes.stop)
        pruned = Routes(
            child_start=starts_of((np.diff(routes.child_start) * splits)[kept], first=1),
            feature=np.where(splits, routes.feature, -1)[kept],
            by_level=(routes.by_level & splits)[kept],
            key_start=starts_of((n_keys * splits)[kept]),
            keys=routes.keys[kept_keys],
            branch_of=routes.branch_of[kept_keys],
            blank_share=routes.blank_share[kept],
        )
        nodes = nodes.changed(stop=stop.astype(np.uint8))
        search = self.search if len(kept) == self.n_nodes else None
        return replace(self, routes=pruned, figures=nodes, search=search)


def checked_tree(model: Model) -> Tree:
    if isinstance(checked := checked_model(model), Tree):
        return checked
    raise DataError(f"Only a single tree has a picture, and this is {model!r}. Use to_rules.")


def starts_of(sizes: np.ndarray | list[int], first: int = 0) -> np.ndarray:
    """Return where consecutive parts of these sizes start, and where the last one ends."""
    return first + np.concatenate([[0], np.cumsum(sizes)]).astype(np.int64)


def routes_of(splits: list[Split | None]) -> Routes:
    """Flatten the splits of a tree's nodes, listed breadth first with None for a leaf."""
    tests = [split for split in splits if split]
    return Routes(
        child_start=starts_of([split.n_branches if split else 0 for split in splits], first=1),
        feature=np.array([split.feature if split else -1 for split in splits]),
        by_level=np.array([bool(split and split.levels is not None) for split in splits]),
        key_start=starts_of([len(split.branch_of) if split else 0 for split in splits]),
        keys=np.array([key for split in tests for key in split.keys]),
        branch_of=np.array([branch for split in tests for branch in split.branch_of]),
        blank_share=np.array([1.0, *(share for split in tests for share in split.blank_shares)]),
    )
