"""Name the best model of a leaderboard, unless chance could explain its lead."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import pandas as pd

from dtree_core.model_selection.scores import Score
from dtree_core.models.wording import size_text
from dtree_core.text.notes import Note
from dtree_core.training.fit import Fit, baseline_fold_scores, beats
from dtree_core.trust import notes
from dtree_core.trust.verdict import beats_baseline_as_best_of, verdict_of


class BestModel(NamedTuple):
    sentence: Note
    #: The position of the smallest model within one standard error of the best, if one is named.
    choice: int | None = None
    #: The caveat that decided the best model's own verdict, if it has one.
    caveat: Note | None = None


def best_model_of(
    board: pd.DataFrame, fits: list[Fit], names: list[str], score: Score
) -> BestModel:
    """Return the best model of a `leaderboard` with two or more scores, if one can be named.

    Among many models one leads by luck, so the best must beat the baseline by more than usual.
    """
    best, simplest = int(board.index[0]), int(board.index[board["simplest"]][0])
    fit = fits[best]
    if fit.experiment.is_tiny:
        return BestModel(notes.too_few_rows_to_rank(n_rows=fit.experiment.train.n_rows))
    value, error = map(float, board.loc[best, ["cv_score", "cv_se"]])
    leads = beats(value, float(baseline_fold_scores(fit.experiment, score).mean()), score, by=error)
    if not (leads and beats_baseline_as_best_of(fit, score, int(board["cv_score"].count()))):
        return BestModel(notes.no_model_beats_baseline(score=score.key))
    say: Callable[..., Note] = notes.best_on_one_fold
    if len(fit.experiment.folds) > 1:
        say = partial(notes.best_model, smallest=None if best == simplest else names[simplest])
    sentence = say(
        score=score.key,
        name=names[best],
        value=value,
        is_optimistic=bool(fit.cv and fit.cv.optimistic),
        size=size_text(fits[simplest].model),
    )
    return BestModel(sentence, simplest, next(iter(verdict_of(fit, score).caveats), None))
