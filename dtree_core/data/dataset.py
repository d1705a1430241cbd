"""A table encoded for the algorithms."""

from dataclasses import dataclass, field, replace

import numpy as np

from dtree_core.compiled import frozen
from dtree_core.data.ordering import THREADED_CELLS, filter_order, sort_columns
from dtree_core.schema import Schema, Task


@dataclass(frozen=True, eq=False)
class Dataset:
    schema: Schema
    #: (n_features, n_rows) float64. Categories are codes, and a blank is NaN.
    columns: np.ndarray
    #: (n_rows,) int32 positions in `schema.classes`, or float64 values.
    y: np.ndarray
    #: (n_rows,) float64, none negative.
    weights: np.ndarray
    #: (n_rows,) codes. Rows of one group are never parted between fitting and scoring.
    groups: np.ndarray | None = None
    #: (n_rows,) ranks. A row is scored only by a model of earlier rows.
    times: np.ndarray | None = None
    #: Holds the sorted columns once `keep_order` has been called.
    _order: list[np.ndarray] = field(default_factory=list, repr=False)
    #: How much weight stands for one row, when a model is grown.
    row_weight: float = 1.0
    #: The weight column's own values, once `weights` have been changed.
    _given: np.ndarray | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        y_type = np.int32 if self.task is Task.CLASSIFICATION else np.float64
        for name, dtype in (("columns", np.float64), ("y", y_type), ("weights", np.float64)):
            object.__setattr__(self, name, frozen(getattr(self, name), dtype))

    @property
    def task(self) -> Task:
        return self.schema.task

    @property
    def n_rows(self) -> int:
        return len(self.y)

    @property
    def n_features(self) -> int:
        return len(self.columns)

    @property
    def n_classes(self) -> int:
        return len(self.schema.classes)

    @property
    def is_large(self) -> bool:
        """Enough so for threads to pay."""
        return self.columns.size >= THREADED_CELLS

    def order(self) -> np.ndarray:
        """Each column's rows in order (see `ordering`), in a new array that a kernel may change."""
        return self._order[0].copy() if self._order else sort_columns(self.columns)

    def keep_order(self) -> "Dataset":
        """Sort now, once, for every later fit on these rows or on a subset of them."""
        if not self._order:
            self._order[:] = [frozen(sort_columns(self.columns), np.uint32)]
        return self

    def take(self, rows: np.ndarray, *, with_order: bool = True) -> "Dataset":
        """The rows at these positions, or under this mask. Ascending rows inherit a kept order."""
        rows = np.flatnonzero(rows) if rows.dtype == bool else rows
        inherits = with_order and bool(self._order) and bool(np.all(rows[1:] > rows[:-1]))
        order = [frozen(filter_order(self._order[0], rows), np.uint32)] if inherits else []
        columns = self.columns.take(rows, axis=1)
        groups, times = (role if role is None else role[rows] for role in (self.groups, self.times))
        given = None if self._given is None else self._given[rows]
        y, weights = self.y[rows], self.weights[rows]
        return Dataset(
            self.schema, columns, y, weights, groups, times, order, self.row_weight, given
        )

    def without_zero_weights(self) -> "Dataset":
        """Without the rows of weight 0, which count as absent."""
        return self if self.weights.all() else self.take(self.weights > 0)

    def only(self, features: list[int]) -> "Dataset":
        """These columns alone, renumbered."""
        schema = replace(self.schema, features=tuple(self.schema.features[f] for f in features))
        order = [frozen(kept[features], np.uint32) for kept in self._order]
        return replace(self, schema=schema, columns=self.columns[features], _order=order)

    def reweighted(self, weights: np.ndarray) -> "Dataset":
        return replace(self, weights=weights, _given=self.sampling_weights)

    @property
    def sampling_weights(self) -> np.ndarray | None:
        """The weight column, if there is one, whatever has since been made of `weights`."""
        if self.schema.weight is None:
            return None
        return self.weights if self._given is None else self._given

    @property
    def n_cases(self) -> int:
        """How many rows these stand for: with a weight column of counts, their total."""
        if self.schema.weight is None:
            return self.n_rows
        return max(round(self.weights.sum() / self.row_weight), 1)

    def for_growing(self) -> "Dataset":
        """With weights that a test or a limit may take for numbers of rows."""
        if self.row_weight == 1:
            return self
        return replace(self.reweighted(self.weights / self.row_weight), row_weight=1.0)

    def deviation(self) -> float:
        """The standard deviation of a numeric target."""
        return float(np.sqrt(np.cov(self.y, aweights=self.weights, bias=True)))

    def class_weights(self) -> np.ndarray:
        return np.bincount(self.y, self.weights, self.n_classes)
