"""Rank a model's segments: its leaves or, if it has none, bands of its estimate."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from dtree_core.data.dataset import Dataset
from dtree_core.data.encoding import check_target, checked_weights, encode_values
from dtree_core.data.inputs import as_target
from dtree_core.decisions.gains import Gains, short_number_between
from dtree_core.errors import DataError
from dtree_core.inspection.intervals import Estimates, Parts
from dtree_core.inspection.leaves import leaf_rule_texts
from dtree_core.lazy import cached_property
from dtree_core.models.decision import cutoff_text, measure_name, positive_code
from dtree_core.models.model import TIE, Model, checked_model, encoded_for
from dtree_core.models.tree import Arrivals, Tree
from dtree_core.schema import Column, Kind

N_BANDS = 10


@dataclass(frozen=True, eq=False)
class Segments:
    """A model's leaves or bands, each known by its rank from 0.

    No row's target has a say in the rank.
    """

    model: Model
    #: The code of the class of interest, or None for a number.
    positive: int | None
    #: 1 if the highest estimates come first, and -1 if the lowest do.
    sign: int = 1
    #: For a model without leaves: the estimates at which one band ends and the next begins.
    borders: tuple[float, ...] = ()

    @classmethod
    def of(cls, model: Model, positive: int | None, rows: Dataset, sign: int = 1) -> "Segments":
        """Return a model's segments. Bands hold about equal shares of these rows."""
        plain = cls(model, positive, sign)
        if isinstance(model, Tree):
            return plain
        rows = rows.without_zero_weights()
        gains = Gains.of_rows(
            plain.estimates(rows.columns), rows.weights, np.zeros(rows.n_rows), sign
        )
        stops = gains.stops
        wanted = np.arange(1, N_BANDS) / N_BANDS
        ends = np.unique(stops[np.abs(gains.share[stops] - wanted[:, None]).argmin(axis=1)])
        pairs = (sorted(gains.estimates[n - 1 : n + 1]) for n in ends if 0 < n < stops[-1])
        borders = (short_number_between(low + 2 * TIE, high) for low, high in pairs)
        return cls(model, positive, sign, tuple(borders))

    @cached_property
    def leaves(self) -> np.ndarray:
        """Return the positions of a tree's leaves, best first.

        Among equal estimates the larger leaf comes first.
        """
        if not isinstance(tree := self.model, Tree):
            return np.empty(0, dtype=np.int64)
        leaves = np.flatnonzero(tree.is_leaf)
        merit = self.sign * tree.figures.value[leaves, self.positive or 0]
        return leaves[np.lexsort((-tree.figures.weight[leaves], -merit))]

    def __len__(self) -> int:
        return len(self.leaves) or len(self.borders) + 1

    def estimates(self, columns: np.ndarray) -> np.ndarray:
        """Return each row's probability of the class of interest, or its predicted value."""
        return self.model.outputs(columns)[:, self.positive or 0]

    def targets(self, data: Dataset) -> np.ndarray:
        return data.y if self.positive is None else (data.y == self.positive).astype(np.float64)

    def arrivals(self, columns: np.ndarray) -> Arrivals:
        """Return each row's arrivals, with segments in place of leaves."""
        if isinstance(self.model, Tree):
            rank = np.zeros(self.model.n_nodes, dtype=np.int64)
            rank[self.leaves] = np.arange(len(self))
            rows, leaves, shares = self.model.arrivals(columns)
            return Arrivals(rows, rank[leaves], shares)
        estimates = self.estimates(columns)
        n_reached = np.searchsorted(np.sort(self.borders), estimates + TIE, side="right")
        bands = n_reached if self.sign < 0 else len(self.borders) - n_reached
        return Arrivals(np.arange(len(bands)), bands, np.ones(len(bands)))

    @cached_property
    def labels(self) -> list[str]:
        """Return what each segment is called: its leaf's name or number, or its band's number."""
        if isinstance(self.model, Tree):
            return list(map(self.model.label_of, self.leaves.tolist()))
        return [f"Band {rank}" for rank in range(1, len(self) + 1)]

    def rules(self, most: int | None = None, *, brief: bool = False) -> list[str]:
        """Return the rules of the first `most` segments, as text."""
        if isinstance(self.model, Tree):
            leaves = self.leaves[:most]
            texts = leaf_rule_texts(
                self.model, leaves if len(leaves) < len(self) else None, brief=brief
            )
            return [texts[leaf] for leaf in leaves.tolist()]
        text = cutoff_text if self.positive is not None else "{:,.12g}".format
        ends, name = [text(each) for each in sorted(self.borders)], self.estimate_name
        lows, highs = [""] + [f"{end} ≤ " for end in ends], [f" < {end}" for end in ends] + [""]
        rules = [f"{low}{name}{high}" for low, high in zip(lows, highs, strict=True)]
        return (rules[:: -self.sign] if ends else ["every row"])[:most]

    @property
    def estimate_name(self) -> str:
        schema = self.model.schema
        if self.positive is None:
            return f"predicted {schema.answer_name}"
        name = schema.class_names[self.positive]
        return f"{measure_name(self.model)} {'for' if self.model.votes else 'of'} {name}"

    def parts(self, data: Dataset) -> Parts:
        return Parts(data, self.arrivals(data.columns), len(self))

    def figures(self, data: Dataset) -> Estimates:
        parts = self.parts(data)
        return (
            parts.means()
            if self.positive is None
            else parts.rates(np.full(len(self), self.positive))
        )

    def gains(self, data: Dataset) -> Gains:
        """Return these rows' gains, with a step for each leaf.

        Within a band, the model's estimates still set an order.
        """
        if not isinstance(self.model, Tree):
            return Gains.of_rows(
                self.estimates(data.columns), data.weights, self.targets(data), self.sign
            )
        figures = self.figures(data)
        estimates = self.model.figures.value[self.leaves, self.positive or 0]
        return Gains.of_steps(
            estimates, figures.weight, np.nan_to_num(figures.weight * figures.value)
        )

    def table(self, data: Dataset) -> pd.DataFrame:
        """Return each segment's figures on these rows.

        The rules are left out, since a large tree is slow to write them.
        """
        figures = self.figures(data)
        gains = Gains.of_steps(
            figures.value, figures.weight, np.nan_to_num(figures.weight * figures.value)
        )
        tree = self.model if isinstance(self.model, Tree) else None
        # A ratio means nothing where the target can be negative.
        has_ratio = gains.overall > 0 and data.y.min() >= 0
        compared = {"lift": figures.value / (gains.overall if has_ratio else np.nan)}
        if self.positive is None:
            compared["difference"] = figures.value - gains.overall
        return pd.DataFrame(
            {
                "node": tree.figures.id[self.leaves] if tree else np.arange(1, len(self) + 1),
                "rows": figures.n_rows,
                "weight": figures.weight,
                "rate": figures.value,
                "low": figures.low,
                "high": figures.high,
                **compared,
                "cumulative_rows": gains.share[1:],
                "cumulative_gain": gains.gain[1:] if has_ratio else np.nan,
            }
        )


class LargestLeaves(Segments):
    """A tree's leaves, largest first, each with the rate of its own answer."""

    @cached_property
    def leaves(self) -> np.ndarray:
        tree = self.model
        assert isinstance(tree, Tree)
        leaves = np.flatnonzero(tree.is_leaf)
        return leaves[np.argsort(-tree.figures.real_size[leaves], kind="stable")]

    @property
    def answers(self) -> np.ndarray:
        assert isinstance(self.model, Tree)
        return self.model.node_answers[self.leaves].astype(np.intp)

    def figures(self, data: Dataset) -> Estimates:
        return self.parts(data).rates(self.answers)


def segments(
    model: Any, X: Any, y: Any, positive: Any = None, sample_weight: Any = None
) -> pd.DataFrame:
    """Return a table with a row for each leaf, best first.

    The model sets the order, and X and y give the figures.

    Parameters
    ----------
    model : Model or fitted estimator
        One without leaves gives up to ten bands of its estimate, numbered from 1.
    X : table or array of shape (n_rows, n_features)
        Rows that the model has not seen.
    y : array-like of shape (n_rows,)
        Their target.
    positive : class or None, default=None
        The class of interest. None takes the rarest in training.
    sample_weight : array-like of shape (n_rows,) or None, default=None
        It adds the column `weight`, and every figure but `rows` is then weighted.

    Returns
    -------
    DataFrame
        `node`, `rule`, `rows`, `rate` (for a number, the mean) with its 95% interval from `low` to
        `high`, `lift`, and the shares of all rows and of all the target that the segments so far
        hold: `cumulative_rows` and `cumulative_gain`. A number also has its `difference` from the
        mean of all rows. If any target is negative, `lift` and `cumulative_gain` are NaN. A tree
        with named leaves also has `segment`.
    """
    checked = checked_model(model)
    schema, columns, target = checked.schema, encoded_for(checked, X), as_target(y)
    check_target(target, columns.shape[1])
    if positive is not None and not schema.classes:
        raise DataError("This model predicts a number, so it has no class of interest.")
    kind = Kind.NOMINAL if schema.classes else Kind.NUMERIC
    values = encode_values(target, Column(schema.target, kind, tuple(schema.class_names)))
    if (unknown := ~np.isfinite(values)).any():
        raise DataError(f"y holds {target[unknown].iloc[0]!r}, which the model cannot answer.")
    data = Dataset(schema, columns, values, checked_weights(sample_weight, len(target)))
    found = Segments.of(checked, positive_code(checked, positive) if schema.classes else None, data)
    table = found.table(data)
    table.insert(1, "rule", found.rules())
    if checked.leaf_names:
        table.insert(1, "segment", found.labels)
    return table.drop(columns="weight") if sample_weight is None else table
