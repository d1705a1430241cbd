"""Measure a model's gap to the baseline on held-out rows, with its margin of error."""

from collections.abc import Callable
from dataclasses import replace
from enum import Enum, auto
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, stdtrit

from dtree_core.data.dataset import Dataset
from dtree_core.model_selection.experiment import Experiment
from dtree_core.model_selection.folds import make_folds
from dtree_core.model_selection.scores import RocAuc, Score, mean_and_se
from dtree_core.models.model import Predictions
from dtree_core.training.fit import Fit, baseline_fold_scores, baseline_predictions, beats

#: The jackknife leaves out each of this many parts of the test rows.
_N_PARTS = 20


class HeldOut(Enum):
    FOLDS = auto()
    #: They also chose the model's size.
    CHOOSING_FOLDS = auto()
    TEST = auto()


class GapToBaseline(NamedTuple):
    rows: HeldOut
    value: float
    baseline: float
    #: Half the width of the 95% interval of the difference.
    noise: float
    n_rows: int

    def exists(self, score: Score) -> bool:
        return beats(self.value, self.baseline, score)

    def is_clear(self, score: Score) -> bool:
        return beats(self.value, self.baseline, score, by=self.noise)

    def as_best_of(self, n_models: int) -> "GapToBaseline":
        """Return the gap with its noise widened, as chance had so many tries (Bonferroni)."""
        return self._replace(noise=self.noise * float(ndtri(0.025 / n_models) / ndtri(0.025)))


def gaps_to_baseline(fit: Fit, score: Score) -> list[GapToBaseline]:
    """Return the gap to the baseline in cross-validation and on the test rows.

    Folds that chose the model's size are used only if there are no test rows.
    """
    experiment, gaps = fit.experiment, []
    summary = fit.cv_summary(score)
    if fit.cv and summary and not (fit.cv.optimistic and experiment.test):
        baseline = baseline_fold_scores(experiment, score)
        noise = margin_of_error(np.array(fit.cv.fold_scores[score.key]) - baseline, 0.975)
        noise = max(noise, _least_noise(experiment.train, score))
        rows = HeldOut.CHOOSING_FOLDS if fit.cv.optimistic else HeldOut.FOLDS
        n_rows = sum(len(held) for _, held in experiment.folds)
        gaps.append(GapToBaseline(rows, summary[0], float(baseline.mean()), noise, n_rows))
    if experiment.test and score.applies_to(experiment.test):
        gaps.append(gap_on_test_rows(experiment, fit.reported, score))
    return gaps


def _least_noise(data: Dataset, score: Score) -> float:
    """Return how far luck moves the ROC AUC of two classes (Mann and Whitney), or else 0.

    A handful of rare rows can agree by luck, and then their own spread understates it.
    """
    if not (isinstance(score, RocAuc) and data.n_classes == 2 and score.applies_to(data)):
        return 0.0
    sizes = data.class_weights() / data.row_weight
    return float(ndtri(0.975) * np.sqrt((sizes.sum() + 1) / (12 * sizes.prod())))


def pooled_gap(gaps: list[GapToBaseline]) -> GapToBaseline:
    """Average the gaps, weighted by their rows.

    To take the clearest would give chance two tries.
    """
    _, values, baselines, noises, sizes = zip(*gaps, strict=True)
    shares = np.array(sizes) / sum(sizes)
    figures = shares @ values, shares @ baselines, np.linalg.norm(shares * noises)
    value, baseline, noise = map(float, figures)
    return GapToBaseline(gaps[0].rows, value, baseline, noise, sum(sizes))


def margin_of_error(by_fold: np.ndarray, confidence: float) -> float:
    """Return how far the folds' mean may lie to one side of the truth, by Student's t."""
    if len(by_fold) < 2:
        return np.inf
    return float(stdtrit(len(by_fold) - 1, confidence) * mean_and_se(by_fold)[1])


def jackknife_margin(data: Dataset, figure_of: Callable[[np.ndarray], float]) -> float:
    """Return half the 95% interval of a figure, which is given the positions of some rows.

    A jackknife serves any score, and any groups.
    """
    parts = make_folds(replace(data, times=None), _N_PARTS)
    pseudo_values = np.array([figure_of(rest) for rest, _ in parts]) * (len(parts) - 1)
    return margin_of_error(pseudo_values, 0.975)


def gap_on_test_rows(experiment: Experiment, own: Predictions, score: Score) -> GapToBaseline:
    """Return the gap to the baseline on the reporting rows."""
    test = experiment.reporting.only([])
    plain = baseline_predictions(experiment.train, test.n_rows, score)

    def difference(rows: np.ndarray) -> float:
        part = test.take(rows)
        return score.of(part, own.take(rows)) - score.of(part, plain.take(rows))

    noise = max(jackknife_margin(test, difference), _least_noise(test, score))
    return GapToBaseline(
        HeldOut.TEST, score.of(test, own), score.of(test, plain), noise, test.n_rows
    )
