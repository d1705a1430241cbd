"""What a black box reaches on an experiment's folds, and how much of that a model reaches."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import stdtrit

from dtree_core.algorithms.distilled.black_box import (
    can_boost,
    fit_black_box,
    most_rows,
    rounds_for,
    sample_of,
)
from dtree_core.model_selection.experiment import Experiment
from dtree_core.model_selection.folds import Fold
from dtree_core.model_selection.scores import AnswerScore, Cost, Score, mean_and_se
from dtree_core.model_selection.wording import in_sentence, score_text
from dtree_core.models.model import Predictions
from dtree_core.models.tree import Tree
from dtree_core.text.notes import Note, Severity, note
from dtree_core.text.phrases import counted
from dtree_core.training.fit import Fit, baseline_fold_scores, beats, has_large_outputs


@dataclass(frozen=True, eq=False)
class Yardstick:
    """The black box's outputs for each fold's held-out rows. The models themselves are not kept."""

    experiment: Experiment
    held_outputs: list[np.ndarray]
    n_trees: int
    #: The size of the sample that it learnt from, if some fold had more rows.
    n_sampled: int | None

    def fold_scores(self, score: Score) -> np.ndarray:
        """Return each fold's score, with the answers that suit that score."""
        targets, scores = self.experiment.train.only([]), []
        for (fit, held), outputs in zip(self.experiment.folds, self.held_outputs, strict=True):
            if not targets.n_classes:
                answers = outputs[:, 0]
            elif isinstance(score, Cost):
                answers = np.argmin(outputs @ score.matrix.T, axis=1)
            elif isinstance(score, AnswerScore) and score.balanced:
                totals = targets.take(fit).class_weights()
                answers = np.argmax(outputs / np.where(totals > 0, totals, np.inf), axis=1)
            else:
                answers = np.argmax(outputs, axis=1)
            scores.append(score.of(targets.take(held), Predictions(outputs, answers)))
        return np.array(scores)


def measure_yardstick(experiment: Experiment) -> Yardstick | None:
    """Return the yardstick, or None for a tiny table, too many classes or nothing to learn from."""
    data = experiment.train
    if experiment.is_tiny or not can_boost(data) or has_large_outputs(data):
        return None
    n_rounds = rounds_for(data)

    def held_out(fold: Fold) -> tuple[np.ndarray, int, bool]:
        random = np.random.default_rng(experiment.problem.seed)
        sample = sample_of(data.take(fold[0], with_order=False).for_growing(), random)
        box = fit_black_box(sample, random, n_rounds)
        is_sampled = sample.n_rows >= most_rows(data)
        return box.outputs(data.columns.take(fold[1], axis=1)), box.n_trees, is_sampled

    # One fold at a time: it runs behind a page, which needs the other cores more.
    folds = [held_out(fold) for fold in experiment.folds]
    if not (n_trees := max((each[1] for each in folds), default=0)):
        return None
    n_sampled = most_rows(data) if any(each[2] for each in folds) else None
    return Yardstick(experiment, [each[0] for each in folds], n_trees, n_sampled)


def yardstick_note(yardstick: Yardstick, fit: Fit, score: Score) -> Note:
    """Return where the model's cross-validated score stands between guessing and the black box."""
    boosted = yardstick.fold_scores(score)
    guessed = baseline_fold_scores(yardstick.experiment, score)
    top, bottom = float(boosted.mean()), float(guessed.mean())
    box: dict[str, Any] = {"n_trees": yardstick.n_trees, "n_sampled": yardstick.n_sampled}
    box |= {"score": score, "boosted": top}
    # A share of a lead that may be chance would be a figure of chance too.
    margin = mean_and_se(boosted - guessed)[1] * stdtrit(max(len(boosted) - 1, 1), 0.975)
    if not beats(top, bottom, score, by=margin):
        return boosting_is_no_yardstick(**box)
    if not (fit.cv and (summary := fit.cv_summary(score))):
        return yardstick_alone(**box)
    box.update(is_tree=isinstance(fit.model, Tree), is_optimistic=fit.cv.optimistic)
    if not beats(top, summary[0], score):
        return reaches_yardstick(**box)
    if not beats(summary[0], bottom, score):
        return no_way_to_yardstick(**box)
    share = float(np.clip((summary[0] - bottom) / (top - bottom), 0.01, 0.99))
    return share_of_yardstick(share=share, **box)


def _box(n_trees: int, n_sampled: int | None, score: Score, boosted: float) -> str:
    sample = f", from a sample of {counted(n_sampled, 'row')}" if n_sampled else ""
    return (
        f"boosted model of {counted(n_trees, 'tree')} (cross-validated "
        f"{in_sentence(score.label)} {score_text(boosted, score)}{sample})"
    )


def _subject(*, is_tree: bool, is_optimistic: bool) -> str:
    start = "By its optimistic score, this" if is_optimistic else "This"
    return f"{start} {'tree' if is_tree else 'model'}"


@note(Severity.INFO)
def share_of_yardstick(
    *, share: float, n_trees: int, n_sampled: int | None, score: Score, boosted: float,
    is_tree: bool, is_optimistic: bool,
) -> str:  # fmt: skip
    return (
        f"{_subject(is_tree=is_tree, is_optimistic=is_optimistic)} gets {share:.0%} of the way "
        f"from guessing to a {_box(n_trees, n_sampled, score, boosted)}."
    )


@note(Severity.INFO)
def reaches_yardstick(
    *, n_trees: int, n_sampled: int | None, score: Score, boosted: float, is_tree: bool,
    is_optimistic: bool,
) -> str:  # fmt: skip
    return (
        f"{_subject(is_tree=is_tree, is_optimistic=is_optimistic)} does at least as well on these "
        f"folds as a {_box(n_trees, n_sampled, score, boosted)}."
    )


@note(Severity.INFO)
def no_way_to_yardstick(
    *, n_trees: int, n_sampled: int | None, score: Score, boosted: float, is_tree: bool,
    is_optimistic: bool,
) -> str:  # fmt: skip
    return (
        f"{_subject(is_tree=is_tree, is_optimistic=is_optimistic)} gets none of the way from "
        f"guessing to a {_box(n_trees, n_sampled, score, boosted)}."
    )


@note(Severity.INFO)
def boosting_is_no_yardstick(
    *, n_trees: int, n_sampled: int | None, score: Score, boosted: float
) -> str:
    return f"A {_box(n_trees, n_sampled, score, boosted)} does not clearly beat guessing."


@note(Severity.INFO)
def yardstick_alone(*, n_trees: int, n_sampled: int | None, score: Score, boosted: float) -> str:
    return (
        f"A {_box(n_trees, n_sampled, score, boosted)} beats guessing, but this model has no "
        "cross-validated score to set beside it."
    )
