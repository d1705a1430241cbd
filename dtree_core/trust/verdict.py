"""A plain verdict on a model. Each finding is read off one check.

Folds that also chose the size count against the baseline only where there are no test rows. A weak
but real split is harder to find in half the rows, so the marks err on the side of doubt. Answers
are also unsteady if a refit changes as many as differ from the commonest answer.
"""

from dataclasses import dataclass

import numpy as np

from dtree_core.checks.weaknesses import is_wide_gap
from dtree_core.inspection.leaves import LeafCheck, check_leaves
from dtree_core.model_selection.scores import Score
from dtree_core.models.tree import Tree
from dtree_core.models.used_columns import used_names
from dtree_core.text.notes import Note, Severity
from dtree_core.training.fit import Fit, baseline_fold_scores, beats
from dtree_core.trust import notes
from dtree_core.trust.baseline_gap import (
    GapToBaseline,
    gaps_to_baseline,
    margin_of_error,
    pooled_gap,
)
from dtree_core.trust.learning_curve import HALF, LearningCurve
from dtree_core.trust.stability import FIRM, LUCK, Stability, root_of

#: Answers are unsteady if a refit changes this share of them, or moves a number by this share of
#: the target's standard deviation.
UNSTEADY_SHARE, UNSTEADY_MOVE = 0.15, 0.3
#: A gain that is worth more rows: in a score from 0 to 1, and as a share of an error.
WORTHWHILE_POINTS, WORTHWHILE_SHARE = 0.01, 0.02


@dataclass(frozen=True)
class Checks:
    """The findings that need no refit. Each is None where the rows cannot tell."""

    baseline: Note | None
    overfit: Note | None
    leaves: Note | None


@dataclass(frozen=True)
class Verdict:
    headline: Note
    findings: list[Note]


def checks_of(fit: Fit, score: Score) -> Checks:
    gaps = gaps_to_baseline(fit, score)
    if not gaps:
        return Checks(None, None, _leaves(fit))
    return Checks(
        _baseline_finding(gaps, score, fit.experiment.problem.time),
        _overfit(fit, gaps[0], score),
        _leaves(fit),
    )


def verdict_of(
    fit: Fit,
    score: Score,
    stability: Stability | None = None,
    curve: LearningCurve | None = None,
    *,
    checks: Checks | None = None,
    has_table_warnings: bool = False,
) -> Verdict:
    """Return a headline and findings on a model, from the analyses that are at hand.

    `checks` are those of `checks_of`, for a caller that has them. A table's warnings are those of a
    leak, a repeated id or duplicate rows.
    """
    checks = checks or checks_of(fit, score)
    answers = answers_finding(fit, stability) if stability else None
    shape = shape_findings(fit, stability) if stability else []
    if fit.experiment.is_tiny:
        headline = notes.too_few_rows_to_judge(n_rows=fit.experiment.train.n_rows)
    elif checks.baseline is None:
        headline = notes.cannot_be_judged()
    elif has_warning(checks.baseline):
        headline = notes.not_shown_to_work(score=score.key)
    elif has_table_warnings:
        headline = notes.may_be_flattered()
    elif has_warning(checks.overfit, checks.leaves, answers):
        headline = notes.works_with_flaws()
    elif has_warning(*shape):
        headline = notes.works_but_is_one_of_many()
    elif stability and not stability.has_one_answer and not fit.recipe.is_edited:
        headline = notes.holds_up()
    else:
        headline = notes.works()
    more_rows = rows_finding(fit, curve, score) if curve else None
    findings = [checks.baseline, checks.overfit, checks.leaves, answers, *shape, more_rows]
    return Verdict(headline, [each for each in findings if each])


def has_warning(*findings: Note | None) -> bool:
    return any(each and each.severity is Severity.WARNING for each in findings)


def _baseline_finding(gaps: list[GapToBaseline], score: Score, time: str | None) -> Note:
    """Return a note on whether the model beats the baseline.

    The gaps must be clear together, and each must be in the model's favour.
    """
    absent = [gap for gap in gaps if not gap.exists(score)]
    clear = [gap for gap in gaps if gap.is_clear(score)]
    if time is not None and clear == gaps[:1] and absent and absent == gaps[1:]:
        earlier, latest = (gap.value for gap in gaps)
        return notes.fails_on_latest_rows(
            score=score.key, earlier=earlier, latest=latest, column=time
        )
    if absent:
        return notes.no_better_than_baseline(score=score.key, gaps=tuple(absent))
    if (whole := pooled_gap(gaps)).is_clear(score):
        return notes.beats_baseline(score=score.key, gaps=tuple(gaps))
    size = abs(whole.value - whole.baseline)
    return notes.baseline_gap_within_noise(
        score=score.key, gaps=tuple(gaps), gap=size, noise=whole.noise
    )


def _overfit(fit: Fit, gap: GapToBaseline, score: Score) -> Note | None:
    trained = fit.train_score(score)
    is_wide = is_wide_gap(trained, gap.value, score, fit.experiment.train)
    if not used_names(fit.model) or (is_wide and fit.model.size < 3):
        return None
    say = notes.overfit if is_wide else notes.no_marked_overfit
    return say(score=score.key, trained=trained, value=gap.value, rows=gap.rows)


def _leaves(fit: Fit) -> Note | None:
    check = check_leaves(fit)
    return leaves_finding(check) if check and check.n_judged and fit.model.size > 1 else None


def leaves_finding(check: LeafCheck) -> Note:
    say = notes.leaves_fail if check.is_beyond_chance else notes.leaves_hold
    return say(n_leaves=len(check.leaves), n_judged=check.n_judged, n_failing=check.n_failing)


def answers_finding(fit: Fit, stability: Stability) -> Note | None:
    """Return a note on how steady the answers are across resamples.

    It is None if the model that was refitted uses no column, but edits have given it some.
    """
    if not used_names(fit.model):
        return notes.no_column_used()
    if not used_names(stability.model):
        return None
    if stability.has_one_answer:
        return notes.only_probabilities_differ(move=stability.mean_move)
    if fit.model.schema.classes:
        share, uncommon = stability.mean_change, stability.uncommon_share
        if 0 < uncommon <= share < UNSTEADY_SHARE:
            return notes.unsteady_rare_answers(share=share, uncommon=uncommon)
        say = notes.unsteady_answers if share >= UNSTEADY_SHARE else notes.steady_answers
        return say(share=share)
    move, spread = stability.mean_move, fit.experiment.train.deviation()
    tell = notes.unsteady_values if move > UNSTEADY_MOVE * spread else notes.steady_values
    return tell(move=move, deviation=spread)


def shape_findings(fit: Fit, stability: Stability) -> list[Note]:
    """Return notes on a tree's root and splits, or on the columns that another model uses."""
    if isinstance(fit.model, Tree):
        found = [root_finding(fit, stability), splits_finding(fit, stability)]
    else:
        found = [columns_finding(fit, stability)]
    return [each for each in found if each]


def root_finding(fit: Fit, stability: Stability) -> Note | None:
    if (root := root_of(fit.model)) is None:
        return None
    column, shares = fit.model.schema.names[root], stability.columns["at_root"]
    if shares[column] >= FIRM:
        return notes.firm_root(column=column, share=shares[column])
    others = shares.drop(column)
    rival, rival_share = (others.idxmax(), others.max()) if others.any() else (None, 0.0)
    return notes.shaky_root(
        column=column, share=shares[column], rival=rival, rival_share=rival_share
    )


def splits_finding(fit: Fit, stability: Stability) -> Note | None:
    """Return a note on the splits: a warning unless most are firm and none may be luck."""
    shares = np.array(list(stability.splits.values()))
    if not (len(shares) and isinstance(fit.model, Tree)):
        return None
    n_firm, n_lucky = int(np.sum(shares >= FIRM)), int(np.sum(shares < LUCK))
    say = notes.firm_splits if 2 * n_firm > len(shares) and not n_lucky else notes.shaky_splits
    is_all = len(shares) == fit.model.n_nodes - fit.model.n_leaves
    return say(n_splits=len(shares), n_firm=n_firm, n_lucky=n_lucky, is_all=is_all)


def columns_finding(fit: Fit, stability: Stability) -> Note | None:
    shares = stability.columns["used"][used_names(fit.model)].sort_values(kind="stable")
    if shaky := tuple(shares.index[shares < FIRM]):
        return notes.shaky_columns(columns=shaky)
    return notes.firm_columns(n_columns=len(shares)) if len(shares) else None


def rows_finding(fit: Fit, curve: LearningCurve, score: Score) -> Note:
    """Return a note on whether more rows would help, by what the last doubling of them gained.

    A model must clearly beat the baseline to be said to gain: one of pure noise also improves, as
    it overfits less.
    """
    half, whole = curve.held[score.key].mean(axis=0)[[HALF, -1]].tolist()
    gains, by_fold = curve.gains(score), baseline_fold_scores(fit.experiment, score)
    baseline, uncertainty = (
        by_fold.mean(),
        margin_of_error(curve.held[score.key][:, -1] - by_fold, 0.975),
    )
    gain, noise = gains.mean(), margin_of_error(gains, 0.9)
    least = score.least(fit.experiment.train)
    worthwhile = (
        WORTHWHILE_POINTS
        if score.higher_is_better
        else WORTHWHILE_SHARE * max(whole - least, (baseline - least) / 20)
    )
    if gain > max(noise, worthwhile / 2) and beats(whole, baseline, score, by=uncertainty):
        say = notes.more_rows_help
    elif gain + noise <= worthwhile:
        say = notes.more_rows_do_little
    else:
        say = notes.more_rows_unclear
    return say(score=score.key, half=half, whole=whole)
