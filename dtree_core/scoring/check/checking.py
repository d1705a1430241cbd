"""Check whether a model still holds on a later file."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from dtree_core.data.dataset import Dataset
from dtree_core.decisions.segments import Segments
from dtree_core.model_selection.scores import (
    Cost,
    Score,
    headline_score,
    scores_on,
)
from dtree_core.models.decision import positive_code
from dtree_core.models.model import Model
from dtree_core.models.used_columns import used_names
from dtree_core.scoring.batch import ScoredFile, preparation_of
from dtree_core.scoring.check import notes
from dtree_core.scoring.check.differences import (
    ScoredRows,
    score_change,
    score_of,
    tolerated_decline,
)
from dtree_core.scoring.check.later_rows import LaterRows, ModelOrigin, later_rows
from dtree_core.scoring.check.result import Check, Verdict
from dtree_core.scoring.check.segment_changes import COLUMNS, segment_changes
from dtree_core.scoring.check.shifts import Shift, shifted_columns, unfamiliar_columns
from dtree_core.text.notes import Note, Severity, warnings_among
from dtree_core.training.fit import Fit, baseline_score
from dtree_core.trust.groups import held_out_rows

#: With a larger share of new kinds of outcome, which no score counts, a model is not said to hold.
_MOST_UNFAMILIAR = 0.02
_HEADLINES = {
    "holds": notes.model_holds,
    "worse": notes.model_is_worse,
    "unknown": notes.too_early_to_tell,
}


class _Judgement(NamedTuple):
    headline: Note
    verdict: Verdict = "unknown"
    details: tuple[Note, ...] = ()
    interval: tuple[float, float] | None = None


def check_file(
    model: Model,
    file: ScoredFile,
    name: str,
    origin: ModelOrigin | None = None,
    score: Score | None = None,
) -> Check:
    """Return whether the model holds on a file that it has scored.

    A saved model has no `origin`, and so no verdict. `score` is the usual one unless given.
    """
    fit, rows = origin.fit if origin else None, later_rows(model, file, origin)
    now, then = rows.scored, _held_out(fit, rows) if fit else None
    train = fit.experiment.train if fit else None
    costs = None if model.costs is None else model.costs.tolist()
    scores = fit.recipe.scores_on(fit.experiment.train) if fit else scores_on(rows.data, costs)
    score = score or _usual_score(scores, train or (now.data if now else None))
    judged = _judgement(rows, then, train, score)
    positive = positive_code(model) if model.schema.classes else None
    banded = train or rows.data
    segments = Segments.of(model, positive, banded) if banded.n_rows else Segments(model, positive)
    segment_table, about_segments = _segments(segments, fit, rows)
    shifts, about_shifts = _shifts(segments, fit, rows)
    return Check(
        file_name=name,
        verdict=judged.verdict,
        headline=judged.headline,
        details=[*judged.details, *(n for n in rows.notes if n.severity is Severity.INFO)],
        row_warnings=warnings_among(rows.notes),
        score=score,
        then=score_of(then, score) if then else None,
        now=score_of(now, score) if now else None,
        interval=judged.interval,
        scores=_score_table(then, now, train, scores),
        n_rows=rows.data.n_rows,
        n_learnt=rows.n_learnt,
        n_tested=rows.n_tested,
        segments=segments,
        segment_table=segment_table,
        about_segments=about_segments,
        shifts=shifts,
        about_shifts=about_shifts,
        frame=rows.frame,
        scored=now,
        scored_rows=rows.scored_rows,
    )


def _usual_score(scores: list[Score], data: Dataset | None) -> Score:
    if isinstance(scores[-1], Cost):
        return scores[-1]
    return headline_score(data) if data else scores[0]


def _comparable(data: Dataset, positions: np.ndarray, rows: LaterRows, like: Dataset) -> Dataset:
    """Return rows of the table with their subjects, and with weights only if `like` has them."""
    if rows.earlier_subjects is None:
        return replace(data, groups=rows.data.n_rows + np.arange(data.n_rows))
    weights = data.weights if like.schema.weight else np.ones(data.n_rows)
    return replace(data, weights=weights, groups=rows.earlier_subjects[positions])


def _held_out(fit: Fit, rows: LaterRows) -> ScoredRows | None:
    if not (held := held_out_rows(fit)):
        return None
    data = _comparable(
        held.data, held.positions, rows, rows.scored.data if rows.scored else held.data
    )
    if fit.experiment.test:
        return ScoredRows(data, held.predictions)
    sizes = [len(each) for _, each in fit.experiment.folds]
    return ScoredRows(data, held.predictions, np.repeat(np.arange(len(sizes)), sizes))


def _score_table(
    then: ScoredRows | None, now: ScoredRows | None, train: Dataset | None, scores: list[Score]
) -> pd.DataFrame:
    figures = {
        score.key: (
            score_of(then, score) if then else None,
            score.of(now.data, now.predictions),
            baseline_score(train or now.data, now.data, score),
        )
        for score in scores
        if now and score.applies_to(now.data)
    }
    return pd.DataFrame(list(figures.values()), list(figures), ["then", "now", "baseline"], float)


def _judgement(
    rows: LaterRows, then: ScoredRows | None, train: Dataset | None, score: Score
) -> _Judgement:
    now, schema = rows.scored, rows.data.schema
    if not rows.data.n_rows:
        return _Judgement(notes.no_rows_to_check())
    if now is None:
        sources = preparation_of(schema).inputs_of([schema.target])
        if lacking := tuple(n for n in sources if n != schema.target and n not in rows.frame):
            return _Judgement(notes.outcomes_lack_source(target=schema.target, lacking=lacking))
        return _Judgement(notes.no_outcomes_yet(target=schema.target))
    data = now.data
    # Where the other outcomes are blank, only those of one class have been filled in so far.
    is_partial = data.n_rows < rows.data.n_rows
    if data.n_classes and not np.ptp(data.y) and (is_partial or not score.applies_to(data)):
        return _Judgement(notes.outcomes_of_one_class(name=schema.class_names[data.y[0]]))
    if not (train and then and (change := score_change(then, now, score, rows.inflation))):
        value, is_saved = score.of(data, now.predictions), train is None
        return _Judgement(
            notes.no_earlier_score(
                score=score.key, now=value, n_rows=data.n_rows, is_saved=is_saved
            )
        )
    verdict: Verdict = "unknown"
    detail = notes.too_few_for_interval()
    if change.interval:
        low, high = change.interval
        baseline = baseline_score(train, then.data, score)
        margin = tolerated_decline(score, change.then, baseline, then.data)
        least, most = (-high, -low) if score.higher_is_better else (low, high)
        verdict = "holds" if most <= margin else "worse" if least > 0 else "unknown"
        detail = notes.change_of_score(score=score.key, low=low, high=high, margin=margin)
        if verdict == "holds" and rows.unfamiliar_share > _MOST_UNFAMILIAR:
            verdict, detail = "unknown", notes.outcomes_left_out(share=rows.unfamiliar_share)
    headline = _HEADLINES[verdict](
        score=score.key,
        then=change.then,
        now=change.now,
        n_rows=data.n_rows,
        on_folds=then.folds is not None,
    )
    return _Judgement(headline, verdict, (detail,), change.interval)


def _segments(
    segments: Segments, fit: Fit | None, rows: LaterRows
) -> tuple[pd.DataFrame, list[Note]]:
    if not rows.data.n_rows:
        return pd.DataFrame(columns=COLUMNS), []
    scored, then, is_held_out = rows.scored.data if rows.scored else None, None, False
    if fit:
        experiment, is_held_out = fit.experiment, fit.experiment.test is not None
        positions = experiment.test_rows if is_held_out else experiment.train_rows
        then = _comparable(experiment.reporting, positions, rows, scored or rows.data)
    inflation = rows.inflation if is_held_out else None
    table = segment_changes(segments, then, rows.data, scored, inflation=inflation)
    if not is_held_out:
        return table, [notes.segments_not_judged()] if table["share_then"].notna().any() else []
    if n_broken := int(table["broken"].sum()):
        return table, [notes.segments_broke(n_broken=n_broken, n_segments=len(table))]
    return table, [notes.no_segment_broke()] if scored else []


def _shifts(segments: Segments, fit: Fit | None, rows: LaterRows) -> tuple[list[Shift], list[Note]]:
    if not (now := rows.data).n_rows:
        return [], []
    if fit is None:
        return unfamiliar_columns(segments, now, rows.is_new), [notes.shifts_need_the_table()]
    then = _comparable(fit.experiment.train, fit.experiment.train_rows, rows, now)
    if rows.inflation > 1:
        now = replace(now, groups=np.arange(now.n_rows) // int(np.ceil(rows.inflation)))
    if not (shifts := shifted_columns(segments, then, now, rows.is_new)):
        return [], [notes.no_column_shifted()]
    n_used = len(used_names(segments.model))
    return shifts, [notes.columns_shifted(n_shifted=len(shifts), n_used=n_used)]
