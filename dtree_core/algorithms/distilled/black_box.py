"""The black box: scikit-learn's histogram gradient boosting, made hard to fool.

It is the yardstick beside a tree's score, and the distilled tree's teacher.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from importlib import import_module
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from dtree_core.algorithms.distilled.bins import BLANK_BIN, N_BINS, Bins, bins_of
from dtree_core.data.dataset import Dataset
from dtree_core.work import checkpoint

#: Boosting grows a tree for each class in each round, so more classes would take minutes.
MOST_CLASSES = 30
#: A larger table is sampled, though never to fewer rows than `_FEWEST_ROWS`.
MOST_ROWS, _MOST_CELLS, _FEWEST_ROWS = 15_000, 600_000, 2000
_ROUNDS, _FEWEST_ROUNDS, _RATE = 150, 25, 0.05
#: A nominal column with more bins is replaced by its levels' shrunken means.
_FEW_LEVELS = 10
_N_ENCODING_FOLDS, _MOST_ENCODED_CLASSES = 5, 5
#: Trees × rows that are predicted between two checkpoints.
_STAGE = 1_000_000


@dataclass(frozen=True, eq=False)
class BlackBox:
    bins: Bins
    #: The booster's inputs: a column of the table, and the number that each of its bins becomes.
    inputs: list[tuple[int, np.ndarray]]
    #: None where there was nothing to learn from, and `centre` is every row's output.
    booster: Any
    #: The classes' shares, or the target's mean.
    centre: np.ndarray
    #: The target's standard deviation, or None for classes.
    scale: float | None

    @property
    def n_trees(self) -> int:
        return self.booster.n_iter_ * self.booster.n_trees_per_iteration_ if self.booster else 0

    def outputs(self, columns: np.ndarray) -> np.ndarray:
        """Return (n_rows, n_classes) probabilities, or (n_rows, 1) values."""
        return self.outputs_of_codes(self.bins.codes(columns))

    def outputs_of_codes(self, codes: np.ndarray) -> np.ndarray:
        outputs = np.tile(self.centre, (codes.shape[1], 1))
        step = max(_STAGE // max(self.n_trees, 1), 1)
        for start in range(0, len(outputs) if self.booster else 0, step):
            checkpoint()
            rows = slice(start, start + step)
            X = np.column_stack([numbers[codes[feature, rows]] for feature, numbers in self.inputs])
            with _one_thread():
                if self.scale is None:
                    outputs[rows, self.booster.classes_] = self.booster.predict_proba(X)
                elif self.booster.loss == "poisson":
                    outputs[rows, 0] *= self.booster.predict(X)
                else:
                    outputs[rows, 0] += self.scale * self.booster.predict(X)
        return outputs


def can_boost(data: Dataset) -> bool:
    return data.n_classes <= MOST_CLASSES


def most_rows(data: Dataset) -> int:
    """Return the size of the sample that stands for a larger table."""
    return int(np.clip(_MOST_CELLS // max(data.n_features, 1), _FEWEST_ROWS, MOST_ROWS))


def sample_of(data: Dataset, random: np.random.Generator) -> Dataset:
    """Return at most about `most_rows` rows that stand for these, with weights that average 1.

    Whole-number weights count as repeated rows. Common classes are thinned first, and weigh more
    to make up for it, so a rare class keeps its rows.
    """
    data = data.without_zero_weights()
    are_counts = np.array_equal(data.weights, data.weights.round())
    if are_counts and data.n_rows < data.weights.sum() <= most_rows(data):
        # Written out first, they draw the same random numbers as the repeated rows would.
        rows = np.repeat(np.arange(data.n_rows), data.weights.astype(np.intp))
        data = _taken(data, rows, np.ones(len(rows)))
    counts = data.weights if are_counts else np.ones(data.n_rows)
    strata = data.y if data.n_classes else np.zeros(data.n_rows, dtype=np.int32)
    sizes = np.bincount(strata, counts)[strata]
    kept = np.minimum(1, _most_of_a_class(np.bincount(strata, counts), most_rows(data)) / sizes)
    shuffled = random.permutation(data.n_rows)
    shuffled = shuffled[np.argsort(strata[shuffled], kind="stable")]
    copies = np.diff(np.floor(np.cumsum((counts * kept)[shuffled]) + 0.5), prepend=0)
    rows = np.sort(np.repeat(shuffled, copies.astype(np.intp)))
    return _taken(data, rows, (data.weights / counts / kept)[rows])


def _taken(data: Dataset, rows: np.ndarray, weights: np.ndarray) -> Dataset:
    sample = data.take(rows, with_order=False)
    # The copies of a row stay together, as a group's rows do.
    groups = rows if sample.groups is None else sample.groups
    return replace(sample, weights=weights / weights.mean(), groups=groups)


def _most_of_a_class(sizes: np.ndarray, room: int) -> float:
    """Return the limit on each class's rows at which all of them together fill the room."""
    ascending = np.sort(sizes)
    limits = (room - (np.cumsum(ascending) - ascending)) / np.arange(len(sizes), 0, -1)
    return float(limits.max())


def rounds_for(data: Dataset) -> int:
    """Return the number of rounds. Many classes and few rows both take fewer and longer steps."""
    trees_a_round = data.n_classes if data.n_classes > 2 else 1
    n_rounds = min(3 * _ROUNDS // trees_a_round, _ROUNDS if data.n_cases >= 300 else 0)
    return max(n_rounds, _FEWEST_ROUNDS)


def fit_black_box(sample: Dataset, random: np.random.Generator, n_rounds: int) -> BlackBox:
    """Return the black box of rows that `sample_of` gave."""
    bins = bins_of(sample)
    if sample.n_classes:
        y, scale = sample.y, None
        centre = sample.class_weights() / sample.weights.sum()
        commonest = np.argsort(-centre, kind="stable")[: sample.n_classes - 1]
        targets = [(y == k) * 1.0 for k in commonest[:_MOST_ENCODED_CLASSES]]
    else:
        centre, scale = np.average(sample.y[:, None], 0, sample.weights), sample.deviation() or 1.0
        y = (sample.y - centre) / scale
        targets = [y]
    units = np.unique(np.asarray(sample.groups), return_inverse=True)[1]
    folds = random.permutation(sample.n_rows)[units] % _N_ENCODING_FOLDS
    inputs, columns, is_category = [], [], []
    for feature, codes in enumerate(bins.codes(sample.columns)):
        n_bins = np.count_nonzero(np.bincount(codes))
        if bins.nominal[feature] and n_bins > _FEW_LEVELS:
            for target in targets:
                if (means := _level_means(codes, target, sample.weights)).any():
                    inputs.append((feature, means))
                    columns.append(_out_of_fold_means(codes, target, sample.weights, folds))
                    is_category.append(False)
        elif n_bins > 1:
            numbers = np.append(np.arange(BLANK_BIN), np.nan)
            inputs.append((feature, numbers))
            columns.append(numbers[codes])
            is_category.append(bool(bins.nominal[feature] and n_bins > 2))
    if not inputs or np.ptp(y) == 0:
        return BlackBox(bins, [], None, centre, scale)
    if sample.schema.exposure:  # Rates are learnt as multiples of the overall one.
        y = sample.y / centre
    booster = _boosted(np.column_stack(columns), y, sample, is_category, random, n_rounds)
    return BlackBox(bins, inputs, booster, centre, scale)


def _level_means(codes: np.ndarray, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return each bin's mean less the overall mean, shrunk by how much of it may be chance.

    All are 0 unless the bins differ by two standard errors more than chance would make them.
    """
    totals = np.bincount(codes, weights, N_BINS)
    seen = totals > 0
    means = np.zeros(N_BINS)
    if (freedom := seen.sum() - 1) < 1:
        return means
    centred = y - np.average(y, weights=weights)
    means[seen] = np.bincount(codes, weights * centred, N_BINS)[seen] / totals[seen]
    # The variance that each bin's mean would have by chance.
    noise = np.bincount(codes, weights**2, N_BINS)[seen] / totals[seen] ** 2
    noise *= np.average(centred**2, weights=weights)
    excess = np.sum(means[seen] ** 2 / noise) - freedom if noise.all() else 0
    if excess <= 2 * np.sqrt(2 * freedom):
        return np.zeros(N_BINS)
    between = excess / np.sum(1 / noise)
    means[seen] *= between / (between + noise)
    return means


def _out_of_fold_means(
    codes: np.ndarray, y: np.ndarray, weights: np.ndarray, folds: np.ndarray
) -> np.ndarray:
    """Return `_level_means` for each row from the other folds, so that none sees its own target."""
    encoded = np.zeros(len(codes))
    for fold in np.unique(folds):
        held = folds == fold
        encoded[held] = _level_means(codes[~held], y[~held], weights[~held])[codes[held]]
    return encoded


def _boosted(
    X: np.ndarray,
    y: np.ndarray,
    sample: Dataset,
    is_category: list[bool],
    random: np.random.Generator,
    n_rounds: int,
) -> Any:
    """Return the fitted booster. The work can be paused or cancelled after each round."""
    ensemble = import_module("sklearn.ensemble")  # Slow to load.
    n_classes = np.count_nonzero(sample.class_weights()) if sample.n_classes else 0
    # scikit-learn warns if there are under two rows a class, and a filter would reach every thread.
    # Each row twice, at half its weight, gives the same booster.
    copies = 2 if 2 * n_classes > len(y) else 1
    kind = "Classifier" if n_classes else "Regressor"
    booster = getattr(ensemble, f"HistGradientBoosting{kind}")(
        learning_rate=_RATE * _ROUNDS / n_rounds,
        max_depth=4,
        l2_regularization=5.0,
        max_features=0.3,
        min_samples_leaf=copies * int(np.clip(len(y) // 20, 1, 20)),
        categorical_features=is_category if any(is_category) else None,
        max_iter=n_rounds,
        # A scorer is the one call that scikit-learn makes after each round. It never stops early.
        early_stopping=True,
        scoring=_score_as_checkpoint,
        validation_fraction=None,
        n_iter_no_change=n_rounds + 1,
        random_state=int(random.integers(2**32)),
    )
    if sample.schema.exposure:  # Squared error could give rates of 0 or less.
        booster.set_params(loss="poisson")
    X, y, weights = (each.repeat(copies, axis=0) for each in (X, y, sample.weights / copies))
    with _one_thread():
        return booster.fit(X, y, weights if np.ptp(weights) or copies > 1 else None)


def _score_as_checkpoint(*_: Any, **__: Any) -> float:
    checkpoint()
    return 0.0


@cache
def _openmp() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="openmp")


@contextmanager
def _one_thread() -> Iterator[None]:
    """Keep OpenMP to the calling thread, since folds already run side by side.

    Unlike BLAS's limit, this one is each thread's own.
    """
    with _openmp().limit(limits=1):
        yield
