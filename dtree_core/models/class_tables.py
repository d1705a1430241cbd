"""Figures by node and class, for trees with so many of both that full arrays would fill memory.

Most nodes of a large tree hold few of the classes, so their totals are kept sparse. `Nodes` gives
the full array to whoever asks for it by name; growing, pruning and choosing a size never do.

Reading such a field of `Nodes`, or `replace`, fills it out. `held`, `changed` and `take` do not.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from dtree_core.lazy import cached_property
from dtree_core.models.impurity import class_shares

#: The cells that are worked on at a time. A table of no more, or of few classes, is a plain array.
BLOCK_CELLS, FEW_CLASSES = 2**19, 8


@dataclass(frozen=True, eq=False)
class SparseTable:
    #: (n_nodes, n_classes), in SciPy's compressed rows.
    totals: Any
    #: With it, the table reads as each class's share of the totals plus this.
    prior: np.ndarray | None = None

    @property
    def shape(self) -> tuple[int, int]:
        return self.totals.shape

    def __getitem__(self, nodes: slice | np.ndarray) -> np.ndarray:
        totals = self.totals[nodes].toarray()
        return totals if self.prior is None else class_shares(totals + self.prior)

    @cached_property
    def full(self) -> np.ndarray:
        return self.rows(np.arange(self.shape[0]))

    def rows(self, nodes: np.ndarray) -> np.ndarray:
        """Return these nodes' rows as a plain array, which is not kept."""
        rows = np.empty((len(nodes), self.shape[1]))
        for block in _blocks(*rows.shape):
            rows[block] = self[nodes[block]]
        return rows


Table = np.ndarray | SparseTable


class TableField:
    """A dataclass field that takes a `Table`, and reads as an array."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __set__(self, instance: object, table: Table) -> None:
        vars(instance)[self.name] = table

    def __get__(self, instance: object, owner: type) -> np.ndarray:
        if instance is None:
            raise AttributeError(self.name)  # To a dataclass: the field has no default.
        table = vars(instance)[self.name]
        return table.full if isinstance(table, SparseTable) else table


def table_of(columns: Callable[[slice], np.ndarray], n_nodes: int, n_classes: int) -> Table:
    """Return the table made by a function that gives every node's totals for a range of classes."""
    if _is_small(n_nodes, n_classes):
        return columns(slice(0, n_classes))
    from scipy import sparse  # Slow to load.

    parts = [sparse.csr_array(columns(block)) for block in _blocks(n_classes, n_nodes)]
    return SparseTable(sparse.hstack(parts, format="csr"))


def shares_of(totals: Table, prior: np.ndarray) -> Table:
    if isinstance(totals, SparseTable):
        return replace(totals, prior=prior)
    return class_shares(totals + prior)


def for_each_node(figure: Callable[[np.ndarray], np.ndarray], table: Table) -> np.ndarray:
    """Return one number for each node, worked out in blocks.

    `figure` turns some nodes' rows of the table into one number each.
    """
    return np.concatenate([figure(table[block]) for block in _blocks(*table.shape)])


def at_nodes(table: Table, nodes: np.ndarray) -> Table:
    if not isinstance(table, SparseTable):
        return table[nodes]
    taken = replace(table, totals=table.totals[nodes])
    return taken[:] if _is_small(*taken.shape) else taken


def _is_small(n_nodes: int, n_classes: int) -> bool:
    return n_classes <= FEW_CLASSES or n_nodes * n_classes <= BLOCK_CELLS


def _blocks(length: int, width: int) -> list[slice]:
    step = max(BLOCK_CELLS // width, 1)
    return [slice(start, min(start + step, length)) for start in range(0, length, step)]
