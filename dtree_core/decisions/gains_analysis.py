"""Compute a model's segments and gains once, since no budget or cost changes them."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from dtree_core.data.dataset import Dataset
from dtree_core.data.encoding import class_of_interest
from dtree_core.decisions.gains import Gains
from dtree_core.decisions.segments import Segments
from dtree_core.lazy import cached_property
from dtree_core.model_selection.experiment import counted_rows
from dtree_core.training.fit import Fit
from dtree_core.training.fitting import fold_outputs

#: A numeric segment's range leaves out this share of its rows at each end.
TAIL = 0.1


@dataclass(frozen=True, eq=False)
class GainsAnalysis:
    fit: Fit
    #: The rows that the filters keep, with a target or without.
    frame: pd.DataFrame
    lowest_first: bool = False
    #: One list for all the analyses from `with_fit`, so that a new cut-off refits no fold.
    _fold_outputs: list[np.ndarray] = field(default_factory=list, repr=False)

    def with_fit(self, fit: Fit) -> "GainsAnalysis":
        """Return this analysis for the same model under another cut-off or decision.

        That changes no probability, so nothing is worked out again.
        """
        new = replace(self, fit=fit)
        vars(new).update(
            vars(self) | {"fit": fit, "segments": replace(self.segments, model=fit.model)}
        )
        return new

    @property
    def rows(self) -> Dataset:
        """Return the rows that supply the figures: the test rows, or else the training rows."""
        return self.fit.experiment.reporting

    @property
    def rows_name(self) -> str:
        return "test rows" if self.fit.experiment.test else "training rows"

    @cached_property
    def positive(self) -> int | None:
        return class_of_interest(self.fit.experiment.train)

    @property
    def class_name(self) -> str:
        return "" if self.positive is None else self.rows.schema.class_names[self.positive]

    @cached_property
    def segments(self) -> Segments:
        sign = -1 if self.lowest_first and self.positive is None else 1
        return Segments.of(self.fit.model, self.positive, self.fit.experiment.train, sign)

    @cached_property
    def table(self) -> pd.DataFrame:
        """Return each segment's figures.

        For a numeric target, they include the range that holds most of its rows. Where they are
        the test rows' figures, `all_rate` is the rate or mean of the training and test rows
        together: it is steadier, but flattered by the rows that chose the segment.
        """
        table = self.segments.table(self.rows)
        if self.fit.experiment.test:
            train = self.segments.figures(self.fit.experiment.train)
            amounts = np.nansum([train.weight * train.value, table["weight"] * table["rate"]], 0)
            rates = amounts / (train.weight + table["weight"])
            table.insert(1, "all_rate", rates)
        if self.positive is None:
            parts = self.segments.parts(self.rows)
            table["most_low"], table["most_high"] = parts.range(TAIL)
        return table

    @cached_property
    def gains(self) -> Gains:
        return self.segments.gains(self.rows)

    @property
    def has_gains(self) -> bool:
        """Return whether the target adds up to a total, of which some rows hold a share."""
        return bool(self.gains.amount[-1] > 0 and self.rows.y.min() >= 0)

    @cached_property
    def segment_of_rows(self) -> np.ndarray:
        return self.segments.arrivals(self.rows.columns).largest().leaves

    @cached_property
    def gains_by_row(self) -> Gains:
        """Return the gains as a cut-off sees them, with one probability for each row.

        That holds even for a row that is shared among leaves.
        """
        estimates = self.fit.reported.outputs[:, self.positive or 0]
        return Gains.of_rows(estimates, self.rows.weights, self.segments.targets(self.rows))

    @property
    def fold_outputs(self) -> list[np.ndarray]:
        if not self._fold_outputs:
            self._fold_outputs[:] = fold_outputs(self.fit)
        return self._fold_outputs

    def precompute(self) -> "GainsAnalysis":
        """Work out the slow values now, where the caller can show progress, and return self."""
        for name in ("table", "gains", "gains_by_row"):
            getattr(self, name)
        return self

    @cached_property
    def out_of_fold(self) -> Gains:
        experiment = self.fit.experiment
        held = experiment.train.only([]).take(
            np.concatenate([rows for _, rows in experiment.folds])
        )
        estimates = np.concatenate(self.fold_outputs)[:, self.positive or 0]
        return Gains.of_rows(estimates, held.weights, self.segments.targets(held))

    @cached_property
    def estimate_range(self) -> tuple[float, float]:
        """Return the lowest and the highest estimate that the model gives a training row."""
        outputs = self.fit.model.outputs(self.fit.experiment.train.columns)[:, self.positive or 0]
        return float(outputs.min()), float(outputs.max())

    @cached_property
    def has_counts(self) -> bool:
        """Return whether the weights count identical rows. Only then does a budget count weight."""
        problem = self.fit.experiment.problem
        return bool(problem.weight) and problem.has_counts(counted_rows(self.frame, problem)[1])

    @cached_property
    def population(self) -> float:
        """Return how many rows the table stands for. One with no target may lack a usable count."""
        if not self.has_counts:
            return len(self.frame)
        counts = self.frame[self.rows.schema.weight].to_numpy(np.float64, na_value=np.nan)
        return float(counts[np.isfinite(counts) & (counts > 0)].sum())
