"""Look for imbalance, outliers, overfitting and leaks, in the training rows alone."""

from dataclasses import dataclass

import numpy as np

from dtree_core.algorithms.cart import grow_cart
from dtree_core.checks import notes
from dtree_core.data.dataset import Dataset
from dtree_core.data.encoding import rarest_class
from dtree_core.model_selection.experiment import FEWEST_ROWS_TO_SPLIT, Experiment
from dtree_core.model_selection.folds import Fold
from dtree_core.model_selection.scores import Cost, Score, has_rare_class, score_for
from dtree_core.models.model import Model
from dtree_core.models.tree import Stop, Tree
from dtree_core.text.notes import Note
from dtree_core.training.fit import Fit, baseline_score
from dtree_core.work import in_threads

#: Outliers lie this many interquartile ranges outside the quartiles, and must hold this share
#: of the squared error to be worth a word.
FENCE, OUTLIER_SHARE = 3, 0.25
#: Training accuracy leads cross-validation by this much, or training RMSE is this share of it.
OVERFIT_POINTS, OVERFIT_RATIO = 0.10, 0.65
#: Training cost leads by this share of the way from the baseline to no mistakes.
OVERFIT_SHARE = 0.2
#: One column leaves at most this share of the baseline's errors, or of its squared error.
LEAK = 0.02
_LEAK_ROWS = 5000
_VISIBLE_SHARE = 0.001


@dataclass(frozen=True)
class Leak:
    column: str
    #: The column's accuracy or RMSE on held-out rows, on its own.
    score: float


def rare_class(data: Dataset) -> tuple[str, float] | None:
    """Return the rarest class and its share, if the classes are imbalanced."""
    if not has_rare_class(data):
        return None
    totals = data.class_weights()
    rarest = rarest_class(totals)
    return data.schema.class_names[rarest], float(totals[rarest] / totals.sum())


def one_answer(model: Model) -> Note | None:
    """Return a note if all of a tree's leaves give one class, yet differ in probability."""
    if not (isinstance(model, Tree) and model.schema.classes):
        return None
    answer, *others = np.unique(model.node_answers[model.is_leaf])
    probabilities = model.figures.value[model.is_leaf]
    spreads = np.ptp(probabilities, axis=0)
    spreads[answer] = 0
    if others or spreads.max() < _VISIBLE_SHARE:
        return None
    names, rare = model.schema.class_names, model.schema.positive
    if rare is None or spreads[rare] < _VISIBLE_SHARE:
        rare = int(np.argmax(spreads))
    low, high = float(probabilities[:, rare].min()), float(probabilities[:, rare].max())
    return notes.one_answer_but_ranks(answer=names[answer], rare=names[rare], low=low, high=high)


def outliers(data: Dataset) -> tuple[int, float] | None:
    """Return the number of outlying targets and their share of the squared error.

    It is None unless they dominate that error.
    """
    if data.n_classes:
        return None
    low, high = np.quantile(data.y, [0.25, 0.75], weights=data.weights, method="inverted_cdf")
    far = (data.y < low - FENCE * (high - low)) | (data.y > high + FENCE * (high - low))
    squares = data.weights * (data.y - np.average(data.y, weights=data.weights)) ** 2
    share = float(squares[far].sum() / (squares.sum() or 1))
    return (int(far.sum()), share) if high > low and share >= OUTLIER_SHARE else None


def is_wide_gap(train: float, held: float, score: Score, data: Dataset) -> bool:
    if isinstance(score, Cost):  # It can be negative, so a ratio would mean nothing.
        reach = max(baseline_score(data, data, score), held) - score.least(data)
        return held - train > OVERFIT_SHARE * reach + score.rounding
    return (
        train - held >= OVERFIT_POINTS if score.higher_is_better else train < OVERFIT_RATIO * held
    )


def is_capped(fit: Fit) -> bool:
    """Return whether cross-validation was to choose the size, but the limit on leaves did."""
    recipe, tree = fit.recipe, fit.model
    return (
        not recipe.steps
        and recipe.chooses_size
        and isinstance(tree, Tree)
        and tree.n_leaves == recipe.setting("max_leaf_nodes")
        and Stop.MAX_LEAVES in tree.figures.stop
    )


def leaks(experiment: Experiment) -> list[Leak]:
    """Return the columns whose own small tree all but solves the held-out rows.

    One fold finds suspects, which a small fold does by luck, so the others must confirm them.
    """
    data = experiment.train
    if data.n_rows < FEWEST_ROWS_TO_SPLIT:
        return []
    folds = experiment.folds if data.times is None else experiment.folds[-1:]
    suspects = _solving_alone(data, folds[:1])
    if not suspects or len(folds) == 1:
        return suspects
    return _solving_alone(data.only([data.schema.names.index(s.column) for s in suspects]), folds)


def _solving_alone(data: Dataset, folds: list[Fold]) -> list[Leak]:
    score, step = score_for(data.task), max(1, data.n_rows // _LEAK_ROWS)
    pairs = [[data.take(rows[::step], with_order=False) for rows in fold] for fold in folds]
    criterion, leaves = ("gini", 2 * data.n_classes) if data.n_classes else ("squared_error", 32)

    def loss(value: float) -> float:
        return 1 - value if data.n_classes else value**2

    def alone(feature: int) -> Leak:
        scores = []
        for fit, held in pairs:
            tree = grow_cart(fit.only([feature]), criterion, max_leaf_nodes=leaves)
            scores.append(score.of_model(held.only([feature]), tree))
        return Leak(data.schema.names[feature], float(np.mean(scores)))

    bar = LEAK * loss(float(np.mean([baseline_score(fit, held, score) for fit, held in pairs])))
    singly = in_threads(alone, range(data.n_features), worthwhile=data.is_large)
    return [leak for leak in singly if loss(leak.score) < bar]
