"""Describe how a model was validated and what it scored, for the methods paragraph."""

from collections.abc import Iterator

from dtree_core.model_selection.scores import Score
from dtree_core.model_selection.wording import gap_text, in_sentence, score_text
from dtree_core.text.phrases import counted, joined
from dtree_core.training.fit import (
    CrossValidation,
    Fit,
    baseline_fold_scores,
    baseline_score,
    n_single_class_folds,
)
from dtree_core.training.fitting import folds_chose_size


def validation_sentences(fit: Fit) -> Iterator[str]:
    experiment, scores = fit.experiment, fit.recipe.scores_on(fit.experiment.train)
    validated: list[str] = []
    if fit.cv is None:
        yield "The model was not cross-validated, since edits by hand cannot be repeated on folds."
    elif not experiment.folds:
        yield "There were too few rows for cross-validation."
    else:
        yield _design(fit)
        validated = [said for score in scores if (said := _validated(fit, score))]
        yield from _cross_validated(fit, fit.cv, validated)
    rows = experiment.reporting
    reported = [
        f"{_scored(score, score.of(rows, fit.reported))} "
        f"(baseline {score_text(baseline_score(experiment.train, rows, score), score)})"
        for score in scores
        if score.applies_to(rows)
    ]
    if experiment.test:
        yield f"On the test rows, the scores were {joined(reported, 'and')}."
    else:
        yield "No rows were set aside for testing."
        if not validated:
            yield f"On its own training rows, the model's scores were {joined(reported, 'and')}."
    yield "The baseline makes the same prediction for every row."


def _design(fit: Fit) -> str:
    train, folds = fit.experiment.train, counted(len(fit.experiment.folds), "fold")
    if train.times is not None:
        return f"Cross-validation on the training rows had {folds}, scored forward in time."
    kind = "stratified by class" if train.n_classes and train.groups is None else "drawn at random"
    return (
        f"Cross-validation on the training rows had {folds}, {kind}, seed "
        f"{fit.experiment.problem.seed}."
    )


def _validated(fit: Fit, score: Score) -> str:
    """Return the cross-validated score in words, or nothing where the folds' mean would mislead."""
    experiment = fit.experiment
    if n_single_class_folds(experiment, score) or not (summary := fit.cv_summary(score)):
        return ""
    error = f"standard error {gap_text(summary[1], score)}, " if len(experiment.folds) > 1 else ""
    baseline = score_text(float(baseline_fold_scores(experiment, score).mean()), score)
    return f"{_scored(score, summary[0])} ({error}baseline {baseline})"


def _cross_validated(fit: Fit, cv: CrossValidation, validated: list[str]) -> Iterator[str]:
    if cv.nested:
        yield "The pruning was chosen afresh within each fold (nested cross-validation)."
    if validated:
        yield f"The mean scores were {joined(validated, 'and')}."
    if len(validated) < len(fit.recipe.scores_on(fit.experiment.train)):
        yield (
            "A score is left out if a fold could not measure it, or if the folds' models scored "
            "better than this one does on its own training rows."
        )
    if validated and cv.optimistic:
        chosen = "pruning" if folds_chose_size(fit.recipe, fit.experiment) else "cut-off"
        yield f"These scores may be optimistic, since the same folds could guide the {chosen}."


def _scored(score: Score, value: float) -> str:
    return f"{in_sentence(score.label)} {score_text(value, score)}"
